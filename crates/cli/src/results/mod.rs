//! Where results go. A file appears whole or not at all, and until then an older one stays as it is.

mod csv;
mod netcdf;
mod npy;

use crate::failure::{Failure, Result};
use crate::points::{Axis, has_extension};
use atomic_write_file::AtomicWriteFile;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

/// A file with one of these names would be taken for something that it is not.
const FOREIGN_EXTENSIONS: [&str; 12] =
    ["nc4", "npz", "h5", "hdf5", "mat", "parquet", "xls", "xlsx", "json", "gz", "png", "svg"];

/// Refuses a name that belongs to another format, or to one of the command's own inputs.
pub fn check_path<'a>(
    path: &Path,
    inputs: impl Iterator<Item = &'a PathBuf>,
    grid: &[Axis],
) -> Result<()> {
    let shown = path.display();
    if FOREIGN_EXTENSIONS.iter().any(|extension| has_extension(path, extension)) {
        return Err(Failure::Usage(format!(
            "cannot write {shown}: the formats are CSV, .npy and .nc"
        )));
    }
    if has_extension(path, "nc") && grid.is_empty() {
        return Err(Failure::Usage(format!(
            "cannot write {shown}: NetCDF needs the points of a --grid"
        )));
    }
    check_is_no_input(path, inputs)
}

pub fn check_is_no_input<'a>(path: &Path, inputs: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    let shown = path.display();
    let identity = |path: &Path| {
        fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()))
    };
    let output = identity(path);
    if output.is_some() && inputs.map(|input| identity(input)).any(|input| input == output) {
        return Err(Failure::Usage(format!(
            "{shown} is an input, and the results would replace it"
        )));
    }
    Ok(())
}

/// Writes a file whose bytes are all at hand.
#[cfg(feature = "plot")]
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = open(path, None).and_then(|sink| match sink {
        Sink::CsvStream(mut stream) => stream.write_all(bytes).and_then(|()| stream.flush()),
        Sink::CsvFile(mut file) | Sink::NpyFile(mut file) | Sink::NetCdfFile(mut file, _) => {
            file.write_all(bytes).and_then(|()| file.commit())
        }
    });
    written.map_err(|cause| Failure::writing(&path.to_string_lossy(), cause))
}

enum Sink {
    /// Standard output, a pipe or a device: what is written cannot be taken back.
    CsvStream(Box<dyn Write>),
    CsvFile(AtomicWriteFile),
    NpyFile(AtomicWriteFile),
    NetCdfFile(AtomicWriteFile, netcdf::Layout),
}

pub struct Results {
    name: String,
    sink: Sink,
    /// What is yet to be written. The header waits here, so a fault in the first block prints nothing.
    pending: Vec<u8>,
    rows: u64,
    width: usize,
}

impl Results {
    /// The columns are the axes of `grid`, if the points lie on one, and then the outputs.
    pub fn create(path: Option<&Path>, columns: &[&String], grid: &[Axis]) -> Result<Results> {
        let name = path.map_or("standard output".into(), Path::to_string_lossy).into_owned();
        let is_netcdf = path.is_some_and(|path| has_extension(path, "nc"));
        let layout =
            is_netcdf.then(|| netcdf::Layout::new(grid, &columns[grid.len()..])).transpose()?;
        let sink = open(path.unwrap_or(Path::new("-")), layout);
        let sink = sink.map_err(|cause| Failure::writing(&name, cause))?;
        let pending = match sink {
            Sink::NpyFile(_) => npy::header(0, columns.len()),
            Sink::NetCdfFile(..) => Vec::new(),
            _ => csv::header(columns),
        };
        Ok(Results { name, sink, pending, rows: 0, width: columns.len() })
    }

    pub fn go_to_terminal(&self) -> bool {
        matches!(self.sink, Sink::CsvStream(_)) && io::stdout().is_terminal()
    }

    pub fn write(&mut self, columns: &[&[f64]]) -> Result<()> {
        match &self.sink {
            Sink::NetCdfFile(file, layout) => layout
                .write_rows(file.as_file(), self.rows, columns)
                .map_err(|cause| Failure::writing(&self.name, cause))?,
            Sink::NpyFile(_) => npy::append_rows(columns, &mut self.pending),
            _ => csv::append_rows(columns, &mut self.pending),
        }
        self.rows += columns[0].len() as u64;
        self.write_pending()
    }

    pub fn finish(mut self) -> Result<()> {
        self.write_pending()?;
        let finished = match self.sink {
            Sink::CsvStream(mut stream) => stream.flush(),
            Sink::CsvFile(file) => file.commit(),
            Sink::NpyFile(file) => {
                let header = npy::header(self.rows, self.width);
                file.as_file().write_all_at(&header, 0).and_then(|()| file.commit())
            }
            Sink::NetCdfFile(file, layout) => {
                layout.write_header_and_axes(file.as_file()).and_then(|()| file.commit())
            }
        };
        finished.map_err(|cause| Failure::writing(&self.name, cause))
    }

    fn write_pending(&mut self) -> Result<()> {
        let written = match &mut self.sink {
            Sink::CsvStream(stream) => stream.write_all(&self.pending),
            Sink::CsvFile(file) | Sink::NpyFile(file) | Sink::NetCdfFile(file, _) => {
                file.write_all(&self.pending)
            }
        };
        self.pending.clear();
        written.map_err(|cause| Failure::writing(&self.name, cause))
    }
}

fn open(path: &Path, layout: Option<netcdf::Layout>) -> io::Result<Sink> {
    if path == Path::new("-") || path == Path::new("/dev/stdout") {
        return Ok(Sink::CsvStream(Box::new(io::stdout())));
    }
    let is_npy = has_extension(path, "npy");
    if let Ok(existing) = fs::metadata(path) {
        if (is_npy || layout.is_some()) && !existing.is_file() {
            return Err(io::Error::other("a .npy or .nc file must be a regular file"));
        }
        // Renaming over a file needs no right to write it, so opening it asks for that.
        let stream = File::options().append(true).open(path)?;
        if !existing.is_file() || path.starts_with("/dev/fd") || path == Path::new("/dev/stderr") {
            return Ok(Sink::CsvStream(Box::new(stream)));
        }
    }
    // A symbolic link stays, and the file that it leads to is replaced.
    let file = AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
    Ok(match layout {
        Some(layout) => Sink::NetCdfFile(file, layout),
        None if is_npy => Sink::NpyFile(file),
        None => Sink::CsvFile(file),
    })
}
