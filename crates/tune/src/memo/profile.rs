//! How often a function gets which arguments.

use crate::Result;
use oribi_ir::Service;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::sync::{Mutex, PoisonError};

const FORMAT: u32 = 1;
/// Arguments that first come after so many others count as misses.
const MAX_DISTINCT: usize = 1 << 20;
const MAX_LISTED: usize = 1 << 14;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub format: u32,
    pub function: String,
    pub calls: u64,
    /// The calls whose arguments had come before.
    pub hits: u64,
    /// The arguments that are finite and came more than once, the most frequent first.
    pub frequent: Vec<Frequent>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frequent {
    pub arguments: Vec<f64>,
    pub count: u64,
}

impl Profile {
    /// The share of further calls that a table would serve: by Good and Turing's estimate, all but
    /// that of the arguments which came just once.
    pub fn expected_hits(&self) -> f64 {
        self.frequent.iter().map(|it| it.count as f64).sum::<f64>() / self.calls.max(1) as f64
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("it holds only strings and numbers") + "\n"
    }

    pub fn from_json(text: &str) -> Result<Profile> {
        let profile: Profile = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
        crate::file::check_format(profile.format, FORMAT).map(|()| profile)
    }
}

#[derive(Default)]
pub struct Counter(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    calls: u64,
    by_key: FxHashMap<Vec<u64>, u64>,
}

impl Service for Counter {
    fn call(&self, points: usize, args: &[f64], _: &mut [f64]) -> Result<()> {
        let mut counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        counts.calls += points as u64;
        for point in 0..points {
            let key: Vec<u64> =
                args[point..].iter().step_by(points).map(|it| it.to_bits()).collect();
            if counts.by_key.len() < MAX_DISTINCT || counts.by_key.contains_key(&key) {
                *counts.by_key.entry(key).or_default() += 1;
            }
        }
        Ok(())
    }
}

impl Counter {
    pub fn profile(&self, function: &str) -> Profile {
        let counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut repeated: Vec<_> = counts.by_key.iter().filter(|(_, count)| **count > 1).collect();
        repeated.sort_unstable_by_key(|&(key, &count)| (std::cmp::Reverse(count), key));
        let listed = |&(key, &count): &(&Vec<u64>, &u64)| {
            let arguments: Vec<f64> = key.iter().copied().map(f64::from_bits).collect();
            arguments.iter().all(|it| it.is_finite()).then_some(Frequent { arguments, count })
        };
        Profile {
            format: FORMAT,
            function: function.to_owned(),
            calls: counts.calls,
            hits: repeated.iter().map(|(_, count)| *count - 1).sum(),
            frequent: repeated.iter().filter_map(listed).take(MAX_LISTED).collect(),
        }
    }
}
