//! The builder's state, the checks that every step shares, and constants.

use crate::handles::Handle;
use crate::layout::{Layout, Machine};
use crate::loops::{Bounded, OpenLoop};
use crate::memory::{Array, Base};
use crate::schedule::schedule;
use crate::{Elem, Error, Routine, Scalar, Vector};
use oribi_ir::{self as ir, Func, Inst, Op, Type, Value};
use oribi_runtime::Isa;
use oribi_runtime::listing::Code;
use std::sync::atomic::{AtomicU32, Ordering};

const MAX_LEN: usize = 4096;
const MAX_OPERATIONS: usize = 1 << 20;

/// The parameter, and the address of scratch memory.
pub const POINTERS: Value = Value(0);
pub const SCRATCH: Value = Value(1);
/// After those, this many instructions are left open, for masks that loops should not work out anew.
pub const OPENING_SLOTS: usize = 12;
pub const FIRST_OPENING_SLOT: usize = 2;

/// A step's result, or what is wrong with the step.
pub type Checked<T> = Result<T, Box<str>>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err($crate::builder::complaint(format_args!($($message)*)));
        }
    };
}
pub(crate) use require;

#[cold]
pub fn complaint(message: std::fmt::Arguments) -> Box<str> {
    message.to_string().into()
}

/// What a [`Vector`] names.
#[derive(Clone, Copy)]
pub struct Held {
    pub elem: Elem,
    pub len: u32,
    pub content: Content,
}

#[derive(Clone, Copy)]
pub enum Content {
    /// These bits in every element. They take no register until they are used.
    Repeated(u64),
    /// Where its parts start in [`Builder::parts`].
    Parts(u32),
}

impl Held {
    #[inline]
    pub fn bits(self) -> Option<u64> {
        if let Content::Repeated(bits) = self.content { Some(bits) } else { None }
    }
}

/// Entries that handles name, each with the loop body that it belongs to.
pub type Table<T> = Vec<(T, u32)>;

/// Writes a routine, one step at a time. The steps run when the routine does.
///
/// A wrong step gives a handle that names nothing, and all later steps are passed over. Building then
/// fails, with the number and the name of that step.
pub struct Builder {
    number: u32,
    pub(crate) steps: u64,
    failure: Option<String>,
    pub(crate) asked_isa: Option<Isa>,
    pub(crate) machine: Machine,
    keeps_order: bool,

    pub(crate) ir: ir::Builder,
    pub(crate) opening: Vec<Inst>,
    /// The entries of table 0.
    pub(crate) rows: Vec<u64>,
    pub(crate) parts: Vec<Value>,
    /// Some scalars that are in scope, each with its splat.
    pub(crate) splats: [(Value, Value); 32],
    /// Some constants that are in scope, by a hash of their bits.
    pub(crate) literals: [Value; 256],
    /// How many parts have gone through scratch memory.
    pub(crate) staged: u32,

    pub(crate) vectors: Table<Held>,
    pub(crate) bases: Table<Base>,
    pub(crate) indices: Table<Bounded>,
    pub(crate) arrays: Vec<Array>,
    pub(crate) loops: Vec<OpenLoop>,
    /// The body that steps go into. Body 0 is the routine's.
    pub(crate) body: u32,
    pub(crate) is_open: Vec<bool>,
}

impl Builder {
    /// Nothing for `isa` stands for the best one that this processor runs.
    #[doc(hidden)]
    pub fn new(isa: Option<Isa>) -> Builder {
        static BUILDERS: AtomicU32 = AtomicU32::new(0);
        const ROOM: usize = 512;
        let insts = Vec::with_capacity(2 * ROOM);
        let mut ir = ir::Builder::from(Func { params: vec![Type::ADDR], insts, ..Func::default() });
        ir.param(0);
        ir.scratch(0);
        for _ in 0..OPENING_SLOTS {
            ir.typed(Op::Undef, Type::ADDR, &[]);
        }
        Builder {
            number: BUILDERS.fetch_add(1, Ordering::Relaxed) % u32::MAX + 1,
            steps: 0,
            failure: None,
            asked_isa: isa,
            machine: Machine::new(isa.unwrap_or_else(Isa::native)),
            keeps_order: false,
            ir,
            opening: Vec::new(),
            rows: Vec::new(),
            parts: Vec::with_capacity(ROOM),
            splats: Default::default(),
            literals: [POINTERS; _],
            staged: 0,
            vectors: Vec::with_capacity(ROOM),
            bases: Vec::new(),
            indices: Vec::new(),
            arrays: Vec::new(),
            loops: Vec::new(),
            body: 0,
            is_open: vec![true],
        }
    }

