//! `include/oribi.h` is what cbindgen makes of this crate.

use std::path::Path;

#[test]
fn header_is_up_to_date() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(here.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(here.join("src/lib.rs"));
    let mut fresh = Vec::new();
    builder.generate().unwrap().write(&mut fresh);

    let path = here.join("../../include/oribi.h");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&path, &fresh).unwrap();
    }
    let stale = "include/oribi.h is stale; run UPDATE=1 cargo test -p oribi-capi header";
    assert!(std::fs::read(&path).unwrap() == fresh, "{stale}");
}
