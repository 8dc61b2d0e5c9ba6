//! The blocks in a cache. Those of one store that were loaded together share a *slab*, and are
//! evicted together, oldest first: look-ups leave no trace by which to rank them.

use super::memory::{HUGE_PAGE, Memory, Table};
use super::{Store, readers};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

struct Slab {
    store: u64,
    table: Arc<Table>,
    is_pinned: bool,
    memory: Memory,
    /// The numbers of the blocks in it.
    blocks: Vec<usize>,
}

#[derive(Default)]
pub struct Slabs {
    live: VecDeque<Slab>,
    /// Evicted in that epoch, but perhaps still being read.
    retired: VecDeque<(u64, Memory)>,
    pub live_bytes: usize,
    pub retired_bytes: usize,
}

impl Slabs {
    /// The size of a store's slabs in a cache of this size.
    pub fn size(block_bytes: usize, blocks: usize, cap: usize) -> usize {
        (cap / 32).min(HUGE_PAGE).min(block_bytes * blocks).max(block_bytes)
    }

    /// Makes a block known to generated code. False if the store's latest slab has no room.
    pub fn publish(&mut self, store: &Store, block: usize, units: &[u32]) -> bool {
        let latest = self.live.iter_mut().rfind(|slab| slab.store == store.id);
        let has_room =
            |slab: &&mut Slab| (slab.blocks.len() + 1) * units.len() * 4 <= slab.memory.bytes();
        let Some(slab) = latest.filter(has_room) else { return false };
        let address = slab.memory.write(slab.blocks.len() * units.len(), units);
        slab.blocks.push(block);
        slab.table.entry(block).store(store.entry_for(address), Release);
        true
    }

    pub fn add(&mut self, store: &Store, memory: Memory) {
        self.live_bytes += memory.bytes();
        let (table, is_pinned) = (store.table.clone(), store.is_pinned());
        self.live.push_back(Slab { store: store.id, table, is_pinned, memory, blocks: Vec::new() });
    }

    /// False if all that is left is pinned.
    pub fn evict_oldest(&mut self) -> bool {
        let oldest = self.live.iter().position(|slab| !slab.is_pinned);
        let Some(slab) = oldest.and_then(|oldest| self.live.remove(oldest)) else { return false };
        slab.blocks.iter().for_each(|&block| slab.table.entry(block).store(0, Relaxed));
        self.live_bytes -= slab.memory.bytes();
        self.retired_bytes += slab.memory.bytes();
        self.retired.push_back((readers::end_epoch(), slab.memory));
        true
    }

    /// Frees the evicted slabs that no code reads any more.
    pub fn collect(&mut self) {
        let oldest = if self.retired.is_empty() { 0 } else { readers::oldest_epoch() };
        let free = self.retired.partition_point(|(epoch, _)| *epoch < oldest);
        self.retired_bytes -=
            self.retired.drain(..free).map(|(_, memory)| memory.bytes()).sum::<usize>();
    }

    pub fn forget(&mut self, store: u64) {
        self.live.retain(|slab| slab.store != store);
        self.live_bytes = self.live.iter().map(|slab| slab.memory.bytes()).sum();
        self.collect();
    }
}
