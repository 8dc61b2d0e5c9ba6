use crate::{STACK, assert_fails, changed, generate};
use oribi_selgen::report::{coverage, require_coverage, to_json};
use serde_json::{Value, json};

fn rules(text: &str) -> Vec<String> {
    let (description, selector) = generate(text);
    selector.rules.iter().map(|rule| rule.show(&description)).collect()
}

fn mnemonics(rule: &str) -> Vec<&str> {
    let steps = rule.split_once(" => ").unwrap().1.split("; ");
    steps.filter_map(|step| step.split_whitespace().next()).collect()
}

#[track_caller]
fn assert_selects(tree: &str, expected: &[&str]) {
    let rules = rules(STACK);
    let rule = rules.iter().find(|rule| rule.starts_with(tree)).expect(tree);
    assert_eq!(mnemonics(rule), expected, "{rule}");
}

#[test]
fn a_stack_in_memory_needs_loads_and_stores() {
    assert_selects("iadd(", &["lwz", "lwz", "add", "stw"]);
    assert_selects("if_less(", &["lwz", "lwz", "cmpw"]);
    assert_selects("pop(", &[]);
}

#[test]
fn all_loads_precede_all_stores() {
    assert_selects("swap(", &["lwz", "lwz", "stw", "stw"]);
}

#[test]
fn an_axiom_leads_to_a_sequence() {
    assert_selects("ineg(", &["lwz", "li", "nor", "add", "stw"]);
    let (without, _) = changed("axiom (x: 32) -> 32: -x = ~x + 1", "");
    let (description, selector) = generate(&without);
    assert_fails(require_coverage(&description, &selector), &["cannot select ineg(word, depth)"]);
}

#[test]
fn one_instruction_covers_two_operations_in_either_order() {
    assert_selects("both(v0: word, v1: word)", &["nor", "andc"]);
    assert_selects("both(v0: word, flip(v1: word))", &["andc"]);
    assert_selects("both(flip(v0: word), v1: word)", &["andc"]);
}

#[test]
fn the_cheaper_sequence_wins() {
    let (dear, _) = changed("60:10 0\"", "60:10 0\" cost 9");
    let rules = rules(&dear);
    let rule = rules.iter().find(|rule| rule.starts_with("both(v0: word, v1: word)")).unwrap();
    assert_eq!(mnemonics(rule), ["nor", "nor", "nor"]);
}

#[test]
fn coverage_names_what_is_missing() {
    let (description, selector) = generate(STACK);
    let report = coverage(&description, &selector);
    assert!(report.starts_with("stack: 8 of 9 operations selected"), "{report}");
    assert!(report.ends_with("times(word, word) -> word: nothing multiplies\n"), "{report}");
    require_coverage(&description, &selector).unwrap();
}

#[test]
fn the_export_has_all_that_an_adapter_needs() {
    let (description, selector) = generate(STACK);
    let export: Value = serde_json::from_str(&to_json(&description, &selector)).unwrap();
    assert_eq!(export["missing"][0]["op"], "times");
    let iadd = &export["rules"][0];
    assert_eq!(iadd["tree"]["op"], "iadd");
    assert_eq!(iadd["tree"]["names"], json!(["fp", "sp"]));
    let store = &iadd["steps"][3];
    assert_eq!(store["syntax"], "stw %a, %d(%p)");
    assert_eq!(store["operands"][0]["value"], json!({"leaf": 0}));
    assert_eq!(
        store["operands"][1]["value"]["args"],
        json!([{"leaf": 1}, {"bits": "0x4", "width": 64}])
    );
    assert_eq!(store["operands"][2]["value"], json!({"step": 2}));
}
