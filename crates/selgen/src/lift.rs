//! Reads an instruction's effect as a tree of source operations. This is how one instruction comes
//! to cover several of them.

use crate::description::{ClassId, Description, Instruction, Kind};
use crate::goal::Tree;
use crate::sample::{Column, POINTS, Samples, draw, repeats_after, slices};
use crate::term::{Prim, Term, ones};
use itertools::Itertools;
use std::collections::HashMap;

const MAX_OPERATIONS: usize = 3;

/// The smallest trees that compute the effect of `inst`, for each way its operands can hold types.
pub fn lift(description: &Description, inst: &Instruction) -> Vec<Tree> {
    let classes_in = |place: usize| {
        let places = &description.places;
        let is_there = move |own: usize| {
            own == place || places[own].is_address() && places[place].is_address()
        };
        description.classes.iter().positions(|class| is_there(class.place)).collect_vec()
    };
    let Some(result) = inst.result else { return vec![] };
    let lanes = description.lanes_among(inst.places());
    let mut trees = Vec::new();
    for leaves in
        inst.operands.iter().map(|operand| classes_in(operand.1)).multi_cartesian_product()
    {
        let vars = leaves
            .iter()
            .map(|&c| (description.classes[c].width, description.place_of(c)))
            .collect_vec();
        let stored = |(leaf, &class): (usize, &ClassId)| {
            description.stored(class, &Term::var(leaf, vars[leaf].0))
        };
        let operands = leaves.iter().enumerate().map(stored).collect_vec();
        let is_whole = operands.iter().zip(&vars).all(|(term, var)| term.width == var.1.width);
        let Some(columns) = draw(&vars, &Term::constant(1, 1), lanes).filter(|_| is_whole) else {
            continue;
        };
        let samples = Samples { vars: &slices(&columns), lanes };
        let effect = inst.effect.substitute(&operands);
        let (values, trees_of) = Default::default();
        let mut lifter = Lifter { description, leaves: &leaves, samples, values, trees_of };
        for class in classes_in(result) {
            trees.extend(lifter.trees(&effect, class));
        }
    }
    trees
}

struct Lifter<'a> {
    description: &'a Description,
    leaves: &'a [ClassId],
    samples: Samples<'a>,
    values: HashMap<(Term, ClassId), Option<Column>>,
    trees_of: HashMap<(Term, ClassId), Vec<Tree>>,
}

impl Lifter<'_> {
    /// The value of `class` that `term` is, or is the stored form of.
    fn value(&mut self, term: &Term, class: ClassId) -> Option<Column> {
        let (description, samples) = (self.description, self.samples);
        let (place, width) = (description.place_of(class), description.classes[class].width);
        if term.width != width && term.width != place.width || place.lanes > samples.lanes {
            return None;
        }
        let compute = || {
            let stored = description.stored(class, &Term::new(Prim::Low, width, [term.clone()]));
            let is_stored = |at| samples.eval(&stored, at) == samples.eval(term, at);
            if term.width != width && !(0..POINTS).all(is_stored) {
                return None;
            }
            let bits: Column = (0..POINTS).map(|at| samples.eval(term, at) & ones(width)).collect();
            repeats_after(&bits, place.lanes, samples.lanes).then_some(bits)
        };
        self.values.entry((term.clone(), class)).or_insert_with(compute).clone()
    }

    fn trees(&mut self, term: &Term, class: ClassId) -> Vec<Tree> {
        if let Some(trees) = self.trees_of.get(&(term.clone(), class)) {
            return trees.clone();
        }
        // While it is empty, the entry also stops a cycle through operations that only move a value.
        self.trees_of.insert((term.clone(), class), vec![]);
        let Some(bits) = self.value(term, class) else { return vec![] };
        let can_be_constant = match self.description.place_of(class).kind {
            Kind::Immediate { min, max, .. } => {
                bits.iter().all(|&n| (min..=max).contains(&(n as i64)))
            }
            Kind::Registers { .. } => self.description.classes[class].width > 1,
            _ => false,
        };
        let is_leaf = |leaf: &usize| {
            let is_immediate = self.description.place_of(self.leaves[*leaf]).is_immediate();
            (self.leaves[*leaf] == class || is_immediate && can_be_constant)
                && *self.samples.vars[*leaf] == *bits
        };
        let trees = if let Some(leaf) = (0..self.leaves.len()).find(is_leaf) {
            vec![Tree::Leaf(leaf, self.leaves[leaf])]
        } else if bits.iter().all_equal() {
            can_be_constant.then_some(Tree::Const(bits[0], class)).into_iter().collect()
        } else {
            let mut trees = self.composed(term, class, &bits);
            let constants =
                |tree: &Tree| tree.nodes().iter().filter(|n| matches!(n, Tree::Const(..))).count();
            trees.retain(|tree| tree.operations().len() <= MAX_OPERATIONS && constants(tree) < 2);
            trees.into_iter().unique().min_set_by_key(|tree| tree.nodes().len())
        };
        self.trees_of.insert((term.clone(), class), trees.clone());
        trees
    }

    /// The trees whose root gives `bits` from parts of `term`.
    fn composed(&mut self, term: &Term, class: ClassId, bits: &Column) -> Vec<Tree> {
        let description = self.description;
        let mut parts = term.subterms().split_off(1);
        parts.push(Term::constant(0, 64));
        let mut trees = Vec::new();
        for (id, op) in description.operations.iter().enumerate() {
            if op.result != Some(class) || op.domain.prim != Prim::Const(1) || op.element.is_some()
            {
                continue;
            }
            let effect = &op.effects[0][0];
            // A move to another class could stand anywhere, but pays only for a branch or a load.
            let parts = match effect.prim {
                Prim::Var(_)
                    if !description.place_of(class).is_register() || term.prim == Prim::Load =>
                {
                    std::slice::from_ref(term)
                }
                Prim::Var(_) => continue,
                _ => &parts,
            };
            let choices = op.params.iter().map(|&(_, class)| {
                let values =
                    parts.iter().filter_map(|part| Some((part, class, self.value(part, class)?)));
                values.collect_vec()
            });
            for args in choices.collect_vec().iter().multi_cartesian_product() {
                let vars = args.iter().map(|arg| &*arg.2).collect_vec();
                let samples = Samples { vars: &vars, lanes: self.samples.lanes };
                if (0..POINTS).all(|at| samples.eval(effect, at) == bits[at]) {
                    let operands = args.iter().map(|arg| self.trees(arg.0, arg.1)).collect_vec();
                    trees.extend(
                        operands.into_iter().multi_cartesian_product().map(|o| Tree::Op(id, o)),
                    );
                }
            }
        }
        trees
    }
}
