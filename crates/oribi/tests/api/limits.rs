//! Sources far larger than usual, on the small stack of a host's worker thread.

use crate::{eval, kernels};
use oribi::{Kernel, Options};

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn deep_nesting_is_a_located_error() {
    on_small_stack(|| {
        let text = format!("f(x) {{\nreturn {}x{};\n}}", "(".repeat(100_000), ")".repeat(100_000));
        let error = Kernel::compile(&text, None, &Options::new()).unwrap_err();
        assert_eq!(error.diagnostics()[0].line(), 2);
        assert!(error.to_string().len() < 2000);
    });
}

#[test]
fn a_sum_of_700_parameters() {
    let names: Vec<String> = (1..=700).map(|i| format!("p{i}")).collect();
    let text = format!("f({}) {{ return {}; }}", names.join(", "), names.join(" + "));
    on_small_stack(move || {
        let columns: Vec<[f64; 9]> = (1..=700).map(|i| [f64::from(i); 9]).collect();
        let point: Vec<f64> = (1..=700).map(f64::from).collect();
        for kernel in kernels(&text) {
            let inputs: Vec<&[f64]> = columns.iter().map(|column| &column[..]).collect();
            assert_eq!(eval(&kernel, &inputs), [245_350.0; 9]);
            let mut sum = [0.0];
            kernel.eval_point(&point, &mut sum).unwrap();
            assert_eq!(sum, [245_350.0]);
        }
    });
}

#[test]
fn a_sum_of_100_000_terms() {
    on_small_stack(|| {
        for kernel in kernels(&format!("f(x) {{ return {}; }}", ["x"; 100_000].join(" + "))) {
            assert_eq!(eval(&kernel, &[&[1.0, 0.5]]), [100_000.0, 50_000.0]);
        }
    });
}

#[test]
fn a_chain_of_2000_branches() {
    let arms: String = (1..=2000).map(|i| format!("if (x < {i}) return {i}; else ")).collect();
    on_small_stack(move || {
        for kernel in kernels(&format!("f(x) {{ {arms} return 0; }}")) {
            assert_eq!(eval(&kernel, &[&[0.5, 1234.5, 3000.0]]), [1.0, 1235.0, 0.0]);
        }
    });
}
