//! Matrix products beside libxsmm and a triple loop. docs/builder.md gives the method.

mod cycles;
mod operands;
mod race;

use super::Section;
use crate::bench::{Bench, options};
use crate::peers::{TripleLoop, Xsmm};
use crate::report::{Score, Table, Target};
use anyhow::Result;
use operands::{Aligned, Number, Operator};
use oribi::matmul::{Product, Side};
use oribi::{Isa, Math, Options};
use race::{generation, payback, race};
use std::cell::Cell;
use std::time::Duration;

pub const SECTION: Section = Section {
    name: "matmul",
    title: "matrix products, beside libxsmm and a triple loop",
    suits_any_folder: false,
    run,
};

const COLUMNS: usize = 48;
const PAYBACK: &str =
    "A product has paid back once it has saved its generation over the triple loop.";

struct Peers<'a> {
    bench: &'a Bench,
    options: Options,
    xsmm: Xsmm,
    plain: TripleLoop,
}

fn run(bench: &Bench) -> Result<()> {
    let mut operators = match &bench.settings.matrices {
        Some(folder) => Operator::load_folder(folder)?,
        None => vec![
            Operator::random(96, 64, 6),
            Operator::random(35, 35, 20),
            Operator::random(20, 60, 95),
        ],
    };
    operators.retain(|operator| bench.wants(&operator.name));
    let (xsmm, plain) = (Xsmm::new(&bench.workshop)?, TripleLoop::new(&bench.workshop)?);
    let peers = Peers { bench, options: options(Isa::Native, Math::Strict), xsmm, plain };

    let headings = ["libxsmm", "Oribi", "ratio"];
    let mut generating = Table::new("Microseconds to generate.", &headings, Score::Time);
    peers.fixed(&operators, &mut generating)?;
    peers.dense(&mut generating)?;
    generating.print(bench, &[Target::GeometricMean(1.5)]);
    peers.triple_loop()?;
    peers.templates(&operators)?;
    peers.identity()?;
    let nonzeros = |operator: &&Operator| operator.values.iter().filter(|&&x| x != 0.0).count();
    operators.iter().max_by_key(nonzeros).map_or(Ok(()), |largest| cycles::run(bench, largest))
}

fn repeat(calls: usize, mut call: impl FnMut() -> Result<(), oribi::Error>) -> Result<()> {
    Ok((0..calls).try_for_each(|_| call())?)
}

