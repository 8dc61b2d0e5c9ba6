//! Runs the resolved steps on a stack of operands, and checks their types.
//!
//! Arithmetic on literals is done here, since sizes and tables need its results. All other folding
//! is the optimiser's job.

mod arrays;
mod elements;
mod expression;
mod globals;
mod operand;
mod probes;
mod statement;

use crate::diagnostic::{Diagnostic, Kind, Quoted, Report};
use crate::resolve::Links;
use crate::ssa::{Mark, Ssa};
use crate::syntax::{Item, ItemId, ItemKind, Name, Node, Packed, Port, Source, Step};
use crate::{Declaration, Fault, MAX_INSTRUCTIONS, Program, Scalar};
use arrays::Array;
use globals::Global;
use operand::{Known, Operand, convert};
use oribi_ir::{Bound, Builder, Func, Module, Op, Type, Value};
use rustc_hash::FxHashMap;
use statement::Place;

/// What all functions of a source have in common.
#[derive(Default)]
struct Shared {
    /// By item.
    globals: Vec<Global>,
    /// By item: the function of the module that a call invokes, or the slot of a host function.
    callees: Vec<u32>,
    bindings: Vec<Bound>,
    declarations: Vec<Declaration>,
    faults: Vec<Fault>,
    /// The fault of each place in the text, which may be lowered more than once.
    fault_at: FxHashMap<u32, u32>,
    /// The slot of the probes, if there are to be any.
    probes: Option<u32>,
}

/// `order` has every item after those that it uses. The program has no warnings yet.
pub fn lower(
    source: &Source,
    links: &Links,
    order: &[ItemId],
    tracer: Option<crate::trace::Tracer>,
    report: &mut Report,
) -> Option<Program> {
    let mut shared = Shared {
        globals: vec![Global::default(); order.len()],
        callees: links.bodies.iter().map(|body| body.function.unwrap_or(0)).collect(),
        ..Shared::default()
    };
    for &id in order
        .iter()
        .filter(|&&id| matches!(source.item(id).kind, ItemKind::Extern | ItemKind::Grid(_)))
    {
        shared.declare_function(source, id);
    }
    let mut values =
        order.iter().enumerate().filter(|&(_, &id)| source.item(id).is_value()).peekable();
    if values.peek().is_some() {
        let mut scratch = Lowering::new(
            source,
            links,
            &mut shared,
            report,
            Ssa::new(Vec::new(), MAX_INSTRUCTIONS),
        );
        if let Some((_, &id)) = values.find(|&(rank, &id)| scratch.study(id, rank).is_none()) {
            return too_large(source, id, report);
        }
    }

    if let Some(tracer) = tracer {
        shared.probes = Some(shared.bindings.len() as u32);
        shared.bindings.push(crate::trace::service(tracer));
    }

    let mut budget = MAX_INSTRUCTIONS;
    let mut funcs = Vec::with_capacity(links.functions.len());
    for (number, &id) in (0..).zip(&links.functions) {
        let (item, callee) = (source.item(id), shared.callees[id.index()]);
        let func = if item.kind != ItemKind::Function {
            placeholder(item)
        } else if callee != number {
            entry(source, item, callee)
        } else {
            let needed = shared.needed_by(source, links, id);
            // A constant that only renames another costs time but no instruction.
            budget = budget.saturating_sub(needed.len());
            let ssa = Ssa::new(param_types(source, item), budget);
            let Some((size, func)) =
                Lowering::new(source, links, &mut shared, report, ssa).function(id, &needed)
            else {
                return too_large(source, id, report);
            };
            budget -= size;
            func
        };
        funcs.push(func);
    }
    let Shared { bindings, mut declarations, faults, .. } = shared;
    declarations.sort_unstable_by_key(|declaration| declaration.span.start);
    let functions =
        links.functions[..links.entries].iter().map(|&item| source.signature(item)).collect();
    let module = Module { funcs, bindings };
    (!report.has_errors()).then_some(Program {
        module,
        functions,
        declarations,
        faults,
        warnings: Vec::new(),
    })
}

