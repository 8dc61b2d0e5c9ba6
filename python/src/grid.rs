//! Binding an `oribi.Grid`.
#![allow(unsafe_code)]

use crate::array::Floats;
use crate::errors::exception;
use numpy::PyUntypedArray;
use numpy::prelude::*;
use oribi::Kernel;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

pub fn is_grid(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    value.is_instance(&value.py().import("oribi._grid")?.getattr("Grid")?)
}

pub fn bind(kernel: &Kernel, name: &str, grid: &Bound<'_, PyAny>) -> PyResult<Kernel> {
    let py = grid.py();
    let axes: Vec<Vec<f64>> = grid.getattr("axes")?.extract()?;
    let axes: Vec<&[f64]> = axes.iter().map(Vec::as_slice).collect();
    let array = grid.getattr("values")?.cast_into::<PyUntypedArray>()?;
    let values = Floats::new(&array)
        .ok_or_else(|| PyTypeError::new_err("the values of a grid are float32 or float64"))?;
    let (shape, lengths) = (array.shape(), Vec::from_iter(axes.iter().map(|axis| axis.len())));
    if shape != lengths {
        let message =
            format!("`{name}` has values of the shape {shape:?}, but axes of {lengths:?}");
        return Err(PyErr::from_value(
            py.import("oribi")?.call_method1("BindingError", (message,))?,
        ));
    }
    let (first, strides, owner) = (values.data(), Some(array.strides()), array.clone().unbind());
    // SAFETY: the array has a value at every node, is read-only, and lives as long as the kernel.
    let bound = unsafe {
        match values.single {
            true => kernel.with_grid_raw(name, &axes, first.cast::<f32>(), strides, owner),
            false => kernel.with_grid_raw(name, &axes, first.cast::<f64>(), strides, owner),
        }
    };
    bound.map_err(|error| exception(py, error))
}
