//! The way of one point through its source, as text.

use super::{number, plain, point};
use crate::{Error, ErrorKind, Kernel, Source};
use oribi_lang::Span;
use oribi_lang::trace::{Event, Step, Tracer};
use oribi_runtime::with_default_fp;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

/// Of a longer way, the middle is left out.
const FIRST_LINES: usize = 300;
const LAST_LINES: usize = 50;
const MAX_ORIGINS: usize = 5;
const MAX_COMPARISONS: usize = 16;

struct Line {
    step: Step,
    span: Span,
    depth: usize,
    values: Vec<f64>,
    names: Vec<String>,
    /// Those that have decided a branch.
    comparisons: Vec<(Span, [f64; 2])>,
}

#[derive(Default)]
struct Log {
    lines: VecDeque<Line>,
    omitted: u64,
    depth: usize,
    /// The latest, until a branch claims them.
    comparisons: Vec<(Span, [f64; 2])>,
    /// The places that have made a NaN of none.
    origins: Vec<Line>,
    has_nan_input: bool,
}

impl Log {
    fn hear(&mut self, Event { step, span, values, names }: Event) {
        self.depth -= usize::from(step == Step::Leave);
        let depth = self.depth;
        let line = |comparisons| Line {
            step,
            span,
            depth,
            values: values.into(),
            names: names.into(),
            comparisons,
        };
        self.depth += usize::from(step == Step::Enter);

        // Only an operation shows that its NaN is new. Elsewhere that is certain only of the first.
        let is_origin = match (step, values) {
            (Step::Compute, [operands @ .., result]) if !operands.is_empty() => {
                result.is_nan() && !operands.iter().any(|operand| operand.is_nan())
            }
            _ => {
                self.origins.is_empty()
                    && !self.has_nan_input
                    && values.iter().any(|value| value.is_nan())
            }
        };
        let is_new = is_origin
            && self.origins.len() < MAX_ORIGINS
            && self.origins.iter().all(|known| known.span != span);
        if is_new {
            self.origins.push(line(Vec::new()));
        }
        match (step, values) {
            (Step::Compare, &[a, b]) => {
                self.comparisons.retain(|(known, _)| *known != span);
                self.comparisons.drain(..self.comparisons.len().saturating_sub(MAX_COMPARISONS));
                return self.comparisons.push((span, [a, b]));
            }
            (Step::Compare, _) | (Step::Leave | Step::Give, []) => return,
            (Step::Compute, _) if !is_new => return,
            _ => {}
        }
        let is_inside = |(at, _): &(Span, _)| {
            step == Step::Branch && span.range().contains(&(at.start as usize))
        };
        let comparisons = self.comparisons.extract_if(.., |each| is_inside(each)).collect();
        if self.lines.len() == FIRST_LINES + LAST_LINES {
            self.lines.remove(FIRST_LINES);
            self.omitted += 1;
        }
        self.lines.push_back(line(comparisons));
    }
}

/// Tells the components, calls, branches and assignments that a point goes through, where a NaN has
/// arisen, and the results. The second value is the failure that the point has met, if any.
pub fn explain(kernel: &Kernel, inputs: &[f64]) -> Result<(String, Option<Error>), Error> {
    let has_nan_input = inputs.iter().any(|input| input.is_nan());
    let log = Arc::new(Mutex::new(Log { has_nan_input, ..Log::default() }));
    let ears = log.clone();
    let tracer = Arc::new(move |event: Event| {
        ears.lock().unwrap_or_else(PoisonError::into_inner).hear(event)
    });
    let traced = traced(kernel, tracer)?;
    let mut results = vec![f64::NAN; kernel.outputs().len()];
    let failure = match traced.eval_point(inputs, &mut results) {
        Err(error) if !matches!(error.kind(), ErrorKind::Fault | ErrorKind::Kernel) => {
            return Err(error);
        }
        outcome => outcome.err(),
    };

    let (log, source) = (log.lock().unwrap_or_else(PoisonError::into_inner), traced.source());
    let mut text = vec![format!(
        "{} at {}",
        plain(kernel.name()),
        point(kernel.inputs().iter().zip(inputs.iter().copied()))
    )];
    let places: Vec<_> = log.lines.iter().map(|line| place(source, line.span)).collect();
    let width = places.iter().map(|place| place.chars().count()).max().unwrap_or(0);
    for (count, (line, place)) in log.lines.iter().zip(places).enumerate() {
        if count == FIRST_LINES && log.omitted > 0 {
            text.push(format!("... {} more steps ...", log.omitted));
        }
        text.push(format!(
            "{place:width$}  {}{}",
            "  ".repeat(line.depth.min(40)),
            describe(source, line)
        ));
    }
    if failure.is_none() {
        let result = |(name, &value): (&String, _)| format!("{} = {}", plain(name), number(value));
        text.push(format!(
            "result: {}",
            Vec::from_iter(kernel.outputs().iter().zip(&results).map(result)).join(", ")
        ));
        if has_nan_input {
            text.push("note: an input is NaN".to_owned());
        }
        for (count, origin) in log.origins.iter().enumerate() {
            let which = if count == 0 && !has_nan_input { "the first" } else { "another" };
            let what = match origin.step {
                Step::Give => {
                    format!("{} {}", written(source, origin.span), describe(source, origin))
                }
                _ => describe(source, origin),
            };
            text.push(format!("note: {which} NaN arose at {}: {what}", place(source, origin.span)));
        }
        if !log.origins.is_empty() && !results.iter().any(|result| result.is_nan()) {
            text.push("note: no NaN has reached a result".to_owned());
        }
    }
    text.extend(traced.raised_warnings(0).iter().map(ToString::to_string));
    Ok((text.join("\n"), failure))
}

