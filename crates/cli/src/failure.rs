//! Why a command ends early, and how it speaks to the user.

use std::fmt::Display;
use std::io::{self, Write};

pub type Result<T> = std::result::Result<T, Failure>;

pub enum Failure {
    /// A fault in the user's files or surroundings, ready to print.
    Input(String),
    /// A wrong command line.
    Usage(String),
    /// Whoever read the output has closed the pipe, as `head` does.
    ReaderLeft,
}

impl Failure {
    pub fn new(message: impl Display) -> Failure {
        Failure::Input(format!("error: {message}"))
    }

    /// `place` is a file, or a file and a line.
    pub fn at(place: impl Display, message: impl Display) -> Failure {
        Failure::Input(format!("{place}: error: {message}"))
    }

    pub fn reading(file: &str, cause: io::Error) -> Failure {
        Failure::new(format_args!("cannot read {file}: {cause}"))
    }

    pub fn writing(file: &str, cause: io::Error) -> Failure {
        match cause.kind() {
            io::ErrorKind::BrokenPipe => Failure::ReaderLeft,
            _ => Failure::new(format_args!("cannot write {file}: {cause}")),
        }
    }
}

impl From<oribi::Error> for Failure {
    fn from(error: oribi::Error) -> Failure {
        match error.diagnostics() {
            [] => Failure::new(error),
            _ => Failure::Input(error.to_string()),
        }
    }
}

/// Writes a line to standard output. Unlike `println!`, it does not panic on a closed pipe.
pub fn print(line: impl Display) -> Result<()> {
    writeln!(io::stdout(), "{line}").map_err(|cause| Failure::writing("standard output", cause))
}

/// Writes a line to standard error. If that fails there is nobody left to tell.
pub fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// A user's text for a message: in backticks, cut if long, and unable to steer a terminal.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    let ellipsis = if text.chars().nth(SHOWN).is_some() { "..." } else { "" };
    format!("`{}{ellipsis}`", format!("{text:.SHOWN$}").replace(char::is_control, "\u{fffd}"))
}
