//! Params, arrays and host functions.

use crate::{eval, kernels, targets};
use oribi::{DeclarationKind, Error, ErrorKind, Kernel, Options, Precision, Source};
use std::sync::{Arc, Mutex};

const DECLARING: &str = "
param scale = 2, offset;
param int count = 3;
param bool flag = false;
param taps[] = {1, 2}, rows[][3];
extern mesh(x, y);
first(x) { return scale * x + taps[0]; }
inner(x) { return mesh(x, x) + rows[0][0]; }
second(x) { return inner(x) + offset; }";

fn declaring(function: &str) -> Kernel {
    Kernel::compile(DECLARING, Some(function), &Options::new()).unwrap()
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == ErrorKind::Binding && error.to_string().contains(words), "{error}");
}

#[test]
fn declarations_are_listed() {
    let source = Source::parse("declaring", DECLARING).unwrap();
    let shown: Vec<_> = source.declarations().iter().map(ToString::to_string).collect();
    let expected = "param scale = 2.0|param offset|param int count = 3|param bool flag = 0|\
                    param taps[] = {...}|param rows[][3]|extern mesh(x, y)";
    assert_eq!(shown.join("|"), expected);

    let kernel = declaring("second");
    let used: Vec<_> = kernel
        .declarations()
        .map(|each| (each.name(), each.kind(), each.rank(), each.is_required()))
        .collect();
    use DeclarationKind::*;
    assert_eq!(
        used,
        [("offset", Param, 0, true), ("rows", Array, 2, true), ("mesh", Function, 2, true)]
    );
}

#[test]
fn what_is_unbound_fails_only_the_calls_that_need_it() {
    assert_eq!(eval(&declaring("first").with_param("offset", 9.0).unwrap(), &[&[1.0]]), [3.0]);
    let kernel = declaring("second").with_param("offset", 100.0).unwrap();
    let missing = "nothing is bound to `param rows[][3]`, `extern mesh(x, y)`";
    assert_refused(kernel.eval(&[&[1.0]], &mut [&mut [0.0]]), missing);
    assert_refused(kernel.eval_point(&[1.0], &mut [0.0]), missing);
    assert_refused(kernel.scalar(), missing);
    let kernel = kernel.with_array("rows", [10.0; 3], &[1, 3]).unwrap();
    assert_eq!(eval(&kernel.with_function("mesh", |[x, y]| x + y).unwrap(), &[&[1.0]]), [112.0]);
}

#[test]
fn what_does_not_fit_is_refused() {
    let kernel = declaring("second");
    assert_refused(kernel.with_param("ofset", 1.0), "did you mean `offset`?");
    assert_refused(kernel.with_param("taps", 1.0), "takes an array, but is given a number");
    assert_refused(
        kernel.with_array("mesh", [1.0], &[1]),
        "takes a function, but is given an array",
    );
    assert_refused(
        kernel.with_function("scale", |[x]| x),
        "takes a number, but is given a function",
    );
    assert_refused(kernel.with_function("mesh", |[x]| x), "is given a function of 1 argument");
    assert_refused(kernel.with_array("rows", [0.0; 6], &[3, 2]), "`param rows[][3]` is given");
    assert_refused(kernel.with_array("rows", [0.0; 6], &[6]), "the shape [6]");
    assert_refused(kernel.with_array("rows", [0.0; 5], &[2, 3]), "5 values");
    assert_refused(kernel.with_array("rows", [], &[usize::MAX / 3 + 1, 3]), "0 values");
    assert_refused(kernel.with_param("flag", 2.0), "0 or 1");
    for value in [0.5, 2.5, 1e-320, 4503599627370495.5, 1e19, f64::NAN, f64::INFINITY] {
        assert_refused(kernel.with_param("count", value), "a whole number");
    }
    for value in [-0.0, 1.0, -6.0, 4503599627370497.0, 9e18] {
        kernel.with_param("count", value).unwrap();
    }
}

#[test]
fn threads_bind_without_disturbing_one_another() {
    for kernel in kernels("param t = 1; param int n = 0; f(x) { return x * t + n; }") {
        std::thread::scope(|scope| {
            for thread in 0..4 {
                let kernel = &kernel;
                scope.spawn(move || {
                    for t in (0..200).map(f64::from) {
                        let own = kernel
                            .with_param("t", t)
                            .unwrap()
                            .with_param("n", thread.into())
                            .unwrap();
                        assert_eq!(eval(&own, &[&[2.0; 19]]), [2.0 * t + f64::from(thread); 19]);
                        assert_eq!(eval(kernel, &[&[2.0]]), [2.0]);
                    }
                });
            }
        });
    }
}

#[test]
fn each_binding_has_its_own_scalar_function() {
    for kernel in kernels("param t; param a[]; extern g(x); f(x) { return t + a[int(x)] + g(x); }")
    {
        let kernel = kernel
            .with_array("a", [10.0, 20.0], &[2])
            .unwrap()
            .with_function("g", |[x]| 100.0 * x)
            .unwrap();
        let bound = [1.0, 2.0].map(|t| kernel.with_param("t", t).unwrap());
        drop(kernel);
        assert_eq!(bound.each_ref().map(|kernel| crate::scalar(kernel)(1.0)), [121.0, 122.0]);
    }
}

