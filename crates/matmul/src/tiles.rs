//! Cuts a dimension into tiles: a loop over the whole ones, and then the rest.

use oribi_builder::{Builder, Index, Place};

#[derive(Clone, Copy)]
pub struct Tile {
    counter: Option<Index>,
    /// How many whole tiles come before it, apart from those that the counter counts.
    number: usize,
    size: usize,
    pub len: usize,
}

impl Tile {
    /// Where the tile starts, if the dimension starts at `place` and its elements are `stride` apart.
    pub fn start(self, b: &mut Builder, place: Place, stride: usize) -> Place {
        self.entry(b, place, self.size * stride)
    }

    /// The tile's entry in an array with one for each tile, `stride` apart.
    pub fn entry(self, b: &mut Builder, place: Place, stride: usize) -> Place {
        match self.counter {
            Some(counter) => b.advance(place, counter, stride as isize),
            None => place + self.number * stride,
        }
    }
}

pub fn for_tiles(
    b: &mut Builder,
    total: usize,
    size: usize,
    mut body: impl FnMut(&mut Builder, Tile),
) {
    let size = size.max(1);
    let (whole, rest) = (total / size, total % size);
    let tile = Tile { counter: None, number: 0, size, len: size };
    match whole {
        0 => {}
        1 => body(b, tile),
        _ => b.repeat(whole, &mut [], |b, i, _| body(b, Tile { counter: Some(i), ..tile })),
    }
    if rest > 0 {
        body(b, Tile { number: whole, len: rest, ..tile });
    }
}

/// The least size that cuts `total` into as few tiles as `most` does.
pub fn balanced(total: usize, most: usize) -> usize {
    total.div_ceil(total.div_ceil(most).max(1)).max(1)
}
