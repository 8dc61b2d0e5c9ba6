//! The compiled part of `oribi.Autotuner`.

use crate::errors::exception;
use crate::kernel::Kernel;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use oribi::Options;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[pyclass(module = "oribi._native")]
pub struct Autotuner {
    tuner: oribi::Autotuner,
    #[pyo3(get)]
    gives_dict: bool,
}

type Numbers = BTreeMap<String, f64>;

fn listed(numbers: &Numbers) -> Vec<(&str, f64)> {
    numbers.iter().map(|(name, &value)| (name.as_str(), value)).collect()
}

#[pymethods]
impl Autotuner {
    #[new]
    fn new(py: Python<'_>, reference: &Kernel, settings: &str) -> PyResult<Autotuner> {
        let tuner = oribi::Autotuner::new(reference.kernel.clone(), settings);
        Ok(Autotuner {
            tuner: tuner.map_err(|error| exception(py, error))?,
            gives_dict: reference.gives_dict,
        })
    }

    fn add(
        &mut self,
        py: Python<'_>,
        kernel: &Kernel,
        figures: Numbers,
        knobs: Numbers,
    ) -> PyResult<usize> {
        self.tuner
            .add(kernel.kernel.clone(), &listed(&figures), &listed(&knobs))
            .map_err(|error| exception(py, error))
    }

    fn add_tuned(&mut self, py: Python<'_>, path: PathBuf, allow_compiler: bool) -> PyResult<()> {
        let options = Options::new().allow_compiler(allow_compiler);
        self.tuner.add_tuned(path, &options).map_err(|error| exception(py, error))
    }

    fn set_goal(&self, py: Python<'_>, goal: &str) -> PyResult<()> {
        self.tuner.set_goal(goal).map_err(|error| exception(py, error))
    }

    fn choice(&self, points: usize) -> usize {
        self.tuner.choice(points)
    }

    fn knob(&self, version: usize, name: &str) -> Option<f64> {
        self.tuner.knob(version, name)
    }

    fn figure(&self, version: usize, points: usize, metric: &str) -> Option<f64> {
        self.tuner.figure(version, points, metric)
    }

    fn report(
        &self,
        py: Python<'_>,
        version: usize,
        points: usize,
        metric: &str,
        value: f64,
    ) -> PyResult<()> {
        self.tuner.report(version, points, metric, value).map_err(|error| exception(py, error))
    }

    fn eval<'py>(
        &self,
        py: Python<'py>,
        inputs: Vec<PyReadonlyArray1<'py, f64>>,
        points: usize,
    ) -> PyResult<Vec<Bound<'py, PyArray1<f64>>>> {
        let inputs: Vec<&[f64]> =
            inputs.iter().map(|input| input.as_slice()).collect::<Result<_, _>>()?;
        let mut results = vec![vec![0.0; points]; self.tuner.reference().outputs().len()];
        let mut outputs: Vec<_> = results.iter_mut().map(Vec::as_mut_slice).collect();
        py.detach(|| self.tuner.eval(&inputs, &mut outputs))
            .map_err(|error| exception(py, error))?;
        Ok(results.into_iter().map(|result| result.into_pyarray(py)).collect())
    }
}
