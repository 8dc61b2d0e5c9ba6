//! One call for each point. The same C loop calls Oribi's function and gcc's.

use super::Section;
use crate::bench::{Bench, options};
use crate::peers::{GCC_O2, Lua};
use crate::report::{Score, Table, Target};
use crate::trial::{Contender, Promise, Trial};
use anyhow::Result;
use oribi::{Isa, Math};

pub const SECTION: Section = Section {
    name: "scalar",
    title: "the scalar entry in `strict` mode, beside gcc -O2 through a pointer, and Lua",
    suits_any_folder: true,
    run,
};

fn run(bench: &Bench) -> Result<()> {
    let (mut cases, points) = (bench.cases()?, bench.points());
    cases.retain(|case| case.outputs == 1);
    let gcc = bench.peer(&GCC_O2)?;
    let needs_lua = cases.iter().any(|case| case.lua.is_some());
    let lua = needs_lua.then(|| Lua::new(&bench.workshop)).transpose()?;
    for &order in bench.orders() {
        let caption = format!("Nanoseconds per point, on {points} {} points.", order.name());
        let headings = ["Oribi", "gcc -O2", "Lua", "speed over gcc"];
        let mut table = Table::new(caption, &headings, Score::Speed);
        for case in &cases {
            let kernel = case.compile(&options(Isa::Native, Math::Strict))?;
            // SAFETY: both are the case's function, and outlive the contenders.
            let (ours, theirs) = unsafe {
                (gcc.through(case, kernel.scalar()?)?, gcc.through(case, gcc.scalar(case)?)?)
            };
            // The batch entry takes part only to have its bits compared.
            let mut contenders = vec![
                Contender::batch("Oribi's batch entry", Promise::Everywhere, &kernel),
                Contender::new("Oribi's scalar entry", Promise::SameBits, ours),
                Contender::new("gcc -O2", Promise::Everywhere, theirs),
            ];
            if let (Some(lua), Some(chunk)) = (&lua, &case.lua) {
                let function = lua.load(chunk)?;
                contenders.push(Contender::new("Lua", Promise::Finite, move |points, results| {
                    function.run(points, results)
                }));
            }
            let mut times = Trial::of_case(bench, case, points, order)?
                .race(&contenders, bench.budget(cases.len()))?;
            times.resize(4, f64::NAN);
            table.row(&case.name, &times[1..], times[2] / times[1]);
        }
        table.print(bench, &[Target::GeometricMean(1.0)]);
    }
    Ok(())
}
