//! The variables of one function.
//!
//! A variable that is just assigned lasts to the end of its function, as in Impala. One that is
//! declared ends with its block, as in C.

use super::Resolver;
use crate::MAX_INSTRUCTIONS;
use crate::diagnostic::Kind;
use crate::ssa::Variable;
use crate::syntax::{DeclaratorId, ItemId, ItemKind, Name, Step, Symbol};

#[derive(Clone, Copy)]
pub(super) struct Local {
    owner: ItemId,
    pub variable: Variable,
    pub origin: Origin,
    /// How many blocks were open where C would have the variable declared, and the innermost of them.
    scope: (u32, Option<u32>),
    /// How many loops were open at its declaration. These give it a new life in each iteration.
    outer_loops: u32,
    /// How many loops had begun at its latest assignment.
    loops_seen: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Origin {
    Assigned,
    ArrayParameter,
    Declared(DeclaratorId),
}

#[derive(Default)]
pub(super) struct Scopes {
    pub variables: u32,
    /// The open blocks, each by the number of its first node.
    blocks: Vec<u32>,
    /// Each declared name with its former meaning, and how many blocks were open.
    declared: Vec<(Symbol, Option<Local>, usize)>,
    /// The open loops, by their numbers.
    loops: Vec<u32>,
}

impl Resolver<'_, '_> {
    pub(super) fn open_block(&mut self, node: u32) {
        self.scopes.blocks.push(node);
    }

    pub(super) fn close_block(&mut self) {
        let depth = self.scopes.blocks.len();
        while let Some((symbol, former, _)) = self.scopes.declared.pop_if(|entry| entry.2 == depth)
        {
            let meanings = &mut self.meanings[symbol.index()];
            (meanings.local, meanings.ended_in) = (former, Some(self.item));
        }
        self.scopes.blocks.pop();
    }

    pub(super) fn open_loop(&mut self) -> Step {
        let number = self.links.loops.len() as u32;
        self.links.loops.push(Vec::new());
        self.scopes.loops.push(number);
        Step::Loop(number)
    }

    pub(super) fn close_loop(&mut self) {
        self.scopes.loops.pop();
        self.close_block();
    }

    pub(super) fn local(&self, symbol: Symbol) -> Option<Local> {
        self.meanings[symbol.index()].local.filter(|local| local.owner == self.item)
    }

    /// The variable of this name, which is made if there is none.
    pub(super) fn variable(&mut self, symbol: Symbol) -> &mut Local {
        let local = match self.local(symbol) {
            Some(local) if self.is_open(local.scope) => local,
            Some(local) => Local { scope: self.scope(), ..local },
            None => self.fresh_local(),
        };
        self.meanings[symbol.index()].local.insert(local)
    }

    pub(super) fn fresh_local(&mut self) -> Local {
        self.scopes.variables += 1;
        Local {
            owner: self.item,
            variable: Variable(self.scopes.variables - 1),
            origin: Origin::Assigned,
            scope: self.scope(),
            outer_loops: 0,
            loops_seen: 0,
        }
    }

    /// C would hide an outer variable, which is seldom what the writer means.
    pub(super) fn declare(&mut self, id: DeclaratorId) -> Step {
        let name = self.source.declarator(id).name;
        let former = self.local(name.symbol);
        if former.is_some_and(|local| self.is_open(local.scope)) {
            let help = "remove the type to assign to it, or choose another name".into();
            self.complain(Kind::Redefinition, name, "is already a variable", Some(help));
        }
        let outer_loops = self.scopes.loops.len() as u32;
        let local = Local { origin: Origin::Declared(id), outer_loops, ..self.fresh_local() };
        self.meanings[name.symbol.index()].local = Some(local);
        self.scopes.declared.push((name.symbol, former, self.scopes.blocks.len()));
        Step::Define(local.variable, id)
    }

    /// The variable that is assigned, wholly or in an element.
    pub(super) fn assign(&mut self, name: Name) -> Variable {
        let global =
            self.meanings[name.symbol.index()].constant.map(|item| self.source.item(item).kind);
        let nature = match (self.local(name.symbol).map(|local| local.origin), global) {
            (Some(Origin::Declared(id)), _) => {
                let declarator = &mut self.source.declarators[id.index()];
                declarator.is_assigned = true;
                declarator.is_constant.then_some("is a constant")
            }
            (Some(Origin::ArrayParameter), _) => Some("is the caller's array"),
            (None, Some(ItemKind::Param)) => Some("is set by the host"),
            (None, Some(_)) => Some("is a constant"),
            _ => None,
        };
        if let Some(nature) = nature {
            self.complain(
                Kind::Redefinition,
                name,
                &format!("{nature}, and cannot be assigned"),
                None,
            );
        }
        let begun = self.links.loops.len() as u32;
        let local = self.variable(name.symbol);
        let Local { variable, outer_loops, loops_seen, .. } = *local;
        local.loops_seen = begun;
        // The open loops that began before the latest assignment have the variable already.
        if self.carried <= MAX_INSTRUCTIONS {
            let loops = self.scopes.loops[outer_loops as usize..].iter().rev();
            for &number in loops.take_while(|&&number| number >= loops_seen) {
                self.links.loops[number as usize].push(variable);
                self.carried += 1;
            }
            if self.carried > MAX_INSTRUCTIONS {
                let complaint = format!("takes the source past {MAX_INSTRUCTIONS} operations");
                self.complain(Kind::Limit, name, &complaint, None);
            }
        }
        variable
    }

    fn scope(&self) -> (u32, Option<u32>) {
        (self.scopes.blocks.len() as u32, self.scopes.blocks.last().copied())
    }

    fn is_open(&self, (depth, block): (u32, Option<u32>)) -> bool {
        self.scopes
            .blocks
            .get(..depth as usize)
            .is_some_and(|blocks| blocks.last().copied() == block)
    }
}
