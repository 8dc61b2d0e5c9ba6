//! The cube root and the hypotenuse.

use crate::Accuracy;
use crate::constants::{CBRT, CBRT_FACTORS};
use crate::exact::{is_finite_nonzero, normalised};
use crate::exp::power_of_two;
use crate::expr::{Expr, INF};
use crate::pair::Pair;
use crate::width::two_to;

pub fn cbrt(x: Expr, accuracy: Accuracy) -> Expr {
    let finite = || {
        let [mantissa, exponent] = normalised(x.abs());
        let third = exponent.fma(1.0 / 3.0, -1.0 / 3.0).rint();
        let rest = third.fma(-3.0, exponent);
        let cube = mantissa * power_of_two(rest);
        let factor = (rest + x.width.rounder()).bits().lookup(CBRT_FACTORS[accuracy]);
        let guess = mantissa.horner(CBRT[accuracy]) * factor;
        // The root is `guess (1 - d)^(-1/3)`, and the cube of d is negligible.
        let square = Pair::product(guess, guess);
        let d = (-guess).fma(square.low, (-guess).fma(square.high, cube)) / cube;
        let root = (guess * d).fma(d.fma(2.0 / 9.0, 1.0 / 3.0), guess);
        (root * power_of_two(third)).times_sign_of(x)
    };
    is_finite_nonzero(x.abs()).mostly(finite, || x)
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
