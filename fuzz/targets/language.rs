//! Any text is a source or an error that can be shown.

#![no_main]

use oribi::Source;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for parse in [Source::parse, Source::parse_impalajit] {
        match parse("fuzz.oribi", text) {
            Ok(source) => assert!(source.warnings().iter().all(|w| !w.to_string().is_empty())),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
});
