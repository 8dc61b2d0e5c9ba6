//! Runs a batch over arrays that generated code cannot use as they are.

use crate::batch::{Batch, Few};
use crate::bindings::Bindings;
use crate::outcome::Outcome;
use crate::{Error, Input, Output, threads, with_default_fp};
use smallvec::SmallVec;
use std::ops::Range;

/// The points that go through the buffer at once: a multiple of every usual turn.
const BLOCK_POINTS: usize = 384;

impl Batch {
    /// # Safety
    /// Every array must be valid for `points` elements.
    pub unsafe fn run_strided(
        &self,
        bindings: &Bindings,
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
        let outcome = Outcome::new(bindings, self.needs_status);
        if inputs.iter().all(Input::is_dense) && outputs.iter().all(Output::is_dense) {
            let inputs: Few<_> = inputs.iter().map(|input| input.pointer.cast()).collect();
            let outputs: Few<_> = outputs.iter().map(|output| output.pointer.cast()).collect();
            // SAFETY: the caller's promise, and no harmful overlap is left.
            unsafe { self.run_dense(&outcome, 0..points, &inputs, &outputs, self.threads) };
        } else {
            let inputs = &inputs[..];
            threads::share_out(points, self.threads, |share| {
                // SAFETY: as above.
                with_default_fp(|| unsafe { self.run_blocks(&outcome, share, inputs, outputs) })
            });
        }
        outcome.finish()
    }

    /// Takes the arrays that are not dense through a buffer, a block of points at a time.
    unsafe fn run_blocks(
        &self,
        outcome: &Outcome,
        share: Range<usize>,
        inputs: &[Input],
        outputs: &[Output],
    ) {
        let block = BLOCK_POINTS.min(share.len());
        let mut buffer =
            SmallVec::<[f64; 64]>::from_elem(f64::NAN, block * (inputs.len() + outputs.len()));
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
            unsafe { self.run_dense(outcome, points.clone(), &sources, &targets, 1) };
            if outcome.has_ended() {
                return;
            }
            let buffered = outputs
                .iter()
                .zip(output_rows.chunks(block))
                .filter(|(output, _)| !output.is_dense());
            for (output, row) in buffered {
                for (point, &value) in points.clone().zip(row) {
                    // SAFETY: the caller's promise.
                    unsafe { output.write(point, value) };
                }
            }
        }
    }
}
