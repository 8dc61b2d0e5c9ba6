//! Instructions of 32-bit little-endian words, with operands in bit fields.

use super::{Operands, UNUSED};

/// Beside the slots of registers, a field can take the immediate, its negation or its complement.
pub const IMMEDIATE: u8 = UNUSED + 1;
pub const NEGATED: u8 = UNUSED + 2;
pub const COMPLEMENTED: u8 = UNUSED + 3;

/// The fixed bits of a word, and its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word(pub u32, pub &'static [Field]);

/// Puts `len` bits of a slot, from its bit `from` up, at bit `at` of the word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub slot: u8,
    pub from: u8,
    pub len: u8,
    pub at: u8,
}

#[inline]
pub fn put(image: &mut Vec<u8>, word: u32) {
    image.extend(word.to_le_bytes());
}

pub(super) fn emit(words: &[Word], image: &mut Vec<u8>, operands: &Operands) {
    let ([a, b, c, d, e], imm) = (operands.inputs.map(i32::from), operands.imm);
    let values = [a, b, c, d, e, operands.result.into(), 0, imm, imm.wrapping_neg(), !imm];
    for &Word(fixed, fields) in words {
        let bits = |field: &Field| {
            let value = values[usize::from(field.slot)] as u32 >> field.from;
            (value & u32::MAX >> (32 - field.len)) << field.at
        };
        put(image, fields.iter().map(bits).fold(fixed, |word, bits| word | bits));
    }
}
