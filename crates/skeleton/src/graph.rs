//! The program as the slicer sees it: operations that make values, grouped into units of text.
//!
//! The slicer asks two separate questions. Is a *unit* kept, so that it runs? And is a *value*
//! needed, so that it must be what it was in the original? A kept unit may compute rubbish from
//! values that nobody needs. What makes that harmless is spelled out here: running a unit needs
//! each address that it loads or stores, and each operand of its [`Op::Require`] and [`Op::Steer`].

use crate::ast::{FunctionId, Symbol, VarId};
use crate::cost::Formula;
use crate::source::Span;

id!(UnitId);
id!(
    /// An operation in its body, and the value that it makes.
    Value
);

pub struct Graph {
    /// By [`FunctionId`], and empty for a function with no definition. The last runs before `main`.
    pub bodies: Vec<Body>,
    pub units: Vec<Unit>,
}

tables!(Graph: bodies[FunctionId] = Body, units[UnitId] = Unit);

#[derive(Default)]
pub struct Body {
    pub steps: Vec<Step>,
    pub loops: Vec<Loop>,
    pub arms: Vec<Arm>,
}

tables!(Body: steps[Value] = Step);

pub struct Step {
    pub op: Op,
    pub unit: UnitId,
    /// The steps that can run just before this one.
    pub before: Vec<Value>,
    /// The innermost loop around it, as an index into [`Body::loops`].
    pub nest: Option<usize>,
    /// The first step of the function's outermost statement that holds it.
    pub outermost: Value,
}

/// The steps that run only where two values are equal, or only where they are not.
pub struct Arm {
    pub steps: std::ops::Range<Value>,
    pub compared: [Value; 2],
    pub are_equal: bool,
}

pub struct Loop {
    pub parent: Option<usize>,
    pub unit: UnitId,
    /// It has a few iterations, such as one for each dimension of space.
    pub short: bool,
}

