//! A progress bar on standard error, if that is a terminal and the run turns out to be long.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_millis(500);

/// The bar is wiped when this is dropped, so that an error starts on a clean line.
pub struct Progress {
    bar: ProgressBar,
    is_due: bool,
}

impl Progress {
    /// `is_welcome` is false where the results go to the terminal as well.
    pub fn new(points: Option<u64>, is_welcome: bool) -> Progress {
        let template = match points {
            Some(_) => "{wide_bar} {percent:>3}% of {human_len} points, {eta} left",
            None => "{human_pos} points in {elapsed}",
        };
        let style = ProgressStyle::with_template(template).expect("the template is well formed");
        let bar = ProgressBar::with_draw_target(points, ProgressDrawTarget::hidden());
        Progress {
            bar: bar.with_style(style).with_finish(ProgressFinish::AndClear),
            is_due: is_welcome,
        }
    }

    /// For work that is told by the share that is done.
    #[cfg(feature = "tune")]
    pub fn of_time() -> Progress {
        let progress = Progress::new(Some(1000), true);
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%");
        progress.bar.set_style(style.expect("the template is well formed"));
        progress
    }

    #[cfg(feature = "tune")]
    pub fn reach(&mut self, share: f64) {
        self.advance(((1000.0 * share) as u64).saturating_sub(self.bar.position()) as usize);
    }

    pub fn advance(&mut self, points: usize) {
        if self.is_due && self.bar.elapsed() > PATIENCE {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.is_due = false;
        }
        self.bar.inc(points as u64);
    }
}
