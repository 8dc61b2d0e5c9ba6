//! Loops, with `break`, `continue` and `return`.
//!
//! ```text
//! begin_loop   condition   begin_body   body   begin_step   step   end_loop
//! ```
//!
//! The body is built like a function of its own: every way out of it returns how it was left and the
//! loop's variables. The IR leaves a loop only at its `while`, so `break` and `return` clear a
//! carried mask, which the next test reads first.

use super::variables::State;
use super::{Branch, Mark, Results, Returned, Ssa, Variable, unassigned};
use oribi_ir::{Inst, Op, Type, Value};

/// The results of a body: whether the loop goes on, whether the function returns, the variables,
/// and on the paths that return, the function's results.
const GOING: usize = 0;
const RETURNING: usize = 1;
const VARIABLES: usize = 2;

struct Carried {
    variable: Variable,
    initial: Value,
    carry: Value,
    is_assigned_before: bool,
    is_assigned_at_breaks: bool,
}

pub(super) struct Loop {
    carried: Vec<Carried>,
    /// The `loop`, or the last carry after it.
    head: Value,
    /// The condition, with the places before and after its code.
    condition: Value,
    test: [Value; 2],
    is_test_quiet: bool,
    /// Where the step begins, and the number of the first value made for it.
    step: (Value, usize),
    last_unquiet: Value,
    ends: Results,
    has_break: bool,
    has_return: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Exit<'a> {
    Continue,
    Break,
    Return(&'a [Value]),
}

impl Ssa {
    /// Opens a loop, whose condition follows and holds no assignment and no return.
    ///
    /// `assigned` has, once each, the variables that the loop assigns and whose values must outlast
    /// an iteration. One that has no value yet is taken for an f64: see [`Ssa::declare`]. Past the
    /// iteration limit the loop aborts with the number `abort`, if there is one.
    pub fn begin_loop(&mut self, assigned: &[Variable], abort: Option<u32>) {
        if !self.is_reachable() {
            self.unreachable_branches += 1;
            return;
        }
        let opening = Inst::new(Op::Loop, Type::VOID, &[]).with_imm(abort.map_or(0, |n| n + 1));
        self.emit(|b| b.push(opening));
        // A shared constant is inserted elsewhere, so the carries stay together.
        let carry = |&variable: &Variable| {
            let (initial, is_assigned_before) = (self.read(variable), self.is_assigned(variable));
            let carry = self.op(Op::Carry, &[initial]);
            let state = State { value: Some(carry), on_every_path: is_assigned_before };
            self.variables.set(variable, state);
            Carried { variable, initial, carry, is_assigned_before, is_assigned_at_breaks: true }
        };
        let carried = assigned.iter().map(carry).collect();
        let head = self.place;
        self.place = self.code.anchor(head);
        self.loops.push(Loop {
            carried,
            head,
            condition: head,
            test: [self.place; 2],
            is_test_quiet: true,
            step: (head, 0),
            last_unquiet: self.code.last_unquiet,
            ends: Results::default(),
            has_break: false,
            has_return: false,
        });
    }

    /// The body runs while `condition` holds. If that is the constant true, only `break` leads past the loop.
    pub fn begin_body(&mut self, condition: Value) {
        if self.unreachable_branches > 0 {
            return;
        }
        let open = self.loops.last_mut().expect("a loop is open");
        (open.condition, open.test[1]) = (condition, self.place);
        open.is_test_quiet = open.last_unquiet == self.code.last_unquiet;
        self.place = self.code.anchor(self.place);
        open.step.0 = self.code.anchor(self.place);
        self.branches.push(Branch {
            guard: self.guards.len(),
            arm_guards: self.guards.len(),
            variables: self.variables.open(),
            first: (self.place, self.returned),
            is_chained: false,
        });
    }

    pub fn break_loop(&mut self) {
        self.exit_body(Exit::Break);
    }

    pub fn continue_loop(&mut self) {
        self.exit_body(Exit::Continue);
    }

    /// Ends the body. The step, which may be empty, only assigns, and `continue` leads to it.
    ///
    /// A counter that only the step assigns, by adding a constant or by integer arithmetic, stays the
    /// same for all points even if they leave the loop at different times.
    pub fn begin_step(&mut self) {
        if self.unreachable_branches > 0 {
            return;
        }
        self.continue_loop();
        let Returned::All(ends) = self.returned else { unreachable!("every path has left") };
        let body = self.branches.pop().expect("a body is open");
        self.variables.take_back(body.variables, 0);
        self.variables.close(body.variables, |_| None);
        let open = self.loops.last_mut().expect("a loop is open");
        (open.ends, open.step.1) = (ends, self.code.len());
        (self.place, self.returned) = (open.step.0, Returned::None);
        for (carried, &value) in
            open.carried.iter().zip(self.results[ends.range()].iter().skip(VARIABLES))
        {
            self.variables.set(carried.variable, State { value: Some(value), on_every_path: true });
        }
    }

