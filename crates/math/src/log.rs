//! Logarithms.
//!
//! With `x = 2^e m` and m near one, `ln x` is `e ln 2 + ln m`. A [`Method`] finds the second term.

use crate::Accuracy::{self, *};
use crate::constants::*;
use crate::expr::{Expr, INF};
use crate::pair::Pair;
use crate::width::{Width, two_to};
use std::f64::consts::FRAC_1_SQRT_2;

#[derive(Clone, Copy)]
pub enum Method {
    /// Multiplies m by a short number from a table, which leaves a small, exact argument for the
    /// series of `ln(1 + r)`.
    Table(Accuracy),
    /// `ln m = 2 atanh((m - 1) / (m + 1))`.
    Division(Accuracy),
    /// One polynomial in `m - 1`, which is shortest where few digits are wanted.
    Series(Accuracy),
}

impl Method {
    pub fn of(accuracy: Accuracy) -> Method {
        match accuracy {
            Strict => Method::Table(accuracy),
            Fast | Digits12 | Digits8 => Method::Division(accuracy),
            Digits5 | Single | SingleDigits4 => Method::Series(accuracy),
        }
    }

    /// The least m.
    fn start(self) -> f64 {
        if let Method::Table(accuracy) = self { LOG_START[accuracy] } else { FRAC_1_SQRT_2 }
    }
}

/// Whether [`Split::new`] takes x.
pub fn is_splittable(x: Expr) -> Expr {
    x.within(2.0 * x.width.least_normal(), INF)
}

/// So many doublings make any positive number splittable.
pub fn raising_places(width: Width) -> i32 {
    width.fraction_bits() as i32 + 2
}

/// `2^e m`, with m from the method's start to twice that.
#[derive(Clone, Copy)]
pub struct Split<'a> {
    /// The fraction field holds how far the bits of m lie above those of the start.
    pub offset: Expr<'a>,
    /// For floats, e. For doubles, which not every machine can make from integers, `e - 1`: that keeps
    /// the greatest of them in the domain of the operation `exponent`.
    pub exponent: Expr<'a>,
    pub method: Method,
}

impl<'a> Split<'a> {
    pub fn new(x: Expr<'a>, method: Method) -> Self {
        let width = x.width;
        let origin = width.encode(width.pick(0.5, 0.0));
        let offset = x.bits().int_add(origin.wrapping_sub(width.encode(method.start())));
        let exponent = match width {
            Width::F64 => offset.float().exponent(),
            Width::F32 => offset.sar(width.fraction_bits()).to_float(),
        };
        Split { offset, exponent, method }
    }

    /// For any x. Where the logarithm is not finite, the exponent is that logarithm.
    fn of_any(x: Expr<'a>, method: Method) -> Self {
        let [offset, exponent] = is_splittable(x).likely(
            || Split::new(x, method).fields(),
            || {
                let (positive, places) = (x.gt(0.0), raising_places(x.width));
                let raised = Split::new(positive.select(x, 1.0) * two_to(places), method);
                // The root is negligible for a tiny x, and else infinite or NaN, with C's flags.
                let root = x.sqrt();
                raised.shifted(root - f64::from(places) / positive.select(1.0, root.abs())).fields()
            },
        );
        Split { offset, exponent, method }
    }

    pub fn fields(self) -> [Expr<'a>; 2] {
        [self.offset, self.exponent]
    }

    /// Times `2^places`.
    pub fn shifted(self, places: Expr<'a>) -> Self {
        Split { exponent: self.exponent + places, ..self }
    }

    fn e(self) -> Expr<'a> {
        self.exponent.width.pick(self.exponent + 1.0, self.exponent)
    }

    fn m(self) -> Expr<'a> {
        let width = self.offset.width;
        let fraction = self.offset & ((1 << width.fraction_bits()) - 1);
        fraction.int_add(width.encode(self.method.start())).float()
    }

    /// The logarithm as `head + tail + ln(1 + r)`, where head and r are exact.
    fn by_table(self, accuracy: Accuracy) -> [Expr<'a>; 3] {
        let (inverses, ln_2) = (LOG_INVERSES[accuracy], LN_2_SHORT[accuracy]);
        let index_bits = u64::from(inverses.len().ilog2());
        let index = self.offset >> (accuracy.width().fraction_bits() - index_bits);
        let r = self.m().fma(index.lookup(inverses), -1.0);
        let head = self.exponent.fma(ln_2[0], index.lookup(LOG_HEADS[accuracy]));
        [head, self.exponent.fma(ln_2[1], index.lookup(LOG_TAILS[accuracy])), r]
    }

    /// `factor ln m + addend`.
    fn by_division(self, accuracy: Accuracy, factor: f64, addend: Expr<'a>) -> Expr<'a> {
        let s = (self.m() - 1.0) / (self.m() + 1.0);
        let square = s * s;
        let series = square.horner(&times(ATANH[accuracy], 2.0 * factor));
        s.fma(series.fma(square, 2.0 * factor), addend)
    }

    /// `ln m` times a constant in two parts.
    fn by_series(self, accuracy: Accuracy, factor: &[f64]) -> Expr<'a> {
        let r = self.m() - 1.0;
        let series = r.horner(LOG_WIDE[accuracy]) * r;
        r.fma(factor[0], r * series.fma(factor[0], factor[1]))
    }

    /// The logarithm, plus a correction near its last place. No step subtracts infinities.
    pub fn log(self, correction: Option<Expr<'a>>) -> Expr<'a> {
        let corrected = |sum: Expr<'a>| correction.map_or(sum, |correction| sum + correction);
        match self.method {
            Method::Table(accuracy) => {
                let [head, tail, r] = self.by_table(accuracy);
                head + (r + (r * r).fma(r.polynomial(LOG_NARROW), corrected(tail)))
            }
            Method::Division(accuracy) => {
                let ln_2 = LN_2[accuracy][0];
                self.by_division(accuracy, 1.0, corrected(self.exponent.fma(ln_2, ln_2)))
            }
            Method::Series(accuracy) => {
                let r = self.m() - 1.0;
                let (square, series) = (r * r, r.polynomial(LOG_WIDE[accuracy]));
                let log_m = match correction {
                    None => square.fma(series, r),
                    Some(correction) => r + square.fma(series, correction),
                };
                self.e().fma(LN_2[accuracy][0], log_m)
            }
        }
    }

    /// The logarithm to about ten more bits than its format has, as a power needs it.
    pub fn long_log(self) -> Pair<'a> {
        let Method::Table(accuracy) = self.method else {
            let [head, tail] = [0, 1].map(|i| LN_2_SHORT[Fast][i]).map(|c| self.exponent.fma(c, c));
            let series = long_log_by_division(self.m());
            return Pair::ordered_sum(head, series.high).plus_low(series.low + tail);
        };
        let [head, tail, r] = self.by_table(accuracy);
        let square = Pair::product(r, r);
        let factor = Pair::fma(r, r.polynomial(LOG_LONG[accuracy]), -0.5);
        let high = head + square.high.fma(factor.high, r);
        // Each of the two sums cancels to a few bits, and so is exact.
        let low = square.high.fma(factor.high, head - high + r);
        Pair { high, low: square.high.fma(factor.low, square.low.fma(factor.high, tail)) + low }
    }
}

