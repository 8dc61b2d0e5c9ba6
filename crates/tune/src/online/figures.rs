//! What is believed of each version, and how measurements correct it.

use crate::goal::{ERROR, TIME};
use std::collections::{BTreeMap, VecDeque};

#[derive(Clone, Default)]
pub struct Figures {
    versions: Vec<Version>,
    /// By metric.
    windows: BTreeMap<String, Window>,
}

#[derive(Clone)]
struct Version {
    by_metric: BTreeMap<String, f64>,
    recent_errors: VecDeque<f64>,
}

#[derive(Clone, Default)]
struct Window {
    version: usize,
    values: Vec<f64>,
    /// Whether the window before was of this version too.
    follows_itself: bool,
}

impl Figures {
    pub fn add(&mut self, stored: &[(&str, f64)]) {
        let by_metric = stored.iter().map(|&(metric, value)| (metric.to_owned(), value)).collect();
        self.versions.push(Version { by_metric, recent_errors: VecDeque::new() });
    }

    pub fn len(&self) -> usize {
        self.versions.len()
    }

    /// A stored error comes from far more points than a sampled one, so samples can only raise it.
    pub fn get(&self, version: usize, metric: &str) -> Option<f64> {
        let version = self.versions.get(version)?;
        let sampled = version.recent_errors.iter().filter(|_| metric == ERROR);
        version.by_metric.get(metric).into_iter().chain(sampled).copied().reduce(f64::max)
    }

    pub fn note_error(&mut self, version: usize, error: f64, window: usize) {
        let recent = &mut self.versions[version].recent_errors;
        recent.push_front(error);
        recent.truncate(window);
    }

    /// A version's first window corrects its own figure. A change after that comes from the load on
    /// the machine, and so scales the figures of all versions.
    pub fn note(&mut self, version: usize, metric: &str, value: f64, size: usize) {
        let window = self.windows.entry(metric.to_owned()).or_default();
        if window.version != version {
            *window = Window { version, ..Window::default() };
        }
        window.values.push(value);
        if window.values.len() < size {
            return;
        }
        let mut values = std::mem::take(&mut window.values);
        values.sort_by(f64::total_cmp);
        // A time is now and then far too long. Other values may come in lumps, as energy does.
        let seen = match metric {
            TIME => values[(size - 1) / 2],
            _ => values.iter().sum::<f64>() / size as f64,
        };
        let follows_itself = std::mem::replace(&mut window.follows_itself, true);
        let scale = self.get(version, metric).map(|believed| seen / believed);
        if let Some(scale) =
            scale.filter(|scale| follows_itself && scale.is_normal() && *scale > 0.0)
        {
            let figures = self.versions.iter_mut().filter_map(|it| it.by_metric.get_mut(metric));
            figures.for_each(|figure| *figure *= scale);
        }
        self.versions[version].by_metric.insert(metric.to_owned(), seen);
    }
}
