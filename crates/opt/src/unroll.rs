//! Unrolls short loops whose rounds have a constant bound.
//!
//! Round n + 1 goes inside an `if` on round n's condition, so a loop that may also end sooner unrolls
//! too, and its counter stays a constant in every round. Folding then removes the tests that are known.

use crate::fold::fold;
use crate::rewrite::{contains, take_apart};
use crate::{Context, Settings};
use oribi_ir::{Builder, Func, Hint, Inst, Op, Value, eval};
use std::ops::Range;

/// Each sweep unrolls one level of a nest.
const MAX_SWEEPS: usize = 3;
/// How many loops' budgets one function may spend.
const BUDGETS_PER_FUNCTION: usize = 16;
/// How many times larger the budgets of a specialised function are: for each loop, and for all. Most
/// of what they count is indexing, which folds away.
const SPECIALISED_FACTORS: [usize; 2] = [20, 5];
/// What a mathematical function counts for.
const MATH_WEIGHT: usize = 32;

#[derive(Clone, Copy)]
struct Loop {
    head: usize,
    test: usize,
    end: usize,
    rounds: usize,
}

pub fn unroll(mut func: Func, context: &Context) -> Func {
    let mut settings = *context.settings;
    let mut budget = BUDGETS_PER_FUNCTION * settings.unroll_budget;
    if func.is_specialised {
        settings.unroll_budget *= SPECIALISED_FACTORS[0];
        budget *= SPECIALISED_FACTORS[1];
    }
    for _ in 0..MAX_SWEEPS {
        let chosen = choose(&func, &settings, &mut budget);
        if chosen.is_empty() {
            break;
        }
        func = fold(unroll_all(func, &chosen), context);
    }
    func
}

/// Loops that do not contain one another, in order.
fn choose(func: &Func, settings: &Settings, budget: &mut usize) -> Vec<Loop> {
    let mut chosen: Vec<Loop> = Vec::new();
    if !contains(func, |op| op == Op::Loop) {
        return chosen;
    }
    let rings = func.marker_rings();
    for (head, _) in func.insts.iter().enumerate().filter(|(_, inst)| inst.op == Op::Loop) {
        let test = rings[head].index();
        let end = rings[test].index();
        if chosen.last().is_some_and(|outer| head < outer.end)
            || end - head > 2 * settings.unroll_budget
        {
            continue;
        }
        let weight = |inst: &Inst| match inst.op {
            Op::Math1 | Op::Math2 => MATH_WEIGHT,
            Op::Const | Op::Carry | Op::Next => 0,
            _ => 1,
        };
        let size: usize = func.insts[head..end].iter().map(weight).sum();
        let most =
            (settings.unroll_budget.min(*budget) / size).min(settings.iteration_limit as usize);
        if let Some(rounds) = count_rounds(func, head..end, most) {
            *budget -= rounds * size;
            chosen.push(Loop { head, test, end, rounds });
        }
    }
    chosen
}

/// Runs the loop on what is known of its values, until its condition is certainly false.
fn count_rounds(func: &Func, extent: Range<usize>, most: usize) -> Option<usize> {
    let insts = &func.insts[extent.clone()];
    let mut known: Vec<Option<u64>> = vec![None; insts.len()];
    let value = |known: &[Option<u64>], operand: Value| {
        func[operand].bits().or_else(|| known[operand.index().checked_sub(extent.start)?])
    };
    let carries = insts[1..].iter().take_while(|inst| inst.op == Op::Carry).count();
    let mut feeds: Vec<Value> = insts[1..=carries].iter().map(|carry| carry.args[0]).collect();
    for round in 0..=most {
        let fed: Vec<_> = feeds.iter().map(|&feed| value(&known, feed)).collect();
        known[1..=carries].copy_from_slice(&fed);
        let mut depth = 0;
        for (position, inst) in insts.iter().enumerate().skip(1 + carries) {
            let operands =
                [0, 1, 2].map(|i| inst.operands().get(i).map_or(Some(0), |&v| value(&known, v)));
            known[position] = match (inst.op, operands) {
                (Op::While, [Some(0), ..]) if depth == 0 => return Some(round),
                (Op::And, [Some(0), ..] | [_, Some(0), _]) => Some(0),
                (op, [Some(a), Some(b), Some(c)]) if op.is_lanewise() => {
                    Some(eval::lane(op, func[inst.args[0]].ty.elem, [a, b, c]))
                }
                _ => None,
            };
            depth += i32::from(inst.op == Op::Loop) - i32::from(inst.op == Op::Repeat);
        }
        feeds = insts[insts.len() - carries..].iter().map(|next| next.args[1]).collect();
    }
    None
}

struct Copier<'a> {
    insts: &'a [Inst],
    out: Builder,
    renamed: Vec<Value>,
}

fn unroll_all(func: Func, chosen: &[Loop]) -> Func {
    let (insts, out) = take_apart(func);
    let mut copier = Copier { insts: &insts, out, renamed: vec![Value(0); insts.len()] };
    let mut done = 0;
    for &unrolled in chosen {
        copier.copy(done..unrolled.head);
        copier.unroll(unrolled);
        done = unrolled.end + 1;
    }
    copier.copy(done..insts.len());
    copier.out.finish(&[])
}

impl Copier<'_> {
    fn copy(&mut self, range: Range<usize>) {
        for old in range {
            self.renamed[old] = self
                .out
                .push(self.insts[old].map_operands(|operand| self.renamed[operand.index()]));
        }
    }

    fn unroll(&mut self, Loop { head, test, end, rounds }: Loop) {
        let insts = self.insts;
        let carries = insts[head + 1..].iter().take_while(|inst| inst.op == Op::Carry).count();
        let lasting = lasting_values(insts, head + 1..test);
        let mut feeds: Vec<Value> =
            insts[head + 1..][..carries].iter().map(|carry| carry.args[0]).collect();
        // For each round, the lasting values as they are if the loop ends there.
        let mut at_exits: Vec<Vec<Value>> = Vec::new();
        for round in 0..=rounds {
            let fed: Vec<Value> = feeds.iter().map(|feed| self.renamed[feed.index()]).collect();
            self.renamed[head + 1..][..carries].copy_from_slice(&fed);
            self.copy(head + 1 + carries..test);
            at_exits.push(lasting.iter().map(|&old| self.renamed[old]).collect());
            if round < rounds {
                self.out.begin_if(self.renamed[insts[test].args[0].index()], Hint::None);
                self.copy(test + 1..end - carries);
                feeds = insts[end - carries..end].iter().map(|next| next.args[1]).collect();
            }
        }
        let merge = |later: Vec<Value>, here: Vec<Value>| {
            self.out.op(Op::Else, &[]);
            self.out.op(Op::End, &[]);
            later
                .into_iter()
                .zip(here)
                .map(|(later, here)| self.out.op(Op::Phi, &[later, here]))
                .collect()
        };
        let merged = at_exits.into_iter().rev().reduce(merge).unwrap_or_default();
        for (old, new) in lasting.into_iter().zip(merged) {
            self.renamed[old] = new;
        }
    }
}

/// The values of a loop's header that stay visible after the loop.
fn lasting_values(insts: &[Inst], header: Range<usize>) -> Vec<usize> {
    let mut depth = 0;
    let is_lasting = |&position: &usize| {
        let inst = insts[position];
        depth += i32::from(matches!(inst.op, Op::If | Op::While))
            - i32::from(matches!(inst.op, Op::End | Op::Repeat));
        depth == 0 && inst.ty != oribi_ir::Type::VOID
    };
    header.filter(is_lasting).collect()
}
