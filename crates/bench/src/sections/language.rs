//! Loops, arrays and grids beside the best ahead-of-time compiler, and floats beside doubles.

use super::Section;
use crate::bench::{Bench, options};
use crate::peers::{BEST, REFERENCE, Recipe, Shared};
use crate::points::{Columns, Order};
use crate::report::Target::{Every, GeometricMean, Row};
use crate::report::{Score, Table};
use crate::trial::{Contender, Promise, Trial, eval};
use anyhow::{Result, ensure};
use oribi::{Isa, Kernel, Math, Precision};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use std::ffi::c_void;
use std::sync::Arc;

pub const SECTION: Section = Section {
    name: "language",
    title: "tables, host arrays, diverging loops and grids, beside gcc and clang at their best",
    suits_any_folder: false,
    run,
};

pub const FLOATS: Section = Section {
    name: "f32",
    title: "`precision=f32` beside `f64`",
    suits_any_folder: false,
    run: floats,
};

const LAYERS: usize = 200;
const SOURCES: usize = 50;
const GRID_STEP: f64 = 100.0;

/// What the host owns, and lends to both Oribi and C.
enum Data {
    None,
    Sources(Arc<[f64]>),
    /// The nodes along each axis, and three floats for each node.
    Grid(usize, Arc<[f32]>),
}

struct Scenario {
    text: String,
    /// Defines `point`, of the data, its count, the inputs and an array for the results.
    c: String,
    ranges: Vec<[f64; 2]>,
    outputs: usize,
    data: Data,
}

fn run(bench: &Bench) -> Result<()> {
    let points = bench.points();
    let caption =
        format!("Nanoseconds per point, on {points} points. The ratio is that of `strict` mode.");
    let headings = ["Oribi strict", "Oribi fast", "gcc", "clang", "speed over best"];
    let mut table = Table::new(caption, &headings, Score::Speed);
    let nodes = if bench.settings.smoke { 24 } else { 256 };
    let rows: [(&str, &dyn Fn() -> Scenario, Order); 5] = [
        ("profile", &profile, Order::Random),
        ("gaussians", &gaussians, Order::Random),
        ("newton", &newton, Order::Random),
        ("trilinear, random", &|| trilinear(nodes), Order::Random),
        ("trilinear, ordered", &|| trilinear(nodes), Order::Spatial),
    ];
    for (name, scenario, order) in rows.into_iter().filter(|(name, ..)| bench.wants(name)) {
        let scenario = scenario();
        scenario.race(bench, name, Columns::points(&scenario.ranges, points, order), &mut table)?;
    }
    table.print(bench, &[GeometricMean(1.5), Every(0.9)]);

    let name = "trilinear, dense";
    if bench.wants(name) {
        let caption = "The same on ordered points that crowd into 32³ cells, which the processor's caches hold.";
        let mut table = Table::new(caption, &headings, Score::Speed);
        let corner = Columns::points(&[[0.0, 32.0 * GRID_STEP]; 3], points, Order::Spatial);
        trilinear(nodes).race(bench, name, corner, &mut table)?;
        table.print(bench, &[Every(0.9)]);
    }
    Ok(())
}

fn profile() -> Scenario {
    let mut random = SmallRng::seed_from_u64(2);
    let mut rising = |mut value: f64, step: f64| {
        let next = |_| {
            value += (step * random.random_range(0.1..1.9)).round();
            format!("{value:?}")
        };
        (0..=LAYERS).map(next).collect::<Vec<_>>().join(", ")
    };
    let (depths, speeds) = (rising(0.0, 200.0), rising(1500.0, 15.0));
    let tables = |ty| format!("{ty} depths[] = {{{depths}}};\n{ty} speeds[] = {{{speeds}}};\n");
    Scenario {
        text: tables("const") + "profile(depth) { return interp(depth, depths, speeds); }",
        c: tables("static const double") + include_str!("../../language/profile.c"),
        ranges: vec![[0.0, 40e3]],
        outputs: 1,
        data: Data::None,
    }
}

