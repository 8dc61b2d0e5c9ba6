//! Walks the function and writes its conditionals. Where all points agree they stay real branches.
//! Elsewhere:
//!
//! ```text
//! costly arm                 rare second arm
//!
//! if any(lanes)              a = first arm
//!   x = arm                  if not any(rare lanes)
//! else                       else
//! end                          b = second arm
//! a = phi x, undef             m = select c, a, b
//! ...                        end
//! select c, a, b             phi a, m
//! ```

use super::emitter::{Copies, Emitter};
use super::loops::Divergence;
use oribi_ir::{Func, Hint, Inst, Op, Value};
use std::ops::Range;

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
    fn arm(self, opener: Value) -> Range<Value> {
        Value(opener.0 + 1)..if opener == self.first { self.second } else { self.end }
    }

    fn write(self, opener: Value) -> Task {
        let arm = self.arm(opener);
        Task::Range(arm.start, arm.end)
    }
}

impl Emitter<'_> {
    /// Writes a stretch of whole regions.
    pub fn write(&mut self, stretch: Range<Value>) {
        let mut tasks = vec![Task::Range(stretch.start, stretch.end)];
        let mut loops = Vec::new();
        // The first arms' results of the open conditionals.
        let mut results = Vec::new();
        while let Some(task) = tasks.pop() {
            match task {
                Task::Range(from, to) => self.range(from, to, &mut tasks, &mut loops),
                Task::OpenArm(region, opener) => self.open_arm(region, opener),
                Task::CloseArm(region, opener) => self.close_arm(region, opener),
                Task::Select(region) => {
                    for (phi, inst) in region.phis(self.source) {
                        let selected = self.select(region.condition, phi, inst);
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
    fn range(
        &mut self,
        from: Value,
        to: Value,
        tasks: &mut Vec<Task>,
        loops: &mut Vec<Option<Divergence>>,
    ) {
        for here in (from.0..to.0).map(Value) {
            let inst = self.source[here];
            match inst.op {
                Op::If => return self.conditional(here, to, tasks),
                Op::Loop => loops.push(self.open_loop(here)),
                Op::While => self.test_loop(here, loops.last_mut().and_then(Option::as_mut)),
                Op::Repeat => self.close_loop(here, loops.pop().flatten()),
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
        } else if self.plan.fact(first).speculated {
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
        if self.plan.fact(opener).guarded {
            let taken = self.any_active(region.condition, holds);
            self.begin_if(taken, Hint::None);
        }
        self.narrow(region.condition, holds);
    }

    fn close_arm(&mut self, region: Conditional, opener: Value) {
        self.unnarrow();
        if !self.plan.fact(opener).guarded {
            return;
        }
        let source = self.source;
        let mut escaping: Vec<Value> = region
            .phis(source)
            .map(|(_, phi)| phi.args[usize::from(opener == region.second)])
            .filter(|result| region.arm(opener).contains(result))
            .filter(|&result| {
                !matches!(source[result].op, Op::Const | Op::Undef | Op::Param | Op::Binding)
            })
            .collect();
        escaping.sort_unstable();
        escaping.dedup();
        let computed: Vec<Copies> = escaping.iter().map(|&result| self.natural(result)).collect();
        self.marker(Op::Else, &[]);
        let skipped: Vec<Value> = computed
            .iter()
            .map(|copies| self.out.typed(Op::Undef, self.out[copies.get(0)].ty, &[]))
            .collect();
        self.marker(Op::End, &[]);
        for ((result, computed), skipped) in escaping.into_iter().zip(computed).zip(skipped) {
            let merged =
                self.each(self.plan.fact(result).width, Op::Phi, [computed, Copies::all(skipped)]);
            self.define(result, merged);
        }
    }

    fn select(
        &mut self,
        condition: Value,
        phi: Value,
        Inst { args: [first, second, _], .. }: Inst,
    ) -> Copies {
        let width = self.plan.fact(phi).width;
        match (self.source[first].op, self.source[second].op) {
            (_, Op::Undef) => self.vector(first, width),
            (Op::Undef, _) => self.vector(second, width),
            _ => {
                let [first, second, condition] =
                    [first, second, condition].map(|value| self.vector(value, width));
                self.each(width, Op::Select, [condition, first, second])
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
        let mended = phis.map(|(phi, inst)| self.select(region.condition, phi, inst)).collect();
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

    /// `input` as the phi or carry `merge` takes it: vectors, or a scalar.
    pub fn input_of(&mut self, merge: Value, input: Value) -> Copies {
        let fact = self.plan.fact(merge);
        if fact.varying { self.vector(input, fact.width) } else { Copies::all(self.scalar(input)) }
    }

    /// Writes `op` as often as the phi or carry `merge` has copies.
    pub fn merged<const N: usize>(&mut self, merge: Value, op: Op, inputs: [Copies; N]) -> Copies {
        let fact = self.plan.fact(merge);
        match fact.varying {
            true => self.each(fact.width, op, inputs),
            false => Copies::all(self.out.op(op, &inputs.map(|input| input.get(0)))),
        }
    }

    pub fn merge<const N: usize>(&mut self, merge: Value, op: Op, inputs: [Copies; N]) {
        let merged = self.merged(merge, op, inputs);
        if self.plan.varies(merge) {
            self.define(merge, merged)
        } else {
            self.scalars[merge.index()] = merged.get(0)
        }
    }
}
