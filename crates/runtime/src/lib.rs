//! Drives a compile and runs the result. Internal to Oribi: nothing here is stable.
//!
//! Nothing in this crate waits for a lock, so a child of `fork` can use whatever it inherits.

// Mapping code, calling it and reading the host's arrays cannot be done otherwise.
#![allow(unsafe_code)]

mod arrays;
mod batch;
mod entry;
mod error;
mod fp;
mod interpret;
mod isa;
mod libm;
pub mod listing;
mod pages;
mod program;
mod threads;
mod thunk;

pub use arrays::{Array, Elem, Input, Output};
pub use error::Error;
pub use fp::with_default_fp;
pub use isa::Isa;
pub use oribi_opt::MathMode;
pub use program::{Config, Program};
