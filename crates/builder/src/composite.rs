//! Steps that are made of others: reductions, matrix multiply-add and the butterfly. Their order of
//! operations follows from the lengths alone, so every target rounds alike.

use crate::builder::{Checked, Content, Held, require};
use crate::{Builder, Vector};

type Combine = fn(&mut Builder, Held, Held) -> Checked<Held>;

impl Builder {
    /// The sum of the elements. While there are several, those from the greatest power of two below
    /// their count on are added to the first ones.
    pub fn sum(&mut self, vector: Vector) -> Vector {
        self.vector_step("sum", |b| b.reduce(b.held(vector)?, Builder::plus))
    }

    /// The product of the elements, in the order of [`Builder::sum`].
    pub fn product(&mut self, vector: Vector) -> Vector {
        self.vector_step("product", |b| b.reduce(b.held(vector)?, Builder::times))
    }

    /// The least element, as [`Builder::min`] has it.
    pub fn least(&mut self, vector: Vector) -> Vector {
        self.vector_step("least", |b| b.reduce(b.held(vector)?, Builder::lesser))
    }

    /// The greatest element, as [`Builder::max`] has it.
    pub fn greatest(&mut self, vector: Vector) -> Vector {
        self.vector_step("greatest", |b| b.reduce(b.held(vector)?, Builder::greater))
    }

    /// The sum of the absolute differences.
    pub fn sad(&mut self, a: Vector, b: Vector) -> Vector {
        self.vector_step("sad", |this| {
            let (a, b) = (this.held(a)?, this.held(b)?);
            let distances = if a.elem.is_float() {
                this.minus(a, b).and_then(|signed| this.apply(oribi_ir::Op::FAbs, [signed]))?
            } else {
                let (high, low) = (this.greater(a, b)?, this.lesser(a, b)?);
                this.minus(high, low)?
            };
            this.reduce(distances, Builder::plus)
        })
    }

    /// `A·B + C` for matrices that lie in vectors row by row. A is `m` by `k`, and B is `k` by `n`.
    /// The terms are fused into C in the order of `k`.
    pub fn mma(&mut self, [m, n, k]: [usize; 3], a: Vector, b: Vector, c: Vector) -> Vector {
        self.vector_step("mma", |this| {
            let (a, b, c) = (this.held(a)?, this.held(b)?, this.held(c)?);
            for (name, held, rows, columns) in [("A", a, m, k), ("B", b, k, n), ("C", c, m, n)] {
                require!(
                    rows.checked_mul(columns) == Some(held.len as usize),
                    "{name} is {rows} by {columns}, but has {} elements",
                    held.len
                );
            }
            let [m, n, k] = [m, n, k].map(|size| size as u32);
            let factors = this.scalars(a);
            let mut rows: Vec<Held> = (0..m).map(|i| this.run_of(c, i * n, n)).collect();
            for term in 0..k {
                let line = this.run_of(b, term * n, n);
                for (i, row) in (0..).zip(&mut rows) {
                    let factor = factors[(i * k + term) as usize];
                    let factor = match this.ir[factor].bits() {
                        Some(bits) => Held { len: 1, content: Content::Repeated(bits), ..a },
                        None => this.assemble(a.elem, 1, |_, _, _| factor),
                    };
                    *row = this.fused(factor, line, *row)?;
                }
            }
            Ok(this.pick(c.elem, c.len, |each| (rows[(each / n) as usize], each % n)))
        })
    }

    /// The radix-2 butterfly of a Fourier transform: `a + w·b` and `a - w·b`. A complex vector is the
    /// pair of its real and its imaginary parts, which are floats.
    pub fn butterfly(
        &mut self,
        a: [Vector; 2],
        b: [Vector; 2],
        w: [Vector; 2],
    ) -> [[Vector; 2]; 2] {
        self.step("butterfly", |this| {
            let complex = |[re, im]: [Vector; 2]| Checked::Ok((this.floats(re)?, this.floats(im)?));
            let (a, b, w) = (complex(a)?, complex(b)?, complex(w)?);
            let re = this.times(w.1, b.1).and_then(|product| this.negated(product))?;
            let im = this.times(w.1, b.0)?;
            let (re, im) = (this.fused(w.0, b.0, re)?, this.fused(w.0, b.1, im)?);
            let sum = [this.plus(a.0, re)?, this.plus(a.1, im)?];
            let difference = [this.minus(a.0, re)?, this.minus(a.1, im)?];
            Ok([sum, difference].map(|pair| pair.map(|held| this.name(held))))
        })
    }

    fn reduce(&mut self, mut held: Held, combine: Combine) -> Checked<Held> {
        while held.len > 1 {
            let half = held.len.next_power_of_two() / 2;
            let paired = held.len - half;
            let (low, high) = (self.run_of(held, 0, paired), self.run_of(held, half, paired));
            let pairs = combine(self, low, high)?;
            held = match paired == half {
                true => pairs,
                false => self.pick(held.elem, half, |i| (if i < paired { pairs } else { held }, i)),
            };
        }
        Ok(held)
    }
}
