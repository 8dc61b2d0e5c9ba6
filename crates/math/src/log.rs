//! Logarithms.
//!
//! With `x = 2^e m` and m near one, `ln x` is `e ln 2 + ln m`. The strict functions multiply m by a
//! short number from a table, which leaves a small, exact argument for the series of `ln(1 + r)`. The
//! fast ones divide instead: `ln m = 2 atanh((m - 1) / (m + 1))`.

use crate::Accuracy::{self, Fast, Strict};
use crate::constants::*;
use crate::expr::{Expr, INF, two_to};
use crate::pair::Pair;
use std::f64::consts::FRAC_1_SQRT_2;

/// The least number that [`Split::new`] takes.
pub const LEAST: f64 = two_to(-1021);

/// `2^(exponent + 1) m`, with m from `start` to twice that. Counting one short keeps the greatest
/// doubles in the domain of `exponent`.
#[derive(Clone, Copy)]
pub struct Split<'a> {
    /// The fraction field holds how far the bits of m lie above those of `start`.
    pub offset: Expr<'a>,
    pub exponent: Expr<'a>,
    pub accuracy: Accuracy,
}

fn start(accuracy: Accuracy) -> u64 {
    match accuracy {
        Strict => LOG_START.to_bits(),
        _ => FRAC_1_SQRT_2.to_bits(),
    }
}

impl<'a> Split<'a> {
    /// For a finite x from [`LEAST`] up.
    pub fn new(x: Expr<'a>, accuracy: Accuracy) -> Self {
        let offset = x.bits().int_add(0.5f64.to_bits().wrapping_sub(start(accuracy)));
        Split { offset, exponent: offset.float().exponent(), accuracy }
    }

    /// For any x. Where the logarithm is not finite, the exponent is that logarithm.
    fn of_any(x: Expr<'a>, accuracy: Accuracy) -> Self {
        let [offset, exponent] = x.within(LEAST, INF).likely(
            || Split::new(x, accuracy).fields(),
            || {
                let positive = x.gt(0.0);
                let raised = Split::new(positive.select(x, 1.0) * two_to(54), accuracy);
                // The root is negligible for a tiny x, and else infinite or NaN, with C's flags.
                let root = x.sqrt();
                raised.shifted(root - 54.0 / positive.select(1.0, root.abs())).fields()
            },
        );
        Split { offset, exponent, accuracy }
    }

    pub fn fields(self) -> [Expr<'a>; 2] {
        [self.offset, self.exponent]
    }

    /// Times `2^places`.
    pub fn shifted(self, places: Expr<'a>) -> Self {
        Split { exponent: self.exponent + places, ..self }
    }

    fn significand(self) -> Expr<'a> {
        (self.offset & ((1 << 52) - 1)).int_add(start(self.accuracy)).float()
    }

    /// The logarithm as `head + tail + ln(1 + r)`, where head and r are exact.
    fn by_table(self) -> [Expr<'a>; 3] {
        let index = self.offset >> 48;
        let r = self.significand().fma(index.lookup(LOG_INVERSES), -1.0);
        let head = self.exponent.fma(LN_2_SHORT[0], index.lookup(LOG_HEADS));
        [head, self.exponent.fma(LN_2_SHORT[1], index.lookup(LOG_TAILS)), r]
    }

    /// `factor ln m + addend`.
    fn by_division(self, factor: f64, addend: Expr<'a>) -> Expr<'a> {
        let m = self.significand();
        let s = (m - 1.0) / (m + 1.0);
        let square = s * s;
        let series = square.horner(&ATANH.map(|c| 2.0 * factor * c));
        s.fma(series.fma(square, 2.0 * factor), addend)
    }

    /// The logarithm, plus a correction near its last place. No step subtracts infinities.
    pub fn log(self, correction: Option<Expr<'a>>) -> Expr<'a> {
        let corrected = |sum: Expr<'a>| correction.map_or(sum, |correction| sum + correction);
        if self.accuracy == Fast {
            return self.by_division(1.0, corrected(self.exponent.fma(LN_2[0], LN_2[0])));
        }
        let [head, tail, r] = self.by_table();
        head + (r + (r * r).fma(r.polynomial(&LOG), corrected(tail)))
    }

    /// The logarithm to about 63 bits, as a power needs it.
    pub fn long_log(self) -> Pair<'a> {
        let (head, tail, series) = match self.accuracy {
            Strict => {
                let [head, tail, r] = self.by_table();
                let factor = Pair::fma(r, r.polynomial(&LOG_LONG), -0.5);
                (head, tail, Pair::product(r, r).mul_add(factor, r))
            }
            _ => {
                let [head, tail] = LN_2_SHORT.map(|part| self.exponent.fma(part, part));
                (head, tail, long_log_by_division(self.significand()))
            }
        };
        Pair::ordered_sum(head, series.high).plus_low(series.low + tail)
    }
}

