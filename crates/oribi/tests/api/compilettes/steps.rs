//! Every step, for every type and many lengths, against plain loops.

use super::rig::{Array, ELEMS, is_float, numbers, run, targets};
use oribi::builder::{Builder, Elem, Place, Routine, Vector};

/// Around one, two and more registers of every target.
const LENGTHS: [usize; 11] = [1, 2, 3, 4, 7, 8, 9, 15, 16, 21, 70];

/// The compilette gets the inputs, and gives vectors, which must hold these numbers in turn.
#[track_caller]
fn check(
    elem: Elem,
    inputs: &[&[f64]],
    expected: &[f64],
    compilette: impl Fn(&mut Builder, &[Place]) -> Vec<(Vector, usize)>,
) {
    let mut arrays: Vec<_> = inputs.iter().map(|&input| Array::new(elem, input.to_vec())).collect();
    arrays.push(Array::new(elem, vec![-77.0; expected.len()]));
    for isa in targets() {
        let mut arrays = arrays.clone();
        assert!(run(isa, &mut arrays, |b| {
            let places: Vec<_> = inputs.iter().map(|input| b.input(elem, input.len())).collect();
            let mut output = b.output(elem, expected.len());
            for (vector, len) in compilette(b, &places) {
                b.store(output, vector);
                output = output + len;
            }
        }));
        assert_eq!(arrays[inputs.len()].numbers(), expected, "{isa}, {elem}");
    }
}

fn cases() -> impl Iterator<Item = (Elem, usize)> {
    ELEMS.into_iter().flat_map(|elem| LENGTHS.map(|len| (elem, len)))
}

#[test]
fn arithmetic_works_element_by_element() {
    for (elem, len) in cases() {
        let (x, y) = (numbers(1, len), numbers(2, len));
        let rules: [fn(f64, f64) -> f64; 8] = [
            |x, y| x + y,
            |x, y| x - y,
            |x, y| x * y,
            |x, y| x * y + x,
            f64::min,
            f64::max,
            |x, _| -x,
            |x, _| x.abs(),
        ];
        let pairs = || x.iter().zip(&y);
        let mut expected: Vec<f64> =
            rules.iter().flat_map(|rule| pairs().map(|(&x, &y)| rule(x, y))).collect();
        expected.extend(x.iter().map(|each| each * y[0]));
        expected.extend(x.iter().map(|x| x.abs()).filter(|_| is_float(elem)));
        check(elem, &[&x, &y], &expected, |b, arrays| {
            let (x, y, first) =
                (b.load(arrays[0], len), b.load(arrays[1], len), b.load(arrays[1], 1));
            let mut results = vec![b.add(x, y), b.sub(x, y), b.mul(x, y), b.fma(x, y, x)];
            results.extend([b.min(x, y), b.max(x, y), b.neg(x), b.abs(x), b.mul(first, x)]);
            if is_float(elem) {
                let (square, half) = (b.mul(x, x), b.number(elem, 0.5));
                let (root, divisor) = (b.sqrt(square), b.add(y, half));
                let product = b.mul(root, divisor);
                results.push(b.div(product, divisor));
            }
            results.into_iter().map(|vector| (vector, len)).collect()
        });
    }
}

#[test]
fn constants_of_every_kind_give_the_same_numbers_as_data() {
    const FACTORS: [f64; 7] = [0.0, 1.0, -1.0, 2.0, 8.0, -4.0, 10.0];
    for (elem, len) in ELEMS.into_iter().flat_map(|elem| [(elem, 1), (elem, 3), (elem, 19)]) {
        let x = numbers(3, len);
        let results = |k: f64| [vec![k * x[0]; len], x.iter().map(|x| k * x + x).collect()];
        let expected = FACTORS.map(|k| results(k).concat()).concat();
        check(elem, &[&x], &expected, |b, arrays| {
            let (x, first) = (b.load(arrays[0], len), b.load(arrays[0], 1));
            let results = FACTORS.map(|k| {
                let k = b.number(elem, k);
                let long = b.splat(k, len);
                [(b.mul(long, first), len), (b.fma(k, x, x), len)]
            });
            results.concat()
        });
    }
    for len in LENGTHS {
        let x = numbers(4, len);
        let narrow: Vec<i32> = x.iter().map(|&x| x as i32).collect();
        check(Elem::F64, &[], &x, |b, _| vec![(b.constants(&x), len)]);
        check(Elem::I32, &[], &x, |b, _| vec![(b.constants(&narrow), len)]);
    }
}

