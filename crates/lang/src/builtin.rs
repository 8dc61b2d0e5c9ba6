//! The functions that every source can call.

use oribi_ir::{Builder, MathFn, Op, Value};

#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    Op(Op),
    Math(MathFn),
    IsNan,
    IsInf,
    IsFinite,
    Clamp,
}

/// All but those that [`MathFn`] names.
const NAMED: &[(&str, Builtin)] = &[
    ("sqrt", Builtin::Op(Op::Sqrt)),
    ("abs", Builtin::Op(Op::FAbs)),
    ("min", Builtin::Op(Op::FMin)),
    ("max", Builtin::Op(Op::FMax)),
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
];

impl Builtin {
    pub fn all() -> impl Iterator<Item = (&'static str, Builtin)> {
        let math = MathFn::ALL.iter().map(|&function| (function.name(), Builtin::Math(function)));
        NAMED.iter().copied().chain(math)
    }

    pub fn named(name: &str) -> Option<Builtin> {
        Builtin::all().find(|&(known, _)| known == name).map(|(_, builtin)| builtin)
    }

    pub fn arity(self) -> usize {
        match self {
            Builtin::Op(op) => op.arity(),
            Builtin::Math(function) => function.arity(),
            Builtin::IsNan | Builtin::IsInf | Builtin::IsFinite => 1,
            Builtin::Clamp => 3,
        }
    }

    pub fn build(self, b: &mut Builder, args: &[Value]) -> Value {
        let x = args[0];
        let against_infinity = |b: &mut Builder, comparison| {
            let magnitude = b.op(Op::FAbs, &[x]);
            b.with_constant(comparison, magnitude, f64::INFINITY.to_bits())
        };
        match self {
            Builtin::Op(op) => b.op(op, args),
            Builtin::Math(function) => b.math(function, args),
            Builtin::IsNan => b.op(Op::FNe, &[x, x]),
            Builtin::IsInf => against_infinity(b, Op::FEq),
            Builtin::IsFinite => against_infinity(b, Op::FLt),
            // Not `min` and `max`, which would hide a NaN behind a bound.
            Builtin::Clamp => {
                let (low, high) = (args[1], args[2]);
                let below = b.op(Op::FLt, &[x, low]);
                let raised = b.op(Op::Select, &[below, low, x]);
                let above = b.op(Op::FLt, &[high, raised]);
                b.op(Op::Select, &[above, high, raised])
            }
        }
    }
}
