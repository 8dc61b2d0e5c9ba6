//! Huge and deep sources, on a small stack.

use crate::run::{accept, compile, complaints, evaluate, runnable, value};
use oribi_lang::{Dialect, Kind, MAX_NESTING, MAX_SOURCE_BYTES};

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn kinds(text: &str) -> Vec<Kind> {
    complaints(text, Dialect::Oribi).iter().map(|&(kind, _)| kind).collect()
}

#[test]
fn nesting_is_accepted_up_to_the_limit() {
    on_small_stack(|| {
        for (before, open, inner, close, after) in [
            ("return ", "(", "x", ")", ";"),
            ("return ", "abs(", "x", ")", ";"),
            ("return ", "x * x > 0 ? ", "x", " : 0", ";"),
            ("", "if (x > 0) ", "return x;", "", "return 0;"),
            ("", "while (x > 0) ", "return x;", "", "return 0;"),
            ("const int t[] = {0, 1, 2, 3}; int i = 3; return ", "t[", "i", "]", ";"),
            ("", "if (x < 0) { x = 0; } else {", "return x;", "}", "return 0;"),
            ("", "if (x > 0) {", "return x;", "} else { return 0; }", ""),
        ] {
            let text = |depth| {
                format!(
                    "f(x) {{ {before}{}{inner}{}{after} }}",
                    open.repeat(depth),
                    close.repeat(depth)
                )
            };
            assert_eq!(value(&text(MAX_NESTING), &[3.0]), 3.0);
            assert_eq!(kinds(&text(MAX_NESTING + 1)), [Kind::Limit]);
            assert_eq!(kinds(&text(100_000)), [Kind::Limit]);
        }
    });
}

#[test]
fn long_chains_do_not_nest() {
    on_small_stack(|| {
        for (body, expected) in [
            (format!("return x{};", "+x".repeat(99_999)), 7e5),
            (format!("{} return x;", "x += 1;".repeat(100_000)), 100_007.0),
            (format!("return {}x;", "-".repeat(100_001)), -7.0),
            (format!("return x{};", "^1".repeat(20_000)), 7.0),
            (format!("return {} x > 0;", "x * 2 > 0 &&".repeat(20_000)), 1.0),
            (format!("return {} 0;", each(20_000, |i| format!("x == {i} ? x * {i} :"))), 49.0),
        ] {
            assert_eq!(value(&format!("f(x) {{ {body} }}"), &[7.0]), expected);
        }
        let names: Vec<_> = (0..700).map(|i| format!("p{i}")).collect();
        let text = format!("f({}) {{ return {}; }}", names.join(","), names.join("+"));
        assert_eq!(value(&text, &Vec::from_iter((0..700).map(f64::from))), 244_650.0);
    });
}

#[test]
fn the_ir_is_linear_in_branches_and_variables() {
    const COUNT: usize = 4000;
    on_small_stack(|| {
        let clear = each(COUNT, |i| format!("v{i} = 0;"));
        let sum = format!("return {} 0;", each(COUNT, |i| format!("v{i} + ")));
        let links = |link: fn(usize) -> String| each(COUNT, link);
        let ladder = links(|i| format!("if (x == {i}) return x; else "));
        for body in [
            format!(
                "{} return -1;",
                links(|i| format!("v{i} = x * x; if (x == {i}) return v{i} / x;"))
            ),
            format!("{ladder} return -1;"),
            format!("{} return -1;", links(|i| format!("while (x == {i}) return x;"))),
            format!("for (;;) {{ {} }} return x;", links(|i| format!("if (x == {i}) break;"))),
            format!(
                "{clear} {} {sum}",
                links(|i| format!("while (x == {i} && v{i} < x) v{i} = x;"))
            ),
            format!("{} r = -1; return r;", links(|i| format!("if (x == {i}) r = {i}; else "))),
            format!("{clear} {} {sum}", links(|i| format!("if (x == {i}) v{i} = x;"))),
            format!("{clear} {} {{}} {sum}", links(|i| format!("if (x == {i}) v{i} = x; else "))),
            format!(
                "{clear} if (x > 0) {{ {} }} {sum}",
                links(|i| format!("v{i} = x + 0; if (x == {i}) return x;"))
            ),
            format!(
                "{clear} if (x > 0) {{ {ladder} {{ {} }} }} {sum}",
                links(|i| format!("v{i} = x + 1;"))
            ),
        ] {
            let program = accept(&format!("f(x) {{ {body} }}"));
            assert_eq!(program.warnings, []);
            assert!(program.module.funcs[0].insts.len() < 60 * COUNT, "{body:.200}");
            let func = runnable(&program.module, 0);
            for x in [1.0, 31.0, 32.0, 33.0, 2000.0, 3999.0] {
                assert_eq!(evaluate(&func, &[x]), [x]);
            }
        }
    });
}

