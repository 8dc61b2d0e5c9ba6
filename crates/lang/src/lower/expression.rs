//! Operators and calls.

use super::Lowering;
use super::operand::{Known, Operand, combined, common_type, convert};
use crate::Scalar;
use crate::builtin::Builtin;
use crate::syntax::{Binary, ItemId, ItemKind};
use oribi_ir::{Builder, MathFn, Op, Type, Value};

impl Lowering<'_> {
    pub(super) fn negate(&mut self) -> Operand {
        let operand = self.scalar();
        let ty = common_type(&[operand]);
        match operand {
            Operand::Known(Known { int: Some(int), .. }) if ty == Scalar::Int => {
                Operand::Known(Known::whole(ty, int.wrapping_neg()))
            }
            Operand::Known(Known { real, int, .. }) => {
                Operand::Known(Known { ty, real: -real, int: int.and_then(i64::checked_neg) })
            }
            _ if ty == Scalar::Int => {
                self.combine(Binary::Subtract, [Operand::Known(Known::whole(ty, 0)), operand])
            }
            _ => {
                let value = self.value(operand, ty);
                combined(&[operand], self.ssa.op(Op::FNeg, &[value]))
            }
        }
    }

    pub(super) fn binary(&mut self, operator: Binary) -> Operand {
        let (right, left) = (self.scalar(), self.scalar());
        self.combine(operator, [left, right])
    }

    fn combine(&mut self, operator: Binary, operands: [Operand; 2]) -> Operand {
        let is_real = matches!(operator, Binary::Divide | Binary::Power);
        let ty = if is_real { Scalar::Real } else { common_type(&operands) };
        if let [Operand::Known(left), Operand::Known(right)] = operands
            && let Some(known) = fold(operator, ty, left, right)
        {
            return Operand::Known(known);
        }
        let values = operands.map(|operand| self.value(operand, ty));
        let build = if ty == Scalar::Int { on_ints } else { on_reals };
        let value = self.ssa.emit(|b| build(b, operator, values));
        match operator {
            Binary::Add | Binary::Subtract | Binary::Multiply => combined(&operands, value),
            Binary::Divide | Binary::Remainder | Binary::Power => Operand::Value(ty, value),
            _ => Operand::Value(Scalar::Bool, value),
        }
    }

    /// Completes `c ? a : b`. Only now is it known which type `a` must take.
    pub(super) fn choose(&mut self) -> Operand {
        let (mut second_mark, first_mark) = (self.pop_mark(), self.pop_mark());
        let (second, first) = (self.scalar(), self.scalar());
        let are_truths = [first.ty(), second.ty()] == [Scalar::Bool; 2];
        let ty = if are_truths { Scalar::Bool } else { common_type(&[first, second]) };
        let first_value = self.ssa.emit_before(&mut second_mark, |b| first.build(b, ty));
        let (second_value, condition) = (self.value(second, ty), self.take(Scalar::Bool));
        let value =
            self.ssa.choose(condition, (first_mark, first_value), (second_mark, second_value));
        if are_truths { Operand::Value(ty, value) } else { combined(&[first, second], value) }
    }

    pub(super) fn builtin(&mut self, builtin: Builtin, count: usize) -> Operand {
        match builtin {
            Builtin::Len => return self.length(count),
            Builtin::Interp | Builtin::Lookup => return self.look_up(builtin),
            Builtin::Convert(ty) => {
                return match self.scalar() {
                    Operand::Known(known) => Operand::Known(known.to(ty)),
                    operand => Operand::Value(ty, self.value(operand, ty)),
                };
            }
            _ => {}
        }
        let mut operands = [Operand::Known(Known::real(0.0)); 3];
        operands[..count].iter_mut().rev().for_each(|operand| *operand = self.scalar());
        let ty = if builtin.keeps_ints() { common_type(&operands[..count]) } else { Scalar::Real };
        let mut args = [Value(0); 3];
        (0..count).for_each(|index| args[index] = self.value(operands[index], ty));
        let value = self.ssa.emit(|b| builtin.build(b, &args[..count], ty));
        Operand::Value(if self.ssa.type_of(value) == Type::MASK { Scalar::Bool } else { ty }, value)
    }

    /// Calls a function of the source, of the host or of a grid.
    pub(super) fn invoke(&mut self, id: ItemId) -> Operand {
        let callee = self.source.item(id);
        let is_host = callee.kind == ItemKind::Extern;
        // Last to first, as they come off the stack.
        let mut args = Vec::with_capacity(callee.params.len());
        for port in self.source.ports[callee.params.clone()].iter().rev() {
            if port.rank > 0 {
                args.extend(self.array_argument(port).into_iter().rev());
            } else {
                let value = self.take(port.ty);
                args.push(if is_host {
                    self.value(Operand::Value(port.ty, value), Scalar::Real)
                } else {
                    value
                });
            }
        }
        args.reverse();
        let (ty, number) = (self.source.result_type(callee), self.shared.callees[id.index()]);
        let value = self.ssa.emit(|b| {
            if is_host {
                let result = b.call_service(number, &args, 1)[0];
                convert(b, result, Scalar::Real, ty)
            } else {
                b.invoke(number, ty.in_ir(), &args)
            }
        });
        Operand::Value(ty, value)
    }
}

