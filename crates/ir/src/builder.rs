//! Appends instructions to a function, inferring their types. It never optimises.

use crate::{Callee, Elem, Func, Hint, Inst, MathFn, Op, Signature, Table, Type, Value};
use std::ops::Deref;

#[derive(Debug, Default)]
pub struct Builder {
    func: Func,
}

impl Deref for Builder {
    type Target = Func;

    #[inline]
    fn deref(&self) -> &Func {
        &self.func
    }
}

impl From<Func> for Builder {
    /// Continues `func`.
    fn from(func: Func) -> Builder {
        Builder { func }
    }
}

impl Builder {
    pub fn new(params: Vec<Type>) -> Builder {
        Func { params, ..Func::default() }.into()
    }

    /// Closes the function with its results.
    pub fn finish(mut self, outputs: &[Value]) -> Func {
        for (index, &value) in outputs.iter().enumerate() {
            self.push(Inst::new(Op::Output, Type::VOID, &[value]).with_imm(index as u32));
        }
        self.func
    }

    #[inline]
    pub fn push(&mut self, inst: Inst) -> Value {
        self.func.insts.push(inst);
        Value(self.func.insts.len() as u32 - 1)
    }

    /// An operation whose type follows from its operands.
    #[inline]
    pub fn op(&mut self, op: Op, operands: &[Value]) -> Value {
        let operand = |index: usize| self[operands[index]].ty;
        let ty = match (op.signature(), op) {
            (Signature::Float | Signature::Int | Signature::Bits, _) => operand(0),
            (Signature::FloatTest | Signature::IntTest, _) => operand(0).with_elem(Elem::Mask),
            (_, Op::Select | Op::Permute | Op::Permute2) => operand(1),
            (_, Op::Phi | Op::Carry) => operand(0),
            (_, Op::ToInt | Op::ToFloat | Op::Convert) => {
                operand(0).with_elem(operand(0).elem.converted_by(op))
            }
            (_, Op::Any) => Type::MASK,
            (_, Op::Scratch | Op::EnterFp) => Type::ADDR,
            _ => Type::VOID,
        };
        self.typed(op, ty, operands)
    }

    /// An operation whose type must be given, such as a load or a bitcast.
    #[inline]
    pub fn typed(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.push(Inst::new(op, ty, operands))
    }

