//! The whole program as one tree of our own, with the translation units linked.
//!
//! Parentheses and implicit conversions are gone. Each instantiation of a template is a function
//! of its own, whose nodes share their spans with those of the other instantiations.

use crate::source::{FileId, SourceFile, Span};

id!(TypeId);
id!(RecordId);
id!(FieldId);
id!(VarId);
id!(FunctionId);
id!(
    /// An interned name that means the same in every translation unit and instantiation.
    Symbol
);

#[derive(Default)]
pub struct Program {
    pub files: Vec<SourceFile>,
    pub types: Vec<Type>,
    pub records: Vec<Record>,
    pub fields: Vec<Field>,
    pub vars: Vec<Var>,
    pub functions: Vec<Function>,
    /// The declarations of variables outside functions, which run before `main`.
    pub globals: Vec<Node>,
    /// The file of each translation unit, in the order of the sources.
    pub roots: Vec<FileId>,
}

tables!(Program: files[FileId] = SourceFile, types[TypeId] = Type, records[RecordId] = Record,
    fields[FieldId] = Field, vars[VarId] = Var, functions[FunctionId] = Function);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int {
        bytes: u8,
        unsigned: bool,
    },
    Enum,
    Real {
        bytes: u8,
    },
    Pointer {
        to: TypeId,
        constant: bool,
    },
    Reference {
        to: TypeId,
        constant: bool,
    },
    Array(TypeId),
    Record(RecordId),
    /// An iterator of the standard library, which the analysis treats as a pointer.
    Iterator,
    /// A function or a lambda: its value is the function's address.
    Function,
    /// Among others, every type that depends on a template's parameter.
    Unknown,
}

