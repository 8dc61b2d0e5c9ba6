//! A parsed source: one flat array of nodes in postfix order, with no tree to walk or to drop.
//!
//! ```text
//! if (x < 1) y = 2 * x;     Name(x) Number(1) Binary(Less) If Number(2) Name(x) Binary(Multiply) Assign(y) Else EndIf
//! ```

use crate::builtin::Builtin;
use crate::ssa::Variable;
use crate::{Signature, Span};
use std::ops::Range;

/// A spelling. Equal names have equal symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol(pub u32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A name at the byte where it is written.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub at: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
}

/// Packed, so that it does not widen every node.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub struct Literal(pub f64);

/// A step of a stack machine.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Number(Literal),
    Negate,
    Not,
    Binary(Binary),
    /// Follows the condition of `?:`, or the left side of `&&` or `||`: what comes next may not run.
    Test,
    /// Stands between the arms of `?:`.
    Otherwise,
    Choose,
    And,
    Or,

    Discard,
    Return,
    /// `return;`
    Leave,
    /// A whole chain is `If`, any number of `ElseIf` with a condition and `If`, `Else` and `EndIf`.
    If,
    ElseIf,
    Else,
    EndIf,

    // Names as parsed.
    Name(Symbol),
    Call {
        name: Symbol,
        args: u32,
    },
    Assign(Symbol),
    Declare(Symbol),
    /// Text that could not be parsed seems to assign this name.
    Presume(Symbol),

    // What resolution puts in their place.
    Read(Variable, Symbol),
    Write(Variable),
    Constant(ItemId),
    Builtin(Builtin),
    Invoke {
        function: u32,
        args: u32,
    },
    Nothing,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub step: Step,
    /// The first byte of the token that the step stands for.
    pub at: u32,
}

const _: () = assert!(size_of::<Node>() == 16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ItemId(pub u32);

impl ItemId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    Constant,
    /// A function whose heading could not be parsed. Calls to it are not questioned.
    Broken,
}

/// A definition at the top level.
#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub name: Name,
    /// In [`Source::ports`].
    pub params: Range<usize>,
    /// In [`Source::ports`]. Empty where the result has no name.
    pub outputs: Range<usize>,
    /// In [`Source::nodes`]: a function's statements or a constant's expression.
    pub body: Range<usize>,
    /// The closing brace.
    pub end: Span,
}

#[derive(Default)]
pub struct Source<'a> {
    pub spellings: Vec<&'a str>,
    pub items: Vec<Item>,
    /// The parameters and outputs of all functions.
    pub ports: Vec<Name>,
    pub nodes: Vec<Node>,
}

impl<'a> Source<'a> {
    pub fn item(&self, item: ItemId) -> &Item {
        &self.items[item.index()]
    }

    pub fn spelling(&self, name: Name) -> &'a str {
        self.spellings[name.symbol.index()]
    }

    pub fn span(&self, name: Name) -> Span {
        Span { start: name.at, end: name.at + self.spelling(name).len() as u32 }
    }

    pub fn signature(&self, function: ItemId) -> Signature {
        let Item { name, params, outputs, .. } = self.item(function).clone();
        let spell = |names: &[Name]| names.iter().map(|&name| self.spelling(name).into()).collect();
        Signature {
            name: self.spelling(name).into(),
            params: spell(&self.ports[params]),
            outputs: if outputs.is_empty() { spell(&[name]) } else { spell(&self.ports[outputs]) },
            span: self.span(name),
        }
    }
}
