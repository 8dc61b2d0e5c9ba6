//! Holds a description against the world: encodings against LLVM, and effects against the processor.

mod effects;
mod encodings;

pub use effects::check_effects;
pub use encodings::check_encodings;

use crate::Result;
use crate::description::{Description, Instruction, Memory};
use crate::encode::{Address, Operands};
use crate::encoding::encoding;

/// An instruction with its operands chosen.
#[derive(Clone)]
struct Instance<'a> {
    inst: &'a Instruction,
    memory: Option<Memory>,
    /// One for each operand, though only those of register operands count.
    registers: Vec<u8>,
    result: u8,
    address: Address,
    /// The same for each immediate operand.
    imm: i32,
}

impl Instance<'_> {
    fn emit(&self, description: &Description, image: &mut Vec<u8>) -> Result<()> {
        let Instance { result, address, imm, .. } = *self;
        let mut operands = Operands { result, address, imm, ..Operands::default() };
        operands.inputs[..self.registers.len()].copy_from_slice(&self.registers);
        let slots: Vec<u8> = (0..self.registers.len() as u8).collect();
        encoding(description, self.inst, &slots, self.memory)?.emit(image, &operands);
        Ok(())
    }
}
