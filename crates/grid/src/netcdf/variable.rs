//! Reading boxes of a variable's elements.

use super::column::Column;
use super::file::File;
use crate::region::{Index, Region, dot};
use crate::source::{Nodes, Piecing, Source};
use crate::{Error, MAX_AXES, Traffic};
use hdf5_reader::{Dataset, Datatype, H5Type, SliceInfo, SliceInfoElem};
use std::cell::Cell;
use std::sync::Arc;

/// A piece has about this size in the file, unless one chunk is larger.
const PIECE_BYTES: usize = 256 << 10;
/// Reading through a gap of up to this size is cheaper than another read.
const GAP_BYTES: usize = 16 << 10;

pub enum Storage {
    /// In the file as they are, with strides in bytes.
    Plain { offset: u64, strides: Index },
    /// In the header of a NetCDF-4 file, with strides in bytes.
    Compact { bytes: Vec<u8>, strides: Index },
    /// In chunks of this shape, which the reader finds and decompresses.
    Chunked { dataset: Box<Dataset>, chunk: Index },
}

pub struct Variable {
    pub title: String,
    pub file: Arc<File>,
    pub shape: Index,
    pub element_size: usize,
    pub columns: Vec<Column>,
    pub storage: Storage,
}

impl Variable {
    /// Hands over the bytes of each row of the region, with the row's first index.
    fn rows(&self, region: Region, mut take: impl FnMut(Index, &[u8])) -> Result<(), String> {
        let row_bytes = region.shape()[0] * self.element_size;
        match &self.storage {
            Storage::Compact { bytes, strides } => {
                region.rows().for_each(|row| take(row, &bytes[dot(row, *strides)..][..row_bytes]));
            }
            Storage::Plain { offset, strides } => {
                // The elements of a record variable with one dimension lie a record apart.
                let (rows, row_bytes): (Vec<_>, _) = match strides[0] == self.element_size {
                    true => (region.rows().collect(), row_bytes),
                    false => (region.indices().collect(), self.element_size),
                };
                let rows: Vec<_> = rows.into_iter().map(|row| (row, dot(row, *strides))).collect();
                for run in
                    rows.chunk_by(|(_, this), (_, next)| next - this <= row_bytes + GAP_BYTES)
                {
                    let (first, last) = (run[0].1, run[run.len() - 1].1);
                    let bytes = self.file.read(offset + first as u64, last - first + row_bytes);
                    let bytes = bytes.map_err(|error| error.to_string())?;
                    run.iter().for_each(|&(row, at)| take(row, &bytes[at - first..][..row_bytes]));
                }
            }
            Storage::Chunked { dataset, .. } => {
                let bytes = read_bytes(dataset, region).map_err(|error| error.to_string())?;
                if bytes.len() != region.count() * self.element_size {
                    return Err("a chunk has the wrong size".into());
                }
                region
                    .rows()
                    .zip(bytes.chunks(row_bytes))
                    .for_each(|(row, bytes)| take(row, bytes));
            }
        }
        Ok(())
    }
}

impl Source for Variable {
    fn pieces(&self) -> Option<Piecing> {
        let (mut shape, is_indivisible) = match self.storage {
            Storage::Chunked { chunk, .. } => (chunk, true),
            _ => ([1; MAX_AXES], false),
        };
        for d in 0..MAX_AXES {
            let bytes = shape.iter().product::<usize>() * self.element_size;
            shape[d] = (shape[d] * (PIECE_BYTES / bytes).max(1)).min(self.shape[d]);
        }
        Some(Piecing { shape, is_indivisible })
    }

    fn read(&self, nodes: &mut Nodes, first: usize) -> Result<(), Error> {
        let decoded = self.rows(nodes.region, |row, elements| {
            for (field, column) in (first..).zip(&self.columns) {
                column.decode(elements, self.element_size, nodes, row, field);
            }
        });
        decoded.map_err(|cause| {
            let cause = if self.file.fell_short() { "the file is truncated" } else { &cause };
            format!("cannot read {}: {cause}", self.title)
        })
    }

    fn traffic(&self) -> Traffic {
        self.file.traffic()
    }
}

thread_local! {
    static UNDECODED: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// The reader gives a slice only as typed elements, and a compound's size is not known before run
/// time. This element takes no room, and leaves the slice's bytes in [`UNDECODED`].
#[derive(Clone)]
struct Undecoded;

impl H5Type for Undecoded {
    fn hdf5_type() -> Datatype {
        Datatype::Opaque { size: 0, tag: String::new() }
    }

    fn from_bytes(_: &[u8], _: &Datatype) -> hdf5_reader::error::Result<Self> {
        Ok(Undecoded)
    }

    fn element_size(ty: &Datatype) -> usize {
        hdf5_reader::dtype_element_size(ty).unwrap_or(0)
    }

    fn decode_vec(
        bytes: &[u8],
        _: &Datatype,
        count: usize,
    ) -> Option<hdf5_reader::error::Result<Vec<Self>>> {
        UNDECODED.set(bytes.to_vec());
        Some(Ok(vec![Undecoded; count]))
    }
}

fn read_bytes(dataset: &Dataset, region: Region) -> hdf5_reader::error::Result<Vec<u8>> {
    let along = |d: usize| SliceInfoElem::Slice {
        start: region.start[d] as u64,
        end: region.end[d] as u64,
        step: 1,
    };
    let selections = (0..dataset.ndim()).rev().map(along).collect();
    dataset.read_slice::<Undecoded>(&SliceInfo { selections })?;
    Ok(UNDECODED.take())
}
