//! The choices for one compile.

use crate::Isa;
use oribi_opt::{MathMode, PassOrder, Precision, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// Nothing stands for the best one that this processor runs.
    pub isa: Option<Isa>,
    pub math: MathMode,
    pub precision: Precision,
    /// Zero stands for all cores.
    pub threads: usize,
    /// The most rounds of any one run of a user's loop.
    pub iteration_limit: u64,
    /// The most operations that one loop may unroll into.
    pub unroll_budget: usize,
    /// The vectors in one turn of the loop over points, 1 to 8. Nothing leaves it to the compiler.
    pub interleave: Option<u8>,
    pub digits: Option<u8>,
    pub passes: Option<PassOrder>,
    /// For whoever links grids: the cap of their cache in bytes, unless it is the default.
    pub grid_cache: Option<usize>,
}

impl Default for Config {
    fn default() -> Config {
        let Settings { math, precision, iteration_limit, unroll_budget, .. } = Settings::default();
        Config {
            isa: None,
            math,
            precision,
            threads: 1,
            iteration_limit,
            unroll_budget,
            interleave: None,
            digits: None,
            passes: None,
            grid_cache: None,
        }
    }
}

impl Config {
    pub fn settings(&self, isa: Isa) -> Settings {
        let Config { math, precision, iteration_limit, unroll_budget, digits, passes, .. } = *self;
        let has_cheap_tables = matches!(isa, Isa::Avx512 | Isa::Interp);
        Settings {
            math,
            precision,
            iteration_limit,
            unroll_budget,
            digits,
            passes,
            has_cheap_tables,
        }
    }
}
