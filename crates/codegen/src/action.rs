//! Code with real registers: what the allocator hands to the emitter, and to its checker.

use crate::machine::{ClassId, MAX_INPUTS};

/// A register of any bank: 32 times the bank, plus its number there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub u8);

impl Reg {
    pub const NONE: Reg = Reg(127);

    pub const fn new(bank: u8, number: u8) -> Reg {
        Reg(bank * 32 + number)
    }

    #[inline]
    pub const fn number(self) -> u8 {
        self.0 % 32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    Register(Reg),
    /// This many bytes into the frame's spill area.
    Slot(u32),
    /// This many bytes into the arguments that the caller left on the stack.
    Incoming(u32),
    /// This many bytes into the stack arguments of the next call.
    Outgoing(u32),
    /// An index into [`Mir::constants`](crate::mir::Mir::constants).
    Constant(u32),
}

pub type Label = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Machine instruction number `at` in one of its opcode's forms, with `memory` for the input that
    /// this form reads from there. A call and a return find their operands where the convention says.
    Execute {
        at: u32,
        form: u8,
        result: Reg,
        inputs: [Reg; MAX_INPUTS],
        memory: Option<Place>,
    },
    /// At most one of the places is in memory.
    Move {
        class: ClassId,
        to: Place,
        from: Place,
    },
    /// The passes before marker number `at` take effect. It needs no code.
    Merge {
        at: u32,
    },
    Label(Label),
    /// With a condition code, the jump is taken only if the latest test left it.
    Jump(Label, Option<u8>),
    /// The actions up to number `end` are reached only by a jump, and lie out of the straight path.
    Cold {
        end: u32,
    },
}

#[derive(Debug, Default)]
pub struct Allocation {
    pub actions: Vec<Action>,
    pub labels: u32,
    pub spill_bytes: u32,
    /// The stack arguments of the call that has most, or nothing if there is no call.
    pub outgoing_bytes: Option<u32>,
}
