//! Orders each straight run of instructions so that independent work fills the waits for results.
//!
//! The *plan* is the written order, unless that overflows the registers and finishing one result after
//! another needs fewer, as with vectors of many parts. The scheduler follows the plan, but while its next
//! instruction waits, it starts later ones, as far as the registers that the plan leaves free allow.

mod graph;

use graph::Graph;
use oribi_ir::{Func, Inst, Op, Value};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How many instructions could start before the result is ready, on a core that starts two a cycle.
fn latency(op: Op) -> u32 {
    2 * match op {
        Op::Gather => 20,
        Op::FDiv | Op::Sqrt => 14,
        Op::Load | Op::LoadMasked => 5,
        Op::FAdd | Op::FSub | Op::FMul | Op::Fma | Op::Mul | Op::Permute | Op::Permute2 => 4,
        Op::Const | Op::Row | Op::Store | Op::StoreMasked => 0,
        _ => 1,
    }
}

pub fn schedule(func: &mut Func, registers: u32) {
    let is_pinned = |inst: &Inst| {
        inst.op.is_marker()
            || matches!(inst.op, Op::Carry | Op::Phi | Op::Next | Op::Exit | Op::Output)
    };
    let mut last_uses = vec![0; func.insts.len()];
    for (here, inst) in func.iter() {
        inst.operands().iter().for_each(|operand| last_uses[operand.index()] = here.0);
    }
    let mut order: Vec<u32> = Vec::with_capacity(func.insts.len());
    for run in func.insts.split_inclusive(is_pinned) {
        let (start, end) = (order.len() as u32, (order.len() + run.len() - 1) as u32);
        if start < end {
            let graph = Graph::new(func, start..end, &last_uses);
            order.extend(Scheduler::run(&graph, registers).into_iter().map(|node| start + node));
        }
        order.push(end);
    }
    let mut renamed = vec![Value(0); order.len()];
    (0..).zip(&order).for_each(|(new, &old)| renamed[old as usize] = Value(new));
    let moved = |&old: &u32| func[Value(old)].map_operands(|operand| renamed[operand.index()]);
    func.insts = order.iter().map(moved).collect();
}

struct Scheduler<'a> {
    graph: &'a Graph<'a>,
    plan: Vec<u32>,
    /// By node: its position in the plan, how many of the eager nodes that it needs are still to come,
    /// and when their results are ready.
    rank: Vec<u32>,
    missing: Vec<u32>,
    ready_at: Vec<u32>,
    is_done: Vec<bool>,
    /// Nodes with nothing missing, by time and rank, and then by rank once their time has come.
    waiting: BinaryHeap<Reverse<(u32, u32)>>,
    ready: BinaryHeap<Reverse<u32>>,
    pressure: graph::Pressure<'a>,
    now: u32,
    order: Vec<u32>,
}

impl<'a> Scheduler<'a> {
    fn run(graph: &'a Graph, registers: u32) -> Vec<u32> {
        let registers = registers.saturating_sub(graph.incoming);
        let written: Vec<u32> = graph.nodes().collect();
        let (mut peak, mut plan) = (graph.peak(&written), written);
        if peak > registers {
            let by_result = graph.depth_first();
            let lower = graph.peak(&by_result);
            if lower < peak {
                (peak, plan) = (lower, by_result);
            }
        }
        let mut rank = vec![0; plan.len()];
        (0..).zip(&plan).for_each(|(position, &node)| rank[node as usize] = position);
        let eager = |node| graph.needs(node).iter().filter(|&&need| !graph.is_lazy(need)).count();
        let mut scheduler = Scheduler {
            graph,
            missing: graph.nodes().map(|node| eager(node) as u32).collect(),
            ready_at: vec![0; plan.len()],
            is_done: vec![false; plan.len()],
            waiting: BinaryHeap::new(),
            ready: BinaryHeap::new(),
            pressure: graph.pressure(),
            now: 0,
            order: Vec::with_capacity(plan.len()),
            plan,
            rank,
        };
        for node in graph.nodes().filter(|&node| !graph.is_lazy(node)) {
            if scheduler.missing[node as usize] == 0 {
                scheduler.ready.push(Reverse(scheduler.rank[node as usize]));
            }
        }
        scheduler.follow_plan(registers.saturating_sub(peak));
        scheduler.order
    }

