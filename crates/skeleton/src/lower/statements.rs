//! Statements: their units, the flow of control between them, and which jumps each one needs.

use std::mem::take;
use std::ops::Range;

use super::{Lowerer, Operand, place};
use crate::ast::{Kind, Node, Type, VarId};
use crate::cost;
use crate::graph::*;
use crate::source::Span;

#[derive(Default)]
pub struct Jumps {
    /// The function's units, in the order of its text.
    pub order: Vec<UnitId>,
    scopes: Vec<Scope>,
    returns: Vec<Jump>,
    gotos: Vec<(String, Jump, Vec<Value>)>,
    labels: Vec<(String, Jump, Value)>,
}

/// A jump or a label, and its position in [`Jumps::order`].
#[derive(Clone, Copy)]
struct Jump {
    unit: UnitId,
    position: usize,
}

/// A loop or a `switch`.
struct Scope {
    unit: UnitId,
    /// For a `switch`, the step that chooses a case.
    choice: Option<Value>,
    breaks: Vec<Value>,
    continues: Vec<(Jump, Vec<Value>)>,
}

impl<'a> Lowerer<'a> {
    /// Lowers a statement into the current unit.
    pub(super) fn statement(&mut self, node: &'a Node) {
        let kids = &node.kids[..];
        match &node.kind {
            Kind::Empty => {}
            Kind::Block => self.block(node),
            Kind::Declarations => kids.iter().for_each(|kid| self.statement(kid)),
            Kind::TypeDeclaration => self.mention_all(node),
            &Kind::Variable { var, initialized, name_end } => {
                self.variable(node, var, initialized, name_end)
            }
            &Kind::If { constexpr } => self.branch(node, constexpr),
            &Kind::Loop { tests_first } => self.repeat(node, tests_first),
            &Kind::Range(var) => self.range(node, var),
            Kind::Switch => self.switch(node),
            Kind::Case => {
                if let Some(scope) = self.jumps.scopes.iter().rfind(|scope| scope.choice.is_some())
                {
                    self.frontier.extend(scope.choice);
                    self.shared.need(scope.unit, self.unit, Need::Jump);
                }
                self.constant(Constant::Other);
                self.part(node, 0, Place::Alone);
            }
            Kind::Label(name) => {
                let target = self.constant(Constant::Other);
                self.jumps.labels.push((name.clone(), self.here(), target));
                self.part(node, 0, Place::Alone);
            }
            Kind::Goto(name) => {
                let jump = self.leave();
                self.jumps.gotos.push((name.clone(), jump, take(&mut self.frontier)));
            }
            Kind::Break => {
                if let Some(scope) = self.jumps.scopes.last_mut() {
                    scope.breaks.append(&mut self.frontier);
                    self.shared.need(scope.unit, self.unit, Need::Jump);
                }
            }
            Kind::Continue => {
                let jump = self.here();
                for scope in self.jumps.scopes.iter_mut().rev() {
                    if scope.choice.is_none() {
                        return scope.continues.push((jump, take(&mut self.frontier)));
                    }
                }
            }
            Kind::Return => self.give_back(node),
            Kind::Try => self.attempt(node),
            &Kind::Catch(var) => {
                let thrown = self.state("exception");
                if let Some(var) = var {
                    let (slot, value) = (self.slot(var), self.read(thrown));
                    let (address, value) = (self.address(slot), self.mix(&[thrown, value], &[]));
                    self.write(address, value);
                }
                self.part(node, 0, Place::Alone);
            }
            _ => _ = self.operand(node),
        }
    }

    /// Lowers a statement's part as a unit of its own, unless a macro has mixed their text.
    fn part(&mut self, parent: &'a Node, index: usize, place: Place) {
        let node = &parent.kids[index];
        let shares_text = |(other, sibling): (usize, &Node)| {
            other != index
                && sibling.kind != Kind::Empty
                && sibling.any(&|part| part.span.overlaps(node.span))
        };
        let is_inside = parent.span.contains(node.span) && parent.span.start < node.span.start;
        if is_inside && !parent.kids.iter().enumerate().any(shares_text) {
            self.separate(std::slice::from_ref(node), node.span, place);
        } else {
            self.statement(node);
        }
    }

