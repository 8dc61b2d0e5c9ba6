//! Flat, typed SSA with structured control flow. Internal to Oribi: nothing here is stable.
//!
//! A [`Func`] is one array of 16-byte instructions, and a [`Value`] is an index into it. Operands
//! always precede their users. Regions are marked in line, so no pass needs to recurse:
//!
//! ```text
//! if c                      loop
//!   a = ...                   i = carry first     ; `first`, then what `next` hands round
//! else                        c = ...
//!   b = ...                   while c             ; leaves the loop when c is false
//! end                         j = ...
//! v = phi a, b                next i, j
//!                           repeat
//! ```
//!
//! Values of an arm are visible only in it and to the phis after its `end`. Values of a loop stay
//! visible after it if they precede its `while`.
//!
//! The *point form* describes one point: every type has one lane, `param` reads an input and
//! `output` gives a result. The *vector form* is the loop over all points, with its loads, stores
//! and masks written out. Both use the same operations.

mod bound;
mod builder;
pub mod eval;
mod func;
pub mod interp;
mod math_fn;
mod op;
mod print;
mod print_c;
mod types;
mod verify;

pub use bound::{Bound, Service, Words};
pub use builder::Builder;
pub use func::{Callee, Func, Hint, Inst, Module, Table, Value};
pub use math_fn::MathFn;
pub use op::{Op, OpSet, Signature};
pub use print_c::print_c;
pub use types::{Elem, Type};
pub use verify::{Invalid, verify};

/// The numbers of `fault` and `abort` stay below this, so that one word holds a number and a point.
pub const MAX_FAULTS: u32 = 1 << 23;
