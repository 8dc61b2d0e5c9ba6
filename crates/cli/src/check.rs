//! `oribi check`.

use crate::args::Subject;
use crate::failure::{Result, print};
use crate::settings::Values;

pub fn run(args: &Subject) -> Result<()> {
    let source = args.load()?;
    let functions = match &args.function {
        Some(name) => vec![source.function(Some(name))?],
        None => source.functions().collect(),
    };
    let options = args.options();
    let values = Values::read(args, &source)?;
    let mut signatures: Vec<_> = source.declarations().iter().map(ToString::to_string).collect();
    for function in functions {
        let kernel = values.bind(function.compile(&options)?)?;
        let (name, inputs) = (kernel.name(), kernel.inputs().join(", "));
        signatures.push(match kernel.outputs() {
            [only] if only == name => format!("{name}({inputs})"),
            outputs => format!("{name}({inputs}) -> ({})", outputs.join(", ")),
        });
    }
    print(signatures.join("\n"))
}
