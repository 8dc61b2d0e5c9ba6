//! `oribi plot`.

use crate::args::{Plot, Where};
use crate::failure::{Failure, Result, tell};
use crate::points::{self, Axis};
use atomic_write_file::AtomicWriteFile;
use oribi::desk::{Format, Picture};
use std::io::Write;

pub fn run(args: &Plot) -> Result<()> {
    let name = args.output.to_string_lossy();
    let unknown = || Failure::Usage(format!("cannot write {name}: the formats are .png and .svg"));
    let format = Format::of(&args.output).ok_or_else(unknown)?;
    let kernel = args.subject.kernel()?;

    let grid = points::open(&Where { grid: args.grid.clone(), ..Where::default() }, &kernel)?;
    if grid.total() > Some(Picture::MAX_POINTS as u64) {
        return Err(Failure::new(format_args!(
            "a picture has at most {} points",
            Picture::MAX_POINTS
        )));
    }
    let values = |axis: &Axis| (0..axis.count).map(|index| axis.value(index)).collect();
    let axes: Vec<_> = grid.coordinates().into_iter().zip(args.grid.iter().map(values)).collect();
    let picture = Picture::new(&kernel, &axes);
    kernel.raised_warnings(0).iter().for_each(tell);
    let bytes = picture?.draw(format, args.log);

    // A link is followed, so that it is not replaced.
    let path = args.output.canonicalize().unwrap_or_else(|_| args.output.clone());
    let write = |mut file: AtomicWriteFile| file.write_all(&bytes).and_then(|()| file.commit());
    AtomicWriteFile::open(path).and_then(write).map_err(|cause| Failure::writing(&name, cause))
}
