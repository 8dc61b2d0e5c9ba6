//! What has been read from files and not yet been cut into blocks.
//!
//! A piece is far larger than a block, so it must not be read anew for each; yet most of it may belong
//! to other ranks. So only its part near the *hull*, the box around all blocks asked for so far, is
//! kept, until all blocks there have been cut. When the points outgrow that part, it grows faster.

use super::Store;
use crate::region::{Index, Region};
use crate::source::{Nodes, Piecing};
use rustc_hash::FxHashMap;
use std::array::from_fn;
use std::collections::BTreeMap;

/// Until they fill this much, pieces are kept whole.
const UNCROPPED_BYTES: usize = 16 << 20;

/// A store, and the number of a piece along each axis.
pub type Key = (u64, Index);

struct Piece {
    /// What was read last.
    region: Region,
    /// How often it had to grow.
    growths: u32,
    kept: Option<Kept>,
}

struct Kept {
    nodes: Nodes,
    serial: u64,
    /// The blocks that need it and are still missing.
    uses: usize,
}

#[derive(Default)]
pub struct Pieces {
    known: FxHashMap<Key, Piece>,
    /// The kept ones, by their serial numbers.
    order: BTreeMap<u64, Key>,
    serials: u64,
    /// The serial number of the piece that [`Pieces::next_in_excess`] gave last.
    visited: u64,
    hulls: FxHashMap<u64, Region>,
    pub bytes: usize,
}

impl Pieces {
    pub fn widen_hull(&mut self, store: u64, needed: Region) {
        self.hulls.entry(store).and_modify(|hull| *hull = hull.hull(&needed)).or_insert(needed);
    }

    pub fn hull(&self, store: u64) -> Region {
        self.hulls[&store]
    }

    /// Whether all these nodes are kept.
    pub fn cover(&self, store: u64, piecing: Piecing, nodes: &Region) -> bool {
        nodes.tiles(piecing.shape).indices().all(|tile| {
            let needed = Region::tile(tile, piecing.shape).intersect(nodes);
            let piece = self.known.get(&(store, tile));
            piece.is_some_and(|piece| piece.kept.is_some() && piece.region.contains(&needed))
        })
    }

    /// While more is kept than is harmless, gives a store's pieces in turn, the oldest first.
    pub fn next_in_excess(&mut self, store: u64) -> Option<(Key, Region)> {
        if self.bytes <= UNCROPPED_BYTES {
            return None;
        }
        let mut round = self.order.range(self.visited + 1..).chain(&self.order);
        let (&serial, &key) = round.find(|(_, key)| key.0 == store)?;
        self.visited = serial;
        Some((key, self.known[&key].region))
    }

    /// Drops a piece that has served its purpose, so that it does not count as read in vain.
    pub fn discard(&mut self, key: Key) {
        self.release(key);
        self.known.remove(&key);
    }

    /// Lends a piece to a block, if it is kept and has what is needed.
    pub fn lend(&mut self, key: Key, needed: &Region, cut: impl FnOnce(&Nodes)) -> bool {
        let kept = self.known.get_mut(&key).and_then(|piece| piece.kept.as_mut());
        let Some(kept) = kept.filter(|kept| kept.nodes.region.contains(needed)) else {
            return false;
        };
        cut(&kept.nodes);
        kept.uses = kept.uses.saturating_sub(1);
        if kept.uses == 0 {
            self.release(key);
        }
        true
    }

    /// Chooses the part of a piece to read, around the part that is needed now.
    pub fn plan(&mut self, store: &Store, piecing: Piecing, tile: Index, needed: Region) -> Region {
        let key = (store.id, tile);
        self.release(key);
        let whole = Region::tile(tile, piecing.shape).intersect(&Region::whole(store.data.shape));
        let hull = self.hulls[&store.id];
        let margin = hull.shape().map(|extent| extent / 8);
        let has_room =
            self.bytes + store.bytes_of(&whole) <= UNCROPPED_BYTES.min(store.cache.cap() / 8);
        let near_hull = if has_room { whole } else { hull.widened(margin, margin) };
        let (wanted, growths) = match self.known.get(&key) {
            None => (near_hull, 0),
            // It was read in vain, so the cache is too small for the points: read little, if that helps.
            Some(old) if old.region.contains(&needed) => {
                (if piecing.is_indivisible { old.region } else { needed }, 0)
            }
            Some(&Piece { region: old, growths, .. }) => {
                let growth = old.shape().map(|extent| extent * ((2 << growths.min(8)) - 1));
                let before =
                    from_fn(|d| if needed.start[d] < old.start[d] { growth[d] } else { 0 });
                let after = from_fn(|d| if needed.end[d] > old.end[d] { growth[d] } else { 0 });
                (old.widened(before, after).hull(&near_hull), growths + 1)
            }
        };
        let region = wanted.intersect(&whole);
        self.known.insert(key, Piece { region, growths, kept: None });
        region
    }

    /// Keeps the nodes that `plan` chose.
    pub fn keep(&mut self, key: Key, nodes: Nodes, uses: usize) {
        if let Some(piece) = self.known.get_mut(&key) {
            self.serials += 1;
            self.bytes += size_of_val(&nodes.units[..]);
            self.order.insert(self.serials, key);
            piece.kept = Some(Kept { nodes, serial: self.serials, uses });
        }
    }

    fn release(&mut self, key: Key) {
        if let Some(kept) = self.known.get_mut(&key).and_then(|piece| piece.kept.take()) {
            self.bytes -= size_of_val(&kept.nodes.units[..]);
            self.order.remove(&kept.serial);
        }
    }

    /// False if none is kept.
    pub fn evict_oldest(&mut self) -> bool {
        self.order.values().next().copied().map(|key| self.release(key)).is_some()
    }

    pub fn forget(&mut self, store: u64) {
        let kept: Vec<Key> = self.order.values().copied().filter(|key| key.0 == store).collect();
        kept.into_iter().for_each(|key| self.release(key));
        self.known.retain(|key, _| key.0 != store);
        self.hulls.remove(&store);
    }
}
