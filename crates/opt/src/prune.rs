//! Removes instructions and whole regions that no effect depends on.

use crate::Context;
use crate::rewrite::rewrite;
use oribi_ir::{Func, Op, Value};

pub fn prune(func: Func, _: &Context) -> Func {
    let is_live = liveness(&func);
    if !is_live.contains(&false) {
        return func;
    }
    rewrite(
        func,
        |out, old, inst| if is_live[old.index()] { out.push(inst) } else { Value::default() },
    )
}

fn liveness(func: &Func) -> Vec<bool> {
    let rings = func.marker_rings();
    let needs = implicit_needs(func);
    let mut is_live = vec![false; func.insts.len()];
    let mut work: Vec<Value> =
        func.iter().filter(|(_, inst)| inst.op.has_effect()).map(|(value, _)| value).collect();
    while let Some(value) = work.pop() {
        if std::mem::replace(&mut is_live[value.index()], true) {
            continue;
        }
        let inst = &func[value];
        work.extend(
            inst.operands().iter().chain(&needs[value.index()]).filter(|v| !is_live[v.index()]),
        );
        if inst.op.is_marker() {
            work.push(rings[value.index()]);
        } else if matches!(inst.op, Op::Call | Op::Invoke) {
            work.extend((1..=func.call_args(value).len() as u32).map(|back| Value(value.0 - back)));
        }
    }
    is_live
}

/// What each instruction needs besides its operands: the region around it, or for a phi the region
/// before it, or for a carry its `next`, which in turn needs the loop.
fn implicit_needs(func: &Func) -> Vec<Option<Value>> {
    let mut needs = vec![None; func.insts.len()];
    let mut open = Vec::new();
    let mut last_closed = None;
    for (here, inst) in func.iter() {
        needs[here.index()] = if inst.op == Op::Phi { last_closed } else { open.last().copied() };
        match inst.op {
            Op::If | Op::Loop => open.push(here),
            Op::End | Op::Repeat => last_closed = open.pop(),
            Op::Next => needs[inst.args[0].index()] = Some(here),
            _ => {}
        }
    }
    needs
}
