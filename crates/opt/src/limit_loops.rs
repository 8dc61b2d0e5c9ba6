//! Counts the rounds of each limited loop, and aborts past the limit. The counter is an address, so
//! it stays in a general register however the lanes diverge.

use crate::rewrite::take_apart;
use oribi_ir::{Func, Hint, Inst, Op, Type, Value};

pub fn limit_loops(func: Func, limit: u64) -> Func {
    if !func.insts.iter().any(|inst| inst.op == Op::Loop && inst.imm() != 0) {
        return func;
    }
    let (insts, mut out) = take_apart(func);
    let mut renamed: Vec<Value> = Vec::with_capacity(insts.len());
    // For each open loop that is limited, its counter and the number of its abort.
    let mut counters: Vec<Option<(Value, u32)>> = Vec::new();
    for (here, inst) in insts.iter().enumerate() {
        let inst = inst.map_operands(|operand| renamed[operand.index()]);
        let closes_body =
            matches!(inst.op, Op::Next | Op::Repeat) && insts[here - 1].op != Op::Next;
        if closes_body && let Some((counter, _)) = counters.pop().flatten() {
            let next = out.with_constant(Op::Add, counter, 1);
            out.op(Op::Next, &[counter, next]);
        }
        let zero = (inst.op == Op::Loop && inst.imm() != 0).then(|| out.constant(Type::ADDR, 0));
        renamed.push(out.push(inst));
        match (inst.op, counters.last()) {
            (Op::Loop, _) => {
                counters.push(zero.map(|zero| (out.op(Op::Carry, &[zero]), inst.imm() - 1)))
            }
            (Op::While, Some(&Some((counter, number)))) => {
                let is_within = out.with_constant(Op::Lt, counter, limit.min(i64::MAX as u64));
                out.begin_if(is_within, Hint::Likely);
                out.op(Op::Else, &[]);
                out.push(Inst::new(Op::Abort, Type::VOID, &[]).with_imm(number));
                out.op(Op::End, &[]);
            }
            _ => {}
        }
    }
    out.finish(&[])
}
