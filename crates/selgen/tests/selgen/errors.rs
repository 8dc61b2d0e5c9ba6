use crate::{STACK, assert_fails, changed, read};
use oribi_selgen::rules::Selector;

#[test]
fn a_fault_is_reported_with_its_line() {
    let deep = format!("-> gpr = {}a", "~".repeat(100_000));
    for (from, to, complaint) in [
        ("-> gpr = a + b", "-> gpr = a + c", "`c` is not defined"),
        ("-> gpr = a + b", "-> gpr = a + low(b, 32)", "expected 64 bits, found 32"),
        ("-> gpr = a + b", "-> gpr = add(a)", "`add` takes 2 arguments"),
        ("-> gpr = a + b", "-> gpr = a + * b", "expected a value, found `*`"),
        ("-> gpr = a + b", "-> fpr = a + b", "`fpr` is not a store of the target"),
        ("-> gpr = a + b", "= a + b", "the effect must be an action"),
        ("-> gpr = a + b", &deep, "nested too deeply"),
        ("(n: simm16)", "(n: simm16, n: gpr)", "`n` is declared twice"),
        ("266:10", "266:9", "a word has 32 bits"),
        ("266:10", "2660:10", "`2660:10` does not fit"),
        ("r:5 0:5 n:16", "r:5 0:5 m:16", "`m` is not an operand"),
        (" condition 0", "", "just if it sets flags"),
        (
            "type int bits 32",
            "type int bits 32 type float bits 32",
            "no `map` says where `float` lives",
        ),
        ("type int bits 32", "type int bits 65", "a number from 1 to 64"),
        ("map int to gpr", "map int to cr", "32 bits do not fit in 1"),
        ("= fp + (sp + 4 * n)", "= at(fp, sp, n)", "must not use itself"),
        ("op pop() = nothing", "for name in pop", "this `for` has no `end`"),
        ("op pop() = nothing", "for a, b in 1; 2, 3\nend", "expected 2 values"),
        ("op pop() = nothing", "include \"absent.isa\"", "cannot read"),
        ("op pop() = nothing", "include \"test.isa\"", "includes itself"),
        ("op pop() = nothing", "cover (a: int) flip(a)", "no operations of these names"),
        ("-> word = ~a", "-> word = ~a where a == 0x123456789", "hardly any operands"),
        ("except times", "except divide", "no such operation"),
    ] {
        let (text, line) = changed(from, to);
        assert_fails(
            read(&text).and_then(|description| Selector::generate(&description)),
            &[&line, complaint],
        );
    }
}

#[test]
fn files_from_other_systems_read_alike() {
    let saved = format!("\u{feff}{}", STACK.replace('\n', "\r\n").replace(" -> ", "\t->\t"));
    let effects = |text: &str| -> Vec<_> {
        read(text).unwrap().instructions.into_iter().map(|inst| inst.effect).collect()
    };
    assert_eq!(effects(&saved), effects(STACK));
}