impl Peers<'_> {
    fn squares(&self) -> &[usize] {
        if self.bench.settings.smoke { &[16] } else { &[16, 32, 64, 128, 256] }
    }

    /// The seconds of one product by the triple loop. It runs apart, being slow.
    fn plain<T: Number>(&self, row: (&str, Duration), sizes: [usize; 3], a: &[T]) -> Result<f64> {
        let plain = self.plain.of()?;
        let run = |calls, a: &[T], b: &[T], c: &mut [T]| {
            (0..calls).for_each(|_| plain(sizes, a, b, c));
            Ok(())
        };
        Ok(race(self.bench, (row.0, row.1 / 4), sizes, a, [("the triple loop", &run)])?[0])
    }

    fn fixed(&self, operators: &[Operator], generating: &mut Table) -> Result<()> {
        let caption = format!("Nanoseconds for a fixed A and {COLUMNS} columns. {PAYBACK}");
        let headings =
            ["triple loop", "libxsmm", "Oribi", "calls to pay back", "speed over libxsmm"];
        let mut table = Table::new(caption, &headings, Score::Speed);
        for Operator { name, rows, columns, values } in operators {
            let (sizes, budget) = ([*rows, COLUMNS, *columns], self.bench.budget(operators.len()));
            let ours =
                || Product::new(*rows, COLUMNS, *columns).fixed(Side::A, values, &self.options);
            let (product, peer) = (ours()?, self.xsmm.fixed(sizes, values)?);
            let [theirs, own] = race(
                self.bench,
                (name, budget),
                sizes,
                values,
                [
                    ("libxsmm", &|calls, a, b, c| peer.run(calls, a, b, c)),
                    ("Oribi", &|calls, _, b, c| repeat(calls, || product.run(b, c))),
                ],
            )?;
            let made = generation(
                budget,
                [
                    &|samples, i| samples.time(i, || self.xsmm.fixed(sizes, values)).map(drop),
                    &|samples, i| Ok(samples.time(i, ours).map(drop)?),
                ],
            )?;
            let plain = self.plain((name, budget), sizes, values)?;
            let figures = [1e9 * plain, 1e9 * theirs, 1e9 * own, payback(made[1], own, plain)];
            table.row(name, &figures, theirs / own);
            generating.row(name, &made.map(|time| 1e6 * time), made[1] / made[0]);
        }
        table.print(self.bench, &[Target::GeometricMean(1.3), Target::Every(0.9)]);
        Ok(())
    }

    fn dense(&self, generating: &mut Table) -> Result<()> {
        const SHAPES: [[usize; 3]; 5] = [[8; 3], [16; 3], [56, 9, 56], [9, 56, 56], [64; 3]];
        let caption = "Nanoseconds for dense products of m×n×k. libxsmm's own m is our n.";
        let headings =
            ["triple loop", "libxsmm", "Oribi", "calls to pay back", "speed over libxsmm"];
        let mut table = Table::new(caption, &headings, Score::Speed);
        for sizes @ [m, n, k] in SHAPES {
            let (name, budget) = (format!("{m}×{n}×{k}"), self.bench.budget(SHAPES.len()));
            if !self.bench.wants(&name) {
                continue;
            }
            let ours = || Product::new(m, n, k).dense(&self.options);
            let (product, peer, a) = (ours()?, self.xsmm.dense(sizes)?, Aligned::random(m * k, 1));
            let [theirs, own] = race(
                self.bench,
                (&name, budget),
                sizes,
                &a,
                [
                    ("libxsmm", &|calls, a, b, c| peer.run(calls, a, b, c)),
                    ("Oribi", &|calls, a, b, c| repeat(calls, || product.run(a, b, c))),
                ],
            )?;
            let ldc = Cell::new(n);
            let made = generation(
                budget,
                [
                    &|samples, i| {
                        ldc.set(ldc.get() + 1);
                        samples.time(i, || self.xsmm.generate_dense(sizes, ldc.get()));
                        Ok(())
                    },
                    &|samples, i| Ok(samples.time(i, ours).map(drop)?),
                ],
            )?;
            let plain = self.plain((&name, budget), sizes, &a)?;
            let figures = [1e9 * plain, 1e9 * theirs, 1e9 * own, payback(made[1], own, plain)];
            table.row(&name, &figures, theirs / own);
            generating.row(&name, &made.map(|time| 1e6 * time), made[1] / made[0]);
        }
        table.print(self.bench, &[Target::Every(0.95)]);
        Ok(())
    }

    fn triple_loop(&self) -> Result<()> {
        let caption = "Microseconds for square dense products, beside the triple loop by gcc.";
        let headings = ["triple loop", "Oribi", "to generate", "calls to pay back", "speed"];
        let mut table = Table::new(caption, &headings, Score::Speed);
        self.squares_of::<f64>(&mut table)?;
        self.squares_of::<f32>(&mut table)?;
        self.squares_of::<i32>(&mut table)?;
        table.print(self.bench, &[Target::Every(3.0)]);
        Ok(())
    }

    fn squares_of<T: Number>(&self, table: &mut Table) -> Result<()> {
        for &n in self.squares() {
            let (name, budget) =
                (format!("{n}² {}", T::ELEM), self.bench.budget(3 * self.squares().len()));
            if !self.bench.wants(&name) {
                continue;
            }
            let ours = || Product::<T>::new(n, n, n).dense(&self.options);
            let (product, a) = (ours()?, Aligned::random(n * n, 1));
            let [own] = race(
                self.bench,
                (&name, budget),
                [n; 3],
                &a,
                [("Oribi", &|calls, a, b, c| repeat(calls, || product.run(a, b, c)))],
            )?;
            let [made] = generation(budget, [&|samples, i| Ok(samples.time(i, ours).map(drop)?)])?;
            let plain = self.plain((&name, budget), [n; 3], &a)?;
            table.row(
                &name,
                &[1e6 * plain, 1e6 * own, 1e6 * made, payback(made, own, plain)],
                plain / own,
            );
        }
        Ok(())
    }

    fn templates(&self, operators: &[Operator]) -> Result<()> {
        let caption =
            "Microseconds for the two phases of a template, beside generating from nothing.";
        let headings = [
            "run",
            "run of fixed",
            "calls to pay back",
            "prepare",
            "specialise",
            "from nothing",
            "ratio",
        ];
        let mut table = Table::new(caption, &headings, Score::Time);
        for Operator { name, rows, columns, values } in operators {
            let row = (name.as_str(), self.bench.budget(operators.len()));
            let Phases { runs: [listed, fixed], made, plain } =
                self.phases(row, [*rows, COLUMNS, *columns], values)?;
            let calls = payback(made[1], listed, plain);
            let figures =
                [1e6 * listed, 1e6 * fixed, calls, 1e6 * made[0], 1e6 * made[1], 1e6 * made[2]];
            table.row(name, &figures, made[1] / made[2]);
        }
        table.print(self.bench, &[Target::Every(0.333)]);
        Ok(())
    }

    fn identity(&self) -> Result<()> {
        let caption = "Microseconds where A is the identity, and a template is specialised for every product.";
        let headings =
            ["triple loop", "prepare", "specialise", "run", "calls to pay back", "speed"];
        let mut table = Table::new(caption, &headings, Score::Speed);
        for &n in self.squares() {
            let name = format!("identity {n}²");
            if !self.bench.wants(&name) {
                continue;
            }
            let identity: Vec<f64> = (0..n * n).map(|i| i.is_multiple_of(n + 1).into()).collect();
            let row = (name.as_str(), self.bench.budget(self.squares().len()));
            let Phases { runs: [listed, _], made, plain } = self.phases(row, [n; 3], &identity)?;
            let calls = payback(made[0], made[1] + listed, plain);
            let figures = [1e6 * plain, 1e6 * made[0], 1e6 * made[1], 1e6 * listed, calls];
            table.row(&name, &figures, plain / (made[1] + listed));
        }
        table.print(self.bench, &[]);
        Ok(())
    }

    fn phases(
        &self,
        row: (&str, Duration),
        sizes @ [m, n, k]: [usize; 3],
        a: &[f64],
    ) -> Result<Phases> {
        let prepare = || Product::new(m, n, k).template(Side::A, &self.options);
        let from_nothing = || Product::new(m, n, k).fixed(Side::A, a, &self.options);
        let (template, fixed) = (prepare()?, from_nothing()?);
        let listed = template.specialise(a)?;
        let runs = race(
            self.bench,
            row,
            sizes,
            a,
            [
                ("a template", &|calls, _, b, c| repeat(calls, || listed.run(b, c))),
                ("Oribi", &|calls, _, b, c| repeat(calls, || fixed.run(b, c))),
            ],
        )?;
        let made = generation(
            row.1,
            [
                &|samples, i| Ok(samples.time(i, prepare).map(drop)?),
                &|samples, i| Ok(samples.time(i, || template.specialise(a)).map(drop)?),
                &|samples, i| Ok(samples.time(i, from_nothing).map(drop)?),
            ],
        )?;
        Ok(Phases { runs, made, plain: self.plain(row, sizes, a)? })
    }
}

/// In seconds.
struct Phases {
    /// Of the template's product, and of one that was generated from nothing.
    runs: [f64; 2],
    /// To prepare, to specialise, and to generate from nothing.
    made: [f64; 3],
    plain: f64,
}
