//! `oribi._native`, the compiled part of the Python package. `oribi/_native.pyi` describes it.

mod arguments;
mod array;
mod autotuner;
mod binding;
mod call;
mod desk;
#[cfg(feature = "plot")]
mod drawing;
mod errors;
mod grid;
mod kernel;
mod walk;

use pyo3::prelude::*;

/// One item for each input or output. Most calls allocate nothing but their results.
type PerArray<T> = smallvec::SmallVec<[T; 8]>;
type PerAxis<T> = smallvec::SmallVec<[T; 4]>;

#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<kernel::Kernel>()?;
    #[cfg(feature = "plot")]
    module.add_class::<drawing::Drawing>()?;
    module.add_function(wrap_pyfunction!(desk::explain, module)?)?;
    module.add_function(wrap_pyfunction!(desk::in_order, module)?)?;
    module.add_function(wrap_pyfunction!(desk::survey, module)?)?;
    module.add_class::<autotuner::Autotuner>()?;
    module.add_function(wrap_pyfunction!(kernel::compile, module)?)?;
    module.add_function(wrap_pyfunction!(kernel::load, module)?)?;
    module.add_function(wrap_pyfunction!(kernel::restore, module)?)
}
