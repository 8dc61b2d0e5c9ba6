//! Kernels as an object file, for systems that forbid generating code at run time.
#![allow(unsafe_code)]

mod header;

use crate::bind::refusal;
use crate::{Error, ErrorKind, Isa, Kernel, Options};
use oribi_ir::Bound;
use oribi_lang::Declared;
use oribi_object::Frozen;
use std::collections::HashMap;

/// A position-independent ELF object and its C header, for any target on any host.
///
/// For each kernel it defines `int oribi_NAME_batch(size_t n, const double *const *inputs,
/// double *const *outputs)`, and for one with a single output `double oribi_NAME(double, ...)`. It
/// needs no library, apart from the C library's functions under [`Math::Libm`](crate::Math::Libm).
///
/// ```
/// use oribi::{Isa, Kernel, Object, Options};
///
/// let pulse = Kernel::compile("param c = 1; pulse(x, t) { return x - c * t; }", None, &Options::new())?;
/// let object = Object::new(&[pulse.with_param("c", 340.0)?], Some(Isa::Neon))?;
/// assert!(object.elf().starts_with(b"\x7fELF"));
/// assert!(object.header().contains("double oribi_pulse(double /* x */, double /* t */);"));
/// # Ok::<(), oribi::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Object {
    elf: Vec<u8>,
    header: String,
}

impl Object {
    /// Compiles the kernels again, with their options, for `isa`. `None` stands for the default of
    /// that option.
    ///
    /// Their params and arrays become constants, with the values that a call would now read. A kernel
    /// that uses a host function, a grid or a param without a value is refused.
    pub fn new(kernels: &[Kernel], isa: Option<Isa>) -> Result<Object, Error> {
        let (config, _) = isa.map_or(Options::new(), |isa| Options::new().isa(isa)).resolve()?;
        let isa = config.isa.unwrap_or_else(oribi_runtime::Isa::native);
        let mut object = oribi_object::Object::new(isa).ok_or_else(|| {
            let message = "an object holds machine code, so `isa` must be avx512, avx2, neon or vsx";
            Error::new(ErrorKind::Options, message)
        })?;
        check_symbols(kernels)?;
        for kernel in kernels {
            let about = &kernel.about;
            let function = about.source.function_at(about.index);
            let mut module = function.module_with(Some(&about.outputs))?.into_owned();
            oribi_object::freeze(&mut module, &frozen_slots(kernel)?);
            let added = object.add(&symbol(kernel), &module, about.index, &about.config);
            added.map_err(|cause| explain(cause, &format!("`{}`", kernel.name())))?;
        }
        Ok(Object {
            elf: object.to_elf().map_err(|cause| explain(cause, "the object"))?,
            header: header::header(kernels, Isa::from_runtime(isa), object.has_imports()),
        })
    }

    /// The contents of the `.o` file.
    pub fn elf(&self) -> &[u8] {
        &self.elf
    }

    /// The declarations, for C and C++.
    pub fn header(&self) -> &str {
        &self.header
    }

    /// How every header begins, by which a program can tell one from a hand-written file.
    #[doc(hidden)]
    pub const HEADER_START: &str = header::START;
}

fn symbol(kernel: &Kernel) -> String {
    format!("oribi_{}", kernel.name())
}

fn check_symbols(kernels: &[Kernel]) -> Result<(), Error> {
    let mut owners = HashMap::new();
    for kernel in kernels {
        let name = kernel.name();
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            let name = name.escape_debug();
            let message = format!("`{name}` cannot name a C function: use letters, digits and `_`");
            return Err(Error::new(ErrorKind::Kernel, message));
        }
        let scalar = (kernel.outputs().len() == 1).then(|| symbol(kernel));
        for symbol in scalar.into_iter().chain([symbol(kernel) + "_batch"]) {
            if let Some(other) = owners.insert(symbol.clone(), name) {
                let message = format!("`{other}` and `{name}` would both define `{symbol}`; rename one");
                return Err(Error::new(ErrorKind::Kernel, message));
            }
        }
    }
    Ok(())
}

/// By slot, the values of the params that the kernel uses.
fn frozen_slots(kernel: &Kernel) -> Result<Vec<Option<Frozen>>, Error> {
    let slots = kernel.program.slots();
    let bits = |slot: &Bound| if let Bound::Bits(bits) = *slot { Some(bits) } else { None };
    let mut frozen: Vec<_> = slots.iter().map(|_| None).collect();
    for declaration in kernel.declarations() {
        let refuse = |reason: &str| {
            let (file, name) = (kernel.about.source.name(), kernel.name());
            Err(refusal(format!("{file}: `{name}` uses `{declaration}`, {reason}")))
        };
        let (position, _) = kernel.declared(declaration.name())?;
        let (first, rank) = match declaration.0.kind {
            Declared::Function { .. } => return refuse("and an object has no host to call"),
            Declared::Grid(_) => return refuse("and only the library can read a grid"),
            _ if kernel.unbound.contains(&position) => {
                return refuse("which has no value to freeze into the object; set one");
            }
            Declared::Param { slot, .. } | Declared::Array { slot, .. } => (slot as usize, declaration.rank()),
        };
        for slot in first..=first + rank {
            frozen[slot] = bits(&slots[slot]).map(Frozen::Bits);
        }
        if let Bound::Words(words) = &slots[first] {
            let count: u64 = slots[first + 1..][..rank].iter().filter_map(bits).product();
            // SAFETY: a bound array has as many elements as the slots with its lengths say.
            let entries = (0..count as usize).map(|index| unsafe { *words.address().add(index) });
            frozen[first] = Some(Frozen::Array(entries.collect()));
        }
    }
    Ok(frozen)
}

fn explain(cause: oribi_object::Error, subject: &str) -> Error {
    match cause {
        oribi_object::Error::NeedsHost => refusal(format!(
            "{subject} needs the library at run time, for a grid or an interpreted script"
        )),
        oribi_object::Error::TooLarge => Error::new(
            ErrorKind::Kernel,
            format!("{subject} is too large for this target: in its code and data, or in the values that it holds at once"),
        ),
    }
}
