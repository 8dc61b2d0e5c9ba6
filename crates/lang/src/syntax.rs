//! A parsed source: one flat array of nodes in postfix order, with no tree to walk or to drop.
//!
//! ```text
//! if (x < 1) y = 2 * x;     Name(x) Integer(1) Binary(Less) If Integer(2) Name(x) Binary(Multiply) Assign(y) Else EndIf
//! ```

use crate::builtin::Builtin;
use crate::diagnostic::Report;
use crate::lex::{Lexer, Token};
use crate::ssa::Variable;
use crate::{Grid, Scalar, Signature, Span};
use std::ops::Range;

/// The most dimensions of an array.
pub const MAX_RANK: usize = 3;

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
pub struct Packed<T: Copy>(pub T);

/// A step of a stack machine.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Number(Packed<f64>),
    Integer(Packed<i64>),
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
    /// Takes an array and its indices.
    Index {
        indices: u32,
    },
    /// As `Index`, but leaves its operands for an assignment.
    Peek {
        indices: u32,
    },

    Discard,
    Return,
    /// `return;`
    Leave,
    /// A whole chain is `If`, any number of `ElseIf` with a condition and `If`, `Else` and `EndIf`.
    If,
    ElseIf,
    Else,
    EndIf,
    /// A whole loop is `Heading`, the statements before it, `Loop`, the condition, `Body`, the body,
    /// `Advance`, the step and `EndLoop`.
    Heading,
    /// Resolution numbers the loops.
    Loop(u32),
    Body,
    Advance,
    EndLoop,
    Break,
    Continue,

    // Names as parsed.
    Name(Symbol),
    Call {
        name: Symbol,
        args: u32,
    },
    Assign(Symbol),
    /// Takes the array, its indices and a value.
    AssignElement {
        symbol: Symbol,
        indices: u32,
    },
    /// Takes the declarator's sizes and values.
    Declare(DeclaratorId),
    /// Text that could not be parsed seems to assign this name.
    Presume(Symbol),

    // What resolution puts in their place.
    Read(Variable, Symbol),
    Write(Variable),
    Store {
        indices: u32,
    },
    Define(Variable, DeclaratorId),
    Global(ItemId),
    Truth(bool),
    /// With the number of its arguments.
    Builtin(Builtin, u32),
    Invoke(ItemId),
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
    Param,
    Extern,
    /// With its number in [`Source::grids`].
    Grid(u32),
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
    /// In [`Source::nodes`]: a function's statements, or a declarator's sizes and values.
    pub body: Range<usize>,
    /// The closing brace.
    pub end: Span,
    /// The type before a function's name.
    pub result: Scalar,
    /// Of a constant or a `param`, unless it is faulty.
    pub declarator: Option<DeclaratorId>,
}

impl Item {
    /// Whether its name is a value's, and not a function's.
    pub fn is_value(&self) -> bool {
        matches!(self.kind, ItemKind::Constant | ItemKind::Param)
    }
}

/// A parameter or an output.
#[derive(Clone, Copy, Debug)]
pub struct Port {
    pub name: Name,
    pub ty: Scalar,
    /// The number of dimensions, or zero for a single value.
    pub rank: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeclaratorId(pub u32);

impl DeclaratorId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One name of a declaration.
#[derive(Clone, Copy, Debug)]
pub struct Declarator {
    pub name: Name,
    pub ty: Option<Scalar>,
    pub is_constant: bool,
    /// Whether a later statement assigns it. Resolution finds out.
    pub is_assigned: bool,
    /// The number of dimensions, or zero for a single value.
    pub rank: usize,
    pub is_sized: [bool; MAX_RANK],
    pub initial: Initial,
}

/// What follows a declarator's `=`.
#[derive(Clone, Copy, Debug)]
pub enum Initial {
    None,
    Value,
    /// `{0}`
    Zeros,
    /// Nested lists of these lengths.
    List([u32; MAX_RANK]),
}

#[derive(Default)]
pub struct Source<'a> {
    pub text: &'a str,
    pub spellings: Vec<&'a str>,
    pub items: Vec<Item>,
    /// The parameters and outputs of all functions.
    pub ports: Vec<Port>,
    pub declarators: Vec<Declarator>,
    /// The settings of each grid.
    pub grids: Vec<Grid>,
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

    pub fn declarator(&self, id: DeclaratorId) -> &Declarator {
        &self.declarators[id.index()]
    }

    /// The token that begins at this byte.
    pub fn token_at(&self, at: u32) -> Span {
        let (_, span) = Lexer::new(&self.text[at as usize..]).next(&mut Report::default());
        Span { start: at + span.start, end: at + span.end }
    }

    /// Whether `[` follows the token at this byte.
    pub fn is_indexed_at(&self, at: u32) -> bool {
        let rest = &self.text[self.token_at(at).end as usize..];
        Lexer::new(rest).next(&mut Report::default()).0 == Token::OpenBracket
    }

    /// Whether only other functions can call this one.
    pub fn takes_arrays(&self, function: &Item) -> bool {
        self.ports[function.params.clone()].iter().any(|port| port.rank > 0)
    }

    /// The type of a function's first output.
    pub fn result_type(&self, function: &Item) -> Scalar {
        self.ports[function.outputs.clone()].first().map_or(function.result, |output| output.ty)
    }

    /// The names of some [`Source::ports`].
    pub fn spell(&self, ports: Range<usize>) -> Vec<String> {
        self.ports[ports].iter().map(|port| self.spelling(port.name).into()).collect()
    }

    pub fn signature(&self, function: ItemId) -> Signature {
        let Item { name, params, outputs, .. } = self.item(function).clone();
        let (name, span) = (self.spelling(name).to_owned(), self.span(name));
        let names_its_outputs = !outputs.is_empty();
        let outputs = if names_its_outputs { self.spell(outputs) } else { vec![name.clone()] };
        Signature { name, params: self.spell(params), outputs, names_its_outputs, span }
    }
}
