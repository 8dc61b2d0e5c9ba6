//! Turns the point form into a plain C function: bindings become constants, arrays become memory, and
//! a fault is reported at once and returns NaN.

use crate::abi::{FIRST_RESULT_ROW, MASK_ROW};
use crate::rewrite::{contains, rewrite};
use oribi_ir::{Builder, Callee, Func, Hint, Op, Type, Value};

/// What a scalar entry is tied to.
#[derive(Clone, Copy, Default)]
pub struct ScalarHost<'a> {
    pub bindings: &'a [u64],
    /// The first argument of the two functions.
    pub context: u64,
    /// The address of a [`Serve`](crate::abi::Serve).
    pub serve: u64,
    /// The address of a C function that takes the context and the number of a fault, or zero.
    pub report: u64,
}

pub fn scalarise(func: Func, host: &ScalarHost) -> Func {
    let is_abstract =
        |op| matches!(op, Op::Binding | Op::Read | Op::StoreLocal | Op::Fault | Op::Abort);
    if !contains(&func, is_abstract)
        && func.callees.iter().all(|callee| matches!(callee, Callee::Library(_)))
    {
        return func;
    }
    // Scratch memory holds the local cells, and then the rows of a service.
    let first_row = func.locals as usize;
    let mut args = Vec::new();
    rewrite(func, |out, _, inst| {
        let [a, b, _] = inst.args;
        let local = |out: &mut Builder| {
            let first = scratch_word(out, inst.imm() as usize, first_row);
            element(out, first, a)
        };
        match inst.op {
            Op::Binding => out.constant(inst.ty, host.bindings[inst.imm() as usize]),
            Op::Read | Op::LoadLocal => {
                let address = if inst.op == Op::Read { element(out, a, b) } else { local(out) };
                out.typed(Op::Load, inst.ty, &[address])
            }
            Op::StoreLocal => {
                let address = local(out);
                out.op(Op::Store, &[address, b])
            }
            Op::Fault | Op::Abort => {
                if host.report != 0 {
                    let words = [host.report, host.context, inst.imm().into()];
                    let words = words.map(|word| out.constant(Type::ADDR, word));
                    out.call(Callee::Indirect, Type::ADDR, &words);
                }
                let goes_on = out.mask(false);
                exit_unless(out, goes_on)
            }
            Op::Arg => {
                args.push(a);
                a
            }
            Op::Call => match (out.callees[inst.imm() as usize], std::mem::take(&mut args)) {
                (Callee::Bound { slot, results }, args) => {
                    serve(out, host, first_row, slot, results as usize, &args)
                }
                (callee, args) => out.call(callee, inst.ty, &args),
            },
            Op::Result => load_result(out, first_row, inst.imm() as usize),
            _ => out.push(inst),
        }
    })
}

/// The address of word `number` of scratch memory that has at least `words` words.
fn scratch_word(out: &mut Builder, number: usize, words: usize) -> Value {
    let scratch = out.scratch(8 * words.max(number + 1) as u32);
    out.with_constant(Op::Add, scratch, 8 * number as u64)
}

/// The address of the 64-bit element at an i64 index.
pub fn element(out: &mut Builder, base: Value, index: Value) -> Value {
    if let Some(index) = out[index].bits() {
        return out.with_constant(Op::Add, base, index.wrapping_mul(8));
    }
    let index = out.bitcast(oribi_ir::Elem::Addr, index);
    let offset = out.with_constant(Op::Shl, index, 3);
    out.op(Op::Add, &[base, offset])
}

fn exit_unless(out: &mut Builder, goes_on: Value) -> Value {
    out.begin_if(goes_on, Hint::Likely);
    out.op(Op::Else, &[]);
    let nan = out.f64(f64::NAN);
    out.op(Op::Exit, &[nan]);
    out.op(Op::End, &[])
}

fn serve(
    out: &mut Builder,
    host: &ScalarHost,
    first_row: usize,
    slot: u32,
    results: usize,
    args: &[Value],
) -> Value {
    let active = out.constant(Type::ADDR, 1);
    for (row, &value) in (FIRST_RESULT_ROW + results..).zip(args).chain([(MASK_ROW, &active)]) {
        let address = scratch_word(out, first_row + row, 0);
        out.op(Op::Store, &[address, value]);
    }
    let rows = scratch_word(out, first_row, first_row + FIRST_RESULT_ROW + results);
    let words = [host.serve, host.context, slot.into(), 1, results as u64, args.len() as u64];
    let [serve, context, slot, points, result_rows, arg_rows] =
        words.map(|word| out.constant(Type::ADDR, word));
    let failure = out.call(
        Callee::Indirect,
        Type::ADDR,
        &[serve, context, slot, rows, points, result_rows, arg_rows],
    );
    let succeeded = out.with_constant(Op::Eq, failure, 0);
    exit_unless(out, succeeded);
    load_result(out, first_row, 0)
}

fn load_result(out: &mut Builder, first_row: usize, number: usize) -> Value {
    let address = scratch_word(out, first_row + FIRST_RESULT_ROW + number, 0);
    out.typed(Op::Load, Type::F64, &[address])
}
