//! libtcc, the quickest C compiler to embed, as the yardstick for compile time.

use super::compiled::Scalar;
use super::{GCC_O2, Recipe, Shared, Workshop};
use crate::case::Case;
use anyhow::{Context, Result};
use oribi_ir::MathFn;
use std::collections::HashSet;
use std::ffi::{CString, c_char, c_void};

const RECIPE: Recipe = Recipe {
    id: "tcc",
    link_flags: "-ltcc -ldl -lpthread -Wl,--no-as-needed -lm \
                 -Wl,--exclude-libs,ALL,--wrap=stdout,--wrap=stderr,--wrap=environ",
    packages: "gcc libtcc-dev",
    ..GCC_O2
};

/// The functions of <math.h> that [`MathFn`] leaves out, with their numbers of parameters.
const OTHER_FUNCTIONS: &[(&str, usize)] = &[
    ("sqrt", 1),
    ("fabs", 1),
    ("floor", 1),
    ("ceil", 1),
    ("trunc", 1),
    ("rint", 1),
    ("fmin", 2),
    ("fmax", 2),
    ("fma", 3),
];
const MACROS: &[(&str, &str)] = &[("NAN", "(0.0 / 0.0)"), ("HUGE_VAL", "1e999")];

#[repr(C)]
struct Import(*const c_char, *const c_void);

type Start = unsafe extern "C" fn(*const c_void, *const c_void);
type Compile = unsafe extern "C" fn(
    *const c_char,
    *const c_char,
    *const Import,
    usize,
    *mut Option<Scalar>,
) -> *mut c_void;
type Release = unsafe extern "C" fn(*mut c_void);

pub struct Tcc {
    compile: Compile,
    release: Release,
    library: Shared,
}

/// A case's C, which declares just what it uses: reading <math.h> would take most of the time.
pub struct Job<'a> {
    tcc: &'a Tcc,
    text: CString,
    name: CString,
    imports: Vec<Import>,
    _import_names: Vec<CString>,
}

pub struct Code<'a> {
    tcc: &'a Tcc,
    state: *mut c_void,
    function: Option<Scalar>,
}

impl Tcc {
    pub fn new(workshop: &Workshop) -> Result<Tcc> {
        let library = workshop.build(&RECIPE, include_str!("tcc.c"))?;
        // SAFETY: these are the types in tcc.c, and the library is kept with them.
        unsafe {
            library.get::<Start>("start")?(library.get("stdout")?, library.get("stderr")?);
            Ok(Tcc { compile: library.get("compile")?, release: library.get("release")?, library })
        }
    }

    pub fn job(&self, case: &Case) -> Result<Job<'_>> {
        let body = case.c.replace("#include <math.h>", "");
        let words = || body.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let called: HashSet<_> = words().filter_map(|word| word.strip_suffix('(')).collect();
        let functions = MathFn::ALL.iter().map(|function| (function.name(), function.arity()));
        let (mut text, mut imports, mut names) = (String::new(), Vec::new(), Vec::new());
        for (name, arity) in functions.chain(OTHER_FUNCTIONS.iter().copied()) {
            if called.contains(name) && name != case.c_name {
                let params =
                    if name == "ldexp" { vec!["double", "int"] } else { vec!["double"; arity] };
                text += &format!("double {name}({});\n", params.join(", "));
                let c_name = CString::new(name)?;
                // SAFETY: only its address is taken, and the job borrows the library.
                imports.push(Import(c_name.as_ptr(), unsafe { self.library.get(name) }?));
                names.push(c_name);
            }
        }
        for (name, value) in MACROS.iter().filter(|(name, _)| body.contains(name)) {
            text += &format!("#define {name} {value}\n");
        }
        let (text, name) = (CString::new(text + &body)?, CString::new(&*case.c_name)?);
        Ok(Job { tcc: self, text, name, imports, _import_names: names })
    }
}

impl Job<'_> {
    /// From a new compiler state to a function that can be called.
    pub fn compile(&self) -> Code<'_> {
        let Job { tcc, text, name, imports, .. } = self;
        let mut function = None;
        // SAFETY: the strings and the imports live as long as the job.
        let state = unsafe {
            (tcc.compile)(
                text.as_ptr(),
                name.as_ptr(),
                imports.as_ptr(),
                imports.len(),
                &mut function,
            )
        };
        Code { tcc, state, function }
    }
}

impl Code<'_> {
    /// Valid while this lives.
    pub fn function(&self) -> Result<Scalar> {
        self.function.context("libtcc cannot compile the function")
    }
}

impl Drop for Code<'_> {
    fn drop(&mut self) {
        // SAFETY: the state came from `compile`.
        unsafe { (self.tcc.release)(self.state) }
    }
}
