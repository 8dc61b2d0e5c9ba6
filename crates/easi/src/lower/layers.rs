//! A `!LayeredModel`: one search, and then a look-up in a table for each output.

use super::Lowering;
use crate::component::{LayerRule, Layers};
use oribi_ir::{Builder, Elem, Op, Type, Value};
use oribi_lang::Span;
use oribi_lang::array::{Elements, search};

impl Lowering<'_> {
    #[inline(never)]
    pub(super) fn layers(&mut self, layers: &Layers, span: Span, u: Value) -> Vec<Value> {
        let is_number = self.b.op(Op::FEq, &[u, u]);
        self.require(is_number, span, "no layer accepts the point, whose position is NaN");
        let (b, nodes) = (&mut self.b, &layers.nodes);

        // A layer holds its upper node, so layers are numbered from the top, by the nodes at or above `u`.
        let depths = nodes.iter().rev().map(|(position, _)| -position);
        let knots: Vec<_> =
            [f64::NEG_INFINITY].into_iter().chain(depths).map(f64::to_bits).collect();
        let (count, depth) = (b.constant(Type::I64, knots.len() as u64), b.op(Op::FNeg, &[u]));
        let layer = search(b, Elements::Constant(&knots), count, depth);

        // Beyond the ends the slope is zero, which an infinite position must not turn into NaN.
        let size = b.op(Op::FAbs, &[u]);
        let is_finite = b.with_constant(Op::FLt, size, f64::INFINITY.to_bits());
        let zero = b.f64(0.0);
        let u = b.op(Op::Select, &[is_finite, u, zero]);

        let output = |output| {
            let lines = (0..knots.len()).map(|layer| line(layers, layer, output));
            let (offsets, slopes): (Vec<_>, Vec<_>) = lines.unzip();
            let offset = look_up(b, offsets, layer);
            if slopes.iter().all(|&slope| slope == 0.0) {
                return offset;
            }
            let slope = look_up(b, slopes, layer);
            let rise = b.op(Op::FMul, &[slope, u]);
            b.op(Op::FAdd, &[offset, rise])
        };
        (0..nodes[0].1.len()).map(output).collect()
    }
}

/// The offset and the slope of an output in a layer, rounded as easi rounds them.
fn line(Layers { rule, nodes, .. }: &Layers, layer: usize, output: usize) -> (f64, f64) {
    let node = |index: usize| nodes.get(index).map(|(position, row)| (*position, row[output]));
    let above = nodes.len() - layer;
    match (node(above.wrapping_sub(1)), node(above), rule) {
        (Some((u0, p0)), Some((u1, p1)), LayerRule::Linear) => {
            ((-u1 * p0 + u0 * p1) / (u0 - u1), (p0 - p1) / (u0 - u1))
        }
        (Some((_, value)), _, LayerRule::Lower) | (_, Some((_, value)), _) => (value, 0.0),
        (Some((_, value)), None, _) => (value, 0.0),
        (None, None, _) => unreachable!("there is a node"),
    }
}

fn look_up(b: &mut Builder, entries: Vec<f64>, index: Value) -> Value {
    let mut bits: Vec<_> = entries.iter().map(|entry| entry.to_bits()).collect();
    if bits.iter().all(|&each| each == bits[0]) {
        return b.f64(entries[0]);
    }
    bits.resize(bits.len().next_power_of_two(), 0);
    b.lookup(Elem::F64, bits.into(), index)
}
