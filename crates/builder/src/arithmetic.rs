//! Steps that work element by element. A constant operand is looked at here, and only where the
//! cheaper operation gives the same number for every other operand.

use crate::builder::{Checked, Content, Held, require};
use crate::{Builder, Elem, Vector};
use oribi_ir::{self as ir, Op, Type, Value};

impl Builder {
    /// `a + b`
    pub fn add(&mut self, a: Vector, b: Vector) -> Vector {
        self.vector_step("add", |this| this.plus(this.held(a)?, this.held(b)?))
    }

    /// `a - b`
    pub fn sub(&mut self, a: Vector, b: Vector) -> Vector {
        self.vector_step("sub", |this| this.minus(this.held(a)?, this.held(b)?))
    }

    /// `a * b`. A constant ±1 takes no multiplication, nor does an integer 0 or power of two.
    pub fn mul(&mut self, a: Vector, b: Vector) -> Vector {
        self.vector_step("mul", |this| this.times(this.held(a)?, this.held(b)?))
    }

    /// `a * b + c`, rounded once.
    pub fn fma(&mut self, a: Vector, b: Vector, c: Vector) -> Vector {
        self.vector_step("fma", |this| this.fused(this.held(a)?, this.held(b)?, this.held(c)?))
    }

    /// `a / b`, for floats.
    pub fn div(&mut self, a: Vector, b: Vector) -> Vector {
        self.vector_step("div", |this| this.apply(Op::FDiv, [this.floats(a)?, this.held(b)?]))
    }

    /// The square root, for floats.
    pub fn sqrt(&mut self, a: Vector) -> Vector {
        self.vector_step("sqrt", |this| this.apply(Op::Sqrt, [this.floats(a)?]))
    }

    /// `-a`
    pub fn neg(&mut self, a: Vector) -> Vector {
        self.vector_step("neg", |this| this.negated(this.held(a)?))
    }

    /// The magnitude.
    pub fn abs(&mut self, a: Vector) -> Vector {
        self.vector_step("abs", |this| match this.held(a)? {
            a if a.elem.is_float() => this.apply(Op::FAbs, [a]),
            a => this.negated(a).and_then(|negated| this.greater(a, negated)),
        })
    }

    /// The lesser. It ignores a quiet NaN, and orders -0 below +0.
    pub fn min(&mut self, a: Vector, b: Vector) -> Vector {
        self.vector_step("min", |this| this.lesser(this.held(a)?, this.held(b)?))
    }

    /// The greater. It ignores a quiet NaN, and orders -0 below +0.
    pub fn max(&mut self, a: Vector, b: Vector) -> Vector {
        self.vector_step("max", |this| this.greater(this.held(a)?, this.held(b)?))
    }

    pub(crate) fn floats(&self, vector: Vector) -> Checked<Held> {
        let held = self.held(vector)?;
        require!(held.elem.is_float(), "it takes floats, not {}", held.elem);
        Ok(held)
    }

    pub(crate) fn plus(&mut self, a: Held, b: Held) -> Checked<Held> {
        self.apply(if a.elem.is_float() { Op::FAdd } else { Op::Add }, [a, b])
    }

    pub(crate) fn minus(&mut self, a: Held, b: Held) -> Checked<Held> {
        self.apply(if a.elem.is_float() { Op::FSub } else { Op::Sub }, [a, b])
    }

    pub(crate) fn negated(&mut self, a: Held) -> Checked<Held> {
        match a.elem.is_float() {
            true => self.apply(Op::FNeg, [a]),
            false => self.minus(Held { content: Content::Repeated(0), ..a }, a),
        }
    }

    pub(crate) fn times(&mut self, a: Held, b: Held) -> Checked<Held> {
        let (elem, len) = common([a, b])?;
        let (x, factor) = if b.bits().is_some() { (a, b) } else { (b, a) };
        let [one, minus_one] = elem.units();
        match factor.bits().filter(|_| x.len == len) {
            Some(bits) if bits == one => Ok(x),
            Some(bits) if bits == minus_one => self.negated(x),
            _ if elem.is_float() => self.apply(Op::FMul, [a, b]),
            Some(0) => Ok(Held { len, ..factor }),
            Some(bits) if bits.is_power_of_two() => {
                let count = Held { content: Content::Repeated(bits.ilog2().into()), ..factor };
                self.apply(Op::Shl, [x, count])
            }
            _ => self.apply(Op::Mul, [a, b]),
        }
    }