/// The kernel with probes, and with all that is bound to it.
fn traced(kernel: &Kernel, tracer: Tracer) -> Result<Kernel, Error> {
    let (source, index) = (kernel.source(), kernel.about.index);
    let traced = match source.model() {
        Some(model) => model.traced(tracer)?,
        None => {
            let compile =
                || oribi_lang::compile_traced(source.text(), source.origin.dialect, Some(tracer));
            let too_large =
                |_| Error::new(ErrorKind::Kernel, "the source is too large to be explained");
            Source {
                program: Arc::new(with_default_fp(compile).map_err(too_large)?),
                ..source.clone()
            }
        }
    };
    if !source.fixed.is_empty() || traced.program.functions[index].params != kernel.inputs() {
        let fault =
            "a specialised kernel cannot be explained; explain the one that it was made from";
        return Err(Error::new(ErrorKind::Arguments, fault));
    }
    match source.model() {
        Some(_) => traced.function(None)?.compile_as(
            kernel.about.config,
            kernel.math(),
            Some(kernel.outputs()),
        ),
        None => kernel.recompiled_from(&traced),
    }
}

fn file_of(source: &Source, span: Span) -> (&str, &str, Span) {
    source.model().map_or((source.name(), source.text(), span), |model| model.file_of(span))
}

fn place(source: &Source, span: Span) -> String {
    let (name, text, span) = file_of(source, span);
    format!("{}:{}", name.replace(char::is_control, "\u{fffd}"), span.position(text).0)
}

fn written(source: &Source, span: Span) -> String {
    let (_, text, span) = file_of(source, span);
    plain(text.get(span.range()).unwrap_or_default())
}

fn describe(source: &Source, line: &Line) -> String {
    let (text, values) = (
        written(source, line.span),
        Vec::from_iter(line.values.iter().map(|&value| number(value))),
    );
    let holds = line.values.first() == Some(&1.0);
    let is_name = text.starts_with(|first: char| first.is_alphabetic() || first == '_');
    match (line.step, &values[..]) {
        (Step::Enter, []) if !is_name => text,
        (Step::Enter, args) => format!("{text}({})", args.join(", ")),
        (Step::Leave, results) => format!("{text} returns {}", results.join(", ")),
        (Step::Give, _) => {
            let named = line
                .names
                .iter()
                .zip(&values)
                .map(|(name, value)| format!("{} = {value}", plain(name)));
            format!("gives {}", named.collect::<Vec<_>>().join(", "))
        }
        (Step::Refuse, _) => format!("{text} refuses the point"),
        (Step::Branch, _) => {
            let compared = |&(span, [a, b]): &(Span, [f64; 2])| {
                format!("{} {} {}", number(a), written(source, span), number(b))
            };
            let compared: Vec<_> = line.comparisons.iter().map(compared).collect();
            let reasons = if compared.is_empty() {
                String::new()
            } else {
                format!("  ({})", compared.join(", "))
            };
            format!("{text}? {}{reasons}", if holds { "yes" } else { "no" })
        }
        (Step::Compute, [_]) if !is_name => "the element is NaN".to_owned(),
        (Step::Compute, [_]) if text == "return" => {
            "an output has not been set, and is NaN".to_owned()
        }
        (Step::Compute, [result]) => format!("{text} is {result}"),
        (Step::Compute, [a, b, result]) if !is_name => format!("{a} {text} {b} = {result}"),
        (Step::Compute, [args @ .., result]) => format!("{text}({}) = {result}", args.join(", ")),
        _ => format!("{text} = {}", values.join(", ")),
    }
}
