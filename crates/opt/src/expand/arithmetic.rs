//! Composite arithmetic in terms of simple arithmetic and bits.

use oribi_ir::{Builder, Elem, Inst, Op, Value};

const LOW_HALF: u64 = 0xffff_ffff;

/// The layout of a float type.
#[derive(Clone, Copy)]
struct Format {
    float: Elem,
    int: Elem,
    fraction_bits: u64,
    bias: f64,
}

impl Format {
    fn of(out: &Builder, value: Value) -> Format {
        match out[value].ty.elem {
            Elem::F32 => {
                Format { float: Elem::F32, int: Elem::I32, fraction_bits: 23, bias: 127.0 }
            }
            _ => Format { float: Elem::F64, int: Elem::I64, fraction_bits: 52, bias: 1023.0 },
        }
    }

    /// Adding a small whole number to this leaves that number in the low bits of the sum.
    fn unit_shifter(self) -> f64 {
        power_of_two(self.fraction_bits)
    }
}

fn power_of_two(exponent: u64) -> f64 {
    f64::from_bits((1023 + exponent) << 52)
}

fn with_float(out: &mut Builder, op: Op, x: Value, k: f64) -> Value {
    let k = out.float(out[x].ty, k);
    out.op(op, &[x, k])
}

pub fn extreme(out: &mut Builder, inst: Inst) -> Value {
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
pub fn scale(out: &mut Builder, x: Value, power: Value) -> Value {
    let format = Format::of(out, x);
    let whole = if out[power].op == Op::Rint { power } else { out.op(Op::Floor, &[power]) };
    let sum = with_float(out, Op::FAdd, whole, format.unit_shifter() + 2.0 * format.bias);
    let both_exponents = out.bitcast(format.int, sum);
    let first = out.with_constant(Op::Shr, both_exponents, 1);
    let second = out.op(Op::Sub, &[both_exponents, first]);
    [first, second].into_iter().fold(x, |product, exponent| {
        let bits = out.with_constant(Op::Shl, exponent, format.fraction_bits);
        let factor = out.bitcast(format.float, bits);
        out.op(Op::FMul, &[product, factor])
    })
}

pub fn exponent(out: &mut Builder, x: Value) -> Value {
    let format = Format::of(out, x);
    let bits = out.bitcast(format.int, x);
    let biased = out.with_constant(Op::Shr, bits, format.fraction_bits);
    let biased = out.bitcast(format.float, biased);
    let sum = with_float(out, Op::Or, biased, format.unit_shifter());
    with_float(out, Op::FSub, sum, format.unit_shifter() + format.bias)
}

pub fn mantissa(out: &mut Builder, x: Value) -> Value {
    let fraction = out.with_constant(Op::And, x, (1 << Format::of(out, x).fraction_bits) - 1);
    with_float(out, Op::Or, fraction, 1.0)
}

pub fn multiply(out: &mut Builder, a: Value, b: Value) -> Value {
    let cross = [(a, b), (b, a)].map(|(high, low)| {
        let high = out.with_constant(Op::Shr, high, 32);
        out.op(Op::MulHalves, &[high, low])
    });
    let upper = out.op(Op::Add, &cross);
    let parts = [out.with_constant(Op::Shl, upper, 32), out.op(Op::MulHalves, &[a, b])];
    out.op(Op::Add, &parts)
}

/// Flipping the shifted sign bit and subtracting it spreads it upwards.
pub fn shift_signed(out: &mut Builder, x: Value, count: Value) -> Value {
    let sign = 1 << (u64::from(out[x].ty.elem.bits()) - 1 - out[count].bits().unwrap_or(0));
    let shifted = out.op(Op::Shr, &[x, count]);
    let flipped = out.with_constant(Op::Xor, shifted, sign);
    out.with_constant(Op::Sub, flipped, sign)
}

/// Splits a whole double exactly into two halves, each small enough to read off a sum's low bits.
pub fn to_int(out: &mut Builder, x: Value) -> Value {
    let whole = out.op(Op::Trunc, &[x]);
    let scaled = with_float(out, Op::FMul, whole, power_of_two(32).recip());
    let high = out.op(Op::Floor, &[scaled]);
    let factor = out.float(out[x].ty, -power_of_two(32));
    let low = out.op(Op::Fma, &[high, factor, whole]);
    let [high, low] = [high, low].map(|half| {
        let sum = with_float(out, Op::FAdd, half, 1.5 * power_of_two(52));
        out.bitcast(Elem::I64, sum)
    });
    let halves = [out.with_constant(Op::Shl, high, 32), out.with_constant(Op::And, low, LOW_HALF)];
    out.op(Op::Or, &halves)
}

/// Plants each half in the fraction of a double. Only the last sum rounds.
pub fn to_float(out: &mut Builder, x: Value) -> Value {
    let high = out.with_constant(Op::Shr, x, 32);
    let high = out.with_constant(Op::Xor, high, power_of_two(84).to_bits() | 1 << 31);
    let low = out.with_constant(Op::And, x, LOW_HALF);
    let low = out.with_constant(Op::Or, low, power_of_two(52).to_bits());
    let [high, low] = [high, low].map(|half| out.bitcast(Elem::F64, half));
    let high =
        with_float(out, Op::FSub, high, power_of_two(84) + power_of_two(63) + power_of_two(52));
    out.op(Op::FAdd, &[high, low])
}
