//! The generator's command line.

use oribi_selgen::check::{check_effects, check_encodings};
use oribi_selgen::description::Description;
use oribi_selgen::prove::prove;
use oribi_selgen::rules::Selector;
use oribi_selgen::{MACHINES, Result, report, tables};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const USAGE: &str = "\
usage: oribi-selgen [COMMAND [FILE.isa...]]

  generate  prove the rules and write Oribi's tables (the default)
  check     prove the rules, and compare encodings with LLVM and effects with the processor
  rules     list the rules, without proofs
  json      prove the rules and print them for other compilers

Without a file, a command takes all of Oribi's machines.";

fn main() -> ExitCode {
    let mut args = std::env::args_os().skip(1);
    let command: fn(&Description, &Selector) -> Result<String> = match args.next() {
        None => generate,
        Some(name) if name == "generate" => generate,
        Some(name) if name == "check" => check,
        Some(name) if name == "rules" => rules,
        Some(name) if name == "json" => json,
        Some(_) => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    let mut files: Vec<PathBuf> = args.map(PathBuf::from).collect();
    if files.is_empty() {
        files.extend(MACHINES.iter().map(|name| root().join(format!("machines/{name}.isa"))));
    }
    let run = |file: &PathBuf| {
        let description = Description::read(file)?;
        command(&description, &Selector::generate(&description)?)
    };
    let outcome = std::thread::scope(|scope| {
        let threads: Vec<_> = files.iter().map(|file| scope.spawn(|| run(file))).collect();
        threads.into_iter().try_for_each(|thread| -> Result<()> {
            let text = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok(std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes())?)
        })
    });
    outcome
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is in crates/")
}

fn generate(description: &Description, selector: &Selector) -> Result<String> {
    report::require_coverage(description, selector)?;
    prove(description, &selector.rules)?;
    let file = root().join(format!("crates/codegen/src/generated/{}.rs", description.name));
    std::fs::write(file, tables::to_rust_module(description, selector)?)?;
    Ok(report::coverage(description, selector))
}

fn check(description: &Description, selector: &Selector) -> Result<String> {
    report::require_coverage(description, selector)?;
    let encodings = check_encodings(description)?;
    let effects = match check_effects(description)? {
        Some(runs) => format!("{runs} runs of its instructions agree with their effects"),
        None => "its effects are NOT CHECKED, since this processor lacks the instructions".into(),
    };
    prove(description, &selector.rules)?;
    let coverage = report::coverage(description, selector);
    Ok(format!(
        "{coverage}  All rules are proved; {encodings} encodings agree with LLVM; {effects}.\n"
    ))
}

fn rules(description: &Description, selector: &Selector) -> Result<String> {
    let rules: String = selector.rules.iter().map(|rule| rule.show(description) + "\n").collect();
    Ok(rules + &report::coverage(description, selector))
}

fn json(description: &Description, selector: &Selector) -> Result<String> {
    prove(description, &selector.rules)?;
    Ok(report::to_json(description, selector))
}
