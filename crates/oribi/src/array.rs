//! Arrays in any layout, for [`Kernel::eval_strided`](crate::Kernel::eval_strided).
#![allow(unsafe_code)]

use oribi_runtime::{self as runtime, Elem};
use std::cell::Cell;
use std::marker::PhantomData;

/// What an array may hold: `f64`, or `f32`, which is converted on the way in and out.
pub trait Element: sealed::Element {}

impl Element for f64 {}
impl Element for f32 {}

mod sealed {
    pub trait Element {
        const ELEM: super::Elem;
    }

    impl Element for f64 {
        const ELEM: super::Elem = super::Elem::F64;
    }

    impl Element for f32 {
        const ELEM: super::Elem = super::Elem::F32;
    }
}

/// `len` elements, `stride` bytes apart.
#[derive(Clone, Copy, Debug)]
struct Layout {
    first: *mut u8,
    len: usize,
    stride: isize,
    elem: Elem,
}

impl Layout {
    fn new<T: Element>(first: *const T, len: usize, stride: isize) -> Layout {
        Layout { first: first.cast_mut().cast(), len, stride, elem: T::ELEM }
    }

    fn dense<T: Element>(first: *const T, len: usize) -> Layout {
        Layout::new(first, len, size_of::<T>() as isize)
    }

    // Here and in `rev`, a product can wrap only if at most one element is left to use it.
    fn step_by(self, step: usize) -> Layout {
        let stride = self.stride.wrapping_mul(step as isize);
        Layout { len: self.len.div_ceil(step), stride, ..self }
    }

    fn rev(self) -> Layout {
        let last = self.stride.wrapping_mul(self.len.saturating_sub(1) as isize);
        Layout {
            first: self.first.wrapping_offset(last),
            stride: self.stride.wrapping_neg(),
            ..self
        }
    }
}

/// The values of one parameter. Make it from a slice, or from a slice of cells if an [`Output`] shares it.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a>(Layout, PhantomData<&'a [u8]>);

/// Room for the values of one output. Make it from a mutable slice, or from a slice of cells if it
/// is shared with an [`Input`] or another output.
#[derive(Debug)]
pub struct Output<'a>(Layout, PhantomData<&'a mut [u8]>);

impl<'a> Input<'a> {
    /// The same value at each of `len` points.
    pub fn repeat<T: Element>(value: &'a T, len: usize) -> Input<'a> {
        Input(Layout::new(value, len, 0), PhantomData)
    }

    /// `len` values that lie `stride` bytes apart. They need not be aligned.
    ///
    /// # Safety
    ///
    /// All of them must be readable for `'a`, and no other thread may write them during a call.
    pub unsafe fn from_raw<T: Element>(first: *const T, len: usize, stride: isize) -> Input<'a> {
        Input(Layout::new(first, len, stride), PhantomData)
    }

    /// The first value and every `step`th after it.
    ///
    /// # Panics
    ///
    /// If `step` is 0.
    #[must_use]
    pub fn step_by(self, step: usize) -> Input<'a> {
        Input(self.0.step_by(step), PhantomData)
    }

    /// The same values, last first.
    #[must_use]
    pub fn rev(self) -> Input<'a> {
        Input(self.0.rev(), PhantomData)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len
    }

    pub(crate) fn to_runtime(self) -> runtime::Input {
        runtime::Input { pointer: self.0.first, stride: self.0.stride, elem: self.0.elem }
    }
}

impl<'a> Output<'a> {
    /// `len` places that lie `stride` bytes apart. They need not be aligned.
    ///
    /// # Safety
    ///
    /// All of them must be writable for `'a`, and no other thread may use them during a call.
    pub unsafe fn from_raw<T: Element>(first: *mut T, len: usize, stride: isize) -> Output<'a> {
        Output(Layout::new(first, len, stride), PhantomData)
    }

    /// The first place and every `step`th after it.
    ///
    /// # Panics
    ///
    /// If `step` is 0.
    #[must_use]
    pub fn step_by(self, step: usize) -> Output<'a> {
        Output(self.0.step_by(step), PhantomData)
    }

    /// The same places, last first.
    #[must_use]
    pub fn rev(self) -> Output<'a> {
        Output(self.0.rev(), PhantomData)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len
    }

    pub(crate) fn to_runtime(&self) -> runtime::Output {
        runtime::Output { pointer: self.0.first, stride: self.0.stride, elem: self.0.elem }
    }
}

impl<'a, T: Element> From<&'a [T]> for Input<'a> {
    fn from(values: &'a [T]) -> Input<'a> {
        Input(Layout::dense(values.as_ptr(), values.len()), PhantomData)
    }
}

impl<'a, T: Element> From<&'a [Cell<T>]> for Input<'a> {
    fn from(cells: &'a [Cell<T>]) -> Input<'a> {
        Input(Layout::dense(cells.as_ptr().cast::<T>(), cells.len()), PhantomData)
    }
}

impl<'a, T: Element> From<&'a mut [T]> for Output<'a> {
    fn from(values: &'a mut [T]) -> Output<'a> {
        let len = values.len();
        Output(Layout::dense(values.as_mut_ptr().cast_const(), len), PhantomData)
    }
}

impl<'a, T: Element> From<&'a [Cell<T>]> for Output<'a> {
    fn from(cells: &'a [Cell<T>]) -> Output<'a> {
        Output(Layout::dense(cells.as_ptr().cast::<T>(), cells.len()), PhantomData)
    }
}
