//! Keeps track of the *active* lanes: those whose points reach the code being written. Their mask is
//! computed only where something asks for it.

use super::emitter::{Cached, Copies, Emitter};
use super::shape::Width;
use oribi_ir::{Elem, Op, Type, Value};

/// One step on the way of a point.
pub struct Narrowing {
    /// A source mask, and what it must be. A step without one knows its lanes from the start.
    condition: Option<(Value, bool)>,
    /// The lanes that pass this step and all outer ones.
    lanes: Cached,
}

fn other(width: Width) -> Width {
    if width == Width::Wide { Width::Packed } else { Width::Wide }
}

impl Emitter<'_> {
    /// Keeps the code that follows to the points at which the source mask `condition` is `holds`.
    pub fn narrow(&mut self, condition: Value, holds: bool) {
        self.path.push(Narrowing { condition: Some((condition, holds)), lanes: [None; 2] });
    }

    /// Keeps the code that follows to these lanes, which must all be active.
    pub fn narrow_to(&mut self, mask: Copies, width: Width) {
        let mut lanes = [None; 2];
        lanes[width as usize] = Some((mask, self.scopes.current()));
        self.path.push(Narrowing { condition: None, lanes });
    }

    pub fn unnarrow(&mut self) {
        self.path.pop();
    }

    /// The active lanes, unless all are.
    pub fn active(&mut self, width: Width) -> Option<Copies> {
        let known = |step: &Narrowing| {
            [width, other(width)]
                .into_iter()
                .find_map(|width| Some((self.visible(&step.lanes, width)?, width)))
        };
        let deepest = self
            .path
            .iter()
            .enumerate()
            .rev()
            .find_map(|(depth, step)| Some((depth, known(step)?)));
        let mut lanes = None;
        for depth in deepest.map_or(0, |(depth, _)| depth)..self.path.len() {
            let narrowed = match (deepest, self.path[depth].condition) {
                (Some((at, (mask, own))), _) if at == depth && own == width => {
                    lanes = Some(mask);
                    continue;
                }
                (Some((at, (mask, _))), _) if at == depth => self.convert_mask(mask, width),
                (_, Some((condition, holds))) => {
                    let condition = self.fleeting(condition, width);
                    self.restrict(lanes, condition, holds, width)
                }
                (_, None) => unreachable!("a step without a condition is always visible"),
            };
            self.path[depth].lanes[width as usize] = Some((narrowed, self.scopes.current()));
            lanes = Some(narrowed);
        }
        lanes
    }

    /// As [`Emitter::active`], with a mask even if all lanes are.
    pub fn active_mask(&mut self, width: Width) -> Copies {
        let ty = Type::MASK.with_lanes(self.shape.lanes_of(width));
        self.active(width).unwrap_or_else(|| Copies::all(self.out.constant(ty, 1)))
    }

    pub fn restrict(
        &mut self,
        lanes: Option<Copies>,
        condition: Copies,
        holds: bool,
        width: Width,
    ) -> Copies {
        let met = if holds { condition } else { self.each(width, Op::Not, [condition]) };
        lanes.map_or(met, |lanes| self.each(width, Op::And, [lanes, met]))
    }

    /// A source mask whose vectors are not kept for later uses. That leaves the selector free to chain
    /// the comparisons, and a ladder of tests then holds no mask for each rung.
    fn fleeting(&mut self, mask: Value, width: Width) -> Copies {
        self.scopes.pass(Op::If);
        let copies = self.vector(mask, width);
        self.scopes.pass(Op::End);
        copies
    }

    /// Whether the source mask `condition` is `holds` at any active point.
    pub fn any_active(&mut self, condition: Value, holds: bool) -> Value {
        let width = self.plan.fact(condition).width;
        let active = self.active(width);
        let condition = self.fleeting(condition, width);
        if active.is_none() && !holds {
            let everywhere = self.across(Op::And, condition, width);
            let somewhere_not = self.out.op(Op::Not, &[everywhere]);
            return self.out.op(Op::Any, &[somewhere_not]);
        }
        let met = self.restrict(active, condition, holds, width);
        self.any(met, width)
    }

    pub fn any(&mut self, masks: Copies, width: Width) -> Value {
        let merged = self.across(Op::Or, masks, width);
        self.out.op(Op::Any, &[merged])
    }

    fn across(&mut self, op: Op, masks: Copies, width: Width) -> Value {
        (1..self.shape.copies_of(width))
            .fold(masks.get(0), |so_far, k| self.out.op(op, &[so_far, masks.get(k)]))
    }

    /// Masks as integers: all ones where they hold, and zero elsewhere.
    pub fn flags(&mut self, masks: Copies, width: Width) -> Copies {
        let ty = self.integers(width);
        let [ones, zero] = [u64::MAX, 0].map(|bits| Copies::all(self.out.constant(ty, bits)));
        self.each(width, Op::Select, [masks, ones, zero])
    }

    /// Masks of the other width, in `width`.
    pub fn convert_mask(&mut self, masks: Copies, width: Width) -> Copies {
        let (flags, ty) = (self.flags(masks, other(width)), self.integers(width));
        let flags = self.convert(flags, ty, width);
        let zero = Copies::all(self.out.constant(ty, 0));
        self.each(width, Op::Lt, [flags, zero])
    }

    pub fn integers(&self, width: Width) -> Type {
        Type {
            elem: if width == Width::Wide { Elem::I64 } else { Elem::I32 },
            lanes: self.shape.lanes_of(width),
        }
    }

    /// The lanes of the first step, which must have been given in the wide form.
    pub fn outermost_lanes(&self) -> Copies {
        self.visible(&self.path[0].lanes, Width::Wide)
            .expect("the first step lasts for the whole turn")
    }
}
