//! Writes the values of one turn of the loop: operations, loads, stores and masks.

use super::plan::Plan;
use super::{BatchParam, MAX_COPIES, POINT_BYTES, Shape, Traversal};
use crate::scopes::{Scope, Scopes};
use oribi_ir::{Builder, Elem, Func, Hint, Inst, Op, Type, Value};

/// One vector for each copy. Entries past [`Shape::copies`] mean nothing.
pub type Copies = [Value; MAX_COPIES];

/// Vectors that serve until the region in which they were written closes.
type Cached = Option<(Copies, Scope)>;

/// One condition that a point meets on its way to the code being written.
struct Narrowing {
    condition: Value,
    holds: bool,
    /// The lanes that meet this condition and all outer ones.
    lanes: Cached,
}

pub struct Emitter<'a> {
    pub source: &'a Func,
    pub plan: Plan,
    pub shape: Shape,
    pub out: &'a mut Builder,
    /// The offset into every array of this turn's first point.
    offset: Value,
    /// The regions of `out`, not those of `source`.
    scopes: Scopes,
    /// By source value, for those that are the same at all points.
    pub scalars: Vec<Value>,
    /// By source value, and then by parameter.
    vectors: Vec<Cached>,
    /// The lanes before the end of the arrays, unless all are.
    within_arrays: Option<Copies>,
    path: Vec<Narrowing>,
}

impl<'a> Emitter<'a> {
    pub fn new(source: &'a Func, shape: Shape, out: &'a mut Builder, offset: Value) -> Self {
        Emitter {
            source,
            plan: Plan::new(source),
            shape,
            out,
            offset,
            scopes: Scopes::new(),
            scalars: vec![Value(0); source.insts.len()],
            vectors: vec![None; source.insts.len() + source.params.len()],
            within_arrays: None,
            path: Vec::new(),
        }
    }

    pub fn turn(mut self) {
        if self.shape.traversal == Traversal::Masked {
            self.within_arrays = Some(self.lanes_before_end());
        }
        let outputs = self.source.outputs();
        self.write_up_to(Value((self.source.insts.len() - outputs.len()) as u32));
        let results: Vec<Copies> =
            outputs.iter().map(|output| self.vector(output.args[0])).collect();
        for (number, result) in results.into_iter().enumerate() {
            let addresses = self.addresses(BatchParam::Outputs, number);
            match (self.within_arrays, self.shape.traversal) {
                (Some(mask), _) => self.each(Op::StoreMasked, [addresses, result, mask]),
                (None, Traversal::Streaming) => self.each(Op::StoreStream, [addresses, result]),
                (None, _) => self.each(Op::Store, [addresses, result]),
            };
        }
    }

    /// Writes an instruction that is no part of a region's frame, unless it waits for its first use.
    #[inline]
    pub fn operation(&mut self, value: Value, inst: Inst) {
        let fact = self.plan.facts[value.index()];
        match inst.op {
            Op::Const | Op::Undef | Op::Param | Op::Arg => {}
            Op::Call => self.call(value),
            Op::Binding => {
                self.scalars[value.index()] =
                    self.slot(BatchParam::Bindings, inst.imm() as usize, inst.ty)
            }
            _ if fact.lazy_depth > 0 => {}
            _ if fact.varying => {
                let copies = self.widen(inst);
                self.define(value, copies);
            }
            _ => {
                let inst = inst.map_operands(|operand| self.scalar(operand));
                self.scalars[value.index()] = self.out.push(inst);
            }
        }
    }

    /// A source value that is the same at all points.
    pub fn scalar(&mut self, value: Value) -> Value {
        match self.source[value] {
            inst @ Inst { op: Op::Const | Op::Undef, .. } => self.out.push(inst),
            _ => self.scalars[value.index()],
        }
    }

    /// Any source value, written here if no visible vectors hold it yet.
    #[inline]
    pub fn vector(&mut self, value: Value) -> Copies {
        let inst = self.source[value];
        let key = match inst.op {
            Op::Param => self.source.insts.len() + inst.imm() as usize,
            _ => value.index(),
        };
        match self.vectors[key] {
            Some((copies, scope)) if self.scopes.sees(scope) => copies,
            _ => {
                let copies = self.on_demand(value, inst);
                self.vectors[key] = Some((copies, self.scopes.current()));
                copies
            }
        }
    }

    fn on_demand(&mut self, value: Value, inst: Inst) -> Copies {
        let ty = inst.ty.with_lanes(self.shape.lanes);
        match inst.op {
            Op::Const | Op::Undef => [self.out.push(Inst { ty, ..inst }); MAX_COPIES],
            Op::Param => {
                let addresses = self.addresses(BatchParam::Inputs, inst.imm() as usize);
                let mask = self.within_arrays;
                self.copies(|out, k| match mask {
                    Some(mask) => out.typed(Op::LoadMasked, ty, &[addresses[k], mask[k]]),
                    None => out.typed(Op::Load, ty, &[addresses[k]]),
                })
            }
            _ if self.plan.varies(value) => self.widen(inst),
            _ => [self.out.typed(Op::Splat, ty, &[self.scalars[value.index()]]); MAX_COPIES],
        }
    }

    #[inline]
    fn widen(&mut self, inst: Inst) -> Copies {
        let mut operands = inst.args.map(|word| [word; MAX_COPIES]);
        for (copies, &operand) in operands.iter_mut().zip(inst.operands()) {
            *copies = self.vector(operand);
        }
        let ty = inst.ty.with_lanes(self.shape.lanes);
        let [a, b, c] = operands;
        self.copies(|out, k| out.push(Inst { op: inst.op, ty, args: [a[k], b[k], c[k]] }))
    }

