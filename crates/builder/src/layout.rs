//! How a vector of any length lies in a target's registers, its *parts*.
//!
//! ```text
//! 10 elements     0 1 2 3   4 5 6 7   6 7 8 9     the last part overlaps the one before
//!  3 elements     0 1 2 0                         with masked loads: spare lanes repeat element 0
//!  3 elements     0   1   2                       without: scalars
//! ```
//!
//! So every lane holds a true element, and no spare lane can raise a floating-point exception.

use crate::Elem;
use oribi_ir::{Op, Type};
use oribi_runtime::Isa;

/// The most lanes of a part.
pub const MAX_LANES: usize = 16;

/// What the builder needs to know of its target.
#[derive(Clone, Copy)]
pub struct Machine {
    pub isa: Isa,
    /// Of 64-bit elements.
    lanes: u8,
    pub registers: u32,
    has_masks: bool,
}

impl Machine {
    pub fn new(isa: Isa) -> Machine {
        let Some(target) = isa.target() else {
            return Machine { isa, lanes: 4, registers: 32, has_masks: true };
        };
        let lanes = target.machine.lanes;
        let has_masks = target.machine.native(Type::F64.with_lanes(lanes)).contains(Op::LoadMasked);
        Machine { isa, lanes, registers: target.vector_registers(), has_masks }
    }

    #[inline]
    pub fn lanes(self, elem: Elem) -> u8 {
        if elem.bytes() == 8 { self.lanes } else { 2 * self.lanes }
    }

    pub fn has(self, op: Op, ty: Type) -> bool {
        self.isa.target().is_none_or(|target| target.machine.native(ty).contains(op))
    }

    #[inline]
    pub fn layout(self, elem: Elem, len: u32) -> Layout {
        let lanes = self.lanes(elem);
        let is_scalar = len == 1 || len < lanes.into() && !self.has_masks;
        Layout { ty: Type { elem: elem.ir(), lanes: if is_scalar { 1 } else { lanes } }, len }
    }
}

#[derive(Clone, Copy)]
pub struct Layout {
    /// Of each part.
    pub ty: Type,
    pub len: u32,
}

impl Layout {
    #[inline]
    pub fn lanes(self) -> u32 {
        self.ty.lanes.into()
    }

    #[inline]
    pub fn parts(self) -> u32 {
        (self.len + self.lanes() - 1) >> self.lanes().trailing_zeros()
    }

    #[inline]
    pub fn has_spare_lanes(self) -> bool {
        self.len < self.lanes()
    }

    /// The element in the first lane of a part.
    #[inline]
    pub fn start(self, part: u32) -> u32 {
        (part * self.lanes()).min(self.len.saturating_sub(self.lanes()))
    }

    /// The element in each lane of a part.
    pub fn elements(self, part: u32) -> impl Iterator<Item = u32> + Clone {
        let start = self.start(part);
        (start..start + self.lanes()).map(move |each| if each < self.len { each } else { 0 })
    }

    /// The first part that holds an element, and its lane there.
    pub fn locate(self, element: u32) -> (u32, u32) {
        let part = element / self.lanes();
        (part, element - self.start(part))
    }
}