    pub fn end_loop(&mut self) {
        if self.unreachable_branches > 0 {
            self.unreachable_branches -= 1;
            return;
        }
        let mut open = self.loops.pop().expect("a loop is open");
        if self.is_too_large() {
            return;
        }
        let ends = self.results[open.ends.range()].to_vec();
        let (before_step, results) = ends[VARIABLES..].split_at(open.carried.len());
        let mut nexts: Vec<_> =
            open.carried.iter().map(|each| [each.carry, self.read(each.variable)]).collect();
        let is_endless = self.code.bits(open.condition) == Some(1);

        let mut going = None;
        if open.has_break || open.has_return {
            self.skip_step_after_exit(&mut open, ends[GOING], before_step, &mut nexts);
            let holds = self.code.mask(true);
            going = Some(self.add_carry(&mut open, [holds, ends[GOING]], &mut nexts));
        }
        let returning = (open.has_break && open.has_return).then(|| {
            let fails = self.code.mask(false);
            self.add_carry(&mut open, [fails, ends[RETURNING]], &mut nexts)
        });
        let carry_result = |&result: &Value| {
            let undefined = self.code.undefined(self.type_of(result));
            self.add_carry(&mut open, [undefined, result], &mut nexts)
        };
        let results: Vec<_> = results.iter().map(carry_result).collect();

        self.insert_test(&open, going);
        for next in &nexts {
            self.op(Op::Next, next);
        }
        self.op(Op::Repeat, &[]);
        for each in &open.carried {
            let on_every_path = each.is_assigned_before || is_endless && each.is_assigned_at_breaks;
            self.variables.set(each.variable, State { value: Some(each.carry), on_every_path });
        }
        match (going.filter(|_| open.has_return), returning) {
            (None, _) => {}
            (Some(_), None) if is_endless => self.leave(&results),
            (Some(going), _) => {
                let returning = returning.unwrap_or_else(|| self.op(Op::Not, &[going]));
                self.begin_if(returning);
                self.leave(&results);
                self.begin_else();
                self.end_if();
            }
        }
    }

    /// Gives a variable its type, and leaves it unassigned.
    pub fn declare(&mut self, variable: Variable, ty: Type) {
        let value = Some(self.code.shared(unassigned(ty)));
        if self.is_reachable() {
            self.variables.set(variable, State { value, on_every_path: false });
        }
    }

    pub(super) fn exit_body(&mut self, exit: Exit) {
        if !self.is_reachable() {
            return;
        }
        self.exclude_returned();
        let open = self.loops.last_mut().expect("a loop is open");
        let start = self.results.len();
        self.results.push(self.code.mask(matches!(exit, Exit::Continue)));
        self.results.push(self.code.mask(matches!(exit, Exit::Return(_))));
        for each in &mut open.carried {
            let state = self.variables.get(each.variable);
            self.results.push(state.value.unwrap_or(each.carry));
            each.is_assigned_at_breaks &= state.on_every_path || !matches!(exit, Exit::Break);
        }
        match exit {
            Exit::Continue => {}
            Exit::Break => open.has_break = true,
            Exit::Return(values) => {
                open.has_return = true;
                self.results.extend(values);
            }
        }
        self.all_return(self.results_since(start));
    }

    /// A harmless step still runs for a point that is leaving, so that a counter stays uniform.
    /// What follows the loop then sees a second carry, which that last step has not changed.
    fn skip_step_after_exit(
        &mut self,
        open: &mut Loop,
        going: Value,
        before_step: &[Value],
        nexts: &mut Vec<[Value; 2]>,
    ) {
        if self.code.is_harmless_since(open.step.1) {
            for (index, &before) in before_step.iter().enumerate() {
                let stepped = nexts[index][1];
                if stepped != before {
                    let kept = self.op(Op::Select, &[going, stepped, before]);
                    let initial = open.carried[index].initial;
                    open.carried[index].carry = self.add_carry(open, [initial, kept], nexts);
                }
            }
        } else {
            let mut region = self.code.region(going, [open.step.0, self.place, self.place]);
            for ([_, next], &before) in nexts.iter_mut().zip(before_step) {
                *next = self.code.merge(&mut region, [*next, before]);
            }
            self.place = region.tail;
        }
    }

    fn add_carry(
        &mut self,
        open: &mut Loop,
        [initial, next]: [Value; 2],
        nexts: &mut Vec<[Value; 2]>,
    ) -> Value {
        let carry = self.code.insert(&mut open.head, |b| b.op(Op::Carry, &[initial]));
        nexts.push([carry, next]);
        carry
    }

    /// Puts `while going && condition` after the condition's code.
    fn insert_test(&mut self, open: &Loop, going: Option<Value>) {
        let end = std::mem::replace(&mut self.place, open.test[1]);
        let condition = match going {
            None => open.condition,
            Some(going) if open.is_test_quiet => self.op(Op::And, &[going, open.condition]),
            Some(going) => {
                let start = Mark { place: open.test[0], last_unquiet: open.last_unquiet };
                self.and(going, (start, open.condition))
            }
        };
        self.op(Op::While, &[condition]);
        self.place = end;
    }
}
