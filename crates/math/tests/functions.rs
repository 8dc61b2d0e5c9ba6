//! Runs every body on the interpreter, against correctly rounded references.

mod common;

use common::{ACCURACIES, arguments, bound, distance, edges, reference, runner};
use oribi_ir::interp::Interpreter;
use oribi_ir::{Func, MathFn, MathFn::*, Op, verify};
use oribi_math::{Accuracy, body, pow_with_exponent, sin_cos};
use std::hint::black_box;

fn all() -> impl Iterator<Item = (MathFn, Accuracy)> {
    MathFn::ALL.iter().flat_map(|&function| ACCURACIES.map(|accuracy| (function, accuracy)))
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
    assert_none(all().flat_map(|(function, accuracy)| {
        let mut run = runner(body(function, accuracy));
        let faulty = arguments(function, count)
            .filter(|&args| is_faulty(function, accuracy, args, &mut run));
        let describe = |args| {
            let (got, want) = (runner(body(function, accuracy))(args), reference(function, args));
            format!("{accuracy:?} {}{args:?} is {got:e}, for {want:e}", function.name())
        };
        faulty.take(3).map(describe).collect::<Vec<_>>()
    }));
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
    ACCURACIES.map(sin_cos).into_iter().for_each(assert_lean);
}

#[test]
fn cheap_tables_never_cost_accuracy_or_size() {
    for (function, accuracy) in all() {
        let chosen = accuracy.with_cheap_tables(function);
        assert!(bound(function, chosen) <= bound(function, accuracy));
        assert!(body(function, chosen).insts.len() <= body(function, accuracy).insts.len());
    }
}

#[test]
fn errors_stay_within_their_bounds() {
    check_all(12_000, |function, accuracy, args, run| {
        distance(function, args, run(args)) > bound(function, accuracy)
    });
}

#[test]
fn special_values_are_exactly_those_of_c() {
    let special = |x: f64| x == 0.0 || !x.is_finite();
    check_all(0, |function, _, args, run| {
        let want = reference(function, args);
        let is_fixed = special(want) || args[..function.arity()].iter().copied().any(special);
        is_fixed && !same(run(args), want)
    });
}

#[test]
fn expected_results_are_exact() {
    let whole = |range: std::ops::RangeInclusive<i32>| range.map(f64::from);
    let mut cases: Vec<(MathFn, [f64; 2])> = Vec::new();
    for n in whole(-1074..=1023) {
        let power = reference(Exp2, [n, 0.0]);
        cases.extend([(Exp2, [n, 0.0]), (Pow, [2.0, n]), (Pow, [0.5, -n]), (Log2, [power, 0.0])]);
    }
    for n in whole(0..=22) {
        cases.extend([(Pow, [10.0, n]), (Log10, [reference(Pow, [10.0, n]), 0.0])]);
        cases.extend([(Log10, [reference(Pow, [10.0, -n]), 0.0]), (Tgamma, [n + 1.0, 0.0])]);
    }
    for n in whole(-2000..=2000) {
        cases.extend([(Cbrt, [n * n * n, 0.0]), (Hypot, [3.0 * n, 4.0 * n]), (Pow, [n * n, 0.5])]);
        cases.extend([
            (Pow, [n, 3.0]),
            (Pow, [n, 4.0]),
            (Pow, [n * n, 1.5]),
            (Pow, [n / 7.0, 1.0]),
        ]);
    }
    for x in [1.0, -1.0, 0.0] {
        cases.extend([Asin, Acos, Atan, Lgamma].map(|function| (function, [x, 0.0])));
        cases.extend([(Atan2, [x, 1.0]), (Atan2, [x, -1.0]), (Exp, [x, 0.0])]);
    }
    let (pi, e) = (std::f64::consts::PI, std::f64::consts::E);
    cases.extend([(Sin, [pi / 2.0, 0.0]), (Cos, [pi, 0.0]), (Log, [e, 0.0]), (Tanh, [25.0, 0.0])]);
    cases.push((Erf, [6.0, 0.0]));
    assert_none(ACCURACIES.into_iter().flat_map(|accuracy| {
        cases.iter().filter_map(move |&(function, args)| {
            let got = runner(body(function, accuracy))(args);
            let fault = || format!("{accuracy:?} {}{args:?} is {got:e}", function.name());
            (!same(got, reference(function, args))).then(fault)
        })
    }));
}

