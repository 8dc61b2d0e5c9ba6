//! The search for versions. It sees them only through a [`Lab`], whose clock it also uses.

use crate::anneal::{anneal, edited};
use crate::file::Version;
use crate::goal::{ERROR, TIME};
use crate::knobs::{is_exact, knobs};
use crate::strategy::{Compiler, Strategy, joined};
use crate::system::{CLUSTERS, is_clang};
use crate::{Knobs, Result};
use oribi_opt::PassOrder;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// A change must gain this factor, or else it may be noise.
const LEAST_GAIN: f64 = 1.03;
/// Other points may err by this factor more than the sampled ones did.
const HEADROOM: f64 = 1.25;
/// The share of the budget after which only the final comparison runs.
const SEARCHING_SHARE: f64 = 0.8;
const MAX_ANNEALING_STEPS: usize = 200;
const ROUNDS: usize = 5;
const FINAL_RACES: usize = 3;
const FINAL_ROUNDS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Points {
    Searched,
    /// Those that no decision has used before the last.
    HeldBack,
}

pub trait Lab {
    type Built;
    /// Seconds since the search began.
    fn now(&mut self) -> f64;
    fn build(&mut self, knobs: &Knobs) -> Result<Self::Built>;
    /// Seconds for one point, from one short run.
    fn time(&mut self, version: &Self::Built) -> f64;
    fn error(&mut self, version: &Self::Built, points: Points) -> f64;
}

pub struct Findings {
    /// The default first, and then the front from the most accurate on.
    pub versions: Vec<Version>,
    pub chosen: usize,
    pub tried: Vec<Version>,
    /// The versions that could not be built, with the reason.
    pub refused: Vec<(Knobs, String)>,
}

struct Search<'a, L: Lab> {
    lab: &'a mut L,
    strategy: &'a Strategy,
    default: L::Built,
    tried: Vec<Version>,
    refused: Vec<(Knobs, String)>,
    /// A position in `tried`.
    best: usize,
    random: SmallRng,
}

pub fn search<L: Lab>(lab: &mut L, strategy: &Strategy, steps: &[Vec<Knobs>]) -> Result<Findings> {
    let default = lab.build(&Knobs::new())?;
    let nanoseconds = 1e9 * (0..ROUNDS).map(|_| lab.time(&default)).fold(f64::INFINITY, f64::min);
    let tried = vec![Version { nanoseconds, error: 0.0, options: Knobs::new() }];
    let random = SmallRng::seed_from_u64(0);
    let mut search = Search { lab, strategy, default, tried, refused: Vec::new(), best: 0, random };
    let end = SEARCHING_SHARE * strategy.seconds;
    for step in steps {
        let start = search.tried[search.best].options.clone();
        for change in step {
            if search.lab.now() < end {
                search.attempt(joined(&start, change));
            }
        }
    }
    let programs =
        strategy.compiler.iter().flat_map(|all| all.programs.iter().map(move |it| (all, it)));
    let programs: Vec<_> = programs.collect();
    if strategy.searches_passes {
        let until = search.share_of_the_rest(1 + 4 * programs.len());
        search.order_passes(until);
    }
    for (done, (compiler, program)) in programs.iter().enumerate() {
        let until = search.share_of_the_rest(programs.len() - done);
        search.tune_compiler(compiler, program, until);
    }
    Ok(search.finish())
}

