//! Scratch memory, as rows of one word for each point of the turn: first the local cells, then the
//! row that marks points with a fault, then working rows that each user fills and reads at once.

use super::POINT_BYTES;
use super::emitter::{Copies, Emitter};
use super::shape::Width::Wide;
use crate::abi::MASK_ROW;
use oribi_ir::{Builder, Elem, Hint, Inst, Op, Type, Value};

/// One point's words in the working rows.
#[derive(Clone, Copy)]
pub struct Lane {
    first: Value,
    row_bytes: u64,
}

impl Lane {
    pub fn address(self, out: &mut Builder, row: usize) -> Value {
        out.with_constant(Op::Add, self.first, row as u64 * self.row_bytes)
    }

    pub fn load(self, out: &mut Builder, row: usize, ty: Type) -> Value {
        let address = self.address(out, row);
        out.typed(Op::Load, ty, &[address])
    }
}

impl Emitter<'_> {
    fn row_bytes(&self) -> u64 {
        self.shape.points() as u64 * POINT_BYTES
    }

    fn row(&mut self, row: usize) -> Value {
        let offset = row as u64 * self.row_bytes();
        let scratch =
            self.out.scratch(u32::try_from(offset + self.row_bytes()).unwrap_or(u32::MAX / 2));
        self.out.with_constant(Op::Add, scratch, offset)
    }

    pub fn poison_row(&mut self) -> Value {
        self.row(self.source.locals as usize)
    }

    pub fn working_row(&mut self, row: usize) -> Value {
        self.row(self.source.locals as usize + usize::from(self.plan.has_faults) + row)
    }

    pub fn store_row(&mut self, row: Value, vectors: Copies) {
        let addresses = self.vectors_from(row);
        self.each(Wide, Op::Store, [addresses, vectors]);
    }

    pub fn load_row(&mut self, row: Value, element: Type) -> Copies {
        let (addresses, ty) = (self.vectors_from(row), element.with_lanes(self.shape.lanes));
        self.copies(Wide, |out, k| out.typed(Op::Load, ty, &[addresses.get(k)]))
    }

    /// Changes the words of the active points only.
    pub fn update_row(&mut self, row: Value, mut vectors: Copies) {
        if let Some(active) = self.active(Wide) {
            let before = self.load_row(row, self.out[vectors.get(0)].ty);
            vectors = self.each(Wide, Op::Select, [active, vectors, before]);
        }
        self.store_row(row, vectors);
    }

    /// Fills the working rows: the mask of active points, and from `first_row` on these vectors.
    pub fn fill_rows(&mut self, first_row: usize, vectors: &[Copies]) {
        let active = self.active_mask(Wide);
        let flags = self.flags(active, Wide);
        for (row, &vectors) in (first_row..).zip(vectors).chain([(MASK_ROW, &flags)]) {
            let row = self.working_row(row);
            self.store_row(row, vectors);
        }
    }

    /// A scalar loop over the points that [`Emitter::fill_rows`] found active.
    pub fn for_active_lanes(&mut self, work: impl Fn(&mut Builder, Lane)) {
        let (rows, row_bytes) = (self.working_row(0), self.row_bytes());
        let all_are_active = self.path.is_empty();
        let end = self.out.with_constant(Op::Add, rows, row_bytes);
        let step = |out: &mut Builder, [first]: [Value; 1]| {
            let lane = Lane { first, row_bytes };
            if all_are_active {
                work(out, lane);
            } else {
                let flag = lane.load(out, MASK_ROW, Type::ADDR);
                let is_active = out.with_constant(Op::Lt, flag, 0);
                out.begin_if(is_active, Hint::None);
                work(out, lane);
                out.op(Op::Else, &[]);
                out.op(Op::End, &[]);
            }
            [out.with_constant(Op::Add, first, POINT_BYTES)]
        };
        self.out.while_loop([rows], |out, [first]| out.op(Op::Lt, &[first, end]), step);
    }

    pub fn load_local(&mut self, value: Value, inst: Inst) {
        let cells = if self.plan.varies(inst.args[0]) {
            let (first, words) = (self.local_row(inst), self.local_words(inst));
            self.gather(inst.ty, first, words)
        } else {
            let row = self.local_row(inst);
            self.load_row(row, inst.ty)
        };
        self.define(value, cells);
    }

    pub fn store_local(&mut self, inst: Inst) {
        const WORDS: usize = MASK_ROW + 1;
        let (row, values) = (self.local_row(inst), self.natural(inst.args[1]));
        if !self.plan.varies(inst.args[0]) {
            return self.update_row(row, values);
        }
        let words = self.local_words(inst);
        self.fill_rows(WORDS, &[words, values]);
        self.for_active_lanes(|out, lane| {
            let (word, bits) =
                (lane.load(out, WORDS, Type::ADDR), lane.load(out, WORDS + 1, Type::ADDR));
            let offset = out.with_constant(Op::Shl, word, POINT_BYTES.ilog2().into());
            let address = out.op(Op::Add, &[row, offset]);
            out.op(Op::Store, &[address, bits]);
        });
    }

    /// The row of the cell that `inst` names, or of its array's first cell if the index varies.
    fn local_row(&mut self, inst: Inst) -> Value {
        self.row(self.source.locals as usize - 1);
        let index = inst.args[0];
        let constant = self.source[index].bits().filter(|&cell| cell < self.source.locals.into());
        let first = self.row(inst.imm() as usize + constant.unwrap_or(0) as usize);
        if constant.is_some() || self.plan.varies(index) {
            return first;
        }
        let (index, row_bytes) = (self.scalar(index), self.row_bytes());
        let index = self.out.bitcast(Elem::Addr, index);
        let offset = self.out.with_constant(Op::Mul, index, row_bytes);
        self.out.op(Op::Add, &[first, offset])
    }

    /// For a varying index, how many words after the array's first row each point's cell lies.
    fn local_words(&mut self, inst: Inst) -> Copies {
        let points =
            Copies::all(self.out.constant(self.integers(Wide), self.shape.points() as u64));
        let indices = self.natural(inst.args[0]);
        let (rows, lanes) = (self.each(Wide, Op::MulHalves, [indices, points]), self.multiples(1));
        self.each(Wide, Op::Add, [rows, lanes])
    }
}
