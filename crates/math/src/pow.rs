//! Powers: `e^(y ln x)`, with the logarithm and the product carried to twice the precision.
//!
//! The exponents -1, 1/2 and 0 to 12 are defined by a quotient, a root and products instead, so that a
//! kernel that knows its exponent can be short and still have the same bits.

use crate::Accuracy::{self, Fast, Single, Strict};
use crate::exp::{self, EXP_LIMIT};
use crate::expr::{Expr, INF, function, two_to};
use crate::log::{LEAST, Split};
use crate::pair::Pair;
use oribi_ir::Func;

/// From here on every exponent is even, and takes any base but one out of range.
const HUGE_EXPONENT: f64 = two_to(64);

const MOST_FACTORS: f64 = 12.0;

pub fn pow<'a>(x: Expr<'a>, y: Expr<'a>, accuracy: Accuracy) -> Expr<'a> {
    let ordinary = x.within(LEAST, INF) & y.floor().lt(y) & y.differs(0.5);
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

/// The fields of a split base, an exponent and a factor that together give the same power. Where no
/// logarithm is needed, the factor is the result and the exponent zero.
fn made_ordinary<'a>(x: Expr<'a>, y: Expr<'a>, accuracy: Accuracy) -> [Expr<'a>; 4] {
    let size = x.abs();
    let finite = size.within(f64::from_bits(1), INF);
    let fractional = y.floor().lt(y);
    let (whole, not_root) = (!fractional, y.differs(0.5));
    let short = whole & y.le(MOST_FACTORS) & y.gt(-2.0);
    let undefined = finite & x.lt(0.0) & fractional;
    let by_logarithm = finite & y.abs().lt(INF) & not_root & !(short | undefined);

    let below_one = size.lt(1.0);
    let raised = by_logarithm.select(size, 1.0) * below_one.select(two_to(54), 1.0);
    let split = Split::new(raised, accuracy).shifted(below_one.select(-54.0, 0.0));
    let bounded = by_logarithm.select(y.min(HUGE_EXPONENT).max(-HUGE_EXPONENT), 0.0);

    let growth = (size - 1.0).times_sign_of(y);
    let limit = growth.lt(0.0).select(0.0, growth.gt(0.0).select(INF, size));
    let limit = undefined.select(x, y.is_nan().select(y, not_root.select(limit, size)));
    // The root also keeps 0, 1 and infinity, and raises invalid for a negative base.
    let root = (by_logarithm | short | x.equals(1.0)).select(1.0, limit).sqrt();
    let [_, high, low] = Expr::iterate(
        [short.select(y, 0.0), root / y.equals(-1.0).select(size, 1.0), x.constant(0.0)],
        |[count, ..]| count.gt(0.0),
        |[count, high, low]| {
            let in_range = (high * size).lt(INF);
            let product = Pair { high: in_range.select(high, 0.0), low };
            [count - 1.0, high * size, product.times(in_range.select(size, 0.0)).low]
        },
    );
    let magnitude = y.equals(2.0).select(high, high + low);
    let half = y * 0.5;
    let odd = whole & half.floor().lt(half);
    [split.offset, split.exponent, bounded, odd.select(magnitude | x.sign_bit(), magnitude)]
}

pub fn with_exponent(y: f64, accuracy: Accuracy) -> Option<Func> {
    let within_bound = match accuracy {
        Strict => [-1.0, 0.0, 0.5, 1.0, 2.0].contains(&y),
        Single => return (y == 2.0).then(|| function(accuracy.width(), |[x]| [x * x])),
        Fast => (-3.0..=5.0).contains(&y) && (2.0 * y).fract() == 0.0 && y != 4.5,
    };
    if within_bound {
        Some(function(accuracy.width(), |[x]| [by_products(x, y)]))
    } else if (3.0..=MOST_FACTORS).contains(&y) && y.fract() == 0.0 {
        Some(function(accuracy.width(), |[x]| [by_long_products(x, y as i32)]))
    } else {
        None
    }
}

/// The loop of [`made_ordinary`], unrolled.
fn by_long_products(x: Expr, n: i32) -> Expr {
    let size = x.abs();
    let plain = (1..n).fold(size, |power, _| power * size);
    let corrected =
        || (2..n).fold(Pair::product(size, size), |power, _| power.times(size)).rounded();
    let magnitude = plain.lt(INF).mostly(corrected, || plain);
    if n % 2 == 1 { magnitude | x.sign_bit() } else { magnitude }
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
