//! Errors and warnings as data.

use std::fmt;

/// The most errors, and the most warnings, that one run gives.
const MAX_REPORTED: usize = 20;

/// A range of bytes of the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// What went wrong. Where that concerns a name, the diagnostic's span is exactly the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Syntax,
    UnknownVariable,
    UnknownFunction,
    ArgumentCount,
    /// A `return` or a call does not fit the function's outputs.
    OutputCount,
    /// A name is defined twice, or a constant is assigned.
    Redefinition,
    /// A value, an array or a size does not suit its use.
    Type,
    Recursion,
    Limit,
    /// A point has met a fault while the program ran.
    Fault,
    /// A fault in an easi model.
    Model,
    TooManyErrors,

    /// A number such as `0.081.0`.
    ExtraDots,
    /// A word such as `float` is read as a parameter's name.
    TypeAsName,
    RepeatedParameter,
    RepeatedFunction,
    /// Some path gives no result, or leaves an output unassigned.
    MissingResult,
    /// Some path reads a variable without having assigned it.
    Unassigned,
    /// A constant index lies outside its array.
    OutOfRange,
    /// `--x` or `++x` inside an expression.
    DoubledSign,
    /// Something in an easi model that probably does not do what was meant.
    Trap,
    /// A file was made for other circumstances.
    Stale,
    TooManyWarnings,
}

impl Kind {
    pub fn severity(self) -> Severity {
        use Kind::*;
        match self {
            Syntax | UnknownVariable | UnknownFunction | ArgumentCount | OutputCount
            | Redefinition | Type | Recursion | Limit | Fault | Model | TooManyErrors => {
                Severity::Error
            }
            ExtraDots | TypeAsName | RepeatedParameter | RepeatedFunction | MissingResult
            | Unassigned | OutOfRange | DoubledSign | Trap | Stale | TooManyWarnings => {
                Severity::Warning
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub kind: Kind,
    pub message: String,
    pub span: Span,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(kind: Kind, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: kind.severity(), kind, message: message.into(), span, help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }
}

/// A token in backticks, cut if it is long.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 60;
        write!(f, "`{:.SHOWN$}{}`", self.0, if self.0.len() > SHOWN { "..." } else { "" })
    }
}

/// The diagnostics of one run.
#[derive(Default)]
pub(crate) struct Report {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl Report {
    #[cold]
    pub fn add(&mut self, diagnostic: Diagnostic) {
        let list = match diagnostic.severity {
            Severity::Error => &mut self.errors,
            Severity::Warning => &mut self.warnings,
        };
        // A second complaint about one place follows from the first.
        let is_new = || list.iter().all(|known| known.span.start != diagnostic.span.start);
        if list.len() <= MAX_REPORTED && is_new() {
            list.push(diagnostic);
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Whether further errors would be dropped.
    pub fn is_full(&self) -> bool {
        self.errors.len() > MAX_REPORTED
    }

    pub fn errors(self) -> Vec<Diagnostic> {
        in_order(self.errors, Kind::TooManyErrors, "too many errors; the rest are not shown")
    }

    pub fn warnings(self) -> Vec<Diagnostic> {
        in_order(self.warnings, Kind::TooManyWarnings, "too many warnings; the rest are not shown")
    }
}

fn in_order(mut list: Vec<Diagnostic>, overflow: Kind, message: &str) -> Vec<Diagnostic> {
    list.sort_by_key(|diagnostic| diagnostic.span.start);
    if let Some(surplus) = list.get_mut(MAX_REPORTED) {
        *surplus = Diagnostic::new(overflow, surplus.span, message);
    }
    list
}
