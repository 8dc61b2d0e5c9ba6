//! The inverse trigonometric functions.

use crate::Accuracy::{self, Fast, Single, Strict};
use crate::constants::*;
use crate::expr::Expr;
use crate::width::two_to;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};

/// Whether the arctangent turns the point towards the axis first, for a shorter polynomial.
fn rotates(accuracy: Accuracy) -> bool {
    matches!(accuracy, Strict | Fast)
}

/// The angle of a slope from zero to one. If it [`rotates`], the run must be moderate.
fn first_octant<'a>([rise, run]: [Expr<'a>; 2], accuracy: Accuracy) -> Expr<'a> {
    let rotated = |slope: Expr<'a>| (-slope).fma(run, rise) / slope.fma(rise, run);
    if accuracy == Strict {
        // Rotates back by the greatest slope j/16 below this one, so that nothing cancels.
        let shifted = (rise / run).fma(1.0 - two_to(-20), 1.0);
        let index = shifted.bits() >> 48;
        let t = rotated((shifted & (u64::MAX << 48)) - 1.0);
        let square = t * t;
        let rest = (t * square).fma(square.horner(ATAN_NARROW), index.lookup(ATAN_TAILS));
        return index.lookup(ATAN_HEADS) + (t + rest);
    }
    // Rotates back by an eighth of a turn, or not at all.
    let slope = rise.gt(run * (SQRT_2 - 1.0)).select(1.0, 0.0);
    let t = rotated(slope);
    let square = t * t;
    slope.fma(FRAC_PI_4, (t * square).fma(square.polynomial(ATAN_WIDE), t))
}

/// The same by one polynomial.
fn unrotated(slope: Expr, accuracy: Accuracy) -> Expr {
    let square = slope * slope;
    (slope * square).fma(square.horner(ATAN_OCTANT[accuracy]), slope)
}

/// The complement of `angle` where `mask` holds, and `angle` elsewhere.
fn complement_where<'a>(mask: Expr<'a>, angle: Expr<'a>, accuracy: Accuracy) -> Expr<'a> {
    let complement = match accuracy {
        // The float nearest to pi/2 is too far from it.
        Single => angle.constant(HALF_PI_FACTORS[0]).fma(HALF_PI_FACTORS[1], -angle),
        _ => FRAC_PI_2 - angle,
    };
    mask.select(complement, angle)
}

/// Whether y is the larger of two sizes, then the smaller and the larger.
fn sorted<'a>(y: Expr<'a>, x: Expr<'a>) -> [Expr<'a>; 3] {
    let steep = x.lt(y);
    [steep, steep.select(x, y), steep.select(y, x)]
}

pub fn atan(x: Expr, accuracy: Accuracy) -> Expr {
    let size = if rotates(accuracy) { x.abs().at_most(two_to(100)) } else { x.abs() };
    let [steep, rise, run] = sorted(size, x.constant(1.0));
    let angle = match rotates(accuracy) {
        true => first_octant([rise, run], accuracy),
        false => unrotated(rise / run, accuracy),
    };
    complement_where(steep, angle, accuracy).times_sign_of(x)
}

pub fn atan2<'a>(y: Expr<'a>, x: Expr<'a>, accuracy: Accuracy) -> Expr<'a> {
    let [steep, rise, run] = sorted(y.abs(), x.abs());
    // Two zeros or two infinities have no quotient.
    let slope_of_equals = || run.gt(0.0).select(1.0, run);
    let angle = if rotates(accuracy) {
        let extreme = || {
            let equal = rise.equals(run);
            [equal.select(slope_of_equals(), rise) / equal.select(1.0, run), x.constant(1.0)]
        };
        let moderate = run.within(two_to(-900), two_to(1022));
        first_octant(moderate.likely(|| [rise, run], extreme), accuracy)
    } else {
        unrotated(rise.differs(run).mostly(|| rise / run, slope_of_equals), accuracy)
    };
    let angle = complement_where(steep, angle, accuracy);
    x.bits().int_lt(0).select(PI[accuracy][0] - angle, angle).times_sign_of(y)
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
fn offset_arcsine<'a>([offset, s, square]: [Expr<'a>; 3], accuracy: Accuracy) -> Expr<'a> {
    let (cube, series) = (s * square, square.polynomial(ASIN[accuracy]));
    if accuracy.is_loose() {
        return offset + cube.fma(series, s);
    }
    offset + (s + cube.fma(series, offset * (PI[accuracy][1] / PI[accuracy][0])))
}

pub fn asin(x: Expr, accuracy: Accuracy) -> Expr {
    let [far, s, square] = halved(x);
    let terms = [far.select(FRAC_PI_2, 0.0), far.select(s * -2.0, s), square];
    offset_arcsine(terms, accuracy).times_sign_of(x)
}

pub fn acos(x: Expr, accuracy: Accuracy) -> Expr {
    let [far, s, square] = halved(x);
    let offset = far.select(x.lt(0.0).select(PI[accuracy][0], 0.0), FRAC_PI_2);
    offset_arcsine([offset, (s * far.select(2.0, -1.0)).times_sign_of(x), square], accuracy)
}
