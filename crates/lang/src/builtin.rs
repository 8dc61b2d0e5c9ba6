//! The functions that every source can call.

use crate::Scalar;
use oribi_ir::{Builder, MathFn, Op, Type, Value};

#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    Op(Op),
    /// `abs`, `min` or `max`: the operation on reals, and its like on ints.
    Generic(Op),
    Math(MathFn),
    IsNan,
    IsInf,
    IsFinite,
    Clamp,
    Convert(Scalar),
    Len,
    Interp,
    Lookup,
}

/// All but those that [`MathFn`] names.
const NAMED: &[(&str, Builtin)] = &[
    ("sqrt", Builtin::Op(Op::Sqrt)),
    ("abs", Builtin::Generic(Op::FAbs)),
    ("min", Builtin::Generic(Op::FMin)),
    ("max", Builtin::Generic(Op::FMax)),
    ("fabs", Builtin::Op(Op::FAbs)),
    ("fmin", Builtin::Op(Op::FMin)),
    ("fmax", Builtin::Op(Op::FMax)),
    ("floor", Builtin::Op(Op::Floor)),
    ("ceil", Builtin::Op(Op::Ceil)),
    ("trunc", Builtin::Op(Op::Trunc)),
    ("rint", Builtin::Op(Op::Rint)),
    ("nearbyint", Builtin::Op(Op::Rint)),
    ("fma", Builtin::Op(Op::Fma)),
    ("scalbn", Builtin::Math(MathFn::Ldexp)),
    ("isnan", Builtin::IsNan),
    ("isinf", Builtin::IsInf),
    ("isfinite", Builtin::IsFinite),
    ("clamp", Builtin::Clamp),
    ("int", Builtin::Convert(Scalar::Int)),
    ("double", Builtin::Convert(Scalar::Real)),
    ("bool", Builtin::Convert(Scalar::Bool)),
    ("len", Builtin::Len),
    ("interp", Builtin::Interp),
    ("lookup", Builtin::Lookup),
];

impl Builtin {
    pub fn all() -> impl Iterator<Item = (&'static str, Builtin)> {
        let math = MathFn::ALL.iter().map(|&function| (function.name(), Builtin::Math(function)));
        NAMED.iter().copied().chain(math)
    }

    pub fn named(name: &str) -> Option<Builtin> {
        Builtin::all().find(|&(known, _)| known == name).map(|(_, builtin)| builtin)
    }

    /// `len` may also be given a dimension.
    pub fn arity(self) -> usize {
        match self {
            Builtin::Op(op) | Builtin::Generic(op) => op.arity(),
            Builtin::Math(function) => function.arity(),
            Builtin::IsNan
            | Builtin::IsInf
            | Builtin::IsFinite
            | Builtin::Convert(_)
            | Builtin::Len => 1,
            Builtin::Clamp | Builtin::Interp | Builtin::Lookup => 3,
        }
    }

    pub fn keeps_ints(self) -> bool {
        matches!(self, Builtin::Generic(_) | Builtin::Clamp)
    }

    /// Builds a function of numbers, which all have the type `ty`.
    pub fn build(self, b: &mut Builder, args: &[Value], ty: Scalar) -> Value {
        let (x, less) = (args[0], if ty == Scalar::Int { Op::Lt } else { Op::FLt });
        let against_infinity = |b: &mut Builder, comparison| {
            let magnitude = b.op(Op::FAbs, &[x]);
            b.with_constant(comparison, magnitude, f64::INFINITY.to_bits())
        };
        match self {
            Builtin::Generic(op) if ty == Scalar::Int => {
                let other = args.get(1).copied().unwrap_or_else(|| {
                    let zero = b.constant(Type::I64, 0);
                    b.op(Op::Sub, &[zero, x])
                });
                let is_other = b.op(less, &if op == Op::FMin { [other, x] } else { [x, other] });
                b.op(Op::Select, &[is_other, other, x])
            }
            Builtin::Op(op) | Builtin::Generic(op) => b.op(op, args),
            Builtin::Math(function) => b.math(function, args),
            Builtin::IsNan => b.op(Op::FNe, &[x, x]),
            Builtin::IsInf => against_infinity(b, Op::FEq),
            Builtin::IsFinite => against_infinity(b, Op::FLt),
            // Not `min` and `max`, which would hide a NaN behind a bound.
            Builtin::Clamp => {
                let (low, high) = (args[1], args[2]);
                let below = b.op(less, &[x, low]);
                let raised = b.op(Op::Select, &[below, low, x]);
                let above = b.op(less, &[high, raised]);
                b.op(Op::Select, &[above, high, raised])
            }
            Builtin::Convert(_) | Builtin::Len | Builtin::Interp | Builtin::Lookup => {
                unreachable!("{self:?} is lowered with its operands' types")
            }
        }
    }
}
