//! The uses of an array: its elements, its lengths, look-ups, and passing it on.

use super::Lowering;
use super::arrays::{Array, ENTRIES_PER_INSTRUCTION, Storage, known_int, known_length, store_cell};
use super::operand::{Known, Operand};
use crate::Scalar;
use crate::array::{self, Elements};
use crate::builtin::Builtin;
use crate::diagnostic::{Kind, Quoted};
use crate::ssa::Variable;
use crate::syntax::Port;
use oribi_ir::{Builder, Op, Type, Value};

impl Lowering<'_> {
    /// The array that `operand` must be, with this many dimensions if that is given.
    fn array(&mut self, operand: Operand, rank: Option<usize>) -> Array {
        let Operand::Array { number, at } = operand else {
            let is_indexed = self.source.is_indexed_at(self.at);
            self.complain(
                if is_indexed {
                    "is not an array"
                } else {
                    "needs an array here, but is given one value"
                },
                None,
            );
            return Array::faulty();
        };
        let array = self.arrays[number as usize].clone();
        match rank {
            Some(rank) if rank != array.lengths.len() && !array.is_faulty() => {
                let (found, outer) = (array.lengths.len(), std::mem::replace(&mut self.at, at));
                let plural = if found == 1 { "" } else { "s" };
                self.complain(
                    &format!("has {found} dimension{plural}, but is used with {rank}"),
                    None,
                );
                self.at = outer;
                Array::faulty()
            }
            _ => array,
        }
    }

    /// The array and the `count` indices on top of the stack, which stay there.
    fn element(&mut self, count: u32) -> (Array, Vec<Operand>) {
        let first = self.stack.len() - count as usize;
        let array = self.array(self.stack[first - 1], Some(count as usize));
        let mut indices: Vec<_> = (0..count).map(|_| self.scalar()).collect();
        indices.reverse();
        if !indices.iter().all(|index| index.is_whole()) {
            let help = "declare the index as an `int`, or cut it off with `int(...)`";
            self.complain("is given a real number as an index", Some(help));
        }
        self.stack.extend(&indices);
        (array, indices)
    }

    /// The position of an element, if it is known and in range.
    fn known_position(&mut self, array: &Array, indices: &[Operand]) -> Option<usize> {
        let mut position = 0;
        for (&index, &length) in indices.iter().zip(&*array.lengths) {
            let (index, length) = (known_int(index)?, known_int(length)?);
            if !(0..length).contains(&index) {
                let complaint = format!("has no index {index}: they go from 0 to {}", length - 1);
                self.report_here(Kind::OutOfRange, &complaint, None);
                return None;
            }
            position = position * length as usize + index as usize;
        }
        Some(position)
    }

    /// Each index with its length, and the fault for one that is out of range.
    fn bounds(&mut self, array: &Array, indices: &[Operand]) -> (Vec<[Value; 2]>, u32) {
        let pairs = indices.iter().zip(&*array.lengths);
        let dimensions = pairs
            .map(|(&index, &length)| [index, length].map(|each| self.value(each, Scalar::Int)));
        (dimensions.collect(), self.fault(|name| format!("an index of {name} is out of range")))
    }

    /// The present values of an array that is held in variables, and else none.
    fn variables_of(&mut self, array: &Array) -> Vec<Value> {
        let Storage::Variables(first, count) = array.storage else { return Vec::new() };
        (first.0..first.0 + count).map(|number| self.ssa.read(Variable(number))).collect()
    }

    /// The element that the top of the stack names, which stays as it is.
    pub(super) fn peek(&mut self, count: u32) -> Operand {
        let (array, indices) = self.element(count);
        let ty = array.ty;
        let value = match (&array.storage, self.known_position(&array, &indices)) {
            (Storage::Faulty, _) => return known_length(1),
            (Storage::Table(entries, _), Some(position)) if ty == Scalar::Int => {
                return Operand::Known(Known::whole(ty, entries[position] as i64));
            }
            (Storage::Table(entries, _), Some(position)) => {
                return Operand::Known(Known::real(f64::from_bits(entries[position])));
            }
            (Storage::Variables(first, _), Some(position)) => {
                self.ssa.read(Variable(first.0 + position as u32))
            }
            _ => {
                let ((dimensions, fault), values) =
                    (self.bounds(&array, &indices), self.variables_of(&array));
                let elements = elements(&array.storage, &values);
                self.ssa.emit(|b| array::checked_get(b, elements, ty.in_ir(), &dimensions, fault))
            }
        };
        Operand::Value(ty, value)
    }

    /// Takes an array, `count` indices and the element's new value off the stack.
    pub(super) fn store(&mut self, count: u32) {
        let operand = self.pop();
        let (array, indices) = self.element(count);
        self.stack.truncate(self.stack.len() - indices.len() - 1);
        if array.is_faulty() {
            return;
        }
        self.stack.push(operand);
        let value = self.take(array.ty);
        if let (Some(position), Storage::Variables(first, _)) =
            (self.known_position(&array, &indices), &array.storage)
        {
            return self.ssa.write(Variable(first.0 + position as u32), value);
        }
        let ((dimensions, fault), mut values) =
            (self.bounds(&array, &indices), self.variables_of(&array));
        self.ssa.emit(|b| {
            let (is_within, position) = array::locate(b, &dimensions);
            for (own, old) in (0..).zip(&mut values) {
                let is_named = b.with_constant(Op::Eq, position, own);
                let is_set = b.op(Op::And, &[is_within, is_named]);
                *old = b.op(Op::Select, &[is_set, value, *old]);
            }
            array::guarded(b, is_within, fault, |b| match array.storage {
                Storage::Cells(first) => store_cell(b, first, position, value),
                _ => position,
            })
        });
        if let Storage::Variables(first, _) = array.storage {
            (first.0..)
                .zip(values)
                .for_each(|(number, value)| self.ssa.write(Variable(number), value));
        }
    }

    /// `len(a)` or `len(a, dimension)`.
    pub(super) fn length(&mut self, args: usize) -> Operand {
        let dimension = if args == 2 { known_int(self.scalar()) } else { Some(0) };
        let operand = self.pop();
        let array = self.array(operand, None);
        let length = dimension.and_then(|dimension| array.lengths.get(dimension as usize).copied());
        if length.is_none() && !array.is_faulty() {
            let last = array.lengths.len() - 1;
            self.complain(&format!("needs a constant from 0 to {last} as the dimension"), None);
        }
        length.unwrap_or(known_length(1))
    }

    /// The address and the lengths of the array on top of the stack, for a parameter.
    pub(super) fn array_argument(&mut self, port: &Port) -> Vec<Value> {
        let operand = self.pop();
        let array = self.array(operand, Some(port.rank));
        let name = Quoted(self.source.spelling(port.name));
        match array.storage {
            Storage::Faulty => {}
            _ if array.ty != port.ty => {
                self.complain(&format!("is given elements of another type for {name}"), None)
            }
            Storage::Table(_, address) | Storage::Memory(address) => {
                let lengths = array.lengths.iter().map(|&length| self.value(length, Scalar::Int));
                return [address].into_iter().chain(lengths).collect();
            }
            Storage::Cells(_) | Storage::Variables(..) => {
                let help = "only tables of plain numbers and the host's arrays can be passed on";
                self.complain(
                    &format!("is given an array that is computed for each point as {name}"),
                    Some(help),
                );
            }
        }
        Vec::new()
    }

    /// `interp(x, knots, values)` or `lookup(x, knots, values)`.
    pub(super) fn look_up(&mut self, builtin: Builtin) -> Operand {
        let (values, knots, x) = (self.pop(), self.pop(), self.take(Scalar::Real));
        let rows = [knots, values].map(|operand| self.array(operand, Some(1)));
        if !self.can_look_up(&rows) {
            return Operand::Value(Scalar::Real, x);
        }
        let held = rows.each_ref().map(|row| self.variables_of(row));
        let elements = [0, 1].map(|row| match &rows[row].storage {
            Storage::Table(entries, _) => {
                self.ssa.charge(6 * (entries.len() + self.arrays.len()) / ENTRIES_PER_INSTRUCTION);
                Elements::Constant(entries)
            }
            storage => elements(storage, &held[row]),
        });
        let lengths = rows.each_ref().map(|row| self.value(row.lengths[0], Scalar::Int));
        let function = if matches!(builtin, Builtin::Interp) {
            array::piecewise_linear
        } else {
            array::piecewise_constant
        };
        let look_up = |b: &mut Builder| function(b, elements, lengths[0], x);
        if rows.iter().all(|row| known_int(row.lengths[0]).is_some()) {
            return Operand::Value(Scalar::Real, self.ssa.emit(look_up));
        }
        let fault =
            self.fault(|name| format!("the arrays of {name} are empty, or differ in length"));
        let value = self.ssa.emit(|b| {
            let zero = b.constant(Type::I64, 0);
            let tests = [b.op(Op::Eq, &lengths), b.op(Op::Lt, &[zero, lengths[0]])];
            let is_safe = b.op(Op::And, &tests);
            array::guarded(b, is_safe, fault, look_up)
        });
        Operand::Value(Scalar::Real, value)
    }

    fn can_look_up(&mut self, rows: &[Array; 2]) -> bool {
        if rows.iter().any(Array::is_faulty) {
            return false;
        }
        let ascends = |&a: &u64, &b: &u64| f64::from_bits(a) <= f64::from_bits(b);
        let complaint =
            match (rows.each_ref().map(|row| known_int(row.lengths[0])), &rows[0].storage) {
                _ if rows.iter().any(|row| row.ty != Scalar::Real) => {
                    "needs arrays of `double`".into()
                }
                ([Some(knots), Some(values)], _) if knots != values => {
                    format!("is given {knots} knots, but {values} values")
                }
                (_, Storage::Table(knots, _)) => {
                    match knots.windows(2).position(|pair| !ascends(&pair[0], &pair[1])) {
                        Some(index) => {
                            format!("needs ascending knots, but they fall at index {}", index + 1)
                        }
                        None => return true,
                    }
                }
                _ => return true,
            };
        self.complain(&complaint, None);
        false
    }
}

fn elements<'a>(storage: &Storage, values: &'a [Value]) -> Elements<'a> {
    match *storage {
        Storage::Table(_, address) | Storage::Memory(address) => Elements::Memory(address),
        Storage::Cells(first) => Elements::Cells(first),
        Storage::Variables(..) | Storage::Faulty => Elements::Values(values),
    }
}
