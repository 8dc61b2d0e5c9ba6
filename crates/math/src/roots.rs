//! The cube root and the hypotenuse.

use crate::Accuracy;
use crate::constants::{CBRT, CBRT_FACTORS, LN_2};
use crate::exact::{is_finite_nonzero, normalised};
use crate::exp::power_of_two;
use crate::expr::{Expr, INF};
use crate::pair::Pair;
use crate::width::two_to;

/// The quotient, the remainder, and the cube root of two to that remainder.
fn divided_by_three(exponent: Expr, accuracy: Accuracy) -> (Expr, Expr, Expr) {
    let third = exponent.fma(1.0 / 3.0, -1.0 / 3.0).rint();
    let rest = third.fma(-3.0, exponent);
    (third, rest, (rest + exponent.width.rounder()).bits().lookup(CBRT_FACTORS[accuracy]))
}

pub fn cbrt(x: Expr, accuracy: Accuracy) -> Expr {
    let finite = || {
        let [mantissa, exponent] = normalised(x.abs());
        let (third, rest, factor) = divided_by_three(exponent, accuracy);
        let cube = mantissa * power_of_two(rest);
        let guess = mantissa.horner(CBRT[accuracy]) * factor;
        // The root is `guess (1 - d)^(-1/3)`, and the cube of d is negligible.
        let square = Pair::product(guess, guess);
        let d = (-guess).fma(square.low, (-guess).fma(square.high, cube)) / cube;
        let root = (guess * d).fma(d.fma(2.0 / 9.0, 1.0 / 3.0), guess);
        (root * power_of_two(third)).times_sign_of(x)
    };
    is_finite_nonzero(x.abs()).mostly(finite, || x)
}

/// `x^y` to 2 ULP for a positive, finite x, where y misses 1/3 or 2/3 only by a rounding.
pub fn power_near_thirds<'a>(x: Expr<'a>, y: f64, accuracy: Accuracy) -> Expr<'a> {
    let thirds = (3.0 * y).round();
    let raised = |factor: Expr<'a>| if thirds == 1.0 { factor } else { factor * factor };
    let [mantissa, exponent] = normalised(x);
    let places = if thirds == 1.0 { exponent } else { exponent + exponent };
    let (third, rest, factor) = divided_by_three(places, accuracy);
    let cube = raised(mantissa) * power_of_two(rest);
    let guess = raised(mantissa.horner(CBRT[accuracy])) * factor;
    // A step of Halley's method, and what the rounding of y does to so large a number.
    let square = guess * guess;
    let step = (-guess).fma(square, cube) / (guess + guess).fma(square, cube);
    let drift = y.mul_add(3.0, -thirds) / 3.0 * LN_2[accuracy][0];
    guess.fma(exponent.fma(drift, step), guess) * power_of_two(third)
}

pub fn hypot<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    // Sorting makes the result symmetric.
    let (x, y) = (x.abs(), y.abs());
    let (long, short) = (x.lt(y).select(y, x), x.lt(y).select(x, y));
    let length = |long: Expr<'a>, short: Expr<'a>| long.fma(long, short * short).sqrt();
    let [least, most, places] = x.width.pick([-450, 500, 600], [-50, 60, 100]);
    let extreme = || {
        let factor = long.lt(1.0).select(two_to(places), two_to(-places));
        (x.equals(INF) | y.equals(INF)).select(INF, length(long * factor, short * factor) / factor)
    };
    long.within(two_to(least), two_to(most)).mostly(|| length(long, short), extreme)
}
