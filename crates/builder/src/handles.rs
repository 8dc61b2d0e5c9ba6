//! What the host holds. A handle only names an entry in its builder's tables, and every use looks it
//! up there, so no handle, however it was come by, can mislead a builder.

use std::ops::{Add, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Handle {
    /// No builder has the number zero, which a failed step gives.
    pub builder: u32,
    pub entry: u32,
}

impl Handle {
    fn to_bits(self) -> u64 {
        u64::from(self.builder) << 32 | u64::from(self.entry)
    }

    fn from_bits(bits: u64) -> Handle {
        Handle { builder: (bits >> 32) as u32, entry: bits as u32 }
    }
}

/// Some elements of one type, held in as many registers as they need. It never changes.
///
/// A vector of one element goes with a vector of any length, as if it were repeated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Vector(pub(crate) Handle);

/// A whole number with known bounds, such as the counter of a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Index(pub(crate) Handle);

/// An element of one of the routine's arrays. `place + n` lies `n` elements further on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub(crate) base: Handle,
    pub(crate) offset: i128,
}

impl Add<usize> for Place {
    type Output = Place;

    #[inline]
    fn add(self, elements: usize) -> Place {
        Place { offset: self.offset + elements as i128, ..self }
    }
}

impl Sub<usize> for Place {
    type Output = Place;

    #[inline]
    fn sub(self, elements: usize) -> Place {
        Place { offset: self.offset - elements as i128, ..self }
    }
}

/// The forms in which handles cross the C interface.
#[doc(hidden)]
impl Vector {
    pub fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    pub fn from_bits(bits: u64) -> Vector {
        Vector(Handle::from_bits(bits))
    }
}

#[doc(hidden)]
impl Index {
    pub fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    pub fn from_bits(bits: u64) -> Index {
        Index(Handle::from_bits(bits))
    }
}

#[doc(hidden)]
impl Place {
    pub fn to_bits(self) -> (u64, isize) {
        (self.base.to_bits(), self.offset.clamp(isize::MIN as i128, isize::MAX as i128) as isize)
    }

    pub fn from_bits(base: u64, offset: isize) -> Place {
        Place { base: Handle::from_bits(base), offset: offset as i128 }
    }
}
