//! From a coordinate to a cell and a fraction of it.

use super::{Dialect, bind};
use crate::Axis;
use oribi_ir::{Bound, Builder, Op, Type, Value};
use std::sync::Arc;

/// Up to this many coordinates are a table of the function, which may stay in registers.
const INLINE_TABLE: usize = 32;

/// How to find places on one axis.
pub struct Ruler {
    nodes: usize,
    first: f64,
    step: f64,
    ends: (f64, f64),
    dialect: Dialect,
    uneven: Option<Search>,
}

/// On an uneven axis, the evened axis gives a guess and a binary search mends it: in one step if the
/// coordinates were merely rounded.
struct Search {
    /// The coordinates, negated if they fall, with one more before them and enough after them.
    table: Arc<Vec<u64>>,
    slot: Option<u32>,
    /// The cell lies among `window` cells from the guess plus `least_offset` on.
    least_offset: f64,
    window: usize,
}

pub struct Place {
    pub nodes: usize,
    /// A whole number below `nodes`, whatever the coordinate was.
    pub cell: Value,
    /// From 0 up to 1, and 0 in the last node's cell.
    pub fraction: Value,
    /// On an uneven axis, the widths of the previous cell, of this one and of the next.
    pub widths: Option<[Value; 3]>,
}

impl Ruler {
    pub fn new(axis: &Axis, dialect: Dialect, bindings: &mut Vec<Bound>) -> Ruler {
        Ruler {
            nodes: axis.coordinates().len(),
            first: axis.coordinates()[0],
            step: axis.step(),
            ends: axis.ends(),
            dialect,
            uneven: (!axis.is_even()).then(|| Search::new(axis, bindings)),
        }
    }

    pub fn place(&self, b: &mut Builder, x: Value) -> Place {
        let nodes = self.nodes;
        if nodes == 1 {
            let zero = b.f64(0.0);
            return Place { nodes, cell: zero, fraction: zero, widths: None };
        }
        // Clamping comes first, so that no arithmetic overflows.
        let x = clamp(b, x, self.ends);
        let distance = b.with_constant(Op::FSub, x, self.first.to_bits());
        let steps = match (self.dialect, &self.uneven) {
            (Dialect::Oribi, None) => b.with_constant(Op::FDiv, distance, self.step.to_bits()),
            _ => b.with_constant(Op::FMul, distance, self.step.recip().to_bits()),
        };
        let last = (nodes - 1) as f64;
        let Some(search) = &self.uneven else {
            let steps = at_most(b, steps, last);
            let cell = b.op(Op::Floor, &[steps]);
            return Place { nodes, cell, fraction: b.op(Op::FSub, &[steps, cell]), widths: None };
        };
        let guess = b.op(Op::Rint, &[steps]);
        let lowest = b.with_constant(Op::FAdd, guess, search.least_offset.to_bits());
        let lowest = clamp(b, lowest, (0.0, last));
        let x = if self.step < 0.0 { b.op(Op::FNeg, &[x]) } else { x };
        search.place(b, x, lowest, nodes)
    }
}

impl Search {
    fn new(axis: &Axis, bindings: &mut Vec<Bound>) -> Search {
        /// In cells. It covers any rounding of the guess.
        const SLACK: f64 = 1e-3;
        let (nodes, step) = (axis.coordinates(), axis.step());
        // The guess at node `i` bounds the guesses in cell `i` from below, and in the one before from above.
        let (mut least, mut most) = (0.0f64, 0.0f64);
        for (node, x) in nodes.iter().enumerate() {
            let offset = node as f64 - (x - nodes[0]) / step;
            least = least.min((offset - SLACK).round() - 1.0);
            most = most.max((offset + SLACK).round());
        }
        let window = ((most - least) as usize + 1).min(nodes.len()).next_power_of_two();

        let rising = |node: usize| nodes[node] * step.signum();
        let beyond = |cells: usize| rising(nodes.len() - 1) + cells as f64 * reach(axis);
        let table = [rising(0) - reach(axis)].into_iter().chain((0..nodes.len()).map(rising));
        let table: Arc<Vec<u64>> =
            Arc::new(table.chain((1..=window).map(beyond)).map(f64::to_bits).collect());
        let slot =
            (table.len() > INLINE_TABLE).then(|| bind(bindings, Bound::Words(table.clone())));
        Search { table, slot, least_offset: least, window }
    }

    fn place(&self, b: &mut Builder, x: Value, lowest: Value, nodes: usize) -> Place {
        let table = match self.slot {
            Some(slot) => b.binding(Type::ADDR, slot),
            None => b.table_address(self.table.to_vec().into()),
        };
        let entry = |b: &mut Builder, cell: Value, ahead: usize| {
            let index = b.with_constant(Op::Add, cell, ahead as u64);
            b.typed(Op::Read, Type::F64, &[table, index])
        };
        let mut cell = b.op(Op::ToInt, &[lowest]);
        for stride in (0..self.window.ilog2()).rev().map(|power| 1 << power) {
            let node = entry(b, cell, stride + 1);
            let has_passed = b.op(Op::FLe, &[node, x]);
            let further = b.with_constant(Op::Add, cell, stride as u64);
            cell = b.op(Op::Select, &[has_passed, further, cell]);
        }
        let around = [0, 1, 2, 3].map(|ahead| entry(b, cell, ahead));
        let widths = [0, 1, 2].map(|i| b.op(Op::FSub, &[around[i + 1], around[i]]));
        let distance = b.op(Op::FSub, &[x, around[1]]);
        let fraction = b.op(Op::FDiv, &[distance, widths[1]]);
        Place { nodes, cell: b.op(Op::ToFloat, &[cell]), fraction, widths: Some(widths) }
    }
}

/// A distance that no coordinate absorbs when it is added.
fn reach(axis: &Axis) -> f64 {
    let (low, high) = axis.ends();
    low.abs().max(high.abs())
}

fn at_most(b: &mut Builder, x: Value, high: f64) -> Value {
    let high = b.f64(high);
    let is_below = b.op(Op::FLt, &[x, high]);
    b.op(Op::Select, &[is_below, x, high])
}

/// A NaN becomes `low`.
fn clamp(b: &mut Builder, x: Value, (low, high): (f64, f64)) -> Value {
    let low = b.f64(low);
    let is_above = b.op(Op::FLt, &[low, x]);
    let x = b.op(Op::Select, &[is_above, x, low]);
    at_most(b, x, high)
}
