//! The IR printed as C computes what the IR does, for every kind of operation of the point form.

use oribi_ir::{Bound, Builder, Elem, Func, Hint, Inst, MathFn, Module, Op, Type, Value, print_c};
use std::fs;
use std::process::Command;

const POINTS: [f64; 6] = [-2.5, 0.0, 1.0, 3.0, 7.75, 12.0];

/// Compiles the last function as `f`, and compares `expression` of `x` at each point.
fn check(module: Module, prelude: &str, expression: &str, expected: impl Fn(f64) -> f64) {
    let listing = print_c(&module, module.funcs.len() - 1, "f");
    let prints = POINTS.map(|x| format!("x = {x:?}; printf(\"%.17g \", {expression});\n")).concat();
    let text = format!(
        "{listing}#include <stdio.h>\n{prelude}\nint main(void) {{ double x;\n{prints}}}\n"
    );
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("f.c"), &text).unwrap();
    let flags = ["-std=c99", "-pedantic-errors", "-O1", "-fwrapv", "f.c", "-lm"];
    let built = Command::new("gcc").args(flags).current_dir(&folder).output().unwrap();
    assert!(built.status.success(), "{text}{}", String::from_utf8_lossy(&built.stderr));
    let printed = Command::new(folder.path().join("a.out")).output().unwrap().stdout;
    let printed = String::from_utf8(printed).unwrap();
    let got: Vec<f64> = printed.split_whitespace().map(|word| word.parse().unwrap()).collect();
    assert_eq!(format!("{got:?}"), format!("{:?}", POINTS.map(expected)), "{text}");
}

fn module(funcs: Vec<Func>) -> Module {
    Module { funcs, ..Module::default() }
}

fn of_x(body: impl FnOnce(&mut Builder, Value) -> Value) -> Func {
    let mut b = Builder::new(vec![Type::F64]);
    let x = b.param(0);
    let result = body(&mut b, x);
    b.finish(&[result])
}

fn int(b: &mut Builder, value: i64) -> Value {
    b.constant(Type::I64, value as u64)
}

fn marker(b: &mut Builder, op: Op) {
    b.op(op, &[]);
}

#[test]
fn source_text_keeps_its_meaning() {
    let text = "g(a, b) { if (a < b && !(a == 0)) { if (a == 1) return 1/2; b = -b; } return a - (b - -a) / (2 * b); }
                f(x) -> (u, v) { u = g(x, 5) * (x > 3 ? 1 : 2); v = sign(x) + ldexp(1, x) + abs(x) % 2 + isinf(1 / x); }";
    let module = oribi_lang::compile(text, oribi_lang::Dialect::Oribi).unwrap().module;
    let kernel = oribi::Kernel::compile(text, Some("f"), &oribi::Options::new()).unwrap();
    check(module, "double u, v;", "(f(x, &u, &v), u + 100 * v)", |x| {
        let mut results = [0.0; 2];
        kernel.eval_point(&[x], &mut results).unwrap();
        results[0] + 100.0 * results[1]
    });
}

#[test]
fn carries_change_at_once_and_a_loops_values_outlive_it() {
    let fibonacci = of_x(|b, x| {
        let (zero, one, count) = (int(b, 0), int(b, 1), b.op(Op::ToInt, &[x]));
        marker(b, Op::Loop);
        let [i, low, high] = [zero, zero, one].map(|first| b.op(Op::Carry, &[first]));
        let sum = b.op(Op::Add, &[low, high]);
        let goes_on = b.op(Op::Lt, &[i, count]);
        b.op(Op::While, &[goes_on]);
        let step = b.op(Op::Add, &[i, one]);
        let both = b.op(Op::Add, &[high, low]);
        for (carry, next) in [(i, step), (low, high), (high, both)] {
            b.op(Op::Next, &[carry, next]);
        }
        marker(b, Op::Repeat);
        let result = b.op(Op::Mul, &[sum, high]);
        b.op(Op::ToFloat, &[result])
    });
    check(module(vec![fibonacci]), "", "f(x)", |x| {
        let (low, high) = (0..x as i64).fold((0.0, 1.0), |(low, high), _| (high, low + high));
        (low + high) * high
    });
}

