//! The data edges of the dependence graph: through variables, memory, calls, messages and files.
//!
//! A local scalar that is read by name sees the stores by name that reach it in the flow of
//! control. Everything else in memory sees every store that may overlap it, whenever it happens.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{FunctionId, Program, VarId};
use crate::graph::*;
use crate::points_to::{InstanceId, LocationId, PointsTo, Site, argument_for};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    Value(Site),
    /// The contents of a location, or only what is stored there through pointers.
    Memory {
        location: LocationId,
        by_name_too: bool,
    },
}

pub struct Dependences<'a> {
    pub program: &'a Program,
    pub graph: &'a Graph,
    pub points_to: PointsTo,
    /// By location.
    stores: Vec<Vec<Site>>,
    sends: FxHashMap<Channel, Vec<Site>>,
    /// By unit: its steps in each function that has it.
    steps: Vec<Vec<(FunctionId, Vec<Value>)>>,
    /// By function.
    instances: Vec<Vec<InstanceId>>,
    reaching: RefCell<FxHashMap<(FunctionId, Value), Vec<Value>>>,
    /// The ends of collectives that may meet another place's call on some other rank.
    misaligned: FxHashSet<Site>,
}

impl<'a> Dependences<'a> {
    pub fn new(program: &'a Program, graph: &'a Graph) -> Result<Self> {
        let is_main = |function: &crate::ast::Function| {
            function.name == "main" && function.class.is_none() && function.definition.is_some()
        };
        let Some((main, _)) =
            FunctionId::enumerate(&program.functions).find(|(_, function)| is_main(function))
        else {
            return Err(Error(
                "none of the sources defines `main`: give all the files of one program".into(),
            ));
        };
        let points_to = PointsTo::solve(program, graph, &[graph.start_up(), main]);
        let mut steps: Vec<Vec<(FunctionId, Vec<Value>)>> = vec![Vec::new(); graph.units.len()];
        for (function, body) in FunctionId::enumerate(&graph.bodies) {
            for value in body.values() {
                let users = &mut steps[body[value].unit.index()];
                match users.last_mut() {
                    Some((last, values)) if *last == function => values.push(value),
                    _ => users.push((function, vec![value])),
                }
            }
        }
        let mut stores = vec![Vec::new(); points_to.locations.len()];
        let mut instances = vec![Vec::new(); graph.bodies.len()];
        let mut sends: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (instance, function) in InstanceId::enumerate(&points_to.instances)
            .map(|(id, instance)| (id, instance.function))
        {
            instances[function.index()].push(instance);
            for site in graph[function].values().map(|value| Site { instance, value }) {
                match &graph[function][site.value].op {
                    &Op::Store { address, .. } => {
                        points_to
                            .targets(site.with(address))
                            .iter()
                            .for_each(|target| stores[target.index()].push(site));
                    }
                    Op::Send(_, envelope) => sends.entry(envelope.channel).or_default().push(site),
                    _ => {}
                }
            }
        }
        let (reaching, misaligned) = Default::default();
        let mut dependences = Dependences {
            program,
            graph,
            points_to,
            stores,
            sends,
            steps,
            instances,
            reaching,
            misaligned,
        };
        dependences.misaligned = dependences.misaligned_collectives();
        Ok(dependences)
    }

