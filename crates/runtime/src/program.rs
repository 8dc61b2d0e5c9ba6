//! One function, compiled for one target.

use crate::batch::{Batch, Few};
use crate::entry::{BatchEntry, ScalarEntry};
use crate::{Error, Input, Isa, MathMode, Output, with_default_fp};
use once_cell::race::OnceBox;
use oribi_ir::Module;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// Nothing stands for the best one that this processor runs.
    pub isa: Option<Isa>,
    pub math: MathMode,
    /// Zero stands for all cores.
    pub threads: usize,
}

impl Default for Config {
    fn default() -> Config {
        Config { isa: None, math: MathMode::Strict, threads: 1 }
    }
}

/// Clones share their code. Each entry is generated when it is first needed; threads that race for
/// one each generate it, and all but one drop theirs.
#[derive(Clone)]
pub struct Program(Arc<Entries>);

struct Entries {
    batch: Batch,
    scalar: OnceBox<ScalarEntry>,
    wants_interpreter: bool,
    outputs: usize,
}

impl Program {
    pub fn new(module: &Module, function: usize, config: &Config) -> Result<Program, Error> {
        let isa = config.isa.unwrap_or_else(Isa::native);
        if !isa.runs_here() {
            return Err(Error::UnsupportedIsa(isa));
        }
        let threads = match config.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        let func = with_default_fp(|| oribi_opt::optimise(module, function, config.math));
        Ok(Program(Arc::new(Entries {
            outputs: func.outputs().len(),
            batch: Batch::new(Arc::new(func), isa, threads),
            scalar: OnceBox::new(),
            wants_interpreter: config.isa == Some(Isa::Interp),
        })))
    }

    /// What really runs a batch.
    pub fn isa(&self) -> Isa {
        match self.0.batch.masked() {
            BatchEntry::Native(..) => self.0.batch.isa,
            BatchEntry::Interpreted(..) => Isa::Interp,
        }
    }

    /// Why the interpreter runs, where it was not asked for.
    pub fn fallback(&self) -> Option<&'static str> {
        match self.0.batch.masked() {
            BatchEntry::Interpreted(_, reason) if !self.0.wants_interpreter => Some(reason),
            _ => None,
        }
    }

    /// Generates now the entries that large batches use, which would otherwise wait until they pay.
    pub fn prepare(&self) {
        self.0.batch.prepare();
    }

    /// Computes `points` points. The result is as if all inputs were read before any output is written.
    ///
    /// # Safety
    /// Every array must be valid for `points` elements, and no other thread may write to any of them
    /// or read an output meanwhile.
    #[inline]
    pub unsafe fn run(
        &self,
        points: usize,
        inputs: &[*const f64],
        outputs: &[*mut f64],
    ) -> Result<(), Error> {
        self.check_counts(inputs.len(), outputs.len());
        // SAFETY: the caller's promise.
        unsafe { self.0.batch.run(points, inputs, outputs) }
    }

    /// As [`Program::run`], for arrays of any layout.
    ///
    /// # Safety
    /// As for [`Program::run`].
    pub unsafe fn run_strided(
        &self,
        points: usize,
        inputs: &[Input],
        outputs: &[Output],
    ) -> Result<(), Error> {
        self.check_counts(inputs.len(), outputs.len());
        // SAFETY: the caller's promise.
        unsafe { self.0.batch.run_strided(points, inputs, outputs) }
    }

    /// A batch of one point.
    pub fn call(&self, params: &[f64], results: &mut [f64]) -> Result<(), Error> {
        let inputs: Few<_> = params.iter().map(std::ptr::from_ref).collect();
        let outputs: Few<_> = results.iter_mut().map(std::ptr::from_mut).collect();
        // SAFETY: each pointer is to one element, borrowed for this call.
        unsafe { self.run(1, &inputs, &outputs) }
    }

    /// A C function of one `double` for each parameter, valid as long as any clone of the program.
    pub fn scalar(&self) -> Result<unsafe extern "C" fn(), Error> {
        let Batch { func, isa, .. } = &self.0.batch;
        Ok(self.0.scalar.get_or_try_init(|| ScalarEntry::new(func, *isa).map(Box::new))?.pointer())
    }

    #[inline]
    fn check_counts(&self, inputs: usize, outputs: usize) {
        let expected = (self.0.batch.func.params.len(), self.0.outputs);
        assert_eq!((inputs, outputs), expected, "one array for each parameter and each output");
    }
}
