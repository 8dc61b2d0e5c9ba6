//! Maps the values of the point form to scalars and vectors, and writes plain operations.

use super::masks::Narrowing;
use super::plan::Plan;
use super::runs::{Runs, find_runs};
use super::shape::{Shape, Width};
use crate::abi::BatchParam;
use crate::scopes::{Scope, Scopes};
use oribi_ir::{Builder, Elem, Func, Hint, Inst, Op, Type, Value};

/// One value for each copy. They are written by the same steps, and so lie evenly apart.
#[derive(Clone, Copy)]
pub struct Copies {
    first: Value,
    stride: u32,
}

impl Copies {
    pub fn all(value: Value) -> Copies {
        Copies { first: value, stride: 0 }
    }

    /// Others that were written along with these.
    pub fn starting_at(self, first: Value) -> Copies {
        Copies { first, ..self }
    }

    #[inline]
    pub fn get(self, copy: u32) -> Value {
        Value(self.first.0 + copy * self.stride)
    }
}

/// By width, vectors that serve until the region in which they were written closes.
pub type Cached = [Option<(Copies, Scope)>; 2];

pub struct Emitter<'a> {
    pub source: &'a Func,
    pub plan: Plan,
    pub runs: Runs,
    pub shape: Shape,
    pub out: Builder,
    host_state: Value,
    /// The offset into every array of this turn's first point.
    pub offset: Value,
    /// The regions of `out`, not those of `source`.
    pub scopes: Scopes,
    /// By source value, for those that are the same at all points.
    pub scalars: Vec<Value>,
    /// By source value, and then by parameter.
    vectors: Vec<Cached>,
    /// What a point meets on its way to the code being written, outermost first.
    pub path: Vec<Narrowing>,
}

impl<'a> Emitter<'a> {
    pub fn new(source: &'a Func, shape: Shape) -> Self {
        let mut out = Builder::from(Func {
            params: vec![Type::ADDR; BatchParam::COUNT],
            insts: Vec::with_capacity(
                64 + source.insts.len() * (1 + shape.copies_of(Width::Wide) as usize),
            ),
            tables: source.tables.clone(),
            ..Func::default()
        });
        let plan = Plan::new(source);
        Emitter {
            source,
            runs: if shape.loads_runs { find_runs(source, &plan) } else { Runs::default() },
            plan,
            shape,
            host_state: out.op(Op::EnterFp, &[]),
            out,
            offset: Value(0),
            scopes: Scopes::new(),
            scalars: vec![Value(0); source.insts.len()],
            vectors: vec![[None; 2]; source.insts.len() + source.params.len()],
            path: Vec::new(),
        }
    }

    /// What precedes every return.
    pub fn restore_host(&mut self) {
        self.out.op(Op::LeaveFp, &[self.host_state]);
    }

