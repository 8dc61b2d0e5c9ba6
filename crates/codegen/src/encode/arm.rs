//! The loads and stores of AArch64. An address that none of their forms can hold goes through x16 and
//! x17, which are reserved for that. The flags are kept.

use super::fields::put;
use super::{Address, Operands, Registers};

const BASE_SCRATCH: u8 = 16;
const INDEX_SCRATCH: u8 = 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArmAccess {
    /// The form with an unscaled offset, `ldur` or `stur`, with all fields zero.
    pub unscaled: u32,
    /// The form that is relative to the program counter. Zero if there is none.
    pub literal: u32,
    pub log_bytes: u8,
    /// The slot of the register that is loaded or stored.
    pub data: u8,
}

fn registers(first: u8, second: u8, third: u8) -> u32 {
    u32::from(first) | u32::from(second) << 5 | u32::from(third) << 16
}

/// `movz` or `movn`, and `movk` if the upper half needs it.
pub fn load_immediate(image: &mut Vec<u8>, register: u8, value: i32) {
    let (opcode, low) = if value < 0 { (0x9280_0000, !value) } else { (0xd280_0000, value) };
    put(image, opcode | (low as u32 & 0xffff) << 5 | u32::from(register));
    if low >> 16 != 0 {
        put(image, 0xf2a0_0000 | (value as u32 >> 16) << 5 | u32::from(register));
    }
}

/// Puts any address into a register.
pub fn address_of(image: &mut Vec<u8>, register: u8, address: Address) {
    // The form of `add` that can name the stack pointer.
    const ADD_EXTENDED: u32 = 0x8b20_6000;
    let (base, displacement) = match address {
        Address::Image(offset) => {
            const ADR: u32 = 0x1000_0000;
            let distance = offset.wrapping_sub(image.len() as u32) as i32;
            let near = distance.max(-(1 << 20));
            let field = (near as u32 & 3) << 29 | (near as u32 >> 2 & 0x7_ffff) << 5;
            put(image, ADR | field | u32::from(register));
            (register, distance - near)
        }
        Address::Based { base, index: Some(index), shift, displacement } => {
            put(image, ADD_EXTENDED | u32::from(shift) << 10 | registers(register, base, index));
            (register, displacement)
        }
        Address::Based { base, displacement, .. } => (base, displacement),
    };
    match displacement {
        0 if base == register => {}
        0..4096 => {
            put(image, 0x9100_0000 | (displacement as u32) << 10 | registers(register, base, 0))
        }
        _ => {
            load_immediate(image, INDEX_SCRATCH, displacement);
            put(image, ADD_EXTENDED | registers(register, base, INDEX_SCRATCH));
        }
    }
}

impl ArmAccess {
    pub(super) fn emit(&self, image: &mut Vec<u8>, operands: &Operands) {
        const SCALED: u32 = 1 << 24;
        const INDEXED: u32 = 0x20_6800;
        let data = Registers::of(operands).get(self.data);
        let with = |base, index| self.unscaled | registers(data, base, index);
        let word = match operands.address {
            Address::Image(offset)
                if self.literal != 0 && image.len() - offset as usize <= 1 << 20 =>
            {
                let distance = offset.wrapping_sub(image.len() as u32);
                self.literal | (distance >> 2 & 0x7_ffff) << 5 | u32::from(data)
            }
            Address::Based { base, index: None, displacement, .. }
                if displacement & !(0xfff << self.log_bytes) == 0 =>
            {
                with(base, 0) | SCALED | (displacement as u32 >> self.log_bytes) << 10
            }
            Address::Based { base, index: None, displacement: near @ -256..256, .. } => {
                with(base, 0) | (near as u32 & 0x1ff) << 12
            }
            Address::Based { base, index: Some(index), shift, displacement: 0 }
                if shift == 0 || shift == self.log_bytes =>
            {
                with(base, index) | INDEXED | u32::from(shift != 0) << 12
            }
            address => {
                address_of(image, BASE_SCRATCH, address);
                with(BASE_SCRATCH, 0) | SCALED
            }
        };
        put(image, word);
    }
}
