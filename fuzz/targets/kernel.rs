//! A source gives the same bits on every target.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|text: &str| -> Corpus {
    let Ok(source) = oribi::Source::parse("fuzz.oribi", text) else { return Corpus::Reject };
    oribi_fuzz::hold_to_interpreter(&source);
    Corpus::Keep
});
