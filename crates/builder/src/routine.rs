//! A finished routine, and the check of the arrays that it is called with.

// Generated code is called here.
#![allow(unsafe_code)]

use crate::memory::Array;
use crate::{Elem, Error, Scalar};
use smallvec::SmallVec;
use std::ffi::c_void;
use std::marker::PhantomData;

/// A slice for a routine's call, made by `.into()`. An output needs a mutable one.
#[derive(Debug)]
pub struct Operand<'a> {
    start: *mut c_void,
    len: usize,
    elem: Elem,
    is_mutable: bool,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a, T: Scalar> From<&'a [T]> for Operand<'a> {
    #[inline]
    fn from(slice: &'a [T]) -> Operand<'a> {
        let (start, len) = (slice.as_ptr().cast_mut().cast(), slice.len());
        Operand { start, len, elem: T::ELEM, is_mutable: false, borrow: PhantomData }
    }
}

impl<'a, T: Scalar> From<&'a mut [T]> for Operand<'a> {
    #[inline]
    fn from(slice: &'a mut [T]) -> Operand<'a> {
        let (start, len) = (slice.as_mut_ptr().cast(), slice.len());
        Operand { start, len, elem: T::ELEM, is_mutable: true, borrow: PhantomData }
    }
}

pub struct Routine {
    code: oribi_runtime::Routine,
    arrays: Vec<Array>,
}

impl Routine {
    pub(crate) fn new(code: oribi_runtime::Routine, arrays: Vec<Array>) -> Routine {
        Routine { code, arrays }
    }

    pub fn fallback(&self) -> Option<&'static str> {
        self.code.fallback()
    }

    #[inline]
    pub fn check_count(&self, given: usize) -> Result<(), Error> {
        match self.arrays.len() {
            wanted if wanted == given => Ok(()),
            wanted => {
                Err(Error::Arguments(format!("the routine takes {wanted} arrays, not {given}")))
            }
        }
    }

    pub fn run(&self, operands: &mut [Operand]) -> Result<(), Error> {
        let refuse = |fault| Err(Error::Arguments(fault));
        self.check_count(operands.len())?;
        for (number, (array, operand)) in self.arrays.iter().zip(&*operands).enumerate() {
            if operand.elem != array.elem || operand.len < array.len {
                return refuse(format!(
                    "array {number} must have {} elements of {}, but has {} of {}",
                    array.len, array.elem, operand.len, operand.elem
                ));
            }
            if array.is_output && !operand.is_mutable {
                return refuse(format!("array {number} is an output, so it must be mutable"));
            }
        }
        let pointers: SmallVec<[_; 8]> = operands.iter().map(|operand| operand.start).collect();
        // SAFETY: each slice is as its array was declared, and a mutable one overlaps no other.
        unsafe { self.run_raw(pointers.as_ptr()) }
    }

    /// # Safety
    /// There is a pointer for each array, valid for all of its elements that the routine reaches, and
    /// no output overlaps another array.
    #[inline]
    pub unsafe fn run_raw(&self, pointers: *const *mut c_void) -> Result<(), Error> {
        // SAFETY: the builder has proved or guarded that every access stays within a declared array.
        match unsafe { self.code.call(pointers.expose_provenance()) } {
            0 => Ok(()),
            step => Err(out_of_range(step)),
        }
    }
}

#[cold]
fn out_of_range(step: usize) -> Error {
    Error::Arguments(format!("the routine stopped at step {step}, where an index is out of range"))
}
