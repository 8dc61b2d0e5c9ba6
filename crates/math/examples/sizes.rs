//! Prints for each body the operations on its straight path, and all its instructions.

use oribi_ir::{Func, Hint, MathFn, Op};
use oribi_math::{Accuracy, body};

/// Leaves out constants and markers, and the negations and casts that machines do for free.
fn straight_path(func: &Func) -> usize {
    let rings = func.marker_rings();
    let rare_arms =
        func.iter().filter(|(_, inst)| inst.op == Op::If && inst.hint() == Hint::Likely);
    let rare_arms: Vec<_> = rare_arms
        .map(|(start, _)| rings[start.index()])
        .map(|second| second..rings[second.index()])
        .collect();
    func.iter()
        .filter(|(value, _)| !rare_arms.iter().any(|arm| arm.contains(value)))
        .filter(|(_, inst)| inst.op.is_lanewise() || inst.op == Op::Lookup)
        .filter(|(_, inst)| !matches!(inst.op, Op::FNeg | Op::Bitcast))
        .count()
}

fn main() {
    println!(
        "{:10}{}",
        "",
        Accuracy::ALL.map(|accuracy| format!("{:>14}", format!("{accuracy:?}"))).concat()
    );
    for &function in MathFn::ALL {
        let bodies = Accuracy::ALL.map(|accuracy| body(function, accuracy));
        let cells =
            bodies.map(|func| format!("{:>8} /{:>4}", straight_path(func), func.insts.len()));
        println!("{:10}{}", function.name(), cells.concat());
    }
}
