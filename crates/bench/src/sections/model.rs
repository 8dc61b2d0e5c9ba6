//! An easi model: its speed beside Lua, and the time to load it.

use super::Section;
use crate::bench::{Bench, options};
use crate::peers::Lua;
use crate::points::{Columns, Order};
use crate::report::{Score, Table, Target};
use crate::timing::Samples;
use crate::trial::{Contender, Promise, Trial};
use anyhow::Result;
use oribi::{Isa, Kernel, Math};

pub const SECTION: Section =
    Section { name: "model", title: "an easi model, beside Lua 5.4", suits_any_folder: false, run };

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/easi");
const RANGES: [[f64; 2]; 3] = [[-20e3, 20e3], [0.0, 0.0], [-20e3, 0.0]];

fn run(bench: &Bench) -> Result<()> {
    speed(bench)?;
    loading(bench)
}

fn speed(bench: &Bench) -> Result<()> {
    let (lua, len) = (Lua::new(&bench.workshop)?, bench.points());
    let caption =
        format!("Nanoseconds per point for one output of fault.yaml, on {len} random points.");
    let mut table = Table::new(caption, &["Oribi", "Lua 5.4", "speed over Lua"], Score::Speed);
    for output in ["rs_a", "s_xy"] {
        let options = options(Isa::Native, Math::Strict).inputs(["x", "y", "z"]).outputs([output]);
        let kernel = Kernel::load(format!("{FOLDER}/fault.yaml"), None, &options)?;
        let chunk = format!("{}return outputs.{output}", include_str!("../../models/fault.lua"));
        let script = lua.load(&chunk)?;

        let (points, mut expected) =
            (Columns::points(&RANGES, len, Order::Random), Columns::zeros(1, len));
        script.run(&points, &mut expected)?;
        let contenders = [
            Contender::batch("Oribi", Promise::Everywhere, &kernel),
            Contender::new("Lua", Promise::Everywhere, |points, results| {
                script.run(points, results)
            }),
        ];
        let times =
            Trial::new(bench, output, points, expected).race(&contenders, bench.budget(2))?;
        table.row(output, &times, times[1] / times[0]);
    }
    table.print(bench, &[]);
    Ok(())
}

fn loading(bench: &Bench) -> Result<()> {
    let caption = "Milliseconds from the file to the first result of all outputs.";
    let mut table = Table::new(caption, &["time"], Score::Excess);
    for name in ["fault.yaml", "material.yaml"] {
        let first_result = || -> Result<Kernel> {
            let kernel = Kernel::load(
                format!("{FOLDER}/{name}"),
                None,
                &options(Isa::Native, Math::Strict),
            )?;
            kernel.eval_point(&[0.0; 4], &mut vec![0.0; kernel.outputs().len()])?;
            Ok(kernel)
        };
        let samples =
            Samples::collect(bench.budget(2), |samples| samples.time(0, first_result).map(drop))?;
        table.row(name, &[], 1e3 * samples.median(0));
    }
    table.print(bench, &[Target::Every(5.0)]);
    Ok(())
}
