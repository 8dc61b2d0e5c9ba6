//! Drives a compile and runs the result. Internal to Oribi: nothing here is stable.
//!
//! Nothing in this crate waits for a lock, so a child of `fork` can use whatever it inherits.

// Mapping code, calling it and reading the host's arrays cannot be done otherwise.
#![allow(unsafe_code)]

mod arrays;
mod batch;
mod bindings;
mod config;
mod entry;
mod error;
mod fp;
mod icache;
mod interpret;
mod isa;
mod libm;
pub mod listing;
mod outcome;
mod pages;
mod program;
mod routine;
mod scalar;
mod stream;
mod strided;
mod threads;
mod thunk;

pub use arrays::{Array, Elem, Input, Output};
pub use config::Config;
pub use entry::{Foreign, expand, shape};
pub use error::Error;
pub use fp::with_default_fp;
pub use isa::Isa;
pub use oribi_opt::{MathMode, PassOrder, Precision};
pub use program::Program;
pub use routine::Routine;
