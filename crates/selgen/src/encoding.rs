//! The text of an `encode` clause, turned into what the encoder takes.

use crate::Result;
use crate::description::{Description, Instruction, Memory};
use crate::encode::x86::{Prefix, Reg, Rm, Tail, X86};
use crate::encode::{Encoding, RESULT, UNUSED};

/// The slot of each operand when they are passed in order. An address takes two, an immediate none.
pub fn slots(description: &Description, places: impl Iterator<Item = usize>) -> Vec<u8> {
    let mut next = 0;
    let slots = places.map(|place| {
        let (slot, place) = (next, &description.places[place]);
        next += u8::from(place.is_register()) + 2 * u8::from(place.is_address());
        slot
    });
    slots.collect()
}

/// The encoding of `inst` with its operands in `slots`, and one of them perhaps in `memory`.
pub fn encoding(
    description: &Description,
    inst: &Instruction,
    slots: &[u8],
    memory: Option<Memory>,
) -> Result<Encoding> {
    let context = Context { description, inst, slots, memory: memory.or(inst.folded) };
    context
        .x86()
        .map(Encoding::X86)
        .map_err(|message| inst.at.error(format!("in the encoding: {message}")))
}

struct Context<'a> {
    description: &'a Description,
    inst: &'a Instruction,
    slots: &'a [u8],
    memory: Option<Memory>,
}

impl Context<'_> {
    fn operand(&self, name: &str) -> Result<usize, String> {
        let found = self.inst.operands.iter().position(|operand| operand.0 == name);
        found.ok_or_else(|| format!("`{name}` is not an operand"))
    }

    fn slot(&self, name: &str) -> Result<u8, String> {
        match name {
            "r" => Ok(RESULT),
            "none" => Ok(UNUSED),
            _ => self.operand(name).map(|operand| self.slots[operand]),
        }
    }

    fn is_address(&self, name: &str) -> bool {
        self.operand(name).is_ok_and(|operand| {
            self.memory.is_some_and(|memory| memory.operand == operand)
                || self.description.places[self.inst.operands[operand].1].is_address()
        })
    }

    /// `SCHEME OPCODE FIELD=VALUE...`, with the scheme as Intel's manual writes it.
    fn x86(&self) -> Result<X86, String> {
        let hex = |text: &str| {
            u8::from_str_radix(text, 16).map_err(|_| format!("`{text}` is not a byte"))
        };
        let mut words = self.inst.encoding.split_whitespace();
        let mut parts = words.next().unwrap_or_default().split('.');
        let scheme = parts.next().unwrap_or_default();
        let (mut length, mut pp, mut map, mut w, mut zeroing) = (0, 0, 0, 0, 0);
        for part in parts {
            let among =
                |names: &[&str]| names.iter().position(|name| *name == part).map(|n| n as u8);
            match part {
                "128" | "256" | "512" => length = among(&["128", "256", "512"]).unwrap_or(0),
                "66" | "f3" | "f2" if scheme != "legacy" => {
                    pp = among(&["", "66", "f3", "f2"]).unwrap_or(0)
                }
                "0f" | "0f38" | "0f3a" => map = among(&["", "0f", "0f38", "0f3a"]).unwrap_or(0),
                "w0" | "w1" => w = u8::from(part == "w1"),
                "z" => zeroing = 1,
                _ => return Err(format!("`{part}` is no part of this scheme")),
            }
        }
        let summands = words.next().unwrap_or_default().split('+').map(hex);
        let opcode = summands.collect::<Result<Vec<_>, _>>()?.into_iter().fold(0, u8::wrapping_add);
        let (mut reg, mut vvvv, mut mask) = (Reg::Digit(0), UNUSED, UNUSED);
        let (mut rm, mut tail) = (Rm::InOpcode(UNUSED), Tail::End);
        let mut unit = self.memory.map_or(16 << length, |memory| memory.bytes as u8);
        for word in words {
            match word.split_once('=').unwrap_or((word, "")) {
                ("reg", name) => reg = Reg::Slot(self.slot(name)?),
                ("digit", digit) => reg = Reg::Digit(hex(digit)?),
                ("vvvv", name) => vvvv = self.slot(name)?,
                ("mask", name) => mask = self.slot(name)?,
                ("opcode", name) => rm = Rm::InOpcode(self.slot(name)?),
                ("rm", name) if self.is_address(name) => rm = Rm::Memory,
                ("rm", name) => rm = Rm::Direct(self.slot(name)?),
                ("offset", base) => rm = Rm::Offset(self.slot(base)?),
                ("indexed", parts) => match parts.split(',').collect::<Vec<_>>()[..] {
                    [base, index, shift] => {
                        rm = Rm::Indexed(self.slot(base)?, self.slot(index)?, hex(shift)?)
                    }
                    _ => return Err("`indexed` takes a base, an index and a shift".into()),
                },
                ("unit", bytes) => {
                    unit = bytes.parse().map_err(|_| format!("`{bytes}` is not a size"))?
                }
                ("byte", byte) => tail = Tail::Byte(hex(byte)?),
                ("is4", name) => tail = Tail::Is4(self.slot(name)?),
                ("imm8", "") => tail = Tail::Imm8,
                ("imm32", "") => tail = Tail::Imm32,
                ("imm", "") => tail = Tail::ImmShortest,
                _ => return Err(format!("`{word}` is not a field")),
            }
        }
        let broadcast = u8::from(self.memory.is_some_and(|memory| memory.broadcast));
        let prefix = match scheme {
            "legacy" if map < 2 => Prefix::Legacy(0x40 | w << 3, map == 1),
            "vex" => Prefix::Vex(0xe0 | map, w << 7 | 0x78 | length << 2 | pp),
            "evex" => {
                let third = zeroing << 7 | length << 5 | broadcast << 4 | 8;
                Prefix::Evex(
                    [0xf0 | map, w << 7 | 0x7c | pp, third],
                    mask,
                    unit.trailing_zeros() as u8,
                )
            }
            _ => return Err(format!("`{scheme}` is not a scheme")),
        };
        Ok(X86 { prefix, opcode, reg, vvvv, rm, tail })
    }
}

/// The Rust expression for an encoding, in terms of the helpers of the generated module.
pub fn to_rust(encoding: &Encoding) -> String {
    match encoding {
        Encoding::X86(X86 { prefix, opcode, reg, vvvv, rm, tail }) => {
            format!("x86({prefix:?}, {opcode:#04x}, Reg::{reg:?}, {vvvv}, {rm:?}, {tail:?})")
        }
    }
}
