//! The elementary functions, written once on the IR and inlined into kernels. Internal to Oribi:
//! nothing here is stable. `docs/numerics.md` has their accuracy.
//!
//! Every body is in point form, takes and gives the numbers of its [`Accuracy`], and calls nothing. All keep these rules:
//!
//! - Common arguments run straight through. Rare ones take the second arm of a likely `if`, which is
//!   written for size, since every use compiles it.
//! - No operation raises invalid, overflow or divide unless C's function does for those arguments.
//! - No result depends on the sign or payload of a NaN.
//! - Roundings are counted on. Whoever inlines a body, even a fast one, must not fuse or reassociate it.
//!
//! Like all compiling, building a body expects the default floating-point state.

mod accuracy;
mod arc;
mod constants;
mod erf;
mod exact;
mod exp;
mod expr;
mod gamma;
mod hyperbolic;
mod log;
mod pair;
mod pow;
mod roots;
mod trig;
mod width;

pub use accuracy::Accuracy;

use expr::{Expr, function};
use once_cell::race::OnceBox;
use oribi_ir::{Func, MathFn};
use trig::Wave;
use width::Width;

/// A body for each accuracy. Threads race to build one, so none waits and a fork finds no lock held.
type Bodies = [OnceBox<Func>; Accuracy::ALL.len()];

/// The body of `function`, with one output.
pub fn body(function: MathFn, accuracy: Accuracy) -> &'static Func {
    static BODIES: [Bodies; MathFn::ALL.len()] = [const { [const { OnceBox::new() }; _] }; _];
    BODIES[function as usize][accuracy as usize].get_or_init(|| build(function, accuracy).into())
}

/// The sine and the cosine of one argument, with the bits of their own bodies but one reduction.
pub fn sin_cos(accuracy: Accuracy) -> &'static Func {
    static BODIES: Bodies = [const { OnceBox::new() }; _];
    let build = || {
        function(accuracy.width(), |[x]| trig::waves(x, [Wave::Sin, Wave::Cos], accuracy)).into()
    };
    BODIES[accuracy as usize].get_or_init(build)
}

/// A cheaper body for `pow(x, y)` as a function of x, if there is one. A `Strict` or `Single` one gives
/// the bits of the general body for every x.
pub fn pow_with_exponent(y: f64, accuracy: Accuracy) -> Option<Func> {
    pow::with_exponent(y, accuracy)
}

fn build(name: MathFn, accuracy: Accuracy) -> Func {
    let width = accuracy.width();
    match name.arity() {
        1 => function(width, |[x]| [formula(name, [x, x], accuracy)]),
        _ => function(width, |args| [formula(name, args, accuracy)]),
    }
}

fn formula(name: MathFn, args: [Expr; 2], accuracy: Accuracy) -> Expr {
    let [x, y] = args;
    match name {
        MathFn::Sin => trig::waves(x, [Wave::Sin], accuracy)[0],
        MathFn::Cos => trig::waves(x, [Wave::Cos], accuracy)[0],
        MathFn::Tan => trig::tan(x, accuracy),
        MathFn::Asin => arc::asin(x, accuracy),
        MathFn::Acos => arc::acos(x, accuracy),
        MathFn::Atan => arc::atan(x, accuracy),
        MathFn::Atan2 => arc::atan2(x, y, accuracy),
        MathFn::Sinh => hyperbolic::sinh(x, accuracy),
        MathFn::Cosh => hyperbolic::cosh(x, accuracy),
        MathFn::Tanh => hyperbolic::tanh(x, accuracy),
        MathFn::Asinh => hyperbolic::asinh(x, accuracy),
        MathFn::Acosh => hyperbolic::acosh(x, accuracy),
        MathFn::Atanh => hyperbolic::atanh(x, accuracy),
        MathFn::Exp => exp::exp(x, None, accuracy),
        MathFn::Exp2 => exp::exp2(x, accuracy),
        MathFn::Expm1 => exp::expm1(x, accuracy),
        MathFn::Log => log::log(x, accuracy),
        MathFn::Log2 => log::log2(x, accuracy),
        MathFn::Log10 => log::log10(x, accuracy),
        MathFn::Log1p => log::log1p(x, accuracy),
        MathFn::Pow => pow::pow(x, y, accuracy),
        MathFn::Cbrt => roots::cbrt(x, accuracy),
        MathFn::Hypot => roots::hypot(x, y),
        MathFn::Erf => erf::erf(x, accuracy),
        MathFn::Erfc => erf::erfc(x, accuracy),
        MathFn::Tgamma => gamma::tgamma(x.to(Width::F64)).to(x.width),
        MathFn::Lgamma => gamma::lgamma(x.to(Width::F64)).to(x.width),
        MathFn::Round => exact::round(x),
        MathFn::Logb => exact::logb(x),
        MathFn::Sign => exact::sign(x),
        MathFn::Fmod => exact::fmod(x, y),
        MathFn::Remainder => exact::remainder(x, y),
        MathFn::Fdim => exact::fdim(x, y),
        MathFn::CopySign => exact::copysign(x, y),
        MathFn::Ldexp => exact::ldexp(x, y),
        MathFn::Nextafter => exact::nextafter(x, y),
    }
}
