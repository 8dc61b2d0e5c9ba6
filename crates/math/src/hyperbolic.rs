//! The hyperbolic functions and their inverses.

use crate::Accuracy::{self, Single, Strict};
use crate::constants::*;
use crate::exact::sign;
use crate::exp;
use crate::expr::{Expr, INF};
use crate::log::{Method, Split, log_of_special};
use crate::pair::Pair;
use crate::width::two_to;

/// Whether an odd function that starts as x rounds to x.
fn is_tiny(size: Expr) -> Expr {
    size.lt(two_to(size.width.pick(-27, -13)))
}

/// Applies `combine` to `e^size / 2`, which overflows only where sinh and cosh do.
fn with_half_exp<'a>(
    size: Expr<'a>,
    accuracy: Accuracy,
    combine: impl FnOnce(Expr<'a>) -> Expr<'a>,
) -> Expr<'a> {
    let in_range = || {
        let power = exp::unscaled(size, None, accuracy);
        combine(power.significand.scale(power.exponent - 1.0))
    };
    size.lt(exp::limit(size.width)).mostly(in_range, || exp::overflowed(size))
}

pub fn sinh(x: Expr, accuracy: Accuracy) -> Expr {
    let size = x.abs();
    let combine = |half| {
        let square = size * size;
        size.lt(1.0)
            .select((size * square).fma(square.horner(SINH[accuracy]), size), half - 0.25 / half)
    };
    with_half_exp(size, accuracy, combine).times_sign_of(x)
}

pub fn cosh(x: Expr, accuracy: Accuracy) -> Expr {
    with_half_exp(x.abs(), accuracy, |half| half + 0.25 / half)
}

pub fn tanh(x: Expr, accuracy: Accuracy) -> Expr {
    let in_range = || match accuracy {
        Strict | Single => tanh_by_expm1(x.abs(), accuracy).times_sign_of(x),
        _ => tanh_by_addition(x, accuracy),
    };
    x.abs().lt(x.width.pick(345.0, 40.0)).mostly(in_range, || sign(x))
}

/// `g / (g + 2)` for `g = e^2x - 1`. One step of Newton's method undoes the rounding of the divisor.
fn tanh_by_expm1(x: Expr, accuracy: Accuracy) -> Expr {
    let [power, head, rest] = exp::power_and_excess(x + x, accuracy);
    let growth = power.fma(head + rest, power - 1.0);
    let inverse = 1.0 / (growth + 2.0);
    let guess = growth * inverse;
    (-guess).fma(growth, guess.fma(-2.0, growth)).fma(inverse, guess)
}

/// The addition theorem for `x = k ln(2)/2 + r`, whose first term has the tangent `(2^k - 1) / (2^k + 1)`.
fn tanh_by_addition(x: Expr, accuracy: Accuracy) -> Expr {
    let rounder = x.width.rounder() + f64::from(x.width.most_exponent());
    let biased = x.fma(2.0 * LOG2_E[accuracy][0], rounder);
    let r = (biased - rounder).fma(-0.5 * LN_2[accuracy][0], x);
    let power = (biased.bits() << x.width.fraction_bits()).float();
    let (sum, difference) = (power + 1.0, 1.0 - power);
    let square = r * r;
    let r_coth = square.horner(COTH[accuracy]).fma(square, 1.0);
    sum.fma(r, -(difference * r_coth)) / sum.fma(r_coth, -(difference * r))
}

/// `ln(x + sqrt(x^2 + one))` for a finite x, where `one` is 1 or -1.
fn log_with_root(x: Expr, one: f64, accuracy: Accuracy) -> Expr {
    // Far out the sum is 2x, and the square would overflow.
    let far = x.gt(two_to(x.width.pick(30, 13)));
    let near = far.select(1.0, x);
    let square = Pair::product(near, near);
    let radicand = Pair::sum(square.high, one).plus_low(square.low);
    let root = radicand.rounded().sqrt();
    // The least normal number keeps a root of zero from dividing zero.
    let root_low =
        ((-root).fma(root, radicand.high) + radicand.low) / root.fma(2.0, x.width.least_normal());
    let (large, small) = if one > 0.0 { (root, near) } else { (near, root) };
    let sum = Pair::ordered_sum(large, small).plus_low(root_low);
    let split =
        Split::new(far.select(x, sum.high), Method::of(accuracy)).shifted(far.select(1.0, 0.0));
    split.log(Some(sum.low / sum.high))
}

pub fn asinh(x: Expr, accuracy: Accuracy) -> Expr {
    let size = x.abs();
    let finite = || is_tiny(size).select(size, log_with_root(size, 1.0, accuracy));
    size.lt(INF).mostly(finite, || size).times_sign_of(x)
}

pub fn acosh(x: Expr, accuracy: Accuracy) -> Expr {
    x.within(1.0, INF).mostly(|| log_with_root(x, -1.0, accuracy), || (x - 1.0).sqrt())
}

pub fn atanh(x: Expr, accuracy: Accuracy) -> Expr {
    let size = x.abs();
    let inside = || {
        let one = x.constant(1.0);
        let ratio = Pair::ordered_sum(one, size).over(Pair::ordered_sum(one, -size));
        let log = Split::new(ratio.high, Method::of(accuracy)).log(Some(ratio.low / ratio.high));
        is_tiny(size).select(size, log * 0.5)
    };
    size.lt(1.0).mostly(inside, || -log_of_special(1.0 - size)).times_sign_of(x)
}
