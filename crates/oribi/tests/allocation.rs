//! Once its code exists, a call allocates nothing.
#![allow(unsafe_code)]

use oribi::{Input, Isa, Kernel, Options};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn calls_of_machine_code_allocate_nothing() {
    for &isa in Isa::TARGETS.iter().filter(|&&isa| isa.runs_here() && isa != Isa::Interp) {
        let kernel =
            Kernel::compile("f(x, y) { return x * y; }", None, &Options::new().isa(isa)).unwrap();
        let (x, mut product) = ([3.0; 5], [0.0; 5]);
        let mut allocations_of_calls = || {
            let before = ALLOCATIONS.get();
            kernel.eval(&[&x, &x], &mut [&mut product]).unwrap();
            kernel.eval_point(&[2.0, 3.0], &mut product[..1]).unwrap();
            let dense = Input::from(&x[..]);
            kernel.eval_strided(&[dense, dense], &mut [(&mut product[..]).into()]).unwrap();
            ALLOCATIONS.get() - before
        };
        assert!(allocations_of_calls() > 0, "the first calls generate code");
        assert_eq!(allocations_of_calls(), 0, "on {isa}");
    }
}