fn long_log_by_division(m: Expr) -> Pair {
    let excess = m - 1.0;
    let inverse = 1.0 / m.fma(0.5, 0.5);
    let s = excess * inverse;
    let s_low = s.fma(excess * -0.5, excess - s) * inverse;
    let square = Pair::product(s, s);
    let factor = Pair::fma(square.high, square.high.polynomial(&ATANH_LONG), TWELFTH[0]);
    let Pair { high, low } = square.times(s).mul_add(factor.plus_low(TWELFTH[1]), s);
    // The slope of the series is 1 / (1 - s^2/4), which this line meets to 12 bits.
    Pair { high, low: s_low.fma(square.high.fma(0.2562, 1.0), low) }
}

pub fn log(x: Expr, accuracy: Accuracy) -> Expr {
    Split::of_any(x, accuracy).log(None)
}

/// The logarithm of a positive, finite sum.
pub fn log_of_pair(x: Pair) -> Expr {
    Split::of_any(x.high, Strict).log(Some(x.low / x.high))
}

/// The logarithm of zero, infinity, NaN or a negative number, with C's flags.
pub fn log_of_special(x: Expr) -> Expr {
    let root = x.sqrt();
    root - 1.0 / root.abs()
}

/// `ln x` times a constant in two parts. Only the last rounding counts, so whole results are exact.
fn scaled_log(x: Expr, [high, low]: [f64; 2]) -> Expr {
    let split = Split::of_any(x, Strict);
    let finite = || {
        let [head, tail, r] = split.by_table();
        let lead = Pair::ordered_sum(head, r);
        let rest = (r * r).fma(r.polynomial(&LOG), lead.low + tail);
        lead.high.fma(high, rest.fma(high, lead.high * low))
    };
    split.exponent.abs().lt(INF).mostly(finite, || split.exponent)
}

pub fn log2(x: Expr, accuracy: Accuracy) -> Expr {
    match accuracy {
        Strict => scaled_log(x, LOG2_E),
        _ => {
            let split = Split::of_any(x, Fast);
            split.by_division(LOG2_E[0], split.exponent + 1.0)
        }
    }
}

pub fn log10(x: Expr, accuracy: Accuracy) -> Expr {
    match accuracy {
        Strict => scaled_log(x, LOG10_E),
        _ => {
            let split = Split::of_any(x, Fast);
            let exponent = split.exponent + 1.0;
            exponent.fma(LOG10_2[0], split.by_division(LOG10_E[0], exponent * LOG10_2[1]))
        }
    }
}

pub fn log1p(x: Expr, accuracy: Accuracy) -> Expr {
    let sum = x + 1.0;
    let finite = || {
        let log = Split::new(sum, accuracy).log(Some((x - (sum - 1.0)) / sum));
        // So near zero the correction is no longer small beside the result.
        let is_tiny = x.abs().lt(two_to(-30));
        let tiny = is_tiny.select(x, 0.0);
        is_tiny.select((tiny * -0.5).fma(tiny, tiny), log)
    };
    sum.within(LEAST, INF).mostly(finite, || log_of_special(sum))
}
