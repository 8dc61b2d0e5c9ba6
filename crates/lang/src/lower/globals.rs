//! Constants, and what the host binds.
//!
//! Each is lowered once, into a function that is thrown away. That finds its errors, and tells how
//! the functions that mention it come by its value.

use super::arrays::{Array, Layout, Storage, known_entries, known_length};
use super::operand::{Known, Operand, convert};
use super::{Lowering, Shared};
use crate::declaration::Unbound;
use crate::diagnostic::Quoted;
use crate::resolve::Links;
use crate::syntax::{Declarator, Initial, Item, ItemId, ItemKind, Source};
use crate::{Declaration, Declared, Fault, Grid, MAX_LOCAL_ELEMENTS, Scalar};
use oribi_ir::{Bound, Type};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone)]
pub enum Origin {
    Known(Known),
    /// An array whose storage is a table.
    Table(Array),
    Param(u32, Scalar),
    /// The first slot, and the lengths that are fixed.
    Array(u32, Rc<[Option<usize>]>),
    /// Each function that needs it begins by computing it.
    Computed,
}

#[derive(Clone)]
pub struct Global {
    origin: Origin,
    /// Its place in an order in which each follows those that it uses.
    rank: usize,
    /// The latest function to need it, and its value there.
    user: Option<ItemId>,
    pub value: Operand,
}

impl Default for Global {
    fn default() -> Global {
        Global { origin: Origin::Computed, rank: 0, user: None, value: known_length(0) }
    }
}

impl Shared {
    /// Declares a host function or a grid.
    pub(super) fn declare_function(&mut self, source: &Source, id: ItemId) {
        let item = source.item(id);
        let (name, span) = (source.spelling(item.name), source.span(item.name));
        let params = source.spell(item.params.clone());
        let kind = if let ItemKind::Grid(number) = item.kind {
            self.faults.push(Fault {
                cause: format!("the point is outside the grid {}", Quoted(name)),
                span,
                ends_call: false,
            });
            let (function, fault) = (self.callees[id.index()], self.faults.len() as u32 - 1);
            Declared::Grid(Grid {
                axes: params,
                function,
                fault,
                ..source.grids[number as usize].clone()
            })
        } else {
            let slot = self.add_slot(Bound::Service(Arc::new(Unbound(name.to_owned()))));
            self.callees[id.index()] = slot;
            Declared::Function { slot, params }
        };
        self.declarations.push(Declaration { name: name.to_owned(), span, kind });
    }

    fn add_slot(&mut self, initial: Bound) -> u32 {
        self.bindings.push(initial);
        self.bindings.len() as u32 - 1
    }

    /// The globals that `function` needs, itself or to compute others, each after those that it uses.
    pub(super) fn needed_by(
        &mut self,
        source: &Source,
        links: &Links,
        function: ItemId,
    ) -> Vec<ItemId> {
        let mut needed = Vec::new();
        let (mut next, mut searched) = (Some(function), 0);
        while let Some(user) = next {
            if matches!(self.globals[user.index()].origin, Origin::Computed) {
                for used in links.uses(user) {
                    if source.item(used.item).is_value()
                        && self.globals[used.item.index()].user.replace(function) != Some(function)
                    {
                        needed.push(used.item);
                    }
                }
            }
            next = needed.get(searched).copied();
            searched += 1;
        }
        needed.sort_unstable_by_key(|item| self.globals[item.index()].rank);
        needed
    }
}

