//! Checks an allocation without sharing any of the allocator's reasoning.
//!
//! It follows every jump to a fixed point, and keeps for each place the virtual registers whose
//! present value it holds on all paths. Each instruction must then find its inputs where it reads them.

use crate::Target;
use crate::action::{Action, Allocation, Place, Reg};
use crate::machine::{ClassId, MAX_INPUTS};
use crate::mir::{Kind, MInst, Mir, VReg};
use std::collections::BTreeSet;

/// Pairs of a place and a value that it holds. Constants are implied.
type Facts = BTreeSet<(Place, VReg)>;

struct Checker<'a> {
    mir: &'a Mir,
    target: &'a Target,
    spill_bytes: u32,
    facts: Facts,
}

pub fn check(mir: &Mir, allocation: &Allocation, target: &Target) -> Result<(), String> {
    let classes = mir.params.iter().map(|param| mir.classes[param.index()]);
    let entry: Facts = target
        .arguments(classes, Place::Incoming)
        .into_iter()
        .zip(mir.params.iter().copied())
        .collect();
    // Nothing stands for a label that no path has reached yet.
    let mut at_labels: Vec<Option<Facts>> = vec![None; allocation.labels as usize];
    loop {
        let mut checker =
            Checker { mir, target, spill_bytes: allocation.spill_bytes, facts: entry.clone() };
        let mut is_reached = true;
        let mut is_stable = true;
        // The facts that the straight path takes past each open cold section, and where that ends.
        let mut bypasses: Vec<(usize, Facts)> = Vec::new();
        let mut is_passed = vec![false; at_labels.len()];
        for (number, action) in allocation.actions.iter().enumerate() {
            if let Some((_, facts)) = bypasses.pop_if(|(end, _)| *end == number) {
                if is_reached {
                    return Err(format!("action {number}: a cold section falls off its end"));
                }
                (checker.facts, is_reached) = (facts, true);
            }
            match *action {
                Action::Label(label) | Action::Jump(label, _) => {
                    let known = &mut at_labels[label as usize];
                    if is_reached {
                        let known = known.get_or_insert_with(|| checker.facts.clone());
                        let before = known.len();
                        known.retain(|fact| checker.facts.contains(fact));
                        is_stable &= known.len() == before || !is_passed[label as usize];
                    }
                    if *action == Action::Label(label) {
                        is_passed[label as usize] = true;
                        checker.facts =
                            known.clone().ok_or(format!("label {label} is never reached"))?;
                    }
                    is_reached = !matches!(action, Action::Jump(_, None));
                }
                Action::Cold { end } => {
                    bypasses.push((end as usize, std::mem::take(&mut checker.facts)));
                    is_reached = false;
                }
                _ if !is_reached => {}
                _ => checker
                    .step(action)
                    .map_err(|fault| format!("action {number}, {action:?}: {fault}"))?,
            }
            is_reached &= !matches!(*action, Action::Execute { at, .. } if mir.insts[at as usize].kind == Kind::Return);
        }
        if is_stable {
            return Ok(());
        }
    }
}