fn gaussians() -> Scenario {
    let mut random = SmallRng::seed_from_u64(3);
    let ranges = [0.0..10.0, 0.0..10.0, 0.0..10.0, 0.5..2.0, 0.05..1.0];
    let values = (0..5 * SOURCES).map(|i| random.random_range(ranges[i / SOURCES].clone()));
    Scenario {
        text: include_str!("../../language/gaussians.oribi").into(),
        c: include_str!("../../language/gaussians.c").into(),
        ranges: vec![[0.0, 10.0]; 3],
        outputs: 1,
        data: Data::Sources(values.collect()),
    }
}

fn newton() -> Scenario {
    Scenario {
        text: include_str!("../../language/newton.oribi").into(),
        c: include_str!("../../language/newton.c").into(),
        ranges: vec![[0.1, 2.0], [0.1, 10.0]],
        outputs: 1,
        data: Data::None,
    }
}

fn trilinear(nodes: usize) -> Scenario {
    let mut random = SmallRng::seed_from_u64(4);
    let values = (0..3 * nodes.pow(3)).map(|_| random.random_range(1.0..2.0));
    let sizes = format!("#define NODES {nodes}\n#define STEP {GRID_STEP:?}\n");
    Scenario {
        text: include_str!("../../language/trilinear.oribi").into(),
        c: sizes + include_str!("../../language/trilinear.c"),
        ranges: vec![[0.0, GRID_STEP * (nodes - 1) as f64]; 3],
        outputs: 3,
        data: Data::Grid(nodes, values.collect()),
    }
}

impl Scenario {
    fn race(&self, bench: &Bench, name: &str, points: Columns, table: &mut Table) -> Result<()> {
        let build = |recipe: &Recipe| bench.workshop.build(recipe, &self.c_unit());
        let (reference, gcc, clang) = (build(&REFERENCE)?, build(&BEST[0])?, build(&BEST[1])?);
        let (strict, fast) = (self.compile(Math::Strict)?, self.compile(Math::Fast)?);
        let mut expected = Columns::zeros(self.outputs, points.len());
        self.call(&reference, &points, &mut expected)?;
        let contenders = [
            Contender::batch("Oribi in `strict` mode", Promise::Everywhere, &strict),
            Contender::batch("Oribi in `fast` mode", Promise::Everywhere, &fast),
            Contender::new("gcc", Promise::Finite, |points, results| {
                self.call(&gcc, points, results)
            }),
            Contender::new("clang", Promise::Finite, |points, results| {
                self.call(&clang, points, results)
            }),
        ];
        let times = Trial::new(bench, name, points, expected).race(&contenders, bench.budget(2))?;
        table.row(name, &times, times[2].min(times[3]) / times[0]);
        Ok(())
    }

    fn compile(&self, math: Math) -> Result<Kernel> {
        let mut kernel = Kernel::compile(&self.text, None, &options(Isa::Native, math))?;
        let names: Vec<String> = kernel.declarations().map(|each| each.name().into()).collect();
        for (number, name) in names.iter().enumerate() {
            kernel = match &self.data {
                Data::None => kernel,
                Data::Sources(all) => kernel.with_array(
                    name,
                    all[number * SOURCES..][..SOURCES].to_vec(),
                    &[SOURCES],
                )?,
                Data::Grid(nodes, values) => {
                    let axis: &[f64] =
                        &(0..*nodes).map(|i| GRID_STEP * i as f64).collect::<Vec<_>>();
                    let strides = [1, *nodes, nodes * nodes].map(|stride| 12 * stride as isize);
                    let first = values[number..].as_ptr();
                    // SAFETY: each node has three floats, which the owner keeps as they are.
                    unsafe {
                        kernel.with_grid_raw(
                            name,
                            &[axis; 3],
                            first,
                            Some(&strides),
                            values.clone(),
                        )
                    }?
                }
            };
        }
        ensure!(kernel.fallback().is_none(), "`{}` would be interpreted", kernel.name());
        Ok(kernel)
    }

