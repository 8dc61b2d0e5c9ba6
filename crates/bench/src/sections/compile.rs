//! From source text to the first batch result, beside libtcc's compile time.

use super::Section;
use crate::bench::{Bench, options};
use crate::case::Case;
use crate::peers::{REFERENCE, Tcc};
use crate::points::Order;
use crate::report::{Score, Table, Target};
use crate::timing::Samples;
use crate::trial::{Promise, Trial, eval};
use anyhow::Result;
use oribi::{Isa, Math, Source};
use oribi_runtime::{Config, Program};
use std::time::Instant;

pub const SECTION: Section = Section {
    name: "compile",
    title: "from source text to the first batch result, beside libtcc's compile time",
    suits_any_folder: true,
    run,
};

/// Each compiler runs this often in a row, so that its median is of a warm process.
const BURST: usize = 8;
const FIRST_POINTS: usize = 8;

/// The columns.
const PARSE: usize = 0;
const PASSES: usize = 1;
const FIRST_CALL: usize = 2;
const TOTAL: usize = 3;
const LOOP: usize = 4;
const SCALAR: usize = 5;
const TCC: usize = 6;

fn run(bench: &Bench) -> Result<()> {
    let mut cases = bench.cases()?;
    cases.retain(|case| case.outputs == 1);
    let caption = format!(
        "Median microseconds, in `strict` mode. The first result, of {FIRST_POINTS} points, comes from the entry that\n\
         takes one vector at a time. The interleaved loop and the scalar entry are generated when first\n\
         needed, and are not part of the ratio."
    );
    let headings = [
        "parse",
        "passes",
        "code and call",
        "first result",
        "then loop",
        "then scalar",
        "libtcc",
        "time over libtcc",
    ];
    let mut table = Table::new(caption, &headings, Score::Time);
    let (tcc, caller) = (Tcc::new(&bench.workshop)?, bench.peer(&REFERENCE)?);
    for case in &cases {
        case.compile(&options(Isa::Native, Math::Strict))?;
        let trial = Trial::of_case(bench, case, FIRST_POINTS, Order::Random)?;
        let job = tcc.job(case)?;
        let samples = Samples::collect(bench.budget(cases.len()), |samples| {
            for _ in 0..BURST {
                first_result(case, &trial, samples)?;
            }
            for _ in 0..BURST {
                later_entries(case, samples)?;
            }
            for _ in 0..BURST {
                let (mut results, code) =
                    (trial.blank_results(), samples.time(TCC, || job.compile()));
                // SAFETY: it is the case's function, and `code` outlives the call.
                (unsafe { caller.through(case, code.function()?) }?)(&trial.points, &mut results)?;
                trial.check("libtcc", Promise::Finite, &results);
            }
            Ok(())
        })?;
        let times: Vec<_> = (PARSE..=TCC).map(|column| 1e6 * samples.median(column)).collect();
        table.row(&case.name, &times, times[TOTAL] / times[TCC]);
    }
    table.print(bench, &[Target::GeometricMean(1.0), Target::Every(2.5)]);
    Ok(())
}

fn first_result(case: &Case, trial: &Trial, samples: &mut Samples) -> Result<()> {
    let (options, mut results) = (options(Isa::Native, Math::Strict), trial.blank_results());
    let start = Instant::now();
    let source = Source::parse(&case.name, &case.text)?;
    let parsed = Instant::now();
    let kernel = source.function(Some(&case.function))?.compile(&options)?;
    drop(source);
    let optimised = Instant::now();
    eval(&kernel, &trial.points, &mut results)?;
    let end = Instant::now();
    samples.record(PARSE, parsed - start);
    samples.record(PASSES, optimised - parsed);
    samples.record(FIRST_CALL, end - optimised);
    samples.record(TOTAL, end - start);
    trial.check("Oribi", Promise::Everywhere, &results);
    Ok(())
}

/// The public interface cannot generate the loop without also running it on many points.
fn later_entries(case: &Case, samples: &mut Samples) -> Result<()> {
    let program = Program::new(&case.module, case.index, &Config::default())?;
    // Asking for the target generates the first entry.
    program.isa();
    samples.time(LOOP, || program.prepare());
    samples.time(SCALAR, || program.scalar())?;
    Ok(())
}
