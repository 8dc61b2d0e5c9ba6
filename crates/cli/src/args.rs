//! The command line. The comments here are its `--help`.

use crate::failure::{Result, tell};
use crate::knobs::Knobs;
use crate::points::{Axis, Mark};
use crate::settings::{Fixing, Setting};
use clap::{Args, Parser, ValueEnum};
use oribi::{Isa, Math, Options, Precision, Source};
use std::path::PathBuf;

/// Compiles a simulation's scenario functions to vector code, and runs them
#[derive(Parser)]
#[command(
    name = "oribi",
    version,
    after_help = "Examples:
  oribi eval examples/dam_break.oribi --at x=3,y=4
  oribi check examples/layered_earth.oribi

ORIBI_OPTIONS gives defaults, as in ORIBI_OPTIONS=isa=avx2,math=fast.
The exit status is 0 on success, 1 for a fault in the input, 2 for a wrong command line."
)]
pub enum Command {
    /// Evaluate a function at one point, at the points of a file, or on a grid
    #[command(after_help = "Examples:
  oribi eval examples/dam_break.oribi --at x=3,y=4
  oribi eval examples/dam_break.oribi --points examples/points.csv -o heights.npy
  oribi eval examples/layered_earth.oribi --function material --grid z=-30e3:0:7 --outputs rho,mu")]
    Eval(Eval),

    /// Report the errors and warnings in a file, and list its declarations and functions
    #[command(
        after_help = "With points, it reports each output's range, and where there is NaN, infinity or no value.

Examples:
  oribi check examples/layered_earth.oribi
  oribi check examples/easi/material.yaml --grid x=-2e4:2e4:41,y=0,z=-4e4:0:41"
    )]
    Check(Check),

    /// Show the components and branches that a point goes through, and where a NaN arises
    #[command(after_help = "Example:
  oribi explain examples/easi/material.yaml --at x=0,y=0,z=-500")]
    Explain(Explain),

    /// Draw a profile or a slice, with a panel for each output
    #[cfg(feature = "plot")]
    #[command(after_help = "Examples:
  oribi plot examples/layered_earth.oribi --function material --grid z=-40e3:0:400 -o profile.svg
  oribi plot examples/dam_break.oribi --grid x=-50:50:200,y=-50:50:200 -o slice.png")]
    Plot(Plot),

    /// Print the code that a function compiles to, for any target
    #[command(after_help = "Examples:
  oribi show examples/dam_break.oribi --stage asm --isa avx2
  oribi show examples/dam_break.oribi --stage ir --entry scalar")]
    Show(Show),

    /// Compile a file's functions to an ELF object and a C header, for any target
    #[cfg(feature = "object")]
    #[command(after_help = "Example:
  oribi build examples/dam_break.oribi --isa neon -o dam_break.o")]
    Build(Build),

    /// Measure a function's compile time and speed on each target that runs here
    #[command(
        after_help = "Speed depends on the branches that points take, so give points like your own; \
the first 262,144 are used.
Without any, every input is random between 0 and 1.

Example:
  oribi bench examples/dam_break.oribi --grid x=-50:50:100,y=-50:50:100"
    )]
    Bench(Bench),

    /// Slice an MPI program in C or C++ down to its communication, and predict how it scales
    #[cfg(feature = "skeleton")]
    Skeleton(crate::skeleton::Arguments),

    /// Search for faster versions of a function, within a limit on their error
    #[cfg(feature = "tune")]
    #[command(after_help = "Examples:
  oribi tune examples/dam_break.oribi --grid x=-50:50:40,y=-50:50:40 --max-error 1e-4 --seconds 0.5 -o tuned.toml
  oribi eval examples/dam_break.oribi --tuned tuned.toml --at x=3,y=4")]
    Tune(crate::tune::Tune),

    /// Print a script that completes these commands in a shell
    #[command(after_help = "Example:
  oribi completions bash > oribi.bash

Then `source oribi.bash`, or move it to ~/.local/share/bash-completion/completions/oribi.")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Subject {
    /// The source file, or an easi model (.yaml)
    pub file: PathBuf,
    /// Which function, if the file has several
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// The inputs of an easi model; the default is x,y,z,group
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    inputs: Option<Vec<String>>,
    /// Put the nodes of a model's !ASAGI grids where their files say, not at even steps as easi does
    #[arg(long)]
    true_axes: bool,
    /// Compute only these outputs, in this order
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    outputs: Option<Vec<String>>,
    /// The target: native (the default), avx512, avx2, neon, vsx or interp
    #[arg(long)]
    pub isa: Option<Isa>,
    /// The math mode: strict (the default), fast or libm
    #[arg(long, value_name = "MODE")]
    math: Option<Math>,
    /// The type to compute in: f64 (the default) or f32
    #[arg(long, value_name = "TYPE")]
    precision: Option<Precision>,
    /// The most iterations of one run of a loop; the default is 1e7
    #[arg(long, value_name = "N", value_parser = |text: &str| Options::new().with("iteration_limit", text))]
    iteration_limit: Option<Options>,
    /// Set a param: a number, numbers between commas for an array, or @FILE for a .npy file
    #[arg(long, value_name = "NAME=VALUE", value_parser = Setting::parse)]
    pub set: Vec<Setting>,
    /// Compile for the present values of all params, or of those named; NAME=VALUE fixes an input
    #[arg(long, value_name = "A,B,T=2", num_args = 0.., require_equals = true)]
    #[arg(value_delimiter = ',', value_parser = Fixing::parse)]
    pub specialise: Option<Vec<Fixing>>,
    #[command(flatten)]
    knobs: Knobs,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Points")]