impl Lowering<'_> {
    /// Lowers a global for the first time, after those that it uses.
    pub(super) fn study(&mut self, id: ItemId, rank: usize) -> Option<()> {
        let item = self.source.item(id);
        let (origin, value) = if item.kind == ItemKind::Param {
            match self.param(item)? {
                Some(origin) => (origin.clone(), self.obtain(id, origin)?),
                None => (Origin::Computed, self.faulty_array()),
            }
        } else {
            let value = self.obtain(id, Origin::Computed)?;
            let origin = match value {
                Operand::Known(known) => Origin::Known(known),
                Operand::Array { number, .. }
                    if matches!(self.arrays[number as usize].storage, Storage::Table(..)) =>
                {
                    Origin::Table(self.arrays[number as usize].clone())
                }
                _ => Origin::Computed,
            };
            (origin, value)
        };
        self.shared.globals[id.index()] = Global { origin, rank, user: None, value };
        Some(())
    }

    /// Gives a global its value in the present function.
    pub(super) fn import(&mut self, id: ItemId) -> Option<()> {
        let origin = self.shared.globals[id.index()].origin.clone();
        self.shared.globals[id.index()].value = self.obtain(id, origin)?;
        Some(())
    }

    fn obtain(&mut self, id: ItemId, origin: Origin) -> Option<Operand> {
        Some(match origin {
            Origin::Known(known) => Operand::Known(known),
            Origin::Table(mut array) => {
                if let Storage::Table(entries, _) = array.storage {
                    array.storage = self.table(entries);
                }
                self.add_array(array)
            }
            Origin::Param(slot, ty) => {
                let real = self.ssa.emit(|b| b.binding(Type::F64, slot));
                Operand::Value(ty, self.ssa.emit(|b| convert(b, real, Scalar::Real, ty)))
            }
            Origin::Array(slot, fixed) => {
                let storage = Storage::Memory(self.ssa.emit(|b| b.binding(Type::ADDR, slot)));
                let length = |(slot, fixed): (u32, &Option<usize>)| match *fixed {
                    Some(length) => known_length(length),
                    None => {
                        Operand::Value(Scalar::Int, self.ssa.emit(|b| b.binding(Type::I64, slot)))
                    }
                };
                let lengths = (slot + 1..).zip(&*fixed).map(length).collect();
                self.add_array(Array { ty: Scalar::Real, lengths, storage })
            }
            Origin::Computed => {
                let declarator = self.run_declarator(self.source.item(id))?;
                self.initial_value(&declarator)
            }
        })
    }

    fn run_declarator(&mut self, item: &Item) -> Option<Declarator> {
        self.run(item)?;
        self.at = item.name.at;
        item.declarator.map(|id| *self.source.declarator(id))
    }

    /// The inner option is empty after an error.
    fn param(&mut self, item: &Item) -> Option<Option<Origin>> {
        let declarator = self.run_declarator(item)?;
        let declared = if declarator.rank == 0 {
            Some(self.scalar_param(&declarator))
        } else {
            self.array_param(&declarator)
        };
        Some(declared.map(|(origin, kind)| {
            let (name, span) =
                (self.source.spelling(item.name).to_owned(), self.source.span(item.name));
            self.shared.declarations.push(Declaration { name, span, kind });
            origin
        }))
    }

    fn scalar_param(&mut self, declarator: &Declarator) -> (Origin, Declared) {
        let ty = declarator.ty.unwrap_or_default();
        let default = match matches!(declarator.initial, Initial::Value).then(|| self.operand(ty)) {
            Some(Operand::Known(known)) => {
                let known = known.to(ty);
                if known.int.is_some_and(|int| i128::from(int) != known.real as i128) {
                    self.complain("is set as a double, which cannot hold this value", None);
                }
                Some(known.real)
            }
            Some(_) => self.refuse_default(),
            None => None,
        };
        let slot = self.shared.add_slot(Bound::Bits(default.unwrap_or(f64::NAN).to_bits()));
        (Origin::Param(slot, ty), Declared::Param { slot, ty, default })
    }

    fn array_param(&mut self, declarator: &Declarator) -> Option<(Origin, Declared)> {
        let Layout { stated, lengths, listed } = self.layout(declarator)?;
        if declarator.ty == Some(Scalar::Int) {
            self.complain(
                "cannot be an array of `int`",
                Some("the host binds doubles; convert an element with `int(...)`"),
            );
            return None;
        }
        let count = |lengths: &Vec<usize>| {
            lengths.iter().fold(1, |count: usize, &length| count.saturating_mul(length))
        };
        let entries = match (declarator.initial, lengths.as_ref().map(count)) {
            (Initial::List(_), _) => {
                known_entries(&listed, Scalar::Real).or_else(|| self.refuse_default())?
            }
            (Initial::Zeros, Some(count @ ..=MAX_LOCAL_ELEMENTS)) => vec![0; count],
            (Initial::Zeros, _) => {
                self.complain(
                    &format!("cannot start as more than {MAX_LOCAL_ELEMENTS} zeros"),
                    None,
                );
                return None;
            }
            (_, Some(count @ ..=MAX_LOCAL_ELEMENTS)) => vec![f64::NAN.to_bits(); count],
            _ => Vec::new(),
        };
        self.ssa.charge(entries.len() / 2);
        // Code must not count on the first length where no memory backs it.
        let mut fixed = stated.clone();
        let lengths = lengths.filter(|_| !entries.is_empty());
        if lengths.is_none() && !fixed.contains(&None) {
            fixed[0] = None;
        }
        let slot = self.shared.add_slot(Bound::Words(Arc::new(entries)));
        for dimension in 0..declarator.rank {
            self.shared.add_slot(Bound::Bits(
                lengths.as_ref().map_or(0, |lengths| lengths[dimension] as u64),
            ));
        }
        let has_default = !matches!(declarator.initial, Initial::None);
        Some((
            Origin::Array(slot, fixed.into()),
            Declared::Array { slot, shape: stated, has_default },
        ))
    }

    fn refuse_default<T>(&mut self) -> Option<T> {
        self.complain(
            "needs a plain number as its default",
            Some("numbers, constants and `+ - * /` will do"),
        );
        None
    }
}