    #[inline]
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.push(Inst::constant(ty, bits))
    }

    pub fn f64(&mut self, value: f64) -> Value {
        self.constant(Type::F64, value.to_bits())
    }

    /// `value` rounded to the float type `ty`.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        let single = (value as f32).to_bits().into();
        self.constant(ty, if ty.elem == Elem::F32 { single } else { value.to_bits() })
    }

    pub fn mask(&mut self, holds: bool) -> Value {
        self.constant(Type::MASK, holds.into())
    }

    pub fn param(&mut self, index: usize) -> Value {
        self.push(Inst::new(Op::Param, self.params[index], &[]).with_imm(index as u32))
    }

    /// `op` on `value` and a constant of its type.
    pub fn with_constant(&mut self, op: Op, value: Value, bits: u64) -> Value {
        let constant = self.constant(self[value].ty, bits);
        self.op(op, &[value, constant])
    }

    pub fn bitcast(&mut self, elem: Elem, value: Value) -> Value {
        self.typed(Op::Bitcast, self[value].ty.with_elem(elem), &[value])
    }

    pub fn math(&mut self, function: MathFn, args: &[Value]) -> Value {
        let op = if function.arity() == 1 { Op::Math1 } else { Op::Math2 };
        self.push(Inst::new(op, self[args[0]].ty, args).with_imm(function as u32))
    }

    /// The number of a table with these entries.
    pub fn table(&mut self, entries: Table) -> u32 {
        intern(&mut self.func.tables, entries)
    }

    pub fn lookup(&mut self, elem: Elem, entries: Table, index: Value) -> Value {
        let table = self.table(entries);
        self.push(Inst::new(Op::Lookup, self[index].ty.with_elem(elem), &[index]).with_imm(table))
    }

    /// The address of at least `bytes` of private memory, which all its users share.
    pub fn scratch(&mut self, bytes: u32) -> Value {
        self.func.scratch = self.func.scratch.max(bytes);
        self.op(Op::Scratch, &[])
    }

    /// The 64 bits in a slot of the bindings.
    pub fn binding(&mut self, ty: Type, slot: u32) -> Value {
        self.push(Inst::new(Op::Binding, ty, &[]).with_imm(slot))
    }

    /// The address of a table with these entries, for `read`.
    pub fn table_address(&mut self, entries: Table) -> Value {
        let table = self.table(entries);
        self.push(Inst::new(Op::Table, Type::ADDR, &[]).with_imm(table))
    }

    /// The number of the first of `cells` new cells for `load_local` and `store_local`.
    pub fn locals(&mut self, cells: u32) -> u32 {
        self.func.locals += cells;
        self.func.locals - cells
    }

    /// The results of the service in `slot`.
    pub fn call_service(&mut self, slot: u32, args: &[Value], results: u32) -> Vec<Value> {
        let call = self.call(Callee::Bound { slot, results }, Type::F64, args);
        let result = |number| match number {
            0 => call,
            _ => self.push(Inst::new(Op::Result, Type::F64, &[call]).with_imm(number)),
        };
        (0..results).map(result).collect()
    }

    /// Opens a conditional. `else`, `end` and the phis follow through [`Builder::op`].
    pub fn begin_if(&mut self, condition: Value, hint: Hint) {
        self.push(Inst::new(Op::If, Type::VOID, &[condition]).with_imm(hint as u32));
    }

    /// A whole conditional, whose arms give `N` values each.
    pub fn if_else<const N: usize>(
        &mut self,
        condition: Value,
        hint: Hint,
        first: impl FnOnce(&mut Builder) -> [Value; N],
        second: impl FnOnce(&mut Builder) -> [Value; N],
    ) -> [Value; N] {
        self.begin_if(condition, hint);
        let first = first(self);
        self.op(Op::Else, &[]);
        let second = second(self);
        self.op(Op::End, &[]);
        std::array::from_fn(|i| self.op(Op::Phi, &[first[i], second[i]]))
    }

    /// A whole loop over `N` variables. Gives their values once `condition` has failed.
    pub fn while_loop<const N: usize>(
        &mut self,
        initial: [Value; N],
        condition: impl FnOnce(&mut Builder, [Value; N]) -> Value,
        body: impl FnOnce(&mut Builder, [Value; N]) -> [Value; N],
    ) -> [Value; N] {
        self.op(Op::Loop, &[]);
        let carries = initial.map(|value| self.op(Op::Carry, &[value]));
        let condition = condition(self, carries);
        self.op(Op::While, &[condition]);
        let next = body(self, carries);
        for (carry, next) in carries.into_iter().zip(next) {
            self.op(Op::Next, &[carry, next]);
        }
        self.op(Op::Repeat, &[]);
        carries
    }

    /// The result of function number `function` of the module.
    pub fn invoke(&mut self, function: u32, ty: Type, args: &[Value]) -> Value {
        self.with_args(Inst::new(Op::Invoke, ty, &[]).with_imm(function), args)
    }

    pub fn call(&mut self, callee: Callee, ty: Type, args: &[Value]) -> Value {
        let callee = intern(&mut self.func.callees, callee);
        self.with_args(Inst::new(Op::Call, ty, &[]).with_imm(callee), args)
    }

    fn with_args(&mut self, call: Inst, args: &[Value]) -> Value {
        for &arg in args {
            self.op(Op::Arg, &[arg]);
        }
        self.push(call)
    }

    /// Renumbers the table or callee that `inst` names in `source`, for use in this function.
    #[inline]
    pub fn adopt(&mut self, source: &Func, inst: Inst) -> Inst {
        let number = inst.imm() as usize;
        match inst.op {
            Op::Table | Op::Row | Op::Lookup => {
                inst.with_imm(self.table(source.tables[number].clone()))
            }
            Op::Call => inst.with_imm(intern(&mut self.func.callees, source.callees[number])),
            _ => inst,
        }
    }
}

fn intern<T: PartialEq>(items: &mut Vec<T>, item: T) -> u32 {
    let position = items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    });
    position as u32
}
