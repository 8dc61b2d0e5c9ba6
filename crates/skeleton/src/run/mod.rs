//! Building and running: under MPI to verify, record and calibrate, and under SimGrid to predict.

mod build;
mod calibrate;
mod launch;
mod network;
mod plot;
mod predict;
mod tracer;
mod verify;

pub use calibrate::{BYTES_PER_SECOND, Calibration, OPERATIONS_PER_SECOND};
pub use launch::Launch;
pub use network::{Machine, Network};
pub use predict::{Prediction, Row};
pub use verify::Verdict;
