//! The dense form. A tile of C stays in registers while k runs: each step loads one row of B's panel,
//! and multiplies it by one element of A for each row of the tile.

// The routine is called without checking again what the product has checked.
#![allow(unsafe_code)]

use crate::product::{Frame, add_term};
use crate::tiles::{balanced, for_tiles};
use crate::{Product, Shape, Side};
use oribi_builder::{Builder, Error, Place, Routine, Scalar, Vector};
use std::marker::PhantomData;

/// More rows to a tile would only make more code.
const MOST_ROWS: usize = 16;
/// About so many multiply-adds make a round of the loop over k, and up to so many need no loop.
const ROUND: usize = 20;
const UNROLLED: usize = 96;

pub struct Dense<T> {
    routine: Routine,
    extents: [usize; 3],
    shape: Shape,
    elem: PhantomData<T>,
}

impl<T: Scalar> Dense<T> {
    pub fn new(product: &Product<T>, mut b: Builder) -> Result<Dense<T>, Error> {
        let shape = product.shape;
        shape.check()?;
        Dense::write(product, &mut b);
        let matrices = [shape.operand(Side::A), shape.operand(Side::B), shape.result()];
        let extents = matrices.map(|matrix| matrix.extent());
        Ok(Dense { routine: b.finish()?, extents, shape, elem: PhantomData })
    }

    /// Writes the code for a shape that has been checked.
    pub fn write(product: &Product<T>, b: &mut Builder) {
        compilette(&product.open(b, None), b);
    }

    pub fn routine(&self) -> &Routine {
        &self.routine
    }

    #[inline]
    pub fn run(&self, a: &[T], b: &[T], c: &mut [T]) -> Result<(), Error> {
        if a.len() < self.extents[0] || b.len() < self.extents[1] || c.len() < self.extents[2] {
            self.shape.operand(Side::A).check_len(a.len())?;
            self.shape.operand(Side::B).check_len(b.len())?;
            self.shape.result().check_len(c.len())?;
        }
        // SAFETY: the slices are long enough, and the mutable one overlaps no other.
        unsafe { self.run_raw(a.as_ptr(), b.as_ptr(), c.as_mut_ptr()) }
    }

    /// # Safety
    /// Each pointer leads to a whole matrix, and C overlaps neither of the others.
    #[inline]
    pub unsafe fn run_raw(&self, a: *const T, b: *const T, c: *mut T) -> Result<(), Error> {
        let pointers = [a.cast_mut(), b.cast_mut(), c].map(<*mut T>::cast);
        // SAFETY: the caller's promise.
        unsafe { self.routine.run_raw(pointers.as_ptr()) }
    }
}

fn compilette(frame: &Frame, b: &mut Builder) {
    let Shape { m, n, lda, ldc, .. } = frame.shape;
    let widths = (1..=b.registers() / 4).map(|parts| parts * b.lanes(frame.elem));
    let width = widths.min_by_key(|&width| cost(frame, b, width)).unwrap_or(1);
    for_tiles(b, n, width, |b, panel| {
        let (right, result) = (panel.start(b, frame.b, 1), panel.start(b, frame.c, 1));
        for_tiles(b, m, height(frame, b, panel.len), |b, rows| {
            let (left, result) = (rows.start(b, frame.a, lda), rows.start(b, result, ldc));
            let sums = tile(frame, b, [left, right], rows.len, panel.len);
            for row in 0..rows.len {
                frame.finish(b, result + row * ldc, panel.len, sums.get(row).copied());
            }
        });
    });
}

fn height(frame: &Frame, b: &Builder, width: usize) -> usize {
    balanced(frame.shape.m, frame.rows_that_fit(b, width).min(MOST_ROWS))
}

/// The time of one step of k through all tiles, in eighths of a multiply-add.
fn cost(frame: &Frame, b: &Builder, width: usize) -> usize {
    /// Fewer independent sums leave the arithmetic units waiting.
    const IN_FLIGHT: usize = 8;
    let over = |total: usize, size: usize, each: &dyn Fn(usize) -> usize| {
        total / size * each(size) + if total.is_multiple_of(size) { 0 } else { each(total % size) }
    };
    over(frame.shape.n, width, &|width| {
        let parts = b.parts(frame.elem, width);
        over(frame.shape.m, height(frame, b, width), &|rows| {
            8 * (rows * parts).max(IN_FLIGHT) + rows + 2 * parts
        })
    })
}

/// The sums of a tile, row by row. There are none if k is zero.
fn tile(
    frame: &Frame,
    b: &mut Builder,
    [left, right]: [Place; 2],
    rows: usize,
    width: usize,
) -> Vec<Vector> {
    let Shape { k, lda, ldb, .. } = frame.shape;
    let step = |b: &mut Builder, left: Place, right: Place, sums: &mut [Vector], is_first: bool| {
        let line = b.load(right, width);
        for (row, sum) in sums.iter_mut().enumerate() {
            let factor = b.load(left + row * lda, 1);
            *sum = add_term(b, factor, line, (!is_first).then_some(*sum));
        }
    };
    let per_step = rows * b.parts(frame.elem, width);
    let per_round = ROUND.div_ceil(per_step);
    // At least the first step precedes the loop, since it needs no sum to start from.
    let rounds = if k * per_step <= UNROLLED { 0 } else { (k - 1) / per_round };
    let first = k - rounds * per_round;

    let mut sums = vec![frame.zero; if k == 0 { 0 } else { rows }];
    for term in 0..first {
        step(b, left + term, right + term * ldb, &mut sums, term == 0);
    }
    if rounds > 0 {
        b.repeat(rounds, &mut sums, |b, round, sums| {
            let left = b.advance(left, round, per_round as isize);
            let right = b.advance(right, round, (per_round * ldb) as isize);
            for term in first..first + per_round {
                step(b, left + term, right + term * ldb, sums, false);
            }
        });
    }
    sums
}
