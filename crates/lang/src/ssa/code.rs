//! Instructions in a linked list, so that any place can be continued. One pass at the end puts them
//! in order. Until then values are numbered as they were made.

use oribi_ir::{Builder, Func, Hint, Inst, Op, Type, Value};

/// The shared constants follow this placeholder. It also ends the list.
pub const HEAD: Value = Value(0);
/// The body follows this placeholder.
pub const ENTRY: Value = Value(1);
/// Nothing leads to this placeholder, so whatever follows it is dropped.
pub const NOWHERE: Value = Value(2);
const PLACEHOLDERS: usize = 3;
/// Holds a place in the list, and is left out at the end.
const PLACEHOLDER: Inst = Inst { op: Op::Undef, ty: Type::VOID, args: [Value(0); 3] };

/// An `if`, with its `else` and its `end`.
#[derive(Clone, Copy)]
pub struct Region {
    /// The `if`. Values that were made before it lie outside the region.
    pub first_arm: Value,
    pub second_arm: Value,
    /// The `end`, or the last phi after it.
    pub tail: Value,
}

pub struct Code {
    builder: Builder,
    next: Vec<Value>,
    shared: Vec<Value>,
    /// The latest instruction that must not run unless the source says so.
    pub last_unquiet: Value,
}

impl Code {
    pub fn new(params: Vec<Type>) -> Code {
        let insts = vec![PLACEHOLDER; PLACEHOLDERS];
        let builder = Func { params, insts, ..Func::default() }.into();
        Code { builder, next: vec![ENTRY, HEAD, HEAD], shared: Vec::new(), last_unquiet: HEAD }
    }

    pub fn reserve(&mut self, instructions: usize) {
        let mut func = std::mem::take(&mut self.builder).finish(&[]);
        func.insts.reserve(instructions);
        self.builder = func.into();
        self.next.reserve(instructions);
    }

    pub fn len(&self) -> usize {
        self.next.len()
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.builder[value].ty
    }

    pub fn bits(&self, value: Value) -> Option<u64> {
        self.builder[value].bits()
    }

    /// A new place after `place`, which stays behind whatever is inserted there later.
    pub fn anchor(&mut self, mut place: Value) -> Value {
        self.insert(&mut place, |b| b.push(PLACEHOLDER))
    }

    /// Whether all values from number `first` on are cheap, and at worst inexact.
    pub fn is_harmless_since(&self, first: usize) -> bool {
        let is_small =
            |&operand: &Value| self.builder[operand].as_f64().is_some_and(|x| x.abs() < 1e30);
        self.builder.insts[first..].iter().all(|inst| {
            is_quiet(inst.op)
                || matches!(inst.op, Op::FAdd | Op::FSub) && inst.operands().iter().any(is_small)
        })
    }

    /// Puts what `build` makes after `place`, and moves `place` past it.
    #[inline]
    pub fn insert(
        &mut self,
        place: &mut Value,
        build: impl FnOnce(&mut Builder) -> Value,
    ) -> Value {
        let result = build(&mut self.builder);
        for made in self.next.len()..self.builder.insts.len() {
            let value = Value(made as u32);
            let following = std::mem::replace(&mut self.next[place.index()], value);
            self.next.push(following);
            *place = value;
            if !is_quiet(self.builder[value].op) {
                self.last_unquiet = value;
            }
        }
        result
    }

    /// A constant or an `undef` that is visible everywhere.
    pub fn shared(&mut self, inst: Inst) -> Value {
        self.shared.iter().copied().find(|&value| self.builder[value] == inst).unwrap_or_else(
            || {
                let value = self.insert(&mut { HEAD }, |b| b.push(inst));
                self.shared.push(value);
                value
            },
        )
    }

    pub fn mask(&mut self, holds: bool) -> Value {
        self.shared(Inst::constant(Type::MASK, holds.into()))
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.shared(Inst::new(Op::Undef, ty, &[]))
    }

    /// A region whose `if`, `else` and `end` follow the three places, which may coincide.
    pub fn region(&mut self, condition: Value, places: [Value; 3]) -> Region {
        let [mut first_arm, mut second_arm, mut tail] = places;
        self.insert(&mut tail, |b| b.op(Op::End, &[]));
        self.insert(&mut second_arm, |b| b.op(Op::Else, &[]));
        let branch = Inst::new(Op::If, Type::VOID, &[condition]).with_imm(Hint::None as u32);
        self.insert(&mut first_arm, |b| b.push(branch));
        Region { first_arm, second_arm, tail }
    }

    /// The value after `region`, given the value at the end of each arm.
    pub fn merge(&mut self, region: &mut Region, values: [Value; 2]) -> Value {
        if values[0] == values[1] {
            return values[0];
        }
        self.insert(&mut region.tail, |b| b.op(Op::Phi, &values))
    }

    /// Makes a value of one arm visible after `region`, where nothing will use the other arm's.
    pub fn carry_out(&mut self, region: &mut Region, arm: usize, value: Value) -> Value {
        if value < region.first_arm {
            return value;
        }
        let mut values = [self.undefined(self.type_of(value)); 2];
        values[arm] = value;
        self.merge(region, values)
    }

    pub fn finish(self, outputs: &[Value]) -> Func {
        let Code { builder, mut next, .. } = self;
        let mut func = builder.finish(&[]);
        let mut insts = Vec::with_capacity(next.len() + outputs.len());
        let mut here = next[HEAD.index()];
        // Once an instruction is placed, its link gives way to its final number.
        while here != HEAD {
            let number = Value(insts.len() as u32);
            if func[here] != PLACEHOLDER {
                insts.push(func[here].map_operands(|operand| next[operand.index()]));
            }
            here = std::mem::replace(&mut next[here.index()], number);
        }
        for (index, output) in (0..).zip(outputs) {
            insts.push(Inst::new(Op::Output, Type::VOID, &[next[output.index()]]).with_imm(index));
        }
        func.insts = insts;
        func
    }
}

/// Whether the operation is cheap, and raises no floating-point exception for a quiet NaN or a number.
fn is_quiet(op: Op) -> bool {
    use Op::*;
    matches!(op, Const | Undef | FEq | FNe | FLt | FLe | FNeg | FAbs | And | Or | Not | Select)
        || matches!(op, Binding | Table | Add | Sub | Mul | Eq | Lt | ToFloat)
}