/// The count of the shift must not be taken for the displacement of the load.
#[test]
fn a_loaded_vector_is_shifted() {
    let x = numbers(1, 32);
    let expected: Vec<f64> = x.iter().map(|x| 8.0 * x).collect();
    for elem in [Elem::I32, Elem::I64] {
        check(elem, &[&x], &expected, |b, arrays| {
            let (x, eight) = (b.load(arrays[0], 32), b.number(elem, 8.0));
            vec![(b.mul(x, eight), 32)]
        });
    }
}

#[test]
fn reductions_count_each_element_once() {
    for (elem, len) in cases() {
        let (x, y) = (numbers(5, len), numbers(6, len));
        let factors: Vec<f64> = (0..len).map(|i| [-2.0, 1.0, -1.0, 1.0, 1.0][i % 5]).collect();
        let expected = [
            x.iter().sum(),
            factors.iter().product(),
            x.iter().copied().fold(f64::MAX, f64::min),
            x.iter().copied().fold(f64::MIN, f64::max),
            x.iter().zip(&y).map(|(x, y)| (x - y).abs()).sum(),
        ];
        check(elem, &[&x, &y, &factors], &expected, |b, arrays| {
            let [x, y, factors] = [0, 1, 2].map(|number| b.load(arrays[number], len));
            let results = [b.sum(x), b.product(factors), b.least(x), b.greatest(x), b.sad(x, y)];
            results.map(|vector| (vector, 1)).to_vec()
        });
    }
}

#[test]
fn sums_round_in_the_documented_order() {
    for len in LENGTHS {
        let x: Vec<f64> = (1..=len).map(|i| (i as f64).sin() * 10f64.powi(i as i32 % 7)).collect();
        let mut sums = x.clone();
        while sums.len() > 1 {
            let high = sums.split_off(sums.len().next_power_of_two() / 2);
            sums.iter_mut().zip(high).for_each(|(low, high)| *low += high);
        }
        check(Elem::F64, &[&x], &sums, |b, arrays| {
            let x = b.load(arrays[0], len);
            vec![(b.sum(x), 1)]
        });
    }
}

#[test]
fn elements_move_between_vectors() {
    for (elem, len) in cases() {
        let (x, y) = (numbers(7, len), numbers(8, 5));
        let all = [&x[..], &y, &[3.0]].concat();
        let order: Vec<usize> = (0..len + 2).map(|i| (7 * i + 3) % all.len()).collect();
        let shuffled: Vec<f64> = order.iter().map(|&i| all[i]).collect();
        let expected = [&all[..], &shuffled, &x[len / 3..], &vec![x[len - 1]; len]].concat();
        check(elem, &[&x, &y], &expected, |b, arrays| {
            let parts = [b.load(arrays[0], len), b.load(arrays[1], 5), b.number(elem, 3.0)];
            let last = b.slice(parts[0], len - 1, 1);
            vec![
                (b.concat(&parts), all.len()),
                (b.shuffle(&parts, &order), order.len()),
                (b.slice(parts[0], len / 3, len - len / 3), len - len / 3),
                (b.splat(last, len), len),
            ]
        });
    }
}

#[test]
fn matrices_in_vectors_multiply() {
    for elem in ELEMS {
        for [m, n, k] in [[1, 1, 1], [2, 2, 2], [3, 5, 2], [4, 4, 4], [2, 16, 3]] {
            let (a, b, c) = (numbers(1, m * k), numbers(2, k * n), numbers(3, m * n));
            let element =
                |i| c[i] + (0..k).map(|l| a[i / n * k + l] * b[l * n + i % n]).sum::<f64>();
            let expected: Vec<f64> = (0..m * n).map(element).collect();
            check(elem, &[&a, &b, &c], &expected, |b, arrays| {
                let [x, y, z] =
                    [(0, m * k), (1, k * n), (2, m * n)].map(|(i, len)| b.load(arrays[i], len));
                vec![(b.mma([m, n, k], x, y, z), m * n)]
            });
        }
    }
}

#[test]
fn butterflies_follow_complex_arithmetic() {
    for (elem, len) in cases().filter(|&(elem, _)| is_float(elem)) {
        let data = numbers(9, 6 * len);
        let result = |number: usize| {
            let [a_re, a_im, b_re, b_im, w_re, w_im] =
                std::array::from_fn(|j| data[j * len + number % len]);
            let (re, im) = (w_re * b_re - w_im * b_im, w_re * b_im + w_im * b_re);
            [a_re + re, a_im + im, a_re - re, a_im - im][number / len]
        };
        check(elem, &[&data], &(0..4 * len).map(result).collect::<Vec<_>>(), |b, arrays| {
            let [x, y, w] = [0, 2, 4].map(|j| [j, j + 1].map(|j| b.load(arrays[0] + j * len, len)));
            b.butterfly(x, y, w).concat().into_iter().map(|vector| (vector, len)).collect()
        });
    }
}

