//! Writes allocated code as bytes. The image holds the constants, the straight path, and then the
//! rare arms. It is position-independent if it starts at a multiple of 64.

mod pool;

use crate::action::{Action, Allocation, Label, Place, Reg};
use crate::convention::Frame;
use crate::encode::{Address, Operands};
use crate::machine::{ClassId, MAX_INPUTS};
use crate::mir::{Constant, Kind, MInst, Mir, VReg};
use crate::{FrameTooLarge, MAX_FRAME_BYTES, Target};
use oribi_ir::{Callee, Func, Inst, Op, Type};
use pool::Pool;
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Code {
    pub image: Vec<u8>,
    /// Where the constants end and the function starts.
    pub text_start: usize,
    /// The 8-byte constants that must be set to the address of a callee. That of a [`Callee::Linked`]
    /// is called, not read, and [`Target::link`] fills it.
    pub relocations: Vec<(usize, Callee)>,
}

struct Emitter<'a> {
    target: &'a Target,
    callees: &'a [Callee],
    mir: &'a Mir,
    actions: &'a [Action],
    frame: Frame,
    scratch_start: u32,
    spill_start: u32,
    image: Vec<u8>,
    constants: Vec<u32>,
    labels: Vec<usize>,
    /// Where each jump ends, and where it goes.
    jumps: Vec<(usize, Label)>,
}

pub fn emit(
    func: &Func,
    mir: &Mir,
    allocation: &Allocation,
    target: &Target,
) -> Result<Code, FrameTooLarge> {
    let uses_vectors = func.insts.iter().any(|inst| inst.ty.lanes > 1);
    let alignment = if uses_vectors { 8 * u32::from(target.machine.lanes) } else { 16 };
    let scratch_start = allocation.outgoing_bytes.unwrap_or(0).next_multiple_of(alignment);
    let spill_start = (scratch_start + func.scratch).next_multiple_of(alignment);
    let bytes = spill_start + allocation.spill_bytes;
    if bytes > MAX_FRAME_BYTES {
        return Err(FrameTooLarge);
    }

    let Pool { image, offsets, relocations } = Pool::new(func, mir, allocation, target);
    let text_start = image.len();
    let mut emitter = Emitter {
        target,
        callees: &func.callees,
        mir,
        actions: &allocation.actions,
        frame: Frame {
            bytes,
            alignment,
            makes_calls: allocation.outgoing_bytes.is_some(),
            uses_vectors,
            float_params: func.params.iter().filter(|&&ty| ty != Type::ADDR).count(),
            float_arguments: allocation.outgoing_bytes.map_or(0, |_| most_float_arguments(func)),
        },
        scratch_start,
        spill_start,
        image,
        constants: offsets,
        labels: vec![0; allocation.labels as usize],
        jumps: Vec::with_capacity(allocation.labels as usize),
    };
    target.convention.prologue(&mut emitter.image, &emitter.frame);
    let mut sections = std::collections::VecDeque::new();
    sections.push_back(0..allocation.actions.len());
    while let Some(section) = sections.pop_front() {
        emitter.section(section, |cold| sections.push_back(cold));
    }
    if emitter.image.len() > target.convention.reach() {
        return Err(FrameTooLarge);
    }
    for &(end, label) in &emitter.jumps {
        target.convention.aim(&mut emitter.image, end, emitter.labels[label as usize]);
    }
    Ok(Code { image: emitter.image, text_start, relocations })
}

fn most_float_arguments(func: &Func) -> usize {
    let floats =
        |args: &[Inst]| args.iter().filter(|arg| func[arg.args[0]].ty != Type::ADDR).count();
    func.insts.split(|inst| inst.op != Op::Arg).map(floats).max().unwrap_or(0)
}

