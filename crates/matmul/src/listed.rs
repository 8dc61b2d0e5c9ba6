//! The listed form: a loop over each line's terms, which it reads from the arrays of a
//! [`Terms`](crate::terms::Terms). So one routine serves every fixed operand of a shape.

use crate::product::Frame;
use crate::tiles::{Tile, balanced, for_tiles};
use crate::{Shape, Side};
use oribi_builder::{Builder, Elem, Index, Place, Vector};

/// So many independent sums keep the arithmetic units busy.
const SUMS: usize = 8;

/// The most terms that a fixed operand can have.
pub fn capacity(shape: &Shape, side: Side, width: usize) -> usize {
    lines(shape, side, width) * shape.k
}

fn lines(shape: &Shape, side: Side, width: usize) -> usize {
    if side == Side::A { shape.m } else { shape.n.div_ceil(width) }
}

struct List {
    starts: Place,
    positions: Place,
    capacity: usize,
    k: usize,
}

/// After A, B and C, the routine takes the starts and the positions.
pub fn compilette(frame: &Frame, b: &mut Builder, side: Side, width: usize) {
    let Shape { m, n, k, lda, ldb, ldc } = frame.shape;
    let capacity = capacity(&frame.shape, side, width);
    let starts = b.input(Elem::I64, lines(&frame.shape, side, width) + 1);
    let list = List { starts, positions: b.input(Elem::I64, capacity), capacity, k };
    let lanes = b.lanes(frame.elem);
    match side {
        Side::A => for_tiles(b, n, lanes * balanced(n.div_ceil(lanes), SUMS), |b, panel| {
            let (right, result) = (panel.start(b, frame.b, 1), panel.start(b, frame.c, 1));
            for_tiles(b, m, 1, |b, row| {
                let mut sum = [b.splat(frame.zero, panel.len)];
                list.for_terms(b, row, &mut sum, |b, term, position, sum| {
                    let value = b.advance(frame.a, term, 1);
                    let line = b.advance(right, position, ldb as isize);
                    let (value, line) = (b.load(value, 1), b.load(line, panel.len));
                    sum[0] = b.fma(value, line, sum[0]);
                });
                let result = row.start(b, result, ldc);
                frame.finish(b, result, panel.len, (k > 0).then_some(sum[0]));
            });
        }),
        Side::B => for_tiles(b, m, balanced(m, SUMS), |b, rows| {
            let (left, result) = (rows.start(b, frame.a, lda), rows.start(b, frame.c, ldc));
            for_tiles(b, n, width, |b, strip| {
                let mut sums = vec![b.splat(frame.zero, strip.len); rows.len];
                list.for_terms(b, strip, &mut sums, |b, term, position, sums| {
                    let values = b.advance(frame.b, term, width as isize);
                    let (values, column) =
                        (b.load(values, strip.len), b.advance(left, position, 1));
                    for (row, sum) in sums.iter_mut().enumerate() {
                        let factor = b.load(column + row * lda, 1);
                        *sum = b.fma(factor, values, *sum);
                    }
                });
                let result = strip.start(b, result, 1);
                for (row, sum) in sums.into_iter().enumerate() {
                    frame.finish(b, result + row * ldc, strip.len, (k > 0).then_some(sum));
                }
            });
        }),
    }
}

impl List {
    /// A loop over the terms of a line. `body` gets the number and the position of each.
    fn for_terms(
        &self,
        b: &mut Builder,
        line: Tile,
        sums: &mut [Vector],
        body: impl FnOnce(&mut Builder, Index, Index, &mut [Vector]),
    ) {
        let start = line.entry(b, self.starts, 1);
        let [from, to] = [start, start + 1].map(|place| load_index(b, place, self.capacity));
        b.repeat_between(from, to, sums, |b, term, sums| {
            let position = b.advance(self.positions, term, 1);
            let position = load_index(b, position, self.k.saturating_sub(1));
            body(b, term, position, sums);
        });
    }
}

fn load_index(b: &mut Builder, place: Place, most: usize) -> Index {
    let integer = b.load(place, 1);
    b.index(integer, most)
}
