//! Instruction selection, by the machine's tables alone.
//!
//! One backward pass covers the IR with the first rule that matches each needed value. A value that
//! only a cover's inside uses is never needed itself, so dead code falls away too.

mod graph;
mod matcher;

use crate::machine::{ClassId, Machine, Rule, Source};
use crate::mir::{Constant, Kind, MInst, Mir, VReg};
use graph::Graph;
use matcher::Match;
use oribi_ir::{Callee, Func, Inst, Op, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

struct Selector<'a> {
    machine: &'a Machine,
    graph: Graph<'a>,
    /// The register of each value that something has asked for. Many never are, such as the parts
    /// of an address, so registers are numbered as they come.
    registers: Vec<VReg>,
    constants: FxHashMap<(ClassId, Constant), VReg>,
    /// Its instructions are in reverse until the end.
    mir: Mir,
}

pub fn select(func: &Func, machine: &Machine) -> Mir {
    let graph = Graph::new(func, machine);
    let mut selector = Selector {
        machine,
        registers: vec![VReg::NONE; func.insts.len()],
        constants: FxHashMap::with_capacity_and_hasher(
            func.insts.len().min(1024) / 4,
            FxBuildHasher,
        ),
        mir: Mir {
            insts: Vec::with_capacity(func.insts.len()),
            classes: Vec::with_capacity(func.insts.len()),
            ..Mir::default()
        },
        graph,
    };
    selector.mir.params =
        func.params.iter().map(|&ty| selector.fresh(selector.graph.class_of(ty))).collect();
    selector.run(func);
    selector.mir.insts.reverse();
    selector.mir
}