    fn block(&mut self, block: &'a Node) {
        let is_outermost =
            self.definition().is_some_and(|definition| std::ptr::eq(&definition.body, block));
        let is_braced = self.is_braced(block);
        // Statements that come from one macro form one unit.
        for group in block.kids.chunk_by(|first, next| first.span.overlaps(next.span)) {
            let end = group.iter().map(|node| node.span.end).max().unwrap_or(0);
            let span = Span { end, ..group[0].span };
            if is_outermost {
                self.outermost = Value(self.body.steps.len() as u32);
            }
            if is_braced && block.span.contains(span) {
                self.separate(group, span, Place::InBlock);
            } else {
                group.iter().for_each(|node| self.statement(node));
            }
        }
    }

    fn separate(&mut self, group: &'a [Node], span: Span, place: Place) {
        let declares = group.iter().any(|node| node.kind == Kind::Declarations);
        let kind = match group {
            _ if declares => StatementKind::Declarations,
            [Node { kind: Kind::Empty, .. }] => return,
            [Node { kind: Kind::Block, .. }] if self.is_braced(&group[0]) => StatementKind::Block,
            [Node { kind: Kind::Loop { .. } | Kind::Range(_), .. }] => StatementKind::Loop,
            [Node { kind: Kind::Return, .. }] => StatementKind::Return,
            _ => StatementKind::Other,
        };
        let form = || Form::Statement(Statement { kind, place, bare: Vec::new() });
        let statement = self.intern(span, form(), Some(self.unit));
        let is_labelled = matches!(group[0].kind, Kind::Case | Kind::Label(_));
        let cost = (!is_labelled).then(|| self.cost(group, span, statement)).flatten();
        self.within(span, form(), |this| group.iter().for_each(|node| this.statement(node)));
        let parts = &self.shared.units[statement.index()].children;
        if matches!(kind, StatementKind::Declarations | StatementKind::Return) && !parts.is_empty()
        {
            let parts = parts.clone();
            if let Some(Form::Cost(cost)) =
                cost.map(|cost| &mut self.shared.units[cost.index()].form)
            {
                cost.covers = parts;
            }
        }
        // Types and constants may be named where the tree does not show it.
        let is_structural = |node: &Node| match node.kind {
            Kind::Variable { var, .. } => self.program[var].constant.is_some(),
            _ => node.kind == Kind::TypeDeclaration,
        };
        if group
            .iter()
            .any(|node| node.kind == Kind::Declarations && node.kids.iter().any(is_structural))
        {
            self.shared.need(self.unit, statement, Need::Syntax);
        }
    }

    /// The unit that evaluates the variables of a statement's cost, just before the statement.
    fn cost(&mut self, group: &'a [Node], span: Span, statement: UnitId) -> Option<UnitId> {
        if self.is_pattern() {
            return None;
        }
        let model = cost::model(self.program, self.id, group)?;
        let cost = Cost {
            statement,
            covers: vec![statement],
            formula: model.formula.clone(),
            estimate: model.estimate,
        };
        let (unit, ()) = self.within(span, Form::Cost(cost), |this| {
            for leaf in model.leaves {
                let is_sequence = this.program.record_of(leaf.ty).is_some();
                let value = if is_sequence { this.elements_of(leaf).1 } else { this.value(leaf) };
                this.require(value);
            }
        });
        if let Form::Cost(shared) = &mut self.shared.units[unit.index()].form
            && !shared.formula.has_same_variables(&model.formula)
        {
            shared.formula = shared.estimate.clone();
        }
        Some(unit)
    }

