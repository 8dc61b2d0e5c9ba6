//! Errors and warnings as the classes of `oribi/_errors.py`.

use oribi::{Diagnostic, ErrorKind};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

const MODULE: &str = "oribi._errors";

pub fn exception(py: Python<'_>, error: oribi::Error) -> PyErr {
    let class = match error.kind() {
        ErrorKind::Source => "SourceError",
        ErrorKind::File => "FileError",
        ErrorKind::Options => "OptionError",
        _ => "Error",
    };
    let raised = || {
        let exception = py.import(MODULE)?.getattr(class)?.call1((error.to_string(),))?;
        exception.setattr("diagnostics", diagnostics(py, error.diagnostics())?)?;
        Ok(PyErr::from_value(exception))
    };
    raised().unwrap_or_else(|failure| failure)
}

pub fn diagnostics<'py>(py: Python<'py>, all: &[Diagnostic]) -> PyResult<Bound<'py, PyTuple>> {
    let convert = |each: &Diagnostic| {
        let fields = (each.file(), each.line(), each.column(), each.message(), each.to_string());
        py.import(MODULE)?.getattr("Diagnostic")?.call1(fields)
    };
    PyTuple::new(py, all.iter().map(convert).collect::<PyResult<Vec<_>>>()?)
}
