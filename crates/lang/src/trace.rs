//! The steps of one point in the terms of its source, for any front end.
//!
//! A front end that is given a [`Tracer`] adds *probes*: calls of a service that take a step, its
//! place and its values. A call has an effect, so no pass drops or reorders it, and the traced
//! function runs like any other.

use crate::Span;
use oribi_ir::{Bound, Builder, Elem, Op, Service, Value};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// At a function's name, with its arguments; or at a component's tag.
    Enter,
    /// Ends the latest `Enter`, with the function's results.
    Leave,
    /// At a component's tag, with its own outputs.
    Give,
    /// At the tag of a component that does not accept the point.
    Refuse,
    /// At the variable, with its value.
    Assign,
    /// At the condition, with whether it holds.
    Branch,
    /// At the operator, with the operands.
    Compare,
    /// At the operator or the function's name, with the operands and then the result. One without
    /// operands reads a variable or a table.
    Compute,
}

const STEPS: [Step; 8] = {
    use Step::*;
    [Enter, Leave, Give, Refuse, Assign, Branch, Compare, Compute]
};

#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub step: Step,
    pub span: Span,
    pub values: &'a [f64],
    /// For [`Step::Give`], one for each value.
    pub names: &'a [String],
}

pub type Tracer = Arc<dyn Fn(Event) + Send + Sync>;

struct Probes(Tracer);

impl Service for Probes {
    fn call(&self, points: usize, args: &[f64], _: &mut [f64]) -> Result<(), String> {
        let (1, &[step, start, end, ref values @ ..]) = (points, args) else {
            return Err("a traced function takes one point at a time".to_owned());
        };
        let span = Span { start: start as u32, end: end as u32 };
        self.0(Event { step: STEPS[step as usize], span, values, names: &[] });
        Ok(())
    }
}

/// What the slot of the probes must hold.
pub fn service(tracer: Tracer) -> Bound {
    Bound::Service(Arc::new(Probes(tracer)))
}

/// The span lies within 2^24 bytes, where even a kernel of floats keeps it exact. Gives some value
/// that it has made.
pub fn probe(b: &mut Builder, slot: u32, step: Step, span: Span, values: &[Value]) -> Value {
    let mut args = [step as u32, span.start, span.end].map(|word| b.f64(word.into())).to_vec();
    args.extend(values.iter().map(|&value| match b[value].ty.elem {
        Elem::I64 => b.op(Op::ToFloat, &[value]),
        Elem::Mask => {
            let operands = [value, b.f64(1.0), b.f64(0.0)];
            b.op(Op::Select, &operands)
        }
        _ => value,
    }));
    b.call_service(slot, &args, 0);
    args[0]
}
