//! An objective with ranked constraints, and the version that suits it best.

use std::fmt;
use std::str::FromStr;

/// Seconds for one point.
pub const TIME: &str = "time";
/// Points in a second. It is never stored, since it follows from the time.
pub const THROUGHPUT: &str = "throughput";
/// Joules for one point.
pub const ENERGY: &str = "energy";
pub const ERROR: &str = "error";

/// Wants `sign * metric` to be small.
#[derive(Clone, Debug, PartialEq)]
struct Wish {
    metric: String,
    sign: f64,
}

/// Written as in `minimise time; error <= 1e-4; energy <= 2e-9`. Earlier constraints rank higher.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    objective: Wish,
    constraints: Vec<(Wish, f64)>,
}

impl Default for Goal {
    fn default() -> Goal {
        Goal { objective: Wish { metric: TIME.to_owned(), sign: 1.0 }, constraints: Vec::new() }
    }
}

impl Goal {
    /// Puts a limit on the error before all other constraints, in place of any that it had.
    pub fn with_max_error(mut self, limit: f64) -> Goal {
        self.constraints.retain(|(wish, _)| wish.metric != ERROR);
        self.constraints.insert(0, (Wish { metric: ERROR.to_owned(), sign: 1.0 }, limit));
        self
    }

    pub fn max_error(&self) -> Option<f64> {
        self.constraints.iter().find(|(wish, _)| wish.metric == ERROR).map(|&(_, limit)| limit)
    }

    pub fn metrics(&self) -> impl Iterator<Item = &str> {
        let wishes = self.constraints.iter().map(|(wish, _)| wish).chain([&self.objective]);
        wishes.map(|wish| wish.metric.as_str())
    }

    pub fn mentions(&self, metric: &str) -> bool {
        self.metrics().any(|mentioned| mentioned == metric)
    }

    /// The best of `count` versions, and the first of equals. A constraint that none of those left
    /// meets is relaxed until one does. An unknown figure is taken to be good, so that its version gets
    /// tried, but an unknown error to be bad.
    pub fn best(&self, count: usize, figure: impl Fn(usize, &str) -> Option<f64>) -> usize {
        let badness = |version: usize, wish: &Wish| {
            let value = match wish.metric.as_str() {
                THROUGHPUT => figure(version, TIME).map(f64::recip),
                metric => figure(version, metric),
            };
            let unknown = if wish.metric == ERROR { f64::INFINITY } else { f64::NEG_INFINITY };
            value.map_or(unknown, |value| wish.sign * value)
        };
        let mut left: Vec<usize> = (0..count).collect();
        let bounds = self.constraints.iter().map(|(wish, bound)| (wish, wish.sign * bound));
        for (wish, bound) in bounds.chain([(&self.objective, f64::NEG_INFINITY)]) {
            let least = left.iter().map(|&each| badness(each, wish)).fold(f64::INFINITY, f64::min);
            left.retain(|&each| badness(each, wish) <= bound.max(least));
        }
        left.first().copied().unwrap_or(0)
    }
}

impl FromStr for Goal {
    type Err = String;

    fn from_str(text: &str) -> crate::Result<Goal> {
        let (mut goal, mut has_objective) = (Goal::default(), false);
        for clause in text.split(';').map(str::trim).filter(|clause| !clause.is_empty()) {
            let wrong = || {
                let clause = clause.escape_debug();
                format!("a goal is written as in `minimise time; error <= 1e-4`, not `{clause}`")
            };
            let wish = |metric: &str, sign| {
                let metric = metric.trim().to_owned();
                is_name(&metric).then_some(Wish { metric, sign }).ok_or_else(wrong)
            };
            let compared = |mark, sign| clause.split_once(mark).map(|sides| (sides, sign));
            if let Some(((metric, bound), sign)) = compared("<=", 1.0).or(compared(">=", -1.0)) {
                let bound = bound.trim().parse().ok().filter(|bound: &f64| !bound.is_nan());
                goal.constraints.push((wish(metric, sign)?, bound.ok_or_else(wrong)?));
                continue;
            }
            goal.objective = match clause.split_once(char::is_whitespace).ok_or_else(wrong)? {
                ("minimise" | "minimize", metric) => wish(metric, 1.0)?,
                ("maximise" | "maximize", metric) => wish(metric, -1.0)?,
                _ => return Err(wrong()),
            };
            if std::mem::replace(&mut has_objective, true) {
                return Err(format!("a goal has one objective, and `{clause}` is a second"));
            }
        }
        Ok(goal)
    }
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let verb = if self.objective.sign > 0.0 { "minimise" } else { "maximise" };
        write!(f, "{verb} {}", self.objective.metric)?;
        self.constraints.iter().try_for_each(|(Wish { metric, sign }, bound)| {
            write!(f, "; {metric} {} {bound:e}", if *sign > 0.0 { "<=" } else { ">=" })
        })
    }
}
