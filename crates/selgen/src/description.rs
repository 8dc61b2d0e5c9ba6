//! What a description says: a source, a target, and the mapping between their stores.

use crate::expr::Expr;
use crate::term::{Prim, Term};
use crate::text::Location;
use crate::{Error, Result};

/// An index into [`Description::places`].
pub type PlaceId = usize;
/// An index into [`Description::classes`].
pub type ClassId = usize;

#[derive(Default)]
pub struct Description {
    pub name: String,
    /// Whether a rule for scalars may pass them through vectors.
    pub scalars_use_vectors: bool,
    /// Whether the compiler can work out an immediate from others and from constants.
    pub computes_immediates: bool,
    pub places: Vec<Place>,
    pub classes: Vec<Class>,
    pub operations: Vec<Operation>,
    pub covers: Vec<Cover>,
    pub axioms: Vec<Axiom>,
    pub instructions: Vec<Instruction>,
    /// Operations that may go without a rule, and why.
    pub exceptions: Vec<(usize, String)>,
    /// How to run the tools that check the target, by key.
    pub tools: Vec<(String, String)>,
}

/// A store of the target: where an operand of an instruction can be.
pub struct Place {
    pub name: String,
    pub width: u32,
    /// A power of two. Beside a longer vector, the lanes of a shorter one repeat.
    pub lanes: usize,
    /// Which lane of a vector in the same register a scalar is.
    pub lane: usize,
    pub kind: Kind,
}

pub enum Kind {
    /// `usable` has a bit for each register that may be allocated.
    Registers {
        bank: u8,
        names: Vec<String>,
        usable: u32,
    },
    Immediate {
        min: i64,
        max: i64,
        step: i64,
    },
    /// A base register of the place `base`, plus an index shifted by one of `shifts`, plus a displacement.
    Address {
        base: PlaceId,
        shifts: u8,
        displacement: (i32, i32, i32),
        both: bool,
        /// Its assembly language: with the base alone, with a displacement, and with an index.
        syntax: [String; 3],
    },
    /// The flags, as a branch sees them.
    Condition,
}

impl Place {
    pub fn is_register(&self) -> bool {
        matches!(self.kind, Kind::Registers { .. })
    }

    pub fn is_address(&self) -> bool {
        matches!(self.kind, Kind::Address { .. })
    }

    pub fn is_immediate(&self) -> bool {
        matches!(self.kind, Kind::Immediate { .. })
    }

    /// The registers that may be allocated.
    pub fn registers(&self) -> Vec<u8> {
        let usable = if let Kind::Registers { usable, .. } = self.kind { usable } else { 0 };
        (0..32).filter(|number| usable >> number & 1 != 0).collect()
    }

    pub fn bytes(&self) -> usize {
        (self.width as usize * self.lanes).div_ceil(8)
    }
}

/// A type of the source, and how the mapping keeps it in the target.
pub struct Class {
    pub name: String,
    pub width: u32,
    /// The compiler's own names for the type.
    pub elements: Vec<String>,
    pub place: PlaceId,
    /// The bits in the place, from the value. Without it the value is in the low bits, and the rest
    /// are arbitrary.
    pub stored_as: Option<Term>,
    /// The cost at which the compiler supplies any constant.
    pub constants: Option<u32>,
    /// Whether rules on this type must not raise on a quiet NaN.
    pub is_quiet: bool,
    pub at: Location,
}

/// One operation of the source, at one choice of types.
pub struct Operation {
    pub name: String,
    pub params: Vec<(String, ClassId)>,
    pub result: Option<ClassId>,
    /// Alternatives, of which the first that can be selected counts. Each is one value, or some
    /// actions that all read the state from before.
    pub effects: Vec<Vec<Term>>,
    pub domain: Term,
    /// Whether one NaN is as good a result as another.
    pub any_nan: bool,
    /// Whether it occurs only below other operations.
    pub is_inner: bool,
    /// The element of its result, where operations differ in nothing else.
    pub element: Option<String>,
    /// Whether it stands in for the operation before it, if that has no rule or a dearer one.
    pub is_fallback: bool,
    pub at: Location,
}

