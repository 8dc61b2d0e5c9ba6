//! Algebraic rewrites.
//!
//! Each rule keeps the type, leaves something cheaper, raises no exception that the original would
//! not, and holds bit for bit for every operand: NaN (whose sign and payload count for nothing),
//! infinities and -0 included. Rules that may change a result live in `contract`.

use crate::rewrite::rewrite;
use crate::{Context, MathMode};
use oribi_ir::{Builder, Elem, Func, Inst, MathFn, Op, Value};

pub fn algebra(func: Func, context: &Context) -> Func {
    rewrite(func, |out, _, inst| {
        let simpler = match inst.op {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => arithmetic(out, inst),
            Op::FNeg | Op::FAbs | Op::Not => unary(out, inst),
            Op::FMin | Op::FMax => bound(out, inst),
            Op::FLt | Op::FLe => compared_root(out, inst),
            Op::And | Op::Or => logic(out, inst),
            Op::Add | Op::Sub | Op::Mul => integer(out, inst),
            // Widening loses nothing, so narrowing again gives the original.
            Op::Convert if inst.ty.elem.bits() == 32 => under(out, Op::Convert, inst.args[0]),
            Op::Read => small_table(out, inst),
            Op::Select => select(out, inst),
            Op::Math2 if context.settings.math != MathMode::Libm => square(out, inst),
            _ => None,
        };
        simpler.unwrap_or_else(|| out.push(inst))
    })
}

/// The operand of `value`, if `value` applies the unary `op`.
fn under(func: &Func, op: Op, value: Value) -> Option<Value> {
    (func[value].op == op).then_some(func[value].args[0])
}

pub fn is_normal(constant: &Inst) -> bool {
    let least =
        if constant.ty.elem == Elem::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    constant.as_float().is_some_and(|k| k.is_finite() && k.abs() >= least)
}

fn arithmetic(out: &mut Builder, inst: Inst) -> Option<Value> {
    let [x, y, _] = inst.args;
    if let Some(k) = out[y].as_float() {
        return match inst.op {
            // x + -0 => x and x - +0 => x. The other zero would turn -0 positive.
            Op::FAdd if k == 0.0 && k.is_sign_negative() => Some(x),
            Op::FSub if k == 0.0 && k.is_sign_positive() => Some(x),
            Op::FMul | Op::FDiv if k == 1.0 => Some(x),
            Op::FMul | Op::FDiv if k == -1.0 => Some(out.op(Op::FNeg, &[x])),
            // x / 2^n => x * 2^-n: both round the same exact quotient.
            Op::FDiv if k.to_bits() << 12 == 0 && is_normal(&out[y]) => {
                let reciprocal = out.float(inst.ty, k.recip());
                is_normal(&out[reciprocal]).then(|| out.op(Op::FMul, &[x, reciprocal]))
            }
            _ => None,
        };
    }
    // IEEE defines x - y as x + -y, and the sign of a product or quotient by the operands' signs.
    match (inst.op, under(out, Op::FNeg, x), under(out, Op::FNeg, y)) {
        (Op::FAdd, _, Some(y)) => Some(out.op(Op::FSub, &[x, y])),
        (Op::FAdd, Some(x), _) => Some(out.op(Op::FSub, &[y, x])),
        (Op::FSub, _, Some(y)) => Some(out.op(Op::FAdd, &[x, y])),
        (Op::FMul | Op::FDiv, Some(x), Some(y)) => Some(out.op(inst.op, &[x, y])),
        _ => None,
    }
}

/// Rules on sign bits and truth values, which know no special operands.
fn unary(out: &mut Builder, inst: Inst) -> Option<Value> {
    let inner = out[inst.args[0]];
    match (inst.op, inner.op) {
        (Op::FNeg, Op::FNeg) | (Op::Not, Op::Not) => Some(inner.args[0]),
        (Op::FAbs, Op::FAbs) => Some(inst.args[0]),
        (Op::FAbs, Op::FNeg) => Some(out.op(Op::FAbs, &[inner.args[0]])),
        _ => None,
    }
}

/// min(x, k) => x < k ? x : k, and so for max. A NaN fails the test and so is ignored.
fn bound(out: &mut Builder, inst: Inst) -> Option<Value> {
    let [x, k, _] = inst.args;
    let limit = out[k].as_float().filter(|limit| !limit.is_nan())?;
    // Of two zeros x must win where k has the sign that loses.
    let x_wins_ties = limit == 0.0 && limit.is_sign_positive() == (inst.op == Op::FMin);
    let test = if x_wins_ties { Op::FLe } else { Op::FLt };
    let x_wins = out.op(test, &if inst.op == Op::FMin { [x, k] } else { [k, x] });
    Some(out.op(Op::Select, &[x_wins, x, k]))
}

