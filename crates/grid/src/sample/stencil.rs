//! From a cell to the values of its stencil, through the block table.

use super::Sampler;
use crate::region::dense_strides;
use oribi_ir::{Builder, Elem, Op, Type, Value};
use rustc_hash::FxHashMap;

/// Reads the words from a stencil's beginning on, each once.
struct Words {
    base: Value,
    first: Value,
    /// Whether the stencil begins in the first half of a word, unless it always does.
    is_aligned: Option<Value>,
    known: FxHashMap<usize, Value>,
}

impl Sampler {
    /// Gives whether the block is missing, and the values of one field, which are zero if it is.
    pub(super) fn read_stencil(
        &self,
        b: &mut Builder,
        cells: &[Value],
        field: usize,
    ) -> (Value, Vec<Value>) {
        let layout = &self.store.layout;
        let table_strides = dense_strides(layout.blocks, 1);
        let (mut block, mut start) = (b.constant(Type::I64, 0), b.constant(Type::I64, 0));
        for (d, &cell) in cells.iter().enumerate() {
            let mut cell = b.op(Op::ToInt, &[cell]);
            if layout.blocks[d] > 1 {
                let number = b.with_constant(Op::Shr, cell, layout.cells[d].ilog2().into());
                block = add_product(b, block, number, table_strides[d]);
                cell = b.with_constant(Op::And, cell, layout.cells[d] as u64 - 1);
            }
            start = add_product(b, start, cell, layout.strides[d]);
        }
        let table = b.binding(Type::ADDR, self.table);
        let entry = b.typed(Op::Read, Type::I64, &[table, block]);
        let is_missing = b.with_constant(Op::Eq, entry, 0);

        let is_aligned = (layout.format.node_units() % 2 == 1).then(|| {
            let parity = b.with_constant(Op::And, start, 1);
            b.with_constant(Op::Eq, parity, 0)
        });
        let start = b.op(Op::Add, &[entry, start]);
        let mut words = Words {
            base: b.binding(Type::ADDR, self.zeros),
            first: b.with_constant(Op::Shr, start, 1),
            is_aligned,
            known: FxHashMap::default(),
        };
        let value = |unit: usize| match layout.format.is_double {
            true => words.read(b, Type::F64, unit / 2),
            false => words.float(b, unit),
        };
        (is_missing, layout.stencil_offsets(field).map(value).collect())
    }
}

impl Words {
    fn read(&mut self, b: &mut Builder, ty: Type, word: usize) -> Value {
        *self.known.entry(word).or_insert_with(|| {
            let index = b.with_constant(Op::Add, self.first, word as u64);
            b.typed(Op::Read, ty, &[self.base, index])
        })
    }

    /// A word whose lower half is the one that comes this many units after the first word's beginning.
    fn half(&mut self, b: &mut Builder, unit: usize) -> Value {
        let word = self.read(b, Type::I64, unit / 2);
        if unit % 2 == 1 { b.with_constant(Op::Shr, word, 32) } else { word }
    }

    fn float(&mut self, b: &mut Builder, unit: usize) -> Value {
        let mut word = self.half(b, unit);
        if let Some(is_aligned) = self.is_aligned {
            let next = self.half(b, unit + 1);
            word = b.op(Op::Select, &[is_aligned, word, next]);
        }
        let bits = b.op(Op::Convert, &[word]);
        let float = b.bitcast(Elem::F32, bits);
        b.op(Op::Convert, &[float])
    }
}

/// `sum + index * stride`, where both factors fit 32 bits.
fn add_product(b: &mut Builder, sum: Value, index: Value, stride: usize) -> Value {
    let product = match stride {
        1 => index,
        _ => b.with_constant(Op::MulHalves, index, stride as u64),
    };
    if b[sum].bits() == Some(0) { product } else { b.op(Op::Add, &[sum, product]) }
}
