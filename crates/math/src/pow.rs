//! Powers: `e^(y ln x)`, with the logarithm and the product carried to twice the precision. A loose
//! grade takes the logarithm of the next tighter one instead.
//!
//! The exponents -1, 1/2 and 0 to 12 are defined by a quotient, a root and products instead, so that a
//! kernel that knows its exponent can be short and still have the same bits.

use crate::Accuracy::{self, Fast, Single, Strict};
use crate::exact::is_finite_nonzero;
use crate::exp::{exp, overflowed};
use crate::expr::{Expr, INF, function};
use crate::log::{Method, Split, is_splittable, raising_places};
use crate::pair::Pair;
use crate::roots::power_near_thirds;
use crate::width::two_to;
use oribi_ir::Func;

const MOST_FACTORS: f64 = 12.0;

pub fn pow<'a>(x: Expr<'a>, y: Expr<'a>, accuracy: Accuracy) -> Expr<'a> {
    let method = match accuracy {
        Strict | Single => Method::Table(accuracy),
        Fast => Method::Division(accuracy),
        loose => Method::of(loose.tighter()),
    };
    let ordinary = is_splittable(x) & y.floor().lt(y) & y.differs(0.5);
    let [offset, exponent, y, factor] = ordinary.likely(
        || {
            let [offset, exponent] = Split::new(x, method).fields();
            [offset, exponent, y, x.constant(1.0)]
        },
        || made_ordinary(x, y, method),
    );
    let base = Split { offset, exponent, method };
    if accuracy.is_loose() {
        return exp(base.log(None) * y, None, accuracy) * factor;
    }
    let product = base.long_log().times(y);
    exp(product.high, Some(product.low), accuracy) * factor
}

/// The fields of a split base, an exponent and a factor that together give the same power. Where no
/// logarithm is needed, the factor is the result and the exponent zero.
fn made_ordinary<'a>(x: Expr<'a>, y: Expr<'a>, method: Method) -> [Expr<'a>; 4] {
    let (size, width) = (x.abs(), x.width);
    let fractional = y.floor().lt(y);
    // A larger exponent is even, and takes any base but one as far out of range as infinity does.
    let tame = is_finite_nonzero(size) & y.abs().lt(two_to(width.pick(64, 32)));
    let base = tame.select(size, 1.0);
    let short = !fractional & y.le(MOST_FACTORS) & y.gt(-2.0);
    let by_root = tame & fractional & (x.lt(0.0) | !y.differs(0.5));

    let places = raising_places(width);
    let below_one = size.lt(1.0);
    let split = Split::new(base * below_one.select(two_to(places), 1.0), method);
    let split = split.shifted(below_one.select(-f64::from(places), 0.0));

    let growth = (size - 1.0).times_sign_of(y);
    let limit = y.is_nan().select(y, growth.lt(0.0).select(0.0, growth.gt(0.0).select(INF, size)));
    let reciprocal = y.equals(-1.0);
    let start = (tame | reciprocal | y.equals(0.0) | x.equals(1.0)).select(1.0, limit);
    // The root keeps 0, 1 and infinity, and raises invalid for a negative base.
    let start = by_root.select(x, start).sqrt() / reciprocal.select(size, 1.0);
    let [_, magnitude, _] = Expr::iterate(
        [short.select(y, 0.0), start, x.constant(0.0)],
        |[count, ..]| count.gt(0.0),
        |[count, high, low]| {
            // Past an overflow only plus infinity arises, so none cancels.
            let (small, greatest) = (low * base, width.greatest());
            let small = small.lt(-greatest).select(0.0, small);
            let next = high.fma(base, small);
            [count - 1.0, next, high.fma(base, -next.at_most(greatest)) + small]
        },
    );
    let half = y * 0.5;
    let odd = !fractional & half.floor().lt(half);
    let y = (tame & !(short | by_root)).select(y, 0.0);
    [split.offset, split.exponent, y, odd.select(magnitude | x.sign_bit(), magnitude)]
}

pub fn with_exponent(y: f64, accuracy: Accuracy) -> Option<Func> {
    let in_halves = (2.0 * y).fract() == 0.0;
    let within_bound = match accuracy {
        Strict | Single => [-1.0, 0.0, 0.5, 1.0, 2.0].contains(&y),
        Fast if in_halves => (-3.0..=5.0).contains(&y) && y != 4.5,
        Fast => {
            [-1.25, -0.25, 0.25, 0.75, 1.25].contains(&y)
                || is_in_thirds(y, accuracy) && y.abs() < 2.0
        }
        _ => ((4.0 * y).fract() == 0.0 || is_in_thirds(y, accuracy)) && y.abs() <= MOST_FACTORS,
    };
    if within_bound {
        Some(function(accuracy.width(), |[x]| [by_products(x, y, accuracy)]))
    } else if (3.0..=MOST_FACTORS).contains(&y) && y.fract() == 0.0 {
        Some(function(accuracy.width(), |[x]| [by_long_products(x, y as i32)]))
    } else {
        None
    }
}

/// Whether y is the number nearest to some thirds.
fn is_in_thirds(y: f64, accuracy: Accuracy) -> bool {
    accuracy.width().encode((3.0 * y).round() / 3.0) == accuracy.width().encode(y)
}

/// The loop of [`made_ordinary`], unrolled. Each high part is the rounded power, so none overflows early.
fn by_long_products(x: Expr, n: i32) -> Expr {
    let size = x.abs();
    let step = |Pair { high, low }, _| {
        let small = low * size;
        let next = high.fma(size, small);
        Pair { high: next, low: high.fma(size, -next) + small }
    };
    let products = || (2..n).fold(Pair::product(size, size), step).high;
    // Below this nothing can overflow but the last sum, and from here on that must.
    let limit = two_to(x.width.most_exponent() / n + 1);
    let magnitude = size.lt(limit).mostly(products, || overflowed(size));
    if n % 2 == 1 { magnitude | x.sign_bit() } else { magnitude }
}

/// For y in quarters or thirds. Each product or quotient moves the same way, so none leaves the range early.
fn by_products(x: Expr, y: f64, accuracy: Accuracy) -> Expr {
    let whole = y.trunc() as i32;
    if y.fract() == 0.0 {
        return match whole {
            0 => x.constant(1.0),
            1.. => whole_power(x, whole),
            -1 => 1.0 / x,
            _ => whole_power(1.0 / x, -whole - 1) / x,
        };
    }
    let size = x.abs();
    let root = match y.abs().fract() {
        0.25 => square_root(x).sqrt(),
        0.5 => square_root(x),
        0.75 => square_root(x) * square_root(x).sqrt(),
        // The square root has the same special cases.
        fraction => is_finite_nonzero(x)
            .mostly(|| power_near_thirds(x, fraction, accuracy), || square_root(x)),
    };
    if y > 0.0 {
        (0..whole).fold(root, |power, _| power * size)
    } else {
        (whole..0).fold(1.0 / root, |power, _| power / size)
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
