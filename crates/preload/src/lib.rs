//! Memoises a program's calls to libm, when it is named in `LD_PRELOAD`. `docs/tuning.md` is the manual.
//!
//! Only calls with finite arguments and normal results are kept, and only while rounding to nearest.
//! Those set no `errno` and raise nothing but inexact, so the exact form changes nothing else.
#![allow(unsafe_code)]

use oribi_memo::{Hash, Table, kept_bits};
use std::ffi::{CStr, c_int, c_void};
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const VARIABLE: &str = "ORIBI_MEMO";
const FE_TONEAREST: c_int = 0;

#[link(name = "m")]
unsafe extern "C" {
    safe fn fegetround() -> c_int;
}

struct Settings {
    dropped_bits: u32,
    entries: usize,
    /// Nothing stands for all.
    functions: Option<Vec<String>>,
    reports: bool,
}

impl Settings {
    fn set(&mut self, setting: &str) -> Option<()> {
        match setting.split_once('=')? {
            ("bits", count) => self.dropped_bits = count.parse().ok().filter(|&it| it <= 51)?,
            ("size", count) => {
                self.entries = count.parse().ok().filter(|it| (2..=1 << 22).contains(it))?
            }
            ("report", wanted) => self.reports = wanted.parse().ok()?,
            ("functions", names) => {
                let known = |name: &str| {
                    FUNCTIONS.iter().any(|it| it.name() == name).then(|| name.to_owned())
                };
                self.functions = Some(names.split(':').map(known).collect::<Option<_>>()?);
            }
            _ => return None,
        }
        Some(())
    }
}

fn settings() -> &'static Settings {
    static SETTINGS: OnceLock<Settings> = OnceLock::new();
    SETTINGS.get_or_init(|| {
        let mut settings =
            Settings { dropped_bits: 0, entries: 1 << 16, functions: None, reports: true };
        for setting in std::env::var(VARIABLE).unwrap_or_default().split(',').map(str::trim) {
            if !setting.is_empty() && settings.set(setting).is_none() {
                let form = "bits=8,size=65536,functions=exp:pow,report=false";
                tell(format_args!(
                    "`{}` is ignored: {VARIABLE} is written as in {form}",
                    setting.escape_debug()
                ));
            }
        }
        settings
    })
}

fn tell(message: std::fmt::Arguments) {
    let _ = std::io::stderr().write_all(format!("oribi memo: {message}\n").as_bytes());
}

struct Function {
    symbol: &'static CStr,
    /// The address of libm's own, and the table unless the function is left alone.
    state: OnceLock<(usize, Option<Table>)>,
    /// Threads may lose counts: a locked addition would cost as much as the function.
    calls: AtomicU64,
    hits: AtomicU64,
}

impl Function {
    const fn new(symbol: &'static CStr) -> Function {
        Function {
            symbol,
            state: OnceLock::new(),
            calls: AtomicU64::new(0),
            hits: AtomicU64::new(0),
        }
    }

    fn name(&self) -> &str {
        self.symbol.to_str().unwrap_or_default()
    }

    #[inline]
    fn call<const N: usize, const R: usize>(
        &self,
        args: [f64; N],
        compute: impl FnOnce(*const c_void, [f64; N]) -> [f64; R],
    ) -> [f64; R] {
        let settings = settings();
        let (original, table) = self.state.get_or_init(|| {
            let is_wanted = settings
                .functions
                .as_ref()
                .is_none_or(|names| names.iter().any(|it| it == self.name()));
            // SAFETY: the name is a string. This library links libm, so the symbol is there.
            let original = unsafe { libc::dlsym(libc::RTLD_NEXT, self.symbol.as_ptr()) };
            (
                original.expose_provenance(),
                is_wanted.then(|| Table::new(Hash::for_entries(settings.entries), N, R)),
            )
        });
        let original = std::ptr::with_exposed_provenance(*original);
        // On the bits, since a comparison could raise a flag.
        let exponent = |value: &f64| value.to_bits() >> 52 & 0x7ff;
        let is_plain =
            args.iter().all(|arg| exponent(arg) != 0x7ff) && fegetround() == FE_TONEAREST;
        let Some(table) = table.as_ref().filter(|_| is_plain) else {
            return compute(original, args);
        };

        self.calls.store(self.calls.load(Relaxed) + 1, Relaxed);
        let (key, mut found) =
            (args.map(|arg| arg.to_bits() & kept_bits(settings.dropped_bits)), [0; R]);
        if table.get(&key, &mut found) {
            self.hits.store(self.hits.load(Relaxed) + 1, Relaxed);
            return found.map(f64::from_bits);
        }
        let results = compute(original, key.map(f64::from_bits));
        if results.iter().all(|result| (1..0x7ff).contains(&exponent(result))) {
            table.insert(&key, &results.map(f64::to_bits));
        }
        results
    }
}

macro_rules! functions {
    ($($name:ident $symbol:literal ($($arg:ident),*);)*) => {
        #[allow(non_upper_case_globals)]
        mod memoised {
            $(pub static $name: super::Function = super::Function::new($symbol);)*
        }
        static FUNCTIONS: &[&Function] = &[$(&memoised::$name,)* &SINCOS];

        $(#[unsafe(no_mangle)]
        pub extern "C" fn $name($($arg: f64),*) -> f64 {
            type Original = extern "C" fn($($arg: f64),*) -> f64;
            // SAFETY: it is libm's function of this name.
            let compute = |original, [$($arg),*]: [f64; _]| [unsafe { std::mem::transmute::<*const c_void, Original>(original) }($($arg),*)];
            memoised::$name.call([$($arg),*], compute)[0]
        })*
    };
}

functions! {
    sin c"sin" (x); cos c"cos" (x); tan c"tan" (x);
    asin c"asin" (x); acos c"acos" (x); atan c"atan" (x); atan2 c"atan2" (y, x);
    sinh c"sinh" (x); cosh c"cosh" (x); tanh c"tanh" (x);
    exp c"exp" (x); expm1 c"expm1" (x); log c"log" (x); log10 c"log10" (x); log1p c"log1p" (x);
    pow c"pow" (x, y); cbrt c"cbrt" (x); erf c"erf" (x); erfc c"erfc" (x); tgamma c"tgamma" (x);
    j0 c"j0" (x); j1 c"j1" (x); y0 c"y0" (x); y1 c"y1" (x);
}

static SINCOS: Function = Function::new(c"sincos");

/// Compilers call this for a sine and a cosine of one argument.
///
/// # Safety
/// Both pointers lead to a double.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sincos(x: f64, sine: *mut f64, cosine: *mut f64) {
    type Original = extern "C" fn(f64, &mut f64, &mut f64);
    // SAFETY: it is libm's function of this name, and the caller vouches for the pointers.
    unsafe {
        [*sine, *cosine] = SINCOS.call([x], |original, [x]| {
            let (mut sine, mut cosine) = (0.0, 0.0);
            std::mem::transmute::<*const c_void, Original>(original)(x, &mut sine, &mut cosine);
            [sine, cosine]
        });
    }
}

#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = report;

extern "C" fn report() {
    for function in FUNCTIONS {
        let (calls, hits) = (function.calls.load(Relaxed), function.hits.load(Relaxed));
        if calls > 0 && settings().reports {
            tell(format_args!("{}: {hits} hits in {calls} calls", function.name()));
        }
    }
}
