//! The cache's own accounts, and its values under pressure.

use crate::LookUp;
use crate::files::open;
use oribi_grid::Interpolation::Linear;
use oribi_grid::{Cache, Dialect, Grid, Outside};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

const SHAPE: [u32; 3] = [160, 128, 96];
const DATA_BYTES: u64 = 160 * 128 * 96 * 4;

fn look_up(grid: &Grid, cache: &Cache) -> LookUp {
    LookUp::with(grid, 0, Linear, Outside::Fault(0), Dialect::Oribi, cache)
}

/// Whether random points in a box from the origin on have the values that `write.py` gave them.
fn is_right(look_up: &LookUp, nodes: [u32; 3], points: usize, seed: u64) -> bool {
    let mut random = SmallRng::seed_from_u64(seed);
    (0..points).all(|_| {
        let [x, y, z] = nodes.map(|nodes| f64::from(random.random_range(0..2 * nodes - 1)) / 2.0);
        look_up.try_at(&[x, y, z]) == Ok(x + 200.0 * y + 30000.0 * z)
    })
}

#[test]
fn only_what_points_touch_is_read_in_large_reads_and_once() {
    for variable in ["plain", "deflated"] {
        let (grid, cache) = (open("large.nc", variable), Cache::new(Cache::DEFAULT_CAP));
        let (look_up, header) = (look_up(&grid, &cache), grid.traffic());
        assert_eq!(cache.bytes(), 0);
        assert!(header.bytes <= 128 << 10, "{header:?}");

        assert!(is_right(&look_up, [30, 30, 10], 500, 1));
        let corner = grid.traffic();
        assert!(is_right(&look_up, [30, 30, 10], 500, 2));
        assert_eq!(grid.traffic(), corner);

        assert!(is_right(&look_up, SHAPE, 8000, 3));
        let all = grid.traffic();
        assert!((corner.bytes - header.bytes) * 3 < all.bytes, "{variable}: {corner:?} of {all:?}");
        assert!(all.bytes < DATA_BYTES * 11 / 10 && all.reads < 50, "{variable}: {all:?}");
        drop(look_up);
        assert_eq!(cache.bytes(), 0);
    }
}

#[test]
fn look_ups_of_one_grid_share_its_blocks() {
    let (grid, cache) = (open("large.nc", "plain"), Cache::shared(123 << 20));
    let first = look_up(&grid, &cache);
    assert!(is_right(&first, [9; 3], 1, 1));
    let traffic = grid.traffic();
    assert!(is_right(&look_up(&grid.evened(), &Cache::shared(123 << 20)), [9; 3], 1, 1));
    assert_eq!(grid.traffic(), traffic);
}

#[test]
fn threads_get_right_values_within_any_cap() {
    let cases = [
        ("plain", 0, 20),
        ("plain", 1 << 20, 100),
        ("plain", 6 << 20, 250),
        ("deflated", 4 << 20, 25),
    ];
    for (variable, cap, points) in cases {
        let cache = Cache::new(cap);
        let look_up = &look_up(&open("large.nc", variable), &cache);
        std::thread::scope(|scope| {
            for seed in 0..4 {
                scope.spawn(move || assert!(is_right(look_up, SHAPE, points, seed)));
            }
        });
        assert!(cache.peak_bytes() <= cap + (300 << 10), "{} in {cap}", cache.peak_bytes());
        assert!(cache.peak_bytes() > cap / 2);
    }
}

#[test]
fn a_child_forked_amid_misses_goes_on() {
    let (look_up, is_over) =
        (look_up(&open("large.nc", "plain"), &Cache::new(1 << 20)), AtomicBool::new(false));
    let statuses = std::thread::scope(|scope| {
        scope.spawn(|| {
            (0..)
                .take_while(|_| !is_over.load(Relaxed))
                .all(|seed| is_right(&look_up, SHAPE, 5, seed))
        });
        let statuses = [1, 2, 3, 4, 5, 6].map(|seed| {
            let mut status = -1;
            // SAFETY: the child only looks up and exits, and the alarm ends it if it hangs.
            unsafe {
                let child = libc::fork();
                if child == 0 {
                    libc::alarm(60);
                    libc::_exit((!is_right(&look_up, SHAPE, 60, seed)).into());
                }
                libc::waitpid(child, &mut status, 0);
            }
            status
        });
        is_over.store(true, Relaxed);
        statuses
    });
    assert_eq!(statuses, [0; 6]);
}

#[test]
fn a_compact_region_is_not_held_twice() {
    let (grid, cache) = (open("larger.nc", "plain"), Cache::new(Cache::DEFAULT_CAP));
    let (look_up, data_bytes) = (look_up(&grid, &cache), 5 * DATA_BYTES);
    // These points touch most blocks, but leave a few of every piece.
    assert!(is_right(&look_up, [160, 128, 5 * 96], 6000, 1));
    let (held, read) = (cache.peak_bytes() as u64, grid.traffic().bytes);
    assert!(held < data_bytes * 5 / 4 + (20 << 20), "{held}");
    assert!(read < data_bytes * 3 / 2, "{read}");
}
