//! The elementary functions, written once on the IR and inlined into kernels. Internal to Oribi:
//! nothing here is stable. `docs/numerics.md` has their accuracy.
//!
//! Every body is in point form, takes and gives doubles, and calls nothing. All keep these rules:
//!
//! - Common arguments run straight through. Rare ones take the second arm of a likely `if`, which is
//!   written for size, since every use compiles it.
//! - No operation raises invalid, overflow or divide unless C's function does for those arguments.
//! - No result depends on the sign or payload of a NaN.
//! - Roundings are counted on. Whoever inlines a body, even a fast one, must not fuse or reassociate it.
//!
//! Like all compiling, building a body expects the default floating-point state.

mod arc;
#[rustfmt::skip]
#[allow(clippy::approx_constant)]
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

use expr::function;
use once_cell::race::OnceBox;
use oribi_ir::{Func, MathFn};
use trig::Wave;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Accuracy {
    /// Within 1 or 2 ULP, with the help of 16-entry tables.
    Strict,
    /// Within 4 ULP, and mostly without tables.
    Fast,
}

impl Accuracy {
    /// The accuracy to ask for on a target where a 16-entry `lookup` is cheap: one with wide permutes, or
    /// scalar code. There the strict exponentials are shorter than the fast ones.
    pub fn with_cheap_tables(self, function: MathFn) -> Accuracy {
        use MathFn::{Cosh, Erf, Erfc, Exp, Exp2, Pow, Sinh};
        match function {
            Exp | Exp2 | Pow | Sinh | Cosh | Erf | Erfc => Accuracy::Strict,
            _ => self,
        }
    }
}

/// A body for each accuracy. Threads race to build one, so none waits and a fork finds no lock held.
type Bodies = [OnceBox<Func>; 2];

/// The body of `function`, with one output.
pub fn body(function: MathFn, accuracy: Accuracy) -> &'static Func {
    static BODIES: [Bodies; MathFn::ALL.len()] = [const { [const { OnceBox::new() }; 2] }; _];
    BODIES[function as usize][accuracy as usize].get_or_init(|| build(function, accuracy).into())
}

/// The sine and the cosine of one argument, with the bits of their own bodies but one reduction.
pub fn sin_cos(accuracy: Accuracy) -> &'static Func {
    static BODIES: Bodies = [const { OnceBox::new() }; 2];
    let build = || function(|[x]| trig::waves(x, [Wave::Sin, Wave::Cos], accuracy)).into();
    BODIES[accuracy as usize].get_or_init(build)
}

/// A cheaper body for `pow(x, y)` as a function of x, if there is one. A strict one gives the bits of
/// the general body for every x.
pub fn pow_with_exponent(y: f64, accuracy: Accuracy) -> Option<Func> {
    pow::with_exponent(y, accuracy)
}

fn build(name: MathFn, accuracy: Accuracy) -> Func {
    match name {
        MathFn::Sin => function(|[x]| trig::waves(x, [Wave::Sin], accuracy)),
        MathFn::Cos => function(|[x]| trig::waves(x, [Wave::Cos], accuracy)),
        MathFn::Tan => function(|[x]| [trig::tan(x, accuracy)]),
        MathFn::Asin => function(|[x]| [arc::asin(x)]),
        MathFn::Acos => function(|[x]| [arc::acos(x)]),
        MathFn::Atan => function(|[x]| [arc::atan(x, accuracy)]),
        MathFn::Atan2 => function(|[y, x]| [arc::atan2(y, x, accuracy)]),
        MathFn::Sinh => function(|[x]| [hyperbolic::sinh(x, accuracy)]),
        MathFn::Cosh => function(|[x]| [hyperbolic::cosh(x, accuracy)]),
        MathFn::Tanh => function(|[x]| [hyperbolic::tanh(x, accuracy)]),
        MathFn::Asinh => function(|[x]| [hyperbolic::asinh(x, accuracy)]),
        MathFn::Acosh => function(|[x]| [hyperbolic::acosh(x, accuracy)]),
        MathFn::Atanh => function(|[x]| [hyperbolic::atanh(x, accuracy)]),
        MathFn::Exp => function(|[x]| [exp::exp(x, accuracy)]),
        MathFn::Exp2 => function(|[x]| [exp::exp2(x, accuracy)]),
        MathFn::Expm1 => function(|[x]| [exp::expm1(x, accuracy)]),
        MathFn::Log => function(|[x]| [log::log(x, accuracy)]),
        MathFn::Log2 => function(|[x]| [log::log2(x, accuracy)]),
        MathFn::Log10 => function(|[x]| [log::log10(x, accuracy)]),
        MathFn::Log1p => function(|[x]| [log::log1p(x, accuracy)]),
        MathFn::Pow => function(|[x, y]| [pow::pow(x, y, accuracy)]),
        MathFn::Cbrt => function(|[x]| [roots::cbrt(x)]),
        MathFn::Hypot => function(|[x, y]| [roots::hypot(x, y)]),
        MathFn::Erf => function(|[x]| [erf::erf(x, accuracy)]),
        MathFn::Erfc => function(|[x]| [erf::erfc(x, accuracy)]),
        MathFn::Tgamma => function(|[x]| [gamma::tgamma(x)]),
        MathFn::Lgamma => function(|[x]| [gamma::lgamma(x)]),
        MathFn::Round => function(|[x]| [exact::round(x)]),
        MathFn::Logb => function(|[x]| [exact::logb(x)]),
        MathFn::Sign => function(|[x]| [exact::sign(x)]),
        MathFn::Fmod => function(|[x, y]| [exact::fmod(x, y)]),
        MathFn::Remainder => function(|[x, y]| [exact::remainder(x, y)]),
        MathFn::Fdim => function(|[x, y]| [exact::fdim(x, y)]),
        MathFn::CopySign => function(|[x, y]| [exact::copysign(x, y)]),
        MathFn::Ldexp => function(|[x, n]| [exact::ldexp(x, n)]),
        MathFn::Nextafter => function(|[x, y]| [exact::nextafter(x, y)]),
    }
}
