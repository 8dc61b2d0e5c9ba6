//! Machine instructions on virtual registers: what the selector hands to the allocator.
//!
//! Regions are marked in line as in the IR. Phis and carries have become `Pass` instructions, which
//! stand in a group before `Else`, `End`, `Loop` or `Repeat` and take effect there all at once. The
//! two groups of a region name the same results in the same order.

use crate::machine::{ClassId, MAX_INPUTS, OpcodeId};
use oribi_ir::Hint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VReg(pub u32);

impl VReg {
    /// An absent operand, or an input of `Pass` whose value does not matter.
    pub const NONE: VReg = VReg(u32::MAX);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Op(OpcodeId),
    Pass,
    /// Enters the first arm if the test before it left this condition code.
    If(u8, Hint),
    Else,
    End,
    Loop {
        has_call: bool,
    },
    /// Stays in the loop if the test before it left this condition code.
    While(u8),
    Repeat,
    /// An argument of the `Call` that directly follows the arguments.
    Arg,
    /// Calls the address in input 0.
    Call,
    EnterFp,
    LeaveFp,
    /// Leaves the function, with input 0 as its result if there is one.
    Return,
}

#[derive(Clone, Copy, Debug)]
pub struct MInst {
    pub kind: Kind,
    /// How far the index of the address is shifted.
    pub shift: u8,
    /// How many of `inputs` count.
    pub arity: u8,
    pub result: VReg,
    pub inputs: [VReg; MAX_INPUTS],
    /// The immediate, or the displacement of the address.
    pub imm: i32,
}

impl MInst {
    #[inline]
    pub fn new(kind: Kind, result: VReg, input: VReg) -> MInst {
        let mut inputs = [VReg::NONE; MAX_INPUTS];
        inputs[0] = input;
        MInst { kind, shift: 0, arity: u8::from(input != VReg::NONE), result, inputs, imm: 0 }
    }

    pub fn marker(kind: Kind) -> MInst {
        MInst::new(kind, VReg::NONE, VReg::NONE)
    }

    /// The inputs that are present, with their numbers.
    #[inline]
    pub fn reads(&self) -> impl Iterator<Item = (usize, VReg)> + '_ {
        let inputs = self.inputs[..self.arity.into()].iter().copied();
        inputs.enumerate().filter(|&(_, input)| input != VReg::NONE)
    }
}

/// A value that can be had anew at any place, and so is never spilled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// These bits in every lane; for a mask, 0 or 1.
    Lanes(u64),
    Row {
        table: u32,
        first: u32,
    },
    TableAddress(u32),
    ScratchAddress,
    CalleeAddress(u32),
}

#[derive(Debug, Default)]
pub struct Mir {
    pub insts: Vec<MInst>,
    /// By virtual register.
    pub classes: Vec<ClassId>,
    pub params: Vec<VReg>,
    pub constants: Vec<(VReg, Constant)>,
}

impl Mir {
    /// The `Pass` or `Arg` instructions that take effect at the instruction at `at`.
    pub fn group_before(&self, at: usize) -> &[MInst] {
        let in_group = |inst: &&MInst| matches!(inst.kind, Kind::Pass | Kind::Arg);
        let count = self.insts[..at].iter().rev().take_while(in_group).count();
        &self.insts[at - count..at]
    }
}
