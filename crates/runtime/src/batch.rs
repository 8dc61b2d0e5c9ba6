//! Runs the batch entries of one function over the host's arrays.
//!
//! The first call compiles only the masked entry. The interleaved ones are faster but take several
//! times as long to compile, so they wait until enough points have come to pay for them. All give the
//! same bits.

use crate::entry::BatchEntry;
use crate::{Error, Input, Isa, Output, threads, with_default_fp};
use once_cell::race::OnceBox;
use oribi_ir::Func;
use oribi_opt::Traversal;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The points after which the interleaved entry is compiled.
const WARM_POINTS: usize = 32768;
/// Shorter calls go to the masked entry at once.
const SHORT_POINTS: usize = 16;
/// From this many points on, aligning the stores is worth one more call.
const ALIGNED_POINTS: usize = 1024;
/// Arrays this large in all would not stay in the last cache anyway.
const STREAMING_BYTES: usize = 64 << 20;
/// The points that are gathered at once from arrays that generated code cannot use as they are.
const BLOCK_POINTS: usize = 384;

pub type Few<T> = SmallVec<[T; 16]>;

pub struct Batch {
    pub func: Arc<Func>,
    pub isa: Isa,
    threads: usize,
    points_seen: AtomicUsize,
    masked: OnceBox<BatchEntry>,
    /// These two are `None` where machine code could not be had.
    whole: OnceBox<Option<BatchEntry>>,
    streaming: OnceBox<Option<BatchEntry>>,
}

/// The addresses of the lists of input and of output pointers.
#[derive(Clone, Copy)]
struct Lists(usize, usize);

impl Lists {
    fn new(inputs: &[*const f64], outputs: &[*mut f64]) -> Lists {
        inputs.iter().for_each(|pointer| _ = pointer.expose_provenance());
        outputs.iter().for_each(|pointer| _ = pointer.expose_provenance());
        Lists(inputs.as_ptr().expose_provenance(), outputs.as_ptr().expose_provenance())
    }

    #[inline]
    unsafe fn run(self, entry: &BatchEntry, points: Range<usize>) {
        if !points.is_empty() {
            // SAFETY: the caller vouches for the arrays.
            unsafe { entry.call([8 * points.start, 8 * points.end, self.0, self.1, 0, 0]) }
        }
    }
}

impl Batch {
    pub fn new(func: Arc<Func>, isa: Isa, threads: usize) -> Batch {
        let (masked, whole, streaming) = Default::default();
        Batch { func, isa, threads, points_seen: AtomicUsize::new(0), masked, whole, streaming }
    }

    #[inline]
    pub fn masked(&self) -> &BatchEntry {
        self.masked.get_or_init(|| Box::new(BatchEntry::masked(&self.func, self.isa)))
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
        entry
            .get_or_init(|| Box::new(BatchEntry::native(&self.func, self.isa, traversal).ok()))
            .as_ref()
    }

    /// # Safety
    /// Every array must be valid for `points` elements.
    #[inline]
    pub unsafe fn run(
        &self,
        points: usize,
        inputs: &[*const f64],
        outputs: &[*mut f64],
    ) -> Result<(), Error> {
        // A single point is read whole before it is written, however the arrays overlap.
        let near = |input: &*const f64, output: &*mut f64| {
            (1..8 * points).contains(&input.addr().abs_diff(output.addr()))
        };
        // SAFETY: the caller's promise.
        unsafe {
            if points > 1
                && inputs.iter().any(|input| outputs.iter().any(|output| near(input, output)))
            {
                let inputs: Few<_> =
                    inputs.iter().map(|input| Input::dense(input.cast())).collect();
                let outputs: Few<_> =
                    outputs.iter().map(|output| Output::dense(output.cast())).collect();
                return self.run_strided(points, &inputs, &outputs);
            }
            self.run_dense(points, inputs, outputs, self.threads);
        }
        Ok(())
    }

