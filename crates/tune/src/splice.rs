//! What the rewrites share: whole functions as parts of others, and running one.
#![allow(unsafe_code)]

use crate::Columns;
use oribi_ir::{Builder, Func, Inst, Module, Op, Value};
use oribi_opt::{PASSES, Settings, run_passes};
use oribi_runtime::{Error, Program};

/// A function of the module with its calls inlined, and no other change.
pub fn inlined(module: &Module, function: usize) -> Func {
    run_passes(&PASSES[..1], module, function, &Settings::default())
}

/// A builder with the parameters and the local cells of `func`, and the values of those parameters.
pub fn begin_like(func: &Func) -> (Builder, Vec<Value>) {
    let mut out = Builder::new(func.params.clone());
    out.locals(func.locals);
    let params = (0..func.params.len()).map(|number| out.param(number)).collect();
    (out, params)
}

/// Appends `body` on these arguments, and gives its outputs. `write` appends each instruction, which it
/// gets with its old name.
pub fn splice(
    out: &mut Builder,
    body: &Func,
    args: &[Value],
    mut write: impl FnMut(&mut Builder, Value, Inst) -> Value,
) -> Vec<Value> {
    let (mut renamed, mut outputs) = (Vec::<Value>::new(), Vec::new());
    for (old, inst) in body.iter() {
        let inst = out.adopt(body, inst.map_operands(|operand| renamed[operand.index()]));
        match inst.op {
            Op::Param => renamed.push(args[inst.imm() as usize]),
            Op::Output => outputs.push(inst.args[0]),
            _ => renamed.push(write(out, old, inst)),
        }
    }
    outputs
}

pub fn unchanged(out: &mut Builder, _: Value, inst: Inst) -> Value {
    out.push(inst)
}

/// Closes a conditional whose arms gave these values.
pub fn merge(out: &mut Builder, first: &[Value], second: &[Value]) -> Vec<Value> {
    out.op(Op::End, &[]);
    first.iter().zip(second).map(|(&a, &b)| out.op(Op::Phi, &[a, b])).collect()
}

/// The outputs at `points` points, and whether all went well.
pub fn run(
    program: &Program,
    points: usize,
    inputs: &[&[f64]],
    outputs: usize,
) -> (Columns, Result<(), Error>) {
    let mut columns = vec![vec![f64::NAN; points]; outputs];
    let sources: Vec<_> = inputs.iter().map(|column| column[..points].as_ptr()).collect();
    let targets: Vec<_> = columns.iter_mut().map(|column| column.as_mut_ptr()).collect();
    // SAFETY: every array has `points` elements, and is borrowed for this call.
    let outcome = unsafe { program.run(points, &sources, &targets) };
    (columns, outcome)
}

/// Points given one by one, as columns.
pub fn transposed(points: &[Vec<f64>], width: usize) -> Columns {
    (0..width).map(|column| points.iter().map(|point| point[column]).collect()).collect()
}

pub fn borrowed(columns: &Columns) -> Vec<&[f64]> {
    columns.iter().map(Vec::as_slice).collect()
}
