//! Tells a pass that walks forwards which earlier values it can still see.

use oribi_ir::Op;

/// An arm, the body of a loop, or the whole function.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope(u32);

pub struct Scopes {
    is_open: Vec<bool>,
    current: Scope,
    outer: Vec<Scope>,
}

impl Scopes {
    pub fn new() -> Scopes {
        Scopes { is_open: vec![true], current: Scope(0), outer: Vec::new() }
    }

    /// Moves past an instruction.
    #[inline]
    pub fn pass(&mut self, op: Op) {
        if matches!(op, Op::Else | Op::End | Op::Repeat) {
            self.is_open[self.current.0 as usize] = false;
            self.current = self.outer.pop().expect("regions are well nested");
        }
        // What precedes a loop's `while` stays visible after the loop, so only the rest is a scope.
        if matches!(op, Op::If | Op::Else | Op::While) {
            self.outer.push(self.current);
            self.current = Scope(self.is_open.len() as u32);
            self.is_open.push(true);
        }
    }

    /// As [`Scopes::pass`], but hides all of a loop after it. Using a loop's values afterwards is
    /// allowed, but makes the vectoriser keep computing them for lanes that have left.
    #[inline]
    pub fn pass_hiding_loops(&mut self, op: Op) {
        match op {
            Op::Loop => self.pass(Op::While),
            Op::While => {}
            _ => self.pass(op),
        }
    }

    #[inline]
    pub fn current(&self) -> Scope {
        self.current
    }

    #[inline]
    pub fn sees(&self, scope: Scope) -> bool {
        self.is_open[scope.0 as usize]
    }
}
