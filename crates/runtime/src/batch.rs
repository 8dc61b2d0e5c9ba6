//! Runs the batch entries of one function over dense arrays.
//!
//! The first call compiles only the masked entry. The interleaved ones are faster but take several
//! times as long to compile, so they wait until enough points have come to pay for them. All give the
//! same bits.

use crate::bindings::Bindings;
use crate::entry::BatchEntry;
use crate::outcome::{Lists, Outcome};
use crate::{Config, Error, Input, Isa, Output, threads, with_default_fp};
use once_cell::race::OnceBox;
use oribi_ir::{Callee, Func, Op};
use oribi_opt::{Settings, Traversal};
use smallvec::SmallVec;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The points after which the interleaved entry is compiled.
const WARM_POINTS: usize = 32768;
/// Shorter calls go to the masked entry at once.
const SHORT_POINTS: usize = 16;
/// From this many points on, aligning the stores is worth one more call.
const ALIGNED_POINTS: usize = 1024;
/// Arrays this large in all would not stay in the last cache anyway.
const STREAMING_BYTES: usize = 64 << 20;

pub type Few<T> = SmallVec<[T; 16]>;

pub struct Batch {
    pub optimised: Func,
    pub settings: Settings,
    pub isa: Isa,
    pub outputs: usize,
    pub threads: usize,
    /// Whether the function can report anything or call a service.
    pub needs_status: bool,
    interleave: Option<u8>,
    points_seen: AtomicUsize,
    lowered: OnceBox<Func>,
    masked: OnceBox<BatchEntry>,
    /// These two are `None` where machine code could not be had.
    whole: OnceBox<Option<BatchEntry>>,
    streaming: OnceBox<Option<BatchEntry>>,
}

impl Batch {
    pub fn new(optimised: Func, isa: Isa, config: &Config) -> Batch {
        let reports = |op, imm| matches!(op, Op::Fault | Op::Abort) || op == Op::Loop && imm != 0;
        let (lowered, masked, whole, streaming) = Default::default();
        Batch {
            settings: config.settings(isa),
            isa,
            outputs: optimised.outputs().len(),
            threads: match config.threads {
                0 => std::thread::available_parallelism().map_or(1, usize::from),
                threads => threads,
            },
            needs_status: optimised.insts.iter().any(|inst| reports(inst.op, inst.imm()))
                || optimised.callees.iter().any(|callee| matches!(callee, Callee::Bound { .. })),
            optimised,
            interleave: config.interleave,
            points_seen: AtomicUsize::new(0),
            lowered,
            masked,
            whole,
            streaming,
        }
    }

    fn lowered(&self) -> &Func {
        let lower = || oribi_opt::lower_for_batch(self.optimised.clone(), &self.settings);
        self.lowered.get_or_init(|| Box::new(with_default_fp(lower)))
    }

    #[inline]
    pub fn masked(&self) -> &BatchEntry {
        self.masked.get_or_init(|| Box::new(BatchEntry::masked(self.lowered(), self.isa)))
    }

    pub fn prepare(&self) {
        self.masked();
        self.interleaved(WARM_POINTS, Traversal::Whole);
    }

    /// The entry for the bulk of a call on this many points, if there is one yet.
    fn interleaved(&self, points: usize, traversal: Traversal) -> Option<&BatchEntry> {
        let entry = if traversal == Traversal::Streaming { &self.streaming } else { &self.whole };
        if entry.get().is_none()
            && self.points_seen.fetch_add(points, Ordering::Relaxed) + points < WARM_POINTS
        {
            return None;
        }
        let compile =
            || BatchEntry::native(self.lowered(), self.isa, traversal, self.interleave).ok();
        entry.get_or_init(|| Box::new(compile())).as_ref()
    }

    /// # Safety
    /// Every array must be valid for `points` elements.
    #[inline]
    pub unsafe fn run(
        &self,
        bindings: &Bindings,
        points: usize,
        inputs: &[*const f64],
        outputs: &[*mut f64],
    ) -> Result<(), Error> {
        let overlap = |input: &*const f64, output: &*mut f64| {
            (1..8 * points).contains(&input.addr().abs_diff(output.addr()))
        };
        // A single point is read whole before it is written, however the arrays overlap.
        if points > 1
            && inputs.iter().any(|input| outputs.iter().any(|output| overlap(input, output)))
        {
            let inputs: Few<_> = inputs.iter().map(|input| Input::dense(input.cast())).collect();
            let outputs: Few<_> =
                outputs.iter().map(|output| Output::dense(output.cast())).collect();
            // SAFETY: the caller's promise.
            return unsafe { self.run_strided(bindings, points, &inputs, &outputs) };
        }
        let outcome = Outcome::new(bindings, self.needs_status);
        // SAFETY: the caller's promise.
        unsafe { self.run_dense(&outcome, 0..points, inputs, outputs, self.threads) };
        outcome.finish()
    }

    /// # Safety
    /// The arrays must hold `points`, starting with the first of them. An input and an output must
    /// either coincide or lie apart.
    #[inline]
    pub unsafe fn run_dense(
        &self,
        outcome: &Outcome,
        points: std::ops::Range<usize>,
        inputs: &[*const f64],
        outputs: &[*mut f64],
        threads: usize,
    ) {
        let (lists, points) = (Lists::new(inputs, outputs, points.start), points.len());
        if points < SHORT_POINTS {
            // SAFETY: the caller's promise.
            return unsafe { outcome.run(self.masked(), lists, 0..points) };
        }
        let traversal = if should_stream(points, inputs, outputs) {
            Traversal::Streaming
        } else {
            Traversal::Whole
        };
        let bulk = self.interleaved(points, traversal);
        let first_output = outputs[0].addr();
        threads::share_out(points, threads, |share| {
            let mut whole = share.start..share.start;
            if let Some(BatchEntry { shape, .. }) = bulk {
                if share.len() >= ALIGNED_POINTS || traversal == Traversal::Streaming {
                    let to_boundary =
                        (first_output / 8 + share.start).wrapping_neg() % usize::from(shape.lanes);
                    whole.start = share.end.min(share.start + to_boundary);
                }
                whole.end = share.end - (share.end - whole.start) % shape.points();
            }
            let (head, tail) = (share.start..whole.start, whole.end..share.end);
            for (entry, part) in [(None, head), (bulk, whole), (None, tail)] {
                if !part.is_empty() {
                    // SAFETY: the caller's promise. The bulk is whole turns, aligned if they are streamed.
                    unsafe { outcome.run(entry.unwrap_or_else(|| self.masked()), lists, part) };
                }
            }
        });
    }
}

/// Streaming needs all outputs aligned alike, and wastes the read of an array that is written in place.
fn should_stream(points: usize, inputs: &[*const f64], outputs: &[*mut f64]) -> bool {
    const LINE_BYTES: usize = 64;
    let first = outputs[0].addr();
    8 * points * (inputs.len() + outputs.len()) >= STREAMING_BYTES
        && first.is_multiple_of(8)
        && outputs.iter().all(|output| output.addr() % LINE_BYTES == first % LINE_BYTES)
        && outputs.iter().all(|output| !inputs.contains(&output.cast_const()))
}
