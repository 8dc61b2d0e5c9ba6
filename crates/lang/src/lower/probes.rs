//! Lowers a step together with the probes that tell of it.

use super::Lowering;
use super::operand::Operand;
use crate::syntax::{Binary, Item, Node, Step};
use crate::{Scalar, Span, trace};

impl Lowering<'_> {
    #[cold]
    pub(super) fn traced_step(&mut self, node: Node, item: &Item, slot: u32) {
        use trace::Step::*;
        let token = self.source.token_at(node.at);
        let top = |this: &Self, count: usize| this.stack[this.stack.len() - count..].to_vec();
        let operands = match node.step {
            Step::Negate => top(self, 1),
            Step::Binary(_) => top(self, 2),
            Step::Builtin(_, count) => top(self, count as usize),
            _ => Vec::new(),
        };
        match node.step {
            Step::Write(_) => self.probe(slot, Assign, token, &top(self, 1)),
            Step::Invoke(callee) => {
                let args = top(self, self.source.item(callee).params.len());
                self.probe(slot, Enter, token, &args);
            }
            Step::Test if &self.source.text[token.range()] != "?" => {}
            Step::If | Step::Body | Step::Test => {
                let holds = self.value(top(self, 1)[0], Scalar::Bool);
                let span = condition_before(self.source.text, token);
                self.probe(slot, Branch, span, &[Operand::Value(Scalar::Bool, holds)]);
            }
            _ => {}
        }
        self.step(node, item);
        match node.step {
            Step::Binary(operator) if is_comparison(operator) => {
                self.probe(slot, Compare, token, &operands);
            }
            Step::Negate | Step::Binary(_) | Step::Builtin(..) | Step::Global(_) => {
                self.probe(slot, Compute, token, &[operands, top(self, 1)].concat());
            }
            Step::Read(..) | Step::Index { .. } => self.probe(slot, Compute, token, &top(self, 1)),
            Step::Invoke(_) => self.probe(slot, Leave, token, &top(self, 1)),
            Step::Define(variable, _) if self.ssa.is_assigned(variable) => {
                let value = self.ssa.read(variable);
                if let super::Place::Variable(ty) = self.places[variable.index()] {
                    self.probe(slot, Assign, token, &[Operand::Value(ty, value)]);
                }
            }
            _ => {}
        }
    }

    /// Arrays are left out.
    fn probe(&mut self, slot: u32, step: trace::Step, span: Span, operands: &[Operand]) {
        let scalars = operands.iter().filter(|operand| !matches!(operand, Operand::Array { .. }));
        let values: Vec<_> = scalars.map(|&operand| self.value(operand, Scalar::Real)).collect();
        self.ssa.emit(|b| trace::probe(b, slot, step, span, &values));
    }
}

fn is_comparison(operator: Binary) -> bool {
    use Binary::*;
    matches!(operator, Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual)
}

/// The text that `token`, a `)` or a `?`, ends. Steps keep only one place, and this serves only to be
/// shown, so it does no harm that a comment can mislead the search.
fn condition_before(text: &str, token: Span) -> Span {
    let (before, is_choice) =
        (&text.as_bytes()[..token.start as usize], &text[token.range()] == "?");
    let mut depth = 0;
    let opening = (0..before.len()).rev().take(1000).find(|&at| {
        depth += i32::from(b")]".contains(&before[at])) - i32::from(b"([".contains(&before[at]));
        let is_assignment = before[at] == b'='
            && !matches!(before[..at].last(), Some(b'<' | b'>' | b'=' | b'!'))
            && before.get(at + 1) != Some(&b'=');
        let ends_other = is_assignment || b",;{}:?".contains(&before[at]);
        depth < 0 || depth == 0 && is_choice && (ends_other || before[..=at].ends_with(b"return"))
    });
    let Some(opening) = opening else { return token };
    let condition = before[opening + 1..].trim_ascii_start();
    let start = (before.len() - condition.len()) as u32;
    Span { start, end: start + condition.trim_ascii_end().len() as u32 }
}
