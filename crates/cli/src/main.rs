//! The `oribi` command.

mod args;
mod bench;
#[cfg(feature = "object")]
mod build;
mod check;
mod completions;
mod disassemble;
mod eval;
mod explain;
mod failure;
mod knobs;
#[cfg(feature = "plot")]
mod plot;
mod points;
mod progress;
mod results;
mod settings;
mod show;
#[cfg(feature = "skeleton")]
mod skeleton;
#[cfg(feature = "tune")]
mod tune;

use args::Command;
use clap::Parser;
use failure::{Failure, tell};
use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Eval(args) => eval::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Explain(args) => explain::run(&args),
        #[cfg(feature = "plot")]
        Command::Plot(args) => plot::run(&args),
        Command::Show(args) => show::run(&args),
        #[cfg(feature = "object")]
        Command::Build(args) => build::run(&args),
        Command::Bench(args) => bench::run(&args),
        #[cfg(feature = "skeleton")]
        Command::Skeleton(args) => skeleton::run(&args),
        #[cfg(feature = "tune")]
        Command::Tune(args) => tune::run(&args),
        Command::Completions { shell } => completions::run(shell),
    };
    match outcome {
        Ok(()) | Err(Failure::ReaderLeft) => ExitCode::SUCCESS,
        Err(Failure::Input(message)) => {
            tell(message);
            ExitCode::from(1)
        }
        Err(Failure::Usage(message)) => {
            tell(format_args!("error: {message}"));
            ExitCode::from(2)
        }
    }
}
