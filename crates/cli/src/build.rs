//! `oribi build`.

use crate::args::Build;
use crate::failure::{Failure, Result};
use crate::points::has_extension;
use crate::settings::Values;
use atomic_write_file::AtomicWriteFile;
use oribi::{Isa, Object};
use std::io::{self, Write};
use std::path::Path;

pub fn run(args: &Build) -> Result<()> {
    let (subject, path) = (&args.subject, &args.output);
    if !has_extension(path, "o") {
        let path = path.display();
        return Err(Failure::Usage(format!("cannot write {path}: an object's name ends in .o")));
    }
    let source = subject.load()?;
    let functions = match (&subject.function, source.functions().len()) {
        (None, 1..) => source.functions().collect(),
        (name, _) => vec![source.function(name.as_deref())?],
    };
    let values = Values::read(subject, &source)?;
    // These kernels only carry their bindings, so they are for the target that runs anywhere.
    let options = subject.options().isa(Isa::Interp);
    let kernels = functions.iter().map(|function| values.bind(function.compile(&options)?));
    let object = Object::new(&kernels.collect::<std::result::Result<Vec<_>, _>>()?, subject.isa)?;

    let header = path.with_extension("h");
    let files = [
        (path, object.elf(), &b"\x7fELF"[..]),
        (&header, object.header().as_bytes(), Object::HEADER_START.as_bytes()),
    ];
    let failure = |path: &Path, cause| Failure::writing(&path.to_string_lossy(), cause);
    // Neither file is replaced until both are written.
    let mut drafts = Vec::new();
    for (path, bytes, start) in files {
        drafts.push((path, draft(path, bytes, start).map_err(|cause| failure(path, cause))?));
    }
    drafts
        .into_iter()
        .try_for_each(|(path, file)| file.commit().map_err(|cause| failure(path, cause)))
}

/// A file that will replace `path`, if that is absent, empty or begins with `start`.
fn draft(path: &Path, bytes: &[u8], start: &[u8]) -> io::Result<AtomicWriteFile> {
    if let Ok(old) = std::fs::metadata(path)
        && (!old.is_file() || old.len() > 0 && !std::fs::read(path)?.starts_with(start))
    {
        return Err(io::Error::other(
            "a file of another kind has that name; move it, or choose another",
        ));
    }
    // A symbolic link stays, and the file that it leads to is replaced.
    let mut file = AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
    file.write_all(bytes)?;
    Ok(file)
}
