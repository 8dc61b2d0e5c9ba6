//! Runs each inexact function on many arguments, and prints for `measure.py` the results that lie
//! furthest from the correctly rounded ones. Usage: `sweep POINTS KEPT [FUNCTION]...`

#[path = "../tests/common/mod.rs"]
mod common;

use common::{arguments, bound, distance, runner};
use oribi_ir::MathFn;
use oribi_math::Accuracy;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let count = |position: usize| words.get(position).and_then(|word| word.parse::<usize>().ok());
    let (points, kept) = count(0).zip(count(1)).expect("usage: sweep POINTS KEPT [FUNCTION]...");
    let is_wanted = |name| words.len() == 2 || words.iter().any(|word| word == name);
    for &function in MathFn::ALL.iter().filter(|f| !f.is_exact() && is_wanted(f.name())) {
        for accuracy in Accuracy::ALL {
            let mut run = runner(oribi_math::body(function, accuracy));
            // The error of a loose grade is smooth, so fewer points find its peaks.
            let points = if accuracy.relative_error().is_some() { points / 10 } else { points };
            let results = arguments(function, accuracy, points).map(|args| (args, run(args)));
            let judged =
                results.map(|(args, got)| (distance(function, accuracy, args, got), args, got));
            let mut missed: Vec<_> = judged.filter(|case| case.0 > 0.0).collect();
            missed.sort_by(|a, b| b.0.total_cmp(&a.0));
            // A result that is nearer to the rounded value is no further from the true one.
            for (_, [x, y], got) in missed.iter().take(kept).filter(|case| case.0 == missed[0].0) {
                let (name, bound) = (function.name(), bound(function, accuracy));
                println!("{name} {accuracy:?} {bound:e} {x:e} {y:e} {got:e}");
            }
        }
    }
}
