//! Turns variables, branches, loops and early returns into structured SSA, for any front end.
//!
//! The front end calls in the order of its text. The IR has no jump, so a return shapes the regions:
//!
//! - Where one arm of a conditional always returns, the conditional becomes a *guard*: it stays open,
//!   and all that follows goes into its other arm. A ladder of returns is thus plain nested `if`s.
//! - Where two arms go on, they must meet. The guards inside them close, and yield a mask of the
//!   points that have returned. What follows goes into a new guard, on that mask.
//! - What follows a certain return is built, and dropped.

mod code;
mod flatten;
mod loops;
mod variables;

pub use variables::Variable;

use code::{Code, ENTRY, HEAD, NOWHERE, Region};
use loops::{Exit, Loop};
use oribi_ir::{Builder, Elem, Func, Inst, Op, Type, Value};
use std::ops::Range;
use variables::{Checkpoint, State, Variables};

/// Where in [`Ssa::results`] the values are with which a function or the body of a loop is left.
#[derive(Clone, Copy, Default, PartialEq)]
struct Results {
    start: u32,
    len: u32,
}

impl Results {
    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

/// Which of the points that came to the present place have returned.
#[derive(Clone, Copy)]
enum Returned {
    None,
    Some { done: Value, results: Results },
    All(Results),
}

/// A conditional that is still open. Once it is a guard, one arm has returned `results`.
#[derive(Clone, Copy)]
struct Guard {
    region: Region,
    live_arm: usize,
    results: Results,
    /// The length of the variables' trail when it opened.
    trail: usize,
}

/// A conditional between `begin_if` and `end_if`, or the body of a loop.
struct Branch {
    /// Its own entry in [`Ssa::guards`], which the guards of its arms follow.
    guard: usize,
    /// The first guard of the arm that is being built.
    arm_guards: usize,
    variables: Checkpoint,
    /// How the first arm ended.
    first: (Value, Returned),
    /// Whether the second arm is just the next conditional, and ends with it.
    is_chained: bool,
}

/// The start of an operand that may have to be skipped. It holds no assignment and no return.
#[derive(Clone, Copy)]
pub struct Mark {
    place: Value,
    last_unquiet: Value,
}

/// One function under construction.
pub struct Ssa {
    code: Code,
    /// The instruction that the next one will follow.
    place: Value,
    returned: Returned,
    variables: Variables,
    branches: Vec<Branch>,
    guards: Vec<Guard>,
    loops: Vec<Loop>,
    /// How many conditionals and loops are open in code that nothing reaches.
    unreachable_branches: usize,
    results: Vec<Value>,
    /// Work of the front end that left no instruction behind.
    charged: usize,
    limit: usize,
}

impl Ssa {
    /// Past `limit` instructions the function is too large, and no one call adds many more.
    pub fn new(params: Vec<Type>, limit: usize) -> Ssa {
        Ssa {
            code: Code::new(params),
            place: ENTRY,
            returned: Returned::None,
            variables: Variables::default(),
            branches: Vec::new(),
            guards: Vec::new(),
            unreachable_branches: 0,
            results: Vec::new(),
            loops: Vec::new(),
            charged: 0,
            limit,
        }
    }

    pub fn reserve(&mut self, instructions: usize) {
        self.code.reserve(instructions.min(self.limit));
    }

    /// Gives the function, unless it is too large. Every path must have left it.
    pub fn finish(self) -> Option<Func> {
        let Returned::All(results) = self.returned else { panic!("a path has no result") };
        (!self.is_too_large()).then(|| self.code.finish(&self.results[results.range()]))
    }

    /// The instructions so far or, if that is more, the work that left none behind.
    pub fn size(&self) -> usize {
        self.code.len().max(self.results.len()).max(self.variables.taken_back / 8) + self.charged
    }

    /// Counts work, such as copying a table, as so many instructions.
    pub fn charge(&mut self, instructions: usize) {
        self.charged += instructions;
    }

    /// Once this holds, the front end should stop: nothing more will be built correctly.
    pub fn is_too_large(&self) -> bool {
        self.size() > self.limit
    }

    pub fn is_reachable(&self) -> bool {
        !matches!(self.returned, Returned::All(_))
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.code.type_of(value)
    }

    /// Adds what `build` makes, which closes any region that it opens.
    #[inline]
    pub fn emit(&mut self, build: impl FnOnce(&mut Builder) -> Value) -> Value {
        self.exclude_returned();
        self.code.insert(&mut self.place, build)
    }

    /// Adds what `build` makes of no other value, so that it is visible everywhere.
    pub fn emit_at_entry(&mut self, build: impl FnOnce(&mut Builder) -> Value) -> Value {
        self.code.insert(&mut { HEAD }, build)
    }

    pub fn op(&mut self, op: Op, operands: &[Value]) -> Value {
        self.emit(|b| b.op(op, operands))
    }

    /// Makes `count` unassigned variables with consecutive numbers, and gives the first.
    pub fn add_variables(&mut self, count: u32) -> Variable {
        self.variables.add(count)
    }

