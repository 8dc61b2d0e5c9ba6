//! All rules of a description: one for each operation, and those for trees that beat their parts.

use crate::Result;
use crate::description::Description;
use crate::goal::{Goal, Tree, typings};
use crate::lift::lift;
use crate::search::{Rule, search};
use itertools::Itertools;
use std::cmp::Reverse;

pub struct Selector {
    /// Larger trees come first, so the first rule that matches is the best.
    pub rules: Vec<Rule>,
    /// The operations that have no rule for arbitrary operands.
    pub missing: Vec<usize>,
}

impl Selector {
    pub fn generate(description: &Description) -> Result<Selector> {
        let (mut rules, mut missing) = (Vec::new(), Vec::new());
        let mut costs = vec![None; description.operations.len()];
        for (id, op) in description.operations.iter().enumerate().filter(|(_, op)| !op.is_inner) {
            let replaced = if op.is_fallback { costs[id - 1] } else { None };
            let leaves =
                op.params.iter().enumerate().map(|(n, param)| Tree::Leaf(n, param.1)).collect_vec();
            let mut attempts = (0..op.effects.len()).map(|alternative| {
                search(
                    description,
                    &Goal::new(description, id, &leaves, alternative),
                    replaced.map_or(u32::MAX, |cost: u32| cost.saturating_sub(1)),
                )
            });
            match attempts.find_map(Result::transpose).transpose()? {
                Some(rule) => {
                    if op.is_fallback && costs[id - 1].take().is_some() {
                        rules.pop();
                    } else if op.is_fallback {
                        missing.pop();
                    }
                    costs[id] = Some(rule.cost);
                    rules.push(rule);
                }
                None if op.is_fallback => {}
                None => missing.push(id),
            }
        }

        let mut seen = rules.iter().map(|rule| rule.goal.tree.clone()).collect_vec();
        for tree in candidates(description)? {
            let Tree::Op(root, operands) = &tree else { continue };
            let goal = Goal::new(description, *root, operands, 0);
            if seen.contains(&goal.tree) {
                continue;
            }
            seen.push(goal.tree.clone());
            let cost_apart = |node: &Tree| match *node {
                Tree::Op(op, _) => {
                    // Its own immediates need no register either.
                    let params = description.operations[op].params.iter();
                    let free =
                        params.filter(|param| description.place_of(param.1).is_immediate()).count();
                    costs[op].map(|cost| cost.saturating_sub(free as u32))
                }
                _ => Some(u32::from(is_constant(description, node))),
            };
            let apart = tree.nodes().into_iter().map(cost_apart).sum::<Option<u32>>();
            let rule = search(description, &goal, apart.unwrap_or(u32::MAX))?;
            rules.extend(rule.filter(|rule| !rule.steps.is_empty()));
        }
        rules.sort_by_key(|rule| {
            let tree = &rule.goal.tree;
            let constants =
                tree.nodes().into_iter().filter(|node| is_constant(description, node)).count();
            (
                rule.goal.root,
                Reverse((tree.operations().len(), constants)),
                rule.cost,
                rule.goal.leaves.len(),
            )
        });
        Ok(Selector { rules, missing })
    }
}

fn is_constant(description: &Description, node: &Tree) -> bool {
    match *node {
        Tree::Op(..) => false,
        Tree::Leaf(_, class) => description.place_of(class).is_immediate(),
        Tree::Const(..) => true,
    }
}

/// The trees that the source asks for, and those that single instructions compute.
fn candidates(description: &Description) -> Result<Vec<Tree>> {
    let mut trees = Vec::new();
    for cover in &description.covers {
        let typed = typings(description, cover, &cover.tree, None);
        if typed.is_empty() {
            return Err(cover.at.error("no operations of these names take these types"));
        }
        trees.extend(typed);
    }
    // Folding loads into covers too would triple the tables for a rare gain.
    let mut is_simple = Vec::new();
    for inst in description.instructions.iter().filter(|inst| inst.export.is_none()) {
        if inst.folded.is_none() || is_simple.contains(&(&inst.syntax, &inst.encoding)) {
            let lifted = lift(description, inst);
            if !lifted.is_empty() && lifted[0].operations().len() == 1 {
                is_simple.push((&inst.syntax, &inst.encoding));
            }
            trees.extend(lifted);
        }
    }
    Ok(trees)
}
