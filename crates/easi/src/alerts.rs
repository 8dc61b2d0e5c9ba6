//! Warnings that arise while points are evaluated.

use crate::report::warning;
use oribi_lang::{Diagnostic, Span};
use std::sync::OnceLock;

/// Dropping the list recurses.
const MAX_ALERTS: usize = 100;

/// The first warning of each place, in a list that only grows. Reading it takes no lock, and nor does
/// raising what it has already.
#[derive(Debug, Default)]
pub struct Alerts(OnceLock<Box<(Diagnostic, Alerts)>>);

impl Alerts {
    pub(crate) fn raise(&self, span: Span, message: impl Fn() -> String) {
        let mut rest = self;
        for _ in 0..MAX_ALERTS {
            let new = || Box::new((warning(span, message()), Alerts::default()));
            let (alert, others) = &**rest.0.get_or_init(new);
            if alert.span == span {
                return;
            }
            rest = others;
        }
    }

    /// In the order in which they arose.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        std::iter::successors(self.0.get(), |link| link.1.0.get()).map(|link| &link.0)
    }
}
