//! Sine, cosine and tangent.
//!
//! The strict functions reduce by sixteenths of a turn, and rotate the tabulated sine and cosine by
//! the rest. The others reduce by half turns, and use one long polynomial.

use crate::Accuracy::{self, *};
use crate::constants::*;
use crate::expr::Expr;
use crate::pair::Pair;
use crate::width::two_to;
use std::f64::consts::FRAC_1_PI;

/// A sine, shifted by so many quarter turns.
#[derive(Clone, Copy, PartialEq)]
pub enum Wave {
    Sin = 0,
    Cos = 1,
}

/// Below this, one product finds the count of steps well enough, and the parts of pi suffice even for
/// the number nearest to a multiple of it.
fn is_moderate(x: Expr, accuracy: Accuracy) -> Expr {
    x.abs().lt(two_to(match accuracy {
        Fast | Digits12 => 28,
        Strict | Digits8 | Digits5 => 23,
        Single | SingleDigits4 => 16,
    }))
}

/// The waves of one argument, which share their reduction. Each has the same bits in any company.
pub fn waves<const N: usize>(x: Expr, waves: [Wave; N], accuracy: Accuracy) -> [Expr; N] {
    if accuracy == Strict {
        let angle = Angle::new(x, waves[0]);
        return waves.map(|wave| {
            let [start, change] = angle.sine(wave as u64 - waves[0] as u64);
            start + change
        });
    }
    let steps = waves.map(|wave| Steps { per_turn: 2.0, phase: f64::from(wave as u8) / 2.0 });
    // Each half turn changes the sign.
    let fold = |[count, r]: [_; 2]| r ^ lowest_bit_as_sign(count).float();
    let folded = is_moderate(x, accuracy).likely(
        || steps.map(|steps| fold(steps.reduce(x, accuracy))),
        || steps.map(|steps| fold(steps.reduce_huge(x, accuracy))),
    );
    folded.map(|r| folded_sine(r, accuracy))
}

pub fn tan(x: Expr, accuracy: Accuracy) -> Expr {
    if accuracy == Strict {
        let angle = Angle::new(x, Wave::Sin);
        let [sin, cos] = [0, 1].map(|quarters| {
            let [start, change] = angle.sine(quarters);
            Pair::ordered_sum(start, change)
        });
        return sin.over(cos).rounded();
    }
    let steps = Steps { per_turn: 4.0, phase: 0.0 };
    let [count, r] = is_moderate(x, accuracy)
        .likely(|| steps.reduce(x, accuracy), || steps.reduce_huge(x, accuracy));
    let square = r * r;
    let r_cot = square.horner(COT[accuracy]).fma(square, 1.0);
    let odd = lowest_bit_as_sign(count).int_lt(0);
    odd.select(-r_cot, r) / odd.select(r, r_cot)
}

/// The sine within a quarter turn of zero.
pub fn folded_sine(r: Expr, accuracy: Accuracy) -> Expr {
    // Tilting the roundings of the square keeps every float near the crest from exceeding one.
    let square = r.width.pick(r * r, r.fma(r, two_to(-26)));
    // Adding zero makes the cube of -0 positive, so that the result is -0.
    r.fma(square, 0.0).fma(square.horner(SIN_WIDE[accuracy]), r)
}

fn lowest_bit_as_sign(count: Expr) -> Expr {
    count.bits() << u64::from(count.width.sign().ilog2())
}

/// `index pi/8 + r - excess`. With this sign of the excess, the sine of -0 comes out as -0.
#[derive(Clone, Copy)]
struct Angle<'a> {
    index: Expr<'a>,
    r: Expr<'a>,
    excess: Expr<'a>,
}

impl<'a> Angle<'a> {
    fn new(x: Expr<'a>, wave: Wave) -> Self {
        let rounder = x.width.rounder() + 4.0 * f64::from(wave as u8);
        let moderate = || {
            let count = x.fma(8.0 * FRAC_1_PI, rounder);
            let k = count - rounder;
            let [first, second, third] = [0, 1, 2].map(|i| PI_SHORT_PARTS[i] / 8.0);
            // Both `head` and `k * second` are exact, since k has at most 25 bits.
            let head = k.fma(-first, x);
            let r = k.fma(-second, head);
            [count, r, k.fma(third, k.fma(second, r - head))]
        };
        let huge = || {
            let turns = Turns::new(x, Strict);
            let count = turns.estimate() + rounder / 16.0;
            let rest = turns.long_less(count - rounder / 16.0);
            let [high, low] = [0, 1].map(|i| -2.0 * PI[Strict][i]);
            let r = -rest.high * high;
            [count, r, rest.low.fma(high, rest.high.fma(low, rest.high.fma(high, r)))]
        };
        let [count, r, excess] = is_moderate(x, Strict).likely(moderate, huge);
        Angle { index: count.bits(), r, excess }
    }

