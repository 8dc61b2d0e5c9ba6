//! Moves elements between vectors: for nothing where whole parts move, by a permutation where the
//! target has one, and otherwise through scratch memory.

use crate::builder::{Checked, Content, Held, SCRATCH, checked_len, require};
use crate::layout::MAX_LANES;
use crate::{Builder, Elem, Vector};
use oribi_ir::{Op, Type, Value};
use smallvec::SmallVec;

/// Scratch memory is used in turn, so that neighbouring moves need not wait for each other.
const SCRATCH_SLOTS: u32 = 8;
const SLOT_BYTES: u32 = 64;

/// A part, and one of its lanes.
type Lane = (Value, u32);

impl Builder {
    /// A vector of one element, `len` times over.
    pub fn splat(&mut self, vector: Vector, len: usize) -> Vector {
        self.vector_step("splat", |b| {
            let (held, len) = (b.held(vector)?, checked_len(len)?);
            require!(held.len == 1, "it takes one element, not {}", held.len);
            Ok(match held.content {
                Content::Repeated(_) => Held { len, ..held },
                _ => b.assemble(held.elem, len, |b, layout, _| b.spread(held, layout.ty)),
            })
        })
    }

    /// The `len` elements from number `start` on.
    pub fn slice(&mut self, vector: Vector, start: usize, len: usize) -> Vector {
        self.vector_step("slice", |b| {
            let (held, len) = (b.held(vector)?, checked_len(len)?);
            let last = start.saturating_add(len as usize - 1);
            require!(last < held.len as usize, "there is no element {last} among {}", held.len);
            Ok(b.run_of(held, start as u32, len))
        })
    }

    /// The elements with these numbers, counted through all of `vectors` in turn.
    pub fn shuffle(&mut self, vectors: &[Vector], numbers: &[usize]) -> Vector {
        self.vector_step("shuffle", |b| {
            let (len, (elem, sources)) = (checked_len(numbers.len())?, b.elements_of(vectors)?);
            let last = numbers.iter().max().unwrap_or(&0);
            require!(*last < sources.len(), "there is no element {last} among {}", sources.len());
            Ok(b.pick(elem, len, |each| sources[numbers[each as usize]]))
        })
    }

    /// The elements of all `vectors` in turn.
    pub fn concat(&mut self, vectors: &[Vector]) -> Vector {
        self.vector_step("concat", |b| {
            let (elem, sources) = b.elements_of(vectors)?;
            Ok(b.pick(elem, checked_len(sources.len())?, |each| sources[each as usize]))
        })
    }

    fn elements_of(&self, vectors: &[Vector]) -> Checked<(Elem, Vec<(Held, u32)>)> {
        const MAX_SOURCES: usize = 1 << 16;
        let elem = self.held(*vectors.first().ok_or("there is no vector")?)?.elem;
        let mut elements = Vec::new();
        for &vector in vectors {
            let held = self.held(vector)?;
            require!(held.elem == elem, "it mixes {elem} and {}", held.elem);
            elements.extend((0..held.len).map(|element| (held, element)));
            require!(elements.len() <= MAX_SOURCES, "it takes at most {MAX_SOURCES} elements");
        }
        Ok((elem, elements))
    }

    pub(crate) fn run_of(&mut self, held: Held, start: u32, len: u32) -> Held {
        match held.content {
            Content::Repeated(_) => Held { len, ..held },
            _ if len == held.len => held,
            _ => self.pick(held.elem, len, |each| (held, start + each)),
        }
    }

    /// The vector whose every element is the one that `source` names.
    pub(crate) fn pick(
        &mut self,
        elem: Elem,
        len: u32,
        source: impl Fn(u32) -> (Held, u32),
    ) -> Held {
        self.assemble(elem, len, |b, layout, part| {
            let mut lanes = SmallVec::<[Lane; MAX_LANES]>::new();
            for (held, element) in layout.elements(part).map(&source) {
                let (part, lane) = b.layout(held).locate(element);
                lanes.push(match held.content {
                    Content::Repeated(bits) => (b.ir.constant(layout.ty.with_lanes(1), bits), 0),
                    _ => (b.part(held, part), lane),
                });
            }
            b.combine(elem, layout.ty, &lanes)
        })
    }