    /// As `run`, where an input and an output either coincide or lie apart.
    #[inline]
    unsafe fn run_dense(
        &self,
        points: usize,
        inputs: &[*const f64],
        outputs: &[*mut f64],
        threads: usize,
    ) {
        let lists = Lists::new(inputs, outputs);
        if points < SHORT_POINTS {
            // SAFETY: the caller's promise.
            return unsafe { lists.run(self.masked(), 0..points) };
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
            if let Some(entry @ BatchEntry::Native(_, shape)) = bulk {
                if share.len() >= ALIGNED_POINTS || traversal == Traversal::Streaming {
                    let to_boundary =
                        (first_output / 8 + share.start).wrapping_neg() % usize::from(shape.lanes);
                    whole.start = share.end.min(share.start + to_boundary);
                }
                whole.end = share.end - (share.end - whole.start) % shape.points();
                // SAFETY: a multiple of the shape's points, aligned if they are streamed.
                unsafe { lists.run(entry, whole.clone()) };
            }
            for rest in [share.start..whole.start, whole.end..share.end] {
                if !rest.is_empty() {
                    // SAFETY: the caller's promise.
                    unsafe { lists.run(self.masked(), rest) };
                }
            }
        });
    }

    /// # Safety
    /// Every array must be valid for `points` elements.
    pub unsafe fn run_strided(
        &self,
        points: usize,
        inputs: &[Input],
        outputs: &[Output],
    ) -> Result<(), Error> {
        if points == 0 {
            return Ok(());
        }
        let mut inputs: Few<Input> = inputs.into();
        let mut copies: Vec<Vec<f64>> = Vec::new();
        for input in &mut inputs {
            if points > 1 && outputs.iter().any(|output| input.is_spoilt_by(output, points)) {
                let mut copy = Vec::new();
                copy.try_reserve_exact(points).map_err(|_| Error::OutOfMemory)?;
                // SAFETY: the caller's promise.
                let read = |point| unsafe { input.read(point) };
                with_default_fp(|| copy.extend((0..points).map(read)));
                *input = Input::dense(copy.as_ptr().cast());
                copies.push(copy);
            }
        }
        if inputs.iter().all(Input::is_dense) && outputs.iter().all(Output::is_dense) {
            let inputs: Few<_> = inputs.iter().map(|input| input.pointer.cast()).collect();
            let outputs: Few<_> = outputs.iter().map(|output| output.pointer.cast()).collect();
            // SAFETY: the caller's promise, and no harmful overlap is left.
            unsafe { self.run_dense(points, &inputs, &outputs, self.threads) };
        } else {
            let inputs = &inputs[..];
            threads::share_out(points, self.threads, |share| {
                // SAFETY: as above.
                with_default_fp(|| unsafe { self.run_blocks(share, inputs, outputs) })
            });
        }
        Ok(())
    }

    /// Takes the arrays that are not dense through a buffer, a block of points at a time.
    unsafe fn run_blocks(&self, share: Range<usize>, inputs: &[Input], outputs: &[Output]) {
        let block = BLOCK_POINTS.min(share.len());
        let mut buffer =
            SmallVec::<[f64; 64]>::from_elem(0.0, block * (inputs.len() + outputs.len()));
        let (input_rows, output_rows) = buffer.split_at_mut(block * inputs.len());
        for first in share.clone().step_by(block) {
            let points = first..share.end.min(first + block);
            let gather = |(input, row): (&Input, &mut [f64])| {
                if input.is_dense() {
                    return input.at(first).cast();
                }
                // A broadcast value stays in its row from the first block on.
                if input.stride != 0 || first == share.start {
                    for (cell, point) in row.iter_mut().zip(points.clone()) {
                        // SAFETY: the caller's promise.
                        *cell = unsafe { input.read(point) };
                    }
                }
                row.as_ptr()
            };
            let sources: Few<_> =
                inputs.iter().zip(input_rows.chunks_mut(block)).map(gather).collect();
            let target = |(output, row): (&Output, &mut [f64])| {
                if output.is_dense() { output.at(first).cast() } else { row.as_mut_ptr() }
            };
            let targets: Few<_> =
                outputs.iter().zip(output_rows.chunks_mut(block)).map(target).collect();
            // SAFETY: each pointer is to a row of the buffer, or to the caller's array.
            unsafe { self.run_dense(points.len(), &sources, &targets, 1) };
            for (output, row) in outputs
                .iter()
                .zip(output_rows.chunks(block))
                .filter(|(output, _)| !output.is_dense())
            {
                // SAFETY: the caller's promise.
                points
                    .clone()
                    .zip(row)
                    .for_each(|(point, &value)| unsafe { output.write(point, value) });
            }
        }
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
