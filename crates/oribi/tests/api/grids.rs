//! Grids in memory, and in files that the NetCDF library writes.

use crate::{eval, kernels, scalar, targets};
use oribi::{ErrorKind, Isa, Kernel, Options, Source};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// A source beside the files of `grids.py`, far from the working directory.
fn load(text: &str) -> Result<Source, oribi::Error> {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("a scenario");
        std::fs::create_dir_all(&folder).unwrap();
        let mut python = Command::new("/usr/bin/python3");
        let status = python.args(["-c", include_str!("grids.py")]).current_dir(&folder).status();
        assert!(status.unwrap().success());
        folder
    });
    Source::parse(FOLDER.join("model.oribi").to_str().unwrap(), text)
}

fn compile(text: &str, options: &Options) -> Kernel {
    load(text).unwrap().function(None).unwrap().compile(options).unwrap()
}

/// Points within `0..=end` along each axis.
fn scatter<const N: usize>(count: usize, end: f64) -> [Vec<f64>; N] {
    let mut random = SmallRng::seed_from_u64(count as u64);
    [(); N].map(|()| (0..count).map(|_| random.random_range(0.0..=end)).collect())
}

#[test]
fn fields_and_variables_of_a_file_are_found_by_name() {
    let text = r#"
        grid rho(x, y, z) { file = "crust.nc"; variable = "data"; }
        grid shear(x, y, z) { file = "crust.nc"; variable = "data"; field = "mu"; }
        grid vp(z, x, y) { file = "crust.nc"; }
        grid vs(a, b, c) { file = "crust.nc"; }
        grid sea(lat, lon) { file = "crust.nc"; }
        f(x, y, z) -> (a, b, c, d, e) {
            a = rho(x, y, z); b = shear(x, y, z) - 1; c = vp(z, x, y) - 2; d = vs(x, y, z) - 3;
            e = sea(y, x) + 3 * z;
        }"#;
    for options in targets() {
        let mut found = [0.0; 5];
        compile(text, &options).eval_point(&[1.5, 20.25, 40.0], &mut found).unwrap();
        assert_eq!(found, [162.0; 5], "{options}");
    }
}

