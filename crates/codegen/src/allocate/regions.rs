//! Makes the paths through a conditional, or round a loop, agree on where values lie.

use super::Allocator;
use super::moves::Move;
use super::state::{Registers, bit};
use crate::action::{Action, Label, Place, Reg};
use crate::mir::{MInst, VReg};
use oribi_ir::Hint;

/// Where values lie at a point that two paths reach.
struct Junction {
    /// The values that both paths bring along. All others that live on are in memory.
    registers: Registers,
    /// The place of each pass's result.
    places: Vec<Place>,
}

/// The state at a branch, which its other side starts from.
struct Fork {
    registers: Registers,
    stores: usize,
    label: Label,
}

#[derive(Default)]
pub struct Region {
    fork: Option<Fork>,
    junction: Option<Junction>,
    /// The label of the junction.
    label: Label,
    /// The position of a conditional's `End`.
    end: usize,
    is_rare: bool,
    /// The action that leaves the first arm: a jump over the second, or the mark that it is cold.
    exit: usize,
    /// What the first arm stored and left in no register, and so the second must store too.
    must_store: Vec<VReg>,
}

impl Allocator<'_> {
    pub(super) fn open_first_arm(&mut self, holds: u8, hint: Hint) {
        let (fork, label) = (Some(self.fork(holds)), self.new_label());
        let end = self.liveness.ends[self.at] as usize;
        self.regions.push(Region {
            fork,
            label,
            end,
            is_rare: hint == Hint::Likely,
            ..Region::default()
        });
    }

    pub(super) fn open_second_arm(&mut self) {
        let mut region = self.regions.pop().expect("regions are well nested");
        let fork = region.fork.as_ref().expect("`If` has forked");
        let junction = self.choose_junction(region.end);
        self.conform(&junction);
        region.must_store = self.state.undo_stores(fork.stores);
        region.must_store.retain(|&value| {
            let is_kept = junction.registers.iter().any(|(_, holder)| holder == value);
            self.state.value(value).is_needed_after(region.end) && !is_kept
        });
        region.exit = self.state.output.actions.len();
        self.state.push(Action::Jump(region.label, None));
        self.resume(fork);
        self.regions.push(Region { junction: Some(junction), ..region });
    }

    pub(super) fn close_conditional(&mut self) {
        let region = self.regions.pop().expect("regions are well nested");
        let (fork, junction) = region.fork.zip(region.junction).expect("`Else` has been passed");
        region.must_store.iter().for_each(|&value| self.state.store(value));
        self.conform(&junction);
        self.state.undo_stores(fork.stores);
        for value in region.must_store {
            self.state.value_mut(value).stored = true;
            self.state.stores.push(value);
        }
        if region.is_rare {
            self.state.push(Action::Jump(region.label, None));
            let end = self.state.output.actions.len() as u32;
            self.state.output.actions[region.exit] = Action::Cold { end };
        }
        self.state.push(Action::Label(region.label));
        self.arrive(&junction);
    }

    pub(super) fn open_loop(&mut self, has_call: bool) {
        let repeat = self.liveness.ends[self.at];
        self.make_room_for_loop(repeat, has_call);
        let junction = self.choose_junction(self.at);
        self.conform(&junction);
        self.arrive(&junction);
        // The back edge writes to a carry's slot even after its last use, so the slot stays taken.
        for (pass, place) in self.passes().iter().zip(&junction.places) {
            let carry = self.state.value_mut(pass.result);
            if matches!(place, Place::Slot(_)) && carry.end <= repeat {
                carry.end = repeat + 1;
                let kept = &mut self.liveness.kept;
                kept.insert(
                    kept.partition_point(|&(until, _)| until > repeat),
                    (repeat, pass.result),
                );
            }
        }
        let label = self.new_label();
        self.state.push(Action::Label(label));
        self.regions.push(Region { junction: Some(junction), label, ..Region::default() });
    }

    /// Spills here, once, what would otherwise be spilled and reloaded in every round.
    fn make_room_for_loop(&mut self, repeat: u32, has_call: bool) {
        let carries = self.passes();
        for (_, value) in self.state.needed_after(&self.state.registers, self.at).iter() {
            let bank = |value| self.target.class(self.class(value)).bank;
            let wanted = self.state.allowed[usize::from(self.class(value))].count_ones() as usize
                / 3
                + carries.iter().filter(|pass| bank(pass.result) == bank(value)).count();
            let is_idle = self.state.value(value).next_use > repeat;
            let is_crowded = (self.state.free_for(value).count_ones() as usize) < wanted;
            if has_call || is_idle && is_crowded {
                self.state.store(value);
                self.state.vacate(value);
            }
        }
    }

    pub(super) fn test_loop(&mut self, holds: u8) {
        let fork = self.fork(holds);
        self.regions.last_mut().expect("regions are well nested").fork = Some(fork);
    }

    pub(super) fn close_loop(&mut self) {
        let region = self.regions.pop().expect("regions are well nested");
        let (fork, junction) = region.fork.zip(region.junction).expect("`While` has been passed");
        self.conform(&junction);
        self.state.push(Action::Jump(region.label, None));
        while let Some((_, value)) =
            self.liveness.kept.pop_if(|&mut (until, _)| until as usize == self.at)
        {
            if !self.state.value(value).is_needed_after(self.at) {
                self.state.release(value);
            }
        }
        self.state.undo_stores(fork.stores);
        self.resume(&fork);
    }

    fn new_label(&mut self) -> Label {
        self.state.output.labels += 1;
        self.state.output.labels - 1
    }

    /// Goes on if the condition code holds, and jumps to a new label if not.
    fn fork(&mut self, holds: u8) -> Fork {
        let label = self.new_label();
        self.state.push(Action::Jump(label, Some(holds ^ 1)));
        Fork { registers: self.state.registers.clone(), stores: self.state.stores.len(), label }
    }

    fn resume(&mut self, fork: &Fork) {
        self.state.push(Action::Label(fork.label));
        self.state.restore(self.state.needed_after(&fork.registers, self.at));
    }

    /// Leaves what is needed after position `at` where it is, and each passed value too if it can.
    fn choose_junction(&mut self, at: usize) -> Junction {
        let passes = self.passes();
        let mut registers = self.state.needed_after(&self.state.registers, at);
        for (register, value) in self.state.registers.iter() {
            if self.state.value(value).is_constant() {
                registers.occupied &= !bit(register);
            }
        }
        let mut taken = registers.occupied;
        let mut in_place = Vec::with_capacity(passes.len());
        for pass in passes {
            let held =
                pass.reads().next().map_or(Reg::NONE, |(_, from)| self.state.value(from).register);
            let is_free = held != Reg::NONE && taken & bit(held) == 0;
            taken |= if is_free { bit(held) } else { 0 };
            in_place.push(is_free.then_some(held));
        }
        let place = |(pass, held): (&MInst, Option<Reg>)| {
            let class = self.class(pass.result);
            let free = self.state.allowed[usize::from(class)] & !taken;
            let Some(register) = held.or_else(|| self.state.choose(pass.result, free)) else {
                return self.state.new_slot(class);
            };
            taken |= bit(register);
            self.state.value_mut(pass.result).hint = register;
            Place::Register(register)
        };
        Junction { registers, places: passes.iter().zip(in_place).map(place).collect() }
    }

    /// Brings every value to where `junction` has it, and carries out the passes.
    fn conform(&mut self, junction: &Junction) {
        let passes = self.passes();
        let kept =
            junction.registers.iter().map(|(register, value)| (Place::Register(register), value));
        let passed = junction.places.iter().copied().zip(passes.iter().map(|pass| pass.inputs[0]));
        let transfers = kept.chain(passed).filter(|&(_, value)| value != VReg::NONE);
        let moves: Vec<Move> = transfers.map(|(to, value)| self.move_to(to, value)).collect();
        self.state.move_all(moves);
        self.state.push(Action::Merge { at: self.at as u32 });
        self.finish_reads(self.at - passes.len()..self.at);
    }

    fn arrive(&mut self, junction: &Junction) {
        self.state.restore(junction.registers.clone());
        for (pass, &place) in self.passes().iter().zip(&junction.places) {
            if self.state.value(pass.result).is_needed_after(self.at) {
                self.state.put(pass.result, place);
            }
        }
    }
}

impl<'a> Allocator<'a> {
    fn passes(&self) -> &'a [MInst] {
        self.mir.group_before(self.at)
    }
}
