//! Random functions of the point form, whose results depend on no NaN's sign or payload.

use oribi_ir::{Bound, Builder, Elem, Func, Hint, Inst, MathFn, Module, Op, Service, Type, Value};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use std::sync::Arc;

const SPECIAL: &[f64] = &[
    0.0,
    -0.0,
    1.0,
    -1.0,
    2.0,
    0.5,
    3.0,
    -2.5,
    10.0,
    0.1,
    710.0,
    -745.0,
    1e22,
    1e-310,
    5e-324,
    1e300,
    f64::MAX,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

/// Mostly ordinary numbers, since special ones soon turn everything into NaN.
pub fn number(rng: &mut SmallRng) -> f64 {
    match rng.random_range(0..10) {
        0 => *SPECIAL.choose(rng).unwrap(),
        1 => f64::from(rng.random_range(-4..5)),
        2 => rng.random_range(-1.0..1.0) * 10f64.powi(rng.random_range(-30..30)),
        _ => rng.random_range(-4.0..4.0),
    }
}

pub const ARRAY_LEN: u64 = 32;
const LOCAL_LEN: u64 = 4;
const NUMBER_SLOT: u32 = 0;
const ARRAY_SLOT: u32 = 1;
const SERVICE_SLOT: u32 = 2;

/// Gives the difference and the product of two arguments.
struct Arithmetic;

impl Service for Arithmetic {
    fn call(&self, points: usize, args: &[f64], results: &mut [f64]) -> Result<(), String> {
        for point in 0..points {
            let (a, b) = (args[point], args[points + point]);
            (results[point], results[points + point]) = (a - b, a * b);
        }
        Ok(())
    }
}

/// The last function of the module is the one to run.
pub fn module(seed: u64) -> Module {
    let mut rng = SmallRng::seed_from_u64(seed);
    let array: Vec<f64> = (0..ARRAY_LEN).map(|_| number(&mut rng)).collect();
    let bindings = vec![
        Bound::Bits(number(&mut rng).to_bits()),
        Bound::Words(Arc::new(array)),
        Bound::Service(Arc::new(Arithmetic)),
    ];
    let mut module = Module { funcs: Vec::new(), bindings };
    for remaining in (0..rng.random_range(1..4)).rev() {
        let outputs =
            if remaining == 0 && rng.random_bool(0.3) { rng.random_range(2..5) } else { 1 };
        let params = *[0, 1, 2, 2, 3, 3, 12].choose(&mut rng).unwrap();
        let size =
            *[3, 10, 10, 30, if remaining == 0 { 150 } else { 10 }].choose(&mut rng).unwrap();
        let func = Generator::new(&mut rng, &module, params, size).function(outputs);
        module.funcs.push(func);
    }
    module
}

struct Generator<'a> {
    rng: &'a mut SmallRng,
    callable: &'a Module,
    out: Builder,
    /// The values in scope.
    visible: Vec<Value>,
    /// How many more statements to write.
    budget: u32,
    math_share: f64,
    effect_share: f64,
}

impl<'a> Generator<'a> {
    fn new(rng: &'a mut SmallRng, callable: &'a Module, params: usize, budget: u32) -> Self {
        let mut out = Builder::new(vec![Type::F64; params]);
        let visible = (0..params).map(|number| out.param(number)).collect();
        let math_share = *[0.0, 0.05, 0.2].choose(rng).unwrap();
        let effect_share = *[0.0, 0.0, 0.1, 0.3].choose(rng).unwrap();
        if effect_share > 0.0 {
            out.locals(LOCAL_LEN as u32);
            for cell in 0..LOCAL_LEN {
                let operands = [out.constant(Type::I64, cell), out.f64(number(rng))];
                out.op(Op::StoreLocal, &operands);
            }
        }
        Generator { rng, callable, out, visible, budget, math_share, effect_share }
    }

