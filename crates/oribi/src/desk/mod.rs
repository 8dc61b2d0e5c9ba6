//! What shows people what a function does. The command and the Python package share it.
#![allow(unsafe_code)]

mod explanation;
#[cfg(all(feature = "plot", feature = "tune"))]
mod front;
#[cfg(feature = "plot")]
mod picture;
mod survey;

pub use explanation::explain;
#[cfg(all(feature = "plot", feature = "tune"))]
pub use front::draw_front;
pub use survey::{Region, Summary, Survey};
#[cfg(feature = "plot")]
pub use {oribi_plot::Format, picture::Picture};

use crate::{Error, ErrorKind, Kernel};

/// The results of some points, of which any number may have failed.
struct Sample {
    outputs: Vec<Vec<f64>>,
    /// For each point, the number of the fault that it has met.
    faults: Vec<Option<u32>>,
}

impl Sample {
    /// `inputs` has a column of `points` values for each input.
    fn new(kernel: &Kernel, points: usize, inputs: &[&[f64]]) -> Result<Sample, Error> {
        let mut outputs = vec![vec![0.0; points]; kernel.outputs().len()];
        let mut faults = vec![None; points];
        let mut columns: Vec<_> = outputs.iter_mut().map(Vec::as_mut_slice).collect();
        match kernel.eval(inputs, &mut columns) {
            Err(error) if error.kind() != ErrorKind::Fault => return Err(error),
            Err(_) => {}
            Ok(()) => return Ok(Sample { outputs, faults }),
        }
        // A call names only its first fault, so each point that may have met one is run alone.
        let mut results = vec![0.0; outputs.len()];
        let results: Vec<_> = results.iter_mut().map(std::ptr::from_mut).collect();
        for point in (0..points).filter(|&point| outputs.iter().all(|all| all[point].is_nan())) {
            let inputs: Vec<_> = inputs.iter().map(|column| &raw const column[point]).collect();
            // SAFETY: there is one value for each input and output, as the call above has checked.
            let outcome = unsafe { kernel.program.run(1, &inputs, &results) };
            if let Err(oribi_runtime::Error::Fault { number, .. }) = outcome {
                faults[point] = Some(number);
            }
        }
        Ok(Sample { outputs, faults })
    }
}

/// In the shortest form that reads back the same, without a needless `.0`.
fn number(value: f64) -> String {
    let is_plain = value == 0.0 || !value.is_finite() || (1e-4..1e7).contains(&value.abs());
    if is_plain { format!("{value}") } else { format!("{value:e}") }
}

/// As `--at` takes it.
fn point<'a>(pairs: impl IntoIterator<Item = (&'a String, f64)>) -> String {
    let pairs = pairs.into_iter().map(|(name, value)| format!("{}={}", plain(name), number(value)));
    pairs.collect::<Vec<_>>().join(",")
}

/// A user's text on one line, cut if long, and unable to steer a terminal.
fn plain(text: &str) -> String {
    const SHOWN: usize = 80;
    let line = text.split_whitespace().take(SHOWN).collect::<Vec<_>>().join(" ");
    let ellipsis = if line.chars().nth(SHOWN).is_some() { "..." } else { "" };
    format!("{line:.SHOWN$}{ellipsis}").replace(char::is_control, "\u{fffd}")
}
