//! Measures Oribi beside its peers, in one process. docs/performance.md gives the method.

// The peers are C, loaded at run time.
#![allow(unsafe_code)]

mod bench;
mod case;
mod peers;
mod points;
mod report;
mod sections;
mod timing;
mod trial;

use anyhow::{Context, Result, ensure};
use bench::{Bench, Settings};
use clap::Parser;
use clap::builder::{PossibleValue, PossibleValuesParser};
use sections::SECTIONS;
use std::process::ExitCode;

/// Measures Oribi beside its peers, checks every result, and prints Markdown tables.
#[derive(Parser)]
struct Args {
    /// The sections to run [default: all, or with --folder those that suit any function]
    #[arg(value_name = "SECTION", value_parser = PossibleValuesParser::new(
        SECTIONS.iter().map(|section| PossibleValue::new(section.name).help(section.title))
    ))]
    sections: Vec<String>,
    #[command(flatten)]
    settings: Settings,
}

fn main() -> ExitCode {
    match run(Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(Args { sections, settings }: Args) -> Result<()> {
    let bench = Bench::new(settings)?;
    for section in SECTIONS {
        let is_default = section.suits_any_folder || bench.settings.folder.is_none();
        if sections.iter().any(|name| name == section.name) || sections.is_empty() && is_default {
            println!("## {}: {}\n", section.name, section.title);
            (section.run)(&bench).with_context(|| format!("in the section `{}`", section.name))?;
        }
    }
    let wrong = bench.wrong_results();
    ensure!(wrong == 0, "{wrong} checks of results failed, so the figures mean nothing");
    Ok(())
}
