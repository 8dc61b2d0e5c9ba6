//! One row of a table: contenders compute the same points, are checked, and race.

use crate::bench::Bench;
use crate::case::Case;
use crate::peers::REFERENCE;
use crate::points::{Columns, Order};
use crate::timing::{Samples, median};
use anyhow::{Result, bail};
use oribi::Kernel;
use std::time::Duration;

/// Relative to the expected value plus its column's median magnitude, which allows for cancellation.
const TOLERANCE: f64 = 1e-10;
/// Stands in the results before a checked run, so that a point left out is found.
const UNWRITTEN: f64 = -1.234_567e300;

/// What a contender's results must be, besides close to the finite expected ones.
#[derive(Clone, Copy, PartialEq)]
pub enum Promise {
    /// No more: `-ffast-math` assumes that there is no NaN or infinity.
    Finite,
    /// NaN and infinity where they are expected.
    Everywhere,
    /// That, and the bits of the trial's first contender.
    SameBits,
    /// It computes something else, as a yardstick, and its section checks it.
    Unrelated,
}

type Run<'a> = dyn Fn(&Columns, &mut Columns) -> Result<()> + 'a;

pub struct Contender<'a> {
    name: &'a str,
    promise: Promise,
    run: Box<Run<'a>>,
}

impl<'a> Contender<'a> {
    /// `run` takes the points and fills the results.
    pub fn new(
        name: &'a str,
        promise: Promise,
        run: impl Fn(&Columns, &mut Columns) -> Result<()> + 'a,
    ) -> Contender<'a> {
        Contender { name, promise, run: Box::new(run) }
    }

    /// Oribi's batch entry.
    pub fn batch(name: &'a str, promise: Promise, kernel: &'a Kernel) -> Contender<'a> {
        Contender::new(name, promise, |points, results| eval(kernel, points, results))
    }
}

pub fn eval(kernel: &Kernel, points: &Columns, results: &mut Columns) -> Result<()> {
    let inputs: Vec<_> = points.iter().collect();
    Ok(kernel.eval(&inputs, &mut results.iter_mut().collect::<Vec<_>>())?)
}

pub struct Trial<'a> {
    bench: &'a Bench,
    name: &'a str,
    pub points: Columns,
    expected: Columns,
    /// The median magnitude of each expected column.
    scales: Vec<f64>,
}

impl<'a> Trial<'a> {
    /// Expects what the case's C gives without any liberties.
    pub fn of_case(
        bench: &'a Bench,
        case: &'a Case,
        len: usize,
        order: Order,
    ) -> Result<Trial<'a>> {
        let points = Columns::points(&case.ranges, len, order);
        let mut expected = Columns::zeros(case.outputs, len);
        bench.peer(&REFERENCE)?.inlined(case)?(&points, &mut expected)?;
        Ok(Trial::new(bench, &case.name, points, expected))
    }

    pub fn new(bench: &'a Bench, name: &'a str, points: Columns, expected: Columns) -> Trial<'a> {
        let scale = |column: &[f64]| {
            let sample = column.iter().step_by(1 + column.len() / 4096);
            median(sample.filter(|value| value.is_normal()).map(|value| value.abs()).collect())
        };
        Trial { scales: expected.iter().map(scale).collect(), bench, name, points, expected }
    }

    pub fn blank_results(&self) -> Columns {
        let mut results = Columns::zeros(self.scales.len(), self.points.len());
        results.iter_mut().for_each(|column| column.fill(UNWRITTEN));
        results
    }

    /// Each contender's least time, in nanoseconds per point. All use the same arrays.
    pub fn race(&self, contenders: &[Contender], budget: Duration) -> Result<Vec<f64>> {
        let mut first = self.blank_results();
        for (number, Contender { name, promise, run }) in contenders.iter().enumerate() {
            let mut results = self.blank_results();
            run(&self.points, &mut results)?;
            self.check(name, *promise, &results);
            if number == 0 {
                first = results;
            } else if *promise == Promise::SameBits {
                let agree =
                    |_, a: f64, b: f64| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
                self.bench.check(name, self.name, self.compare(&results, &first, agree));
            }
        }
        let mut results = first;
        let samples = Samples::collect(budget, |samples| {
            let mut turns = contenders.iter().enumerate();
            turns.try_for_each(|(i, turn)| {
                samples.time(i, || (turn.run)(&self.points, &mut results))
            })
        })?;
        Ok((0..contenders.len())
            .map(|i| 1e9 * samples.minimum(i) / self.points.len() as f64)
            .collect())
    }

    pub fn check(&self, who: &str, promise: Promise, results: &Columns) {
        let agree = |output: usize, got: f64, expected: f64| match promise {
            Promise::Unrelated => true,
            _ if expected.is_finite() => {
                (got - expected).abs() <= TOLERANCE * (expected.abs() + self.scales[output])
            }
            Promise::Finite => true,
            _ => got == expected || got.is_nan() && expected.is_nan(),
        };
        self.bench.check(who, self.name, self.compare(results, &self.expected, agree));
    }

    fn compare(
        &self,
        results: &Columns,
        expected: &Columns,
        agree: impl Fn(usize, f64, f64) -> bool,
    ) -> Result<()> {
        for (output, (got, expected)) in results.iter().zip(expected.iter()).enumerate() {
            let mut wrong = (0..got.len()).filter(|&i| !agree(output, got[i], expected[i]));
            if let Some(i) = wrong.next() {
                let point: Vec<_> = self.points.iter().map(|axis| axis[i]).collect();
                let (got, expected, others) = (got[i], expected[i], wrong.count());
                bail!(
                    "output {output} at {point:?} is {got:?}, not {expected:?}; {others} more points differ"
                );
            }
        }
        Ok(())
    }
}
