//! A source gives the same bits on every target.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|text: &str| -> Corpus {
    let Ok(source) = oribi::Source::parse("fuzz.oribi", text) else { return Corpus::Reject };
    oribi_fuzz::hold_to_interpreter(&source);
    Corpus::Keep
});

// Few changes of bytes leave a valid source, so half of the changes follow the grammar.
fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    match str::from_utf8(&data[..size]).ok().and_then(|text| grown(text, &mut rng)) {
        Some(text) if text.len() <= room && rng.bool() => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => fuzzer_mutate(data, size, room),
    }
});

// In both lists, `$` stands for a name or number of the text.
#[rustfmt::skip]
const EXPRESSIONS: [&str; 20] = [
    "$", "(-$)", "($ + $)", "($ - $)", "($ * $)", "($ / $)", "($ % $)", "($ ^ $)", "int($)", "floor($)",
    "abs($)", "min($, $)", "max($, $)", "sqrt($)", "exp($)", "($ < $ ? $ : $)", "($ == $ || $ > $ ? $ : $)",
    "($ != $ && !($ >= $) ? $ : $)", "(0 / 0)", "(-0.0)",
];
#[rustfmt::skip]
const STATEMENTS: [&str; 10] = [
    "$ = $;", "$ += $ * $;", "if ($ < $) ", "if ($ > $) { $ = $; } else ", "if ($ < $) break;",
    "if ($ > $) continue;", "if ($ == $) return $;", "for (int m = 0; m < 3; m++) ",
    "for (int q = 0; q < 5 && q < $; q++) { $ += q; }",
    "double w[20] = {0}; w[int($)] = $; $ = w[int($)];",
];

/// The text with an expression in place of a word, or with a statement after another.
fn grown(text: &str, rng: &mut fastrand::Rng) -> Option<String> {
    let is_border = |letter: char| !(letter.is_alphanumeric() || "_.".contains(letter));
    let start_of = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    let is_operand = |word: &&str| {
        let is_called = text[start_of(word) + word.len()..].trim_start().starts_with(['(', '[']);
        !is_called && !["", "return", "else", "int", "double", "const", "param"].contains(word)
    };
    let words = Vec::from_iter(text.split(is_border).filter(is_operand));
    let word = *rng.choice(&words)?;
    let (place, pattern) = if rng.bool() {
        (start_of(word)..start_of(word) + word.len(), rng.choice(EXPRESSIONS)?)
    } else {
        let after = start_of(word) + text[start_of(word)..].find([';', '{'])? + 1;
        (after..after, rng.choice(STATEMENTS)?)
    };
    let mut pieces = pattern.split('$');
    let first = pieces.next()?.to_owned();
    let filled =
        pieces.fold(first, |so_far, piece| so_far + words[rng.usize(..words.len())] + piece);
    Some([&text[..place.start], &filled, &text[place.end..]].concat())
}
