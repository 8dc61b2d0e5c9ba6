//! The syntax of effects, and the rules for their widths.

use crate::Result;
use crate::sample::Samples;
use crate::term::{PRIMITIVES, Prim, Shape, Term};
use crate::text::{Location, Token, Tokens};
use std::collections::HashMap;

const MAX_DEPTH: usize = 100;

/// The binary operators, from the loosest to the tightest.
const OPERATORS: &[&[(&str, &str)]] = &[
    &[("|", "or")],
    &[("^", "xor")],
    &[("&", "and")],
    &[("==", "eq"), ("!=", "ne")],
    &[("<<", "shl"), (">>", "shr")],
    &[("+", "add"), ("-", "sub")],
    &[("*", "mul")],
];

#[derive(Clone, Debug)]
pub enum Expr {
    Number(u64),
    /// A variable has no arguments.
    Call(String, Vec<Expr>, Location),
}

impl Expr {
    pub fn parse(tokens: &mut Tokens) -> Result<Expr> {
        conditional(tokens, 0)
    }
}

fn conditional(tokens: &mut Tokens, depth: usize) -> Result<Expr> {
    let at = tokens.here();
    let test = binary(tokens, 0, depth)?;
    if !tokens.eat("?") {
        return Ok(test);
    }
    let yes = conditional(tokens, depth + 1)?;
    tokens.expect(":")?;
    Ok(Expr::Call("choose".into(), vec![test, yes, conditional(tokens, depth + 1)?], at))
}

fn binary(tokens: &mut Tokens, level: usize, mut depth: usize) -> Result<Expr> {
    let Some(operators) = OPERATORS.get(level) else { return unary(tokens, depth) };
    let at = tokens.here();
    let mut left = binary(tokens, level + 1, depth)?;
    while let Some(&(_, name)) = operators.iter().find(|(sign, _)| tokens.eat(sign)) {
        depth += 1;
        let args = vec![left, binary(tokens, level + 1, depth)?];
        left = match name {
            "ne" => Expr::Call(
                "not".into(),
                vec![Expr::Call("eq".into(), args, at.clone())],
                at.clone(),
            ),
            _ => Expr::Call(name.into(), args, at.clone()),
        };
    }
    Ok(left)
}

fn unary(tokens: &mut Tokens, depth: usize) -> Result<Expr> {
    let at = tokens.here();
    let call = |name: &str, args| Expr::Call(name.into(), args, at.clone());
    let value = if depth > MAX_DEPTH {
        return Err(at.error("the expression is nested too deeply"));
    } else if tokens.eat("~") {
        call("not", vec![unary(tokens, depth + 1)?])
    } else if tokens.eat("-") {
        call("sub", vec![Expr::Number(0), unary(tokens, depth + 1)?])
    } else if tokens.eat("(") {
        let inner = conditional(tokens, depth + 1)?;
        tokens.expect(")")?;
        inner
    } else if let Token::Number(_) = tokens.peek() {
        Expr::Number(tokens.number()?)
    } else {
        let name = tokens.name().or_else(|_| tokens.expected("a value"))?;
        let has_args = *tokens.peek() == Token::Word("(".into());
        call(&name, if has_args { tokens.list(|t| conditional(t, depth + 1))? } else { vec![] })
    };
    if !tokens.eat("[") {
        return Ok(value);
    }
    let lane = conditional(tokens, depth + 1)?;
    tokens.expect("]")?;
    Ok(call("lane", vec![value, lane]))
}

/// The `def`s so far: functions that are expanded where they are used, at any width.
#[derive(Default)]
pub struct Definitions(pub HashMap<String, (Vec<String>, Expr)>);

impl Definitions {
    /// The term of `expr`, which must have `width` bits.
    pub fn term(
        &self,
        expr: &Expr,
        vars: &[(String, Term)],
        width: u32,
        at: &Location,
    ) -> Result<Term> {
        fit(&self.expand(expr, vars, 0)?, width).map_err(|message| at.error(message))
    }

