//! The probes of a traced function. Their service has the first slot.

use super::Lowering;
use super::code::Term;
use super::value::{Atom, Number, Val};
use oribi_lang::Span;
use oribi_lang::trace::{self, Step};

impl Lowering<'_> {
    pub fn probe(&mut self, step: Step, span: Span, terms: &[Term]) {
        if self.request.tracer.is_some() {
            let values: Vec<_> = terms.iter().map(|&term| self.code.value(term)).collect();
            trace::probe(&mut self.code.b, 0, step, span, &values);
        }
    }

    /// Of the values, only the numbers are told. A step of one value is left out if that is none.
    pub fn probe_values<'v>(
        &mut self,
        step: Step,
        span: Span,
        vals: impl IntoIterator<Item = &'v Val>,
    ) {
        if self.request.tracer.is_none() {
            return;
        }
        let float = |val: &Val| {
            let is_number = val.is(&mut self.code, |atom| matches!(atom, Atom::Number(_)));
            let is_numeric =
                val.cases().iter().all(|case| matches!(case.atom, Atom::Number(_) | Atom::Stale));
            let number = val.number().unwrap_or(Number::nan());
            is_numeric.then(|| self.code.select(is_number, number.float, Number::nan().float))
        };
        let floats: Vec<_> = vals.into_iter().filter_map(float).collect();
        if !floats.is_empty() || matches!(step, Step::Enter | Step::Leave) {
            self.probe(step, span, &floats);
        }
    }

    /// The operator between two operands.
    pub fn between(&self, first: Span, second: Span) -> Span {
        let gap =
            self.request.text.get(first.end as usize..second.start as usize).unwrap_or_default();
        let start = second.start - gap.trim_start().len() as u32;
        Span { start, end: start + gap.split_whitespace().next().unwrap_or_default().len() as u32 }
    }
}
