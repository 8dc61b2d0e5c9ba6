//! Where each value is next and last used, by position in written order.

use super::state::{NEVER, Tracked};
use crate::Target;
use crate::machine::MAX_INPUTS;
use crate::mir::{Kind, Mir, VReg};
use oribi_ir::Hint;

pub struct Liveness {
    /// For each input of each instruction, the next use of that value. Seen from the straight path,
    /// uses in rare arms do not count: a value that only they need is the best one to spill.
    pub following_use: Vec<[u32; MAX_INPUTS]>,
    /// For an `If` its `End`, for a `Loop` its `Repeat`, and for a `Repeat` its `Loop`.
    pub ends: Vec<u32>,
    /// The values that live until a loop's `Repeat` because every round needs them, the latest first.
    pub kept: Vec<(u32, VReg)>,
}

impl Liveness {
    /// Also fills in the first use, the end and the preferred register of each of `values`.
    pub fn new(mir: &Mir, target: &Target, values: &mut [Tracked]) -> Liveness {
        let Layout { ends, definitions, rare_until } = Layout::new(mir);
        let mut following_use = vec![[NEVER; MAX_INPUTS]; mir.insts.len()];
        let mut next_rare_use = vec![NEVER; values.len()];
        let mut kept = Vec::new();
        // The `Loop` and the `Repeat` of the loops around the instruction, outermost first.
        let mut loops: Vec<(u32, u32)> = Vec::new();
        for (at, inst) in mir.insts.iter().enumerate().rev() {
            match inst.kind {
                Kind::Repeat => loops.push((ends[at], at as u32)),
                Kind::Loop { .. } => drop(loops.pop()),
                Kind::Return if inst.arity == 1 => {
                    let result = &mut values[inst.inputs[0].index()];
                    result.hint = target.result_register(result.class);
                }
                Kind::Pass if inst.arity == 1 => {
                    let hint = values[inst.result.index()].hint;
                    let from = &mut values[inst.inputs[0].index()];
                    (from.joins, from.hint) = (inst.result, hint);
                }
                _ => {}
            }
            for (number, input) in inst.reads() {
                let value = &mut values[input.index()];
                if value.end == 0 {
                    value.end = at as u32 + 1;
                    let born = definitions[input.index()];
                    let entered = loops.get(loops.partition_point(|&(head, _)| head < born));
                    if let Some(&(_, repeat)) = entered.filter(|_| !value.is_constant()) {
                        (value.end, value.next_use) = (repeat + 1, repeat);
                        kept.push((repeat, input));
                    }
                }
                let rare = next_rare_use[input.index()];
                following_use[at][number] =
                    if rare < rare_until[at] { rare } else { value.next_use };
            }
            for (_, input) in inst.reads() {
                match rare_until[at] {
                    0 => values[input.index()].next_use = at as u32,
                    _ => next_rare_use[input.index()] = at as u32,
                }
            }
            // A value born in a rare arm has no other kind of use.
            if rare_until[at] != 0 && inst.result != VReg::NONE {
                let first = next_rare_use[inst.result.index()];
                if first < rare_until[at] {
                    values[inst.result.index()].next_use = first;
                }
            }
        }
        kept.sort_unstable_by_key(|&(repeat, _)| std::cmp::Reverse(repeat));
        Liveness { following_use, ends, kept }
    }
}

struct Layout {
    ends: Vec<u32>,
    /// For each value, the position after its definition; zero for parameters and constants. A carry
    /// counts as defined by its `Loop`.
    definitions: Vec<u32>,
    /// For an instruction in rare arms, the `End` of the outermost of them, and otherwise zero.
    rare_until: Vec<u32>,
}

impl Layout {
    fn new(mir: &Mir) -> Layout {
        let mut ends = vec![0; mir.insts.len()];
        let mut definitions = vec![0; mir.classes.len()];
        let mut rare_until = vec![0; mir.insts.len()];
        let mut open = Vec::new();
        // The `If` and the `Else` of the outermost rare arm that is open.
        let mut rare = None;
        for (at, inst) in mir.insts.iter().enumerate() {
            if inst.result != VReg::NONE && definitions[inst.result.index()] == 0 {
                definitions[inst.result.index()] = at as u32 + 1;
            }
            match inst.kind {
                Kind::If(..) => open.push(at),
                Kind::Loop { .. } => {
                    open.push(at);
                    for pass in mir.group_before(at) {
                        definitions[pass.result.index()] = at as u32 + 1;
                    }
                }
                Kind::Else if rare.is_none() => {
                    let start = open[open.len() - 1];
                    rare = matches!(mir.insts[start].kind, Kind::If(_, Hint::Likely))
                        .then_some((start, at));
                }
                Kind::End => {
                    let start = open.pop().expect("regions are well nested");
                    ends[start] = at as u32;
                    if let Some((_, second_arm)) = rare.take_if(|&mut (first, _)| first == start) {
                        rare_until[second_arm..at].fill(at as u32);
                    }
                }
                Kind::Repeat => {
                    let head = open.pop().expect("regions are well nested");
                    (ends[head], ends[at]) = (at as u32, head as u32);
                }
                _ => {}
            }
        }
        Layout { ends, definitions, rare_until }
    }
}
