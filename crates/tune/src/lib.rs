//! Versions of a kernel, the search among them, and the choice at run time. Internal to Oribi:
//! nothing here is stable. `docs/tuning.md` is the manual.
//!
//! A version is the pipeline run with other [`Knobs`]. Those that the compiler does not know are
//! rewrites of the module ([`fixed`], [`memo`]) or the code of another compiler ([`system`]).
//! [`search`] and [`online`] know only figures, so their tests need no kernel and no real clock.

pub mod anneal;
pub mod deviation;
pub mod file;
pub mod fixed;
pub mod goal;
pub mod knobs;
pub mod memo;
pub mod online;
pub mod search;
mod splice;
pub mod strategy;
pub mod system;

pub use knobs::Knobs;

/// The error is a message for the user.
pub type Result<T> = std::result::Result<T, String>;

/// One row of values for each input, or for each output.
pub type Columns = Vec<Vec<f64>>;
