//! The defects of ImpalaJIT that concern the language, each with the right behaviour.

use crate::run::{accept, complaints, evaluate, runnable, value};
use oribi_lang::{Dialect, Kind};

fn impala(text: &str) -> Vec<(Kind, &str)> {
    complaints(text, Dialect::Impala)
}

/// Every way to join the tests `first..end` with `&&` and `||`, with and without `!`: its text with
/// only the parentheses it needs, whether it is an `||`, and its truth table.
fn shapes(first: usize, end: usize, test: &dyn Fn(usize) -> String) -> Vec<(String, bool, u16)> {
    let mut found = Vec::new();
    if end - first == 1 {
        found.push((test(first), false, (0..16).map(|row| (row >> first & 1) << row).sum()));
    }
    for middle in first + 1..end {
        for left in shapes(first, middle, test) {
            for right in shapes(middle, end, test) {
                let [a, b] =
                    [&left, &right].map(
                        |(text, is_or, _)| if *is_or { format!("({text})") } else { text.clone() },
                    );
                found.push((format!("{a} && {b}"), false, left.2 & right.2));
                found.push((format!("{} || {}", left.0, right.0), true, left.2 | right.2));
            }
        }
    }
    let negated: Vec<_> =
        found.iter().map(|(text, _, table)| (format!("!({text})"), false, !table)).collect();
    [found, negated].concat()
}

#[test]
fn every_boolean_shape_follows_logic() {
    // A product on the right of `&&` or `||` needs a branch, and a plain comparison does not.
    for products in [0b0000, 0b1111, 0b0110, 0b1010] {
        let test =
            |i: usize| format!("x{i}{} > 0", if products >> i & 1 == 1 { " * 2" } else { "" });
        for (shape, _, table) in (1..=4).flat_map(|count| shapes(0, count, &test)) {
            let text = format!("f(x0, x1, x2, x3) {{ if ({shape}) {{ return 1; }} return 0; }}");
            let func = runnable(&accept(&text).module, 0);
            for row in 0..16 {
                let args = [0, 1, 2, 3].map(|i| f64::from(row >> i & 1));
                assert_eq!(
                    evaluate(&func, &args),
                    [f64::from(table >> row & 1)],
                    "{shape} at {args:?}"
                );
            }
        }
    }
}

#[test]
fn only_inequality_holds_for_nan() {
    let pairs = [[1.0, 2.0], [2.0, 2.0], [2.0, 1.0], [f64::NAN, 1.0], [1.0, f64::NAN]];
    for (operator, expected) in [
        ("<", "10000"),
        ("<=", "11000"),
        (">", "00100"),
        (">=", "01100"),
        ("==", "01000"),
        ("!=", "10111"),
    ] {
        let text = format!("f(a, b) {{ if (a {operator} b) {{ return 1; }} return 0; }}");
        assert_eq!(
            pairs.map(|pair| value(&text, &pair).to_string()).concat(),
            expected,
            "{operator}"
        );
    }
}

#[test]
fn the_ninth_parameter_can_be_read_and_assigned() {
    let text = "f(a, b, c, d, e, g, h, i, j, k) { j = j * 100; return j + k; }";
    assert_eq!(value(text, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0]), 910.0);
}

#[test]
fn a_builtin_is_right_at_any_depth() {
    let text = format!("f(x) {{ return {}max(x, 7){}; }}", "x + (".repeat(30), ")".repeat(30));
    assert_eq!(value(&text, &[1.0]), 37.0);
    let text =
        format!("f(x) {{ {} return min(x, 7); }}", "if (x > 0) {} else { return 0; }".repeat(20));
    assert_eq!(value(&text, &[9.0]), 7.0);
}

#[test]
fn faulty_text_gets_a_located_error() {
    assert_eq!(impala("f(x) { return x * ; }"), [(Kind::Syntax, ";")]);
    assert_eq!(impala(""), [(Kind::Syntax, "")]);
    assert_eq!(impala("f(x) { return q; }"), [(Kind::UnknownVariable, "q")]);
    assert_eq!(impala("f(x) { return g(x); }"), [(Kind::UnknownFunction, "g")]);
    assert_eq!(impala("f(x) { return min(2, 3, 1); }"), [(Kind::ArgumentCount, "min")]);
    assert_eq!(impala("f(x) { return pow(2); }"), [(Kind::ArgumentCount, "pow")]);
    for stray in ["[", "]", "\""] {
        assert_eq!(impala(&format!("f(x) {{ return 1{stray}; }}")), [(Kind::Syntax, stray)]);
    }
}

#[test]
fn a_missing_value_is_nan_with_a_warning() {
    for (text, warning) in [
        ("f(x) { if (x > 0) { return 1; } }", (Kind::MissingResult, "}")),
        ("f(x) { if (x > 0) { y = 1; } return y; }", (Kind::Unassigned, "y")),
    ] {
        assert_eq!(impala(text), [warning]);
        assert_eq!(value(text, &[1.0]), 1.0);
        assert!(value(text, &[-1.0]).is_nan());
    }
}

#[test]
fn the_first_of_a_repeated_name_wins_with_a_warning() {
    let text = "f(x, x) { return x; } f(x) { return 3; }";
    assert_eq!(impala(text), [(Kind::RepeatedParameter, "x"), (Kind::RepeatedFunction, "f")]);
    assert_eq!(value(text, &[1.0, 2.0]), 1.0);
    assert_eq!(accept(text).functions.len(), 1);
}

#[test]
fn compiles_share_nothing() {
    std::thread::scope(|scope| {
        for thread in 0..4 {
            scope.spawn(move || {
                for _ in 0..100 {
                    assert_eq!(impala("f(x) { y = 1; return q; }"), [(Kind::UnknownVariable, "q")]);
                    assert_eq!(impala("f(x) { return y; }"), [(Kind::UnknownVariable, "y")]);
                    let text = format!("f(x) {{ return max(1,5) + {thread}.5 * x; }}");
                    assert_eq!(value(&text, &[2.0]), f64::from(6 + 2 * thread));
                }
            });
        }
    });
}

#[test]
fn a_comment_may_end_the_text_that_easi_wraps() {
    let text = "rho(x,y,z) {return 2670; // kg/m³}";
    assert_eq!(impala(text), []);
    assert_eq!(complaints(text, Dialect::Oribi), [(Kind::Syntax, "{")]);
    assert_eq!(impala("f(x) { if (x > 0) { return 1; }"), [(Kind::Syntax, "{")]);
}
