//! How many points one turn of the loop takes, and how.

use oribi_ir::{Elem, Func, Hint, Op};

/// How the loop reads and writes the arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traversal {
    /// Any number of points: lanes past the end touch no memory.
    Masked,
    /// A multiple of [`Shape::points`].
    Whole,
    /// As `Whole`, with outputs that are aligned to a vector and bypass the caches. The fence is
    /// left to the caller, since one for each short call would cost more than streaming gains.
    Streaming,
}

/// The size of a vector's elements. A mask has the width of the values that it came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Width {
    #[default]
    Wide,
    Packed,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The lanes of a vector of 64-bit elements.
    pub lanes: u8,
    /// How many such vectors one turn takes.
    vectors: u8,
    pub traversal: Traversal,
    /// Whether to load neighbouring elements point by point, in place of a gather for each. It suits
    /// machines with masked loads, `permute2` and at least four lanes.
    pub loads_runs: bool,
}

impl Shape {
    /// A turn of `copies` vectors of the narrowest element that `func` has.
    pub fn new(func: &Func, lanes: u8, copies: u8, traversal: Traversal) -> Shape {
        let is_packed = func.insts.iter().any(|inst| inst.ty.elem.bits() == 32);
        Shape { lanes, vectors: copies << u8::from(is_packed), traversal, loads_runs: false }
    }

    /// The points in one turn of the loop.
    pub fn points(&self) -> usize {
        usize::from(self.lanes) * usize::from(self.vectors)
    }

    #[inline]
    pub(super) fn lanes_of(&self, width: Width) -> u8 {
        self.lanes << width as u8
    }

    #[inline]
    pub(super) fn copies_of(&self, width: Width) -> u32 {
        u32::from(self.vectors >> width as u8)
    }
}

/// How many vectors to interleave on a machine with this many vector registers.
pub fn interleaving(func: &Func, registers: u32) -> u8 {
    const MOST_COPIES: usize = 4;
    /// Beyond this many instructions, more copies would no longer fit the instruction cache.
    const CODE_BUDGET: usize = 4096;
    /// Beyond this many local cells, they would no longer fit the data cache.
    const CELL_BUDGET: usize = 256;
    /// A core overlaps short turns by itself. Longer ones need a copy for each this many instructions,
    /// even if that spills.
    const OVERLAPPED_LENGTH: usize = 40;
    let (length, pressure) = hot_path(func);
    let by_registers =
        ((registers / pressure.max(1)).max(2) as usize).max(length / OVERLAPPED_LENGTH);
    let by_caches = (CODE_BUDGET / length.max(1)).min(CELL_BUDGET / func.locals.max(1) as usize);
    by_registers.min(by_caches).clamp(1, MOST_COPIES) as u8
}

/// The number of instructions outside rare arms, and the most vectors alive at once among them.
fn hot_path(func: &Func) -> (usize, u32) {
    let rings = func.marker_rings();
    let mut is_live = vec![false; func.insts.len()];
    let (mut length, mut alive, mut pressure) = (0, 0u32, 0);
    let mut here = func.insts.len();
    while here > 0 {
        here -= 1;
        let inst = &func.insts[here];
        if inst.op == Op::End && func[rings[here]].hint() == Hint::Likely {
            let second_arm = rings[rings[here].index()].index();
            alive -= is_live[second_arm..here].iter().filter(|&&live| live).count() as u32;
            here = second_arm;
            continue;
        }
        alive -= u32::from(is_live[here]);
        for &operand in inst.operands() {
            let in_vector = !matches!(func[operand].op, Op::Const | Op::Binding)
                && !matches!(func[operand].ty.elem, Elem::Mask | Elem::Addr);
            alive +=
                u32::from(in_vector && !std::mem::replace(&mut is_live[operand.index()], true));
        }
        length += usize::from(inst.op != Op::Const);
        pressure = pressure.max(alive);
    }
    (length, pressure)
}