    fn follow_plan(&mut self, spare_registers: u32) {
        /// What starting one more instruction may take.
        const STEP: u32 = 3;
        for position in 0..self.plan.len() {
            let due = self.plan[position];
            while !self.is_done[due as usize] && !self.graph.is_lazy(due) {
                let has_room = self.pressure.live + STEP <= spare_registers;
                let Some(node) = has_room.then(|| self.take_ready()).flatten() else {
                    self.fetch(due);
                    self.start(due);
                    break;
                };
                match self.fetch(node) {
                    0 => self.start(node),
                    wait => {
                        self.ready_at[node as usize] = self.now + wait;
                        self.waiting.push(Reverse((self.now + wait, self.rank[node as usize])));
                    }
                }
            }
        }
    }

    /// The first node of the plan that need not wait.
    fn take_ready(&mut self) -> Option<u32> {
        while let Some(&Reverse((time, rank))) = self.waiting.peek()
            && time <= self.now
        {
            self.waiting.pop();
            self.ready.push(Reverse(rank));
        }
        let ranks = std::iter::from_fn(|| self.ready.pop());
        ranks.map(|Reverse(rank)| self.plan[rank as usize]).find(|&n| !self.is_done[n as usize])
    }

    /// Starts the lazy nodes that `node` needs, and gives the wait for them.
    fn fetch(&mut self, node: u32) -> u32 {
        let mut wait = 0;
        for &need in self.graph.needs(node) {
            if !self.is_done[need as usize] {
                wait = wait.max(self.fetch(need) + latency(self.graph.op(need)));
                self.place(need);
            }
        }
        wait
    }

    fn start(&mut self, node: u32) {
        self.now = self.now.max(self.ready_at[node as usize]);
        let ready_at = self.now + latency(self.graph.op(node));
        self.place(node);
        for &user in self.graph.users(node) {
            let user = user as usize;
            self.ready_at[user] = self.ready_at[user].max(ready_at);
            self.missing[user] -= 1;
            if self.missing[user] == 0 {
                self.waiting.push(Reverse((self.ready_at[user], self.rank[user])));
            }
        }
    }

    fn place(&mut self, node: u32) {
        self.is_done[node as usize] = true;
        self.pressure.pass(node);
        self.now += u32::from(!self.graph.is_free(node));
        self.order.push(node);
    }
}

#[cfg(test)]
mod tests {
    use crate::{Builder, Elem};
    use oribi_ir::{Func, Op};
    use oribi_runtime::Isa;

    fn scheduled(compilette: impl FnOnce(&mut Builder)) -> Func {
        let mut builder = Builder::new(Some(Isa::Neon));
        compilette(&mut builder);
        builder.close().unwrap().0
    }

    #[test]
    fn chains_written_in_turn_are_interleaved() {
        let func = scheduled(|b| {
            let x = b.output(Elem::F64, 64);
            for chain in 0..4 {
                let mut value = b.load(x + 16 * chain, 2);
                for _ in 0..20 {
                    value = b.mul(value, value);
                }
                b.store(x + 16 * chain, value);
            }
        });
        let products = func.iter().filter(|(_, inst)| inst.op == Op::FMul);
        let stalls = products.filter(|(here, inst)| here.0 - inst.args[0].0 < 3).count();
        assert!(stalls <= 4, "{func}");
    }

    #[test]
    fn a_long_vector_is_not_held_all_at_once() {
        let func = scheduled(|b| {
            let (x, y) = (b.input(Elem::F64, 1001), b.output(Elem::F64, 1001));
            let (xs, ys, alpha) = (b.load(x, 1001), b.load(y, 1001), b.constant(2.5));
            let result = b.fma(alpha, xs, ys);
            b.store(y, result);
        });
        let (mut held, mut most) = (0, 0);
        for inst in &func.insts {
            held += i32::from(inst.op == Op::Load && inst.ty.lanes > 1);
            held -= 2 * i32::from(inst.op == Op::Store);
            most = most.max(held);
        }
        assert!((6..=24).contains(&most), "{most} loads are ahead of their stores");
    }
}
