//! What must come before what in a straight run of instructions, and how many registers an order takes.
//! Nodes are numbered from the start of the run.

use oribi_ir::{Elem, Func, Inst, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// A list of nodes for each node.
struct Lists {
    starts: Vec<u32>,
    nodes: Vec<u32>,
}

impl Lists {
    fn of(&self, node: u32) -> &[u32] {
        &self.nodes[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    fn inverted(&self) -> Lists {
        let mut starts = vec![0; self.starts.len()];
        self.nodes.iter().for_each(|&node| starts[node as usize] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut nodes = vec![0; self.nodes.len()];
        for owner in (0..starts.len() as u32 - 1).rev() {
            for &node in self.of(owner) {
                starts[node as usize] -= 1;
                nodes[starts[node as usize] as usize] = owner;
            }
        }
        Lists { starts, nodes }
    }
}

pub struct Graph<'a> {
    insts: &'a [Inst],
    start: u32,
    needs: Lists,
    users: Lists,
    /// How often each node is an operand, and once more if it is needed after the run.
    reads: Vec<u32>,
    lazy: Vec<bool>,
    /// The registers that earlier values take.
    pub incoming: u32,
}

impl<'a> Graph<'a> {
    pub fn new(func: &'a Func, run: Range<u32>, last_uses: &[u32]) -> Graph<'a> {
        let (insts, start) = (&func.insts[run.start as usize..run.end as usize], run.start);
        let mut memory = Memory::new(func, insts);
        let mut needs = Lists { starts: vec![0], nodes: Vec::with_capacity(2 * insts.len()) };
        let mut reads: Vec<u32> =
            run.clone().map(|value| (last_uses[value as usize] >= run.end).into()).collect();
        let mut incoming = FxHashSet::default();
        let mut is_ordered = Vec::with_capacity(insts.len());
        for (node, inst) in (0..).zip(insts) {
            for operand in inst.operands() {
                if let Some(need) = operand.0.checked_sub(start) {
                    needs.nodes.push(need);
                    reads[need as usize] += 1;
                } else if takes_register(&func[*operand]) {
                    incoming.insert(operand);
                }
            }
            is_ordered.push(memory.order(node, inst, &mut needs.nodes));
            // The latest need tends to have the longest history, which is best got over with first.
            needs.nodes[needs.starts[node as usize] as usize..].sort_unstable();
            needs.starts.push(needs.nodes.len() as u32);
        }
        let users = needs.inverted();

        // Fetching a lazy node recurses, so only short chains are lazy.
        const MAX_LAZY_DEPTH: u8 = 8;
        let mut depths: Vec<u8> = Vec::with_capacity(insts.len());
        for (node, inst) in (0..).zip(insts) {
            let only_fetches = is_free(inst) || matches!(inst.op, Op::Load | Op::Splat);
            let may_wait = only_fetches && !is_ordered[node as usize] && !users.of(node).is_empty();
            let deepest = needs.of(node).iter().map(|&need| depths[need as usize]).max();
            depths.push(if may_wait { deepest.unwrap_or(0).saturating_add(1) } else { u8::MAX });
        }
        let lazy = depths.into_iter().map(|depth| depth <= MAX_LAZY_DEPTH).collect();
        Graph { insts, start, needs, users, reads, lazy, incoming: incoming.len() as u32 }
    }

    pub fn nodes(&self) -> Range<u32> {
        0..self.insts.len() as u32
    }

    pub fn op(&self, node: u32) -> Op {
        self.insts[node as usize].op
    }

    pub fn needs(&self, node: u32) -> &[u32] {
        self.needs.of(node)
    }

    pub fn users(&self, node: u32) -> &[u32] {
        self.users.of(node)
    }

    /// Whether it only fetches an operand, and needs only such nodes. It then waits for its first user.
    pub fn is_lazy(&self, node: u32) -> bool {
        self.lazy[node as usize]
    }

    pub fn is_free(&self, node: u32) -> bool {
        is_free(&self.insts[node as usize])
    }

    /// Finishes with each value before it starts on others: a node comes directly after all that it
    /// needs, and its users are the next goals.
    pub fn depth_first(&self) -> Vec<u32> {
        let mut order = Vec::with_capacity(self.insts.len());
        let mut is_met = vec![false; self.insts.len()];
        let mut path = Vec::new();
        let is_result = |&node: &u32| self.op(node).has_effect() || self.users(node).is_empty();
        let mut goals: Vec<u32> = self.nodes().rev().filter(is_result).collect();
        while let Some(goal) = goals.pop() {
            if !std::mem::replace(&mut is_met[goal as usize], true) {
                path.push((goal, self.needs(goal).iter()));
            }
            while let Some((node, needs)) = path.last_mut() {
                match needs.next_back() {
                    Some(&need) if std::mem::replace(&mut is_met[need as usize], true) => {}
                    Some(&need) => path.push((need, self.needs(need).iter())),
                    None => {
                        let node = *node;
                        if takes_register(&self.insts[node as usize]) {
                            goals.extend(self.users(node).iter().rev());
                        }
                        order.push(node);
                        path.pop();
                    }
                }
            }
        }
        order
    }

    pub fn pressure(&self) -> Pressure<'_> {
        Pressure { graph: self, unread: self.reads.clone(), live: 0 }
    }

    /// The most registers that the run's own values take at once in this order.
    pub fn peak(&self, order: &[u32]) -> u32 {
        let mut pressure = self.pressure();
        order.iter().map(|&node| pressure.pass(node)).max().unwrap_or(0)
    }
}

/// Constants and addresses mostly become parts of other instructions.
fn is_free(inst: &Inst) -> bool {
    matches!(inst.op, Op::Const | Op::Row) || inst.ty.elem == Elem::Addr
}

fn takes_register(inst: &Inst) -> bool {
    !is_free(inst) && inst.ty.elem != Elem::Void
}

pub struct Pressure<'a> {
    graph: &'a Graph<'a>,
    unread: Vec<u32>,
    pub live: u32,
}

impl Pressure<'_> {
    /// Gives the registers that are taken after `node`.
    pub fn pass(&mut self, node: u32) -> u32 {
        let Graph { insts, start, .. } = self.graph;
        let inst = &insts[node as usize];
        for need in inst.operands().iter().filter_map(|operand| operand.0.checked_sub(*start)) {
            self.unread[need as usize] -= 1;
            let ends = self.unread[need as usize] == 0;
            self.live -= u32::from(ends && takes_register(&insts[need as usize]));
        }
        self.live += u32::from(self.unread[node as usize] > 0 && takes_register(inst));
        self.live
    }
}

/// Keeps the order of accesses that may meet in an array that the run writes. Arrays do not overlap.
struct Memory<'a> {
    func: &'a Func,
    written: FxHashMap<Value, History>,
}

