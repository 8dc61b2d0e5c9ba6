//! Arrays, places in them, and loads and stores whose bounds are proved as they are written.

use crate::builder::{
    Checked, FIRST_OPENING_SLOT, Held, OPENING_SLOTS, POINTERS, checked_len, require,
};
use crate::layout::Layout;
use crate::{Builder, Elem, Index, Place, Vector};
use oribi_ir::{self as ir, Inst, Op, Type, Value};

const MAX_ARRAYS: usize = 256;
/// No offset in bytes overflows below this many elements.
pub const MAX_ELEMENTS: i128 = 1 << 48;
/// The lanes of a gather reach this far apart with 32-bit indices.
const MAX_STRIDE: usize = 1 << 27;

#[derive(Clone, Copy)]
pub struct Array {
    pub elem: Elem,
    pub len: usize,
    pub is_output: bool,
}

/// An address in an array, and the first and the last element that it may be at.
#[derive(Clone, Copy)]
pub struct Base {
    array: u32,
    address: Value,
    least: i64,
    most: i64,
}

/// A place from which some elements are known to lie within their array.
#[derive(Clone, Copy)]
pub struct Proved {
    pub elem: Elem,
    base: Value,
    offset: i64,
    /// How many elements follow the place, wherever it is.
    pub following: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Load,
    Store(Elem),
}

impl Builder {
    /// Declares the routine's next array, which it only reads. Gives its first element.
    pub fn input(&mut self, elem: Elem, len: usize) -> Place {
        self.step("input", |b| b.declare(Array { elem, len, is_output: false }))
    }

    /// Declares the routine's next array, which it may read and write. Gives its first element.
    pub fn output(&mut self, elem: Elem, len: usize) -> Place {
        self.step("output", |b| b.declare(Array { elem, len, is_output: true }))
    }

    /// The place `index * stride` elements after `place`.
    pub fn advance(&mut self, place: Place, index: Index, stride: isize) -> Place {
        self.step("advance", |b| {
            let (base, index) = (b.base(place)?, b.bounded(index)?);
            let ends = [index.least, index.most].map(|end| i128::from(end) * stride as i128);
            let least = i128::from(base.least) + ends[0].min(ends[1]);
            let most = i128::from(base.most) + ends[0].max(ends[1]);
            require!(-MAX_ELEMENTS <= least && most <= MAX_ELEMENTS, "it leaves every array");

            let bytes = b.arrays[base.array as usize].elem.bytes();
            let offset = match (stride as u64).wrapping_mul(bytes.into()) {
                step if step.is_power_of_two() => {
                    b.ir.with_constant(Op::Shl, index.value, step.ilog2().into())
                }
                step => b.ir.with_constant(Op::Mul, index.value, step),
            };
            let address = b.ir.op(Op::Add, &[base.address, offset]);
            let moved = Base { address, least: least as i64, most: most as i64, ..base };
            b.bases.push((moved, b.body));
            Ok(Place { base: b.latest(&b.bases), ..place })
        })
    }

    /// The `len` elements from `place` on.
    pub fn load(&mut self, place: Place, len: usize) -> Vector {
        self.vector_step("load", |b| b.load_run(place, checked_len(len)?))
    }

    /// Writes a vector from `place` on.
    pub fn store(&mut self, place: Place, vector: Vector) {
        self.step("store", |b| b.store_run(place, b.held(vector)?));
    }

    /// `len` elements from `place` on, `stride` apart.
    pub fn load_strided(&mut self, place: Place, len: usize, stride: isize) -> Vector {
        self.vector_step("load_strided", |b| {
            let len = checked_len(len)?;
            if stride == 1 {
                return b.load_run(place, len);
            }
            let (at, stride) = (b.prove_strided(place, len, stride, Access::Load)?, stride as i64);
            Ok(b.assemble(at.elem, len, |b, layout, part| {
                let offsets = layout.elements(part).map(|each| i64::from(each) * stride);
                let lowest = offsets.clone().min().unwrap_or(0);
                let address = b.address(at, lowest);
                if layout.lanes() == 1 {
                    return b.ir.typed(Op::Load, layout.ty, &[address]);
                }
                let ty = layout.ty.with_elem(at.elem.integer().ir());
                let steps = b.row(ty, offsets.map(|offset| (offset - lowest) as u64));
                let steps = b.ir.push(steps);
                b.gather_part(layout.ty, address, steps)
            }))
        })
    }

    /// Writes the elements of a vector in their order from `place` on, `stride` apart.
    pub fn store_strided(&mut self, place: Place, vector: Vector, stride: isize) {
        self.step("store_strided", |b| {
            let held = b.held(vector)?;
            if stride == 1 {
                return b.store_run(place, held);
            }
            let at = b.prove_strided(place, held.len, stride, Access::Store(held.elem))?;
            for (number, element) in (0..).zip(b.scalars(held)) {
                let address = b.address(at, number * stride as i64);
                b.ir.op(Op::Store, &[address, element]);
            }
            Ok(())
        });
    }

