//! Interprets the point form one point at a time, with none of the run time's machinery.

use oribi_ir::interp::{Host, Interpreter};
use oribi_ir::{Bound, Callee, Func};
use oribi_runtime::Error;

/// A row of outputs for each point, and what the call reports.
pub type Answer = (Vec<Vec<f64>>, Result<(), Error>);

struct Oracle<'a> {
    bindings: &'a [Bound],
    point: usize,
    first_fault: Option<Error>,
}

impl Host for Oracle<'_> {
    fn binding(&mut self, slot: u32) -> u64 {
        match &self.bindings[slot as usize] {
            Bound::Bits(bits) => *bits,
            Bound::Words(words) => words.address().expose_provenance() as u64,
            Bound::Service(_) => unreachable!("a service is only called"),
        }
    }

    fn scratch(&mut self, _: u32) -> u64 {
        unreachable!("the point form has no scratch memory")
    }

    fn load(&mut self, address: u64, _: u32) -> u64 {
        // SAFETY: the generated programs keep their indices within their arrays.
        unsafe { *std::ptr::with_exposed_provenance(address as usize) }
    }

    fn store(&mut self, _: u64, _: u32, _: u64) {
        unreachable!("the point form stores only to its locals")
    }

    fn call(&mut self, callee: Callee, args: &[u64], results: &mut [u64]) -> bool {
        let Callee::Bound { slot, .. } = callee else {
            unreachable!("the oracle has no C library")
        };
        let Bound::Service(service) = &self.bindings[slot as usize] else {
            unreachable!("no service")
        };
        let args: Vec<f64> = args.iter().map(|&bits| f64::from_bits(bits)).collect();
        let mut answers = vec![0.0; results.len()];
        service.call(1, &args, &mut answers).unwrap();
        results.iter_mut().zip(answers).for_each(|(result, answer)| *result = answer.to_bits());
        true
    }

    fn fault(&mut self, number: u32) {
        self.first_fault.get_or_insert(Error::Fault { number, point: self.point });
    }
}

pub fn interpret(func: &Func, bindings: &[Bound], points: &[Vec<f64>]) -> Answer {
    let mut interpreter = Interpreter::new(func);
    let mut oracle = Oracle { bindings, point: 0, first_fault: None };
    let mut rows = Vec::new();
    for point in points {
        let params: Vec<u64> = point.iter().map(|x| x.to_bits()).collect();
        let mut results = vec![0; func.outputs().len()];
        interpreter.run(&mut oracle, &params, &mut results);
        rows.push(results.into_iter().map(f64::from_bits).collect());
        oracle.point += 1;
    }
    (rows, oracle.first_fault.map_or(Ok(()), Err))
}
