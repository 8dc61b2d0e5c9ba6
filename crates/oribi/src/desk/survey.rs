//! The ranges of a function's outputs over any number of points, and where it goes wrong.

use super::{Sample, number, plain, point};
use crate::{Error, Kernel};
use oribi_runtime::with_default_fp;
use std::collections::BTreeMap;
use std::fmt;

/// Its size does not grow with the number of points.
pub struct Survey {
    kernel: Kernel,
    pub points: u64,
    pub outputs: Vec<Summary>,
    /// By the number of the fault.
    pub failures: BTreeMap<u32, Region>,
}

/// Of one output, over the points that have not failed.
#[derive(Clone, Default)]
pub struct Summary {
    /// Of its finite values, if it has any.
    pub range: Option<[f64; 2]>,
    pub nan: Region,
    pub infinite: Region,
}

/// Some of the points.
#[derive(Clone, Default)]
pub struct Region {
    pub count: u64,
    first: Vec<f64>,
    /// The range of each input.
    bounds: Vec<[f64; 2]>,
}

impl Region {
    fn add(&mut self, inputs: &[&[f64]], point: usize) {
        let values = inputs.iter().map(|column| column[point]);
        if self.count == 0 {
            self.first = values.clone().collect();
            self.bounds = values.clone().map(|value| [value; 2]).collect();
        }
        self.bounds.iter_mut().zip(values).for_each(|(range, value)| *range = widen(*range, value));
        self.count += 1;
    }

    fn describe(&self, names: &[String]) -> String {
        let first = point(names.iter().zip(self.first.iter().copied()));
        if self.count == 1 {
            return format!("at 1 point: {first}");
        }
        let bound = |(name, &[low, high]): (&String, &[f64; 2])| match low < high {
            true => format!("{} from {} to {}", plain(name), number(low), number(high)),
            false => format!("{} = {}", plain(name), number(low)),
        };
        let bounds: Vec<_> = names.iter().zip(&self.bounds).map(bound).collect();
        format!("at {} points, with {}\n  the first is {first}", self.count, bounds.join(", "))
    }
}

fn widen([low, high]: [f64; 2], value: f64) -> [f64; 2] {
    [low.min(value), high.max(value)]
}

impl Survey {
    pub fn new(kernel: &Kernel) -> Survey {
        let outputs = vec![Summary::default(); kernel.outputs().len()];
        Survey { kernel: kernel.clone(), points: 0, outputs, failures: BTreeMap::new() }
    }

    /// `inputs` has a column of `points` values for each input.
    pub fn add(&mut self, points: usize, inputs: &[&[f64]]) -> Result<(), Error> {
        let Sample { outputs, faults } = Sample::new(&self.kernel, points, inputs)?;
        self.points += points as u64;
        for (point, fault) in faults.iter().enumerate() {
            fault.inspect(|&fault| self.failures.entry(fault).or_default().add(inputs, point));
        }
        with_default_fp(|| {
            for (summary, values) in self.outputs.iter_mut().zip(outputs) {
                for (point, value) in
                    values.into_iter().enumerate().filter(|&(at, _)| faults[at].is_none())
                {
                    match value {
                        _ if value.is_nan() => summary.nan.add(inputs, point),
                        _ if value.is_infinite() => summary.infinite.add(inputs, point),
                        _ => {
                            summary.range = Some(widen(summary.range.unwrap_or([value; 2]), value))
                        }
                    }
                }
            }
        });
        Ok(())
    }

    /// Whether every point has a number for every output. An infinity is one, as models use it for "never".
    pub fn is_sound(&self) -> bool {
        self.failures.is_empty() && self.outputs.iter().all(|summary| summary.nan.count == 0)
    }
}

impl fmt::Display for Survey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let named = || self.kernel.outputs().iter().map(|name| plain(name)).zip(&self.outputs);
        let failed: u64 = self.failures.values().map(|region| region.count).sum();
        write!(f, "{} point{}", self.points, if self.points == 1 { "" } else { "s" })?;
        if failed > 0 {
            write!(f, ", {failed} without a value")?;
        }

        let mut rows = vec![["output", "minimum", "maximum", "NaN", "infinite"].map(str::to_owned)];
        rows.extend(named().map(|(name, Summary { range, nan, infinite })| {
            let [low, high] = range.map_or(["-"; 2].map(str::to_owned), |range| range.map(number));
            [name, low, high, nan.count.to_string(), infinite.count.to_string()]
        }));
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths = [0, 1, 2, 3, 4].map(width);
        for row in &rows {
            write!(f, "\n{:1$}", row[0], widths[0])?;
            (1..row.len())
                .try_for_each(|column| write!(f, "  {:>1$}", row[column], widths[column]))?;
        }

        let inputs = self.kernel.inputs();
        for (name, summary) in named() {
            for (what, region) in [("NaN", &summary.nan), ("infinite", &summary.infinite)] {
                if region.count > 0 {
                    write!(f, "\n\n`{name}` is {what} {}", region.describe(inputs))?;
                }
            }
        }
        for (&number, region) in &self.failures {
            let origin = &self.kernel.source().origin;
            let error = origin.explain(oribi_runtime::Error::Fault { number, point: 0 });
            write!(f, "\n\n{}\nnote: {}", error.diagnostics()[0], region.describe(inputs))?;
        }
        Ok(())
    }
}
