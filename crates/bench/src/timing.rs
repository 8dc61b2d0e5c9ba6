//! Repeats measurements in turns, so that a busy machine disturbs all of them alike.

use anyhow::Result;
use std::time::{Duration, Instant};

const MIN_ROUNDS: usize = 5;

/// The seconds that each of several things took, in every round.
#[derive(Default)]
pub struct Samples(Vec<Vec<f64>>);

impl Samples {
    /// Calls `round` until the time is spent, or just once if there is none.
    pub fn collect(
        budget: Duration,
        mut round: impl FnMut(&mut Samples) -> Result<()>,
    ) -> Result<Samples> {
        let (mut samples, start) = (Samples::default(), Instant::now());
        let mut rounds_owed = if budget.is_zero() { 1 } else { MIN_ROUNDS };
        while rounds_owed > 0 || start.elapsed() < budget {
            round(&mut samples)?;
            rounds_owed = rounds_owed.saturating_sub(1);
        }
        Ok(samples)
    }

    /// Times `work` as thing number `thing`. What it gives is dropped outside that time.
    pub fn time<T>(&mut self, thing: usize, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.record(thing, start.elapsed());
        result
    }

    pub fn record(&mut self, thing: usize, time: Duration) {
        self.0.resize(self.0.len().max(thing + 1), Vec::new());
        self.0[thing].push(time.as_secs_f64());
    }

    pub fn minimum(&self, thing: usize) -> f64 {
        self.0[thing].iter().copied().fold(f64::INFINITY, f64::min)
    }

    pub fn median(&self, thing: usize) -> f64 {
        median(self.0[thing].clone())
    }
}

/// Zero if there are no values.
pub fn median(mut values: Vec<f64>) -> f64 {
    match values.len() {
        0 => 0.0,
        len => *values.select_nth_unstable_by(len / 2, f64::total_cmp).1,
    }
}