impl Checker<'_> {
    fn step(&mut self, action: &Action) -> Result<(), String> {
        match *action {
            Action::Move { class, to, from } => {
                let fits = |value: &VReg| self.class(*value) == class;
                let values: Vec<VReg> = self.held(from).filter(fits).collect();
                self.write(to, class, values)
            }
            Action::Merge { at } => {
                self.merge(self.mir.group_before(at as usize));
                Ok(())
            }
            Action::Execute { at, form, result, inputs, memory } => {
                let inst = &self.mir.insts[at as usize];
                match inst.kind {
                    Kind::Op(_) => self.operation(inst, form, result, inputs, memory)?,
                    Kind::Call => self.call(inst, self.mir.group_before(at as usize), result)?,
                    Kind::Return => inst.reads().try_for_each(|(_, value)| {
                        self.expect(
                            Place::Register(self.target.result_register(self.class(value))),
                            value,
                        )
                    })?,
                    _ => inst.reads().try_for_each(|(_, value)| {
                        self.expect(Place::Register(inputs[0]), value)
                    })?,
                }
                if inst.result == VReg::NONE {
                    return Ok(());
                }
                // Copies from an earlier round of a loop are out of date.
                self.facts.retain(|&(_, value)| value != inst.result);
                self.write(Place::Register(result), self.class(inst.result), vec![inst.result])
            }
            _ => Ok(()),
        }
    }

    fn operation(
        &mut self,
        inst: &MInst,
        form: u8,
        result: Reg,
        inputs: [Reg; MAX_INPUTS],
        memory: Option<Place>,
    ) -> Result<(), String> {
        let Kind::Op(opcode) = inst.kind else { unreachable!("the caller matched it") };
        let opcode = &self.target.machine.opcodes[usize::from(opcode)];
        let form = &opcode.forms[usize::from(form)];
        for (number, value) in inst.reads() {
            let is_folded = form.memory.is_some_and(|memory| usize::from(memory.input) == number);
            let place = if is_folded {
                memory.ok_or("no memory operand")?
            } else {
                Place::Register(inputs[number])
            };
            self.expect(place, value)?;
        }
        if form.tied.is_some_and(|tied| inputs[usize::from(tied)] != result) {
            return Err("the result is not in its tied input's register".into());
        }
        for (number, _) in inst.reads().filter(|(number, _)| opcode.clobbers >> number & 1 != 0) {
            let sharing =
                inputs.iter().chain([&result]).filter(|&&other| other == inputs[number]).count();
            if sharing > 1 {
                return Err(format!("clobbered input {number} shares its register"));
            }
            self.facts.retain(|&(place, _)| place != Place::Register(inputs[number]));
        }
        Ok(())
    }

    fn call(&mut self, inst: &MInst, args: &[MInst], result: Reg) -> Result<(), String> {
        let places = self
            .target
            .arguments(args.iter().map(|arg| self.class(arg.inputs[0])), Place::Outgoing);
        places
            .into_iter()
            .zip(args)
            .try_for_each(|(place, arg)| self.expect(place, arg.inputs[0]))?;
        self.expect(Place::Register(self.target.callee_register()), inst.inputs[0])?;
        self.facts.retain(|(place, _)| matches!(place, Place::Slot(_) | Place::Incoming(_)));
        let is_in_place = result == self.target.result_register(self.class(inst.result));
        if is_in_place { Ok(()) } else { Err("a call leaves its result elsewhere".into()) }
    }

    fn merge(&mut self, passes: &[MInst]) {
        let mut gained = Vec::new();
        for pass in passes {
            let sources = self.facts.iter().filter(|&&(_, value)| value == pass.inputs[0]);
            gained.extend(sources.map(|&(place, _)| (place, pass.result)));
            if pass.arity == 0 {
                // Any bits will do, so it is wherever the other path has it.
                let registers = (0..Reg::NONE.0).map(|number| Place::Register(Reg(number)));
                let slots = (0..self.spill_bytes).step_by(8).map(Place::Slot);
                gained.extend(registers.chain(slots).map(|place| (place, pass.result)));
            }
        }
        self.facts.retain(|&(_, value)| passes.iter().all(|pass| pass.result != value));
        self.facts.extend(gained);
    }

    fn class(&self, value: VReg) -> ClassId {
        self.mir.classes[value.index()]
    }

    fn held(&self, place: Place) -> impl Iterator<Item = VReg> + '_ {
        let constant = if let Place::Constant(number) = place {
            Some(self.mir.constants[number as usize].0)
        } else {
            None
        };
        self.facts
            .range((place, VReg(0))..=(place, VReg::NONE))
            .map(|&(_, value)| value)
            .chain(constant)
    }

    fn expect(&self, place: Place, value: VReg) -> Result<(), String> {
        let is_there = self.held(place).any(|held| held == value);
        if is_there { Ok(()) } else { Err(format!("{place:?} does not hold {value:?}")) }
    }

    fn write(&mut self, to: Place, class: ClassId, values: Vec<VReg>) -> Result<(), String> {
        let (mir, target) = (self.mir, self.target);
        let bytes = |class: ClassId| u32::from(target.class(class).bytes);
        match to {
            Place::Register(register) => {
                let class = target.class(class);
                if register != Reg::new(class.bank, register.number())
                    || target.usable(class) >> register.number() & 1 == 0
                {
                    return Err(format!("{register:?} is not one for the class {}", class.name));
                }
            }
            Place::Slot(_) | Place::Outgoing(_) => {}
            Place::Incoming(_) | Place::Constant(_) => return Err("the place is read-only".into()),
        }
        self.facts.retain(|&(place, value)| match (place, to) {
            (Place::Slot(old), Place::Slot(new)) => {
                old + bytes(mir.classes[value.index()]) <= new || new + bytes(class) <= old
            }
            _ => place != to,
        });
        self.facts.extend(values.into_iter().map(|value| (to, value)));
        Ok(())
    }
}

