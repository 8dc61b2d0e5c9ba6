//! Checked indexing and look-ups in sorted tables, for any front end.
//!
//! Indices and lengths are i64, and lengths are the same at all points.

use oribi_ir::{Builder, Elem, Hint, Inst, Op, Type, Value};

/// Where the elements of an array are.
#[derive(Clone, Copy)]
pub enum Elements<'a> {
    /// Bit patterns. Each use copies them, so [`Elements::Memory`] with one `table_address` suits many uses.
    Constant(&'a [u64]),
    /// At this address.
    Memory(Value),
    /// In the point's own cells, from this one on.
    Cells(u32),
    /// A few values, at least one, among which an index selects.
    Values(&'a [Value]),
}

impl Elements<'_> {
    /// The element at an index that is known to be in range.
    pub fn get(self, b: &mut Builder, ty: Type, index: Value) -> Value {
        match self {
            Elements::Constant(entries) => {
                let address = b.table_address(entries.to_vec().into());
                b.typed(Op::Read, ty, &[address, index])
            }
            Elements::Memory(address) => b.typed(Op::Read, ty, &[address, index]),
            Elements::Cells(first) => {
                b.push(Inst::new(Op::LoadLocal, ty, &[index]).with_imm(first))
            }
            Elements::Values(values) => {
                (1..).zip(&values[1..]).fold(values[0], |others, (position, &value)| {
                    let is_named = b.with_constant(Op::Eq, index, position);
                    b.op(Op::Select, &[is_named, value, others])
                })
            }
        }
    }
}

/// Whether every index is in range, and if so the position in row-major order. Each dimension is an
/// index and a length, and there is at least one.
pub fn locate(b: &mut Builder, dimensions: &[[Value; 2]]) -> (Value, Value) {
    let is_within = |b: &mut Builder, [index, length]: [Value; 2]| {
        let minus_one = b.constant(Type::I64, u64::MAX);
        let bounds = [b.op(Op::Lt, &[minus_one, index]), b.op(Op::Lt, &[index, length])];
        b.op(Op::And, &bounds)
    };
    let first = (is_within(b, dimensions[0]), dimensions[0][0]);
    dimensions[1..].iter().fold(first, |(others, row), &[index, length]| {
        let (this, start) = (is_within(b, [index, length]), b.op(Op::Mul, &[row, length]));
        (b.op(Op::And, &[others, this]), b.op(Op::Add, &[start, index]))
    })
}

/// What `access` gives where `is_safe` holds. Elsewhere the point meets `fault`, and goes on with
/// NaN, or with zero for an integer. An access without a value, such as a store, is fine too.
pub fn guarded(
    b: &mut Builder,
    is_safe: Value,
    fault: u32,
    access: impl FnOnce(&mut Builder) -> Value,
) -> Value {
    b.begin_if(is_safe, Hint::Likely);
    let value = access(b);
    b.op(Op::Else, &[]);
    b.push(Inst::new(Op::Fault, Type::VOID, &[]).with_imm(fault));
    let ty = b[value].ty;
    if ty == Type::VOID {
        return b.op(Op::End, &[]);
    }
    let substitute = b.constant(ty, if ty.elem == Elem::F64 { f64::NAN.to_bits() } else { 0 });
    b.op(Op::End, &[]);
    b.op(Op::Phi, &[value, substitute])
}

/// The element at the indices of `dimensions`, or `fault` where one is out of range.
pub fn checked_get(
    b: &mut Builder,
    elements: Elements,
    ty: Type,
    dimensions: &[[Value; 2]],
    fault: u32,
) -> Value {
    let (is_within, position) = locate(b, dimensions);
    guarded(b, is_within, fault, |b| elements.get(b, ty, position))
}

/// The last index of the ascending `knots` whose knot is at most `x`, or zero if there is none, as
/// for a NaN. `length` is at least one. All points take the same logarithmic number of steps, and
/// stay in range even if the knots are not sorted.
pub fn search(b: &mut Builder, knots: Elements, length: Value, x: Value) -> Value {
    if let Elements::Constant(knots) = knots {
        return search_by_levels(b, knots, x);
    }
    let zero = b.constant(Type::I64, 0);
    let has_several = |b: &mut Builder, [_, count]: [Value; 2]| {
        let one = b.constant(Type::I64, 1);
        b.op(Op::Lt, &[one, count])
    };
    let halve = |b: &mut Builder, [first, count]: [Value; 2]| {
        let half = b.with_constant(Op::Shr, count, 1);
        let middle = b.op(Op::Add, &[first, half]);
        let knot = knots.get(b, Type::F64, middle);
        let is_passed = b.op(Op::FLe, &[knot, x]);
        [b.op(Op::Select, &[is_passed, middle, first]), b.op(Op::Sub, &[count, half])]
    };
    b.while_loop([zero, length], has_several, halve)[0]
}

