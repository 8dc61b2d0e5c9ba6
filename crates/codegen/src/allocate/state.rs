//! Where every value is at one point of the code, and the actions that change it.

use crate::Target;
use crate::action::{Action, Allocation, Place, Reg};
use crate::machine::{Class, ClassId, MAX_BANKS};
use crate::mir::{Mir, VReg};

pub const NEVER: u32 = u32::MAX;

/// A set of [`Reg`]s, one bit each.
pub type RegSet = u128;

#[inline]
pub fn bit(register: Reg) -> RegSet {
    1 << register.0
}

pub fn members(mut set: RegSet) -> impl Iterator<Item = Reg> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| Reg(set.trailing_zeros() as u8))?;
        set &= set - 1;
        Some(lowest)
    })
}

#[derive(Clone, Copy)]
pub struct Tracked {
    pub class: ClassId,
    pub register: Reg,
    /// The register that would save a move later.
    pub hint: Reg,
    /// Whether `home` holds the value on the path at hand.
    pub stored: bool,
    /// Its place in memory: the same on all paths, and its own until it ends.
    pub home: Option<Place>,
    /// The phi or carry that it is passed to, whose hint comes before its own.
    pub joins: VReg,
    pub next_use: u32,
    /// The position after its last use.
    pub end: u32,
}

impl Tracked {
    #[inline]
    pub fn is_needed_after(&self, at: usize) -> bool {
        self.end as usize > at + 1
    }

    #[inline]
    pub fn is_constant(&self) -> bool {
        matches!(self.home, Some(Place::Constant(_)))
    }
}

#[derive(Clone)]
pub struct Registers {
    pub occupied: RegSet,
    /// Meaningful for occupied registers only.
    pub holders: [VReg; 32 * MAX_BANKS],
}

impl Registers {
    pub fn iter(&self) -> impl Iterator<Item = (Reg, VReg)> + '_ {
        members(self.occupied).map(|register| (register, self.holders[usize::from(register.0)]))
    }

    #[inline]
    pub fn insert(&mut self, register: Reg, value: VReg) {
        self.occupied |= bit(register);
        self.holders[usize::from(register.0)] = value;
    }
}

pub struct State<'a> {
    pub classes: &'a [Class],
    /// By class, the registers that we may use.
    pub allowed: Vec<RegSet>,
    pub values: Vec<Tracked>,
    pub registers: Registers,
    /// The values stored on the path at hand, oldest first, so that a region can take its stores back.
    pub stores: Vec<VReg>,
    /// By the logarithm of their size.
    free_slots: [Vec<u32>; 8],
    pub output: Allocation,
}

impl<'a> State<'a> {
    pub fn new(mir: &Mir, target: &'a Target) -> Self {
        let untouched = |&class| Tracked {
            class,
            register: Reg::NONE,
            hint: Reg::NONE,
            stored: false,
            home: None,
            joins: VReg::NONE,
            next_use: NEVER,
            end: 0,
        };
        let mut values: Vec<Tracked> = mir.classes.iter().map(untouched).collect();
        for (number, (constant, _)) in mir.constants.iter().enumerate() {
            let value = &mut values[constant.index()];
            (value.home, value.stored) = (Some(Place::Constant(number as u32)), true);
        }
        let classes = target.machine.classes;
        let allowed = |class: &Class| RegSet::from(target.usable(class)) << (32 * class.bank);
        State {
            classes,
            allowed: classes.iter().map(allowed).collect(),
            values,
            registers: Registers { occupied: 0, holders: [VReg::NONE; _] },
            stores: Vec::new(),
            free_slots: Default::default(),
            output: Allocation {
                actions: Vec::with_capacity(2 * mir.insts.len()),
                ..Allocation::default()
            },
        }
    }

    #[inline]
    pub fn value(&self, value: VReg) -> &Tracked {
        &self.values[value.index()]
    }

    #[inline]
    pub fn value_mut(&mut self, value: VReg) -> &mut Tracked {
        &mut self.values[value.index()]
    }

    #[inline]
    pub fn push(&mut self, action: Action) {
        self.output.actions.push(action);
    }

    /// The best place to read a value from.
    #[inline]
    pub fn place(&self, value: VReg) -> Place {
        match self.value(value) {
            Tracked { register: Reg::NONE, home, .. } => home.expect("a live value is somewhere"),
            Tracked { register, .. } => Place::Register(*register),
        }
    }

    /// Notes that a new value has arrived in `place`.
    pub fn put(&mut self, value: VReg, place: Place) {
        match place {
            Place::Register(register) => self.occupy(value, register),
            _ => (self.value_mut(value).home, self.value_mut(value).stored) = (Some(place), true),
        }
    }

    #[inline]
    pub fn occupy(&mut self, value: VReg, register: Reg) {
        self.registers.insert(register, value);
        self.value_mut(value).register = register;
    }

    #[inline]
    pub fn vacate(&mut self, value: VReg) {
        self.registers.occupied &=
            !bit(std::mem::replace(&mut self.values[value.index()].register, Reg::NONE));
    }

    /// Frees the register and the slot of a value that has ended.
    #[inline]
    pub fn release(&mut self, value: VReg) {
        self.vacate(value);
        if let Some(slot @ Place::Slot(_)) = self.value(value).home {
            self.value_mut(value).home = None;
            self.free_slot(slot, self.value(value).class);
        }
    }

