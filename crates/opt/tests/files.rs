//! Each source in `tests/files` has the optimised IR of its functions in the `.ir` file beside it.
//! A name that begins with `fast_` selects that mode. `ORIBI_BLESS=1` rewrites the IR.

use oribi_lang::Dialect;
use oribi_opt::{MathMode, Settings, optimise};
use std::fs;
use std::path::Path;

fn optimised(text: &str, math: MathMode) -> String {
    let program = oribi_lang::compile(text, Dialect::Oribi).unwrap();
    let settings = Settings { math, ..Settings::default() };
    let listing = |(number, signature): (usize, &oribi_lang::Signature)| {
        format!("{}: {}", signature.name, optimise(&program.module, number, &settings))
    };
    program.functions.iter().enumerate().map(listing).collect()
}

#[test]
fn passes_give_what_is_recorded() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let sources: Vec<_> = paths.filter(|path| path.extension().unwrap() == "oribi").collect();
    assert!(!sources.is_empty());
    for source in sources {
        let is_fast = source.file_name().unwrap().to_str().unwrap().starts_with("fast_");
        let math = if is_fast { MathMode::Fast } else { MathMode::Strict };
        let found = optimised(&fs::read_to_string(&source).unwrap(), math);
        let record = source.with_extension("ir");
        if std::env::var_os("ORIBI_BLESS").is_some() {
            fs::write(&record, &found).unwrap();
        }
        assert_eq!(found, fs::read_to_string(&record).unwrap(), "{}", record.display());
    }
}
