//! Points given on the command line. One point is a grid whose axes have one value each.

use super::{Columns, Points, number};
use crate::failure::{Failure, Result, quoted};

/// More would take days to write, so it is a slip of the hand.
const MAX_POINTS: u64 = 1_000_000_000_000;

#[derive(Clone)]
pub struct Axis {
    pub name: String,
    first: f64,
    last: f64,
    pub count: u64,
}

type Parsed<T> = std::result::Result<T, String>;

impl Axis {
    /// Reads `name=value`.
    pub fn parse_value(text: &str) -> Parsed<Axis> {
        let (name, value) = split_name(text)?;
        let value = real(value)?;
        Ok(Axis { name, first: value, last: value, count: 1 })
    }

    /// Reads `name=first:last:count` or `name=value`.
    pub fn parse(text: &str) -> Parsed<Axis> {
        let (name, range) = split_name(text)?;
        let (first, last, count) = match range.split(':').collect::<Vec<_>>()[..] {
            [_] => return Axis::parse_value(text),
            [first, last, count] => (real(first)?, real(last)?, real(count)?),
            _ => return Err("an axis is first:last:count, as in x=0:1:101".to_owned()),
        };
        if !first.is_finite() || !last.is_finite() {
            return Err("the ends of an axis must be finite".to_owned());
        }
        if count < 1.0 || count.fract() != 0.0 {
            return Err("in first:last:count, the count is a whole number from 1".to_owned());
        }
        Ok(Axis { name, first, last, count: count as u64 })
    }

    pub fn value(&self, index: u64) -> f64 {
        let Axis { first, last, .. } = *self;
        let (before, after) = (index as f64, (self.count - 1 - index) as f64);
        if before == 0.0 || after == 0.0 {
            return if before == 0.0 { first } else { last };
        }
        // Between whole ends only the division rounds, so 0:1:11 has 0.3, not 0.30000000000000004.
        let steps = before + after;
        let mut value = (first * after + last * before) / steps;
        if !value.is_finite() {
            value = first * (after / steps) + last * (before / steps);
        }
        value.clamp(first.min(last), first.max(last))
    }
}

pub fn split_name(text: &str) -> Parsed<(String, &str)> {
    let (name, value) = text.split_once('=').ok_or("expected a name and `=`, as in x=1.5")?;
    Ok((name.trim().to_owned(), value))
}

pub fn real(text: &str) -> Parsed<f64> {
    number::parse(text.trim_ascii()).ok_or_else(|| number::refusal(text))
}

pub struct Grid {
    /// For each input, its axis and how many points in a row share a value of it.
    axes: Vec<(Axis, u64)>,
    coordinates: Vec<usize>,
    total: u64,
    done: u64,
}

impl Grid {
    pub fn point(values: &[Axis], inputs: &[String]) -> Result<Grid> {
        Ok(Grid { coordinates: Vec::new(), ..Grid::new(values, inputs)? })
    }

    pub fn new(axes: &[Axis], inputs: &[String]) -> Result<Grid> {
        let mut coordinates = Vec::new();
        for Axis { name, .. } in axes {
            let known = inputs.iter().map(String::as_str);
            let input = known.clone().position(|input| input == name);
            let input =
                input.ok_or_else(|| Failure::new(oribi::unknown_name("parameter", name, known)))?;
            if coordinates.contains(&input) {
                return Err(Failure::Usage(format!("{} is given twice", quoted(name))));
            }
            coordinates.push(input);
        }

        let points = |axes: &[Axis]| axes.iter().fold(1, |n, axis| axis.count.saturating_mul(n));
        let total = points(axes);
        if total > MAX_POINTS {
            return Err(Failure::new(format_args!(
                "a grid may have at most {MAX_POINTS:e} points"
            )));
        }
        let axis_of = |input: &String| match axes.iter().position(|axis| axis.name == *input) {
            Some(at) => Ok((axes[at].clone(), points(&axes[at + 1..]))),
            None => Err(Failure::new(format_args!("the parameter `{input}` is given no value"))),
        };
        let axes = inputs.iter().map(axis_of).collect::<Result<_>>()?;
        Ok(Grid { axes, coordinates, total, done: 0 })
    }
}

impl Points for Grid {
    fn read(&mut self, block: &mut Columns) -> Result<usize> {
        let rows = (self.total - self.done).min(block.capacity() as u64) as usize;
        for ((axis, run), mut column) in self.axes.iter().zip(block.first_mut(rows)) {
            let mut index = self.done / run % axis.count;
            let mut left_in_run = run - self.done % run;
            while !column.is_empty() {
                let (same, rest) = column.split_at_mut(column.len().min(left_in_run as usize));
                same.fill(axis.value(index));
                index = if index + 1 == axis.count { 0 } else { index + 1 };
                (column, left_in_run) = (rest, *run);
            }
        }
        self.done += rows as u64;
        Ok(rows)
    }

    fn total(&self) -> Option<u64> {
        Some(self.total)
    }

    fn coordinates(&self) -> Vec<usize> {
        self.coordinates.clone()
    }
}
