//! The gamma function and the logarithm of its size, on doubles.
//!
//! The recurrence `gamma(x + 1) = x gamma(x)` leads to within a half of one. Its factors are exact and
//! their product has twice the precision, so factorials are exact, and poles need no reflection.

use crate::Accuracy::{Fast, Strict};
use crate::constants::{GAMMA, PI, STIRLING, STIRLING_OFFSET};
use crate::expr::{Expr, INF};
use crate::log::{Method, Split, log_of_pair};
use crate::pair::Pair;
use crate::trig::folded_sine;
use crate::width::two_to;
use std::f64::consts::FRAC_1_PI;

/// `gamma(x)` as a numerator and a denominator, one of which is multiplied by `scale`: the numerator
/// above a half, else the denominator. The loop runs about `|x|` times.
fn fraction<'a>(x: Expr<'a>, scale: Expr<'a>) -> [Pair<'a>; 2] {
    let t = x - x.rint();
    let rising = x.gt(0.5);
    let last = rising.select(x - 1.0, t);
    let [_, high, low] = Expr::iterate(
        [rising.select(t + 1.0, x), scale, x.constant(0.0)],
        |[factor, ..]| factor.le(last),
        |[factor, high, low]| {
            let product = Pair { high, low }.times(factor);
            [factor + 1.0, product.high, product.low]
        },
    );
    let product = Pair { high, low };
    let slope = Pair::fma(t, t.polynomial(&GAMMA[1..]), GAMMA[0]);
    let reciprocal = Pair::fma(t, slope.high, 1.0).plus_low(t * slope.low);
    [product.or_one(rising), reciprocal.times_pair(product.or_one(!rising))]
}

fn is_pole(x: Expr) -> Expr {
    x.le(0.0) & x.rint().equals(x)
}

pub fn tgamma(x: Expr) -> Expr {
    let ordinary = x.abs().within(two_to(-60), 190.0) & !is_pole(x);
    // Vector code runs the loop for the other lanes too, so they must not keep it going.
    let bounded = ordinary.select(x, 1.0);
    let recurrence = || {
        let scale = bounded.abs().gt(100.0).select(two_to(-300), 1.0);
        let [numerator, denominator] = fraction(bounded, scale);
        numerator.over(denominator).rounded() * x.gt(0.5).select(1.0 / scale, scale)
    };
    let extreme = || {
        let half = x * 0.5;
        let vanished = half.floor().equals(half.rint()).select(0.0, -0.0);
        let tiny = x.abs().lt(1.0);
        let negative = is_pole(x) & !tiny;
        let negative = negative.select(x, 1.0).sqrt() * vanished;
        let huge = x.lt(0.0).select(negative, x.lt(1.0).select(0.0, x) * two_to(1023));
        tiny.select(1.0 / tiny.select(x, 1.0), huge)
    };
    ordinary.mostly(recurrence, extreme)
}

pub fn lgamma(x: Expr) -> Expr {
    let size = x.abs();
    // Beside a pole the reflection would cancel, unless the logarithm is large.
    let near = x.gt(-64.0) & x.lt(20.0);
    // Each arm gives a number whose logarithm is to be subtracted, and what to subtract it from.
    let recurrence = || {
        let [numerator, denominator] = fraction(near.select(x, 1.0), x.constant(1.0));
        let inverse = denominator.over(numerator);
        let inverse = Pair::ordered_sum(inverse.high, inverse.low);
        [inverse.high.abs(), inverse.low.times_sign_of(inverse.high), x.constant(0.0)]
    };
    let stirling = || {
        let inverse = 1.0 / size;
        let rest = inverse.fma((inverse * inverse).horner(STIRLING), STIRLING_OFFSET);
        let log_gamma =
            (size - 0.5).fma(Split::new(size, Method::of(Strict)).log(None) - 1.0, rest);
        // gamma(x) gamma(-x) = -pi / (x sin(pi x)).
        let t = x - x.rint();
        let reflected = (x * folded_sine(t * PI[Fast][0], Fast) * FRAC_1_PI).abs();
        [x.lt(0.0).select(reflected, 1.0), x.constant(0.0), log_gamma.times_sign_of(x)]
    };
    let finite = || {
        let [high, low, start] = near.branch(recurrence, stirling);
        start - log_of_pair(Pair { high, low })
    };
    // Only a finite number over zero raises divide.
    (size.lt(INF) & !is_pole(x)).mostly(finite, || (size + 1.0) / 0.0)
}
