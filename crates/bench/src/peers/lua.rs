//! Lua 5.4, called through its C interface once for each point.

use super::{GCC_O2, Recipe, Shared, Workshop};
use crate::points::Columns;
use anyhow::{Result, bail};
use std::ffi::{CStr, CString, c_char, c_int, c_void};

const RECIPE: Recipe =
    Recipe { id: "lua", link_flags: "-llua5.4 -lm", packages: "gcc liblua5.4-dev", ..GCC_O2 };

type Start = unsafe extern "C" fn(*const c_char, *mut *const c_char) -> *mut c_void;
type Run =
    unsafe extern "C" fn(*mut c_void, usize, c_int, *const *const f64, *mut f64) -> *const c_char;
type Stop = unsafe extern "C" fn(*mut c_void);

pub struct Lua {
    start: Start,
    run: Run,
    stop: Stop,
    _library: Shared,
}

pub struct Function<'a> {
    lua: &'a Lua,
    state: *mut c_void,
}

impl Lua {
    pub fn new(workshop: &Workshop) -> Result<Lua> {
        let library = workshop.build(&RECIPE, include_str!("lua.c"))?;
        // SAFETY: these are the types in lua.c, and the library is kept with them.
        let (start, run, stop) =
            unsafe { (library.get("start")?, library.get("run")?, library.get("stop")?) };
        Ok(Lua { start, run, stop, _library: library })
    }

    /// The function that a chunk returns.
    pub fn load(&self, chunk: &str) -> Result<Function<'_>> {
        let (chunk, mut error) = (CString::new(chunk)?, std::ptr::null());
        // SAFETY: the chunk is a C string, and the error lives as long as the state.
        unsafe {
            let function = Function { lua: self, state: (self.start)(chunk.as_ptr(), &mut error) };
            outcome(error).map(|()| function)
        }
    }
}

impl Function<'_> {
    pub fn run(&self, points: &Columns, results: &mut Columns) -> Result<()> {
        assert_eq!(points.len(), results.len());
        let (inputs, output) = (points.pointers(), results.pointers_mut()[0]);
        let count = inputs.len().try_into()?;
        // SAFETY: each array has that many points, and the error lives as long as the state.
        unsafe { outcome((self.lua.run)(self.state, points.len(), count, inputs.as_ptr(), output)) }
    }
}

impl Drop for Function<'_> {
    fn drop(&mut self) {
        // SAFETY: the state came from `start`.
        unsafe { (self.lua.stop)(self.state) }
    }
}

/// # Safety
/// `error` is null or a C string.
unsafe fn outcome(error: *const c_char) -> Result<()> {
    if !error.is_null() {
        // SAFETY: the caller's promise.
        bail!("Lua says: {}", unsafe { CStr::from_ptr(error) }.to_string_lossy());
    }
    Ok(())
}
