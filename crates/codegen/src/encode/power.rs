//! The loads and stores of 64-bit PowerPC. A displacement that an instruction cannot hold goes through
//! r0, which is reserved for that. The condition register is kept.

use super::fields::put;
use super::{Address, Operands, Registers};

/// Holds the address of the image, since nothing is relative to the program counter before POWER10.
pub const IMAGE_BASE: u8 = 11;
/// As an index this is a register, and as a base it is zero.
const SCRATCH: u8 = 0;
const ADDI: u32 = 14 << 26;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PowerAccess {
    /// The form with a displacement, with all fields zero. Zero if there is none.
    pub offset: u32,
    /// The form with an index.
    pub indexed: u32,
    /// The slot of the register that is loaded or stored.
    pub data: u8,
}

fn registers(first: u8, second: u8, third: u8) -> u32 {
    u32::from(first) << 21 | u32::from(second) << 16 | u32::from(third) << 11
}

/// `li`, or `lis` and `ori`.
pub fn load_immediate(image: &mut Vec<u8>, register: u8, value: i32) {
    let low = value as u32 & 0xffff;
    if i16::try_from(value).is_ok() {
        put(image, ADDI | registers(register, 0, 0) | low);
    } else {
        put(image, 15 << 26 | registers(register, 0, 0) | value as u32 >> 16);
        put(image, 24 << 26 | registers(register, register, 0) | low);
    }
}

/// Puts any address into a register: `addi` and `add` have the two forms of a load.
pub fn address_of(image: &mut Vec<u8>, register: u8, address: Address) {
    PowerAccess { offset: ADDI, indexed: 0x7c00_0214, data: 0 }.write(image, register, address);
}

impl PowerAccess {
    pub(super) fn emit(&self, image: &mut Vec<u8>, operands: &Operands) {
        self.write(image, Registers::of(operands).get(self.data), operands.address);
    }

    fn write(&self, image: &mut Vec<u8>, data: u8, address: Address) {
        let (base, index, displacement) = match address {
            Address::Image(offset) => (IMAGE_BASE, None, offset as i32),
            Address::Based { base, index, shift, displacement } => {
                debug_assert!(index.is_none() || (shift, displacement) == (0, 0));
                (base, index, displacement)
            }
        };
        // The two lowest bits of a displacement may belong to the opcode.
        let is_near =
            self.offset != 0 && displacement % 4 == 0 && i16::try_from(displacement).is_ok();
        let word = match index {
            Some(index) => self.indexed | registers(data, base, index),
            None if is_near => {
                self.offset | registers(data, base, 0) | displacement as u32 & 0xffff
            }
            None if displacement == 0 => self.indexed | registers(data, 0, base),
            None => {
                load_immediate(image, SCRATCH, displacement);
                self.indexed | registers(data, base, SCRATCH)
            }
        };
        put(image, word);
    }
}
