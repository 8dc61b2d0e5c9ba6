//! The graph of which function or constant uses which: it has no cycle, and stays small when inlined.

use crate::MAX_INSTRUCTIONS;
use crate::diagnostic::{Diagnostic, Kind, Quoted, Report};
use crate::resolve::{Links, Use};
use crate::syntax::{ItemId, Name, Source};
use oribi_ir::{Module, Op};

/// How many instructions a math function counts for.
const MATH_SIZE: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Waiting,
    /// At this position of the path.
    Open(usize),
    Done,
}

/// Every item, after all that it uses. Reports the cycles.
pub fn callees_first(source: &Source, links: &Links, report: &mut Report) -> Vec<ItemId> {
    let mut order = Vec::with_capacity(source.items.len());
    let mut visits = vec![Visit::Waiting; source.items.len()];
    let mut path = Vec::new();
    let mut roots = (0..source.items.len() as u32).map(|item| Use { item: ItemId(item), at: 0 });
    loop {
        let next = match path.last_mut() {
            Some((_, uses)) => Iterator::next(uses),
            None => roots.next(),
        };
        if let Some(used) = next {
            match visits[used.item.index()] {
                Visit::Waiting => {
                    visits[used.item.index()] = Visit::Open(path.len());
                    path.push((used.item, links.uses(used.item).iter().copied()));
                }
                Visit::Open(start) if !report.is_full() => {
                    report.add(recursion(
                        source,
                        used,
                        path[start..].iter().map(|&(item, _)| item),
                    ));
                }
                _ => {}
            }
        } else if let Some((item, _)) = path.pop() {
            visits[item.index()] = Visit::Done;
            order.push(item);
        } else {
            return order;
        }
    }
}

fn recursion(
    source: &Source,
    used: Use,
    cycle: impl ExactSizeIterator<Item = ItemId>,
) -> Diagnostic {
    const SHOWN: usize = 8;
    let quoted = |item| Quoted(source.spelling(source.item(item).name));
    let (length, name) = (cycle.len(), quoted(used.item));
    let span = source.span(Name { at: used.at, ..source.item(used.item).name });
    let message = format!("{name} depends on itself, and recursion is not allowed");
    let chain: String = cycle.take(SHOWN).map(|item| format!("{} -> ", quoted(item))).collect();
    let ellipsis = if length > SHOWN { "... -> " } else { "" };
    let help = (length > 1).then(|| format!("the cycle is {chain}{ellipsis}{name}"));
    Diagnostic { help, ..Diagnostic::new(Kind::Recursion, span, message) }
}

/// Fails at the first function, in `order`, that inlining would make too large.
pub fn check_inlined_size(
    source: &Source,
    links: &Links,
    order: &[ItemId],
    module: &Module,
    report: &mut Report,
) -> Option<()> {
    let mut sizes = vec![0; module.funcs.len()];
    for &item in order {
        let Some(function) = links.bodies[item.index()].function else { continue };
        let weights = module.funcs[function as usize].insts.iter().map(|inst| match inst.op {
            Op::Invoke => sizes[inst.imm() as usize],
            Op::Math1 | Op::Math2 => MATH_SIZE,
            _ => 1,
        });
        let size =
            weights.fold(module.funcs[function as usize].locals as usize, usize::saturating_add);
        if size > MAX_INSTRUCTIONS {
            let name = source.item(item).name;
            let message = format!(
                "{} has {size} operations once its calls are inlined; the limit is {MAX_INSTRUCTIONS}",
                Quoted(source.spelling(name))
            );
            report.add(Diagnostic::new(Kind::Limit, source.span(name), message));
            return None;
        }
        sizes[function as usize] = size;
    }
    Some(())
}
