//! The one exact expansion of each composite operation, for machines without an instruction for it.

use crate::rewrite::rewrite;
use oribi_ir::{Builder, Elem, Func, Hint, Inst, Op, OpSet, Type, Value};

const FRACTION_BITS: u64 = 52;
/// Adding a small whole number to this leaves that number in the low bits of the sum.
const TWO_TO_52: f64 = (1u64 << FRACTION_BITS) as f64;

/// `native` gives the operations with a result of some type that the machine has rules for.
pub fn expand(func: Func, native: impl Fn(Type) -> OpSet) -> Func {
    let lacks = |op, ty| !native(ty).contains(op);
    let expanded = rewrite(func, |out, _, inst| {
        let [a, b, c] = inst.args;
        match inst.op {
            Op::Lookup => lookup(out, inst, native(inst.ty)),
            Op::FMin | Op::FMax if lacks(inst.op, inst.ty) => extreme(out, inst),
            Op::Scale if lacks(inst.op, inst.ty) => scale(out, a, b),
            Op::Exponent if lacks(inst.op, inst.ty) => exponent(out, a),
            Op::Mantissa if lacks(inst.op, inst.ty) => mantissa(out, a),
            Op::Gather if lacks(inst.op, inst.ty) => load_by_lanes(out, inst.ty, a, Some(b), c),
            Op::LoadMasked if lacks(inst.op, inst.ty) => load_by_lanes(out, inst.ty, a, None, b),
            // Machines have masked loads and stores together or not at all.
            Op::StoreMasked if lacks(Op::LoadMasked, out[b].ty) => store_by_lanes(out, a, b, c),
            _ => out.push(inst),
        }
    });
    crate::verified("expand", expanded)
}

fn extreme(out: &mut Builder, inst: Inst) -> Value {
    let [a, b, _] = inst.args;
    let (order, merge_signs) =
        if inst.op == Op::FMin { ([a, b], Op::Or) } else { ([b, a], Op::And) };
    let a_wins = out.op(Op::FLt, &order);
    let unless_nan = out.op(Op::Select, &[a_wins, a, b]);
    let b_is_nan = out.op(Op::FNe, &[b, b]);
    let unless_equal = out.op(Op::Select, &[b_is_nan, a, unless_nan]);
    // Equal operands differ at most in the sign of zero.
    let equal = out.op(Op::FEq, &[a, b]);
    let merged = out.op(merge_signs, &[a, b]);
    out.op(Op::Select, &[equal, merged, unless_equal])
}

/// Multiplies by two halves of the power. In the domain the first product is exact.
fn scale(out: &mut Builder, x: Value, power: Value) -> Value {
    let whole = if out[power].op == Op::Rint { power } else { out.op(Op::Floor, &[power]) };
    let sum = out.with_constant(Op::FAdd, whole, (TWO_TO_52 + 2.0 * 1023.0).to_bits());
    let both_exponents = out.bitcast(Elem::I64, sum);
    let first = out.with_constant(Op::Shr, both_exponents, 1);
    let second = out.op(Op::Sub, &[both_exponents, first]);
    [first, second].into_iter().fold(x, |product, exponent| {
        let bits = out.with_constant(Op::Shl, exponent, FRACTION_BITS);
        let factor = out.bitcast(Elem::F64, bits);
        out.op(Op::FMul, &[product, factor])
    })
}

fn exponent(out: &mut Builder, x: Value) -> Value {
    let bits = out.bitcast(Elem::I64, x);
    let biased = out.with_constant(Op::Shr, bits, FRACTION_BITS);
    let sum = out.with_constant(Op::Or, biased, TWO_TO_52.to_bits());
    let sum = out.bitcast(Elem::F64, sum);
    out.with_constant(Op::FSub, sum, (TWO_TO_52 + 1023.0).to_bits())
}

fn mantissa(out: &mut Builder, x: Value) -> Value {
    let fraction = out.with_constant(Op::And, x, (1 << FRACTION_BITS) - 1);
    out.with_constant(Op::Or, fraction, 1f64.to_bits())
}

