//! Versions of a kernel, the search among them, and the choice at run time. Internal to Oribi:
//! nothing here is stable. `docs/tuning.md` is the manual.
//!
//! A version is the pipeline run with other [`Knobs`]. Those that the compiler does not know are
//! rewrites of the module ([`fixed`], [`memo`]) or the code of another compiler ([`system`]).
//! [`search`] and [`online`] know only figures, so their tests need no kernel and no real clock.

#[cfg(feature = "search")]
pub mod anneal;
pub mod deviation;
#[cfg(feature = "search")]
pub mod file;
#[cfg(feature = "search")]
pub mod fixed;
pub mod goal;
#[cfg(feature = "search")]
pub mod knobs;
#[cfg(feature = "search")]
pub mod memo;
pub mod online;
#[cfg(feature = "search")]
pub mod search;
#[cfg(feature = "search")]
mod splice;
#[cfg(feature = "search")]
pub mod strategy;
#[cfg(feature = "search")]
pub mod system;

#[cfg(feature = "search")]
pub use splice::{borrowed, inlined};

/// Options by name, in their text form.
pub type Knobs = std::collections::BTreeMap<String, String>;

/// The options that this crate carries out.
pub const REWRITING_KNOBS: &[&str] = &[
    "fixed_point",
    "ranges",
    "memo",
    "memo_table",
    "memo_bits",
    "memo_size",
    "compiler",
    "compiler_flags",
    "compiler_source",
    "compiler_timeout",
    "llvm_passes",
    "omp_threads",
    "omp_bind",
];

/// The error is a message for the user.
pub type Result<T> = std::result::Result<T, String>;

/// One row of values for each input, or for each output.
pub type Columns = Vec<Vec<f64>>;
