//! A batch that no cache holds, beside the plainest loop that moves as many bytes.

use super::Section;
use crate::bench::{Bench, options};
use crate::peers::BEST;
use crate::points::{Columns, Order};
use crate::report::{Score, Table, Target};
use crate::trial::{Contender, Promise, Trial};
use anyhow::{Result, ensure};
use oribi::{Isa, Math};

pub const SECTION: Section = Section {
    name: "memory",
    title: "a batch that no cache holds, beside a bare `o = a + b` loop",
    suits_any_folder: false,
    run,
};

const ADD: &str = "#include <stddef.h>
void add(size_t n, const double *restrict a, const double *restrict b, double *restrict o)
{
    for (size_t i = 0; i < n; i++) o[i] = a[i] + b[i];
}
";

fn run(bench: &Bench) -> Result<()> {
    let (mut cases, points) = (bench.cases_or_just("hypotenuse")?, bench.many_points());
    cases.retain(|case| case.ranges.len() == 2 && case.outputs == 1);
    let library = bench.workshop.build(&BEST[0], ADD)?;
    // SAFETY: that is its type, and the library outlives it.
    let add: unsafe extern "C" fn(usize, *const f64, *const f64, *mut f64) =
        unsafe { library.get("add") }?;
    let bare = |points: &Columns, results: &mut Columns| {
        let (inputs, outputs) = (points.pointers(), results.pointers_mut());
        // SAFETY: all columns of a trial have one length.
        unsafe { add(points.len(), inputs[0], inputs[1], outputs[0]) };
        Ok(())
    };
    let caption =
        format!("Nanoseconds per point, on {points} points of two parameters, in `strict` mode.");
    let mut table = Table::new(caption, &["Oribi", "a + b", "time over a + b"], Score::Time);
    for case in &cases {
        let kernel = case.compile(&options(Isa::Native, Math::Strict))?;
        let trial = Trial::of_case(bench, case, points, Order::Random)?;
        let mut sums = trial.blank_results();
        bare(&trial.points, &mut sums)?;
        bench.check("the bare loop", &case.name, check_sums(&trial.points, sums));
        let contenders = [
            Contender::batch("Oribi", Promise::Everywhere, &kernel),
            Contender::new("the bare loop", Promise::Unrelated, bare),
        ];
        let times = trial.race(&contenders, bench.budget(cases.len()))?;
        table.row(&case.name, &times, times[0] / times[1]);
    }
    table.print(bench, &[Target::Row("hypotenuse", 1.05)]);
    Ok(())
}

fn check_sums(points: &Columns, sums: Columns) -> Result<()> {
    let columns: Vec<_> = points.iter().chain(sums.iter()).collect();
    ensure!(
        (0..points.len()).all(|i| columns[0][i] + columns[1][i] == columns[2][i]),
        "a sum differs"
    );
    Ok(())
}
