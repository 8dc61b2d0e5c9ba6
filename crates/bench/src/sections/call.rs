//! What a batch call costs when it has only one point.

use super::Section;
use crate::bench::{Bench, options};
use crate::peers::GCC_O2;
use crate::points::{Columns, Order};
use crate::report::{Score, Table, Target};
use crate::trial::{Contender, Promise, Trial};
use anyhow::Result;
use oribi::{Isa, Kernel, Math};

pub const SECTION: Section = Section {
    name: "call",
    title: "a batch call of one point, beside the scalar entry",
    suits_any_folder: false,
    run,
};

fn run(bench: &Bench) -> Result<()> {
    let (mut cases, points) = (bench.cases()?, bench.points());
    cases.retain(|case| case.outputs == 1);
    let caller = bench.peer(&GCC_O2)?;
    let caption = format!("Nanoseconds per call, on {points} random points, in `strict` mode.");
    let mut table = Table::new(caption, &["scalar", "batch of one", "difference"], Score::Excess);
    for case in &cases {
        let kernel = case.compile(&options(Isa::Native, Math::Strict))?;
        // SAFETY: it is the case's function, and the kernel outlives the contenders.
        let scalar = unsafe { caller.through(case, kernel.scalar()?) }?;
        let contenders = [
            Contender::new("the scalar entry", Promise::Everywhere, scalar),
            Contender::new("batches of one", Promise::SameBits, |points, results| {
                one_by_one(&kernel, points, results)
            }),
        ];
        let times = Trial::of_case(bench, case, points, Order::Random)?
            .race(&contenders, bench.budget(cases.len()))?;
        table.row(&case.name, &times, times[1] - times[0]);
    }
    table.print(bench, &[Target::Every(30.0)]);
    Ok(())
}

/// Calls as the C interface does, with lists of pointers.
fn one_by_one(kernel: &Kernel, points: &Columns, results: &mut Columns) -> Result<()> {
    let (mut inputs, mut outputs) = (points.pointers(), results.pointers_mut());
    for _ in 0..points.len().min(results.len()) {
        // SAFETY: each pointer is to the same point of its column.
        unsafe { kernel.eval_raw(1, &inputs, &outputs) }?;
        inputs.iter_mut().for_each(|input| *input = input.wrapping_add(1));
        outputs.iter_mut().for_each(|output| *output = output.wrapping_add(1));
    }
    Ok(())
}
