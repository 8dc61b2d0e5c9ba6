//! The grades in which each function comes.

use crate::width::Width;
use oribi_ir::MathFn;

/// The format that a body takes and gives, and how much it may err. All grades keep the crate's rules
/// and its special cases. A relative error counts against at least the smallest normal number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Accuracy {
    /// Doubles within 1 or 2 ULP, with the help of 16-entry tables.
    Strict,
    /// Doubles within 4 ULP, and mostly without tables.
    Fast,
    /// Doubles within a relative error of 1e-12.
    Digits12,
    /// Doubles within a relative error of 1e-8.
    Digits8,
    /// Doubles within a relative error of 1e-5.
    Digits5,
    /// Floats, mostly within 1 or 2 of their ULP.
    Single,
    /// Floats within a relative error of 1e-4.
    SingleDigits4,
}

use Accuracy::*;

impl Accuracy {
    /// The doubles and then the floats, each from the most accurate down.
    pub const ALL: [Accuracy; 7] =
        [Strict, Fast, Digits12, Digits8, Digits5, Single, SingleDigits4];

    /// The bound of a loose grade. The others are bounded in last places.
    pub fn relative_error(self) -> Option<f64> {
        match self {
            Strict | Fast | Single => None,
            Digits12 => Some(1e-12),
            Digits8 => Some(1e-8),
            Digits5 => Some(1e-5),
            SingleDigits4 => Some(1e-4),
        }
    }

    /// Whether bodies take and give f32.
    pub fn is_single(self) -> bool {
        matches!(self, Single | SingleDigits4)
    }

    /// The accuracy to ask for on a target where a 16-entry `lookup` is cheap: one with wide permutes, or
    /// scalar code. There the strict exponentials are shorter than the fast ones.
    pub fn with_cheap_tables(self, function: MathFn) -> Accuracy {
        use MathFn::{Cosh, Erf, Erfc, Exp, Exp2, Pow, Sinh};
        match (self, function) {
            (Fast, Exp | Exp2 | Pow | Sinh | Cosh | Erf | Erfc) => Strict,
            _ => self,
        }
    }

    pub(crate) fn width(self) -> Width {
        if self.is_single() { Width::F32 } else { Width::F64 }
    }

    pub(crate) fn is_loose(self) -> bool {
        self.relative_error().is_some()
    }

    /// For a loose grade, one whose error is smaller by more than the largest logarithm of its width.
    pub(crate) fn tighter(self) -> Accuracy {
        match self {
            Strict | Fast => Strict,
            Digits12 => Fast,
            Digits8 => Digits12,
            Digits5 => Digits8,
            Single | SingleDigits4 => Single,
        }
    }
}
