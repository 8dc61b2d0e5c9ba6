//! Turns a choice among linear pieces of one variable into one piece, with its constants from tables.
//! Vector code then chooses a number, where it would have computed every piece. No bit changes.

use crate::prune::without_dead_code;
use crate::rewrite::{rewrite, use_counts};
use oribi_ir::{Builder, Elem, Func, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;

/// Fewer pieces cost less than the look-ups, and more would not fit a table in registers.
const PIECES: std::ops::RangeInclusive<usize> = 4..=16;

/// `(x - shift) * slope + offset`. A step that the source lacks gets the constant that changes nothing.
#[derive(Clone, Copy)]
struct Piece {
    x: Value,
    constants: [f64; 3],
    /// Whether the product and the sum round once, if it has both.
    is_fused: Option<bool>,
}

const NEUTRAL: [f64; 3] = [0.0, 1.0, -0.0];

/// A phi or select of a tree, with the number of the piece on each side that has one.
struct Choice {
    sides: [Option<usize>; 2],
    /// Empty but at the root.
    pieces: Vec<Piece>,
}

pub fn tabulate(func: Func) -> Func {
    if func.insts.iter().filter(|inst| sides(inst).is_some()).count() + 1 < *PIECES.start() {
        return func;
    }
    let (uses, mut choices) = (use_counts(&func), FxHashMap::default());
    for (root, inst) in func.iter().rev() {
        // The piece must be able to follow the root directly.
        if sides(&inst).is_some()
            && func.insts[root.index() + 1].op != Op::Phi
            && !choices.contains_key(&root)
        {
            choices.extend(tree(&func, &uses, root).into_iter().flatten());
        }
    }
    if choices.is_empty() {
        return func;
    }
    let (mut numbers, mut renamed) = (Vec::new(), Vec::with_capacity(func.insts.len()));
    let tabulated = rewrite(func, |out, old, mut inst| {
        numbers.extend(
            (numbers.len()..*PIECES.end()).map(|number| out.constant(Type::I64, number as u64)),
        );
        let new = match choices.get(&old) {
            None => out.push(inst),
            Some(Choice { sides, pieces }) => {
                for (operand, side) in
                    inst.args[usize::from(inst.op == Op::Select)..].iter_mut().zip(sides)
                {
                    *operand = side.map_or(*operand, |piece| numbers[piece]);
                }
                let number = out.push(Inst { ty: Type::I64, ..inst });
                pieces.first().map_or(number, |first| {
                    one_piece(out, pieces, number, renamed[first.x.index()])
                })
            }
        };
        renamed.push(new);
        new
    });
    without_dead_code(tabulated, false)
}

fn sides(inst: &Inst) -> Option<[Value; 2]> {
    let [a, b, c] = inst.args;
    match inst.op {
        Op::Phi if inst.ty == Type::F64 => Some([a, b]),
        Op::Select if inst.ty == Type::F64 => Some([b, c]),
        _ => None,
    }
}

/// The choices under `root`, if they lead to pieces that are alike and serve nothing else.
fn tree(func: &Func, uses: &[u32], root: Value) -> Option<Vec<(Value, Choice)>> {
    let (mut choices, mut pieces, mut unread) = (Vec::new(), Vec::new(), vec![root]);
    while let Some(value) = unread.pop() {
        let mut numbers = [None; 2];
        for (side, number) in sides(&func[value])?.into_iter().zip(&mut numbers) {
            (uses[side.index()] == 1 && choices.len() + 1 < *PIECES.end()).then_some(())?;
            if sides(&func[side]).is_some() {
                unread.push(side);
            } else {
                *number = Some(pieces.len());
                pieces.push(piece(func, side));
            }
        }
        choices.push((value, Choice { sides: numbers, pieces: Vec::new() }));
    }
    let rounds = |way| pieces.iter().any(|piece: &Piece| piece.is_fused == Some(way));
    let are_alike =
        pieces.iter().all(|piece| piece.x == pieces[0].x) && !(rounds(true) && rounds(false));
    (are_alike && PIECES.contains(&pieces.len())).then_some(())?;
    choices[0].1.pieces = pieces;
    Some(choices)
}

/// Takes off the steps that `value` ends in.
fn piece(func: &Func, value: Value) -> Piece {
    let mut piece = Piece { x: value, constants: NEUTRAL, is_fused: None };
    let with_constant = |value: Value, op: Op| {
        let [a, b, _] = func[value].args;
        (func[value].op == op).then(|| func[b].as_f64()).flatten().map(|constant| (a, constant))
    };
    let sum = |value| {
        with_constant(value, Op::FAdd)
            .or_else(|| with_constant(value, Op::FSub).map(|(a, k)| (a, -k)))
    };
    if let Some((x, slope)) = with_constant(value, Op::Fma)
        && let Some(offset) = func[func[value].args[2]].as_f64()
    {
        piece = Piece { x, constants: [NEUTRAL[0], slope, offset], is_fused: Some(true) };
    } else {
        let offset = sum(value).inspect(|&(x, offset)| (piece.x, piece.constants[2]) = (x, offset));
        if let Some((x, slope)) = with_constant(piece.x, Op::FMul) {
            (piece.x, piece.constants[1], piece.is_fused) = (x, slope, offset.map(|_| false));
        }
    }
    if let Some((x, shift)) = sum(piece.x) {
        (piece.x, piece.constants[0]) = (x, -shift);
    }
    piece
}

fn one_piece(out: &mut Builder, pieces: &[Piece], number: Value, x: Value) -> Value {
    let [shift, slope, offset] = [0, 1, 2].map(|step| {
        let mut entries: Vec<u64> =
            pieces.iter().map(|piece| piece.constants[step].to_bits()).collect();
        if entries.iter().all(|&entry| entry == entries[0]) {
            return out.constant(Type::F64, entries[0]);
        }
        entries.resize(entries.len().next_power_of_two().max(8), 0);
        out.lookup(Elem::F64, entries.into(), number)
    });
    let shifted = if out[shift].bits() == Some(0) { x } else { out.op(Op::FSub, &[x, shift]) };
    if pieces.iter().any(|piece| piece.is_fused == Some(true)) {
        return out.op(Op::Fma, &[shifted, slope, offset]);
    }
    let product = out.op(Op::FMul, &[shifted, slope]);
    out.op(Op::FAdd, &[product, offset])
}
