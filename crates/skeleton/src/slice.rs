//! The backward slice: all that the anchors need, found breadth first so that each reason is short.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::depend::{Datum, Dependences};
use crate::graph::*;
use crate::points_to::{InstanceId, Origin, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    Needed(Datum),
    Kept(UnitId),
    /// The instance may run in the skeleton, and so its kept units must be safe to run.
    Entered(InstanceId),
    /// The instance runs in the skeleton just when it does in the original.
    Active(InstanceId),
}

impl Fact {
    pub fn value(site: Site) -> Fact {
        Fact::Needed(Datum::Value(site))
    }
}

/// How a fact serves the one that led to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// Within one line of reasoning: a value and its unit, or a unit and its operands.
    Itself,
    Data,
    Control,
    Call,
    Need(Need),
    /// The following have no fact behind them.
    Anchor,
    Cost,
    Release,
    Message,
}

/// What the user put in the place of a value that depends on the computation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    Replay,
    Count(i64),
    Always(bool),
}

pub struct Slice<'a> {
    pub dependences: &'a Dependences<'a>,
    pub cuts: FxHashMap<UnitId, Cut>,
    reasons: FxHashMap<Fact, (Link, Option<Fact>)>,
    /// Every fact in the order of its finding, so that an attempt can be undone.
    trail: Vec<Fact>,
    queue: VecDeque<Fact>,
}

