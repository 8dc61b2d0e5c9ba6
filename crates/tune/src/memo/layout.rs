//! Where the arguments of a profile lie in a table.

use super::{Profile, Shape};
use crate::Result;
use oribi_memo::{Hash, kept_bits};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use std::collections::BTreeMap;

/// One miss sends a whole vector through the function, so a hash without collisions is worth a search.
const HASHES_TRIED: usize = 256;

pub struct Layout {
    pub hash: Hash,
    /// By place. Of two that collide, it has the more frequent.
    pub keys: BTreeMap<usize, Vec<u64>>,
}

impl Layout {
    pub fn new(profile: &Profile, arguments: usize, shape: Shape) -> Result<Layout> {
        let mut counts = BTreeMap::<Vec<u64>, u64>::new();
        for each in &profile.frequent {
            if each.arguments.len() != arguments {
                let found = each.arguments.len();
                return Err(format!("it has {arguments} arguments, and its profile {found}"));
            }
            let key = each.arguments.iter().map(|it| it.to_bits() & kept_bits(shape.dropped_bits));
            let count = counts.entry(key.collect()).or_default();
            *count = count.saturating_add(each.count);
        }
        let mut keys: Vec<_> = counts.into_iter().collect();
        keys.sort_by_key(|&(_, count)| std::cmp::Reverse(count));

        let roomy = keys.len().pow(2).div_ceil(4).next_power_of_two();
        let mut hash = Hash::for_entries(shape.entries.min(roomy));
        let (mut best, mut random) = ((u128::MAX, hash), SmallRng::seed_from_u64(0));
        for _ in 0..HASHES_TRIED {
            let mut is_taken = vec![false; 1 << hash.bits];
            let lost = keys
                .iter()
                .filter(|(key, _)| std::mem::replace(&mut is_taken[hash.place(key)], true));
            let lost = lost.map(|&(_, count)| u128::from(count)).sum();
            best = if lost < best.0 { (lost, hash) } else { best };
            if lost == 0 {
                break;
            }
            hash.multiplier = random.random::<u64>() | 1;
        }
        let hash = best.1;
        Ok(Layout {
            hash,
            keys: keys.into_iter().rev().map(|(key, _)| (hash.place(&key), key)).collect(),
        })
    }
}
