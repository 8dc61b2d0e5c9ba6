//! The tables of each machine, which `oribi-selgen` writes from `machines/`. Each module also has the
//! plain instructions that its calling convention needs: their register operands are the inputs, in
//! the order of the description.

#[rustfmt::skip]
pub mod avx2;
#[rustfmt::skip]
pub mod avx512;
#[rustfmt::skip]
pub mod neon;
mod notation;
#[rustfmt::skip]
pub mod vsx;

pub use avx2::AVX2;
pub use avx512::AVX512;
pub use neon::NEON;
pub use vsx::VSX;
