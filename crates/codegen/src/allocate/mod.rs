//! Register allocation in one forward pass.
//!
//! A value lives from its definition to its last use in written order, in at most one register and
//! perhaps also in memory. When registers run out, the value whose next use is farthest leaves, and is
//! stored only then, so that a rare arm's spills cost the straight path nothing. The first arm of a
//! conditional decides where values lie after it, and the second arm conforms; a loop's back edge
//! conforms to its entry. Calls are taken to destroy every register that we use.

mod liveness;
mod moves;
mod operation;
mod regions;
mod state;

use crate::Target;
use crate::action::{Action, Allocation, Place, Reg};
use crate::machine::{ClassId, MAX_INPUTS};
use crate::mir::{Kind, MInst, Mir, VReg};
use liveness::Liveness;
use moves::Move;
use regions::Region;
use state::State;

struct Allocator<'a> {
    target: &'a Target,
    mir: &'a Mir,
    liveness: Liveness,
    state: State<'a>,
    regions: Vec<Region>,
    /// The number of the instruction at hand.
    at: usize,
}

pub fn allocate(mir: &Mir, target: &Target) -> Allocation {
    let mut state = State::new(mir, target);
    let liveness = Liveness::new(mir, target, &mut state.values);
    let mut allocator = Allocator { target, mir, liveness, state, regions: Vec::new(), at: 0 };
    allocator.receive_params();
    for (at, inst) in mir.insts.iter().enumerate() {
        allocator.at = at;
        match inst.kind {
            Kind::Op(opcode) => {
                allocator.operation(inst, &target.machine.opcodes[usize::from(opcode)])
            }
            Kind::Pass | Kind::Arg => {}
            Kind::If(holds, hint) => allocator.open_first_arm(holds, hint),
            Kind::Else => allocator.open_second_arm(),
            Kind::End => allocator.close_conditional(),
            Kind::Loop { has_call } => allocator.open_loop(has_call),
            Kind::While(holds) => allocator.test_loop(holds),
            Kind::Repeat => allocator.close_loop(),
            Kind::Call => allocator.call(inst),
            Kind::EnterFp | Kind::LeaveFp => allocator.switch_fp(inst),
            Kind::Return => allocator.leave(inst),
        }
    }
    allocator.state.output
}

impl Allocator<'_> {
    fn receive_params(&mut self) {
        let places = self
            .target
            .arguments(self.mir.params.iter().map(|&param| self.class(param)), Place::Incoming);
        for (&param, place) in self.mir.params.iter().zip(places) {
            if self.state.value(param).end > 0 {
                self.state.put(param, place);
            }
        }
    }

    fn call(&mut self, inst: &MInst) {
        let args = self.mir.group_before(self.at);
        self.state.store_all_needed_after(self.at);
        let places = self
            .target
            .arguments(args.iter().map(|arg| self.class(arg.inputs[0])), Place::Outgoing);
        let stack_bytes = places
            .iter()
            .map(|place| if let Place::Outgoing(offset) = place { offset + 8 } else { 0 });
        let outgoing = &mut self.state.output.outgoing_bytes;
        *outgoing = Some(stack_bytes.chain(*outgoing).max().unwrap_or(0));

        let callee = (Place::Register(self.target.callee_register()), inst.inputs[0]);
        let transfers =
            places.into_iter().zip(args.iter().map(|arg| arg.inputs[0])).chain([callee]);
        let moves = transfers.map(|(to, value)| self.move_to(to, value)).collect();
        self.state.move_all(moves);
        self.state.clear_registers();
        self.finish_reads(self.at - args.len()..self.at + 1);

        let result = self.target.result_register(self.class(inst.result));
        self.execute(0, result, [Reg::NONE; MAX_INPUTS], None);
        self.define(inst.result, result);
    }

    fn switch_fp(&mut self, inst: &MInst) {
        let mut inputs = [Reg::NONE; MAX_INPUTS];
        let mut result = Reg::NONE;
        if inst.kind == Kind::EnterFp {
            result = self.state.take_register(inst.result, 0, self.at);
        } else {
            inputs[0] = self.state.in_register(inst.inputs[0], 0, self.at);
        }
        self.finish_reads(self.at..self.at + 1);
        self.execute(0, result, inputs, None);
        self.define(inst.result, result);
    }

    fn leave(&mut self, inst: &MInst) {
        if let Some((_, result)) = inst.reads().next() {
            let to = Place::Register(self.target.result_register(self.class(result)));
            self.state.move_all(vec![self.move_to(to, result)]);
        }
        self.execute(0, Reg::NONE, [Reg::NONE; MAX_INPUTS], None);
        self.finish_reads(self.at..self.at + 1);
    }

    #[inline]
    fn class(&self, value: VReg) -> ClassId {
        self.state.value(value).class
    }

    fn move_to(&self, to: Place, value: VReg) -> Move {
        Move { class: self.class(value), to, from: self.state.place(value) }
    }

    #[inline]
    fn execute(&mut self, form: u8, result: Reg, inputs: [Reg; MAX_INPUTS], memory: Option<Place>) {
        self.state.push(Action::Execute { at: self.at as u32, form, result, inputs, memory });
    }

    /// Notes a result in its register, unless there is none or nothing reads it.
    #[inline]
    fn define(&mut self, result: VReg, register: Reg) {
        if result != VReg::NONE && self.state.value(result).is_needed_after(self.at) {
            self.state.occupy(result, register);
        }
    }

    /// Moves past the reads of these instructions, and frees the values that end there.
    #[inline]
    fn finish_reads(&mut self, insts: std::ops::Range<usize>) {
        for at in insts {
            for (number, value) in self.mir.insts[at].reads() {
                self.state.value_mut(value).next_use = self.liveness.following_use[at][number];
                if !self.state.value(value).is_needed_after(at) {
                    self.state.release(value);
                }
            }
        }
    }
}
