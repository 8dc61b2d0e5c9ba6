//! The command, end to end.

mod build;
mod commands;
mod desk;
mod limits;
mod manual;
mod models;
mod netcdf;
mod numpy;
mod output;
mod settings;
mod tables;
mod tuning;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use tempfile::TempDir;

const ORIBI: &str = env!("CARGO_BIN_EXE_oribi");
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// A folder to work in. Its `echo.oribi` gives back the point, so that results show what was read.
struct Desk(TempDir);

#[derive(Debug)]
struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Desk {
        let desk = Desk(TempDir::with_prefix("with spaces ").unwrap());
        desk.write("echo.oribi", "echo(x, y) -> (a, b) { a = x; b = y; }");
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn files(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Runs a shell script that has `oribi` on its path.
    fn run(&self, script: &str) -> Outcome {
        let path =
            format!("{}:{}", ORIBI.rsplit_once('/').unwrap().0, std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell
            .args(["-c", script])
            .current_dir(&self.0)
            .env("PATH", path)
            .env_remove("ORIBI_OPTIONS");
        let output = shell.stdin(Stdio::null()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// What a script prints. It must succeed and have nothing to complain of.
    #[track_caller]
    fn output(&self, script: &str) -> String {
        let outcome = self.run(script);
        assert!(outcome.status == Some(0) && outcome.stderr.is_empty(), "{script}: {outcome:#?}");
        outcome.stdout
    }

    /// The script must print no result, and fail with this status and this among its words.
    #[track_caller]
    fn refuses(&self, script: &str, status: i32, words: &str) {
        let outcome = self.run(script);
        let is_refusal = outcome.status == Some(status) && outcome.stdout.is_empty();
        assert!(
            is_refusal && outcome.stderr.contains(words),
            "{script}: no {words:?} in {outcome:#?}"
        );
    }
}
