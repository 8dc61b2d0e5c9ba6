//! Value numbering: a pure instruction that repeats a visible one is replaced by it.

use crate::Context;
use crate::rewrite::rewrite;
use crate::scopes::{Scope, Scopes};
use oribi_ir::{Func, Inst, Op, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

const NONE: Value = Value(u32::MAX);

/// The last value of each distinct instruction. Most are filed under their latest operand, which is
/// near at hand, since one hash table for all would outgrow the caches in a large function.
struct Known {
    by_operand: Vec<[Value; 2]>,
    others: FxHashMap<Inst, Value>,
}

impl Known {
    /// The place for `inst`, which holds [`NONE`] if it is new.
    #[inline]
    fn entry(&mut self, func: &Func, inst: Inst) -> &mut Value {
        let latest = inst.operands().iter().max();
        let users = latest.map_or(&mut [][..], |latest| &mut self.by_operand[latest.index()]);
        match users.iter_mut().find(|user| **user == NONE || func[**user] == inst) {
            Some(user) => user,
            None => self.others.entry(inst).or_insert(NONE),
        }
    }
}

pub fn number(func: Func, _: &Context) -> Func {
    let len = func.insts.len();
    let mut known = Known {
        by_operand: vec![[NONE; 2]; len],
        others: FxHashMap::with_capacity_and_hasher(len / 8 + 16, FxBuildHasher),
    };
    let (mut scopes, mut scope_of) = (Scopes::new(), vec![Scope::default(); len]);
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
        let value = known.entry(out, inst);
        if *value == NONE || !scopes.sees(scope_of[value.index()]) {
            *value = out.push(inst);
            scope_of[value.index()] = scopes.current();
        }
        *value
    })
}
