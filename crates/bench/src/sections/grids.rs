//! Large grids in files: the memory of a small query, and what each of many ranks reads.

use super::Section;
use crate::bench::{Bench, options};
use crate::report::{Score, Table, Target};
use anyhow::{Context, Result, ensure};
use oribi::{Isa, Kernel, Math};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};
use tempfile::TempDir;

pub const SECTION: Section = Section {
    name: "grids",
    title: "queries over parts of large NetCDF files, which the system has cached",
    suits_any_folder: false,
    run,
};

/// Peak memory needs a fresh process. This variable tells it its query, as JSON.
const QUERY: &str = "ORIBI_BENCH_GRID_QUERY";
const MEGABYTE: f64 = 1e6;

/// The range of each axis, in nodes.
type Region = [[f64; 2]; 3];

fn run(bench: &Bench) -> Result<()> {
    if let Ok(text) = env::var(QUERY) {
        let (source, region, points, is_ordered): (PathBuf, _, _, _) = serde_json::from_str(&text)?;
        let figures = query(&source, region, points, is_ordered)?;
        println!("{}", serde_json::to_string(&(figures, peak_megabytes()?))?);
        return Ok(());
    }
    // Not in the system's folder for temporary files, which may lie in memory.
    let folder = TempDir::new_in(env::current_exe()?.parent().context("no folder")?)?;
    one_percent(bench, folder.path())?;
    ranks(bench, folder.path())
}

fn one_percent(bench: &Bench, folder: &Path) -> Result<()> {
    let (shape, points) =
        if bench.settings.smoke { ([64, 64, 32], 1000) } else { ([1024, 1024, 512], 4_000_000) };
    let (source, size) = write(folder, shape, 1, "plain")?;
    let caption =
        format!("A process that queries {points} points in 1% of a plain file of {size:.0} MB.");
    let mut table = Table::new(caption, &["MB read", "reads", "seconds", "peak MB"], Score::Excess);
    let side = 0.01f64.cbrt();
    for (name, shares) in [
        ("cube", [side; 3]),
        ("slab across z", [1.0, 1.0, 0.01]),
        ("slab across x", [0.01, 1.0, 1.0]),
    ] {
        let region: Region = std::array::from_fn(|d| {
            let (length, start) = ((shape[d] - 1) as f64, 0.37 * (1.0 - shares[d]));
            [start * length, (start + shares[d]) * length]
        });
        for (order, is_ordered) in [("ordered", true), ("random", false)] {
            let query = serde_json::to_string(&(&source, region, points, is_ordered))?;
            let child =
                Command::new(env::current_exe()?).arg(SECTION.name).env(QUERY, query).output()?;
            ensure!(child.status.success(), "{}", String::from_utf8_lossy(&child.stderr));
            let printed = String::from_utf8(child.stdout)?;
            let (figures, peak): ([f64; 3], f64) =
                serde_json::from_str(printed.lines().last().unwrap_or(""))?;
            table.row(&format!("{name}, {order}"), &figures, peak);
        }
    }
    table.print(bench, &[Target::Every(150.0)]);
    Ok(())
}

fn ranks(bench: &Bench, folder: &Path) -> Result<()> {
    const PER_AXIS: usize = 4;
    const RANKS: usize = PER_AXIS.pow(3);
    let (nodes, points) = if bench.settings.smoke { (16, 10) } else { (256, 100_000) };
    let caption = format!(
        "Each of {RANKS} ranks opens a grid of {nodes}³ nodes with three fields, and queries {points} random points in its own cube."
    );
    let headings = ["file MB", "mean MB", "most MB", "mean reads", "most reads", "mean seconds"];
    let mut table = Table::new(caption, &headings, Score::Excess);
    for storage in ["plain", "compressed"] {
        let (source, size) = write(folder, [nodes; 3], 3, storage)?;
        let rank = |rank: usize| {
            let edge = |cube: usize| ((nodes - 1) * cube) as f64 / PER_AXIS as f64;
            let cube = [1, PER_AXIS, PER_AXIS * PER_AXIS].map(|stride| rank / stride % PER_AXIS);
            query(&source, cube.map(|cube| [edge(cube), edge(cube + 1)]), points, false)
        };
        let ranks = (0..RANKS).map(rank).collect::<Result<Vec<_>>>()?;
        let column = |column: usize| ranks.iter().map(move |figures| figures[column]);
        let mean = |figure| column(figure).sum::<f64>() / RANKS as f64;
        let most = |figure| column(figure).fold(0.0, f64::max);
        table.row(storage, &[size, mean(0), most(0), mean(1), most(1)], mean(2));
    }
    table.print(bench, &[]);
    Ok(())
}

