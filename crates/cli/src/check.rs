//! `oribi check`.

use crate::args::Subject;
use crate::failure::{Result, print};

pub fn run(args: &Subject) -> Result<()> {
    let source = args.load()?;
    let functions = match &args.function {
        Some(name) => vec![source.function(Some(name))?],
        None => source.functions().collect(),
    };
    let options = args.options();
    let mut signatures = Vec::new();
    for function in functions {
        let kernel = function.compile(&options)?;
        let (name, inputs) = (kernel.name(), kernel.inputs().join(", "));
        signatures.push(match kernel.outputs() {
            [only] if only == name => format!("{name}({inputs})"),
            outputs => format!("{name}({inputs}) -> ({})", outputs.join(", ")),
        });
    }
    print(signatures.join("\n"))
}
