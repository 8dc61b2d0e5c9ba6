//! Exponentials.
//!
//! With `x = k ln 2 + r`, `e^x` is `2^k e^r`. The strict functions take k in sixteenths and look up
//! the power of its fraction. The others take it whole, and pay with a longer polynomial.

use crate::Accuracy::{self, Single, SingleDigits4, Strict};
use crate::constants::*;
use crate::expr::Expr;
use crate::pair::Pair;
use crate::width::{Width, two_to};

/// Beyond this an exponential has long overflowed or vanished, and within it `scale` is defined.
pub fn limit(width: Width) -> f64 {
    width.pick(960.0, 124.0)
}

/// `significand * 2^floor(exponent)`, which need not be in the range of its format yet.
pub struct Unscaled<'a> {
    pub significand: Expr<'a>,
    pub exponent: Expr<'a>,
}

impl<'a> Unscaled<'a> {
    pub fn scaled(self) -> Expr<'a> {
        self.significand.scale(self.exponent)
    }
}

fn rounder(accuracy: Accuracy) -> f64 {
    accuracy.width().rounder() / if accuracy == Strict { 16.0 } else { 1.0 }
}

struct Reduced<'a> {
    k: Expr<'a>,
    /// The sixteenths of k, in the low bits.
    index: Expr<'a>,
    /// x less k times the first part of ln 2, which is exact.
    head: Expr<'a>,
    /// The factor of k that completes the reduction.
    rest: f64,
}

fn reduce(x: Expr, accuracy: Accuracy) -> Reduced {
    let shifted = x.fma(LOG2_E[accuracy][0], rounder(accuracy));
    let (k, ln_2) = (shifted - rounder(accuracy), LN_2[accuracy]);
    Reduced { k, index: shifted.bits(), head: k.fma(-ln_2[0], x), rest: -ln_2[1] }
}

/// `2^(index/16) (1 + r factor)`.
fn from_table<'a>(index: Expr<'a>, r: Expr<'a>, factor: Expr<'a>) -> Expr<'a> {
    let power = index.lookup(EXP_POWERS);
    power.fma(r.fma(factor, index.lookup(EXP_TAILS)), power)
}

/// `e^(x + tail)` for x within the [`limit`]. Given a tail, the error before the last rounding is under
/// half a unit, so that representable powers come out exactly. Loose grades have no use for one.
pub fn unscaled<'a>(x: Expr<'a>, tail: Option<Expr<'a>>, accuracy: Accuracy) -> Unscaled<'a> {
    let Reduced { k, index, head, rest } = reduce(x, accuracy);
    let low = tail.map(|tail| k.fma(rest, tail));
    let r = low.map_or_else(|| k.fma(rest, head), |low| head + low);
    let significand = match low {
        _ if accuracy == Strict => from_table(index, r, r.horner(EXP_NARROW)),
        _ if accuracy.is_loose() => head.horner(EXP_LOOSE[accuracy]).fma(head, 1.0),
        None => r.horner(EXPM1_WIDE[accuracy]).fma(r, 1.0).fma(r, 1.0),
        Some(low) => head + (r * r).fma(r.polynomial(EXPM1_WIDE[accuracy]), low) + 1.0,
    };
    Unscaled { significand, exponent: k }
}

/// A size far out of range overflows, unless it is infinite or NaN already.
pub fn overflowed(size: Expr) -> Expr {
    size * two_to(size.width.most_exponent())
}

/// `e^(x + tail)` for any x.
pub fn exp<'a>(x: Expr<'a>, tail: Option<Expr<'a>>, accuracy: Accuracy) -> Expr<'a> {
    x.abs().lt(limit(x.width)).mostly(|| unscaled(x, tail, accuracy).scaled(), || saturated(x))
}

fn saturated(x: Expr) -> Expr {
    overflowed(x.lt(0.0).select(0.0, x))
}

pub fn exp2(x: Expr, accuracy: Accuracy) -> Expr {
    let in_range = || {
        let shifted = x + rounder(accuracy);
        let k = shifted - rounder(accuracy);
        let r = x - k;
        let significand = match accuracy {
            Strict => from_table(shifted.bits(), r, r.horner(EXP2_NARROW)),
            _ => r.horner(EXP2_WIDE[accuracy]).fma(r, 1.0),
        };
        significand.scale(k)
    };
    x.abs().lt(x.width.pick(1300.0, 170.0)).mostly(in_range, || saturated(x))
}

/// `e^x`, which must be a normal number, as `power (1 + head + rest)` with an exact head.
pub fn power_and_excess(x: Expr, accuracy: Accuracy) -> [Expr; 3] {
    let Reduced { k, index, head, rest } = reduce(x, accuracy);
    let (power, low, series) = match accuracy {
        Strict => {
            (index.lookup(EXP_POWERS).scale(k), k.fma(rest, index.lookup(EXP_TAILS)), EXPM1_NARROW)
        }
        _ => (power_of_two(k), k * rest, EXPM1_WIDE[accuracy]),
    };
    let r = head + low;
    [power, head, (r * r).fma(r.horner(series), low)]
}

pub fn expm1(x: Expr, accuracy: Accuracy) -> Expr {
    let in_range = || match accuracy {
        Strict => {
            let [power, head, rest] = power_and_excess(x, accuracy);
            let start = Pair::sum(power, -1.0);
            start.high + power.fma(head, power.fma(rest, start.low))
        }
        Single | SingleDigits4 => {
            let [power, head, rest] = power_and_excess(x, accuracy);
            power.fma(rest, power.fma(head, power - 1.0))
        }
        _ => {
            let Reduced { k, head, rest, .. } = reduce(x, accuracy);
            let (power, r) = (power_of_two(k), k.fma(rest, head));
            power.fma((r * r).fma(r.polynomial(EXPM1_WIDE[accuracy]), r), power - 1.0)
        }
    };
    // The sums lose the sign of a zero.
    let signed = || in_range() | x.sign_bit();
    x.abs().lt(x.width.pick(700.0, 85.0)).mostly(signed, || exp(x, None, accuracy) - 1.0)
}

/// `2^k` for a whole k that makes it a normal number.
pub fn power_of_two(k: Expr) -> Expr {
    let biased = k + (k.width.rounder() + f64::from(k.width.most_exponent()));
    (biased.bits() << k.width.fraction_bits()).float()
}