impl<L: Lab> Search<'_, L> {
    fn share_of_the_rest(&mut self, parts: usize) -> f64 {
        let now = self.lab.now();
        now + (SEARCHING_SHARE * self.strategy.seconds - now) / parts as f64
    }

    /// Measures a version, unless it has been, and gives its position if it could be built.
    fn attempt(&mut self, options: Knobs) -> Option<usize> {
        let known = self.tried.iter().position(|version| version.options == options);
        if known.is_some() || self.refused.iter().any(|(refused, _)| *refused == options) {
            return known;
        }
        let built = match self.lab.build(&options) {
            Ok(built) => built,
            Err(reason) => {
                self.refused.push((options, reason));
                return None;
            }
        };
        // A version that happens to match at the sampled points may not at others.
        let least = if is_exact(&options) { 0.0 } else { f64::EPSILON / 2.0 };
        let error = self.lab.error(&built, Points::Searched).max(least);
        // In turns with the default, so that a change of load cancels.
        let [own, default] =
            least_times(self.lab, &[&built, &self.default], ROUNDS, f64::INFINITY)[..]
        else {
            unreachable!("there is a time for each version")
        };
        self.tried.push(Version {
            nanoseconds: self.tried[0].nanoseconds * own / default,
            error,
            options,
        });
        let latest = self.tried.len() - 1;
        if self.favourite(&[&self.tried[self.best], &self.tried[latest]]) == 1 {
            self.best = latest;
        }
        Some(latest)
    }

    /// The first one, unless another is clearly better.
    fn favourite(&self, versions: &[&Version]) -> usize {
        self.strategy.goal.best(versions.len(), |position, metric| match metric {
            TIME => Some(
                1e-9 * versions[position].nanoseconds * if position > 0 { LEAST_GAIN } else { 1.0 },
            ),
            ERROR => Some(HEADROOM * versions[position].error),
            _ => None,
        })
    }

    /// Anneals over states that stand for versions. One that errs too much is no place to go on from.
    fn explore<S>(
        &mut self,
        start: S,
        until: f64,
        neighbour: impl Fn(&S, &mut SmallRng) -> S,
        options: impl Fn(&S) -> Knobs,
    ) {
        let (began, mut steps) = (self.lab.now(), 0);
        let mut random = SmallRng::seed_from_u64(self.random.random());
        anneal(start, &mut random, neighbour, |state| {
            let now = self.lab.now();
            let progress =
                ((now - began) / (until - began)).max(steps as f64 / MAX_ANNEALING_STEPS as f64);
            steps += 1;
            (now < until && progress < 1.0).then(|| {
                let version = self.attempt(options(state)).map(|position| &self.tried[position]);
                let is_allowed = |version: &&Version| {
                    let instant = Version { nanoseconds: 0.0, ..(*version).clone() };
                    self.favourite(&[&instant, &self.tried[self.best]]) == 0
                };
                (version.filter(is_allowed).map_or(f64::INFINITY, |it| it.nanoseconds), progress)
            })
        });
    }

    fn order_passes(&mut self, until: f64) {
        let (choices, base): (Vec<_>, _) =
            (PassOrder::choices().collect(), self.tried[self.best].options.clone());
        self.explore(
            choices.clone(),
            until,
            |order, random| edited(order, &choices, PassOrder::MAX_LEN, random),
            |order| match PassOrder::new(order.iter().copied()).filter(|_| *order != choices) {
                Some(order) => joined(&base, &knobs([("passes", &order.to_string())])),
                None => base.clone(),
            },
        );
    }

    fn tune_compiler(&mut self, compiler: &Compiler, program: &str, until: f64) {
        let names: Vec<_> = CLUSTERS.iter().map(|&(name, _)| name).collect();
        let orders = compiler.llvm_passes && is_clang(program);
        let start = Build {
            has_flag: vec![false; compiler.flags.len()],
            clusters: if orders { names.clone() } else { Vec::new() },
            threads: None,
        };
        let neighbour = |build: &Build, random: &mut SmallRng| {
            let mut next = build.clone();
            match random.random_range(0..4) {
                0 if !compiler.omp_threads.is_empty() => {
                    let binding = *[None, Some("close"), Some("spread")]
                        .choose(random)
                        .expect("it is not empty");
                    let count = compiler.omp_threads.choose(random).filter(|&&count| count > 1);
                    next.threads = count.map(|&count| (count, binding));
                }
                1 | 2 if orders => next.clusters = edited(&build.clusters, &names, 12, random),
                _ if next.has_flag.is_empty() => {}
                _ => next.has_flag[random.random_range(..build.has_flag.len())] ^= true,
            }
            next
        };
        self.explore(start, until, neighbour, |build| build.options(compiler, program));
    }

    /// Confirms the errors of the front on the points held back, and times all of it again in turns.
    fn finish(mut self) -> Findings {
        let (mut finalists, mut built) = (vec![self.tried[0].clone()], Vec::new());
        for (position, version) in self.tried.iter().enumerate().skip(1) {
            let has_twin = self.tried[..position]
                .iter()
                .any(|it| (it.nanoseconds, it.error) == (version.nanoseconds, version.error));
            if position != self.best && (has_twin || !is_on_front(version, &self.tried)) {
                continue;
            }
            if let Ok(again) = self.lab.build(&version.options) {
                let error = version.error.max(self.lab.error(&again, Points::HeldBack));
                finalists.push(Version { error, ..version.clone() });
                built.push(again);
            }
        }
        let racing: Vec<_> = [&self.default].into_iter().chain(&built).collect();
        // One lucky run must not make a gain, so each version takes the worst of its races.
        let races = [(); FINAL_RACES]
            .map(|()| least_times(self.lab, &racing, FINAL_ROUNDS, self.strategy.seconds));
        let default = races.iter().map(|times| times[0]).fold(f64::INFINITY, f64::min);
        for (number, version) in finalists.iter_mut().enumerate() {
            let ratio = races.iter().map(|times| times[number] / times[0]).fold(0.0, f64::max);
            version.nanoseconds = 1e9 * default * ratio;
        }

        // Of versions that are about as good, the one with the fewest knobs wins.
        finalists.sort_by_key(|version| version.options.len());
        let better = |best, next| if self.favourite(&[best, next]) == 1 { next } else { best };
        let chosen = finalists.iter().reduce(better).expect("the default is there").clone();
        let is_kept =
            |it: &&Version| **it == chosen || it.options.is_empty() || is_on_front(it, &finalists);
        let mut versions: Vec<_> = finalists.iter().filter(is_kept).cloned().collect();
        versions[1..].sort_by(|a, b| a.error.total_cmp(&b.error));
        let chosen = versions.iter().position(|version| *version == chosen).expect("it is kept");
        Findings { versions, chosen, tried: std::mem::take(&mut self.tried), refused: self.refused }
    }
}

