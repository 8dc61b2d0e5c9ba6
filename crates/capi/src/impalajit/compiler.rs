//! What an `impalajit::Compiler` holds. The messages begin as ImpalaJIT's do, since programs match them.

use crate::boundary::Failure;
use crate::notice;
use oribi::{Kernel, Math, Options, Source};
use std::collections::{BTreeMap, VecDeque};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

#[derive(Clone, Default)]
pub struct Compiler {
    waiting: VecDeque<Definition>,
    kernels: BTreeMap<String, &'static Kernel>,
}

#[derive(Clone)]
struct Definition {
    origin: String,
    text: String,
}

impl Compiler {
    pub fn add(&mut self, origin: &str, text: String) {
        self.waiting.push_back(Definition { origin: origin.to_owned(), text });
    }

    /// A definition that fails stays first in line, so that another call reports it again.
    pub fn compile(&mut self) -> Result<(), Failure> {
        let options = Options::from_env()?.or(Options::new().math(Math::Libm));
        while let Some(Definition { origin, text }) = self.waiting.front() {
            let source = Source::parse_impalajit(origin, text).map_err(explain)?;
            source.warnings().iter().for_each(notice::on_first_rank);
            for function in source.functions() {
                let name = function.name();
                if self.kernels.contains_key(name) {
                    notice::on_first_rank(format_args!(
                        "warning: {origin} defines `{name}` again; the first definition is used"
                    ));
                } else {
                    self.kernels.insert(name.to_owned(), keep_forever(function.compile(&options)?));
                }
            }
            self.waiting.pop_front();
        }
        Ok(())
    }

    pub fn find(&self, name: &str) -> Result<&'static Kernel, Failure> {
        let kernel = self.kernels.get(name).copied();
        kernel.ok_or_else(|| Failure(format!("Function \"{name}\" not found")))
    }
}

fn explain(error: oribi::Error) -> Failure {
    match error.diagnostics().first().and_then(oribi::Diagnostic::unknown_variable) {
        Some(name) => Failure(format!("Variable {name} not initialized!\n{error}")),
        None => error.into(),
    }
}

/// Function pointers last until the process ends. Their kernels are kept in a list, so that a host's
/// leak checker finds them reachable.
fn keep_forever(kernel: Kernel) -> &'static Kernel {
    struct Node {
        kernel: Kernel,
        previous: AtomicPtr<Node>,
    }
    static LAST: AtomicPtr<Node> = AtomicPtr::new(ptr::null_mut());

    let node: &Node = Box::leak(Box::new(Node { kernel, previous: AtomicPtr::default() }));
    let previous = LAST.swap(ptr::from_ref(node).cast_mut(), Ordering::Relaxed);
    node.previous.store(previous, Ordering::Relaxed);
    &node.kernel
}
