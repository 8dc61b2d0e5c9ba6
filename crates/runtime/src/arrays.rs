//! The host's arrays, in any layout.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Elem {
    F64,
    F32,
}

/// Elements `stride` bytes apart, which need not be aligned.
#[derive(Clone, Copy, Debug)]
pub struct Array<Pointer> {
    pub pointer: Pointer,
    pub stride: isize,
    pub elem: Elem,
}

pub type Input = Array<*const u8>;
pub type Output = Array<*mut u8>;

// SAFETY: only unsafe functions follow the pointer, and their callers answer for threads.
unsafe impl<Pointer> Sync for Array<Pointer> {}

impl<Pointer> Array<Pointer> {
    pub fn dense(pointer: Pointer) -> Self {
        Array { pointer, stride: 8, elem: Elem::F64 }
    }

    /// Whether generated code can use the array as it is.
    pub(crate) fn is_dense(&self) -> bool {
        (self.stride, self.elem) == (8, Elem::F64)
    }

    fn element_bytes(&self) -> i128 {
        if self.elem == Elem::F64 { 8 } else { 4 }
    }

    /// The addresses that `points` elements from `first` on reach over.
    fn extent(&self, first: i128, points: usize) -> Range<i128> {
        let last = first + (points as i128 - 1) * self.stride as i128;
        first.min(last)..first.max(last) + self.element_bytes()
    }
}

impl Input {
    #[inline]
    pub(crate) fn at(&self, point: usize) -> *const u8 {
        self.pointer.wrapping_offset((point as isize).wrapping_mul(self.stride))
    }

    /// # Safety
    /// The array must have this point.
    #[inline]
    pub unsafe fn read(&self, point: usize) -> f64 {
        // SAFETY: the caller's promise.
        unsafe {
            match self.elem {
                Elem::F64 => self.at(point).cast::<f64>().read_unaligned(),
                Elem::F32 => self.at(point).cast::<f32>().read_unaligned().into(),
            }
        }
    }

    /// # Safety
    /// The array must have the points, and `row` room for them.
    #[inline]
    pub(crate) unsafe fn gather(self, points: Range<usize>, row: *mut f64) {
        for (index, point) in points.enumerate() {
            // SAFETY: the caller's promise.
            unsafe { row.add(index).write(self.read(point)) };
        }
    }

    /// Whether writing one point of `output` might change another point of this array. Fields of one
    /// array of structs do not, nor does an array written in place.
    #[inline]
    pub(crate) fn is_spoilt_by(&self, output: &Output, points: usize) -> bool {
        let (read, written) = (self.pointer.addr() as i128, output.pointer.addr() as i128);
        let (reads, writes) = (self.extent(read, points), output.extent(written, points));
        if reads.end <= writes.start || writes.end <= reads.start {
            return false;
        }
        let (stride, distance) = (self.stride.unsigned_abs() as i128, written - read);
        if self.stride != output.stride || stride < self.element_bytes().max(output.element_bytes())
        {
            return true;
        }
        // Only the two elements on either side of a written one can share bytes with it.
        let below = distance.div_euclid(stride);
        [below, below + 1].into_iter().any(|apart| {
            let gap = distance - apart * stride;
            apart != 0 && gap < self.element_bytes() && -gap < output.element_bytes()
        })
    }

    /// Whether writing that many points of `output` changes this input's value at `point`.
    pub fn is_overwritten_at(&self, point: usize, output: &Output, points: usize) -> bool {
        let distance = self.at(point).addr() as i128 - output.pointer.addr() as i128;
        let near = distance.checked_div(output.stride as i128).unwrap_or(0);
        (near - 2..=near + 2).filter(|index| (0..points as i128).contains(index)).any(|index| {
            let gap = index * output.stride as i128 - distance;
            gap < self.element_bytes() && -gap < output.element_bytes()
        })
    }
}

impl Output {
    #[inline]
    pub(crate) fn at(&self, point: usize) -> *mut u8 {
        self.pointer.wrapping_offset((point as isize).wrapping_mul(self.stride))
    }

    /// # Safety
    /// The array must have this point.
    #[inline]
    pub(crate) unsafe fn write(&self, point: usize, value: f64) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.elem {
                Elem::F64 => self.at(point).cast::<f64>().write_unaligned(value),
                Elem::F32 => self.at(point).cast::<f32>().write_unaligned(value as f32),
            }
        }
    }

    /// # Safety
    /// The array must have the points, and `row` a value for each.
    #[inline]
    pub(crate) unsafe fn scatter(self, points: Range<usize>, row: *const f64) {
        for (index, point) in points.enumerate() {
            // SAFETY: the caller's promise.
            unsafe { self.write(point, row.add(index).read()) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_harmful_overlap_is_found_and_structs_are_not_copied() {
        const POINTS: usize = 5;
        let elems = [Elem::F64, Elem::F32];
        let strides = [-24, -8, 0, 4, 8, 12, 24];
        let layouts = || strides.into_iter().flat_map(|stride| elems.map(|elem| (stride, elem)));
        for ((stride, elem), (out_stride, out_elem)) in
            layouts().flat_map(|a| layouts().map(move |b| (a, b)))
        {
            for address in 800..1200 {
                let input = Input { pointer: std::ptr::without_provenance(1000), stride, elem };
                let pointer = std::ptr::without_provenance_mut(address);
                let output = Output { pointer, stride: out_stride, elem: out_elem };
                let collide = |i: usize, j: usize| {
                    let gap = output.at(j).addr() as i128 - input.at(i).addr() as i128;
                    i != j && gap < input.element_bytes() && -gap < output.element_bytes()
                };
                let harmful = (0..POINTS).any(|i| (0..POINTS).any(|j| collide(i, j)));
                let found = input.is_spoilt_by(&output, POINTS);
                assert!(found || !harmful, "{input:?} {output:?}");
                assert!(
                    found == harmful || stride != out_stride || stride.abs() < 8,
                    "{input:?} {output:?}"
                );
            }
        }
    }
}