/// Gives a source that reads the new file, and the file's size in megabytes.
fn write(folder: &Path, shape: [usize; 3], fields: usize, storage: &str) -> Result<(PathBuf, f64)> {
    let (grid, source) = (folder.join("grid.nc"), folder.join("grid.oribi"));
    let mut python = Command::new("/usr/bin/python3");
    python.args(["-c", include_str!("../../language/grids.py")]).arg(&grid);
    python.args(shape.iter().chain([&fields]).map(usize::to_string)).arg(storage);
    let has_run = python.status().is_ok_and(|status| status.success());
    ensure!(has_run, "cannot write {}, which on Debian needs python3-netcdf4", grid.display());

    let declare =
        |k| format!("grid f{k}(x, y, z) {{ file = \"grid.nc\"; variable = \"data\"; }}\n");
    let mean = (0..fields).map(|k| format!("f{k}(x, y, z) - {k}")).collect::<Vec<_>>().join(" + ");
    let function =
        format!("noise(x, y, z) {{ return ({mean}) / {fields} - (x + 2 * y + 3 * z); }}");
    fs::write(&source, (0..fields).map(declare).collect::<String>() + &function)?;
    Ok((source, fs::metadata(grid)?.len() as f64 / MEGABYTE))
}

/// Gives the megabytes read, the reads, and the seconds from opening the file to the last result.
fn query(source: &Path, region: Region, points: usize, is_ordered: bool) -> Result<[f64; 3]> {
    const BATCH: usize = 10_000;
    let (start, mut random) = (Instant::now(), SmallRng::seed_from_u64(5));
    let kernel = Kernel::load(source, None, &options(Isa::Native, Math::Strict))?;
    // Ordered points are a lattice with about the same step along every axis, x first.
    let lengths = region.map(|[low, high]| high - low);
    let step = (lengths.iter().product::<f64>() / points as f64).cbrt();
    let counts = lengths.map(|length| (length / step).round().max(1.0) as usize);
    let points = if is_ordered { counts.iter().product() } else { points };
    for first in (0..points).step_by(BATCH) {
        let batch = first..points.min(first + BATCH);
        let [x, y, z] = [0, 1, 2].map(|d| {
            let stride: usize = counts[..d].iter().product();
            let share = |point: usize| match is_ordered {
                true => ((point / stride % counts[d]) as f64 + 0.5) / counts[d] as f64,
                false => random.random(),
            };
            batch
                .clone()
                .map(share)
                .map(|share| region[d][0] + share * lengths[d])
                .collect::<Vec<_>>()
        });
        let mut noise = vec![0.0; batch.len()];
        kernel.eval(&[&x, &y, &z], &mut [&mut noise])?;
        ensure!(
            noise.iter().all(|noise| (-0.01..0.51).contains(noise)),
            "a value is not the file's"
        );
    }
    let traffic = kernel.grid_traffic();
    Ok([traffic.bytes as f64 / MEGABYTE, traffic.reads as f64, start.elapsed().as_secs_f64()])
}

fn peak_megabytes() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(peak.context("the system tells no peak of memory")?.trim().parse::<f64>()? * 1024.0
        / MEGABYTE)
}
