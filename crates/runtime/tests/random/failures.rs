//! What ends a call, through every entry: an abort, the iteration limit, and a service that fails.

use crate::targets;
use oribi_ir::{Bound, Builder, Hint, Inst, Module, Op, Service, Type, Value};
use oribi_runtime::{Config, Error, Program};
use std::sync::{Arc, mpsc};

/// Enough for two threads.
const POINTS: usize = 9001;

fn module(bindings: Vec<Bound>, body: impl FnOnce(&mut Builder, Value) -> Value) -> Module {
    let mut b = Builder::new(vec![Type::F64]);
    let x = b.param(0);
    let result = body(&mut b, x);
    Module { funcs: vec![b.finish(&[result])], bindings }
}

fn report_if_equal(b: &mut Builder, x: Value, value: f64, op: Op, number: u32) {
    let differs = b.with_constant(Op::FNe, x, value.to_bits());
    let report = |b: &mut Builder| {
        b.push(Inst::new(op, Type::VOID, &[]).with_imm(number));
        []
    };
    b.if_else(differs, Hint::Likely, |_| [], report);
}

/// Zeros and one `harmless` value pass. With `fatal` at any later point, the call ends as `expected`.
fn check(
    module: &Module,
    config: Config,
    [harmless, fatal]: [f64; 2],
    expected: impl Fn(usize) -> Error,
) {
    for config in
        targets(config).flat_map(|config| [1, 2].map(|threads| Config { threads, ..config }))
    {
        let (sender, heard) = mpsc::channel();
        let program = Program::new(module, 0, &config).unwrap();
        let program = program.reporting_to(Arc::new(move |error| sender.send(error).unwrap()));
        let run = |point: usize, value: f64| {
            let (mut x, mut y) = (vec![0.0; POINTS], vec![0.0; POINTS]);
            (x[0], x[point]) = (harmless, value);
            // SAFETY: both arrays have that many elements.
            unsafe { program.run(POINTS, &[x.as_ptr()], &[y.as_mut_ptr()]) }
        };
        assert_eq!(run(13, fatal), Err(expected(13)), "{config:?}");
        program.prepare();
        for point in [1, 4100, POINTS - 1] {
            assert_eq!(run(point, fatal), Err(expected(point)), "{config:?}");
        }
        assert_eq!(run(0, 0.0), Ok(()), "{config:?}");

        // SAFETY: that is its type, and the program outlives it.
        let scalar: extern "C" fn(f64) -> f64 =
            unsafe { std::mem::transmute(program.scalar().unwrap()) };
        assert!(scalar(0.0) == 0.0 && scalar(fatal).is_nan());
        assert_eq!(Vec::from_iter(heard.try_iter()), [expected(0)], "{config:?}");
    }
}

#[test]
fn an_abort_outranks_an_earlier_fault() {
    let module = module(Vec::new(), |b, x| {
        report_if_equal(b, x, 1.0, Op::Fault, 3);
        report_if_equal(b, x, 2.0, Op::Abort, 5);
        x
    });
    check(&module, Config::default(), [1.0, 2.0], |point| Error::Fault { number: 5, point });
}

#[test]
fn a_loop_may_reach_the_limit_but_not_pass_it() {
    let mut module = module(Vec::new(), |b, x| {
        let is_left = |b: &mut Builder, [x]: [Value; 1]| b.with_constant(Op::FNe, x, 0);
        b.while_loop([x], is_left, |b, [x]| [b.with_constant(Op::FSub, x, 1f64.to_bits())])[0]
    });
    let head = module.funcs[0].insts.iter_mut().find(|inst| inst.op == Op::Loop).unwrap();
    *head = head.with_imm(8);
    let config = Config { iteration_limit: 20, ..Config::default() };
    for fatal in [21.0, f64::NAN] {
        check(&module, config, [20.0, fatal], |point| Error::Fault { number: 7, point });
    }
}

/// Fails for 1, and panics for 2.
struct Fragile;

impl Service for Fragile {
    fn call(&self, _: usize, args: &[f64], results: &mut [f64]) -> Result<(), String> {
        if args.contains(&2.0) {
            std::panic::resume_unwind(Box::new(()));
        }
        results.copy_from_slice(args);
        if args.contains(&1.0) { Err("no cell".into()) } else { Ok(()) }
    }
}

#[test]
fn a_service_may_fail_or_panic() {
    let service = vec![Bound::Service(Arc::new(Fragile))];
    let module = module(service, |b, x| b.call_service(0, &[x], 1)[0]);
    for (fatal, reason) in [(1.0, "no cell"), (2.0, "a bound function panicked")] {
        check(&module, Config::default(), [3.0, fatal], |_| Error::Service(reason.into()));
    }
}
