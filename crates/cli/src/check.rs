//! `oribi check`.

use crate::args::{Check, Subject};
use crate::failure::{Failure, Result, print, tell};
use crate::points::{self, Columns};
use crate::progress::Progress;
use crate::settings::Values;
use oribi::desk::Survey;

const BLOCK_VALUES: usize = 1 << 18;

pub fn run(args: &Check) -> Result<()> {
    if args.points.is_given() { survey(args) } else { list(&args.subject) }
}

fn survey(args: &Check) -> Result<()> {
    let kernel = args.subject.kernel()?;
    let (mut points, mut survey) = (points::open(&args.points, &kernel)?, Survey::new(&kernel));
    let block_rows = BLOCK_VALUES.div_ceil(kernel.inputs().len() + kernel.outputs().len());
    let mut inputs = Columns::new(kernel.inputs().len(), block_rows);
    let mut progress = Progress::new(points.total(), true);
    let mut outcome = Ok(());
    while outcome.is_ok()
        && let rows @ 1.. = points.read(&mut inputs)?
    {
        outcome = survey.add(rows, &inputs.first(rows));
        progress.advance(rows);
    }
    drop(progress);
    kernel.raised_warnings(0).iter().for_each(tell);
    outcome?;
    print(&survey)?;
    if survey.is_sound() {
        Ok(())
    } else {
        Err(Failure::new("some points have no value, or give NaN"))
    }
}

fn list(args: &Subject) -> Result<()> {
    let source = args.load()?;
    let functions = match &args.function {
        Some(name) => vec![source.function(Some(name))?],
        None => source.functions().collect(),
    };
    let options = args.options();
    let values = Values::read(args, &source)?;
    let mut signatures: Vec<_> = source.declarations().iter().map(ToString::to_string).collect();
    for function in functions {
        let kernel = values.bind(function.compile(&options)?)?;
        let (name, inputs) = (kernel.name(), kernel.inputs().join(", "));
        signatures.push(match kernel.outputs() {
            [only] if only == name => format!("{name}({inputs})"),
            outputs => format!("{name}({inputs}) -> ({})", outputs.join(", ")),
        });
    }
    print(signatures.join("\n"))
}
