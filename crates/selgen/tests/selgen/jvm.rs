//! The example of another source, `examples/jvm`, from its descriptions to running methods.

use oribi_selgen::check::{check_effects, check_encodings};
use oribi_selgen::report::{coverage, to_json};
use oribi_selgen::{description::Description, prove::prove, rules::Selector};
use std::path::Path;
use std::process::Command;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/jvm");
const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/selgen/jvm");

#[test]
fn compiled_methods_do_what_a_jvm_does() {
    let description = Description::read(&Path::new(EXAMPLE).join("jvm.isa")).unwrap();
    let selector = Selector::generate(&description).unwrap();
    // One of the operations is the check of an index, and no bytecode.
    let report = coverage(&description, &selector);
    assert!(report.starts_with("jvm: 122 of 122 operations selected"), "{report}");
    prove(&description, &selector.rules).unwrap();
    check_encodings(&description).unwrap();
    check_effects(&description).unwrap().unwrap();

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rules.json"), to_json(&description, &selector)).unwrap();
    let script = r#"set -e
        javac -d . "$EXAMPLE/Methods.java" "$TESTS/Cases.java"
        javap -c -p Methods.class | python3 "$EXAMPLE/baseline.py" rules.json > methods.s
        powerpc64le-linux-gnu-gcc -rdynamic -o replay "$TESTS/replay.c" methods.s
        java Cases > cases
        qemu-ppc64le -cpu power8 -L /usr/powerpc64le-linux-gnu ./replay < cases"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).envs([("EXAMPLE", EXAMPLE), ("TESTS", TESTS)]).current_dir(&folder);
    let output = shell.output().unwrap();
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap_or_default();
    let calls = read("cases").lines().count();
    assert!(
        calls > 4000 && output.stdout == format!("{calls} calls agree\n").as_bytes(),
        "{output:?}"
    );

    // What javac writes only for fields and calls, or never, is proved but does not run.
    let assembly = read("methods.s");
    let is_used = |name: &&str| {
        [" ", "\n", "_"].iter().any(|end| assembly.contains(&format!("# {name}{end}")))
    };
    let names = description.operations.iter().map(|op| &*op.name);
    let unused: Vec<_> = names.filter(|name| !is_used(name)).collect();
    assert_eq!(unused, ["nop", "areturn", "pop", "pop2", "swap", "dup_x1", "dup2_x1", "outside"]);
}
