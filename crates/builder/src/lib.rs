//! Writes vector IR under the control of the host's own code. Internal to Oribi, which exports the
//! documented items as `oribi::builder`.
//!
//! ```text
//! compilette ─► Builder ─► schedule ─► expand ─► back end
//! ```
//!
//! Each step is checked and written out at once, in the registers of one target, so no optimising
//! pass follows. The result is the C function `size_t f(void *const *arrays)`. It returns zero, or
//! the number of the step that found an index out of range.

mod arithmetic;
mod builder;
mod composite;
mod elem;
mod handles;
mod indexed;
mod lanes;
mod layout;
mod loops;
mod memory;
mod routine;
mod schedule;

pub use builder::Builder;
pub use elem::{Elem, Scalar};
pub use handles::{Index, Place, Vector};
pub use routine::{Operand, Routine};

/// What can go wrong in building or running a routine.
#[derive(Debug)]
pub enum Error {
    /// A step of the compilette is wrong.
    Misuse(String),
    /// The arrays of a call do not fit.
    Arguments(String),
    Runtime(oribi_runtime::Error),
}