    /// Compilers heed `restrict` best on parameters, hence the function `loop`.
    fn c_unit(&self) -> String {
        let each = |count: usize, pattern: &str| -> String {
            (0..count).map(|i| pattern.replace('#', &i.to_string())).collect()
        };
        let both = |input, output| each(self.ranges.len(), input) + &each(self.outputs, output);
        let params = both(", const double *restrict x#", ", double *restrict y#");
        let (args, stores) = (both(", x#[i]", ""), both("", " y#[i] = result[#];"));
        let (point, arrays, outputs) = (&self.c, both(", in[#]", ", out[#]"), self.outputs);
        format!(
            "#include <math.h>
#include <stddef.h>
{point}
__attribute__((flatten, noinline)) static void loop(size_t n, const void *restrict data, size_t count{params})
{{
    for (size_t i = 0; i < n; i++) {{
        double result[{outputs}];
        point(data, count{args}, result);
       {stores}
    }}
}}

void batch(size_t n, const void *data, size_t count, const double *const *in, double *const *out)
{{
    loop(n, data, count{arrays});
}}
"
        )
    }

    fn call(&self, library: &Shared, points: &Columns, results: &mut Columns) -> Result<()> {
        type Batch =
            unsafe extern "C" fn(usize, *const c_void, usize, *const *const f64, *const *mut f64);
        let (data, count) = match &self.data {
            Data::None => (std::ptr::null(), 0),
            Data::Sources(values) => (values.as_ptr().cast(), SOURCES),
            Data::Grid(nodes, values) => (values.as_ptr().cast(), *nodes),
        };
        let (inputs, outputs) = (points.pointers(), results.pointers_mut());
        // SAFETY: `c_unit` gives it this type, and all columns of a trial have one length.
        unsafe {
            library.get::<Batch>("batch")?(
                points.len(),
                data,
                count,
                inputs.as_ptr(),
                outputs.as_ptr(),
            )
        };
        Ok(())
    }
}

fn floats(bench: &Bench) -> Result<()> {
    /// Of an error, relative to the value plus its column's mean magnitude.
    const TOLERANCE: f64 = 1e-4;
    let (cases, points) = (bench.cases_or_just("waves")?, bench.points());
    let caption = format!(
        "Nanoseconds per point, on {points} points in arrays of doubles, in `strict` mode."
    );
    let mut table = Table::new(caption, &["f64", "f32", "speed over f64"], Score::Speed);
    for case in &cases {
        let options = options(Isa::Native, Math::Strict);
        let (doubles, floats) =
            (case.compile(&options)?, case.compile(&options.precision(Precision::F32))?);
        let trial = Trial::of_case(bench, case, points, Order::Random)?;
        let (mut exact, mut rough) = (trial.blank_results(), trial.blank_results());
        eval(&doubles, &trial.points, &mut exact)?;
        eval(&floats, &trial.points, &mut rough)?;
        let check = |(exact, rough): (&[f64], &[f64])| {
            let scale = exact.iter().map(|value| value.abs()).sum::<f64>() / points as f64;
            let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= TOLERANCE * (a.abs() + scale);
            ensure!(exact.iter().zip(rough).all(is_near), "a result is too far from that of `f64`");
            Ok(())
        };
        bench.check("f32", &case.name, exact.iter().zip(rough.iter()).try_for_each(check));
        let contenders = [
            Contender::batch("f64", Promise::Everywhere, &doubles),
            Contender::batch("f32", Promise::Unrelated, &floats),
        ];
        let times = trial.race(&contenders, bench.budget(cases.len()))?;
        table.row(&case.name, &times, times[0] / times[1]);
    }
    table.print(bench, &[Row("waves", 1.7)]);
    Ok(())
}