/// Only where every target and math mode would give the same bits.
fn fold(operator: Binary, ty: Scalar, left: Known, right: Known) -> Option<Known> {
    let (ints, a, b) = (left.int.zip(right.int), left.real, right.real);
    let (real, int) = match operator {
        Binary::Add => (a + b, ints.map(|(i, j)| i.overflowing_add(j))),
        Binary::Subtract => (a - b, ints.map(|(i, j)| i.overflowing_sub(j))),
        Binary::Multiply => (a * b, ints.map(|(i, j)| i.overflowing_mul(j))),
        Binary::Divide => (a / b, None),
        Binary::Remainder => {
            (a % b, ints.map(|(i, j)| i.checked_rem(j).map_or((0, true), |r| (r, false))))
        }
        Binary::Power => {
            let (base, exponent) = ints.filter(|(_, exponent)| (0..=12).contains(exponent))?;
            let power =
                base.checked_pow(exponent as u32).filter(|power| power.unsigned_abs() < 1 << 53)?;
            return (base != 0).then(|| Known::real(power as f64));
        }
        _ => return None,
    };
    Some(match int {
        Some((int, _)) if ty == Scalar::Int => Known::whole(ty, int),
        Some((int, false)) => Known { ty, real, int: Some(int) },
        _ => Known::real(real),
    })
}

fn on_reals(code: &mut Builder, operator: Binary, [a, b]: [Value; 2]) -> Value {
    let (op, operands) = match operator {
        Binary::Remainder => return code.math(MathFn::Fmod, &[a, b]),
        Binary::Power => return code.math(MathFn::Pow, &[a, b]),
        Binary::Add => (Op::FAdd, [a, b]),
        Binary::Subtract => (Op::FSub, [a, b]),
        Binary::Multiply => (Op::FMul, [a, b]),
        Binary::Divide => (Op::FDiv, [a, b]),
        Binary::Less => (Op::FLt, [a, b]),
        Binary::LessEqual => (Op::FLe, [a, b]),
        Binary::Greater => (Op::FLt, [b, a]),
        Binary::GreaterEqual => (Op::FLe, [b, a]),
        Binary::Equal => (Op::FEq, [a, b]),
        Binary::NotEqual => (Op::FNe, [a, b]),
    };
    code.op(op, &operands)
}

fn on_ints(code: &mut Builder, operator: Binary, [a, b]: [Value; 2]) -> Value {
    let value = match operator {
        Binary::Add => code.op(Op::Add, &[a, b]),
        Binary::Subtract => code.op(Op::Sub, &[a, b]),
        Binary::Multiply => code.op(Op::Mul, &[a, b]),
        Binary::Remainder => code.op(Op::Rem, &[a, b]),
        Binary::Less | Binary::GreaterEqual => code.op(Op::Lt, &[a, b]),
        Binary::Greater | Binary::LessEqual => code.op(Op::Lt, &[b, a]),
        Binary::Equal | Binary::NotEqual => code.op(Op::Eq, &[a, b]),
        Binary::Divide | Binary::Power => unreachable!("these work on reals"),
    };
    let is_opposite =
        matches!(operator, Binary::GreaterEqual | Binary::LessEqual | Binary::NotEqual);
    if is_opposite { code.op(Op::Not, &[value]) } else { value }
}
