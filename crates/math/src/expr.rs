//! Formulas that write themselves as IR. Equal instructions are shared, and unused ones dropped.

use crate::width::Width;
use oribi_ir::{Builder, Func, Hint, Inst, Op, Type, Value};
use std::cell::RefCell;
use std::ops;

pub const INF: f64 = f64::INFINITY;

/// The function of `P` numbers that `formula` describes.
pub fn function<const P: usize, const N: usize>(
    width: Width,
    formula: impl for<'a> FnOnce([Expr<'a>; P]) -> [Expr<'a>; N],
) -> Func {
    let draft = Draft { builder: Builder::new(vec![width.float(); P]), visible: Vec::new() };
    let draft = RefCell::new(draft);
    let params = std::array::from_fn(|index| {
        let value = draft.borrow_mut().builder.param(index);
        Expr { draft: &draft, value, width }
    });
    let outputs = formula(params).map(|output| output.value);
    without_unused(draft.into_inner().builder.finish(&outputs))
}

fn without_unused(mut func: Func) -> Func {
    let mut used = vec![false; func.insts.len()];
    for (value, inst) in func.iter().rev() {
        used[value.index()] |= inst.ty == Type::VOID;
        if used[value.index()] {
            inst.operands().iter().for_each(|operand| used[operand.index()] = true);
        }
    }
    let mut renamed = Vec::with_capacity(used.len());
    let mut kept = Vec::with_capacity(used.len());
    for (inst, used) in func.insts.iter().zip(used) {
        renamed.push(Value(kept.len() as u32));
        if used {
            kept.push(inst.map_operands(|operand| renamed[operand.index()]));
        }
    }
    func.insts = kept;
    func
}

struct Draft {
    builder: Builder,
    /// The pure instructions in scope.
    visible: Vec<(Inst, Value)>,
}

/// A number, an integer or a mask of the function being written.
#[derive(Clone, Copy)]
pub struct Expr<'a> {
    draft: &'a RefCell<Draft>,
    value: Value,
    /// For a mask, that of what was compared. Constants beside the expression take it.
    pub width: Width,
}

/// An expression, a number, or bits that take the type of the expression beside them.
pub trait Operand<'a>: Copy {
    fn beside(self, other: Expr<'a>) -> Expr<'a>;
}

