//! The two floating-point formats.

use oribi_ir::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    F64,
    F32,
}

impl Width {
    /// The first for doubles, and the second for floats.
    pub fn pick<T>(self, double: T, single: T) -> T {
        if self == Width::F64 { double } else { single }
    }

    pub fn float(self) -> Type {
        self.pick(Type::F64, Type::F32)
    }

    pub fn integer(self) -> Type {
        self.pick(Type::I64, Type::I32)
    }

    /// The bits of the number nearest to `value`.
    pub fn encode(self, value: f64) -> u64 {
        if self == Width::F64 { value.to_bits() } else { (value as f32).to_bits().into() }
    }

    pub fn decode(self, bits: u64) -> f64 {
        if self == Width::F64 { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() }
    }

    pub fn sign(self) -> u64 {
        self.pick(1 << 63, 1 << 31)
    }

    pub fn fraction_bits(self) -> u64 {
        self.pick(52, 23)
    }

    /// The greatest exponent, which is also the bias.
    pub fn most_exponent(self) -> i32 {
        self.pick(1023, 127)
    }

    pub fn least_normal(self) -> f64 {
        two_to(1 - self.most_exponent())
    }

    pub fn greatest(self) -> f64 {
        self.below(f64::INFINITY)
    }

    /// The next number below a positive one.
    pub fn below(self, value: f64) -> f64 {
        self.decode(self.encode(value) - 1)
    }

    /// Adding this to a number below a third of it rounds that to a whole one, which stands in the
    /// sum's low bits.
    pub fn rounder(self) -> f64 {
        1.5 * two_to(self.fraction_bits() as i32)
    }
}

pub const fn two_to(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
