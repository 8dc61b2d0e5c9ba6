//! Writes a function on integers, as its plan says.

use super::Word;
use super::ranges::{Interval, Plan, divisor};
use oribi_ir::{Builder, Func, Inst, Op, Type, Value};

/// An integer that stands for itself times 2^-fraction.
#[derive(Clone, Copy)]
struct Fixed {
    bits: Value,
    fraction: i32,
}

struct Converter<'a> {
    out: &'a mut Builder,
    func: &'a Func,
    plan: &'a Plan,
    /// By old value. A conversion back to a double is written at each use, and numbered away later.
    plain: Vec<Value>,
    fixed: Vec<Option<Fixed>>,
    /// Whether the point has passed all checks so far.
    within: Value,
}

/// Gives the outputs, and the mask of the points for which they hold.
pub fn convert(out: &mut Builder, func: &Func, plan: &Plan) -> (Vec<Value>, Value) {
    let (within, len) = (out.mask(true), func.insts.len());
    let (plain, fixed) = (vec![within; len], vec![None; len]);
    let mut it = Converter { out, func, plan, plain, fixed, within };
    let rings = func.marker_rings();
    // For each open conditional: `within` before it, and what its first arm gave.
    let mut open: Vec<(Value, Vec<Value>)> = Vec::new();
    let mut outputs = Vec::new();
    for (here, inst) in func.iter() {
        match inst.op {
            Op::Output => outputs.push(it.plain(inst.args[0])),
            Op::Const | Op::Phi => {}
            Op::Else => {
                let first = it.arm_results(rings[here.index()], 0);
                let region = open.last_mut().expect("regions are well nested");
                (it.within, region.1) = (region.0, first);
                it.out.push(inst);
            }
            Op::End => it.close(here, &open.pop().expect("regions are well nested").1),
            _ if plan.fact(here).is_fixed => {
                let result = it.on_integers(here, inst);
                it.define_fixed(here, result);
            }
            op => {
                open.extend((op == Op::If).then_some((it.within, Vec::new())));
                let inst = inst.map_operands(|operand| it.plain(operand));
                let inst = it.out.adopt(func, inst);
                let result = it.out.push(inst);
                it.define_plain(here, result);
            }
        }
    }
    (outputs, it.within)
}

