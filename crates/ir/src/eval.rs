//! What each lanewise operation does to the bits of one lane. Folding and the interpreter share it.

use crate::{Elem, Op};

/// The result of the lanewise `op`, whose first operand has the element `elem`.
#[inline(always)]
pub fn lane(op: Op, elem: Elem, [a, b, c]: [u64; 3]) -> u64 {
    let signed = |bits: u64| (bits << (64 - elem.bits())) as i64;
    match op {
        Op::Add => a.wrapping_add(b) & elem.ones(),
        Op::Sub => a.wrapping_sub(b) & elem.ones(),
        Op::Mul => a.wrapping_mul(b) & elem.ones(),
        Op::MulHalves => (a & 0xffff_ffff) * (b & 0xffff_ffff),
        Op::Rem => (a as i64).checked_rem(b as i64).unwrap_or(0) as u64,
        Op::Sar => (signed(a) >> (64 - elem.bits()) >> b) as u64 & elem.ones(),
        Op::ToFloat if elem == Elem::I32 => (a as i32 as f32).to_bits().into(),
        Op::ToFloat => (a as i64 as f64).to_bits(),
        Op::ToInt if elem == Elem::F32 => (f32::from_bits(a as u32) as i32 as u32).into(),
        Op::ToInt => f64::from_bits(a) as i64 as u64,
        Op::Convert => match elem {
            Elem::F64 => (f64::from_bits(a) as f32).to_bits().into(),
            Elem::F32 => f64::from(f32::from_bits(a as u32)).to_bits(),
            Elem::I32 => a as i32 as u64,
            _ => a & 0xffff_ffff,
        },
        Op::Shl => a << b & elem.ones(),
        Op::Shr => a >> b,
        Op::Eq => (a == b).into(),
        Op::Lt => (signed(a) < signed(b)).into(),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Not => a ^ elem.ones(),
        Op::Select if a != 0 => b,
        Op::Select => c,
        Op::Bitcast => a,
        _ if elem == Elem::F32 => single(op, a, b, c),
        _ => double(op, a, b, c),
    }
}

macro_rules! float_operations {
    ($name:ident, $float:ty, $bits:ty) => {
        #[inline(always)]
        fn $name(op: Op, a: u64, b: u64, c: u64) -> u64 {
            const FRACTION_BITS: u32 = <$float>::MANTISSA_DIGITS - 1;
            const BIAS: i32 = <$float>::MAX_EXP - 1;
            let float = |bits: u64| <$float>::from_bits(bits as $bits);
            let power_of_two = |n: i32| float(((n + BIAS) as u64) << FRACTION_BITS);
            let (x, y, z) = (float(a), float(b), float(c));
            // Comparing the bits raises nothing, whichever instruction Rust would choose for `<`.
            let ordered = || !x.is_nan() && !y.is_nan();
            let below = || x.total_cmp(&y).is_lt();
            let result = match op {
                Op::FEq => return (x == y).into(),
                Op::FNe => return (x != y).into(),
                Op::FLt => return (ordered() && x != y && below()).into(),
                Op::FLe => return (ordered() && (x == y || below())).into(),
                Op::FMin => return if y.is_nan() || ordered() && below() { a } else { b },
                Op::FMax => return if y.is_nan() || ordered() && !below() { a } else { b },
                Op::FAdd => x + y,
                Op::FSub => x - y,
                Op::FMul => x * y,
                Op::FDiv => x / y,
                Op::Sqrt => x.sqrt(),
                Op::Fma => x.mul_add(y, z),
                Op::FNeg => -x,
                Op::FAbs => x.abs(),
                Op::Floor => x.floor(),
                Op::Ceil => x.ceil(),
                Op::Trunc => x.trunc(),
                Op::Rint => x.round_ties_even(),
                Op::Scale if x.is_nan() => x,
                Op::Scale => {
                    // In the domain the first product is exact.
                    let n = (y.floor() as i32).clamp(2 - 2 * BIAS, 2 * BIAS);
                    x * power_of_two(n >> 1) * power_of_two(n - (n >> 1))
                }
                Op::Exponent => ((a >> FRACTION_BITS) as i32 - BIAS) as $float,
                Op::Mantissa => {
                    float(a & ((1 << FRACTION_BITS) - 1) | (BIAS as u64) << FRACTION_BITS)
                }
                _ => unreachable!("{} is not lanewise", op.name()),
            };
            result.to_bits().into()
        }
    };
}

float_operations!(double, f64, u64);
float_operations!(single, f32, u32);
