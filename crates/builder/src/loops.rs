//! Counted loops, and the vectors that they carry from round to round.
//!
//! The test stands at the end of the body, so that only the new values outlast a round, and each can
//! overwrite its old one. A loop that may have no rounds therefore lies inside a conditional.

use crate::builder::{Checked, Held, POINTERS, require};
use crate::memory::MAX_ELEMENTS;
use crate::{Builder, Index, Vector};
use oribi_ir::{Hint, Op, Type, Value};

const MAX_DEPTH: usize = 64;

/// What an [`Index`] names. Neither bound is negative.
#[derive(Clone, Copy)]
pub struct Bounded {
    pub value: Value,
    pub least: i64,
    pub most: i64,
}

pub struct OpenLoop {
    /// The first carry. Those of the vectors' parts follow it.
    counter: Value,
    end: Value,
    carried: Vec<Held>,
    /// The parts as they were before a loop that may have no rounds.
    unchanged: Option<Vec<Value>>,
    outer_body: u32,
    never_runs: bool,
}

impl Builder {
    /// A loop of `count` rounds. `body` is called once, with the counter and with the vectors that
    /// are `carried` from round to round, and replaces those by their next values. After the loop
    /// they hold their last ones. Nothing else that the body makes outlasts it.
    pub fn repeat(
        &mut self,
        count: usize,
        carried: &mut [Vector],
        body: impl FnOnce(&mut Builder, Index, &mut [Vector]),
    ) {
        let (from, to) = (self.fixed_index(0), self.fixed_index(count));
        self.repeat_between(from, to, carried, body);
    }

    /// As [`Builder::repeat`], with a counter from `from` up to but not including `to`.
    pub fn repeat_between(
        &mut self,
        from: Index,
        to: Index,
        carried: &mut [Vector],
        body: impl FnOnce(&mut Builder, Index, &mut [Vector]),
    ) {
        let counter = self.begin_loop(from, to, carried);
        body(self, counter, carried);
        self.end_loop(carried);
    }

    /// An index that is known now.
    pub fn fixed_index(&mut self, index: usize) -> Index {
        self.step("fixed_index", |b| {
            require!(index as i128 <= MAX_ELEMENTS, "no index is as large as {index}");
            let value = b.ir.constant(Type::ADDR, index as u64);
            Ok(b.name_index(Bounded { value, least: index as i64, most: index as i64 }))
        })
    }

    #[doc(hidden)]
    pub fn begin_loop(&mut self, from: Index, to: Index, carried: &mut [Vector]) -> Index {
        self.step("repeat", |b| {
            require!(b.loops.len() < MAX_DEPTH, "loops nest at most {MAX_DEPTH} deep");
            let (from, to) = (b.bounded(from)?, b.bounded(to)?);
            let mut held: Vec<Held> =
                carried.iter().map(|&vector| b.held(vector)).collect::<Checked<_>>()?;
            let before = b.all_parts(&held);
            let may_skip = from.most >= to.least;
            if may_skip {
                let has_rounds = b.ir.op(Op::Lt, &[from.value, to.value]);
                b.ir.begin_if(has_rounds, Hint::None);
            }

            let mut initial = before.iter().copied();
            b.ir.op(Op::Loop, &[]);
            let counter = b.ir.op(Op::Carry, &[from.value]);
            for held in &mut held {
                *held = b.assemble(held.elem, held.len, |b, _, _| {
                    b.ir.op(Op::Carry, &[initial.next().expect("a carry for each part")])
                });
            }

            let outer_body = std::mem::replace(&mut b.body, b.is_open.len() as u32);
            b.is_open.push(true);
            b.name_all(&held, carried);
            let never_runs = b.never_runs() || to.most <= from.least;
            let (end, unchanged) = (to.value, may_skip.then_some(before));
            b.loops.push(OpenLoop {
                counter,
                end,
                carried: held,
                unchanged,
                outer_body,
                never_runs,
            });
            let most = from.least.max(to.most - 1);
            Ok(b.name_index(Bounded { value: counter, least: from.least, most }))
        })
    }

    #[doc(hidden)]
    pub fn end_loop(&mut self, carried: &mut [Vector]) {
        self.step("end of a loop", |b| {
            let open = b.loops.pop().ok_or("no loop is open")?;
            let (began, ends) = (open.carried.len(), carried.len());
            require!(began == ends, "the loop began with {began} vectors, and ends with {ends}");
            let mut next: Vec<Held> =
                carried.iter().map(|&vector| b.held(vector)).collect::<Checked<_>>()?;
            for (number, (old, new)) in open.carried.iter().zip(&next).enumerate() {
                require!(
                    (old.elem, old.len) == (new.elem, new.len),
                    "carried vector {number} began as {} of {}, and ends as {} of {}",
                    old.len,
                    old.elem,
                    new.len,
                    new.elem
                );
            }

            let (parts, count) = (b.all_parts(&next), b.ir.with_constant(Op::Add, open.counter, 1));
            let goes_on = b.ir.op(Op::Lt, &[count, open.end]);
            b.ir.op(Op::While, &[goes_on]);
            for (carry, &next) in (open.counter.0..).zip([count].iter().chain(&parts)) {
                b.ir.op(Op::Next, &[Value(carry), next]);
            }
            b.ir.op(Op::Repeat, &[]);
            if let Some(unchanged) = open.unchanged {
                b.ir.op(Op::Else, &[]);
                b.ir.op(Op::End, &[]);
                let mut pairs = parts.into_iter().zip(unchanged);
                for held in &mut next {
                    *held = b.assemble(held.elem, held.len, |b, _, _| {
                        let (last, first) = pairs.next().expect("a pair for each part");
                        b.ir.op(Op::Phi, &[last, first])
                    });
                }
            }
            b.is_open[std::mem::replace(&mut b.body, open.outer_body) as usize] = false;
            (b.splats, b.literals) = (Default::default(), [POINTERS; _]);
            b.name_all(&next, carried);
            Ok(())
        });
    }

    /// Whether the steps are inside a loop of no rounds, where no place needs to exist.
    pub(crate) fn never_runs(&self) -> bool {
        self.loops.last().is_some_and(|open| open.never_runs)
    }

    pub(crate) fn bounded(&self, index: Index) -> Checked<Bounded> {
        self.find(&self.indices, index.0, "an index")
    }

    pub(crate) fn name_index(&mut self, bounded: Bounded) -> Index {
        self.indices.push((bounded, self.body));
        Index(self.latest(&self.indices))
    }

    fn name_all(&mut self, held: &[Held], names: &mut [Vector]) {
        for (&held, name) in held.iter().zip(names) {
            *name = self.name(held);
        }
    }

    fn all_parts(&mut self, vectors: &[Held]) -> Vec<Value> {
        let mut parts = Vec::with_capacity(self.machine.registers as usize);
        for &held in vectors {
            parts.extend((0..self.layout(held).parts()).map(|part| self.part(held, part)));
        }
        parts
    }
}