impl TypeId {
    pub const UNKNOWN: TypeId = TypeId(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// A structure or class whose fields are told apart.
    Fields,
    Union,
    /// `vector`, `array` or `deque`: its size is told apart from its elements.
    Sequence,
    SmartPointer,
    /// Any other class of the standard library, taken as a whole.
    Standard,
}

pub struct Record {
    pub name: String,
    pub symbol: Symbol,
    pub kind: RecordKind,
    /// Plain old data, which a program may legally view as another type.
    pub plain: bool,
    pub fields: Vec<FieldId>,
    pub bases: Vec<RecordId>,
    /// For an instantiation these are the template's own, since libclang lists no others.
    pub methods: Vec<FunctionId>,
    pub arguments: Vec<TypeId>,
}

pub struct Field {
    pub name: String,
    pub symbol: Symbol,
    pub ty: TypeId,
    pub record: RecordId,
    /// Where it lies in a plain structure.
    pub bits: std::ops::Range<i64>,
    /// It shares its symbol with fields of other shapes, so its own parts cannot be told apart.
    pub is_ragged: bool,
    pub initializer: Option<Node>,
}

pub struct Var {
    pub name: String,
    pub ty: TypeId,
    /// The function in whose frame it lives; none for static storage.
    pub owner: Option<FunctionId>,
    pub is_parameter: bool,
    /// Used by a lambda, so from another frame.
    pub captured: bool,
    /// Declared in a system header, so a library may read and write it.
    pub in_library: bool,
    pub constant: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Free,
    Method { constant: bool },
    Constructor { copies: bool },
    Destructor,
}

pub struct Function {
    pub name: String,
    /// Declared in `std`, or in a namespace of its implementation.
    pub standard: bool,
    pub class: Option<RecordId>,
    pub role: Role,
    pub parameters: Vec<TypeId>,
    pub result: TypeId,
    pub is_virtual: bool,
    /// Supplied by the compiler: defaulted or inherited.
    pub implicit: bool,
    /// A template as written, before instantiation.
    pub pattern: bool,
    pub definition: Option<Definition>,
}

pub struct Definition {
    pub this: Option<VarId>,
    pub parameters: Vec<VarId>,
    /// A constructor's written initialisers: of a field, or else of a base.
    pub initializers: Vec<(Option<FieldId>, Node)>,
    pub body: Node,
    pub is_cxx: bool,
    /// The compiler may evaluate it, so it must stay whole.
    pub constexpr: bool,
    /// The type of its result comes from its `return` statements.
    pub deduced: bool,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub ty: TypeId,
    pub span: Span,
    pub kids: Vec<Node>,
}

/// What a node is. Its children are listed in brackets where their order matters.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Int(i64),
    /// A constant whose value is of no interest.
    Literal,
    Text(String),
    Var(VarId),
    /// A name that a structured binding gives to a part of the variable.
    Part(VarId),
    Function(FunctionId),
    /// `[object or pointer]`
    Member(FieldId),
    Index,
    Deref,
    AddressOf,
    Unary(&'static str),
    /// `++` or `--`, as 1 or -1.
    Step(i64),
    Binary(&'static str),
    /// `&&` or `||`
    Logical(&'static str),
    Comma,
    Assign,
    /// A compound assignment, with the operator that it applies.
    Update(&'static str),
    /// `[condition, then, else]`
    Choice,
    Cast,
    New {
        placed: bool,
    },
    Delete,
    /// `[object, arguments...]` for a method, else `[arguments...]`.
    Call {
        callee: FunctionId,
        dynamic: bool,
    },
    /// `[function, arguments...]`
    IndirectCall,
    Construct(FunctionId),
    List {
        designated: bool,
    },
    /// `[captures...]`
    Lambda(FunctionId),
    Throw,
    /// `sizeof` and its like: the children are named, and never evaluated.
    Unevaluated(Option<i64>),
    NextVariadic,
    /// A call or member that depends on a template's parameter, known only by its name.
    Unresolved(String),
    /// A construct that the analysis does not understand, by libclang's name for it.
    Unknown(String),

    Empty,
    Block,
    Declarations,
    /// `[expressions in its type..., initialiser]`; `name_end` is an offset in its file.
    Variable {
        var: VarId,
        initialized: bool,
        name_end: usize,
    },
    /// A declaration of anything but a variable.
    TypeDeclaration,
    /// `[set-up, condition, then, else]`
    If {
        constexpr: bool,
    },
    /// `[set-up, condition, step, body]`
    Loop {
        tests_first: bool,
    },
    /// The parts of a `for` written by a macro, where libclang does not say which is which.
    Shuffled,
    /// `[range, body]`
    Range(VarId),
    /// `[set-up, value, body]`
    Switch,
    /// `[statement]`
    Case,
    Label(String),
    Goto(String),
    Break,
    Continue,
    Return,
    /// `[block, handlers...]`
    Try,
    /// `[block]`
    Catch(Option<VarId>),
}

impl Node {
    pub fn empty() -> Node {
        Node::group(Kind::Empty, Vec::new())
    }

    /// A node that stands for no text of its own.
    pub fn group(kind: Kind, kids: Vec<Node>) -> Node {
        Node { kind, ty: TypeId::UNKNOWN, span: Span::NONE, kids }
    }

    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        self.kids.iter().for_each(|kid| kid.walk(visit));
    }

    pub fn any(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self) || self.kids.iter().any(|kid| kid.any(test))
    }

    pub fn without_casts(&self) -> &Node {
        if self.kind == Kind::Cast { self.kids[0].without_casts() } else { self }
    }

    /// Whether evaluating it once more, or not at all, could make a difference.
    pub fn has_effects(&self) -> bool {
        use Kind::*;
        self.any(&|node| {
            matches!(node.kind, Step(_) | Assign | Update(_) | New { .. } | Delete | Throw | Block)
                || matches!(node.kind, Call { .. } | IndirectCall | Construct(_) | NextVariadic)
                || matches!(node.kind, Unresolved(_) | Unknown(_) | Variable { .. })
        })
    }
}

impl Program {
    pub fn text(&self, span: Span) -> &[u8] {
        if span.is_none() { b"" } else { &self[span.file].text[span.start..span.end] }
    }

    pub fn record_of(&self, ty: TypeId) -> Option<&Record> {
        if let Type::Record(record) = self[ty] { Some(&self[record]) } else { None }
    }

    /// The type with any reference taken off.
    pub fn referent(&self, ty: TypeId) -> TypeId {
        if let Type::Reference { to, .. } = self[ty] { to } else { ty }
    }

    /// The type with all its dimensions taken off.
    pub fn element(&self, ty: TypeId) -> TypeId {
        if let Type::Array(of) = self[ty] { self.element(of) } else { ty }
    }

    /// Whether `0` can stand for a value of the type.
    pub fn has_zero(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Int { .. } | Type::Real { .. } | Type::Pointer { .. })
    }

    /// The value of an integer expression that is the same in every run.
    pub fn constant(&self, node: &Node) -> Option<i64> {
        if matches!(self[node.ty], Type::Real { .. }) {
            return None;
        }
        let kid = |index: usize| self.constant(&node.kids[index]);
        match node.kind {
            Kind::Int(value) => Some(value),
            Kind::Unevaluated(value) => value,
            Kind::Var(var) => self[var].constant,
            Kind::Cast | Kind::Unary("+") => kid(0),
            Kind::Unary("-") => kid(0)?.checked_neg(),
            Kind::Binary("+") => kid(0)?.checked_add(kid(1)?),
            Kind::Binary("-") => kid(0)?.checked_sub(kid(1)?),
            Kind::Binary("*") => kid(0)?.checked_mul(kid(1)?),
            Kind::Binary("/") => kid(0)?.checked_div(kid(1)?),
            _ => None,
        }
    }
}
