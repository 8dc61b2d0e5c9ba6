//! A selector as people and other compilers read it: coverage, a listing, and JSON.

use crate::Result;
use crate::description::{Description, Kind, Operation};
use crate::goal::Tree;
use crate::rules::Selector;
use crate::search::{Input, Rule};
use crate::term::{Prim, Term};
use crate::text::fill;
use itertools::Itertools;
use serde_json::{Value, json};

impl Rule {
    /// The tree and its instructions. `v0` is the first operand, and `t0` the result of the first step.
    pub fn show(&self, description: &Description) -> String {
        let steps = self.steps.iter().enumerate().map(|(number, step)| {
            let inst = &description.instructions[step.instruction];
            let names = inst.operands.iter().zip(&step.inputs).map(|(operand, input)| {
                let text = match input {
                    Input::Leaf(leaf) => format!("v{leaf}"),
                    Input::Step(step) => format!("t{step}"),
                    Input::Const(_, bits) => format!("{bits:#x}"),
                    Input::Computed(term) => term.to_string(),
                };
                (&*operand.0, text)
            });
            let mut names = names.collect_vec();
            let tied =
                inst.tied.map(|operand| format!("={}", names[operand].1)).unwrap_or_default();
            names.push(("r", format!("t{number}{tied}")));
            fill(&inst.syntax.replace("_number", ""), &names)
        });
        format!("{} => {}", self.goal.tree.show(description), steps.format("; "))
    }
}

fn signature(description: &Description, op: &Operation) -> String {
    let name = |class: usize| &description.classes[class].name;
    let result = op.result.map(|class| format!(" -> {}", name(class))).unwrap_or_default();
    format!("{}({}){result}", op.name, op.params.iter().map(|param| name(param.1)).join(", "))
}

fn excuse(description: &Description, op: usize) -> Option<&str> {
    description.exceptions.iter().find(|exception| exception.0 == op).map(|exception| &*exception.1)
}

/// How many operations have a rule, and which have none.
pub fn coverage(description: &Description, selector: &Selector) -> String {
    let total = description.operations.iter().filter(|op| !op.is_inner && !op.is_fallback).count();
    let selected = total - selector.missing.len();
    let sequences = selector.rules.iter().filter(|rule| rule.steps.len() > 1).count();
    let covers = selector.rules.iter().filter(|rule| rule.goal.tree.operations().len() > 1).count();
    let mut text = format!(
        "{}: {selected} of {total} operations selected; {} rules, of which {covers} cover several \
         operations and {sequences} are sequences\n",
        description.name,
        selector.rules.len(),
    );
    for &op in &selector.missing {
        let reason = excuse(description, op).unwrap_or("no sequence was found");
        text += &format!("  {}: {reason}\n", signature(description, &description.operations[op]));
    }
    text
}

/// Fails if an operation has neither a rule nor an `except` statement.
pub fn require_coverage(description: &Description, selector: &Selector) -> Result<()> {
    let unexcused = selector.missing.iter().find(|&&op| excuse(description, op).is_none());
    match unexcused.map(|&op| &description.operations[op]) {
        Some(op) => Err(op.at.error(format!(
            "{} cannot select {}",
            description.name,
            signature(description, op)
        ))),
        None => Ok(()),
    }
}

/// The rules, with the stores and instructions that they name. `docs/machines.md` has the format.
pub fn to_json(description: &Description, selector: &Selector) -> String {
    let place = |place: usize| &description.places[place].name;
    let stores = description.places.iter().map(|store| {
        let details = match &store.kind {
            Kind::Registers { bank, names, .. } => {
                json!({"registers": {"bank": bank, "names": names, "usable": store.registers()}})
            }
            Kind::Immediate { min, max, step } => json!({"immediate": {"min": min, "max": max, "step": step}}),
            Kind::Address { base, shifts, displacement: (min, max, step), both, .. } => {
                let shifts = (0..8).filter(|shift| shifts >> shift & 1 != 0).collect_vec();
                let offset = json!({"min": min, "max": max, "step": step});
                json!({"address": {"base": place(*base), "shifts": shifts, "offset": offset, "together": both}})
            }
            Kind::Condition => json!({"flags": {}}),
        };
        json!({"name": store.name, "bits": store.width, "lanes": store.lanes, "kind": details})
    });
    let rules = selector.rules.iter().map(|rule| {
        let steps = rule.steps.iter().map(|step| {
            let inst = &description.instructions[step.instruction];
            let operands = inst.operands.iter().zip(&step.inputs).map(|((name, store), input)| {
                json!({"name": name, "store": place(*store), "value": input_json(input)})
            });
            let name = |operand: usize| &inst.operands[operand].0;
            json!({
                "syntax": inst.syntax,
                "encoding": inst.encoding,
                "operands": operands.collect_vec(),
                "result": inst.result.map(place),
                "tied": inst.tied.map(name),
                "destroys": inst.destroys.iter().map(|&operand| name(operand)).collect_vec(),
                "broadcast": inst.folded.is_some_and(|memory| memory.broadcast),
                "condition": inst.condition,
            })
        });
        let result = rule.goal.result.and(rule.ends.first()).map(input_json);
        json!({"tree": tree_json(description, &rule.goal.tree), "steps": steps.collect_vec(), "result": result, "cost": rule.cost})
    });
    let missing = selector.missing.iter().map(|&id| {
        let op = &description.operations[id];
        json!({"op": op.name, "signature": signature(description, op), "reason": excuse(description, id)})
    });
    let all = json!({
        "format": 1,
        "machine": description.name,
        "stores": stores.collect_vec(),
        "rules": rules.collect_vec(),
        "missing": missing.collect_vec(),
    });
    format!("{all:#}\n")
}

/// Bit patterns are text, because many readers of JSON round large numbers.
fn bits_json(bits: u64) -> Value {
    json!({"bits": format!("{bits:#x}")})
}

fn tree_json(description: &Description, tree: &Tree) -> Value {
    let class = |class: usize| &description.classes[class].name;
    match tree {
        Tree::Op(op, operands) => {
            let op = &description.operations[*op];
            let operands =
                operands.iter().map(|operand| tree_json(description, operand)).collect_vec();
            let names = op.params.iter().map(|param| &param.0).collect_vec();
            json!({"op": op.name, "type": op.result.map(class), "element": op.element, "names": names, "operands": operands})
        }
        Tree::Leaf(leaf, id) => {
            json!({"leaf": leaf, "type": class(*id), "store": description.place_of(*id).name})
        }
        Tree::Const(bits, _) => bits_json(*bits),
    }
}

fn input_json(input: &Input) -> Value {
    match input {
        Input::Leaf(leaf) => json!({"leaf": leaf}),
        Input::Step(step) => json!({"step": step}),
        Input::Const(_, bits) => bits_json(*bits),
        Input::Computed(term) => term_json(term),
    }
}

fn term_json(term: &Term) -> Value {
    match term.prim {
        Prim::Const(bits) => json!({"bits": format!("{bits:#x}"), "width": term.width}),
        Prim::Var(leaf) => json!({"leaf": leaf}),
        prim => {
            let args = term.args.iter().map(term_json).collect_vec();
            json!({"apply": prim.name(), "from": term.args.first().map(|arg| arg.width), "width": term.width, "args": args})
        }
    }
}
