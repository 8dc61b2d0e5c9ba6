//! The matrices that are multiplied.

use anyhow::{Context, Result, ensure};
use oribi::builder::Scalar;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::Path;

pub trait Number: Scalar + Into<f64> + From<i16> + Default {}

impl<T: Scalar + Into<f64> + From<i16> + Default> Number for T {}

/// Elements that start at a cache line, as every contender likes them.
pub struct Aligned<T> {
    storage: Vec<T>,
    start: usize,
}

impl<T: Number> Aligned<T> {
    /// Small whole numbers.
    pub fn random(len: usize, seed: u64) -> Aligned<T> {
        let mut rng = SmallRng::seed_from_u64(seed);
        let mut storage: Vec<T> =
            (0..len + 16).map(|_| rng.random_range(-9i16..=9).into()).collect();
        let start = storage.as_ptr().align_offset(64);
        storage.truncate(start + len);
        Aligned { storage, start }
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.storage[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..]
    }
}

/// A fixed left operand.
pub struct Operator {
    pub name: String,
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<f64>,
}

impl Operator {
    /// With nonzeros in so many of a hundred places.
    pub fn random(rows: usize, columns: usize, percent: u32) -> Operator {
        let mut rng = SmallRng::seed_from_u64(percent.into());
        let value = |_| if rng.random_ratio(percent, 100) { rng.random() } else { 0.0 };
        let name = format!("random {rows}×{columns}, {percent}%");
        Operator { name, rows, columns, values: (0..rows * columns).map(value).collect() }
    }

    /// The files of a folder in the Matrix Market's coordinate format.
    pub fn load_folder(folder: &Path) -> Result<Vec<Operator>> {
        let entries =
            fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|end| end == "mtx"));
        ensure!(!paths.is_empty(), "there is no .mtx file in {}", folder.display());
        paths.sort();
        let load =
            |path: &Path| Operator::load(path).with_context(|| format!("in {}", path.display()));
        paths.iter().map(|path| load(path)).collect()
    }

    fn load(path: &Path) -> Result<Operator> {
        const MAX_SIZE: usize = 4096;
        let text = oribi::read_text(path)?;
        let banner = text.lines().next().unwrap_or_default().split_whitespace().skip(2);
        ensure!(
            banner.eq(["coordinate", "real", "general"]),
            "only `coordinate real general` is read"
        );
        let lines = (1..).zip(text.lines().map(str::trim));
        let mut triples = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('%')).map(
            |(number, line)| {
                triple(line).with_context(|| format!("line {number} is not three numbers"))
            },
        );
        let (rows, columns, count) = triples.next().context("there are no sizes")??;
        let is_size = |size| (1..=MAX_SIZE).contains(&size);
        ensure!(is_size(rows) && is_size(columns), "sizes are from 1 to {MAX_SIZE}");
        let entries = triples.collect::<Result<Vec<_>>>()?;
        ensure!(entries.len() as f64 == count, "there are {} entries, not {count}", entries.len());
        let mut values = vec![0.0; rows * columns];
        for (row, column, value) in entries {
            let is_inside = (1..=rows).contains(&row) && (1..=columns).contains(&column);
            ensure!(is_inside, "there is no row {row}, column {column}");
            values[(row - 1) * columns + column - 1] += value;
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Operator { name, rows, columns, values })
    }
}

fn triple(line: &str) -> Option<(usize, usize, f64)> {
    let [row, column, value] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    Some((row.parse().ok()?, column.parse().ok()?, value.parse().ok()?))
}
