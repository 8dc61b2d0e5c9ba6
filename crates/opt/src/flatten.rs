//! Turns a conditional into selects where both arms are tiny and cannot raise an exception, which
//! spares the scalar entry a branch that the processor may guess wrongly.

use crate::Context;
use crate::rewrite::{contains, rewrite};
use oribi_ir::{Func, Hint, Op, Value};

/// The most operations, selects included, that may replace a branch.
const BUDGET: u32 = 6;

pub fn flatten(func: Func, _: &Context) -> Func {
    if !contains(&func, |op| op == Op::If) {
        return func;
    }
    let is_flat = flat_conditionals(&func);
    // For each open conditional, its condition if it is being flattened.
    let mut conditions = Vec::new();
    let mut last_condition = None;
    rewrite(func, |out, old, inst| {
        let condition = match inst.op {
            Op::If => {
                conditions.push(is_flat[old.index()].then_some(inst.args[0]));
                conditions[conditions.len() - 1]
            }
            Op::Else => conditions[conditions.len() - 1],
            Op::End => {
                last_condition = conditions.pop().flatten();
                last_condition
            }
            Op::Phi => last_condition,
            _ => None,
        };
        match condition {
            None => out.push(inst),
            Some(mask) if inst.op == Op::Phi => {
                out.op(Op::Select, &[mask, inst.args[0], inst.args[1]])
            }
            Some(_) => Value::default(),
        }
    })
}

/// Marks the `if` of each conditional that is worth flattening.
fn flat_conditionals(func: &Func) -> Vec<bool> {
    const TOO_MUCH: u32 = BUDGET + 1;
    let mut is_flat = vec![false; func.insts.len()];
    let mut open = Vec::new();
    let mut cost = 0;
    for (here, inst) in func.iter() {
        cost += match inst.op {
            Op::If => {
                open.push((here, std::mem::take(&mut cost)));
                if inst.hint() == Hint::Likely { TOO_MUCH } else { 0 }
            }
            Op::End => {
                let (start, outer_cost) = open.pop().expect("regions are well nested");
                cost += func.merges_after(here).count() as u32;
                is_flat[start.index()] = cost <= BUDGET;
                outer_cost
            }
            Op::Const | Op::Undef | Op::Param | Op::Else | Op::Phi => 0,
            Op::FEq | Op::FNe | Op::FLt | Op::FLe | Op::FNeg | Op::FAbs => 1,
            Op::And | Op::Or | Op::Xor | Op::Not | Op::Select => 1,
            _ => TOO_MUCH,
        };
    }
    is_flat
}
