//! The error function and its complement.

use crate::Accuracy;
use crate::constants::{ERF_FAR, ERF_NEAR, ERFC};
use crate::exp;
use crate::expr::Expr;
use crate::pair::Pair;

/// `erf(x) / x - 1`, up to one.
fn excess(x: Expr) -> Expr {
    (x * x).polynomial(&ERF_NEAR)
}

pub fn erf(x: Expr, accuracy: Accuracy) -> Expr {
    let size = x.abs();
    let far = || {
        let log_complement = (size.min(6.0) - 1.0).polynomial(&ERF_FAR);
        [1.0 - exp::unscaled(log_complement, None, accuracy).scaled()]
    };
    size.gt(1.0).branch(far, || [size.fma(excess(size), size)])[0].times_sign_of(x)
}

pub fn erfc(x: Expr, accuracy: Accuracy) -> Expr {
    let far = || {
        let size = x.abs().min(28.0);
        let square = Pair::product(-size, size);
        let gauss = exp::unscaled(square.high, Some(square.low), accuracy);
        // The polynomial is steep, so its argument needs the error of both sums undone.
        let t = Pair::sum(size, -4.0).over(Pair::sum(size, 4.0)).rounded();
        let complement = (gauss.significand * t.polynomial(&ERFC) / size).scale(gauss.exponent);
        [x.lt(0.0).select(2.0 - complement, complement)]
    };
    x.abs().gt(0.5).branch(far, || [(-x).fma(excess(x), 1.0 - x)])[0]
}
