//! Removes instructions and whole regions that no effect depends on.

use crate::Context;
use crate::rewrite::rewrite;
use oribi_ir::{Func, Hint, Inst, Op, Value};

pub fn prune(func: Func, context: &Context) -> Func {
    let drops_idle_checks = context.settings.drops_zero_terms(&func);
    without_dead_code(func, drops_idle_checks)
}

pub fn without_dead_code(func: Func, drops_idle_checks: bool) -> Func {
    let is_live = liveness(&func, drops_idle_checks);
    if !is_live.contains(&false) {
        return func;
    }
    rewrite(
        func,
        |out, old, inst| if is_live[old.index()] { out.push(inst) } else { Value::default() },
    )
}

/// With `drops_idle_checks`, the check of an index goes with the element that nothing needs.
fn liveness(func: &Func, drops_idle_checks: bool) -> Vec<bool> {
    let rings = func.marker_rings();
    let needs = implicit_needs(func);
    let mut is_live = vec![false; func.insts.len()];
    let is_idle_check = |value: Value| drops_idle_checks && guards_a_value(func, &rings, value);
    let is_root = |&(value, inst): &(Value, Inst)| inst.op.has_effect() && !is_idle_check(value);
    let mut work: Vec<Value> = func.iter().filter(is_root).map(|(value, _)| value).collect();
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
            work.extend(Some(Value(value.0 + 1)).filter(|&next| is_idle_check(next)));
        } else if matches!(inst.op, Op::Call | Op::Invoke) {
            work.extend((1..=func.call_args(value).len() as u32).map(|back| Value(value.0 - back)));
        }
    }
    is_live
}

/// Whether `value` is the `fault` that opens the rare arm of a conditional with a result.
fn guards_a_value(func: &Func, rings: &[Value], value: Value) -> bool {
    if !matches!(func.insts.get(value.index()), Some(Inst { op: Op::Fault, .. })) || value.0 == 0 {
        return false;
    }
    let (before, end) = (func.insts[value.index() - 1], rings[value.index() - 1]);
    before.op == Op::Else
        && func[rings[end.index()]].hint() == Hint::Likely
        && func.merges_after(end).next().is_some()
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
