//! The committed tables are what the descriptions give today.

use oribi_selgen::{MACHINES, description::Description, rules::Selector, tables::to_rust_module};
use std::path::Path;

#[test]
fn the_tables_are_not_stale() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for name in MACHINES {
        let description = Description::read(&root.join(format!("machines/{name}.isa"))).unwrap();
        let selector = Selector::generate(&description).unwrap();
        let committed = root.join(format!("crates/codegen/src/generated/{name}.rs"));
        assert!(
            to_rust_module(&description, &selector).unwrap()
                == std::fs::read_to_string(committed).unwrap(),
            "the tables of {name} are stale: run `cargo run -p oribi-selgen`"
        );
    }
}
