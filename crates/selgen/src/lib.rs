//! Generates instruction selectors from descriptions of a source, a target and the mapping between
//! their stores. It runs at development time only. Internal to Oribi: nothing here is stable.

pub mod check;
pub mod description;
mod encoding;
mod expr;
pub mod goal;
mod lift;
mod opcodes;
mod parse;
pub mod prove;
pub mod report;
pub mod rules;
mod sample;
pub mod search;
pub mod tables;
pub mod term;
mod text;
mod tools;

// These two are shared as source, so that the generator builds even when the tables it wrote do not.
#[path = "../../codegen/src/encode/mod.rs"]
pub mod encode;
#[path = "../../codegen/src/machine.rs"]
pub mod machine;

use std::fmt;

/// The machines whose tables are part of Oribi.
pub const MACHINES: &[&str] = &["avx2", "avx512", "neon", "vsx"];

/// A message for the author of a description, which starts with the file and line where it can.
#[derive(Debug)]
pub struct Error(pub String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error(error.to_string())
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
