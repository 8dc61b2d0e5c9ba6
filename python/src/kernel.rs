//! The class `oribi.Kernel`, and the ways to make one.

use crate::call::call;
use crate::errors::{diagnostics, exception};
use oribi::{Options, Source};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use std::path::PathBuf;

/// A compiled function, from `oribi.compile` or `oribi.load`.
///
/// Call it with an array or a number for each parameter, by position or by name. They are broadcast
/// against each other. The result is an array of float64, or a float if all arguments are scalars; named
/// outputs come as a dict of these. `out` takes an array to fill, or a dict or tuple of them.
///
/// A kernel is immutable. Threads may call it at once, and it can be pickled.
#[pyclass(frozen, weakref, module = "oribi")]
pub struct Kernel {
    kernel: oribi::Kernel,
    gives_dict: bool,
    recipe: Recipe,
}

/// What a pickle holds. The receiver compiles it anew, so it needs neither the file nor the same
/// processor. Stored pickles depend on this shape, and on the name of [`restore`].
struct Recipe {
    origin: String,
    text: String,
    options: Options,
}

impl Kernel {
    fn new(
        py: Python<'_>,
        source: impl FnOnce() -> Result<Source, oribi::Error>,
        function: Option<&str>,
        options: impl FnOnce() -> Result<Options, oribi::Error>,
    ) -> PyResult<Kernel> {
        // The GIL is kept: this takes microseconds, and reads an environment that Python may change.
        let build = || {
            let (options, source) = (options()?.or(Options::from_env()?), source()?);
            let function = source.function(function)?;
            let kernel = function.compile(&options)?;
            // The receiver's ORIBI_OPTIONS must not change the results.
            let options = options.math(kernel.math());
            let (origin, text) = (source.name().to_owned(), source.text().to_owned());
            let recipe = Recipe { origin, text, options };
            Ok(Kernel { kernel, gives_dict: function.names_its_outputs(), recipe })
        };
        build().map_err(|error| exception(py, error))
    }
}

type Settings = Vec<(String, String)>;

fn parse(settings: Settings) -> Result<Options, oribi::Error> {
    settings.iter().try_fold(Options::new(), |options, (name, value)| options.with(name, value))
}

#[pyfunction]
pub fn compile(
    py: Python<'_>,
    text: &str,
    function: Option<&str>,
    settings: Settings,
) -> PyResult<Kernel> {
    Kernel::new(py, || Source::parse("<source>", text), function, || parse(settings))
}

#[pyfunction]
pub fn load(
    py: Python<'_>,
    path: PathBuf,
    function: Option<&str>,
    settings: Settings,
) -> PyResult<Kernel> {
    Kernel::new(py, || Source::load(path), function, || parse(settings))
}

#[pyfunction]
pub fn restore(
    py: Python<'_>,
    origin: &str,
    text: &str,
    function: &str,
    options: &str,
) -> PyResult<Kernel> {
    Kernel::new(py, || Source::parse(origin, text), Some(function), || options.parse())
}

#[pymethods]
impl Kernel {
    #[pyo3(signature = (*args, **kwargs))]
    fn __call__<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        call(&self.kernel, self.gives_dict, args, kwargs)
    }

    /// The function's name.
    #[getter]
    fn name(&self) -> &str {
        self.kernel.name()
    }

    /// Dask names its tasks by this.
    #[getter]
    fn __name__(&self) -> &str {
        self.kernel.name()
    }

    /// The names of the parameters, in the order in which calls take them.
    #[getter]
    fn inputs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.kernel.inputs())
    }

    /// The names of the outputs. An unnamed output has the function's name.
    #[getter]
    fn outputs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.kernel.outputs())
    }

    /// The warnings about the source.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        diagnostics(py, self.kernel.warnings())
    }

    /// The target that runs the kernel, such as "avx512" or "interp".
    #[getter]
    fn isa(&self) -> &str {
        self.kernel.isa().name()
    }

    /// The math mode: "strict", "fast" or "libm".
    #[getter]
    fn math(&self) -> String {
        self.kernel.math().to_string()
    }

    /// Why the interpreter runs the kernel, if that was not asked for.
    #[getter]
    fn fallback(&self) -> Option<&str> {
        self.kernel.fallback()
    }

    fn __repr__(&self) -> String {
        let kernel = &self.kernel;
        let outputs = match self.gives_dict {
            true => format!(" -> ({})", kernel.outputs().join(", ")),
            false => String::new(),
        };
        format!("<oribi.Kernel {}({}){outputs}>", kernel.name(), kernel.inputs().join(", "))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Recipe { origin, text, options } = &self.recipe;
        let restore = py.import("oribi._native")?.getattr("restore")?;
        (restore, (origin, text, self.kernel.name(), options.to_string())).into_pyobject(py)
    }
}
