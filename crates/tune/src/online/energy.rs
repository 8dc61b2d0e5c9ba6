//! The energy counters of Linux's powercap.

use crate::Result;
use std::fs;
use std::path::{Path, PathBuf};

/// For each processor package, its counter of microjoules and the value at which that wraps.
pub struct Counters(Vec<(PathBuf, u64)>);

impl Counters {
    pub fn open(folder: &Path) -> Result<Counters> {
        let zones = fs::read_dir(folder)
            .map_err(|cause| format!("cannot read {}: {cause}", folder.display()))?;
        // Other zones are parts of a package, contain it, or show it again through `intel-rapl-mmio`.
        let is_package = |zone: &fs::DirEntry| {
            zone.file_name().to_string_lossy().starts_with("intel-rapl:")
                && fs::read_to_string(zone.path().join("name"))
                    .is_ok_and(|it| it.starts_with("package"))
        };
        let counter = |zone: fs::DirEntry| {
            let path = zone.path().join("energy_uj");
            number(&path)?;
            Ok((path, number(&zone.path().join("max_energy_range_uj"))?))
        };
        let counters: Vec<_> =
            zones.flatten().filter(is_package).map(counter).collect::<Result<_>>()?;
        if counters.is_empty() {
            return Err(format!(
                "{} has no energy counter of a processor package",
                folder.display()
            ));
        }
        Ok(Counters(counters))
    }

    pub fn read(&self) -> Option<Vec<u64>> {
        self.0.iter().map(|(path, _)| number(path).ok()).collect()
    }

    pub fn joules_since(&self, before: &[u64]) -> Option<f64> {
        let used = |((now, &before), (_, range)): ((u64, &u64), &(PathBuf, u64))| {
            now.checked_sub(before).unwrap_or(range.saturating_sub(before).saturating_add(now))
                as f64
        };
        Some(1e-6 * self.read()?.into_iter().zip(before).zip(&self.0).map(used).sum::<f64>())
    }
}

fn number(path: &Path) -> Result<u64> {
    let text = fs::read_to_string(path)
        .map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    text.trim().parse().map_err(|_| format!("{} holds no count", path.display()))
}
