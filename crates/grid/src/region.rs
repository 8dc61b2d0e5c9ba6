//! Boxes of nodes. A grid with fewer than four axes has one node along each of the others.

use crate::MAX_AXES;
use std::array::from_fn;

pub type Index = [usize; MAX_AXES];

/// The indices from `start` up to, but without, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub start: Index,
    pub end: Index,
}

impl Region {
    /// Tile number `tile` of the tiles of this shape.
    pub fn tile(tile: Index, shape: Index) -> Region {
        Region {
            start: from_fn(|d| tile[d] * shape[d]),
            end: from_fn(|d| (tile[d] + 1) * shape[d]),
        }
    }

    pub fn whole(shape: Index) -> Region {
        Region { start: [0; MAX_AXES], end: shape }
    }

    pub fn shape(&self) -> Index {
        from_fn(|d| self.end[d].saturating_sub(self.start[d]))
    }

    pub fn count(&self) -> usize {
        self.shape().iter().product()
    }

    pub fn intersect(&self, other: &Region) -> Region {
        Region {
            start: from_fn(|d| self.start[d].max(other.start[d])),
            end: from_fn(|d| self.end[d].min(other.end[d])),
        }
    }

    /// The smallest region around both.
    pub fn hull(&self, other: &Region) -> Region {
        Region {
            start: from_fn(|d| self.start[d].min(other.start[d])),
            end: from_fn(|d| self.end[d].max(other.end[d])),
        }
    }

    pub fn widened(&self, before: Index, after: Index) -> Region {
        Region {
            start: from_fn(|d| self.start[d].saturating_sub(before[d])),
            end: from_fn(|d| self.end[d] + after[d]),
        }
    }

    pub fn contains(&self, other: &Region) -> bool {
        self.hull(other) == *self
    }

    /// The numbers of the tiles of this shape that the region touches.
    pub fn tiles(&self, shape: Index) -> Region {
        Region {
            start: from_fn(|d| self.start[d] / shape[d]),
            end: from_fn(|d| self.end[d].div_ceil(shape[d])),
        }
    }

    /// The first index of each row along axis 0, in storage order.
    pub fn rows(self) -> impl Iterator<Item = Index> {
        let Region { start, end } = self;
        (start[3]..end[3]).flat_map(move |t| {
            (start[2]..end[2])
                .flat_map(move |z| (start[1]..end[1]).map(move |y| [start[0], y, z, t]))
        })
    }

    pub fn indices(self) -> impl Iterator<Item = Index> {
        let along =
            move |[_, y, z, t]: Index| (self.start[0]..self.end[0]).map(move |x| [x, y, z, t]);
        self.rows().flat_map(along)
    }

    /// Where `index` comes among [`Region::indices`].
    pub fn position(&self, index: Index) -> usize {
        let shape = self.shape();
        (0..MAX_AXES).rev().fold(0, |outer, d| outer * shape[d] + index[d] - self.start[d])
    }
}

pub fn dot(index: Index, strides: Index) -> usize {
    index.iter().zip(strides).map(|(index, stride)| index * stride).sum()
}

/// The strides of a dense array whose elements are `size` apart.
pub fn dense_strides(shape: Index, size: usize) -> Index {
    from_fn(|d| size * shape[..d].iter().product::<usize>())
}
