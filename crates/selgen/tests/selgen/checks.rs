use crate::{STACK, assert_fails, changed, generate, read};
use oribi_selgen::check::{check_effects, check_encodings};
use oribi_selgen::prove::prove;

#[test]
fn a_true_description_passes() {
    let (description, selector) = generate(STACK);
    prove(&description, &selector.rules).unwrap();
    assert!(check_encodings(&description).unwrap() > 500);
    assert!(check_effects(&description).unwrap() > Some(5000));
}

#[test]
fn a_rule_that_is_wrong_for_one_operand_is_refused() {
    let (text, _) = changed("-> gpr = a + b", "-> gpr = a == 0x0123456789abcdef ? 0 : a + b");
    let (description, selector) = generate(&text);
    let plus: Vec<_> = selector
        .rules
        .into_iter()
        .filter(|rule| rule.show(&description).starts_with("plus("))
        .collect();
    assert_fails(prove(&description, &plus), &["the rule plus(", "is wrong", "#x0123456789abcdef"]);
}

#[test]
fn a_rule_with_its_operands_exchanged_is_refused() {
    let (description, selector) = generate(STACK);
    for tree in ["if_less(", "both(v0: word, flip(", "swap("] {
        let mut rule = selector
            .rules
            .iter()
            .find(|rule| rule.show(&description).starts_with(tree))
            .unwrap()
            .clone();
        let inputs = &mut rule.steps.last_mut().unwrap().inputs;
        let last = inputs.len() - 1;
        inputs.swap(0, last);
        assert_fails(prove(&description, &[rule]), &[tree, "is wrong"]);
    }
}

#[test]
fn a_rule_that_reads_other_memory_is_refused() {
    let (description, selector) = generate(STACK);
    let find = |tree| {
        selector.rules.iter().find(|rule| rule.show(&description).starts_with(tree)).unwrap()
    };
    let is_stray =
        |step: &&oribi_selgen::search::Step| step.inputs != find("ineg(").steps[0].inputs;
    let mut rule = find("ineg(").clone();
    rule.steps.extend(find("swap(").steps[..2].iter().find(is_stray).cloned());
    assert_fails(prove(&description, &[rule]), &["ineg(", "is wrong"]);
}

#[test]
fn a_false_axiom_is_refused() {
    let (text, line) = changed("~x + 1", "~x + 2");
    assert_fails(prove(&read(&text).unwrap(), &[]), &[&line, "the axiom is wrong"]);
}

#[test]
fn a_wrong_effect_is_caught() {
    for (from, to, complaint) in [
        ("a & ~b", "~a & b", "where its effect says"),
        ("zext(load(p + d, 32), 64)", "sext(load(p + d, 32), 64)", "where its effect says"),
        ("store(p + d, low(a, 32), 1)", "store(p + d, low(a, 16), 1)", "stores something other"),
        ("slt(low(a, 32), low(b, 32))", "slt(a, b)", "where its effect says"),
    ] {
        let (text, line) = changed(from, to);
        assert_fails(check_effects(&read(&text).unwrap()), &[&line, complaint]);
    }
}

#[test]
fn a_wrong_encoding_is_caught() {
    for (from, to) in
        [("266:10", "40:10"), ("r:5 0:5 n:16", "0 r:4 0:5 n:16"), ("36:6 a:5 p:5", "36:6 p:5 a:5")]
    {
        let (text, line) = changed(from, to);
        assert_fails(check_encodings(&read(&text).unwrap()), &[&line, "which reads"]);
    }
}
