//! Passes from IR to IR. Internal to Oribi: nothing here is stable.
//!
//! [`optimise`] runs [`PASSES`] on the point form, [`vectorise`] writes the loop over points, and
//! [`expand`] replaces what a machine has no instruction for. Every pass takes time in proportion to
//! the function, and none recurses. Outside [`MathMode::Fast`], none changes a bit of any result.
//!
//! Passes compute with floats, so the caller must have set the default floating-point state.

mod algebra;
mod contract;
mod expand;
mod flatten;
mod fold;
mod inline;
mod lower_math;
mod number;
mod prune;
mod rewrite;
mod scopes;
mod vectorise;

pub use expand::expand;
pub use vectorise::{BatchParam, Shape, Traversal, interleaving, vectorise};

use oribi_ir::{Func, MathFn, Module};
use oribi_math::Accuracy;

/// What a kernel promises of its numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MathMode {
    /// IEEE arithmetic in the written order, and our own functions.
    #[default]
    Strict,
    /// May fuse, reassociate and use reciprocals, with shorter functions.
    Fast,
    /// Arithmetic as in `Strict`, and the functions of the host's C library.
    Libm,
}

impl MathMode {
    /// Which of our bodies computes `function`, or none if the C library does.
    fn accuracy(self, function: MathFn) -> Option<Accuracy> {
        match self {
            MathMode::Fast => Some(Accuracy::Fast),
            MathMode::Libm if !function.is_exact() => None,
            MathMode::Strict | MathMode::Libm => Some(Accuracy::Strict),
        }
    }
}

/// What a pass may know beyond its function.
pub struct Context<'a> {
    pub module: &'a Module,
    pub math: MathMode,
}

pub type Pass = fn(Func, &Context) -> Func;

/// The pipeline. `inline` and `lower-math` are required, in this order. The others may be left out,
/// repeated or moved, except that `contract` must not see the bodies that `lower-math` brings in.
pub const PASSES: &[(&str, Pass)] = &[
    ("inline", inline::inline),
    ("fold", fold::fold),
    ("number", number::number),
    ("flatten", flatten::flatten),
    ("algebra", algebra::algebra),
    ("prune", prune::prune),
    ("contract", contract::contract),
    ("lower-math", lower_math::lower_math),
];

/// Function number `function` of the module, ready to run or to vectorise.
pub fn optimise(module: &Module, function: usize, math: MathMode) -> Func {
    run_passes(PASSES, module, function, math)
}

pub fn run_passes(
    passes: &[(&str, Pass)],
    module: &Module,
    function: usize,
    math: MathMode,
) -> Func {
    let context = Context { module, math };
    let source = module.funcs[function].clone();
    passes.iter().fold(source, |func, (name, pass)| verified(name, pass(func, &context)))
}

/// In debug builds, names the pass that broke an invariant.
fn verified(pass: &str, func: Func) -> Func {
    if cfg!(debug_assertions)
        && let Err(invalid) = oribi_ir::verify(&func)
    {
        panic!("after {pass}: {invalid}\n{func}");
    }
    func
}
