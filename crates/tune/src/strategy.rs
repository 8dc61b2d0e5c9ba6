//! What a search may try and what it aims at, and the file that says so.

use crate::goal::{ERROR, Goal, THROUGHPUT, TIME};
use crate::knobs::{check_name, knobs};
use crate::{Knobs, Result, file};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;

const FORMAT: u32 = 1;
/// The knobs that depend on one another so much that all their combinations are tried.
const ARITHMETIC: [&str; 4] = ["math", "precision", "digits", "fixed_point"];
const MAX_VALUES: usize = 16;
/// As the value of a knob, it leaves the knob unset.
const UNSET: &str = "default";

const FLAGS: &[&str] = &[
    "-ffast-math",
    "-funroll-loops",
    "-fno-trapping-math",
    "-ffp-contract=off",
    "-fno-tree-vectorize",
    #[cfg(target_arch = "x86_64")]
    "-mprefer-vector-width=512",
];

#[derive(Clone, Debug)]
pub struct Strategy {
    pub goal: Goal,
    pub seconds: f64,
    /// The values to try of each knob. Nothing stands for the usual ones.
    pub knobs: Option<BTreeMap<String, Vec<String>>>,
    pub searches_passes: bool,
    pub compiler: Option<Compiler>,
}

/// The search over the system's compilers.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Compiler {
    pub programs: Vec<String>,
    /// Given to every version.
    pub always: String,
    /// Each is tried with and without.
    pub flags: Vec<String>,
    pub source: Option<String>,
    pub llvm_passes: bool,
    pub omp_threads: Vec<u32>,
}

impl Default for Compiler {
    fn default() -> Compiler {
        Compiler {
            programs: vec!["cc".to_owned()],
            always: crate::system::DEFAULT_FLAGS.to_owned(),
            flags: FLAGS.iter().map(|&flag| flag.to_owned()).collect(),
            source: None,
            llvm_passes: false,
            omp_threads: Vec::new(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "format")]
    _format: Option<u32>,
    goal: Option<String>,
    seconds: Option<f64>,
    knobs: Option<BTreeMap<String, Vec<toml::Value>>>,
    passes: Option<bool>,
    compiler: Option<Compiler>,
}

impl Default for Strategy {
    fn default() -> Strategy {
        let goal = Goal::default().with_max_error(0.0);
        Strategy { goal, seconds: 8.0, knobs: None, searches_passes: true, compiler: None }
    }
}

impl Strategy {
    /// A path in the text starts from `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Strategy> {
        let (written, usual) = (file::parse_toml::<Written>(text, FORMAT)?, Strategy::default());
        let mut goal: Goal = written.goal.as_deref().unwrap_or_default().parse()?;
        if let Some(metric) =
            goal.metrics().find(|metric| ![TIME, THROUGHPUT, ERROR].contains(metric))
        {
            return Err(format!("a search measures time, throughput and error, not `{metric}`"));
        }
        if !goal.mentions(ERROR) {
            goal = goal.with_max_error(0.0);
        }
        let knob = |(name, values): (String, Vec<toml::Value>)| {
            check_name(&name)?;
            if !(1..=MAX_VALUES).contains(&values.len()) {
                return Err(format!("`{name}` needs 1 to {MAX_VALUES} values"));
            }
            let text =
                |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
            Ok((name, values.iter().map(text).collect()))
        };
        let mut compiler = written.compiler;
        if let Some(Compiler { source: Some(source), .. }) = &mut compiler {
            let path = folder.join(&source).canonicalize();
            *source = path
                .map_err(|cause| format!("cannot read {source}: {cause}"))?
                .display()
                .to_string();
        }
        Ok(Strategy {
            goal,
            seconds: written.seconds.unwrap_or(usual.seconds),
            knobs: written.knobs.map(|all| all.into_iter().map(knob).collect()).transpose()?,
            searches_passes: written.passes.unwrap_or(usual.searches_passes),
            compiler,
        })
    }

    /// Each step lists changes, all of which are tried on the best version of the steps before it.
    /// `usual` are further steps that the caller thinks worth trying, unless the strategy lists its knobs.
    pub fn steps(&self, usual: Vec<Vec<Knobs>>) -> Vec<Vec<Knobs>> {
        let Some(listed) = &self.knobs else { return [usual_steps(), usual].concat() };
        let alternatives = |name: &str, values: &[String]| -> Vec<Knobs> {
            values
                .iter()
                .map(|it| if it == UNSET { Knobs::new() } else { knobs([(name, it)]) })
                .collect()
        };
        let mut steps = vec![vec![Knobs::new()]];
        for (name, values) in listed.iter().filter(|(name, _)| *name != "memo_bits") {
            let mut step = alternatives(name, values);
            if ARITHMETIC.contains(&name.as_str()) {
                steps[0] = product(&steps[0], &step);
                continue;
            }
            if let (Some(bits), "memo" | "memo_table") = (listed.get("memo_bits"), name.as_str()) {
                step = product(&step, &alternatives("memo_bits", bits));
            }
            steps.push(step);
        }
        steps
    }
}

fn product(some: &[Knobs], others: &[Knobs]) -> Vec<Knobs> {
    some.iter().flat_map(|one| others.iter().map(|other| joined(one, other))).collect()
}

pub fn joined(knobs: &Knobs, changes: &Knobs) -> Knobs {
    knobs.clone().into_iter().chain(changes.clone()).collect()
}

fn usual_steps() -> Vec<Vec<Knobs>> {
    let (fast, single) = (("math", "fast"), ("precision", "f32"));
    let mut arithmetic = vec![knobs([fast]), knobs([single]), knobs([fast, single])];
    arithmetic.push(knobs([fast, single, ("digits", "4")]));
    arithmetic.extend(["12", "8", "5"].map(|digits| knobs([fast, ("digits", digits)])));
    arithmetic.extend(["32", "64"].map(|bits| knobs([("fixed_point", bits)])));
    let interleaving = ["1", "2", "3", "4", "6", "8"].map(|copies| knobs([("interleave", copies)]));
    vec![arithmetic, interleaving.into()]
}
