//! Turns the point form into the loop over all points.
//!
//! Each turn of the loop handles several vectors, and every operation is written once for each of
//! these *copies* in a row, so that their latencies overlap. Values that are the same at all points
//! stay scalar. A branch on which lanes may disagree runs both arms and selects, but skips a costly
//! arm that no lane takes. All inputs are read before any output is written, so an output array may
//! be an input array.

mod arrays;
mod calls;
mod emitter;
mod faults;
mod loops;
mod masks;
mod plan;
mod regions;
mod rows;
mod runs;
mod shape;

pub use shape::{Shape, Traversal, interleaving};

use crate::abi::BatchParam;
use emitter::Emitter;
use oribi_ir::{Func, Op, Value};

const POINT_BYTES: u64 = 8;

/// The vector form of a lowered function. It takes the [`BatchParam`]s and has no result.
pub fn vectorise(func: &Func, shape: Shape) -> Func {
    let mut emitter = Emitter::new(func, shape);
    let per_point = emitter.plan.uniform_prefix(func);
    emitter.write(Value(0)..per_point);

    let start = emitter.out.param(BatchParam::Start as usize);
    let end = emitter.out.param(BatchParam::End as usize);
    emitter.marker(Op::Loop, &[]);
    emitter.offset = emitter.out.op(Op::Carry, &[start]);
    let has_points = emitter.out.op(Op::Lt, &[emitter.offset, end]);
    emitter.marker(Op::While, &[has_points]);

    emitter.mask_past_end();
    emitter.clear_poison();
    emitter.write(per_point..Value((func.insts.len() - func.outputs().len()) as u32));
    emitter.store_outputs();

    let next =
        emitter.out.with_constant(Op::Add, emitter.offset, shape.points() as u64 * POINT_BYTES);
    emitter.out.op(Op::Next, &[emitter.offset, next]);
    emitter.marker(Op::Repeat, &[]);
    emitter.restore_host();
    crate::verified("vectorise", emitter.out.finish(&[]))
}
