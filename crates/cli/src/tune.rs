//! `oribi tune`.

use crate::args::{Subject, Where};
use crate::failure::{Failure, Result, print, tell};
use crate::points::{self, Columns};
use crate::progress::Progress;
use crate::results::{check_is_no_input, write_whole};
use crate::settings::{Fixing, Values};
use oribi::{Kernel, Options, Strategy, Tuning, Version};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// Of more points, a random selection serves.
const MAX_POINTS: usize = 1 << 19;
const MAX_VALUES: usize = 1 << 24;
/// To select from them, all points are read.
const MAX_READ_POINTS: u64 = 1_000_000_000;

#[derive(clap::Args)]
pub struct Tune {
    #[command(flatten)]
    subject: Subject,
    /// The largest difference from strict, over the largest magnitude of that output; the default is 0
    #[arg(long, value_name = "E")]
    max_error: Option<f64>,
    /// About how long to search; the default is 8
    #[arg(long, value_name = "S")]
    seconds: Option<f64>,
    /// A file with the knobs to try and the goal
    #[arg(long, value_name = "FILE")]
    strategy: Option<PathBuf>,
    /// Write the tuning file here
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw speed against error, as .png or .svg
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Also list every version that was tried, and the formats of fixed point
    #[arg(long)]
    all: bool,
    /// Do not search, but write a profile of this function's arguments as JSON
    #[arg(long, value_name = "FUNCTION", conflicts_with_all = ["max_error", "seconds", "strategy", "all", "plot"])]
    count: Option<String>,
    #[command(flatten)]
    points: Where,
}

pub fn run(args: &Tune) -> Result<()> {
    if let Some(output) = &args.output {
        check_is_no_input(
            output,
            [&args.subject.file].into_iter().chain(&args.points.points).chain(&args.strategy),
        )?;
    }
    if args.points.points.is_none() && args.points.grid.is_empty() {
        return Err(Failure::Usage("tuning needs a sample: give --points or --grid".to_owned()));
    }
    if args.subject.specialise.iter().flatten().any(|it| matches!(it, Fixing::Input(..))) {
        return Err(Failure::Usage(
            "a tuning file covers all inputs; give a fixed one in the sample".to_owned(),
        ));
    }
    let format = args.plot.as_deref().map(crate::plot::format_of).transpose()?;
    let (source, options) = (args.subject.load()?, args.subject.options().or(Options::from_env()?));
    let kernel = source.function(args.subject.function.as_deref())?.compile(&options)?;
    let kernel = Values::read(&args.subject, &source)?.bind(kernel)?;
    let sample = sample(&args.points, &kernel)?;
    let inputs: Vec<&[f64]> = sample.iter().map(Vec::as_slice).collect();
    if let Some(function) = &args.count {
        let profile = kernel.profile(function, &inputs)?;
        return args.output.as_ref().map_or_else(
            || print(profile.trim_end()),
            |path| write_whole(path, profile.as_bytes()),
        );
    }

    let mut strategy = args.strategy.as_ref().map_or(Ok(Strategy::new()), Strategy::load)?;
    strategy = args.max_error.into_iter().fold(strategy, Strategy::max_error);
    strategy = args.seconds.into_iter().fold(strategy, Strategy::seconds);
    let mut progress = Progress::of_time();
    let tuning =
        kernel.tune(&inputs, &strategy.allow_compiler(options.allows_compiler()), |share| {
            progress.reach(share)
        })?;
    drop(progress);
    // What the user named must not seem to have been tried and lost.
    if args.strategy.is_some() && !args.all {
        let refusal = tuning.notes().into_iter().find(|note| note.starts_with("not built"));
        refusal.into_iter().for_each(|note| tell(format_args!("warning: {note}")));
    }
    if let Some(path) = &args.output {
        write_whole(path, tuning.to_string().as_bytes())?;
    }
    if let Some((path, format)) = args.plot.as_ref().zip(format) {
        write_whole(path, &oribi::desk::draw_front(&tuning, kernel.name(), format))?;
    }
    report(&tuning, args.all)
}

