//! Fixed-point arithmetic on vectors of integers.
//!
//! ```text
//! results, within = the function on integers
//! if within { results } else { the function as it was }      ; a rare arm
//! ```
//!
//! Every value with a known range gets the format that just holds it. A range follows from those of
//! the operands, and then nothing can overflow. Or else it was declared or observed, and then each
//! point is checked against it. Operations with no integer form convert at their edges.

mod convert;
mod ranges;
mod track;

pub use ranges::Interval;
pub use track::{extreme_points, observed_ranges};

use crate::Result;
use crate::splice::{begin_like, merge, splice, unchanged};
use oribi_ir::{Func, Hint, Module, Op, Type};
use oribi_opt::Settings;
use ranges::Plan;

/// Tracking makes an output of each value.
const MAX_INSTRUCTIONS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Bits32 = 32,
    Bits64 = 64,
}

impl Word {
    fn ty(self) -> Type {
        if self == Word::Bits32 { Type::I32 } else { Type::I64 }
    }

    /// The bits of a value's magnitude. One more is the sign, and one is left for rounding.
    fn precision(self) -> i32 {
        self as i32 - 2
    }
}

/// The function as the other steps need it. A point may run twice, so it must have no effect.
pub fn prepare(module: &Module, function: usize) -> Result<Func> {
    let func = oribi_opt::optimise(module, function, &Settings::default());
    let is_plain = |op: Op| op == Op::Output || !op.has_effect() && op != Op::Loop;
    if !func.insts.iter().all(|inst| is_plain(inst.op)) {
        return Err(
            "fixed point needs a function without long loops, arrays or host functions".into()
        );
    }
    if func.insts.len() > MAX_INSTRUCTIONS {
        return Err(format!("fixed point needs a function of up to {MAX_INSTRUCTIONS} operations"));
    }
    Ok(func)
}

/// `func` in fixed point. `assumed` holds what was declared or observed of each value.
pub fn rewrite(func: &Func, assumed: &[Option<Interval>], word: Word) -> Func {
    let (mut out, params) = begin_like(func);
    let (fast, within) = convert::convert(&mut out, func, &Plan::new(func, assumed, word));
    out.begin_if(within, Hint::Likely);
    out.op(Op::Else, &[]);
    let full = splice(&mut out, func, &params, unchanged);
    let results = merge(&mut out, &fast, &full);
    out.finish(&results)
}

/// What the ranges of the parameters say of each value.
pub fn declared_ranges(func: &Func, params: &[Option<Interval>]) -> Vec<Option<Interval>> {
    let range = |inst: &oribi_ir::Inst| (inst.op == Op::Param).then(|| params[inst.imm() as usize]);
    func.insts.iter().map(|inst| range(inst).flatten()).collect()
}

/// A table of the formats, for people. Q3.28 has 3 bits before the point and 28 after it, and a sign.
pub fn report(func: &Func, assumed: &[Option<Interval>], word: Word, inputs: &[String]) -> String {
    let plan = Plan::new(func, assumed, word);
    let mut table = format!("{:<28} {:<10} range\n", "value", "format");
    for (value, inst) in func.iter().filter(|(_, inst)| inst.op != Op::Const) {
        let fact = plan.fact(value);
        let Some(range) = fact.range.filter(|_| fact.is_fixed || fact.is_wanted) else { continue };
        let operands: Vec<_> = inst.operands().iter().map(|it| format!("v{}", it.0)).collect();
        let what = match (inst.op, inst.math_fn()) {
            (Op::Param, _) => inputs[inst.imm() as usize].clone(),
            (op, math) => {
                format!("{} {}", math.map_or(op.name(), |it| it.name()), operands.join(", "))
            }
        };
        let fraction = plan.fraction(value);
        let (name, format) = (
            format!("v{} = {what}", value.0),
            format!("Q{}.{fraction}", word as i32 - 1 - fraction),
        );
        let check = if fact.is_checked { ", checked" } else { "" };
        table +=
            &format!("{name:<28} {format:<10} {:.3e} to {:.3e}{check}\n", range.low, range.high);
    }
    table
}
