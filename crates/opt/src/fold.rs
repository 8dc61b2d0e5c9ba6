//! Computes what depends on constants alone, and drops the arms that a constant rules out.
//!
//! A mathematical function is folded by interpreting the very body that would otherwise run, so
//! folding changes no bit. Calls of the C library are never folded.

use crate::rewrite::take_apart;
use crate::{Context, Settings};
use oribi_ir::interp::Interpreter;
use oribi_ir::{Builder, Func, Inst, Op, Value, eval};

pub fn fold(func: Func, context: &Context) -> Func {
    let rings = func.marker_rings();
    let (insts, mut out) = take_apart(func);
    let mut renamed = vec![Value(0); insts.len()];
    // For each open conditional, its condition where that is known.
    let mut decisions = Vec::new();
    let mut last_decision = None;
    let mut here = 0;
    while let Some(inst) = insts.get(here) {
        let inst = inst.map_operands(|operand| renamed[operand.index()]);
        let decision = match inst.op {
            Op::If => {
                decisions.push(out[inst.args[0]].bits().map(|bits| bits != 0));
                decisions[decisions.len() - 1]
            }
            Op::Else => decisions[decisions.len() - 1],
            Op::End => {
                last_decision = decisions.pop().flatten();
                last_decision
            }
            Op::Phi => last_decision,
            _ => None,
        };
        match (inst.op, decision) {
            (_, None) => renamed[here] = folded(&mut out, inst, context.settings),
            (Op::Phi, Some(first)) => renamed[here] = inst.args[usize::from(!first)],
            (Op::If, Some(false)) | (Op::Else, Some(true)) => {
                here = rings[here].index();
                continue;
            }
            _ => {}
        }
        here += 1;
    }
    out.finish(&[])
}

/// Appends `inst`, or the constant that it comes to.
#[inline]
fn folded(out: &mut Builder, inst: Inst, settings: &Settings) -> Value {
    if inst.op == Op::Select
        && let Some(holds) = out[inst.args[0]].bits()
    {
        return inst.args[if holds != 0 { 1 } else { 2 }];
    }
    match evaluate(out, &inst, settings) {
        Some(bits) => out.constant(inst.ty, bits),
        None if settings.drops_zero_terms(out) => {
            without_zero_term(out, &inst).unwrap_or_else(|| out.push(inst))
        }
        None => out.push(inst),
    }
}

/// x * 0 => 0 and x + 0 => x, which hold neither for NaN and infinity nor for the sign of a zero.
fn without_zero_term(func: &Func, inst: &Inst) -> Option<Value> {
    let [x, y, z] = inst.args;
    let is_zero = |value: Value| func[value].as_float() == Some(0.0);
    match inst.op {
        Op::FMul | Op::FAdd if is_zero(x) => Some(if inst.op == Op::FMul { x } else { y }),
        Op::FMul if is_zero(y) => Some(y),
        Op::FAdd | Op::FSub if is_zero(y) => Some(x),
        Op::Fma if is_zero(x) || is_zero(y) => Some(z),
        _ => None,
    }
}

#[inline]
fn evaluate(func: &Func, inst: &Inst, settings: &Settings) -> Option<u64> {
    if inst.op == Op::Read && func[inst.args[0]].op == Op::Table {
        let table = &func.tables[func[inst.args[0]].imm() as usize];
        return table.get(func[inst.args[1]].bits()? as usize).copied();
    }
    let mut operands = [0; 3];
    for (bits, &operand) in operands.iter_mut().zip(inst.operands()) {
        *bits = func[operand].bits()?;
    }
    match inst.op {
        op if op.is_lanewise() => Some(eval::lane(op, func[inst.args[0]].ty.elem, operands)),
        Op::Lookup => {
            let table = &func.tables[inst.imm() as usize];
            Some(table[operands[0] as usize % table.len()])
        }
        _ => {
            let function = inst.math_fn()?;
            let body = oribi_math::body(function, settings.accuracy(function, inst.ty)?);
            let mut result = [0];
            Interpreter::new(body).compute(&operands, &mut result);
            Some(result[0])
        }
    }
}