fn times(coefficients: &[f64], factor: f64) -> Vec<f64> {
    coefficients.iter().map(|coefficient| coefficient * factor).collect()
}

fn long_log_by_division(m: Expr) -> Pair {
    let excess = m - 1.0;
    let inverse = 1.0 / m.fma(0.5, 0.5);
    let s = excess * inverse;
    let s_low = s.fma(excess * -0.5, excess - s) * inverse;
    let square = Pair::product(s, s);
    let factor = Pair::fma(square.high, square.high.polynomial(ATANH_LONG), TWELFTH[0]);
    let Pair { high, low } = square.times(s).mul_add(factor.plus_low(TWELFTH[1]), s);
    // The slope of the series is 1 / (1 - s^2/4), which this line meets to 12 bits.
    Pair { high, low: s_low.fma(square.high.fma(0.2562, 1.0), low) }
}

pub fn log(x: Expr, accuracy: Accuracy) -> Expr {
    Split::of_any(x, Method::of(accuracy)).log(None)
}

/// The logarithm of a positive, finite sum of doubles.
pub fn log_of_pair(x: Pair) -> Expr {
    Split::of_any(x.high, Method::of(Strict)).log(Some(x.low / x.high))
}

/// The logarithm of zero, infinity, NaN or a negative number, with C's flags.
pub fn log_of_special(x: Expr) -> Expr {
    let root = x.sqrt();
    root - 1.0 / root.abs()
}

/// `ln x` times a constant in two parts. Only the last rounding counts, so whole results are exact.
fn scaled_by_table<'a>(split: Split<'a>, factor: &[f64]) -> Expr<'a> {
    let finite = || {
        let [head, tail, r] = split.by_table(Strict);
        let lead = Pair::ordered_sum(head, r);
        let rest = (r * r).fma(r.polynomial(LOG_NARROW), lead.low + tail);
        lead.high.fma(factor[0], rest.fma(factor[0], lead.high * factor[1]))
    };
    split.exponent.abs().lt(INF).mostly(finite, || split.exponent)
}

pub fn log2(x: Expr, accuracy: Accuracy) -> Expr {
    let (split, factor) = (Split::of_any(x, Method::of(accuracy)), LOG2_E[accuracy]);
    match split.method {
        Method::Table(_) => scaled_by_table(split, factor),
        Method::Division(_) => split.by_division(accuracy, factor[0], split.e()),
        Method::Series(_) => split.by_series(accuracy, factor) + split.e(),
    }
}

pub fn log10(x: Expr, accuracy: Accuracy) -> Expr {
    let (split, factor) = (Split::of_any(x, Method::of(accuracy)), LOG10_E[accuracy]);
    let (e, of_two) = (split.e(), LOG10_2[accuracy]);
    let rest = match split.method {
        Method::Table(_) => return scaled_by_table(split, factor),
        Method::Division(_) => split.by_division(accuracy, factor[0], e * of_two[1]),
        Method::Series(_) => e.fma(of_two[1], split.by_series(accuracy, factor)),
    };
    e.fma(of_two[0], rest)
}

pub fn log1p(x: Expr, accuracy: Accuracy) -> Expr {
    let sum = x + 1.0;
    let finite = || {
        let log = Split::new(sum, Method::of(accuracy)).log(Some((x - (sum - 1.0)) / sum));
        // So near zero the correction is no longer small beside the result.
        let is_tiny = x.abs().lt(two_to(x.width.pick(-30, -13)));
        let tiny = is_tiny.select(x, 0.0);
        is_tiny.select((tiny * -0.5).fma(tiny, tiny), log)
    };
    is_splittable(sum).mostly(finite, || log_of_special(sum))
}
