//! Stands in for `model.rs` in a build without the feature `easi`.

use crate::{Diagnostic, Error, ErrorKind, Options, Source};
use std::path::{Path, PathBuf};

/// There is none in this build.
#[derive(Debug)]
pub enum Model {}

impl Model {
    pub(crate) fn parse(path: &Path, _: &str, _: &Options) -> Result<Source, Error> {
        let cause = "Oribi was built without the feature `easi`";
        Err(Error::new(ErrorKind::File, format!("cannot read {}: {cause}", path.display())))
    }

    pub(crate) fn refit(&self, _: &Options) -> Result<Option<Source>, Error> {
        match *self {}
    }

    pub(crate) fn locate(&self, _: &oribi_lang::Diagnostic) -> Diagnostic {
        match *self {}
    }

    pub(crate) fn raised_warnings(&self, _: usize) -> Vec<Diagnostic> {
        match *self {}
    }

    /// The files that it names.
    pub fn paths(&self) -> Vec<PathBuf> {
        match *self {}
    }
}
