//! What the kernels of a source still need of it.

use crate::model::Model;
use crate::{Declaration, Diagnostic, Error, ErrorKind};
use oribi_lang::{Fault, Kind};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Origin {
    pub name: String,
    pub text: String,
    pub dialect: oribi_lang::Dialect,
    pub faults: Vec<Fault>,
    pub declarations: Vec<Declaration>,
    pub warnings: Arc<[Diagnostic]>,
    /// If it is one of easi's, whose spans lie in several files.
    pub model: Option<Model>,
}

impl Origin {
    /// Puts an error of a call in the terms of the source.
    #[cold]
    pub fn explain(&self, error: oribi_runtime::Error) -> Error {
        let oribi_runtime::Error::Fault { number, point } = error else {
            return Error::in_runtime(error);
        };
        let Fault { cause, span, ends_call } = &self.faults[number as usize];
        let locate = |message: String| {
            let found = oribi_lang::Diagnostic::new(Kind::Fault, *span, message);
            match &self.model {
                Some(model) => model.locate(&found),
                None => Diagnostic::new(&found, &self.name, &self.text),
            }
        };
        let kind = if *ends_call { ErrorKind::Kernel } else { ErrorKind::Fault };
        Error::at_point(
            kind,
            locate(format!("{cause}, at point {point}")),
            locate(cause.clone()),
            point,
        )
    }
}

/// A model without the disk: the name, path and text of each file, and then for each path that is
/// written in one, the number of that file, the path as written, and where it has led.
pub type Packed = (Vec<(String, PathBuf, String)>, Vec<(usize, String, PathBuf)>);