fn too_large(source: &Source, id: ItemId, report: &mut Report) -> Option<Program> {
    let name = source.item(id).name;
    let message = format!(
        "{} takes the source past {MAX_INSTRUCTIONS} operations",
        Quoted(source.spelling(name))
    );
    report.add(Diagnostic::new(Kind::Limit, source.span(name), message));
    None
}

/// Only the host calls a function with several outputs, so that one takes and gives doubles itself.
fn param_types(source: &Source, item: &Item) -> Vec<Type> {
    if item.outputs.len() > 1 && !source.takes_arrays(item) {
        return vec![Type::F64; item.params.len()];
    }
    let mut types = Vec::with_capacity(item.params.len());
    for port in &source.ports[item.params.clone()] {
        types.push(if port.rank == 0 { port.ty.in_ir() } else { Type::ADDR });
        types.extend((0..port.rank).map(|_| Type::I64));
    }
    types
}

fn placeholder(grid: &Item) -> Func {
    let mut b = Builder::new(vec![Type::F64; grid.params.len()]);
    let nan = b.f64(f64::NAN);
    b.finish(&[nan])
}

/// The face of the function `typed` towards the host, which passes and takes doubles.
fn entry(source: &Source, item: &Item, typed: u32) -> Func {
    let mut b = Builder::new(vec![Type::F64; item.params.len()]);
    let arg = |(index, port): (usize, &Port)| {
        let real = b.param(index);
        convert(&mut b, real, Scalar::Real, port.ty)
    };
    let args: Vec<_> = source.ports[item.params.clone()].iter().enumerate().map(arg).collect();
    let ty = source.result_type(item);
    let result = b.invoke(typed, ty.in_ir(), &args);
    let result = convert(&mut b, result, ty, Scalar::Real);
    b.finish(&[result])
}

struct Lowering<'a> {
    source: &'a Source<'a>,
    links: &'a Links,
    shared: &'a mut Shared,
    report: &'a mut Report,
    ssa: Ssa,
    /// The first byte of the token of the present step.
    at: u32,
    stack: Vec<Operand>,
    /// Where the open operands of `&&`, `||` and `?:` begin.
    marks: Vec<Mark>,
    /// By variable.
    places: Vec<Place>,
    arrays: Vec<Array>,
    /// By variable: whether it was found unassigned.
    warned: Vec<bool>,
}

impl<'a> Lowering<'a> {
    fn new(
        source: &'a Source<'a>,
        links: &'a Links,
        shared: &'a mut Shared,
        report: &'a mut Report,
        ssa: Ssa,
    ) -> Self {
        Lowering {
            source,
            links,
            shared,
            report,
            ssa,
            at: 0,
            stack: Vec::with_capacity(16),
            marks: Vec::new(),
            places: Vec::new(),
            arrays: Vec::new(),
            warned: Vec::new(),
        }
    }

    /// The function with what it takes of the budget, or nothing if that does not suffice.
    fn function(mut self, id: ItemId, globals: &[ItemId]) -> Option<(usize, Func)> {
        let (item, variables) = (self.source.item(id), self.links.bodies[id.index()].variables);
        self.ssa.reserve(item.params.len() + item.body.len());
        self.ssa.add_variables(variables);
        self.places.resize(variables as usize, Place::Variable(Scalar::Real));
        self.enter(item);
        globals.iter().try_for_each(|&global| self.import(global))?;
        self.run(item)?;
        self.fall_off(item);
        Some((self.ssa.size(), self.ssa.finish()?))
    }

    fn run(&mut self, item: &Item) -> Option<()> {
        for &node in &self.source.nodes[item.body.clone()] {
            match self.shared.probes {
                None => self.step(node, item),
                Some(slot) => self.traced_step(node, item, slot),
            }
            if self.ssa.is_too_large() {
                return None;
            }
        }
        Some(())
    }