    fn declare(&mut self, array: Array) -> Checked<Place> {
        require!(self.arrays.len() < MAX_ARRAYS, "a routine has at most {MAX_ARRAYS} arrays");
        require!(array.len as i128 <= MAX_ELEMENTS, "no array has {} elements", array.len);
        let number = self.arrays.len() as u32;
        let pointer = self.ir.with_constant(Op::Add, POINTERS, u64::from(8 * number));
        let address = self.ir.typed(Op::Load, Type::ADDR, &[pointer]);
        self.arrays.push(array);
        self.bases.push((Base { array: number, address, least: 0, most: 0 }, self.body));
        Ok(Place { base: self.latest(&self.bases), offset: 0 })
    }

    #[inline]
    fn base(&self, place: Place) -> Checked<Base> {
        self.find(&self.bases, place.base, "a place")
    }

    /// Proves that the elements from `first` to `last` after `place` lie within their array.
    #[inline(always)]
    pub(crate) fn prove(
        &self,
        place: Place,
        [first, last]: [i64; 2],
        access: Access,
    ) -> Checked<Proved> {
        let base = self.base(place)?;
        let (number, Array { elem, len, is_output }) =
            (base.array, self.arrays[base.array as usize]);
        if let Access::Store(stored) = access {
            require!(is_output, "array {} is an input", { number });
            require!(stored == elem, "array {} holds {}, not {stored}", { number }, { elem });
        }
        let least = place.offset + i128::from(base.least + first);
        let most = place.offset + i128::from(base.most + last);
        require!(
            least >= 0 && most < len as i128 || self.never_runs(),
            "it reaches element {} of array {}, which has {}",
            if least < 0 { least } else { most },
            { number },
            { len }
        );
        let following = (len as i128 - 1 - place.offset - i128::from(base.most)) as i64;
        Ok(Proved { elem, base: base.address, offset: place.offset as i64, following })
    }

    fn prove_strided(&self, at: Place, len: u32, stride: isize, access: Access) -> Checked<Proved> {
        require!(stride.unsigned_abs() < MAX_STRIDE, "a stride is below {MAX_STRIDE} in size");
        let end = i64::from(len - 1) * stride as i64;
        self.prove(at, [end.min(0), end.max(0)], access)
    }

    #[inline]
    pub(crate) fn address(&mut self, at: Proved, element: i64) -> Value {
        match at.offset.wrapping_add(element).wrapping_mul(at.elem.bytes().into()) {
            0 => at.base,
            bytes => {
                let bytes = self.literal(Type::ADDR, bytes as u64);
                self.ir.typed(Op::Add, Type::ADDR, &[at.base, bytes])
            }
        }
    }

    #[inline]
    fn load_run(&mut self, place: Place, len: u32) -> Checked<Held> {
        let at = self.prove(place, [0, i64::from(len - 1)], Access::Load)?;
        Ok(self.assemble(at.elem, len, |b, layout, part| {
            let address = b.address(at, layout.start(part).into());
            match layout.has_spare_lanes() {
                true => b.load_short(layout, address),
                false => b.ir.typed(Op::Load, layout.ty, &[address]),
            }
        }))
    }

    fn load_short(&mut self, layout: Layout, address: Value) -> Value {
        let mask = self.true_lanes(layout);
        let first = self.ir.typed(Op::Load, layout.ty.with_lanes(1), &[address]);
        let spare = self.ir.typed(Op::Splat, layout.ty, &[first]);
        let elements = self.ir.typed(Op::LoadMasked, layout.ty, &[address, mask]);
        self.ir.op(Op::Select, &[mask, elements, spare])
    }

    fn store_run(&mut self, place: Place, held: Held) -> Checked<()> {
        let at = self.prove(place, [0, i64::from(held.len - 1)], Access::Store(held.elem))?;
        let layout = self.layout(held);
        for part in 0..layout.parts() {
            let (address, value) =
                (self.address(at, layout.start(part).into()), self.part(held, part));
            if layout.has_spare_lanes() {
                let mask = self.true_lanes(layout);
                self.ir.typed(Op::StoreMasked, Type::VOID, &[address, value, mask]);
            } else {
                self.ir.typed(Op::Store, Type::VOID, &[address, value]);
            }
        }
        Ok(())
    }

    /// The mask of the lanes that are not spare. The first few are worked out as the routine opens.
    fn true_lanes(&mut self, layout: Layout) -> Value {
        let integer = if layout.ty.elem.bits() == 64 { ir::Elem::I64 } else { ir::Elem::I32 };
        let ty = layout.ty.with_elem(integer);
        let len = Inst::constant(ty, layout.len.into());
        let slot = |position: usize| Value((FIRST_OPENING_SLOT + position) as u32);
        if let Some(position) = self.opening.iter().position(|inst| *inst == len) {
            return slot(position + 1);
        }
        let (numbers, position) = (self.row(ty, 0..layout.lanes().into()), self.opening.len());
        if position + 3 > OPENING_SLOTS {
            let compared = [self.ir.push(numbers), self.ir.push(len)];
            return self.ir.op(Op::Lt, &compared);
        }
        let compared = [slot(position), slot(position + 1)];
        self.opening.extend([
            numbers,
            len,
            Inst::new(Op::Lt, ty.with_elem(ir::Elem::Mask), &compared),
        ]);
        slot(position + 2)
    }
}
