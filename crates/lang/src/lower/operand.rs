//! The values of expressions, and the conversions between their types.

use crate::Scalar;
use oribi_ir::{Builder, Op, Type, Value};

/// Doubles count exactly up to here.
const EXACT: u64 = 1 << 53;
/// The least double that is above every `int`.
const PAST_INTS: f64 = -(i64::MIN as f64);

/// A value that is known while compiling. It becomes an instruction once its use gives it a type.
#[derive(Clone, Copy)]
pub struct Known {
    pub ty: Scalar,
    pub real: f64,
    /// A real has this if it is written in digits alone, or is a sum or product of such.
    pub int: Option<i64>,
}

impl Known {
    pub fn real(real: f64) -> Known {
        Known { ty: Scalar::Real, real, int: None }
    }

    pub fn whole(ty: Scalar, int: i64) -> Known {
        Known { ty, real: int as f64, int: Some(int) }
    }

    /// The `int` of equal value, if there is one.
    pub fn as_int(self) -> Option<i64> {
        let fits = self.real.fract() == 0.0 && (-PAST_INTS..PAST_INTS).contains(&self.real);
        self.int.or(fits.then_some(self.real as i64))
    }

    pub fn to(self, ty: Scalar) -> Known {
        match ty {
            Scalar::Real => Known::real(self.real),
            Scalar::Int => Known::whole(ty, self.int.unwrap_or(self.real as i64)),
            Scalar::Bool => Known::whole(ty, (self.real != 0.0).into()),
        }
    }

    pub fn bits(self, ty: Scalar) -> u64 {
        self.to(ty).int.map_or(self.real.to_bits(), |int| int as u64)
    }
}

#[derive(Clone, Copy)]
pub enum Operand {
    Known(Known),
    Value(Scalar, Value),
    /// A real made of whole literals and conditions alone, such as `c ? 1 : 2`.
    Whole(Value),
    /// The function's array of this number, mentioned at this byte.
    Array {
        number: u32,
        at: u32,
    },
}

impl Operand {
    pub fn ty(self) -> Scalar {
        match self {
            Operand::Known(Known { ty, .. }) | Operand::Value(ty, _) => ty,
            Operand::Whole(_) | Operand::Array { .. } => Scalar::Real,
        }
    }

    /// Whether it is an `int`, or becomes one beside an `int`.
    fn suits_ints(self) -> bool {
        match self {
            Operand::Known(known) => known.int.is_some(),
            _ => matches!(self, Operand::Whole(_)) || self.ty() != Scalar::Real,
        }
    }

    /// Whether it may stand where an `int` is required.
    pub fn is_whole(self) -> bool {
        self.suits_ints() || matches!(self, Operand::Known(known) if known.as_int().is_some())
    }

    /// Converts it. A real is cut off.
    pub fn build(self, b: &mut Builder, ty: Scalar) -> Value {
        match self {
            Operand::Known(known) => b.constant(ty.in_ir(), known.bits(ty)),
            Operand::Value(_, value) | Operand::Whole(value) => convert(b, value, self.ty(), ty),
            Operand::Array { .. } => unreachable!("an array is not converted"),
        }
    }
}

/// The type in which `operands` are added or compared.
pub fn common_type(operands: &[Operand]) -> Scalar {
    let has_int = operands.iter().any(|operand| operand.ty() == Scalar::Int);
    if has_int && operands.iter().all(|operand| operand.suits_ints()) {
        Scalar::Int
    } else {
        Scalar::Real
    }
}

/// `value` as a sum of `operands`, a product or a choice, in their common type.
pub fn combined(operands: &[Operand], value: Value) -> Operand {
    let is_exact = |operand: &Operand| match operand {
        Operand::Known(known) => known.int.is_some_and(|int| int.unsigned_abs() <= EXACT),
        _ => operand.suits_ints(),
    };
    match common_type(operands) {
        Scalar::Real if operands.iter().all(is_exact) => Operand::Whole(value),
        ty => Operand::Value(ty, value),
    }
}

impl Scalar {
    pub(super) fn in_ir(self) -> Type {
        match self {
            Scalar::Real => Type::F64,
            Scalar::Int => Type::I64,
            Scalar::Bool => Type::MASK,
        }
    }
}

pub fn convert(b: &mut Builder, value: Value, from: Scalar, to: Scalar) -> Value {
    match (from, to) {
        _ if from == to => value,
        (Scalar::Bool, _) => {
            let [one, zero] =
                [1, 0].map(|int| b.constant(to.in_ir(), Known::whole(to, int).bits(to)));
            b.op(Op::Select, &[value, one, zero])
        }
        (Scalar::Real, Scalar::Bool) => b.with_constant(Op::FNe, value, 0),
        (Scalar::Real, _) => saturate(b, value),
        (Scalar::Int, Scalar::Bool) => {
            let is_zero = b.with_constant(Op::Eq, value, 0);
            b.op(Op::Not, &[is_zero])
        }
        (Scalar::Int, _) => b.op(Op::ToFloat, &[value]),
    }
}

/// `int(x)`: cut off towards zero, held within the range, and zero for NaN.
fn saturate(b: &mut Builder, x: Value) -> Value {
    let (magnitude, zero) = (b.op(Op::FAbs, &[x]), b.f64(0.0));
    let [low, high] = [-PAST_INTS, PAST_INTS].map(|bound| b.f64(bound));
    let fits = b.op(Op::FLt, &[magnitude, high]);
    let safe = b.op(Op::Select, &[fits, x, zero]);
    let cut = b.op(Op::ToInt, &[safe]);
    [([high, x], i64::MAX), ([x, low], i64::MIN)].iter().fold(cut, |others, (sides, end)| {
        let (is_beyond, end) = (b.op(Op::FLe, sides), b.constant(Type::I64, *end as u64));
        b.op(Op::Select, &[is_beyond, end, others])
    })
}
