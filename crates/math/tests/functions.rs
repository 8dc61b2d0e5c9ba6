//! Runs every body on the interpreter, against correctly rounded references.

mod common;

use common::{arguments, bound, decode, distance, edges, encode, reference, rounded, runner};
use oribi_ir::interp::Interpreter;
use oribi_ir::{Func, MathFn, MathFn::*, Op, verify};
use oribi_math::{Accuracy, body, pow_with_exponent, sin_cos};
use std::hint::black_box;

fn all() -> impl Iterator<Item = (MathFn, Accuracy)> {
    MathFn::ALL.iter().flat_map(|&function| Accuracy::ALL.map(|accuracy| (function, accuracy)))
}

fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

/// Fails with the first few faults of a list.
#[track_caller]
fn assert_none(faults: impl Iterator<Item = String>) {
    let faults: Vec<_> = faults.take(60).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// Collects up to three arguments for each body at which `is_faulty` holds of its runner.
#[track_caller]
fn check_all(
    count: usize,
    is_faulty: impl Fn(MathFn, Accuracy, [f64; 2], &mut dyn FnMut([f64; 2]) -> f64) -> bool,
) {
    let repeats_a_tighter_body = |&(function, accuracy): &(MathFn, Accuracy)| {
        let mut tighter = Accuracy::ALL.into_iter().take_while(|&other| other != accuracy);
        tighter.any(|other| body(function, other) == body(function, accuracy))
    };
    assert_none(all().filter(|case| !repeats_a_tighter_body(case)).flat_map(
        |(function, accuracy)| {
            let mut run = runner(body(function, accuracy));
            let faulty = arguments(function, accuracy, count)
                .filter(|&args| is_faulty(function, accuracy, args, &mut run));
            let describe = |args| {
                let (got, want) =
                    (runner(body(function, accuracy))(args), reference(function, accuracy, args));
                format!("{accuracy:?} {}{args:?} is {got:e}, for {want:e}", function.name())
            };
            faulty.take(3).map(describe).collect::<Vec<_>>()
        },
    ));
}

fn assert_lean(func: &Func) {
    verify(func).unwrap();
    for (value, inst) in func.iter() {
        assert!(!matches!(inst.op, Op::Math1 | Op::Math2 | Op::Invoke | Op::Call));
        let is_used = func.insts.iter().any(|user| user.operands().contains(&value));
        assert!(is_used || !inst.op.is_pure(), "{value:?} is dead in\n{func}");
    }
}

#[test]
fn bodies_are_valid_and_self_contained() {
    for (function, accuracy) in all() {
        let func = body(function, accuracy);
        assert_lean(func);
        assert_eq!((func.params.len(), func.outputs().len()), (function.arity(), 1));
    }
    Accuracy::ALL.map(sin_cos).into_iter().for_each(assert_lean);
}

#[test]
fn cheap_tables_never_cost_accuracy_or_size() {
    for (function, accuracy) in all() {
        let chosen = accuracy.with_cheap_tables(function);
        assert_eq!(chosen.is_single(), accuracy.is_single());
        assert!(bound(function, chosen) <= bound(function, accuracy));
        assert!(body(function, chosen).insts.len() <= body(function, accuracy).insts.len());
    }
}

#[test]
fn errors_stay_within_their_bounds() {
    check_all(6000, |function, accuracy, args, run| {
        distance(function, accuracy, args, run(args)) > bound(function, accuracy)
    });
}

#[test]
fn special_values_are_exactly_those_of_c() {
    let special = |x: f64| x == 0.0 || !x.is_finite();
    check_all(0, |function, accuracy, args, run| {
        let want = reference(function, accuracy, args);
        let at_special = args[..function.arity()].iter().copied().any(special);
        // Within its bound, a result may fall on either side of the ends of the range.
        let is_sharp = matches!(accuracy, Accuracy::Strict | Accuracy::Fast);
        let is_fixed = at_special || want.is_nan() || special(want) && is_sharp;
        is_fixed && !same(run(args), want)
    });
}

/// Arguments at which users expect the nearest number.
fn familiar_cases(accuracy: Accuracy) -> Vec<(MathFn, [f64; 2])> {
    let whole = |range: std::ops::RangeInclusive<i32>| range.map(f64::from);
    let power = |x, y| reference(Pow, accuracy, [x, y]);
    let (exponents, decades, roots) =
        if accuracy.is_single() { (-149..=127, 10, 60) } else { (-1074..=1023, 22, 2000) };
    let mut cases = Vec::new();
    for n in whole(exponents) {
        cases.extend([(Exp2, [n, 0.0]), (Log2, [power(2.0, n), 0.0])]);
        if accuracy.relative_error().is_none() {
            cases.extend([(Pow, [2.0, n]), (Pow, [0.5, -n])]);
        }
    }
    for n in whole(-roots..=roots) {
        cases.extend([(Cbrt, [n * n * n, 0.0]), (Hypot, [3.0 * n, 4.0 * n]), (Pow, [n * n, 0.5])]);
        cases.extend([(Pow, [n, 3.0]), (Pow, [n, 4.0]), (Pow, [n / 7.0, 1.0])]);
    }
    for x in [1.0, -1.0, 0.0] {
        cases.extend([Asin, Acos, Atan, Lgamma].map(|function| (function, [x, 0.0])));
        cases.extend([(Atan2, [x, 1.0]), (Atan2, [x, -1.0])]);
    }
    cases.extend([(Log, [1.0, 0.0]), (Erf, [6.0, 0.0]), (Tanh, [25.0, 0.0])]);
    if accuracy.relative_error().is_some() {
        return cases;
    }
    for n in whole(0..=decades) {
        cases.push((Pow, [10.0, n]));
        cases.extend([(Log10, [power(10.0, n), 0.0]), (Log10, [power(10.0, -n), 0.0])]);
    }
    cases.extend(whole(1..=23).map(|n| (Tgamma, [n, 0.0])));
    cases.extend(whole(0..=roots).map(|n| (Pow, [n * n, 1.5])));
    let (pi, e) = (std::f64::consts::PI, std::f64::consts::E);
    cases.extend([(Sin, [pi / 2.0, 0.0]), (Cos, [pi, 0.0])]);
    // The float nearest to e is too far from it.
    cases.extend((!accuracy.is_single()).then_some((Log, [e, 0.0])));
    cases.extend([(Exp, [1.0, 0.0]), (Exp, [-1.0, 0.0])]);
    cases
}

#[test]
fn expected_results_are_exact() {
    assert_none(Accuracy::ALL.into_iter().flat_map(|accuracy| {
        familiar_cases(accuracy).into_iter().filter_map(move |(function, args)| {
            let args = args.map(|x| rounded(x, accuracy));
            let got = runner(body(function, accuracy))(args);
            let fault = || format!("{accuracy:?} {}{args:?} is {got:e}", function.name());
            (!same(got, reference(function, accuracy, args))).then(fault)
        })
    }));
}

#[test]
fn bounded_functions_never_exceed_one() {
    for (accuracy, spacing) in [(Accuracy::Strict, 2e-12), (Accuracy::Single, 3e-8)] {
        for function in [Sin, Cos, Tanh, Erf] {
            let mut run = runner(body(function, accuracy));
            let crest = |i: i32| f64::from(i & 3) * std::f64::consts::FRAC_PI_2;
            let crests = (-20_000..20_000).map(|i| crest(i) + f64::from(i) * spacing);
            for x in crests.chain((0..20_000).map(|i| 3.0 + f64::from(i) * 1e-3)) {
                assert!(run([x, 0.0]).abs() <= 1.0, "{accuracy:?} {}({x})", function.name());
            }
        }
    }
}

#[test]
fn floats_stay_in_their_own_lanes() {
    for (function, accuracy) in all().filter(|(_, accuracy)| accuracy.is_single()) {
        let func = body(function, accuracy);
        assert_eq!(func[func.outputs()[0].args[0]].ty, oribi_ir::Type::F32);
        let is_narrow = func.insts.iter().all(|inst| inst.ty.elem.bits() <= 32);
        assert_eq!(is_narrow, !matches!(function, Tgamma | Lgamma), "{}", function.name());
    }
}

#[test]
fn sine_and_cosine_together_have_the_same_bits() {
    for accuracy in Accuracy::ALL {
        let mut together = Interpreter::new(sin_cos(accuracy));
        let mut apart = [Sin, Cos].map(|function| runner(body(function, accuracy)));
        let single = accuracy.is_single();
        for args in arguments(Sin, accuracy, 5000) {
            let mut outputs = [0; 2];
            together.compute(&[encode(args[0], single)], &mut outputs);
            for (run, output) in apart.iter_mut().zip(outputs) {
                assert!(same(run(args), decode(output, single)), "{accuracy:?} at {args:?}");
            }
        }
    }
}

#[test]
fn constant_exponents_keep_the_promises_of_pow() {
    for accuracy in Accuracy::ALL {
        let mut general = runner(body(Pow, accuracy));
        assert!(pow_with_exponent(2.0, accuracy).is_some());
        let quarters = (-52..=52).map(|quarters| f64::from(quarters) / 4.0);
        let thirds =
            (-7..=7).chain([-35, 35]).map(|thirds| rounded(f64::from(thirds) / 3.0, accuracy));
        let count = if accuracy.relative_error().is_some() { 100 } else { 2000 };
        for y in quarters.chain(thirds).chain(edges(accuracy)) {
            let Some(func) = pow_with_exponent(y, accuracy) else { continue };
            assert_lean(&func);
            let mut run = runner(&func);
            let round = |x| rounded(x, accuracy);
            let bases = arguments(Exp, accuracy, count).flat_map(|[x, _]| [x, x.powf(1.0 / y)]);
            for args in bases.map(|x| [round(x), y]) {
                let raises = raises_more_than_c(Pow, accuracy, args, &mut run);
                assert!(!raises, "{accuracy:?} pow{args:?} raises a flag");
                let got = run(args);
                let holds = match accuracy {
                    _ if y == -1.0 => same(got, round(1.0 / args[0])) && same(got, general(args)),
                    _ if y == 0.5 && args[0] > 0.0 => {
                        same(got, round(args[0].sqrt())) && same(got, general(args))
                    }
                    _ if y == 2.0 => {
                        same(got, round(args[0] * args[0])) && same(got, general(args))
                    }
                    Accuracy::Strict | Accuracy::Single => same(got, general(args)),
                    _ => distance(Pow, accuracy, args, got) <= bound(Pow, accuracy),
                };
                assert!(holds, "{accuracy:?} pow{args:?} is {got:e}");
            }
        }
    }
}

fn raises_more_than_c(
    function: MathFn,
    accuracy: Accuracy,
    args: [f64; 2],
    run: &mut dyn FnMut([f64; 2]) -> f64,
) -> bool {
    let (got, raised) = flags::raised_by(|| run(args));
    let (want, allowed) = flags::raised_by(|| reference(function, accuracy, args));
    // A loose result may overflow within its bound of the end of the range.
    let overflows_early =
        accuracy.relative_error().is_some() && got.is_infinite() && want.is_finite();
    raised & !allowed != 0 && !overflows_early
}

#[test]
fn flags_are_raised_only_where_c_raises_them() {
    check_all(2000, raises_more_than_c);
}

#[test]
fn the_usual_faults_raise_their_flag() {
    let overflows =
        [(Exp, [1e3, 0.0]), (Exp, [710.0, 0.0]), (Pow, [10.0, 400.0]), (Cosh, [800.0, 0.0])];
    let poles = [
        (Log, [0.0, 0.0]),
        (Log1p, [-1.0, 0.0]),
        (Atanh, [1.0, 0.0]),
        (Tgamma, [0.0, 0.0]),
        (Pow, [0.0, -1.0]),
    ];
    let invalid =
        [(Log, [-1.0, 0.0]), (Pow, [-2.0, 0.3]), (Acos, [1.5, 0.0]), (Sin, [f64::INFINITY, 0.0])];
    for (function, args) in [&overflows[..], &poles, &invalid].concat() {
        for accuracy in Accuracy::ALL {
            let wanted = flags::raised_by(|| reference(function, accuracy, args)).1;
            assert_ne!(wanted, 0);
            let raised = flags::raised_by(|| runner(body(function, accuracy))(args)).1;
            assert_eq!(raised, wanted, "{accuracy:?} {}{args:?}", function.name());
        }
    }
}

#[allow(unsafe_code)]
mod flags {
    use super::black_box;

    unsafe extern "C" {
        safe fn feclearexcept(flags: i32) -> i32;
        safe fn fetestexcept(flags: i32) -> i32;
    }

    /// Invalid, divide and overflow, as `fenv.h` numbers them.
    const TRAPPED: i32 = if cfg!(target_arch = "x86_64") {
        0x0d
    } else if cfg!(target_arch = "powerpc64") {
        0x3400_0000
    } else {
        0x07
    };

    pub fn raised_by(mut compute: impl FnMut() -> f64) -> (f64, i32) {
        feclearexcept(TRAPPED);
        let result = black_box(black_box(&mut compute)());
        (result, fetestexcept(TRAPPED))
    }
}
