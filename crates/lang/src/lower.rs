//! Runs the resolved steps on a stack of IR values.
//!
//! A value is a number or a truth, and becomes the other where it is needed, as in C. Each function
//! begins by computing the constants that it uses; folding them is the optimiser's job.

use crate::MAX_INSTRUCTIONS;
use crate::diagnostic::{Diagnostic, Kind, Quoted, Report};
use crate::resolve::Links;
use crate::ssa::{Mark, Ssa, Variable};
use crate::syntax::{Binary, Item, ItemId, ItemKind, Literal, Name, Node, Source, Step};
use oribi_ir::{Func, MathFn, Module, Op, Type, Value};

/// `order` has every item after those that it uses.
pub fn lower(
    source: &Source,
    links: &Links,
    order: &[ItemId],
    report: &mut Report,
) -> Option<Module> {
    let mut constants = vec![Constant::default(); order.len()];
    for (rank, item) in order.iter().enumerate() {
        constants[item.index()].rank = rank;
    }
    let mut budget = MAX_INSTRUCTIONS;
    let mut funcs = Vec::with_capacity(links.functions.len());
    for &id in &links.functions {
        let item = source.item(id);
        let needed = needed_constants(source, links, id, &mut constants);
        // A constant that only renames another costs time but no instruction.
        budget = budget.saturating_sub(needed.len());
        let mut ssa = Ssa::new(vec![Type::F64; item.params.len()], budget);
        ssa.reserve(item.params.len() + item.body.len());
        ssa.add_variables(links.bodies[id.index()].variables);
        let lowering = Lowering {
            source,
            links,
            item,
            constants: &mut constants,
            report,
            ssa,
            stack: Vec::with_capacity(16),
            marks: Vec::new(),
            warned: Vec::new(),
        };
        let Some((size, func)) = lowering.function(&needed) else {
            let name = Quoted(source.spelling(item.name));
            let message = format!("{name} takes the source past {MAX_INSTRUCTIONS} operations");
            report.add(Diagnostic::new(Kind::Limit, source.span(item.name), message));
            return None;
        };
        budget -= size;
        funcs.push(func);
    }
    Some(Module { funcs, ..Module::default() })
}

#[derive(Clone, Copy, Default)]
struct Constant {
    rank: usize,
    /// The latest function to need it, and its value there.
    user: Option<ItemId>,
    value: Value,
}

/// The constants that `function` uses, directly or through others, each after those that it uses.
fn needed_constants(
    source: &Source,
    links: &Links,
    function: ItemId,
    constants: &mut [Constant],
) -> Vec<ItemId> {
    let mut needed = Vec::new();
    let (mut next, mut searched) = (Some(function), 0);
    while let Some(user) = next {
        for used in links.uses(user) {
            if source.item(used.item).kind == ItemKind::Constant
                && constants[used.item.index()].user.replace(function) != Some(function)
            {
                needed.push(used.item);
            }
        }
        next = needed.get(searched).copied();
        searched += 1;
    }
    needed.sort_unstable_by_key(|item| constants[item.index()].rank);
    needed
}

struct Lowering<'a> {
    source: &'a Source<'a>,
    links: &'a Links,
    item: &'a Item,
    constants: &'a mut [Constant],
    report: &'a mut Report,
    ssa: Ssa,
    stack: Vec<Value>,
    /// Where the open operands of `&&`, `||` and `?:` begin.
    marks: Vec<Mark>,
    /// By variable: whether it was found unassigned.
    warned: Vec<bool>,
}

