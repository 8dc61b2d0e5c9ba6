//! Writes conditionals and loops. Where all points agree they stay real branches. Elsewhere:
//!
//! ```text
//! costly arm                 rare second arm             loop
//!
//! if any(lanes)              a = first arm               loop
//!   x = arm                  if not any(rare lanes)        x = carry first
//! else                       else                          while any(active and c)
//! end                          b = second arm              y = body
//! a = phi x, undef             m = select c, a, b          next x, select(c, y, x)
//! ...                        end                         repeat
//! select c, a, b             phi a, m
//! ```
//!
//! The carries of a lane that has left its loop keep their values, so what precedes the `while` keeps
//! coming out the same for that lane, the false condition included.

use super::MAX_COPIES;
use super::emitter::{Copies, Emitter};
use oribi_ir::{Func, Hint, Inst, Op, Value};

/// What remains to be written, on a stack. Arms are named by the marker that opens them.
#[derive(Clone, Copy)]
enum Task {
    Range(Value, Value),
    OpenArm(Conditional, Value),
    CloseArm(Conditional, Value),
    Select(Conditional),
    OpenRare(Conditional),
    CloseRare(Conditional),
    UniformElse(Conditional),
    UniformEnd(Conditional),
}

#[derive(Clone, Copy)]
struct Conditional {
    condition: Value,
    first: Value,
    second: Value,
    end: Value,
}

impl Conditional {
    fn phis(self, func: &Func) -> impl Iterator<Item = (Value, Inst)> + '_ {
        func.merges_after(self.end)
    }

    /// The instructions of the arm that `opener` opens.
    fn arm(self, opener: Value) -> std::ops::Range<Value> {
        Value(opener.0 + 1)..if opener == self.first { self.second } else { self.end }
    }

    fn write(self, opener: Value) -> Task {
        let arm = self.arm(opener);
        Task::Range(arm.start, arm.end)
    }
}

