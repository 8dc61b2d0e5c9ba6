//! The function under construction. Whatever is constant is computed here, and leaves no code.

use oribi_ir::{Builder, Elem, Func, Inst, MathFn, Op, Signature, Type, Value, eval};

/// One scalar: a float, an integer or a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Const(Elem, u64),
    /// No point that matters looks at it.
    Any(Elem),
    Of(Value),
    /// The opposite of a mask.
    Not(Value),
    /// In the description of a loop's state: it differs from round to round.
    Varying,
}

pub const TRUE: Term = Term::Const(Elem::Mask, 1);
pub const FALSE: Term = Term::Const(Elem::Mask, 0);

impl Term {
    pub fn float(value: f64) -> Term {
        Term::Const(Elem::F64, value.to_bits())
    }

    pub fn integer(value: i64) -> Term {
        Term::Const(Elem::I64, value as u64)
    }

    pub fn bits(self) -> Option<u64> {
        if let Term::Const(_, bits) = self { Some(bits) } else { None }
    }

    pub fn as_integer(self) -> Option<i64> {
        self.bits().map(|bits| bits as i64)
    }

    pub fn as_float(self) -> Option<f64> {
        self.bits().map(f64::from_bits)
    }
}

impl std::ops::Not for Term {
    type Output = Term;

    fn not(self) -> Term {
        match self {
            Term::Const(elem, bits) => Term::Const(elem, bits ^ 1),
            Term::Of(value) => Term::Not(value),
            Term::Not(value) => Term::Of(value),
            Term::Any(_) | Term::Varying => self,
        }
    }
}

/// Constants and negations are written down when they are used, even among phis or after the arm that
/// they belong to. [`Code::finish`] moves them to where they are valid.
pub struct Code {
    pub b: Builder,
}

impl Code {
    pub fn elem(&self, term: Term) -> Elem {
        match term {
            Term::Const(elem, _) | Term::Any(elem) => elem,
            Term::Of(value) | Term::Not(value) => self.b[value].ty.elem,
            Term::Varying => unreachable!("a description is not a value"),
        }
    }

    pub fn value(&mut self, term: Term) -> Value {
        let ty = Type::scalar(self.elem(term));
        match term {
            Term::Of(value) => value,
            Term::Not(value) => self.b.op(Op::Not, &[value]),
            Term::Any(Elem::F64) => self.b.typed(Op::Undef, ty, &[]),
            _ => self.b.constant(ty, term.bits().unwrap_or(0)),
        }
    }

    /// An instruction as it is.
    pub fn emit<const N: usize>(&mut self, op: Op, operands: [Term; N]) -> Term {
        let operands = operands.map(|term| self.value(term));
        Term::Of(self.b.op(op, &operands))
    }

    /// A lanewise operation.
    pub fn op<const N: usize>(&mut self, op: Op, operands: [Term; N]) -> Term {
        let [Some(a), Some(b), Some(c)] =
            [0, 1, 2].map(|i| operands.get(i).map_or(Some(0), |term| term.bits()))
        else {
            return self.emit(op, operands);
        };
        let elem = self.elem(operands[0]);
        let result = match (op.signature(), op) {
            (Signature::FloatTest | Signature::IntTest, _) => Elem::Mask,
            (_, Op::ToInt | Op::ToFloat) => elem.converted_by(op),
            _ => elem,
        };
        Term::Const(result, eval::lane(op, elem, [a, b, c]))
    }

    /// Only the optimiser folds an inexact function, since only it knows whose bits are wanted.
    pub fn math(&mut self, function: MathFn, args: &[Term]) -> Term {
        if function == MathFn::Fmod
            && let (Some(a), Some(b)) = (args[0].as_float(), args[1].as_float())
        {
            return Term::float(a % b);
        }
        let args: Vec<_> = args.iter().map(|&term| self.value(term)).collect();
        Term::Of(self.b.math(function, &args))
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        match (a, b) {
            (FALSE, _) | (_, FALSE) => FALSE,
            (TRUE, other) | (other, TRUE) => other,
            _ if a == b => a,
            _ if a == !b => FALSE,
            (Term::Not(_), Term::Not(_)) => !self.emit(Op::Or, [!a, !b]),
            _ => self.emit(Op::And, [a, b]),
        }
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        !self.and(!a, !b)
    }

