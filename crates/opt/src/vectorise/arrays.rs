//! Reads and writes the host's arrays: inputs, outputs and constant data.

use super::POINT_BYTES;
use super::emitter::{Copies, Emitter};
use super::shape::Traversal;
use super::shape::Width::Wide;
use crate::abi::BatchParam;
use crate::scalarise::element;
use oribi_ir::{Elem, Inst, Op, Type, Value};

impl Emitter<'_> {
    /// Makes the lanes past the end of the arrays inactive, if there can be any.
    pub fn mask_past_end(&mut self) {
        if self.shape.traversal == Traversal::Masked {
            let end = self.out.param(BatchParam::End as usize);
            let remaining = self.out.op(Op::Sub, &[end, self.offset]);
            let remaining = self.splat_address(remaining);
            let offsets = self.multiples(POINT_BYTES);
            let within = self.each(Wide, Op::Lt, [offsets, remaining]);
            self.narrow_to(within, Wide);
        }
    }

    /// The lanes before the end of the arrays, unless all are.
    fn within_arrays(&self) -> Option<Copies> {
        (self.shape.traversal == Traversal::Masked).then(|| self.outermost_lanes())
    }

    pub fn load_input(&mut self, number: usize) -> Copies {
        let addresses = self.addresses(BatchParam::Inputs, number);
        let (mask, ty) = (self.within_arrays(), Type::F64.with_lanes(self.shape.lanes));
        self.copies(Wide, |out, k| match mask {
            Some(mask) => out.typed(Op::LoadMasked, ty, &[addresses.get(k), mask.get(k)]),
            None => out.typed(Op::Load, ty, &[addresses.get(k)]),
        })
    }

    pub fn store_outputs(&mut self) {
        let results: Vec<Copies> =
            self.source.outputs().iter().map(|output| self.natural(output.args[0])).collect();
        for (number, result) in results.into_iter().enumerate() {
            let result = self.poisoned(result);
            let addresses = self.addresses(BatchParam::Outputs, number);
            match (self.within_arrays(), self.shape.traversal) {
                (Some(mask), _) => self.each(Wide, Op::StoreMasked, [addresses, result, mask]),
                (None, Traversal::Streaming) => {
                    self.each(Wide, Op::StoreStream, [addresses, result])
                }
                (None, _) => self.each(Wide, Op::Store, [addresses, result]),
            };
        }
    }

    pub fn read(&mut self, value: Value, inst: Inst) {
        let base = self.scalar(inst.args[0]);
        if let Some(run) = self.runs.remove(&value) {
            if let Some(run) = run {
                self.read_run(base, &run);
            }
        } else if self.plan.varies(value) {
            let indices = self.natural(inst.args[1]);
            let elements = self.gather(inst.ty, base, indices);
            self.define(value, elements);
        } else {
            let index = self.scalar(inst.args[1]);
            let address = element(&mut self.out, base, index);
            self.scalars[value.index()] = self.out.typed(Op::Load, inst.ty, &[address]);
        }
    }

    pub fn gather(&mut self, element: Type, base: Value, indices: Copies) -> Copies {
        let (active, ty) = (self.active_mask(Wide), element.with_lanes(self.shape.lanes));
        self.copies(Wide, |out, k| {
            out.typed(Op::Gather, ty, &[base, indices.get(k), active.get(k)])
        })
    }

    /// Where this turn's vectors lie in one array. The pointer is read anew in each turn, which costs
    /// less than a register would, and works for any number of arrays.
    fn addresses(&mut self, arrays: BatchParam, number: usize) -> Copies {
        let array = self.slot(arrays, number, Type::ADDR);
        let first = self.out.op(Op::Add, &[array, self.offset]);
        self.vectors_from(first)
    }

    /// The addresses of consecutive vectors, one for each copy.
    pub fn vectors_from(&mut self, first: Value) -> Copies {
        let vector_bytes = u64::from(self.shape.lanes) * POINT_BYTES;
        self.copies(Wide, |out, k| out.with_constant(Op::Add, first, u64::from(k) * vector_bytes))
    }

    pub fn splat_address(&mut self, address: Value) -> Copies {
        let number = self.out.bitcast(Elem::I64, address);
        Copies::all(self.out.typed(Op::Splat, self.integers(Wide), &[number]))
    }

    /// Each point's number within the turn, times `step`.
    pub fn multiples(&mut self, step: u64) -> Copies {
        let ty = self.integers(Wide);
        let table = Value(
            self.out.table((0..self.shape.points() as u64).map(|point| point * step).collect()),
        );
        self.copies(Wide, |out, k| {
            out.push(Inst {
                op: Op::Row,
                ty,
                args: [Value(0), Value(k * u32::from(ty.lanes)), table],
            })
        })
    }
}
