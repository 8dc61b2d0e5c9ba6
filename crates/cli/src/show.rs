//! `oribi show`.

use crate::args::{Entry, Show, Stage};
use crate::disassemble::disassemble;
use crate::failure::{Result, print};

pub fn run(args: &Show) -> Result<()> {
    let source = args.subject.load()?;
    let function = source.function(args.subject.function.as_deref())?;
    let options = args.subject.options();
    let entry = match args.entry {
        Entry::Batch => oribi::Entry::Batch,
        Entry::Scalar => oribi::Entry::Scalar,
    };
    let listing = match args.stage {
        Stage::Ir => function.ir(entry, &options)?,
        Stage::Asm => disassemble(function.name(), &function.machine_code(entry, &options)?),
    };
    print(listing.trim_end())
}
