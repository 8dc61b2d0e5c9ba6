//! NumPy arrays that a kernel can use as they are.
#![allow(unsafe_code)]

use numpy::npyffi::{NPY_ARRAY_WRITEABLE, NPY_TYPES, PY_ARRAY_API};
use numpy::prelude::*;
use numpy::{PyUntypedArray, dtype};
use pyo3::prelude::*;
use std::ffi::c_int;
use std::ops::Range;

/// An array of native float64 or float32.
pub struct Floats<'py> {
    pub array: Bound<'py, PyUntypedArray>,
    pub single: bool,
}

impl<'py> Floats<'py> {
    pub fn new(array: &Bound<'py, PyUntypedArray>) -> Option<Floats<'py>> {
        let dtype = array.dtype();
        let single = dtype.num() == NPY_TYPES::NPY_FLOAT as c_int;
        let usable = (single || dtype.num() == NPY_TYPES::NPY_DOUBLE as c_int)
            && dtype.is_native_byteorder() == Some(true);
        usable.then(|| Floats { array: array.clone(), single })
    }

    /// As `numpy.empty`.
    pub fn empty(py: Python<'py>, shape: &[usize], fortran_order: bool) -> PyResult<Floats<'py>> {
        // SAFETY: NumPy only reads the lengths, which came from its own arrays and so fit an `isize`. It
        // takes over the reference to the type, and gives a new one to an array, or NULL and an exception.
        let array = unsafe {
            let (rank, lengths) = (shape.len() as c_int, shape.as_ptr().cast_mut().cast());
            let doubles = dtype::<f64>(py).into_dtype_ptr();
            let array =
                PY_ARRAY_API.PyArray_Empty(py, rank, lengths, doubles, fortran_order.into());
            Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked()
        };
        Ok(Floats { array, single: false })
    }

    pub fn data(&self) -> *mut u8 {
        // SAFETY: the array is alive.
        unsafe { (*self.array.as_array_ptr()).fields.data.cast() }
    }

    pub fn is_writable(&self) -> bool {
        // SAFETY: the array is alive.
        unsafe { (*self.array.as_array_ptr()).fields.flags & NPY_ARRAY_WRITEABLE != 0 }
    }

    /// The length and the stride of each axis, the last one first.
    pub fn axes(&self) -> impl Iterator<Item = (usize, isize)> {
        self.array.shape().iter().copied().zip(self.array.strides().iter().copied()).rev()
    }

    pub fn has_the_elements_of(&self, other: &Floats) -> bool {
        (self.data(), self.single) == (other.data(), other.single) && self.axes().eq(other.axes())
    }

    pub fn may_overlap(&self, other: &Floats) -> bool {
        let (ours, theirs) = (self.extent(), other.extent());
        ours.start < theirs.end && theirs.start < ours.end
    }

    /// The index of the element at an address, in an array whose elements lie apart.
    pub fn index_at(&self, address: usize) -> Vec<usize> {
        let (lengths, strides) = (self.array.shape(), self.array.strides());
        let mut axes = Vec::from_iter((0..lengths.len()).filter(|&axis| lengths[axis] > 1));
        axes.sort_by_key(|&axis| std::cmp::Reverse(strides[axis].unsigned_abs()));
        let (mut index, mut rest) = (vec![0; lengths.len()], address - self.extent().start);
        for axis in axes {
            let (step, last) = (strides[axis].unsigned_abs(), lengths[axis] - 1);
            let steps = (rest / step).min(last);
            rest -= steps * step;
            index[axis] = if strides[axis] < 0 { last - steps } else { steps };
        }
        index
    }

    /// The addresses that an array with elements reaches over.
    fn extent(&self) -> Range<usize> {
        let first = self.data().addr();
        let mut extent = first..first + if self.single { 4 } else { 8 };
        for (len, stride) in self.axes() {
            let end = if stride < 0 { &mut extent.start } else { &mut extent.end };
            *end = end.wrapping_add_signed(stride.wrapping_mul(len as isize - 1));
        }
        extent
    }
}
