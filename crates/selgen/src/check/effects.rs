//! Runs each instruction, as our encoder writes it, and compares what it does with its effect.
//!
//! A routine gets a pointer to slots. It loads the operands from the second slot on, and leaves the
//! result in the first.

use super::Instance;
use crate::description::{Description, Instruction, Kind, PlaceId};
use crate::encode::Address;
use crate::opcodes::{Transfer, transfer};
use crate::sample::{Column, POINTS, Samples, draw, float, memory, slices};
use crate::term::{Prim, Term, ones};
use crate::text::fill;
use crate::{Error, Result, tools};
use itertools::Itertools;

const SLOT: usize = 64;
/// How much memory around a store is watched.
const WINDOW: usize = 192;
const MEMORY_START: u64 = 0x2000_0000;
const MEMORY_BYTES: u64 = 0x4_0000;
const UNSUPPORTED: i32 = 77;
/// Each instruction has this many routines, which differ in their immediate and their address.
const VARIANTS: usize = 8;
const DISPLACEMENTS: [i32; VARIANTS] = [0, 64, -64, 8, 4099, -32768, 65536, -0x12_3458];
/// Fills the lanes that an instruction should not look at, so that looking raises.
const SIGNALLING_NAN: u64 = 0x7ff0_0000_7f80_0001;

/// Gives the number of runs, or nothing if this host cannot run the instructions.
pub fn check_effects(description: &Description) -> Result<Option<usize>> {
    let trials = description.instructions.iter().filter(|inst| inst.export.is_none());
    let trials: Vec<_> = trials.map(|inst| Trial::new(description, inst)).try_collect()?;
    let cells = (MEMORY_START..MEMORY_START + MEMORY_BYTES).step_by(8);
    let mut input = cells.flat_map(|address| memory(address).to_le_bytes()).collect_vec();
    let mut assembly = ".section .note.GNU-stack, \"\", @progbits\n.text\n".to_string();
    for (number, trial) in trials.iter().enumerate() {
        for variant in 0..VARIANTS {
            assembly +=
                &format!("routine{}:\n{}\n", number * VARIANTS + variant, trial.routine(variant)?);
        }
        trial.runs().for_each(|at| trial.write_operands(number, at, &mut input));
    }
    assembly += ".data\n.balign 8\n.globl routines\nroutines:\n";
    assembly.extend((0..trials.len() * VARIANTS).map(|number| format!(".quad routine{number}\n")));

    let folder = tempfile::tempdir()?;
    let [driver, routines, program] =
        ["driver.c", "routines.s", "check"].map(|name| folder.path().join(name));
    let requires = description.tool("requires").unwrap_or("1").replace('\'', "\"");
    let constants = format!(
        "#define SLOT {SLOT}\n#define WINDOW {WINDOW}\n#define MEMORY_START {MEMORY_START}ul\n\
         #define MEMORY_BYTES {MEMORY_BYTES}\n#define UNSUPPORTED {UNSUPPORTED}\n#define REQUIRES {requires}\n"
    );
    std::fs::write(&driver, constants + include_str!("driver.c"))?;
    std::fs::write(&routines, assembly)?;
    let compile = format!("{} -O -static -o", description.tool("compile")?);
    tools::text(&compile, &[&program, &driver, &routines, "-lm".as_ref()], "")?;
    let output = tools::output(description.tool("run")?, &[&program], &input)?;
    if output.status.code() == Some(UNSUPPORTED) {
        return Ok(None);
    }
    let (mut outcomes, mut runs) = (&output.stdout[..], 0);
    for trial in &trials {
        for at in trial.runs() {
            let len = 1 + SLOT + if trial.window(at) == 0 { 0 } else { WINDOW };
            let stopped = || {
                trial.inst.at.error(format!(
                    "running this or a following instruction ended with {}",
                    output.status
                ))
            };
            trial.judge(at, outcomes.split_off(..len).ok_or_else(stopped)?)?;
            runs += 1;
        }
    }
    Ok(Some(runs))
}

/// One instruction with its sample operands.
struct Trial<'a> {
    description: &'a Description,
    inst: &'a Instruction,
    lanes: usize,
    columns: Vec<Column>,
    /// The parts of the effect that do floating-point arithmetic or comparisons.
    float_terms: Vec<Term>,
}

fn variant_at(at: usize) -> usize {
    at * VARIANTS / POINTS
}