    #[inline(always)]
    pub(crate) fn fused(&mut self, a: Held, b: Held, c: Held) -> Checked<Held> {
        let (x, factor) = if b.bits().is_some() { (a, b) } else { (b, a) };
        let [one, minus_one] = x.elem.units();
        let is_negative = factor.bits() == Some(minus_one);
        if is_negative && factor.elem == x.elem && (factor.len == 1 || factor.len == x.len) {
            self.minus(c, x)
        } else if x.elem.is_float() && factor.bits() != Some(one) {
            self.apply(Op::Fma, [a, b, c])
        } else {
            self.times(a, b).and_then(|product| self.plus(product, c))
        }
    }

    pub(crate) fn lesser(&mut self, a: Held, b: Held) -> Checked<Held> {
        match a.elem.is_float() {
            true => self.apply(Op::FMin, [a, b]),
            false => self.zip([a, b], |ir, _, [a, b]| if_less(ir, [a, b], a, b)),
        }
    }

    pub(crate) fn greater(&mut self, a: Held, b: Held) -> Checked<Held> {
        match a.elem.is_float() {
            true => self.apply(Op::FMax, [a, b]),
            false => self.zip([a, b], |ir, _, [a, b]| if_less(ir, [a, b], b, a)),
        }
    }

    #[inline]
    pub(crate) fn apply<const N: usize>(&mut self, op: Op, operands: [Held; N]) -> Checked<Held> {
        self.zip(operands, |ir, ty, parts| ir.typed(op, ty, &parts))
    }

    /// Writes `work` once for each part.
    #[inline(always)]
    fn zip<const N: usize>(
        &mut self,
        operands: [Held; N],
        work: impl Fn(&mut ir::Builder, Type, [Value; N]) -> Value,
    ) -> Checked<Held> {
        let (elem, len) = common(operands)?;
        let ty = self.machine.layout(elem, len).ty;
        // For each operand, the one value of all its parts, or else where they start.
        let mut sources = [Err(0); N];
        for (source, operand) in sources.iter_mut().zip(&operands) {
            *source = match operand.content {
                Content::Parts(first) if operand.len == len => Err(first),
                _ => Ok(self.spread(*operand, ty)),
            };
        }
        Ok(self.assemble(elem, len, |b, _, part| {
            let mut parts = [Value(0); N];
            for (value, source) in parts.iter_mut().zip(&sources) {
                *value = source.unwrap_or_else(|first| b.parts[(first + part) as usize]);
            }
            work(&mut b.ir, ty, parts)
        }))
    }

    /// A vector's first element in all lanes, where it is constant or has no other.
    #[inline]
    pub(crate) fn spread(&mut self, held: Held, ty: Type) -> Value {
        match held.content {
            Content::Repeated(bits) => self.literal(ty, bits),
            Content::Parts(first) => self.splat_value(self.parts[first as usize], ty),
        }
    }

    #[inline]
    pub(crate) fn splat_value(&mut self, scalar: Value, ty: Type) -> Value {
        if ty.lanes == 1 {
            return scalar;
        }
        let slot = scalar.index() % self.splats.len();
        if self.splats[slot].0 != scalar {
            self.splats[slot] = (scalar, self.ir.typed(Op::Splat, ty, &[scalar]));
        }
        self.splats[slot].1
    }
}

fn if_less(ir: &mut ir::Builder, compared: [Value; 2], then: Value, otherwise: Value) -> Value {
    let is_less = ir.op(Op::Lt, &compared);
    ir.op(Op::Select, &[is_less, then, otherwise])
}

/// The type and the length of a result of these operands.
#[inline(always)]
fn common<const N: usize>(operands: [Held; N]) -> Checked<(Elem, u32)> {
    let (elem, mut len) = (operands[0].elem, operands[0].len);
    for &Held { elem: own_elem, len: own_len, .. } in &operands[1..] {
        require!(own_elem == elem, "it mixes {} and {}", { elem }, { own_elem });
        require!(
            own_len == len || own_len == 1 || len == 1,
            "it mixes vectors of {} and {} elements",
            { len },
            { own_len }
        );
        len = len.max(own_len);
    }
    Ok((elem, len))
}
