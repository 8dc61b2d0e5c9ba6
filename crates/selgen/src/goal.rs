//! Trees of source operations, and what a rule for one has to compute.

use crate::description::{ClassId, Cover, Description};
use crate::expr::Expr;
use crate::term::{Prim, Term};
use crate::text::Location;
use itertools::Itertools;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tree {
    /// An index into the description's operations, and its operands.
    Op(usize, Vec<Tree>),
    Leaf(usize, ClassId),
    Const(u64, ClassId),
}

impl Tree {
    /// The nodes in preorder.
    pub fn nodes(&self) -> Vec<&Tree> {
        let below = if let Tree::Op(_, operands) = self { &operands[..] } else { &[] };
        std::iter::once(self).chain(below.iter().flat_map(Tree::nodes)).collect()
    }

    pub fn operations(&self) -> Vec<usize> {
        let operation = |node: &Tree| if let Tree::Op(op, _) = node { Some(*op) } else { None };
        self.nodes().into_iter().filter_map(operation).collect()
    }

    /// Numbers the leaves in the order in which they occur, and lists them with their old numbers.
    fn renumber(&self, leaves: &mut Vec<(usize, ClassId)>) -> Tree {
        match *self {
            Tree::Op(op, ref operands) => {
                Tree::Op(op, operands.iter().map(|operand| operand.renumber(leaves)).collect())
            }
            Tree::Leaf(old, class) => {
                let known = leaves.iter().position(|leaf| leaf.0 == old);
                leaves.extend(known.is_none().then_some((old, class)));
                Tree::Leaf(known.unwrap_or(leaves.len() - 1), class)
            }
            Tree::Const(..) => self.clone(),
        }
    }

    pub fn show(&self, description: &Description) -> String {
        match self {
            Tree::Op(op, operands) => {
                let operands = operands.iter().map(|operand| operand.show(description)).join(", ");
                format!("{}({operands})", description.operations[*op].name)
            }
            Tree::Leaf(number, class) => format!("v{number}: {}", description.classes[*class].name),
            Tree::Const(bits, _) => format!("{bits:#x}"),
        }
    }
}

#[derive(Clone)]
pub struct Goal {
    pub tree: Tree,
    /// The operation at the root.
    pub root: usize,
    /// The class of each variable of `effect`.
    pub leaves: Vec<ClassId>,
    pub result: Option<ClassId>,
    pub effect: Vec<Term>,
    pub domain: Term,
    pub any_nan: bool,
    pub at: Location,
}

impl Goal {
    /// The goal of the operation `root` on `operands`, by one of its alternative effects.
    pub fn new(
        description: &Description,
        root: usize,
        operands: &[Tree],
        alternative: usize,
    ) -> Goal {
        let mut leaves = Vec::new();
        let operands = operands.iter().map(|operand| operand.renumber(&mut leaves)).collect_vec();
        let operation = &description.operations[root];
        let mut domain = Term::constant(1, 1);
        let args = arguments(description, root, &operands, &mut domain);
        Goal {
            tree: Tree::Op(root, operands),
            root,
            leaves: leaves.into_iter().map(|leaf| leaf.1).collect(),
            result: operation.result,
            effect: operation.effects[alternative]
                .iter()
                .map(|term| term.substitute(&args))
                .collect(),
            domain,
            any_nan: operation.any_nan,
            at: operation.at.clone(),
        }
    }

    /// The lanes of the longest vector that its rule may use.
    pub fn lanes(&self, description: &Description) -> usize {
        let inner =
            self.tree.operations().into_iter().filter_map(|op| description.operations[op].result);
        let classes = self.leaves.iter().copied().chain(inner);
        let own = description.lanes_among(classes.map(|class| description.classes[class].place));
        let in_memory = |prim: Prim| prim == Prim::Load || prim.is_action();
        let is_free = description.scalars_use_vectors
            && !self.effect.iter().any(|term| term.contains(&in_memory));
        if is_free && own == 1 { description.most_lanes() } else { own }
    }
}

/// The terms of the operands of `op`. Its domain and theirs are added to `domain`.
fn arguments(
    description: &Description,
    op: usize,
    operands: &[Tree],
    domain: &mut Term,
) -> Vec<Term> {
    let term = |operand: &Tree| match *operand {
        Tree::Leaf(number, class) => Term::var(number, description.classes[class].width),
        Tree::Const(bits, class) => Term::constant(bits, description.classes[class].width),
        Tree::Op(op, ref operands) => {
            let args = arguments(description, op, operands, domain);
            description.operations[op].effects[0][0].substitute(&args)
        }
    };
    let args = operands.iter().map(term).collect_vec();
    let own = &description.operations[op].domain;
    if own.prim != Prim::Const(1) {
        *domain = Term::new(Prim::And, 1, [domain.clone(), own.substitute(&args)]);
    }
    args
}

/// Every way to give types to `expr`, a part of `cover`. The root's `class` is left open.
pub fn typings(
    description: &Description,
    cover: &Cover,
    expr: &Expr,
    class: Option<ClassId>,
) -> Vec<Tree> {
    let (name, args) = match expr {
        Expr::Number(bits) => {
            return class.map(|class| Tree::Const(*bits, class)).into_iter().collect();
        }
        Expr::Call(name, args, _) => (name, args),
    };
    if let Some(leaf) = cover.params.iter().position(|param| param.0 == *name) {
        let class = class.filter(|&class| class == cover.params[leaf].1);
        return class.map(|class| Tree::Leaf(leaf, class)).into_iter().collect();
    }
    let mut trees = Vec::new();
    for (id, op) in description.operations.iter().enumerate() {
        if op.name == *name
            && op.params.len() == args.len()
            && (class.is_none() || class == op.result)
        {
            let typed =
                |(arg, param): (_, &(_, ClassId))| typings(description, cover, arg, Some(param.1));
            let choices = args.iter().zip(&op.params).map(typed).multi_cartesian_product();
            trees.extend(choices.map(|operands| Tree::Op(id, operands)));
        }
    }
    trees
}
