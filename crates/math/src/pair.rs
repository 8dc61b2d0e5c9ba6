//! Numbers of twice the precision, as the unevaluated sum of two.

use crate::expr::{Expr, Operand};

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub high: Expr<'a>,
    pub low: Expr<'a>,
}

impl<'a> Pair<'a> {
    /// Exact if `large` is a multiple of the last place of `small`, as it is when it is no smaller.
    pub fn ordered_sum(large: Expr<'a>, small: Expr<'a>) -> Self {
        let high = large + small;
        Pair { high, low: (large - high) + small }
    }

    /// Exact for any two numbers.
    pub fn sum(a: Expr<'a>, b: impl Operand<'a>) -> Self {
        let b = b.beside(a);
        let high = a + b;
        let from_b = high - a;
        Pair { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    pub fn product(a: Expr<'a>, b: impl Operand<'a>) -> Self {
        let high = a * b;
        Pair { high, low: a.fma(b, -high) }
    }

    /// `a * b + large`, where the product is small enough for the sum to differ from `large` exactly.
    pub fn fma(a: Expr<'a>, b: Expr<'a>, large: impl Operand<'a>) -> Self {
        let large = large.beside(a);
        let high = a.fma(b, large);
        Pair { high, low: a.fma(b, large - high) }
    }

    /// `self * other + large`, under the same condition.
    pub fn mul_add(self, other: Self, large: Expr<'a>) -> Self {
        let Pair { high, low } = Pair::fma(self.high, other.high, large);
        Pair { high, low: self.low.fma(other.high, self.high.fma(other.low, low)) }
    }

    pub fn plus_low(self, small: impl Operand<'a>) -> Self {
        Pair { low: self.low + small, ..self }
    }

    pub fn times(self, factor: Expr<'a>) -> Self {
        let Pair { high, low } = Pair::product(self.high, factor);
        Pair { high, low: self.low.fma(factor, low) }
    }

    pub fn times_pair(self, other: Self) -> Self {
        let Pair { high, low } = self.times(other.high);
        Pair { high, low: self.high.fma(other.low, low) }
    }

    /// The quotient, whose rounded value keeps the sign of a zero over a positive divisor.
    pub fn over(self, divisor: Self) -> Self {
        let high = self.high / divisor.high;
        let excess = high.fma(divisor.low, high.fma(divisor.high, -self.high) - self.low);
        Pair { high, low: -excess / divisor.high }
    }

    /// This where `mask` holds, and one elsewhere.
    pub fn or_one(self, mask: Expr<'a>) -> Self {
        Pair { high: mask.select(self.high, 1.0), low: mask.select(self.low, 0.0) }
    }

    pub fn rounded(self) -> Expr<'a> {
        self.high + self.low
    }
}