    fn function(mut self, outputs: usize) -> Func {
        while self.budget > 0 {
            self.statement(0);
        }
        let results: Vec<Value> = (0..outputs).map(|_| self.digest()).collect();
        self.out.finish(&results)
    }

    /// A float that depends on many visible values, so that they are all alive at once.
    fn digest(&mut self) -> Value {
        let mut digest = self.pick(Elem::F64);
        for _ in 0..*[0, 2, 8, 50].choose(self.rng).unwrap() {
            let bits = self.any_bits();
            let so_far = self.bits_of(digest);
            let so_far = self.out.op(Op::Add, &[so_far, bits]);
            // Clearing an exponent bit keeps the sum from being NaN.
            let finite = self.out.with_constant(Op::And, so_far, !(1 << 62));
            digest = self.out.bitcast(Elem::F64, finite);
        }
        digest
    }

    fn any_bits(&mut self) -> Value {
        let Some(&value) = self.visible.choose(self.rng) else { return self.pick(Elem::I64) };
        match self.out[value].ty.elem {
            Elem::F64 => self.bits_of(value),
            Elem::Mask => {
                let [a, b] = [7, 1 << 40].map(|bits| self.out.constant(Type::I64, bits));
                self.out.op(Op::Select, &[value, a, b])
            }
            _ => value,
        }
    }

    fn without_nan(&mut self, value: Value) -> Value {
        let (is_nan, other) = (self.out.op(Op::FNe, &[value, value]), self.out.f64(0.75));
        self.out.op(Op::Select, &[is_nan, other, value])
    }

    fn bits_of(&mut self, value: Value) -> Value {
        let number = self.without_nan(value);
        self.out.bitcast(Elem::I64, number)
    }

    fn elem(&mut self) -> Elem {
        *[Elem::F64, Elem::F64, Elem::F64, Elem::F64, Elem::I64, Elem::Mask]
            .choose(self.rng)
            .unwrap()
    }

    /// A visible value, most often a recent one, or a constant.
    fn pick(&mut self, elem: Elem) -> Value {
        let reach = *[2, 5, 1000].choose(self.rng).unwrap();
        let fitting = self.visible.iter().rev().filter(|&&value| self.out[value].ty.elem == elem);
        let recent: Vec<Value> = fitting.take(reach).copied().collect();
        match (recent.choose(self.rng), elem) {
            (Some(&value), _) if self.rng.random_bool(0.8) => value,
            (_, Elem::F64) => self.out.f64(number(self.rng)),
            (_, Elem::Mask) if self.rng.random_bool(0.9) => {
                self.apply(&[Op::FLt, Op::FLe], Elem::F64)
            }
            _ => self.out.constant(
                Type::scalar(elem),
                self.rng.random::<u64>() >> self.rng.random_range(0..64),
            ),
        }
    }

    fn apply(&mut self, ops: &[Op], elem: Elem) -> Value {
        let op = *ops.choose(self.rng).unwrap();
        let operands: Vec<Value> = (0..op.arity()).map(|_| self.pick(elem)).collect();
        self.out.op(op, &operands)
    }

