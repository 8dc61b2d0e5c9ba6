//! What a skeleton gets beyond the slice, wherever that brings no real work back: the release of
//! its memory, its error messages, and the variables of its costs.

use rustc_hash::FxHashSet;

use crate::cost::Formula;
use crate::decide::Workload;
use crate::graph::*;
use crate::points_to::{Origin, Site};
use crate::slice::{Fact, Link, Slice};

/// The cost that takes a removed statement's place.
pub struct Charge<'a> {
    pub statement: UnitId,
    pub formula: &'a Formula,
}

pub fn add<'a>(slice: &mut Slice<'a>, workload: &Workload) -> Vec<Charge<'a>> {
    let is_work = |site| workload.is_work(site);
    keep_messages(slice, &is_work);
    let mut tried = FxHashSet::default();
    while keep_releases(slice, &is_work) | keep_costs(slice, workload, &mut tried) {}
    let graph = slice.dependences.graph;
    let charge = |(id, unit): (UnitId, &'a Unit)| match &unit.form {
        Form::Cost(cost)
            if tried.contains(&id) && !cost.covers.iter().any(|&unit| slice.keeps(unit)) =>
        {
            Some(Charge {
                statement: cost.statement,
                formula: if slice.keeps(id) { &cost.formula } else { &cost.estimate },
            })
        }
        _ => None,
    };
    let mut charges: Vec<_> = UnitId::enumerate(&graph.units).filter_map(charge).collect();
    charges.sort_by_key(|charge| graph[charge.statement].span);
    charges
}

/// Output in a block that ends in an exit or a jump usually says what went wrong.
fn keep_messages(slice: &mut Slice, is_work: &dyn Fn(Site) -> bool) {
    let dependences = slice.dependences;
    let graph = dependences.graph;
    let jumps = graph.units.iter().flat_map(|unit| &unit.needs).filter(|need| need.1 == Need::Jump);
    let mut exits: FxHashSet<_> = jumps.map(|need| need.0).collect();
    for step in dependences.sites().map(|site| dependences.step(site)) {
        if matches!(step.op, Op::Anchor(Anchor::Exit | Anchor::Mpi("MPI_Abort"))) {
            exits.insert(step.unit);
        }
    }
    for site in dependences.sites().filter(|&site| matches!(dependences.step(site).op, Op::Print)) {
        let ends_in_exit = |unit: UnitId| {
            graph[unit].parent.is_some()
                && graph[unit]
                    .children
                    .last()
                    .is_some_and(|last| exits.contains(last) && slice.keeps(*last))
        };
        let is_message = graph.ancestors(dependences.step(site).unit).take(4).any(ends_in_exit);
        if is_message && slice.holds(Fact::Entered(site.instance)) {
            slice.attempt(&[Fact::value(site)], Link::Message, is_work);
        }
    }
}

fn keep_releases(slice: &mut Slice, is_work: &dyn Fn(Site) -> bool) -> bool {
    let (dependences, mut changed) = (slice.dependences, false);
    for site in dependences.sites() {
        if let Op::Release(pointer) = dependences.step(site).op
            && !slice.runs(site)
        {
            let mut targets = dependences.points_to.targets(site.with(pointer)).iter();
            if targets.any(|&target| matches!(dependences.points_to[target].origin, Origin::Made(made) if slice.runs(made))) {
                changed |= slice.attempt(&[Fact::value(site)], Link::Release, is_work);
            }
        }
    }
    changed
}

/// A branch or a call is opened if it can be, so that each loop is charged where it stands, with
/// its own variables. Otherwise it is charged as a whole.
fn keep_costs(slice: &mut Slice, workload: &Workload, tried: &mut FxHashSet<UnitId>) -> bool {
    let (dependences, before) = (slice.dependences, tried.len());
    let is_work = |site| workload.is_work(site);
    let mut in_compute_loop = FxHashSet::default();
    for site in
        dependences.sites().filter(|&site| slice.runs(site) && workload.is_in_compute_loop(site))
    {
        let around = dependences.body(site.instance).loops_around(site.value);
        in_compute_loop.extend(around.map(|around| around.unit).take(1));
    }
    for (id, unit) in UnitId::enumerate(&dependences.graph.units) {
        let (Form::Cost(cost), Some(parent)) = (&unit.form, unit.parent) else { continue };
        if !slice.keeps(parent)
            || tried.contains(&id)
            || cost.covers.iter().any(|&unit| slice.keeps(unit))
        {
            continue;
        }
        let is_repeated =
            dependences.graph.ancestors(parent).any(|outer| in_compute_loop.contains(&outer));
        if cost.formula.is_heavy || is_repeated {
            tried.insert(id);
            let covers: Vec<_> = cost.covers.iter().copied().map(Fact::Kept).collect();
            if !(cost.formula.can_open
                && !is_repeated
                && slice.attempt(&covers, Link::Cost, &is_work))
            {
                slice.attempt(&[Fact::Kept(id)], Link::Cost, &is_work);
            }
        }
    }
    tried.len() > before
}
