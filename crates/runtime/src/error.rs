//! What can go wrong after the source has been accepted.

use crate::Isa;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    UnsupportedIsa(Isa),
    /// Machine code was asked of a target that has none.
    NoMachineCode(Isa),
    FrameTooLarge,
    /// A scalar entry was asked of a function with this many outputs.
    NotOneOutput(usize),
    NoThunkLeft,
    OutOfMemory,
    /// The `fault` or `abort` with this number, at this point of the call.
    Fault {
        number: u32,
        point: usize,
    },
    /// What a service said as it failed.
    Service(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::UnsupportedIsa(isa) => {
                write!(f, "this processor cannot run {} code", isa.name())
            }
            Error::NoMachineCode(isa) => write!(f, "there is no machine code for {}", isa.name()),
            Error::FrameTooLarge => f.write_str(crate::entry::FRAME_TOO_LARGE),
            Error::NotOneOutput(count) => {
                write!(f, "a scalar call has one result, but the function has {count} outputs")
            }
            Error::NoThunkLeft => write!(
                f,
                "at most {} kernels that are interpreted or read a grid can have a scalar pointer at once; free some",
                crate::thunk::POOL_SIZE
            ),
            Error::Fault { number, point } => write!(f, "fault {number} at point {point}"),
            Error::Service(message) => f.write_str(message),
            Error::OutOfMemory => {
                f.write_str("no memory for a copy of an input that overlaps an output")
            }
        }
    }
}

impl std::error::Error for Error {}