    /// Whether every path to here has assigned the variable.
    pub fn is_assigned(&self, variable: Variable) -> bool {
        self.variables.get(variable).on_every_path || !self.is_reachable()
    }

    /// On a path that has not assigned it, a variable holds NaN, or zero if its type has none.
    pub fn read(&mut self, variable: Variable) -> Value {
        let value = self.variables.get(variable).value;
        value.unwrap_or_else(|| self.code.shared(unassigned(Type::F64)))
    }

    /// All values of one variable have one type.
    pub fn write(&mut self, variable: Variable, value: Value) {
        if self.is_reachable() {
            self.variables.set(variable, State { value: Some(value), on_every_path: true });
        }
    }

    /// Returns from the function, each time with the same number of values.
    pub fn leave(&mut self, values: &[Value]) {
        if !self.loops.is_empty() {
            self.exit_body(Exit::Return(values));
        } else if self.is_reachable() {
            self.exclude_returned();
            self.results.extend(values);
            self.all_return(self.results_since(self.results.len() - values.len()));
        }
    }

    /// Opens a conditional, which `begin_else` and `end_if` must both follow.
    pub fn begin_if(&mut self, condition: Value) {
        if !self.is_reachable() {
            self.unreachable_branches += 1;
            return;
        }
        self.exclude_returned();
        let region = self.code.region(condition, [self.place; 3]);
        self.place = region.first_arm;
        let guard = self.guards.len();
        self.guards.push(Guard {
            region,
            live_arm: 0,
            results: Results::default(),
            trail: self.variables.trail_len(),
        });
        let (variables, first) = (self.variables.open(), (self.place, self.returned));
        self.branches.push(Branch {
            guard,
            arm_guards: guard + 1,
            variables,
            first,
            is_chained: false,
        });
    }

    pub fn begin_else(&mut self) {
        if self.unreachable_branches > 0 {
            return;
        }
        let branch = self.branches.last_mut().expect("a conditional is open");
        self.variables.take_back(branch.variables, 0);
        branch.first = (self.place, self.returned);
        branch.arm_guards = self.guards.len();
        (self.place, self.returned) = (self.guards[branch.guard].region.second_arm, Returned::None);
    }

    pub fn end_if(&mut self) {
        if self.unreachable_branches > 0 {
            self.unreachable_branches -= 1;
            return;
        }
        self.close_branch();
        while self.branches.last().is_some_and(|branch| branch.is_chained) {
            self.close_branch();
        }
    }

    fn close_branch(&mut self) {
        let branch = self.branches.pop().expect("a conditional is open");
        let guard = &mut self.guards[branch.guard];
        match (branch.first.1, self.returned) {
            (Returned::All(first), Returned::All(second)) => {
                self.variables.close(branch.variables, |_| None);
                let results = self.merge_results(branch.guard, [Some(first), Some(second)]);
                self.guards.pop();
                self.all_return(results);
            }
            (Returned::All(results), _) => {
                (guard.live_arm, guard.results) = (1, results);
                self.variables.close(branch.variables, |_| None);
            }
            (_, Returned::All(results)) => {
                (guard.live_arm, guard.results) = (0, results);
                self.variables.take_back(branch.variables, 1);
                self.variables.close(branch.variables, |[first, _]| Some(first));
                (self.place, self.returned) = branch.first;
            }
            _ => self.meet(&branch),
        }
    }

    pub fn mark(&mut self) -> Mark {
        self.exclude_returned();
        Mark { place: self.place, last_unquiet: self.code.last_unquiet }
    }

    /// Adds to the operand that ends at `mark`.
    pub fn emit_before(
        &mut self,
        mark: &mut Mark,
        build: impl FnOnce(&mut Builder) -> Value,
    ) -> Value {
        let is_last = mark.place == self.place;
        let value = self.code.insert(&mut mark.place, build);
        if is_last {
            self.place = mark.place;
        }
        value
    }

    /// One of two operands, each built from its mark on, the second up to here. Unless both are
    /// quiet, only the chosen one runs.
    pub fn choose(
        &mut self,
        condition: Value,
        first: (Mark, Value),
        second: (Mark, Value),
    ) -> Value {
        if self.is_quiet_since(first.0) {
            return self.op(Op::Select, &[condition, first.1, second.1]);
        }
        let mut region = self.code.region(condition, [first.0.place, second.0.place, self.place]);
        let value = self.code.merge(&mut region, [first.1, second.1]);
        self.place = region.tail;
        value
    }

    /// `left && right`, where `right` was built from its mark up to here.
    pub fn and(&mut self, left: Value, right: (Mark, Value)) -> Value {
        if self.is_quiet_since(right.0) {
            return self.op(Op::And, &[left, right.1]);
        }
        let otherwise = (self.mark(), self.code.mask(false));
        self.choose(left, right, otherwise)
    }

    /// `left || right`, where `right` was built from its mark up to here.
    pub fn or(&mut self, left: Value, right: (Mark, Value)) -> Value {
        if self.is_quiet_since(right.0) {
            return self.op(Op::Or, &[left, right.1]);
        }
        let at_once = (right.0, self.code.mask(true));
        self.choose(left, at_once, right)
    }

