//! Powers: `e^(y ln x)`, with the logarithm and the product carried to twice the precision.

use crate::Accuracy::{self, Fast};
use crate::exp::{self, EXP_LIMIT};
use crate::expr::{Expr, INF, SIGN, function, two_to};
use crate::log::{LEAST, Split};
use oribi_ir::Func;

/// From here on every exponent is even, and takes any base but one out of range.
const HUGE_EXPONENT: f64 = two_to(64);

pub fn pow<'a>(x: Expr<'a>, y: Expr<'a>, accuracy: Accuracy) -> Expr<'a> {
    let ordinary = x.within(LEAST, INF) & y.abs().lt(HUGE_EXPONENT) & y.differs(2.0);
    let [offset, exponent, y, factor] = ordinary.likely(
        || {
            let [offset, exponent] = Split::new(x, accuracy).fields();
            [offset, exponent, y, x.constant(1.0)]
        },
        || made_ordinary(x, y, accuracy),
    );
    let product = Split { offset, exponent, accuracy }.long_log().times(y);
    let power = product.high.abs().lt(EXP_LIMIT).mostly(
        || exp::unscaled(product.high, Some(product.low), accuracy).scaled(),
        || exp::saturated(product.high),
    );
    power * factor
}

/// The fields of a split base, an exponent and a factor that together give the same power. Where C
/// fixes the result, the factor is that result and the exponent zero.
fn made_ordinary<'a>(x: Expr<'a>, y: Expr<'a>, accuracy: Accuracy) -> [Expr<'a>; 4] {
    let size = x.abs();
    let finite = size.within(f64::from_bits(1), INF);
    let whole = y.rint().equals(y);
    let half = y * 0.5;
    let odd = whole & half.rint().differs(half);
    let undefined = finite & x.lt(0.0) & !whole;
    let computed = finite & y.abs().lt(INF) & y.differs(2.0) & !undefined;

    let below_one = size.lt(1.0);
    let raised = computed.select(size, 1.0) * below_one.select(two_to(54), 1.0);
    let split = Split::new(raised, accuracy).shifted(below_one.select(-54.0, 0.0));
    let bounded = computed.select(y.min(HUGE_EXPONENT).max(-HUGE_EXPONENT), 0.0);

    let growth = (size - 1.0).times_sign_of(y);
    let limit = growth.lt(0.0).select(0.0, growth.gt(0.0).select(INF, size));
    let limit = undefined.select(x, y.is_nan().select(y, limit));
    // The root keeps 0, 1 and infinity, and raises invalid for a negative base.
    let limit = (computed | y.equals(0.0) | x.equals(1.0)).select(1.0, limit).sqrt();
    let signed = odd.select(limit | (x & SIGN), limit);
    let not_square = y.differs(2.0);
    let factor = not_square.select(signed, x) * not_square.select(1.0, x);
    [split.offset, split.exponent, bounded, factor]
}

pub fn with_exponent(y: f64, accuracy: Accuracy) -> Option<Func> {
    let in_any_accuracy = [0.0, 1.0, 2.0].contains(&y);
    let is_short = (2.0 * y).fract() == 0.0 && (-3.0..=5.0).contains(&y) && y != 4.5;
    (in_any_accuracy || accuracy == Fast && is_short).then(|| function(|[x]| [by_products(x, y)]))
}

/// For a whole or half y. Each product or quotient moves the same way, so none leaves the range early.
fn by_products(x: Expr, y: f64) -> Expr {
    let whole = y.trunc() as i32;
    if y.fract() == 0.0 {
        return match whole {
            0 => x.constant(1.0),
            1.. => whole_power(x, whole),
            -1 => 1.0 / x,
            _ => whole_power(1.0 / x, -whole - 1) / x,
        };
    }
    let (size, root) = (x.abs(), square_root(x));
    match whole {
        0 if y > 0.0 => root,
        1.. => whole_power(size, whole) * root,
        _ => (whole..0).fold(1.0 / root, |power, _| power / size),
    }
}

fn whole_power(x: Expr, n: i32) -> Expr {
    match n {
        1 => x,
        _ if n % 2 == 1 => whole_power(x, n - 1) * x,
        _ => whole_power(x * x, n / 2),
    }
}

/// Unlike `sqrt`, this power is positive for -0 and for minus infinity.
fn square_root(x: Expr) -> Expr {
    x.equals(-INF).select(INF, x).sqrt().abs()
}
