//! Picks the form and the registers of one machine instruction.

use super::Allocator;
use super::state::{RegSet, bit};
use crate::action::{Place, Reg};
use crate::machine::{Form, MAX_INPUTS, MemoryInput, Opcode};
use crate::mir::{Constant, MInst, VReg};

/// A value in memory that is read again within this many instructions is worth a register.
const SOON: u32 = 8;

impl Allocator<'_> {
    #[inline]
    pub(super) fn operation(&mut self, inst: &MInst, opcode: &Opcode) {
        let at = self.at;
        let mut locked: RegSet = 0;
        let mut in_memory = 0u8;
        for (number, input) in inst.reads() {
            let register = self.state.value(input).register;
            locked |= bit(register);
            in_memory |= u8::from(register == Reg::NONE) << number;
        }
        if in_memory != 0 {
            for (number, input) in inst.reads() {
                if in_memory >> number & 1 != 0 && self.deserves_register(number, input, locked) {
                    locked |= bit(self.state.in_register(input, locked, at));
                    in_memory &= !(1 << number);
                }
            }
        }

        if !self.regions.is_empty() && inst.result != VReg::NONE {
            self.inherit_hint(inst);
        }
        let (form_number, form) = self.cheapest_form(inst, opcode, in_memory);
        let folded = form.memory.map(|memory| usize::from(memory.input));
        let memory = folded.and_then(|number| self.state.value(inst.inputs[number]).home);
        let overwritten = opcode.clobbers | form.tied.map_or(0, |tied| 1 << tied);
        let mut inputs = [Reg::NONE; MAX_INPUTS];
        for (number, input) in inst.reads() {
            if folded != Some(number) && overwritten >> number & 1 == 0 {
                inputs[number] = self.state.in_register(input, locked, at);
                locked |= bit(inputs[number]);
            }
        }
        for (number, input) in inst.reads().filter(|(number, _)| overwritten >> number & 1 != 0) {
            let is_tied = form.tied == Some(number as u8);
            let register = self.state.value(input).register;
            let is_shared = opcode.clobbers != 0 && inputs.contains(&register);
            inputs[number] = if self.ends_here(input) && register != Reg::NONE && !is_shared {
                register
            } else {
                self.state.copy_out(input, if is_tied { inst.result } else { input }, locked, at)
            };
            locked |= bit(inputs[number]);
        }

        // A store of the result's victim must not reuse the slot that this instruction still reads,
        // so the register is found before any input is released.
        let result = match form.tied {
            Some(tied) => inputs[usize::from(tied)],
            None if inst.result == VReg::NONE => Reg::NONE,
            None => self.result_register(inst, opcode, locked),
        };
        self.execute(form_number, result, inputs, memory);
        self.finish_reads(at..at + 1);
        self.define(inst.result, result);
    }

    /// A result takes over the register of a carry that ends in it, and hands that on in turn. So a sum
    /// stays in place all the way round its loop, and the back edge moves nothing.
    #[inline]
    fn inherit_hint(&mut self, inst: &MInst) {
        for (_, input) in inst.reads() {
            let value = self.state.value(input);
            if value.hint != Reg::NONE
                && value.hint == value.register
                && self.ends_here(input)
                && value.class == self.class(inst.result)
                && self.state.hint(inst.result) == Reg::NONE
            {
                self.state.value_mut(inst.result).hint = value.register;
            }
        }
    }

    #[inline]
    fn ends_here(&self, value: VReg) -> bool {
        !self.state.value(value).is_needed_after(self.at)
    }

    /// Whether input `number`, now in memory, had better be loaded than read in place.
    fn deserves_register(&self, number: usize, input: VReg, locked: RegSet) -> bool {
        let soon = self.at as u32 + SOON;
        let is_spare =
            |victim| self.state.value(victim).stored && self.state.value(victim).next_use > soon;
        self.liveness.following_use[self.at][number] <= soon
            && (self.state.free_for(input) != 0
                || self.state.victim(self.class(input), locked, self.at).is_some_and(is_spare))
    }

    #[inline]
    fn cheapest_form<'o>(&self, inst: &MInst, opcode: &'o Opcode, in_memory: u8) -> (u8, &'o Form) {
        const LOAD: u32 = 8;
        const COPY: u32 = 4;
        let mut best = (u32::MAX, 0);
        for (number, form) in opcode.forms.iter().enumerate() {
            let mut cost = LOAD * in_memory.count_ones();
            if let Some(memory) = form.memory {
                if in_memory >> memory.input & 1 == 0 || !self.can_read(memory, inst) {
                    continue;
                }
                // A broadcast keeps the constants small.
                cost -= LOAD - u32::from(!memory.broadcast);
            }
            if let Some(tied) = form.tied.filter(|tied| in_memory >> tied & 1 == 0) {
                let input = inst.inputs[usize::from(tied)];
                let is_hinted = self.state.value(input).register == self.state.hint(inst.result);
                cost += if !self.ends_here(input) { COPY } else { u32::from(!is_hinted) };
            }
            best = best.min((cost, number));
            if cost == 0 {
                break;
            }
        }
        (best.1 as u8, &opcode.forms[best.1])
    }

    fn can_read(&self, memory: MemoryInput, inst: &MInst) -> bool {
        let value = self.state.value(inst.inputs[usize::from(memory.input)]);
        let is_whole =
            !memory.broadcast && memory.bytes <= self.state.classes[usize::from(value.class)].bytes;
        match value.home {
            Some(Place::Constant(number)) => match self.mir.constants[number as usize].1 {
                Constant::Lanes(_) => true,
                Constant::Row { .. } => is_whole,
                _ => false,
            },
            _ => is_whole,
        }
    }

    /// The result may take the register of an input that ends here, unless the instruction writes
    /// before it has read everything.
    #[inline]
    fn result_register(&mut self, inst: &MInst, opcode: &Opcode, locked: RegSet) -> Reg {
        let mut candidates = self.state.free_for(inst.result) & !locked;
        if opcode.clobbers == 0 {
            let ending = inst.reads().filter(|&(_, input)| self.ends_here(input));
            let freed =
                ending.fold(0, |set, (_, input)| set | bit(self.state.value(input).register));
            candidates |= freed & self.state.allowed[usize::from(self.class(inst.result))];
        }
        let chosen = self.state.choose(inst.result, candidates);
        chosen.unwrap_or_else(|| self.state.take_register(inst.result, locked, self.at))
    }
}
