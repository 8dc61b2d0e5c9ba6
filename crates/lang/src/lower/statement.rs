//! A function's parameters, variables and statements.

use super::Lowering;
use super::arrays::{Array, Storage};
use super::operand::{Known, Operand};
use crate::Scalar;
use crate::diagnostic::{Diagnostic, Kind, Quoted};
use crate::ssa::Variable;
use crate::syntax::{Declarator, Initial, Item, Name, Step};
use oribi_ir::{Inst, Op, Type};

/// What a variable of the text has become.
#[derive(Clone, Copy)]
pub enum Place {
    /// The variable of the same number.
    Variable(Scalar),
    /// A known constant, or an array.
    Fixed(Operand),
}

impl Lowering<'_> {
    /// An array comes as its address, and then its lengths.
    pub(super) fn enter(&mut self, item: &Item) {
        let mut numbers = 0..;
        let mut next =
            |this: &mut Self| this.ssa.emit(|b| b.param(numbers.next().unwrap_or_default()));
        for number in item.params.clone() {
            let (port, variable) = (self.source.ports[number], self.links.ports[number]);
            let value = next(self);
            self.places[variable.index()] = if port.rank == 0 {
                let passed =
                    if self.ssa.type_of(value) == Type::F64 { Scalar::Real } else { port.ty };
                let value = self.value(Operand::Value(passed, value), port.ty);
                self.ssa.write(variable, value);
                Place::Variable(port.ty)
            } else {
                let lengths =
                    (0..port.rank).map(|_| Operand::Value(Scalar::Int, next(self))).collect();
                Place::Fixed(self.add_array(Array {
                    ty: port.ty,
                    lengths,
                    storage: Storage::Memory(value),
                }))
            };
        }
        for number in item.outputs.clone() {
            let (ty, variable) = (self.source.ports[number].ty, self.links.ports[number]);
            if ty != Scalar::Real && variable.index() >= item.params.len() {
                self.places[variable.index()] = Place::Variable(ty);
                self.ssa.declare(variable, ty.in_ir());
            }
        }
    }

    /// Handles the paths that reach the closing brace.
    pub(super) fn fall_off(&mut self, item: &Item) {
        if !item.outputs.is_empty() {
            self.leave(item);
        } else if self.ssa.is_reachable() {
            let name = Quoted(self.source.spelling(item.name));
            // Only a real can be NaN by itself.
            let outcome = if item.result == Scalar::Real { "gives NaN" } else { "fails" };
            let message = format!("{name} can reach its end without `return`, and then {outcome}");
            self.report.add(Diagnostic::new(Kind::MissingResult, item.end, message));
            if item.result != Scalar::Real {
                self.at = item.end.start;
                let fault = self.fault(|_| format!("{name} has reached its end without `return`"));
                self.ssa.emit(|b| b.push(Inst::new(Op::Fault, Type::VOID, &[]).with_imm(fault)));
            }
            let nan = self.value(Operand::Known(Known::real(f64::NAN)), item.result);
            self.ssa.leave(&[nan]);
        }
    }

    pub(super) fn statement(&mut self, step: Step, item: &Item) {
        match step {
            Step::Write(variable) => match self.places[variable.index()] {
                Place::Variable(ty) => {
                    let value = self.take(ty);
                    self.ssa.write(variable, value);
                }
                Place::Fixed(_) => {
                    self.pop();
                    self.complain("is an array, and is assigned one element at a time", None);
                }
            },
            Step::Store { indices } => self.store(indices),
            Step::Define(variable, id) => self.define(variable, self.source.declarator(id)),
            Step::Discard => _ = self.scalar(),
            Step::Return => {
                let value = self.take(self.source.result_type(item));
                self.ssa.leave(&[value]);
            }
            Step::Leave => self.leave(item),
            Step::If => {
                let condition = self.take(Scalar::Bool);
                self.ssa.begin_if(condition);
            }
            Step::Else => self.ssa.begin_else(),
            Step::ElseIf => self.ssa.begin_else_if(),
            Step::EndIf => {
                self.ssa.end_if();
                self.ssa.flatten();
            }
            Step::Loop(number) => self.begin_loop(number),
            Step::Body => {
                let condition = self.take(Scalar::Bool);
                self.ssa.begin_body(condition);
            }
            Step::Break => self.ssa.break_loop(),
            Step::Continue => self.ssa.continue_loop(),
            Step::Advance => self.ssa.begin_step(),
            Step::EndLoop => {
                self.ssa.end_loop();
                self.ssa.flatten();
            }
            Step::Heading | Step::Nothing => {}
            _ => unreachable!("{step:?} is not a resolved statement"),
        }
    }

    fn begin_loop(&mut self, number: u32) {
        let mut assigned = Vec::new();
        for &variable in &self.links.loops[number as usize] {
            match self.places[variable.index()] {
                Place::Fixed(Operand::Array { number, .. }) => {
                    if let Storage::Variables(first, count) = self.arrays[number as usize].storage {
                        assigned.extend((first.0..first.0 + count).map(Variable));
                    }
                }
                _ => assigned.push(variable),
            }
        }
        let abort = self.fault(|_| "the loop has passed the iteration limit".into());
        self.shared.faults[abort as usize].ends_call = true;
        self.ssa.begin_loop(&assigned, Some(abort));
    }

    fn define(&mut self, variable: Variable, declarator: &Declarator) {
        self.places[variable.index()] =
            if let (0, Initial::None) = (declarator.rank, declarator.initial) {
                let ty = declarator.ty.unwrap_or_default();
                self.ssa.declare(variable, ty.in_ir());
                Place::Variable(ty)
            } else {
                match self.initial_value(declarator) {
                    array @ Operand::Array { .. } => Place::Fixed(array),
                    known @ Operand::Known(_) if declarator.is_constant => Place::Fixed(known),
                    operand => {
                        let value = self.value(operand, operand.ty());
                        self.ssa.write(variable, value);
                        Place::Variable(operand.ty())
                    }
                }
            };
    }

    /// What a declarator makes of the top of the stack. A constant without a type takes its value's.
    pub(super) fn initial_value(&mut self, declarator: &Declarator) -> Operand {
        match declarator.ty {
            _ if declarator.rank > 0 => self.define_array(declarator),
            None => self.scalar(),
            Some(ty) => match self.operand(ty) {
                Operand::Known(known) => Operand::Known(known.to(ty)),
                operand => Operand::Value(ty, self.value(operand, ty)),
            },
        }
    }

    /// Returns the named outputs as they stand.
    fn leave(&mut self, item: &Item) {
        if self.ssa.is_reachable() {
            let output = |number: usize| {
                let port = self.source.ports[number];
                self.at = port.name.at;
                let operand = self.read(self.links.ports[number], port.name, Kind::MissingResult);
                self.stack.push(operand);
                let value = self.take(port.ty);
                self.value(
                    Operand::Value(port.ty, value),
                    if item.outputs.len() > 1 { Scalar::Real } else { port.ty },
                )
            };
            let values: Vec<_> = item.outputs.clone().map(output).collect();
            self.ssa.leave(&values);
        }
    }

    pub(super) fn read(&mut self, variable: Variable, name: Name, warning: Kind) -> Operand {
        match self.places[variable.index()] {
            Place::Fixed(operand) => self.mention(operand),
            Place::Variable(ty) => {
                if !self.ssa.is_assigned(variable) {
                    self.warn_unassigned(variable, ty, name, warning);
                }
                Operand::Value(ty, self.ssa.read(variable))
            }
        }
    }

    #[cold]
    fn warn_unassigned(&mut self, variable: Variable, ty: Scalar, name: Name, kind: Kind) {
        self.warned.resize(self.warned.len().max(variable.index() + 1), false);
        if !std::mem::replace(&mut self.warned[variable.index()], true) {
            let (quoted, value) =
                (Quoted(self.source.spelling(name)), if ty == Scalar::Real { "NaN" } else { "0" });
            let message =
                format!("{quoted} is not assigned on every path, and is {value} on the others");
            self.report.add(Diagnostic::new(kind, self.source.span(name), message));
        }
    }
}
