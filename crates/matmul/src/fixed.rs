//! Products with a fixed operand, and the ways to replace that.

// The routines are called with lists that are only as long as they need to be.
#![allow(unsafe_code)]

use crate::plan::{Form, Known, Plan};
use crate::{Product, Shape, Side};
use oribi_builder::{Builder, Error, Routine, Scalar};
use std::sync::Arc;

/// Which values may replace those of a fixed operand.
#[derive(Clone)]
enum Freedom {
    None,
    /// Those that are zero wherever this is false, row by row.
    Nonzeros(Arc<[bool]>),
    Any,
}

#[derive(Clone)]
pub struct Fixed<T> {
    routine: Arc<Routine>,
    shape: Shape,
    plan: Plan<T>,
    freedom: Freedom,
}

impl<T: Scalar> Fixed<T> {
    pub fn new(
        product: &Product<T>,
        side: Side,
        matrix: &[T],
        known: Known,
        mut b: Builder,
    ) -> Result<Fixed<T>, Error> {
        let shape = product.shape;
        shape.check()?;
        shape.operand(side).check_len(matrix.len())?;
        let plan = Plan::fixed(product, side, matrix, known, &mut b);
        let freedom = match known {
            Known::Values => Freedom::None,
            Known::Zeros => Freedom::Nonzeros(nonzeros(&shape, side, matrix).collect()),
        };
        Ok(Fixed { routine: Arc::new(b.finish()?), shape, plan, freedom })
    }

    pub fn routine(&self) -> &Routine {
        &self.routine
    }

    pub fn skips_zeros(&self) -> bool {
        self.plan.form != Form::Dense
    }

    pub fn set_values(&mut self, matrix: &[T]) -> Result<(), Error> {
        let (side, operand) = (self.plan.side, self.shape.operand(self.plan.side));
        operand.check_len(matrix.len())?;
        match &self.freedom {
            Freedom::None => {
                let fault = "the product was made for its values; make one for their pattern";
                return Err(Error::Arguments(fault.to_owned()));
            }
            Freedom::Nonzeros(may_be) => {
                let mut pairs = nonzeros(&self.shape, side, matrix).zip(may_be.iter());
                if let Some(at) = pairs.position(|(is, may_be)| is && !may_be) {
                    let (row, column) = (at / operand.columns, at % operand.columns);
                    return Err(Error::Arguments(format!(
                        "the product was made for a zero in row {row}, column {column} of {side:?}"
                    )));
                }
                self.plan.pack(matrix);
            }
            Freedom::Any => self.plan.list(matrix),
        }
        Ok(())
    }

    #[inline]
    pub fn run(&self, other: &[T], c: &mut [T]) -> Result<(), Error> {
        self.shape.operand(self.plan.side.other()).check_len(other.len())?;
        self.shape.result().check_len(c.len())?;
        // SAFETY: the slices are long enough, and the mutable one overlaps no other.
        unsafe { self.run_raw(other.as_ptr(), c.as_mut_ptr()) }
    }

    /// # Safety
    /// Each pointer leads to a whole matrix, and they do not overlap.
    #[inline]
    pub unsafe fn run_raw(&self, other: *const T, c: *mut T) -> Result<(), Error> {
        let Plan { side, terms, values, .. } = &self.plan;
        let (own, other) = (values.as_ptr().cast_mut().cast(), other.cast_mut().cast());
        let [a, b] = if *side == Side::A { [own, other] } else { [other, own] };
        let [starts, positions] =
            [&terms.starts, &terms.positions].map(|list| list.as_ptr().cast_mut().cast());
        // SAFETY: the caller vouches for two matrices. Of the positions and values, the code reads
        // those of the terms that the starts name, and they are all there.
        unsafe { self.routine.run_raw([a, b, c.cast(), starts, positions].as_ptr()) }
    }
}

/// The listed form of a shape, which waits for a fixed operand.
#[derive(Clone)]
pub struct Template<T>(Fixed<T>);

impl<T: Scalar> Template<T> {
    pub fn new(product: &Product<T>, side: Side, mut b: Builder) -> Result<Template<T>, Error> {
        product.shape.check()?;
        let plan = Plan::template(product, side, &mut b);
        let routine = Arc::new(b.finish()?);
        Ok(Template(Fixed { routine, shape: product.shape, plan, freedom: Freedom::Any }))
    }

    pub fn specialise(&self, matrix: &[T]) -> Result<Fixed<T>, Error> {
        let mut fixed = self.0.clone();
        fixed.set_values(matrix).map(|()| fixed)
    }
}

fn nonzeros<T: Scalar>(shape: &Shape, side: Side, matrix: &[T]) -> impl Iterator<Item = bool> {
    shape.operand(side).rows_of(matrix).flatten().map(|value| value.magnitude_bits() != 0)
}
