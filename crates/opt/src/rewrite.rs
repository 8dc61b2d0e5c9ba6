//! What all passes share: each copies its function, changing instructions on the way.

use oribi_ir::{Builder, Func, Inst, Op, Value};

/// Parts a function into its instructions and a builder that holds everything else.
pub fn take_apart(mut func: Func) -> (Vec<Inst>, Builder) {
    let room = Vec::with_capacity(func.insts.len() + func.insts.len() / 4);
    (std::mem::replace(&mut func.insts, room), func.into())
}

/// Copies `func` through `step`, which gets each instruction's old name and the instruction with
/// its new operands, and gives the value that stands for it from then on.
#[inline]
pub fn rewrite(func: Func, mut step: impl FnMut(&mut Builder, Value, Inst) -> Value) -> Func {
    let (insts, mut out) = take_apart(func);
    let mut renamed: Vec<Value> = Vec::with_capacity(insts.len());
    for (old, inst) in (0..).map(Value).zip(insts) {
        let new = step(&mut out, old, inst.map_operands(|operand| renamed[operand.index()]));
        renamed.push(new);
    }
    out.finish(&[])
}

/// How many instructions use each value.
pub fn use_counts(func: &Func) -> Vec<u32> {
    let mut counts = vec![0; func.insts.len()];
    for operand in func.insts.iter().flat_map(Inst::operands) {
        counts[operand.index()] += 1;
    }
    counts
}

pub fn contains(func: &Func, wanted: impl Fn(Op) -> bool) -> bool {
    func.insts.iter().any(|inst| wanted(inst.op))
}