#[test]
fn what_does_not_fit_a_file_is_named_at_its_place() {
    for (declaration, column, words) in [
        (r#"g(x) { file = "none.nc"; }"#, 20, "cannot open"),
        (r#"g(x) { file = "crust.nc"; }"#, 20, "has no variable `g`"),
        (r#"vp(x, y, z) { file = "cut.nc"; }"#, 27, "cut.nc is truncated"),
        (r#"vp(x, y) { file = "crust.nc"; }"#, 6, "(z, y, x), which do not fit `vp(x, y)`"),
        (r#"vp(x, y, z, t) { file = "crust.nc"; }"#, 6, "do not fit `vp(x, y, z, t)`"),
        (r#"data(x, y, z) { file = "crust.nc"; }"#, 6, "choose one with `field`: rho, mu"),
        (r#"data(x, y, z) { field = "roh"; file = "crust.nc"; }"#, 30, "no field `roh`"),
    ] {
        let error = load(&format!("grid {declaration} f(x) {{ return x; }}")).unwrap_err();
        assert_eq!((error.kind(), error.diagnostics()[0].column()), (ErrorKind::File, column));
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_file_is_read_only_near_the_points_and_again_after_eviction() {
    let text = r#"grid vs(x, y, z) { file = "crust.nc"; }
        f(x, y, z) { return vs(x, y, z) - (x + 2 * y + 3 * z); }"#;
    let bytes_read = |options: &str, end: f64| {
        let (kernel, [x, y, z]) = (compile(text, &options.parse().unwrap()), scatter(150, end));
        let header = kernel.grid_traffic();
        assert!(eval(&kernel, &[&x, &y, &z]).iter().all(|rest| (rest - 3.0).abs() < 1e-9));
        assert!(kernel.grid_traffic().reads > header.reads);
        kernel.grid_traffic().bytes - header.bytes
    };
    let whole = bytes_read("", 63.0);
    assert!(bytes_read("", 10.0) < whole / 4);
    assert!(bytes_read("grid_cache=200K", 63.0) > 2 * whole);
    assert!("grid_cache=1.5x".parse::<Options>().unwrap_err().to_string().contains("`512M`"));
}

#[test]
fn every_target_and_entry_gives_the_same_bits() {
    const NODES: usize = 19;
    let even: Vec<f64> = (0..NODES).map(|node| 0.5 * node as f64).collect();
    let uneven: Vec<f64> = even.iter().rev().map(|x| x * x / 9.0).collect();
    let [doubles] = scatter(NODES.pow(3), 1.0);
    let floats: Vec<f32> = doubles.iter().map(|&value| value as f32).collect();
    let [x] = scatter(33_000, 10.0);
    for interpolation in ["nearest", "linear", "cubic"] {
        let declare = |name| {
            format!("grid {name}(x, y, z) {{ interpolation = {interpolation}; outside = -1; }}")
        };
        let text = ["a", "b", "c", "d"].map(declare).concat()
            + "f(x) { y = x * 7 % 9; z = x * 31 % 9;
                return x < 1 ? d(y, z, x) : a(x, y, z) + 2 * b(x, y, z) + 4 * c(x, y, z); }";
        let bind = |options: Options| {
            let kernel = Kernel::compile(&text, None, &options).unwrap();
            let kernel =
                kernel.with_grid("d", &[&uneven, &even, &uneven], doubles.clone()).unwrap();
            ["a", "b", "c"].into_iter().zip(0..).fold(kernel, |kernel, (name, shift)| {
                let values = [&floats[shift..], &floats[..shift]].concat();
                kernel.with_grid(name, &[&even[..]; 3], values).unwrap()
            })
        };
        let expected = eval(&bind(Options::new().isa(Isa::Interp)), &[&x[..300]]);
        assert!(expected.contains(&-7.0) && expected.iter().any(|&value| value > 3.0));
        for kernel in targets().map(bind).filter(|kernel| kernel.isa() != Isa::Interp) {
            assert_eq!(eval(&kernel, &[&x])[..300], expected, "{interpolation}");
            assert_eq!(eval(&kernel, &[&x[..300]]), expected, "{interpolation}");
            assert!(x.iter().copied().map(scalar(&kernel)).zip(&expected).all(|(a, &b)| a == b));
        }
    }
}

#[test]
fn binding_a_grid_keeps_what_is_bound_and_disturbs_no_other_kernel() {
    for kernel in kernels("param k; grid a(x); grid b(x); f(x) { return k * a(x) + b(x); }") {
        let kernel = kernel.with_param("k", 10.0).unwrap();
        let kernel = kernel.with_grid("b", &[&[0.0, 1.0]], [0.0, 1.0]).unwrap();
        assert!(
            kernel.scalar().unwrap_err().to_string().contains("nothing is bound to `grid a(x)`")
        );
        let first = kernel.with_grid("a", &[&[0.0, 1.0]], [2.0, 4.0]).unwrap();
        let second = first.with_grid("a", &[&[4.0, 1.0, 0.0]], [0f32, 8.0, 6.0]).unwrap();
        assert_eq!([&first, &second].map(|kernel| eval(kernel, &[&[0.5]])), [[30.5], [70.5]]);

        let mut found = [0.0; 2];
        let error = first.eval(&[&[1.0, 1.5]], &mut [&mut found]).unwrap_err();
        assert_eq!((error.kind(), error.point(), found[0]), (ErrorKind::Fault, Some(1), 41.0));

        let refusal = |name, axes: &[&[f64]]| kernel.with_grid(name, axes, [0.0; 2]).unwrap_err();
        for (error, words) in [
            (refusal("a", &[&[0.0, 1.0, 2.0]]), "2 values for axes of the lengths [3]"),
            (refusal("a", &[&[0.0, 1.0], &[0.0]]), "needs 1 axis, not 2"),
            (refusal("a", &[&[1.0, 1.0]]), "must rise or fall"),
            (refusal("k", &[&[0.0, 1.0]]), "is given a grid"),
        ] {
            assert!(error.to_string().contains(words), "{error}");
        }
    }
}
