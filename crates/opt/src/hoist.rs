//! Moves pure work out of the loops that it does not depend on. What depends on no parameter moves to
//! the function's start, which the vectoriser writes before the loop over points.
//!
//! The work may come out of a branch, so it may raise exceptions that it would not have.

use crate::rewrite::{contains, take_apart};
use oribi_ir::{Func, Hint, Op, Value};

/// Each instruction is sorted by a rank. Odd ranks are the instructions' own places, and the even one
/// below a loop's is for what leaves that loop.
const UNIFORM: u32 = 0;
const PER_POINT: u32 = 1;

fn own_rank(value: Value) -> u32 {
    2 * value.0 + 3
}

pub fn hoist(func: Func) -> Func {
    if !contains(&func, |op| matches!(op, Op::Loop | Op::Binding)) {
        return func;
    }
    let ranks = ranks(&func);
    let mut order: Vec<usize> = (0..ranks.len()).collect();
    order.sort_by_key(|&old| ranks[old]);
    let (insts, mut out) = take_apart(func);
    let mut renamed = vec![Value(0); insts.len()];
    for old in order {
        renamed[old] = out.push(insts[old].map_operands(|operand| renamed[operand.index()]));
    }
    out.finish(&[])
}

fn ranks(func: &Func) -> Vec<u32> {
    let rings = func.marker_rings();
    let mut ranks: Vec<u32> = Vec::with_capacity(func.insts.len());
    // The ranks of the open loops, outermost first.
    let mut loops = Vec::new();
    let mut rare_until = Value(0);
    for (here, inst) in func.iter() {
        let is_movable = inst.op.is_pure() && (here > rare_until || inst.operands().is_empty());
        let earliest =
            inst.operands().iter().map(|operand| ranks[operand.index()]).max().unwrap_or(UNIFORM);
        ranks.push(match earliest {
            _ if inst.op == Op::Param => PER_POINT,
            _ if !is_movable => own_rank(here),
            UNIFORM => UNIFORM,
            _ => loops
                .get(loops.partition_point(|&head| head < earliest))
                .map_or(own_rank(here), |head| head - 1),
        });
        match inst.op {
            Op::Loop => loops.push(own_rank(here)),
            Op::Repeat => drop(loops.pop()),
            Op::Else if func[rings[rings[here.index()].index()]].hint() == Hint::Likely => {
                rare_until = rare_until.max(rings[here.index()]);
            }
            _ => {}
        }
    }
    ranks
}