impl<'a> Trial<'a> {
    fn new(description: &'a Description, inst: &'a Instruction) -> Result<Self> {
        let lanes = description.lanes_among(inst.places());
        let places = description.operand_places(inst);
        let domain = if inst.folded.is_some() { &Term::constant(1, 1) } else { &inst.domain };
        let mut columns = draw(&places, domain, lanes)
            .ok_or_else(|| inst.at.error("hardly any operands satisfy the `where` clause"))?;
        // The first operand in an address becomes a pointer into the memory, and the others small.
        let terms = inst.effect.subterms();
        let accesses = terms
            .iter()
            .filter(|term| matches!(term.prim, Prim::Load | Prim::Store | Prim::Stream));
        let is_addressing = |var: usize| {
            accesses.clone().any(|term| term.args[0].contains(&|prim| prim == Prim::Var(var)))
        };
        let pointer =
            (0..places.len()).find(|&var| is_addressing(var) && !places[var].1.is_immediate());
        for (var, column) in columns.iter_mut().enumerate() {
            let adjust = |at: usize| match column[at] {
                _ if places[var].1.is_immediate() => column[at - at % (POINTS / VARIANTS)],
                bits if Some(var) == pointer => MEMORY_START + MEMORY_BYTES / 2 + (bits & 0x7fc0),
                bits if is_addressing(var) => (bits % 509).wrapping_sub(250) & ones(places[var].0),
                bits => bits,
            };
            *column = (0..POINTS).map(adjust).collect();
        }
        let is_float =
            |term: &Term| term.prim.rounds() || matches!(term.prim, Prim::Feq | Prim::Flt);
        Ok(Trial {
            description,
            inst,
            lanes,
            columns,
            float_terms: terms.into_iter().filter(is_float).collect(),
        })
    }

    fn eval(&self, term: &Term, at: usize) -> u64 {
        Samples { vars: &slices(&self.columns), lanes: self.lanes }.eval(term, at)
    }

    /// The first point of each sample.
    fn runs(&self) -> impl Iterator<Item = usize> {
        (0..POINTS).step_by(self.lanes)
    }

    /// Where the watched memory starts, or 0 if the instruction stores nothing.
    fn window(&self, at: usize) -> u64 {
        match self.inst.effect.prim {
            Prim::Store | Prim::Stream => {
                self.eval(&self.inst.effect.args[0], at).wrapping_sub(MEMORY_START + SLOT as u64)
            }
            _ => 0,
        }
    }

    /// The registers that hold an operand in `place`, at their full width.
    fn holder(&self, place: PlaceId) -> Option<PlaceId> {
        let places = &self.description.places;
        let bank = |place: PlaceId| match places[place].kind {
            Kind::Registers { bank, .. } => Some((bank, places[place].width)),
            _ => None,
        };
        match places[place].kind {
            Kind::Address { base, .. } => Some(base),
            _ => (0..places.len())
                .find(|&wide| {
                    places[wide].lanes > 1 && places[place].lanes == 1 && bank(wide) == bank(place)
                })
                .or(bank(place).map(|_| place)),
        }
    }

    fn routine(&self, variant: usize) -> Result<String> {
        let (description, inst) = (self.description, self.inst);
        let general =
            description.tool("registers")?.split(' ').filter_map(|n| n.parse().ok()).collect_vec();
        if general.len() < inst.operands.len() + 2 {
            return Err(inst.at.error("`tool registers` lists too few for this instruction"));
        }
        let pointers = description.places.iter().position(|place| place.is_register()).unwrap_or(0);
        let register = |number: usize, place: PlaceId| match self
            .holder(place)
            .map(|place| &description.places[place])
        {
            Some(place) if !matches!(place.kind, Kind::Registers { bank: 0, .. }) => {
                place.registers()[number]
            }
            _ => general[number + 1],
        };
        let registers = inst
            .operands
            .iter()
            .enumerate()
            .map(|(n, operand)| register(n, operand.1))
            .collect_vec();
        let result =
            inst.result.map_or(0, |place| register(inst.tied.unwrap_or(registers.len()), place));
        let bytes = |instance: Instance| {
            let mut bytes = Vec::new();
            instance.emit(description, &mut bytes)?;
            Ok::<_, Error>(format!(".byte {}", bytes.iter().join(",")))
        };
        let based =
            |base, displacement| Address::Based { base, index: None, shift: 0, displacement };
        let shift = |kind, place: PlaceId, register: u8, slot: usize| {
            let lack = || {
                inst.at.error(format!(
                    "checking this needs a {kind:?} of `{}`",
                    description.places[place].name
                ))
            };
            let inst = transfer(description, place, kind).ok_or_else(lack)?;
            let address = based(general[0], (slot * SLOT) as i32);
            bytes(Instance {
                inst,
                memory: None,
                registers: vec![0, register],
                result: register,
                address,
                imm: 0,
            })
        };
        let mut lines = Vec::new();
        let (mut address, mut imm) = (Address::default(), 0);
        for (operand, &(_, place)) in inst.operands.iter().enumerate() {
            match self.holder(place) {
                Some(holder) => {
                    lines.push(shift(Transfer::Load, holder, registers[operand], operand + 1)?)
                }
                None => imm = self.columns[operand][variant * POINTS / VARIANTS] as i32,
            }
            if description.places[place].is_address() {
                address = based(registers[operand], DISPLACEMENTS[variant]);
            }
        }
        lines.push(bytes(Instance { inst, memory: None, registers, result, address, imm })?);
        if let Some(condition) = inst.condition {
            lines.push(fill(description.tool("branch")?, &[("condition", condition.to_string())]));
            lines.push(shift(Transfer::Store, pointers, general[0], 0)?);
        } else if let Some(place) = inst.result {
            lines.push(shift(Transfer::Store, place, result, 0)?);
        }
        Ok(format!("{}\n1: {}", lines.join("\n"), description.tool("return")?))
    }

