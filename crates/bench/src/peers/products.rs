//! The peers of the matrix products: libxsmm, and a triple loop. All matrices lie row by row, and
//! sizes are m, n and k.

use super::{Recipe, Shared, Workshop, gcc};
use anyhow::{Result, ensure};
use oribi::builder::Scalar;
use std::ffi::{c_int, c_void};

const XSMM: Recipe = Recipe {
    link_flags: "-lxsmm -lxsmmnoblas -lm",
    packages: "gcc libxsmm-dev",
    ..gcc("xsmm", "-O2")
};
const TRIPLE_LOOP: Recipe = gcc("triple-loop", "-O3 -march=native");

type Handle = *mut c_void;

fn assert_whole<T>([m, n, k]: [usize; 3], a: &[T], b: &[T], c: &[T]) {
    assert!(a.len() >= m * k && b.len() >= k * n && c.len() >= m * n);
}

pub struct Xsmm {
    fixed_new: unsafe extern "C" fn(c_int, c_int, c_int, *const f64) -> Handle,
    fixed_run: unsafe extern "C" fn(Handle, usize, *const f64, *mut f64),
    fixed_free: unsafe extern "C" fn(Handle),
    dense_new: unsafe extern "C" fn(c_int, c_int, c_int, c_int) -> Handle,
    dense_run: unsafe extern "C" fn(Handle, usize, *const f64, *const f64, *mut f64),
}

pub struct XsmmProduct<'a> {
    xsmm: &'a Xsmm,
    handle: Handle,
    sizes: [usize; 3],
    is_fixed: bool,
}

impl Xsmm {
    pub fn new(workshop: &Workshop) -> Result<Xsmm> {
        // It stays loaded, since it leaves an exit handler.
        let library: &Shared = Box::leak(Box::new(workshop.build(&XSMM, include_str!("xsmm.c"))?));
        // SAFETY: these are the types in xsmm.c.
        unsafe {
            Ok(Xsmm {
                fixed_new: library.get("fixed_new")?,
                fixed_run: library.get("fixed_run")?,
                fixed_free: library.get("fixed_free")?,
                dense_new: library.get("dense_new")?,
                dense_run: library.get("dense_run")?,
            })
        }
    }

    /// Its `dfsspmdm`, which needs n to be a multiple of 16.
    pub fn fixed(&self, sizes: [usize; 3], a: &[f64]) -> Result<XsmmProduct<'_>> {
        assert!(a.len() == sizes[0] * sizes[2] && sizes[1].is_multiple_of(16));
        let [m, n, k] = sizes.map(|size| size as c_int);
        // SAFETY: A is whole.
        self.product(unsafe { (self.fixed_new)(m, n, k, a.as_ptr()) }, sizes, true)
    }

    pub fn dense(&self, sizes: [usize; 3]) -> Result<XsmmProduct<'_>> {
        let [m, n, k] = sizes.map(|size| size as c_int);
        // SAFETY: it takes only numbers.
        self.product(unsafe { (self.dense_new)(m, n, k, n) }, sizes, false)
    }

    /// It keeps every dense kernel, so it generates one only for a leading dimension that is new.
    pub fn generate_dense(&self, sizes: [usize; 3], ldc: usize) {
        let [m, n, k] = sizes.map(|size| size as c_int);
        // SAFETY: it takes only numbers.
        unsafe { (self.dense_new)(m, n, k, ldc as c_int) };
    }

    fn product(
        &self,
        handle: Handle,
        sizes: [usize; 3],
        is_fixed: bool,
    ) -> Result<XsmmProduct<'_>> {
        ensure!(!handle.is_null(), "libxsmm has no kernel for {sizes:?}");
        Ok(XsmmProduct { xsmm: self, handle, sizes, is_fixed })
    }
}

impl XsmmProduct<'_> {
    pub fn run(&self, calls: usize, a: &[f64], b: &[f64], c: &mut [f64]) -> Result<()> {
        assert_whole(self.sizes, a, b, c);
        let (a, b, c) = (a.as_ptr(), b.as_ptr(), c.as_mut_ptr());
        // SAFETY: the matrices are whole.
        unsafe {
            match self.is_fixed {
                true => (self.xsmm.fixed_run)(self.handle, calls, b, c),
                false => (self.xsmm.dense_run)(self.handle, calls, a, b, c),
            }
        }
        Ok(())
    }
}

impl Drop for XsmmProduct<'_> {
    fn drop(&mut self) {
        if self.is_fixed {
            // SAFETY: the handle is not used again.
            unsafe { (self.xsmm.fixed_free)(self.handle) }
        }
    }
}

pub struct TripleLoop(Shared);

impl TripleLoop {
    pub fn new(workshop: &Workshop) -> Result<TripleLoop> {
        workshop.build(&TRIPLE_LOOP, include_str!("triple_loop.c")).map(TripleLoop)
    }

    #[expect(clippy::type_complexity)]
    pub fn of<T: Scalar>(&self) -> Result<impl Fn([usize; 3], &[T], &[T], &mut [T])> {
        // SAFETY: this is the type in triple_loop.c, and the result borrows the library.
        let product: unsafe extern "C" fn(usize, usize, usize, *const T, *const T, *mut T) =
            unsafe { self.0.get(&format!("product_{}", T::ELEM)) }?;
        Ok(move |sizes @ [m, n, k]: [usize; 3], a: &[T], b: &[T], c: &mut [T]| {
            assert_whole(sizes, a, b, c);
            // SAFETY: the matrices are whole.
            unsafe { product(m, n, k, a.as_ptr(), b.as_ptr(), c.as_mut_ptr()) }
        })
    }
}