impl Lowering<'_> {
    /// The function with what it takes of the budget, or nothing if that does not suffice.
    fn function(mut self, constants: &[ItemId]) -> Option<(usize, Func)> {
        for (index, &variable) in self.links.ports[self.item.params.clone()].iter().enumerate() {
            let value = self.ssa.emit(|b| b.param(index));
            self.ssa.write(variable, value);
        }
        for &constant in constants {
            self.run(self.source.item(constant))?;
            self.constants[constant.index()].value = self.number();
        }
        self.run(self.item)?;
        if !self.item.outputs.is_empty() {
            self.leave();
        } else if self.ssa.is_reachable() {
            let name = Quoted(self.source.spelling(self.item.name));
            let message = format!("{name} can reach its end without `return`, and then gives NaN");
            self.report.add(Diagnostic::new(Kind::MissingResult, self.item.end, message));
            let nan = self.ssa.emit(|b| b.f64(f64::NAN));
            self.ssa.leave(&[nan]);
        }
        Some((self.ssa.size(), self.ssa.finish()?))
    }

    fn run(&mut self, item: &Item) -> Option<()> {
        for &node in &self.source.nodes[item.body.clone()] {
            self.step(node);
            if self.ssa.is_too_large() {
                return None;
            }
        }
        Some(())
    }

    fn step(&mut self, Node { step, at }: Node) {
        let value = match step {
            Step::Number(Literal(number)) => self.ssa.emit(|b| b.f64(number)),
            Step::Constant(item) => self.constants[item.index()].value,
            Step::Read(variable, symbol) => {
                self.read(variable, Name { symbol, at }, Kind::Unassigned)
            }
            Step::Negate => {
                let operand = self.number();
                self.ssa.op(Op::FNeg, &[operand])
            }
            Step::Not => {
                let operand = self.truth();
                self.ssa.op(Op::Not, &[operand])
            }
            Step::Binary(operator) => self.binary(operator),
            Step::Builtin(builtin) => {
                self.call(builtin.arity(), |ssa, args| ssa.emit(|b| builtin.build(b, args)))
            }
            Step::Invoke { function, args } => self
                .call(args as usize, |ssa, args| ssa.emit(|b| b.invoke(function, Type::F64, args))),
            Step::Test | Step::Otherwise => {
                let value = if matches!(step, Step::Test) { self.truth() } else { self.number() };
                self.marks.push(self.ssa.mark());
                value
            }
            Step::And | Step::Or => {
                let (right, left, mark) = (self.truth(), self.pop(), self.pop_mark());
                let combine = if matches!(step, Step::And) { Ssa::and } else { Ssa::or };
                combine(&mut self.ssa, left, (mark, right))
            }
            Step::Choose => {
                let second = (self.pop_mark(), self.number());
                let first = (self.pop_mark(), self.pop());
                let condition = self.pop();
                self.ssa.choose(condition, first, second)
            }
            _ => return self.statement(step),
        };
        self.stack.push(value);
    }

    fn statement(&mut self, step: Step) {
        match step {
            Step::Write(variable) => {
                let value = self.number();
                self.ssa.write(variable, value);
            }
            Step::Discard => _ = self.pop(),
            Step::Return => {
                let value = self.number();
                self.ssa.leave(&[value]);
            }
            Step::Leave => self.leave(),
            Step::If => {
                let condition = self.truth();
                self.ssa.begin_if(condition);
            }
            Step::Else => self.ssa.begin_else(),
            Step::ElseIf => self.ssa.begin_else_if(),
            Step::EndIf => {
                self.ssa.end_if();
                self.ssa.flatten();
            }
            Step::Nothing => {}
            _ => unreachable!("{step:?} is not a resolved statement"),
        }
    }

    fn binary(&mut self, operator: Binary) -> Value {
        let (b, a) = (self.number(), self.number());
        let (op, operands) = match operator {
            Binary::Remainder => return self.ssa.emit(|code| code.math(MathFn::Fmod, &[a, b])),
            Binary::Power => return self.ssa.emit(|code| code.math(MathFn::Pow, &[a, b])),
            Binary::Add => (Op::FAdd, [a, b]),
            Binary::Subtract => (Op::FSub, [a, b]),
            Binary::Multiply => (Op::FMul, [a, b]),
            Binary::Divide => (Op::FDiv, [a, b]),
            Binary::Less => (Op::FLt, [a, b]),
            Binary::LessEqual => (Op::FLe, [a, b]),
            Binary::Greater => (Op::FLt, [b, a]),
            Binary::GreaterEqual => (Op::FLe, [b, a]),
            Binary::Equal => (Op::FEq, [a, b]),
            Binary::NotEqual => (Op::FNe, [a, b]),
        };
        self.ssa.op(op, &operands)
    }

    /// Takes `count` numbers off the stack and hands them to `callee`.
    fn call(&mut self, count: usize, callee: impl FnOnce(&mut Ssa, &[Value]) -> Value) -> Value {
        let first = self.stack.len() - count;
        for arg in &mut self.stack[first..] {
            *arg = as_number(&mut self.ssa, *arg);
        }
        let result = callee(&mut self.ssa, &self.stack[first..]);
        self.stack.truncate(first);
        result
    }

    /// Returns the named outputs as they stand.
    fn leave(&mut self) {
        if self.ssa.is_reachable() {
            for port in self.item.outputs.clone() {
                let value =
                    self.read(self.links.ports[port], self.source.ports[port], Kind::MissingResult);
                self.stack.push(value);
            }
            self.ssa.leave(&self.stack);
            self.stack.clear();
        }
    }

    fn read(&mut self, variable: Variable, name: Name, warning: Kind) -> Value {
        if !self.ssa.is_assigned(variable) {
            self.warn_unassigned(variable, name, warning);
        }
        self.ssa.read(variable)
    }

    #[cold]
    fn warn_unassigned(&mut self, variable: Variable, name: Name, kind: Kind) {
        self.warned.resize(self.warned.len().max(variable.index() + 1), false);
        if !std::mem::replace(&mut self.warned[variable.index()], true) {
            let quoted = Quoted(self.source.spelling(name));
            let message =
                format!("{quoted} is not assigned on every path, and is NaN on the others");
            self.report.add(Diagnostic::new(kind, self.source.span(name), message));
        }
    }

    fn number(&mut self) -> Value {
        let value = self.pop();
        as_number(&mut self.ssa, value)
    }

    fn truth(&mut self) -> Value {
        let value = self.pop();
        if self.ssa.type_of(value) == Type::MASK {
            return value;
        }
        self.ssa.emit(|b| b.with_constant(Op::FNe, value, 0))
    }

    fn pop(&mut self) -> Value {
        self.stack.pop().expect("operands precede their step")
    }

    fn pop_mark(&mut self) -> Mark {
        self.marks.pop().expect("a test precedes its choice")
    }
}

fn as_number(ssa: &mut Ssa, value: Value) -> Value {
    if ssa.type_of(value) != Type::MASK {
        return value;
    }
    ssa.emit(|b| {
        let (one, zero) = (b.f64(1.0), b.f64(0.0));
        b.op(Op::Select, &[value, one, zero])
    })
}
