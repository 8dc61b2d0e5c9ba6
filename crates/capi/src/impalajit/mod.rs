//! The drop-in for ImpalaJIT. `include/impalajit.hh` declares these functions, and its class and
//! `functions.c` give them ImpalaJIT's shape.

mod compiler;
mod config;

use crate::boundary::{Failure, c_str, guard, null, oribi_error, slice, text};
use crate::eval::oribi_fn;
use compiler::Compiler;
use std::ffi::{OsStr, c_char, c_int, c_uint};
use std::os::unix::ffi::OsStrExt;

fn change(
    compiler: Option<&mut Compiler>,
    body: impl FnOnce(&mut Compiler) -> Result<(), Failure>,
) -> c_int {
    guard(1, || body(compiler.ok_or_else(|| null("the compiler"))?).map(|()| 0))
}

#[unsafe(no_mangle)]
extern "C" fn oribi_impalajit_new() -> Box<Compiler> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn oribi_impalajit_copy(compiler: &Compiler) -> Box<Compiler> {
    Box::new(compiler.clone())
}

#[unsafe(no_mangle)]
extern "C" fn oribi_impalajit_free(_compiler: Option<Box<Compiler>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn oribi_impalajit_add_config(
    compiler: Option<&mut Compiler>,
    path: *const c_char,
) -> c_int {
    change(compiler, |compiler| {
        // SAFETY: it is a string or NULL.
        let path = unsafe { c_str(path) }.ok_or_else(|| null("the path"))?;
        config::read(OsStr::from_bytes(path.to_bytes()).as_ref(), compiler)
    })
}

#[unsafe(no_mangle)]
extern "C" fn oribi_impalajit_add_default_config(compiler: Option<&mut Compiler>) -> c_int {
    change(compiler, |compiler| config::read(&config::default_path()?, compiler))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn oribi_impalajit_add_text(
    compiler: Option<&mut Compiler>,
    text: *const c_char,
    length: usize,
) -> c_int {
    change(compiler, |compiler| {
        // SAFETY: it leads to `length` bytes.
        let bytes = unsafe { slice(text.cast(), length, "the text") }?;
        compiler.add("<definition>", String::from_utf8_lossy(bytes).into_owned());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn oribi_impalajit_compile(compiler: Option<&mut Compiler>) -> c_int {
    change(compiler, Compiler::compile)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn oribi_impalajit_find(
    compiler: Option<&Compiler>,
    name: *const c_char,
    parameters: *mut c_uint,
) -> oribi_fn {
    guard(None, || {
        // SAFETY: it is a string or NULL.
        let name = unsafe { text(name) }.ok_or_else(|| null("the function's name"))?;
        let kernel = compiler.ok_or_else(|| null("the compiler"))?.find(&name)?;
        // SAFETY: both callers pass a variable of their own.
        unsafe { parameters.write(kernel.inputs().len() as c_uint) };
        Ok(Some(kernel.scalar()?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn oribi_impalajit_error() -> *const c_char {
    oribi_error()
}
