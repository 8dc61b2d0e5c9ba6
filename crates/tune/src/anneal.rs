//! Simulated annealing, over sequences and over sets of choices.

use rand::Rng;
use rand::rngs::SmallRng;

/// The relative loss that is accepted one time in e, at the start and at the end.
const TEMPERATURES: [f64; 2] = [0.1, 0.005];

/// Walks from `start` until `judge` gives nothing. For each state, `judge` gives its cost, which is
/// positive and may be infinite, and how far the search has come, from 0 to 1. It keeps what it likes.
pub fn anneal<S>(
    start: S,
    random: &mut SmallRng,
    neighbour: impl Fn(&S, &mut SmallRng) -> S,
    mut judge: impl FnMut(&S) -> Option<(f64, f64)>,
) {
    let Some((cost, _)) = judge(&start) else { return };
    let mut present = (start, cost);
    loop {
        let next = neighbour(&present.0, random);
        let Some((cost, progress)) = judge(&next) else { return };
        let [hot, cold] = TEMPERATURES;
        let temperature = hot * (cold / hot).powf(progress);
        if cost <= present.1 || random.random::<f64>() < (present.1 / cost).powf(1.0 / temperature)
        {
            present = (next, cost);
        }
    }
}

/// The sequence with one item added, dropped, replaced or moved.
pub fn edited<T: Copy>(items: &[T], choices: &[T], most: usize, random: &mut SmallRng) -> Vec<T> {
    let mut items = items.to_vec();
    let mut new = Some(choices[random.random_range(..choices.len())]);
    let edit = random.random_range(0..4);
    if !items.is_empty() && (edit > 0 || items.len() >= most) {
        let old = items.remove(random.random_range(..items.len()));
        new = [new, None, new, Some(old)][edit];
    }
    if let Some(item) = new {
        items.insert(random.random_range(..=items.len()), item);
    }
    items
}
