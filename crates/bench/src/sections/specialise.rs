//! Kernels that are specialised on the host's coefficients, beside the general kernel and beside C,
//! which gets the coefficients at run time too.

use super::Section;
use crate::bench::{Bench, options};
use crate::peers::{BEST, REFERENCE, Recipe};
use crate::points::{Columns, Order};
use crate::report::{Score, Table, Target};
use crate::timing::Samples;
use crate::trial::{Contender, Promise, Trial};
use anyhow::Result;
use oribi::{Isa, Kernel, Math};
use std::hint::black_box;

pub const SECTION: Section = Section {
    name: "specialise",
    title: "kernels specialised on the host's coefficients, in `fast` mode",
    suits_any_folder: false,
    run,
};

/// The points of a call. They stay in the cache, as the block of a mesh that a solver works on does.
const POINTS: usize = 4096;
/// By this many calls, a kernel has generated all its entries.
const WARMING_CALLS: usize = 16;
const DEGREE: usize = 32;
const SIDE: usize = 16;

struct Problem {
    name: &'static str,
    /// It has `param c[]`.
    source: String,
    /// The statements that set `y[i]` from the columns `x0`, `x1`... and the `m` coefficients `c`.
    c: String,
    coefficients: Vec<f64>,
    /// Where each input starts in one array of values.
    offsets: Vec<usize>,
}

/// The series of `log(1 + x) / x`, by Horner's rule.
fn polynomial() -> Problem {
    let term = |power: usize| (-1f64).powi(power as i32) / (power + 1) as f64;
    Problem {
        name: "polynomial",
        source: "param c[];
                 f(x) { y = 0; for (int k = 0; k < len(c); k++) y = y * x + c[k]; return y; }"
            .into(),
        c: "double s = 0; for (size_t k = 0; k < m; k++) s = s * x0[i] + c[k]; y[i] = s;".into(),
        coefficients: (0..=DEGREE).rev().map(term).collect(),
        offsets: vec![0],
    }
}

/// Any stencil of 3 × 3 × 3 points on a cube, given the 7 taps of the Laplacian. Each input is the
/// same field, shifted.
fn stencil() -> Problem {
    let steps = |k: usize| [k % 3, k / 3 % 3, k / 9];
    let tap = |k| match steps(k).iter().filter(|&&step| step != 1).count() {
        0 => -6.0 / 0.09,
        1 => 1.0 / 0.09,
        _ => 0.0,
    };
    let offset = |k| steps(k).iter().rev().fold(0, |offset, step| offset * SIDE + step);
    let list = |pattern: &str, between| {
        Vec::from_iter((0..27).map(|k| pattern.replace('#', &k.to_string()))).join(between)
    };
    Problem {
        name: "stencil",
        source: format!(
            "param c[27]; f({}) {{ return {}; }}",
            list("u#", ", "),
            list("c[#] * u#", " + ")
        ),
        c: format!("y[i] = {};", list("c[#] * x#[i]", " + ")),
        coefficients: (0..27).map(tap).collect(),
        offsets: (0..27).map(offset).collect(),
    }
}

impl Problem {
    fn bound(&self) -> Result<Kernel> {
        let kernel = Kernel::compile(&self.source, None, &options(Isa::Native, Math::Fast))?;
        Ok(kernel.with_array("c", self.coefficients.clone(), &[self.coefficients.len()])?)
    }

    fn oribi(&self, kernel: &Kernel, field: &Columns, results: &mut Columns) -> Result<()> {
        let field = field.iter().next().unwrap_or_default();
        let inputs: Vec<_> = self.offsets.iter().map(|&first| &field[first..][..POINTS]).collect();
        let mut outputs: Vec<_> = results.iter_mut().map(|column| &mut column[..POINTS]).collect();
        Ok(kernel.eval(&inputs, &mut outputs)?)
    }

    fn peer<'a>(
        &'a self,
        bench: &Bench,
        recipe: &Recipe,
    ) -> Result<impl Fn(&Columns, &mut Columns) -> Result<()> + use<'a>> {
        let column = |(k, first)| format!("const double *x{k} = field + {first};\n");
        let columns: String = self.offsets.iter().enumerate().map(column).collect();
        let text = format!(
            "#include <stddef.h>
             void run(size_t n, const double *restrict field, double *restrict y,
                      const double *restrict c, size_t m) {{
                 {columns} for (size_t i = 0; i < n; i++) {{ {} }}
             }}",
            self.c
        );
        let library = bench.workshop.build(recipe, &text)?;
        type Run = unsafe extern "C" fn(usize, *const f64, *mut f64, *const f64, usize);
        // SAFETY: that is its type, and the closure owns the library.
        let run: Run = unsafe { library.get("run") }?;
        Ok(move |field: &Columns, results: &mut Columns| {
            let (_owned, c) = (&library, &self.coefficients);
            // SAFETY: the columns have room for the points at every offset.
            unsafe {
                run(POINTS, field.pointers()[0], results.pointers_mut()[0], c.as_ptr(), c.len())
            };
            Ok(())
        })
    }
}

