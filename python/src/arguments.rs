//! Matches the arguments of a call to a kernel's inputs and outputs.

use crate::PerArray;
use oribi::{Kernel, unknown_name};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyList, PyString, PyTuple};

pub struct Arguments<'py> {
    pub inputs: PerArray<Bound<'py, PyAny>>,
    /// What the caller gave for each output, if anything.
    pub outputs: PerArray<Option<Bound<'py, PyAny>>>,
}

pub fn bind<'py>(
    kernel: &Kernel,
    args: &Bound<'py, PyTuple>,
    kwargs: Option<&Bound<'py, PyDict>>,
) -> PyResult<Arguments<'py>> {
    let names = kernel.inputs();
    if args.len() > names.len() {
        return Err(misuse(kernel, format!("too many arguments: {}", args.len())));
    }
    let mut inputs: PerArray<_> = args.iter().map(Some).collect();
    inputs.resize(names.len(), None);
    let mut outputs = PerArray::from_elem(None, kernel.outputs().len());

    for (key, value) in kwargs.into_iter().flatten() {
        let key = key.cast_into::<PyString>()?;
        let key = key.to_cow()?;
        if key == "out" {
            bind_outputs(kernel, value, &mut outputs)?;
            continue;
        }
        position(kernel, "parameter", names, &key)?;
        // Impala allows a name to be repeated.
        for (input, _) in inputs.iter_mut().zip(names).filter(|(_, name)| **name == key) {
            if input.replace(value.clone()).is_some() {
                return Err(misuse(kernel, format!("`{key}` is given twice")));
            }
        }
    }

    for input in &mut inputs[kernel.required_inputs()..] {
        input.get_or_insert_with(|| PyFloat::new(args.py(), 0.0).into_any());
    }
    let present = |(input, name): (Option<_>, &String)| {
        input.ok_or_else(|| {
            let hint = if name == "out" { "; give it by position" } else { "" };
            misuse(kernel, format!("the parameter `{name}` has no value{hint}"))
        })
    };
    let inputs = inputs.into_iter().zip(names).map(present).collect::<PyResult<_>>()?;
    Ok(Arguments { inputs, outputs })
}

fn bind_outputs<'py>(
    kernel: &Kernel,
    out: Bound<'py, PyAny>,
    outputs: &mut [Option<Bound<'py, PyAny>>],
) -> PyResult<()> {
    let given = |value: Bound<'py, PyAny>| Some(value).filter(|value| !value.is_none());
    let wrong_count = |count: usize| {
        let names = kernel.outputs().join(", ");
        Err(misuse(kernel, format!("the outputs are ({names}), but `out` has {count}")))
    };
    if let Ok(by_name) = out.cast::<PyDict>() {
        for (key, value) in by_name {
            let index = position(kernel, "output", kernel.outputs(), &key.str()?.to_cow()?)?;
            outputs[index] = given(value);
        }
    } else if out.is_instance_of::<PyTuple>() || out.is_instance_of::<PyList>() {
        if out.len()? != outputs.len() {
            return wrong_count(out.len()?);
        }
        for (output, value) in outputs.iter_mut().zip(out.try_iter()?) {
            *output = given(value?);
        }
    } else if let [only] = outputs {
        *only = given(out);
    } else if !out.is_none() {
        return wrong_count(1);
    }
    Ok(())
}

fn position(kernel: &Kernel, what: &str, names: &[String], key: &str) -> PyResult<usize> {
    let unknown = || misuse(kernel, unknown_name(what, key, names.iter().map(String::as_str)));
    names.iter().position(|name| name == key).ok_or_else(unknown)
}

#[cold]
fn misuse(kernel: &Kernel, fault: String) -> PyErr {
    PyTypeError::new_err(format!("{}({}): {fault}", kernel.name(), kernel.inputs().join(", ")))
}
