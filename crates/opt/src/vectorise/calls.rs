//! The masked call. The arguments go to the working rows, and only active points are served.

use super::emitter::{Copies, Emitter};
use crate::abi::{BatchParam, FIRST_RESULT_ROW, Status};
use oribi_ir::{Callee, Inst, Op, Type, Value};
use std::mem::offset_of;

impl Emitter<'_> {
    pub fn call(&mut self, call: Value, inst: Inst) {
        let source = self.source;
        let (callee, args) = (source.callees[inst.imm() as usize], source.call_args(call));
        if !self.plan.varies(call) {
            let args: Vec<Value> = args.iter().map(|arg| self.scalar(arg.args[0])).collect();
            self.scalars[call.index()] = self.out.call(callee, inst.ty, &args);
            return;
        }

        let results = if let Callee::Bound { results, .. } = callee { results as usize } else { 1 };
        let first_arg_row = FIRST_RESULT_ROW + results;
        let vectors: Vec<Copies> = args.iter().map(|arg| self.natural(arg.args[0])).collect();
        self.fill_rows(first_arg_row, &vectors);
        self.working_row(FIRST_RESULT_ROW + results);
        match callee {
            Callee::Bound { slot, .. } => self.serve(slot, results, args.len()),
            _ => self.for_active_lanes(|out, lane| {
                let values: Vec<Value> = (first_arg_row..)
                    .zip(args)
                    .map(|(row, _)| lane.load(out, row, inst.ty))
                    .collect();
                let result = out.call(callee, inst.ty, &values);
                let address = lane.address(out, FIRST_RESULT_ROW);
                out.op(Op::Store, &[address, result]);
            }),
        }

        let further = (call.0 + 1..).map(Value).take_while(|&value| source[value].op == Op::Result);
        for (value, number) in further.map(|value| (value, source[value].imm())).chain([(call, 0)])
        {
            let row = self.working_row(FIRST_RESULT_ROW + number as usize);
            let vectors = self.load_row(row, inst.ty);
            self.define(value, vectors);
        }
    }

    /// One call for the whole turn, which the run time passes on to the service.
    fn serve(&mut self, slot: u32, results: usize, args: usize) {
        let serve = self.slot(BatchParam::Status, offset_of!(Status, serve) / 8, Type::ADDR);
        let (status, rows) = (self.out.param(BatchParam::Status as usize), self.working_row(0));
        let numbers = [slot as usize, self.shape.points(), results, args];
        let [slot, points, results, args] =
            numbers.map(|number| self.out.constant(Type::ADDR, number as u64));
        let failure = self.out.call(
            Callee::Indirect,
            Type::ADDR,
            &[serve, status, slot, rows, points, results, args],
        );
        let succeeded = self.out.with_constant(Op::Eq, failure, 0);
        self.exit_unless(succeeded, |_| {});
    }
}