#[test]
fn integers_wrap_and_never_trap() {
    let mix = of_x(|b, x| {
        let (n, least, big) = (b.op(Op::ToInt, &[x]), int(b, i64::MIN), int(b, i64::MAX / 3));
        let divisor = b.op(Op::Not, &[n]);
        let rest = b.op(Op::Rem, &[least, divisor]);
        let product = b.op(Op::Mul, &[n, big]);
        let bits = b.bitcast(Elem::I64, x);
        let terms = [
            (Op::Sar, product, 40),
            (Op::Shr, bits, 52),
            (Op::Shl, n, 3),
            (Op::MulHalves, n, 5),
            (Op::Rem, n, 0),
        ];
        let sum = terms.into_iter().fold(rest, |sum, (op, value, constant)| {
            let term = b.with_constant(op, value, constant);
            b.op(Op::Xor, &[sum, term])
        });
        b.op(Op::ToFloat, &[sum])
    });
    check(module(vec![mix]), "", "f(x)", |x| {
        let n = x as i64;
        let shifts = (n.wrapping_mul(i64::MAX / 3) >> 40) ^ (x.to_bits() >> 52) as i64 ^ (n << 3);
        (i64::MIN.checked_rem(!n).unwrap_or(0) ^ shifts ^ (i64::from(n as u32) * 5)) as f64
    });
}

#[test]
fn a_fault_in_a_helper_that_reads_a_table_gives_nan() {
    const TABLE: [f64; 4] = [0.1, -2.0, f64::INFINITY, 1e-310];
    let helper = of_x(|b, x| {
        let (index, len, nothing) = (b.op(Op::ToInt, &[x]), int(b, 4), b.f64(0.0));
        let index = b.op(Op::Mul, &[index, index]);
        let table = b.table_address(TABLE.map(f64::to_bits).to_vec().into());
        let inside = b.op(Op::Lt, &[index, len]);
        b.begin_if(inside, Hint::Likely);
        let entry = b.typed(Op::Read, Type::F64, &[table, index]);
        marker(b, Op::Else);
        marker(b, Op::Fault);
        marker(b, Op::End);
        b.op(Op::Phi, &[entry, nothing])
    });
    let entry = of_x(|b, x| {
        let (read, index) = (b.invoke(0, Type::F64, &[x]), int(b, 7));
        let last = b.lookup(Elem::F64, TABLE.map(f64::to_bits).to_vec().into(), index);
        b.op(Op::FMax, &[read, last])
    });
    check(module(vec![helper, entry]), "", "f(x)", |x| {
        TABLE.get((x as i64).pow(2) as usize).map_or(f64::NAN, |entry| entry.max(TABLE[3]))
    });
}

#[test]
fn locals_bindings_and_services_keep_their_order() {
    let func = of_x(|b, x| {
        let (cell, one) = (b.locals(2), int(b, 1));
        let store = |b: &mut Builder, value| {
            b.push(Inst::new(Op::StoreLocal, Type::VOID, &[one, value]).with_imm(cell))
        };
        store(b, x);
        let old = b.push(Inst::new(Op::LoadLocal, Type::F64, &[one]).with_imm(cell));
        let (param, array) = (b.binding(Type::F64, 0), b.binding(Type::ADDR, 1));
        store(b, param);
        let element = b.typed(Op::Read, Type::F64, &[array, one]);
        let results = b.call_service(2, &[param, element], 2);
        let product = b.op(Op::Fma, &[old, results[0], results[1]]);
        b.math(MathFn::Round, &[product])
    });
    let host = "double array[] = {0, 10};
                void serve(const double *args, double *results) { results[0] = args[0] + args[1]; results[1] = args[1]; }";
    let module = Module { bindings: vec![Bound::Bits(0.5f64.to_bits())], ..module(vec![func]) };
    let call = "(f_slot1 = (unsigned long long)array, f_slot2 = serve, f(x))";
    check(module, host, call, |x| (x * 10.5 + 10.0).round());
}
