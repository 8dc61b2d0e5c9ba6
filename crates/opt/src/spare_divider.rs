//! Where a kernel would wait for the divider, gives some of its work to the multipliers. The results
//! keep their bits: operands for which a shortcut might fail take the original operation, out of line.

use crate::rewrite::rewrite;
use oribi_ir::{Builder, Func, Hint, Inst, Op, Type, Value};

/// Costs for one vector, in simple operations, of which a core does about three in a cycle.
const DIVISION: u32 = 15;
const ROOT: u32 = 24;
const MATH_FUNCTION: u32 = 30;
/// Moving a vector between the core and the last cache.
const ARRAY: u32 = 6;
const SHORTCUT: u32 = 7;

/// Shortcuts take operands within this factor of 1, so that nothing on the way leaves the normal range.
const RANGE: f64 = 1e120;

pub fn spare_divider(func: Func) -> Func {
    let (mut divider, mut others) = (0, 0);
    for inst in &func.insts {
        match inst.op {
            Op::FDiv => divider += DIVISION,
            Op::Sqrt => divider += ROOT,
            Op::Math1 | Op::Math2 => others += MATH_FUNCTION,
            op => others += u32::from(op.is_lanewise() || op == Op::Phi),
        }
    }
    let memory = ARRAY * (func.params.len() + func.outputs().len()) as u32;
    if divider <= others.max(memory) {
        return func;
    }
    rewrite(func, |out, _, inst| {
        let [a, b, _] = inst.args;
        let pays = inst.ty == Type::F64 && divider > (others + SHORTCUT).max(memory);
        let (saved, result) = match inst.op {
            Op::FDiv
                if pays
                    && out[b].as_f64().is_some_and(|k| (1.0 / RANGE..RANGE).contains(&k.abs())) =>
            {
                (DIVISION, within_range(out, a, inst, |out| divide(out, a, b)))
            }
            // A rounded square is too close to the true one to move its rounded root.
            Op::Sqrt if pays && out[a].op == Op::FMul && out[a].args[0] == out[a].args[1] => {
                let x = out[a].args[0];
                (ROOT, within_range(out, x, inst, |out| out.op(Op::FAbs, &[x])))
            }
            _ => return out.push(inst),
        };
        (divider, others) = (divider - saved, others + SHORTCUT);
        result
    })
}

fn within_range(
    out: &mut Builder,
    x: Value,
    original: Inst,
    shortcut: impl FnOnce(&mut Builder) -> Value,
) -> Value {
    let (magnitude, least, most) = (out.op(Op::FAbs, &[x]), out.f64(1.0 / RANGE), out.f64(RANGE));
    let bounds = [out.op(Op::FLt, &[least, magnitude]), out.op(Op::FLt, &[magnitude, most])];
    let is_within = out.op(Op::And, &bounds);
    let [result] =
        out.if_else(is_within, Hint::Likely, |out| [shortcut(out)], |out| [out.push(original)]);
    result
}

/// The product with the rounded reciprocal, corrected once by its residual, is the rounded quotient
/// (Brisebarre, Muller and Raina, "Accelerating correctly rounded floating-point division when the
/// divisor is known in advance", 2004).
fn divide(out: &mut Builder, x: Value, divisor: Value) -> Value {
    let k = out[divisor].as_f64().expect("the caller has checked");
    let (reciprocal, negated) = (out.f64(k.recip()), out.f64(-k));
    let estimate = out.op(Op::FMul, &[x, reciprocal]);
    let residual = out.op(Op::Fma, &[estimate, negated, x]);
    out.op(Op::Fma, &[residual, reciprocal, estimate])
}
