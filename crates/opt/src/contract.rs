//! The rewrites of the `fast` mode, which may round differently: reciprocals, merged constant factors
//! and fused multiply-adds. NaN and infinite operands still reach the result.

use crate::algebra::{is_never_negative, is_normal};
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
            Op::Sqrt => square_of(out, inst.args[0]).map(|x| out.op(Op::FAbs, &[x])),
            Op::FMul if inst.args[0] == inst.args[1] => radicand_of(out, inst.args[0]),
            Op::FMul | Op::FDiv => scaled(out, inst, lone),
            Op::FAdd | Op::FSub => linear(out, inst, lone).or_else(|| fused(out, inst, lone)),
            _ => None,
        };
        let new = cheaper.unwrap_or_else(|| out.push(inst));
        is_lone_product.resize(out.insts.len(), false);
        is_lone_product[new.index()] = out[new].op == Op::FMul && uses[old.index()] == 1;
        new
    });
    prune(contracted, context)
}

/// sqrt(x * x) => |x|.
fn square_of(func: &Func, value: Value) -> Option<Value> {
    let [a, b, _] = func[value].args;
    (func[value].op == Op::FMul && a == b).then_some(a)
}

/// sqrt(x) * sqrt(x) => x, unless that would hide the NaN of a negative x.
fn radicand_of(func: &Func, value: Value) -> Option<Value> {
    let x = func[value].args[0];
    (func[value].op == Op::Sqrt && is_never_negative(func, x, 4)).then_some(x)
}

/// (x ± d) * k + c => fma(x, k, c ± d * k), where d * k is too small beside c to cancel much.
fn linear(out: &mut Builder, inst: Inst, is_lone_product: impl Fn(Value) -> bool) -> Option<Value> {
    let (product, c) = (out[inst.args[0]], out[inst.args[1]].as_float()?);
    if !is_lone_product(inst.args[0]) {
        return None;
    }
    let (shifted, k) = (out[product.args[0]], product.args[1]);
    let signed = |op, value: f64| match op {
        Op::FAdd => Some(value),
        Op::FSub => Some(-value),
        _ => None,
    };
    signed(shifted.op, 0.0)?;
    let shift = signed(shifted.op, out[shifted.args[1]].as_float()? * out[k].as_float()?)?;
    (shift.abs() <= 2.0 * c.abs() && c.abs() < 1e30).then_some(())?;
    let constant = out.float(inst.ty, signed(inst.op, c)? + shift);
    Some(out.op(Op::Fma, &[shifted.args[0], k, constant]))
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
