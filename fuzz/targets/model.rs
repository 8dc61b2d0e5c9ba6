//! Any text is an error or a model, with its YAML and Lua, that gives the same bits on every target.

#![no_main]

use oribi::{Options, Source};

/// A fuzzer would name any file of the machine.
const TAGS_THAT_READ_FILES: [&str; 3] = ["Include", "ASAGI", "SCEC"];

libfuzzer_sys::fuzz_target!(|text: &str| {
    if TAGS_THAT_READ_FILES.iter().any(|tag| text.contains(tag)) {
        return;
    }
    match Source::parse_model("fuzz.yaml", text, &Options::new()) {
        Ok(source) => oribi_fuzz::hold_to_interpreter(&source),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