impl Converter<'_> {
    /// What the arm on `side` hands to each phi after `end`, and then `within`.
    fn arm_results(&mut self, end: Value, side: usize) -> Vec<Value> {
        let (func, plan) = (self.func, self.plan);
        let result = |(phi, inst): (Value, Inst)| match plan.fact(phi).unchecked {
            Some(range) => self.integer(inst.args[side], plan.fraction_for(range)),
            None => self.plain(inst.args[side]),
        };
        let mut results: Vec<Value> = func.merges_after(end).map(result).collect();
        results.push(self.within);
        results
    }

    fn close(&mut self, end: Value, first: &[Value]) {
        let second = self.arm_results(end, 1);
        let mut merged = crate::splice::merge(self.out, first, &second);
        self.within = merged.pop().expect("it comes last");
        for ((phi, _), bits) in self.func.merges_after(end).zip(merged) {
            match self.plan.fact(phi).unchecked.map(|range| self.plan.fraction_for(range)) {
                Some(fraction) => self.define_fixed(phi, Fixed { bits, fraction }),
                None => self.define_plain(phi, bits),
            }
        }
    }

    fn on_integers(&mut self, here: Value, inst: Inst) -> Fixed {
        let [a, b, c] = inst.args;
        if matches!(inst.op, Op::FMul | Op::FDiv) {
            let a = self.factor(a);
            let b = match divisor(self.func, &inst).filter(|_| inst.op == Op::FDiv) {
                Some(k) => self.constant_factor(k.recip()),
                None => self.factor(b),
            };
            let bits = self.out.op(Op::Mul, &[a.bits, b.bits]);
            return Fixed { bits, fraction: a.fraction + b.fraction };
        }
        let reals = &inst.operands()[usize::from(inst.op == Op::Select)..];
        let own = self.plan.fact(here).unchecked.expect("it runs on integers");
        let fractions = reals.iter().map(|&operand| self.plan.fraction(operand));
        let fraction = fractions.fold(self.plan.fraction_for(own), i32::min);
        let (op, args) = match inst.op {
            Op::Select => (
                Op::Select,
                vec![self.plain(a), self.integer(b, fraction), self.integer(c, fraction)],
            ),
            Op::FNeg | Op::FAbs => {
                let (x, zero) = (self.integer(a, fraction), self.whole(0));
                match inst.op {
                    Op::FNeg => (Op::Sub, vec![zero, x]),
                    _ => {
                        let is_negative = self.out.op(Op::Lt, &[x, zero]);
                        (Op::Select, vec![is_negative, self.out.op(Op::Sub, &[zero, x]), x])
                    }
                }
            }
            op => {
                let (x, y) = (self.integer(a, fraction), self.integer(b, fraction));
                match op {
                    Op::FAdd => (Op::Add, vec![x, y]),
                    Op::FSub => (Op::Sub, vec![x, y]),
                    Op::FMin => (Op::Select, vec![self.out.op(Op::Lt, &[x, y]), x, y]),
                    _ => (Op::Select, vec![self.out.op(Op::Lt, &[x, y]), y, x]),
                }
            }
        };
        Fixed { bits: self.out.op(op, &args), fraction }
    }

    /// An operand with half of its bits, so that a product fits the word.
    fn factor(&mut self, value: Value) -> Fixed {
        let fraction = self.plan.fraction(value) - self.plan.word.precision() / 2;
        Fixed { bits: self.integer(value, fraction), fraction }
    }

    fn constant_factor(&mut self, k: f64) -> Fixed {
        let range = Interval { low: k, high: k };
        let fraction = self.plan.fraction_for(range) - self.plan.word.precision() / 2;
        Fixed { bits: self.quantised(k, fraction), fraction }
    }

    fn define_fixed(&mut self, value: Value, result: Fixed) {
        let fact = self.plan.fact(value);
        if let Some(range) = fact.range.filter(|_| fact.is_checked) {
            let limit = (range.high * 2f64.powi(result.fraction))
                .min(2f64.powi(self.plan.word.precision()));
            let [low, high] = [-limit, limit].map(|end| self.whole(end as i64));
            self.check(Op::Lt, [low, result.bits, high]);
        }
        self.fixed[value.index()] = Some(result);
    }

    fn define_plain(&mut self, value: Value, result: Value) {
        self.plain[value.index()] = result;
        let fact = self.plan.fact(value);
        let Some(range) = fact.range.filter(|_| fact.is_wanted) else { return };
        let [low, high] = [range.low, range.high].map(|end| self.out.f64(end));
        let inside = self.check(Op::FLe, [low, result, high]);
        // A scalar call must not raise on a point outside.
        let safe = self.out.op(Op::Select, &[inside, result, low]);
        let fraction = self.plan.fraction(value);
        let scale = self.out.f64(2f64.powi(fraction));
        let scaled = self.out.op(Op::FMul, &[safe, scale]);
        let bits = self.out.op(Op::ToInt, &[scaled]);
        self.fixed[value.index()] = Some(Fixed { bits: self.other_width(bits), fraction });
    }

    fn check(&mut self, less: Op, [low, value, high]: [Value; 3]) -> Value {
        let sides = [self.out.op(less, &[low, value]), self.out.op(less, &[value, high])];
        let inside = self.out.op(Op::And, &sides);
        self.within = self.out.op(Op::And, &[self.within, inside]);
        inside
    }

    /// An old value in its old type.
    fn plain(&mut self, value: Value) -> Value {
        if self.func[value].op == Op::Const {
            return self.out.push(self.func[value]);
        }
        let Some(fixed) = self.fixed[value.index()].filter(|_| self.plan.fact(value).is_fixed)
        else {
            return self.plain[value.index()];
        };
        let wide = self.other_width(fixed.bits);
        let (whole, scale) =
            (self.out.op(Op::ToFloat, &[wide]), self.out.f64(2f64.powi(-fixed.fraction)));
        self.out.op(Op::FMul, &[whole, scale])
    }

    /// An old value as an integer with so many bits after the point, rounded to the nearest.
    fn integer(&mut self, value: Value, fraction: i32) -> Value {
        if let Some(constant) = self.func[value].as_f64() {
            return self.quantised(constant, fraction);
        }
        let Fixed { bits, fraction: had } = self.fixed[value.index()].expect("the plan wants it");
        match had - fraction {
            0 => bits,
            by if by.abs() > self.plan.word.precision() => self.whole(0),
            by @ ..0 => self.out.with_constant(Op::Shl, bits, by.unsigned_abs().into()),
            by => {
                let rounded = self.out.with_constant(Op::Add, bits, 1 << (by - 1));
                self.out.with_constant(Op::Sar, rounded, by as u64)
            }
        }
    }

    fn quantised(&mut self, constant: f64, fraction: i32) -> Value {
        self.whole((constant * 2f64.powi(fraction)).round() as i64)
    }

    fn whole(&mut self, number: i64) -> Value {
        self.out.constant(self.plan.word.ty(), number as u64)
    }

    /// Between the word and the 64 bits that a double converts to.
    fn other_width(&mut self, bits: Value) -> Value {
        debug_assert!([Type::I32, Type::I64].contains(&self.out[bits].ty));
        if self.plan.word == Word::Bits32 { self.out.op(Op::Convert, &[bits]) } else { bits }
    }
}
