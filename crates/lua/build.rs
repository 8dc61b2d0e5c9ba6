//! Builds the embedded Lua, with every global symbol renamed so that a host may link its own.

#[cfg(not(feature = "embedded"))]
fn main() {}

#[cfg(feature = "embedded")]
#[allow(unsafe_code)]
fn main() {
    println!("cargo::rerun-if-changed=src/embedded/state.c");
    let mut flags = std::env::var("CFLAGS").unwrap_or_default();
    for symbol in include_str!("src/embedded/symbols.txt").split_whitespace() {
        flags += &format!(" -D{symbol}=embedded_{symbol}");
    }
    // SAFETY: no other thread runs yet. `lua_src` takes flags in no other way.
    unsafe { std::env::set_var("CFLAGS", flags + " -ffp-contract=off") };

    let lua = lua_src::Build::new().debug(false).build(lua_src::Lua54);
    cc::Build::new().file("src/embedded/state.c").include(lua.include_dir()).compile("state");
    lua.print_cargo_metadata();
    println!("cargo::rustc-env=LUA_LIBRARY_DIR={}", lua.lib_dir().display());
}