    fn expand(&self, expr: &Expr, vars: &[(String, Term)], depth: usize) -> Result<Term> {
        let (name, args, at) = match expr {
            Expr::Number(bits) => return Ok(literal(*bits)),
            Expr::Call(name, args, at) => (name, args, at),
        };
        if depth > 2 * MAX_DEPTH {
            return Err(at.error("a definition must not use itself"));
        }
        let args = args.iter().map(|arg| self.expand(arg, vars, depth + 1));
        let args = args.collect::<Result<Vec<_>>>()?;
        let check_arity = |arity: usize| {
            let complaint = || at.error(format!("`{name}` takes {arity} arguments"));
            (args.len() == arity).then_some(()).ok_or_else(complaint)
        };
        if let Some((_, value)) = vars.iter().find(|var| var.0 == *name && args.is_empty()) {
            Ok(value.clone())
        } else if let Some((params, body)) = self.0.get(name) {
            check_arity(params.len())?;
            self.expand(body, &params.iter().cloned().zip(args).collect::<Vec<_>>(), depth + 1)
        } else if name == "width" {
            check_arity(1).map(|()| literal(args[0].width.into()))
        } else if let Some(&(prim, _, arity, shape)) = PRIMITIVES.iter().find(|row| row.1 == name) {
            check_arity(arity)?;
            apply(prim, shape, &args).map_err(|message| at.error(format!("in `{name}`: {message}")))
        } else {
            Err(at.error(format!("`{name}` is not defined")))
        }
    }
}

fn literal(bits: u64) -> Term {
    Term::new(Prim::Const(bits), 0, [])
}

/// Gives `width` to the literals that decide the width of `term`.
fn fit(term: &Term, width: u32) -> Result<Term, String> {
    match term.prim {
        _ if term.width == width => Ok(term.clone()),
        _ if term.width != 0 => Err(format!("expected {width} bits, found {}", term.width)),
        Prim::Const(bits) if bits.unbounded_shr(width) != 0 && !bits >> width != 0 => {
            Err(format!("{bits:#x} does not fit in {width} bits"))
        }
        Prim::Const(bits) => Ok(Term::constant(bits, width)),
        prim => {
            let args = term
                .args
                .iter()
                .map(|arg| fit(arg, if arg.width == 0 { width } else { arg.width }));
            Ok(Term::new(prim, width, args.collect::<Result<Vec<_>, _>>()?))
        }
    }
}

fn apply(prim: Prim, shape: Shape, args: &[Term]) -> Result<Term, String> {
    if args.iter().any(|arg| arg.prim.is_action()) {
        return Err("an action has no value".into());
    }
    let widest = |args: &[Term]| args.iter().map(|arg| arg.width).max().unwrap_or(0);
    let settled = |width| if width == 0 { 64 } else { width };
    let (own, widths) = match (shape, prim) {
        (Shape::Bits, _) if args.iter().all(|arg| arg.width == 0 && arg.args.is_empty()) => {
            let wide =
                Term::new(prim, 64, args.iter().map(|arg| Term { width: 64, ..arg.clone() }));
            return Ok(literal(Samples { vars: &[], lanes: 1 }.eval(&wide, 0)));
        }
        (Shape::Bits, _) => (widest(args), vec![widest(args); args.len()]),
        (Shape::Rounded, _) => (settled(widest(args)), vec![settled(widest(args)); args.len()]),
        (Shape::Test, _) => (1, vec![settled(widest(args)); 2]),
        (Shape::Resize, _) => match args[1].prim {
            Prim::Const(width @ 1..=64) => (width as u32, vec![settled(args[0].width)]),
            _ => return Err("the width must be a number from 1 to 64".into()),
        },
        (_, Prim::Choose) => (widest(&args[1..]), vec![1, widest(&args[1..]), widest(&args[1..])]),
        (_, Prim::Lane) => (settled(args[0].width), vec![settled(args[0].width), 64]),
        (_, Prim::Any) => (1, vec![1]),
        (_, Prim::Store | Prim::Stream) => (64, vec![64, settled(args[1].width), 1]),
        _ => (64, vec![]),
    };
    let is_float = |width| width == 32 || width == 64;
    let is_storable = |width: u32| width == 1 || width >= 8 && width.is_power_of_two();
    let is_valid = match prim {
        Prim::Zext | Prim::Sext | Prim::Low if own == widths[0] => return fit(&args[0], own),
        Prim::Zext | Prim::Sext => own > widths[0],
        Prim::Low => own < widths[0],
        Prim::Itof => is_float(own),
        Prim::Fconvert if own == widths[0] => false,
        Prim::Feq | Prim::Flt => is_float(widths[0]),
        Prim::Load => widths[0] == 64 && is_storable(own),
        Prim::Store | Prim::Stream => is_storable(widths[1]),
        _ => !prim.rounds() || is_float(own) && is_float(widths[0]),
    };
    if !is_valid {
        return Err("the widths do not suit it".into());
    }
    let args = args.iter().zip(widths).map(|(arg, width)| fit(arg, width));
    Ok(Term::new(prim, own, args.collect::<Result<Vec<_>, _>>()?))
}
