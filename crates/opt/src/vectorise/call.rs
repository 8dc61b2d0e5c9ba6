//! The masked call: the arguments go to memory, and a scalar loop calls for each active lane.

use super::POINT_BYTES;
use super::emitter::{Copies, Emitter};
use oribi_ir::{Builder, Hint, Op, Type, Value};

impl Emitter<'_> {
    /// Scratch memory holds one row of a turn's points for the results, one for the mask, and one for
    /// each argument.
    pub fn call(&mut self, call: Value) {
        const RESULTS: usize = 0;
        const MASK: usize = 1;
        const ARGUMENTS: usize = 2;
        let (source, inst) = (self.source, self.source[call]);
        let args = source.call_args(call);
        let mut rows: Vec<(usize, Copies)> =
            (ARGUMENTS..).zip(args).map(|(row, arg)| (row, self.vector(arg.args[0]))).collect();
        let active = self.active();
        if let Some(active) = active {
            let ty = Type::I64.with_lanes(self.shape.lanes);
            let (one, zero) = (self.out.constant(ty, 1), self.out.constant(ty, 0));
            rows.push((MASK, self.copies(|out, k| out.op(Op::Select, &[active[k], one, zero]))));
        }

        let row_bytes = self.shape.points() as u64 * POINT_BYTES;
        let scratch = self.out.scratch((ARGUMENTS + args.len()) as u32 * row_bytes as u32);
        let in_row = |out: &mut Builder, from: Value, row: usize| {
            out.with_constant(Op::Add, from, row as u64 * row_bytes)
        };
        for (row, vectors) in rows {
            let first = in_row(self.out, scratch, row);
            let addresses = self.vectors_from(first);
            self.each(Op::Store, [addresses, vectors]);
        }

        let call_lane = |out: &mut Builder, lane: Value| {
            let load = |(row, arg): (usize, &oribi_ir::Inst)| {
                let address = in_row(out, lane, row);
                out.typed(Op::Load, source[arg.args[0]].ty, &[address])
            };
            let values: Vec<Value> = (ARGUMENTS..).zip(args).map(load).collect();
            let result = out.call(source.callees[inst.imm() as usize], inst.ty, &values);
            let address = in_row(out, lane, RESULTS);
            out.op(Op::Store, &[address, result]);
            []
        };
        let zero = self.out.constant(Type::ADDR, 0);
        self.out.while_loop(
            [zero],
            |out, [offset]| out.with_constant(Op::Lt, offset, row_bytes),
            |out, [offset]| {
                let lane = out.op(Op::Add, &[scratch, offset]);
                if active.is_some() {
                    let address = in_row(out, lane, MASK);
                    let flag = out.typed(Op::Load, Type::ADDR, &[address]);
                    let is_idle = out.with_constant(Op::Eq, flag, 0);
                    out.if_else(is_idle, Hint::None, |_| [], |out| call_lane(out, lane));
                } else {
                    call_lane(out, lane);
                }
                [out.with_constant(Op::Add, offset, POINT_BYTES)]
            },
        );

        let first = in_row(self.out, scratch, RESULTS);
        let addresses = self.vectors_from(first);
        let ty = inst.ty.with_lanes(self.shape.lanes);
        let results = self.copies(|out, k| out.typed(Op::Load, ty, &[addresses[k]]));
        self.define(call, results);
    }
}
