//! Turns one instruction and its operands into bytes.

use crate::machine::MAX_INPUTS;

/// How to write one instruction, with a variant for each family of formats.
#[derive(Clone, Copy, Debug)]
pub enum Encoding {}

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
    pub fn emit(&self, _image: &mut Vec<u8>, _operands: &Operands) {
        match *self {}
    }
}