/// Each level of the search tree gets a table of its own, so the upper ones fit in registers.
fn search_by_levels(b: &mut Builder, knots: &[u64], x: Value) -> Value {
    let mut node = b.constant(Type::I64, 0);
    let padded = knots.len().next_power_of_two();
    for stride in (0..padded.ilog2()).rev().map(|level| 1 << level) {
        // No `x` passes the NaNs that fill the tree.
        let knot_at = |index| knots.get(index).copied().unwrap_or(f64::NAN.to_bits());
        let level: Vec<_> = (stride..padded).step_by(2 * stride).map(knot_at).collect();
        let knot = Elements::Constant(&level).get(b, Type::F64, node);
        let is_passed = b.op(Op::FLe, &[knot, x]);
        let left = b.op(Op::Add, &[node, node]);
        let right = b.with_constant(Op::Add, left, 1);
        node = b.op(Op::Select, &[is_passed, right, left]);
    }
    node
}

/// The value of the knot that [`search`] finds, or NaN for a NaN. Both arrays have `length` elements.
pub fn piecewise_constant(
    b: &mut Builder,
    [knots, values]: [Elements; 2],
    length: Value,
    x: Value,
) -> Value {
    let index = search(b, knots, length, x);
    let value = values.get(b, Type::F64, index);
    keep_nan(b, x, value)
}

/// The line between the values of the knots around `x`, which stays level beyond the ends and gives
/// each knot's value exactly. At a repeated knot it jumps, and has the later value.
pub fn piecewise_linear(
    b: &mut Builder,
    [knots, values]: [Elements; 2],
    length: Value,
    x: Value,
) -> Value {
    let index = search(b, knots, length, x);
    let (knot, value, slope) = match (knots, values) {
        (Elements::Constant(knots), Elements::Constant(values)) => {
            let [knot, value, slope] = constant_segment(b, knots, values, index);
            (knot, value, Some(slope))
        }
        _ => (knots.get(b, Type::F64, index), values.get(b, Type::F64, index), None),
    };
    let following = b.with_constant(Op::Add, index, 1);
    let bounds = [b.op(Op::FLt, &[knot, x]), b.op(Op::Lt, &[following, length])];
    let is_between = b.op(Op::And, &bounds);
    // In range whatever `x` is: the condition below may vary where this index does not.
    let following = b.op(Op::Select, &[bounds[1], following, index]);
    let along = |b: &mut Builder| {
        let slope = slope.unwrap_or_else(|| {
            let rises = [(values, value), (knots, knot)].map(|(row, here)| {
                let next = row.get(b, Type::F64, following);
                b.op(Op::FSub, &[next, here])
            });
            b.op(Op::FDiv, &rises)
        });
        let run = b.op(Op::FSub, &[x, knot]);
        let rise = b.op(Op::FMul, &[slope, run]);
        [b.op(Op::FAdd, &[rise, value])]
    };
    b.if_else(is_between, Hint::None, along, |b| [keep_nan(b, x, value)])[0]
}

/// The knot, the value and the slope at an index. Where the tables are too long for registers, the
/// three lie side by side, so that one load brings them.
fn constant_segment(b: &mut Builder, knots: &[u64], values: &[u64], index: Value) -> [Value; 3] {
    const SHORT: usize = 32;
    let rise = |row: &[u64], i: usize| {
        f64::from_bits(row[(i + 1).min(row.len() - 1)]) - f64::from_bits(row[i])
    };
    let slopes =
        Vec::from_iter((0..knots.len()).map(|i| (rise(values, i) / rise(knots, i)).to_bits()));
    if knots.len() <= SHORT {
        return [knots, values, &slopes]
            .map(|row| Elements::Constant(row).get(b, Type::F64, index));
    }
    let segments = knots.iter().zip(values).zip(slopes);
    let segments = segments.flat_map(|((&knot, &value), slope)| [knot, value, slope, 0]);
    let table = Elements::Memory(b.table_address(segments.collect()));
    let first = b.with_constant(Op::Shl, index, 2);
    [0, 1, 2].map(|word| {
        let index = b.with_constant(Op::Add, first, word);
        table.get(b, Type::F64, index)
    })
}

fn keep_nan(b: &mut Builder, x: Value, value: Value) -> Value {
    let is_nan = b.op(Op::FNe, &[x, x]);
    b.op(Op::Select, &[is_nan, x, value])
}