    /// How many elements fill one register of the target.
    pub fn lanes(&self, elem: Elem) -> usize {
        self.machine.lanes(elem).into()
    }

    /// How many such registers the target has. What does not fit in them waits on the stack.
    pub fn registers(&self) -> usize {
        self.machine.registers as usize
    }

    /// How many of them a vector takes.
    pub fn parts(&self, elem: Elem, len: usize) -> usize {
        self.machine.layout(elem, len.min(MAX_LEN) as u32).parts() as usize
    }

    /// Leaves the steps in their written order. This saves time where the compilette interleaves
    /// independent work itself. It changes no result.
    pub fn keep_order(&mut self) {
        self.keeps_order = true;
    }

    /// One element, which becomes part of the code.
    #[inline]
    pub fn constant<T: Scalar>(&mut self, value: T) -> Vector {
        let held = Held { elem: T::ELEM, len: 1, content: Content::Repeated(value.bits()) };
        self.vector_step("constant", |_| Ok(held))
    }

    /// As [`Builder::constant`], for a type chosen at run time. An integer type must hold the
    /// number exactly.
    pub fn number(&mut self, elem: Elem, number: f64) -> Vector {
        self.vector_step("number", |_| match elem.bits_of(number) {
            Some(bits) => Ok(Held { elem, len: 1, content: Content::Repeated(bits) }),
            None => Err(complaint(format_args!("{number} is not an {elem}"))),
        })
    }

    /// A vector of these elements, which become part of the code.
    pub fn constants<T: Scalar>(&mut self, values: &[T]) -> Vector {
        self.vector_step("constants", |b| {
            let (elem, len) = (T::ELEM, checked_len(values.len())?);
            let first = values[0].bits();
            if values.iter().all(|value| value.bits() == first) {
                return Ok(Held { elem, len, content: Content::Repeated(first) });
            }
            Ok(b.assemble(elem, len, |b, layout, part| {
                let lanes = layout.elements(part).map(|each| values[each as usize].bits());
                let row = b.row(layout.ty, lanes);
                b.ir.push(row)
            }))
        })
    }

    /// Runs a step, unless an earlier one has failed.
    #[inline(always)]
    pub(crate) fn step<T: Default>(
        &mut self,
        name: &str,
        work: impl FnOnce(&mut Builder) -> Checked<T>,
    ) -> T {
        if self.failure.is_some() {
            return T::default();
        }
        self.steps += 1;
        let result = self.check_size().and_then(|()| work(self));
        result.unwrap_or_else(|cause| {
            self.fail(name, &cause);
            T::default()
        })
    }

    #[inline(always)]
    pub(crate) fn vector_step(
        &mut self,
        name: &str,
        work: impl FnOnce(&mut Builder) -> Checked<Held>,
    ) -> Vector {
        self.step(name, |b| work(b).map(|held| b.name(held)))
    }

    #[inline]
    fn check_size(&self) -> Checked<()> {
        require!(
            self.ir.insts.len().max(self.vectors.len()) <= MAX_OPERATIONS,
            "the routine has more than {MAX_OPERATIONS} operations; use a loop"
        );
        Ok(())
    }

    #[cold]
    fn fail(&mut self, name: &str, cause: &str) {
        self.failure = Some(format!("step {} of the compilette, `{name}`: {cause}", self.steps));
    }

    /// Counts as a failed step. The C interface reports its own findings so.
    #[doc(hidden)]
    pub fn refuse(&mut self, name: &str, cause: &str) {
        self.step::<()>(name, |_| Err(cause.into()));
    }

    #[inline]
    pub(crate) fn name(&mut self, held: Held) -> Vector {
        let body = if held.bits().is_some() { 0 } else { self.body };
        self.vectors.push((held, body));
        Vector(self.latest(&self.vectors))
    }

    #[inline]
    pub(crate) fn latest<T>(&self, table: &Table<T>) -> Handle {
        Handle { builder: self.number, entry: table.len() as u32 - 1 }
    }

