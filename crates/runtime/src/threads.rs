//! Spreads a range of points over a pool of threads, which starts when it is first needed.

use once_cell::race::OnceBox;
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Fewer points than this are not worth waking a thread for.
const LEAST_SHARE: usize = 4096;
/// Shares stay small enough that a slow core holds nobody up for long.
const LARGEST_SHARE: usize = 65536;

/// A list of the pools so far, which all kernels share and which last as long as the process.
struct Pools {
    /// A child of `fork` inherits pools without their threads.
    process: u32,
    workers: usize,
    /// Nothing if the system refused the threads.
    pool: Option<ThreadPool>,
    next: OnceBox<Pools>,
}

fn pool(workers: usize) -> Option<&'static ThreadPool> {
    static FIRST: OnceBox<Pools> = OnceBox::new();
    let process = std::process::id();
    let mut link = &FIRST;
    loop {
        let known = link.get_or_init(|| {
            let builder =
                ThreadPoolBuilder::new().num_threads(workers).thread_name(|n| format!("oribi-{n}"));
            Box::new(Pools { process, workers, pool: builder.build().ok(), next: OnceBox::new() })
        });
        if (known.process, known.workers) == (process, workers) {
            return known.pool.as_ref();
        }
        link = &known.next;
    }
}

/// Calls `work` on disjoint ranges that cover `0..points`, on up to `threads` threads, this one included.
#[inline]
pub fn share_out(points: usize, threads: usize, work: impl Fn(Range<usize>) + Sync) {
    let Some(pool) =
        (threads > 1 && points >= 2 * LEAST_SHARE).then(|| pool(threads - 1)).flatten()
    else {
        return work(0..points);
    };
    let share =
        (points / threads / 8).clamp(LEAST_SHARE, LARGEST_SHARE).next_multiple_of(LEAST_SHARE);
    let next = AtomicUsize::new(0);
    let take_shares = || {
        let starts = std::iter::repeat_with(|| next.fetch_add(share, Ordering::Relaxed));
        starts
            .take_while(|&start| start < points)
            .for_each(|start| work(start..points.min(start + share)));
    };
    pool.in_place_scope(|scope| {
        (1..threads.min(points / share)).for_each(|_| scope.spawn(|_| take_shares()));
        take_shares();
    });
}
