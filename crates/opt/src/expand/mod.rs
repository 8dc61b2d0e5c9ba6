//! The one exact expansion of each composite operation, for machines without an instruction for it.

mod arithmetic;
mod memory;

use crate::rewrite::rewrite;
use memory::Staging;
use oribi_ir::{Func, Inst, Op, OpSet, Type};

/// `native` gives the operations with a result of some type that the machine has rules for.
pub fn expand(func: Func, native: impl Fn(Type) -> OpSet) -> Func {
    let is_lacking = |func: &Func, inst: &Inst| {
        use Op::*;
        let (op, ty) = match inst.op {
            Lookup => return true,
            // Machines have masked loads and stores together or not at all.
            StoreMasked => (LoadMasked, func[inst.args[1]].ty),
            FMin | FMax | Scale | Exponent | Mantissa | Mul | Sar | ToInt | ToFloat | Permute
            | Permute2 | Gather | LoadMasked => (inst.op, inst.ty),
            _ => return false,
        };
        !native(ty).contains(op)
    };
    if !func.insts.iter().any(|inst| is_lacking(&func, inst)) {
        return crate::verified("expand", func);
    }
    let staging = Staging::after(func.scratch);
    let expanded = rewrite(func, |out, _, inst| {
        let [a, b, c] = inst.args;
        match inst.op {
            _ if !is_lacking(out, &inst) => out.push(inst),
            Op::FMin | Op::FMax => arithmetic::extreme(out, inst),
            Op::Scale => arithmetic::scale(out, a, b),
            Op::Exponent => arithmetic::exponent(out, a),
            Op::Mantissa => arithmetic::mantissa(out, a),
            Op::Mul => arithmetic::multiply(out, a, b),
            Op::Sar => arithmetic::shift_signed(out, a, b),
            Op::ToInt => arithmetic::to_int(out, a),
            Op::ToFloat => arithmetic::to_float(out, a),
            Op::Lookup => staging.lookup(out, inst, native(inst.ty)),
            Op::Permute => staging.permute(out, a, &[b], native(inst.ty)),
            Op::Permute2 => staging.permute(out, a, &[b, c], native(inst.ty)),
            Op::Gather => staging.load(out, inst.ty, a, Some(b), c),
            Op::LoadMasked => staging.load(out, inst.ty, a, None, b),
            Op::StoreMasked => staging.store(out, a, b, c),
            op => unreachable!("{} has no expansion", op.name()),
        }
    });
    crate::verified("expand", expanded)
}
