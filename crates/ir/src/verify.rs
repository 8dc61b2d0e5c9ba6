//! Checks what every pass may assume:
//!
//! - regions are well nested, and phis, carries, nexts, arguments and outputs stand where they belong;
//! - every operand is visible where it is used;
//! - types match each operation's signature;
//! - immediates name something that exists.

use crate::{Callee, Elem, Func, Inst, MAX_FAULTS, MathFn, Op, Signature, Type, Value};
use std::fmt;

/// The first broken invariant of a function.
#[derive(Debug, PartialEq, Eq)]
pub struct Invalid {
    pub at: Value,
    pub reason: &'static str,
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "instruction {}: {}", self.at.0, self.reason)
    }
}

pub fn verify(func: &Func) -> Result<(), Invalid> {
    let mut scopes = Scopes { hidden_by: vec![None; func.insts.len()], ..Scopes::default() };
    for (at, inst) in func.iter() {
        let fail = |reason| Err(Invalid { at, reason });
        if inst.operands().iter().any(|&operand| operand >= at || func[operand].ty == Type::VOID) {
            return fail("an operand is not an earlier value");
        }
        if !is_placed(func, at) {
            return fail("out of place");
        }
        if let Err(reason) = scopes.enter(func, at) {
            return fail(reason);
        }
        if !has_valid_immediate(func, &inst) {
            return fail("an immediate is out of range");
        }
        if !is_typed(func, &inst) {
            return fail("the types do not fit the operation");
        }
    }
    match scopes.open.last() {
        Some(region) => Err(Invalid { at: region.marker, reason: "the region is never closed" }),
        None => Ok(()),
    }
}

struct Region {
    /// The latest marker of the region.
    marker: Value,
    first_marker: Value,
    /// The length of `Scopes::visible` at `marker`.
    outer_values: usize,
}

#[derive(Default)]
struct Scopes {
    open: Vec<Region>,
    visible: Vec<Value>,
    /// The marker at which each value went out of scope.
    hidden_by: Vec<Option<Value>>,
    /// The `else` and the `end` of the conditional closed last.
    arm_ends: [Value; 2],
}

impl Scopes {
    fn enter(&mut self, func: &Func, at: Value) -> Result<(), &'static str> {
        let inst = &func[at];
        for (position, operand) in inst.operands().iter().enumerate() {
            let allowed = (inst.op == Op::Phi).then(|| self.arm_ends[position]);
            if self.hidden_by[operand.index()].is_some_and(|marker| Some(marker) != allowed) {
                return Err("an operand is out of scope");
            }
            // Both groups read their operands at once, before any of them is defined.
            let opener = self.open.last().map(|region| region.marker);
            let group = if inst.op == Op::Carry { opener } else { allowed };
            if group.is_some_and(|marker| *operand > marker) {
                return Err("an operand is defined too late");
            }
        }
        match inst.op {
            Op::If | Op::Loop => {
                self.open.push(Region {
                    marker: at,
                    first_marker: at,
                    outer_values: self.visible.len(),
                });
            }
            Op::Else | Op::End | Op::While | Op::Repeat => self.advance(func, at)?,
            Op::Output if !self.open.is_empty() => return Err("an output is inside a region"),
            _ => self.visible.push(at),
        }
        Ok(())
    }

    /// Passes a marker that divides or closes the innermost region.
    fn advance(&mut self, func: &Func, at: Value) -> Result<(), &'static str> {
        let region = self.open.pop().ok_or("no region is open")?;
        let op = func[at].op;
        if !matches!(
            (func[region.marker].op, op),
            (Op::If, Op::Else)
                | (Op::Else, Op::End)
                | (Op::Loop, Op::While)
                | (Op::While, Op::Repeat)
        ) {
            return Err("the marker does not continue the open region");
        }
        if op != Op::While {
            for value in self.visible.drain(region.outer_values..) {
                self.hidden_by[value.index()] = Some(at);
            }
        }
        match op {
            Op::End => self.arm_ends = [region.marker, at],
            Op::Repeat => {
                let nexts =
                    func.insts[..at.index()].iter().rev().take_while(|inst| inst.op == Op::Next);
                let mut fed: Vec<_> = nexts.map(|next| next.args[0]).collect();
                fed.reverse();
                if !func.merges_after(region.first_marker).map(|(carry, _)| carry).eq(fed) {
                    return Err("the nexts do not match the carries");
                }
            }
            _ => self.open.push(Region { marker: at, outer_values: self.visible.len(), ..region }),
        }
        Ok(())
    }
}

fn is_placed(func: &Func, at: Value) -> bool {
    let before = at.index().checked_sub(1).map(|index| func.insts[index]);
    let after = func.insts.get(at.index() + 1).map(|inst| inst.op);
    match func[at].op {
        Op::Phi => matches!(before.map(|inst| inst.op), Some(Op::End | Op::Phi)),
        Op::Carry => matches!(before.map(|inst| inst.op), Some(Op::Loop | Op::Carry)),
        Op::Next => matches!(after, Some(Op::Next | Op::Repeat)),
        Op::Arg => matches!(after, Some(Op::Arg | Op::Invoke | Op::Call)),
        Op::Result => {
            let call = func[at].args[0];
            func[call].op == Op::Call && (call.0 + 1..at.0).all(|v| func[Value(v)].op == Op::Result)
        }
        Op::Exit => after == Some(Op::End),
        Op::Output => {
            let number =
                before.filter(|inst| inst.op == Op::Output).map_or(0, |inst| inst.imm() + 1);
            func[at].imm() == number && matches!(after, None | Some(Op::Output))
        }
        _ => true,
    }
}

