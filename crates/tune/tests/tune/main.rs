//! The tuner's decisions, on figures that are made up and a clock that the tests move.

mod online;
mod search;
