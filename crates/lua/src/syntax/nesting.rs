//! Bounds the depth of the tree from the tokens alone, since the parser recurses without a limit.

use super::span_of;
use crate::{MAX_NESTING, MAX_OPERATORS, Note};
use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenType};
use oribi_lang::Span;

/// Generous for unoptimised builds. Only the pages that are touched cost anything.
const BASE_BYTES: usize = 512 << 10;
const BYTES_PER_LEVEL: usize = 128 << 10;
const BYTES_PER_OPERATOR: usize = 16 << 10;

/// The bytes of stack that the text may need.
pub fn stack_for(text: &str) -> Result<usize, Note> {
    use Symbol::*;
    // The lexer panics at a backtick outside strings and comments, but reports a dollar sign.
    let mut lexer = Lexer::new_lazy(&text.replace('`', "$"), LuaVersion::lua54());
    // For each open bracket or block: what closes it, and the operators of the expressions around it.
    let mut open: Vec<(Symbol, usize)> = Vec::new();
    let (mut operators, mut most) = (0, 0);
    while let Some(result) = lexer.process_next() {
        let token = match result {
            LexerResult::Ok(token) | LexerResult::Recovered(token, _) => token,
            LexerResult::Fatal(errors) => {
                errors
                    .iter()
                    .try_for_each(|error| refuse_backtick(text, error.position().bytes()))?;
                continue;
            }
        };
        let &TokenType::Symbol { symbol } = token.token_type() else { continue };
        let outer = open.last().map_or(0, |&(_, operators)| operators);
        match symbol {
            LeftParen => open.push((RightParen, operators)),
            LeftBrace => open.push((RightBrace, operators)),
            LeftBracket => open.push((RightBracket, operators)),
            Function | If | Do => open.push((End, operators)),
            Repeat => open.push((Until, operators)),
            RightParen | RightBrace | RightBracket | End | Until => {
                if open.pop_if(|(closer, _)| *closer == symbol).is_some() {
                    operators = outer;
                }
            }
            Comma | Semicolon | Equal | Then | Else | ElseIf | Local | Return | While | For => {
                operators = outer;
            }
            Nil | True | False | Dot | Colon | TwoColons => {}
            _ => operators += 1,
        }
        let refuse = |message| Err(Note { span: span_of(&token), message });
        if open.len() > MAX_NESTING {
            return refuse(format!("brackets and blocks nest more than {MAX_NESTING} deep here"));
        }
        if operators > MAX_OPERATORS {
            return refuse(format!("this expression has more than {MAX_OPERATORS} operators"));
        }
        most = most.max(open.len() * BYTES_PER_LEVEL + operators * BYTES_PER_OPERATOR);
    }
    Ok(BASE_BYTES + most)
}

fn refuse_backtick(text: &str, at: usize) -> Result<(), Note> {
    if text.as_bytes().get(at) != Some(&b'`') {
        return Ok(());
    }
    let span = Span { start: at as u32, end: at as u32 + 1 };
    Err(Note { span, message: "in Lua: unexpected symbol near '`'".to_owned() })
}
