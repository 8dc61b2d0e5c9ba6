//! The texts of a model, and how one file finds another.
//!
//! Whatever has been found once is remembered, so a model can be read again, with other inputs or in
//! another process, whatever has become of the disk or the working directory.

use oribi_lang::{MAX_SOURCE_BYTES, Span};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// For all texts together. A table of a fault's nodes can be much larger than any source.
pub(crate) const MAX_TEXT_BYTES: usize = 64 * MAX_SOURCE_BYTES;

#[derive(Clone, Debug)]
pub struct Files {
    files: Vec<File>,
    references: Vec<Reference>,
}

#[derive(Clone, Debug)]
struct File {
    /// What messages call it.
    name: String,
    /// Absolute, without symbolic links.
    path: PathBuf,
    text: Arc<str>,
    /// Where its first byte lies among all spans.
    start: u32,
}

/// Where a path that is written in a file has led.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The number of the file in which it is written.
    pub from: usize,
    pub written: String,
    pub path: PathBuf,
}

impl Files {
    /// Begins with the root, which need not exist on disk.
    pub fn new(path: &Path, text: &str) -> Files {
        let name = path.to_string_lossy().into_owned();
        let real = fs::canonicalize(path).or_else(|_| std::path::absolute(path));
        let path = real.unwrap_or_else(|_| path.to_owned());
        Files::restore([(name, path, text)], Vec::new())
    }

    /// The inverse of [`Files::texts`] and [`Files::references`]. There is at least one text.
    pub fn restore<'a>(
        texts: impl IntoIterator<Item = (String, PathBuf, &'a str)>,
        references: Vec<Reference>,
    ) -> Files {
        let mut files = Files { files: Vec::new(), references };
        for (name, path, text) in texts {
            files.add(name, path, text);
        }
        files
    }

    /// The name, path and text of each file, the root first.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &Path, &str)> {
        self.files.iter().map(|file| (&*file.name, &*file.path, &*file.text))
    }

    pub fn references(&self) -> &[Reference] {
        &self.references
    }

    /// The name and text of the file in which `span` lies, and the span within that text.
    pub fn locate(&self, span: Span) -> (&str, &str, Span) {
        let File { name, text, start, .. } = &self.files[self.containing(span)];
        (name, text, Span { start: span.start - start, end: span.end - start })
    }

    pub(crate) fn containing(&self, span: Span) -> usize {
        self.files.partition_point(|file| file.start <= span.start) - 1
    }

    pub(crate) fn name(&self, file: usize) -> &str {
        &self.files[file].name
    }

    /// A file's text, with the place of its first byte.
    pub(crate) fn text(&self, file: usize) -> (Arc<str>, u32) {
        (self.files[file].text.clone(), self.files[file].start)
    }

    /// Finds a path that is written in the file `from`: beside that file, or else in the working directory.
    pub(crate) fn find(&mut self, from: usize, written: &str) -> Result<PathBuf, String> {
        let is_same = |known: &&Reference| known.from == from && known.written == written;
        if let Some(known) = self.references.iter().find(is_same) {
            return Ok(known.path.clone());
        }
        let beside = sibling(&self.files[from].path, written);
        let found =
            fs::canonicalize(&beside).or_else(|cause| fs::canonicalize(written).or(Err(cause)));
        let path = found.map_err(|cause| {
            let is_relative = Path::new(written).is_relative();
            let also = if is_relative { ", nor is it in the working directory" } else { "" };
            format!("cannot find {}: {cause}{also}", beside.display())
        })?;
        // A pipe or a device might never end.
        if !path.is_file() {
            return Err(format!("{} is not a file", path.display()));
        }
        self.references.push(Reference { from, written: written.to_owned(), path: path.clone() });
        Ok(path)
    }

    /// Finds and reads a text of at most `most` bytes, and gives its number.
    pub(crate) fn open(
        &mut self,
        from: usize,
        written: &str,
        most: usize,
    ) -> Result<usize, String> {
        let path = self.find(from, written)?;
        if let Some(known) = self.files.iter().position(|file| file.path == path) {
            return Ok(known);
        }
        let short = sibling(Path::new(self.name(from)), written);
        let leads_there = fs::canonicalize(&short).is_ok_and(|real| real == path);
        let name = if leads_there { &short } else { &path }.to_string_lossy().into_owned();

        if path.metadata().is_ok_and(|found| found.len() > most as u64) {
            return Err(format!("{name} is larger than {} MiB", most >> 20));
        }
        let room = MAX_TEXT_BYTES.saturating_sub(self.end() as usize);
        let mut bytes = Vec::new();
        fs::File::open(&path)
            .and_then(|file| file.take(room as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| format!("cannot read {name}: {cause}"))?;
        if bytes.len() > room {
            return Err(format!(
                "{name} takes the model's texts past {} MiB",
                MAX_TEXT_BYTES >> 20
            ));
        }
        Ok(self.add(name, path, &encoding_rs::UTF_8.decode(&bytes).0))
    }

    fn add(&mut self, name: String, path: PathBuf, text: &str) -> usize {
        let text = text.trim_start_matches('\u{feff}').into();
        self.files.push(File { name, path, text, start: self.end() });
        self.files.len() - 1
    }

    /// The gap of one byte gives the end of a file a place of its own.
    fn end(&self) -> u32 {
        self.files.last().map_or(0, |last| last.start + last.text.len() as u32 + 1)
    }
}

fn sibling(file: &Path, written: &str) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).join(written)
}
