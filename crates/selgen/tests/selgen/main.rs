//! The generator as an author of descriptions meets it. These tests need z3, llvm-mc, qemu and the C
//! compiler for PowerPC. `oribi-selgen check` does the slow checks on Oribi's own machines.

mod checks;
mod errors;
mod generated;
mod jvm;
mod search;

use oribi_selgen::Result;
use oribi_selgen::description::Description;
use oribi_selgen::rules::Selector;

/// A small stack machine on a few PowerPC instructions.
const STACK: &str = include_str!("stack.isa");

fn read(text: &str) -> Result<Description> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("test.isa");
    std::fs::write(&file, text)?;
    Description::read(&file)
}

fn generate(text: &str) -> (Description, Selector) {
    let description = read(text).unwrap();
    let selector = Selector::generate(&description).unwrap();
    (description, selector)
}

/// [`STACK`] with one passage changed, and the place that an error about that line names.
fn changed(from: &str, to: &str) -> (String, String) {
    let (before, after) = STACK.split_once(from).expect(from);
    (format!("{before}{to}{after}"), format!("test.isa:{}: ", 1 + before.matches('\n').count()))
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, parts: &[&str]) {
    let message = outcome.err().expect("it should be refused").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message} lacks one of {parts:?}");
}