/// A tree of operations that is worth a search of its own.
pub struct Cover {
    pub params: Vec<(String, ClassId)>,
    pub tree: Expr,
    pub at: Location,
}

pub struct Axiom {
    pub widths: Vec<u32>,
    pub from: Term,
    pub to: Term,
    pub at: Location,
}

#[derive(Clone)]
pub struct Instruction {
    /// The name under which an instruction without an effect is exported.
    pub export: Option<String>,
    /// Its assembly language, with `%name` for an operand and `%r` for the result.
    pub syntax: String,
    pub operands: Vec<(String, PlaceId)>,
    pub result: Option<PlaceId>,
    pub effect: Term,
    /// The operands for which `effect` is claimed.
    pub domain: Term,
    pub encoding: String,
    pub cost: u32,
    pub tied: Option<usize>,
    pub destroys: Vec<usize>,
    pub condition: Option<u8>,
    /// Whether a quiet NaN raises the invalid exception.
    pub signals: bool,
    /// The ways in which a register operand may be in memory instead.
    pub memory: Vec<Memory>,
    /// Set where this is another instruction with one of its `memory` choices made.
    pub folded: Option<Memory>,
    pub at: Location,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Memory {
    pub operand: usize,
    pub bytes: usize,
    pub broadcast: bool,
}

impl Description {
    pub fn place_of(&self, class: ClassId) -> &Place {
        &self.places[self.classes[class].place]
    }

    /// The lanes of the longest vector.
    pub fn most_lanes(&self) -> usize {
        self.lanes_among(0..self.places.len())
    }

    /// The lanes that a comparison among values in these places needs.
    pub fn lanes_among(&self, places: impl IntoIterator<Item = PlaceId>) -> usize {
        places.into_iter().map(|place| self.places[place].lanes).max().unwrap_or(1)
    }

    /// The bits that stand for `value` in the place of `class`, as far as the mapping fixes them.
    pub fn stored(&self, class: ClassId, value: &Term) -> Term {
        let stored_as = self.classes[class].stored_as.as_ref();
        stored_as.map_or_else(|| value.clone(), |term| term.substitute(std::slice::from_ref(value)))
    }

    /// `instruction` with an address in the place of the operand that `memory` names.
    pub fn fold(&self, instruction: &Instruction, memory: Memory) -> Option<Instruction> {
        let mut folded =
            Instruction { memory: vec![], folded: Some(memory), ..instruction.clone() };
        let mut vars = self.operand_vars(instruction);
        let (width, address) = (vars[memory.operand].width, Term::var(memory.operand, 64));
        let is_single =
            memory.broadcast || self.places[instruction.operands[memory.operand].1].lanes == 1;
        let address = if is_single { address } else { Term::element_address(address, width) };
        vars[memory.operand] = Term::new(Prim::Load, width, [address]);
        folded.operands[memory.operand].1 = self.places.iter().position(Place::is_address)?;
        folded.effect = instruction.effect.substitute(&vars);
        folded.domain = instruction.domain.substitute(&vars);
        Some(folded)
    }

    pub fn tool(&self, key: &str) -> Result<&str> {
        let found = self.tools.iter().rfind(|tool| tool.0 == key).map(|tool| &*tool.1);
        found.ok_or_else(|| Error(format!("{} has no `tool {key}`", self.name)))
    }

    /// The width and place of each operand, from which samples are drawn.
    pub fn operand_places(&self, instruction: &Instruction) -> Vec<(u32, &Place)> {
        let places = instruction.operands.iter().map(|operand| &self.places[operand.1]);
        places.map(|place| (place.width, place)).collect()
    }

    pub fn operand_vars(&self, instruction: &Instruction) -> Vec<Term> {
        let widths = instruction.operands.iter().map(|operand| self.places[operand.1].width);
        widths.enumerate().map(|(number, width)| Term::var(number, width)).collect()
    }
}

impl Instruction {
    /// The places of the operands and of the result.
    pub fn places(&self) -> impl Iterator<Item = PlaceId> + '_ {
        self.operands.iter().map(|operand| operand.1).chain(self.result)
    }
}
