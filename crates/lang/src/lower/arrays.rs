//! Tables, local arrays and the host's arrays, and how they are declared.

use super::Lowering;
use super::operand::{Known, Operand};
use crate::diagnostic::Kind;
use crate::ssa::Variable;
use crate::syntax::{Declarator, Initial, MAX_RANK};
use crate::{MAX_LOCAL_ELEMENTS, Scalar};
use oribi_ir::{Builder, Inst, Op, Type, Value};
use std::rc::Rc;

/// Up to this size, a choice among all elements is quicker than memory.
const MAX_IN_VARIABLES: usize = 16;
/// Copying this many entries of a table counts as one instruction.
pub const ENTRIES_PER_INSTRUCTION: usize = 16;

#[derive(Clone)]
pub struct Array {
    pub ty: Scalar,
    /// One `int` for each dimension.
    pub lengths: Rc<[Operand]>,
    pub storage: Storage,
}

#[derive(Clone)]
pub enum Storage {
    /// Constant entries, and their address.
    Table(Rc<[u64]>, Value),
    /// Doubles at this address, which are only read.
    Memory(Value),
    Cells(u32),
    Variables(Variable, u32),
    /// Stands for a faulty array, about which nothing more is reported.
    Faulty,
}

impl Array {
    pub fn faulty() -> Array {
        Array { ty: Scalar::Int, lengths: Rc::new([]), storage: Storage::Faulty }
    }

    pub fn is_faulty(&self) -> bool {
        matches!(self.storage, Storage::Faulty)
    }
}

pub fn known_length(length: usize) -> Operand {
    Operand::Known(Known::whole(Scalar::Int, length as i64))
}

pub fn known_int(operand: Operand) -> Option<i64> {
    if let Operand::Known(known) = operand { known.as_int() } else { None }
}

/// The sizes that a declarator states or that its list implies, and the list.
pub struct Layout {
    pub stated: Vec<Option<usize>>,
    pub lengths: Option<Vec<usize>>,
    pub listed: Vec<Operand>,
}

