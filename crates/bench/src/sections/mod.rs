//! The sections of the benchmark. A new one is a file here, and its line in [`SECTIONS`].

mod batch;
mod call;
mod compile;
mod grids;
mod language;
mod matmul;
mod memory;
mod model;
mod scalar;
mod scaling;
mod specialise;
mod threads;
mod tuning;

use crate::bench::Bench;

pub struct Section {
    /// For the command line.
    pub name: &'static str,
    pub title: &'static str,
    /// Whether `--folder` runs it without being told to.
    pub suits_any_folder: bool,
    /// Prints the section's tables.
    pub run: fn(&Bench) -> anyhow::Result<()>,
}

pub const SECTIONS: &[Section] = &[
    batch::STRICT,
    batch::FAST,
    batch::AVX2,
    scalar::SECTION,
    compile::SECTION,
    scaling::SECTION,
    memory::SECTION,
    threads::SECTION,
    call::SECTION,
    model::SECTION,
    language::SECTION,
    language::FLOATS,
    grids::SECTION,
    specialise::SECTION,
    matmul::SECTION,
    tuning::SECTION,
];
