//! Reports faults to the call's [`Status`], without leaving generated code.

use super::POINT_BYTES;
use super::emitter::{Copies, Emitter};
use super::shape::Width::Wide;
use crate::abi::{BatchParam, FAULT_BITS, Status};
use oribi_ir::{Hint, Op, Type, Value};
use std::mem::offset_of;

impl Emitter<'_> {
    pub fn clear_poison(&mut self) {
        if self.plan.has_faults {
            let (row, zero) = (self.poison_row(), self.splat_float(0.0));
            self.store_row(row, zero);
        }
    }

    /// `results` with NaN for the points that had a fault. Any number or-ed with a NaN is one.
    pub fn poisoned(&mut self, results: Copies) -> Copies {
        if !self.plan.has_faults {
            return results;
        }
        let row = self.poison_row();
        let poison = self.load_row(row, Type::F64);
        self.each(Wide, Op::Or, [results, poison])
    }

    pub fn fault(&mut self, number: u32) {
        let (row, nan) = (self.poison_row(), self.splat_float(f64::NAN));
        self.update_row(row, nan);
        self.report(offset_of!(Status, faults), number);
    }

    pub fn abort(&mut self, number: u32) {
        let active = self.active_mask(Wide);
        let is_reached = self.any(active, Wide);
        let goes_on = self.out.op(Op::Not, &[is_reached]);
        self.exit_unless(goes_on, |this| this.report(offset_of!(Status, aborts), number));
    }

    pub fn exit_unless(&mut self, goes_on: Value, last_words: impl FnOnce(&mut Self)) {
        self.begin_if(goes_on, Hint::Likely);
        self.marker(Op::Else, &[]);
        last_words(self);
        self.restore_host();
        let nothing = self.out.typed(Op::Undef, Type::ADDR, &[]);
        self.out.op(Op::Exit, &[nothing]);
        self.marker(Op::End, &[]);
    }

    fn splat_float(&mut self, value: f64) -> Copies {
        Copies::all(self.out.float(Type::F64.with_lanes(self.shape.lanes), value))
    }

    /// Puts a report into each active lane of a field, unless that holds one for the same or an earlier point.
    fn report(&mut self, field: usize, number: u32) {
        let ty = self.integers(Wide);
        let (first, within_turn) = (self.splat_address(self.offset), self.multiples(POINT_BYTES));
        let active = self.active_mask(Wide);
        let status = self.out.param(BatchParam::Status as usize);
        let out = &mut self.out;
        let address = out.with_constant(Op::Add, status, field as u64);
        let mut reports = out.typed(Op::Load, ty, &[address]);
        for k in 0..self.shape.copies_of(Wide) {
            let offset = out.op(Op::Add, &[first.get(k), within_turn.get(k)]);
            let point =
                out.with_constant(Op::Shl, offset, (FAULT_BITS - POINT_BYTES.ilog2()).into());
            let last_of_point = out.with_constant(Op::Or, point, (1 << FAULT_BITS) - 1);
            let is_earlier = out.op(Op::Lt, &[last_of_point, reports]);
            let wins = out.op(Op::And, &[active.get(k), is_earlier]);
            let report = out.with_constant(Op::Or, point, number.into());
            reports = out.op(Op::Select, &[wins, report, reports]);
        }
        out.op(Op::Store, &[address, reports]);
    }
}