impl Lowering<'_> {
    pub(super) fn add_array(&mut self, array: Array) -> Operand {
        self.arrays.push(array);
        Operand::Array { number: self.arrays.len() as u32 - 1, at: self.at }
    }

    pub(super) fn table(&mut self, entries: Rc<[u64]>) -> Storage {
        self.ssa.charge((entries.len() + self.arrays.len()) / ENTRIES_PER_INSTRUCTION);
        let address = self.ssa.emit_at_entry(|b| b.table_address(entries.to_vec().into()));
        Storage::Table(entries, address)
    }

    /// Takes an array's sizes and values off the stack.
    pub(super) fn layout(&mut self, declarator: &Declarator) -> Option<Layout> {
        let ty = declarator.ty.unwrap_or_default();
        let counts = match declarator.initial {
            Initial::List(counts) => {
                Some(counts.map(|count| count as usize)[..declarator.rank].to_vec())
            }
            _ => None,
        };
        let count = counts.as_ref().map_or(0, |counts| counts.iter().product());
        let mut listed: Vec<_> = (0..count).map(|_| self.operand(ty)).collect();
        listed.reverse();
        let mut sizes = [None; MAX_RANK];
        for dimension in (0..declarator.rank).rev().filter(|&each| declarator.is_sized[each]) {
            sizes[dimension] = Some(known_int(self.scalar()).filter(|&size| size > 0));
        }
        let stated: Vec<_> =
            sizes[..declarator.rank].iter().map(|size| Some((*size)?? as usize)).collect();
        let mut pairs = stated.iter().zip(counts.iter().flatten());
        if sizes.contains(&Some(None)) {
            self.complain("needs sizes that are positive whole constants", None);
        } else if let Some((Some(size), count)) =
            pairs.find(|&(size, count)| size.is_some_and(|size| size != *count))
        {
            let help = "list every element, or write `= {0}` for all zeros";
            self.complain(
                &format!("has the size {size}, but its list has length {count}"),
                Some(help),
            );
        } else if ty == Scalar::Bool {
            self.complain("cannot be an array of `bool`", Some("use `int`"));
        } else {
            let lengths = counts.or_else(|| stated.iter().copied().collect());
            return Some(Layout { stated, lengths, listed });
        }
        None
    }

    /// Makes the array whose sizes and values are on the stack.
    pub(super) fn define_array(&mut self, declarator: &Declarator) -> Operand {
        let array = self.new_array(declarator).unwrap_or_else(Array::faulty);
        self.add_array(array)
    }

    pub(super) fn faulty_array(&mut self) -> Operand {
        self.add_array(Array::faulty())
    }

    fn new_array(&mut self, declarator: &Declarator) -> Option<Array> {
        let Layout { lengths, listed, .. } = self.layout(declarator)?;
        let Some(lengths) = lengths else {
            self.complain("needs its sizes, or a list of its values", None);
            return None;
        };
        let ty = declarator.ty.unwrap_or_default();
        let count = lengths.iter().fold(1, |count: usize, &length| count.saturating_mul(length));
        let entries =
            known_entries(&listed, ty).filter(|_| !listed.is_empty() && !declarator.is_assigned);
        let storage = if let Some(entries) = entries {
            self.table(entries.into())
        } else if count <= MAX_LOCAL_ELEMENTS {
            let is_zeroed = matches!(declarator.initial, Initial::Zeros);
            let filler = Operand::Known(Known::real(if is_zeroed { 0.0 } else { f64::NAN }));
            self.local_storage(ty, count, &listed, filler)
        } else {
            let message =
                format!("has more than the {MAX_LOCAL_ELEMENTS} elements that a point can hold");
            self.report_here(Kind::Limit, &message, None);
            return None;
        };
        Some(Array { ty, lengths: lengths.into_iter().map(known_length).collect(), storage })
    }

    /// `filler` is for an array without a list.
    fn local_storage(
        &mut self,
        ty: Scalar,
        count: usize,
        listed: &[Operand],
        filler: Operand,
    ) -> Storage {
        if count <= MAX_IN_VARIABLES {
            let first = self.ssa.add_variables(count as u32);
            for position in 0..count {
                let value = self.value(listed.get(position).copied().unwrap_or(filler), ty);
                self.ssa.write(Variable(first.0 + position as u32), value);
            }
            return Storage::Variables(first, count as u32);
        }
        let mut first = 0;
        self.ssa.emit(|b| {
            first = b.locals(count as u32);
            for (position, operand) in (0..).zip(listed) {
                let (position, value) = (b.constant(Type::I64, position), operand.build(b, ty));
                store_cell(b, first, position, value);
            }
            let start = b.constant(Type::I64, listed.len() as u64);
            if listed.is_empty() {
                let value = filler.build(b, ty);
                let is_left = |b: &mut Builder, [cell]: [Value; 1]| {
                    b.with_constant(Op::Lt, cell, count as u64)
                };
                b.while_loop([start], is_left, |b, [cell]| {
                    store_cell(b, first, cell, value);
                    [b.with_constant(Op::Add, cell, 1)]
                });
            }
            start
        });
        self.ssa.charge(count);
        Storage::Cells(first)
    }
}

/// The bits of a list's values, if all are known.
pub fn known_entries(listed: &[Operand], ty: Scalar) -> Option<Vec<u64>> {
    let bits = |operand: &Operand| {
        if let Operand::Known(known) = operand { Some(known.bits(ty)) } else { None }
    };
    listed.iter().map(bits).collect()
}

pub fn store_cell(b: &mut Builder, first: u32, position: Value, value: Value) -> Value {
    b.push(Inst::new(Op::StoreLocal, Type::VOID, &[position, value]).with_imm(first))
}
