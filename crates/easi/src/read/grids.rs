//! The components that interpolate a file.

use super::values::{Fields, places, sorted};
use super::{Reader, Step};
use crate::component::{Gridded, Kind, Names};
use crate::report::{counted, error, listed, quoted, warning};
use crate::scec;
use crate::yaml::Node;
use oribi_grid::{Attributes, Field, Grid, Interpolation};
use oribi_lang::Span;

/// How far, in cells, a node may lie from where easi puts it before that is worth a warning.
const TOLERATED_SHIFT: f64 = 0.01;

pub fn scec(reader: &mut Reader, fields: &Fields, inputs: &Names) -> Option<Step> {
    if inputs.len() != 2 {
        let message = format!("a `!SCECFile` takes two inputs, but gets {}", listed(&**inputs));
        return reader.report.fail(error(fields.span, message));
    }
    let interpolation = interpolation(reader, fields)?;
    let path = reader.required(fields, "file")?;
    let file = reader.open(path, crate::files::MAX_TEXT_BYTES)?;
    let (text, start) = reader.files.text(file);
    let grid = scec::read(&text, start).map_or_else(|error| reader.report.fail(error), Some)?;
    let fields = (0..scec::FIELDS.len()).map(Some).collect();
    let outputs = sorted(&scec::FIELDS.map(|(name, _)| name));
    Some((Kind::Grid(Gridded { grid, interpolation, fields, refuses_outside: false }), outputs))
}

pub fn asagi(reader: &mut Reader, fields: &Fields, inputs: &Names) -> Option<Step> {
    let interpolation = interpolation(reader, fields)?;
    let (path, parameters) =
        (reader.required(fields, "file"), reader.required(fields, "parameters"));
    let (path, parameters) = (path?, parameters?);
    let written = reader.names(parameters)?;
    let variable = fields.get("var").map_or(Some("data"), |name| reader.text(name, "a name"))?;
    let grid = open(reader, path, variable)?;

    if grid.axes().len() != inputs.len() {
        let (variable, rank) = (quoted(variable), counted(grid.axes().len(), "dimension"));
        let message =
            format!("{variable} has {rank}, but the inputs here are {}", listed(&**inputs));
        return reader.report.fail(error(path.span(), message));
    }
    let outputs = sorted(&written);
    if outputs.len() != written.len() {
        return reader.report.fail(error(parameters.span(), "a parameter is named twice"));
    }
    let sources = match_fields(reader, grid.fields(), &written, parameters.span())?;
    let fields = places(&outputs, &written).into_iter().map(|place| sources[place]).collect();
    warn_of_storage(reader, grid.fields(), path.span());
    let grid = place_nodes(reader, grid, inputs, interpolation, path.span());
    Some((Kind::Grid(Gridded { grid, interpolation, fields, refuses_outside: true }), outputs))
}

fn interpolation(reader: &mut Reader, fields: &Fields) -> Option<Interpolation> {
    use Interpolation::*;
    let words = [("linear", Linear), ("nearest", Nearest), ("cubic", Cubic)];
    fields.get("interpolation").map_or(Some(Linear), |word| reader.choice(word, &words))
}

fn open(reader: &mut Reader, path: Node, variable: &str) -> Option<Grid> {
    let written = reader.text(path, "a path")?;
    let found = reader.files.find(reader.files.containing(path.span()), written);
    let opened = found.and_then(|path| {
        let key = (path, variable.to_owned());
        if !reader.grids.contains_key(&key) {
            let grid = Grid::open(&key.0, variable, Attributes::Ignored)?;
            reader.grids.insert(key.clone(), grid);
        }
        Ok(reader.grids[&key].clone())
    });
    opened.map_or_else(|cause| reader.report.fail(error(path.span(), cause)), Some)
}

