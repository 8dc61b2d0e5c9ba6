//! Every kind of product against the plain triple loop, bit for bit.

use super::rig::{Array, PLACEMENTS, emulate, guarded, numbers, targets};
use oribi::builder::{Elem, Routine, Scalar};
use oribi::matmul::{Product, Side};
use oribi::{Isa, Options};
use oribi_matmul::{Known, Plan, Shape};

/// A type of element. Numbers pass through tests as doubles, which hold them all exactly.
trait Number: Scalar + Into<f64> {
    /// A number of this type. Those of floats make products round.
    fn like(whole: f64) -> Self;
    fn exactly(number: f64) -> Self;
    fn fused(self, factor: Self, sum: Self) -> Self;
}

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Number for $float {
            fn like(whole: f64) -> $float {
                (if whole.abs() > 2.0 { whole / 7.0 } else { whole }) as $float
            }

            fn exactly(number: f64) -> $float {
                number as $float
            }

            fn fused(self, factor: $float, sum: $float) -> $float {
                self.mul_add(factor, sum)
            }
        }
    )*};
}

floats!(f64 f32);

impl Number for i32 {
    fn like(whole: f64) -> i32 {
        (if whole.abs() > 14.0 { whole * 1e8 } else { whole }) as i32
    }

    fn exactly(number: f64) -> i32 {
        number as i32
    }

    fn fused(self, factor: i32, sum: i32) -> i32 {
        self.wrapping_mul(factor).wrapping_add(sum)
    }
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Dense,
    Fixed(Side),
    Pattern(Side),
    Template(Side),
}

const KINDS: [Kind; 7] = [
    Kind::Dense,
    Kind::Fixed(Side::A),
    Kind::Fixed(Side::B),
    Kind::Pattern(Side::A),
    Kind::Pattern(Side::B),
    Kind::Template(Side::A),
    Kind::Template(Side::B),
];

struct Case<T> {
    product: oribi_matmul::Product<T>,
    /// A, B and C.
    matrices: [Vec<T>; 3],
}

fn array<T: Number>(values: &[T]) -> Array {
    Array::new(T::ELEM, values.iter().map(|&value| value.into()))
}

impl<T: Number> Case<T> {
    /// Of 32 elements of A and B, about `nonzeros` are not zero.
    fn new([m, n, k]: [usize; 3], nonzeros: usize, seed: usize) -> Case<T> {
        let gap = [0, 0, 3][seed % 3];
        let shape = Shape { m, n, k, lda: k + gap, ldb: n + gap / 2, ldc: n + gap };
        let (alpha, beta) = [(1, 0), (1, 1), (-1, 0), (3, -5), (1, 0), (0, 2), (1, 0)][seed % 7];
        let matrix = |seed: usize, len: usize, nonzeros: usize| {
            let kept =
                numbers(seed + 50, len).into_iter().map(|draw| draw + 16.0 < nonzeros as f64);
            let values = numbers(seed, len).into_iter().zip(kept);
            values.map(|(value, is_kept)| if is_kept { T::like(value) } else { T::ZERO }).collect()
        };
        Case {
            product: oribi_matmul::Product {
                shape,
                alpha: T::like(alpha.into()),
                beta: T::like(beta.into()),
            },
            matrices: [
                matrix(seed, shape.operand(Side::A).extent(), nonzeros),
                matrix(seed + 1, shape.operand(Side::B).extent(), nonzeros),
                matrix(seed + 2, shape.result().extent(), 32),
            ],
        }
    }

    fn expected(&self) -> Vec<f64> {
        let oribi_matmul::Product { shape: Shape { m, n, k, lda, ldb, ldc }, alpha, beta } =
            self.product;
        let [a, b, mut c] = self.matrices.clone();
        for (i, j) in (0..m).flat_map(|i| (0..n).map(move |j| (i, j))) {
            let sum = (0..k).fold(T::ZERO, |sum, l| a[i * lda + l].fused(b[l * ldb + j], sum));
            c[i * ldc + j] = alpha.fused(sum, beta.fused(c[i * ldc + j], T::ZERO));
        }
        array(&c).numbers()
    }

    fn check(&self, isa: Isa, kind: Kind) {
        let results =
            if isa.runs_here() { self.run_here(isa, kind) } else { self.emulate(isa, kind) };
        let (expected, shape) = (self.expected(), self.product.shape);
        for result in results {
            assert!(result.numbers() == expected, "{isa}, {}, {kind:?}, {shape:?}", T::ELEM);
        }
    }

    fn run_here(&self, isa: Isa, kind: Kind) -> Vec<Array> {
        let oribi_matmul::Product { shape: Shape { m, n, k, lda, ldb, ldc }, alpha, beta } =
            self.product;
        let product = Product::new(m, n, k).leading(lda, ldb, ldc).alpha(alpha).beta(beta);
        let (options, own) = (Options::new().isa(isa), |side| &self.matrices[side as usize]);
        let each_placement = |call: &dyn Fn([*mut T; 3]) -> Result<(), oribi::Error>| {
            let results = PLACEMENTS.map(|placement| {
                let mut arrays = self.matrices.each_ref().map(|matrix| array(matrix));
                guarded(&mut arrays, placement, |at| call([0, 1, 2].map(|i| at[i].cast())))
                    .unwrap();
                arrays[2].clone()
            });
            results.to_vec()
        };
        let (side, fixed) = match kind {
            Kind::Dense => {
                let dense = product.dense(&options).unwrap();
                // SAFETY: the arrays hold whole matrices.
                return each_placement(&|[a, b, c]| unsafe { dense.run_raw(a, b, c) });
            }
            Kind::Fixed(side) => (side, product.fixed(side, own(side), &options).unwrap()),
            Kind::Pattern(side) => {
                let is_nonzero = |&value: &T| T::exactly((value.into() != 0.0).into());
                let ones: Vec<T> = own(side).iter().map(is_nonzero).collect();
                let mut fixed = product.pattern(side, &ones, &options).unwrap();
                fixed.set_values(own(side)).unwrap();
                (side, fixed)
            }
            Kind::Template(side) => {
                let others: Vec<T> = own(side).iter().rev().copied().collect();
                let mut fixed =
                    product.template(side, &options).unwrap().specialise(&others).unwrap();
                fixed.set_values(own(side)).unwrap();
                (side, fixed)
            }
        };
        assert_eq!(fixed.fallback(), None);
        // SAFETY: the arrays hold whole matrices.
        each_placement(&|at| unsafe { fixed.run_raw(at[1 - side as usize], at[2]) })
    }