/// Compares x with a threshold instead of sqrt(x) with a constant. A correctly rounded root never
/// decreases, so one threshold gives exactly the same answers. A NaN fails either test.
fn compared_root(out: &mut Builder, inst: Inst) -> Option<Value> {
    let [left, right, _] = inst.args;
    let root_is_left = out[left].op == Op::Sqrt;
    let (root, constant) = if root_is_left { (left, right) } else { (right, left) };
    let x = under(out, Op::Sqrt, root)?;
    let k = out[constant].as_f64().filter(|k| (1e-150..1e150).contains(k))?;
    // Below zero the root is NaN and fails the test, which `x <= threshold` would pass.
    if root_is_left && !is_never_negative(out, x, 4) {
        return None;
    }
    let largest_root = if root_is_left == (inst.op == Op::FLe) { k } else { k.next_down() };
    let mut threshold = (largest_root * largest_root).next_down();
    while threshold.next_up().sqrt() <= largest_root {
        threshold = threshold.next_up();
    }
    let threshold = out.f64(threshold);
    Some(if root_is_left {
        out.op(Op::FLe, &[x, threshold])
    } else {
        out.op(Op::FLt, &[threshold, x])
    })
}

/// Whether `value < 0` is certainly false, as seen within `depth` operations.
pub fn is_never_negative(func: &Func, value: Value, depth: u32) -> bool {
    let inst = func[value];
    let [a, b, _] = inst.args;
    let both = || depth > 0 && [a, b].iter().all(|&part| is_never_negative(func, part, depth - 1));
    match inst.op {
        Op::FAbs | Op::Sqrt => true,
        Op::FMul => a == b || both(),
        Op::FAdd => both(),
        Op::Fma => a == b && depth > 0 && is_never_negative(func, inst.args[2], depth - 1),
        Op::FDiv => func[b].as_f64().is_some_and(|k| k > 0.0) && both(),
        _ => inst.as_f64().is_some_and(|k| k >= 0.0),
    }
}

/// Rules that hold modulo any power of two.
fn integer(out: &mut Builder, inst: Inst) -> Option<Value> {
    let [x, k, _] = inst.args;
    match (inst.op, out[k].bits()?) {
        (Op::Add | Op::Sub, 0) | (Op::Mul, 1) => Some(x),
        (Op::Mul, 0) => Some(k),
        (Op::Mul, k) if k.is_power_of_two() => {
            Some(out.with_constant(Op::Shl, x, k.ilog2().into()))
        }
        _ => None,
    }
}

/// A read of a short table becomes a lookup, which some machines do within registers.
fn small_table(out: &mut Builder, inst: Inst) -> Option<Value> {
    const MOST_ENTRIES: usize = 64;
    let base = out[inst.args[0]];
    let table = (base.op == Op::Table).then(|| &out.tables[base.imm() as usize])?;
    let mut entries = (table.len() <= MOST_ENTRIES).then(|| table.to_vec())?;
    entries.resize(entries.len().next_power_of_two(), 0);
    Some(out.lookup(inst.ty.elem, entries.into(), inst.args[1]))
}

fn logic(out: &mut Builder, inst: Inst) -> Option<Value> {
    let [x, y, _] = inst.args;
    let (neutral, absorbing) =
        if inst.op == Op::And { (inst.ty.elem.ones(), 0) } else { (0, inst.ty.elem.ones()) };
    match out[y].bits() {
        Some(bits) if bits == neutral => Some(x),
        Some(bits) if bits == absorbing => Some(y),
        _ => (x == y).then_some(x),
    }
}

fn select(out: &mut Builder, inst: Inst) -> Option<Value> {
    let [mask, x, y] = inst.args;
    if x == y || out[y].op == Op::Undef {
        return Some(x);
    }
    if out[x].op == Op::Undef {
        return Some(y);
    }
    if let Some(opposite) = under(out, Op::Not, mask) {
        return Some(out.op(Op::Select, &[opposite, y, x]));
    }
    // On truth values, a constant arm makes a select an `and` or an `or`.
    match (inst.ty.elem, out[x].bits(), out[y].bits()) {
        (Elem::Mask, Some(1), Some(0)) => Some(mask),
        (Elem::Mask, Some(0), Some(1)) => Some(out.op(Op::Not, &[mask])),
        (Elem::Mask, Some(1), _) => Some(out.op(Op::Or, &[mask, y])),
        (Elem::Mask, _, Some(0)) => Some(out.op(Op::And, &[mask, x])),
        _ => None,
    }
}

/// pow(x, 2) => x * x, which is how our `pow` is defined there.
fn square(out: &mut Builder, inst: Inst) -> Option<Value> {
    let [x, y, _] = inst.args;
    let is_square = inst.math_fn() == Some(MathFn::Pow) && out[y].as_float() == Some(2.0);
    is_square.then(|| out.op(Op::FMul, &[x, x]))
}
