//! A bounded table of results that threads share without a lock. Internal to Oribi: nothing here is
//! stable.
//!
//! An entry is a sequence number, the arguments and the results, all as bits. The number is zero while
//! the entry is empty and odd while it is written, so a reader that sees it change reports a miss.
//! Nobody waits: an entry that `fork` caught half written just stays unused.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

/// Sends a key to one of 2^`bits` places.
#[derive(Clone, Copy, Debug)]
pub struct Hash {
    /// Odd.
    pub multiplier: u64,
    /// From 1 to 32.
    pub bits: u32,
}

impl Hash {
    /// For a table of at most so many entries, and at least two.
    pub fn for_entries(entries: usize) -> Hash {
        Hash { multiplier: 0x9e37_79b9_7f4a_7c15, bits: entries.max(2).ilog2() }
    }

    /// Round numbers differ only in their high bits, which are therefore folded down first.
    #[inline]
    pub fn place(self, key: &[u64]) -> usize {
        let mix = |state: u64, word: &u64| {
            let mixed = state ^ word;
            (mixed ^ mixed >> 32).wrapping_mul(self.multiplier)
        };
        (key.iter().fold(0, mix) >> (64 - self.bits)) as usize
    }
}

/// The mask that clears so many low bits of a double. Up to 51, it keeps a quiet NaN a NaN.
pub fn kept_bits(dropped: u32) -> u64 {
    u64::MAX << dropped
}

pub struct Table {
    hash: Hash,
    /// The words of one entry.
    stride: usize,
    words: Box<[AtomicU64]>,
}

impl Table {
    pub fn new(hash: Hash, arguments: usize, results: usize) -> Table {
        let stride = 1 + arguments + results;
        Table { hash, stride, words: (0..stride << hash.bits).map(|_| AtomicU64::new(0)).collect() }
    }

    /// A key may lie at its own place or at the neighbouring one.
    #[inline]
    fn entries(&self, key: &[u64]) -> [&[AtomicU64]; 2] {
        let place = self.hash.place(key);
        [place, place ^ 1].map(|place| &self.words[place * self.stride..][..self.stride])
    }

    /// Whether the key is known. If not, `results` holds anything.
    #[inline]
    pub fn get(&self, key: &[u64], results: &mut [u64]) -> bool {
        self.entries(key).into_iter().any(|entry| {
            let (sequence, (stored_key, stored)) =
                (entry[0].load(Acquire), entry[1..].split_at(key.len()));
            let is_whole = sequence != 0 && sequence % 2 == 0;
            if !is_whole || stored_key.iter().zip(key).any(|(a, &b)| a.load(Relaxed) != b) {
                return false;
            }
            results.iter_mut().zip(stored).for_each(|(result, word)| *result = word.load(Relaxed));
            fence(Acquire);
            entry[0].load(Relaxed) == sequence
        })
    }

    /// Stores results in an empty place, or else over the key's own, unless another thread writes there.
    pub fn insert(&self, key: &[u64], results: &[u64]) {
        let [own, other] = self.entries(key);
        let holds_another = own[0].load(Relaxed) != 0
            && own[1..].iter().zip(key).any(|(a, &b)| a.load(Relaxed) != b);
        let entry = if holds_another && other[0].load(Relaxed) == 0 { other } else { own };
        let sequence = entry[0].load(Relaxed) & !1;
        if entry[0].compare_exchange(sequence, sequence + 1, Acquire, Relaxed).is_ok() {
            fence(Release);
            let words = key.iter().chain(results);
            entry[1..].iter().zip(words).for_each(|(word, &bits)| word.store(bits, Relaxed));
            entry[0].store(sequence + 2, Release);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_that_fight_over_two_entries_never_read_a_mixture() {
        let table = Table::new(Hash::for_entries(2), 2, 2);
        assert!(!table.get(&[0, 0], &mut [0; 2]));
        let work = |thread: u64| {
            let mut hits = 0;
            for round in 0..200_000 {
                let (key, mut found) = ([(round / 2 + thread) % 5, 7], [0; 2]);
                let results = [key[0] * 3, !key[0]];
                if table.get(&key, &mut found) {
                    assert_eq!(found, results);
                    hits += 1;
                } else {
                    table.insert(&key, &results);
                }
            }
            hits
        };
        let hits: u64 = std::thread::scope(|scope| {
            let threads = [0, 1, 2, 3].map(|thread| scope.spawn(move || work(thread)));
            threads.into_iter().map(|thread| thread.join().unwrap()).sum()
        });
        assert!(hits > 0);
    }
}
