//! Finds the cheapest sequence of instructions for a goal.
//!
//! The parts of the goal's effect, and of all that the axioms make of them, are *waypoints*: values
//! worth having in a register. From the goal's operands the search settles waypoints best first, as
//! Dijkstra's algorithm settles towns. An instruction reaches a waypoint if, given settled values, it
//! yields the same bits on every sample. So how an effect is spelled does not matter, and the axioms
//! only suggest: what the search finds is proved on its own.

use crate::Result;
use crate::description::{ClassId, Description, Instruction, Kind, PlaceId};
use crate::goal::Goal;
use crate::machine::MAX_INPUTS;
use crate::sample::{Column, POINTS, Random, Samples, draw, float, repeats_after, slices};
use crate::term::{Prim, Term, ones};
use itertools::Itertools;

/// How often the axioms are applied to their own results, at most.
const ROUNDS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Leaf(usize),
    Step(usize),
    /// A constant of a class, as the source sees it.
    Const(ClassId, u64),
    /// An immediate that the compiler works out from the goal's immediates.
    Computed(Term),
}

#[derive(Clone, Debug)]
pub struct Step {
    pub instruction: usize,
    pub class: Option<ClassId>,
    pub inputs: Vec<Input>,
}

#[derive(Clone)]
pub struct Rule {
    pub goal: Goal,
    /// They end with the result, or with the goal's actions in order. None if the result is an operand.
    pub steps: Vec<Step>,
    /// Where each part of the effect ends up.
    pub ends: Vec<Input>,
    pub cost: u32,
}

#[derive(Clone)]
enum Origin {
    Given(Input),
    /// An instruction, and the settled values that it reads.
    Made(usize, Vec<usize>),
}

#[derive(Clone)]
struct Value {
    place: Option<PlaceId>,
    class: Option<ClassId>,
    bits: Column,
    origin: Origin,
    own_cost: u32,
    /// The settled values that it depends on, in order.
    needs: Vec<usize>,
    cost: u32,
}

struct Waypoint {
    class: Option<ClassId>,
    place: Option<PlaceId>,
    bits: Column,
    /// Only this many low bits matter.
    width: u32,
    any_nan: bool,
    best: Option<Value>,
    settled: Option<usize>,
}

impl Waypoint {
    fn accepts(&self, at: usize, bits: u64) -> bool {
        let is_nan = |bits| float(bits, self.width).is_nan();
        bits & ones(self.width) == self.bits[at]
            || self.any_nan && is_nan(bits) && is_nan(self.bits[at])
    }
}

struct Search<'a> {
    description: &'a Description,
    goal: &'a Goal,
    samples: Samples<'a>,
    /// The goal's own come first.
    waypoints: Vec<Waypoint>,
    settled: Vec<Value>,
    /// For each place, the settled values that an operand there can take.
    available: Vec<Vec<usize>>,
    /// No value that costs this much is of use.
    bound: u32,
}

/// The cheapest rule for `goal` that costs less than `bound`.
pub fn search(description: &Description, goal: &Goal, mut bound: u32) -> Result<Option<Rule>> {
    let lanes = goal.lanes(description);
    let vars = goal.leaves.iter().map(|&c| (description.classes[c].width, description.place_of(c)));
    let columns = draw(&vars.collect_vec(), &goal.domain, lanes)
        .ok_or_else(|| goal.at.error("hardly any operands satisfy the `where` clause"))?;
    let samples = Samples { vars: &slices(&columns), lanes };
    let mut terms = goal.effect.iter().flat_map(Term::subterms).collect_vec();
    let mut best = None;
    let attempt = |terms: &[Term], bound| {
        let (waypoints, settled) = (vec![], vec![]);
        let available = vec![vec![]; description.places.len()];
        Search { description, goal, samples, waypoints, settled, available, bound }.run(terms)
    };
    for _ in 0..=ROUNDS {
        if let Some(rule) = attempt(&terms, bound) {
            bound = rule.cost;
            best = Some(rule);
        }
        if best.as_ref().is_some_and(|rule| rule.steps.len() < 2)
            || !apply_axioms(description, &mut terms)
        {
            break;
        }
    }
    if best.is_none() && (bound == u32::MAX || goal.tree.operations().len() == 1) {
        terms.extend(detours(description, goal));
        best = attempt(&terms, bound);
    }
    Ok(best)
}

