//! The one exact expansion of each composite operation, for machines without an instruction for it.

mod arithmetic;
mod memory;

use crate::rewrite::rewrite;
use memory::Staging;
use oribi_ir::{Func, Op, OpSet, Type};

/// `native` gives the operations with a result of some type that the machine has rules for.
pub fn expand(func: Func, native: impl Fn(Type) -> OpSet) -> Func {
    let lacks = |op, ty| !native(ty).contains(op);
    let staging = Staging::after(func.scratch);
    let expanded = rewrite(func, |out, _, inst| {
        let [a, b, c] = inst.args;
        let lacks_it = || lacks(inst.op, inst.ty);
        match inst.op {
            Op::FMin | Op::FMax if lacks_it() => arithmetic::extreme(out, inst),
            Op::Scale if lacks_it() => arithmetic::scale(out, a, b),
            Op::Exponent if lacks_it() => arithmetic::exponent(out, a),
            Op::Mantissa if lacks_it() => arithmetic::mantissa(out, a),
            Op::Mul if lacks_it() => arithmetic::multiply(out, a, b),
            Op::Sar if lacks_it() => arithmetic::shift_signed(out, a, b),
            Op::ToInt if lacks_it() => arithmetic::to_int(out, a),
            Op::ToFloat if lacks_it() => arithmetic::to_float(out, a),
            Op::Lookup => staging.lookup(out, inst, native(inst.ty)),
            Op::Permute if lacks_it() => staging.permute(out, a, &[b], native(inst.ty)),
            Op::Permute2 if lacks_it() => staging.permute(out, a, &[b, c], native(inst.ty)),
            Op::Gather if lacks_it() => staging.load(out, inst.ty, a, Some(b), c),
            Op::LoadMasked if lacks_it() => staging.load(out, inst.ty, a, None, b),
            // Machines have masked loads and stores together or not at all.
            Op::StoreMasked if lacks(Op::LoadMasked, out[b].ty) => staging.store(out, a, b, c),
            _ => out.push(inst),
        }
    });
    crate::verified("expand", expanded)
}