impl<'a> Slice<'a> {
    pub fn new(dependences: &'a Dependences<'a>, cuts: FxHashMap<UnitId, Cut>) -> Slice<'a> {
        let mut slice = Slice {
            dependences,
            cuts,
            reasons: FxHashMap::default(),
            trail: Vec::new(),
            queue: VecDeque::new(),
        };
        // MPI calls go first, so that reasons lead to them wherever they can.
        for is_mpi in [true, false] {
            for site in dependences.sites() {
                if matches!(&dependences.step(site).op, Op::Anchor(anchor) if matches!(anchor, Anchor::Mpi(_)) == is_mpi)
                {
                    slice.learn(Fact::value(site), Link::Anchor, None);
                }
            }
            slice.close(&|_| false);
        }
        for (entry, _) in InstanceId::enumerate(&dependences.points_to.instances).take(2) {
            slice.learn(Fact::Active(entry), Link::Anchor, None);
        }
        slice.close(&|_| false);
        slice
    }

    pub fn holds(&self, fact: Fact) -> bool {
        self.reasons.contains_key(&fact)
    }

    pub fn keeps(&self, unit: UnitId) -> bool {
        self.holds(Fact::Kept(unit))
    }

    pub fn runs(&self, site: Site) -> bool {
        self.holds(Fact::Entered(site.instance)) && self.keeps(self.dependences.step(site).unit)
    }

    pub fn reason(&self, fact: Fact) -> (Link, Option<Fact>) {
        self.reasons[&fact]
    }

    /// Adds facts with all that they need, unless that takes in a site that is too dear.
    pub fn attempt(
        &mut self,
        facts: &[Fact],
        link: Link,
        is_too_dear: &dyn Fn(Site) -> bool,
    ) -> bool {
        let known = self.trail.len();
        facts.iter().for_each(|&fact| self.learn(fact, link, None));
        let succeeded = self.close(is_too_dear);
        if !succeeded {
            self.queue.clear();
            self.trail.drain(known..).for_each(|fact| _ = self.reasons.remove(&fact));
        }
        succeeded
    }

    fn learn(&mut self, fact: Fact, link: Link, cause: Option<Fact>) {
        if !self.holds(fact) {
            self.reasons.insert(fact, (link, cause));
            self.trail.push(fact);
            self.queue.push_back(fact);
        }
    }

    fn close(&mut self, is_too_dear: &dyn Fn(Site) -> bool) -> bool {
        while let Some(fact) = self.queue.pop_front() {
            match fact {
                Fact::Needed(Datum::Value(site)) if is_too_dear(site) => return false,
                Fact::Needed(datum) => self.need(datum),
                Fact::Kept(unit) => self.keep(unit),
                Fact::Entered(instance) => self.enter(instance),
                Fact::Active(instance) => self.activate(instance),
            }
        }
        true
    }

    fn need(&mut self, datum: Datum) {
        let (dependences, cause) = (self.dependences, Some(Fact::Needed(datum)));
        if let Datum::Value(site) = datum {
            let step = dependences.step(site);
            self.learn(Fact::Kept(step.unit), Link::Itself, cause);
            self.learn(Fact::Active(site.instance), Link::Itself, cause);
            if let Op::Point(_, unit) = step.op
                && let Some(&cut) = self.cuts.get(&unit)
            {
                // A recording holds every evaluation of the point, so the skeleton must make them all.
                for other in dependences.sites_of(unit).filter(|_| cut == Cut::Replay) {
                    self.learn(Fact::Active(other.instance), Link::Itself, cause);
                }
                return;
            }
        }
        for source in dependences.sources(datum) {
            self.learn(Fact::Needed(source), Link::Data, cause);
        }
    }

    fn keep(&mut self, id: UnitId) {
        let (dependences, cause) = (self.dependences, Some(Fact::Kept(id)));
        let unit = &dependences.graph[id];
        if let Some(parent) = unit.parent {
            self.learn(Fact::Kept(parent), Link::Control, cause);
        }
        for &(other, need) in &unit.needs {
            self.learn(Fact::Kept(other), Link::Need(need), cause);
        }
        for site in dependences.sites_of(id) {
            if self.holds(Fact::Entered(site.instance)) {
                self.run(site);
            }
        }
    }

    fn activate(&mut self, instance: InstanceId) {
        let (dependences, cause) = (self.dependences, Some(Fact::Active(instance)));
        self.learn(Fact::Entered(instance), Link::Itself, cause);
        for &call in &dependences.points_to[instance].callers {
            self.learn(Fact::Kept(dependences.step(call).unit), Link::Call, cause);
            self.learn(Fact::Active(call.instance), Link::Call, cause);
        }
    }

    fn enter(&mut self, instance: InstanceId) {
        let (dependences, cause) = (self.dependences, Some(Fact::Entered(instance)));
        self.learn(Fact::Kept(dependences.body(instance).steps[0].unit), Link::Itself, cause);
        for site in dependences.sites_in(instance) {
            if self.keeps(dependences.step(site).unit) {
                self.run(site);
            }
        }
    }

    /// What a step needs merely in order to run.
    fn run(&mut self, site: Site) {
        let step = self.dependences.step(site);
        let cause = Some(Fact::Kept(step.unit));
        if let Some(operand) = step.op.requirement() {
            self.learn(Fact::value(site.with(operand)), Link::Itself, cause);
        }
        match step.op {
            Op::Hold(unit) => self.learn(Fact::Kept(unit), Link::Need(Need::Syntax), cause),
            Op::Buffer { address, datatype, unit }
                if !self.is_plain_buffer(site.with(address), datatype) =>
            {
                self.learn(Fact::Kept(unit), Link::Itself, cause);
            }
            Op::Call { .. } => {
                for &callee in self.dependences.points_to.callees(site) {
                    self.learn(Fact::Entered(callee), Link::Itself, cause);
                }
            }
            _ => {}
        }
    }

    /// Not `MPI_IN_PLACE` or `MPI_BOTTOM`, and not described by addresses.
    fn is_plain_buffer(&self, address: Site, datatype: Option<Value>) -> bool {
        let points_to = &self.dependences.points_to;
        let targets = points_to.targets(address);
        !targets.is_empty()
            && !targets
                .iter()
                .any(|&target| points_to[target].origin == Origin::Named(Object::ABSOLUTE, None))
            && datatype.is_none_or(|datatype| points_to.targets(address.with(datatype)).is_empty())
    }
}
