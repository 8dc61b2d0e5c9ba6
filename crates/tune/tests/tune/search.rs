use oribi_tune::Knobs;
use oribi_tune::file::Tuning;
use oribi_tune::knobs::knobs;
use oribi_tune::search::{Findings, Lab, Points, search};
use oribi_tune::strategy::Strategy;

/// The nanoseconds of a version, and its errors on the searched points and on those held back.
type Truth = fn(&Knobs) -> (f64, [f64; 2]);

struct Model {
    truth: Truth,
    clock: f64,
    /// The factor by which the machine is slower at a time.
    load: fn(f64) -> f64,
}

impl Lab for Model {
    type Built = (f64, [f64; 2]);

    fn now(&mut self) -> f64 {
        self.clock
    }

    fn build(&mut self, knobs: &Knobs) -> Result<Self::Built, String> {
        self.clock += 0.001;
        if knobs.contains_key("fixed_point") {
            Err("it has a loop".into())
        } else {
            Ok((self.truth)(knobs))
        }
    }

    fn time(&mut self, version: &Self::Built) -> f64 {
        self.clock += 0.001;
        1e-9 * version.0 * (self.load)(self.clock)
    }

    fn error(&mut self, version: &Self::Built, points: Points) -> f64 {
        version.1[points as usize]
    }
}

fn run(strategy: &str, truth: Truth, load: fn(f64) -> f64) -> (Findings, f64) {
    let strategy = Strategy::parse(strategy, "".as_ref()).unwrap();
    let mut model = Model { truth, clock: 0.0, load };
    (search(&mut model, &strategy, &strategy.steps(Vec::new())).unwrap(), model.clock)
}

fn chosen(strategy: &str, truth: Truth) -> Knobs {
    let found = run(strategy, truth, |_| 1.0).0;
    found.versions[found.chosen].options.clone()
}

fn is(knobs: &Knobs, name: &str, value: &str) -> bool {
    knobs.get(name).is_some_and(|set| set == value)
}

fn usual(knobs: &Knobs) -> (f64, [f64; 2]) {
    let (time, error) = match (is(knobs, "precision", "f32"), is(knobs, "digits", "4")) {
        (true, true) => (4.0, 1e-3),
        (true, false) => (5.0, 1e-6),
        _ if is(knobs, "math", "fast") => (8.0, 0.0),
        _ => (10.0, 0.0),
    };
    (time * if is(knobs, "interleave", "6") { 0.9 } else { 1.0 }, [error; 2])
}

#[test]
fn the_fastest_version_within_the_limit_is_chosen() {
    let expected = knobs([("precision", "f32"), ("interleave", "6")]);
    assert_eq!(chosen("goal = 'error <= 1e-4'", usual), expected);
    let (found, _) = run("goal = 'error <= 1e-4'", usual, |_| 1.0);
    assert!(found.versions[0].options.is_empty() && found.refused.len() == 2);
    assert!(found.versions.windows(2).all(|pair| pair[0].error <= pair[1].error));
    assert_eq!(found.versions.last().unwrap().error, 1e-3);
}

#[test]
fn no_error_means_the_bits_of_strict_even_where_the_sample_agrees() {
    assert_eq!(chosen("", usual), knobs([("interleave", "6")]));
}

#[test]
fn the_objective_may_be_the_error() {
    assert!(is(&chosen("goal = 'minimise error; time <= 6e-9'", usual), "precision", "f32"));
    assert!(!chosen("goal = 'minimise error; time <= 6e-9'", usual).contains_key("digits"));
}

#[test]
fn a_version_that_fails_on_fresh_points_is_not_chosen() {
    let truth: Truth = |knobs| match usual(knobs) {
        (time, [1e-6, _]) => (time, [1e-6, 0.5]),
        other => other,
    };
    assert!(!chosen("goal = 'error <= 1e-4'", truth).contains_key("precision"));
}

#[test]
fn a_gain_within_the_noise_keeps_the_default() {
    let truth: Truth = |knobs| (if knobs.is_empty() { 10.0 } else { 9.8 }, [0.0; 2]);
    assert_eq!(chosen("", truth), Knobs::new());
}

#[test]
fn a_table_that_does_not_pay_is_dropped() {
    let truth: Truth = |knobs| {
        (knobs.get("memo").map_or(10.0, |name| if name == "costly" { 2.0 } else { 12.0 }), [0.0; 2])
    };
    assert_eq!(chosen("knobs.memo = ['cheap']", truth), Knobs::new());
    assert_eq!(chosen("knobs.memo = ['cheap', 'costly']", truth), knobs([("memo", "costly")]));
}

#[test]
fn a_rising_load_does_not_mislead() {
    let (found, _) = run("", usual, |time| 1.0 + 10.0 * time);
    assert_eq!(found.versions[found.chosen].options, knobs([("interleave", "6")]));
}

#[test]
fn the_budget_is_kept() {
    let (found, seconds) = run("seconds = 0.5", usual, |_| 1.0);
    assert!(seconds < 0.56 && found.tried.len() > 10, "{seconds}");
}

#[test]
fn annealing_finds_an_order_that_lies_beyond_a_plateau() {
    let truth: Truth = |knobs| {
        let count = |pass| knobs.get("passes").map_or(1, |order| order.matches(pass).count());
        (if count("unroll") == 0 && count("fold") > 1 { 5.0 } else { 10.0 }, [0.0; 2])
    };
    assert_eq!(truth(&chosen("", truth)).0, 5.0);
}

#[test]
fn annealing_finds_flags_and_rejects_those_that_err() {
    let truth: Truth = |knobs| {
        let has = |flag| knobs.get("compiler_flags").is_some_and(|flags| flags.contains(flag));
        let gains = [
            has("-a"),
            has("-b"),
            has("-wrong"),
            is(knobs, "omp_threads", "4"),
            is(knobs, "omp_bind", "spread"),
        ];
        (
            gains.iter().fold(10.0, |time, &gain| if gain { 0.8 * time } else { time }),
            [f64::from(has("-wrong")); 2],
        )
    };
    let strategy = "goal = 'error <= 1e-9'\npasses = false\n[knobs]\n[compiler]\nalways = '-O2'\nflags = ['-a', '-wrong', '-b']\nomp_threads = [1, 2, 4]";
    let found = chosen(strategy, truth);
    assert_eq!(
        [&found["compiler_flags"], &found["omp_threads"], &found["omp_bind"]],
        ["-O2 -a -b", "4", "spread"]
    );
}

#[test]
fn faulty_files_are_refused_with_their_cause() {
    for (text, cause) in [
        ("secnds = 3", "line 1"),
        ("knobs.allow_compiler = [true]", "not a knob"),
        ("goal = 'energy <= 1'", "not `energy`"),
        ("knobs.math = []", "1 to 16 values"),
        ("format = 2\nnew = 1", "reads up to format 1"),
    ] {
        let message = Strategy::parse(text, "".as_ref()).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    assert!(Tuning::parse("format = 7").unwrap_err().contains("has format 7"));
}

/// Later releases must keep reading this.
#[test]
fn a_file_of_the_first_format_reads_and_writes_back() {
    let tuning = Tuning::parse(include_str!("format_1.toml")).unwrap();
    assert_eq!(tuning.versions[tuning.chosen].options, knobs([("memo_table", "f")]));
    assert_eq!(tuning.evidence.profiles[0].frequent[0].arguments, [0.1]);
    assert_eq!(Tuning::parse(&tuning.to_toml()).unwrap(), tuning);
    assert_eq!(tuning.source_hash, oribi_tune::file::source_hash("\u{feff}a\r\n"));
}
