//! The public interface, used as a host would.
#![allow(unsafe_code)]

mod autotuner;
mod binding;
#[cfg(feature = "builder")]
mod compilettes;
mod faults;
mod fixed_point;
mod grids;
mod layouts;
mod limits;
mod memo;
mod models;
mod options;
mod pieces;
mod random;
mod sameness;
mod sources;
mod specialising;
mod tuning;

use oribi::{Isa, Kernel, Options};

/// Options for each target that runs here.
fn targets() -> impl Iterator<Item = Options> {
    Isa::TARGETS.iter().filter(|isa| isa.runs_here()).map(|&isa| Options::new().isa(isa))
}

/// The only function of a text, on each target that runs here.
fn kernels(text: &str) -> impl Iterator<Item = Kernel> {
    targets().map(move |options| Kernel::compile(text, None, &options).unwrap())
}

/// The only output of a kernel.
fn eval(kernel: &Kernel, inputs: &[&[f64]]) -> Vec<f64> {
    let mut output = vec![-77.0; inputs[0].len()];
    kernel.eval(inputs, &mut [&mut output]).unwrap();
    output
}

/// A kernel of one input as a function.
fn scalar(kernel: &Kernel) -> impl Fn(f64) -> f64 {
    assert_eq!(kernel.inputs().len(), 1);
    // SAFETY: that is its type, and the closure borrows the kernel.
    let function: extern "C" fn(f64) -> f64 =
        unsafe { std::mem::transmute(kernel.scalar().unwrap()) };
    move |x| function(x)
}