    pub fn body(&self, instance: InstanceId) -> &'a Body {
        &self.graph[self.points_to[instance].function]
    }

    pub fn step(&self, site: Site) -> &'a Step {
        &self.body(site.instance)[site.value]
    }

    pub fn sites_in(&self, instance: InstanceId) -> impl Iterator<Item = Site> + use<> {
        self.body(instance).values().map(move |value| Site { instance, value })
    }

    pub fn sites(&self) -> impl Iterator<Item = Site> {
        InstanceId::enumerate(&self.points_to.instances)
            .flat_map(|(instance, _)| self.sites_in(instance))
    }

    /// The unit's own steps, in every instance.
    pub fn sites_of(&self, unit: UnitId) -> impl Iterator<Item = Site> {
        self.steps[unit.index()].iter().flat_map(|(function, values)| {
            let instances = self.instances[function.index()].iter();
            instances
                .flat_map(|&instance| values.iter().map(move |&value| Site { instance, value }))
        })
    }

    pub fn sites_of_in(&self, unit: UnitId, instance: InstanceId) -> impl Iterator<Item = Site> {
        let own = self.steps[unit.index()]
            .iter()
            .filter(move |user| user.0 == self.points_to[instance].function);
        own.flat_map(move |(_, values)| values.iter().map(move |&value| Site { instance, value }))
    }

    /// All that a datum is made from.
    pub fn sources(&self, datum: Datum) -> Vec<Datum> {
        let site = match datum {
            Datum::Value(site) => site,
            Datum::Memory { location, by_name_too } => {
                return self
                    .stores_to(location, by_name_too)
                    .into_iter()
                    .map(Datum::Value)
                    .collect();
            }
        };
        let op = &self.step(site).op;
        let mut sites: Vec<_> = op.inputs().iter().map(|&input| site.with(input)).collect();
        let mut memory = Vec::new();
        match *op {
            Op::Load { address, local, .. } => {
                let targets = self.points_to.targets(site.with(address)).iter();
                memory.extend(
                    targets
                        .map(|&location| Datum::Memory { location, by_name_too: local.is_none() }),
                );
                sites.extend(local.map_or(Vec::new(), |var| self.reaching(site, var)));
            }
            Op::Store { address, .. } => sites.push(site.with(address)),
            Op::This | Op::Parameter(_) => sites.extend(self.arguments(site)),
            Op::Call { .. } => {
                let inside =
                    self.points_to.callees(site).iter().flat_map(|&callee| self.sites_in(callee));
                sites.extend(inside.filter(|&inner| matches!(self.step(inner).op, Op::Return(_))));
            }
            Op::Receive(ref envelope) => {
                let senders = self.senders(site, envelope);
                for &opening in senders.iter().filter(|_| envelope.channel == Channel::File) {
                    let stream = opening.with(self.step(opening).op.inputs()[0]);
                    let streams = self.points_to.targets(stream).iter();
                    let writes = streams.flat_map(|&stream| self.stores_to(stream, true));
                    sites.extend(writes.filter(|&write| self.may_precede(write, site)));
                }
                sites.extend(senders)
            }
            _ => {}
        }
        sites.into_iter().map(Datum::Value).chain(memory).collect()
    }

    pub fn overlapping(&self, location: LocationId) -> Vec<LocationId> {
        let mut overlapping = vec![location];
        let mut next = 0;
        while let Some(&outer) = overlapping.get(next) {
            overlapping.extend(&self.points_to[outer].children);
            next += 1;
        }
        overlapping.extend(self.points_to.enclosing(location).skip(1));
        overlapping
    }

    fn stores_to(&self, location: LocationId, by_name_too: bool) -> Vec<Site> {
        let counts = |site: &Site| {
            by_name_too || matches!(self.step(*site).op, Op::Store { local: None, .. })
        };
        self.overlapping(location)
            .iter()
            .flat_map(|other| self.stores[other.index()].iter().copied())
            .filter(counts)
            .collect()
    }

    fn reaching(&self, load: Site, var: VarId) -> Vec<Site> {
        let mut known = self.reaching.borrow_mut();
        let key = (self.points_to[load.instance].function, load.value);
        let stores = known
            .entry(key)
            .or_insert_with(|| self.body(load.instance).reaching_stores(load.value, var));
        stores.iter().map(|&store| load.with(store)).collect()
    }

    fn arguments(&self, parameter: Site) -> impl Iterator<Item = Site> {
        let callers = self.points_to[parameter.instance].callers.iter();
        callers.filter_map(move |&call| {
            Some(call.with(argument_for(&self.step(call).op, &self.step(parameter).op)?))
        })
    }

    /// The value, where it is one constant that is only copied on its way here.
    fn constant(&self, mut site: Site) -> Option<Constant> {
        const LONGEST_CHAIN: usize = 64;
        for _ in 0..LONGEST_CHAIN {
            let origins: Vec<_> = match self.step(site).op {
                Op::Constant(constant) => {
                    return Some(constant)
                        .filter(|constant| !matches!(constant, Constant::Other | Constant::Own));
                }
                Op::Store { value, .. } | Op::Point(value, _) => vec![site.with(value)],
                Op::Parameter(_) => self.arguments(site).collect(),
                Op::Load { address, local, .. } => self.only_stores(site, address, local)?,
                _ => return None,
            };
            let [only] = origins[..] else { return None };
            site = only;
        }
        None
    }

    /// The stores that a load of a scalar variable can see, apart from its being uninitialised.
    fn only_stores(&self, load: Site, address: Value, local: Option<VarId>) -> Option<Vec<Site>> {
        let Op::Address(Object::Var(var)) = self.step(load.with(address)).op else { return None };
        let [location] = self.points_to.targets(load.with(address))[..] else { return None };
        let mut stores = self.stores_to(location, local.is_none());
        stores.extend(local.map_or(Vec::new(), |var| self.reaching(load, var)));
        stores.retain(|&store| {
            !matches!(self.step(store.with(self.step(store).op.inputs()[0])).op, Op::Undefined)
        });
        // A static variable starts as zero, which no program takes for its rank.
        let is_rank = |&store: &Site| self.constant(store) == Some(Constant::WorldRank);
        let is_direct = |&store: &Site| {
            matches!(self.step(store.with(self.step(store).op.inputs()[0])).op, Op::Constant(_))
        };
        (self.program[var].owner.is_some()
            || stores.iter().all(|store| is_direct(store) && is_rank(store)))
        .then_some(stores)
    }

    /// Whether the branches around a site show that this rank of the world never runs it.
    fn excludes(&self, site: Site, rank: i64) -> bool {
        let rules_out =
            |site: Site, arm: &Arm| match arm.compared.map(|value| self.constant(site.with(value)))
            {
                [Some(Constant::WorldRank), Some(Constant::Int(tested))]
                | [Some(Constant::Int(tested)), Some(Constant::WorldRank)] => {
                    arm.are_equal != (tested == rank)
                }
                _ => false,
            };
        self.only_path(site).into_iter().flatten().any(|site| {
            self.body(site.instance)
                .arms
                .iter()
                .any(|arm| arm.steps.contains(&site.value) && rules_out(site, arm))
        })
    }

    /// Whether one end of a message names a rank that never runs the other end, as a worker's
    /// results and its next task both name the master.
    fn is_misdirected(&self, end: Site, other: Site) -> bool {
        let Envelope { communicator, peer, .. } = *self.envelope(end);
        let route = [communicator, peer].map(|value| self.constant(end.with(value?)));
        matches!(route, [Some(Constant::World), Some(Constant::Int(rank @ 0..))] if self.excludes(other, rank))
    }

    fn envelope(&self, site: Site) -> &'a Envelope {
        match &self.step(site).op {
            Op::Send(_, envelope) | Op::Receive(envelope) => envelope,
            other => unreachable!("{other:?} has no envelope"),
        }
    }

    fn may_match(&self, first: Site, second: Site) -> bool {
        let differ = |field: fn(&Envelope) -> Option<Value>| {
            let known = |site: Site| {
                let constant = self.constant(site.with(field(self.envelope(site))?))?;
                // MPI_ANY_TAG is negative, and programs send anything as bytes.
                (!matches!(constant, Constant::ByteType | Constant::WorldRank | Constant::Int(..0)))
                    .then_some(constant)
            };
            known(first).zip(known(second)).is_some_and(|(first, second)| first != second)
        };
        !differ(|envelope| envelope.datatype) && !differ(|envelope| envelope.label)
    }

    fn senders(&self, receive: Site, envelope: &Envelope) -> Vec<Site> {
        let sends =
            self.sends.get(&envelope.channel).map_or(&[][..], Vec::as_slice).iter().copied();
        let is_own = |send: Site| {
            send.instance == receive.instance && self.call_of(send) == self.call_of(receive)
        };
        let feeds = |&send: &Site| match envelope.channel {
            Channel::File => self.may_precede(send, receive),
            Channel::PointToPoint => {
                self.may_match(send, receive)
                    && !self.is_misdirected(send, receive)
                    && !self.is_misdirected(receive, send)
            }
            Channel::Collective(_) => {
                is_own(send)
                    || self.may_match(send, receive)
                        && self.misaligned.contains(&receive)
                        && self.misaligned.contains(&send)
            }
        };
        sends.filter(feeds).collect()
    }

    /// The anchor that ends the steps of the MPI call to which a send or receive belongs.
    fn call_of(&self, site: Site) -> Option<Value> {
        let body = self.body(site.instance);
        body.values()
            .skip(site.value.index())
            .find(|&value| matches!(body[value].op, Op::Anchor(_)))
    }

    /// In the end every rank has made the same collective calls. So where all ranks run a call
    /// alike, they meet in that very call, unless they can fall out of step before it and also
    /// make up for that after it.
    fn misaligned_collectives(&self) -> FxHashSet<Site> {
        let mut channels: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for site in self.sites() {
            if let Op::Send(_, envelope) | Op::Receive(envelope) = &self.step(site).op
                && let Channel::Collective(name) = envelope.channel
            {
                channels.entry(name).or_default().push(site);
            }
        }
        let (mut misaligned, mut uniform) = (FxHashSet::default(), FxHashSet::default());
        for ends in channels.into_values() {
            let (diverging, alike): (Vec<_>, Vec<_>) =
                ends.into_iter().partition(|&end| self.diverges(end, &mut uniform));
            misaligned.extend(alike.into_iter().filter(|&end| {
                let rivals = || diverging.iter().filter(move |&&other| self.may_match(other, end));
                rivals().any(|&other| self.may_precede(other, end))
                    && rivals().any(|&other| self.may_precede(end, other))
            }));
            misaligned.extend(diverging);
        }
        misaligned
    }

    /// The calls that lead to a site and then the site, if there is just one such chain.
    fn only_path(&self, site: Site) -> Option<Vec<Site>> {
        let mut path = vec![site];
        loop {
            match self.points_to[path[0].instance].callers[..] {
                [] => return Some(path),
                [call] if call.instance < path[0].instance => path.insert(0, call),
                _ => return None,
            }
        }
    }

    /// Whether some rank can run `first` before some rank runs `second`.
    fn may_precede(&self, first: Site, second: Site) -> bool {
        let (Some(first), Some(second)) = (self.only_path(first), self.only_path(second)) else {
            return true;
        };
        let is_hidden =
            |&call: &Site| matches!(self.step(call).op, Op::Call { target: Target::Hidden(_), .. });
        if second.iter().any(is_hidden) {
            return true;
        }
        for (&first, &second) in first.iter().zip(&second) {
            let step = self.step(first);
            if first.instance != second.instance {
                return first.instance != InstanceId::MAIN;
            }
            if first != second {
                return first < second || step.outermost == self.step(second).outermost;
            }
            if step.nest.is_some() || step.outermost == Value(0) {
                return true;
            }
        }
        true
    }
}