/// What single instructions make of one operand alone. They are the last resort where no axiom shows a way.
fn detours(description: &Description, goal: &Goal) -> Vec<Term> {
    let mut terms = Vec::new();
    for ((leaf, &class), inst) in
        goal.leaves.iter().enumerate().cartesian_product(&description.instructions)
    {
        let operand = description.stored(class, &Term::var(leaf, description.classes[class].width));
        if let Ok(place) = inst.operands.iter().map(|operand| operand.1).all_equal_value()
            && (place, description.places[place].width)
                == (description.classes[class].place, operand.width)
            && may_serve(description, inst, goal, goal.lanes(description))
            && !inst.effect.contains(&|prim| is_foreign(goal, prim))
        {
            terms.push(inst.effect.substitute(&vec![operand; inst.operands.len()]));
        }
    }
    terms
}

/// Adds what the axioms make of `terms`, and tells whether any of it is new.
fn apply_axioms(description: &Description, terms: &mut Vec<Term>) -> bool {
    let known = terms.len();
    for (term, axiom) in (0..known).cartesian_product(&description.axioms) {
        let mut bound = vec![None; axiom.widths.len()];
        if axiom.from.matches(&terms[term], &mut bound) {
            for new in axiom.to.substitute(&bound.into_iter().flatten().collect_vec()).subterms() {
                if !terms.contains(&new) {
                    terms.push(new);
                }
            }
        }
    }
    terms.len() > known
}