impl Selector<'_> {
    fn run(&mut self, func: &Func) {
        debug_assert!(func.outputs().len() <= 1, "a C function has one result");
        let result = func.outputs().first().map_or(VReg::NONE, |output| self.need(output.args[0]));
        self.push(Kind::Return, VReg::NONE, result);

        let mut ends = Vec::new();
        let mut callee_arg = None;
        // For each open loop, how many calls had been met at its `repeat`.
        let (mut calls, mut calls_after_loop) = (0, Vec::new());
        for (here, inst) in func.iter().rev() {
            let own = self.registers[here.index()];
            match inst.op {
                Op::If => self.branch(here, &inst, |holds| Kind::If(holds, inst.hint())),
                Op::While => self.branch(here, &inst, Kind::While),
                Op::End => {
                    ends.push(here);
                    self.merge(Kind::End, here, 1);
                }
                Op::Else => self.merge(Kind::Else, ends.pop().expect("regions are well nested"), 0),
                Op::Repeat => {
                    calls_after_loop.push(calls);
                    self.mir.insts.push(MInst::marker(Kind::Repeat));
                }
                Op::Loop => self.merge(
                    Kind::Loop { has_call: calls_after_loop.pop() != Some(calls) },
                    here,
                    0,
                ),
                Op::Next => {
                    let carry = self.need(inst.args[0]);
                    self.pass(carry, inst.args[1]);
                }
                Op::Call => {
                    calls += 1;
                    let callee = if func.callees[inst.imm() as usize] == Callee::Indirect {
                        let args = func.call_args(here);
                        callee_arg = Some(here.index() - args.len());
                        self.need(args[0].args[0])
                    } else {
                        self.constant(
                            self.graph.class_of(Type::ADDR),
                            Constant::CalleeAddress(inst.imm()),
                        )
                    };
                    let result = self.need(here);
                    self.push(Kind::Call, result, callee);
                }
                Op::Arg if callee_arg == Some(here.index()) => {}
                Op::Exit => {
                    let given = if result == VReg::NONE { result } else { self.need(inst.args[0]) };
                    self.push(Kind::Return, VReg::NONE, given);
                }
                Op::Arg | Op::LeaveFp => {
                    let input = self.need(inst.args[0]);
                    self.push(
                        if inst.op == Op::Arg { Kind::Arg } else { Kind::LeaveFp },
                        VReg::NONE,
                        input,
                    );
                }
                Op::EnterFp => {
                    let state = self.need(here);
                    self.push(Kind::EnterFp, state, VReg::NONE);
                }
                Op::Phi | Op::Carry | Op::Output | Op::Param => {}
                Op::Const | Op::Undef | Op::Row | Op::Table | Op::Scratch => {}
                op if op.has_effect() => drop(self.cover(here, &inst, VReg::NONE)),
                _ if own != VReg::NONE => drop(self.cover(here, &inst, own)),
                _ => {}
            }
        }
    }

    fn push(&mut self, kind: Kind, result: VReg, input: VReg) {
        self.mir.insts.push(MInst::new(kind, result, input));
    }

    /// A marker, and before it the operand on `side` of each needed phi or carry after `group`.
    fn merge(&mut self, kind: Kind, group: Value, side: usize) {
        self.mir.insts.push(MInst::marker(kind));
        let func = self.graph.func;
        for index in (1..=func.merges_after(group).count()).rev() {
            let merged = self.registers[group.index() + index];
            if merged != VReg::NONE {
                self.pass(merged, func.insts[group.index() + index].args[side]);
            }
        }
    }

    fn pass(&mut self, to: VReg, from: Value) {
        let from = if self.graph.func[from].op == Op::Undef { VReg::NONE } else { self.need(from) };
        self.push(Kind::Pass, to, from);
    }

    fn branch(&mut self, here: Value, inst: &Inst, kind: impl Fn(u8) -> Kind) {
        let func = self.graph.func;
        let (mut condition, mut flip) = (inst.args[0], 0);
        while func[condition].op == Op::Not {
            (condition, flip) = (func[condition].args[0], flip ^ 1);
        }
        let marker = self.mir.insts.len();
        self.mir.insts.push(MInst::marker(Kind::End));
        let rule = self.cover(here, &Inst::new(Op::If, Type::VOID, &[condition]), VReg::NONE);
        let test = &self.machine.opcodes[usize::from(rule.steps[rule.steps.len() - 1].opcode)];
        self.mir.insts[marker].kind =
            kind(test.condition.expect("a branch rule ends in a test") ^ flip);
    }

    /// Emits the first rule that matches `root`, and gives it.
    #[inline]
    fn cover(&mut self, here: Value, root: &Inst, result: VReg) -> &'static Rule {
        let class = if result == VReg::NONE { 0 } else { self.mir.classes[result.index()] };
        let rules = self.machine.rules[usize::from(class)][root.op as usize];
        let Some((rule, found)) = matcher::first_match(&self.graph, rules, here, root) else {
            panic!("{} has no rule for {} of {:?}", self.machine.name, root.op.name(), root.ty)
        };
        self.instantiate(rule, &found, result);
        rule
    }

    #[inline]
    fn instantiate(&mut self, rule: &Rule, found: &Match, result: VReg) {
        let last = rule.steps.len() - 1;
        let first_temporary = self.mir.classes.len() as u32;
        for step in &rule.steps[..last] {
            self.fresh(self.machine.opcodes[usize::from(step.opcode)].result.unwrap_or(0));
        }
        for (number, step) in rule.steps.iter().enumerate().rev() {
            let has_result = self.machine.opcodes[usize::from(step.opcode)].result.is_some();
            let own = match number == last {
                true => result,
                false if has_result => VReg(first_temporary + number as u32),
                false => VReg::NONE,
            };
            let mut inst = MInst::new(Kind::Op(step.opcode), own, VReg::NONE);
            (inst.imm, inst.shift, inst.arity) = (found.imm, found.shift, step.inputs.len() as u8);
            for (input, source) in inst.inputs.iter_mut().zip(step.inputs) {
                *input = match *source {
                    Source::Slot(slot) => {
                        found.slots[usize::from(slot)].map_or(VReg::NONE, |v| self.need(v))
                    }
                    Source::Step(step) => VReg(first_temporary + u32::from(step)),
                    Source::Const(class, bits) => self.constant(class, Constant::Lanes(bits)),
                };
            }
            self.mir.insts.push(inst);
        }
    }

    /// The register of `value`, which will therefore be computed.
    #[inline]
    fn need(&mut self, value: Value) -> VReg {
        let value = self.graph.origin(value);
        if self.registers[value.index()] == VReg::NONE {
            let (inst, class) = (&self.graph.func[value], self.graph.class(value));
            self.registers[value.index()] = match inst.op {
                Op::Const | Op::Undef => {
                    self.constant(class, Constant::Lanes(inst.bits().unwrap_or(0)))
                }
                Op::Row => {
                    self.constant(class, Constant::Row { table: inst.imm(), first: inst.args[1].0 })
                }
                Op::Table => self.constant(class, Constant::TableAddress(inst.imm())),
                Op::Scratch => self.constant(class, Constant::ScratchAddress),
                Op::Param => self.mir.params[inst.imm() as usize],
                _ => self.fresh(class),
            };
        }
        self.registers[value.index()]
    }

    fn constant(&mut self, class: ClassId, constant: Constant) -> VReg {
        *self.constants.entry((class, constant)).or_insert_with(|| {
            let register = VReg(self.mir.classes.len() as u32);
            self.mir.classes.push(class);
            self.mir.constants.push((register, constant));
            register
        })
    }

    fn fresh(&mut self, class: ClassId) -> VReg {
        self.mir.classes.push(class);
        VReg(self.mir.classes.len() as u32 - 1)
    }
}
