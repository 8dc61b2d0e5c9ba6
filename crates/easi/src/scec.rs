//! The text table of a fault's nodes that SCEC's benchmarks come with.

use crate::report::{error, quoted};
use oribi_grid::{Axis, Grid, HostArray};
use oribi_lang::{Diagnostic, Span};
use std::str::FromStr;

/// The fields in byte order, each with its place among the numbers that follow a node's two indices.
pub const FIELDS: [(&str, usize); 8] = [
    ("cohesion", 10),
    ("d_c", 9),
    ("forced_rupture_time", 11),
    ("mu_d", 8),
    ("mu_s", 7),
    ("s_dip", 4),
    ("s_normal", 2),
    ("s_strike", 3),
];
const NUMBERS_PER_NODE: usize = 12;

struct Words<'a> {
    rest: &'a str,
    /// The latest word.
    span: Span,
}

impl Words<'_> {
    fn next<T: FromStr>(&mut self, what: &str) -> Result<T, Diagnostic> {
        let from_word = self.rest.trim_start();
        if from_word.is_empty() {
            return Err(error(self.span, format!("the file ends here, but {what} should follow")));
        }
        let start = self.span.end + (self.rest.len() - from_word.len()) as u32;
        let length = from_word.find(char::is_whitespace).unwrap_or(from_word.len());
        let word;
        (word, self.rest) = from_word.split_at(length);
        self.span = Span { start, end: start + length as u32 };
        let wrong = |_| error(self.span, format!("expected {what}, but found {}", quoted(word)));
        word.parse().map_err(wrong)
    }

    fn skip(&mut self, count: usize) -> Result<(), Diagnostic> {
        (0..count).try_for_each(|_| self.next::<f64>("a number of the heading").map(drop))
    }

    fn require(&self, holds: bool, message: impl FnOnce() -> String) -> Result<(), Diagnostic> {
        if holds { Ok(()) } else { Err(error(self.span, message())) }
    }
}

/// Reads `text`, whose first byte has the place `start`. The grid has [`FIELDS`].
pub fn read(text: &str, start: u32) -> Result<Grid, Diagnostic> {
    let mut words = Words { rest: text, span: Span { start, end: start } };
    words.skip(2)?;
    let cells: [u32; 2] = [words.next("a number of cells")?, words.next("a number of cells")?];
    let [along, down] = cells.map(|cells| cells as usize + 1);
    let nodes = along.saturating_mul(down);
    words.require(!cells.contains(&0), || "a fault has at least one cell each way".to_owned())?;
    // This also keeps a wrong count from taking memory.
    words.require(nodes <= text.len() / NUMBERS_PER_NODE, || {
        format!("the file is too short for {along} by {down} nodes")
    })?;
    let mut axes = Vec::new();
    for (name, cells) in ["along strike", "down dip"].into_iter().zip(cells) {
        let length: f64 = words.next("a length")?;
        words.require(length.is_finite() && length > 0.0, || "a length is positive".to_owned())?;
        let step = length / f64::from(cells);
        axes.push(Axis::new(name, (0..=cells).map(|node| step * f64::from(node)).collect()));
    }
    words.skip(6)?;

    let mut fields = FIELDS.map(|(name, _)| (name, vec![0.0; nodes]));
    let mut is_given = vec![false; nodes];
    for _ in 0..nodes {
        let [i, j]: [usize; 2] = [words.next("a node's index")?, words.next("a node's index")?];
        words.require(i < along && j < down, || {
            format!(
                "the node {i}, {j} lies outside the {along} by {down} that the heading announces"
            )
        })?;
        let is_new = !std::mem::replace(&mut is_given[i + j * along], true);
        words.require(is_new, || format!("the node {i}, {j} is given twice"))?;
        let mut numbers = [0.0; NUMBERS_PER_NODE];
        for number in &mut numbers {
            *number = words.next("a node's value")?;
        }
        for ((_, values), (_, place)) in fields.iter_mut().zip(FIELDS) {
            values[i + j * along] = numbers[place];
        }
    }
    let grids = fields.into_iter().map(|(name, values)| {
        Grid::in_memory(name, axes.clone(), HostArray::dense(values, &[along, down]))
    });
    let joined = grids.reduce(|a, b| Ok(a?.join(&b?).expect("the fields have the same axes")));
    joined.expect("there are fields").map_err(|cause| error(Span { start, end: start }, cause))
}
