//! Takes an optimised function the rest of the way, to something that can be called.

use crate::pages::Sealed;
use crate::thunk::Thunk;
use crate::{Error, Isa, interpret, libm, with_default_fp};
use oribi_codegen::{Code, Target};
use oribi_ir::Func;
use oribi_opt::{BatchParam, Shape, Traversal};
use std::sync::Arc;

pub const FRAME_TOO_LARGE: &str = "the function holds too many values at once for machine code";
const NO_EXECUTABLE_MEMORY: &str = "the system refuses executable memory";
const UNKNOWN_PROCESSOR: &str = "there is no description of this processor";

/// The arguments of a batch entry, in the order of [`BatchParam`].
pub type BatchArgs = [usize; BatchParam::COUNT];
type BatchFn = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize);

/// The shape of the loop over points. The masked one is a single vector wide, since it is compiled
/// first and so decides how soon the first result comes.
pub fn shape(func: &Func, isa: Isa, traversal: Traversal) -> Shape {
    /// The interpreter keeps every lane of every value, in up to this many cells.
    const INTERPRETER_CELLS: usize = 1 << 20;
    let Some(target) = isa.target() else {
        let lanes = 1 << (INTERPRETER_CELLS / func.insts.len()).clamp(2, 16).ilog2();
        return Shape { lanes, copies: 1, traversal };
    };
    let copies = match traversal {
        Traversal::Masked => 1,
        _ => oribi_opt::interleaving(func, target.vector_registers()),
    };
    Shape { lanes: target.machine.lanes, copies, traversal }
}

/// `func` in the operations that `target` has.
pub fn expand(func: Func, target: &Target) -> Func {
    oribi_opt::expand(func, |ty| target.machine.native(ty))
}

pub struct Native {
    code: Sealed,
    start: usize,
}

impl Native {
    /// The error is the reason to interpret instead.
    fn new(func: Func, isa: Isa) -> Result<Native, &'static str> {
        let target = isa.target().ok_or(UNKNOWN_PROCESSOR)?;
        let Code { mut image, text_start, relocations } =
            oribi_codegen::compile(&expand(func, target), target).map_err(|_| FRAME_TOO_LARGE)?;
        for (offset, callee) in relocations {
            image[offset..][..8].copy_from_slice(&libm::address(callee).to_ne_bytes());
        }
        Ok(Native {
            code: Sealed::new(&image).map_err(|_| NO_EXECUTABLE_MEMORY)?,
            start: text_start,
        })
    }

    fn address(&self) -> *const u8 {
        self.code.address(self.start)
    }
}

pub enum BatchEntry {
    Native(Native, Shape),
    /// The vector form, and why it is not machine code.
    Interpreted(Func, &'static str),
}

impl BatchEntry {
    pub fn native(func: &Func, isa: Isa, traversal: Traversal) -> Result<BatchEntry, &'static str> {
        isa.target().ok_or(UNKNOWN_PROCESSOR)?;
        let shape = shape(func, isa, traversal);
        Ok(BatchEntry::Native(Native::new(oribi_opt::vectorise(func, shape), isa)?, shape))
    }

    /// An entry for any number of points, in machine code if that can be had.
    pub fn masked(func: &Func, isa: Isa) -> BatchEntry {
        BatchEntry::native(func, isa, Traversal::Masked).unwrap_or_else(|reason| {
            let shape = shape(func, Isa::Interp, Traversal::Masked);
            BatchEntry::Interpreted(oribi_opt::vectorise(func, shape), reason)
        })
    }

    /// # Safety
    /// The arguments must be as [`BatchParam`] and the entry's [`Traversal`] say, with arrays that
    /// are valid over the whole range.
    #[inline]
    pub unsafe fn call(&self, args: BatchArgs) {
        match self {
            // SAFETY: the code was generated for this signature, and the caller vouches for the rest.
            BatchEntry::Native(native, _) => unsafe {
                let [a, b, c, d, e, f] = args;
                std::mem::transmute::<*const u8, BatchFn>(native.address())(a, b, c, d, e, f)
            },
            // SAFETY: the caller vouches for the arrays.
            BatchEntry::Interpreted(func, _) => with_default_fp(|| unsafe {
                interpret::run(func, &args.map(|arg| arg as u64), &mut [])
            }),
        }
    }
}

pub enum ScalarEntry {
    Native(Native),
    Interpreted(Thunk),
}

impl ScalarEntry {
    pub fn new(func: &Arc<Func>, isa: Isa) -> Result<ScalarEntry, Error> {
        if func.outputs().len() != 1 {
            return Err(Error::NotOneOutput(func.outputs().len()));
        }
        match Native::new(Func::clone(func), isa) {
            Ok(native) => Ok(ScalarEntry::Native(native)),
            Err(_) => {
                Thunk::new(func.clone()).map(ScalarEntry::Interpreted).ok_or(Error::NoThunkLeft)
            }
        }
    }

    pub fn pointer(&self) -> unsafe extern "C" fn() {
        let address = match self {
            ScalarEntry::Native(native) => native.address(),
            ScalarEntry::Interpreted(thunk) => thunk.address(),
        };
        // SAFETY: the address is that of a function. Whoever calls it must give it its true type.
        unsafe { std::mem::transmute(address) }
    }
}