    pub fn clear_registers(&mut self) {
        for register in members(std::mem::take(&mut self.registers.occupied)) {
            self.values[self.registers.holders[usize::from(register.0)].index()].register =
                Reg::NONE;
        }
    }

    /// Those of `registers` whose values are still needed after position `at`.
    pub fn needed_after(&self, registers: &Registers, at: usize) -> Registers {
        let needed = registers.iter().filter(|&(_, value)| self.value(value).is_needed_after(at));
        Registers {
            occupied: needed.fold(0, |set, (register, _)| set | bit(register)),
            ..*registers
        }
    }

    /// Takes up another path, on which the registers hold this.
    pub fn restore(&mut self, registers: Registers) {
        self.clear_registers();
        for (register, value) in registers.iter() {
            self.value_mut(value).register = register;
        }
        self.registers = registers;
    }

    /// Forgets and gives the stores after the first `count`.
    pub fn undo_stores(&mut self, count: usize) -> Vec<VReg> {
        let undone = self.stores.split_off(count);
        undone.iter().for_each(|&value| self.value_mut(value).stored = false);
        undone
    }

    fn size_order(&self, class: ClassId) -> usize {
        self.classes[usize::from(class)].bytes.max(8).next_power_of_two().ilog2() as usize
    }

    pub fn new_slot(&mut self, class: ClassId) -> Place {
        let order = self.size_order(class);
        Place::Slot(self.free_slots[order].pop().unwrap_or_else(|| {
            let offset = self.output.spill_bytes.next_multiple_of(1 << order);
            self.output.spill_bytes = offset + (1 << order);
            offset
        }))
    }

    pub fn free_slot(&mut self, slot: Place, class: ClassId) {
        if let Place::Slot(offset) = slot {
            self.free_slots[self.size_order(class)].push(offset);
        }
    }

    /// Makes sure that memory holds a value that is in a register or already there.
    pub fn store(&mut self, value: VReg) {
        let Tracked { class, register, stored, home, .. } = *self.value(value);
        if !stored {
            let home = home.unwrap_or_else(|| self.new_slot(class));
            self.push(Action::Move { class, to: home, from: Place::Register(register) });
            self.put(value, home);
            self.stores.push(value);
        }
    }

    pub fn store_all_needed_after(&mut self, at: usize) {
        for (_, value) in self.needed_after(&self.registers, at).iter() {
            self.store(value);
        }
    }

    /// The registers that `value` could have without evicting anything.
    #[inline]
    pub fn free_for(&self, value: VReg) -> RegSet {
        self.allowed[usize::from(self.value(value).class)] & !self.registers.occupied
    }

    #[inline]
    pub fn hint(&self, value: VReg) -> Reg {
        let value = self.value(value);
        let joined = self.values.get(value.joins.index()).map_or(Reg::NONE, |joined| joined.hint);
        if joined != Reg::NONE { joined } else { value.hint }
    }

    /// The best of `candidates` for `value`.
    #[inline]
    pub fn choose(&self, value: VReg, candidates: RegSet) -> Option<Reg> {
        let hint = self.hint(value);
        if candidates & bit(hint) != 0 {
            return Some(hint);
        }
        // Scalars may be confined to the low registers of a bank, so vectors fill it from the top.
        match self.classes[usize::from(self.value(value).class)].bytes {
            ..=16 => members(candidates).next(),
            _ => candidates.checked_ilog2().map(|highest| Reg(highest as u8)),
        }
    }

    /// The register outside `locked` whose value is cheapest to give up at position `at`.
    pub fn victim(&self, class: ClassId, locked: RegSet, at: usize) -> Option<VReg> {
        let taken = self.allowed[usize::from(class)] & self.registers.occupied & !locked;
        let holders =
            members(taken).map(|register| self.registers.holders[usize::from(register.0)]);
        holders.max_by_key(|&holder| {
            let Tracked { next_use, stored, .. } = *self.value(holder);
            // One that is in memory already leaves without a store.
            u64::from(next_use.saturating_sub(at as u32)) << u8::from(stored)
        })
    }

    /// An empty register for `value`, outside `locked`. The caller occupies it.
    #[inline]
    pub fn take_register(&mut self, value: VReg, locked: RegSet, at: usize) -> Reg {
        self.choose(value, self.free_for(value) & !locked).unwrap_or_else(|| {
            let victim = self.victim(self.value(value).class, locked, at);
            let victim =
                victim.expect("a class has more registers than an instruction has operands");
            let register = self.value(victim).register;
            self.store(victim);
            self.vacate(victim);
            register
        })
    }

    /// Copies `value` into an empty register outside `locked`, which the caller may overwrite.
    #[inline]
    pub fn copy_out(&mut self, value: VReg, destined_for: VReg, locked: RegSet, at: usize) -> Reg {
        let register = self.take_register(destined_for, locked, at);
        let (class, from) = (self.value(value).class, self.place(value));
        self.push(Action::Move { class, to: Place::Register(register), from });
        register
    }

    /// The register of `value`, which is loaded if need be.
    #[inline]
    pub fn in_register(&mut self, value: VReg, locked: RegSet, at: usize) -> Reg {
        if self.value(value).register == Reg::NONE {
            let register = self.copy_out(value, value, locked, at);
            self.occupy(value, register);
        }
        self.value(value).register
    }
}