    fn is_quiet_since(&self, mark: Mark) -> bool {
        self.code.last_unquiet == mark.last_unquiet
    }

    /// Opens the guard on the points that have returned. This waits until there is something to guard.
    #[inline]
    fn exclude_returned(&mut self) {
        if let Returned::Some { done, results } = self.returned {
            let region = self.code.region(done, [self.place; 3]);
            self.guards.push(Guard {
                region,
                live_arm: 1,
                results,
                trail: self.variables.trail_len(),
            });
            (self.place, self.returned) = (region.second_arm, Returned::None);
        }
    }

    /// Ends the present arm, or the function, whose last points return `results`.
    fn all_return(&mut self, mut results: Results) {
        let first = self.branches.last().map_or(0, |branch| branch.arm_guards);
        for guard in (first..self.guards.len()).rev() {
            results = self.results_after(guard, Some(results));
        }
        self.guards.truncate(first);
        (self.place, self.returned) = (NOWHERE, Returned::All(results));
    }

    /// Closes a conditional of which both arms go on.
    fn meet(&mut self, branch: &Branch) {
        let arms = [branch.guard + 1..branch.arm_guards, branch.arm_guards..self.guards.len()];
        self.merge_variables(branch, &arms);
        let [first, second] = arms;
        let ends =
            [self.returned_in(first, branch.first.1), self.returned_in(second, self.returned)];
        self.returned = if ends == [None; 2] {
            Returned::None
        } else {
            let masks = ends.map(|end| end.map_or_else(|| self.code.mask(false), |(done, _)| done));
            let done = self.code.merge(&mut self.guards[branch.guard].region, masks);
            let results = ends.map(|end| end.map(|(_, results)| results));
            Returned::Some { done, results: self.merge_results(branch.guard, results) }
        };
        self.place = self.guards[branch.guard].region.tail;
        self.guards.truncate(branch.guard);
    }

    fn merge_variables(&mut self, branch: &Branch, arms: &[Range<usize>; 2]) {
        let Ssa { code, guards, variables, limit, .. } = self;
        variables.take_back(branch.variables, 1);
        variables.close(branch.variables, |states| {
            let ty = code.type_of(states[0].value.or(states[1].value)?);
            if code.len() > *limit {
                return None;
            }
            let values = [0, 1].map(|arm| {
                let Some(made) = states[arm].value else { return code.shared(unassigned(ty)) };
                carry_through(code, &mut guards[arms[arm].clone()], made)
            });
            let value = Some(code.merge(&mut guards[branch.guard].region, values));
            Some(State { value, on_every_path: states.iter().all(|state| state.on_every_path) })
        });
    }

    /// Closes the guards of an arm that goes on. Gives the points that returned in it, and what.
    fn returned_in(&mut self, guards: Range<usize>, end: Returned) -> Option<(Value, Results)> {
        let innermost = match end {
            Returned::Some { done, results } => Some((done, results)),
            _ => None,
        };
        guards.rfold(innermost, |inner, guard| {
            let (done, results) = inner.unzip();
            let Guard { region, live_arm, .. } = &mut self.guards[guard];
            let mut masks = [self.code.mask(true); 2];
            masks[*live_arm] = done.unwrap_or_else(|| self.code.mask(false));
            Some((self.code.merge(region, masks), self.results_after(guard, results)))
        })
    }

    /// The results after a guard, given those of its live arm.
    fn results_after(&mut self, guard: usize, live: Option<Results>) -> Results {
        let mut arms = [Some(self.guards[guard].results); 2];
        arms[self.guards[guard].live_arm] = live;
        self.merge_results(guard, arms)
    }

    fn merge_results(&mut self, guard: usize, arms: [Option<Results>; 2]) -> Results {
        if self.is_too_large() {
            return Results::default();
        }
        let region = &mut self.guards[guard].region;
        let (start, arms) = (self.results.len(), arms.map(Option::unwrap_or_default));
        for index in 0..arms[0].len.max(arms[1].len) as usize {
            let value = match arms.map(|arm| self.results[arm.range()].get(index).copied()) {
                [Some(first), Some(second)] => self.code.merge(region, [first, second]),
                [Some(first), None] => self.code.carry_out(region, 0, first),
                [None, Some(second)] => self.code.carry_out(region, 1, second),
                [None, None] => unreachable!("an arm has returned"),
            };
            self.results.push(value);
        }
        self.results_since(start)
    }

    fn results_since(&self, start: usize) -> Results {
        Results { start: start as u32, len: (self.results.len() - start) as u32 }
    }
}

/// Makes a value visible after those of the nested `guards` that it was made in.
fn carry_through(code: &mut Code, guards: &mut [Guard], made: Value) -> Value {
    let around = guards.partition_point(|guard| guard.region.first_arm < made);
    guards[..around]
        .iter_mut()
        .rfold(made, |value, guard| code.carry_out(&mut guard.region, guard.live_arm, value))
}

fn unassigned(ty: Type) -> Inst {
    let bits = match ty.elem {
        Elem::F64 => f64::NAN.to_bits(),
        Elem::F32 => f32::NAN.to_bits().into(),
        _ => 0,
    };
    Inst::constant(ty, bits)
}
