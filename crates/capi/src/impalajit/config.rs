//! ImpalaJIT's configuration file: paths of sources, each ended by `;`, relative to the working directory.

use super::compiler::Compiler;
use crate::boundary::Failure;
use crate::notice;
use oribi::read_text;
use std::path::{Path, PathBuf};

/// The library reads the first, and its thesis documents the second.
const VARIABLES: [&str; 2] = ["IMPALA_FILE", "IMPALAJIT_CONFIG_PATH"];

pub fn default_path() -> Result<PathBuf, Failure> {
    let path = VARIABLES.into_iter().filter_map(std::env::var_os).find(|path| !path.is_empty());
    let unset = || Failure(format!("Please specify env variable {}", VARIABLES[0]));
    path.map(PathBuf::from).ok_or_else(unset)
}

/// Gives the compiler the text of each source that the file lists.
pub fn read(path: &Path, compiler: &mut Compiler) -> Result<(), Failure> {
    let config = path.display();
    let list =
        read_text(path).map_err(|cause| Failure(format!("Bad configuration file\n{cause}")))?;
    let mut entries: Vec<&str> = list.split(';').map(str::trim).collect();

    // ImpalaJIT ignores what follows the last `;`, so that may be a remark as well as a path.
    if let Some(rest) = entries.pop_if(|rest| !rest.is_empty() && !Path::new(rest).is_file()) {
        notice::on_first_rank(format_args!(
            "warning: {config}: `{}` is ignored, as it is not a file and no `;` follows it",
            rest.escape_debug()
        ));
    }
    for entry in entries.into_iter().filter(|entry| !entry.is_empty()) {
        let text = read_text(entry.as_ref()).map_err(|cause| {
            let hint = if entry.contains('\n') { "; each path must end with `;`" } else { "" };
            Failure(format!("Bad configuration file\n{config}: {cause}{hint}"))
        })?;
        compiler.add(entry, text);
    }
    Ok(())
}
