//! Runs the solver, the disassembler, compilers and emulators.

use crate::{Error, Result};
use std::io::{Seek, Write};
use std::process::{Command, Output};

/// Runs `command`, whose words are split at spaces, with further arguments and this standard input.
pub fn output(command: &str, args: &[&std::path::Path], input: &[u8]) -> Result<Output> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut words = command.split_whitespace();
    let program = words.next().unwrap_or_default();
    let output = Command::new(program).args(words).args(args).stdin(stdin).output();
    output.map_err(|error| Error(format!("cannot run {program}: {error}")))
}

/// As [`output`], for a command that has to succeed and prints text.
pub fn text(command: &str, args: &[&std::path::Path], input: &str) -> Result<String> {
    let output = output(command, args, input.as_bytes())?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let start: Vec<_> = complaint.lines().take(9).collect();
        return Err(Error(format!("`{command}` failed:\n{}", start.join("\n"))));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
