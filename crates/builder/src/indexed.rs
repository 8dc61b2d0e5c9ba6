//! Indices that only the running routine knows. It checks each, and stops at one out of range.

use crate::builder::{Checked, Held, require};
use crate::loops::Bounded;
use crate::memory::{Access, MAX_ELEMENTS, Proved};
use crate::{Builder, Index, Place, Vector};
use oribi_ir::{self as ir, Hint, Op, Type, Value};

impl Builder {
    /// The one element of a vector of integers. The routine stops with an error unless that lies in
    /// `0..=most`.
    pub fn index(&mut self, vector: Vector, most: usize) -> Index {
        self.step("index", |b| {
            let held = b.integers(vector)?;
            require!(held.len == 1, "it takes one element, not {}", held.len);
            require!(most as i128 <= MAX_ELEMENTS, "no index is as large as {most}");
            let scalar = b.part(held, 0);
            let value = b.as_address(scalar);
            // Either sign is set just if the index is out of range.
            let limit = b.ir.constant(Type::ADDR, most as u64);
            let room = b.ir.op(Op::Sub, &[limit, value]);
            let signs = b.ir.op(Op::Or, &[room, value]);
            let is_outside = b.ir.with_constant(Op::Lt, signs, 0);
            b.stop_if(is_outside);
            Ok(b.name_index(Bounded { value, least: 0, most: most as i64 }))
        })
    }

    /// The elements that lie `indices` after `place`. The routine stops with an error if an index is
    /// negative, or could leave the array from any element that `place` may be.
    pub fn gather(&mut self, place: Place, indices: Vector) -> Vector {
        self.vector_step("gather", |b| {
            let (indices, at) = (b.integers(indices)?, b.prove(place, [0, 0], Access::Load)?);
            b.check_indices(indices, at);
            let (base, layout) = (b.address(at, 0), b.machine.layout(at.elem, indices.len));
            if indices.elem == at.elem.integer() && layout.lanes() > 1 {
                return Ok(b.assemble(at.elem, indices.len, |b, _, part| {
                    let indices = b.part(indices, part);
                    b.gather_part(layout.ty, base, indices)
                }));
            }
            let mut elements = b.scalars(indices);
            for element in &mut elements {
                let address = b.element_address(at, base, *element);
                *element = b.ir.typed(Op::Load, layout.ty.with_lanes(1), &[address]);
            }
            Ok(b.assemble(at.elem, indices.len, |b, _, part| {
                b.join(layout.ty, layout.elements(part).map(|each| elements[each as usize]))
            }))
        })
    }

    /// Writes the elements of a vector in their order, `indices` after `place`. The indices are checked
    /// first, as by [`Builder::gather`].
    pub fn scatter(&mut self, place: Place, indices: Vector, vector: Vector) {
        self.step("scatter", |b| {
            let (indices, held) = (b.integers(indices)?, b.held(vector)?);
            require!(indices.len == held.len, "{} indices meet {} elements", indices.len, held.len);
            let at = b.prove(place, [0, 0], Access::Store(held.elem))?;
            b.check_indices(indices, at);
            let base = b.address(at, 0);
            for (index, element) in b.scalars(indices).into_iter().zip(b.scalars(held)) {
                let address = b.element_address(at, base, index);
                b.ir.op(Op::Store, &[address, element]);
            }
            Ok(())
        });
    }

    pub(crate) fn gather_part(&mut self, ty: Type, base: Value, indices: Value) -> Value {
        let all = self.ir.constant(ty.with_elem(ir::Elem::Mask), 1);
        self.ir.typed(Op::Gather, ty, &[base, indices, all])
    }

    fn integers(&self, vector: Vector) -> Checked<Held> {
        let held = self.held(vector)?;
        require!(!held.elem.is_float(), "indices are integers, not {}", held.elem);
        Ok(held)
    }

    fn as_address(&mut self, integer: Value) -> Value {
        let is_narrow = self.ir[integer].ty == Type::I32;
        let wide = if is_narrow { self.ir.op(Op::Convert, &[integer]) } else { integer };
        self.ir.bitcast(ir::Elem::Addr, wide)
    }

    fn element_address(&mut self, at: Proved, base: Value, index: Value) -> Value {
        let index = self.as_address(index);
        let offset = self.ir.with_constant(Op::Shl, index, at.elem.bytes().ilog2().into());
        self.ir.op(Op::Add, &[base, offset])
    }

    fn check_indices(&mut self, indices: Held, at: Proved) {
        let layout = self.layout(indices);
        let last = (at.following as u64).min(layout.ty.elem.ones() >> 1);
        let (last, mut signs) = (self.ir.constant(layout.ty, last), None);
        for part in 0..layout.parts() {
            let index = self.part(indices, part);
            let room = self.ir.op(Op::Sub, &[last, index]);
            let own = self.ir.op(Op::Or, &[room, index]);
            signs = Some(signs.map_or(own, |signs| self.ir.op(Op::Or, &[signs, own])));
        }
        let outside = self.ir.with_constant(Op::Lt, signs.expect("a vector has a part"), 0);
        let is_outside = if layout.lanes() > 1 { self.ir.op(Op::Any, &[outside]) } else { outside };
        self.stop_if(is_outside);
    }

    fn stop_if(&mut self, condition: Value) {
        let goes_on = self.ir.op(Op::Not, &[condition]);
        self.ir.begin_if(goes_on, Hint::Likely);
        self.ir.op(Op::Else, &[]);
        let step = self.ir.constant(Type::ADDR, self.steps);
        self.ir.op(Op::Exit, &[step]);
        self.ir.op(Op::End, &[]);
    }
}
