//! What a source leaves to its host.

use oribi_lang::{Declared, Scalar};
use std::fmt;

/// A `param`, an `extern` or a `grid` of a source. It displays much as it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration(pub(crate) oribi_lang::Declaration);

/// What a [`Declaration`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeclarationKind {
    /// One number.
    Param,
    /// An array of doubles.
    Array,
    /// A function of the host.
    Function,
    /// Gridded data.
    Grid,
}

impl Declaration {
    /// The name by which it is bound.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What it stands for.
    pub fn kind(&self) -> DeclarationKind {
        match self.0.kind {
            Declared::Param { .. } => DeclarationKind::Param,
            Declared::Array { .. } => DeclarationKind::Array,
            Declared::Function { .. } => DeclarationKind::Function,
            Declared::Grid(_) => DeclarationKind::Grid,
        }
    }

    /// How many dimensions an array has, arguments a function, or axes a grid; 0 for a number.
    pub fn rank(&self) -> usize {
        match &self.0.kind {
            Declared::Param { .. } => 0,
            Declared::Array { shape, .. } => shape.len(),
            Declared::Function { params, .. } => params.len(),
            Declared::Grid(grid) => grid.axes.len(),
        }
    }

    /// Whether it must be bound before a call, since the source gives it no default.
    pub fn is_required(&self) -> bool {
        match &self.0.kind {
            Declared::Param { default, .. } => default.is_none(),
            Declared::Array { has_default, .. } => !has_default,
            Declared::Function { .. } => true,
            Declared::Grid(grid) => grid.file.is_none(),
        }
    }
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name();
        match &self.0.kind {
            Declared::Param { ty, default, .. } => {
                match ty {
                    Scalar::Real => write!(f, "param {name}"),
                    Scalar::Int => write!(f, "param int {name}"),
                    Scalar::Bool => write!(f, "param bool {name}"),
                }?;
                match default {
                    Some(value) if *ty == Scalar::Real => write!(f, " = {value:?}"),
                    Some(value) => write!(f, " = {value}"),
                    None => Ok(()),
                }
            }
            Declared::Array { shape, has_default, .. } => {
                write!(f, "param {name}")?;
                for size in shape {
                    write!(f, "[{}]", size.map(|size| size.to_string()).unwrap_or_default())?;
                }
                f.write_str(if *has_default { " = {...}" } else { "" })
            }
            Declared::Function { params, .. } => write!(f, "extern {name}({})", params.join(", ")),
            Declared::Grid(grid) => write!(f, "grid {name}({})", grid.axes.join(", ")),
        }
    }
}

impl DeclarationKind {
    pub(crate) fn with_article(self) -> &'static str {
        match self {
            DeclarationKind::Param => "a number",
            DeclarationKind::Array => "an array",
            DeclarationKind::Function => "a function",
            DeclarationKind::Grid => "a grid",
        }
    }
}
