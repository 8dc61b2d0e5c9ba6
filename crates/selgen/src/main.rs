use oribi_selgen::{description::Description, rules::Selector, tables::to_rust_module};

fn main() {
    for name in std::env::args().skip(1) {
        let run = || {
            let description = Description::read(format!("machines/{name}.isa").as_ref())?;
            let selector = Selector::generate(&description)?;
            for rule in &selector.rules {
                let steps: Vec<_> = rule
                    .steps
                    .iter()
                    .map(|s| {
                        format!(
                            "{} {:?}",
                            description.instructions[s.instruction]
                                .syntax
                                .split(' ')
                                .next()
                                .unwrap(),
                            s.inputs
                        )
                    })
                    .collect();
                println!("{} => {}", rule.goal.tree.show(&description), steps.join("; "));
            }
            for &op in &selector.missing {
                let op = &description.operations[op];
                println!("MISSING {} {:?} {:?}", op.name, op.params, op.result);
            }
            to_rust_module(&description, &selector)
        };
        match run() {
            Ok(text) => {
                std::fs::write(format!("crates/codegen/src/generated/{name}.rs"), text).unwrap()
            }
            Err(error) => eprintln!("{error}"),
        }
    }
}
