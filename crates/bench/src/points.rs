//! Seeded points, and arrays for results.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const LINE_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Order {
    Random,
    /// The same points along a Morton curve, as a mesh's cells often are
    Spatial,
}

impl Order {
    pub fn name(self) -> &'static str {
        match self {
            Order::Random => "random",
            Order::Spatial => "spatially ordered",
        }
    }
}

/// Arrays of one length, each of which starts a cache line.
pub struct Columns {
    /// The memory, and where in it the column starts.
    columns: Vec<(Vec<f64>, usize)>,
    len: usize,
}

impl Columns {
    pub fn zeros(count: usize, len: usize) -> Columns {
        let column = |_| {
            let memory = vec![0.0; len + LINE_BYTES / 8];
            let start = memory.as_ptr().addr().wrapping_neg() % LINE_BYTES / 8;
            (memory, start)
        };
        Columns { columns: (0..count).map(column).collect(), len }
    }

    /// Uniform in a box, with one column for each range.
    pub fn points(ranges: &[[f64; 2]], len: usize, order: Order) -> Columns {
        let mut random = SmallRng::seed_from_u64(1);
        let mut points = Columns::zeros(ranges.len(), len);
        points.iter_mut().flatten().for_each(|unit| *unit = random.random());
        if order == Order::Spatial {
            points.sort_along_morton_curve();
        }
        for (column, [low, high]) in points.iter_mut().zip(ranges) {
            column.iter_mut().for_each(|unit| *unit = low + (high - low) * *unit);
        }
        points
    }

    /// The points lie in the unit cube.
    fn sort_along_morton_curve(&mut self) {
        let mut keys: Vec<(u32, usize)> = (0..self.len).map(|point| (0, point)).collect();
        let axes = (1..u32::BITS).flat_map(|digit| self.iter().map(move |axis| (digit, axis)));
        for (digit, axis) in axes.take(u32::BITS as usize) {
            for ((key, _), unit) in keys.iter_mut().zip(axis) {
                *key = *key << 1 | (unit * f64::from(1u32 << digit)) as u32 & 1;
            }
        }
        keys.sort_unstable();
        for column in self.iter_mut() {
            let sorted: Vec<_> = keys.iter().map(|&(_, point)| column[point]).collect();
            column.copy_from_slice(&sorted);
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.columns.iter().map(|(memory, start)| &memory[*start..][..self.len])
    }

    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [f64]> {
        self.columns.iter_mut().map(|(memory, start)| &mut memory[*start..][..self.len])
    }

    pub fn pointers(&self) -> Vec<*const f64> {
        self.iter().map(<[f64]>::as_ptr).collect()
    }

    pub fn pointers_mut(&mut self) -> Vec<*mut f64> {
        self.iter_mut().map(<[f64]>::as_mut_ptr).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spatial_order_keeps_the_points_and_brings_neighbours_together() {
        let [random, spatial] = [Order::Random, Order::Spatial].map(|order| {
            let points = Columns::points(&[[-1.0, 1.0], [4.0, 6.0]], 4096, order);
            let axes: Vec<_> = points.iter().collect();
            axes[0].iter().copied().zip(axes[1].iter().copied()).collect::<Vec<_>>()
        });
        let path = |points: &[(f64, f64)]| -> f64 {
            points.windows(2).map(|pair| (pair[0].0 - pair[1].0).hypot(pair[0].1 - pair[1].1)).sum()
        };
        assert!(path(&spatial) < path(&random) / 10.0);
        assert!(
            random.iter().all(|point| spatial.contains(point) && (4.0..6.0).contains(&point.1))
        );
    }
}