    fn combine(&mut self, elem: Elem, ty: Type, lanes: &[Lane]) -> Value {
        let first = lanes[0].0;
        let second = lanes.iter().map(|lane| lane.0).find(|&part| part != first).unwrap_or(first);
        let has_two_sources = lanes.iter().all(|lane| lane.0 == first || lane.0 == second);
        if has_two_sources && self.ir[first].ty == ty && self.ir[second].ty == ty {
            let numbers = lanes.iter().map(|&(part, lane)| {
                u64::from(lane) + u64::from(part != first) * lanes.len() as u64
            });
            if numbers.clone().eq(0..lanes.len() as u64) {
                return first;
            }
            let op = if first == second { Op::Permute } else { Op::Permute2 };
            if ty.lanes > 1 && self.machine.has(op, ty) {
                let numbers = self.row(ty.with_elem(elem.integer().ir()), numbers);
                let operands = [self.ir.push(numbers), first, second];
                return self.ir.op(op, &operands[..op.arity()]);
            }
        }
        let scalars = self.extract(lanes.iter().copied());
        self.join(ty, scalars.into_iter())
    }

    /// Every element on its own.
    pub(crate) fn scalars(&mut self, held: Held) -> Vec<Value> {
        let layout = self.layout(held);
        let parts: Vec<Value> = (0..layout.parts()).map(|part| self.part(held, part)).collect();
        let lanes = (0..held.len).map(|element| layout.locate(element));
        self.extract(lanes.map(|(part, lane)| (parts[part as usize], lane)))
    }

    fn extract(&mut self, lanes: impl Iterator<Item = Lane>) -> Vec<Value> {
        // The part that was stored last, and where.
        let mut stored = (SCRATCH, 0);
        let scalar = |(part, lane): Lane| {
            let (inst, ty) = (self.ir[part], self.ir[part].ty.with_lanes(1));
            match inst.op {
                _ if inst.ty == ty => return part,
                Op::Splat => return inst.args[0],
                Op::Const => return self.ir.push(oribi_ir::Inst { ty, ..inst }),
                Op::Row => {
                    return self.ir.constant(ty, self.rows[inst.args[1].index() + lane as usize]);
                }
                _ => {}
            }
            if stored.0 != part {
                stored = (part, self.next_slot());
                let address = self.in_scratch(stored.1);
                self.ir.op(Op::Store, &[address, part]);
            }
            let address = self.in_scratch(stored.1 + lane * ty.bytes());
            self.ir.typed(Op::Load, ty, &[address])
        };
        lanes.map(scalar).collect()
    }

    /// A part with these scalars in its lanes.
    pub(crate) fn join(&mut self, ty: Type, scalars: impl Iterator<Item = Value> + Clone) -> Value {
        let first = scalars.clone().next().expect("a part has a lane");
        if scalars.clone().all(|scalar| scalar == first) {
            return self.splat_value(first, ty);
        }
        let slot = self.next_slot();
        for (lane, scalar) in (0..).zip(scalars) {
            let address = self.in_scratch(slot + lane * ty.with_lanes(1).bytes());
            self.ir.op(Op::Store, &[address, scalar]);
        }
        let address = self.in_scratch(slot);
        self.ir.typed(Op::Load, ty, &[address])
    }

    fn next_slot(&mut self) -> u32 {
        self.staged += 1;
        (self.staged - 1) % SCRATCH_SLOTS * SLOT_BYTES
    }

    fn in_scratch(&mut self, offset: u32) -> Value {
        self.ir.with_constant(Op::Add, SCRATCH, offset.into())
    }

    pub(crate) fn scratch_bytes(&self) -> u32 {
        self.staged.min(SCRATCH_SLOTS) * SLOT_BYTES
    }
}
