//! A type is an element and a lane count.

use crate::Op;

/// What one lane holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Elem {
    F64,
    F32,
    I64,
    I32,
    /// A truth value. As bits it is 0 or 1, however a machine stores it.
    Mask,
    /// An address or a count of bytes. Only these live in general registers: other integers stay
    /// beside the floats, so that taking a float apart never crosses register files.
    Addr,
    /// The type of an instruction without a result.
    Void,
}

impl Elem {
    pub const fn bits(self) -> u32 {
        match self {
            Elem::F64 | Elem::I64 | Elem::Addr => 64,
            Elem::F32 | Elem::I32 => 32,
            Elem::Mask => 1,
            Elem::Void => 0,
        }
    }

    /// The bit pattern with every bit of the element set.
    pub const fn ones(self) -> u64 {
        ((1u128 << self.bits()) - 1) as u64
    }

    /// The element that `to_int`, `to_float` or `convert` makes of this one, or void if none.
    pub const fn converted_by(self, op: Op) -> Elem {
        match (op, self) {
            (Op::ToFloat, Elem::I64) | (Op::Convert, Elem::F32) => Elem::F64,
            (Op::ToFloat, Elem::I32) | (Op::Convert, Elem::F64) => Elem::F32,
            (Op::ToInt, Elem::F64) | (Op::Convert, Elem::I32) => Elem::I64,
            (Op::ToInt, Elem::F32) | (Op::Convert, Elem::I64) => Elem::I32,
            _ => Elem::Void,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Elem::F64 | Elem::F32)
    }

    pub const fn is_int(self) -> bool {
        matches!(self, Elem::I64 | Elem::I32 | Elem::Addr)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub elem: Elem,
    pub lanes: u8,
}

impl Type {
    pub const F64: Type = Type::scalar(Elem::F64);
    pub const F32: Type = Type::scalar(Elem::F32);
    pub const I32: Type = Type::scalar(Elem::I32);
    pub const I64: Type = Type::scalar(Elem::I64);
    pub const MASK: Type = Type::scalar(Elem::Mask);
    pub const ADDR: Type = Type::scalar(Elem::Addr);
    pub const VOID: Type = Type::scalar(Elem::Void);

    pub const fn scalar(elem: Elem) -> Type {
        Type { elem, lanes: 1 }
    }

    pub const fn with_lanes(self, lanes: u8) -> Type {
        Type { lanes, ..self }
    }

    pub const fn with_elem(self, elem: Elem) -> Type {
        Type { elem, ..self }
    }

    /// The size in memory. Masks are never in memory.
    pub const fn bytes(self) -> u32 {
        self.elem.bits() / 8 * self.lanes as u32
    }
}