    fn step(&mut self, Node { step, at }: Node, item: &Item) {
        self.at = at;
        let truth = |value| Operand::Value(Scalar::Bool, value);
        let operand = match step {
            Step::Number(Packed(number)) => Operand::Known(Known::real(number)),
            Step::Integer(Packed(number)) => Operand::Known(Known::whole(Scalar::Real, number)),
            Step::Truth(holds) => Operand::Known(Known::whole(Scalar::Bool, holds.into())),
            Step::Global(item) => self.mention(self.shared.globals[item.index()].value),
            Step::Read(variable, symbol) => {
                self.read(variable, Name { symbol, at }, Kind::Unassigned)
            }
            Step::Negate => self.negate(),
            Step::Not => {
                let operand = self.take(Scalar::Bool);
                truth(self.ssa.op(Op::Not, &[operand]))
            }
            Step::Binary(operator) => self.binary(operator),
            Step::Builtin(builtin, args) => self.builtin(builtin, args as usize),
            Step::Invoke(callee) => self.invoke(callee),
            Step::Peek { indices } => self.peek(indices),
            Step::Index { indices } => {
                let element = self.peek(indices);
                self.stack.truncate(self.stack.len() - indices as usize - 1);
                element
            }
            Step::Test => {
                let condition = self.take(Scalar::Bool);
                self.marks.push(self.ssa.mark());
                truth(condition)
            }
            Step::Otherwise => return self.marks.push(self.ssa.mark()),
            Step::And | Step::Or => {
                let (right, left, mark) =
                    (self.take(Scalar::Bool), self.take(Scalar::Bool), self.pop_mark());
                let combine = if matches!(step, Step::And) { Ssa::and } else { Ssa::or };
                truth(combine(&mut self.ssa, left, (mark, right)))
            }
            Step::Choose => self.choose(),
            _ => return self.statement(step, item),
        };
        self.stack.push(operand);
    }

    /// `operand`, as named by the present token.
    fn mention(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Array { number, .. } => Operand::Array { number, at: self.at },
            _ => operand,
        }
    }

    fn pop(&mut self) -> Operand {
        self.stack.pop().expect("operands precede their step")
    }

    fn pop_mark(&mut self) -> Mark {
        self.marks.pop().expect("a test precedes its choice")
    }

    /// Pops what must not be an array.
    #[inline]
    fn scalar(&mut self) -> Operand {
        let operand = self.pop();
        let Operand::Array { number, at } = operand else { return operand };
        if !self.arrays[number as usize].is_faulty() {
            let outer = std::mem::replace(&mut self.at, at);
            self.complain("is an array, and needs an index here", None);
            self.at = outer;
        }
        arrays::known_length(1)
    }

    /// Pops what must suit `ty`. Only `int(...)` cuts off a real.
    #[inline]
    fn operand(&mut self, ty: Scalar) -> Operand {
        let operand = self.scalar();
        if ty == Scalar::Int && !operand.is_whole() {
            self.complain(
                "needs an `int`, but is given a real number",
                Some("cut it off with `int(...)`"),
            );
        }
        operand
    }

    #[inline]
    fn take(&mut self, ty: Scalar) -> Value {
        let operand = self.operand(ty);
        self.value(operand, ty)
    }

    #[inline]
    fn value(&mut self, operand: Operand, ty: Scalar) -> Value {
        match operand {
            Operand::Value(own, value) if own == ty => value,
            _ => self.ssa.emit(|b| operand.build(b, ty)),
        }
    }

    /// The number of the fault at the present token, which `cause` is given.
    fn fault(&mut self, cause: impl FnOnce(Quoted) -> String) -> u32 {
        let Shared { faults, fault_at, .. } = &mut *self.shared;
        *fault_at.entry(self.at).or_insert_with(|| {
            let span = self.source.token_at(self.at);
            faults.push(Fault {
                cause: cause(Quoted(&self.source.text[span.range()])),
                span,
                ends_call: false,
            });
            faults.len() as u32 - 1
        })
    }

    /// Reports an error of types, as a sentence about the present token.
    #[cold]
    fn complain(&mut self, complaint: &str, help: Option<&str>) {
        self.report_here(Kind::Type, complaint, help);
    }

    #[cold]
    fn report_here(&mut self, kind: Kind, complaint: &str, help: Option<&str>) {
        let span = self.source.token_at(self.at);
        let message = format!("{} {complaint}", Quoted(&self.source.text[span.range()]));
        self.report
            .add(Diagnostic { help: help.map(Into::into), ..Diagnostic::new(kind, span, message) });
    }
}
