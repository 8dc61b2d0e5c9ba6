//! Replaces each mathematical function by its body from `oribi-math`, or by a call of the C library.

use crate::Settings;
use crate::rewrite::{contains, rewrite};
use crate::scopes::Scopes;
use oribi_ir::{Builder, Callee, Func, MathFn, Op, Type, Value};
use rustc_hash::FxHashMap;

pub fn lower_math(func: Func, settings: &Settings) -> Func {
    if !contains(&func, |op| matches!(op, Op::Math1 | Op::Math2 | Op::Rem)) {
        return func;
    }
    let partners = partners(&func);
    let mut computed_early = FxHashMap::default();
    let mut renamed = Vec::new();
    rewrite(func, |out, old, inst| {
        let args = inst.operands();
        let Some(function) = inst.math_fn() else {
            return if inst.op == Op::Rem {
                remainder(out, args[0], args[1])
            } else {
                out.push(inst)
            };
        };
        let Some(accuracy) = settings.accuracy(function, inst.ty) else {
            return call_library(out, function, args);
        };
        if let Some(value) = computed_early.remove(&old) {
            return value;
        }
        if let Some(&partner) = partners.get(&old) {
            let [sine, cosine] = splice(out, oribi_math::sin_cos(accuracy), args, &mut renamed);
            let (own, other) =
                if function == MathFn::Sin { (sine, cosine) } else { (cosine, sine) };
            computed_early.insert(partner, other);
            return own;
        }
        let exponent = (function == MathFn::Pow).then(|| out[args[1]].as_float()).flatten();
        let special = exponent
            .and_then(|y| oribi_math::pow_with_exponent(y, settings.asked_accuracy(inst.ty)));
        let body = special.as_ref().unwrap_or_else(|| oribi_math::body(function, accuracy));
        let [result] = splice(out, body, args, &mut renamed);
        result
    })
}

/// Floats go through the library's function on doubles.
fn call_library(out: &mut Builder, function: MathFn, args: &[Value]) -> Value {
    let is_single = out[args[0]].ty == Type::F32;
    let convert =
        |out: &mut Builder, value| if is_single { out.op(Op::Convert, &[value]) } else { value };
    let args: Vec<Value> = args.iter().map(|&arg| convert(out, arg)).collect();
    let result = out.call(Callee::Library(function), Type::F64, &args);
    convert(out, result)
}

/// `a % b` by way of floats, since no vector instruction divides integers. It works on -|a| and -|b|,
/// which cannot overflow. Each round takes off a quotient that is too small by at most 2^-49 of
/// itself and one, so two rounds leave less than two divisors.
fn remainder(out: &mut Builder, a: Value, b: Value) -> Value {
    let [zero, one] = [0, 1].map(|bits| out.constant(Type::I64, bits));
    let negate_unless_negative = |out: &mut Builder, value: Value, sign_of: Value| {
        let (is_negative, negated) =
            (out.op(Op::Lt, &[sign_of, zero]), out.op(Op::Sub, &[zero, value]));
        out.op(Op::Select, &[is_negative, value, negated])
    };
    let is_zero = out.op(Op::Eq, &[b, zero]);
    let b = out.op(Op::Select, &[is_zero, one, b]);
    let (mut rest, divisor) =
        (negate_unless_negative(out, a, a), negate_unless_negative(out, b, b));
    let (almost_one, real_divisor) =
        (out.f64(1.0 - 4.0 * f64::EPSILON), out.op(Op::ToFloat, &[divisor]));
    let reciprocal = out.op(Op::FDiv, &[almost_one, real_divisor]);
    for _ in 0..2 {
        let real_rest = out.op(Op::ToFloat, &[rest]);
        let quotient = out.op(Op::FMul, &[real_rest, reciprocal]);
        let quotient = out.op(Op::ToInt, &[quotient]);
        let taken = out.op(Op::Mul, &[quotient, divisor]);
        rest = out.op(Op::Sub, &[rest, taken]);
    }
    let (is_done, reduced) = (out.op(Op::Lt, &[divisor, rest]), out.op(Op::Sub, &[rest, divisor]));
    let rest = out.op(Op::Select, &[is_done, rest, reduced]);
    negate_unless_negative(out, rest, a)
}

/// For a sine or cosine, the later cosine or sine of the same argument that can see it.
fn partners(func: &Func) -> FxHashMap<Value, Value> {
    let mut partners = FxHashMap::default();
    let mut unpaired = FxHashMap::default();
    let mut scopes = Scopes::new();
    for (here, inst) in func.iter() {
        scopes.pass_hiding_loops(inst.op);
        let Some(function @ (MathFn::Sin | MathFn::Cos)) = inst.math_fn() else { continue };
        let is_sine = function == MathFn::Sin;
        match unpaired.remove(&(inst.args[0], !is_sine)) {
            Some((earlier, scope)) if scopes.sees(scope) => drop(partners.insert(earlier, here)),
            _ => drop(unpaired.insert((inst.args[0], is_sine), (here, scopes.current()))),
        }
    }
    partners
}

/// Appends a copy of `body` and gives its results. `renamed` is only working space.
fn splice<const N: usize>(
    out: &mut Builder,
    body: &Func,
    args: &[Value],
    renamed: &mut Vec<Value>,
) -> [Value; N] {
    let (work, outputs) = body.insts.split_at(body.insts.len() - N);
    renamed.clear();
    for inst in work {
        let new = if inst.op == Op::Param {
            args[inst.imm() as usize]
        } else {
            let inst = out.adopt(body, inst.map_operands(|operand| renamed[operand.index()]));
            out.push(inst)
        };
        renamed.push(new);
    }
    std::array::from_fn(|i| renamed[outputs[i].args[0].index()])
}