    fn variable(&mut self, node: &'a Node, id: VarId, initialized: bool, name_end: usize) {
        let (program, var) = (self.program, &self.program[id]);
        if self.definition().is_some() {
            self.shared.declarations.insert(id, self.unit);
        }
        let (dimensions, initializer) =
            node.kids.split_at(node.kids.len() - usize::from(initialized));
        for dimension in dimensions {
            let extent = self.value(dimension);
            self.require(extent);
        }
        let slot = self.slot(id);
        let Some(initializer) = initializer.first() else {
            if let Operand::Place { local: Some(_), .. } = slot {
                let undefined = self.emit(Op::Undefined);
                self.store(slot, undefined);
                self.note_bare(node, id, name_end);
            }
            return;
        };
        let head = Span {
            end: name_end.max(node.span.start),
            ..self.shared.units[self.unit.index()].span
        };
        let is_special = |token: (usize, &[u8])| {
            matches!(token.1, b"auto" | b"decltype" | b"constexpr" | b"__auto_type")
        };
        let is_typed = !head.is_none() && !program[head.file].tokens_in(head).any(is_special);
        let is_computed =
            initializer.has_effects() || initializer.any(&|part| matches!(part.kind, Kind::Var(_)));
        let can_go = program.has_zero(var.ty) && var.constant.is_none() && is_typed && is_computed;
        if matches!(program[var.ty], Type::Record(_))
            && matches!(initializer.kind, Kind::Construct(_))
        {
            self.constructing = var.owner.map(|_| var.name.clone());
            self.initialize(slot, initializer);
        } else {
            self.optional(initializer, &[], can_go.then_some("0"), |this| {
                this.initialize(slot, initializer)
            });
        }
        let address = self.address(slot);
        self.destroy(address, var.ty);
    }

    /// A kept statement may come to read a variable whose assignments are gone; it then gets a zero.
    fn note_bare(&mut self, node: &Node, var: VarId, name_end: usize) {
        let has_jump = |definition: &crate::ast::Definition| {
            definition.is_cxx
                && definition.body.any(&|node| matches!(node.kind, Kind::Goto(_) | Kind::Switch))
        };
        let ends_in_name = node.span.end == name_end
            && self.program.text(node.span).ends_with(self.program[var].name.as_bytes());
        if ends_in_name
            && self.program.has_zero(node.ty)
            && !self.definition().is_some_and(has_jump)
            && let Form::Statement(statement) = &mut self.shared.units[self.unit.index()].form
        {
            statement.bare.push((var, name_end));
        }
    }

    /// A condition, with a point at each operand of `&&`, `||` and `!`.
    fn test(&mut self, node: &'a Node, siblings: &[Node], sense: bool, of: Tested) -> Value {
        let is_spelled_out =
            node.kids.iter().all(|kid| node.span.contains(kid.span) && kid.span != node.span);
        match node.kind {
            Kind::Empty => self.constant(Constant::Other),
            Kind::Logical(_) if is_spelled_out => {
                let left = self.test(&node.kids[0], &node.kids, sense, of);
                self.either(left, |this| this.test(&node.kids[1], &node.kids, sense, of), |_| left)
            }
            Kind::Unary("!") if is_spelled_out => {
                let operand = self.test(&node.kids[0], &[], !sense, of);
                self.mix(&[], &[operand])
            }
            _ => {
                let around = self.nest.map(|index| self.body.loops[index].unit);
                self.point(node, siblings, Point::Test { sense, of, around }, |this| {
                    this.value(node)
                })
            }
        }
    }

    /// If a condition could be a test for one rank: its operands, and whether it asks for equal ones.
    fn comparison(&mut self, node: &'a Node) -> Option<([Value; 2], bool)> {
        let is_simple = |node: &Node| matches!(node.kind, Kind::Var(_) | Kind::Int(_));
        let (operands, are_equal) = match (&node.kind, &node.kids[..]) {
            (Kind::Binary(sign @ ("==" | "!=")), operands) => (operands, *sign == "=="),
            (Kind::Binary(">"), [rank, Node { kind: Kind::Int(0), .. }]) => {
                (std::slice::from_ref(rank), false)
            }
            (Kind::Unary("!"), operand) => (operand, true),
            _ => (std::slice::from_ref(node), false),
        };
        let values = operands.iter().all(is_simple).then(|| self.values(operands))?;
        let other = values.get(1).copied().unwrap_or_else(|| self.constant(Constant::Int(0)));
        Some(([values[0], other], are_equal))
    }

