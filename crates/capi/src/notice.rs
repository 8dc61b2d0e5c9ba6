//! Warnings for the interfaces that have no way to return them.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::Write;
use std::sync::{Mutex, PoisonError};

/// Where launchers put a process's rank. Slurm comes last, since every rank that `mpirun` starts in a
/// batch script inherits the script's `SLURM_PROCID`.
const RANK_VARIABLES: [&str; 7] = [
    "OMPI_COMM_WORLD_RANK",
    "PMI_RANK",
    "PMIX_RANK",
    "MV2_COMM_WORLD_RANK",
    "PALS_RANKID",
    "ALPS_APP_PE",
    "SLURM_PROCID",
];

/// Prints a warning that every rank of an MPI job would give: once, and on rank 0 only.
pub fn on_first_rank(warning: impl Display) {
    if RANK_VARIABLES.into_iter().find_map(std::env::var_os).is_none_or(|rank| rank == "0") {
        once(warning);
    }
}

/// Prints a warning to standard error, unless this process has done so before.
pub fn once(warning: impl Display) {
    static PRINTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let line = format!("{warning}\n");
    let is_new = PRINTED.lock().unwrap_or_else(PoisonError::into_inner).insert(line.clone());
    if is_new {
        // A host that has closed its standard error does not want the warning.
        let _ = std::io::stderr().write_all(line.as_bytes());
    }
}
