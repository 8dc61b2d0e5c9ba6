//! Runs a compilette on every target, with its arrays against guard pages. On x86-64, NEON and VSX
//! code runs under qemu.

use oribi::builder::{Builder, Elem, Routine};
use oribi::{Isa, MachineCode, Options};
use std::ffi::c_void;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

pub const ELEMS: [Elem; 4] = [Elem::F64, Elem::F32, Elem::I32, Elem::I64];

pub fn is_float(elem: Elem) -> bool {
    matches!(elem, Elem::F64 | Elem::F32)
}

/// The bytes of an array of any type.
#[derive(Clone)]
pub struct Array {
    elem: Elem,
    bytes: Vec<u8>,
}

impl Array {
    pub fn new(elem: Elem, numbers: impl IntoIterator<Item = f64>) -> Array {
        let mut bytes = Vec::new();
        for number in numbers {
            match elem {
                Elem::F64 => bytes.extend(number.to_le_bytes()),
                Elem::F32 => bytes.extend((number as f32).to_le_bytes()),
                Elem::I32 => bytes.extend((number as i32).to_le_bytes()),
                _ => bytes.extend((number as i64).to_le_bytes()),
            }
        }
        Array { elem, bytes }
    }

    pub fn numbers(&self) -> Vec<f64> {
        let (wide, narrow) = (self.bytes.as_chunks().0.iter(), self.bytes.as_chunks().0.iter());
        match self.elem {
            Elem::F64 => wide.map(|&bytes| f64::from_le_bytes(bytes)).collect(),
            Elem::F32 => narrow.map(|&bytes| f32::from_le_bytes(bytes).into()).collect(),
            Elem::I32 => narrow.map(|&bytes| i32::from_le_bytes(bytes).into()).collect(),
            _ => wide.map(|&bytes| i64::from_le_bytes(bytes) as f64).collect(),
        }
    }
}

/// Small whole numbers, on which every type computes exactly.
pub fn numbers(seed: usize, len: usize) -> Vec<f64> {
    let hash = |i: usize| (i + 1000 * seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (0..len)
        .map(|i| ((hash(i) ^ hash(i) >> 29).wrapping_mul(hash(0)) >> 59) as f64 - 16.0)
        .collect()
}

#[derive(Clone, Copy)]
pub enum Placement {
    BeforeGuard,
    AfterGuard,
    /// At an odd address.
    Unaligned,
}

pub const PLACEMENTS: [Placement; 3] =
    [Placement::BeforeGuard, Placement::AfterGuard, Placement::Unaligned];

/// Calls `call` on copies of the arrays between guard pages, and copies them back.
pub fn guarded<T>(
    arrays: &mut [Array],
    placement: Placement,
    call: impl FnOnce(&[*mut c_void]) -> T,
) -> T {
    // SAFETY: only the new mapping is touched, and only its open pages are read and written.
    unsafe {
        let page = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let room = arrays.iter().map(|array| array.bytes.len() + 1).max().unwrap_or(1);
        let room = room.next_multiple_of(page);
        let (size, flags) =
            (arrays.len() * (page + room) + page, libc::MAP_PRIVATE | libc::MAP_ANON);
        let mapping = libc::mmap(std::ptr::null_mut(), size, libc::PROT_NONE, flags, -1, 0);
        assert_ne!(mapping, libc::MAP_FAILED);
        let place = |(number, Array { bytes, .. }): (usize, &Array)| {
            let open = mapping.add(page + number * (page + room));
            assert_eq!(libc::mprotect(open, room, libc::PROT_READ | libc::PROT_WRITE), 0);
            let start = open.add(match placement {
                Placement::BeforeGuard => room - bytes.len(),
                Placement::AfterGuard => 0,
                Placement::Unaligned => 1,
            });
            start.copy_from(bytes.as_ptr().cast(), bytes.len());
            start
        };
        let starts: Vec<_> = arrays.iter().enumerate().map(place).collect();
        let result = call(&starts);
        for (Array { bytes, .. }, start) in arrays.iter_mut().zip(starts) {
            start.copy_to(bytes.as_mut_ptr().cast(), bytes.len());
        }
        libc::munmap(mapping, size);
        result
    }
}

/// The targets that run here or under qemu.
pub fn targets() -> impl Iterator<Item = Isa> {
    let is_emulated = |isa| cfg!(target_arch = "x86_64") && matches!(isa, Isa::Neon | Isa::Vsx);
    Isa::TARGETS.iter().copied().filter(move |&isa| isa.runs_here() || is_emulated(isa))
}

/// Builds a routine and runs it. Gives false if it stops at an index.
pub fn run(isa: Isa, arrays: &mut [Array], compilette: impl FnOnce(&mut Builder)) -> bool {
    let options = Options::new().isa(isa);
    if !isa.runs_here() {
        return emulate(&Routine::machine_code(&options, compilette).unwrap(), arrays);
    }
    let routine = Routine::build(&options, compilette).unwrap();
    assert_eq!(routine.fallback(), None);
    let (before, mut outcome) = (arrays.to_vec(), false);
    for placement in PLACEMENTS {
        arrays.clone_from_slice(&before);
        // SAFETY: the tests give arrays as they declare them.
        outcome = guarded(arrays, placement, |starts| unsafe { routine.run_raw(starts) }).is_ok();
    }
    outcome
}

/// It ends when this process closes its input.
fn driver(arch: &str, emulator: &[&str]) -> Mutex<Child> {
    let program = format!("{}/routine-driver-{arch}", env!("CARGO_TARGET_TMPDIR"));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/compilettes/driver.c");
    let mut compiler = Command::new(format!("{arch}-linux-gnu-gcc"));
    assert!(compiler.args([source, "-static", "-o", &program]).status().unwrap().success());
    let mut qemu = Command::new(emulator[0]);
    qemu.args(&emulator[1..]).arg(program).stdin(Stdio::piped()).stdout(Stdio::piped());
    Mutex::new(qemu.spawn().unwrap())
}

pub fn emulate(code: &MachineCode, arrays: &mut [Array]) -> bool {
    static NEON: LazyLock<Mutex<Child>> = LazyLock::new(|| driver("aarch64", &["qemu-aarch64"]));
    static VSX: LazyLock<Mutex<Child>> =
        LazyLock::new(|| driver("powerpc64le", &["qemu-ppc64le", "-cpu", "power8"]));
    let block = |bytes: &[u8]| [&bytes.len().to_le_bytes(), bytes].concat();
    let mut request = block(&code.image);
    request.extend([code.text_start, arrays.len()].map(usize::to_le_bytes).concat());
    request.extend(arrays.iter().flat_map(|array| block(&array.bytes)));

    let mut driver = if code.isa == Isa::Neon { &NEON } else { &VSX }.lock().unwrap();
    driver.stdin.as_mut().unwrap().write_all(&request).unwrap();
    let (answer, mut result) = (driver.stdout.as_mut().unwrap(), [0; 8]);
    answer.read_exact(&mut result).unwrap_or_else(|_| panic!("{} code crashed", code.isa));
    arrays.iter_mut().for_each(|array| answer.read_exact(&mut array.bytes).unwrap());
    result == [0; 8]
}
