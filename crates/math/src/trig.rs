//! Sine, cosine and tangent.
//!
//! The strict functions reduce by sixteenths of a turn, and rotate the tabulated sine and cosine by
//! the rest. The fast ones reduce by half turns, and use one long polynomial.

use crate::Accuracy::{self, Strict};
use crate::constants::*;
use crate::expr::{Expr, ROUNDER, two_to};
use crate::pair::Pair;
use std::f64::consts::{FRAC_1_PI, FRAC_PI_2};

/// Up to here the fast functions find the count of half turns well enough by one product.
const FAST_LIMIT: f64 = two_to(28);

/// A sine, shifted by so many quarter turns.
#[derive(Clone, Copy, PartialEq)]
pub enum Wave {
    Sin = 0,
    Cos = 1,
}

/// The waves of one argument, which share their reduction. Each has the same bits in any company.
pub fn waves<const N: usize>(x: Expr, waves: [Wave; N], accuracy: Accuracy) -> [Expr; N] {
    match accuracy {
        Strict => {
            let angle = Angle::new(x, waves[0]);
            waves.map(|wave| {
                let [start, change] = angle.sine(wave as u64 - waves[0] as u64);
                start + change
            })
        }
        _ => {
            let folded = x.abs().lt(FAST_LIMIT).likely(
                || waves.map(|wave| fold(x, wave)),
                || {
                    let [count, r] = reduce_huge_to_quarters(x);
                    waves.map(|wave| fold_quarters(count, r, wave))
                },
            );
            folded.map(folded_sine)
        }
    }
}

pub fn tan(x: Expr, accuracy: Accuracy) -> Expr {
    match accuracy {
        Strict => {
            let angle = Angle::new(x, Wave::Sin);
            let [sin, cos] = [0, 1].map(|quarters| {
                let [start, change] = angle.sine(quarters);
                Pair::ordered_sum(start, change)
            });
            sin.over(cos).rounded()
        }
        _ => {
            let moderate = || {
                let count = x.fma(2.0 * FRAC_1_PI, ROUNDER);
                [count, less_half_turns(x, (count - ROUNDER) * 0.5)]
            };
            let [count, r] = x.abs().lt(FAST_LIMIT).likely(moderate, || reduce_huge_to_quarters(x));
            let square = r * r;
            let r_cot = square.horner(&COT).fma(square, 1.0);
            let odd = is_odd(count.bits());
            odd.select(-r_cot, r) / odd.select(r, r_cot)
        }
    }
}

/// The sine within a quarter turn of zero, to 4 ULP.
pub fn folded_sine(r: Expr) -> Expr {
    let square = r * r;
    // Adding zero makes the cube of -0 positive, so that the result is -0.
    r.fma(square, 0.0).fma(square.horner(&SIN_WIDE), r)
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
        let moderate = || {
            let rounder = ROUNDER + 4.0 * f64::from(wave as u8);
            let count = x.fma(8.0 * FRAC_1_PI, rounder);
            let k = count - rounder;
            let [first, second, third] = PI_SHORT_PARTS.map(|part| part / 8.0);
            // Both `head` and `k * second` are exact, since k has at most 25 bits.
            let head = k.fma(-first, x);
            let r = k.fma(-second, head);
            [count, r, k.fma(third, k.fma(second, r - head))]
        };
        let huge = || {
            let (count, turns) = reduce_huge(x, 16.0, wave);
            let [high, low] = PI.map(|part| -2.0 * part);
            let r = turns.high * -high;
            [count, r, turns.low.fma(high, turns.high.fma(low, turns.high.fma(high, r)))]
        };
        let [count, r, excess] = x.abs().lt(two_to(23)).likely(moderate, huge);
        Angle { index: count.bits(), r, excess }
    }

    /// The sine, so many quarter turns on, as a tabulated value and what to add to it.
    fn sine(self, quarters: u64) -> [Expr<'a>; 2] {
        let Angle { index, r, excess } = self;
        let index = if quarters == 0 { index } else { index.int_add(4 * quarters) };
        let (sin, cos) = (index.lookup(SINES), index.lookup(COSINES));
        let square = r * r;
        // By how much the sine of the rest falls short of r, and its cosine of one.
        let sin_deficit = (r * square).fma(square.horner(&SIN_NARROW.map(|c| -c)), excess);
        let cos_deficit = square.fma(square.horner(&COS_NARROW), index.lookup(SINE_EXCESSES));
        [sin, cos.fma(r, -sin.fma(cos_deficit, cos * sin_deficit))]
    }
}

/// The angle within a quarter turn of zero whose sine is the wave at x.
fn fold(x: Expr, wave: Wave) -> Expr {
    let count = match wave {
        Wave::Sin => x.fma(FRAC_1_PI, ROUNDER),
        Wave::Cos => x.fma(FRAC_1_PI, 0.5) + ROUNDER,
    };
    let k = if wave == Wave::Sin { count - ROUNDER } else { count - ROUNDER - 0.5 };
    less_half_turns(x, k) ^ (count.bits() << 63).float()
}

fn less_half_turns<'a>(x: Expr<'a>, k: Expr<'a>) -> Expr<'a> {
    PI_PARTS.iter().fold(x, |r, &part| k.fma(-part, r))
}

/// [`fold`] for a count of quarter turns and the angle that remains.
fn fold_quarters<'a>(count: Expr<'a>, r: Expr<'a>, wave: Wave) -> Expr<'a> {
    let count = if wave == Wave::Sin { count.bits() } else { count.bits().int_add(1) };
    is_odd(count).select(FRAC_PI_2 - r.abs(), r).times_sign_of((count << 62).float())
}

fn is_odd(integer: Expr) -> Expr {
    (integer << 63).int_lt(0)
}

fn reduce_huge_to_quarters(x: Expr) -> [Expr; 2] {
    let (count, turns) = reduce_huge(x, 4.0, Wave::Sin);
    [count, turns.high.fma(2.0 * PI[0], turns.low * (2.0 * PI[0]))]
}

/// Payne and Hanek's reduction. Gives the nearest count of `steps`ths of a turn, in the low bits of a
/// double, and the turns that remain, to full relative precision. They are NaN unless x is finite.
///
/// The digits of `1 / 2 pi` and the halves of x are so short that the products of one place sum
/// exactly. Whole turns and steps leave the running sum at once, so it rounds only when it has more
/// significant bits than a double.
fn reduce_huge(x: Expr, steps: f64, wave: Wave) -> (Expr, Pair) {
    let zero_or_nan = x * 0.0;
    let x = x.fma(two_to(-200), zero_or_nan);
    let upper = x & (u64::MAX << 26);
    let lower = x - upper;
    let rounder = (ROUNDER + steps / 4.0 * f64::from(wave as u8)) / steps;
    let initial = [x.integer(0), x.constant(rounder), zero_or_nan, zero_or_nan];
    let [_, count, high, low] = Expr::iterate(
        initial,
        |[place, ..]| (upper * place.int_add(1).lookup(TURNS_PER_RADIAN)).abs().gt(two_to(-140)),
        |[place, count, high, low]| {
            let next = place.int_add(1);
            let term =
                lower.fma(place.lookup(TURNS_PER_RADIAN), upper * next.lookup(TURNS_PER_RADIAN));
            let term = term - term.rint();
            // A tiny term takes a step only once `high` is past the middle, where that is exact.
            let stepped = high.fma(1.0 - two_to(-20), term) + count;
            let sum = Pair::ordered_sum(high - (stepped - count), term);
            [next, stepped, sum.high, low + sum.low]
        },
    );
    (count, Pair { high, low })
}