fn run(bench: &Bench) -> Result<()> {
    let caption = format!("Nanoseconds per point, in calls of {POINTS} points.");
    let headings = ["specialised", "general", "speed over general"];
    let mut gain = Table::new(caption, &headings, Score::Speed);
    let headings = ["specialised", "gcc", "clang", "speed over best"];
    let mut lead = Table::new("The same, beside C.", &headings, Score::Speed);
    let caption =
        "Microseconds to specialise and generate all code, and the calls that repay them.";
    let mut cost = Table::new(caption, &["generation", "saved by a call", "calls"], Score::Excess);

    for problem in [polynomial(), stencil()].iter().filter(|problem| bench.wants(problem.name)) {
        let length = POINTS + problem.offsets.last().unwrap_or(&0);
        let field = Columns::points(&[[-0.5, 0.5]], length, Order::Random);
        let mut expected = Columns::zeros(1, POINTS);
        problem.peer(bench, &REFERENCE)?(&field, &mut expected)?;

        let general = problem.bound()?;
        let specialised = general.specialise()?;
        let ours = |name, kernel| {
            let field = &field;
            Contender::new(name, Promise::Everywhere, move |_, results| {
                problem.oribi(kernel, field, results)
            })
        };
        let theirs = |name, recipe| -> Result<Contender> {
            let (run, field) = (problem.peer(bench, recipe)?, &field);
            Ok(Contender::new(name, Promise::Finite, move |_, results| run(field, results)))
        };
        let contenders = [
            ours("the specialised kernel", &specialised),
            ours("the general kernel", &general),
            theirs("gcc", &BEST[0])?,
            theirs("clang", &BEST[1])?,
        ];
        let points = Columns::points(&[[-0.5, 0.5]], POINTS, Order::Random);
        let trial = Trial::new(bench, problem.name, points, expected);
        let times = trial.race(&contenders, bench.budget(4))?;
        gain.row(problem.name, &times[..2], times[1] / times[0]);
        lead.row(problem.name, &[times[0], times[2], times[3]], times[2].min(times[3]) / times[0]);

        let mut results = trial.blank_results();
        let samples = Samples::collect(bench.budget(4), |samples| {
            let mut warm_up = || {
                let kernel = general.specialise()?;
                (0..WARMING_CALLS)
                    .try_for_each(|_| problem.oribi(&kernel, &field, &mut results))?;
                Ok(kernel)
            };
            samples.time(0, &mut warm_up).map(drop)
        })?;
        let micros_per_call = |time: f64| time * POINTS as f64 / 1e3;
        let generation =
            1e6 * samples.minimum(0) - WARMING_CALLS as f64 * micros_per_call(times[0]);
        let saved = micros_per_call(times[1] - times[0]);
        cost.row(problem.name, &[generation, saved], (generation / saved).ceil());
    }
    gain.print(bench, &[Target::Every(2.0)]);
    lead.print(bench, &[Target::Every(1.0)]);
    cost.print(bench, &[]);
    rebinding(bench)
}

/// The alternative to specialising: another value, and no new code.
fn rebinding(bench: &Bench) -> Result<()> {
    const TIMES: u32 = 1000;
    let text = "param t = 0, speed = 3, c[] = {1}; f(x) { return c[0] * x - speed * t; }";
    let kernel = Kernel::compile(text, None, &options(Isa::Native, Math::Strict))?;
    let samples = Samples::collect(bench.budget(8), |samples| {
        let bind = |t: u32| kernel.with_param("t", t.into()).map(|bound| drop(black_box(bound)));
        Ok(samples.time(0, || (0..TIMES).try_for_each(bind))?)
    })?;
    let caption = "Nanoseconds to bind a `param` and to free the new kernel.";
    let mut table = Table::new(caption, &["time"], Score::Excess);
    table.row("rebinding", &[], 1e9 * samples.minimum(0) / f64::from(TIMES));
    table.print(bench, &[Target::Every(1000.0)]);
    Ok(())
}