    fn emulate(&self, isa: Isa, kind: Kind) -> Vec<Array> {
        let mut arrays = self.matrices.each_ref().map(|matrix| array(matrix)).to_vec();
        let (product, own) = (&self.product, |side| &self.matrices[side as usize]);
        let code = Routine::machine_code(&Options::new().isa(isa), |b| {
            let plan = match kind {
                Kind::Dense => return oribi_matmul::Dense::write(product, b),
                Kind::Fixed(side) => Plan::fixed(product, side, own(side), Known::Values, b),
                Kind::Pattern(side) => Plan::fixed(product, side, own(side), Known::Zeros, b),
                Kind::Template(side) => {
                    let mut plan = Plan::template(product, side, b);
                    plan.list(own(side));
                    plan
                }
            };
            arrays[plan.side as usize] = array(&plan.values);
            let lists = [plan.terms.starts, plan.terms.positions];
            arrays.extend(lists.map(|list| Array::new(Elem::I64, list.iter().map(|&n| n as f64))));
        });
        assert!(emulate(&code.unwrap(), &mut arrays));
        vec![arrays.swap_remove(2)]
    }
}

fn odd_and_empty_shapes<T: Number>() {
    const SHAPES: [[usize; 3]; 16] = [
        [0, 0, 0],
        [0, 5, 3],
        [4, 0, 3],
        [3, 19, 0],
        [1, 1, 1],
        [2, 3, 2],
        [8, 8, 8],
        [1, 70, 5],
        [35, 1, 9],
        [5, 2, 67],
        [7, 17, 11],
        [13, 33, 4],
        [10, 48, 10],
        [37, 9, 21],
        [3, 131, 3],
        [19, 23, 29],
    ];
    for (number, shape) in SHAPES.into_iter().enumerate() {
        for (seed, nonzeros) in [(2 * number, 3), (2 * number + 1, [12, 32][number % 2])] {
            let case = Case::<T>::new(shape, nonzeros, seed);
            targets().for_each(|isa| KINDS.into_iter().for_each(|kind| case.check(isa, kind)));
        }
    }
}

#[test]
fn products_of_doubles() {
    odd_and_empty_shapes::<f64>();
}

#[test]
fn products_of_floats() {
    odd_and_empty_shapes::<f32>();
}

#[test]
fn products_of_integers() {
    odd_and_empty_shapes::<i32>();
}

#[test]
fn operands_too_large_to_unroll_are_listed() {
    for isa in targets() {
        Case::<f64>::new([150, 3, 160], 8, 0).check(isa, Kind::Fixed(Side::A));
        Case::<f32>::new([2, 700, 300], 1, 4).check(isa, Kind::Pattern(Side::B));
    }
}

#[test]
fn a_skipped_zero_stops_a_nan_and_the_dense_form_does_not() {
    const N: usize = 24;
    let identity: Vec<f64> = (0..N * N).map(|i| (i % (N + 1) == 0).into()).collect();
    let (mut poisoned, mut full) = (vec![1.0; N * N], vec![2.0; N * N]);
    (poisoned[0], full[0]) = (f64::NAN, 0.0);
    for (options, side) in crate::targets().flat_map(|it| [(it.clone(), Side::A), (it, Side::B)]) {
        let nans = |matrix: &[f64]| {
            let product = Product::new(N, N, N).fixed(side, matrix, &options).unwrap();
            let mut c = [f64::NAN; N * N];
            product.run(&poisoned, &mut c).unwrap();
            (product.skips_zeros(), c.iter().filter(|c| c.is_nan()).count())
        };
        let (skips_zeros, count) = nans(&identity);
        assert!(skips_zeros && count >= 1 && count <= if side == Side::A { 1 } else { 8 });
        assert_eq!(nans(&full), (false, N));
    }
}

#[test]
fn zeros_and_units_leave_no_multiplication() {
    let differences: Vec<f64> =
        (0..12 * 13).map(|i| [1.0, -1.0].get(i % 14).map_or(0.0, |&x| x)).collect();
    let shape = Shape { m: 12, n: 8, k: 13, lda: 13, ldb: 8, ldc: 8 };
    let product = oribi_matmul::Product { shape, alpha: 1.0, beta: 0.0 };
    // FMUL, FMLA and FMLS on two doubles, without their registers.
    let multiplies = |known| {
        let code = Routine::machine_code(&Options::new().isa(Isa::Neon), |b| {
            Plan::fixed(&product, Side::A, &differences, known, b);
        });
        let code = code.unwrap();
        let words = code.image[code.text_start..].as_chunks().0.iter();
        let opcodes = words.map(|&word| u32::from_le_bytes(word) & 0xffe0_fc00);
        opcodes.filter(|opcode| [0x6e60_dc00, 0x4e60_cc00, 0x4ee0_cc00].contains(opcode)).count()
    };
    assert_eq!(multiplies(Known::Values), 0);
    assert!((24..=4 * 24).contains(&multiplies(Known::Zeros)));
}