#[test]
fn strides_go_either_way() {
    for (elem, len) in cases() {
        let (x, size) = (numbers(1, 3 * len - 2), 2 * len - 1);
        let spread = |i: usize| if i.is_multiple_of(2) { x[3 * (i / 2)] } else { 99.0 };
        for isa in targets() {
            let mut arrays = [Array::new(elem, x.clone()), Array::new(elem, vec![99.0; size])];
            assert!(run(isa, &mut arrays, |b| {
                let (from, to) = (b.input(elem, x.len()), b.output(elem, size));
                let backwards = b.load_strided(from + (x.len() - 1), len, -3);
                b.store_strided(to + (size - 1), backwards, -2);
            }));
            assert_eq!(arrays[1].numbers(), (0..size).map(spread).collect::<Vec<_>>(), "{isa}");
        }
    }
}

#[test]
fn indices_are_followed_and_checked() {
    for (elem, integer) in ELEMS.into_iter().flat_map(|elem| [(elem, Elem::I32), (elem, Elem::I64)])
    {
        for (len, isa) in
            [1, 3, 19].into_iter().flat_map(|len| targets().map(move |isa| (len, isa)))
        {
            let x = numbers(1, 12);
            let good: Vec<usize> = (0..len).map(|i| (9 + 7 * i) % 10).collect();
            let mut expected = [0.0; 10];
            good.iter().zip(0..).for_each(|(&at, i)| expected[at] = x[2 + at] + f64::from(i));
            for last in [None, Some(-1.0), Some(10.0), Some(f64::MAX), Some(f64::MIN)] {
                let mut indices: Vec<f64> = good.iter().map(|&at| at as f64).collect();
                indices[len - 1] = last.unwrap_or(indices[len - 1]);
                let mut arrays = [
                    Array::new(elem, x.clone()),
                    Array::new(integer, indices),
                    Array::new(elem, (0..len).map(|i| i as f64)),
                    Array::new(elem, [0.0; 10]),
                ];
                let succeeded = run(isa, &mut arrays, |b| {
                    let (x, indices, counts) =
                        (b.input(elem, 12), b.input(integer, len), b.input(elem, len));
                    let (indices, counts) = (b.load(indices, len), b.load(counts, len));
                    let gathered = b.gather(x + 2, indices);
                    let (result, sum) = (b.output(elem, 10), b.add(gathered, counts));
                    b.scatter(result, indices, sum);
                });
                assert_eq!(succeeded, last.is_none(), "{isa}, {elem}, {last:?}");
                assert_eq!(arrays[3].numbers(), if succeeded { &expected[..] } else { &[0.0; 10] });
            }
        }
    }
}

#[test]
fn loops_nest_and_carry_vectors() {
    for (elem, len) in cases() {
        let x = numbers(2, 12 * len);
        let (mut even, mut odd) = (vec![0.0; len], vec![1.0; len]);
        for row in x.chunks(len) {
            (even, odd) = (odd.iter().zip(row).map(|(sum, x)| sum + x).collect(), even);
        }
        check(elem, &[&x], &[even, odd].concat(), |b, arrays| {
            let mut sums = [0.0, 1.0].map(|start| {
                let start = b.number(elem, start);
                b.splat(start, len)
            });
            b.repeat(3, &mut sums, |b, i, sums| {
                let block = b.advance(arrays[0], i, 4 * len as isize);
                b.repeat(4, sums, |b, j, sums| {
                    let row = b.advance(block, j, len as isize);
                    let row = b.load(row, len);
                    (sums[0], sums[1]) = (b.add(sums[1], row), sums[0]);
                });
            });
            b.repeat(0, &mut sums, |b, _, sums| sums[0] = b.load(arrays[0] + x.len(), len));
            sums.map(|sum| (sum, len)).to_vec()
        });
    }
}

#[test]
fn a_loop_takes_its_bounds_from_data() {
    for (isa, integer) in targets().flat_map(|isa| [(isa, Elem::I32), (isa, Elem::I64)]) {
        for (bounds, sum) in
            [([1, 4], Some(14.0)), ([3, 2], Some(0.0)), ([0, 5], None), ([-1, 2], None)]
        {
            let mut arrays = [
                Array::new(integer, bounds.map(f64::from)),
                Array::new(Elem::F32, [1.0, 2.0, 4.0, 8.0]),
                Array::new(Elem::F32, [-1.0]),
            ];
            let succeeded = run(isa, &mut arrays, |b| {
                let (bounds, x) = (b.input(integer, 2), b.input(Elem::F32, 4));
                let [from, to] = [0, 1].map(|number| {
                    let bound = b.load(bounds + number, 1);
                    b.index(bound, 4)
                });
                let mut sum = [b.constant(0f32)];
                b.repeat_between(from, to, &mut sum, |b, i, sum| {
                    let x = b.advance(x, i, 1);
                    let x = b.load(x, 1);
                    sum[0] = b.add(sum[0], x);
                });
                let result = b.output(Elem::F32, 1);
                b.store(result, sum[0]);
            });
            assert_eq!(succeeded.then(|| arrays[2].numbers()[0]), sum, "{isa}");
        }
    }
}