/// One way to call a system's compiler.
#[derive(Clone)]
struct Build {
    has_flag: Vec<bool>,
    clusters: Vec<&'static str>,
    threads: Option<(u32, Option<&'static str>)>,
}

impl Build {
    fn options(&self, compiler: &Compiler, program: &str) -> Knobs {
        let chosen = compiler.flags.iter().zip(&self.has_flag).filter(|(_, has)| **has);
        let flags = chosen.fold(compiler.always.clone(), |flags, (flag, _)| flags + " " + flag);
        let settings = [
            ("compiler", Some(program.to_owned())),
            ("compiler_flags", Some(flags)),
            ("compiler_source", compiler.source.clone()),
            ("llvm_passes", (!self.clusters.is_empty()).then(|| self.clusters.join(":"))),
            ("omp_threads", self.threads.map(|(count, _)| count.to_string())),
            ("omp_bind", self.threads.and_then(|(_, binding)| binding.map(Into::into))),
        ];
        settings.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }
}

/// Whether it has a finite error, and is the fastest with that error and clearly faster than all with less.
fn is_on_front(version: &Version, all: &[Version]) -> bool {
    let beats = |other: &Version| match other.error < version.error || other.options.is_empty() {
        true => other.nanoseconds < LEAST_GAIN * version.nanoseconds,
        false => other.error == version.error && other.nanoseconds < version.nanoseconds,
    };
    version.error.is_finite() && !all.iter().any(beats)
}

/// The least time of each version over some rounds, of which all but one may fall to the deadline.
fn least_times<L: Lab>(
    lab: &mut L,
    versions: &[&L::Built],
    rounds: usize,
    deadline: f64,
) -> Vec<f64> {
    let mut times = vec![f64::INFINITY; versions.len()];
    for round in 0..rounds {
        if round > 0 && lab.now() > deadline {
            break;
        }
        times
            .iter_mut()
            .zip(versions)
            .for_each(|(time, version)| *time = lab.time(version).min(*time));
    }
    times
}
