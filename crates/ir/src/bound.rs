//! What the slots of a function's bindings can hold.

use std::fmt;
use std::sync::Arc;

#[derive(Clone)]
pub enum Bound {
    /// `binding` gives these bits.
    Bits(u64),
    /// `binding` gives the address of this memory, which the bindings keep alive.
    Words(Arc<dyn Words>),
    /// For [`Callee::Bound`](crate::Callee::Bound).
    Service(Arc<dyn Service>),
}

/// Memory that `read` reads.
pub trait Words: Send + Sync {
    /// The same for as long as the value lives.
    fn address(&self) -> *const u64;
}

impl<T: Send + Sync> Words for Vec<T> {
    fn address(&self) -> *const u64 {
        self.as_ptr().cast()
    }
}

/// Work that generated code leaves to the library or its host: a host's function, the loading of a
/// block of a grid, a script that must be interpreted. It is called from any number of threads.
pub trait Service: Send + Sync {
    /// Serves the `points` points, at least one, that have reached the call. Each argument and each
    /// result is a row of `points` numbers, one row after another. An error ends the whole call.
    fn call(&self, points: usize, args: &[f64], results: &mut [f64]) -> Result<(), String>;

    /// Whether `call` runs in the host's floating-point state, not in the default one.
    fn belongs_to_host(&self) -> bool {
        false
    }

    /// If not `None`, generated code runs only inside [`Service::bracket`], and for at most this many
    /// points at a time. So a cache can tell when no code holds an address that it once gave out.
    fn bracketed_points(&self) -> Option<usize> {
        None
    }

    /// What takes its place when anything is bound anew, if it remembers results that may then change.
    fn renewed(&self) -> Option<Arc<dyn Service>> {
        None
    }

    /// Must call `run` once.
    fn bracket(&self, run: &mut dyn FnMut()) {
        run();
    }
}

impl fmt::Debug for Bound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Bound::Bits(bits) => write!(f, "{bits:#x}"),
            Bound::Words(_) => f.write_str("words"),
            Bound::Service(_) => f.write_str("service"),
        }
    }
}