/// Loads and stores that overlap in every way, so that the scheduler has something to get wrong.
#[test]
fn accesses_to_one_array_keep_their_order() {
    const SIZE: usize = 48;
    for (seed, elem) in (0..40).zip(ELEMS.into_iter().cycle()) {
        let draws: Vec<usize> =
            numbers(seed, 72).into_iter().map(|x| (x + 16.0) as usize).collect();
        let moves = || {
            draws
                .as_chunks()
                .0
                .iter()
                .map(|&[from, to, len, kind]| (from, to, len / 2 + 1, kind % 4))
        };
        let mut expected = numbers(99, SIZE);
        for (from, to, len, _) in moves() {
            let moved: Vec<f64> = expected[from..][..len].iter().map(|x| 1.0 - x).collect();
            expected[to..][..len].copy_from_slice(&moved);
        }
        for isa in targets() {
            let mut arrays = [Array::new(elem, numbers(99, SIZE))];
            assert!(run(isa, &mut arrays, |b| {
                let (x, one) = (b.output(elem, SIZE), b.number(elem, 1.0));
                for (from, to, len, kind) in moves() {
                    let (from_index, to_index) = (b.fixed_index(from), b.fixed_index(to));
                    let source = if kind == 0 { b.advance(x, from_index, 1) } else { x + from };
                    let target = if kind == 1 { b.advance(x, to_index, 1) } else { x + to };
                    let loaded = match kind {
                        2 => b.load_strided(source + (len - 1), len, -1),
                        _ => b.load(source, len),
                    };
                    let moved = b.sub(one, loaded);
                    match kind {
                        2 => b.store_strided(target + (len - 1), moved, -1),
                        _ => b.store(target, moved),
                    }
                }
            }));
            assert_eq!(arrays[0].numbers(), expected, "{isa}, seed {seed}");
        }
    }
}

#[test]
fn the_longest_vectors_work_in_place() {
    let x = numbers(1, 4096);
    for isa in targets() {
        let mut arrays = [Array::new(Elem::F64, x.clone())];
        assert!(run(isa, &mut arrays, |b| {
            let place = b.output(Elem::F64, 4096);
            let x = b.load(place, 4096);
            let result = b.fma(x, x, x);
            b.store(place, result);
        }));
        assert_eq!(arrays[0].numbers(), x.iter().map(|x| x * x + x).collect::<Vec<_>>());
    }
}

#[test]
fn long_vectors_with_several_results_fit_the_registers() {
    const LEN: usize = 2048;
    for isa in targets() {
        let mut arrays = [Array::new(Elem::F64, (0..4 * LEN).map(|i| (i / LEN) as f64))];
        assert!(run(isa, &mut arrays, |b| {
            let data = b.output(Elem::F64, 4 * LEN);
            let [x, y] = [data, data + 2 * LEN].map(|at| [at, at + LEN].map(|at| b.load(at, LEN)));
            for (number, result) in b.butterfly(x, y, y).concat().into_iter().enumerate() {
                b.store(data + number * LEN, result);
            }
        }));
        assert_eq!(arrays[0].numbers(), [-5.0, 13.0, 5.0, -11.0].map(|x| [x; LEN]).concat());
    }
}

#[test]
fn spare_lanes_raise_no_exception() {
    unsafe extern "C" {
        safe fn feclearexcept(flags: i32) -> i32;
        safe fn fetestexcept(flags: i32) -> i32;
    }
    let all = if cfg!(target_arch = "powerpc64") { 0x3e00_0000 } else { 0x3f };
    for (options, len) in
        crate::targets().flat_map(|options| LENGTHS.map(|len| (options.clone(), len)))
    {
        let routine = Routine::build(&options, |b| {
            let place = b.output(Elem::F64, len);
            let x = b.load(place, len);
            let quotient = b.div(x, x);
            b.store(place, quotient);
        });
        let (routine, mut x) = (routine.unwrap(), vec![2.0; len]);
        feclearexcept(all);
        routine.run(&mut [(&mut x[..]).into()]).unwrap();
        assert_eq!((fetestexcept(all), x), (0, vec![1.0; len]), "{options}");
    }
}
