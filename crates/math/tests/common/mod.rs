//! References, promised bounds and seeded arguments, for the tests and the `sweep` example.

use oribi_ir::interp::Interpreter;
use oribi_ir::{Func, MathFn, MathFn::*, Type};
use oribi_math::Accuracy;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_8};
use std::hint::black_box;

/// The nearest number in the format of `accuracy`. Tests hold all numbers as doubles.
pub fn rounded(x: f64, accuracy: Accuracy) -> f64 {
    decode(encode(x, accuracy.is_single()), accuracy.is_single())
}

pub fn encode(x: f64, single: bool) -> u64 {
    // The compiler may otherwise convert doubles too, and so raise a flag.
    if single { (black_box(x) as f32).to_bits().into() } else { x.to_bits() }
}

pub fn decode(bits: u64, single: bool) -> f64 {
    if single { f32::from_bits(black_box(bits) as u32).into() } else { f64::from_bits(bits) }
}

/// The number so many places further from zero.
fn stepped(x: f64, places: i64, single: bool) -> f64 {
    decode(encode(x.abs(), single).saturating_add_signed(places), single).copysign(x)
}

/// A body of one output as a closure. One of a single parameter ignores the second argument.
pub fn runner(func: &Func) -> impl FnMut([f64; 2]) -> f64 {
    let (mut interpreter, single) = (Interpreter::new(func), func.params[0] == Type::F32);
    move |args| {
        let mut output = [0];
        interpreter.compute(&args.map(|x| encode(x, single)), &mut output);
        decode(output[0], single)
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
        pub safe fn nextafterf(x: f32, y: f32) -> f32;
    }
}

/// The result in the format of `accuracy`, with the flags that it may raise.
pub fn reference(function: MathFn, accuracy: Accuracy, [x, y]: [f64; 2]) -> f64 {
    match function {
        Nextafter if accuracy.is_single() => c::nextafterf(x as f32, y as f32).into(),
        _ => rounded(double_reference(function, [x, y]), accuracy),
    }
}