impl Emitter<'_> {
    fn section(
        &mut self,
        Range { mut start, end }: Range<usize>,
        mut defer: impl FnMut(Range<usize>),
    ) {
        while start < end {
            start += 1;
            match self.actions[start - 1] {
                Action::Execute { at, form, result, inputs, memory } => {
                    self.execute(&self.mir.insts[at as usize], form, result, inputs, memory);
                }
                Action::Move { class, to, from } => self.transfer(class, to, from),
                Action::Merge { .. } => {}
                Action::Label(label) => self.labels[label as usize] = self.image.len(),
                Action::Jump(label, None) if self.falls_to(label, start..end) => {}
                Action::Jump(label, condition) => {
                    self.target.convention.jump(&mut self.image, condition);
                    self.jumps.push((self.image.len(), label));
                }
                Action::Cold { end } => {
                    defer(std::mem::replace(&mut start, end as usize)..end as usize)
                }
            }
        }
    }

    /// Whether no code stands before `label` among these actions.
    fn falls_to(&self, label: Label, following: Range<usize>) -> bool {
        let is_empty = |action: &&Action| matches!(action, Action::Label(_) | Action::Merge { .. });
        self.actions[following]
            .iter()
            .take_while(is_empty)
            .any(|action| *action == Action::Label(label))
    }

    #[inline]
    fn execute(
        &mut self,
        inst: &MInst,
        form: u8,
        result: Reg,
        inputs: [Reg; MAX_INPUTS],
        memory: Option<Place>,
    ) {
        let (convention, result, inputs) =
            (self.target.convention, result.number(), inputs.map(Reg::number));
        match inst.kind {
            Kind::Op(opcode) => {
                let opcode = &self.target.machine.opcodes[usize::from(opcode)];
                let address = match (memory, opcode.address.map(usize::from)) {
                    (Some(place), _) => self.address(place),
                    (None, Some(base)) => Address::Based {
                        base: inputs[base],
                        index: (inst.inputs[base + 1] != VReg::NONE).then_some(inputs[base + 1]),
                        shift: inst.shift,
                        displacement: inst.imm,
                    },
                    (None, None) => Address::default(),
                };
                let operands = Operands { result, inputs, address, imm: inst.imm };
                opcode.forms[usize::from(form)].encoding.emit(&mut self.image, &operands);
            }
            Kind::Call => convention.call(&mut self.image, &self.frame),
            Kind::EnterFp => convention.enter_fp(&mut self.image, result),
            Kind::LeaveFp => convention.leave_fp(&mut self.image, inputs[0]),
            Kind::Return => convention.epilogue(&mut self.image, &self.frame),
            kind => unreachable!("{kind:?} is not executed"),
        }
    }

    fn transfer(&mut self, class_id: ClassId, to: Place, from: Place) {
        let class = self.target.class(class_id);
        let (encoding, result, input, memory) = match (to, from) {
            (Place::Register(to), Place::Register(from)) => (&class.copy, to, from, None),
            (Place::Register(to), Place::Constant(number)) => {
                let constant = self.mir.constants[number as usize].1;
                if self.target.is_address(class_id)
                    && self.compute_address(to.number(), constant, from)
                {
                    return;
                }
                let broadcast =
                    class.broadcast.as_ref().filter(|_| pool::is_broadcast(constant, class));
                (broadcast.unwrap_or(&class.load), to, to, Some(from))
            }
            (Place::Register(to), _) => (&class.load, to, to, Some(from)),
            (_, Place::Register(from)) => (&class.store, from, from, Some(to)),
            _ => unreachable!("a move has a register"),
        };
        let address = memory.map_or_else(Address::default, |place| self.address(place));
        let operands =
            Operands { result: result.number(), inputs: [input.number(); _], address, imm: 0 };
        encoding.emit(&mut self.image, &operands);
    }

    /// Puts a constant into an address register without a load, if that can be done.
    fn compute_address(&mut self, register: u8, constant: Constant, place: Place) -> bool {
        let convention = self.target.convention;
        let address = match constant {
            Constant::TableAddress(_) => self.address(place),
            Constant::CalleeAddress(callee)
                if matches!(self.callees[callee as usize], Callee::Linked(_)) =>
            {
                self.address(place)
            }
            Constant::ScratchAddress => convention.local(&self.frame, self.scratch_start),
            Constant::Lanes(bits) => return convention.immediate(&mut self.image, register, bits),
            Constant::Row { .. } | Constant::CalleeAddress(_) => return false,
        };
        convention.address_of(&mut self.image, register, address);
        true
    }

    #[inline]
    fn address(&self, place: Place) -> Address {
        match place {
            Place::Constant(number) => Address::Image(self.constants[number as usize]),
            Place::Slot(offset) => {
                self.target.convention.local(&self.frame, self.spill_start + offset)
            }
            Place::Outgoing(offset) => self.target.convention.local(&self.frame, offset),
            Place::Incoming(offset) => self.target.convention.incoming(&self.frame, offset),
            Place::Register(_) => unreachable!("a register has no address"),
        }
    }
}
