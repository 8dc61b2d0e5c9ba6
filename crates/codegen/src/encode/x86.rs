//! The x86-64 formats: legacy integer instructions, VEX and EVEX.

use super::{Address, Operands, Registers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct X86 {
    pub prefix: Prefix,
    pub opcode: u8,
    pub reg: Reg,
    /// The slot of the register in the `vvvv` field.
    pub vvvv: u8,
    pub rm: Rm,
    pub tail: Tail,
}

/// The bytes before the opcode, as they are when every register field names register 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    /// The REX byte, and whether 0F follows it.
    Legacy(u8, bool),
    /// The last two bytes of the three-byte form.
    Vex(u8, u8),
    /// The last three bytes, the slot of the mask, and log2 of the unit of a short displacement.
    Evex([u8; 3], u8, u8),
}

/// The `reg` field of the ModRM byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reg {
    Slot(u8),
    /// More of the opcode.
    Digit(u8),
}

/// The `r/m` field of the ModRM byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rm {
    /// There is no ModRM byte, and the register in this slot is added to the opcode.
    InOpcode(u8),
    Direct(u8),
    /// The address among the operands.
    Memory,
    /// The register in this slot plus the immediate.
    Offset(u8),
    /// The slots of a base and an index, and the shift of the index.
    Indexed(u8, u8, u8),
}

/// What follows the ModRM byte and the displacement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    End,
    Byte(u8),
    Imm8,
    Imm32,
    /// Four bytes, or one with bit 1 of the opcode set.
    ImmShortest,
    /// The register in this slot, in the upper half of a byte.
    Is4(u8),
}

/// An instruction under construction. It is at most 15 bytes long.
#[derive(Default)]
struct Bytes {
    bytes: [u8; 32],
    len: usize,
}

impl Bytes {
    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.bytes[self.len % 16..][..N].copy_from_slice(&bytes);
        self.len += N;
    }

    /// Writes the ModRM byte of a based address, and all that belongs to it.
    #[inline(always)]
    fn put_based(&mut self, reg: u8, base: u8, index: Option<u8>, shift: u8, at: i32, unit: u8) {
        let short = (at >> unit) as i8;
        // Without a displacement, the code of rbp and r13 means something else.
        let mode = match at {
            0 if base & 7 != 5 => 0,
            _ if i32::from(short) << unit == at => 0x40,
            _ => 0x80,
        };
        match index {
            Some(index) => self.put([mode | reg | 4, shift << 6 | (index & 7) << 3 | base & 7]),
            None if base & 7 == 4 => self.put([mode | reg | 4, 0x24]),
            None => self.put([mode | reg | base & 7]),
        }
        match mode {
            0x40 => self.put([short as u8]),
            0x80 => self.put(at.to_le_bytes()),
            _ => {}
        }
    }
}

impl X86 {
    pub(super) fn emit(&self, image: &mut Vec<u8>, operands: &Operands) {
        let registers = Registers::of(operands);
        let imm = operands.imm;
        let based = |base, index, shift, displacement| {
            Some(Address::Based { base: registers.get(base), index, shift, displacement })
        };
        let (direct, address) = match self.rm {
            Rm::InOpcode(slot) | Rm::Direct(slot) => (registers.get(slot), None),
            Rm::Memory => (0, Some(operands.address)),
            Rm::Offset(base) => (0, based(base, None, 0, imm)),
            Rm::Indexed(base, index, shift) => {
                (0, based(base, Some(registers.get(index)), shift, 0))
            }
        };
        // EVEX keeps bit 4 of a direct register where bit 3 of an index would be.
        let (base, index) = match address {
            Some(Address::Based { base, index, .. }) => (base, index.unwrap_or(0)),
            _ => (direct, direct >> 1 & 8),
        };
        let reg = match self.reg {
            Reg::Slot(slot) => registers.get(slot),
            Reg::Digit(digit) => digit,
        };
        let rxb = (reg & 8) >> 1 | (index & 8) >> 2 | (base & 8) >> 3;
        let vvvv = registers.get(self.vvvv);

        let mut out = Bytes::default();
        let mut unit = 0;
        match self.prefix {
            Prefix::Legacy(rex, escaped) => {
                if rex | rxb != 0x40 {
                    out.put([rex | rxb]);
                }
                if escaped {
                    out.put([0x0f]);
                }
            }
            Prefix::Vex(first, second) => match (first ^ rxb << 5, second ^ vvvv << 3) {
                (first @ (0x61 | 0xe1), second @ ..0x80) => out.put([0xc5, first & 0x80 | second]),
                (first, second) => out.put([0xc4, first, second]),
            },
            Prefix::Evex([first, second, third], mask, log_unit) => {
                unit = log_unit;
                out.put([
                    0x62,
                    first ^ (rxb << 5 | reg & 16),
                    second ^ (vvvv & 15) << 3,
                    third ^ ((vvvv | index) & 16) >> 1 | registers.get(mask),
                ]);
            }
        }

        let is_short = self.tail == Tail::ImmShortest && i8::try_from(imm).is_ok();
        let opcode = self.opcode | u8::from(is_short) << 1;
        let reg = (reg & 7) << 3;
        match address {
            None if matches!(self.rm, Rm::InOpcode(_)) => out.put([opcode | direct & 7]),
            None => out.put([opcode, 0xc0 | reg | direct & 7]),
            Some(Address::Based { base, index, shift, displacement }) => {
                out.put([opcode]);
                out.put_based(reg, base, index, shift, displacement, unit);
            }
            Some(Address::Image(offset)) => {
                let tail = match self.tail {
                    Tail::End => 0,
                    Tail::Imm32 | Tail::ImmShortest if !is_short => 4,
                    _ => 1,
                };
                let end = image.len() + out.len + 6 + tail;
                out.put([opcode, reg | 5]);
                out.put(offset.wrapping_sub(end as u32).to_le_bytes());
            }
        }
        match self.tail {
            Tail::End => {}
            Tail::Byte(byte) => out.put([byte]),
            Tail::Is4(slot) => out.put([registers.get(slot) << 4]),
            Tail::Imm32 | Tail::ImmShortest if !is_short => out.put(imm.to_le_bytes()),
            _ => out.put([imm as u8]),
        }
        // A copy of fixed size needs no call.
        let end = image.len() + out.len;
        image.extend_from_slice(&out.bytes[..16]);
        image.truncate(end);
    }
}
