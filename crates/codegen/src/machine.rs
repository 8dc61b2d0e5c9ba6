//! The tables that describe an instruction set to the selector, the allocator and the encoder.
//! `oribi-selgen` writes their contents from `machines/`.

use crate::encode::Encoding;
use oribi_ir::{Elem, Op, OpSet, Type};

/// The most registers that an instruction reads. An address counts as two: base and index.
pub const MAX_INPUTS: usize = 5;
/// The most register files of a machine.
pub const MAX_BANKS: usize = 3;

/// An index into [`Machine::classes`].
pub type ClassId = u8;
/// An index into [`Machine::opcodes`].
pub type OpcodeId = u16;

pub struct Machine {
    pub name: &'static str,
    /// The lanes of a vector of 64-bit elements.
    pub lanes: u8,
    pub classes: &'static [Class],
    pub opcodes: &'static [Opcode],
    /// The rules by the class of their root and then by its operation, best first. A root without a
    /// result counts under class 0. The rules of `if` serve `while` too.
    pub rules: &'static [[&'static [Rule]; Op::ALL.len()]],
}

/// Where values of some types live. Types of one class differ only by a bitcast, which costs nothing.
pub struct Class {
    pub name: &'static str,
    pub types: &'static [Type],
    /// The register file, below [`MAX_BANKS`]. Classes of one bank share registers.
    pub bank: u8,
    /// The registers that every instruction can name for this class, one bit each.
    pub registers: u32,
    /// The size of a spilled value.
    pub bytes: u8,
    /// For masks, how many bits stand for a lane: all set where it holds. Otherwise the element's width.
    pub lane_bits: u8,
    /// The operations with a result of this class that have a rule for any operands.
    pub native: OpSet,
    /// Result from input 0.
    pub copy: Encoding,
    /// Result from `bytes` bytes at the address.
    pub load: Encoding,
    /// Input 0 to the address.
    pub store: Encoding,
    /// Fills every lane of the result from one element at the address, where the machine can.
    pub broadcast: Option<Encoding>,
}

/// One effect, with all the instructions that have it. The allocator picks the form that needs the
/// fewest copies and loads.
pub struct Opcode {
    pub result: Option<ClassId>,
    /// The first of two inputs that are the base and index of the address. The index may be absent.
    pub address: Option<u8>,
    /// The inputs that the instruction destroys, one bit each. They share no register with other operands.
    pub clobbers: u8,
    /// For a test: the condition code under which its effect holds. Flipping bit 0 gives the opposite.
    pub condition: Option<u8>,
    /// At least one has no `memory`.
    pub forms: &'static [Form],
}

pub struct Form {
    /// Takes the inputs in the opcode's order, whichever order the instruction has them in.
    pub encoding: Encoding,
    /// The input whose register the result overwrites.
    pub tied: Option<u8>,
    pub memory: Option<MemoryInput>,
}

/// An input that a form reads from a constant's or a spilled value's address.
#[derive(Clone, Copy)]
pub struct MemoryInput {
    pub input: u8,
    /// How much is read, which for scalars may exceed the value.
    pub bytes: u8,
    /// Whether one element fills all lanes.
    pub broadcast: bool,
}

/// A tree of IR operations and the instructions that compute it.
pub struct Rule {
    /// The root's operands in preorder.
    pub operands: &'static [Pattern],
    /// The element that the root must give, where its classes do not tell floats from integers.
    pub elem: Option<Elem>,
    /// The last step gives the root's result. Of a branch, it is a test.
    pub steps: &'static [Step],
}

/// A node of a rule's tree. Values are captured into slots below [`MAX_INPUTS`].
#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    /// An operation with a result of this class. Its operands follow.
    Op(Op, ClassId),
    /// Any value of this class, captured in a slot.
    Capture(u8, ClassId),
    /// The value that an earlier node captured in this slot.
    Same(u8),
    /// A constant with these bits in every lane.
    Const(u64),
    /// A constant in this inclusive range, which becomes the immediate of the rule's steps.
    Imm(i32, i32),
    /// Any address. Its base and index go to this slot and the next, and its displacement becomes the
    /// immediate.
    Address(u8, &'static AddressMode),
}

/// What an instruction can add to a base register.
#[derive(Debug)]
pub struct AddressMode {
    /// Bit n is set if an index may be shifted left by n. Zero if there is no index.
    pub index_shifts: u8,
    /// The inclusive range of the displacement, and what it must be a multiple of.
    pub displacement: (i32, i32, i32),
    /// Whether an index and a displacement may occur together.
    pub both: bool,
}

pub struct Step {
    pub opcode: OpcodeId,
    pub inputs: &'static [Source],
}

#[derive(Clone, Copy, Debug)]
pub enum Source {
    Slot(u8),
    /// The result of an earlier step of the rule.
    Step(u8),
    /// A constant of this class with these bits in every lane; for a mask, 0 or 1.
    Const(ClassId, u64),
}

impl Machine {
    pub fn class_of(&self, ty: Type) -> Option<ClassId> {
        self.classes.iter().position(|class| class.types.contains(&ty)).map(|id| id as ClassId)
    }

    /// The operations with a result of type `ty` that need no expansion.
    pub fn native(&self, ty: Type) -> OpSet {
        self.class_of(ty).map_or(OpSet::default(), |id| self.classes[usize::from(id)].native)
    }
}
