//! Compiles sources, and runs them on the interpreter with Rust's math functions.

use oribi_ir::interp::{Host, Interpreter};
use oribi_ir::{Builder, Callee, Func, MathFn, Module, Op, Type, Value, verify};
use oribi_lang::{Diagnostic, Dialect, Kind, Program};

/// Compiles, and checks what holds for every result.
pub fn compile(text: &str, dialect: Dialect) -> Result<Program, Vec<Diagnostic>> {
    let program =
        oribi_lang::compile(text, dialect).inspect_err(|errors| assert!(!errors.is_empty()))?;
    for func in &program.module.funcs {
        assert_eq!(verify(func), Ok(()), "{text:.5000}");
    }
    for (func, signature) in program.module.funcs.iter().zip(&program.functions) {
        assert_eq!(func.params, vec![Type::F64; signature.params.len()]);
        assert!(func.outputs().iter().all(|output| func[output.args[0]].ty == Type::F64));
        assert_eq!(func.outputs().len(), signature.outputs.len());
    }
    Ok(program)
}

#[track_caller]
pub fn accept(text: &str) -> Program {
    compile(text, Dialect::Oribi)
        .unwrap_or_else(|errors| panic!("{}", errors[0].render("text", text)))
}

/// The kinds of the errors, or else of the warnings, with the text that each marks.
pub fn complaints(text: &str, dialect: Dialect) -> Vec<(Kind, &str)> {
    let list = compile(text, dialect).map_or_else(|errors| errors, |program| program.warnings);
    list.iter().map(|diagnostic| (diagnostic.kind, &text[diagnostic.span.range()])).collect()
}

/// The first output of the first function.
#[track_caller]
pub fn value(text: &str, args: &[f64]) -> f64 {
    evaluate(&runnable(&accept(text).module, 0), args)[0]
}

pub fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

/// A function with its calls inlined, and its math left to the host.
pub fn runnable(module: &Module, function: usize) -> Func {
    let mut b = Builder::new(module.funcs[function].params.clone());
    let args: Vec<_> = (0..b.params.len()).map(|index| b.param(index)).collect();
    let outputs = inline(&mut b, module, function, &args);
    b.finish(&outputs)
}

fn inline(b: &mut Builder, module: &Module, function: usize, args: &[Value]) -> Vec<Value> {
    let (mut copies, mut listed) = (Vec::<Value>::new(), Vec::new());
    let func = &module.funcs[function];
    let first_cell = b.locals(func.locals);
    for inst in &func.insts {
        let inst = inst.map_operands(|operand| copies[operand.index()]);
        copies.push(match (inst.op, inst.math_fn()) {
            (_, Some(math)) => b.call(Callee::Library(math), inst.ty, inst.operands()),
            (Op::Param, _) => args[inst.imm() as usize],
            (Op::Invoke, _) => {
                inline(b, module, inst.imm() as usize, &std::mem::take(&mut listed))[0]
            }
            (Op::Arg | Op::Output, _) => {
                listed.push(inst.args[0]);
                inst.args[0]
            }
            // The interpreter's zero would pass for a false mask or a plausible number.
            (Op::Undef, _) => b.constant(inst.ty, 0x7123_4567_89ab_cdef),
            (Op::LoadLocal | Op::StoreLocal, _) => b.push(inst.with_imm(first_cell + inst.imm())),
            _ => {
                let inst = b.adopt(func, inst);
                b.push(inst)
            }
        });
    }
    listed
}

pub fn evaluate(func: &Func, args: &[f64]) -> Vec<f64> {
    assert_eq!(args.len(), func.params.len());
    let args: Vec<_> = args.iter().map(|arg| arg.to_bits()).collect();
    let mut outputs = vec![0; func.outputs().len()];
    Interpreter::new(func).run(&mut Math(func), &args, &mut outputs);
    outputs.into_iter().map(f64::from_bits).collect()
}

/// Serves a function that binds nothing.
struct Math<'a>(&'a Func);

impl Host for Math<'_> {
    fn call(&mut self, callee: Callee, args: &[u64], results: &mut [u64]) -> bool {
        let (a, b) = (f64::from_bits(args[0]), f64::from_bits(args[args.len() - 1]));
        let result = match callee {
            Callee::Library(MathFn::Pow) => a.powf(b),
            Callee::Library(MathFn::Fmod) => a % b,
            Callee::Library(MathFn::Exp) => a.exp(),
            Callee::Library(MathFn::Sin) => a.sin(),
            Callee::Library(MathFn::Cos) => a.cos(),
            other => panic!("no test evaluates {other:?}"),
        };
        results[0] = result.to_bits();
        true
    }

    fn fault(&mut self, _: u32) {}

    fn binding(&mut self, _: u32) -> u64 {
        panic!("no test binds anything")
    }

    fn scratch(&mut self, _: u32) -> u64 {
        panic!("the point form has no scratch")
    }

    fn load(&mut self, address: u64, _: u32) -> u64 {
        let mut entries = self.0.tables.iter().flat_map(|table| table.iter());
        *entries
            .find(|&entry| std::ptr::from_ref(entry).addr() as u64 == address)
            .expect("a read is inside a table")
    }

    fn store(&mut self, _: u64, _: u32, _: u64) {
        panic!("the point form stores nothing")
    }
}
