//! In `strict`, the bits depend on no target, position or thread.

use crate::{eval, kernels, targets};
use oribi::Kernel;

const CURVE: &str = "f(x) { return exp(sin(x)); }";

fn sixty_fourths(n: u32) -> Vec<f64> {
    (0..n).map(|i| f64::from(i) / 64.0).collect()
}

#[test]
fn every_target_gives_the_same_bits() {
    let x = sixty_fourths(1000);
    let results: Vec<Vec<f64>> = kernels(CURVE).map(|kernel| eval(&kernel, &[&x])).collect();
    assert!(results.iter().all(|result| *result == results[0]));
    assert!(x.iter().zip(&results[0]).all(|(x, y)| (x.sin().exp() - y).abs() < 2e-15));
}

#[test]
fn the_tail_agrees_with_the_body() {
    for kernel in kernels("f(a, b) { return 1 / min(a, b); }") {
        for n in 1..=33 {
            let (plus, minus) = (vec![0.0; n], vec![-0.0; n]);
            assert_eq!(eval(&kernel, &[&plus, &minus]), vec![f64::NEG_INFINITY; n]);
            assert_eq!(eval(&kernel, &[&minus, &plus]), vec![f64::NEG_INFINITY; n]);
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let x = sixty_fourths(200_003);
    for options in targets() {
        let on = |threads| {
            let text = "f(x) { return x / 3 + sqrt(x); }";
            eval(&Kernel::compile(text, None, &options.clone().threads(threads)).unwrap(), &[&x])
        };
        let expected: Vec<f64> = x.iter().map(|x| x / 3.0 + x.sqrt()).collect();
        assert!([1, 3, 0].into_iter().all(|threads| on(threads) == expected), "{options}");
    }
}

/// They start together, so that they also race to be the first to ask for each entry's code.
#[test]
fn sixteen_threads_share_a_kernel() {
    for kernel in kernels("f(x, id) { return x > 8 ? id : x * id; }") {
        let (kernel, start) = (&kernel, &std::sync::Barrier::new(16));
        std::thread::scope(|scope| {
            for id in (0..16).map(f64::from) {
                scope.spawn(move || {
                    let x = sixty_fourths(1000);
                    let expected: Vec<f64> =
                        x.iter().map(|&x| if x > 8.0 { id } else { x * id }).collect();
                    start.wait();
                    for _ in 0..10 {
                        assert_eq!(eval(kernel, &[&x, &[id; 1000]]), expected);
                        let mut one = [0.0];
                        kernel.eval_point(&[2.0, id], &mut one).unwrap();
                        assert_eq!(one, [2.0 * id]);
                    }
                });
            }
        });
    }
}

/// After some thousands, such calls go through the scalar entry.
#[test]
fn many_calls_on_one_point_agree_with_one_batch() {
    let x = sixty_fourths(9000);
    for kernel in kernels("param k = 1; f(x) { return exp(sin(k * x)) + log(138 - x); }") {
        let kernel = kernel.with_param("k", 3.0).unwrap();
        let singly: Vec<f64> = x.iter().map(|&x| eval(&kernel, &[&[x]])[0]).collect();
        assert_eq!(format!("{singly:?}"), format!("{:?}", eval(&kernel, &[&x])));
    }
}
