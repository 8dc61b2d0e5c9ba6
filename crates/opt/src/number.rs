//! Value numbering: a pure instruction that repeats a visible one is replaced by it.

use crate::Context;
use crate::rewrite::rewrite;
use crate::scopes::{Scope, Scopes};
use oribi_ir::{Func, Inst, Op, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::hash_map::Entry;

pub fn number(func: Func, _: &Context) -> Func {
    let mut known: FxHashMap<Inst, (Value, Scope)> =
        FxHashMap::with_capacity_and_hasher(func.insts.len(), FxBuildHasher);
    let mut scopes = Scopes::new();
    rewrite(func, |out, _, mut inst| {
        if inst.op == Op::Phi && inst.args[0] == inst.args[1] {
            return inst.args[0];
        }
        if !inst.op.is_pure() && inst.op != Op::Read {
            scopes.pass_hiding_loops(inst.op);
            return out.push(inst);
        }
        // One order for operands that commute, with a constant last, where `algebra` looks for it.
        let rank = |operand: Value| (out[operand].op == Op::Const, operand);
        if inst.op.commutes() && rank(inst.args[0]) > rank(inst.args[1]) {
            inst.args.swap(0, 1);
        }
        match known.entry(inst) {
            Entry::Occupied(entry) if scopes.sees(entry.get().1) => entry.get().0,
            entry => entry.insert_entry((out.push(inst), scopes.current())).get().0,
        }
    })
}