    fn branch(&mut self, node: &'a Node, constexpr: bool) {
        self.statement(&node.kids[0]);
        let condition = if constexpr {
            // The arm that no instantiation takes is invisible, but must still compile.
            let visible: Vec<_> = self.shared.declarations.keys().copied().collect();
            let own = visible.into_iter().filter(|&var| self.program[var].owner == Some(self.id));
            self.shared.mentions.extend(own.map(|var| (self.unit, var)));
            self.value(&node.kids[1])
        } else {
            self.test(&node.kids[1], &node.kids, true, Tested::Branch)
        };
        let comparison = self.comparison(&node.kids[1]);
        let fork = self.emit(Op::Steer(condition));
        let is_in_block = matches!(&self.shared.units[self.unit.index()].form,
            Form::Statement(statement) if statement.place == Place::InBlock);
        self.guards += 1;
        self.part(node, 2, Place::Alone);
        let middle = Value(self.body.steps.len() as u32);
        let after_then = std::mem::replace(&mut self.frontier, vec![fork]);
        self.part(node, 3, if is_in_block { Place::Else } else { Place::Alone });
        if let Some((compared, are_equal)) = comparison {
            let end = Value(self.body.steps.len() as u32);
            self.body.arms.push(Arm { steps: fork..middle, compared, are_equal });
            self.body.arms.push(Arm { steps: middle..end, compared, are_equal: !are_equal });
        }
        self.frontier.extend(after_then);
        self.guards -= 1;
    }

    fn repeat(&mut self, node: &'a Node, tests_first: bool) {
        self.statement(&node.kids[0]);
        let tested = if tests_first { Tested::While } else { Tested::DoWhile };
        let test = |this: &mut Self| {
            let condition = this.test(&node.kids[1], &node.kids, true, tested);
            this.emit(Op::Steer(condition))
        };
        if tests_first {
            self.cycle(node, 3, test, |this| this.statement(&node.kids[2]));
        } else {
            self.cycle(node, 3, |this| this.constant(Constant::Other), |this| _ = test(this));
        }
    }

    fn range(&mut self, node: &'a Node, var: VarId) {
        let (elements, count) = self.elements_of(&node.kids[0]);
        let test = |this: &mut Self| {
            let exit = this.emit(Op::Steer(count));
            let slot = this.slot(var);
            this.bind(slot, place(elements, this.program.referent(this.program[var].ty)));
            exit
        };
        self.cycle(node, 1, test, |_| {});
    }

    /// The shape of every loop. It may be left after `head`, after `tail`, and by `break`.
    fn cycle(
        &mut self,
        node: &'a Node,
        body: usize,
        head: impl FnOnce(&mut Self) -> Value,
        tail: impl FnOnce(&mut Self),
    ) {
        let outer = self.nest.replace(self.body.loops.len());
        self.body.loops.push(Loop {
            parent: outer,
            unit: self.unit,
            short: cost::is_short(self.program, node),
        });
        self.guards += 1;
        let top = self.constant(Constant::Other);
        let exit = head(self);
        self.jumps.scopes.push(Scope {
            unit: self.unit,
            choice: None,
            breaks: Vec::new(),
            continues: Vec::new(),
        });
        self.part(node, body, Place::Alone);
        let scope = self.jumps.scopes.pop().expect("pushed above");
        for (jump, from) in scope.continues {
            self.skips(jump, jump.position..self.jumps.order.len());
            self.frontier.extend(from);
        }
        tail(self);
        self.body[top].before.extend(&self.frontier);
        if node.kind != (Kind::Loop { tests_first: false }) {
            self.frontier = vec![exit];
        }
        self.frontier.extend(scope.breaks);
        self.guards -= 1;
        self.nest = outer;
    }

