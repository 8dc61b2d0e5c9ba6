//! Shields the library's own arithmetic from the host's traps, rounding mode and flush-to-zero.

use std::hint::black_box;

pub use state::{DEFAULT, read as current};

/// Runs `work` in the default floating-point state, then restores the host's, flags included.
pub fn with_default_fp<T>(work: impl FnOnce() -> T) -> T {
    with_state(DEFAULT, work)
}

/// Runs `work` in the default state or one that [`current`] gave.
pub fn with_state<T>(state: u64, work: impl FnOnce() -> T) -> T {
    struct Restore(u64);
    impl Drop for Restore {
        fn drop(&mut self) {
            state::write(self.0);
        }
    }

    let _restore = Restore(state::read());
    state::write(state);
    // The compiler does not know that arithmetic depends on the state, but cannot move it past these.
    black_box(black_box(work)())
}

#[cfg(target_arch = "x86_64")]
mod state {
    use std::arch::asm;

    /// MXCSR with all exceptions masked, rounding to nearest.
    pub const DEFAULT: u64 = 0x1f80;

    pub fn read() -> u64 {
        let mut csr = 0u32;
        // SAFETY: writes the four bytes of `csr` and nothing else.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut csr, options(nostack)) };
        csr.into()
    }

    pub fn write(state: u64) {
        let csr = state as u32;
        // SAFETY: the state is the default or one that `read` gave, so no reserved bit is set.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const csr, options(nostack)) };
    }
}
