//! The choice of a form for a fixed operand, and the data that its code reads.

use crate::terms::Terms;
use crate::{Dense, Product, Shape, Side, listed, unrolled};
use oribi_builder::{Builder, Scalar};

/// The code of more terms would run from the outer caches.
const MOST_UNROLLED: usize = 4096;

/// What stays as it is in a fixed operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    Values,
    Zeros,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Dense,
    Unrolled,
    Listed,
}

#[derive(Clone)]
pub struct Plan<T> {
    /// As far as it takes work.
    shape: Shape,
    pub side: Side,
    pub form: Form,
    pub terms: Terms,
    /// Those of the terms, or for the dense form all. There are none if the code holds them.
    pub values: Vec<T>,
}

impl<T: Scalar> Plan<T> {
    /// Writes the fastest form for a matrix that has been checked.
    pub fn fixed(
        product: &Product<T>,
        side: Side,
        matrix: &[T],
        known: Known,
        b: &mut Builder,
    ) -> Plan<T> {
        let shape = product.working_shape();
        let (form, terms) = cheapest(&shape, side, matrix, b.lanes(T::ELEM));
        let mut plan = Plan { shape, side, form, terms, values: Vec::new() };
        plan.pack(matrix);
        let holds_values = (form, known) == (Form::Unrolled, Known::Values);
        let constants = holds_values.then(|| std::mem::take(&mut plan.values));
        plan.write(product, b, constants.as_deref());
        plan
    }

    /// Writes the listed form. It cannot run before [`Plan::list`].
    pub fn template(product: &Product<T>, side: Side, b: &mut Builder) -> Plan<T> {
        let width = if side == Side::A { 1 } else { b.lanes(T::ELEM) };
        let (shape, terms) = (product.working_shape(), Terms { width, ..Terms::default() });
        let plan = Plan { shape, side, form: Form::Listed, terms, values: Vec::new() };
        plan.write(product, b, None);
        plan
    }

    /// Takes the terms and the values of any matrix, for the listed form.
    pub fn list(&mut self, matrix: &[T]) {
        self.terms = Terms::find(&self.shape, self.side, self.terms.width, matrix);
        self.pack(matrix);
    }

    /// Takes the values of a matrix that has no other terms.
    pub(crate) fn pack(&mut self, matrix: &[T]) {
        self.values = match self.form {
            Form::Dense => {
                self.shape.operand(self.side).rows_of(matrix).collect::<Vec<_>>().concat()
            }
            Form::Unrolled | Form::Listed => self.terms.pack(&self.shape, self.side, matrix),
        };
    }

    /// `constants` are the packed values, if the code is to hold them.
    fn write(&self, product: &Product<T>, b: &mut Builder, constants: Option<&[T]>) {
        let (Plan { shape, side, terms, .. }, width) = (self, self.terms.width);
        let side = *side;
        match self.form {
            Form::Dense => {
                let mut packed = *product;
                match side {
                    Side::A => packed.shape.lda = shape.k,
                    Side::B => packed.shape.ldb = shape.n,
                }
                Dense::write(&packed, b);
            }
            Form::Listed => {
                let frame =
                    product.open(b, Some((side, listed::capacity(shape, side, width) * width)));
                listed::compilette(&frame, b, side, width);
            }
            Form::Unrolled => {
                let len = if constants.is_some() { 0 } else { terms.positions.len() * width };
                let frame = product.open(b, Some((side, len)));
                unrolled::compilette(&frame, b, side, terms, &|b, term, len| match constants {
                    Some(values) => b.constants(&values[term * width..][..len]),
                    None => b.load(frame.operand(side) + term * width, len),
                });
            }
        }
    }
}

/// The form that runs fastest, by a count of its operations.
fn cheapest<T: Scalar>(shape: &Shape, side: Side, matrix: &[T], lanes: usize) -> (Form, Terms) {
    // In eighths of a multiply-add of the dense form, which reuses its operands best. A line takes
    // a store.
    let cost = |form, terms: usize, lines: usize| {
        let per_term = match form {
            Form::Dense => 8,
            Form::Unrolled => 9,
            Form::Listed => 15,
        };
        per_term * terms + 8 * lines
    };
    let sparse = |width| {
        let terms = Terms::find(shape, side, width, matrix);
        let count = terms.positions.len();
        let is_short = count + terms.lines() <= MOST_UNROLLED;
        let form = if is_short { Form::Unrolled } else { Form::Listed };
        (cost(form, count, terms.lines()), form, terms)
    };
    let mut best = sparse(if side == Side::A { 1 } else { lanes });
    let dense = cost(Form::Dense, best.2.lines() * shape.k, best.2.lines());
    if side == Side::B {
        // Where most terms hold one nonzero, scalars skip the zeros beside it too.
        best = std::cmp::min_by_key(best, sparse(1), |&(cost, ..)| cost);
    }
    if dense < best.0 { (Form::Dense, Terms::default()) } else { (best.1, best.2) }
}
