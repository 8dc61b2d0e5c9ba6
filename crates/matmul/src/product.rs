//! What is to be computed, and the part of the code that all forms share.

use oribi_builder::{Builder, Elem, Error, Place, Scalar, Vector};

/// The operand of a product whose values are fixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The left one.
    A,
    /// The right one.
    B,
}

impl Side {
    #[inline]
    pub(crate) fn other(self) -> Side {
        if self == Side::A { Side::B } else { Side::A }
    }
}

/// A is `m` by `k`, B is `k` by `n`, and C is `m` by `n`, all row by row.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub m: usize,
    pub n: usize,
    pub k: usize,
    pub lda: usize,
    pub ldb: usize,
    pub ldc: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Product<T> {
    pub shape: Shape,
    pub alpha: T,
    pub beta: T,
}

/// One of the three matrices.
#[derive(Clone, Copy)]
pub struct Matrix {
    name: char,
    pub rows: usize,
    pub columns: usize,
    pub stride: usize,
}

impl Matrix {
    /// From its first element to its last.
    #[inline]
    pub fn extent(self) -> usize {
        if self.rows == 0 || self.columns == 0 {
            return 0;
        }
        (self.rows - 1) * self.stride + self.columns
    }

    #[inline]
    pub fn check_len(self, len: usize) -> Result<(), Error> {
        if len < self.extent() { Err(self.too_short(len)) } else { Ok(()) }
    }

    #[cold]
    fn too_short(self, len: usize) -> Error {
        Error::Arguments(format!("{} needs {} elements, but has {len}", self.name, self.extent()))
    }

    /// The rows of a matrix that has some elements.
    pub(crate) fn rows_of<T>(self, elements: &[T]) -> impl Iterator<Item = &[T]> {
        let rows = elements[..self.extent()].chunks(self.stride.max(1));
        rows.map(move |row| &row[..self.columns])
    }

    fn check(self) -> Result<(), Error> {
        const MAX_SIZE: usize = 1 << 24;
        let Matrix { name, rows, columns, stride } = self;
        let refuse = |fault| Err(Error::Arguments(fault));
        if stride < columns {
            return refuse(format!(
                "{name} has {columns} columns, but its leading dimension is {stride}"
            ));
        }
        match rows.max(stride) {
            ..=MAX_SIZE => Ok(()),
            size => refuse(format!("{name} has a dimension of {size}; the limit is {MAX_SIZE}")),
        }
    }
}

impl Shape {
    #[inline]
    pub fn operand(&self, side: Side) -> Matrix {
        match side {
            Side::A => Matrix { name: 'A', rows: self.m, columns: self.k, stride: self.lda },
            Side::B => Matrix { name: 'B', rows: self.k, columns: self.n, stride: self.ldb },
        }
    }

    #[inline]
    pub fn result(&self) -> Matrix {
        Matrix { name: 'C', rows: self.m, columns: self.n, stride: self.ldc }
    }

    pub fn check(&self) -> Result<(), Error> {
        [self.operand(Side::A), self.operand(Side::B), self.result()]
            .into_iter()
            .try_for_each(Matrix::check)
    }
}

impl<T: Scalar> Product<T> {
    /// The shape as far as it takes work. As in BLAS, nothing of A or B is read if alpha is zero.
    pub(crate) fn working_shape(&self) -> Shape {
        let Shape { m, n, k, .. } = self.shape;
        let has_terms = self.alpha.magnitude_bits() != 0 && m != 0 && n != 0;
        Shape { k: if has_terms { k } else { 0 }, ..self.shape }
    }

    /// Opens a routine. `packed` is the fixed operand, and the length of its array.
    pub(crate) fn open(&self, b: &mut Builder, packed: Option<(Side, usize)>) -> Frame {
        b.keep_order();
        let shape = self.working_shape();
        let [left, right] = [Side::A, Side::B].map(|side| match packed {
            Some((fixed, len)) if fixed == side => b.input(T::ELEM, len),
            _ => b.input(T::ELEM, shape.operand(side).extent()),
        });
        Frame {
            elem: T::ELEM,
            shape,
            a: left,
            b: right,
            c: b.output(T::ELEM, shape.result().extent()),
            zero: b.constant(T::ZERO),
            alpha: b.constant(self.alpha),
            beta: (self.beta.magnitude_bits() != 0).then(|| b.constant(self.beta)),
        }
    }
}

/// What a routine of any form starts from.
pub(crate) struct Frame {
    pub elem: Elem,
    pub shape: Shape,
    pub a: Place,
    pub b: Place,
    pub c: Place,
    pub zero: Vector,
    alpha: Vector,
    /// Without it, C is not read.
    beta: Option<Vector>,
}

impl Frame {
    pub fn operand(&self, side: Side) -> Place {
        if side == Side::A { self.a } else { self.b }
    }

    /// Writes `len` elements of C, from the sum of their terms if they have any.
    pub fn finish(&self, b: &mut Builder, place: Place, len: usize, sum: Option<Vector>) {
        let before = self.beta.map(|beta| {
            let old = b.load(place, len);
            b.mul(old, beta)
        });
        let result = match sum {
            Some(sum) => add_term(b, sum, self.alpha, before),
            None => before.unwrap_or_else(|| b.splat(self.zero, len)),
        };
        b.store(place, result);
    }

    /// How many rows of sums of this width fit in the registers, beside their operands.
    pub fn rows_that_fit(&self, b: &Builder, width: usize) -> usize {
        let parts = b.parts(self.elem, width);
        // One for the other factor, one for a mask, and one for the product of integers.
        let others = 1
            + usize::from(width < b.lanes(self.elem))
            + usize::from(matches!(self.elem, Elem::I32 | Elem::I64));
        ((b.registers() - others) / parts).saturating_sub(1).max(1)
    }
}

/// `x·y + sum`, where a sum may have no term yet.
#[inline]
pub(crate) fn add_term(b: &mut Builder, x: Vector, y: Vector, sum: Option<Vector>) -> Vector {
    match sum {
        Some(sum) => b.fma(x, y, sum),
        None => b.mul(x, y),
    }
}
