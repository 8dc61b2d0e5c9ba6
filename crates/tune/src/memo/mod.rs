//! Memoisation, as a rewrite of the module. The function is wrapped so that its body runs only for the
//! points that miss a table:
//!
//! - A function of its arguments alone, with a profile, gets a table that is filled now and read by
//!   vector code ([`inline`]).
//! - Any other gets a table that fills while the kernel runs, and starts empty again whenever anything
//!   is bound anew ([`served`]).

mod inline;
mod layout;
mod profile;
mod served;

pub use profile::{Counter, Profile};

use crate::Result;
use crate::splice::{begin_like, inlined, splice, unchanged};
use layout::Layout;
use oribi_ir::{Bound, Builder, Callee, Elem, Func, Inst, Module, Op, Type, Value};
use oribi_runtime::Config;
use std::sync::Arc;

/// The most arguments and results together, which bounds a table's memory.
const MAX_WORDS: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub entries: usize,
    /// So many low bits of each argument are cleared first.
    pub dropped_bits: u32,
}

impl Default for Shape {
    fn default() -> Shape {
        Shape { entries: 1 << 16, dropped_bits: 0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Callable {
    /// By its number in the module.
    Source(usize),
    Host {
        slot: u32,
        arguments: usize,
    },
}

/// A function of the module that is ready to be wrapped.
pub struct Subject<'a> {
    module: &'a mut Module,
    function: usize,
    body: Func,
    shape: Shape,
}

impl<'a> Subject<'a> {
    /// The error continues a sentence about the function.
    pub fn new(
        module: &'a mut Module,
        entry: usize,
        callable: Callable,
        shape: Shape,
    ) -> Result<Self> {
        let function = match callable {
            Callable::Source(function) => function,
            Callable::Host { slot, arguments } => give_a_function(module, slot, arguments),
        };
        if !reaches(module, entry, function) {
            return Err(
                "the kernel never calls it, or its arguments and result are not all doubles"
                    .to_owned(),
            );
        }
        let body = inlined(module, function);
        if body.insts.iter().any(|inst| inst.op == Op::Binding && inst.ty == Type::ADDR) {
            return Err("it reads a host's array or a grid, which may change".to_owned());
        }
        if body.params.is_empty() || body.params.len() + body.outputs().len() > MAX_WORDS {
            return Err(format!("it needs arguments, and at most {MAX_WORDS} with its results"));
        }
        Ok(Subject { module, function, body, shape })
    }

    /// Remembers what comes, or with a profile just its most frequent arguments.
    pub fn memoise(mut self, profile: Option<&Profile>, config: &Config) -> Result<()> {
        let layout =
            profile.map(|it| Layout::new(it, self.body.params.len(), self.shape)).transpose()?;
        let stands_alone = self.body.callees.is_empty()
            && self.body.insts.iter().all(|inst| inst.op != Op::Binding);
        let wrapper = match layout {
            Some(layout) if stands_alone => inline::wrapper(&mut self, &layout, config)?,
            layout => served::wrapper(&mut self, layout),
        };
        self.module.funcs[self.function] = wrapper;
        Ok(())
    }

    /// Counts the calls, and changes no result.
    pub fn count(mut self) -> Arc<Counter> {
        let counter = Arc::new(Counter::default());
        let slot = self.add_slot(Bound::Service(counter.clone()));
        let (mut out, params) = begin_like(&self.body);
        out.call_service(slot, &params, 0);
        let results = splice(&mut out, &self.body, &params, unchanged);
        self.module.funcs[self.function] = out.finish(&results);
        counter
    }

    fn add_slot(&mut self, bound: Bound) -> u32 {
        self.module.bindings.push(bound);
        self.module.bindings.len() as u32 - 1
    }

    /// A builder for the wrapper, and the arguments without their low bits.
    fn begin(&self) -> (Builder, Vec<Value>) {
        let (mut out, mut args) = begin_like(&self.body);
        for arg in args.iter_mut().filter(|_| self.shape.dropped_bits > 0) {
            let bits = out.bitcast(Elem::I64, *arg);
            let kept =
                out.with_constant(Op::And, bits, oribi_memo::kept_bits(self.shape.dropped_bits));
            *arg = out.bitcast(Elem::F64, kept);
        }
        (out, args)
    }
}

/// Makes all calls of a host's function go through a new function of the module.
fn give_a_function(module: &mut Module, slot: u32, arguments: usize) -> usize {
    let (callee, number) = (Callee::Bound { slot, results: 1 }, module.funcs.len());
    for Func { insts, callees, .. } in &mut module.funcs {
        let is_call =
            |inst: &&mut Inst| inst.op == Op::Call && callees[inst.imm() as usize] == callee;
        for call in insts.iter_mut().filter(is_call) {
            *call = Inst::new(Op::Invoke, call.ty, &[]).with_imm(number as u32);
        }
    }
    let (mut out, params) =
        begin_like(&Func { params: vec![Type::F64; arguments], ..Func::default() });
    let results = out.call_service(slot, &params, 1);
    module.funcs.push(out.finish(&results));
    number
}

fn reaches(module: &Module, entry: usize, function: usize) -> bool {
    let (mut is_reached, mut unread) = (vec![false; module.funcs.len()], vec![entry]);
    while let Some(caller) = unread.pop() {
        if !std::mem::replace(&mut is_reached[caller], true) {
            let invokes = module.funcs[caller].insts.iter().filter(|inst| inst.op == Op::Invoke);
            unread.extend(invokes.map(|inst| inst.imm() as usize));
        }
    }
    is_reached[function]
}