fn has_valid_immediate(func: &Func, inst: &Inst) -> bool {
    let imm = inst.imm() as usize;
    let table_len = func.tables.get(imm).map(|table| table.len());
    match inst.op {
        Op::Param => func.params.get(imm) == Some(&inst.ty),
        Op::Table => table_len.is_some(),
        Op::Row => table_len >= Some(inst.args[1].index() + usize::from(inst.ty.lanes)),
        Op::Lookup => table_len.is_some_and(usize::is_power_of_two),
        Op::Math1 | Op::Math2 => MathFn::ALL.get(imm).is_some_and(|f| f.arity() == inst.op.arity()),
        Op::Call => imm < func.callees.len(),
        Op::Result => matches!(
            func.callees[func[inst.args[0]].imm() as usize],
            Callee::Bound { results, .. } if inst.imm() < results
        ),
        Op::LoadLocal | Op::StoreLocal => inst.imm() < func.locals,
        Op::Fault | Op::Abort => inst.imm() < MAX_FAULTS,
        Op::Shl | Op::Shr | Op::Sar => {
            func[inst.args[1]].bits().is_some_and(|n| n < inst.ty.elem.bits().into())
        }
        _ => true,
    }
}

fn is_typed(func: &Func, inst: &Inst) -> bool {
    let ty = inst.ty;
    let [a, b, c] =
        std::array::from_fn(|i| inst.operands().get(i).map_or(Type::VOID, |&v| func[v].ty));
    let uniform = inst.operands().iter().all(|&operand| func[operand].ty == ty);
    let mask_of = |data: Type| data.with_elem(Elem::Mask);
    let is_data = |data: Type| data.elem.bits() >= 32;
    let indexes = |index: Type| index.elem.is_int() && index.lanes == ty.lanes;
    let halves = |packed: Type| {
        let elem = packed.elem.converted_by(Op::Convert);
        (elem.bits() == 64).then_some(Type { elem, lanes: packed.lanes / 2 })
    };
    match inst.op.signature() {
        Signature::Float => uniform && ty.elem.is_float(),
        Signature::Int => uniform && ty.elem.is_int(),
        Signature::Bits => uniform,
        Signature::FloatTest => a == b && a.elem.is_float() && ty == mask_of(a),
        Signature::IntTest => a == b && a.elem.is_int() && ty == mask_of(a),
        Signature::Special => match inst.op {
            Op::Const | Op::Undef | Op::Param | Op::Invoke => ty != Type::VOID,
            Op::Binding | Op::Call => is_data(ty) && ty.lanes == 1,
            Op::Row => is_data(ty),
            Op::Table | Op::Scratch | Op::EnterFp => ty == Type::ADDR,
            Op::Select => a == mask_of(ty) && b == ty && c == ty,
            Op::Bitcast => is_data(ty) && a.elem.bits() == ty.elem.bits() && a.lanes == ty.lanes,
            Op::ToInt | Op::ToFloat => {
                ty != Type::VOID && ty == a.with_elem(a.elem.converted_by(inst.op))
            }
            Op::Convert => {
                is_data(ty) && a.lanes == 1 && ty == a.with_elem(a.elem.converted_by(inst.op))
            }
            Op::Pack => a == b && halves(ty) == Some(a),
            Op::UnpackLow | Op::UnpackHigh => halves(a) == Some(ty),
            Op::Read => a == Type::ADDR && b == Type::I64 && matches!(ty, Type::F64 | Type::I64),
            Op::LoadLocal => a == Type::I64 && matches!(ty, Type::F64 | Type::I64),
            Op::Result => ty == Type::F64,
            Op::Lookup => a.elem.bits() == ty.elem.bits() && indexes(a),
            Op::Splat => a == ty.with_lanes(1),
            Op::Any => a.elem == Elem::Mask && ty == Type::MASK,
            Op::Permute => indexes(a) && is_data(ty) && b == ty,
            Op::Permute2 => indexes(a) && is_data(ty) && b == ty && c == ty,
            Op::Load => a == Type::ADDR && is_data(ty),
            Op::LoadMasked => a == Type::ADDR && is_data(ty) && b == mask_of(ty),
            Op::Gather => a == Type::ADDR && is_data(ty) && indexes(b) && c == mask_of(ty),
            Op::Phi | Op::Carry => uniform,
            _ if ty != Type::VOID => false,
            Op::StoreLocal => a == Type::I64 && matches!(b, Type::F64 | Type::I64),
            Op::Store | Op::StoreStream => a == Type::ADDR && is_data(b),
            Op::StoreMasked => a == Type::ADDR && is_data(b) && c == mask_of(b),
            Op::If | Op::While => a == Type::MASK,
            Op::Next => a == b,
            Op::Arg | Op::Output => a.lanes == 1,
            Op::LeaveFp => a == Type::ADDR,
            _ => true,
        },
    }
}