/// For each written name its field. They go by position.
fn match_fields(
    reader: &mut Reader,
    fields: &[Field],
    written: &[&str],
    span: Span,
) -> Option<Vec<Option<usize>>> {
    let stored = listed(fields.iter().map(|field| &field.name));
    if fields.len() == written.len() {
        let is_elsewhere = |(name, field): (&&str, &Field)| {
            let has_name = |field: &Field| field.name.eq_ignore_ascii_case(name);
            !has_name(field) && fields.iter().any(has_name)
        };
        if written.iter().zip(fields).any(is_elsewhere) {
            let message =
                format!("fields go by position, and the file has them in another order: {stored}");
            reader.report.add(warning(span, message));
        }
        return Some((0..fields.len()).map(Some).collect());
    }
    // easi counts floats by size alone, so it takes a double for two.
    if fields.iter().map(|field| field.bytes).sum::<usize>() != 4 * written.len() {
        let (count, fields) = (counted(written.len(), "name"), counted(fields.len(), "field"));
        let message = format!("this has {count}, but the file has {fields}: {stored}");
        return reader.report.fail(error(span, message));
    }
    let (mut sources, mut offset) = (vec![None; written.len()], 0);
    for (number, field) in fields.iter().enumerate() {
        sources[offset / 4].get_or_insert(number);
        offset += field.bytes;
    }
    let empty = written.iter().zip(&sources).filter(|(_, source)| source.is_none());
    let mut mismatch = warning(span, format!("these names do not fit the file's fields: {stored}"));
    if sources.contains(&None) {
        let empty = listed(empty.map(|(name, _)| name));
        mismatch = mismatch
            .with_help(format!("easi takes a double for two floats; here {empty} will be NaN"));
    }
    reader.report.add(mismatch);
    Some(sources)
}

fn warn_of_storage(reader: &mut Reader, fields: &[Field], span: Span) {
    let others: Vec<_> = fields.iter().filter(|field| !field.is_float).collect();
    if !others.is_empty() {
        let names = listed(others.iter().map(|field| &field.name));
        let message = format!("easi reads only 32-bit floats, and would misread or refuse {names}");
        reader
            .report
            .add(warning(span, message).with_help("Oribi reads the values that are stored"));
    }
    let attributes = &fields[0].ignored_attributes;
    if !attributes.is_empty() {
        let message =
            format!("the file gives {}, which is ignored, as in easi", listed(attributes));
        reader.report.add(warning(span, message));
    }
}

fn place_nodes(
    reader: &mut Reader,
    grid: Grid,
    inputs: &Names,
    interpolation: Interpolation,
    span: Span,
) -> Grid {
    let axes = grid.axes();
    let is_elsewhere = |(axis, input): (&oribi_grid::Axis, &String)| {
        axis.name != *input && inputs.contains(&axis.name)
    };
    if axes.iter().zip(inputs.iter()).any(is_elsewhere) {
        let (inputs, names) = (listed(&**inputs), listed(axes.iter().map(|axis| &axis.name)));
        let message = format!("axes go by position, so the inputs {inputs} run along {names}");
        reader.report.add(warning(span, message));
    }
    for axis in axes {
        let (name, shift) = (quoted(&axis.name), axis.unevenness());
        let cells = shift / axis.step().abs();
        if axis.coordinates().len() == 1 && interpolation != Interpolation::Nearest {
            let message = format!("the axis {name} has one node, so easi would give NaN");
            reader.report.add(warning(span, message).with_help("Oribi takes that node's values"));
        } else if cells > TOLERATED_SHIFT && !reader.settings.true_axes {
            let message = format!(
                "the axis {name} is uneven but counts as even, as in easi: that moves a node by {:?}, or {:.0}% of a cell",
                shift as f32,
                100.0 * cells
            );
            let help = "the option `true_axes` uses the file's coordinates";
            reader.report.add(warning(span, message).with_help(help));
        }
    }
    if reader.settings.true_axes { grid } else { grid.evened() }
}
