//! The nonzeros of a fixed operand.
//!
//! A *line* is a row of A, or a strip of B that is `width` columns wide. A *term* is the part of a
//! line at one k, unless all of that is zero. Every term has `width` packed values.

use crate::{Shape, Side};
use oribi_builder::Scalar;

#[derive(Clone, Default)]
pub struct Terms {
    pub width: usize,
    /// The first term of each line, and the count of all.
    pub starts: Vec<i64>,
    /// The k of each term.
    pub positions: Vec<i64>,
}

impl Terms {
    pub fn find<T: Scalar>(shape: &Shape, side: Side, width: usize, matrix: &[T]) -> Terms {
        let Shape { m, n, k, lda, ldb, .. } = *shape;
        let is_nonzero = |value: &T| value.magnitude_bits() != 0;
        let lines = if side == Side::A { m } else { n.div_ceil(width) };
        let mut starts = Vec::with_capacity(lines + 1);
        starts.push(0);
        let mut terms = Terms { width, starts, positions: Vec::with_capacity(lines + 2 * k) };
        let mut found = vec![0; k];
        for line in 0..lines {
            let count = match side {
                _ if k == 0 => 0,
                Side::A => compress(&mut found, matrix[line * lda..][..k].iter().map(is_nonzero)),
                Side::B => {
                    let (first, len) = (line * width, width.min(n - line * width));
                    let term = |k: usize| matrix[k * ldb + first..][..len].iter().any(is_nonzero);
                    compress(&mut found, (0..k).map(term))
                }
            };
            terms.positions.extend(&found[..count]);
            terms.starts.push(terms.positions.len() as i64);
        }
        terms
    }

    pub fn lines(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn of_line(&self, line: usize) -> std::ops::Range<usize> {
        self.starts[line] as usize..self.starts[line + 1] as usize
    }

    /// The values of all terms in turn.
    pub fn pack<T: Scalar>(&self, shape: &Shape, side: Side, matrix: &[T]) -> Vec<T> {
        let mut values = Vec::with_capacity(self.positions.len() * self.width);
        for line in 0..self.lines() {
            let positions = self.positions[self.of_line(line)].iter().map(|&k| k as usize);
            if side == Side::A {
                values.extend(positions.map(|k| matrix[line * shape.lda + k]));
                continue;
            }
            let (first, len) = (line * self.width, self.width.min(shape.n - line * self.width));
            for k in positions {
                values.extend(&matrix[k * shape.ldb + first..][..len]);
                values.extend(std::iter::repeat_n(T::ZERO, self.width - len));
            }
        }
        values
    }
}

/// Writes the positions that hold to the front of `found`, with no branch to mispredict, and counts them.
#[inline]
fn compress(found: &mut [i64], holds: impl Iterator<Item = bool>) -> usize {
    let mut count = 0;
    for (position, holds) in holds.enumerate() {
        found[count] = position as i64;
        count += usize::from(holds);
    }
    count
}
