//! References, promised bounds and seeded arguments, for the tests and the `sweep` example.

use oribi_ir::interp::Interpreter;
use oribi_ir::{Func, MathFn, MathFn::*};
use oribi_math::Accuracy;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_8};

pub const ACCURACIES: [Accuracy; 2] = [Accuracy::Strict, Accuracy::Fast];

/// A body of one output as a closure. One of a single parameter ignores the second argument.
pub fn runner(func: &Func) -> impl FnMut([f64; 2]) -> f64 {
    let mut interpreter = Interpreter::new(func);
    move |args| {
        let mut output = [0];
        interpreter.compute(&args.map(f64::to_bits), &mut output);
        f64::from_bits(output[0])
    }
}

#[allow(unsafe_code)]
mod c {
    unsafe extern "C" {
        pub safe fn logb(x: f64) -> f64;
        pub safe fn fdim(x: f64, y: f64) -> f64;
        pub safe fn fmod(x: f64, y: f64) -> f64;
        pub safe fn remainder(x: f64, y: f64) -> f64;
        pub safe fn ldexp(x: f64, n: i32) -> f64;
        pub safe fn nextafter(x: f64, y: f64) -> f64;
    }
}

/// The correctly rounded result, from CORE-MATH or, where it is exact, from the C library.
pub fn reference(function: MathFn, [x, y]: [f64; 2]) -> f64 {
    match function {
        Sin => core_math::sin(x),
        Cos => core_math::cos(x),
        Tan => core_math::tan(x),
        Asin => core_math::asin(x),
        Acos => core_math::acos(x),
        Atan => core_math::atan(x),
        Atan2 => core_math::atan2(x, y),
        Sinh => core_math::sinh(x),
        Cosh => core_math::cosh(x),
        Tanh => core_math::tanh(x),
        Asinh => core_math::asinh(x),
        Acosh => core_math::acosh(x),
        Atanh => core_math::atanh(x),
        Exp => core_math::exp(x),
        Exp2 => core_math::exp2(x),
        Expm1 => core_math::expm1(x),
        Log => core_math::log(x),
        Log2 => core_math::log2(x),
        Log10 => core_math::log10(x),
        Log1p => core_math::log1p(x),
        Pow => core_math::pow(x, y),
        Cbrt => core_math::cbrt(x),
        Hypot => core_math::hypot(x, y),
        Erf => core_math::erf(x),
        Erfc => core_math::erfc(x),
        Tgamma => core_math::tgamma(x),
        Lgamma => core_math::lgamma(x),
        Round => x.round(),
        Logb => c::logb(x),
        Sign if x == 0.0 => x,
        Sign => x.signum(),
        Fmod => c::fmod(x, y),
        // C gives a zero the sign of x, which some versions of glibc forget.
        Remainder if c::remainder(x, y) == 0.0 => 0f64.copysign(x),
        Remainder => c::remainder(x, y),
        Fdim => c::fdim(x, y),
        CopySign if y.is_nan() => x.abs(),
        CopySign => x.copysign(y),
        Ldexp if y.is_nan() => y,
        Ldexp => c::ldexp(x, y as i32),
        Nextafter => c::nextafter(x, y),
    }
}

/// The promise of docs/numerics.md, in ULP.
pub fn bound(function: MathFn, accuracy: Accuracy) -> f64 {
    match (function, accuracy) {
        _ if function.is_exact() => 0.0,
        (Erfc | Lgamma, _) | (_, Accuracy::Fast) => 4.0,
        (Exp | Exp2 | Expm1 | Log | Log2 | Log10 | Log1p | Pow | Sin | Cos, _) => 1.0,
        _ => 2.0,
    }
}

/// The distance from the reference in its last places. It is infinite for the wrong NaN-ness or sign.
pub fn distance(function: MathFn, args: [f64; 2], got: f64) -> f64 {
    let want = reference(function, args);
    if got.is_nan() || want.is_nan() {
        return if got.is_nan() == want.is_nan() { 0.0 } else { f64::INFINITY };
    }
    // Around its zeros on the negative axis, the error of lgamma counts in last places of one.
    if function == Lgamma && args[0] < 0.0 && want.abs() < 1.0 {
        return ((got - want).abs() / f64::EPSILON).round();
    }
    if got.is_sign_negative() != want.is_sign_negative() {
        return f64::INFINITY;
    }
    got.to_bits().abs_diff(want.to_bits()) as f64
}