impl Emitter<'_> {
    pub fn write_up_to(&mut self, end: Value) {
        let mut tasks = vec![Task::Range(Value(0), end)];
        // The first arms' results of the open conditionals.
        let mut results = Vec::new();
        while let Some(task) = tasks.pop() {
            match task {
                Task::Range(from, to) => self.range(from, to, &mut tasks),
                Task::OpenArm(region, opener) => self.open_arm(region, opener),
                Task::CloseArm(region, opener) => self.close_arm(region, opener),
                Task::Select(region) => {
                    for (phi, inst) in region.phis(self.source) {
                        let selected = self.select(region.condition, inst.args[0], inst.args[1]);
                        self.define(phi, selected);
                    }
                }
                Task::OpenRare(region) => self.open_rare(region, &mut results),
                Task::CloseRare(region) => self.close_rare(region, &mut results),
                Task::UniformElse(region) => {
                    results.push(self.arm_results(region, 0));
                    self.marker(Op::Else, &[]);
                }
                Task::UniformEnd(region) => {
                    let second = self.arm_results(region, 1);
                    self.close_with_phis(region, results.pop().unwrap_or_default(), second);
                }
            }
        }
    }

    /// Writes instructions up to the first conditional, and leaves that and the rest as tasks.
    fn range(&mut self, from: Value, to: Value, tasks: &mut Vec<Task>) {
        for here in (from.0..to.0).map(Value) {
            let inst = self.source[here];
            match inst.op {
                Op::If => return self.conditional(here, to, tasks),
                Op::Loop => self.open_loop(here),
                Op::While => self.test_loop(here),
                Op::Repeat => self.close_loop(here),
                Op::Phi | Op::Carry | Op::Next => {}
                _ => self.operation(here, inst),
            }
        }
    }

    fn conditional(&mut self, first: Value, range_end: Value, tasks: &mut Vec<Task>) {
        let second = self.plan.rings[first.index()];
        let end = self.plan.rings[second.index()];
        let (condition, hint) = (self.source[first].args[0], self.source[first].hint());
        let region = Conditional { condition, first, second, end };
        let mut then = |next: &[Task]| tasks.extend(next.iter().rev());
        then(&[Task::Range(Value(end.0 + 1), range_end)]);
        if !self.plan.varies(first) {
            let condition = self.scalar(condition);
            self.begin_if(condition, hint);
            then(&[
                region.write(first),
                Task::UniformElse(region),
                region.write(second),
                Task::UniformEnd(region),
            ]);
        } else if hint == Hint::Likely {
            self.narrow(condition, true);
            then(&[
                region.write(first),
                Task::OpenRare(region),
                region.write(second),
                Task::CloseRare(region),
            ]);
        } else {
            // The longer arm goes first, so that a ladder of tests holds one result, not one a rung.
            let first_is_longer = second.0 - first.0 >= end.0 - second.0;
            then(&[Task::Select(region)]);
            for arm in if first_is_longer { [second, first] } else { [first, second] } {
                then(&[Task::OpenArm(region, arm), region.write(arm), Task::CloseArm(region, arm)]);
            }
        }
    }

    fn open_arm(&mut self, region: Conditional, opener: Value) {
        let holds = opener == region.first;
        if self.plan.facts[opener.index()].guarded {
            let taken = self.any_active(region.condition, holds);
            self.begin_if(taken, Hint::None);
        }
        self.narrow(region.condition, holds);
    }

    fn close_arm(&mut self, region: Conditional, opener: Value) {
        self.unnarrow();
        if !self.plan.facts[opener.index()].guarded {
            return;
        }
        let source = self.source;
        let mut escaping: Vec<Value> = region
            .phis(source)
            .map(|(_, phi)| phi.args[usize::from(opener == region.second)])
            .filter(|result| region.arm(opener).contains(result))
            .filter(|&result| !matches!(source[result].op, Op::Const | Op::Undef | Op::Param))
            .collect();
        escaping.sort_unstable();
        escaping.dedup();
        let computed: Vec<Copies> = escaping.iter().map(|&result| self.vector(result)).collect();
        self.marker(Op::Else, &[]);
        let skipped: Vec<Value> = computed
            .iter()
            .map(|copies| self.out.typed(Op::Undef, self.out[copies[0]].ty, &[]))
            .collect();
        self.marker(Op::End, &[]);
        for ((result, computed), skipped) in escaping.into_iter().zip(computed).zip(skipped) {
            let merged = self.each(Op::Phi, [computed, [skipped; MAX_COPIES]]);
            self.define(result, merged);
        }
    }

    fn select(&mut self, condition: Value, first: Value, second: Value) -> Copies {
        match (self.source[first].op, self.source[second].op) {
            (_, Op::Undef) => self.vector(first),
            (Op::Undef, _) => self.vector(second),
            _ => {
                let (first, second) = (self.vector(first), self.vector(second));
                let condition = self.vector(condition);
                self.each(Op::Select, [condition, first, second])
            }
        }
    }

    fn open_rare(&mut self, region: Conditional, results: &mut Vec<Vec<Copies>>) {
        self.unnarrow();
        results.push(self.arm_results(region, 0));
        let needed = self.any_active(region.condition, false);
        let not_needed = self.out.op(Op::Not, &[needed]);
        self.begin_if(not_needed, Hint::Likely);
        self.marker(Op::Else, &[]);
        self.narrow(region.condition, false);
    }

    fn close_rare(&mut self, region: Conditional, results: &mut Vec<Vec<Copies>>) {
        self.unnarrow();
        let phis = region.phis(self.source);
        let mended =
            phis.map(|(_, phi)| self.select(region.condition, phi.args[0], phi.args[1])).collect();
        self.close_with_phis(region, results.pop().unwrap_or_default(), mended);
    }

    /// What the arm on `side` hands to each phi.
    fn arm_results(&mut self, region: Conditional, side: usize) -> Vec<Copies> {
        region.phis(self.source).map(|(phi, inst)| self.input_of(phi, inst.args[side])).collect()
    }

    fn close_with_phis(&mut self, region: Conditional, first: Vec<Copies>, second: Vec<Copies>) {
        self.marker(Op::End, &[]);
        for ((phi, _), inputs) in region.phis(self.source).zip(first.into_iter().zip(second)) {
            self.merge(phi, Op::Phi, inputs.into());
        }
    }

    /// `input` as the phi or carry `merge` takes it: vectors, or a scalar in the first entry.
    fn input_of(&mut self, merge: Value, input: Value) -> Copies {
        if self.plan.varies(merge) { self.vector(input) } else { [self.scalar(input); MAX_COPIES] }
    }

    fn merge<const N: usize>(&mut self, merge: Value, op: Op, inputs: [Copies; N]) {
        if self.plan.varies(merge) {
            let merged = self.each(op, inputs);
            self.define(merge, merged);
        } else {
            self.scalars[merge.index()] = self.out.op(op, &inputs.map(|input| input[0]));
        }
    }

    fn open_loop(&mut self, head: Value) {
        let carries = || self.source.merges_after(head);
        let (with_inputs, again) = (carries(), carries());
        let inputs: Vec<Copies> =
            with_inputs.map(|(carry, inst)| self.input_of(carry, inst.args[0])).collect();
        if self.plan.varies(self.plan.rings[head.index()]) {
            // Computed once here, not in every round.
            self.active();
        }
        self.marker(Op::Loop, &[]);
        for ((carry, _), input) in again.zip(inputs) {
            self.merge(carry, Op::Carry, [input]);
        }
    }

    fn test_loop(&mut self, test: Value) {
        let condition = self.source[test].args[0];
        let goes_on = if self.plan.varies(test) {
            self.vector(condition);
            let any = self.any_active(condition, true);
            self.narrow(condition, true);
            any
        } else {
            self.scalar(condition)
        };
        self.marker(Op::While, &[goes_on]);
    }

    fn close_loop(&mut self, repeat: Value) {
        let source = self.source;
        let head = self.plan.rings[repeat.index()];
        let test = self.plan.rings[head.index()];
        let diverges = self.plan.varies(test);
        if diverges {
            self.unnarrow();
        }
        let nexts =
            &source.insts[repeat.index() - source.merges_after(head).count()..repeat.index()];
        let feeds: Vec<[Copies; 2]> = nexts
            .iter()
            .map(|&Inst { args: [carry, next, _], .. }| {
                let next = match diverges {
                    true => self.select(source[test].args[0], next, carry),
                    false => self.input_of(carry, next),
                };
                [self.input_of(carry, carry), next]
            })
            .collect();
        for (next, feed) in nexts.iter().zip(feeds) {
            if self.plan.varies(next.args[0]) {
                self.each(Op::Next, feed);
            } else {
                self.out.op(Op::Next, &feed.map(|copies| copies[0]));
            }
        }
        self.marker(Op::Repeat, &[]);
    }
}