/// Permutes a table that fits one or two registers, and reads a longer one from memory.
fn lookup(out: &mut Builder, inst: Inst, native: OpSet) -> Value {
    let (index, table, ty) = (inst.args[0], inst.imm(), inst.ty);
    let (len, lanes) = (out.tables[table as usize].len(), usize::from(ty.lanes));
    let row = |out: &mut Builder, table: u32, first: usize| {
        out.push(Inst { op: Op::Row, ty, args: [Value(0), Value(first as u32), Value(table)] })
    };
    if lanes > 1 && len <= lanes && native.contains(Op::Permute) {
        let repeated = out.tables[table as usize].repeat(lanes / len);
        let table = out.table(repeated.into());
        let entries = row(out, table, 0);
        return out.op(Op::Permute, &[index, entries]);
    }
    if lanes > 1 && len == 2 * lanes && native.contains(Op::Permute2) {
        let (low, high) = (row(out, table, 0), row(out, table, lanes));
        return out.op(Op::Permute2, &[index, low, high]);
    }
    let base = out.push(Inst::new(Op::Table, Type::ADDR, &[]).with_imm(table));
    let index = if lanes == 1 { out.bitcast(Elem::Addr, index) } else { index };
    let index = out.with_constant(Op::And, index, len as u64 - 1);
    if lanes == 1 {
        return load_element(out, ty, base, index);
    }
    let all = out.constant(ty.with_elem(Elem::Mask), 1);
    if native.contains(Op::Gather) {
        out.typed(Op::Gather, ty, &[base, index, all])
    } else {
        load_by_lanes(out, ty, base, Some(index), all)
    }
}

fn load_element(out: &mut Builder, ty: Type, base: Value, index: Value) -> Value {
    let offset = out.with_constant(Op::Shl, index, ty.bytes().ilog2().into());
    let address = out.op(Op::Add, &[base, offset]);
    out.typed(Op::Load, ty, &[address])
}

/// The vectors that an expansion keeps in scratch memory, to reach their lanes one by one.
#[derive(Clone, Copy)]
enum Staged {
    Data,
    Indices,
    Mask,
}

impl Staged {
    fn address(self, out: &mut Builder, ty: Type, lane: u8) -> Value {
        let scratch = out.scratch(3 * ty.bytes());
        let offset = self as u32 * ty.bytes() + u32::from(lane) * ty.with_lanes(1).bytes();
        out.with_constant(Op::Add, scratch, offset.into())
    }

    fn store(self, out: &mut Builder, vector: Value) {
        let address = self.address(out, out[vector].ty, 0);
        out.op(Op::Store, &[address, vector]);
    }
}

/// Emits `work` once for each lane, under a test of that lane of `mask`.
fn for_lanes(out: &mut Builder, ty: Type, mask: Value, work: impl Fn(&mut Builder, u8)) {
    if out[mask].bits() == Some(1) {
        return (0..ty.lanes).for_each(|lane| work(out, lane));
    }
    let (one, zero) = (out.constant(ty, 1), out.constant(ty, 0));
    let flags = out.op(Op::Select, &[mask, one, zero]);
    Staged::Mask.store(out, flags);
    for lane in 0..ty.lanes {
        let address = Staged::Mask.address(out, ty, lane);
        let flag = out.typed(Op::Load, Type::ADDR, &[address]);
        let is_off = out.with_constant(Op::Eq, flag, 0);
        out.if_else(
            is_off,
            Hint::None,
            |_| [],
            |out| {
                work(out, lane);
                []
            },
        );
    }
}

fn load_by_lanes(
    out: &mut Builder,
    ty: Type,
    base: Value,
    indices: Option<Value>,
    mask: Value,
) -> Value {
    let zero = out.constant(ty, 0);
    Staged::Data.store(out, zero);
    if let Some(indices) = indices {
        Staged::Indices.store(out, indices);
    }
    for_lanes(out, ty, mask, |out, lane| {
        let index = if indices.is_some() {
            let address = Staged::Indices.address(out, ty, lane);
            out.typed(Op::Load, Type::ADDR, &[address])
        } else {
            out.constant(Type::ADDR, lane.into())
        };
        let element = load_element(out, ty.with_lanes(1), base, index);
        let address = Staged::Data.address(out, ty, lane);
        out.op(Op::Store, &[address, element]);
    });
    let address = Staged::Data.address(out, ty, 0);
    out.typed(Op::Load, ty, &[address])
}

fn store_by_lanes(out: &mut Builder, base: Value, vector: Value, mask: Value) -> Value {
    let ty = out[vector].ty;
    Staged::Data.store(out, vector);
    for_lanes(out, ty, mask, |out, lane| {
        let address = Staged::Data.address(out, ty, lane);
        let element = out.typed(Op::Load, ty.with_lanes(1), &[address]);
        let offset = u32::from(lane) * ty.with_lanes(1).bytes();
        let target = out.with_constant(Op::Add, base, offset.into());
        out.op(Op::Store, &[target, element]);
    });
    Value::default()
}
