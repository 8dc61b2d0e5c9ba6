//! `int NAME_batch(size_t n, const double *const *inputs, double *const *outputs)`, as IR. It checks
//! the arrays, shares the points between the two loops, and reads what they report.

use oribi_ir::{Builder, Callee, Func, Hint, Op, Type, Value};
use oribi_opt::abi::{NO_REPORT, Status};
use std::mem::offset_of;

/// What a batch entry returns.
#[derive(Clone, Copy)]
pub enum Outcome {
    Done = 0,
    /// Some points had a fault, and their outputs are NaN.
    Fault = 1,
    /// A loop passed its limit, and the outputs are incomplete.
    Aborted = 2,
    /// An output overlaps an input without being the same array. Nothing was written.
    Overlap = 3,
}

pub struct Loops {
    /// With its points in a turn, a power of two. Nothing if its frame would be too large.
    pub whole: Option<(Callee, usize)>,
    pub masked: Callee,
    /// How many reports of each kind they keep.
    pub lanes: usize,
}

const WORD: u64 = 8;

/// `func` is the point form that the loops were made from.
pub fn driver(func: &Func, loops: &Loops) -> Func {
    let mut builder = Builder::new(vec![Type::ADDR; 3]);
    let out = &mut builder;
    let [points, inputs, outputs] = [0, 1, 2].map(|number| out.param(number));
    let zero = out.constant(Type::ADDR, 0);
    // Without points, the pointers may be null.
    let has_points = out.op(Op::Lt, &[zero, points]);
    return_unless(out, has_points, Outcome::Done);
    let bytes = out.with_constant(Op::Shl, points, WORD.ilog2().into());
    for_words(out, outputs, func.outputs().len(), |out, output| {
        for_words(out, inputs, func.params.len(), |out, input| {
            refuse_overlap(out, input, output, bytes);
            refuse_overlap(out, output, input, bytes);
        });
    });

    let has = |op| func.insts.iter().any(|inst| inst.op == op);
    let reports = [
        (Op::Abort, offset_of!(Status, aborts), Outcome::Aborted),
        (Op::Fault, offset_of!(Status, faults), Outcome::Fault),
    ];
    let reports = reports.into_iter().filter(|&(op, ..)| has(op));
    let status = out.scratch(size_of::<Status>() as u32);
    let no_report = out.constant(Type::ADDR, NO_REPORT as u64);
    for (_, field, _) in reports.clone() {
        for lane in 0..loops.lanes as u64 {
            let address = out.with_constant(Op::Add, status, field as u64 + WORD * lane);
            out.op(Op::Store, &[address, no_report]);
        }
    }

    let run = |out: &mut Builder, callee, start, end| {
        let has_points = out.op(Op::Lt, &[start, end]);
        when(out, has_points, |out| {
            out.call(callee, Type::ADDR, &[start, end, inputs, outputs, zero, status]);
        });
    };
    let mut done = zero;
    if let Some((whole, turn)) = loops.whole {
        done = out.with_constant(Op::And, bytes, (WORD * turn as u64).wrapping_neg());
        run(out, whole, zero, done);
    }
    run(out, loops.masked, done, bytes);

    for (_, field, outcome) in reports {
        let first = out.with_constant(Op::Add, status, field as u64);
        for_words(out, first, loops.lanes, |out, report| {
            let is_clear = out.op(Op::Eq, &[report, no_report]);
            return_unless(out, is_clear, outcome);
        });
    }
    let done = out.constant(Type::ADDR, Outcome::Done as u64);
    builder.finish(&[done])
}

/// Returns if the array `later` starts inside the array `earlier`, after its start.
fn refuse_overlap(out: &mut Builder, earlier: Value, later: Value, bytes: Value) {
    let is_later = out.op(Op::Lt, &[earlier, later]);
    when(out, is_later, |out| {
        let distance = out.op(Op::Sub, &[later, earlier]);
        let is_inside = out.op(Op::Lt, &[distance, bytes]);
        let lie_apart = out.op(Op::Not, &[is_inside]);
        return_unless(out, lie_apart, Outcome::Overlap);
    });
}

/// A loop that hands `body` each of the `count` words at `first`.
fn for_words(
    out: &mut Builder,
    first: Value,
    count: usize,
    body: impl FnOnce(&mut Builder, Value),
) {
    let end = out.with_constant(Op::Add, first, WORD * count as u64);
    out.while_loop(
        [first],
        |out, [at]| out.op(Op::Lt, &[at, end]),
        |out, [at]| {
            let word = out.typed(Op::Load, Type::ADDR, &[at]);
            body(out, word);
            [out.with_constant(Op::Add, at, WORD)]
        },
    );
}

fn when(out: &mut Builder, condition: Value, body: impl FnOnce(&mut Builder)) {
    out.begin_if(condition, Hint::None);
    body(out);
    out.op(Op::Else, &[]);
    out.op(Op::End, &[]);
}

fn return_unless(out: &mut Builder, goes_on: Value, outcome: Outcome) {
    out.begin_if(goes_on, Hint::Likely);
    out.op(Op::Else, &[]);
    let outcome = out.constant(Type::ADDR, outcome as u64);
    out.op(Op::Exit, &[outcome]);
    out.op(Op::End, &[]);
}
