use crate::{eval, scalar, targets};
use oribi::{ErrorKind, Kernel, Options};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

fn with(options: &Options, more: &str) -> Options {
    more.parse::<Options>().unwrap().or(options.clone())
}

/// Options with a profile of `function` at these points, and the file that holds it.
fn profiled(
    kernel: &Kernel,
    function: &str,
    inputs: &[&[f64]],
) -> (Options, tempfile::NamedTempFile) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, kernel.profile(function, inputs).unwrap()).unwrap();
    (Options::new().with("profile", file.path().to_str().unwrap()).unwrap(), file)
}

fn bits(values: Vec<f64>) -> Vec<u64> {
    values.into_iter().map(|value| if value.is_nan() { 1 } else { value.to_bits() }).collect()
}

/// `f` with a host's function that counts its calls.
fn counting(options: &Options, factor: f64) -> (Kernel, Arc<AtomicUsize>) {
    let (kernel, calls) = (
        Kernel::compile("extern h(x); f(x) { return h(x) + 1; }", None, options),
        Arc::<AtomicUsize>::default(),
    );
    let counter = calls.clone();
    let host = move |[x]: [f64; 1]| {
        counter.fetch_add(1, Relaxed);
        factor * x
    };
    (kernel.unwrap().with_function("h", host).unwrap(), calls)
}

#[test]
fn the_exact_forms_change_no_bit() {
    let text = "g(a, b) { return a < 2 ? exp(a) / b : 1 / a; } f(x, y) -> (u, v) { u = g(x, y) + g(y, 3); v = x; }";
    let special = [0.0, -0.0, f64::NAN, f64::INFINITY, 5e-324, 0.1];
    let x: Vec<f64> =
        (0..700).map(|i| if i % 7 == 0 { special[i % 6] } else { (i % 40) as f64 / 8.0 }).collect();
    let y: Vec<f64> = (0..700).map(|i| if i < 600 { (i % 3) as f64 } else { i as f64 }).collect();
    let outputs = |kernel: &Kernel| {
        let (mut u, mut v) = (vec![0.0; 700], vec![0.0; 700]);
        kernel.eval(&[&x, &y], &mut [&mut u, &mut v]).unwrap();
        bits([u, v].concat())
    };
    for (target, function) in
        targets().flat_map(|target| ["f", "g"].map(|function| (target.clone(), function)))
    {
        let plain = Kernel::compile(text, Some("f"), &target).unwrap();
        let (options, _file) = profiled(&plain, function, &[&x[1..], &y[1..]]);
        for (knob, size) in [("memo", 4096), ("memo", 4), ("memo_table", 4096), ("memo_table", 4)] {
            let options =
                with(&options, &format!("{knob}={function},memo_size={size}")).or(target.clone());
            let kernel = Kernel::compile(text, Some("f"), &options).unwrap();
            assert_eq!(
                [outputs(&kernel), outputs(&kernel)],
                [outputs(&plain), outputs(&plain)],
                "{options}"
            );
        }
    }
}

#[test]
fn an_empty_entry_is_no_hit_for_zero() {
    let text = "f(x) { return x + 5; }";
    let (options, _file) =
        profiled(&Kernel::compile(text, None, &Options::new()).unwrap(), "f", &[&[1.0, 2.0]]);
    let kernel = Kernel::compile(text, None, &with(&options, "memo_table=f")).unwrap();
    assert_eq!((eval(&kernel, &[&[0.0, 5e-324]]), scalar(&kernel)(0.0)), (vec![5.0; 2], 5.0));
}

#[test]
fn a_hosts_function_is_called_once_for_each_argument_until_it_is_bound_anew() {
    for target in targets() {
        let (kernel, calls) = counting(&with(&target, "memo=h"), 2.0);
        eval(&kernel, &[&[1.0, 2.0]]);
        assert_eq!(
            (eval(&kernel, &[&[2.0, 1.0, 2.0]]), scalar(&kernel)(2.0)),
            (vec![5.0, 3.0, 5.0], 5.0)
        );
        assert_eq!(calls.load(Relaxed), 2);
        assert_eq!(eval(&kernel.with_function("h", |[x]| -x).unwrap(), &[&[2.0]]), [-1.0]);
    }
}

#[test]
fn a_param_that_changes_empties_the_table() {
    let kernel =
        Kernel::compile("param k = 2; f(x) { return k * x; }", None, &"memo=f".parse().unwrap())
            .unwrap();
    assert_eq!(eval(&kernel, &[&[3.0]]), [6.0]);
    assert_eq!(eval(&kernel.with_param("k", 5.0).unwrap(), &[&[3.0]]), [15.0]);
}

#[test]
fn a_collision_keeps_the_more_frequent_argument() {
    let sample: Vec<f64> = (1..=9).flat_map(|x| vec![f64::from(x); 1 + x as usize]).collect();
    let plain = counting(&Options::new(), 1.0).0;
    let profile = plain.profile("h", &[&sample]).unwrap().replace(char::is_whitespace, "");
    assert!(
        profile.contains(r#""calls":54,"hits":45,"frequent":[{"arguments":[9.0],"count":10},"#),
        "{profile}"
    );

    let (options, _file) = profiled(&plain, "h", &[&sample]);
    let (kernel, calls) = counting(&with(&options, "memo_table=h,memo_size=2"), 1.0);
    eval(&kernel, &[&sample]);
    calls.store(0, Relaxed);
    eval(&kernel, &[&[9.0, 8.0]]);
    assert_eq!(calls.load(Relaxed), 0);
    eval(&kernel, &[&[1.0, 1.0]]);
    assert_eq!(calls.load(Relaxed), 2);
}

#[test]
fn the_approximate_form_clears_low_bits() {
    let (kernel, calls) = counting(&"memo=h,memo_bits=20".parse().unwrap(), 1.0);
    assert_eq!([1.0 + 1e-12, 1.0 + 2e-12].map(|x| eval(&kernel, &[&[x]])), [[2.0], [2.0]]);
    assert_eq!(calls.load(Relaxed), 1);
}

#[test]
fn a_fault_is_reported_every_time() {
    let text = "const t[] = {1, 2}; f(x) { return t[int(x)] > 0 ? 1 : 2; }";
    let kernel = Kernel::compile(text, None, &"memo=f".parse().unwrap()).unwrap();
    for _ in 0..2 {
        assert_eq!(kernel.eval(&[&[7.0]], &mut [&mut [0.0]]).unwrap_err().kind(), ErrorKind::Fault);
    }
}

#[test]
fn what_cannot_be_memoised_is_refused() {
    for (text, options, cause) in [
        ("param a[]; f(x) { return a[int(x)]; }", "memo=f", "may change"),
        ("g(x) { return x; } f(x) { return x; }", "memo=g", "never calls"),
        ("f(x) { return x; }", "memo=ff", "no function `ff`"),
        ("f(x) { return x; }", "memo_table=f", "needs a profile"),
    ] {
        let error = Kernel::compile(text, Some("f"), &options.parse().unwrap()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
