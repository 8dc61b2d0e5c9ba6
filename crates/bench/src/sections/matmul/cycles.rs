//! What one generated instruction costs, from the first step to sealed pages.

use super::operands::Operator;
use super::race::generation;
use crate::bench::{Bench, options};
use crate::report::{Score, Table, Target};
use anyhow::{Context, Result, ensure};
use oribi::builder::{Builder, Elem, Routine};
use oribi::{Isa, Math};
use oribi_matmul::{Known, Plan, Product, Shape, Side};
use std::hint::black_box;
use std::io::Write;
use std::process::Command;
use std::time::Instant;

type Compilette<'a> = &'a dyn Fn(&mut Builder);

pub fn run(bench: &Bench, largest: &Operator) -> Result<()> {
    let (options, cycle) = (options(Isa::Native, Math::Strict), cycle_seconds());
    let product = |operator: &Operator, b: &mut Builder| {
        let (m, n, k) = (operator.rows, super::COLUMNS, operator.columns);
        let product =
            Product { shape: Shape { m, n, k, lda: k, ldb: n, ldc: n }, alpha: 1.0, beta: 0.0 };
        Plan::fixed(&product, Side::A, &operator.values, Known::Values, b);
    };
    let made_up = Operator::random(100, 100, 30);
    let compilettes: [(&str, Compilette); 4] = [
        (&largest.name, &|b| product(largest, b)),
        (&made_up.name, &|b| product(&made_up, b)),
        ("scheduled: axpy of 4096", &axpy),
        ("scheduled: 2048 butterflies", &butterflies),
    ];
    let caption = format!("The cost of generating large kernels, at {:.2} GHz.", 1e-9 / cycle);
    let mut table = Table::new(caption, &["instructions", "µs", "cycles each"], Score::Time);
    for (name, compilette) in compilettes {
        let code = Routine::machine_code(&options, compilette)?;
        let count = match code.isa {
            Isa::Avx2 | Isa::Avx512 => x86_instructions(&code.image[code.text_start..])?,
            _ => (code.image.len() - code.text_start) / 4,
        } as f64;
        let [time] = generation(
            bench.budget(compilettes.len()),
            [&|samples, i| {
                Ok(samples.time(i, || Routine::build(&options, compilette)).map(drop)?)
            }],
        )?;
        table.row(name, &[count, 1e6 * time], time / cycle / count);
    }
    table.print(bench, &[Target::Every(300.0)]);
    Ok(())
}

fn axpy(b: &mut Builder) {
    let (x, y) = (b.input(Elem::F64, 4096), b.output(Elem::F64, 4096));
    let (alpha, xs, ys) = (b.constant(2.5), b.load(x, 4096), b.load(y, 4096));
    let result = b.fma(alpha, xs, ys);
    b.store(y, result);
}

fn butterflies(b: &mut Builder) {
    const LEN: usize = 2048;
    let (twiddles, data) = (b.input(Elem::F64, 2 * LEN), b.output(Elem::F64, 4 * LEN));
    let [x, y, w] =
        [data, data + 2 * LEN, twiddles].map(|at| [at, at + LEN].map(|at| b.load(at, LEN)));
    for (number, result) in b.butterfly(x, y, w).concat().into_iter().enumerate() {
        b.store(data + number * LEN, result);
    }
}

/// From a chain of rotations and additions, each of which takes one cycle.
fn cycle_seconds() -> f64 {
    const LINKS: u32 = 100_000;
    let chain = || {
        let (start, step) = (Instant::now(), black_box(1u64));
        black_box((0..LINKS).fold(step, |x, _| x.rotate_left(7).wrapping_add(step)));
        start.elapsed().as_secs_f64() / f64::from(2 * LINKS)
    };
    (0..20).map(|_| chain()).fold(f64::INFINITY, f64::min)
}

fn x86_instructions(text: &[u8]) -> Result<usize> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(text)?;
    let mut objdump = Command::new("objdump");
    objdump
        .args(["-D", "-b", "binary", "-m", "i386:x86-64", "--no-show-raw-insn"])
        .arg(file.path());
    let listing = objdump.output().context("cannot run objdump, which on Debian is in binutils")?;
    ensure!(listing.status.success(), "objdump says: {}", String::from_utf8_lossy(&listing.stderr));
    Ok(String::from_utf8_lossy(&listing.stdout).matches(":\t").count())
}
