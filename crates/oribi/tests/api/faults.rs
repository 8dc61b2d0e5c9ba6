//! Calls that go wrong at some point.

use crate::{kernels, targets};
use oribi::{Error, ErrorKind, Kernel, Options};
use std::sync::mpsc;

/// The outputs for 70 points at 0, of which those in `odd` have another value, and the call's error.
fn with_odd_points(kernel: &Kernel, odd: &[usize], value: f64) -> (Vec<f64>, Error) {
    let (mut points, mut outputs) = (vec![0.0; 70], vec![-77.0; 70]);
    odd.iter().for_each(|&point| points[point] = value);
    let error = kernel.eval(&[&points], &mut [&mut outputs]).unwrap_err();
    (outputs, error)
}

#[test]
fn an_index_out_of_range_spoils_only_its_point() {
    for (declaration, statement) in [
        ("const a[] = {1, 2, 3};", "y = a[i];"),
        ("const int a[][] = {{1, 2, 3}, {4, 5, 6}};", "y = a[0][i];"),
        ("param a[] = {1, 2, 3};", "y = a[i];"),
        ("", "double a[3] = {1, x, x}; y = a[i];"),
        ("", "double a[2][3]; a[0][i] = 1; y = a[0][0];"),
        ("", "double a[20][3]; a[0][i] = 1; y = a[0][0];"),
        ("", "int a[3][20] = {0}; y = 1 + a[i][0];"),
    ] {
        for kernel in kernels(&format!(
            "{declaration} f(x) {{ int i = int(x);\n{statement}\nreturn y > 0; }}"
        )) {
            for index in [-1.0, 3.0, 1e15, f64::INFINITY, f64::NEG_INFINITY] {
                let (outputs, error) = with_odd_points(&kernel, &[37, 69], index);
                let expected =
                    (0..70).map(|point| if [37, 69].contains(&point) { f64::NAN } else { 1.0 });
                assert_eq!(
                    format!("{outputs:?}"),
                    format!("{:?}", Vec::from_iter(expected)),
                    "{statement}"
                );
                assert_eq!((error.kind(), error.point()), (ErrorKind::Fault, Some(37)));
                let place = &error.diagnostics()[0];
                assert_eq!((place.line(), place.message()), (2, "an index of `a` is out of range"));
            }
        }
    }
}

#[test]
fn a_fault_shows_its_line_and_its_point() {
    let kernel =
        Kernel::compile("const t[] = {1};\nf(x) { return t[int(x)]; }", None, &Options::new())
            .unwrap();
    let expected = "<source>:2:15: error: an index of `t` is out of range, at point 5\n \
                    2 | f(x) { return t[int(x)]; }\n   |               ^";
    assert_eq!(with_odd_points(&kernel, &[5], 1.0).1.to_string(), expected);
}

#[test]
fn empty_or_unequal_arrays_are_never_read() {
    for kernel in kernels("param k[], v[]; f(x) { return x > 0 ? interp(x, k, v) : 0; }") {
        for (knots, values) in [(0, 0), (3, 2), (0, 1)] {
            let kernel = kernel.with_array("k", vec![0.0; knots], &[knots]).unwrap();
            let kernel = kernel.with_array("v", vec![0.0; values], &[values]).unwrap();
            let error = with_odd_points(&kernel, &[9], 1.0).1;
            assert!(
                error.to_string().contains("are empty, or differ in length, at point 9"),
                "{error}"
            );
        }
    }
}

#[test]
fn a_loop_ends_at_the_iteration_limit() {
    let text = "f(x) {\n  while (x > 0) x--;\n  return x;\n}";
    for options in targets() {
        let kernel = Kernel::compile(text, None, &options.iteration_limit(100)).unwrap();
        assert_eq!(crate::eval(&kernel, &[&[100.0]]), [0.0]);
        let error = with_odd_points(&kernel, &[44], 101.0).1;
        assert_eq!(
            (error.kind(), error.point(), error.diagnostics()[0].line()),
            (ErrorKind::Kernel, Some(44), 2)
        );
        assert!(error.to_string().contains("iteration limit"), "{error}");
    }
}

#[test]
fn a_failed_scalar_call_tells_its_listener() {
    for kernel in kernels("param t[] = {7};\nf(x) { return t[int(x)]; }") {
        let (sender, heard) = mpsc::channel();
        let kernel = kernel.with_scalar_listener(move |error| sender.send(error).unwrap());
        let kernel = kernel.with_array("t", [8.0], &[1]).unwrap();
        assert_eq!(crate::scalar(&kernel)(0.0), 8.0);
        assert!(heard.try_recv().is_err());
        assert!(crate::scalar(&kernel)(1.0).is_nan());
        assert_eq!(heard.try_recv().unwrap().diagnostics()[0].line(), 2);
    }
}

#[test]
fn the_options_have_a_text_form() {
    let options: Options = "precision=F32, iteration_limit=1e3".parse().unwrap();
    assert_eq!(options.to_string(), "precision=f32,iteration_limit=1000");
    for wrong in [
        "precision=f16",
        "iteration_limit=0",
        "iteration_limit=-1",
        "iteration_limit=1.5",
        "iteration_limit=nan",
    ] {
        assert_eq!(wrong.parse::<Options>().unwrap_err().kind(), ErrorKind::Options);
    }
}
