//! The rewrites of the `fast` mode, which may round differently: reciprocals, merged constant factors
//! and fused multiply-adds. NaN and infinite operands still reach the result.

use crate::algebra::is_normal;
use crate::prune::prune;
use crate::rewrite::{rewrite, use_counts};
use crate::{Context, MathMode};
use oribi_ir::{Builder, Func, Inst, Op, Value};

pub fn contract(func: Func, context: &Context) -> Func {
    if context.settings.math != MathMode::Fast {
        return func;
    }
    let uses = use_counts(&func);
    // For each new value, whether it is a product that only one instruction uses.
    let mut is_lone_product = Vec::new();
    let contracted = rewrite(func, |out, old, inst| {
        let lone = |value: Value| is_lone_product[value.index()];
        let cheaper = match inst.op {
            Op::FMul | Op::FDiv => scaled(out, inst, lone),
            Op::FAdd | Op::FSub => fused(out, inst, lone),
            _ => None,
        };
        let new = cheaper.unwrap_or_else(|| out.push(inst));
        is_lone_product.resize(out.insts.len(), false);
        is_lone_product[new.index()] = out[new].op == Op::FMul && uses[old.index()] == 1;
        new
    });
    prune(contracted, context)
}

/// x / k => x * (1 / k), and (x * j) * k => x * (j * k), where the new constant keeps its precision.
fn scaled(out: &mut Builder, inst: Inst, is_lone_product: impl Fn(Value) -> bool) -> Option<Value> {
    let [mut x, k, _] = inst.args;
    let k = out[k].as_float()?;
    let mut factor = if inst.op == Op::FDiv { k.recip() } else { k };
    if is_lone_product(x)
        && let Some(inner) = out[out[x].args[1]].as_float()
    {
        factor = if inst.op == Op::FDiv { inner / k } else { inner * k };
        x = out[x].args[0];
    }
    let factor = out.float(inst.ty, factor);
    is_normal(&out[factor]).then(|| out.op(Op::FMul, &[x, factor]))
}

/// a * b ± c => fma(a, b, ±c), and c ± a * b => fma(±a, b, c).
fn fused(out: &mut Builder, inst: Inst, is_lone_product: impl Fn(Value) -> bool) -> Option<Value> {
    let [x, y, _] = inst.args;
    let signed = |out: &mut Builder, value| match inst.op {
        Op::FSub => out.op(Op::FNeg, &[value]),
        _ => value,
    };
    let operands = if is_lone_product(y) {
        let [a, b, _] = out[y].args;
        [signed(out, a), b, x]
    } else if is_lone_product(x) {
        let [a, b, _] = out[x].args;
        [a, b, signed(out, y)]
    } else {
        return None;
    };
    Some(out.op(Op::Fma, &operands))
}
