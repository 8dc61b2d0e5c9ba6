//! Runs the files in `tests/models`, in which `---` parts one model from the next.
//!
//! - `#~ warning: words` and `#~ error: words` expect that on their line. Nothing else may be reported.
//! - `#? x=1 group=2 -> a=3 b=~0.1` asks for those outputs at a point, whose other inputs are 0. A value
//!   is exact unless it has a tilde.
//! - `#? x=1 -> fails: words` asks for all outputs.

use super::{parse, says, targets};
use oribi::{Diagnostic, Options, Source};

/// Enough for whole vectors and a tail.
const COPIES: usize = 37;

#[test]
fn models_do_what_their_comments_say() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/models");
    let mut count = 0;
    for file in std::fs::read_dir(folder).unwrap() {
        let path = file.unwrap().path();
        let mut lines_before = 0;
        for case in std::fs::read_to_string(&path).unwrap().split("---\n") {
            println!("{}:{}", path.display(), lines_before + 1);
            let case = "\n".repeat(lines_before) + case;
            // As editors on other systems save it, too.
            check(&case, "", "\n");
            check(&case, "\u{feff}", "\r\n");
            (lines_before, count) = (case.lines().count() + 1, count + 1);
        }
    }
    assert!(count > 40);
}

fn check(case: &str, start: &str, line_end: &str) {
    let lines = case.lines().map(|line| line.split(" #~ ").next().unwrap().to_owned() + line_end);
    let source = parse(&(start.to_owned() + &lines.collect::<String>()));
    let found: &[Diagnostic] =
        source.as_ref().map_or_else(|error| error.diagnostics(), Source::warnings);
    let expected = case.lines().zip(1..).flat_map(|(line, number)| {
        line.split(" #~ ").skip(1).map(move |words| (number, words.split_once(':').unwrap()))
    });
    let all = found.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    assert_eq!(found.len(), expected.clone().count(), "\n{all}");
    for (found, (line, (severity, words))) in found.iter().zip(expected) {
        assert_eq!(found.line(), line, "\n{all}");
        says(found, &format!(": {severity}: "));
        let said =
            found.to_string().lines().filter(|line| !line.contains(" | ")).collect::<String>();
        says(said, words.trim());
    }
    for question in case.lines().filter_map(|line| line.strip_prefix("#? ")) {
        ask(source.as_ref().unwrap(), question);
    }
}

fn ask(source: &Source, question: &str) {
    fn pairs(text: &str) -> Vec<(&str, &str)> {
        text.split(' ').map(|pair| pair.split_once('=').unwrap()).collect()
    }
    let (point, answer) = question.split_once(" -> ").unwrap();
    let value = |name| {
        pairs(point).iter().find(|pair| pair.0 == name).map_or(0.0, |pair| pair.1.parse().unwrap())
    };
    let inputs = ["x", "y", "z", "group"].map(|name| [value(name); COPIES]);
    let failure = answer.strip_prefix("fails: ");
    let wanted = if failure.is_some() { Vec::new() } else { pairs(answer) };
    for isa in targets() {
        let mut options = Options::new().isa(isa);
        if failure.is_none() {
            options = options.outputs(wanted.iter().map(|pair| pair.0));
        }
        let kernel = source.function(None).unwrap().compile(&options).unwrap();
        let mut outputs = vec![[0.0; COPIES]; kernel.outputs().len()];
        let mut columns: Vec<_> = outputs.iter_mut().map(|column| &mut column[..]).collect();
        let outcome = kernel.eval(&inputs.each_ref().map(|column| &column[..]), &mut columns);
        match failure {
            Some(words) => says(outcome.expect_err(question), words),
            None => outcome.expect(question),
        }
        for (column, (name, written)) in outputs.iter().zip(&wanted) {
            let expected: f64 = written.trim_start_matches('~').parse().unwrap();
            let is_right = |found: &f64| match written.starts_with('~') {
                true => (found - expected).abs() <= 1e-12 * expected.abs(),
                false => *found == expected || found.is_nan() && expected.is_nan(),
            };
            assert!(column.iter().all(is_right), "{question}: on {isa}, {name} is {column:?}");
        }
    }
}
