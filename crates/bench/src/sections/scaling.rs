//! Compile time on large sources of several shapes, each of which strains another part of the compiler.

use super::Section;
use crate::bench::{Bench, options};
use crate::points::{Columns, Order};
use crate::report::{Score, Table, Target};
use crate::timing::Samples;
use crate::trial::{Promise, Trial, eval};
use anyhow::Result;
use oribi::{Isa, Kernel, Math};

pub const SECTION: Section = Section {
    name: "scaling",
    title: "compile time at ten times the source size",
    suits_any_folder: false,
    run,
};

/// Gives the body of `f(x, y)` with about this many operations, for x and y in [0, 1].
type Shape = fn(usize) -> String;

const SHAPES: &[(&str, Shape)] =
    &[("chain", chain), ("live", live), ("branches", branches), ("ladder", ladder), ("math", math)];

fn run(bench: &Bench) -> Result<()> {
    let sizes = if bench.settings.smoke { [100, 1000] } else { [10_000, 100_000] };
    let [small, large] = sizes.map(|size| format!("{size} operations"));
    let caption =
        "Least milliseconds from source text to the first batch result, in `strict` mode.";
    let mut table = Table::new(caption, &[&small, &large, "ratio"], Score::Time);
    let shapes: Vec<_> = SHAPES.iter().filter(|(name, _)| bench.wants(name)).collect();
    let native = options(Isa::Native, Math::Strict);
    for (name, shape) in &shapes {
        let mut jobs = Vec::new();
        for size in sizes {
            let text = format!("f(x, y) {{\n{}}}\n", shape(size));
            let (points, mut expected) =
                (Columns::points(&[[0.0, 1.0]; 2], 8, Order::Random), Columns::zeros(1, 8));
            let oracle = Kernel::compile(&text, None, &options(Isa::Interp, Math::Strict))?;
            eval(&oracle, &points, &mut expected)?;
            jobs.push((text, Trial::new(bench, name, points, expected)));
        }
        let mut is_interpreted = [false; 2];
        let samples = Samples::collect(bench.budget(shapes.len()), |samples| {
            for (number, (text, trial)) in jobs.iter().enumerate() {
                let mut results = trial.blank_results();
                let kernel = samples.time(number, || {
                    let kernel = Kernel::compile(text, None, &native)?;
                    eval(&kernel, &trial.points, &mut results).map(|()| kernel)
                })?;
                is_interpreted[number] = kernel.fallback().is_some();
                trial.check("Oribi", Promise::Everywhere, &results);
            }
            Ok(())
        })?;
        let times = [0, 1].map(|number| 1e3 * samples.minimum(number));
        let remark = match is_interpreted {
            [false, false] => "",
            [false, true] => " (the larger is interpreted)",
            [true, _] => " (interpreted)",
        };
        table.row(&format!("{name}{remark}"), &times, times[1] / times[0]);
    }
    table.print(bench, &[Target::Every(12.0)]);
    Ok(())
}

/// Statements numbered from 0, each with a constant of its own in (0, 1), so that none repeats another.
fn lines(count: usize, line: impl Fn(usize, f64) -> String) -> String {
    (0..count).map(|i| line(i, (i + 1) as f64 / (count + 1) as f64) + "\n").collect()
}

/// Each operation needs the one before.
fn chain(operations: usize) -> String {
    format!("s = x;\n{}return s;\n", lines(operations / 4, |_, k| format!("s = s * y + x * {k};")))
}

/// A quarter of all values are live at once.
fn live(operations: usize) -> String {
    let count = operations / 4;
    let first = lines(count, |i, k| format!("a{i} = s + {k}; s = a{i} * y;"));
    let second = lines(count, |i, _| format!("s = s * x + a{i};"));
    format!("s = x;\n{first}{second}return s;\n")
}

/// One short conditional after another.
fn branches(operations: usize) -> String {
    let branch = |_, k| format!("if (x < {k}) {{ s = s * y + {k}; }} else {{ s = s * x - y; }}");
    format!("s = y;\n{}return s;\n", lines(operations / 5, branch))
}

/// One long `else if` chain.
fn ladder(operations: usize) -> String {
    lines(operations / 4, |_, k| format!("if (x < {k}) return (x - {k}) * y + {k}; else"))
        + "return y;\n"
}

/// One operation in ten is an inlined function.
fn math(operations: usize) -> String {
    let term = |i: usize, k| {
        let function = ["sin", "exp", "log", "tanh"][i % 4];
        format!("s = s * y + {function}(x * {k} + y * y + 1) * (x - {k}) + x;")
    };
    format!("s = x;\n{}return s;\n", lines(operations / 10, term))
}
