//! Seeded programs against a direct evaluation of their tree, and seeded damage to good sources.

use crate::files::sources;
use crate::run::{accept, compile, evaluate, runnable, same};
use oribi_lang::{Dialect, Kind};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// `v0` and `v1` are parameters, and all the others are outputs.
const VARIABLES: usize = 6;
type Variables = [f64; VARIABLES];
/// Which variables every path has assigned, as bits, or nothing where no path leads.
type Certain = Option<u8>;

enum Statement {
    /// `target = source + number`, or just `target = source` if the number is zero.
    Assign {
        target: usize,
        source: usize,
        number: u8,
    },
    Return,
    /// Each arm is taken where its parameter has its number. The last block is the `else`.
    Chain(Vec<(usize, u8, Vec<Statement>)>, Vec<Statement>),
}

/// Long rows and chains are frequent enough to be cut into pieces.
fn block(rng: &mut SmallRng, depth: u32, returns: f64) -> Vec<Statement> {
    let length = |rng: &mut SmallRng| {
        if depth == 1 && rng.random_bool(0.1) { 90 } else { rng.random_range(1..4) }
    };
    let mut statements: Vec<_> = (0..length(rng))
        .map(|_| {
            if depth > 0 && rng.random_bool(0.6) {
                let arms = (0..length(rng))
                    .map(|_| {
                        (
                            rng.random_range(0..2),
                            rng.random_range(0..40),
                            block(rng, depth - 1, returns),
                        )
                    })
                    .collect();
                let otherwise =
                    if rng.random() { block(rng, depth - 1, returns / 4.0) } else { Vec::new() };
                return Statement::Chain(arms, otherwise);
            }
            let source = if rng.random_bool(0.9) { 0 } else { rng.random_range(0..VARIABLES) };
            Statement::Assign {
                target: rng.random_range(2..VARIABLES),
                source,
                number: rng.random_range(0..9),
            }
        })
        .collect();
    if rng.random_bool(0.98) {
        statements.push(Statement::Assign { target: 2, source: 1, number: rng.random() });
    }
    if rng.random_bool(returns / f64::from(1 + depth)) {
        statements.insert(rng.random_range(0..=statements.len()), Statement::Return);
    }
    statements
}

fn write(block: &[Statement]) -> String {
    let statements = block.iter().map(|statement| match statement {
        Statement::Assign { target, source, number: 0 } => format!("v{target} = v{source};\n"),
        Statement::Assign { target, source, number } => {
            format!("v{target} = v{source} + {number};\n")
        }
        Statement::Return => "return;\n".into(),
        Statement::Chain(arms, otherwise) => {
            let arms = arms.iter().map(|(param, number, arm)| {
                format!("if (v{param} == {number}) {} else ", write(arm))
            });
            arms.collect::<String>() + &write(otherwise)
        }
    });
    format!("{{\n{}}}\n", statements.collect::<String>())
}

/// Nothing once the block has returned.
fn execute(block: &[Statement], v: &mut Variables) -> Option<()> {
    for statement in block {
        match statement {
            &Statement::Assign { target, source, number } => {
                v[target] = v[source] + f64::from(number)
            }
            Statement::Return => return None,
            Statement::Chain(arms, otherwise) => {
                let taken = arms.iter().find(|&&(param, number, _)| v[param] == f64::from(number));
                execute(taken.map_or(otherwise, |(_, _, arm)| arm), v)?;
            }
        }
    }
    Some(())
}

/// Collects in `doubtful` the variables that some path reads without having assigned them.
fn analyse(block: &[Statement], mut certain: u8, doubtful: &mut u8) -> Certain {
    for statement in block {
        match statement {
            Statement::Assign { target, source, .. } => {
                *doubtful |= !certain & 1 << source;
                certain |= 1 << target;
            }
            Statement::Return => {
                *doubtful |= !certain;
                return None;
            }
            Statement::Chain(arms, otherwise) => {
                let arms = arms.iter().map(|(_, _, arm)| arm).chain([otherwise]);
                certain =
                    arms.filter_map(|arm| analyse(arm, certain, doubtful)).reduce(|a, b| a & b)?;
            }
        }
    }
    Some(certain)
}

#[test]
fn branches_and_returns_agree_with_direct_evaluation() {
    for seed in 0..400 {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let body = block(rng, 1 + seed as u32 % 3, [0.0, 0.1, 0.6, 1.0][seed as usize % 4]);
        let text = format!("f(v0, v1) -> (v2, v3, v4, v5) {}", write(&body));
        let program = accept(&text);

        let mut doubtful = 0;
        doubtful |= analyse(&body, 0b11, &mut doubtful).map_or(0, |certain| !certain);
        for variable in 0..VARIABLES {
            let warned = program
                .warnings
                .iter()
                .any(|warning| text[warning.span.range()] == format!("v{variable}"));
            assert_eq!(warned, doubtful >> variable & 1 == 1, "v{variable} of seed {seed}");
        }

        let func = runnable(&program.module, 0);
        for _ in 0..60 {
            let args = [(); 2].map(|()| f64::from(rng.random_range(0..44)));
            let mut expected = [f64::NAN; VARIABLES];
            expected[..2].copy_from_slice(&args);
            execute(&body, &mut expected);
            let found = evaluate(&func, &args);
            assert!(
                found.iter().zip(&expected[2..]).all(|(&a, &b)| same(a, b)),
                "seed {seed} at {args:?}"
            );
        }
    }
}

#[test]
fn damaged_sources_give_valid_ir_or_errors() {
    let insertions: Vec<_> =
        "( ) { } [ ] \" ++ for( while( break; continue; int bool param extern grid len( ; , ? : ! - ^ * < == && || = += -> /* */ // \n if else return const double x f pi min 1 . e \u{2212} \u{a0} \u{feff} é \0"
            .split(' ')
            .collect();
    let sources = sources();
    let definitions: Vec<_> = sources.iter().flat_map(|(_, text)| text.split("\n\n")).collect();
    let rng = &mut SmallRng::seed_from_u64(1);
    let (mut accepted, mut refused) = (0, 0);
    for _ in 0..40_000 {
        let text = definitions.choose(rng).unwrap();
        let mut pieces: Vec<_> = text.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        for _ in 0..rng.random_range(1..4) {
            let [start, other] = [(); 2].map(|()| rng.random_range(0..=pieces.len()));
            let length = rng.random_range(0..6).min(pieces.len() - start.max(other));
            let (removed, inserted) = match rng.random_range(0..3) {
                0 => (length, Vec::new()),
                1 => (0, pieces[other..other + length].to_vec()),
                _ => (length.min(1), vec![*insertions.choose(rng).unwrap(), " "]),
            };
            pieces.splice(start..start + removed, inserted);
        }
        let text = pieces.concat();
        let result = compile(&text, if rng.random() { Dialect::Oribi } else { Dialect::Impala });
        *if result.is_ok() { &mut accepted } else { &mut refused } += 1;
        for diagnostic in result.map_or_else(|errors| errors, |program| program.warnings) {
            assert_ne!(diagnostic.kind, Kind::Limit, "{text}");
            assert!(text.get(diagnostic.span.range()).is_some(), "{text}");
            let shown = diagnostic.render("damaged", &text);
            assert!(shown.starts_with("damaged:") && !shown.contains('\0'), "{text}");
        }
    }
    assert!(accepted > 4000 && refused > 4000, "{accepted} accepted, {refused} refused");
}
