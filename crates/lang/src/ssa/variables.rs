//! The present value of each variable, and a trail by which an arm's assignments are taken back. A
//! branch costs time for the variables that it assigns, however many others there are.

use oribi_ir::Value;

/// Variables are numbered from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable(pub u32);

impl Variable {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct State {
    /// Nothing if no path has assigned the variable.
    pub value: Option<Value>,
    pub on_every_path: bool,
}

/// A variable that a conditional assigns, as each arm leaves it.
#[derive(Clone, Copy)]
pub struct Change {
    pub variable: Variable,
    pub arms: [State; 2],
}

/// The start of a conditional.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    trail: usize,
    changes: usize,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    state: State,
    /// Where in `changes` the variable is, if that entry agrees.
    change: u32,
}

#[derive(Default)]
pub struct Variables {
    slots: Vec<Slot>,
    /// For each assignment in an open conditional, the state that it replaced.
    trail: Vec<(Variable, State)>,
    /// Those of all open conditionals, the innermost last.
    changes: Vec<Change>,
    open: usize,
    /// How many assignments have been taken back in all.
    pub taken_back: usize,
}

impl Variables {
    pub fn add(&mut self, count: u32) -> Variable {
        let first = self.slots.len();
        self.slots.resize(first + count as usize, Slot::default());
        Variable(first as u32)
    }

    pub fn get(&self, variable: Variable) -> State {
        self.slots[variable.index()].state
    }

    pub fn set(&mut self, variable: Variable, state: State) {
        let old = std::mem::replace(&mut self.slots[variable.index()].state, state);
        if self.open > 0 && old != state {
            self.trail.push((variable, old));
        }
    }

    pub fn trail_len(&self) -> usize {
        self.trail.len()
    }

    pub fn open(&mut self) -> Checkpoint {
        self.open_at(self.trail.len())
    }

    /// Opens a conditional in hindsight, where the trail had this length.
    pub fn open_at(&mut self, trail: usize) -> Checkpoint {
        self.open += 1;
        Checkpoint { trail, changes: self.changes.len() }
    }

    /// What the first arm from `start` certainly assigns. `inner` is the next open conditional.
    pub fn assigned_in_first_arm(
        &self,
        start: Checkpoint,
        inner: Option<Checkpoint>,
    ) -> impl Iterator<Item = Variable> {
        let changes =
            &self.changes[start.changes..inner.map_or(self.changes.len(), |inner| inner.changes)];
        changes.iter().filter(|change| change.arms[0].on_every_path).map(|change| change.variable)
    }

    /// Takes back the assignments since `start`, and records them as the changes of `arm`.
    pub fn take_back(&mut self, start: Checkpoint, arm: usize) {
        self.taken_back += self.trail.len() - start.trail;
        // Inner conditionals may have listed the same variables in the meantime.
        for (position, change) in self.changes.iter().enumerate().skip(start.changes) {
            self.slots[change.variable.index()].change = position as u32;
        }
        for &(variable, old) in &self.trail[start.trail..] {
            let slot = &mut self.slots[variable.index()];
            let position = slot.change as usize;
            let listed =
                self.changes.get(position).is_some_and(|change| change.variable == variable);
            if position < start.changes || !listed {
                slot.change = self.changes.len() as u32;
                self.changes.push(Change { variable, arms: [old; 2] });
            }
            self.changes[slot.change as usize].arms[arm] = slot.state;
        }
        for (variable, old) in self.trail.drain(start.trail..).rev() {
            self.slots[variable.index()].state = old;
        }
    }

    /// Ends the conditional. `outcome` gives the new state for each recorded change, if it has one.
    pub fn close(
        &mut self,
        start: Checkpoint,
        mut outcome: impl FnMut([State; 2]) -> Option<State>,
    ) {
        self.open -= 1;
        for position in start.changes..self.changes.len() {
            let Change { variable, arms } = self.changes[position];
            if let Some(state) = outcome(arms) {
                self.set(variable, state);
            }
        }
        self.changes.truncate(start.changes);
        if self.open == 0 {
            self.trail.clear();
        }
    }
}
