//! Finds the *decisions*: conditions and sizes that steer communication and depend on computed values.
//!
//! Computation is told from set-up by where it happens. A *compute loop* is a long loop with no
//! communication in it. What such a loop stores counts as computed if it is a real number, or if it
//! comes from a nest of them inside a communicating loop; so does the time of day. This only
//! chooses what to report and what is too dear to keep for a cost: the slice is right either way.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::control::Influence;
use crate::depend::{Datum, Dependences};
use crate::graph::*;
use crate::points_to::{InstanceId, Site};
use crate::slice::{Cut, Fact, Slice};

pub struct Decision {
    pub point: UnitId,
    /// One computation on which it depends.
    pub origin: Site,
}

#[derive(Clone, Copy, Default)]
struct Heat {
    compute_loops: usize,
    in_communicating_loop: bool,
}

pub struct Workload<'a> {
    dependences: &'a Dependences<'a>,
    communicating: FxHashSet<UnitId>,
    /// By instance: the loops around its first call.
    heat: Vec<Heat>,
}

impl<'a> Workload<'a> {
    pub fn new(dependences: &'a Dependences<'a>) -> Self {
        let calls = dependences.sites().filter(|&site| {
            matches!(dependences.step(site).op, Op::Anchor(Anchor::Mpi(name)) if name != "MPI_Abort")
        });
        let communicating = dependences.controllers(calls, false);
        let mut workload = Workload { dependences, communicating, heat: Vec::new() };
        for (id, instance) in InstanceId::enumerate(&dependences.points_to.instances) {
            let call = instance.callers.first().filter(|call| call.instance < id);
            workload.heat.push(call.map_or(Heat::default(), |&call| workload.heat_at(call)));
        }
        workload
    }

    fn heat_at(&self, site: Site) -> Heat {
        let mut heat = self.heat[site.instance.index()];
        for around in self.dependences.body(site.instance).loops_around(site.value) {
            if self.communicating.contains(&around.unit) {
                heat.in_communicating_loop |= !around.short;
            } else if !around.short {
                heat.compute_loops += 1;
            }
        }
        heat
    }

    pub fn is_in_compute_loop(&self, site: Site) -> bool {
        self.heat_at(site).compute_loops > 0
    }

    fn is_computed(&self, site: Site) -> bool {
        match self.dependences.step(site).op {
            Op::Clock => true,
            Op::Store { real: true, .. } => self.is_in_compute_loop(site),
            Op::Store { .. } => matches!(
                self.heat_at(site),
                Heat { compute_loops: 2.., in_communicating_loop: true }
            ),
            _ => false,
        }
    }

    /// Whether keeping the step would bring back work that a skeleton is meant to lose.
    pub fn is_work(&self, site: Site) -> bool {
        match self.dependences.step(site).op {
            _ if self.is_computed(site) => true,
            Op::Store { local, .. } => {
                self.heat_at(site).compute_loops > usize::from(local.is_some())
            }
            _ => false,
        }
    }

    /// The decisions that the MPI calls meet first, in the order of the text.
    pub fn decisions(&self) -> Vec<Decision> {
        let dependences = self.dependences;
        let anchors =
            dependences.sites().filter(|&site| matches!(dependences.step(site).op, Op::Anchor(_)));
        let steering = dependences.controllers(anchors, true);
        // A point in a compute loop is part of the computation, unless it steers an anchor itself.
        let mut points: FxHashMap<UnitId, Vec<Site>> = FxHashMap::default();
        let mut inside = FxHashSet::default();
        for site in dependences.sites() {
            if let Op::Point(_, point) = dependences.step(site).op {
                points.entry(point).or_default().push(site);
                if self.is_in_compute_loop(site) && !steering.contains(&dependences.step(site).unit)
                {
                    inside.insert(point);
                }
            }
        }
        points.retain(|point, _| !inside.contains(point));
        let origins = self.origins(&points);
        let origin_of = |sites: &[Site]| {
            let operand = |&site: &Site| {
                Influence::Datum(Datum::Value(site.with(dependences.step(site).op.inputs()[0])))
            };
            sites.iter().find_map(|site| origins.get(&operand(site)).copied())
        };
        let mut decisions: Vec<_> = points
            .iter()
            .filter_map(|(&point, sites)| Some(Decision { point, origin: origin_of(sites)? }))
            .collect();
        let slice = Slice::new(
            dependences,
            decisions.iter().map(|decision| (decision.point, Cut::Replay)).collect(),
        );
        decisions.retain(|decision| {
            points[&decision.point].iter().any(|&site| slice.holds(Fact::value(site)))
        });
        decisions.sort_by_key(|decision| dependences.graph[decision.point].span);
        decisions
    }

    /// For all that a computed value reaches without passing one of the points, that computation.
    fn origins(&self, points: &FxHashMap<UnitId, Vec<Site>>) -> FxHashMap<Influence, Site> {
        let dependences = self.dependences;
        let value = Influence::value;
        let mut stack: Vec<_> = points
            .values()
            .flatten()
            .map(|&site| value(site.with(dependences.step(site).op.inputs()[0])))
            .collect();
        let mut seen: FxHashSet<_> = stack.iter().copied().collect();
        let mut users: FxHashMap<Influence, Vec<Influence>> = FxHashMap::default();
        let mut computed = Vec::new();
        while let Some(node) = stack.pop() {
            if let Influence::Datum(Datum::Value(site)) = node {
                if self.is_computed(site) {
                    computed.push(site);
                    continue;
                }
                if matches!(dependences.step(site).op, Op::Point(_, point) if points.contains_key(&point))
                {
                    continue;
                }
            }
            for source in dependences.influences(node) {
                users.entry(source).or_default().push(node);
                stack.extend(seen.insert(source).then_some(source));
            }
        }
        computed.sort();
        let mut origins: FxHashMap<_, _> =
            computed.iter().map(|&site| (value(site), site)).collect();
        let mut queue: std::collections::VecDeque<_> = computed.into_iter().map(value).collect();
        while let Some(node) = queue.pop_front() {
            let origin = origins[&node];
            // Logs hold the time of day, and no program takes its settings from its own log.
            let is_logged = |user: &&Influence| {
                matches!(dependences.step(origin).op, Op::Clock)
                    && matches!(user, Influence::Datum(Datum::Value(site)) if matches!(
                        dependences.step(*site).op, Op::Receive(Envelope { channel: Channel::File, .. })))
            };
            for &user in users.get(&node).into_iter().flatten().filter(|user| !is_logged(user)) {
                origins.entry(user).or_insert_with(|| {
                    queue.push_back(user);
                    origin
                });
            }
        }
        origins
    }
}
