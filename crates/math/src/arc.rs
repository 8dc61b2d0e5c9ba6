//! The inverse trigonometric functions.

use crate::Accuracy::{self, Strict};
use crate::constants::*;
use crate::expr::{Expr, INF, two_to};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};

/// The angle of a point with sizes for coordinates. `tame` may rescale the smaller and the larger.
fn first_quadrant<'a>(
    y: Expr<'a>,
    x: Expr<'a>,
    accuracy: Accuracy,
    tame: impl FnOnce(Expr<'a>, Expr<'a>) -> [Expr<'a>; 2],
) -> Expr<'a> {
    let steep = x.lt(y);
    let [rise, run] = tame(steep.select(x, y), steep.select(y, x));
    let angle = match accuracy {
        Strict => {
            // Rotates back by the greatest slope j/16 below this one, so that nothing cancels.
            let shifted = (rise / run).fma(1.0 - two_to(-20), 1.0);
            let slope = (shifted & (u64::MAX << 48)) - 1.0;
            let index = shifted.bits() >> 48;
            let t = (-slope).fma(run, rise) / slope.fma(rise, run);
            let square = t * t;
            let rest = (t * square).fma(square.horner(&ATAN_NARROW), index.lookup(ATAN_TAILS));
            index.lookup(ATAN_HEADS) + (t + rest)
        }
        _ => {
            // Rotates back by an eighth of a turn, or not at all.
            let slope = rise.gt(run * (SQRT_2 - 1.0)).select(1.0, 0.0);
            let t = (-slope).fma(run, rise) / slope.fma(rise, run);
            let square = t * t;
            slope.fma(FRAC_PI_4, (t * square).fma(square.polynomial(&ATAN_WIDE), t))
        }
    };
    steep.select(FRAC_PI_2 - angle, angle)
}

pub fn atan(x: Expr, accuracy: Accuracy) -> Expr {
    let size = x.abs().at_most(two_to(100));
    first_quadrant(size, x.constant(1.0), accuracy, |rise, run| [rise, run]).times_sign_of(x)
}

pub fn atan2<'a>(y: Expr<'a>, x: Expr<'a>, accuracy: Accuracy) -> Expr<'a> {
    let angle = first_quadrant(y.abs(), x.abs(), accuracy, |rise, run| {
        let extreme = || {
            let factor = run.lt(1.0).select(two_to(200), 0.25);
            let endless = run.equals(INF);
            let finite_rise = (endless & rise.lt(INF)).select(0.0, rise * factor);
            let run = (endless | run.equals(0.0)).select(1.0, run * factor);
            [rise.equals(INF).select(1.0, finite_rise), run]
        };
        run.within(two_to(-900), two_to(1022)).likely(|| [rise, run], extreme)
    });
    x.bits().int_lt(0).select(PI[0] - angle, angle).times_sign_of(y)
}

/// Whether `|x| > 1/2`, and the sine s with its square for which `asin s` is `asin |x|` if not, and
/// half of `acos |x|` if so. Beyond one, s is NaN.
fn halved(x: Expr) -> [Expr; 3] {
    let size = x.abs().at_most(2.0);
    let far = size.gt(0.5);
    let square = far.select(size.fma(-0.5, 0.5), size * size);
    [far, far.select(square.sqrt(), size), square]
}

/// `offset + s asin(r) / r`, for r the root of `square` and an offset that is a rounded multiple of pi.
fn offset_arcsine<'a>(offset: Expr<'a>, s: Expr<'a>, square: Expr<'a>) -> Expr<'a> {
    offset + (s + (s * square).fma(square.polynomial(&ASIN), offset * (PI[1] / PI[0])))
}

pub fn asin(x: Expr) -> Expr {
    let [far, s, square] = halved(x);
    offset_arcsine(far.select(FRAC_PI_2, 0.0), far.select(s * -2.0, s), square).times_sign_of(x)
}

pub fn acos(x: Expr) -> Expr {
    let [far, s, square] = halved(x);
    let offset = far.select(x.lt(0.0).select(PI[0], 0.0), FRAC_PI_2);
    offset_arcsine(offset, (s * far.select(2.0, -1.0)).times_sign_of(x), square)
}
