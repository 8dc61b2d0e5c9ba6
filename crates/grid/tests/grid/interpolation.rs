//! Interpolation, against textbook formulas that know nothing of blocks.

use crate::{LookUp, counting, tabulate};
use oribi_grid::Interpolation::{Cubic, Linear, Nearest};
use oribi_grid::{Cache, Dialect, Interpolation, Outside, Sampler};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// The weight of each node that counts at `x`, which lies on the axis.
fn weights(nodes: &[f64], x: f64, interpolation: Interpolation) -> Vec<(usize, f64)> {
    let Some(cell) = nodes.windows(2).position(|pair| (x - pair[0]) * (x - pair[1]) <= 0.0) else {
        return vec![(0, 1.0)];
    };
    let w = (x - nodes[cell]) / (nodes[cell + 1] - nodes[cell]);
    let lagrange = |first: usize, count: usize, share: f64| {
        let all = first..first + count;
        let others = move |i: usize| (first..first + count).filter(move |&j| j != i);
        let basis = move |i: usize| {
            others(i).map(|j| (x - nodes[j]) / (nodes[i] - nodes[j])).product::<f64>()
        };
        all.map(move |i| (i, share * basis(i)))
    };
    match (interpolation, cell > 0, cell + 2 < nodes.len()) {
        (Nearest, ..) => vec![(cell + usize::from(w >= 0.5), 1.0)],
        (Linear, ..) | (Cubic, false, false) => lagrange(cell, 2, 1.0).collect(),
        (Cubic, false, true) => lagrange(cell, 3, 1.0).collect(),
        (Cubic, true, false) => lagrange(cell - 1, 3, 1.0).collect(),
        (Cubic, true, true) => lagrange(cell - 1, 3, 1.0 - w).chain(lagrange(cell, 3, w)).collect(),
    }
}

fn reference(
    axes: &[Vec<f64>],
    point: &[f64],
    interpolation: Interpolation,
    node: &mut Vec<f64>,
    field: &dyn Fn(&[f64]) -> f64,
) -> f64 {
    let Some(nodes) = axes.get(node.len()) else { return field(node) };
    let (first, last) = (nodes[0], nodes[nodes.len() - 1]);
    let x = point[node.len()].clamp(first.min(last), first.max(last));
    let term = |(index, weight): (usize, f64)| {
        node.push(nodes[index]);
        let value = reference(axes, point, interpolation, node, field);
        node.pop();
        weight * value
    };
    weights(nodes, x, interpolation).into_iter().map(term).sum()
}

fn random_axis(random: &mut SmallRng, longest: usize) -> Vec<f64> {
    let nodes = if random.random_bool(0.3) {
        random.random_range(1..5)
    } else {
        random.random_range(1..longest)
    };
    let (first, sign) =
        (random.random_range(-50.0..50.0), if random.random() { 1.0 } else { -1.0 });
    let kind = random.random_range(0..4);
    let mut walked = 0.0;
    let node = |i: f64| match kind {
        0 => first + sign * 0.7 * i,
        1 => f64::from((first + sign * 0.1 * i) as f32),
        2 => first + sign * i * i / nodes as f64,
        _ => {
            walked += random.random_range(0.3..2.0);
            first + sign * walked
        }
    };
    counting(nodes).into_iter().map(node).collect()
}

#[test]
fn random_grids_agree_with_the_formulas() {
    let mut random = SmallRng::seed_from_u64(1);
    for case in 0..96 {
        let rank = 1 + case % 4;
        let axes: Vec<_> =
            (0..rank).map(|_| random_axis(&mut random, [9000, 200, 40, 20][rank - 1])).collect();
        let (fields, as_floats) = (random.random_range(1..4), random.random());
        let field = |number: usize, node: &[f64]| {
            let phase = node.iter().fold(number as f64, |phase, x| 3.0 * phase + x);
            f64::from(phase.sin() as f32)
        };
        let grids =
            (0..fields).map(|number| tabulate(&axes, as_floats, |node| field(number, node)));
        let grid = grids.reduce(|all, one| all.join(&one).unwrap()).unwrap();
        for interpolation in [Nearest, Linear, Cubic] {
            let number = random.random_range(0..fields);
            let look_up = LookUp::new(&grid, number, interpolation, Outside::Clamp);
            for _ in 0..40 {
                let coordinate = |nodes: &Vec<f64>| {
                    let (first, last) = (nodes[0], nodes[nodes.len() - 1]);
                    match random.random_bool(0.2) {
                        true => nodes[random.random_range(0..nodes.len())],
                        false => first + (last - first) * random.random_range(-0.1..1.1),
                    }
                };
                let point: Vec<f64> = axes.iter().map(coordinate).collect();
                let expected = reference(&axes, &point, interpolation, &mut Vec::new(), &|node| {
                    field(number, node)
                });
                let (first, again) = (look_up.at(&point), look_up.at(&point));
                assert!(
                    (first - expected).abs() < 1e-9,
                    "case {case}, {interpolation:?} at {point:?}: {first}, not {expected}"
                );
                assert_eq!(first.to_bits(), again.to_bits(), "a miss and a hit differ");
            }
        }
    }
}