/// The accesses to one array since the last that was not at a known distance from those before it.
#[derive(Default)]
struct History {
    base: Option<Value>,
    /// That last one first.
    accesses: Vec<u32>,
    /// By line after `base`.
    latest: FxHashMap<i64, u32>,
}

impl<'a> Memory<'a> {
    fn new(func: &'a Func, insts: &[Inst]) -> Memory<'a> {
        let stores = insts.iter().filter(|inst| inst.op.has_effect());
        let written = stores.map(|store| (array(func, store.args[0]), History::default()));
        Memory { func, written: written.collect() }
    }

    /// Adds the accesses that must come before `inst`, and tells whether its place matters.
    fn order(&mut self, node: u32, inst: &Inst, needs: &mut Vec<u32>) -> bool {
        const LINE_BYTES: i64 = 16;
        let func = self.func;
        let ty = match inst.op {
            Op::Load | Op::LoadMasked | Op::Gather => inst.ty,
            Op::Store | Op::StoreMasked => func[inst.args[1]].ty,
            _ => return false,
        };
        let Some(history) = self.written.get_mut(&array(func, inst.args[0])) else { return false };
        let address = &func[inst.args[0]];
        let (base, offset) = match (address.op == Op::Add).then(|| func[address.args[1]].bits()) {
            Some(Some(offset)) => (address.args[0], offset as i64),
            _ => (inst.args[0], 0),
        };
        let base = (inst.op != Op::Gather).then_some(base);
        if base.is_none() || base != history.base {
            needs.append(&mut history.accesses);
            *history = History { base, ..History::default() };
        }
        needs.extend(history.accesses.first());
        history.accesses.push(node);
        let last_byte = offset.saturating_add(i64::from(ty.bytes()) - 1);
        for line in offset.div_euclid(LINE_BYTES)..=last_byte.div_euclid(LINE_BYTES) {
            needs.extend(history.latest.insert(line, node).filter(|n| needs.last() != Some(n)));
        }
        true
    }
}

/// The start of the array that an address lies in: the builder adds to that on the right only.
fn array(func: &Func, mut address: Value) -> Value {
    while func[address].op == Op::Add {
        address = func[address].args[0];
    }
    address
}