/// The correctly rounded result, from CORE-MATH or, where it is exact, from the C library.
fn double_reference(function: MathFn, [x, y]: [f64; 2]) -> f64 {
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

/// The promise of docs/numerics.md, in ULP or, for a loose grade, as a relative error.
pub fn bound(function: MathFn, accuracy: Accuracy) -> f64 {
    let in_last_places = match (function, accuracy) {
        _ if function.is_exact() => return 0.0,
        (Exp | Exp2 | Log | Cbrt | Tgamma | Lgamma, Accuracy::Single) => 1.0,
        (Tan, Accuracy::Single) => 3.0,
        (Erfc | Lgamma, _) | (_, Accuracy::Fast) => 4.0,
        (Exp | Exp2 | Expm1 | Log | Log2 | Log10 | Log1p | Pow | Sin | Cos, Accuracy::Strict) => {
            1.0
        }
        _ => 2.0,
    };
    accuracy.relative_error().unwrap_or(in_last_places)
}

/// The distance from the reference, in the unit of [`bound`]. It is infinite for the wrong NaN-ness or
/// sign. Infinity counts as the number after the greatest.
pub fn distance(function: MathFn, accuracy: Accuracy, args: [f64; 2], got: f64) -> f64 {
    let (want, single) = (reference(function, accuracy, args), accuracy.is_single());
    if got.is_nan() || want.is_nan() {
        return if got.is_nan() == want.is_nan() { 0.0 } else { f64::INFINITY };
    }
    // Around its zeros on the negative axis, the error of lgamma counts in last places of one.
    if function == Lgamma && !single && args[0] < 0.0 && want.abs() < 1.0 {
        let places = ((got - want).abs() / f64::EPSILON).round();
        return if accuracy.relative_error().is_some() { places * f64::EPSILON } else { places };
    }
    if got.is_sign_negative() != want.is_sign_negative() {
        return f64::INFINITY;
    }
    if function.is_exact() || matches!(accuracy, Accuracy::Strict | Accuracy::Fast) {
        return got.to_bits().abs_diff(want.to_bits()) as f64;
    }
    let (least, most) =
        if single { (two_to(-126), two_to(128)) } else { (two_to(-1022), f64::MAX) };
    let [got, want] = [got, double_reference(function, args)].map(|x| x.abs().min(most));
    let size = want.max(least);
    let last_place = two_to(c::logb(size.min(most / 2.0)) as i32 - 23);
    (got - want).abs() / if accuracy == Accuracy::Single { last_place } else { size }
}

fn two_to(n: i32) -> f64 {
    c::ldexp(1.0, n)
}

/// Special values, and the places where a function changes its method or leaves the range.
pub fn edges(accuracy: Accuracy) -> Vec<f64> {
    let single = accuracy.is_single();
    let small = [0.25, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 6.0, 10.0, 20.0, 100.0, FRAC_PI_2];
    let [range_ends, hard]: [&[f64]; 2] = if single {
        [
            &[10.05, 10.5, 35.0401, 40.0, 85.0, 88.72284, 89.41599, 103.97208, 124.0, 127.0, 150.0],
            // The floats nearest to multiples of pi/2, and the last at which lgamma is finite.
            &[252.89821, 52516.434, 21999384576.0, 7.729179e28, 4.085003e36],
        ]
    } else {
        [
            &[
                27.2,
                28.0,
                171.6243769563027,
                190.0,
                190.5,
                191.5,
                345.0,
                700.0,
                709.782712893384,
                710.4758600739439,
                745.1332191019411,
                960.0,
                1023.0,
                1074.0,
                1075.0,
                1300.0,
            ],
            &[
                45.553093477052,
                321307.9594422229,
                6794693.139851769,
                1e22,
                6381956970095103.0 * two_to(797),
                2.5599833278516383e305,
            ],
        ]
    };
    let powers: &[i32] = if single {
        &[-149, -126, -125, -75, -60, -50, -24, -13, 7, 13, 16, 21, 23, 24, 32, 60, 64, 127]
    } else {
        &[
            -1074, -1022, -1021, -900, -537, -450, -60, -53, -30, -27, 10, 16, 23, 28, 30, 50, 52,
            53, 64, 100, 500, 512, 1022, 1023,
        ]
    };
    let sizes = powers.iter().map(|&n| two_to(n)).chain([&small, range_ends, hard].concat());
    let sizes = sizes.flat_map(|x| [-1, 0, 1].map(|places| stepped(x, places, single)));
    let payload = rounded(f64::from_bits(0x7ff8_1234_5678_9abc), accuracy);
    let specials = [stepped(f64::INFINITY, -1, single), f64::INFINITY, f64::NAN, payload];
    sizes.chain(specials).flat_map(|x| [x, -x]).collect()
}

/// Every edge, or pair of edges, and then `count` random arguments.
pub fn arguments(
    function: MathFn,
    accuracy: Accuracy,
    count: usize,
) -> impl Iterator<Item = [f64; 2]> {
    let mut seconds = if function.arity() == 2 { edges(accuracy) } else { vec![0.0] };
    if accuracy.relative_error().is_some() {
        // These grades share their special cases with the others, so the round numbers will do.
        seconds.retain(|&y| !y.is_finite() || y.to_bits() << 24 == 0);
    }
    let pair_with = move |x| seconds.clone().into_iter().map(move |y| [x, y]);
    let mut rng = SmallRng::seed_from_u64(function as u64);
    let random = move |_| {
        random_arguments(function, accuracy.is_single(), &mut rng).map(|x| rounded(x, accuracy))
    };
    edges(accuracy).into_iter().flat_map(pair_with).chain((0..count).map(random))
}

fn random_arguments(function: MathFn, single: bool, rng: &mut SmallRng) -> [f64; 2] {
    let [x, y] = [random_number(single, rng), random_number(single, rng)];
    let nudged = |x: f64, rng: &mut SmallRng| match rng.random_range(-1..=1) {
        places if decode(encode(x, single), single).is_finite() => stepped(x, places, single),
        _ => x,
    };
    let logarithms = if single { -104.0..89.0 } else { -746.0..710.0 };
    match function {
        _ if rng.random_bool(0.3) => [x, y],
        Sin | Cos | Tan if rng.random_bool(0.3) => [nudged((x * 1e4).round() * FRAC_PI_8, rng), y],
        Asin | Acos | Atanh => [if x.abs() > 1.0 { 1.0 / x } else { x }, y],
        Log | Log2 | Log10 | Acosh => [x.abs(), y],
        // Results all over the range, where an error of the logarithm is magnified most.
        Pow if rng.random_bool(0.7) => [x.abs(), rng.random_range(logarithms) / x.abs().ln()],
        Pow if rng.random() => [x, (2.0 * y).round() / 2.0],
        Tgamma | Lgamma if rng.random_bool(0.2) => [x.round() % 200.0 + y * 1e-12, y],
        Atan2 | Hypot => [x, x * y],
        Fmod | Remainder if rng.random() => [nudged(y * x.round() / 2.0, rng), y],
        _ => [x, y],
    }
}

fn random_number(single: bool, rng: &mut SmallRng) -> f64 {
    let (bias, places) = if single { (127, 23) } else { (1023, 52) };
    // Random bits, since a uniform float has zeros in its last places when it is small.
    let mut within = |low: i64, high: i64| {
        decode(rng.random_range((low + bias) << places..(high + bias) << places) as u64, single)
    };
    let (any, subnormal) = (within(-bias, bias + 1), within(-bias, 2 - bias));
    let (tiny, unit) = (within(-places - 8, 0), within(-6, 2));
    let (moderate, large) = (within(-3, 11), within(10, places + 15));
    let near_whole = rng.random_range(1..=3) as f64 + if rng.random() { tiny } else { -tiny };
    let near_one = 1.0 + (unit - 0.2) / 8.0;
    let sizes =
        [any, tiny, subnormal, large, near_whole, near_one, unit, unit, unit, moderate, moderate];
    let size = decode(encode(*sizes.choose(rng).unwrap(), single), single);
    if rng.random() { size } else { -size }
}
