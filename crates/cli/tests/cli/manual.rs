//! The examples in the manual and in `--help` work as shown.

use crate::{Desk, ROOT};

fn desk_with_examples() -> Desk {
    let desk = Desk::new();
    std::os::unix::fs::symlink(format!("{ROOT}/examples"), desk.path("examples")).unwrap();
    desk
}

/// In a `console` block, each line that starts with `$ ` is followed by all that it prints, or by `...`.
#[test]
fn console_sessions_print_what_they_show() {
    let desk = desk_with_examples();
    desk.write("jacobi.c", include_str!("../../../skeleton/tests/programs/jacobi.c"));
    let optional = cfg!(feature = "skeleton").then_some("docs/skeletons.md");
    for page in [
        "README.md",
        "docs/command-line.md",
        "docs/easi.md",
        "docs/grids.md",
        "docs/inspecting.md",
        "docs/objects.md",
        "docs/tuning.md",
    ]
    .into_iter()
    .chain(optional)
    {
        let text = std::fs::read_to_string(format!("{ROOT}/{page}")).unwrap();
        let blocks =
            text.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
        let steps: Vec<&str> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
        assert!(!steps.is_empty(), "{page}");
        for step in steps {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let command = command.replace("cargo run -qr --bin oribi --", "oribi");
            let outcome = desk.run(&format!("exec 2>&1; {command}"));
            assert_eq!(
                outcome.status == Some(0),
                !shown.contains("error"),
                "{command}: {outcome:?}"
            );
            assert!(
                shown == "..." || outcome.stdout.trim_end() == shown,
                "{command}\n{}",
                outcome.stdout
            );
        }
    }
}

#[test]
fn help_has_examples_that_work() {
    let desk = desk_with_examples();
    for subcommand in
        ["", "eval", "check", "explain", "plot", "show", "build", "bench", "tune", "completions"]
    {
        let help = desk.output(&format!("oribi {subcommand} --help"));
        let examples: Vec<&str> =
            help.lines().filter(|line| line.starts_with("  oribi ")).collect();
        assert!(!examples.is_empty(), "{help}");
        for example in examples {
            desk.output(example);
        }
    }
}

#[test]
fn every_example_is_free_of_warnings() {
    let listed = desk_with_examples().output(
        "set -e; for file in examples/*.oribi examples/easi/*.yaml; do oribi check $file; done",
    );
    assert!(listed.contains("traction(x, z) -> (normal, shear)"), "{listed}");
}

#[test]
fn bash_completes_commands_and_flags() {
    let script = r#"oribi completions bash > script; bash -c '. ./script
        COMP_WORDS=(oribi ev) COMP_CWORD=1; _oribi oribi ev oribi; echo $COMPREPLY
        COMP_WORDS=(oribi eval --poi) COMP_CWORD=2; _oribi oribi --poi eval; echo $COMPREPLY'"#;
    assert_eq!(Desk::new().output(script), "eval\n--points\n");
}
