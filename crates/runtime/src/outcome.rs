//! Enters generated code on behalf of one call, and gathers what it reports from all threads.

use crate::bindings::{self, Bindings};
use crate::entry::BatchEntry;
use crate::{Error, fp};
use oribi_opt::abi::{FAULT_BITS, MAX_LANES, NO_REPORT, Status};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// The addresses of the lists of input and of output pointers.
#[derive(Clone, Copy)]
pub struct Lists {
    inputs: usize,
    outputs: usize,
    /// The number, in the caller's arrays, of the point that the pointers start at.
    first_point: usize,
}

impl Lists {
    #[inline]
    pub fn new(inputs: &[*const f64], outputs: &[*mut f64], first_point: usize) -> Lists {
        inputs.iter().for_each(|pointer| _ = pointer.expose_provenance());
        outputs.iter().for_each(|pointer| _ = pointer.expose_provenance());
        Lists {
            inputs: inputs.as_ptr().expose_provenance(),
            outputs: outputs.as_ptr().expose_provenance(),
            first_point,
        }
    }
}

pub struct Outcome<'a> {
    bindings: &'a Bindings,
    /// The caller's floating-point state, if the function can report anything or call a service.
    host_fp: Option<u64>,
    has_ended: AtomicBool,
    /// The error to give, and its rank: what ended the call comes first, and then the earliest point.
    worst: Mutex<Option<((bool, usize), Error)>>,
}

/// A [`Status`] and what [`serve`] needs besides.
#[repr(C)]
struct Visit<'a> {
    status: Status,
    outcome: &'a Outcome<'a>,
}

impl<'a> Outcome<'a> {
    #[inline]
    pub fn new(bindings: &'a Bindings, needs_status: bool) -> Self {
        let host_fp = needs_status.then(fp::current);
        Outcome { bindings, host_fp, has_ended: AtomicBool::new(false), worst: Mutex::new(None) }
    }

    #[inline]
    pub fn finish(self) -> Result<(), Error> {
        let worst = self.worst.into_inner().unwrap_or_else(PoisonError::into_inner);
        worst.map_or(Ok(()), |(_, error)| Err(error))
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::Relaxed)
    }

    /// # Safety
    /// The arrays must be valid over `points`, which must suit the entry's traversal.
    #[inline]
    pub unsafe fn run(&self, entry: &BatchEntry, lists: Lists, points: Range<usize>) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.host_fp {
                None => self.enter(entry, lists, points, 0),
                Some(_) => self.run_with_status(entry, lists, points),
            }
        }
    }

    #[inline]
    unsafe fn enter(&self, entry: &BatchEntry, lists: Lists, points: Range<usize>, status: usize) {
        let words = self.bindings.words.as_ptr().expose_provenance();
        // SAFETY: the caller's promise.
        unsafe {
            entry.call([
                8 * points.start,
                8 * points.end,
                lists.inputs,
                lists.outputs,
                words,
                status,
            ])
        }
    }

    unsafe fn run_with_status(&self, entry: &BatchEntry, lists: Lists, points: Range<usize>) {
        let status =
            Status { faults: [NO_REPORT; MAX_LANES], aborts: [NO_REPORT; MAX_LANES], serve };
        let mut visit = Visit { status, outcome: self };
        let turn = entry.shape.points();
        let step =
            self.bindings.bracketed_points.map_or(usize::MAX, |most| (most / turn).max(1) * turn);
        for first in points.clone().step_by(step).take_while(|_| !self.has_ended()) {
            let (part, status) = (
                first..points.end.min(first.saturating_add(step)),
                (&raw mut visit).expose_provenance(),
            );
            // SAFETY: the caller's promise, and whole turns of what suited the entry.
            self.bindings
                .bracket(&mut || unsafe { self.enter(entry, lists, part.clone(), status) });
            self.note_reports(&visit.status.aborts, lists, true);
        }
        self.note_reports(&visit.status.faults, lists, false);
    }

    fn note_reports(&self, reports: &[i64], lists: Lists, ends_call: bool) {
        if let Some(&first) = reports.iter().filter(|&&report| report != NO_REPORT).min() {
            let (point, number) =
                (lists.first_point + (first >> FAULT_BITS) as usize, first % (1 << FAULT_BITS));
            self.note(Error::Fault { number: number as u32, point }, ends_call, point);
        }
    }

    fn note(&self, error: Error, ends_call: bool, point: usize) {
        self.has_ended.fetch_or(ends_call, Ordering::Relaxed);
        let rank = (!ends_call, point);
        let mut worst = self.worst.lock().unwrap_or_else(PoisonError::into_inner);
        if worst.as_ref().is_none_or(|(known, _)| rank < *known) {
            *worst = Some((rank, error));
        }
    }
}

unsafe extern "C" fn serve(
    visit: usize,
    slot: usize,
    rows: *mut u64,
    points: usize,
    results: usize,
    args: usize,
) -> usize {
    // SAFETY: generated code passes on the status that `run_with_status` gave it, and its own rows.
    let (outcome, rows) = unsafe {
        (
            (*std::ptr::with_exposed_provenance::<Visit>(visit)).outcome,
            bindings::rows(rows, points, results, args),
        )
    };
    let served =
        outcome.bindings.serve(slot, rows, points, results, outcome.host_fp.unwrap_or(fp::DEFAULT));
    served.map_err(|message| outcome.note(Error::Service(message), true, 0)).is_err().into()
}
