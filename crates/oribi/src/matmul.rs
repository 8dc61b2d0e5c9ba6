//! Matrix products in code that is made for their shape, or for the values of one operand.
//!
//! ```
//! use oribi::Options;
//! use oribi::matmul::{Product, Side};
//!
//! let differences = [-1.0, 1.0, 0.0, 0.0, -1.0, 1.0];
//! let product = Product::new(2, 2, 3).fixed(Side::A, &differences, &Options::new())?;
//! let mut c = [0.0; 4];
//! product.run(&[1.0, 2.0, 4.0, 8.0, 16.0, 32.0], &mut c)?;
//! assert_eq!(c, [3.0, 6.0, 12.0, 24.0]);
//! # Ok::<(), oribi::Error>(())
//! ```
//!
//! Each element's terms are fused in the order of k. So for finite operands, every kind of product
//! gives the same numbers on every target, apart from the sign of a zero. But **a zero that is skipped
//! no longer propagates a NaN or an infinity** of the other operand.

// Hosts with pointers may call the code directly.
#![allow(unsafe_code)]

use crate::builder::{Scalar, error, start};
use crate::{Error, Options};
use oribi_matmul::{self as inner, Known, Shape};
use std::fmt;

#[doc(inline)]
pub use oribi_matmul::Side;

/// Describes `C = alpha·A·B + beta·C`, for matrices that lie row by row.
///
/// Of the options that its methods take, only `isa` counts.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Product<T>(inner::Product<T>);

impl<T: Scalar> Product<T> {
    /// `C = A·B`, where A is `m` by `k` and B is `k` by `n`. Any size may be zero.
    pub fn new(m: usize, n: usize, k: usize) -> Product<T> {
        let shape = Shape { m, n, k, lda: k, ldb: n, ldc: n };
        Product(inner::Product { shape, alpha: T::ONE, beta: T::ZERO })
    }

    /// How many elements apart the rows of A, B and C are.
    pub fn leading(self, lda: usize, ldb: usize, ldc: usize) -> Product<T> {
        Product(inner::Product { shape: Shape { lda, ldb, ldc, ..self.0.shape }, ..self.0 })
    }

    /// The factor of `A·B`. If it is zero, they do not count, even where they hold a NaN.
    pub fn alpha(self, alpha: T) -> Product<T> {
        Product(inner::Product { alpha, ..self.0 })
    }

    /// The factor of the old C. If it is zero, that is not read.
    pub fn beta(self, beta: T) -> Product<T> {
        Product(inner::Product { beta, ..self.0 })
    }

    /// Code for any A and B.
    pub fn dense(&self, options: &Options) -> Result<Dense<T>, Error> {
        inner::Dense::new(&self.0, start(options)?).map(Dense).map_err(error)
    }

    /// Code for these values of one operand, which are copied. Zeros vanish and ±1 need no
    /// multiplication, unless the dense form is faster.
    pub fn fixed(&self, side: Side, matrix: &[T], options: &Options) -> Result<Fixed<T>, Error> {
        let made = inner::Fixed::new(&self.0, side, matrix, Known::Values, start(options)?);
        made.map(Fixed).map_err(error)
    }

    /// As [`Product::fixed`], but only the zeros are there to stay. [`Fixed::set_values`] changes
    /// the others.
    pub fn pattern(&self, side: Side, matrix: &[T], options: &Options) -> Result<Fixed<T>, Error> {
        let made = inner::Fixed::new(&self.0, side, matrix, Known::Zeros, start(options)?);
        made.map(Fixed).map_err(error)
    }

    /// The first of two phases, for an operand whose zeros move.
    pub fn template(&self, side: Side, options: &Options) -> Result<Template<T>, Error> {
        inner::Template::new(&self.0, side, start(options)?).map(Template).map_err(error)
    }

    /// How many elements an operand spans, once the sizes have been checked.
    #[doc(hidden)]
    pub fn extent(&self, side: Side) -> Result<usize, Error> {
        self.0.shape.check().map(|()| self.0.shape.operand(side).extent()).map_err(error)
    }
}

/// A product of any two operands. Any number of threads may run it at once.
pub struct Dense<T>(inner::Dense<T>);

impl<T: Scalar> Dense<T> {
    /// Computes C. It fails only if a slice is too short for its matrix.
    #[inline]
    pub fn run(&self, a: &[T], b: &[T], c: &mut [T]) -> Result<(), Error> {
        self.0.run(a, b, c).map_err(error)
    }

    /// As [`Dense::run`], with pointers, which need not be aligned.
    ///
    /// # Safety
    ///
    /// Each pointer leads to a whole matrix, and C overlaps neither of the others.
    #[inline]
    pub unsafe fn run_raw(&self, a: *const T, b: *const T, c: *mut T) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { self.0.run_raw(a, b, c) }.map_err(error)
    }

    /// Why the interpreter runs it, if that was not asked for.
    pub fn fallback(&self) -> Option<&str> {
        self.0.routine().fallback()
    }
}

/// A product with one fixed operand. Any number of threads may run it at once. Clones share the code,
/// and each has values of its own.
#[derive(Clone)]
pub struct Fixed<T>(inner::Fixed<T>);

impl<T: Scalar> Fixed<T> {
    /// Computes C from the other operand. It fails only if a slice is too short for its matrix.
    #[inline]
    pub fn run(&self, other: &[T], c: &mut [T]) -> Result<(), Error> {
        self.0.run(other, c).map_err(error)
    }

    /// As [`Fixed::run`], with pointers, which need not be aligned.
    ///
    /// # Safety
    ///
    /// Each pointer leads to a whole matrix, and they do not overlap.
    #[inline]
    pub unsafe fn run_raw(&self, other: *const T, c: *mut T) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { self.0.run_raw(other, c) }.map_err(error)
    }

    /// Replaces the fixed operand, with no new code. A product from [`Product::pattern`] refuses a
    /// nonzero where it was made with a zero, and one from [`Product::fixed`] refuses everything.
    pub fn set_values(&mut self, matrix: &[T]) -> Result<(), Error> {
        self.0.set_values(matrix).map_err(error)
    }

    /// False if the dense form was chosen. Of a fixed B, a zero may still be multiplied where it
    /// shares a register with a nonzero.
    pub fn skips_zeros(&self) -> bool {
        self.0.skips_zeros()
    }

    /// Why the interpreter runs it, if that was not asked for.
    pub fn fallback(&self) -> Option<&str> {
        self.0.routine().fallback()
    }
}

/// The code for all fixed operands of one shape.
#[derive(Clone)]
pub struct Template<T>(inner::Template<T>);

impl<T: Scalar> Template<T> {
    /// The second phase: lists the nonzeros of a matrix for the template's code. The product shares
    /// that code, and may outlive the template.
    pub fn specialise(&self, matrix: &[T]) -> Result<Fixed<T>, Error> {
        self.0.specialise(matrix).map(Fixed).map_err(error)
    }
}

macro_rules! opaque_debug {
    ($($name:ident)*) => {$(
        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque_debug!(Dense Fixed Template);
