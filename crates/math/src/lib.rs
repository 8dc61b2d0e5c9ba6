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
mod width;

use expr::{Expr, function};
use once_cell::race::OnceBox;
use oribi_ir::{Func, MathFn};
use trig::Wave;
use width::Width;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Accuracy {
    /// Within 1 or 2 ULP, with the help of 16-entry tables.
    Strict,
    /// Within 4 ULP, and mostly without tables.
    Fast,
    /// On floats, within 1 or 2 of their last places.
    Single,
}

impl Accuracy {
    fn width(self) -> Width {
        if self == Accuracy::Single { Width::F32 } else { Width::F64 }
    }

    /// The accuracy to ask for on a target where a 16-entry `lookup` is cheap: one with wide permutes, or
    /// scalar code. There the strict exponentials are shorter than the fast ones.
    pub fn with_cheap_tables(self, function: MathFn) -> Accuracy {
        use MathFn::{Cosh, Erf, Erfc, Exp, Exp2, Pow, Sinh};
        match function {
            Exp | Exp2 | Pow | Sinh | Cosh | Erf | Erfc if self == Accuracy::Fast => {
                Accuracy::Strict
            }
            _ => self,
        }
    }
}

/// A body for each accuracy. Threads race to build one, so none waits and a fork finds no lock held.
type Bodies = [OnceBox<Func>; 3];

/// The body of `function`, with one output.
pub fn body(function: MathFn, accuracy: Accuracy) -> &'static Func {
    static BODIES: [Bodies; MathFn::ALL.len()] = [const { [const { OnceBox::new() }; 3] }; _];
    BODIES[function as usize][accuracy as usize].get_or_init(|| build(function, accuracy).into())
}

/// The sine and the cosine of one argument, with the bits of their own bodies but one reduction.
pub fn sin_cos(accuracy: Accuracy) -> &'static Func {
    static BODIES: Bodies = [const { OnceBox::new() }; 3];
    let build = || {
        let inner = if accuracy == Accuracy::Single { Accuracy::Strict } else { accuracy };
        function(accuracy.width(), |[x]| {
            trig::waves(x.to(Width::F64), [Wave::Sin, Wave::Cos], inner)
                .map(|wave| wave.to(x.width))
        })
        .into()
    };
    BODIES[accuracy as usize].get_or_init(build)
}

/// A cheaper body for `pow(x, y)` as a function of x, if there is one. A strict one gives the bits of
/// the general body for every x.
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
    if accuracy == Accuracy::Single && name != MathFn::Nextafter {
        return formula(name, args.map(|x| x.to(Width::F64)), Accuracy::Strict).to(Width::F32);
    }
    let [x, y] = args;
    match name {
        MathFn::Sin => trig::waves(x, [Wave::Sin], accuracy)[0],
        MathFn::Cos => trig::waves(x, [Wave::Cos], accuracy)[0],
        MathFn::Tan => trig::tan(x, accuracy),
        MathFn::Asin => arc::asin(x),
        MathFn::Acos => arc::acos(x),
        MathFn::Atan => arc::atan(x, accuracy),
        MathFn::Atan2 => arc::atan2(x, y, accuracy),
        MathFn::Sinh => hyperbolic::sinh(x, accuracy),
        MathFn::Cosh => hyperbolic::cosh(x, accuracy),
        MathFn::Tanh => hyperbolic::tanh(x, accuracy),
        MathFn::Asinh => hyperbolic::asinh(x, accuracy),
        MathFn::Acosh => hyperbolic::acosh(x, accuracy),
        MathFn::Atanh => hyperbolic::atanh(x, accuracy),
        MathFn::Exp => exp::exp(x, accuracy),
        MathFn::Exp2 => exp::exp2(x, accuracy),
        MathFn::Expm1 => exp::expm1(x, accuracy),
        MathFn::Log => log::log(x, accuracy),
        MathFn::Log2 => log::log2(x, accuracy),
        MathFn::Log10 => log::log10(x, accuracy),
        MathFn::Log1p => log::log1p(x, accuracy),
        MathFn::Pow => pow::pow(x, y, accuracy),
        MathFn::Cbrt => roots::cbrt(x),
        MathFn::Hypot => roots::hypot(x, y),
        MathFn::Erf => erf::erf(x, accuracy),
        MathFn::Erfc => erf::erfc(x, accuracy),
        MathFn::Tgamma => gamma::tgamma(x),
        MathFn::Lgamma => gamma::lgamma(x),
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
