//! Runs IR in the interpreter against the process's own memory and C library.

use crate::libm;
use oribi_ir::interp::{Host, Interpreter};
use oribi_ir::{Callee, Func};
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};

#[derive(Default)]
struct Process {
    scratch: Vec<u64>,
}

impl Host for Process {
    fn binding(&mut self, _: u32) -> u64 {
        unreachable!("bindings are lowered before they run")
    }

    fn scratch(&mut self, bytes: u32) -> u64 {
        self.scratch.resize(bytes.div_ceil(8) as usize, 0);
        self.scratch.as_mut_ptr().expose_provenance() as u64
    }

    fn load(&mut self, address: u64, bytes: u32) -> u64 {
        let address = with_exposed_provenance::<u8>(address as usize);
        // SAFETY: the caller of `run` vouches for every address that the function forms.
        unsafe {
            match bytes {
                4 => address.cast::<u32>().read_unaligned().into(),
                _ => address.cast::<u64>().read_unaligned(),
            }
        }
    }

    fn store(&mut self, address: u64, bytes: u32, bits: u64) {
        let address = with_exposed_provenance_mut::<u8>(address as usize);
        // SAFETY: as for `load`.
        unsafe {
            match bytes {
                4 => address.cast::<u32>().write_unaligned(bits as u32),
                _ => address.cast::<u64>().write_unaligned(bits),
            }
        }
    }

    fn call(&mut self, callee: Callee, args: &[u64], results: &mut [u64]) -> bool {
        type Indirect = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64) -> u64;
        let arg = |number: usize| args.get(number).copied().unwrap_or(0);
        results[0] = match callee {
            // SAFETY: the caller of `run` vouches for the address. A C function ignores further
            // arguments in registers.
            Callee::Indirect => unsafe {
                let function: Indirect =
                    std::mem::transmute(with_exposed_provenance::<u8>(arg(0) as usize));
                function(arg(1), arg(2), arg(3), arg(4), arg(5), arg(6))
            },
            _ => libm::call(callee, args),
        };
        true
    }

    fn fault(&mut self, _: u32) {
        unreachable!("faults are lowered before they run")
    }
}

/// Runs `func` in the thread's present floating-point state.
///
/// # Safety
/// With these parameters, `func` must touch only memory that it may.
pub unsafe fn run(func: &Func, params: &[u64], outputs: &mut [u64]) {
    Interpreter::new(func).run(&mut Process::default(), params, outputs);
}
