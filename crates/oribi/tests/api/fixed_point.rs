use crate::{eval, scalar, targets};
use oribi::{Kernel, Options, Strategy};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

fn fixed(text: &str, options: &str, target: Options) -> Kernel {
    Kernel::compile(text, None, &options.parse::<Options>().unwrap().or(target)).unwrap()
}

/// An expression, and a bound on the magnitude of all its parts where x and y lie within ±3.
fn expression(random: &mut SmallRng, depth: u32) -> (String, f64) {
    if depth == 0 {
        let constant = random.random_range(-4.0..4.0);
        return [("x".into(), 3.0), ("y".into(), 3.0), (format!("({constant})"), 4.0)]
            [random.random_range(..3usize)]
        .clone();
    }
    let [(a, p), (b, q)] = [(); 2].map(|()| expression(random, depth - 1));
    match random.random_range(0..9) {
        0 => (format!("({a} + {b})"), p + q),
        1 => (format!("({a} - {b})"), p + q),
        2 | 3 => (format!("({a} * {b})"), p * q),
        4 => (format!("min({a}, -{b})"), p + q),
        5 => (format!("max(abs({a}), {b} / 7)"), p + q),
        6 => (format!("(y < 0.5 ? {a} : {b} * sin(x))"), p + q),
        7 => (format!("(x > y ? {a} : 0.25)"), p),
        _ => (format!("(cos({a}) * {b})"), p * q),
    }
}

#[test]
fn random_programs_stay_close_and_agree_on_all_targets() {
    for seed in 0..60 {
        let mut random = SmallRng::seed_from_u64(seed);
        let (body, bound) = expression(&mut random, 1 + seed as u32 % 3);
        let text = format!("f(x, y) {{ return {body}; }}");
        let mut column = || {
            [-3.0, 3.0, 3.0]
                .into_iter()
                .chain((0..60).map(|_| random.random_range(-3.0..3.0)))
                .collect()
        };
        let (x, y): (Vec<f64>, Vec<f64>) = (column(), column());
        let expected = eval(&fixed(&text, "", Options::new()), &[&x, &y]);
        for (bits, tolerance) in [(32, 1e-3), (64, 2e-8)] {
            let options = format!("fixed_point={bits},ranges=x:-3:3:y:-3:3");
            let found: Vec<_> =
                targets().map(|target| eval(&fixed(&text, &options, target), &[&x, &y])).collect();
            assert!(found.iter().all(|each| *each == found[0]), "{text}");
            assert!(
                found[0].iter().zip(&expected).all(|(a, b)| (a - b).abs() <= tolerance * bound),
                "{options}: {text}"
            );
        }
    }
}

#[test]
fn points_outside_the_ranges_take_the_full_precision() {
    let text = "f(x) { return x * x * 0.1 + x; }";
    let x = [0.3, 1.0001, -1e300, f64::NAN, f64::INFINITY];
    let exact = eval(&fixed(text, "", Options::new()), &[&x]);
    for target in targets() {
        let kernel = fixed(text, "fixed_point=32,ranges=x:0:1", target);
        let found = eval(&kernel, &[&x]);
        assert!(found[0] != exact[0] && (found[0] - exact[0]).abs() < 1e-4);
        assert_eq!(format!("{:?}", &found[1..]), format!("{:?}", &exact[1..]));
        assert_eq!([0.3, 1.0001].map(scalar(&kernel)), found[..2]);
        assert!(kernel.fixed_point_formats().unwrap().contains("Q2.29"));
    }
}

/// In the sample x - y is tiny, so its format is fine. Elsewhere in the same box it would overflow.
#[test]
fn a_value_that_leaves_its_tracked_range_takes_the_full_precision() {
    let (folder, text) =
        (tempfile::tempdir().unwrap(), "f(x, y) { d = x - y; return d * d * 1e6; }");
    let (strategy, tuned) = (folder.path().join("strategy.toml"), folder.path().join("tuned.toml"));
    // No version is within this goal's first constraint, so the largest error wins whatever the clock says.
    std::fs::write(&strategy, "goal = 'error >= 1'\npasses = false\nknobs.fixed_point = [32]")
        .unwrap();
    let x: Vec<f64> = (0..200).map(f64::from).collect();
    let y: Vec<f64> = x.iter().map(|x| x + 0.01 * x.sin()).collect();
    let plain = fixed(text, "", Options::new());
    let tuning = plain.tune(&[&x, &y], &Strategy::load(&strategy).unwrap(), |_| {}).unwrap();
    let error = tuning.versions()[tuning.chosen()].error;
    assert!(0.0 < error && error < 1e-3, "{error}");

    std::fs::write(&tuned, tuning.to_string()).unwrap();
    let kernel = Kernel::compile(text, None, &Options::new().tuned(&tuned)).unwrap();
    assert_ne!(eval(&kernel, &[&x, &y]), eval(&plain, &[&x, &y]));
    assert_eq!(eval(&kernel, &[&[150.3], &[2.1]]), eval(&plain, &[&[150.3], &[2.1]]));
}
