//! Compiles ahead of time, to an ELF object that needs no library. Internal to Oribi: nothing here is
//! stable.
//!
//! The loops over points and the scalar entry are those that the run time would generate. What the run
//! time does around them is IR here too: see [`driver`].

mod driver;
mod elf;

pub use driver::Outcome;

use elf::{Body, Unit};
use oribi_codegen::Target;
use oribi_ir::{Callee, Func, Inst, Module, Op};
use oribi_opt::{ScalarHost, Traversal};
use oribi_runtime::{Config, Isa, with_default_fp};

/// Why a function cannot go into an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// It reads a binding that is not frozen, or calls a service.
    NeedsHost,
    /// Its frame, or the object's code and constants, pass the target's limits.
    TooLarge,
}

/// An object that is being filled.
pub struct Object {
    isa: Isa,
    target: &'static Target,
    /// [`Callee::Linked`] counts these.
    units: Vec<Unit>,
}

impl Object {
    /// Nothing for a target without machine code.
    pub fn new(isa: Isa) -> Option<Object> {
        Some(Object { isa, target: isa.target()?, units: Vec::new() })
    }

    /// Defines `SYMBOL_batch`, and `SYMBOL` if the function has one output.
    pub fn add(
        &mut self,
        symbol: &str,
        module: &Module,
        function: usize,
        config: &Config,
    ) -> Result<(), Error> {
        let settings = config.settings(self.isa);
        with_default_fp(|| {
            let func = oribi_opt::optimise(module, function, &settings);
            if func.insts.iter().any(|inst| needs_host(&func, inst)) {
                return Err(Error::NeedsHost);
            }
            if func.outputs().len() == 1 {
                let host = ScalarHost::default();
                let scalar = oribi_opt::lower_for_scalar(func.clone(), &settings, &host);
                self.define(symbol.to_owned(), true, scalar)?;
            }
            self.add_batch(symbol, &oribi_opt::lower_for_batch(func, &settings), config)
        })
    }

    fn add_batch(&mut self, symbol: &str, func: &Func, config: &Config) -> Result<(), Error> {
        let isa = self.isa;
        let mut add_loop = |name: &str, traversal, copies| {
            let shape = oribi_runtime::shape(func, isa, traversal, copies);
            self.define(format!("{symbol}.{name}"), false, oribi_opt::vectorise(func, shape))
                .map(|callee| (callee, shape))
        };
        let (masked, shape) = add_loop("masked", Traversal::Masked, None)?;
        // The driver cannot divide, so a turn takes a power of two of points.
        let turn = oribi_runtime::shape(func, isa, Traversal::Whole, config.interleave).points();
        let copies = 1 << (turn / shape.points()).ilog2();
        let whole = add_loop("whole", Traversal::Whole, Some(copies)).ok();
        let loops = driver::Loops {
            whole: whole.map(|(callee, shape)| (callee, shape.points())),
            masked,
            lanes: shape.lanes.into(),
        };
        self.define(format!("{symbol}_batch"), true, driver::driver(func, &loops)).map(drop)
    }

    fn define(&mut self, symbol: String, is_global: bool, func: Func) -> Result<Callee, Error> {
        let mut func = oribi_runtime::expand(func, self.target);
        for inst in func.insts.iter().filter(|inst| inst.op == Op::Call) {
            let callee = &mut func.callees[inst.imm() as usize];
            if let Callee::Library(function) = *callee {
                *callee = self.import(function.name());
            }
        }
        let code = oribi_codegen::compile(&func, self.target).map_err(|_| Error::TooLarge)?;
        self.units.push(Unit { symbol, is_global, body: Body::Code(code) });
        Ok(Callee::Linked(self.units.len() as u32 - 1))
    }

    fn import(&mut self, name: &'static str) -> Callee {
        let is_it = |unit: &Unit| matches!(unit.body, Body::Import(known) if known == name);
        let number = self.units.iter().position(is_it).unwrap_or_else(|| {
            let symbol = format!("{name}.stub");
            self.units.push(Unit { symbol, is_global: false, body: Body::Import(name) });
            self.units.len() - 1
        });
        Callee::Linked(number as u32)
    }

    /// Whether the linker needs the C library's mathematical functions.
    pub fn has_imports(&self) -> bool {
        self.units.iter().any(|unit| matches!(unit.body, Body::Import(_)))
    }

    pub fn to_elf(&self) -> Result<Vec<u8>, Error> {
        elf::write(&self.units, self.isa, self.target)
    }
}

fn needs_host(func: &Func, inst: &Inst) -> bool {
    inst.op == Op::Binding
        || inst.op == Op::Call && matches!(func.callees[inst.imm() as usize], Callee::Bound { .. })
}