    #[inline(always)]
    pub(crate) fn find<T: Copy>(&self, table: &Table<T>, handle: Handle, what: &str) -> Checked<T> {
        match table.get(handle.entry as usize).filter(|_| handle.builder == self.number) {
            Some(&(entry, body)) if self.is_open[body as usize] => Ok(entry),
            Some(_) => Err(complaint(format_args!("{what} was made in a loop that has ended"))),
            None => Err(complaint(format_args!("{what} does not come from this builder"))),
        }
    }

    #[inline(always)]
    pub(crate) fn held(&self, vector: Vector) -> Checked<Held> {
        self.find(&self.vectors, vector.0, "a vector")
    }

    /// A vector of the parts that `part` gives, which itself makes no vector.
    #[inline(always)]
    pub(crate) fn assemble(
        &mut self,
        elem: Elem,
        len: u32,
        mut part: impl FnMut(&mut Builder, Layout, u32) -> Value,
    ) -> Held {
        let (layout, first) = (self.machine.layout(elem, len), self.parts.len() as u32);
        for number in 0..layout.parts() {
            let value = part(self, layout, number);
            self.parts.push(value);
        }
        Held { elem, len, content: Content::Parts(first) }
    }

    #[inline]
    pub(crate) fn layout(&self, held: Held) -> Layout {
        self.machine.layout(held.elem, held.len)
    }

    #[inline]
    pub(crate) fn part(&mut self, held: Held, part: u32) -> Value {
        match held.content {
            Content::Repeated(bits) => self.ir.constant(self.layout(held).ty, bits),
            Content::Parts(first) => self.parts[(first + part) as usize],
        }
    }

    /// A constant, which is shared with a recent equal one: the back end's tables grow with every value.
    #[inline]
    pub(crate) fn literal(&mut self, ty: Type, bits: u64) -> Value {
        let inst = Inst::constant(ty, bits);
        let slot = (bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize;
        if self.ir[self.literals[slot]] != inst {
            self.literals[slot] = self.ir.push(inst);
        }
        self.literals[slot]
    }

    /// A constant with these lanes.
    pub(crate) fn row(&mut self, ty: Type, mut lanes: impl Iterator<Item = u64>) -> Inst {
        if ty.lanes == 1 {
            return Inst::constant(ty, lanes.next().unwrap_or(0));
        }
        let first = Value(self.rows.len() as u32);
        self.rows.extend(lanes.map(|bits| bits & ty.elem.ones()));
        Inst { op: Op::Row, ty, args: [Value(0), first, Value(0)] }
    }

    #[doc(hidden)]
    pub fn finish(self) -> Result<Routine, Error> {
        let isa = self.asked_isa;
        let (func, arrays) = self.close()?;
        Ok(Routine::new(oribi_runtime::Routine::new(func, isa).map_err(Error::Runtime)?, arrays))
    }

    /// The machine code, for any target on any host.
    #[doc(hidden)]
    pub fn emit(self) -> Result<(Isa, Code), Error> {
        let isa = self.machine.isa;
        Ok((isa, oribi_runtime::Routine::code(self.close()?.0, isa).map_err(Error::Runtime)?))
    }

    pub(crate) fn close(mut self) -> Result<(Func, Vec<Array>), Error> {
        if !self.loops.is_empty() {
            self.refuse("finish", "a loop has not been ended");
        }
        if let Some(failure) = self.failure {
            return Err(Error::Misuse(failure));
        }
        let (success, scratch) = (self.ir.constant(Type::ADDR, 0), self.scratch_bytes());
        let mut func = self.ir.finish(&[success]);
        func.insts[FIRST_OPENING_SLOT..][..self.opening.len()].copy_from_slice(&self.opening);
        (func.tables, func.scratch) = (vec![self.rows.into()], scratch);
        if !self.keeps_order {
            schedule(&mut func, self.machine.registers);
        }
        debug_assert_eq!(ir::verify(&func), Ok(()), "{func}");
        Ok((func, self.arrays))
    }
}

#[inline]
pub fn checked_len(len: usize) -> Checked<u32> {
    require!((1..=MAX_LEN).contains(&len), "a vector has 1 to {MAX_LEN} elements, not {len}");
    Ok(len as u32)
}