    pub fn define(&mut self, value: Value, copies: Copies) {
        self.vectors[value.index()] = Some((copies, self.scopes.current()));
    }

    #[inline]
    pub fn copies(&mut self, mut write: impl FnMut(&mut Builder, usize) -> Value) -> Copies {
        let mut copies = [Value(0); MAX_COPIES];
        for (k, copy) in copies.iter_mut().enumerate().take(self.shape.copies.into()) {
            *copy = write(self.out, k);
        }
        copies
    }

    pub fn each<const N: usize>(&mut self, op: Op, operands: [Copies; N]) -> Copies {
        self.copies(|out, k| out.op(op, &operands.map(|copies| copies[k])))
    }

    pub fn begin_if(&mut self, condition: Value, hint: Hint) {
        self.out.begin_if(condition, hint);
        self.scopes.pass(Op::If);
    }

    pub fn marker(&mut self, op: Op, operands: &[Value]) {
        self.out.op(op, operands);
        self.scopes.pass(op);
    }

    /// Keeps the code that follows to the points at which the source mask `condition` is `holds`.
    pub fn narrow(&mut self, condition: Value, holds: bool) {
        self.path.push(Narrowing { condition, holds, lanes: None });
    }

    pub fn unnarrow(&mut self) {
        self.path.pop();
    }

    /// The lanes whose points reach the code being written, unless all do.
    pub fn active(&mut self) -> Option<Copies> {
        let visible =
            |step: &Narrowing| step.lanes.is_some_and(|(_, scope)| self.scopes.sees(scope));
        let known = self.path.iter().rposition(visible);
        let mut lanes = match known {
            Some(depth) => self.path[depth].lanes.map(|(lanes, _)| lanes),
            None => self.within_arrays,
        };
        for depth in known.map_or(0, |depth| depth + 1)..self.path.len() {
            let condition = self.vector(self.path[depth].condition);
            let narrowed = self.restrict(lanes, condition, self.path[depth].holds);
            self.path[depth].lanes = Some((narrowed, self.scopes.current()));
            lanes = Some(narrowed);
        }
        lanes
    }

    fn restrict(&mut self, lanes: Option<Copies>, condition: Copies, holds: bool) -> Copies {
        let met = if holds { condition } else { self.each(Op::Not, [condition]) };
        lanes.map_or(met, |lanes| self.each(Op::And, [lanes, met]))
    }

    /// Whether the source mask `condition` is `holds` at any active point. Its masks are not kept,
    /// which leaves the selector free to chain the comparisons.
    pub fn any_active(&mut self, condition: Value, holds: bool) -> Value {
        let active = self.active();
        self.scopes.pass(Op::If);
        let condition = self.vector(condition);
        self.scopes.pass(Op::End);
        let lanes = if active.is_none() && !holds {
            let everywhere = self.across(Op::And, condition);
            self.out.op(Op::Not, &[everywhere])
        } else {
            let met = self.restrict(active, condition, holds);
            self.across(Op::Or, met)
        };
        self.out.op(Op::Any, &[lanes])
    }

    fn across(&mut self, op: Op, masks: Copies) -> Value {
        let rest = &masks[1..self.shape.copies.into()];
        rest.iter().fold(masks[0], |so_far, &mask| self.out.op(op, &[so_far, mask]))
    }

    /// Entry `number` of the array of 64-bit slots that `param` points to.
    fn slot(&mut self, param: BatchParam, number: usize, ty: Type) -> Value {
        let slots = self.out.param(param as usize);
        let address = self.out.with_constant(Op::Add, slots, 8 * number as u64);
        self.out.typed(Op::Load, ty, &[address])
    }

    /// Where this turn's vectors lie in one array. The pointer is read anew in each turn, which costs
    /// less than a register would, and works for any number of arrays.
    fn addresses(&mut self, arrays: BatchParam, number: usize) -> Copies {
        let array = self.slot(arrays, number, Type::ADDR);
        let first = self.out.op(Op::Add, &[array, self.offset]);
        self.vectors_from(first)
    }

    /// The addresses of consecutive vectors, one for each copy.
    pub fn vectors_from(&mut self, first: Value) -> Copies {
        let vector_bytes = u64::from(self.shape.lanes) * POINT_BYTES;
        self.copies(|out, k| match k {
            0 => first,
            _ => out.with_constant(Op::Add, first, k as u64 * vector_bytes),
        })
    }

    fn lanes_before_end(&mut self) -> Copies {
        let ty = Type::I64.with_lanes(self.shape.lanes);
        let end = self.out.param(BatchParam::End as usize);
        let remaining = self.out.op(Op::Sub, &[end, self.offset]);
        let remaining = self.out.bitcast(Elem::I64, remaining);
        let remaining = self.out.typed(Op::Splat, ty, &[remaining]);
        let offsets = (0..self.shape.points() as u64).map(|point| point * POINT_BYTES).collect();
        let table = Value(self.out.table(offsets));
        self.copies(|out, k| {
            let first = Value(k as u32 * u32::from(ty.lanes));
            let offsets = out.push(Inst { op: Op::Row, ty, args: [Value(0), first, table] });
            out.op(Op::Lt, &[offsets, remaining])
        })
    }
}
