//! The builder and the matrix products.

mod misuse;
mod products;
mod rig;
mod steps;
