//! Piecewise-linear functions, whose constants a batch may take from tables.

use crate::{eval, kernels, scalar};
use oribi::{Entry, Isa, Options, Source};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// Statements that choose among so many pieces.
fn choice(random: &mut SmallRng, pieces: usize, forms: &[&str]) -> String {
    if pieces == 1 {
        let mut piece = forms.choose(random).unwrap().to_string();
        while piece.contains('#') {
            let constants = [0.0, -0.0, 1e300, random.random_range(-3.0..3.0), random.random()];
            piece = piece.replacen('#', &format!("({:?})", constants.choose(random).unwrap()), 1);
        }
        return format!("return {piece};");
    }
    let (first, limit) = (random.random_range(1..pieces), random.random_range(-2.0..2.0));
    format!(
        "if (x < {limit}) {{ {} }} {}",
        choice(random, first, forms),
        choice(random, pieces - first, forms)
    )
}

#[test]
fn batches_keep_the_bits_of_scalar_calls() {
    let plain =
        ["# + # * (x - #)", "(x + #) * # - #", "x * #", "x + #", "(x - #) + #", "x * # + #"];
    let fused = ["fma(x - #, #, #)", "fma(x, #, #)", "x * #", "x - #"];
    let mixed = [plain[0], fused[0]];
    let special = [0.0, -0.0, f64::NAN, f64::INFINITY, -1e300, 5e-324];
    let x: Vec<f64> = (-60..60).map(|i| f64::from(i) / 23.0).chain(special).collect();
    let mut tabulated = 0;
    for seed in 0..90 {
        let forms = [&plain[..], &fused, &mixed][seed % 3];
        let text = format!(
            "f(x) {{ {} }}",
            choice(&mut SmallRng::seed_from_u64(seed as u64), 3 + seed % 17, forms)
        );
        for kernel in kernels(&text) {
            let expected: Vec<f64> = x.iter().copied().map(scalar(&kernel)).collect();
            assert_eq!(format!("{:?}", eval(&kernel, &[&x])), format!("{expected:?}"), "{text}");
        }
        let source = Source::parse("f", &text).unwrap();
        let ir = source.function(None).unwrap().ir(Entry::Batch, &Options::new().isa(Isa::Avx512));
        let ir = ir.unwrap();
        tabulated += usize::from(ir.contains("permute") || ir.contains("lookup"));
    }
    assert!(tabulated > 20, "{tabulated}");
}
