//! Replaces each mathematical function by its body from `oribi-math`, or by a call of the C library.

use crate::rewrite::{contains, rewrite};
use crate::scopes::Scopes;
use crate::{Context, MathMode};
use oribi_ir::{Builder, Callee, Func, MathFn, Op, Value};
use rustc_hash::FxHashMap;

pub fn lower_math(func: Func, context: &Context) -> Func {
    if !contains(&func, |op| matches!(op, Op::Math1 | Op::Math2)) {
        return func;
    }
    let partners =
        if context.math == MathMode::Libm { FxHashMap::default() } else { partners(&func) };
    let mut computed_early = FxHashMap::default();
    let mut renamed = Vec::new();
    rewrite(func, |out, old, inst| {
        let Some(function) = inst.math_fn() else { return out.push(inst) };
        let args = inst.operands();
        let Some(accuracy) = context.math.accuracy(function) else {
            return out.call(Callee::Library(function), inst.ty, args);
        };
        if let Some(value) = computed_early.remove(&old) {
            return value;
        }
        if let Some(&partner) = partners.get(&old) {
            let [sine, cosine] = splice(out, oribi_math::sin_cos(accuracy), args, &mut renamed);
            let (own, other) =
                if function == MathFn::Sin { (sine, cosine) } else { (cosine, sine) };
            computed_early.insert(partner, other);
            return own;
        }
        let exponent = (function == MathFn::Pow).then(|| out[args[1]].as_f64()).flatten();
        let special = exponent.and_then(|y| oribi_math::pow_with_exponent(y, accuracy));
        let body = special.as_ref().unwrap_or_else(|| oribi_math::body(function, accuracy));
        let [result] = splice(out, body, args, &mut renamed);
        result
    })
}

/// For a sine or cosine, the later cosine or sine of the same argument that can see it.
fn partners(func: &Func) -> FxHashMap<Value, Value> {
    let mut partners = FxHashMap::default();
    let mut unpaired = FxHashMap::default();
    let mut scopes = Scopes::new();
    for (here, inst) in func.iter() {
        scopes.pass(inst.op);
        let Some(function @ (MathFn::Sin | MathFn::Cos)) = inst.math_fn() else { continue };
        let is_sine = function == MathFn::Sin;
        match unpaired.remove(&(inst.args[0], !is_sine)) {
            Some((earlier, scope)) if scopes.sees(scope) => drop(partners.insert(earlier, here)),
            _ => drop(unpaired.insert((inst.args[0], is_sine), (here, scopes.current()))),
        }
    }
    partners
}

/// Appends a copy of `body` and gives its results. `renamed` is only working space.
fn splice<const N: usize>(
    out: &mut Builder,
    body: &Func,
    args: &[Value],
    renamed: &mut Vec<Value>,
) -> [Value; N] {
    let (work, outputs) = body.insts.split_at(body.insts.len() - N);
    renamed.clear();
    for inst in work {
        let new = if inst.op == Op::Param {
            args[inst.imm() as usize]
        } else {
            let inst = out.adopt(body, inst.map_operands(|operand| renamed[operand.index()]));
            out.push(inst)
        };
        renamed.push(new);
    }
    std::array::from_fn(|i| renamed[outputs[i].args[0].index()])
}