    fn statement(&mut self, depth: u32) {
        use Op::*;
        self.budget = self.budget.saturating_sub(1);
        let value = match self.rng.random_range(0..40) {
            _ if self.rng.random_bool(self.math_share) => {
                let function = *MathFn::ALL.choose(self.rng).unwrap();
                let args: Vec<Value> =
                    (0..function.arity()).map(|_| self.pick(Elem::F64)).collect();
                self.out.math(function, &args)
            }
            _ if self.rng.random_bool(self.effect_share) => self.beyond_arithmetic(),
            0..4 if depth < 4 => return self.conditional(depth + 1),
            4 if depth < 3 => return self.repetition(depth + 1),
            5 if !self.callable.funcs.is_empty() => {
                let number = self.rng.random_range(0..self.callable.funcs.len());
                let args: Vec<Value> = self.callable.funcs[number]
                    .params
                    .iter()
                    .map(|_| self.pick(Elem::F64))
                    .collect();
                self.out.invoke(number as u32, Type::F64, &args)
            }
            6..10 => self.apply(&[FEq, FNe, FLt, FLe], Elem::F64),
            10..12 => self.apply(&[And, Or, Xor, Not], Elem::Mask),
            12..15 => {
                let (mask, elem) = (self.pick(Elem::Mask), self.elem());
                let operands = [mask, self.pick(elem), self.pick(elem)];
                self.out.op(Select, &operands)
            }
            15..18 => self.apply(
                &[Add, Sub, Mul, MulHalves, Rem, And, Or, Xor, Not, Eq, Lt, ToFloat],
                Elem::I64,
            ),
            18 => {
                let (op, bits) = (*[Shl, Shr, Sar].choose(self.rng).unwrap(), self.any_bits());
                self.out.with_constant(op, bits, self.rng.random_range(0..64))
            }
            19 => {
                let entries = (0..1 << self.rng.random_range(0..6))
                    .map(|_| number(self.rng).to_bits())
                    .collect();
                let index = self.any_bits();
                self.out.lookup(Elem::F64, entries, index)
            }
            20 => {
                let (real, limit, zero) =
                    (self.pick(Elem::F64), self.out.f64(9e18), self.out.f64(0.0));
                let magnitude = self.out.op(FAbs, &[real]);
                let fits = self.out.op(FLt, &[magnitude, limit]);
                let real = self.out.op(Select, &[fits, real, zero]);
                self.out.op(ToInt, &[real])
            }
            21..25 => self.apply(&[Sqrt, FNeg, FNeg, FAbs, Floor, Ceil, Trunc, Rint], Elem::F64),
            25..29 => self.apply(&[FMin, FMax, FDiv, Fma], Elem::F64),
            _ => self.apply(&[FAdd, FSub, FMul], Elem::F64),
        };
        self.visible.push(value);
    }

    /// An index below `len`, a power of two.
    fn index(&mut self, len: u64) -> Value {
        let bits = if self.rng.random_bool(0.5) { self.any_bits() } else { self.pick(Elem::I64) };
        self.out.with_constant(Op::And, bits, len - 1)
    }

    /// Uses bindings, memory or a service, or has a fault.
    fn beyond_arithmetic(&mut self) -> Value {
        let operand = self.pick(Elem::F64);
        match self.rng.random_range(0..12) {
            0..2 => self.out.binding(Type::F64, NUMBER_SLOT),
            2 => {
                let first = self.index(ARRAY_LEN / 2);
                let array = self.out.binding(Type::ADDR, ARRAY_SLOT);
                (0..self.rng.random_range(2..6)).fold(operand, |others, _| {
                    let offset = self.rng.random_range(0..=5.min(ARRAY_LEN / 2));
                    let index = self.out.with_constant(Op::Add, first, offset);
                    let neighbour = self.out.typed(Op::Read, Type::F64, &[array, index]);
                    self.out.op(Op::FSub, &[neighbour, others])
                })
            }
            3 => {
                let operands = [self.out.binding(Type::ADDR, ARRAY_SLOT), self.index(ARRAY_LEN)];
                self.out.typed(Op::Read, Type::F64, &operands)
            }
            4 => {
                let len = *[2, 16, 32, 64, 128].choose(self.rng).unwrap();
                let entries = (0..len).map(|_| number(self.rng).to_bits()).collect();
                let operands = [self.out.table_address(entries), self.index(len)];
                self.out.typed(Op::Read, Type::F64, &operands)
            }
            5..7 => {
                let cell = self.index(LOCAL_LEN);
                self.out.typed(Op::LoadLocal, Type::F64, &[cell])
            }
            7..9 => {
                let cell = self.index(LOCAL_LEN);
                self.out.op(Op::StoreLocal, &[cell, operand]);
                operand
            }
            9..11 => {
                let args = [operand, self.pick(Elem::F64)];
                *self.out.call_service(SERVICE_SLOT, &args, 2).choose(self.rng).unwrap()
            }
            _ => {
                let is_fine = self.out.with_constant(Op::FNe, operand, 2f64.to_bits());
                self.out.begin_if(is_fine, Hint::Likely);
                self.out.op(Op::Else, &[]);
                self.out.push(
                    Inst::new(Op::Fault, Type::VOID, &[]).with_imm(self.rng.random_range(0..100)),
                );
                self.out.op(Op::End, &[]);
                operand
            }
        }
    }

