//! What lowered code and the run time agree on.

/// The parameters of the vector form, all addresses or counts of bytes.
#[derive(Clone, Copy)]
pub enum BatchParam {
    /// The offset into every array of the first point to compute.
    Start,
    /// The offset after the last point.
    End,
    /// One pointer for each parameter of the point form.
    Inputs,
    /// One pointer for each output.
    Outputs,
    /// The 64-bit slots that `binding` reads.
    Bindings,
    /// A [`Status`], if the function has a fault or a service.
    Status,
}

impl BatchParam {
    pub const COUNT: usize = BatchParam::Status as usize + 1;
}

/// The most 64-bit lanes of a vector.
pub const MAX_LANES: usize = 16;
/// A report holds the point above the fault's number, which has this many bits.
pub const FAULT_BITS: u32 = oribi_ir::MAX_FAULTS.ilog2();
/// Greater than any report.
pub const NO_REPORT: i64 = i64::MAX;

/// What one call of the vector form has to say.
#[repr(C)]
pub struct Status {
    /// For each lane, the report of its first point with a fault.
    pub faults: [i64; MAX_LANES],
    pub aborts: [i64; MAX_LANES],
    /// Gets this record as its context.
    pub serve: Serve,
}

/// Calls the service in `slot`. `rows` holds rows of `points` words each: a mask, the results and the
/// arguments. Anything but zero ends the call.
pub type Serve = unsafe extern "C" fn(
    context: usize,
    slot: usize,
    rows: *mut u64,
    points: usize,
    results: usize,
    args: usize,
) -> usize;

pub const MASK_ROW: usize = 0;
pub const FIRST_RESULT_ROW: usize = 1;