    pub fn select(&mut self, condition: Term, a: Term, b: Term) -> Term {
        match (condition, a, b) {
            (_, Term::Any(_), _) | (FALSE, ..) => b,
            (_, _, Term::Any(_)) | (TRUE, ..) => a,
            _ if a == b => a,
            (_, TRUE, _) => self.or(condition, b),
            (_, FALSE, _) => self.and(!condition, b),
            (_, _, TRUE) => self.or(!condition, a),
            (_, _, FALSE) => self.and(condition, a),
            (Term::Not(_), ..) => self.emit(Op::Select, [!condition, b, a]),
            _ => self.emit(Op::Select, [condition, a, b]),
        }
    }

    /// `terms[position]`, or anything if there is none.
    pub fn pick(&mut self, terms: &[Term], position: Term) -> Term {
        let mut wanted =
            (0..).zip(terms.iter().copied()).filter(|(_, t)| !matches!(t, Term::Any(_)));
        let Some((_, first)) = wanted.next() else { return terms[0] };
        if wanted.clone().all(|(_, term)| term == first) {
            return first;
        }
        if first.bits().is_none() || wanted.clone().any(|(_, term)| term.bits().is_none()) {
            return wanted.fold(first, |others, (index, term)| {
                let is_named = self.op(Op::Eq, [position, Term::integer(index)]);
                self.select(is_named, term, others)
            });
        }
        let mut entries: Vec<_> = terms.iter().map(|term| term.bits().unwrap_or(0)).collect();
        entries.resize(terms.len().next_power_of_two(), 0);
        let position = self.op(Op::And, [position, Term::integer(entries.len() as i64 - 1)]);
        let operands = [self.b.table_address(entries.into()), self.value(position)];
        let elem = self.elem(first);
        let ty = if elem == Elem::F64 { Type::F64 } else { Type::I64 };
        let entry = Term::Of(self.b.typed(Op::Read, ty, &operands));
        if elem == Elem::Mask { self.op(Op::Eq, [entry, Term::integer(1)]) } else { entry }
    }

    /// Forgets all but the first `length` instructions.
    pub fn truncate(&mut self, length: usize) {
        let mut func = std::mem::take(&mut self.b).finish(&[]);
        func.insts.truncate(length);
        self.b = func.into();
    }

    pub fn finish(mut self, outputs: &[Term]) -> Func {
        let outputs: Vec<_> = outputs.iter().map(|&term| self.value(term)).collect();
        let mut func = self.b.finish(&outputs);
        let insts = std::mem::take(&mut func.insts);
        let mut b = Builder::from(func);
        let is_constant = |inst: &Inst| matches!(inst.op, Op::Const | Op::Undef);

        let mut renamed = vec![Value::default(); insts.len()];
        let mut constants = rustc_hash::FxHashMap::default();
        let mut is_negated = vec![false; insts.len()];
        for (here, inst) in insts.iter().enumerate() {
            if is_constant(inst) {
                renamed[here] = *constants.entry(*inst).or_insert_with(|| b.push(*inst));
            } else if inst.op == Op::Not {
                is_negated[inst.args[0].index()] = true;
            }
        }
        // A negation follows its mask, or the phis or carries among which that stands.
        let (mut negations, mut waiting) = (vec![Value::default(); insts.len()], Vec::new());
        for (here, inst) in insts.iter().enumerate() {
            if is_constant(inst) || inst.op == Op::Not {
                continue;
            }
            if !matches!(inst.op, Op::Phi | Op::Carry) {
                for mask in waiting.drain(..) {
                    negations[mask] = b.op(Op::Not, &[renamed[mask]]);
                }
            }
            renamed[here] = b.push(inst.map_operands(|operand| match insts[operand.index()] {
                Inst { op: Op::Not, args: [mask, ..], .. } => negations[mask.index()],
                _ => renamed[operand.index()],
            }));
            if is_negated[here] {
                waiting.push(here);
            }
        }
        b.finish(&[])
    }
}
