//! Interpolation along one axis after another. It works on differences between nodes, so a constant
//! field stays exactly constant.

use super::place::Place;
use super::{Dialect, Interpolation};
use oribi_ir::{Builder, Op, Value};

/// How the nodes of a stencil combine along one axis.
pub struct Weights {
    /// One for each difference between neighbouring nodes.
    factors: Vec<Value>,
    /// Where this holds, the cell's first node counts alone.
    is_on_node: Option<Value>,
}

impl Weights {
    /// Also gives the cell whose stencil they weigh.
    pub fn new(
        b: &mut Builder,
        place: &Place,
        interpolation: Interpolation,
        dialect: Dialect,
    ) -> (Value, Weights) {
        let (mut cell, fraction) = (place.cell, place.fraction);
        let factors = match interpolation {
            _ if place.nodes == 1 => Vec::new(),
            Interpolation::Nearest => {
                let is_lower = b.with_constant(Op::FLt, fraction, 0.5f64.to_bits());
                let next = b.with_constant(Op::FAdd, cell, 1f64.to_bits());
                cell = b.op(Op::Select, &[is_lower, cell, next]);
                Vec::new()
            }
            Interpolation::Linear => vec![fraction],
            Interpolation::Cubic => cubic(b, place, dialect).into(),
        };
        let is_on_node = (dialect == Dialect::Oribi).then(|| b.with_constant(Op::FEq, fraction, 0));
        (cell, Weights { factors, is_on_node })
    }

    fn combine(&self, b: &mut Builder, nodes: &[Value]) -> Value {
        let first = nodes[(nodes.len() - 1) / 2];
        let sum = nodes.windows(2).zip(&self.factors).fold(first, |sum, (pair, &factor)| {
            let difference = b.op(Op::FSub, &[pair[1], pair[0]]);
            b.op(Op::Fma, &[factor, difference, sum])
        });
        self.is_on_node.map_or(sum, |is_on_node| b.op(Op::Select, &[is_on_node, first, sum]))
    }
}

/// Reduces a stencil, whose nodes run along axis 0 first, to one value.
pub fn interpolate(b: &mut Builder, weights: &[Weights], stencil: Vec<Value>) -> Value {
    let weights = weights.iter().filter(|weights| !weights.factors.is_empty());
    let reduce = |nodes: Vec<Value>, weights: &Weights| {
        nodes.chunks(weights.factors.len() + 1).map(|row| weights.combine(b, row)).collect()
    };
    weights.fold(stencil, reduce)[0]
}

/// The cubic blends two parabolas, through the cell's nodes and the one before or the one after. With
/// the fraction w, the differences d0, d1, d2 and the widths h0, h1, h2, it lies below the line by
///
/// ```text
/// w (1 - w) [ (1 - w) (d1 - d0 h1/h0) h1/(h0 + h1)  +  w (d2 h1/h2 - d1) h1/(h1 + h2) ]
/// ```
fn cubic(b: &mut Builder, place: &Place, dialect: Dialect) -> [Value; 3] {
    let (w, zero, one) = (place.fraction, b.f64(0.0), b.f64(1.0));
    let rest = b.op(Op::FSub, &[one, w]);
    let has_before = b.op(Op::FLt, &[zero, place.cell]);
    let has_after = b.with_constant(Op::FLt, place.cell, (place.nodes as f64 - 2.0).to_bits());
    let alone = if dialect == Dialect::Oribi { one } else { zero };
    let bulge = b.op(Op::FMul, &[w, rest]);

    // A parabola's factors of the cell's own difference and of its neighbour's.
    let mut parabola = |exists: Value, other_exists: Value, share: Value, side: usize| {
        let share = b.op(Op::Select, &[other_exists, share, alone]);
        let share = b.op(Op::Select, &[exists, share, zero]);
        let share = b.op(Op::FMul, &[bulge, share]);
        let Some(widths) = place.widths else {
            return [b.with_constant(Op::FMul, share, 0.5f64.to_bits()); 2];
        };
        let both = b.op(Op::FAdd, &[widths[side], widths[1]]);
        let [part, ratio] = [both, widths[side]].map(|width| b.op(Op::FDiv, &[widths[1], width]));
        let own = b.op(Op::FMul, &[share, part]);
        [own, b.op(Op::FMul, &[own, ratio])]
    };
    let [own_before, before] = parabola(has_before, has_after, rest, 0);
    let [own_after, after] = parabola(has_after, has_before, w, 2);
    let own = b.op(Op::FSub, &[own_after, own_before]);
    [before, b.op(Op::FAdd, &[w, own]), b.op(Op::FNeg, &[after])]
}
