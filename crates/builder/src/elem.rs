//! The types of elements, named at run time or by Rust's types.

use oribi_ir as ir;
use std::fmt;
use std::hint::black_box;

/// The type of a vector's or an array's elements. Integers wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Elem {
    /// `f64`
    F64,
    /// `f32`
    F32,
    /// `i32`
    I32,
    /// `i64`
    I64,
}

impl Elem {
    #[inline]
    pub(crate) const fn ir(self) -> ir::Elem {
        match self {
            Elem::F64 => ir::Elem::F64,
            Elem::F32 => ir::Elem::F32,
            Elem::I32 => ir::Elem::I32,
            Elem::I64 => ir::Elem::I64,
        }
    }

    #[inline]
    pub(crate) const fn bytes(self) -> u32 {
        self.ir().bits() / 8
    }

    #[inline]
    pub(crate) const fn is_float(self) -> bool {
        self.ir().is_float()
    }

    /// The integer of the same width.
    pub(crate) const fn integer(self) -> Elem {
        if self.bytes() == 8 { Elem::I64 } else { Elem::I32 }
    }

    /// The bits of 1 and of -1.
    #[inline]
    pub(crate) const fn units(self) -> [u64; 2] {
        match self {
            Elem::F64 => [1f64.to_bits(), (-1f64).to_bits()],
            Elem::F32 => [1f32.to_bits() as u64, (-1f32).to_bits() as u64],
            Elem::I32 | Elem::I64 => [1, self.ir().ones()],
        }
    }

    pub(crate) fn bits_of(self, number: f64) -> Option<u64> {
        match self {
            Elem::F64 => f64::from_number(number).map(f64::bits),
            Elem::F32 => f32::from_number(number).map(f32::bits),
            Elem::I32 => i32::from_number(number).map(i32::bits),
            Elem::I64 => i64::from_number(number).map(i64::bits),
        }
    }
}

impl fmt::Display for Elem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Elem::F64 => "f64",
            Elem::F32 => "f32",
            Elem::I32 => "i32",
            Elem::I64 => "i64",
        })
    }
}

mod sealed {
    pub trait Sealed {}
}

/// `f64`, `f32`, `i32` or `i64`.
pub trait Scalar: sealed::Sealed + Copy + Send + Sync + 'static {
    /// Its name at run time.
    const ELEM: Elem;
    #[doc(hidden)]
    const ZERO: Self;
    #[doc(hidden)]
    const ONE: Self;

    #[doc(hidden)]
    fn bits(self) -> u64;

    /// The nearest float, or the integer that is exactly `number`.
    #[doc(hidden)]
    fn from_number(number: f64) -> Option<Self>;

    /// Zero for a zero of either sign. Unlike a comparison, it is blind to the floating-point state.
    #[doc(hidden)]
    #[inline]
    fn magnitude_bits(self) -> u64 {
        self.bits() & Self::ELEM.ir().ones() >> u32::from(Self::ELEM.is_float())
    }
}

macro_rules! scalars {
    ($($rust:ty, $elem:ident, $unsigned:ty;)*) => {$(
        impl sealed::Sealed for $rust {}

        impl Scalar for $rust {
            const ELEM: Elem = Elem::$elem;
            const ZERO: Self = 0 as $rust;
            const ONE: Self = 1 as $rust;

            #[inline]
            fn bits(self) -> u64 {
                <$unsigned>::from_ne_bytes(self.to_ne_bytes()).into()
            }

            fn from_number(number: f64) -> Option<Self> {
                oribi_runtime::with_default_fp(|| {
                    let number = black_box(number);
                    let nearest = number as $rust;
                    let is_exact = number.fract() == 0.0 && nearest as i128 == number as i128;
                    (Self::ELEM.is_float() || is_exact).then_some(nearest)
                })
            }
        }
    )*};
}

scalars! {
    f64, F64, u64;
    f32, F32, u32;
    i32, I32, u32;
    i64, I64, u64;
}
