//! Matches the trees of rules against the IR.

use super::graph::Graph;
use crate::machine::{AddressMode, MAX_INPUTS, Pattern, Rule};
use oribi_ir::{Inst, Op, Value};

/// What a rule's tree captured.
#[derive(Default)]
pub struct Match {
    pub slots: [Option<Value>; MAX_INPUTS],
    pub imm: i32,
    pub shift: u8,
}

#[inline]
pub fn first_match(
    graph: &Graph,
    rules: &'static [Rule],
    here: Value,
    root: &Inst,
) -> Option<(&'static Rule, Match)> {
    // Most rules need an operand that could be swallowed, and most operands cannot be.
    let swallowed = |&operand: &Value| {
        let operand = graph.origin(operand);
        graph.may_fold(operand, here).then(|| graph.func[operand].op)
    };
    let mut ops = [None; 3];
    ops.iter_mut().zip(root.operands()).for_each(|(op, operand)| *op = swallowed(operand));
    let is_hopeless = |rule: &Rule| {
        // The leaves before a rule's first operation are one operand each.
        let mut pairs = rule.operands.iter().zip(ops);
        let first = pairs.find(|(pattern, _)| matches!(pattern, Pattern::Op(..)));
        matches!(first, Some((&Pattern::Op(op, _), found)) if Some(op) != found)
    };
    let mut matcher = Matcher { graph, root: here, found: Match::default(), has_imm: false };
    let rule = rules.iter().find(|rule| {
        if is_hopeless(rule) {
            return false;
        }
        (matcher.found.imm, matcher.found.shift, matcher.has_imm) = (0, 0, false);
        rule.elem.is_none_or(|elem| elem == root.ty.elem)
            && matcher.operands(root, rule.operands).is_some()
    })?;
    Some((rule, matcher.found))
}

struct Matcher<'a> {
    graph: &'a Graph<'a>,
    root: Value,
    found: Match,
    /// An instruction has room for one number: an immediate, or the displacement of an address.
    has_imm: bool,
}

impl Matcher<'_> {
    /// Matches the operands of `inst` against the front of `patterns`, and gives the rest.
    fn operands(
        &mut self,
        inst: &Inst,
        mut patterns: &'static [Pattern],
    ) -> Option<&'static [Pattern]> {
        let graph = self.graph;
        for &operand in inst.operands() {
            let value = graph.origin(operand);
            let node = &graph.func[value];
            let (pattern, rest) = patterns.split_first()?;
            patterns = rest;
            let matches = match *pattern {
                Pattern::Capture(slot, class) => {
                    self.found.slots[usize::from(slot)] = Some(value);
                    graph.class(value) == class
                }
                Pattern::Op(op, class) => {
                    if node.op != op
                        || graph.class(value) != class
                        || !graph.may_fold(value, self.root)
                    {
                        return None;
                    }
                    patterns = self.operands(node, patterns)?;
                    true
                }
                Pattern::Same(slot) => self.found.slots[usize::from(slot)].is_some_and(|earlier| {
                    earlier == value || node.op == Op::Const && graph.func[earlier] == *node
                }),
                Pattern::Const(bits) => node.bits() == Some(bits),
                Pattern::Imm(..) | Pattern::Address(..) if self.has_imm => false,
                Pattern::Imm(least, most) => {
                    self.has_imm = true;
                    self.found.imm = i32::try_from(node.bits()? as i64).ok()?;
                    (least..=most).contains(&self.found.imm)
                }
                Pattern::Address(slot, mode) => {
                    self.has_imm = true;
                    self.address(value, slot.into(), mode);
                    true
                }
            };
            if !matches {
                return None;
            }
        }
        Some(patterns)
    }

    /// Splits an address into as many parts as `mode` can add up.
    fn address(&mut self, mut base: Value, slot: usize, mode: &AddressMode) {
        let func = self.graph.func;
        let (least, most, multiple) = mode.displacement;
        let mut displacement = 0;
        while func[base].op == Op::Add
            && let Some(step) = func[func[base].args[1]].bits()
            && let Ok(sum) = i32::try_from((step as i64).saturating_add(displacement.into()))
            && (least..=most).contains(&sum)
            && sum % multiple.max(1) == 0
        {
            (base, displacement) = (func[base].args[0], sum);
        }
        let (mut index, mut shift) = (None, 0);
        if func[base].op == Op::Add && (mode.both || displacement == 0) {
            let [left, right, _] = func[base].args;
            let scaled =
                (func[right].op == Op::Shl).then(|| func[func[right].args[1]].bits()).flatten();
            let allows = |shift: u64| u64::from(mode.index_shifts) >> shift & 1 != 0;
            if let Some(by) = scaled.filter(|&by| allows(by)) {
                (base, index, shift) = (left, Some(func[right].args[0]), by as u8);
            } else if allows(0) {
                (base, index) = (left, Some(right));
            }
        }
        self.found.slots[slot] = Some(base);
        self.found.slots[slot + 1] = index;
        (self.found.imm, self.found.shift) = (displacement, shift);
    }
}
