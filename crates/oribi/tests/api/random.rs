//! Seeded sources with loops, ints, arrays, params and host functions. Every target must give the
//! interpreter's bits and faults, in both precisions, and so must the specialised kernel.

use oribi::{Isa, Kernel, Options, Precision, Source};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const DECLARATIONS: &str = "
param p, line[], plane[][3], knots[]; param int n; param bool flag;
const table[] = {3, -1.5, 0, 8, 0.25}; const int counts[] = {2, 0, 3, 1};
extern host(a, b);
total(v[], t) { s = 0; for (int k = 0; k < len(v); k++) s = s * t + v[k]; return s; }";

struct Writer {
    rng: SmallRng,
    /// How many loops are open. Their counters are `k0`, `k1` and so on.
    loops: usize,
}

impl Writer {
    /// One of the patterns, with each capital replaced by a random piece of that kind. Where `depth`
    /// has run out, only the first `leaves` patterns are chosen from.
    fn pick(&mut self, depth: u32, leaves: usize, patterns: &[&str]) -> String {
        let choices = if depth == 0 { &patterns[..leaves] } else { patterns };
        let pattern = choices.choose(&mut self.rng).unwrap();
        self.expand(depth.saturating_sub(1), pattern)
    }

    fn expand(&mut self, depth: u32, pattern: &str) -> String {
        let piece = |letter| match letter {
            'R' => self.real(depth.min(2)),
            'I' => self.int(depth.min(2)),
            'C' => self.pick(
                depth.min(2),
                3,
                &["x < y", "flag", "i > n", "R < R", "I == I", "(C && C)", "(C || C)"],
            ),
            'S' => self.statement(depth),
            'K' => format!("k{}", self.loops),
            'B' => {
                self.loops += 1;
                let body = self.expand(depth, "{ S S }");
                self.loops -= 1;
                body
            }
            _ => letter.to_string(),
        };
        pattern.chars().map(piece).collect()
    }

    fn real(&mut self, depth: u32) -> String {
        #[rustfmt::skip]
        let patterns = [
            "x", "y", "u", "p", "0.3", "(R + R)", "(R - R)", "(R * R)", "(R / p)", "double(I)", "sin(R)",
            "min(R, R)", "(C ? R : R)", "host(R, I)", "total(line, R)", "total(table, R)",
            "line[abs(I) % len(line)]", "plane[abs(I) % 2][abs(I) % 3]", "table[abs(I) % 6]",
            "few[abs(I) % 3]", "many[abs(I) % 24]", "interp(R, knots, line)", "lookup(R, knots, line)",
        ];
        self.pick(depth, 5, &patterns)
    }

    fn int(&mut self, depth: u32) -> String {
        if self.loops > 0 && self.rng.random_bool(0.4) {
            return format!("k{}", self.rng.random_range(0..self.loops));
        }
        #[rustfmt::skip]
        let patterns = [
            "i", "n", "len(line)", "int(R)", "(I + I)", "(I - 2)", "(I * I)", "(I % I)", "max(I, I)",
            "(I * 4611686018427387905)", "counts[abs(I) % 4]", "(C ? I : I)",
        ];
        self.pick(depth, 3, &patterns)
    }

    fn statement(&mut self, depth: u32) -> String {
        if self.loops > 0 && self.rng.random_bool(0.2) {
            return self.pick(1, 0, &["if (C) break;", "if (C) continue;", "if (C) return;"]);
        }
        #[rustfmt::skip]
        let patterns = [
            "u = R;", "u += R;", "i = I;", "few[abs(I) % 3] = R;", "many[abs(I) % 24] += R;",
            "if (C) { S S } else { S }",
            "for (int K = 0; K < len(line); K++) B",
            "for (int K = 3; K > 0; K--) B",
            "for (int K = 0; K < n; K++) B",
            "for (int K = 0; K < 4 && K < I; K++) B",
            "if (true) { int K = 0; while (K < 3 && C) { K++; if (true) B } }",
        ];
        let pattern = patterns[..if depth == 0 { 5 } else { 11 }].choose(&mut self.rng).unwrap();
        let inner = if pattern.contains(['S', 'B']) { depth - 1 } else { 2 };
        self.expand(inner, pattern) + "\n"
    }

    fn source(&mut self) -> String {
        let start = "u = x; v = 0; int i = int(y); double few[3] = {x, y, p}, many[24] = {0};";
        let body = self.expand(2, "S S S v = i + few[1] + many[2] + R;");
        format!("{DECLARATIONS}\nf(x, y) -> (u, v) {{\n{start}\n{body}\n}}")
    }

    fn numbers(&mut self, count: usize) -> Vec<f64> {
        let number = |_| match self.rng.random_range(0..12) {
            0 => *[f64::NAN, f64::INFINITY, -0.0, 1e30].choose(&mut self.rng).unwrap(),
            1..4 => self.rng.random_range(-2..3).into(),
            _ => self.rng.random_range(-5.0..5.0),
        };
        (0..count).map(number).collect()
    }

    fn bind(&mut self, kernel: &Kernel) -> Result<Kernel, oribi::Error> {
        let length = self.rng.random_range(1..7);
        kernel
            .with_param("p", self.numbers(1)[0])?
            .with_param("n", self.rng.random_range(0..4).into())?
            .with_param("flag", self.rng.random_range(0..2).into())?
            .with_array("line", self.numbers(length), &[length])?
            .with_array("knots", Vec::from_iter((0..length).map(|k| k as f64 - 2.0)), &[length])?
            .with_array("plane", self.numbers(6), &[2, 3])?
            .with_function("host", |[a, b]| 0.1 * a - b)
    }
}

/// The outputs and the first point with a fault, as text, in which all NaNs are alike and zeros are not.
fn outcome(kernel: &Kernel, [x, y]: &[Vec<f64>; 2]) -> String {
    let (mut u, mut v) = (x.clone(), y.clone());
    let fault = kernel.eval(&[x, y], &mut [&mut u, &mut v]).map_err(|error| error.point().unwrap());
    format!("{u:?}\n{v:?}\n{fault:?}")
}

/// `ORIBI_SEEDS=0..100000` runs other or more programs.
#[test]
fn every_target_and_specialising_keep_the_interpreters_bits() {
    let range = std::env::var("ORIBI_SEEDS").unwrap_or("0..150".into());
    let (first, end) = range.split_once("..").expect("ORIBI_SEEDS is FIRST..END");
    for seed in first.parse().unwrap()..end.parse::<u64>().unwrap() {
        let mut writer = Writer { rng: SmallRng::seed_from_u64(seed), loops: 0 };
        let text = writer.source();
        let source = Source::parse("random", &text).unwrap_or_else(|error| panic!("{error}"));
        let points = [writer.numbers(37), writer.numbers(37)];
        let precision = if seed % 3 == 0 { Precision::F32 } else { Precision::F64 };
        let compile = |options: Options| {
            let kernel = source.function(Some("f"))?.compile(&options.precision(precision))?;
            Writer { rng: writer.rng.clone(), loops: 0 }.bind(&kernel)
        };
        let expected = outcome(&compile(Options::new().isa(Isa::Interp)).unwrap(), &points);
        for options in crate::targets() {
            let general = compile(options.clone()).unwrap();
            for (what, kernel) in [("general", &general), ("fixed", &general.specialise().unwrap())]
            {
                assert_eq!(
                    outcome(kernel, &points),
                    expected,
                    "seed {seed}, {what}, {options}:{text}"
                );
            }
        }
    }
}