impl<'a> Operand<'a> for Expr<'a> {
    fn beside(self, _: Expr<'a>) -> Expr<'a> {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Expr<'a>) -> Expr<'a> {
        other.shared(Inst::constant(other.width.float(), other.width.encode(self)))
    }
}

impl<'a> Operand<'a> for u64 {
    fn beside(self, other: Expr<'a>) -> Expr<'a> {
        other.shared(Inst::constant(other.ty(), self))
    }
}

macro_rules! unary {
    ($($name:ident $op:ident),*) => {$(
        pub fn $name(self) -> Self {
            self.shared(Inst::new(Op::$op, self.ty(), &[self.value]))
        }
    )*};
}

macro_rules! binary {
    ($($name:ident $op:ident),*) => {$(
        pub fn $name(self, other: impl Operand<'a>) -> Self {
            self.binary(Op::$op, other.beside(self))
        }
    )*};
}

impl<'a> Expr<'a> {
    unary!(abs FAbs, sqrt Sqrt, floor Floor, trunc Trunc, rint Rint);
    unary!(exponent Exponent, mantissa Mantissa);
    binary!(min FMin, max FMax, scale Scale, equals FEq, differs FNe, lt FLt, le FLe);
    binary!(int_add Add, int_lt Lt, sar Sar);

    pub fn gt(self, other: impl Operand<'a>) -> Self {
        other.beside(self).lt(self)
    }

    pub fn is_nan(self) -> Self {
        self.differs(self)
    }

    pub fn constant(self, value: f64) -> Self {
        value.beside(self)
    }

    pub fn integer(self, value: u64) -> Self {
        self.shared(Inst::constant(self.width.integer(), value))
    }

    pub fn fma(self, factor: impl Operand<'a>, addend: impl Operand<'a>) -> Self {
        let operands = [self.value, factor.beside(self).value, addend.beside(self).value];
        self.shared(Inst::new(Op::Fma, self.ty(), &operands))
    }

    /// `yes` where this mask holds. Both are computed, so neither may raise an unwanted flag.
    pub fn select(self, yes: impl Operand<'a>, no: impl Operand<'a>) -> Self {
        let (yes, no) = (yes.beside(self), no.beside(self));
        yes.shared(Inst::new(Op::Select, yes.ty(), &[self.value, yes.value, no.value]))
    }

    pub fn bits(self) -> Self {
        self.shared(Inst::new(Op::Bitcast, self.width.integer(), &[self.value]))
    }

    pub fn float(self) -> Self {
        self.shared(Inst::new(Op::Bitcast, self.width.float(), &[self.value]))
    }

    /// The number with this integer's value.
    pub fn to_float(self) -> Self {
        self.shared(Inst::new(Op::ToFloat, self.width.float(), &[self.value]))
    }

    /// This number in `width`, rounded if need be.
    pub fn to(self, width: Width) -> Self {
        if self.width == width {
            return self;
        }
        Expr { width, ..self.shared(Inst::new(Op::Convert, width.float(), &[self.value])) }
    }

    /// A zero with the sign of this number.
    pub fn sign_bit(self) -> Self {
        self & self.width.sign()
    }

    /// The number in `table` at this integer, modulo the table's length.
    pub fn lookup(self, table: &'static [u64]) -> Self {
        let number = self.draft.borrow_mut().builder.table(table.into());
        self.shared(Inst::new(Op::Lookup, self.width.float(), &[self.value]).with_imm(number))
    }

    /// The opposite number where `source` has its sign bit set.
    pub fn times_sign_of(self, source: Self) -> Self {
        self ^ source.sign_bit()
    }

    /// The smaller of this and `limit`, but NaN for NaN.
    pub fn at_most(self, limit: f64) -> Self {
        self.gt(limit).select(limit, self)
    }

    /// Whether `low <= self < high`, for positive bounds, in a single comparison.
    pub fn within(self, low: f64, high: f64) -> Self {
        let shift = self.width.sign() - self.width.encode(low);
        self.bits().int_add(shift).int_lt(self.width.encode(high).wrapping_add(shift))
    }

    /// The polynomial with these coefficients, from the constant term up, by Horner's rule.
    pub fn horner(self, coefficients: &[f64]) -> Self {
        self.chain(coefficients.iter())
    }

    /// The same, but a long one has about half the latency: its higher terms form two chains in the square.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        if coefficients.len() < 7 {
            return self.horner(coefficients);
        }
        let square = self * self;
        let chain = |first: usize| square.chain(coefficients[first..].iter().step_by(2));
        // The constant term comes last, so that only one rounding happens at its size.
        chain(2).fma(self, chain(1)).fma(self, coefficients[0])
    }

    fn chain<'c>(self, coefficients: impl DoubleEndedIterator<Item = &'c f64>) -> Self {
        let terms = coefficients.rev().map(|&coefficient| self.constant(coefficient));
        terms.reduce(|sum, term| sum.fma(self, term)).expect("a polynomial has a term")
    }

    /// Branches on a mask that nearly always holds. Vector code runs `common` on all lanes.
    pub fn likely<const N: usize>(
        self,
        common: impl FnOnce() -> [Self; N],
        rare: impl FnOnce() -> [Self; N],
    ) -> [Self; N] {
        self.conditional(Hint::Likely, common, rare)
    }

    /// [`Expr::likely`] for one value.
    pub fn mostly(self, common: impl FnOnce() -> Self, rare: impl FnOnce() -> Self) -> Self {
        self.likely(|| [common()], || [rare()])[0]
    }

    /// Branches on a mask that may well go either way.
    pub fn branch<const N: usize>(
        self,
        yes: impl FnOnce() -> [Self; N],
        no: impl FnOnce() -> [Self; N],
    ) -> [Self; N] {
        self.conditional(Hint::None, yes, no)
    }

    fn conditional<const N: usize>(
        self,
        hint: Hint,
        first: impl FnOnce() -> [Self; N],
        second: impl FnOnce() -> [Self; N],
    ) -> [Self; N] {
        self.draft.borrow_mut().builder.begin_if(self.value, hint);
        let first = self.scoped(first);
        self.push(Op::Else, &[]);
        let second = self.scoped(second);
        self.push(Op::End, &[]);
        std::array::from_fn(|i| first[i].push(Op::Phi, &[first[i].value, second[i].value]))
    }

    /// Applies `step` to the variables while `condition` holds of them.
    pub fn iterate<const N: usize>(
        initial: [Self; N],
        condition: impl FnOnce([Self; N]) -> Self,
        step: impl FnOnce([Self; N]) -> [Self; N],
    ) -> [Self; N] {
        let any = initial[0];
        any.push(Op::Loop, &[]);
        let carries = initial.map(|first| first.push(Op::Carry, &[first.value]));
        any.scoped(|| {
            any.push(Op::While, &[condition(carries).value]);
            for (carry, next) in carries.into_iter().zip(step(carries)) {
                any.push(Op::Next, &[carry.value, next.value]);
            }
        });
        any.push(Op::Repeat, &[]);
        carries
    }

    fn scoped<T>(self, region: impl FnOnce() -> T) -> T {
        let outer = self.draft.borrow().visible.len();
        let result = region();
        self.draft.borrow_mut().visible.truncate(outer);
        result
    }

    fn ty(self) -> Type {
        self.draft.borrow().builder[self.value].ty
    }

    fn binary(self, op: Op, other: Self) -> Self {
        let is_test = matches!(op, Op::FEq | Op::FNe | Op::FLt | Op::FLe | Op::Lt);
        let ty = if is_test { Type::MASK } else { self.ty() };
        self.shared(Inst::new(op, ty, &[self.value, other.value]))
    }

    fn push(self, op: Op, operands: &[Value]) -> Self {
        Expr { value: self.draft.borrow_mut().builder.op(op, operands), ..self }
    }

    fn shared(self, inst: Inst) -> Self {
        let draft = &mut *self.draft.borrow_mut();
        let known = draft.visible.iter().find(|(known, _)| *known == inst).map(|&(_, value)| value);
        let value = known.unwrap_or_else(|| {
            let value = draft.builder.push(inst);
            draft.visible.push((inst, value));
            value
        });
        Expr { value, ..self }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl<'a, T: Operand<'a>> ops::$trait<T> for Expr<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Op::$op, other.beside(self))
            }
        }
    )*};
}

operators!(Add add FAdd, Sub sub FSub, Mul mul FMul, Div div FDiv);
operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr);

macro_rules! operators_after_constant {
    ($($trait:ident $method:ident),*) => {$(
        impl<'a> ops::$trait<Expr<'a>> for f64 {
            type Output = Expr<'a>;

            fn $method(self, other: Expr<'a>) -> Expr<'a> {
                ops::$trait::$method(other.constant(self), other)
            }
        }
    )*};
}

operators_after_constant!(Sub sub, Div div);

impl ops::Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.shared(Inst::new(Op::FNeg, self.ty(), &[self.value]))
    }
}

impl ops::Not for Expr<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.shared(Inst::new(Op::Not, self.ty(), &[self.value]))
    }
}
