//! Short names that keep the generated tables to a line for each rule and form.

pub use crate::encode::Encoding;
use crate::encode::x86::{Prefix, Rm, Tail, X86};
pub use crate::encode::x86::{Prefix::*, Reg, Rm::*, Tail::*};
pub use crate::machine::Pattern::{Address, Capture, Const as Bits, Imm, Op as Node, Same};
pub use crate::machine::Source::{Const as Constant, Slot, Step as Earlier};
pub use crate::machine::{AddressMode, Class, Machine, Opcode, Rule};
use crate::machine::{ClassId, Form, MemoryInput, OpcodeId, Pattern, Source, Step};
pub use oribi_ir::Op::{
    Add, And, Any, Bitcast, Ceil, Eq, Exponent, FAbs, FAdd, FDiv, FEq, FLe, FLt, FMax, FMin, FMul,
    FNe, FNeg, FSub, Fence, Floor, Fma, Gather, If, Load, LoadMasked, Lt, Mantissa, Not, Or,
    Permute, Permute2, Rint, Scale, Select, Shl, Shr, Splat, Sqrt, Store, StoreMasked, StoreStream,
    Sub, Trunc, Xor,
};
pub use oribi_ir::{Elem, Op, OpSet, Type};

pub const fn by_operation(rules: &[(Op, &'static [Rule])]) -> [&'static [Rule]; Op::ALL.len()] {
    let mut table: [&[Rule]; Op::ALL.len()] = [&[]; Op::ALL.len()];
    let mut next = 0;
    while next < rules.len() {
        table[rules[next].0 as usize] = rules[next].1;
        next += 1;
    }
    table
}

pub const fn rule(operands: &'static [Pattern], steps: &'static [Step]) -> Rule {
    Rule { operands, steps }
}

pub const fn step(opcode: OpcodeId, inputs: &'static [Source]) -> Step {
    Step { opcode, inputs }
}

pub const fn opcode(
    result: Option<ClassId>,
    address: Option<u8>,
    clobbers: u8,
    condition: Option<u8>,
    forms: &'static [Form],
) -> Opcode {
    Opcode { result, address, clobbers, condition, forms }
}

pub const fn form(encoding: Encoding, tied: Option<u8>, memory: Option<MemoryInput>) -> Form {
    Form { encoding, tied, memory }
}

pub const fn reads(input: u8, bytes: u8, broadcast: bool) -> Option<MemoryInput> {
    Some(MemoryInput { input, bytes, broadcast })
}

pub const fn x86(prefix: Prefix, opcode: u8, reg: Reg, vvvv: u8, rm: Rm, tail: Tail) -> Encoding {
    Encoding::X86(X86 { prefix, opcode, reg, vvvv, rm, tail })
}
