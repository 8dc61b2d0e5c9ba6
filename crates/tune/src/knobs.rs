//! The options that make a version, as text and as what they ask for.

use crate::fixed::{Interval, Word};
use crate::system::{CLUSTERS, Recipe};
use crate::{Knobs, REWRITING_KNOBS, Result, memo};
use std::ops::RangeInclusive;

/// The options that the compiler itself knows, and a search may vary.
pub const COMPILER_KNOBS: &[&str] =
    &["isa", "math", "precision", "threads", "interleave", "digits", "passes"];

/// Refuses what a file may not set, such as the leave to start a compiler.
pub fn check_name(name: &str) -> Result<()> {
    let known = [COMPILER_KNOBS, REWRITING_KNOBS].concat();
    if known.contains(&name) {
        return Ok(());
    }
    Err(format!("`{}` is not a knob; choose from {}", name.escape_debug(), known.join(", ")))
}

/// Whether a version has the bits of `strict` at every point, not just at those that were tried.
pub fn is_exact(knobs: &Knobs) -> bool {
    knobs.iter().all(|(name, value)| match name.as_str() {
        "math" => value == "strict",
        "precision" => value == "f64",
        "memo_bits" => value == "0",
        "digits" | "fixed_point" | "compiler" => false,
        _ => true,
    })
}

pub fn knobs<const N: usize>(settings: [(&str, &str); N]) -> Knobs {
    settings.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

/// What the [`REWRITING_KNOBS`] ask for.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub fixed_point: Option<Word>,
    pub ranges: Vec<(String, Interval)>,
    /// The function to memoise, and whether its table comes from a profile.
    pub memo: Option<(String, bool)>,
    pub memo_shape: memo::Shape,
    pub recipe: Recipe,
}

impl Request {
    pub fn new(knobs: &Knobs) -> Result<Request> {
        let mut request = Request::default();
        knobs.iter().try_for_each(|(name, value)| request.set(name, value))?;
        Ok(request)
    }

    /// Passes over names that are not its own.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let wrong =
            |expected: &str| format!("`{name}` is {expected}, not `{}`", value.escape_debug());
        let count = |range: RangeInclusive<u32>| {
            let number = value.parse().ok().filter(|number| range.contains(number));
            number.ok_or_else(|| wrong(&format!("from {} to {}", range.start(), range.end())))
        };
        match name {
            "fixed_point" => {
                self.fixed_point = Some(match value {
                    "32" => Word::Bits32,
                    "64" => Word::Bits64,
                    _ => return Err(wrong("32 or 64")),
                });
            }
            "ranges" => {
                let form = "a list of names with their ends, as in `x:-1:1:y:0:5`";
                self.ranges = ranges(value).ok_or_else(|| wrong(form))?;
            }
            "memo" | "memo_table" if self.memo.is_some() => {
                return Err("give one of `memo` and `memo_table`".to_owned());
            }
            "memo" | "memo_table" if value.is_empty() => return Err(wrong("a function's name")),
            "memo" | "memo_table" => self.memo = Some((value.to_owned(), name == "memo_table")),
            "memo_bits" => self.memo_shape.dropped_bits = count(0..=51)?,
            "memo_size" => self.memo_shape.entries = count(2..=1 << 22)? as usize,
            "compiler" => self.recipe.program = Some(value.to_owned()),
            "compiler_flags" => {
                self.recipe.flags = Some(value.split_whitespace().map(str::to_owned).collect());
            }
            "compiler_source" => self.recipe.source = Some(value.into()),
            "compiler_timeout" => self.recipe.seconds = Some(count(1..=86_400)?),
            "llvm_passes" => {
                let find = |name| CLUSTERS.iter().find(|cluster| cluster.0 == name).map(|it| it.1);
                let names: Vec<_> = CLUSTERS.iter().map(|cluster| cluster.0).collect();
                let clusters: Option<_> = value.split(':').map(find).collect();
                self.recipe.clusters =
                    clusters.ok_or_else(|| wrong(&format!("a list like {}", names.join(":"))))?;
            }
            "omp_threads" => self.recipe.threads = Some(count(1..=4096)?),
            "omp_bind" => {
                let known = ["close", "spread"].into_iter().find(|&known| known == value);
                self.recipe.binding = Some(known.ok_or_else(|| wrong("close or spread"))?);
            }
            _ => {}
        }
        Ok(())
    }
}

fn ranges(text: &str) -> Option<Vec<(String, Interval)>> {
    let words: Vec<&str> = text.split(':').map(str::trim).collect();
    let range = |words: &[&str]| {
        let [name, low, high] = words else { return None };
        let range = Interval { low: low.parse().ok()?, high: high.parse().ok()? };
        (range.low <= range.high && range.magnitude().is_finite())
            .then(|| ((*name).to_owned(), range))
    };
    words.chunks(3).map(range).collect()
}