/// All points, or a random half, quarter and so on, in their order. Even steps would miss whole lines of a grid.
fn sample(args: &Where, kernel: &Kernel) -> Result<Vec<Vec<f64>>> {
    let most = MAX_POINTS.min(MAX_VALUES.div_ceil(kernel.inputs().len() + kernel.outputs().len()));
    let (mut points, mut block) =
        (points::open(args, kernel)?, Columns::new(kernel.inputs().len(), most));
    if points.total().is_some_and(|total| total > MAX_READ_POINTS) {
        return Err(Failure::new("a sample may have at most 1e9 points"));
    }
    let (mut sample, mut share) = (vec![Vec::new(); kernel.inputs().len()], 1.0);
    let mut random = SmallRng::seed_from_u64(0);
    let mut drawn = |column: &[f64], share| -> Vec<usize> {
        (0..column.len()).filter(|_| random.random_bool(share)).collect()
    };
    while let (rows @ 1.., false) = (points.read(&mut block)?, sample.is_empty()) {
        let block = block.first(rows);
        let rows = drawn(block[0], share);
        for (kept, column) in sample.iter_mut().zip(block) {
            kept.extend(rows.iter().map(|&row| column[row]));
        }
        if sample[0].len() > most {
            let rows = drawn(&sample[0], 0.5);
            sample.iter_mut().for_each(|kept| *kept = rows.iter().map(|&row| kept[row]).collect());
            share /= 2.0;
        }
    }
    Ok(sample)
}

fn report(tuning: &Tuning, lists_all: bool) -> Result<()> {
    let table = |versions: &[Version], chosen| {
        print("  ns/point   speed      error  options")?;
        versions.iter().enumerate().try_for_each(
            |(number, Version { nanoseconds, error, options, .. })| {
                let (mark, speed) = (
                    if Some(number) == chosen { '*' } else { ' ' },
                    versions[0].nanoseconds / nanoseconds,
                );
                let options: Vec<_> =
                    options.iter().map(|(name, value)| format!("{name}={value}")).collect();
                let options =
                    if options.is_empty() { "(the default)".to_owned() } else { options.join(",") };
                print(format_args!(
                    "{mark} {nanoseconds:>8.3} {speed:>6.2}x {error:>10.1e}  {options}"
                ))
            },
        )
    };
    if lists_all {
        table(&tuning.tried(), None)?;
        tuning.notes().iter().try_for_each(|note| print(format_args!("\n{}", note.trim_end())))?;
        print("")?;
    }
    print(format_args!("The front of {} versions; * marks the chosen one.", tuning.tried().len()))?;
    table(&tuning.versions(), Some(tuning.chosen()))
}

/// For each input, the range that an inexact version was tuned on, until a point has left it.
pub struct Sampled(Vec<Option<(String, RangeInclusive<f64>)>>);

impl Sampled {
    pub fn of(subject: &Subject, kernel: &Kernel) -> Result<Sampled> {
        let tuning = subject
            .options()
            .or(Options::from_env()?)
            .tuning_file()
            .map(Tuning::load)
            .transpose()?;
        let tuning = tuning.filter(|tuning| tuning.versions()[tuning.chosen()].error > 0.0);
        let range = |name: &String| Some((name.clone(), tuning.as_ref()?.range(name)?));
        Ok(Sampled(kernel.inputs().iter().map(range).collect()))
    }

    /// Like points may lie a little beyond a sample.
    pub fn warn_of_points_outside(&mut self, inputs: &[&[f64]]) {
        for (sampled, column) in self.0.iter_mut().zip(inputs) {
            let Some((name, range)) = sampled else { continue };
            let (low, high) = (*range.start(), *range.end());
            let margin = 0.01 * (high - low);
            if let Some(value) =
                column.iter().find(|&&value| value < low - margin || value > high + margin)
            {
                tell(format_args!(
                    "warning: {name}={value:?} lies outside the tuning sample, {low:?} to {high:?}, so the error may be larger"
                ));
                *sampled = None;
            }
        }
    }
}
