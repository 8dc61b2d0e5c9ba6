//! Runs a compiler: without a shell, in a folder of its own, and for a limited time.
#![allow(unsafe_code)]

use crate::Result;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

const MAX_SHOWN_BYTES: u64 = 4096;

pub fn run<'a>(
    program: &str,
    args: impl Iterator<Item = &'a str>,
    folder: &Path,
    deadline: Instant,
) -> Result<()> {
    // A relative path is the caller's, and not the folder's.
    let path =
        if program.contains('/') { std::path::absolute(program) } else { Ok(program.into()) };
    let log = folder.join("messages");
    let outcome = path.and_then(|path| {
        let (mut command, messages) = (Command::new(path), File::create(&log)?);
        command.args(args).current_dir(folder).env("TMPDIR", folder).process_group(0);
        finish(
            command.stdin(Stdio::null()).stdout(messages.try_clone()?).stderr(messages),
            deadline,
        )
    });
    match outcome.map_err(|cause| format!("cannot run {program}: {cause}"))? {
        None => Err(format!("{program} was stopped at the time limit; `compiler_timeout` sets it")),
        Some(status) if status.success() => Ok(()),
        Some(status) => {
            let mut messages = Vec::new();
            let _ =
                File::open(log).and_then(|it| it.take(MAX_SHOWN_BYTES).read_to_end(&mut messages));
            Err(format!(
                "{program} failed ({status}):\n{}",
                String::from_utf8_lossy(&messages).trim_end()
            ))
        }
    }
}

/// Polls, since waiting with a limit would take over the host's handler of SIGCHLD.
fn finish(command: &mut Command, deadline: Instant) -> io::Result<Option<ExitStatus>> {
    let mut child = command.spawn()?;
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    // SAFETY: the group is that of the child, which has not been reaped, so its number is still ours.
    unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
    child.wait().map(|_| None)
}
