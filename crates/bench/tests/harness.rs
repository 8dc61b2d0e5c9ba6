//! The benchmark runs, and notices wrong results. Nothing here looks at a time.

use std::fs;
use std::process::Command;

struct Run {
    succeeded: bool,
    stdout: String,
    stderr: String,
}

fn smoke(configure: impl FnOnce(&mut Command) -> &mut Command) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_oribi-bench"));
    let output = configure(command.arg("--smoke")).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    Run { succeeded: output.status.success(), stdout, stderr }
}

fn on_folder(sections: &[&str], files: &[(&str, &str)]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    smoke(|command| command.args(sections).arg("--folder").arg(folder.path()))
}

#[test]
fn every_section_runs_on_the_kernels() {
    let run = smoke(|command| command);
    assert!(run.succeeded, "{}", run.stderr);
    for section in run.stdout.split("## ").skip(1) {
        assert!(section.contains("\n- Target "), "{section}");
    }
    assert!(run.stdout.matches("\n| waves ").count() >= 7, "{}", run.stdout);
}

#[test]
fn a_folder_is_translated_to_c_and_run_in_both_orders() {
    let run = on_folder(
        &["strict", "scalar", "compile"],
        &[
            (
                "y0.impala",
                "y0(int_, j1) { h = 1/2; if (int_ > 0) { return abs(j1 - h); } return min(j1, h); }",
            ),
            (
                "pair.oribi",
                "half(x) { return x / 2; } pair(x) -> (a, b) { a = half(x); b = log(x - 0.5); }",
            ),
            ("ranges.json", r#"{"y0": {"j1": [0, 1], "int_": [-5, 5]}}"#),
        ],
    );
    assert!(run.succeeded, "{}", run.stderr);
    assert!(run.stdout.contains("spatially ordered"));
    assert_eq!([5, 2], ["\n| y0 ", "\n| pair "].map(|row| run.stdout.matches(row).count()));
}

#[test]
fn a_wrong_result_fails_the_run() {
    let c = "double f(double x) { return x < 0.99 ? x : x + 1e-8; }";
    let run = on_folder(&["scalar"], &[("f.oribi", "f(x) { return x; }"), ("f.c", c)]);
    assert!(!run.succeeded);
    assert!(run.stderr.contains("wrong result from Oribi's scalar entry on f"), "{}", run.stderr);
}

#[test]
fn a_missing_peer_is_named_with_its_package() {
    let run = smoke(|command| command.arg("strict").env("PATH", "/nonexistent"));
    assert!(!run.succeeded);
    assert!(run.stderr.contains("on Debian needs gcc"), "{}", run.stderr);
}
