//! Turns one instruction and its operands into bytes.

pub mod arm;
pub mod fields;
pub mod power;
pub mod x86;

use crate::machine::MAX_INPUTS;

/// Encodings name registers by slot: the inputs come first, and then the result.
pub const RESULT: u8 = MAX_INPUTS as u8;
/// The slot of a field that the instruction does not use. It holds register 0.
pub const UNUSED: u8 = RESULT + 1;

/// How to write one instruction, with a variant for each family of formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    X86(x86::X86),
    Fields(&'static [fields::Word]),
    Arm(arm::ArmAccess),
    Power(power::PowerAccess),
}

/// The operands of one instruction. Each encoding reads only those that it has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Operands {
    pub result: u8,
    pub inputs: [u8; MAX_INPUTS],
    pub address: Address,
    pub imm: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    /// `base + (index << shift) + displacement`
    Based { base: u8, index: Option<u8>, shift: u8, displacement: i32 },
    /// This many bytes into the image. The constants come first there, so their place is known
    /// before any code is written.
    Image(u32),
}

impl Default for Address {
    fn default() -> Address {
        Address::Image(0)
    }
}

impl Encoding {
    /// Appends the instruction to `image`.
    #[inline]
    pub fn emit(&self, image: &mut Vec<u8>, operands: &Operands) {
        match self {
            Encoding::X86(format) => format.emit(image, operands),
            Encoding::Fields(words) => fields::emit(words, image, operands),
            Encoding::Arm(access) => access.emit(image, operands),
            Encoding::Power(access) => access.emit(image, operands),
        }
    }
}

/// The registers of an instruction by slot.
struct Registers([u8; 8]);

impl Registers {
    #[inline(always)]
    fn of(operands: &Operands) -> Registers {
        let [a, b, c, d, e] = operands.inputs;
        Registers([a, b, c, d, e, operands.result, 0, 0])
    }

    #[inline(always)]
    fn get(&self, slot: u8) -> u8 {
        self.0[usize::from(slot % 8)]
    }
}
