//! Seeded random programs must give the same bits through every entry of every target as the
//! interpreter gives for their point form, unoptimised. In debug builds, which tests are, each pass is
//! also verified and each register allocation checked.
//!
//! `ORIBI_SEEDS=0..1000000` runs other or more programs.

// The entries are called as a C host would call them.
#![allow(unsafe_code)]

mod generate;

use oribi_ir::interp::Interpreter;
use oribi_ir::{Module, verify};
use oribi_opt::{PASSES, run_passes};
use oribi_runtime::{Config, Isa, MathMode, Program};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

/// Leaves a tail after the whole turns of any interleaved loop.
const POINTS: usize = 107;

/// One row for each point.
type Rows = Vec<Vec<f64>>;

fn seeds() -> std::ops::Range<u64> {
    let range = std::env::var("ORIBI_SEEDS").unwrap_or("0..400".into());
    let (first, end) = range.split_once("..").expect("ORIBI_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

struct Case {
    seed: u64,
    module: Module,
    root: usize,
    points: Rows,
}

impl Case {
    fn new(seed: u64) -> Case {
        let module = generate::module(seed);
        module.funcs.iter().for_each(|func| verify(func).unwrap());
        let root = module.funcs.len() - 1;
        let mut rng = SmallRng::seed_from_u64(!seed);
        let mut points: Rows = Vec::new();
        for point in 0..POINTS {
            let fresh =
                module.funcs[root].params.iter().map(|_| generate::number(&mut rng)).collect();
            // A run of equal points makes whole turns of the loop agree on every branch.
            points.push(if (30..70).contains(&point) { points[point - 1].clone() } else { fresh });
        }
        Case { seed, module, root, points }
    }

    fn outputs(&self) -> usize {
        self.module.funcs[self.root].outputs().len()
    }

    fn interpret(&self, passes: &[(&str, oribi_opt::Pass)], math: MathMode) -> Rows {
        let func = run_passes(passes, &self.module, self.root, math);
        let mut interpreter = Interpreter::new(&func);
        let row = |point: &Vec<f64>| {
            let mut results = vec![0; self.outputs()];
            interpreter
                .compute(&point.iter().map(|x| x.to_bits()).collect::<Vec<_>>(), &mut results);
            results.into_iter().map(f64::from_bits).collect()
        };
        self.points.iter().map(row).collect()
    }

    fn program(&self, isa: Isa, math: MathMode) -> Program {
        Program::new(&self.module, self.root, &Config { isa: Some(isa), math, threads: 1 }).unwrap()
    }

    fn batch(&self, program: &Program) -> Rows {
        let column = |number: usize| self.points.iter().map(|point| point[number]).collect();
        let inputs: Rows = (0..self.points[0].len()).map(column).collect();
        let mut outputs = vec![vec![0.0; POINTS]; self.outputs()];
        let sources: Vec<_> = inputs.iter().map(|input| input.as_ptr()).collect();
        let targets: Vec<_> = outputs.iter_mut().map(|output| output.as_mut_ptr()).collect();
        // SAFETY: every array has `POINTS` elements.
        unsafe { program.run(POINTS, &sources, &targets).unwrap() };
        (0..POINTS).map(|point| outputs.iter().map(|output| output[point]).collect()).collect()
    }

    fn scalar(&self, program: &Program) -> Rows {
        type Twelve =
            extern "C" fn(f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64) -> f64;
        // SAFETY: there are at most twelve parameters, and the conventions let a callee ignore the rest.
        let function: Twelve = unsafe { std::mem::transmute(program.scalar().unwrap()) };
        let row = |point: &Vec<f64>| {
            let [a, b, c, d, e, f, g, h, i, j, k, l] =
                std::array::from_fn(|n| point.get(n).copied().unwrap_or(0.0));
            vec![function(a, b, c, d, e, f, g, h, i, j, k, l)]
        };
        self.points.iter().map(row).collect()
    }

    fn compare(&self, what: &str, found: &Rows, expected: &Rows) {
        let same = |(a, b): (&f64, &f64)| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
        for ((point, found), expected) in self.points.iter().zip(found).zip(expected) {
            assert!(
                found.iter().zip(expected).all(same),
                "seed {}, {what}: {found:?} for {expected:?} at {point:?}",
                self.seed
            );
        }
    }

    fn check_every_entry(&self, math: MathMode, expected: &Rows) {
        for isa in Isa::ALL.into_iter().filter(|isa| isa.runs_here()) {
            let program = self.program(isa, math);
            assert_eq!(program.isa(), isa, "seed {}: {:?}", self.seed, program.fallback());
            self.compare(&format!("{isa:?} masked"), &self.batch(&program), expected);
            program.prepare();
            self.compare(&format!("{isa:?} interleaved"), &self.batch(&program), expected);
            if self.outputs() == 1 {
                self.compare(&format!("{isa:?} scalar"), &self.scalar(&program), expected);
            }
        }
    }
}

fn is_required(pass: &(&str, oribi_opt::Pass)) -> bool {
    matches!(pass.0, "inline" | "lower-math")
}

#[test]
fn strict_gives_the_unoptimised_bits_everywhere() {
    let required: Vec<_> = PASSES.iter().copied().filter(is_required).collect();
    for case in seeds().map(Case::new) {
        case.check_every_entry(MathMode::Strict, &case.interpret(&required, MathMode::Strict));
    }
}

#[test]
fn fast_and_libm_agree_between_targets() {
    for case in seeds().step_by(5).map(Case::new) {
        case.check_every_entry(MathMode::Fast, &case.interpret(PASSES, MathMode::Fast));
        let interpreted = case.batch(&case.program(Isa::Interp, MathMode::Libm));
        case.check_every_entry(MathMode::Libm, &interpreted);
    }
}

#[test]
fn any_order_of_passes_keeps_the_strict_bits() {
    for case in seeds().step_by(2).map(Case::new) {
        let mut passes = PASSES.repeat(2);
        passes.shuffle(&mut SmallRng::seed_from_u64(case.seed));
        passes.extend(PASSES.iter().copied().filter(is_required));
        let expected = case.interpret(PASSES, MathMode::Strict);
        case.compare("shuffled passes", &case.interpret(&passes, MathMode::Strict), &expected);
    }
}
