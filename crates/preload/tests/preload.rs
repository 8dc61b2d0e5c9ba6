//! The library under a C program that knows nothing of it.

use std::process::Command;

/// What the program prints, and what the library reports.
fn run(settings: &[Option<&str>]) -> Vec<(String, String)> {
    let folder = tempfile::tempdir().unwrap();
    let (host, source) =
        (folder.path().join("host"), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/host.c"));
    let built = Command::new("cc")
        .args(["-O2", "-frounding-math", source, "-lm", "-o"])
        .arg(&host)
        .status();
    assert!(built.unwrap().success());
    let library = std::env::current_exe().unwrap().with_file_name("liboribi_preload.so");
    let run = |setting: &Option<&str>| {
        let mut command = Command::new(&host);
        if let Some(setting) = setting {
            command.env("LD_PRELOAD", &library).env("ORIBI_MEMO", setting);
        }
        let output = command.output().unwrap();
        assert!(output.status.success());
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    settings.iter().map(run).collect()
}

#[test]
fn the_exact_form_changes_nothing_and_reports_its_hits() {
    let runs = run(&[None, Some(""), Some("report=false")]);
    assert_eq!((&runs[1].0, &runs[2].0), (&runs[0].0, &runs[0].0));
    assert!(runs[1].1.contains("exp: 980 hits in 1000 calls"), "{}", runs[1].1);
    assert!(runs[1].1.contains("pow: 980 hits"));
    assert_eq!(runs[2].1, "");
}

#[test]
fn the_approximate_form_hits_on_near_arguments() {
    let runs = run(&[None, Some("bits=16,functions=exp,sise=3")]);
    let [exact, near] = [0, 1].map(|it| runs[it].0.lines().next().unwrap().parse::<f64>().unwrap());
    assert!(exact != near && (exact - near).abs() < 1e-10 * exact);
    assert!(runs[1].1.contains("exp: 990 hits") && !runs[1].1.contains("pow: "), "{}", runs[1].1);
    assert!(runs[1].1.contains("`sise=3` is ignored"));
}
