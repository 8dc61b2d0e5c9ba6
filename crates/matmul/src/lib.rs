//! Compilettes for `C = alpha·A·B + beta·C`, written on the builder alone. Internal to Oribi, which
//! offers them as `oribi::matmul`.
//!
//! There are three forms of code. Each adds an element's terms in the order of k, by fused
//! multiply-adds, so all give the same numbers on every target.
//!
//! | Form | Knows | Module |
//! |---|---|---|
//! | dense | the shape | `dense` |
//! | unrolled | where the fixed operand's zeros are, and perhaps its values | `unrolled` |
//! | listed | the shape; it walks a list of the fixed operand's nonzeros | `listed` |
//!
//! Each takes the arrays A, B and C. A fixed operand comes as its packed values.

mod dense;
mod fixed;
mod listed;
mod plan;
mod product;
mod terms;
mod tiles;
mod unrolled;

pub use dense::Dense;
pub use fixed::{Fixed, Template};
pub use plan::{Known, Plan};
pub use product::{Product, Shape, Side};
