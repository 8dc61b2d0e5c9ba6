//! A shared library that a compiler has just made.
#![allow(unsafe_code)]

use crate::Result;
use oribi_runtime::{Foreign, with_default_fp};
use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

type Entry = unsafe extern "C" fn(usize, usize, usize, usize);

pub struct Library {
    handle: *mut c_void,
    entry: Entry,
}

// SAFETY: any thread may use and close a handle of the loader.
unsafe impl Send for Library {}
// SAFETY: as above.
unsafe impl Sync for Library {}

impl Library {
    /// The library must define `entry` as [`Foreign::entry`] says.
    pub fn load(path: &Path, entry: &CStr) -> Result<Library> {
        let path = CString::new(path.as_os_str().as_bytes()).map_err(|cause| cause.to_string())?;
        // SAFETY: the caller has allowed this code to run. Under `-ffast-math` its start-up sets
        // flush-to-zero, which must not reach the host.
        with_default_fp(|| unsafe {
            let handle = libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL);
            if handle.is_null() {
                let cause = CStr::from_ptr(libc::dlerror()).to_string_lossy();
                return Err(format!("cannot load what the compiler made: {cause}"));
            }
            let address = libc::dlsym(handle, entry.as_ptr());
            if address.is_null() {
                libc::dlclose(handle);
                return Err("what the compiler made has no entry".to_owned());
            }
            keep_openmp_loaded(handle);
            Ok(Library { handle, entry: std::mem::transmute::<*mut c_void, Entry>(address) })
        })
    }
}

/// Its idle threads would crash if it left with the last library that uses it.
unsafe fn keep_openmp_loaded(handle: *mut c_void) {
    // SAFETY: the handle is open, and `dladdr` fills the record if it succeeds.
    unsafe {
        let (symbol, mut place) =
            (libc::dlsym(handle, c"omp_get_thread_num".as_ptr()), std::mem::zeroed());
        if !symbol.is_null() && libc::dladdr(symbol, &raw mut place) != 0 {
            libc::dlopen(place.dli_fname, libc::RTLD_NOW | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        }
    }
}

impl Foreign for Library {
    fn entry(&self) -> Entry {
        self.entry
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: whoever may still call the entry keeps this value alive.
        unsafe { libc::dlclose(self.handle) };
    }
}
