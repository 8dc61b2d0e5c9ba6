//! Python's values for what a source declares, and the record of them that a pickle holds.
#![allow(unsafe_code)]

use crate::PerArray;
use crate::errors::{exception, keep_cause};
use numpy::prelude::*;
use numpy::{PyArray1, PyArrayDyn, PyReadonlyArray1};
use oribi::Kernel;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyString, PyTuple};

const MODULE: &str = "oribi._binding";

/// What was done to a kernel after compiling, as `oribi._binding.replay` takes it: a name with its
/// value, or `None` with the arguments of `specialise`. Only a name's latest value is kept.
#[derive(Default)]
pub struct Steps(Vec<(Option<Py<PyString>>, Py<PyAny>)>);

impl Steps {
    pub fn copy(&self, py: Python<'_>) -> Steps {
        let copy = |(name, value): &(Option<Py<PyString>>, Py<PyAny>)| {
            (name.as_ref().map(|name| name.clone_ref(py)), value.clone_ref(py))
        };
        Steps(self.0.iter().map(copy).collect())
    }

    pub fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.copy(py).0)
    }

    /// Binds a name in `kernel`, and records that.
    pub fn bind(
        &mut self,
        kernel: &Kernel,
        name: Bound<'_, PyString>,
        value: Bound<'_, PyAny>,
    ) -> PyResult<Kernel> {
        let (kernel, kept) = bind(kernel, &name.to_cow()?, value)?;
        match self.value_of(&name)? {
            Some(earlier) => *earlier = kept.unbind(),
            None => self.0.push((Some(name.unbind()), kept.unbind())),
        }
        Ok(kernel)
    }

    /// Specialises `kernel`, and records that. Without names and inputs, it fixes all that has a value.
    pub fn specialise(
        &mut self,
        py: Python<'_>,
        kernel: &Kernel,
        names: &[String],
        inputs: Vec<(String, f64)>,
    ) -> PyResult<Kernel> {
        let first = match (names, &inputs[..]) {
            ([], []) => kernel.specialise(),
            ([], _) => Ok(kernel.clone()),
            _ => kernel.specialise_on(names),
        };
        let specialised = inputs.iter().fold(first, |kernel, (name, value)| {
            kernel.and_then(|kernel| kernel.specialise_input(name, *value))
        });
        let specialised = specialised.map_err(|error| exception(py, error))?;

        let is_fixed = |name: &&str| specialised.declarations().all(|each| each.name() != *name);
        let fixed: Vec<_> =
            kernel.declarations().map(|each| each.name()).filter(is_fixed).collect();
        for name in &fixed {
            // The host's array may change from now on.
            if let Some(value) = self.value_of(&PyString::new(py, name))? {
                *value = py.import("copy")?.call_method1("copy", (&*value,))?.unbind();
            }
        }
        let names = [Vec::from_iter(names.iter().map(String::as_str)), fixed].concat();
        self.0.push((None, (names, inputs).into_pyobject(py)?.into_any().unbind()));
        Ok(specialised)
    }

    fn value_of(&mut self, name: &Bound<'_, PyString>) -> PyResult<Option<&mut Py<PyAny>>> {
        for (known, value) in &mut self.0 {
            if let Some(known) = known
                && (known.is(name) || name.as_any().eq(&*known)?)
            {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }
}

/// Gives the new kernel, and the value in the form in which that keeps it.
fn bind<'py>(
    kernel: &Kernel,
    name: &str,
    value: Bound<'py, PyAny>,
) -> PyResult<(Kernel, Bound<'py, PyAny>)> {
    let py = value.py();
    let raise = |error| exception(py, error);
    if value.is_instance_of::<PyFloat>() || value.is_instance_of::<PyInt>() {
        return Ok((kernel.with_param(name, value.extract()?).map_err(raise)?, value));
    }
    if value.is_callable() {
        let arity = kernel.declared(name).map_err(raise)?.1.rank();
        let is_batch = value.is_instance(&py.import(MODULE)?.getattr("Batch")?)?;
        let (call, function) =
            (if is_batch { call_batch } else { call_each }, value.clone().unbind());
        let bound = kernel.with_batch_function(name, arity, move |args, results| {
            Python::attach(|py| call(function.bind(py), args, results).map_err(keep_cause))
        });
        return Ok((bound.map_err(raise)?, value));
    }
    if crate::grid::is_grid(&value)? {
        return Ok((crate::grid::bind(kernel, name, &value)?, value));
    }
    let value = py.import(MODULE)?.call_method1("to_bindable", (value, name))?;
    let Ok(array) = value.cast::<PyArrayDyn<f64>>() else { return bind(kernel, name, value) };
    // SAFETY: the array is contiguous, and NumPy refuses to resize it while the kernel refers to it.
    // As with NumPy's own functions, it is for the program to keep its threads from racing on it.
    let bound =
        unsafe { kernel.with_array_raw(name, array.data(), array.shape(), value.clone().unbind()) };
    Ok((bound.map_err(raise)?, value))
}

fn call_each(function: &Bound<'_, PyAny>, args: &[&[f64]], results: &mut [f64]) -> PyResult<()> {
    for (point, result) in results.iter_mut().enumerate() {
        let args = PyTuple::new(function.py(), args.iter().map(|row| row[point]))?;
        *result = function.call1(args)?.extract()?;
    }
    Ok(())
}

fn call_batch(function: &Bound<'_, PyAny>, args: &[&[f64]], results: &mut [f64]) -> PyResult<()> {
    let py = function.py();
    let rows: PerArray<_> = args.iter().map(|row| PyArray1::from_slice(py, row)).collect();
    let given = function.call1(PyTuple::new(py, rows)?)?;
    let given = py.import(MODULE)?.call_method1("to_results", (given, results.len()))?;
    results.copy_from_slice(given.extract::<PyReadonlyArray1<f64>>()?.as_slice()?);
    Ok(())
}
