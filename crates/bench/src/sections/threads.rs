//! A large batch on two threads, which must give the bits of one.

use super::Section;
use crate::bench::{Bench, options};
use crate::points::Order;
use crate::report::{Score, Table, Target};
use crate::trial::{Contender, Promise, Trial};
use anyhow::Result;
use oribi::{Isa, Math};

pub const SECTION: Section = Section {
    name: "threads",
    title: "two threads beside one, with identical bits",
    suits_any_folder: false,
    run,
};

fn run(bench: &Bench) -> Result<()> {
    let (cases, points) = (bench.cases_or_just("waves")?, bench.many_points());
    let caption = format!("Nanoseconds per point, on {points} random points, in `strict` mode.");
    let mut table =
        Table::new(caption, &["one thread", "two threads", "speed over one"], Score::Speed);
    for case in &cases {
        let compile = |threads| case.compile(&options(Isa::Native, Math::Strict).threads(threads));
        let (one, two) = (compile(1)?, compile(2)?);
        let contenders = [
            Contender::batch("one thread", Promise::Everywhere, &one),
            Contender::batch("two threads", Promise::SameBits, &two),
        ];
        let times = Trial::of_case(bench, case, points, Order::Random)?
            .race(&contenders, bench.budget(cases.len()))?;
        table.row(&case.name, &times, times[0] / times[1]);
    }
    table.print(bench, &[Target::Row("waves", 1.8)]);
    Ok(())
}
