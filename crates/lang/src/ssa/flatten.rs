//! Keeps the IR linear in the size of the text.
//!
//! A variable needs one phi for each region that it leaves. Chains of `else if` and rows of guards
//! nest without bound, so a variable for each link would cost the square of their length. Long
//! ones are therefore cut into pieces that follow one another, joined by a mask.

use super::variables::State;
use super::{Returned, Ssa, Variable, carry_through};
use oribi_ir::Op;

/// The most links of a piece.
const PIECE: usize = 32;

impl Ssa {
    /// Takes the place of `begin_else` where the second arm is just another conditional: its
    /// condition and its `begin_if` follow, and one `end_if` closes the whole chain.
    ///
    /// As after [`Ssa::flatten`], earlier values are to be had only through variables.
    pub fn begin_else_if(&mut self) {
        if self.unreachable_branches > 0 {
            self.unreachable_branches -= 1;
            return;
        }
        self.continue_chain();
        let links = self.branches.iter().rev().take_while(|branch| branch.is_chained).count();
        if links < PIECE {
            return;
        }
        let Some(assigned) = self.assigned_by_all(links) else {
            // Every link has returned, so the rest of the chain simply follows.
            self.end_if();
            return self.flatten();
        };
        let (untaken, holds) = (self.add_variables(1), self.code.mask(true));
        self.write(untaken, holds);
        self.end_if();
        self.flatten();

        // The first link of the next piece stands for all earlier ones.
        let untaken = self.read(untaken);
        let taken = self.op(Op::Not, &[untaken]);
        self.begin_if(taken);
        for variable in assigned {
            let value = self.read(variable);
            self.write(variable, value);
        }
        self.continue_chain();
    }

    /// Closes the guards of the present arm if there are many. Call it after `end_if`, wherever no
    /// value is held but in variables: the others may go out of scope.
    pub fn flatten(&mut self) {
        // No variable ever leaves the function's outermost guards.
        let Some(branch) = self.branches.last() else { return };
        let closing = branch.arm_guards..self.guards.len();
        if closing.len() < PIECE {
            return;
        }
        let Ssa { code, guards, variables, limit, .. } = self;
        let start = variables.open_at(guards[closing.start].trail);
        variables.take_back(start, 0);
        variables.close(start, |[state, _]| {
            let made = state.value.filter(|_| code.len() <= *limit)?;
            let value = carry_through(code, &mut guards[closing.clone()], made);
            Some(State { value: Some(value), ..state })
        });
        if let Some((done, results)) = self.returned_in(closing.clone(), self.returned) {
            self.returned = Returned::Some { done, results };
        }
        self.place = self.guards[closing.start].region.tail;
        self.guards.truncate(closing.start);
    }

    fn continue_chain(&mut self) {
        self.begin_else();
        self.branches.last_mut().expect("a conditional is open").is_chained = true;
    }

    /// The variables that are certain to be assigned by whichever of the last `links` links goes
    /// on, or nothing if none does.
    fn assigned_by_all(&self, links: usize) -> Option<Vec<Variable>> {
        let chain = &self.branches[self.branches.len() - links..];
        let (mut going_on, mut assigned) = (0, Vec::new());
        for (position, link) in chain.iter().enumerate() {
            if !matches!(link.first.1, Returned::All(_)) {
                let next = chain.get(position + 1).map(|next| next.variables);
                going_on += 1;
                assigned.extend(self.variables.assigned_in_first_arm(link.variables, next));
            }
        }
        assigned.sort_unstable_by_key(|variable| variable.0);
        let common = assigned.chunk_by(PartialEq::eq).filter(|same| same.len() == going_on);
        (going_on > 0).then(|| common.map(|same| same[0]).collect())
    }
}
