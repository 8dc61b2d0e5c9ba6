//! Turns the point form into the loop over all points.
//!
//! Each turn of the loop handles several vectors, and every operation is written once for each of
//! these *copies* in a row, so that their latencies overlap. Values that are the same at all points
//! stay scalar. A branch on which lanes may disagree runs both arms and selects, but skips a costly
//! arm that no lane takes. All inputs are read before any output is written, so an output array may
//! be an input array.

mod call;
mod emitter;
mod plan;
mod regions;

pub use plan::interleaving;

use emitter::Emitter;
use oribi_ir::{Builder, Func, Op, Type};

const MAX_COPIES: usize = 4;
const POINT_BYTES: u64 = 8;

/// The parameters of the vector form, all addresses or counts of bytes.
#[derive(Clone, Copy)]
pub enum BatchParam {
    /// The offset into every array of the first point to compute.
    Start,
    /// The offset after the last point.
    End,
    /// One pointer for each parameter of the point form.
    Inputs,
    /// One pointer for each output.
    Outputs,
    /// The 64-bit slots that `binding` reads.
    Bindings,
    /// The record in which one call reports a fault.
    Status,
}

impl BatchParam {
    pub const COUNT: usize = BatchParam::Status as usize + 1;
}

/// How the loop reads and writes the arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traversal {
    /// Any number of points: lanes past the end touch no memory.
    Masked,
    /// A multiple of [`Shape::points`].
    Whole,
    /// As `Whole`, with outputs that are aligned to a vector and bypass the caches.
    Streaming,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub lanes: u8,
    /// The vectors in one turn of the loop: 1 to 4.
    pub copies: u8,
    pub traversal: Traversal,
}

impl Shape {
    /// The points in one turn of the loop.
    pub fn points(&self) -> usize {
        usize::from(self.lanes) * usize::from(self.copies)
    }
}

/// The vector form of an optimised function. It takes the [`BatchParam`]s and has no result.
pub fn vectorise(func: &Func, shape: Shape) -> Func {
    let mut out = Builder::from(Func {
        params: vec![Type::ADDR; BatchParam::COUNT],
        insts: Vec::with_capacity(64 + func.insts.len() * (1 + usize::from(shape.copies))),
        tables: func.tables.clone(),
        ..Func::default()
    });
    let host_state = out.op(Op::EnterFp, &[]);
    let start = out.param(BatchParam::Start as usize);
    let end = out.param(BatchParam::End as usize);
    out.while_loop(
        [start],
        |out, [offset]| out.op(Op::Lt, &[offset, end]),
        |out, [offset]| {
            Emitter::new(func, shape, out, offset).turn();
            [out.with_constant(Op::Add, offset, shape.points() as u64 * POINT_BYTES)]
        },
    );
    if shape.traversal == Traversal::Streaming {
        out.op(Op::Fence, &[]);
    }
    out.op(Op::LeaveFp, &[host_state]);
    crate::verified("vectorise", out.finish(&[]))
}