    /// Writes an instruction that is no part of a region's frame, unless it waits for its first use.
    #[inline]
    pub fn operation(&mut self, value: Value, inst: Inst) {
        let fact = self.plan.fact(value);
        match inst.op {
            Op::Const | Op::Undef | Op::Param | Op::Binding | Op::Table | Op::Arg | Op::Result => {}
            Op::Call => self.call(value, inst),
            Op::Read => self.read(value, inst),
            Op::LoadLocal => self.load_local(value, inst),
            Op::StoreLocal => self.store_local(inst),
            Op::Fault => self.fault(inst.imm()),
            Op::Abort => self.abort(inst.imm()),
            _ if fact.lazy_depth > 0 => {}
            _ if fact.varying => {
                let copies = self.widen(inst, fact.width);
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
        let inst = self.source[value];
        match inst.op {
            Op::Const | Op::Undef | Op::Table => self.out.push(inst),
            Op::Binding => self.slot(BatchParam::Bindings, inst.imm() as usize, inst.ty),
            _ => self.scalars[value.index()],
        }
    }

    /// Any source value, written here if no visible vectors hold it yet. `width` counts for masks only.
    #[inline]
    pub fn vector(&mut self, value: Value, width: Width) -> Copies {
        let inst = &self.source[value];
        let width = if inst.ty.elem == Elem::Mask { width } else { self.plan.fact(value).width };
        let key = match inst.op {
            Op::Param => self.source.insts.len() + inst.imm() as usize,
            _ => value.index(),
        };
        self.visible(&self.vectors[key], width).unwrap_or_else(|| {
            let copies = self.on_demand(value, width);
            self.vectors[key][width as usize] = Some((copies, self.scopes.current()));
            copies
        })
    }

    /// A source value in its own width.
    pub fn natural(&mut self, value: Value) -> Copies {
        self.vector(value, self.plan.fact(value).width)
    }

    #[inline]
    pub fn visible(&self, cached: &Cached, width: Width) -> Option<Copies> {
        cached[width as usize]
            .filter(|&(_, scope)| self.scopes.sees(scope))
            .map(|(copies, _)| copies)
    }

    fn on_demand(&mut self, value: Value, width: Width) -> Copies {
        let (inst, fact) = (self.source[value], self.plan.fact(value));
        let ty = inst.ty.with_lanes(self.shape.lanes_of(width));
        match inst.op {
            Op::Const | Op::Undef => Copies::all(self.out.push(Inst { ty, ..inst })),
            Op::Param => self.load_input(inst.imm() as usize),
            _ if width != fact.width
                && (fact.varying
                    || self.visible(&self.vectors[value.index()], fact.width).is_some()) =>
            {
                let own = self.natural(value);
                self.convert_mask(own, width)
            }
            _ if fact.varying => self.widen(inst, width),
            _ => {
                let scalar = self.scalar(value);
                Copies::all(self.out.typed(Op::Splat, ty, &[scalar]))
            }
        }
    }

    #[inline]
    fn widen(&mut self, inst: Inst, width: Width) -> Copies {
        let mut operands = inst.args.map(Copies::all);
        for (copies, &operand) in operands.iter_mut().zip(inst.operands()) {
            *copies = self.vector(operand, width);
        }
        let ty = inst.ty.with_lanes(self.shape.lanes_of(width));
        if inst.op == Op::Convert {
            return self.convert(operands[0], ty, width);
        }
        self.copies(width, |out, k| {
            out.push(Inst { op: inst.op, ty, args: operands.map(|copies| copies.get(k)) })
        })
    }

    /// Numbers of the other width as vectors of type `ty`, whose width is `width`.
    pub fn convert(&mut self, numbers: Copies, ty: Type, width: Width) -> Copies {
        self.copies(width, |out, k| match width {
            Width::Packed => out.typed(Op::Pack, ty, &[numbers.get(2 * k), numbers.get(2 * k + 1)]),
            Width::Wide => out.typed(
                [Op::UnpackLow, Op::UnpackHigh][k as usize % 2],
                ty,
                &[numbers.get(k / 2)],
            ),
        })
    }

    /// Gives a source value its vectors, in its own width.
    #[inline]
    pub fn define(&mut self, value: Value, copies: Copies) {
        let cached = &mut self.vectors[value.index()];
        *cached = [None; 2];
        cached[self.plan.fact(value).width as usize] = Some((copies, self.scopes.current()));
    }

    /// `write` must append as many instructions for one copy as for another.
    #[inline]
    pub fn copies(
        &mut self,
        width: Width,
        mut write: impl FnMut(&mut Builder, u32) -> Value,
    ) -> Copies {
        let before = self.out.insts.len();
        let copies = Copies {
            first: write(&mut self.out, 0),
            stride: (self.out.insts.len() - before) as u32,
        };
        for k in 1..self.shape.copies_of(width) {
            let written = write(&mut self.out, k);
            debug_assert_eq!(written, copies.get(k));
        }
        copies
    }

    pub fn each<const N: usize>(&mut self, width: Width, op: Op, operands: [Copies; N]) -> Copies {
        self.copies(width, |out, k| out.op(op, &operands.map(|copies| copies.get(k))))
    }

    pub fn begin_if(&mut self, condition: Value, hint: Hint) {
        self.out.begin_if(condition, hint);
        self.scopes.pass(Op::If);
    }

    pub fn marker(&mut self, op: Op, operands: &[Value]) {
        self.out.op(op, operands);
        self.scopes.pass(op);
    }

    /// Entry `number` of the array of 64-bit words that `param` points to.
    pub fn slot(&mut self, param: BatchParam, number: usize, ty: Type) -> Value {
        let slots = self.out.param(param as usize);
        let address = self.out.with_constant(Op::Add, slots, 8 * number as u64);
        self.out.typed(Op::Load, ty, &[address])
    }
}