#[test]
fn arrays_are_read_in_place_and_kept_alive() {
    let text = "param a[][][]; f(int i, int j, int k) { return a[i][j][k] + 1000 * len(a) + 100 * len(a, 2); }";
    for kernel in kernels(text) {
        let values: Arc<[f64]> = (0..24).map(f64::from).collect();
        let bound = kernel.with_array("a", values.clone(), &[2, 3, 4]).unwrap();
        assert_eq!(Arc::strong_count(&values), 2);
        assert_eq!(eval(&bound, &[&[0.0, 1.0], &[1.0, 2.0], &[2.0, 3.0]]), [2406.0, 2423.0]);
        drop(bound);
        assert_eq!(Arc::strong_count(&values), 1);
    }
}

#[test]
fn look_ups_agree_with_a_linear_scan_at_every_length() {
    for options in targets() {
        let body = "f(x) -> (step, line) { step = lookup(x, k, v); line = interp(x, k, v); }";
        let unbound = Kernel::compile(&format!("param k[], v[]; {body}"), None, &options).unwrap();
        for length in (1..=18).chain([32, 33, 200]) {
            let knots: Vec<_> = (0..length).map(|i| f64::from(i * i)).collect();
            let values: Vec<_> = (0..length).map(|i| f64::from(i * 7 % 11) / 3.0).collect();
            let list = |row: &[f64]| format!("{row:?}").replace('[', "{").replace(']', "}");
            let text = format!("const k[] = {}, v[] = {}; {body}", list(&knots), list(&values));
            let bound = unbound.with_array("k", knots.clone(), &[knots.len()]).unwrap();
            let bound = bound.with_array("v", values.clone(), &[knots.len()]).unwrap();
            let points: Vec<_> =
                knots.iter().flat_map(|&knot| [knot - 0.25, knot, knot + 0.25]).collect();
            for kernel in [Kernel::compile(&text, None, &options).unwrap(), bound] {
                let (mut steps, mut lines) = (points.clone(), points.clone());
                kernel.eval(&[&points], &mut [&mut steps, &mut lines]).unwrap();
                for (point, &x) in points.iter().enumerate() {
                    let i = knots.iter().rposition(|&knot| knot <= x).unwrap_or(0);
                    let slope = || (values[i + 1] - values[i]) / (knots[i + 1] - knots[i]);
                    let rise =
                        if x > 0.0 && i + 1 < knots.len() { slope() * (x - knots[i]) } else { 0.0 };
                    assert_eq!(
                        [steps[point], lines[point]],
                        [values[i], rise + values[i]],
                        "{length} at {x}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_host_function_sees_just_the_points_that_reach_it() {
    for kernel in kernels(
        "extern g(x, int k); f(x) { for (int k = 0; k < x % 3; k++) x += 3 * g(x, k); return x; }",
    ) {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = seen.clone();
        let record = move |args: &[&[f64]], results: &mut [f64]| {
            log.lock()
                .unwrap()
                .extend(args[0].iter().zip(args[1]).map(|(&x, &k)| (x as i32, k as i32)));
            results.fill(100.0);
            Ok(())
        };
        let points: Vec<_> = (0..37).map(f64::from).collect();
        let found = eval(&kernel.with_batch_function("g", 2, record).unwrap(), &[&points]);
        assert_eq!(found, Vec::from_iter(points.iter().map(|x| x + 300.0 * (x % 3.0))));
        let mut expected: Vec<_> =
            (0..37).flat_map(|x| (0..x % 3).map(move |k| (x + 300 * k, k))).collect();
        expected.sort_unstable();
        seen.lock().unwrap().sort_unstable();
        assert_eq!(*seen.lock().unwrap(), expected);
    }
}

#[test]
fn a_host_function_can_fail_or_panic() {
    for kernel in kernels("extern g(); f(x) { return x > 0 ? g() : 0; }") {
        let failing = kernel.with_batch_function("g", 0, |_, _| Err("no mesh".into())).unwrap();
        let panicking =
            kernel.with_function("g", |[]| std::panic::resume_unwind(Box::new("no mesh"))).unwrap();
        for kernel in [failing, panicking] {
            assert_eq!(eval(&kernel, &[&[-1.0]]), [0.0]);
            let message = kernel.eval_point(&[1.0], &mut [0.0]).unwrap_err().to_string();
            assert!(
                message.starts_with("the host's function `g` failed")
                    && message.ends_with("no mesh")
            );
            assert!(crate::scalar(&kernel)(1.0).is_nan());
        }
    }
}

#[test]
fn floats_take_what_is_bound_as_doubles() {
    let text = "param t, a[]; extern g(x); f(x) { s = 0; for (int i = 0; i < len(a); i++) s += a[i] * x; return s / t + g(x); }";
    for options in targets() {
        let kernel = Kernel::compile(text, None, &options.precision(Precision::F32)).unwrap();
        let kernel =
            kernel.with_param("t", 3.0).unwrap().with_array("a", [0.1, 0.2], &[2]).unwrap();
        let kernel = kernel.with_function("g", |[x]| x + 0.7).unwrap();
        let points: Vec<_> = (0..41).map(f64::from).collect();
        let expected =
            |&x: &f64| f64::from((0.1 * x as f32 + 0.2 * x as f32) / 3.0 + (x + 0.7) as f32);
        assert_eq!(eval(&kernel, &[&points]), Vec::from_iter(points.iter().map(expected)));
    }
}