    /// A few statements in a scope of their own, and values of these elements to leave it with.
    fn block(&mut self, depth: u32, results: &[Elem]) -> Vec<Value> {
        let outer = self.visible.len();
        for _ in 0..(*[0, 1, 3, 8, 25].choose(self.rng).unwrap()).min(self.budget) {
            self.statement(depth);
        }
        let result = |&elem: &Elem| match elem {
            Elem::F64 if self.rng.random_bool(0.2) => self.digest(),
            _ => self.pick(elem),
        };
        let results = results.iter().map(result).collect();
        self.visible.truncate(outer);
        results
    }

    fn merged_elems(&mut self) -> Vec<Elem> {
        (0..*[1, 1, 1, 2, 3, 6, 24].choose(self.rng).unwrap()).map(|_| self.elem()).collect()
    }

    fn conditional(&mut self, depth: u32) {
        let (elems, condition) = (self.merged_elems(), self.pick(Elem::Mask));
        self.out.begin_if(
            condition,
            if self.rng.random_bool(0.25) { Hint::Likely } else { Hint::None },
        );
        let first = self.block(depth, &elems);
        self.out.op(Op::Else, &[]);
        let mut second = self.block(depth, &elems);
        let is_partial = self.rng.random_bool(0.15);
        if is_partial {
            second[0] = self.out.typed(Op::Undef, Type::scalar(elems[0]), &[]);
        }
        self.out.op(Op::End, &[]);
        let mut phis: Vec<Value> =
            first.into_iter().zip(second).map(|(a, b)| self.out.op(Op::Phi, &[a, b])).collect();
        if is_partial {
            let otherwise = self.pick(elems[0]);
            phis[0] = self.out.op(Op::Select, &[condition, phis[0], otherwise]);
        }
        self.visible.extend(phis);
    }

    /// A loop of at most four rounds, which may end sooner at some points.
    fn repetition(&mut self, depth: u32) {
        let elems = self.merged_elems();
        let zero = self.out.f64(0.0);
        let initial: Vec<Value> =
            [zero].into_iter().chain(elems.iter().map(|&elem| self.pick(elem))).collect();
        self.out.push(Inst::new(Op::Loop, Type::VOID, &[]).with_imm(self.rng.random_range(0..2)));
        let carries: Vec<Value> =
            initial.into_iter().map(|value| self.out.op(Op::Carry, &[value])).collect();
        let outer = self.visible.len();
        self.visible.extend(&carries);
        for _ in 0..self.rng.random_range(0..3) {
            self.statement(depth);
        }
        let rounds = f64::from(self.rng.random_range(0..5));
        let mut goes_on = self.out.with_constant(Op::FLt, carries[0], rounds.to_bits());
        if self.rng.random_bool(0.6) {
            let also = self.pick(Elem::Mask);
            goes_on = self.out.op(Op::And, &[goes_on, also]);
        }
        self.out.op(Op::While, &[goes_on]);
        let count = self.out.with_constant(Op::FAdd, carries[0], 1f64.to_bits());
        let next = self.block(depth, &elems);
        if self.rng.random_bool(0.7) {
            // Only carries outlast most loops, and often not the counter.
            self.visible.truncate(outer);
            self.visible.extend(&carries[self.rng.random_range(0..2)..]);
        }
        for (carry, next) in carries.into_iter().zip([count].into_iter().chain(next)) {
            self.out.op(Op::Next, &[carry, next]);
        }
        self.out.op(Op::Repeat, &[]);
    }
}