    fn write_operands(&self, number: usize, at: usize, input: &mut Vec<u8>) {
        let head = [
            number * VARIANTS + variant_at(at),
            self.columns.len() * SLOT,
            self.window(at) as usize,
        ];
        input.extend(head.iter().flat_map(|&word| (word as u32).to_le_bytes()));
        for (column, (width, place)) in
            self.columns.iter().zip(self.description.operand_places(self.inst))
        {
            let mut slot = SIGNALLING_NAN.to_le_bytes().repeat(SLOT / 8);
            let displacement = if place.is_address() { DISPLACEMENTS[variant_at(at)] } else { 0 };
            for lane in 0..place.lanes {
                let bits = column[at + lane].wrapping_sub(displacement as u64);
                put(&mut slot, (place.lane + lane) * width as usize, width, bits);
            }
            input.extend(slot);
        }
    }

    fn judge(&self, at: usize, outcome: &[u8]) -> Result<()> {
        let inst = self.inst;
        let (raised, (result, window)) = (outcome[0] != 0, outcome[1..].split_at(SLOT));
        let complain = |lane: usize, what: String| {
            let operands = inst.operands.iter().zip(&self.columns);
            let operands = operands
                .map(|(operand, column)| format!("{} = {:#x}", operand.0, column[at + lane]));
            Err(inst.at.error(format!(
                "`{}` {what}, in lane {lane} at {}",
                inst.syntax,
                operands.format(", ")
            )))
        };
        let is_described = |lane: &usize| self.eval(&inst.domain, at + lane) != 0;
        if raised
            && !inst.signals
            && (0..self.lanes).all(|lane| is_described(&lane) && !self.may_raise(at + lane))
        {
            return complain(0, "raises the invalid exception, and is not marked `signals`".into());
        }
        let width = inst.effect.width;
        let lanes = inst.result.map_or(0, |place| self.description.places[place].lanes);
        for lane in (0..lanes).filter(is_described) {
            let wanted = self.eval(&inst.effect, at + lane);
            let found = match inst.condition {
                Some(_) => u64::from(get(result, 0, 64) == 0),
                None => get(result, lane * width as usize, width),
            };
            let is_any_nan = |bits| {
                width >= 32 && float(bits, width).is_nan() && inst.effect.contains(&Prim::rounds)
            };
            if found != wanted && !(is_any_nan(found) && is_any_nan(wanted)) {
                return complain(
                    lane,
                    format!("gives {found:#x}, where its effect says {wanted:#x}"),
                );
            }
        }
        if let [address, value, happens] = &inst.effect.args[..]
            && !window.is_empty()
        {
            let start = MEMORY_START + self.window(at);
            let mut wanted =
                (start..).take(WINDOW).map(|address| memory(address) as u8).collect_vec();
            for lane in (0..self.lanes).filter(|lane| self.eval(happens, at + lane) != 0) {
                let bit = (self.eval(address, at + lane) - start) as usize * 8
                    + if value.width == 1 { lane } else { 0 };
                put(&mut wanted, bit, value.width, self.eval(value, at + lane));
            }
            if wanted != window {
                return complain(0, "stores something other than its effect says".into());
            }
        }
        Ok(())
    }

    /// Whether IEEE 754 lets a quiet instruction with this effect raise the invalid exception.
    fn may_raise(&self, at: usize) -> bool {
        self.float_terms.iter().any(|term| {
            let is_nan = |term: &Term| float(self.eval(term, at), term.width).is_nan();
            let quiet_bit =
                |term: &Term| self.eval(term, at) >> if term.width == 32 { 22 } else { 51 } & 1;
            term.prim == Prim::Ftoi
                || term.args.iter().any(|arg| is_nan(arg) && quiet_bit(arg) == 0)
                || term.prim.rounds()
                    && is_nan(term)
                    && (term.prim == Prim::Fma || !term.args.iter().any(is_nan))
        })
    }
}

fn get(bytes: &[u8], start: usize, width: u32) -> u64 {
    let bits = (start..start + width as usize).rev();
    bits.fold(0, |value, bit| value << 1 | u64::from(bytes[bit / 8] >> (bit % 8) & 1))
}

fn put(bytes: &mut [u8], start: usize, width: u32, value: u64) {
    if width == 1 {
        bytes[start / 8] = bytes[start / 8] & !(1 << (start % 8)) | (value as u8) << (start % 8);
    } else {
        let len = width as usize / 8;
        bytes[start / 8..][..len].copy_from_slice(&value.to_le_bytes()[..len]);
    }
}
