//! Which names a tree gives, and on which of its paths.

use crate::component::{Component, Kind, position};
use crate::report::{Report, listed, quoted, suggesting, warning};
use std::collections::BTreeSet;

type Set<'a> = BTreeSet<&'a str>;

/// The outputs of all leaves, whatever the keys of a `!Switch` say.
pub fn supplied(root: &Component) -> Vec<String> {
    let (mut names, mut pending) = (Set::new(), vec![root]);
    while let Some(component) = pending.pop() {
        match &component.kind {
            Kind::Switch(branches) if !branches.is_empty() => {
                pending.extend(component.kind.parts())
            }
            _ if component.children.is_empty() => names.extend(own(component)),
            _ => pending.extend(component.children.iter().map(|child| &**child)),
        }
    }
    names.into_iter().map(str::to_owned).collect()
}

/// Gives the names that can be requested, and warns of each path that lacks what it may be asked for.
pub fn check(root: &Component, report: &mut Report) -> Vec<String> {
    let names = requestable(root);
    find_gaps(root, &names, report);
    names.into_iter().map(str::to_owned).collect()
}

/// What a component without children, or a `!Switch`, says of names that it does not have.
pub fn lack(component: &Component, missing: &[&str]) -> String {
    match component.kind {
        Kind::Switch(_) => format!("no key of this `!Switch` has {}", listed(missing)),
        _ => format!("this `{}` does not give {}", component.tag, listed(missing)),
    }
}

/// Those of `wanted` that such a component does not have.
pub fn missing<'a>(
    component: &Component,
    wanted: impl IntoIterator<Item = &'a str>,
) -> Vec<&'a str> {
    let has = |name: &str| match &component.kind {
        Kind::Switch(branches) => branches.iter().any(|each| position(&each.names, name).is_some()),
        _ => !component.children.is_empty() || position(&component.outputs, name).is_some(),
    };
    wanted.into_iter().filter(|name| !has(name)).collect()
}

fn own(component: &Component) -> impl Iterator<Item = &str> {
    component.outputs.iter().map(String::as_str)
}

fn requestable(component: &Component) -> Set<'_> {
    let mut names = Set::new();
    if let Kind::Switch(branches) = &component.kind {
        for branch in branches {
            let given = requestable(&branch.model).into_iter();
            names.extend(given.filter(|name| position(&branch.names, name).is_some()));
        }
    } else if component.children.is_empty() {
        names.extend(own(component));
    } else {
        component.reachable_children().iter().for_each(|child| names.extend(requestable(child)));
    }
    names
}

fn find_gaps(component: &Component, wanted: &Set, report: &mut Report) {
    let missing = missing(component, wanted.iter().copied());
    if let Some(first) = missing.first() {
        let message = format!("{}, so a point that comes here can fail", lack(component, &missing));
        let others = own(component).filter(|name| !wanted.contains(name));
        report.add(suggesting(warning(component.span, message), first, others));
    }
    match &component.kind {
        Kind::Switch(branches) => {
            for branch in branches {
                let (keys, given) = (branch.names.iter(), requestable(&branch.model));
                let keys = keys.map(String::as_str);
                for idle in keys.clone().filter(|key| !given.contains(key) && !wanted.contains(key))
                {
                    let message =
                        format!("this key has {}, which its branch never gives", quoted(idle));
                    let others = given.iter().copied();
                    let others = others.filter(|name| position(&branch.names, name).is_none());
                    report.add(suggesting(warning(branch.span, message), idle, others));
                }
                find_gaps(
                    &branch.model,
                    &keys.filter(|key| wanted.contains(key)).collect(),
                    report,
                );
            }
        }
        Kind::Eval(model) => find_gaps(model, &own(component).collect(), report),
        Kind::Layered(layers) => find_gaps(&layers.map, &[&*layers.coordinate].into(), report),
        _ => {}
    }
    let reachable = component.reachable_children();
    reachable.iter().for_each(|child| find_gaps(child, wanted, report));
    if let (Some(last), Some(next)) = (reachable.last(), component.children.get(reachable.len())) {
        let message =
            format!("no point comes here, since the `{}` before takes them all", last.tag);
        report.add(warning(next.span, message));
    }
}
