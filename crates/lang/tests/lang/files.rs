//! Each source in `tests/files` has its diagnostics in the `.out` file beside it, and its IR too
//! if its name begins with `ir_`. `ORIBI_BLESS=1` rewrites those files.
//!
//! A line such as `//= f(1, 2) = 3` gives a function's values, and is never rewritten. Sources that
//! end in `.impala` are read in that dialect.

use crate::run::{accept, compile, evaluate, runnable, same};
use oribi_lang::{Dialect, Program};
use std::fs;
use std::path::{Path, PathBuf};

pub fn sources() -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().unwrap() != "out");
    let mut sources: Vec<_> =
        paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(!sources.is_empty());
    sources.sort();
    sources
}

/// Checks the values that the source states, and gives the rest of the outcome as text.
fn outcome(path: &Path, text: &str) -> String {
    let name = path.file_name().unwrap().to_str().unwrap();
    let result =
        compile(text, if name.ends_with(".impala") { Dialect::Impala } else { Dialect::Oribi });
    let diagnostics = result.as_ref().map_or_else(|errors| errors, |program| &program.warnings);
    let mut report: String = diagnostics
        .iter()
        .map(|each| format!("[{:?}] {}\n", each.kind, each.render(name, text)))
        .collect();
    for line in text.split(['\r', '\n']).filter_map(|line| line.strip_prefix("//= ")) {
        check_values(result.as_ref().unwrap_or_else(|_| panic!("{report}")), line);
    }
    if let (Ok(program), true) = (&result, name.starts_with("ir_")) {
        for (signature, func) in program.functions.iter().zip(&program.module.funcs) {
            report += &format!("{} -> {}: {func}", signature.name, signature.outputs.join(", "));
        }
    }
    report
}

fn check_values(program: &Program, line: &str) {
    let numbers = |list: &str| -> Vec<f64> {
        list.split_terminator(',').map(|number| number.trim().parse().unwrap()).collect()
    };
    let (name, rest) = line.split_once('(').unwrap();
    let (args, expected) = rest.split_once(") = ").unwrap();
    let function = program.functions.iter().position(|function| function.name == name).unwrap();
    let (found, expected) =
        (evaluate(&runnable(&program.module, function), &numbers(args)), numbers(expected));
    assert_eq!(found.len(), expected.len(), "{line}");
    assert!(found.iter().zip(expected).all(|(&a, b)| same(a, b)), "{line}, but found {found:?}");
}

#[test]
fn sources_give_what_is_recorded() {
    for (path, text) in sources() {
        let (found, record) = (outcome(&path, &text), path.with_extension("out"));
        if std::env::var_os("ORIBI_BLESS").is_some() {
            fs::write(&record, &found).unwrap();
        }
        let expected = fs::read_to_string(&record).unwrap();
        assert!(found == expected, "{} differs; ORIBI_BLESS=1 accepts:\n{found}", record.display());
    }
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    for (path, text) in sources() {
        let clean = outcome(&path, &text);
        for saved in
            [text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{feff}{text}")]
        {
            assert_eq!(outcome(&path, &saved), clean);
        }
    }
}

#[test]
fn the_manual_is_right() {
    let manual = include_str!("../../../../docs/language.md");
    let examples: Vec<_> = manual.split("```c\n").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples {
        assert_eq!(accept(example.split("```").next().unwrap()).warnings, []);
    }

    let shown = manual.split("```text\n").nth(1).unwrap().split("\n```").next().unwrap();
    let text = "speed(depth) { return 3 * depht; }";
    assert_eq!(compile(text, Dialect::Oribi).unwrap_err()[0].render("speed.oribi", text), shown);

    let section = manual.split("## Builtins").nth(1).unwrap().split("\n## ").next().unwrap();
    let rows = section.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` | "));
    let mut builtins = 0;
    for (names, arity) in rows {
        let args = vec!["x"; arity[..1].parse().unwrap()].join(", ");
        for name in names.split(' ') {
            accept(&format!("f(x) {{ return {name}({args}); }}"));
            builtins += 1;
        }
    }
    assert_eq!(builtins, 57);
}
