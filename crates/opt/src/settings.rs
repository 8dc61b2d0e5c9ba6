//! The choices that the passes follow.

use crate::PassOrder;
use oribi_ir::{Func, MathFn, Type};
use oribi_math::Accuracy;

/// What a kernel promises of its numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MathMode {
    /// IEEE arithmetic in the written order, and our own functions.
    #[default]
    Strict,
    /// May fuse, reassociate and use reciprocals, with shorter functions.
    Fast,
    /// Arithmetic as in `Strict`, and the functions of the host's C library.
    Libm,
}

/// What a kernel computes its real numbers in. Its parameters and results are doubles either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Precision {
    #[default]
    F64,
    F32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub math: MathMode,
    pub precision: Precision,
    /// The most rounds of any one run of a limited loop.
    pub iteration_limit: u64,
    /// The most operations that one loop may unroll into.
    pub unroll_budget: usize,
    /// How many correct digits are enough of a mathematical function.
    pub digits: Option<u8>,
    /// Nothing stands for the order of the table.
    pub passes: Option<PassOrder>,
    /// Whether the target looks up 16 entries in one instruction.
    pub has_cheap_tables: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            math: MathMode::Strict,
            precision: Precision::F64,
            iteration_limit: 10_000_000,
            unroll_budget: 384,
            digits: None,
            passes: None,
            has_cheap_tables: true,
        }
    }
}

impl Settings {
    /// Whether a term with a constant factor of zero may go, with all that only it needs.
    pub(crate) fn drops_zero_terms(&self, func: &Func) -> bool {
        func.is_specialised && self.math == MathMode::Fast
    }

    /// The accuracy that the user's choices allow for functions on `ty`.
    pub(crate) fn asked_accuracy(&self, ty: Type) -> Accuracy {
        match (self.math, self.digits) {
            (_, Some(..=4)) if ty == Type::F32 => Accuracy::SingleDigits4,
            _ if ty == Type::F32 => Accuracy::Single,
            (_, Some(..=5)) => Accuracy::Digits5,
            (_, Some(..=8)) => Accuracy::Digits8,
            (_, Some(..=12)) => Accuracy::Digits12,
            (MathMode::Fast, _) => Accuracy::Fast,
            (MathMode::Strict | MathMode::Libm, _) => Accuracy::Strict,
        }
    }

    /// Which of our bodies computes `function`, or none if the C library does.
    pub(crate) fn accuracy(&self, function: MathFn, ty: Type) -> Option<Accuracy> {
        let asked = self.asked_accuracy(ty);
        let cheapest =
            if self.has_cheap_tables { asked.with_cheap_tables(function) } else { asked };
        (self.math != MathMode::Libm || function.is_exact()).then_some(cheapest)
    }
}
