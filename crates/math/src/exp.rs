//! Exponentials.
//!
//! With `x = k ln 2 + r`, `e^x` is `2^k e^r`. The strict functions take k in sixteenths and look up
//! the power of its fraction. The fast ones take it whole, and pay with a longer polynomial.

use crate::Accuracy::{self, Fast, Strict};
use crate::constants::*;
use crate::expr::{Expr, ROUNDER, two_to};
use crate::pair::Pair;

/// Beyond this an exponential has long overflowed or vanished, and within it `scale` is defined.
pub const EXP_LIMIT: f64 = 960.0;

/// `significand * 2^floor(exponent)`, which need not be in the range of doubles yet.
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
    match accuracy {
        Strict => ROUNDER / 16.0,
        _ => ROUNDER,
    }
}

struct Reduced<'a> {
    k: Expr<'a>,
    /// The sixteenths of k, in the low bits.
    index: Expr<'a>,
    /// `x - k LN_2[0]`, which is exact.
    head: Expr<'a>,
}

fn reduce(x: Expr, accuracy: Accuracy) -> Reduced {
    let shifted = x.fma(LOG2_E[0], rounder(accuracy));
    let k = shifted - rounder(accuracy);
    Reduced { k, index: shifted.bits(), head: k.fma(-LN_2[0], x) }
}

/// `2^(index/16) (1 + r factor)`.
fn from_table<'a>(index: Expr<'a>, r: Expr<'a>, factor: Expr<'a>) -> Expr<'a> {
    let power = index.lookup(EXP_POWERS);
    power.fma(r.fma(factor, index.lookup(EXP_TAILS)), power)
}

/// `e^(x + tail)` for `|x| < EXP_LIMIT`. Given a tail, the error before the last rounding is under half
/// a unit in either accuracy, so that representable powers come out exactly.
pub fn unscaled<'a>(x: Expr<'a>, tail: Option<Expr<'a>>, accuracy: Accuracy) -> Unscaled<'a> {
    let Reduced { k, index, head } = reduce(x, accuracy);
    let low = tail.map(|tail| k.fma(-LN_2[1], tail));
    let r = low.map_or_else(|| k.fma(-LN_2[1], head), |low| head + low);
    let significand = match (accuracy, low) {
        (Strict, _) => from_table(index, r, r.horner(&EXP_NARROW)),
        (_, None) => r.horner(&EXPM1_WIDE).fma(r, 1.0).fma(r, 1.0),
        (_, Some(low)) => head + (r * r).fma(r.polynomial(&EXPM1_WIDE), low) + 1.0,
    };
    Unscaled { significand, exponent: k }
}

/// An exponential far out of range. Only a finite x overflows.
pub fn saturated(x: Expr) -> Expr {
    x.lt(0.0).select(0.0, x) * two_to(1023)
}

pub fn exp(x: Expr, accuracy: Accuracy) -> Expr {
    x.abs().lt(EXP_LIMIT).mostly(|| unscaled(x, None, accuracy).scaled(), || saturated(x))
}

pub fn exp2(x: Expr, accuracy: Accuracy) -> Expr {
    let in_range = || {
        let shifted = x + rounder(accuracy);
        let k = shifted - rounder(accuracy);
        let r = x - k;
        let significand = match accuracy {
            Strict => from_table(shifted.bits(), r, r.horner(&EXP2_NARROW)),
            _ => r.horner(&EXP2_WIDE).fma(r, 1.0),
        };
        significand.scale(k)
    };
    x.abs().lt(1300.0).mostly(in_range, || saturated(x))
}

/// `e^x` for `|x| < 700`, as `power (1 + head + rest)` with an exact head.
pub fn power_and_excess(x: Expr) -> [Expr; 3] {
    let Reduced { k, index, head } = reduce(x, Strict);
    let low = k.fma(-LN_2[1], index.lookup(EXP_TAILS));
    let r = head + low;
    [index.lookup(EXP_POWERS).scale(k), head, (r * r).fma(r.horner(&EXPM1_NARROW), low)]
}

pub fn expm1(x: Expr, accuracy: Accuracy) -> Expr {
    let strict = || {
        let [power, head, rest] = power_and_excess(x);
        let start = Pair::sum(power, -1.0);
        start.high + power.fma(head, power.fma(rest, start.low))
    };
    let fast = || {
        let Reduced { k, head, .. } = reduce(x, Fast);
        let r = k.fma(-LN_2[1], head);
        let power = power_of_two(k);
        power.fma((r * r).fma(r.polynomial(&EXPM1_WIDE), r), power - 1.0)
    };
    // The sums lose the sign of a zero.
    let signed = || (if accuracy == Strict { strict() } else { fast() }) | x.sign_bit();
    x.abs().lt(700.0).mostly(signed, || exp(x, accuracy) - 1.0)
}

/// `2^k` for a whole k from -1022 to 1023.
pub fn power_of_two(k: Expr) -> Expr {
    ((k + (ROUNDER + 1023.0)).bits() << 52).float()
}
