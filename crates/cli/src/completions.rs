//! `oribi completions`.

use crate::args::Command;
use crate::failure::{Result, print};
use clap::CommandFactory;

pub fn run(shell: clap_complete::Shell) -> Result<()> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "oribi", &mut script);
    print(String::from_utf8_lossy(&script).trim_end())
}
