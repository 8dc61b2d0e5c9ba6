//! Filters, and the components that arrange others.

use super::values::{Fields, sorted};
use super::{Reader, Role, Step, all};
use crate::component::{Branch, Kind, Names};
use crate::report::{error, quoted, warning};
use rustc_hash::FxHashSet;

pub fn identity(_: &mut Reader, _: &Fields, inputs: &Names) -> Option<Step> {
    Some((Kind::Identity, inputs.clone()))
}

pub fn groups(reader: &mut Reader, fields: &Fields, inputs: &Names) -> Option<Step> {
    let groups = reader.required(fields, "groups")?;
    let mut groups = reader.several(groups, Reader::integer)?;
    groups.sort_unstable();
    groups.dedup();
    Some((Kind::Groups(groups), inputs.clone()))
}

pub fn cuboid(reader: &mut Reader, fields: &Fields, inputs: &Names) -> Option<Step> {
    let limits = reader.required(fields, "limits")?;
    let limits = reader.per_input(limits, inputs, |reader, pair| {
        let Ok([low, high]) = <[f64; 2]>::try_from(reader.numbers(pair)?) else {
            return reader
                .report
                .fail(error(pair.span(), "limits are written `[least, greatest]`"));
        };
        if low > high {
            let message = "the first limit is above the second, so no point lies between them";
            reader.report.add(warning(pair.span(), message));
        }
        Some([low, high])
    })?;
    Some((Kind::Cuboid(limits), inputs.clone()))
}

pub fn sphere(reader: &mut Reader, fields: &Fields, inputs: &Names) -> Option<Step> {
    let (radius, centre) = (reader.required(fields, "radius"), reader.required(fields, "centre"));
    let radius = reader.number(radius?)?;
    let centre = reader.per_input(centre?, inputs, Reader::number)?;
    Some((Kind::Sphere { centre, radius }, inputs.clone()))
}

pub fn switch(reader: &mut Reader, fields: &Fields, inputs: &Names) -> Option<Step> {
    let mut taken = FxHashSet::default();
    let branches = all(fields.entries.iter().map(|&(key, value)| {
        let model = reader.component(value, inputs, Role::Branch);
        let names = sorted(&reader.names(key)?);
        if let Some(name) = names.iter().find(|&name| !taken.insert(name.clone())) {
            let message = format!("{} is in an earlier key of this `!Switch` too", quoted(name));
            return reader.report.fail(error(key.span(), message));
        }
        Some(Branch { names, span: key.span(), model: model? })
    }))?;
    Some((Kind::Switch(branches), inputs.clone()))
}

pub fn eval(reader: &mut Reader, fields: &Fields, inputs: &Names) -> Option<Step> {
    let model = reader.required(fields, "model");
    let model = model.and_then(|model| reader.component(model, inputs, Role::Model));
    let parameters = reader.required(fields, "parameters")?;
    let outputs = sorted(&reader.names(parameters)?);
    Some((Kind::Eval(model?), outputs))
}
