//! The user's choices for decisions, matched to the points that they name.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rustc_hash::FxHashMap;

use crate::decide::Decision;
use crate::depend::Dependences;
use crate::graph::{Form, Point, Tested, UnitId};
use crate::slice::Cut;
use crate::{Error, Job, Result};

/// `FILE:LINE`
#[derive(Clone, Debug)]
pub struct Line {
    pub(crate) file: PathBuf,
    pub(crate) number: usize,
}

/// `FILE:LINE=VALUE`, where the value is a count, `true` or `false`.
#[derive(Clone, Debug)]
pub struct Fix {
    line: Line,
    cut: Cut,
}

impl FromStr for Line {
    type Err = String;

    fn from_str(text: &str) -> Result<Line, String> {
        let (file, number) = text.rsplit_once(':').ok_or("expected FILE:LINE")?;
        let number = number.parse().map_err(|_| format!("`{number}` is not a line number"))?;
        Ok(Line { file: file.into(), number })
    }
}

impl fmt::Display for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.file.display(), self.number)
    }
}

impl Line {
    /// Whether it names the source at `path`, which is called `name` in the skeleton.
    pub(crate) fn is_in(&self, name: &str, path: &Path) -> bool {
        self.file == Path::new(name) || self.file.canonicalize().is_ok_and(|real| real == path)
    }
}

impl FromStr for Fix {
    type Err = String;

    fn from_str(text: &str) -> Result<Fix, String> {
        let (line, value) = text.rsplit_once('=').ok_or("expected FILE:LINE=VALUE")?;
        let count = value
            .parse::<i32>()
            .ok()
            .filter(|count| *count >= 0)
            .map(|count| Cut::Count(count.into()));
        let cut = count.or(value.parse().ok().map(Cut::Always));
        Ok(Fix {
            line: line.parse()?,
            cut: cut.ok_or(format!("`{value}` is not a count, `true` or `false`"))?,
        })
    }
}

pub fn cuts(
    job: &Job,
    dependences: &Dependences,
    decisions: &[Decision],
) -> Result<FxHashMap<UnitId, Cut>> {
    let (program, graph) = (dependences.program, dependences.graph);
    let mut cuts: FxHashMap<_, _> = decisions
        .iter()
        .filter(|_| job.replay)
        .map(|decision| (decision.point, Cut::Replay))
        .collect();
    for Fix { line, cut } in &job.fixes {
        let is_there = |&point: &UnitId| {
            let (span, file) = (graph[point].span, &program[graph[point].span.file]);
            line.is_in(&file.name, &file.path) && file.line_of(span.start) == line.number
        };
        let mut points: Vec<_> =
            decisions.iter().map(|decision| decision.point).filter(is_there).collect();
        if points.is_empty() {
            // The user may know of a decision that was not found, if the line leaves no doubt.
            let all = UnitId::enumerate(&graph.units)
                .filter(|(_, unit)| matches!(unit.form, Form::Point(Point::Test { .. })));
            points = all.map(|(id, _)| id).filter(is_there).collect();
            if points.len() != 1 {
                let places: Vec<_> = decisions
                    .iter()
                    .map(|decision| crate::report::place(program, graph[decision.point].span))
                    .collect();
                let known = if places.is_empty() {
                    "the program has none".into()
                } else {
                    format!("they are at {}", places.join(", "))
                };
                return Err(Error(format!("--fix {line}: no decision is on that line; {known}")));
            }
        }
        for point in points {
            let fault = match (&graph[point].form, cut) {
                (Form::Point(Point::Array { .. }), _) => {
                    "an array of counts can be replayed, but not fixed"
                }
                (Form::Point(Point::Number(_)), Cut::Always(_)) => {
                    "this decision is a number, not `true` or `false`"
                }
                (Form::Point(Point::Test { of: Tested::DoWhile, .. }), Cut::Count(0)) => {
                    "a `do` loop runs at least once"
                }
                _ => "",
            };
            if !fault.is_empty() {
                return Err(Error(format!("--fix {line}: {fault}")));
            }
            cuts.insert(point, *cut);
        }
    }
    Ok(cuts)
}
