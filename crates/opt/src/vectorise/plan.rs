//! What the vectoriser decides before it writes anything.

use super::MAX_COPIES;
use oribi_ir::{Elem, Func, Hint, Inst, Op, Value};

/// From this cost on, in simple operations, testing whether any lane takes an arm pays.
const GUARDED_COST: u32 = 16;
/// What that test costs.
const GUARD_COST: u32 = 2;
/// The most masks that are computed on demand from one another, which bounds that recursion.
const MAX_LAZY_DEPTH: u8 = 4;
/// After this many sweeps every carry counts as varying, so that time stays linear.
const MAX_SWEEPS: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct Fact {
    /// Whether the value may differ between points.
    pub varying: bool,
    /// Nonzero for a mask that is computed where it is used. Machines have few mask registers, and
    /// the operands of a comparison are usually alive anyway.
    pub lazy_depth: u8,
    /// For an `if` or `else`: whether its arm is skipped when no lane takes it.
    pub guarded: bool,
}

pub struct Plan {
    pub rings: Vec<Value>,
    pub facts: Vec<Fact>,
}

impl Plan {
    pub fn new(func: &Func) -> Plan {
        let mut plan =
            Plan { rings: func.marker_rings(), facts: vec![Fact::default(); func.insts.len()] };
        if (0..MAX_SWEEPS).all(|_| plan.spread_varying(func)) {
            for (carry, _) in func.iter().filter(|(_, inst)| inst.op == Op::Carry) {
                plan.facts[carry.index()].varying = true;
            }
            plan.spread_varying(func);
        }
        plan.choose_guards(func);
        plan
    }

    pub fn varies(&self, value: Value) -> bool {
        self.facts[value.index()].varying
    }

    /// One sweep. Markers vary if their condition does. Tells whether a carry was found to vary too
    /// late for its users.
    fn spread_varying(&mut self, func: &Func) -> bool {
        let mut late = false;
        let mut last_end = Value(0);
        for (here, inst) in func.iter() {
            let operand_varies = inst.operands().iter().any(|&operand| self.varies(operand));
            let varying = match inst.op {
                Op::Param | Op::Call => true,
                Op::Phi => operand_varies || self.varies(self.rings[last_end.index()]),
                _ => operand_varies || self.varies(here),
            };
            self.facts[here.index()].varying = varying;
            let mut vary_late = |carry: Value| {
                late |= !std::mem::replace(&mut self.facts[carry.index()].varying, true);
            };
            match inst.op {
                Op::End => last_end = here,
                Op::Next if varying => vary_late(inst.args[0]),
                Op::While if varying => {
                    let head = self.rings[self.rings[here.index()].index()];
                    func.merges_after(head).for_each(|(carry, _)| vary_late(carry));
                }
                op if varying && op.is_lanewise() && inst.ty.elem == Elem::Mask => {
                    let below =
                        inst.operands().iter().map(|v| self.facts[v.index()].lazy_depth).max();
                    self.facts[here.index()].lazy_depth =
                        (below.unwrap_or(0) + 1) % (MAX_LAZY_DEPTH + 1);
                }
                _ => {}
            }
        }
        late
    }

    fn choose_guards(&mut self, func: &Func) {
        // For each open conditional: its `if`, and the cost so far of the code around it.
        let mut open = Vec::new();
        let mut cost = 0;
        for (here, inst) in func.iter() {
            match inst.op {
                Op::If => open.push((here, std::mem::take(&mut cost))),
                Op::Else | Op::End => {
                    let (start, outer_cost) = open.pop().expect("regions are well nested");
                    let opener =
                        if inst.op == Op::Else { start } else { self.rings[start.index()] };
                    let guarded = self.varies(start)
                        && match func[start].hint() {
                            Hint::Likely => inst.op == Op::End,
                            Hint::None => cost >= GUARDED_COST,
                        };
                    self.facts[opener.index()].guarded = guarded;
                    cost = outer_cost + if guarded { GUARD_COST } else { cost };
                    if inst.op == Op::Else {
                        open.push((start, std::mem::take(&mut cost)));
                    }
                }
                _ => cost += cost_of(&inst),
            }
        }
    }
}

fn cost_of(inst: &Inst) -> u32 {
    match inst.op {
        Op::Const | Op::Undef | Op::Param | Op::Bitcast => 0,
        Op::FDiv | Op::Sqrt => GUARDED_COST / 2,
        // These must not run where no point would reach them: a loop might never end.
        Op::Loop | Op::Call => GUARDED_COST,
        _ => 1,
    }
}

/// How many vectors to interleave on a machine with this many vector registers.
pub fn interleaving(func: &Func, registers: u32) -> u8 {
    /// Beyond this many instructions, more copies would no longer fit the instruction cache.
    const CODE_BUDGET: usize = 4096;
    let (length, pressure) = hot_path(func);
    let by_registers = (registers / pressure.max(1)).max(2) as usize;
    by_registers.min(CODE_BUDGET / length.max(1)).clamp(1, MAX_COPIES) as u8
}

/// The number of instructions outside rare arms, and the most vectors alive at once among them.
fn hot_path(func: &Func) -> (usize, u32) {
    let rings = func.marker_rings();
    let mut is_live = vec![false; func.insts.len()];
    let (mut length, mut alive, mut pressure) = (0, 0u32, 0);
    let mut here = func.insts.len();
    while here > 0 {
        here -= 1;
        let inst = &func.insts[here];
        if inst.op == Op::End && func[rings[here]].hint() == Hint::Likely {
            let second_arm = rings[rings[here].index()].index();
            alive -= is_live[second_arm..here].iter().filter(|&&live| live).count() as u32;
            here = second_arm;
            continue;
        }
        alive -= u32::from(is_live[here]);
        for &operand in inst.operands() {
            let in_vector = func[operand].op != Op::Const && func[operand].ty.elem != Elem::Mask;
            alive +=
                u32::from(in_vector && !std::mem::replace(&mut is_live[operand.index()], true));
        }
        length += usize::from(inst.op != Op::Const);
        pressure = pressure.max(alive);
    }
    (length, pressure)
}
