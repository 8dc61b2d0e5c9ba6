//! The error function and its complement.

use crate::Accuracy;
use crate::constants::{ERF_FAR, ERF_NEAR, ERFC};
use crate::exp;
use crate::expr::Expr;
use crate::pair::Pair;

/// `erf(x) / x - 1`, up to one.
fn excess(x: Expr, accuracy: Accuracy) -> Expr {
    (x * x).polynomial(ERF_NEAR[accuracy])
}

pub fn erf(x: Expr, accuracy: Accuracy) -> Expr {
    let size = x.abs();
    let far = || {
        let log_complement = (size.min(x.width.pick(6.0, 4.0)) - 1.0).polynomial(ERF_FAR[accuracy]);
        [1.0 - exp::unscaled(log_complement, None, accuracy).scaled()]
    };
    size.gt(1.0).branch(far, || [size.fma(excess(size, accuracy), size)])[0].times_sign_of(x)
}

pub fn erfc(x: Expr, accuracy: Accuracy) -> Expr {
    let far = || {
        let size = x.abs().min(x.width.pick(28.0, 10.5));
        let square = Pair::product(-size, size);
        let gauss = exp::unscaled(square.high, Some(square.low), accuracy);
        let rest = ((size - 4.0) / (size + 4.0)).polynomial(ERFC[accuracy]);
        let ratio = Pair::ordered_sum(x.constant(1.0), rest).over(Pair::sum(size + size, 1.0));
        let complement = ratio.times(gauss.significand).rounded().scale(gauss.exponent);
        [x.lt(0.0).select(2.0 - complement, complement)]
    };
    x.abs().gt(0.5).branch(far, || [(-x).fma(excess(x, accuracy), 1.0 - x)])[0]
}
