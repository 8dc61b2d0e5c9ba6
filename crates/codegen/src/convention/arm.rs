//! The procedure call standard of AArch64, as Linux uses it.
//!
//! ```text
//! x29 + 16    stack arguments received
//! x29         the caller's x29, and the return address
//! sp          stack arguments to pass, scratch memory, spills
//! ```
//!
//! A function with no memory and no call builds no frame.

use super::{Convention, Frame, Passing, Registers, at, on_register, set_word, word_before};
use crate::encode::Address;
use crate::encode::arm::{address_of, load_immediate};
use crate::encode::fields::put;
use crate::generated::neon as plain;

const CALLEE: u8 = 9;
const FRAME_POINTER: u8 = 29;
const SP: u8 = 31;
/// The longest aligned step that one subtraction takes. It is less than a page.
const STACK_STEP: u32 = 4080;
const B: u32 = 0x1400_0000;
const B_COND: u32 = 0x5400_0000;
const NOP: u32 = 0xd503_201f;

pub struct Aapcs;

impl Convention for Aapcs {
    fn registers(&self) -> &'static Registers {
        &Registers {
            // x0 to x15; all vector registers but v8 to v15, whose lower halves a callee must keep.
            usable: [0xffff, 0xffff_00ff, 0],
            addresses: Passing { arguments: &[0, 1, 2, 3, 4, 5, 6, 7], result: 0 },
            floats: Passing { arguments: &[0, 1, 2, 3, 4, 5, 6, 7], result: 0 },
            floats_skip_addresses: false,
            callee: CALLEE,
        }
    }

    fn prologue(&self, image: &mut Vec<u8>, frame: &Frame) {
        if !frame.is_built() {
            return;
        }
        on_register(image, plain::PUSH_FRAME, 0, 0);
        let mut remaining = frame.bytes.next_multiple_of(16);
        while remaining > 0 {
            let step = remaining.min(STACK_STEP);
            on_register(image, plain::GROW_STACK, 0, step as i32);
            // Touching each page in turn makes an overflow hit the guard page, not what lies beyond.
            if step > 1024 {
                on_register(image, plain::TOUCH_STACK, 0, 0);
            }
            remaining -= step;
        }
    }

    fn epilogue(&self, image: &mut Vec<u8>, frame: &Frame) {
        if frame.is_built() {
            on_register(image, plain::POP_FRAME, 0, 0);
        }
        on_register(image, plain::RET, 0, 0);
    }

    fn local(&self, _: &Frame, offset: u32) -> Address {
        at(SP, offset as i32)
    }

    fn incoming(&self, frame: &Frame, offset: u32) -> Address {
        if frame.is_built() { at(FRAME_POINTER, 16 + offset as i32) } else { at(SP, offset as i32) }
    }

    fn address_of(&self, image: &mut Vec<u8>, register: u8, address: Address) {
        address_of(image, register, address);
    }

    fn immediate(&self, image: &mut Vec<u8>, register: u8, bits: u64) -> bool {
        i32::try_from(bits as i64).map(|value| load_immediate(image, register, value)).is_ok()
    }

    /// A conditional jump reaches only 1 MiB, so it leaves room for a long one after it.
    fn jump(&self, image: &mut Vec<u8>, condition: Option<u8>) {
        if let Some(code) = condition {
            put(image, B_COND | u32::from(code));
        }
        put(image, if condition.is_some() { NOP } else { B });
    }

    fn aim(&self, image: &mut [u8], end: usize, target: usize) {
        let words_from = |start: usize| (target.wrapping_sub(start) as i32) >> 2;
        if word_before(image, end) == NOP {
            let (conditional, near) = (word_before(image, end - 4), words_from(end - 8));
            if (-1 << 18..1 << 18).contains(&near) {
                return set_word(image, end - 8, conditional | (near as u32 & 0x7_ffff) << 5);
            }
            set_word(image, end - 8, conditional ^ 1 | 2 << 5);
        }
        set_word(image, end - 4, B | words_from(end - 4) as u32 & 0x3ff_ffff);
    }

    fn reach(&self) -> usize {
        128 << 20
    }

    fn call(&self, image: &mut Vec<u8>, _: &Frame) {
        on_register(image, plain::CALL, CALLEE, 0);
    }

    fn enter_fp(&self, image: &mut Vec<u8>, state: u8) {
        on_register(image, plain::ENTER_FP, state, 0);
    }

    fn leave_fp(&self, image: &mut Vec<u8>, state: u8) {
        on_register(image, plain::LEAVE_FP, state, 0);
    }
}