#[test]
fn long_chains_of_definitions_are_followed() {
    on_small_stack(|| {
        let calls = each(20_000, |i| format!("f{i}(x) {{ return f{}(x); }}", i + 1));
        assert_eq!(accept(&format!("{calls} f20000(x) {{ return x; }}")).functions.len(), 20_001);
        assert_eq!(kinds(&format!("{calls} f20000(x) {{ return f0(x); }}")), [Kind::Recursion]);
        let constants = each(20_000, |i| format!("const c{i} = (c{0} + c{0}) / 2 + 1;", i + 1));
        assert_eq!(value(&format!("{constants} const c20000 = 0; f() {{ return c0; }}"), &[]), 2e4);
    });
}

#[test]
fn too_much_is_refused() {
    on_small_stack(|| {
        let doubling = |levels, leaf| {
            let callers = each(levels, |i| format!("f{}(x) {{ return f{i}(f{i}(x)); }}", i + 1));
            format!("f0(x) {{ return {leaf}; }} {callers}")
        };
        assert_eq!(kinds(&doubling(18, "-x")), []);
        assert_eq!(complaints(&doubling(200, "-x"), Dialect::Oribi), [(Kind::Limit, "f20")]);
        assert_eq!(complaints(&doubling(18, "sin(x)"), Dialect::Oribi), [(Kind::Limit, "f17")]);

        let outputs = each(3000, |i| format!(", o{i}"));
        let text = format!("f(x) -> (x {outputs}) {{ {} }}", "if (x > 0) return;".repeat(3000));
        assert_eq!(kinds(&text), [Kind::Limit]);
        let assignments = each(40_000, |i| format!("v{i} = x;"));
        let (open, close) = ("if (x > 0) {".repeat(1000), "} else return 0;".repeat(1000));
        assert_eq!(kinds(&format!("f(x) {{ {open}{assignments}{close} }}")), [Kind::Limit]);
        assert_eq!(kinds(&format!("f(x) {{ return {}x; }}", "-".repeat(5_000_000))), [Kind::Limit]);
        let loops = "while (x > 0) ".repeat(999);
        assert_eq!(kinds(&format!("f(x) {{ {loops} {{ {assignments} }} }}")), [Kind::Limit]);
        assert_eq!(kinds("f(x) { double a[70000]; return x; }"), [Kind::Limit]);
        assert_eq!(kinds("f(x) { double a[4e18][4e18] = {0}; return x; }"), [Kind::Limit]);
        let (table, uses) = ("1, ".repeat(100_000), "x = lookup(x, t, t);".repeat(100_000));
        assert_eq!(kinds(&format!("const t[] = {{{table}}}; f(x) {{ {uses} }}")), [Kind::Limit]);
        assert_eq!(kinds(&" ".repeat(MAX_SOURCE_BYTES + 1)), [Kind::Limit]);
    });
}

#[test]
fn diagnostics_stay_short() {
    for (statement, last) in [
        ("x = ;", Kind::TooManyErrors),
        ("g(x);", Kind::TooManyErrors),
        ("1.2.3;", Kind::TooManyWarnings),
    ] {
        let found = kinds(&format!("f(x) {{ {} return x; }}", statement.repeat(10_000)));
        assert_eq!((found.len(), found[20]), (21, last));
    }

    let (sum, name) = ("x + ".repeat(250_000), "y".repeat(1 << 20));
    let text = format!("f(x) {{ return {sum}{name}; }}");
    let shown = compile(&text, Dialect::Oribi).unwrap_err()[0].render("long", &text);
    assert!(shown.starts_with("long:1:1000015: error: `yyy") && shown.len() < 600, "{shown}");
    let lines: Vec<_> = shown.lines().collect();
    assert_eq!(lines[1].find('y'), lines[2].find('^'));
}

#[test]
fn a_long_chain_warns_just_where_a_link_skips_the_assignment() {
    for odd in 0..100 {
        for (statement, expected) in [("{}", &[Kind::Unassigned][..]), ("return 0;", &[])] {
            let arm = |i| if i == odd { statement } else { "r = 1;" };
            let chain = each(100, |i| format!("if (x == {i}) {} else ", arm(i)));
            assert_eq!(kinds(&format!("f(x) {{ {chain} r = 2; return r; }}")), expected);
        }
    }
}