impl Search<'_> {
    fn run(mut self, terms: &[Term]) -> Option<Rule> {
        let (description, goal) = (self.description, self.goal);
        for effect in &goal.effect {
            let term =
                goal.result.map_or(effect.clone(), |class| description.stored(class, effect));
            self.add_waypoint(goal.result, &term, goal.any_nan);
        }
        let goals = self.waypoints.len();
        self.add_waypoints(terms);
        self.add_operands(terms);

        let usable = |(_, inst): &(usize, &Instruction)| {
            may_serve(description, inst, goal, self.samples.lanes)
        };
        let instructions = description.instructions.iter().enumerate().filter(usable).collect_vec();
        let mut tried = 0;
        for &(id, inst) in instructions.iter().filter(|(_, inst)| inst.operands.is_empty()) {
            self.attempt(id, inst, &[]);
        }
        while self.waypoints[..goals].iter().any(|waypoint| waypoint.settled.is_none()) {
            for (newest, &(id, inst)) in
                (tried..self.settled.len()).cartesian_product(&instructions)
            {
                let takes_it = |operand: &(_, PlaceId)| self.available[operand.1].contains(&newest);
                if inst.operands.iter().any(takes_it) {
                    self.combine(id, inst, newest, &mut Vec::new());
                }
            }
            tried = self.settled.len();
            let open = self.waypoints.iter_mut().filter(|waypoint| waypoint.settled.is_none());
            let next =
                open.min_by_key(|waypoint| waypoint.best.as_ref().map_or(u32::MAX, |v| v.cost))?;
            let value = next.best.take()?;
            next.settled = Some(self.settled.len());
            self.settle(value);
        }
        self.rule(goals)
    }

    fn add_waypoint(
        &mut self,
        class: Option<ClassId>,
        term: &Term,
        any_nan: bool,
    ) -> Option<&mut Waypoint> {
        let place = class.map(|class| self.description.classes[class].place);
        let (bits, width) = (self.samples.column(term), term.width);
        let lanes = place.map_or(self.samples.lanes, |place| self.description.places[place].lanes);
        if !self.waypoints.is_empty() && !repeats_after(&bits, lanes, self.samples.lanes) {
            return None;
        }
        let same = |old: &Waypoint| (old.place, old.width) == (place, width) && old.bits == bits;
        let at = self.waypoints.iter().position(same).unwrap_or_else(|| {
            self.waypoints.push(Waypoint {
                class,
                place,
                bits,
                width,
                any_nan,
                best: None,
                settled: None,
            });
            self.waypoints.len() - 1
        });
        Some(&mut self.waypoints[at])
    }

    /// Makes a waypoint of each term in each class that can hold it, and of the bits that may stand
    /// for it: its stored form, and a truth value spread over a word.
    fn add_waypoints(&mut self, terms: &[Term]) {
        let description = self.description;
        let holds = |class: ClassId, term: &Term| {
            let place = description.place_of(class);
            place.is_register()
                && place.lanes <= self.samples.lanes
                && description.classes[class].width == term.width
        };
        let constants = description
            .classes
            .iter()
            .flat_map(|c| [0, !0].map(|bits| Term::constant(bits, c.width)));
        let values = terms.iter().filter(|term| !term.prim.is_action()).cloned().chain(constants);
        let typed = |terms: Vec<Term>| {
            let pairs = terms.into_iter().unique().cartesian_product(0..description.classes.len());
            pairs.filter(|(term, class)| holds(*class, term)).collect_vec()
        };
        let direct = typed(values.collect());
        let bits = direct.iter().filter(|(term, _)| term.width == 1);
        let spread = bits
            .cartesian_product([32, 64])
            .map(|((bit, _), width)| Term::new(Prim::Sext, width, [bit.clone()]));
        let stored = direct.iter().map(|(term, class)| description.stored(*class, term));
        let stored = typed(stored.chain(spread).collect());
        for (term, class) in direct.into_iter().chain(stored).unique() {
            let waypoint = self.add_waypoint(Some(class), &description.stored(class, &term), false);
            if let (Some(waypoint), Prim::Const(bits), Some(cost)) =
                (waypoint, term.prim, description.classes[class].constants)
            {
                let value =
                    given(waypoint.place, waypoint.bits.clone(), Input::Const(class, bits), cost);
                waypoint.best.get_or_insert(value);
            }
        }
    }

    /// Settles what costs nothing: the goal's operands, and immediates made from them.
    fn add_operands(&mut self, terms: &[Term]) {
        let (description, goal) = (self.description, self.goal);
        let mut random = Random(1);
        for (leaf, &class) in goal.leaves.iter().enumerate() {
            let place = description.classes[class].place;
            let term =
                description.stored(class, &Term::var(leaf, description.classes[class].width));
            let spare = ones(description.places[place].width) & !ones(term.width);
            let bits: Column = self
                .samples
                .column(&term)
                .iter()
                .map(|bits| bits | random.bits() & spare)
                .collect();
            for waypoint in
                self.waypoints.iter_mut().filter(|waypoint| waypoint.place == Some(place))
            {
                if (0..POINTS).all(|at| waypoint.accepts(at, bits[at])) {
                    waypoint.settled = Some(self.settled.len());
                }
            }
            self.settle(given(Some(place), bits, Input::Leaf(leaf), 0));
        }
        let is_dynamic = |prim| match prim {
            Prim::Var(leaf) => !description.place_of(goal.leaves[leaf]).is_immediate(),
            _ => matches!(prim, Prim::Load | Prim::Index) || prim.is_action(),
        };
        if description.computes_immediates {
            let all = terms.iter().cloned().chain([Term::constant(0, 64)]);
            for term in
                all.filter(|term| !term.contains(&is_dynamic) && !matches!(term.prim, Prim::Var(_)))
            {
                let term = if term.width < 64 { Term::new(Prim::Sext, 64, [term]) } else { term };
                self.settle(given(None, self.samples.column(&term), Input::Computed(term), 0));
            }
        }
    }

    fn settle(&mut self, value: Value) {
        let places = &self.description.places;
        let own = value.place.map(|place| &places[place]);
        let is_immediate =
            own.map_or(matches!(value.origin, Origin::Given(_)), |own| own.is_immediate());
        for (id, place) in places.iter().enumerate() {
            let fits = match place.kind {
                Kind::Immediate { min, max, step } => {
                    let fits = |&bits: &u64| {
                        (min..=max).contains(&(bits as i64)) && bits as i64 % step == 0
                    };
                    is_immediate && value.bits.iter().all(fits)
                }
                Kind::Address { .. } => own.is_some_and(|own| own.is_address()),
                _ => value.place == Some(id),
            };
            self.available[id].extend(fits.then_some(self.settled.len()));
        }
        self.settled.push(value);
    }

    /// Attempts the instruction on every choice of values up to `newest` that includes it.
    fn combine(&mut self, id: usize, inst: &Instruction, newest: usize, inputs: &mut Vec<usize>) {
        if inst.cost + self.settled[newest].cost >= self.bound {
            return;
        }
        let Some(&(_, place)) = inst.operands.get(inputs.len()) else {
            return if inputs.contains(&newest) {
                self.attempt(id, inst, inputs)
            };
        };
        let end = self.available[place].partition_point(|&value| value <= newest);
        let is_last_chance = inputs.len() + 1 == inst.operands.len() && !inputs.contains(&newest);
        for choice in if is_last_chance { end.saturating_sub(1) } else { 0 }..end {
            inputs.push(self.available[place][choice]);
            self.combine(id, inst, newest, inputs);
            inputs.pop();
        }
    }

    fn attempt(&mut self, id: usize, inst: &Instruction, inputs: &[usize]) {
        let vars: [&[u64]; MAX_INPUTS] = std::array::from_fn(|n| {
            inputs.get(n).map_or(&[][..], |&input| &self.settled[input].bits)
        });
        let samples = Samples { vars: &vars, lanes: self.samples.lanes };
        let first = samples.eval(&inst.effect, 0);
        let is_open =
            |w: &Waypoint| w.place == inst.result && w.settled.is_none() && w.accepts(0, first);
        let mut reached = self.waypoints.iter().positions(is_open).collect_vec();
        if reached.is_empty() {
            return;
        }
        let needs = inputs.iter().flat_map(|&input| &self.settled[input].needs).chain(inputs);
        let needs = needs.copied().sorted().dedup().collect_vec();
        let cost = inst.cost + needs.iter().map(|&need| self.settled[need].own_cost).sum::<u32>();
        reached.retain(|&w| {
            cost < self.waypoints[w].best.as_ref().map_or(self.bound, |best| best.cost)
        });
        let mut bits: Vec<u64> = Vec::new();
        let lanes = inst.result.map_or(samples.lanes, |place| self.description.places[place].lanes);
        while !reached.is_empty() && bits.len() < POINTS {
            let is_repeat = bits.len() % samples.lanes >= lanes;
            let value = if is_repeat {
                bits[bits.len() - lanes]
            } else {
                samples.eval(&inst.effect, bits.len())
            };
            reached.retain(|&waypoint| self.waypoints[waypoint].accepts(bits.len(), value));
            bits.push(value);
        }
        if reached.is_empty()
            || !samples.holds(&inst.domain)
            || !self.may_read(samples, &inst.effect)
        {
            return;
        }
        let (bits, origin) = (Column::from(bits), Origin::Made(id, inputs.to_vec()));
        let value = Value {
            place: inst.result,
            class: None,
            bits,
            origin,
            own_cost: inst.cost,
            needs,
            cost,
        };
        for waypoint in reached {
            let class = self.waypoints[waypoint].class;
            self.waypoints[waypoint].best = Some(Value { class, ..value.clone() });
            if waypoint == 0 && self.goal.effect.len() == 1 {
                self.bound = cost;
            }
        }
    }

    /// Whether `effect` reads only memory that the goal reads too.
    fn may_read(&self, samples: Samples, effect: &Term) -> bool {
        let allowed = self.goal.effect.iter().flat_map(Term::reads).collect_vec();
        effect.reads().iter().cartesian_product(0..POINTS).all(|((happens, load), at)| {
            let covers = |(happens, wider): &(Term, Term)| {
                let offset = samples
                    .eval(&load.args[0], at)
                    .wrapping_sub(self.samples.eval(&wider.args[0], at));
                self.samples.eval(happens, at) != 0
                    && wider
                        .width
                        .checked_sub(load.width)
                        .is_some_and(|spare| offset <= (spare / 8).into())
            };
            samples.eval(happens, at) == 0 || allowed.iter().any(covers)
        })
    }

    /// The steps to the first `goals` waypoints. Those come last, so every load precedes every store.
    fn rule(&self, goals: usize) -> Option<Rule> {
        let ends =
            self.waypoints[..goals].iter().filter_map(|waypoint| waypoint.settled).collect_vec();
        let needs = ends.iter().flat_map(|&end| &self.settled[end].needs).sorted().dedup();
        let values = needs.chain(&ends).copied().collect_vec();
        let (mut steps, mut inputs) = (Vec::new(), vec![None; self.settled.len()]);
        for &value in &values {
            inputs[value] = Some(match &self.settled[value].origin {
                Origin::Given(input) => input.clone(),
                Origin::Made(instruction, reads) => {
                    let inputs = reads.iter().filter_map(|&read| inputs[read].clone()).collect();
                    steps.push(Step {
                        instruction: *instruction,
                        class: self.settled[value].class,
                        inputs,
                    });
                    Input::Step(steps.len() - 1)
                }
            });
        }
        let cost = values.iter().map(|&value| self.settled[value].own_cost).sum();
        let ends = ends.iter().filter_map(|&end| inputs[end].clone()).collect();
        (cost <= self.bound).then(|| Rule { goal: self.goal.clone(), steps, ends, cost })
    }
}

fn given(place: Option<PlaceId>, bits: Column, input: Input, cost: u32) -> Value {
    Value {
        place,
        class: None,
        bits,
        origin: Origin::Given(input),
        own_cost: cost,
        needs: vec![],
        cost,
    }
}

/// A rule uses no longer vector than its goal may, and a quiet one raises nothing that its goal would
/// not. Widening a float raises only for a signalling NaN, as any use of it does.
fn may_serve(description: &Description, inst: &Instruction, goal: &Goal, lanes: usize) -> bool {
    let is_quiet = goal.leaves.iter().any(|&class| description.classes[class].is_quiet);
    inst.export.is_none()
        && description.lanes_among(inst.places()) <= lanes
        && !(is_quiet
            && (inst.signals
                || inst.effect.contains(&|prim| prim != Prim::Fconvert && is_foreign(goal, prim))))
        && (inst.folded.is_none() || !is_foreign(goal, Prim::Load))
}

/// Whether the primitive can fault or raise, and the goal does not use it.
fn is_foreign(goal: &Goal, prim: Prim) -> bool {
    (prim.rounds() || prim == Prim::Load)
        && !goal.effect.iter().any(|term| term.contains(&|own| own == prim))
}
