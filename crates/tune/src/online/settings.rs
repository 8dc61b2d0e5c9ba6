//! What is measured at run time, and how often.

use std::path::PathBuf;
use std::str::FromStr;

const MAX_WINDOW: usize = 4096;

/// Written as options are: `sizes=64:4096,period=8`.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Ascending. Each starts a class of batch sizes.
    pub sizes: Vec<usize>,
    /// One call in so many is timed, or none for zero.
    pub period: u64,
    pub error_period: u64,
    /// How many measurements make a figure.
    pub window: usize,
    /// The folder of Linux's powercap.
    pub energy: Option<PathBuf>,
}

impl FromStr for Settings {
    type Err = String;

    fn from_str(text: &str) -> crate::Result<Settings> {
        let mut settings =
            Settings { sizes: Vec::new(), period: 64, error_period: 4096, window: 5, energy: None };
        for setting in text.split(',').map(str::trim).filter(|setting| !setting.is_empty()) {
            settings.set(setting).ok_or_else(|| {
                format!(
                    "an autotuner's settings are written as in \
                     `sizes=64:4096,period=64,error_period=4096,window=5,energy=/sys/class/powercap`, not `{}`",
                    setting.escape_debug()
                )
            })?;
        }
        settings.sizes.sort_unstable();
        Ok(settings)
    }
}

impl Settings {
    fn set(&mut self, setting: &str) -> Option<()> {
        let (name, value) = setting.split_once('=')?;
        match (name.trim(), value.trim()) {
            ("sizes", list) => {
                self.sizes = list.split(':').map(|it| it.parse().ok()).collect::<Option<_>>()?
            }
            ("period", count) => self.period = count.parse().ok()?,
            ("error_period", count) => self.error_period = count.parse().ok()?,
            ("window", count) => {
                self.window = count.parse().ok().filter(|it| (1..=MAX_WINDOW).contains(it))?
            }
            ("energy", folder) => self.energy = Some(folder.into()),
            _ => return None,
        }
        Some(())
    }
}