    /// The sine, so many quarter turns on, as a tabulated value and what to add to it.
    fn sine(self, quarters: u64) -> [Expr<'a>; 2] {
        let Angle { index, r, excess } = self;
        let index = if quarters == 0 { index } else { index.int_add(4 * quarters) };
        let (sin, cos) = (index.lookup(SINES), index.lookup(COSINES));
        let square = r * r;
        // By how much the sine of the rest falls short of r, and its cosine of one.
        let negated: Vec<f64> = SIN_NARROW.iter().map(|c| -c).collect();
        let sin_deficit = (r * square).fma(square.horner(&negated), excess);
        let cos_deficit = square.fma(square.horner(COS_NARROW), index.lookup(SINE_EXCESSES));
        [sin, cos.fma(r, -sin.fma(cos_deficit, cos * sin_deficit))]
    }
}

/// Equal steps around the circle, which start `phase` of a step before zero. Reducing by them gives the
/// nearest count, in the low bits of a number, and the angle that remains.
#[derive(Clone, Copy)]
struct Steps {
    per_turn: f64,
    phase: f64,
}

impl Steps {
    /// The count for `x factor` steps, and where it stands.
    fn nearest(self, x: Expr, factor: f64) -> [Expr; 2] {
        let rounder = x.width.rounder();
        if self.phase == 0.0 {
            let count = x.fma(factor, rounder);
            return [count, count - rounder];
        }
        let count = x.fma(factor, self.phase) + rounder;
        [count, count - rounder - self.phase]
    }

    fn reduce(self, x: Expr, accuracy: Accuracy) -> [Expr; 2] {
        let half_turns = 2.0 / self.per_turn;
        let [count, k] = self.nearest(x, FRAC_1_PI / half_turns);
        [count, PI_PARTS[accuracy].iter().fold(x, |r, &part| k.fma(-part * half_turns, r))]
    }

    fn reduce_huge(self, x: Expr, accuracy: Accuracy) -> [Expr; 2] {
        let turns = Turns::new(x, accuracy);
        let [count, k] = self.nearest(turns.estimate(), self.per_turn);
        let [high, low] = [0, 1].map(|i| 2.0 * PI[accuracy][i]);
        let taken = k * (1.0 / self.per_turn);
        if accuracy.is_loose() {
            return [count, turns.less(taken) * high];
        }
        let rest = turns.long_less(taken);
        [count, rest.high.fma(high, rest.high.fma(low, rest.low * high))]
    }
}

/// Payne and Hanek's reduction: `x / 2 pi`, but for whole turns, as `start + x (parts[0] + ...)`. It is
/// NaN unless x is finite, and needs a size of at least two.
///
/// The exponent of x selects four parts of `1 / 2 pi`, without the digits that give only whole turns.
/// The product with the first rounds to whole turns too, so just its rounding error counts.
struct Turns<'a> {
    x: Expr<'a>,
    start: Expr<'a>,
    parts: [Expr<'a>; 3],
}

impl<'a> Turns<'a> {
    fn new(x: Expr<'a>, accuracy: Accuracy) -> Self {
        let group = x.bits() >> x.width.pick(57, 26);
        let [first, parts @ ..] =
            [TURNS_0, TURNS_1, TURNS_2, TURNS_3].map(|table| group.lookup(table[accuracy]));
        // The tables are as much larger, which keeps their last parts from underflowing.
        let x = x * two_to(-96);
        Turns { x, start: Pair::product(x, first).low, parts }
    }

    /// Good to a small share of a step.
    fn estimate(&self) -> Expr<'a> {
        self.x.fma(self.parts[0], self.start)
    }

    /// The first two terms less the steps nearest to the estimate, in two exact parts. The rounded product has no
    /// finer places than `start`, and cancels against the steps.
    fn leading_less(&self, steps: Expr<'a>) -> Pair<'a> {
        let product = Pair::product(self.x, self.parts[0]);
        Pair::ordered_sum(product.high - steps + self.start, product.low)
    }

    /// What remains after those steps. A sum rounds only if no later one cancels.
    fn less(&self, steps: Expr<'a>) -> Expr<'a> {
        self.x.fma(self.parts[2], self.x.fma(self.parts[1], self.leading_less(steps).high))
    }

    /// The same to twice the precision.
    fn long_less(&self, steps: Expr<'a>) -> Pair<'a> {
        let (leading, next) = (self.leading_less(steps), Pair::product(self.x, self.parts[1]));
        let sum = Pair::ordered_sum(leading.high, next.high);
        sum.plus_low(leading.low + self.x.fma(self.parts[2], next.low))
    }
}
