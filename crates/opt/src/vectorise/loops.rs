//! Writes loops. One that lanes may leave at different times runs until the last has left:
//!
//! ```text
//! loop
//!   live = carry active
//!   x = carry first
//!   staying = live and c
//!   while any(staying)
//!   y = body
//!   next live, staying
//!   next x, select(staying, y, x)      ; just y, if nothing reads x after the loop
//! repeat
//! ```
//!
//! If more than carries are read after the loop, there is no `live`. All carries then keep their
//! values in lanes that have left, so that what precedes the `while` keeps coming out the same there,
//! the false condition included.

use super::emitter::{Copies, Emitter};
use oribi_ir::{Inst, Op, Value};

/// The masks of an open loop that diverges.
pub struct Divergence {
    live: Option<Copies>,
    staying: Option<Copies>,
}

impl Emitter<'_> {
    pub fn open_loop(&mut self, head: Value) -> Option<Divergence> {
        let source = self.source;
        let inputs: Vec<Copies> = source
            .merges_after(head)
            .map(|(carry, inst)| self.input_of(carry, inst.args[0]))
            .collect();
        let test = self.plan.fact(self.plan.rings[head.index()]);
        let entering = test.varying.then(|| self.active_mask(test.width));
        self.marker(Op::Loop, &[]);
        for ((carry, _), input) in source.merges_after(head).zip(inputs) {
            self.merge(carry, Op::Carry, [input]);
        }
        let entering = entering?;
        let live =
            (!self.plan.fact(head).escapes).then(|| self.each(test.width, Op::Carry, [entering]));
        self.narrow_to(live.unwrap_or(entering), test.width);
        Some(Divergence { live, staying: None })
    }

    pub fn test_loop(&mut self, test: Value, divergence: Option<&mut Divergence>) {
        let (condition, width) = (self.source[test].args[0], self.plan.fact(test).width);
        let Some(divergence) = divergence else {
            let goes_on = self.scalar(condition);
            return self.marker(Op::While, &[goes_on]);
        };
        let (live, holds) = (self.active(width), self.vector(condition, width));
        let staying = self.restrict(live, holds, true, width);
        let goes_on = self.any(staying, width);
        self.marker(Op::While, &[goes_on]);
        self.unnarrow();
        self.narrow_to(staying, width);
        divergence.staying = Some(staying);
    }

    pub fn close_loop(&mut self, repeat: Value, divergence: Option<Divergence>) {
        let source = self.source;
        let head = self.plan.rings[repeat.index()];
        let nexts =
            &source.insts[repeat.index() - source.merges_after(head).count()..repeat.index()];
        let feed = |&Inst { args: [carry, next, _], .. }: &Inst| {
            let fact = self.plan.fact(carry);
            let (old, new) = (self.input_of(carry, carry), self.input_of(carry, next));
            if divergence.is_none() || !fact.escapes || !fact.varying {
                return [old, new];
            }
            let staying = self.active_mask(fact.width);
            [old, self.each(fact.width, Op::Select, [staying, new, old])]
        };
        let feeds: Vec<[Copies; 2]> = nexts.iter().map(feed).collect();
        for (next, feed) in nexts.iter().zip(feeds) {
            self.merged(next.args[0], Op::Next, feed);
        }
        if let Some(Divergence { live, staying }) = divergence {
            self.unnarrow();
            if let Some((live, staying)) = live.zip(staying) {
                self.each(
                    self.plan.fact(self.plan.rings[head.index()]).width,
                    Op::Next,
                    [live, staying],
                );
            }
        }
        self.marker(Op::Repeat, &[]);
    }
}
