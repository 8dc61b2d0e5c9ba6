//! Errors and warnings as the classes of `oribi/_errors.py`.

use oribi::{Diagnostic, ErrorKind};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::cell::Cell;

const MODULE: &str = "oribi._errors";

thread_local! {
    /// What a host function has raised, while the call that it ended returns.
    static CAUSE: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// Gives the text of a host function's exception. That is all that remains of one on a pool's thread.
pub fn keep_cause(cause: PyErr) -> String {
    let text = cause.to_string();
    CAUSE.set(Some(cause));
    text
}

pub fn exception(py: Python<'_>, error: oribi::Error) -> PyErr {
    let text = error.to_string();
    exception_saying(py, &error, &text)
}

/// The exception of a call, in which a point of the error has this index.
pub fn exception_at(py: Python<'_>, error: oribi::Error, index: &[usize]) -> PyErr {
    let Some(point) = error.point() else { return exception(py, error) };
    let raised = || {
        let index = PyTuple::new(py, index)?;
        let place = if index.len() == 1 { index.get_item(0)? } else { index.clone().into_any() };
        let place = if index.is_empty() { String::new() } else { format!(", at point {place}") };
        let text = error.to_string().replacen(&format!(", at point {point}"), &place, 1);
        let exception = exception_saying(py, &error, &text);
        exception.value(py).setattr("point", index).map(|()| exception)
    };
    raised().unwrap_or_else(|failure| failure)
}

fn exception_saying(py: Python<'_>, error: &oribi::Error, text: &str) -> PyErr {
    let cause = match CAUSE.take() {
        // A KeyboardInterrupt or a SystemExit must not turn into an error that a program may catch.
        Some(cause) if !cause.is_instance_of::<PyException>(py) => return cause,
        cause => cause,
    };
    let class = match error.kind() {
        ErrorKind::Source => "SourceError",
        ErrorKind::File => "FileError",
        ErrorKind::Options => "OptionError",
        ErrorKind::Binding => "BindingError",
        ErrorKind::Fault => "FaultError",
        _ => "Error",
    };
    let raised = || {
        let exception = py.import(MODULE)?.getattr(class)?.call1((text,))?;
        exception.setattr("diagnostics", diagnostics(py, error.diagnostics())?)?;
        let raised = PyErr::from_value(exception);
        raised.set_cause(py, cause);
        Ok(raised)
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
