//! The front end from outside: text in, values, IR and diagnostics out.

mod files;
mod impala;
mod limits;
mod random;
mod run;