#[test]
fn outside_is_what_was_chosen() {
    let grid = tabulate(&[vec![4.0, 2.0, 0.0], vec![7.0]], true, |node| 10.0 * node[0]);
    for interpolation in [Nearest, Linear, Cubic] {
        let at = |outside, x| {
            format!("{:?}", LookUp::new(&grid, 0, interpolation, outside).try_at(&[x, -1e300]))
        };
        let all = |x| {
            [Outside::Clamp, Outside::Value(-1.0), Outside::Fault(5)].map(|outside| at(outside, x))
        };
        assert_eq!(all(4.0), ["Ok(40.0)"; 3]);
        assert_eq!(all(0.0), ["Ok(0.0)"; 3]);
        for x in [4f64.next_up(), f64::MAX, f64::INFINITY] {
            assert_eq!(all(x), ["Ok(40.0)", "Ok(-1.0)", "Err(\"fault 5\")"]);
        }
        assert_eq!(all(f64::NAN), ["Ok(NaN)", "Ok(NaN)", "Err(\"fault 5\")"]);
    }
}

#[test]
fn the_dialects_differ_where_they_should() {
    let cache = Cache::new(1 << 20);
    let both = |values: [f64; 4], interpolation, x| {
        let grid = tabulate(&[counting(4)], false, |node| values[node[0] as usize]);
        let at = |dialect| {
            LookUp::with(&grid, 0, interpolation, Outside::Clamp, dialect, &cache).at(&[x])
        };
        format!("{:?}", [Dialect::Oribi, Dialect::Easi].map(at))
    };
    assert_eq!(both([1.0, 2.0, f64::NAN, 4.0], Linear, 1.0), "[2.0, NaN]");
    assert_eq!(both([1.0, 2.0, f64::NAN, 4.0], Linear, 3.0), "[4.0, 4.0]");
    assert_eq!(both([0.0, 1.0, 4.0, 9.0], Cubic, 0.5), "[0.25, 0.5]");
    assert_eq!(both([0.0, 1.0, 4.0, 9.0], Cubic, 1.5), "[2.25, 2.25]");
    assert_eq!(both([0.0, 1.0, 4.0, 9.0], Nearest, 1.5), "[4.0, 4.0]");
}

#[test]
fn a_constant_field_stays_constant() {
    let grid = tabulate(&[vec![0.0, 0.3, 1.1, 2.0], counting(5)], false, |_| 0.1);
    for interpolation in [Linear, Cubic] {
        let look_up = LookUp::new(&grid, 0, interpolation, Outside::Clamp);
        assert!(counting(99).iter().all(|i| look_up.at(&[i / 49.0, i / 23.0]) == 0.1));
    }
}

#[test]
fn an_axis_must_rise_or_fall() {
    let refusal = |nodes: &[f64]| {
        let grid = tabulate(&[nodes.to_vec()], false, |_| 0.0);
        Sampler::new(&grid, Linear, Dialect::Oribi, &Cache::new(0), &mut Vec::new()).err().unwrap()
    };
    assert!(
        refusal(&[0.0, 2.0, 1.0, 3.0])
            .ends_with("`x` must rise or fall throughout, but has 2 at index 1 and then 1")
    );
    assert!(refusal(&[5.0, 5.0]).contains("must rise or fall"));
    assert!(refusal(&[0.0, f64::NAN]).ends_with("has the coordinate NaN at index 1"));
}
