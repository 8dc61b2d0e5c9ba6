//! A choice of passes, in some order.

use crate::{PASSES, Pass};
use std::fmt;

/// The passes that follow inlining, by their positions in [`PASSES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassOrder {
    positions: [u8; PassOrder::MAX_LEN],
    len: u8,
}

impl PassOrder {
    pub const MAX_LEN: usize = 24;

    /// The names that an order may hold.
    pub fn choices() -> impl Iterator<Item = &'static str> + Clone {
        PASSES[1..].iter().map(|&(name, _)| name)
    }

    /// Nothing if a name is unknown, or there are too many.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<PassOrder> {
        let mut order = PassOrder { positions: [0; _], len: 0 };
        for name in names {
            let position = 1 + PassOrder::choices().position(|known| known == name)?;
            *order.positions.get_mut(usize::from(order.len))? = position as u8;
            order.len += 1;
        }
        Some(order)
    }

    pub(crate) fn passes(&self) -> impl Iterator<Item = (&'static str, Pass)> {
        self.positions[..self.len.into()].iter().map(|&position| PASSES[usize::from(position)])
    }
}

/// The names between colons, or `none`.
impl fmt::Display for PassOrder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = self.passes().map(|(name, _)| name).collect();
        f.write_str(&if names.is_empty() { "none".to_owned() } else { names.join(":") })
    }
}