pub struct Where {
    /// One point
    #[arg(long, value_name = "x=1,y=2", value_delimiter = ',', value_parser = Axis::parse_value)]
    #[arg(conflicts_with_all = ["points", "grid"])]
    pub at: Vec<Axis>,
    /// A table with a column for each parameter: text with a header, or .npy; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "grid")]
    pub points: Option<PathBuf>,
    /// A grid: first:last:count, or one value, for each parameter; the last varies fastest
    #[arg(long, value_name = "x=0:1:101,y=2", value_delimiter = ',', value_parser = Axis::parse)]
    pub grid: Vec<Axis>,
    /// The decimal mark of --points, where the file leaves doubt; the other mark then groups thousands
    #[arg(long, value_name = "MARK", requires = "points")]
    pub decimal: Option<Mark>,
}

#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    pub subject: Subject,
    /// How many threads; 0, the default, is one for each core
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// Write to this file, not to standard output: NumPy's format if it ends in .npy, NetCDF (of a --grid) if in .nc, else CSV
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub points: Where,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub subject: Subject,
    #[command(flatten)]
    pub points: Where,
}

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    pub subject: Subject,
    /// The point
    #[arg(long, value_name = "x=1,y=2", value_delimiter = ',', value_parser = Axis::parse_value)]
    pub at: Vec<Axis>,
}

#[cfg(feature = "plot")]
#[derive(Args)]
pub struct Plot {
    #[command(flatten)]
    pub subject: Subject,
    /// first:last:count for one or two parameters, the horizontal one first, and a value for each other
    #[arg(long, value_name = "x=0:1:101,y=2", value_delimiter = ',', value_parser = Axis::parse)]
    #[arg(required = true)]
    pub grid: Vec<Axis>,
    /// Put the outputs on logarithmic scales
    #[arg(long)]
    pub log: bool,
    /// The picture, whose name ends in .png or .svg
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
}

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    pub subject: Subject,
    /// How far to compile
    #[arg(long, default_value = "asm")]
    pub stage: Stage,
    /// Which of a kernel's two entries
    #[arg(long, default_value = "batch")]
    pub entry: Entry,
}

#[cfg(feature = "object")]
#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    pub subject: Subject,
    /// The object to write; the header goes beside it, ending in .h
    #[arg(short, long, value_name = "FILE.o")]
    pub output: PathBuf,
}

#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    pub subject: Subject,
    /// How many threads; 0 is one for each core
    #[arg(long, value_name = "N", default_value = "1")]
    pub threads: usize,
    #[command(flatten)]
    pub points: Where,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Stage {
    /// The optimised intermediate form
    Ir,
    /// The function as C, before any optimisation
    C,
    /// Machine code, disassembled
    Asm,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Entry {
    /// The loop over arrays of points
    Batch,
    /// The plain function of one point
    Scalar,
}

impl Subject {
    /// Reads the file and prints its warnings.
    pub fn load(&self) -> Result<Source> {
        let source = Source::load_with(&self.file, &self.options())?;
        source.warnings().iter().for_each(tell);
        Ok(source)
    }

    /// The one function that is meant, with its params set.
    pub fn kernel(&self) -> Result<oribi::Kernel> {
        let source = self.load()?;
        let kernel = source.function(self.function.as_deref())?.compile(&self.options())?;
        Ok(crate::settings::Values::read(self, &source)?.bind(kernel)?)
    }

    pub fn options(&self) -> Options {
        let mut options = self.iteration_limit.clone().unwrap_or_default().or(self.knobs.0.clone());
        if let Some(precision) = self.precision {
            options = options.precision(precision);
        }
        if let Some(isa) = self.isa {
            options = options.isa(isa);
        }
        if let Some(math) = self.math {
            options = options.math(math);
        }
        if let Some(inputs) = &self.inputs {
            options = options.inputs(inputs.iter().map(|name| name.trim()));
        }
        if self.true_axes {
            options = options.true_axes(true);
        }
        if let Some(outputs) = &self.outputs {
            options = options.outputs(outputs.iter().map(|name| name.trim()));
        }
        options
    }
}

impl Where {
    pub fn is_given(&self) -> bool {
        !self.at.is_empty() || self.points.is_some() || !self.grid.is_empty()
    }
}