#[derive(Clone, Debug)]
pub enum Op {
    Constant(Constant),
    /// What a variable holds before it is assigned.
    Undefined,
    Address(Object),
    /// The address of a new object.
    Temporary,
    Allocate,
    Part(Value, Part),
    /// Any computation with no effect. It may point wherever its first `pointers` inputs do.
    Mix {
        inputs: Vec<Value>,
        pointers: usize,
    },
    /// A pointer that may run on from one field into the next ones, even from an array if `far`.
    Widen {
        pointer: Value,
        far: bool,
    },
    /// Points to all that can be reached from the operand.
    Reach(Value),
    /// `local` is set where a scalar variable of this frame is accessed by name.
    Load {
        address: Value,
        local: Option<VarId>,
        pointers: bool,
    },
    Store {
        address: Value,
        value: Value,
        local: Option<VarId>,
        real: bool,
    },
    This,
    Parameter(usize),
    Return(Value),
    Call {
        target: Target,
        this: Option<Value>,
        arguments: Vec<Value>,
    },
    /// Running the unit is safe only if the operand is right.
    Require(Value),
    /// The operand decides what runs next.
    Steer(Value),
    /// Running this unit takes the other one along.
    Hold(UnitId),
    /// The operand, which the unit of [`Form::Point`] computes. The user may cut it off here.
    Point(Value, UnitId),
    /// Its unit is kept, whatever else is.
    Anchor(Anchor),
    /// The buffer's unit is kept, unless the buffer is plain memory that anything can stand in for.
    Buffer {
        address: Value,
        datatype: Option<Value>,
        unit: UnitId,
    },
    /// Offers a value to the matching receives of every rank. For a file, it is the stream's address.
    Send(Value, Envelope),
    Receive(Envelope),
    /// Fills the elements of the named vector, which touches their memory. Numbers can be given back.
    Fill {
        elements: Value,
        name: String,
        are_numbers: bool,
    },
    /// Frees memory or closes a file.
    Release(Value),
    /// Output, which is kept only beside an error exit.
    Print,
    Clock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    Other,
    Int(i64),
    /// MPI's predefined datatypes, by the class within which programs mix them up.
    RealType,
    IntegerType,
    ByteType,
    /// A predefined reduction.
    Operation(&'static str),
    /// `MPI_COMM_WORLD`, and the process's own rank in it.
    World,
    WorldRank,
    /// Anything else that differs from rank to rank.
    Own,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Var(VarId),
    Function(FunctionId),
    /// State that a library hides, such as the seed of `rand`.
    State(&'static str),
}

impl Object {
    /// All that belongs to code which the analysis cannot see, or has been shown to such code.
    pub const OUTSIDE: Object = Object::State("outside");
    /// What an integer cast to a pointer points to, as in `MPI_IN_PLACE`.
    pub const ABSOLUTE: Object = Object::State("absolute");
}

/// How an object is divided. Viewing it through another layout gives up telling its parts apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// Allocated memory, until it is first viewed as something.
    Untyped,
    Scalar,
    Plain(Symbol),
    Class,
    Sequence,
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub name: Symbol,
    pub within: Layout,
    pub layout: Layout,
    pub is_array: bool,
}

impl Part {
    pub const SIZE: Part = Part {
        name: Symbol(u32::MAX),
        within: Layout::Sequence,
        layout: Layout::Scalar,
        is_array: false,
    };
    pub const ELEMENTS: Part = Part {
        name: Symbol(u32::MAX - 1),
        within: Layout::Sequence,
        layout: Layout::Untyped,
        is_array: true,
    };
}

#[derive(Clone, Debug)]
pub enum Target {
    /// Any one of these.
    Functions(Vec<FunctionId>),
    /// The same, for a call that the text does not show: it may happen at any time after its place.
    Hidden(Vec<FunctionId>),
    Pointer(Value),
    /// Called by a library, which may pass the one argument for every parameter.
    Callback(Value),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Anchor {
    Mpi(&'static str),
    /// Ends the run or throws, and so decides whether later MPI calls happen.
    Exit,
    /// What was not understood, in words for the report.
    Unknown(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    PointToPoint,
    Collective(&'static str),
    File,
}

/// What a send and a receive must agree on. They may match unless constants tell them apart.
#[derive(Clone, Debug)]
pub struct Envelope {
    pub channel: Channel,
    pub datatype: Option<Value>,
    /// The tag, or the operation of a reduction.
    pub label: Option<Value>,
    pub communicator: Option<Value>,
    /// For a single message: the rank at the other end.
    pub peer: Option<Value>,
}

impl Envelope {
    pub const FILE: Envelope = Envelope {
        channel: Channel::File,
        datatype: None,
        label: None,
        communicator: None,
        peer: None,
    };
}

/// A piece of source text that is kept or removed as one, in every context and instantiation.
pub struct Unit {
    pub span: Span,
    pub form: Form,
    pub parent: Option<UnitId>,
    pub children: Vec<UnitId>,
    /// The units that must be kept with this one, apart from its parent.
    pub needs: Vec<(UnitId, Need)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// A jump that can skip it or leave it.
    Jump,
    Declaration,
    /// The text would not compile, or would mean something else, without it.
    Syntax,
}

pub enum Form {
    Body(Frame),
    Statement(Statement),
    /// An expression, with the text that stands in for it once it is removed.
    Expression(&'static str),
    Point(Point),
    Cost(Cost),
}

pub struct Frame {
    /// What must end the body if its own last `return` goes.
    pub ending: Ending,
    /// Its text can go even though the analysis finds no call: it is never called implicitly.
    pub is_plain: bool,
    /// Its text must stay as it is even if it is never called.
    pub is_fixed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    Nothing,
    Zero,
    /// No value can stand in, so a function that runs keeps all its returns.
    Unreached,
}

pub struct Statement {
    pub kind: StatementKind,
    pub place: Place,
    /// For declarations: the scalars with no initialiser, each with the offset after its name.
    pub bare: Vec<(VarId, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StatementKind {
    Block,
    Loop,
    Declarations,
    Return,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    InBlock,
    /// Where the grammar wants exactly one statement.
    Alone,
    /// An `else` that can go together with its keyword.
    Else,
}

#[derive(Clone)]
pub enum Point {
    /// An operand of a condition, which is true for the whole if it equals `sense`.
    Test { sense: bool, of: Tested, around: Option<UnitId> },
    /// An integer, with what reports call it.
    Number(String),
    /// An array of integers, and an expression for its length.
    Array { what: String, length: String },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tested {
    Branch,
    While,
    DoWhile,
}

/// The model of a statement's work. Keeping this unit makes its variables right at that place.
pub struct Cost {
    pub statement: UnitId,
    /// The units that do the work: the cost applies where none of them is kept.
    pub covers: Vec<UnitId>,
    pub formula: Formula,
    /// The same with every variable estimated.
    pub estimate: Formula,
}

impl Op {
    /// The operands from which its own value is computed.
    pub fn inputs(&self) -> &[Value] {
        match self {
            Op::Mix { inputs, .. } => inputs,
            Op::Call { target: Target::Pointer(input) | Target::Callback(input), .. }
            | Op::Part(input, _)
            | Op::Widen { pointer: input, .. }
            | Op::Reach(input)
            | Op::Load { address: input, .. }
            | Op::Store { value: input, .. }
            | Op::Return(input)
            | Op::Point(input, _)
            | Op::Send(input, _)
            | Op::Release(input) => std::slice::from_ref(input),
            _ => &[],
        }
    }

    /// The operand that must be right whenever its unit runs.
    pub fn requirement(&self) -> Option<Value> {
        match *self {
            Op::Load { address, local: None, .. } | Op::Store { address, local: None, .. } => {
                Some(address)
            }
            Op::Call { target: Target::Pointer(function), .. } => Some(function),
            Op::Require(value) | Op::Steer(value) | Op::Release(value) => Some(value),
            _ => None,
        }
    }
}

impl Graph {
    pub fn start_up(&self) -> FunctionId {
        FunctionId(self.bodies.len() as u32 - 1)
    }

    pub fn ancestors(&self, unit: UnitId) -> impl Iterator<Item = UnitId> {
        std::iter::successors(Some(unit), |&unit| self[unit].parent)
    }
}

impl Body {
    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.steps.len() as u32).map(Value)
    }

    /// The loops around a step, innermost first.
    pub fn loops_around(&self, value: Value) -> impl Iterator<Item = &Loop> {
        let innermost = self[value].nest.map(|index| &self.loops[index]);
        std::iter::successors(innermost, |inner| inner.parent.map(|index| &self.loops[index]))
    }

    /// The stores by name that can be the last before this load of a local variable.
    pub fn reaching_stores(&self, load: Value, var: VarId) -> Vec<Value> {
        let mut seen = vec![false; self.steps.len()];
        let (mut stores, mut stack) = (Vec::new(), self[load].before.clone());
        while let Some(value) = stack.pop() {
            if std::mem::replace(&mut seen[value.index()], true) {
                continue;
            }
            match self[value].op {
                Op::Store { local, .. } if local == Some(var) => stores.push(value),
                _ => stack.extend(&self[value].before),
            }
        }
        stores
    }
}
