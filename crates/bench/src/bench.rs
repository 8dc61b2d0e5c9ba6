//! What all sections share: the settings, the functions, the peers and the count of wrong results.

use crate::case::{self, Case};
use crate::peers::{Compiled, Recipe, Workshop};
use crate::points::Order;
use anyhow::{Result, ensure};
use oribi::{Isa, Math, Options};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Settings {
    /// Measure only the functions whose names contain one of these
    #[arg(long, short = 'k', value_name = "NAME", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Measure the .oribi and .impala files of this folder instead of the six kernels
    #[arg(long)]
    pub folder: Option<PathBuf>,
    /// The .mtx files of this folder are the fixed operands of `matmul` [default: made-up ones]
    #[arg(long, value_name = "FOLDER")]
    pub matrices: Option<PathBuf>,
    /// The order of the points [default: random, or with --folder both]
    #[arg(long, value_delimiter = ',')]
    pub order: Vec<Order>,
    /// The points of a batch. With many fewer, the branch predictor learns them
    #[arg(long, default_value = "262144")]
    pub points: NonZeroUsize,
    /// The time for which each table repeats its measurements
    #[arg(long, default_value = "2", value_parser = seconds)]
    pub seconds: Duration,
    /// Sort each table by its ratio, worst first
    #[arg(long)]
    pub sort: bool,
    /// Build the peers in this folder, and leave their sources and libraries there
    #[arg(long, value_name = "FOLDER")]
    pub keep: Option<PathBuf>,
    /// Only check the results, on tiny sizes
    #[arg(long, conflicts_with_all = ["points", "seconds"])]
    pub smoke: bool,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub struct Bench {
    pub settings: Settings,
    pub workshop: Workshop,
    all_cases: Vec<Case>,
    built: RefCell<HashMap<&'static str, Rc<Compiled>>>,
    wrong_results: Cell<usize>,
}

impl Bench {
    pub fn new(settings: Settings) -> Result<Bench> {
        let kernels = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels"));
        Ok(Bench {
            all_cases: case::load_folder(settings.folder.as_ref().unwrap_or(&kernels))?,
            workshop: Workshop::new(settings.keep.as_deref())?,
            settings,
            built: RefCell::default(),
            wrong_results: Cell::new(0),
        })
    }

    /// Whether `--only` lets a row of this name run.
    pub fn wants(&self, name: &str) -> bool {
        let only = &self.settings.only;
        only.is_empty() || only.iter().any(|part| name.contains(part))
    }

    /// The functions to measure, at least one.
    pub fn cases(&self) -> Result<Vec<&Case>> {
        let cases: Vec<_> = self.all_cases.iter().filter(|case| self.wants(&case.name)).collect();
        ensure!(
            !cases.is_empty(),
            "no function's name contains {}",
            self.settings.only.join(" or ")
        );
        Ok(cases)
    }

    /// The one kernel that a target speaks of, unless other functions were asked for.
    pub fn cases_or_just(&self, kernel: &str) -> Result<Vec<&Case>> {
        let mut cases = self.cases()?;
        if self.settings.only.is_empty() && self.settings.folder.is_none() {
            cases.retain(|case| case.name == kernel);
        }
        Ok(cases)
    }

    /// The C versions of [`Bench::cases`], built once for all sections.
    pub fn peer(&self, recipe: &Recipe) -> Result<Rc<Compiled>> {
        let mut built = self.built.borrow_mut();
        if !built.contains_key(recipe.id) {
            built
                .insert(recipe.id, Rc::new(Compiled::new(&self.workshop, recipe, &self.cases()?)?));
        }
        Ok(built[recipe.id].clone())
    }

    pub fn orders(&self) -> &[Order] {
        match (&self.settings.order[..], &self.settings.folder) {
            ([], None) => &[Order::Random],
            ([], Some(_)) => &[Order::Random, Order::Spatial],
            (chosen, _) => chosen,
        }
    }

    pub fn points(&self) -> usize {
        if self.settings.smoke { 1003 } else { self.settings.points.get() }
    }

    /// Points that no cache holds.
    pub fn many_points(&self) -> usize {
        if self.settings.smoke { 70_001 } else { 20_000_000 }
    }

    /// The time for each row of a table.
    pub fn budget(&self, rows: usize) -> Duration {
        if self.settings.smoke {
            Duration::ZERO
        } else {
            self.settings.seconds / rows.max(1) as u32
        }
    }

    /// Reports a failed check. The run goes on, and fails at its end.
    pub fn check(&self, who: &str, row: &str, outcome: Result<()>) {
        if let Err(error) = outcome {
            eprintln!("wrong result from {who} on {row}: {error:#}");
            self.wrong_results.set(self.wrong_results.get() + 1);
        }
    }

    pub fn wrong_results(&self) -> usize {
        self.wrong_results.get()
    }
}

/// For one thread, whatever the environment says.
pub fn options(isa: Isa, math: Math) -> Options {
    Options::new().isa(isa).math(math).threads(1)
}
