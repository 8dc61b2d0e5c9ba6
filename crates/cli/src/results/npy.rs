//! Results as a NumPy array of doubles: of shape (n,) for one column, and (n, columns) for more.

/// The same for any shape, so that the number of rows can be filled in at the end.
const HEADER_BYTES: usize = 128;

pub fn header(rows: u64, width: usize) -> Vec<u8> {
    let shape = if width == 1 { format!("({rows},)") } else { format!("({rows}, {width})") };
    let mut header = b"\x93NUMPY\x01\x00".to_vec();
    header.extend(((HEADER_BYTES - header.len() - 2) as u16).to_le_bytes());
    header
        .extend(format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}").bytes());
    header.resize(HEADER_BYTES - 1, b' ');
    header.push(b'\n');
    header
}

pub fn append_rows(columns: &[&[f64]], bytes: &mut Vec<u8>) {
    let start = bytes.len();
    bytes.resize(start + 8 * columns.len() * columns[0].len(), 0);
    let cells = bytes[start..].as_chunks_mut().0;
    for (position, column) in columns.iter().enumerate() {
        for (row, value) in cells.chunks_exact_mut(columns.len()).zip(*column) {
            row[position] = value.to_le_bytes();
        }
    }
}
