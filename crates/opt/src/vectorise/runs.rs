//! Reads of neighbouring elements, such as a grid's stencil or a row of a table, form a *run*. Each
//! point loads its run in one piece, and permutations sort the words into one vector for each read.
//! That takes about as long as a single gather.

use super::POINT_BYTES;
use super::emitter::{Copies, Emitter};
use super::plan::Plan;
use super::shape::Width::Wide;
use crate::scopes::Scopes;
use oribi_ir::{Builder, Elem, Func, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;

const MAX_WORDS: i64 = 4;

/// Reads that the same points reach. Its first and last word are read, so all of it lies in the array.
pub struct Run {
    /// Its first word is `offset` after this index.
    index: Value,
    offset: i64,
    /// Each read with its word, in the words' order.
    reads: Vec<(usize, Value)>,
}

/// For every read in a run: the run at the earliest of them, and nothing at the others.
pub type Runs = FxHashMap<Value, Option<Run>>;

pub fn find_runs(func: &Func, plan: &Plan) -> Runs {
    let mut runs = Runs::default();
    if !crate::rewrite::contains(func, |op| op == Op::Read) {
        return runs;
    }
    // Each read after what it must share with its run, and its offset.
    let mut reads = Vec::new();
    // Points may leave at these without opening a region, so no run crosses one.
    let (mut scopes, mut exits) = (Scopes::new(), 0);
    for (here, inst) in func.iter() {
        scopes.pass_hiding_loops(inst.op);
        exits += u32::from(matches!(inst.op, Op::While | Op::Abort));
        if inst.op == Op::Read && plan.varies(here) {
            let (index, offset) = split_offset(func, inst.args[1]);
            reads.push(((scopes.current(), exits, inst.args[0], index), offset, here));
        }
    }
    reads.sort_unstable();
    let mut rest = &reads[..];
    while let Some(&(key, offset, _)) = rest.first() {
        let is_near = |read: &&(_, i64, _)| read.0 == key && read.1 - offset < MAX_WORDS;
        let near;
        (near, rest) = rest.split_at(rest.iter().take_while(is_near).count());
        if near[near.len() - 1].1 > offset {
            let reads: Vec<_> =
                near.iter().map(|read| ((read.1 - offset) as usize, read.2)).collect();
            let earliest = near.iter().fold(near[0].2, |earliest, read| earliest.min(read.2));
            runs.extend(near.iter().map(|read| (read.2, None)));
            runs.insert(earliest, Some(Run { index: key.3, offset, reads }));
        }
    }
    runs
}

/// An index as another one plus a small constant.
fn split_offset(func: &Func, mut index: Value) -> (Value, i64) {
    const MOST_TERMS: usize = 4;
    let mut offset = 0;
    for _ in 0..MOST_TERMS {
        let Inst { op: Op::Add, args: [rest, term, _], .. } = func[index] else { break };
        let Some(Ok(term)) = func[term].bits().map(|bits| i32::try_from(bits as i64)) else {
            break;
        };
        (index, offset) = (rest, offset + i64::from(term));
    }
    (index, offset)
}

impl Emitter<'_> {
    pub fn read_run(&mut self, base: Value, run: &Run) {
        let (ty, lanes) = (self.integers(Wide), usize::from(self.shape.lanes));
        let length = run.reads[run.reads.len() - 1].0 + 1;
        // Each point has `room` lanes, so its vector of points fills as many vectors.
        let room = length.next_power_of_two();
        let constant = |out: &mut Builder, lane: &dyn Fn(usize) -> usize| {
            let table = out.table((0..lanes).map(|i| lane(i) as u64).collect());
            out.push(Inst { op: Op::Row, ty, args: [Value(0), Value(0), Value(table)] })
        };
        let places = self.store_addresses(base, run);
        let masks = (0..lanes / room).map(|place| {
            let is_free = |lane: usize| usize::from(lane / room != place || lane % room >= length);
            let free = constant(&mut self.out, &is_free);
            self.out.with_constant(Op::Eq, free, 0)
        });
        let masks: Vec<Value> = masks.collect();
        let load = |out: &mut Builder, point: usize| {
            let place = point % masks.len();
            let stored = out.with_constant(Op::Add, places, point as u64 * POINT_BYTES);
            let address = out.typed(Op::Load, Type::ADDR, &[stored]);
            let before = (place * room) as u64 * POINT_BYTES;
            let address = out.with_constant(Op::Add, address, before.wrapping_neg());
            out.typed(Op::LoadMasked, ty, &[address, masks[place]])
        };
        let [even, odd] = [0, 1].map(|parity| constant(&mut self.out, &|lane| 2 * lane + parity));

        // Each round parts the even lanes from the odd ones, and so sorts by one bit of the word.
        let mut words = Vec::new();
        let last = self.copies(Wide, |out, copy| {
            let filled = (0..room).map(|vector| {
                let first = copy as usize * lanes + vector * masks.len();
                (first + 1..first + masks.len()).fold(load(out, first), |others, point| {
                    let loaded = load(out, point);
                    out.op(Op::Or, &[others, loaded])
                })
            });
            let mut vectors: Vec<Value> = filled.collect();
            for _ in 0..room.ilog2() {
                let pairs = [even, odd]
                    .into_iter()
                    .flat_map(|picks| vectors.chunks(2).map(move |pair| [picks, pair[0], pair[1]]));
                vectors = pairs.map(|operands| out.op(Op::Permute2, &operands)).collect();
            }
            if copy == 0 {
                words.clone_from(&vectors);
            }
            vectors[0]
        });
        for &(word, read) in &run.reads {
            let (vectors, elem) = (last.starting_at(words[word]), self.source[read].ty.elem);
            let typed = match elem {
                Elem::I64 => vectors,
                _ => self.copies(Wide, |out, k| out.bitcast(elem, vectors.get(k))),
            };
            self.define(read, typed);
        }
    }

    /// Fills a working row with the address of each point's run. Idle lanes get harmless memory.
    fn store_addresses(&mut self, base: Value, run: &Run) -> Value {
        let row = self.working_row(0);
        let first =
            self.out.with_constant(Op::Add, base, (run.offset as u64).wrapping_mul(POINT_BYTES));
        let (first, indices) = (self.splat_address(first), self.natural(run.index));
        let shift = u64::from(POINT_BYTES.ilog2());
        let offsets = self.copies(Wide, |out, k| out.with_constant(Op::Shl, indices.get(k), shift));
        let mut addresses: Copies = self.each(Wide, Op::Add, [first, offsets]);
        if let Some(active) = self.active(Wide) {
            let harmless = self.splat_address(row);
            addresses = self.each(Wide, Op::Select, [active, addresses, harmless]);
        }
        self.store_row(row, addresses);
        row
    }
}