/// The actions with the instructions that they carry out, for the report of a fault.
pub fn listing(mir: &Mir, allocation: &Allocation) -> String {
    let line = |(number, action): (usize, &Action)| match *action {
        Action::Execute { at, .. } => {
            format!("{number}: {action:?} for {:?}\n", mir.insts[at as usize])
        }
        _ => format!("{number}: {action:?}\n"),
    };
    allocation.actions.iter().enumerate().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{AVX2, allocate::allocate, select::select};
    use oribi_ir::{Builder, Op, Type};

    /// More values at once than there are registers, round a loop.
    fn crowded() -> Mir {
        let mut out = Builder::new(vec![Type::F64; 2]);
        let (x, y) = (out.param(0), out.param(1));
        let [sum] = out.while_loop(
            [x],
            |out, [sum]| out.op(Op::FLt, &[sum, y]),
            |out, [mut sum]| {
                let mut terms = Vec::new();
                for _ in 0..20 {
                    sum = out.op(Op::FMul, &[sum, x]);
                    terms.push(sum);
                }
                [terms.into_iter().fold(y, |sum, term| out.op(Op::FDiv, &[sum, term]))]
            },
        );
        select(&out.finish(&[sum]), AVX2.machine)
    }

    /// Applies `spoil` to each action in turn, and expects a refusal wherever it changes one.
    fn refuses_every(spoil: impl Fn(Action) -> Option<Action>) {
        let mir = crowded();
        let mut allocation = allocate(&mir, &AVX2);
        check(&mir, &allocation, &AVX2).unwrap();
        let mut tried = 0;
        for (number, action) in allocation.actions.clone().into_iter().enumerate() {
            let Some(spoilt) = spoil(action) else { continue };
            allocation.actions[number] = spoilt;
            assert!(check(&mir, &allocation, &AVX2).is_err(), "{action:?} as {spoilt:?} passes");
            allocation.actions[number] = action;
            tried += 1;
        }
        assert!(tried > 0);
    }

    #[test]
    fn an_operand_in_the_wrong_slot_is_refused() {
        refuses_every(|action| match action {
            Action::Execute { at, form, result, inputs, memory: Some(Place::Slot(offset)) } => {
                let memory = Some(Place::Slot(offset ^ 8));
                Some(Action::Execute { at, form, result, inputs, memory })
            }
            _ => None,
        });
    }

    #[test]
    fn an_operand_in_the_wrong_register_is_refused() {
        refuses_every(|action| match action {
            Action::Execute { at, form, result, mut inputs, memory } if inputs[0] != Reg::NONE => {
                inputs[0].0 ^= 8;
                Some(Action::Execute { at, form, result, inputs, memory })
            }
            _ => None,
        });
    }
}
