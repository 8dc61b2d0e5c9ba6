//! The run time's random programs, built into an object for each target and linked by that target's C
//! compiler, must give the bits that they give on this processor. Other processors are emulated.
//!
//! `ORIBI_SEEDS=0..5000` runs other or more programs.

// The reference is called as a C host would call it.
#![allow(unsafe_code)]

mod coverage;
#[path = "../../../runtime/tests/random/generate.rs"]
mod generate;

use oribi_ir::{Bound, Inst, Module, Op, Type};
use oribi_object::{Error, Object, Outcome};
use oribi_opt::{Frozen, freeze_slots};
use oribi_runtime::{Config, Isa, Precision, Program};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use std::process::Command;

/// Leaves a tail after the whole turns of any interleaved loop.
const POINTS: usize = 107;

struct Case {
    seed: u64,
    module: Module,
    root: usize,
    config: Config,
    inputs: Vec<Vec<f64>>,
}

impl Case {
    fn new(seed: u64) -> Case {
        let mut module = generate::module(seed);
        replace_service(&mut module);
        let root = module.funcs.len() - 1;
        let mut rng = SmallRng::seed_from_u64(!seed);
        let column = |_| (0..POINTS).map(|_| generate::number(&mut rng)).collect();
        let inputs = module.funcs[root].params.iter().map(column).collect();
        let precision = if seed % 5 == 4 { Precision::F32 } else { Precision::F64 };
        Case { seed, module, root, config: Config { precision, ..Config::default() }, inputs }
    }

    fn outputs(&self) -> usize {
        self.module.funcs[self.root].outputs().len()
    }

    /// What `run.c` should print, from the library with its bindings as they are.
    fn expected(&self) -> Vec<f64> {
        let program = Program::new(&self.module, self.root, &self.config).unwrap();
        let mut results = vec![0.0; POINTS * self.outputs()];
        let inputs: Vec<_> = self.inputs.iter().map(|input| input.as_ptr()).collect();
        let outputs: Vec<_> = results.chunks_mut(POINTS).map(<[f64]>::as_mut_ptr).collect();
        // SAFETY: every array has `POINTS` elements.
        let outcome = unsafe { program.run(POINTS, &inputs, &outputs) };
        let outcome = if outcome.is_ok() { Outcome::Done } else { Outcome::Fault };
        let entries = if self.outputs() == 1 { 2 } else { 1 };
        [vec![f64::from(outcome as u8)], results.repeat(entries)].concat()
    }

    fn frozen(&self) -> Module {
        let value = |slot: &Bound| match slot {
            Bound::Bits(bits) => Some(Frozen::Bits(*bits)),
            Bound::Words(words) => {
                // SAFETY: the generator's one array has this length.
                let entries = unsafe {
                    std::slice::from_raw_parts(words.address(), generate::ARRAY_LEN as usize)
                };
                Some(Frozen::Table(entries.to_vec()))
            }
            Bound::Service(_) => None,
        };
        let mut module = self.module.clone();
        let slots = (0..)
            .zip(&self.module.bindings)
            .filter_map(|(number, slot)| Some((number, value(slot)?)));
        freeze_slots(&mut module, &slots.collect());
        module
    }
}

/// Puts arithmetic in the place of each call of the service, which an object cannot have.
fn replace_service(module: &mut Module) {
    for func in &mut module.funcs {
        for at in 0..func.insts.len() {
            if func.insts[at].op == Op::Call {
                let args = [func.insts[at - 2].args[0], func.insts[at - 1].args[0]];
                let ops = [Op::FMin, Op::FMax, Op::FSub, Op::FMul];
                func.insts[at - 2..at + 2]
                    .copy_from_slice(&ops.map(|op| Inst::new(op, Type::F64, &args)));
            }
        }
    }
}

fn cases() -> Vec<Case> {
    let range = std::env::var("ORIBI_SEEDS").unwrap_or("0..120".into());
    let (first, end) = range.split_once("..").expect("ORIBI_SEEDS is FIRST..END");
    (first.parse().unwrap()..end.parse().unwrap()).map(Case::new).collect()
}

fn gives_this_processors_bits(isa: Isa, compiler: &str, emulator: &str) {
    let cases = cases();
    let mut object = Object::new(isa).unwrap();
    let (mut declarations, mut rows) = (format!("#define POINTS {POINTS}\n"), String::new());
    for case in &cases {
        let name = format!("program{}", case.seed);
        object.add(&name, &case.frozen(), case.root, &case.config).unwrap();
        declarations += &format!("batch_fn {name}_batch;\nscalar_fn {name};\n");
        let scalar = if case.outputs() == 1 { &name } else { "0" };
        rows += &format!("{{{name}_batch, {scalar}, {}, {}}}, ", case.inputs.len(), case.outputs());
    }
    let folder = tempfile::tempdir().unwrap();
    let write = |name, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("programs.o", &object.to_elf().unwrap());
    write("programs.h", format!("{declarations}#define PROGRAMS {rows}\n").as_bytes());
    write("run.c", include_bytes!("run.c"));
    let inputs = cases.iter().flat_map(|case| case.inputs.concat());
    write("inputs", &inputs.flat_map(f64::to_le_bytes).collect::<Vec<_>>());

    let script = format!("{compiler} -static -o run run.c programs.o && {emulator} ./run < inputs");
    let output = Command::new("sh").args(["-c", &script]).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut found = output.stdout.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes));
    for case in &cases {
        for (at, expected) in case.expected().into_iter().enumerate() {
            let found = found.next().unwrap();
            assert!(
                found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan(),
                "seed {}, {isa:?}, number {at}: {found:?} for {expected:?}",
                case.seed
            );
        }
    }
}

#[test]
fn neon_gives_this_processors_bits() {
    gives_this_processors_bits(Isa::Neon, "aarch64-linux-gnu-gcc", "qemu-aarch64");
}

#[test]
fn vsx_gives_this_processors_bits() {
    gives_this_processors_bits(Isa::Vsx, "powerpc64le-linux-gnu-gcc", "qemu-ppc64le -cpu power8");
}

#[test]
fn a_native_object_gives_the_librarys_bits() {
    gives_this_processors_bits(Isa::native(), "gcc", "");
}

#[test]
fn a_binding_that_is_not_frozen_is_refused() {
    let mut out = oribi_ir::Builder::new(Vec::new());
    let value = out.binding(Type::F64, 0);
    let module = Module { funcs: vec![out.finish(&[value])], bindings: vec![Bound::Bits(0)] };
    let added = Object::new(Isa::Neon).unwrap().add("f", &module, 0, &Config::default());
    assert_eq!(added, Err(Error::NeedsHost));
}
