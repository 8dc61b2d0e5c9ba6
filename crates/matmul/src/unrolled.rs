//! The unrolled form: one multiply-add in the code for each term, in a loop over the free dimension.
//!
//! A block of lines keeps its sums in registers. Its terms are taken in the order of k, so that what
//! they need of the other operand is loaded once, and neighbouring multiply-adds are independent.

use crate::product::{Frame, add_term};
use crate::terms::Terms;
use crate::tiles::{balanced, for_tiles};
use crate::{Shape, Side};
use oribi_builder::{Builder, Elem, Place, Vector};

/// Gives so many values of the term with this number.
pub type Values<'a> = &'a dyn Fn(&mut Builder, usize, usize) -> Vector;

/// One round of the loop: some columns of C where A is fixed, and some rows where B is.
struct Slab {
    other: Place,
    result: Place,
    len: usize,
}

pub fn compilette(frame: &Frame, b: &mut Builder, side: Side, terms: &Terms, values: Values) {
    let Shape { m, n, lda, ldc, .. } = frame.shape;
    let copies = copies(b, side);
    match side {
        Side::A => {
            let lanes = b.lanes(frame.elem);
            for_tiles(b, n, lanes * balanced(n.div_ceil(lanes), copies), |b, panel| {
                let (other, result) = (panel.start(b, frame.b, 1), panel.start(b, frame.c, 1));
                fixed_rows(frame, b, terms, values, Slab { other, result, len: panel.len });
            });
        }
        Side::B => for_tiles(b, m, balanced(m, copies), |b, rows| {
            let (other, result) = (rows.start(b, frame.a, lda), rows.start(b, frame.c, ldc));
            fixed_strips(frame, b, terms, values, Slab { other, result, len: rows.len });
        }),
    }
}

/// How many multiply-adds share each of the fixed values. More save loads, but lengthen the code.
fn copies(b: &Builder, side: Side) -> usize {
    match side {
        // A multiply-add this wide takes as long as the load of its factor.
        Side::A if b.lanes(Elem::F64) >= 8 => 1,
        Side::A => 2,
        Side::B => 3,
    }
}

fn fixed_rows(frame: &Frame, b: &mut Builder, terms: &Terms, values: Values, slab: Slab) {
    let Shape { ldb, ldc, .. } = frame.shape;
    let height = balanced(terms.lines(), frame.rows_that_fit(b, slab.len));
    let (mut sums, mut line) = (vec![None; height], frame.zero);
    sweep(terms, height, |step| match step {
        Step::Position(k) => line = b.load(slab.other + k * ldb, slab.len),
        Step::Term { slot, term, .. } => {
            let factor = values(b, term, 1);
            sums[slot] = Some(add_term(b, line, factor, sums[slot]));
        }
        Step::Done { slot, line } => {
            frame.finish(b, slab.result + line * ldc, slab.len, sums[slot].take())
        }
    });
}

fn fixed_strips(frame: &Frame, b: &mut Builder, terms: &Terms, values: Values, slab: Slab) {
    let Shape { n, lda, ldc, .. } = frame.shape;
    let len = |line: usize| terms.width.min(n - line * terms.width);
    // Some targets have only half of their registers for scalars.
    let registers = if terms.width == 1 { b.registers().min(16) } else { b.registers() };
    let height = balanced(terms.lines(), ((registers - 3) / slab.len).saturating_sub(1).max(1));
    let (mut sums, mut factors) = (vec![None; height * slab.len], vec![frame.zero; slab.len]);
    sweep(terms, height, |step| match step {
        Step::Position(k) => {
            for (row, factor) in factors.iter_mut().enumerate() {
                *factor = b.load(slab.other + row * lda + k, 1);
            }
        }
        Step::Term { slot, line, term } => {
            let values = values(b, term, len(line));
            for (sum, &factor) in sums[slot * slab.len..].iter_mut().zip(&factors) {
                *sum = Some(add_term(b, factor, values, *sum));
            }
        }
        Step::Done { slot, line } => {
            for (row, sum) in sums[slot * slab.len..][..slab.len].iter_mut().enumerate() {
                frame.finish(
                    b,
                    slab.result + row * ldc + line * terms.width,
                    len(line),
                    sum.take(),
                );
            }
        }
    });
}

/// A line's `slot` is its number within its block.
enum Step {
    /// The terms at this k follow.
    Position(usize),
    Term {
        slot: usize,
        line: usize,
        term: usize,
    },
    /// The line has no more terms.
    Done {
        slot: usize,
        line: usize,
    },
}

/// Goes through blocks of `height` lines, each in the order of k.
#[inline]
fn sweep(terms: &Terms, height: usize, mut visit: impl FnMut(Step)) {
    let mut block = Vec::new();
    for first in (0..terms.lines()).step_by(height) {
        block.clear();
        for (slot, line) in (first..terms.lines()).take(height).enumerate() {
            let own = terms.of_line(line);
            if own.is_empty() {
                visit(Step::Done { slot, line });
            }
            block.extend(own.map(|term| (terms.positions[term] as u64) << 32 | term as u64));
        }
        block.sort_unstable();
        let (mut position, mut line) = (usize::MAX, first);
        for key in &block {
            let (k, term) = ((key >> 32) as usize, *key as u32 as usize);
            if k != position {
                (position, line) = (k, first);
                visit(Step::Position(k));
            }
            while terms.of_line(line).end <= term {
                line += 1;
            }
            let slot = line - first;
            visit(Step::Term { slot, line, term });
            if terms.of_line(line).end == term + 1 {
                visit(Step::Done { slot, line });
            }
        }
    }
}
