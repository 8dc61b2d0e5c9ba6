//! Times several ways to compute one product, and checks each.

use super::operands::{Aligned, Number};
use crate::bench::Bench;
use crate::timing::Samples;
use anyhow::{Result, ensure};
use std::time::Duration;

/// A name, and what computes C from A and B so many times.
pub type Contender<'a, T> = (&'a str, &'a dyn Fn(usize, &[T], &[T], &mut [T]) -> Result<()>);

/// Times the making of a product, as the sample of this number.
pub type Maker<'a> = &'a dyn Fn(&mut Samples, usize) -> Result<()>;

/// Gives the least seconds of one call of each contender.
pub fn race<T: Number, const N: usize>(
    bench: &Bench,
    (row, budget): (&str, Duration),
    sizes @ [m, n, k]: [usize; 3],
    a: &[T],
    contenders: [Contender<T>; N],
) -> Result<[f64; N]> {
    /// Of one measurement, so that reading the clock does not count.
    const MULTIPLICATIONS: usize = 1 << 20;
    let (b, mut c) = (Aligned::random(k * n, 2), Aligned::random(m * n, 3));
    for (name, run) in contenders {
        // libxsmm leaves a row of C as it is if that row of A is all zeros.
        c.fill(T::from(if name == "libxsmm" { 0 } else { 77 }));
        run(1, a, &b, &mut c)?;
        bench.check(name, row, compare(sizes, a, &b, &c));
    }
    let calls = if budget.is_zero() { 1 } else { MULTIPLICATIONS.div_ceil(m * n * k) };
    let samples = Samples::collect(budget, |samples| {
        let mut numbered = contenders.iter().enumerate();
        numbered
            .try_for_each(|(number, (_, run))| samples.time(number, || run(calls, a, &b, &mut c)))
    })?;
    Ok(std::array::from_fn(|number| samples.minimum(number) / calls as f64))
}

/// Gives the median seconds that each takes to make a product. Freeing it does not count.
pub fn generation<const N: usize>(budget: Duration, makers: [Maker; N]) -> Result<[f64; N]> {
    // libxsmm never frees a dense kernel.
    let budget = budget.min(Duration::from_millis(20));
    let samples = Samples::collect(budget, |samples| {
        makers.iter().enumerate().try_for_each(|(number, make)| make(samples, number))
    })?;
    Ok(std::array::from_fn(|number| samples.median(number)))
}

/// After how many calls a routine has saved the time of its generation. NaN if it never does.
pub fn payback(generation: f64, own: f64, plain: f64) -> f64 {
    if own < plain { (generation / (plain - own)).ceil() } else { f64::NAN }
}

fn compare<T: Number>([m, n, k]: [usize; 3], a: &[T], b: &[T], c: &[T]) -> Result<()> {
    for (i, j) in (0..m).flat_map(|i| (0..n).map(move |j| (i, j))) {
        let terms = (0..k).map(|l| a[i * k + l].into() * b[l * n + j].into());
        let (sum, scale) =
            terms.fold((0.0, 0.0), |(sum, scale), term: f64| (sum + term, scale + term.abs()));
        let found: f64 = c[i * n + j].into();
        ensure!((found - sum).abs() <= 1e-13 * scale, "element {i}, {j} is {found}, not {sum}");
    }
    Ok(())
}
