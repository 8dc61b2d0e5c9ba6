//! The batch entry beside the best ahead-of-time compiler.

use super::Section;
use crate::bench::{Bench, options};
use crate::peers::{BEST, BEST_AVX2, Recipe};
use crate::report::Target::{Every, GeometricMean, Row};
use crate::report::{Score, Table, Target};
use crate::trial::{Contender, Promise, Trial};
use anyhow::Result;
use oribi::{Isa, Math};

pub const STRICT: Section = Section {
    name: "strict",
    title: "batches in `strict` mode, beside gcc and clang at their best",
    suits_any_folder: true,
    run: |bench| {
        let targets = [GeometricMean(1.1), Every(0.8), Row("nucleation", 1.5), Row("waves", 1.5)];
        run(bench, Isa::Native, Math::Strict, &BEST, &targets)
    },
};

pub const FAST: Section = Section {
    name: "fast",
    title: "batches in `fast` mode, beside gcc and clang at their best",
    suits_any_folder: true,
    run: |bench| run(bench, Isa::Native, Math::Fast, &BEST, &[GeometricMean(1.25), Every(0.9)]),
};

pub const AVX2: Section = Section {
    name: "avx2",
    title: "batches in `fast` mode, with every compiler held to AVX2",
    suits_any_folder: true,
    run: |bench| run(bench, Isa::Avx2, Math::Fast, &BEST_AVX2, &[GeometricMean(1.0)]),
};

fn run(bench: &Bench, isa: Isa, math: Math, peers: &[Recipe; 2], targets: &[Target]) -> Result<()> {
    let (cases, points) = (bench.cases()?, bench.points());
    let (gcc, clang) = (bench.peer(&peers[0])?, bench.peer(&peers[1])?);
    for &order in bench.orders() {
        let caption = format!("Nanoseconds per point, on {points} {} points.", order.name());
        let mut table =
            Table::new(caption, &["Oribi", "gcc", "clang", "speed over best"], Score::Speed);
        for case in &cases {
            let kernel = case.compile(&options(isa, math))?;
            let contenders = [
                Contender::batch("Oribi", Promise::Everywhere, &kernel),
                Contender::new("gcc", Promise::Finite, gcc.inlined(case)?),
                Contender::new("clang", Promise::Finite, clang.inlined(case)?),
            ];
            let times = Trial::of_case(bench, case, points, order)?
                .race(&contenders, bench.budget(cases.len()))?;
            table.row(&case.name, &times, times[1].min(times[2]) / times[0]);
        }
        table.print(bench, targets);
    }
    Ok(())
}
