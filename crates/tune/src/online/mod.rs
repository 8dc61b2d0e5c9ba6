//! The choice of a version at run time.
//!
//! Each class of batch sizes has its own figures and its own choice. A call only reads the choice. Now
//! and then one is measured, and when a window of measurements is full the choice is made anew.

mod energy;
mod figures;
mod settings;

pub use settings::Settings;

use crate::goal::{ENERGY, ERROR, Goal, TIME};
use energy::Counters;
use figures::Figures;
use oribi_runtime::with_default_fp;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The time since any fixed moment.
pub type Clock = Box<dyn Fn() -> Duration + Send + Sync>;

pub struct Chooser {
    settings: Settings,
    clock: Clock,
    energy: Option<Counters>,
    classes: Vec<Class>,
    wants_error: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct Class {
    choice: AtomicUsize,
    calls: AtomicU64,
}

struct State {
    goal: Goal,
    /// By class.
    figures: Vec<Figures>,
}

/// The start of a measured call.
pub struct Watch {
    time: Duration,
    energy: Option<Vec<u64>>,
}

/// What is to be measured of one call.
pub struct Duty {
    pub is_timed: bool,
    pub samples_error: bool,
}

impl Chooser {
    pub fn new(settings: Settings, clock: Clock) -> crate::Result<Chooser> {
        let classes = 1 + settings.sizes.len();
        Ok(Chooser {
            energy: settings.energy.as_deref().map(Counters::open).transpose()?,
            classes: (0..classes).map(|_| Class::default()).collect(),
            state: Mutex::new(State {
                goal: Goal::default().with_max_error(0.0),
                figures: vec![Figures::default(); classes],
            }),
            wants_error: AtomicBool::new(true),
            settings,
            clock,
        })
    }

    /// Adds a version with what is known of it.
    pub fn add(&self, stored: &[(&str, f64)]) {
        self.update(|state| state.figures.iter_mut().for_each(|figures| figures.add(stored)));
    }

    pub fn set_goal(&self, goal: Goal) {
        self.wants_error.store(goal.mentions(ERROR), Relaxed);
        self.update(|state| state.goal = goal);
    }

    #[inline]
    fn class(&self, points: usize) -> usize {
        self.settings.sizes.partition_point(|&size| size <= points)
    }

    #[inline]
    pub fn choice(&self, points: usize) -> usize {
        self.classes[self.class(points)].choice.load(Relaxed)
    }

    /// Counts a call. Threads may lose counts, which only delays a measurement.
    #[inline]
    pub fn duty(&self, points: usize) -> Duty {
        let calls = &self.classes[self.class(points)].calls;
        let number = calls.load(Relaxed);
        calls.store(number + 1, Relaxed);
        let is_due = |period: u64| points > 0 && period > 0 && number.is_multiple_of(period);
        Duty {
            is_timed: is_due(self.settings.period),
            samples_error: self.wants_error.load(Relaxed) && is_due(self.settings.error_period),
        }
    }

    pub fn start(&self) -> Watch {
        Watch { energy: self.energy.as_ref().and_then(Counters::read), time: (self.clock)() }
    }

    pub fn stop(&self, watch: Watch, points: usize, version: usize) {
        let elapsed = (self.clock)().saturating_sub(watch.time);
        with_default_fp(|| {
            let joules = self
                .energy
                .as_ref()
                .zip(watch.energy)
                .and_then(|(it, before)| it.joules_since(&before));
            self.report(points, version, TIME, elapsed.as_secs_f64() / points as f64);
            if let Some(joules) = joules {
                self.report(points, version, ENERGY, joules / points as f64);
            }
        });
    }

    /// Notes a measurement, which is not NaN, of a version on batches like this one.
    pub fn report(&self, points: usize, version: usize, metric: &str, value: f64) {
        let window = self.settings.window;
        self.update(|state| match metric {
            // It does not depend on the size of a batch.
            ERROR => state.figures.iter_mut().for_each(|it| it.note_error(version, value, window)),
            _ => state.figures[self.class(points)].note(version, metric, value, window),
        });
    }

    pub fn figure(&self, points: usize, version: usize, metric: &str) -> Option<f64> {
        self.state().figures[self.class(points)].get(version, metric)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state();
        with_default_fp(|| {
            change(&mut state);
            for (class, figures) in self.classes.iter().zip(&state.figures) {
                let best =
                    state.goal.best(figures.len(), |version, metric| figures.get(version, metric));
                class.choice.store(best, Relaxed);
            }
        });
    }
}