/// Special values, and the places where a function changes its method or leaves the range.
pub fn edges() -> Vec<f64> {
    let powers =
        [-1074, -1022, -1021, -900, -537, -450, -60, -53, -30, -27, 23, 28, 30, 50, 52, 53];
    let large_powers = [64, 100, 500, 512, 1022, 1023];
    let small = [0.25, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 6.0, 10.0, 20.0, 27.2, 28.0, 100.0];
    let range_ends = [171.6243769563027, 190.0, 190.5, 191.5, 345.0, 700.0, 709.782712893384];
    let beyond =
        [710.4758600739439, 745.1332191019411, 960.0, 1023.0, 1024.0, 1074.0, 1075.0, 1300.0];
    // The double nearest to a multiple of pi/2, and the last at which lgamma is finite.
    let hard = [FRAC_PI_2, 1e22, 6381956970095103.0 * 2f64.powi(797), 2.5599833278516383e305];
    let powers = powers.into_iter().chain(large_powers).map(|n| c::ldexp(1.0, n));
    let sizes = powers.chain(small).chain(range_ends).chain(beyond).chain(hard);
    let sizes = sizes.flat_map(|x| [x.next_down(), x, x.next_up()]);
    let payload = f64::from_bits(0x7ff8_1234_5678_9abc);
    sizes.chain([f64::MAX, f64::INFINITY, f64::NAN, payload]).flat_map(|x| [x, -x]).collect()
}

/// Every edge, or pair of edges, and then `count` random arguments.
pub fn arguments(function: MathFn, count: usize) -> impl Iterator<Item = [f64; 2]> {
    let seconds = if function.arity() == 2 { edges() } else { vec![0.0] };
    let pairs =
        edges().into_iter().flat_map(move |x| seconds.clone().into_iter().map(move |y| [x, y]));
    let mut rng = SmallRng::seed_from_u64(function as u64);
    pairs.chain((0..count).map(move |_| random_arguments(function, &mut rng)))
}

fn random_arguments(function: MathFn, rng: &mut SmallRng) -> [f64; 2] {
    let [x, y] = [random_number(rng), random_number(rng)];
    let nudged = |x: f64, rng: &mut SmallRng| {
        f64::from_bits(x.to_bits().saturating_add_signed(rng.random_range(-1..=1)))
    };
    match function {
        _ if rng.random_bool(0.3) => [x, y],
        Sin | Cos | Tan if rng.random_bool(0.3) => [nudged((x * 1e4).round() * FRAC_PI_8, rng), y],
        Asin | Acos | Atanh => [if x.abs() > 1.0 { 1.0 / x } else { x }, y],
        Log | Log2 | Log10 | Acosh => [x.abs(), y],
        // Results all over the range, where an error of the logarithm is magnified most.
        Pow if rng.random_bool(0.7) => [x.abs(), rng.random_range(-746.0..710.0) / x.abs().ln()],
        Pow if rng.random() => [x, (2.0 * y).round() / 2.0],
        Tgamma | Lgamma if rng.random_bool(0.2) => [x.round() % 200.0 + y * 1e-12, y],
        Atan2 | Hypot => [x, x * y],
        Fmod | Remainder if rng.random() => [nudged(y * x.round() / 2.0, rng), y],
        _ => [x, y],
    }
}

fn random_number(rng: &mut SmallRng) -> f64 {
    // Random bits, since a uniform float has zeros in its last places when it is small.
    let mut within = |exponents: std::ops::Range<u64>| {
        f64::from_bits(rng.random_range(exponents.start << 52..exponents.end << 52))
    };
    let (any, tiny, subnormal) = (within(0..2047), within(963..1023), within(0..2));
    let (unit, moderate, large) = (within(1017..1025), within(1020..1034), within(1033..1090));
    let near_whole = rng.random_range(1..=3) as f64 + if rng.random() { tiny } else { -tiny };
    let near_one = 1.0 + (unit - 0.2) / 8.0;
    let sizes =
        [any, tiny, subnormal, large, near_whole, near_one, unit, unit, unit, moderate, moderate];
    let size = *sizes.choose(rng).unwrap();
    if rng.random() { size } else { -size }
}
