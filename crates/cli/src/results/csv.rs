//! Results as CSV. Every number has the fewest digits that read back as the same double.

pub fn header(names: &[&String]) -> Vec<u8> {
    let cell = |name: &&String| match name.contains([',', '"', '\n', '\r']) {
        true => format!("\"{}\"", name.replace('"', "\"\"")),
        false => name.to_string(),
    };
    format!("{}\n", names.iter().map(cell).collect::<Vec<_>>().join(",")).into_bytes()
}

pub fn append_rows(columns: &[&[f64]], text: &mut Vec<u8>) {
    let mut digits = zmij::Buffer::new();
    for row in 0..columns[0].len() {
        for column in columns {
            let number = digits.format(column[row]);
            text.extend_from_slice(number.strip_suffix(".0").unwrap_or(number).as_bytes());
            text.push(b',');
        }
        text.pop();
        text.push(b'\n');
    }
}
