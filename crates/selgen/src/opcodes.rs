//! Groups the instructions that have one effect, so that the register allocator can choose among them.

use crate::description::{Description, Instruction, Memory};
use crate::sample::{POINTS, Samples, draw, slices};
use crate::term::{Prim, Term};
use itertools::Itertools;

/// An instruction that does what its group's first does, if its operand n is that one's `order[n]`.
pub struct Member {
    pub instruction: usize,
    pub order: Vec<usize>,
}

/// All instructions that can stand in for `model`, itself first, in every order of operands that works.
pub fn equivalents(description: &Description, model: usize) -> Vec<Member> {
    let all = &description.instructions;
    let first = &all[model];
    let lanes = description.lanes_among(first.places());
    let vars = description.operand_places(first);
    let columns = draw(&vars, &Term::constant(1, 1), lanes).unwrap_or_default();
    let columns = slices(&columns);
    let own = Samples { vars: &columns, lanes };
    let (effect, domain) = (own.column(&first.effect), own.column(&first.domain));
    let traits = |inst: &Instruction| {
        let reads = inst.effect.reads().len();
        (
            inst.result,
            inst.operands.len(),
            inst.condition,
            inst.signals,
            inst.cost,
            inst.export.is_some(),
            reads,
        )
    };
    let mut members = Vec::new();
    for id in [model]
        .into_iter()
        .chain(0..all.len())
        .unique()
        .filter(|&id| traits(&all[id]) == traits(first))
    {
        let inst = &all[id];
        for order in (0..inst.operands.len()).permutations(inst.operands.len()) {
            let vars = order.iter().map(|&operand| columns[operand]).collect_vec();
            let samples = Samples { vars: &vars, lanes };
            let agrees = |at| {
                samples.eval(&inst.effect, at) == effect[at]
                    && samples.eval(&inst.domain, at) == domain[at]
            };
            if order
                .iter()
                .zip(&inst.operands)
                .all(|(&own, operand)| first.operands[own].1 == operand.1)
                && inst
                    .destroys
                    .iter()
                    .map(|&operand| order[operand])
                    .eq(first.destroys.iter().copied())
                && (0..POINTS).all(agrees)
            {
                members.push(Member { instruction: id, order });
            }
        }
    }
    members
}

/// The members with each of their choices of memory operand, less those that offer nothing new.
pub fn forms<'a>(
    description: &Description,
    members: &'a [Member],
) -> Vec<(&'a Member, Option<Memory>)> {
    let inst = |member: &Member| &description.instructions[member.instruction];
    let choices = members.iter().flat_map(|member| {
        let memory = inst(member).memory.iter().copied().map(Some);
        [None].into_iter().chain(memory).map(move |memory| (member, memory))
    });
    let distinct = choices.unique_by(|(member, memory)| {
        let tied = inst(member).tied.map(|operand| member.order[operand]);
        (tied, memory.map(|memory| (member.order[memory.operand], memory.broadcast)))
    });
    distinct.sorted_by_key(|(_, memory)| memory.is_some()).collect()
}

/// What the register allocator does to whole registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Copy,
    Load,
    Store,
    Broadcast,
}

/// The cheapest instruction that does `transfer` to the registers of `place`.
pub fn transfer(
    description: &Description,
    place: usize,
    transfer: Transfer,
) -> Option<&Instruction> {
    let own = &description.places[place];
    let address = Term::var(0, 64);
    let element = Term::element_address(address.clone(), own.width);
    let effect = match transfer {
        Transfer::Copy => Term::var(0, own.width),
        Transfer::Load => Term::new(Prim::Load, own.width, [element]),
        Transfer::Broadcast => Term::new(Prim::Load, own.width, [address]),
        Transfer::Store => {
            Term::new(Prim::Store, 64, [element, Term::var(1, own.width), Term::constant(1, 1)])
        }
    };
    let does_it = |inst: &&Instruction| {
        let is_address = |operand: usize| description.places[inst.operands[operand].1].is_address();
        let is_shaped = match (transfer, &inst.operands[..]) {
            (Transfer::Copy, [from]) => from.1 == place && inst.result == Some(place),
            (Transfer::Store, [_, from]) => {
                is_address(0) && from.1 == place && inst.result.is_none()
            }
            (Transfer::Load | Transfer::Broadcast, [_]) => {
                is_address(0) && inst.result == Some(place)
            }
            _ => false,
        };
        is_shaped && inst.tied.is_none() && inst.export.is_none() && {
            let vars = description.operand_places(inst);
            let columns = draw(&vars, &Term::constant(1, 1), own.lanes).unwrap_or_default();
            let samples = Samples { vars: &slices(&columns), lanes: own.lanes };
            samples.holds(&inst.domain) && samples.column(&inst.effect) == samples.column(&effect)
        }
    };
    description.instructions.iter().filter(does_it).min_by_key(|inst| inst.cost)
}
