//! The range of each value, and so its format.

use super::Word;
use oribi_ir::{Func, Inst, MathFn, Op, Type, Value};

/// Ranges beyond this, or below its reciprocal, would need scales that no double holds.
const MAX_MAGNITUDE: f64 = 1e120;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// The smallest that holds all the finite values, if there are any.
    pub fn around(values: impl IntoIterator<Item = f64>) -> Option<Interval> {
        let points = values.into_iter().filter(|value| value.is_finite());
        points.map(|value| Interval { low: value, high: value }).reduce(Interval::joined)
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    /// The least e for which all values lie within ±2^e.
    pub(super) fn exponent(self) -> i32 {
        self.magnitude().max(1.0 / MAX_MAGNITUDE).log2().floor() as i32 + 1
    }

    fn joined(self, other: Interval) -> Interval {
        Interval { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub(super) fn widened(self, by: f64) -> Interval {
        Interval { low: self.low - by, high: self.high + by }
    }

    /// The range of a function that is monotone in each argument.
    fn combined(self, other: Interval, function: fn(f64, f64) -> f64) -> Option<Interval> {
        let ends = |a| [function(a, other.low), function(a, other.high)];
        Interval::around([ends(self.low), ends(self.high)].concat())
    }
}

#[derive(Clone, Copy, Default)]
pub struct Fact {
    /// Holds what is computed, roundings included, at every point that passes the checks.
    pub range: Option<Interval>,
    /// The range before the check narrowed it.
    pub unchecked: Option<Interval>,
    /// Whether the operation runs on integers.
    pub is_fixed: bool,
    /// Whether an operation on integers uses it.
    pub is_wanted: bool,
    pub is_checked: bool,
}

pub struct Plan {
    facts: Vec<Fact>,
    pub word: Word,
}

impl Plan {
    pub fn new(func: &Func, assumed: &[Option<Interval>], word: Word) -> Plan {
        let mut plan = Plan { facts: Vec::new(), word };
        for (value, inst) in func.iter() {
            let is_usable = |range: &Interval| range.magnitude() < MAX_MAGNITUDE;
            let assumed = assumed[value.index()].filter(is_usable);
            let operands: Option<Vec<Interval>> =
                reals(func, &inst).map(|operand| plan.fact(operand).range).collect();
            let computed = operands.and_then(|operands| plan.result_range(func, &inst, &operands));
            let fact = match (inst.as_f64(), computed.filter(is_usable)) {
                (Some(constant), _) => Fact {
                    range: Interval::around([constant]).filter(is_usable),
                    ..Fact::default()
                },
                (None, Some(range)) => {
                    // A check pays if it frees two bits.
                    let narrower = assumed.filter(|it| it.exponent() + 2 <= range.exponent());
                    let limit = narrower.map(|it| 2f64.powi(it.exponent()) * (1.0 - 1e-3));
                    Fact {
                        range: Some(limit.map_or(range, |high| Interval { low: -high, high })),
                        unchecked: Some(range),
                        is_fixed: true,
                        is_wanted: false,
                        is_checked: limit.is_some(),
                    }
                }
                (None, None) => {
                    let range = assumed.or_else(|| range_of_function(&inst));
                    Fact { range, is_checked: true, ..Fact::default() }
                }
            };
            if fact.is_fixed {
                reals(func, &inst).for_each(|operand| plan.facts[operand.index()].is_wanted = true);
            }
            plan.facts.push(fact);
        }
        plan
    }

    pub fn fact(&self, value: Value) -> Fact {
        self.facts[value.index()]
    }

    /// The bits after the point of a value that has a range.
    pub fn fraction(&self, value: Value) -> i32 {
        self.fraction_for(self.fact(value).range.expect("the value has a format"))
    }

    pub fn fraction_for(&self, range: Interval) -> i32 {
        self.word.precision() - range.exponent()
    }

    /// Nothing if the operation has no form on integers.
    fn result_range(&self, func: &Func, inst: &Inst, operands: &[Interval]) -> Option<Interval> {
        let range = match (inst.op, operands) {
            (Op::FAdd, &[a, b]) => a.combined(b, |a, b| a + b)?,
            (Op::FSub, &[a, b]) => a.combined(b, |a, b| a - b)?,
            (Op::FMin, &[a, b]) => a.combined(b, f64::min)?,
            (Op::FMax, &[a, b]) => a.combined(b, f64::max)?,
            (Op::FNeg, &[a]) => Interval { low: -a.high, high: -a.low },
            (Op::FAbs, &[a]) => Interval { low: 0.0, high: a.magnitude() },
            (Op::Select | Op::Phi, &[a, b]) => a.joined(b),
            (Op::FMul, &[a, b]) => a.combined(b, |a, b| a * b)?,
            (Op::FDiv, &[a, b]) if divisor(func, inst).is_some() => a.combined(b, |a, b| a / b)?,
            _ => return None,
        };
        // Factors keep half of their bits each. All else loses a few units of its widest operand.
        let widest = operands.iter().fold(range, |all, &each| all.joined(each));
        let rounding = match inst.op {
            Op::FMul | Op::FDiv => 2f64.powi(range.exponent() + 3 - self.word.precision() / 2),
            _ => 2f64.powi(widest.exponent() + 2 - self.word.precision()),
        };
        Some(range.widened(rounding))
    }
}

/// The operands that are doubles.
fn reals<'a>(func: &'a Func, inst: &'a Inst) -> impl Iterator<Item = Value> + 'a {
    inst.operands().iter().copied().filter(|&operand| func[operand].ty == Type::F64)
}

/// The divisor of a division, if it is a constant with a usable reciprocal.
pub fn divisor(func: &Func, inst: &Inst) -> Option<f64> {
    func[inst.args[1]].as_f64().filter(|k| (1.0 / MAX_MAGNITUDE..MAX_MAGNITUDE).contains(&k.abs()))
}

/// It is checked like any other, which also catches a NaN.
fn range_of_function(inst: &Inst) -> Option<Interval> {
    let high = match inst.math_fn()? {
        MathFn::Sin | MathFn::Cos | MathFn::Tanh | MathFn::Erf => 1.0,
        MathFn::Asin | MathFn::Acos | MathFn::Atan | MathFn::Atan2 => 3.15,
        _ => return None,
    };
    Some(Interval { low: -high, high })
}
