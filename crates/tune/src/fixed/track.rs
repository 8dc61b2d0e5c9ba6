//! Observes every value of a function at sample points.

use super::Interval;
use crate::splice::{begin_like, borrowed, run, splice, transposed};
use crate::{Columns, Result};
use oribi_ir::{Bound, Func, Inst, Module, Op, Type, Value};
use oribi_runtime::{Config, Program};
use std::collections::BTreeSet;

/// Other points than the sampled ones may lie this share of a range's width outside it.
const MARGIN: f64 = 1.0 / 16.0;
const BLOCK_POINTS: usize = 1024;

/// The range of each value at these points, and a little more.
pub fn observed_ranges(
    func: &Func,
    bindings: &[Bound],
    points: &[Vec<f64>],
) -> Result<Vec<Option<Interval>>> {
    if points.iter().any(|point| point.len() != func.params.len()) {
        return Err("a tracked point has the wrong number of inputs".to_owned());
    }
    let inputs = transposed(points, func.params.len());
    let values = Tracker::new(func, bindings)?.values(points.len(), &borrowed(&inputs));
    let range = |column: Vec<f64>| {
        Interval::around(column).map(|range| range.widened(MARGIN * (range.high - range.low)))
    };
    Ok(values.into_iter().map(range).collect())
}

/// The few points at which some value is least or greatest. They stand for the whole sample in a
/// tuning file, whichever way a later compiler numbers the values.
pub fn extreme_points(func: &Func, bindings: &[Bound], inputs: &[&[f64]]) -> Result<Vec<Vec<f64>>> {
    let (tracker, count) = (Tracker::new(func, bindings)?, inputs.first().map_or(0, |it| it.len()));
    // For each value and each direction, the record so far and its point.
    let mut records = vec![[(f64::NEG_INFINITY, 0); 2]; func.insts.len()];
    for first in (0..count).step_by(BLOCK_POINTS) {
        let block: Vec<&[f64]> = inputs.iter().map(|column| &column[first..]).collect();
        let values = tracker.values(BLOCK_POINTS.min(count - first), &block);
        for (records, column) in records.iter_mut().zip(values) {
            for (point, value) in (first..).zip(column).filter(|(_, value)| value.is_finite()) {
                for (record, value) in records.iter_mut().zip([value, -value]) {
                    *record = if value > record.0 { (value, point) } else { *record };
                }
            }
        }
    }
    let held = records.iter().flatten().filter(|record| record.0.is_finite());
    let points: BTreeSet<usize> = held.map(|record| record.1).collect();
    Ok(points.into_iter().map(|point| inputs.iter().map(|it| it[point]).collect()).collect())
}

/// Has an output for each instruction, which is NaN unless the point computed a double there.
struct Tracker {
    program: Program,
    outputs: usize,
}

impl Tracker {
    fn new(func: &Func, bindings: &[Bound]) -> Result<Tracker> {
        let (mut out, params) = begin_like(func);
        let first = out.locals(func.insts.len() as u32);
        let (zero, nan) = (out.constant(Type::I64, 0), out.f64(f64::NAN));
        let store = |cell: Value, value| {
            Inst::new(Op::StoreLocal, Type::VOID, &[zero, value]).with_imm(first + cell.0)
        };
        for (old, inst) in func.iter() {
            out.push(store(
                old,
                if inst.op == Op::Param { params[inst.imm() as usize] } else { nan },
            ));
        }
        // Stores must not come between the phis of a conditional.
        let mut pending = Vec::new();
        splice(&mut out, func, &params, |out, old, inst| {
            let new = out.push(inst);
            pending.extend((inst.ty == Type::F64).then(|| store(old, new)));
            if func[Value(old.0 + 1)].op != Op::Phi {
                pending.drain(..).for_each(|store| _ = out.push(store));
            }
            new
        });
        let load = |cell| out.push(Inst::new(Op::LoadLocal, Type::F64, &[zero]).with_imm(cell));
        let results: Vec<Value> = (first..).take(func.insts.len()).map(load).collect();
        let module = Module { funcs: vec![out.finish(&results)], bindings: bindings.to_vec() };
        let program = Program::new(&module, 0, &Config::default()).map_err(|it| it.to_string())?;
        Ok(Tracker { program, outputs: results.len() })
    }

    fn values(&self, points: usize, inputs: &[&[f64]]) -> Columns {
        // The function has no effect, and so cannot fail.
        run(&self.program, points, inputs, self.outputs).0
    }
}
