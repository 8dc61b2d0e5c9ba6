//! Coefficients and tables, which `crates/math/derive.py` writes. Polynomials start with their
//! constant term.

#![allow(clippy::approx_constant)]

#[rustfmt::skip]
mod arcs;
#[rustfmt::skip]
mod exponentials;
#[rustfmt::skip]
mod logarithms;
#[rustfmt::skip]
mod others;
#[rustfmt::skip]
mod trigonometry;

pub use {arcs::*, exponentials::*, logarithms::*, others::*, trigonometry::*};

use crate::Accuracy;
use std::ops::Index;

/// A constant that depends on the accuracy. One that is not listed gets the first entry of its width.
pub struct Graded<T: 'static>(&'static [(Accuracy, T)]);

impl<T> Index<Accuracy> for Graded<T> {
    type Output = T;

    fn index(&self, accuracy: Accuracy) -> &T {
        let suitable = self.0.iter().filter(|(listed, _)| listed.width() == accuracy.width());
        let best = suitable.min_by_key(|(listed, _)| *listed != accuracy);
        &best.expect("a method is used only at the widths that it has constants for").1
    }
}
