//! IR to machine code: select, allocate, encode. Internal to Oribi: nothing here is stable.

pub mod encode;
pub mod generated;
pub mod machine;
