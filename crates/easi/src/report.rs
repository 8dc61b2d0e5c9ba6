//! Collects the diagnostics of one model.

use oribi_lang::{Diagnostic, Kind, Severity, Span};
use rustc_hash::FxHashSet;

const MAX_ERRORS: usize = 20;
const MAX_WARNINGS: usize = 500;

pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Kind::Model, span, message)
}

pub fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Kind::Trap, span, message)
}

/// Adds the likeliest of `known` as the help, if one is near `name`.
pub fn suggesting<'a>(
    diagnostic: Diagnostic,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    match oribi_lang::did_you_mean(name, known) {
        Some(near) => diagnostic.with_help(format!("did you mean {}?", quoted(near))),
        None => diagnostic,
    }
}

/// A user's text in backticks, cut if it is long, and unable to steer a terminal.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 100;
    let ellipsis = if text.chars().nth(SHOWN).is_some() { "..." } else { "" };
    format!("`{}{ellipsis}`", format!("{text:.SHOWN$}").replace(char::is_control, "\u{fffd}"))
}

/// The first few names, each quoted.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(20).map(|name| quoted(name.as_ref())).collect();
    match (shown.len(), names.count()) {
        (0, _) => "nothing".to_owned(),
        (_, 0) => shown.join(", "),
        (_, more) => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A count with its noun.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[derive(Default)]
pub struct Report {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// An alias or an include brings the same place up again.
    known: FxHashSet<(u32, String)>,
}

impl Report {
    #[cold]
    pub fn add(&mut self, diagnostic: Diagnostic) {
        let (list, limit, overflow) = match diagnostic.severity {
            Severity::Error => (&mut self.errors, MAX_ERRORS, Kind::TooManyErrors),
            Severity::Warning => (&mut self.warnings, MAX_WARNINGS, Kind::TooManyWarnings),
        };
        let key = (diagnostic.span.start, diagnostic.message.clone());
        if list.len() > limit || !self.known.insert(key) {
            return;
        }
        list.push(match list.len() < limit {
            true => diagnostic,
            false => Diagnostic::new(overflow, diagnostic.span, "there are more, not shown"),
        });
    }

    /// Adds an error, and gives the `None` that stands for one.
    pub fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.add(error);
        None
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub fn errors(self) -> Vec<Diagnostic> {
        in_order(self.errors)
    }

    pub fn warnings(self) -> Vec<Diagnostic> {
        in_order(self.warnings)
    }
}

fn in_order(mut list: Vec<Diagnostic>) -> Vec<Diagnostic> {
    list.sort_by_key(|each| {
        (matches!(each.kind, Kind::TooManyErrors | Kind::TooManyWarnings), each.span.start)
    });
    list
}