    fn switch(&mut self, node: &'a Node) {
        self.statement(&node.kids[0]);
        let point = Point::Number("value of a switch".into());
        let value = match self.program[node.kids[1].ty] {
            Type::Int { bytes: ..=4, .. } => {
                self.point(&node.kids[1], &node.kids, point, |this| this.value(&node.kids[1]))
            }
            _ => self.value(&node.kids[1]),
        };
        let choice = self.emit(Op::Steer(value));
        self.jumps.scopes.push(Scope {
            unit: self.unit,
            choice: Some(choice),
            breaks: Vec::new(),
            continues: Vec::new(),
        });
        self.guards += 1;
        self.part(node, 2, Place::Alone);
        self.guards -= 1;
        let scope = self.jumps.scopes.pop().expect("pushed above");
        self.frontier.extend(scope.breaks.into_iter().chain([choice]));
    }

    fn attempt(&mut self, node: &'a Node) {
        // Whatever may throw stores here, so a kept `try` keeps it.
        let thrown = self.state("exception");
        let thrown = self.read(thrown);
        let first = self.emit(Op::Steer(thrown));
        self.part(node, 0, Place::Alone);
        let (anywhere, mut ends) =
            (first.0..self.body.steps.len() as u32, take(&mut self.frontier));
        self.guards += 1;
        for handler in &node.kids[1..] {
            self.frontier = anywhere.clone().map(Value).collect();
            self.statement(handler);
            ends.append(&mut self.frontier);
        }
        self.guards -= 1;
        self.frontier = ends;
    }

    fn give_back(&mut self, node: &'a Node) {
        if let Some(value) = node.kids.first() {
            let program = self.program;
            let deduced = self.definition().is_some_and(|definition| definition.deduced);
            let declared = program[self.id].result;
            let ty = if program[self.id].class.is_none()
                && deduced
                && declared == crate::ast::TypeId::UNKNOWN
            {
                value.ty
            } else {
                declared
            };
            let can_go = program.has_zero(ty) && !deduced && program.constant(value).is_none();
            self.optional(value, &[], can_go.then_some("0"), |this| {
                let result = this.pass(value, ty);
                this.emit(Op::Return(result));
            });
        }
        let jump = self.leave();
        self.jumps.returns.push(jump);
        self.frontier.clear();
    }

    fn here(&self) -> Jump {
        Jump { unit: self.unit, position: self.jumps.order.len() }
    }

    /// A jump out of all the loops around it, which each of them therefore needs.
    fn leave(&mut self) -> Jump {
        for scope in self.jumps.scopes.iter().filter(|scope| scope.choice.is_none()) {
            self.shared.need(scope.unit, self.unit, Need::Jump);
        }
        self.here()
    }

    fn skips(&mut self, jump: Jump, skipped: Range<usize>) {
        for &unit in &self.jumps.order[skipped] {
            self.shared.need(unit, jump.unit, Need::Jump);
        }
    }

    pub(super) fn finish_jumps(&mut self, keeps_returns: bool) {
        let (gotos, labels) = (take(&mut self.jumps.gotos), take(&mut self.jumps.labels));
        let mut goes_back = false;
        for (name, jump, from) in &gotos {
            for &(_, label, target) in labels.iter().filter(|label| label.0 == *name) {
                self.body[target].before.extend(from);
                self.shared.need(jump.unit, label.unit, Need::Syntax);
                // A jump may lead into a branch.
                self.body.arms.retain(|arm| {
                    !arm.steps.contains(&target) || from.iter().all(|from| arm.steps.contains(from))
                });
                goes_back |= target <= from.iter().copied().max().unwrap_or(target);
                self.skips(*jump, jump.position..label.position.max(jump.position));
            }
        }
        for jump in take(&mut self.jumps.returns) {
            self.skips(jump, jump.position..self.jumps.order.len());
            if keeps_returns || goes_back {
                self.hold(jump.unit);
            }
        }
        if goes_back {
            // The text's order says nothing about a loop that is made of jumps.
            gotos
                .iter()
                .for_each(|(_, jump, _)| self.shared.need(self.unit, jump.unit, Need::Jump));
            self.body.steps.iter_mut().for_each(|step| step.outermost = Value(0));
        }
    }
}
