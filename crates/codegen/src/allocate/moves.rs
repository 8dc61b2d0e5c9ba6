//! Orders moves that must seem to happen all at once.

use super::state::{State, members};
use crate::action::{Action, Place, Reg};
use crate::machine::{ClassId, MAX_BANKS};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub struct Move {
    pub class: ClassId,
    pub to: Place,
    pub from: Place,
}

/// The class of what each register holds, if any move reads or writes it.
type Contents = [Option<ClassId>; 32 * MAX_BANKS];

impl State<'_> {
    /// No two moves have one destination. A register that no move names may be destroyed, so whatever
    /// must stay in place comes as a move onto itself.
    pub fn move_all(&mut self, mut moves: Vec<Move>) {
        if moves.iter().all(|step| step.to == step.from) {
            return;
        }
        let mut contents: Contents = [None; _];
        for step in &moves {
            if let Place::Register(register) = step.from {
                contents[usize::from(register.0)] = Some(step.class);
            }
        }
        moves.retain(|step| step.to != step.from);
        if let [only] = moves[..] {
            return self.move_one(only, &mut contents);
        }

        let mut readers: FxHashMap<Place, u32> = FxHashMap::default();
        moves.iter().for_each(|step| *readers.entry(step.from).or_default() += 1);
        let mut waiting: FxHashMap<Place, Move> = FxHashMap::default();
        let mut ready = Vec::new();
        for &step in moves.iter().rev() {
            if readers.contains_key(&step.to) {
                waiting.insert(step.to, step);
            } else {
                ready.push(step);
            }
        }
        while let Some(step) = ready.pop() {
            self.move_one(step, &mut contents);
            let remaining = readers.entry(step.from).and_modify(|count| *count -= 1).or_default();
            if *remaining == 0 {
                ready.extend(waiting.remove(&step.from));
            }
        }

        // Only cycles remain. One value of each waits in memory while the others move up.
        for step in moves {
            let Some(first) = waiting.remove(&step.to) else { continue };
            let parked = self.new_slot(first.class);
            self.move_one(Move { to: parked, ..first }, &mut contents);
            let mut vacated = first.from;
            while let Some(next) = waiting.remove(&vacated) {
                self.move_one(next, &mut contents);
                vacated = next.from;
            }
            self.move_one(Move { from: parked, ..first }, &mut contents);
            self.free_slot(parked, first.class);
        }
    }

    fn move_one(&mut self, Move { class, to, from }: Move, contents: &mut Contents) {
        if let Place::Register(register) = to {
            contents[usize::from(register.0)] = Some(class);
        } else if !matches!(from, Place::Register(_)) {
            return self.move_within_memory(Move { class, to, from }, contents);
        }
        self.push(Action::Move { class, to, from });
    }

    /// Goes through a spare register, or borrows one.
    fn move_within_memory(&mut self, Move { class, to, from }: Move, contents: &Contents) {
        let content = |register: &Reg| contents[usize::from(register.0)];
        let register = members(self.allowed[usize::from(class)]).min_by_key(content);
        let register = register.expect("a class has registers");
        let borrowed = content(&register).map(|class| (class, self.new_slot(class)));
        let via = Place::Register(register);
        if let Some((class, slot)) = borrowed {
            self.push(Action::Move { class, to: slot, from: via });
        }
        self.push(Action::Move { class, to: via, from });
        self.push(Action::Move { class, to, from: via });
        if let Some((class, slot)) = borrowed {
            self.push(Action::Move { class, to: via, from: slot });
            self.free_slot(slot, class);
        }
    }
}
