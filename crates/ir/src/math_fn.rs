//! The names of the mathematical functions. `oribi-math` holds their bodies.

macro_rules! functions {
    ($($function:ident $name:literal $arity:literal $exact:literal;)*) => {
        /// A function of C's math library on doubles, or `sign`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum MathFn { $($function),* }

        impl MathFn {
            pub const ALL: &[MathFn] = &[$(MathFn::$function),*];

            /// The name in C.
            pub const fn name(self) -> &'static str {
                match self { $(MathFn::$function => $name),* }
            }

            pub const fn arity(self) -> usize {
                match self { $(MathFn::$function => $arity),* }
            }

            /// Whether the definition fixes every bit of the result, so that no library can differ.
            pub const fn is_exact(self) -> bool {
                match self { $(MathFn::$function => $exact),* }
            }
        }
    };
}

functions! {
    Sin "sin" 1 false;
    Cos "cos" 1 false;
    Tan "tan" 1 false;
    Asin "asin" 1 false;
    Acos "acos" 1 false;
    Atan "atan" 1 false;
    Atan2 "atan2" 2 false;
    Sinh "sinh" 1 false;
    Cosh "cosh" 1 false;
    Tanh "tanh" 1 false;
    Asinh "asinh" 1 false;
    Acosh "acosh" 1 false;
    Atanh "atanh" 1 false;
    Exp "exp" 1 false;
    Exp2 "exp2" 1 false;
    Expm1 "expm1" 1 false;
    Log "log" 1 false;
    Log2 "log2" 1 false;
    Log10 "log10" 1 false;
    Log1p "log1p" 1 false;
    Pow "pow" 2 false;
    Cbrt "cbrt" 1 false;
    Hypot "hypot" 2 false;
    Erf "erf" 1 false;
    Erfc "erfc" 1 false;
    Tgamma "tgamma" 1 false;
    Lgamma "lgamma" 1 false;
    Round "round" 1 true;
    Logb "logb" 1 true;
    Sign "sign" 1 true;
    Fmod "fmod" 2 true;
    Remainder "remainder" 2 true;
    Fdim "fdim" 2 true;
    CopySign "copysign" 2 true;
    Ldexp "ldexp" 2 true;
    Nextafter "nextafter" 2 true;
}