#[test]
fn strict_bounded_functions_never_exceed_one() {
    for function in [Sin, Cos, Tanh, Erf] {
        let mut run = runner(body(function, Accuracy::Strict));
        let crests = (0..20_000)
            .map(|i| f64::from(i % 4) * std::f64::consts::FRAC_PI_2 + f64::from(i) * 2e-12);
        for x in crests.chain((0..20_000).map(|i| 5.0 + f64::from(i) * 1e-3)) {
            assert!(run([x, 0.0]).abs() <= 1.0, "{}({x})", function.name());
        }
    }
}

#[test]
fn sine_and_cosine_together_have_the_same_bits() {
    for accuracy in ACCURACIES {
        let mut together = Interpreter::new(sin_cos(accuracy));
        let mut apart = [Sin, Cos].map(|function| runner(body(function, accuracy)));
        for args in arguments(Sin, 10_000) {
            let mut outputs = [0; 2];
            together.compute(&[args[0].to_bits()], &mut outputs);
            for (run, output) in apart.iter_mut().zip(outputs) {
                assert!(same(run(args), f64::from_bits(output)), "{accuracy:?} at {args:?}");
            }
        }
    }
}

#[test]
fn constant_exponents_keep_the_promises_of_pow() {
    for accuracy in ACCURACIES {
        let mut general = runner(body(Pow, accuracy));
        assert!(pow_with_exponent(2.0, accuracy).is_some());
        for y in (-24..=52).map(|quarters| f64::from(quarters) / 4.0).chain(edges()) {
            let Some(func) = pow_with_exponent(y, accuracy) else { continue };
            assert_lean(&func);
            let mut run = runner(&func);
            for args in arguments(Exp, 2000).flat_map(|[x, _]| [[x, y], [x.powf(1.0 / y), y]]) {
                let (got, raised) = flags::raised_by(|| run(args));
                let allowed = flags::raised_by(|| reference(Pow, args)).1;
                assert_eq!(raised & !allowed, 0, "{accuracy:?} pow{args:?} raises a flag");
                let holds = match accuracy {
                    _ if y == -1.0 => same(got, 1.0 / args[0]) && same(got, general(args)),
                    _ if y == 0.5 && args[0] > 0.0 => {
                        same(got, args[0].sqrt()) && same(got, general(args))
                    }
                    _ if y == 2.0 => same(got, args[0] * args[0]) && same(got, general(args)),
                    Accuracy::Strict => same(got, general(args)),
                    _ => distance(Pow, args, got) <= bound(Pow, accuracy),
                };
                assert!(holds, "{accuracy:?} pow{args:?} is {got:e}");
            }
        }
    }
}

#[test]
fn flags_are_raised_only_where_c_raises_them() {
    check_all(2000, |function, _, args, run| {
        let raised = flags::raised_by(|| run(args)).1;
        raised != 0 && raised & !flags::raised_by(|| reference(function, args)).1 != 0
    });
}

#[test]
fn the_usual_faults_raise_their_flag() {
    let overflows =
        [(Exp, [1e3, 0.0]), (Exp, [710.0, 0.0]), (Pow, [10.0, 400.0]), (Cosh, [800.0, 0.0])];
    let poles =
        [(Log, [0.0, 0.0]), (Log1p, [-1.0, 0.0]), (Atanh, [1.0, 0.0]), (Tgamma, [0.0, 0.0])];
    let invalid =
        [(Log, [-1.0, 0.0]), (Pow, [-2.0, 0.3]), (Acos, [1.5, 0.0]), (Sin, [f64::INFINITY, 0.0])];
    for (function, args) in [overflows, poles, invalid].concat() {
        let wanted = flags::raised_by(|| reference(function, args)).1;
        assert_ne!(wanted, 0);
        for accuracy in ACCURACIES {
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

#[test]
fn single_bodies_are_valid() {
    MathFn::ALL.iter().for_each(|&function| assert_lean(body(function, Accuracy::Single)));
    assert_lean(sin_cos(Accuracy::Single));
}
