//! The statements of a function's body.

use super::{Parsed, Parser};
use crate::Dialect;
use crate::diagnostic::{Diagnostic, Kind, Span};
use crate::lex::Token;
use crate::syntax::Step;

/// A construct that waits for a statement.
#[derive(Clone, Copy)]
pub(super) enum Open {
    /// Takes any number of them. The span is its opening brace.
    Block(Span),
    Then,
    Else,
    /// With the start of its step in [`Parser::steps`].
    Loop(usize),
}

impl Parser<'_, '_> {
    /// Parses from after a function's opening brace to after its closing one.
    pub(super) fn body(&mut self) {
        self.open.push(Open::Block(self.previous));
        while let Some(&innermost) = self.open.last() {
            match (self.token, innermost) {
                _ if self.has_given_up() => return,
                (Token::CloseBrace, Open::Block(_)) => {
                    self.advance();
                    self.close_block();
                }
                (Token::End, Open::Block(brace)) => {
                    if !self.lexer.is_cut_short && !self.is_closed_in_comment() {
                        self.report.add(Diagnostic::new(
                            Kind::Syntax,
                            brace,
                            "this `{` is never closed",
                        ));
                    }
                    self.close_block();
                }
                (Token::Semicolon, Open::Block(_)) => _ = self.advance(),
                _ => {
                    let start = self.source.nodes.len();
                    if self.statement().is_err() {
                        self.recover(start);
                    }
                }
            }
        }
    }

    /// easi puts the closing brace straight after the user's text, which may end in a comment.
    fn is_closed_in_comment(&self) -> bool {
        let after_last_token = &self.text[self.previous.end as usize..];
        self.dialect == Dialect::Impala && self.open.len() == 1 && after_last_token.ends_with('}')
    }

    /// Parses a simple statement, or the heading of a compound one.
    fn statement(&mut self) -> Parsed {
        let at = self.span.start;
        match (self.token, self.ahead.0) {
            (Token::If, _) => return self.branch(),
            (Token::Return, Token::Semicolon) => {
                self.advance();
                self.emit(Step::Leave, at);
            }
            (Token::Return, _) => {
                self.advance();
                self.expression()?;
                self.emit(Step::Return, at);
            }
            (Token::Name, Token::OpenParen) if matches!(self.written(), "for" | "while") => {
                self.repetition();
                return Ok(());
            }
            // Outside a loop these are names, as in Impala.
            (Token::Name, Token::Semicolon | Token::CloseBrace)
                if self.loops > 0 && matches!(self.written(), "break" | "continue") =>
            {
                self.emit(if self.written() == "break" { Step::Break } else { Step::Continue }, at);
                self.advance();
            }
            _ if self.is_at_assignment() => self.assignment()?,
            (Token::Name, Token::Name) => self.declaration()?,
            (
                Token::Else | Token::Semicolon | Token::OpenBrace | Token::CloseBrace | Token::End,
                _,
            ) => {
                return Err(self.unexpected("a statement"));
            }
            _ => {
                self.expression()?;
                self.emit(Step::Discard, at);
            }
        }
        self.semicolon()?;
        self.end_statement();
        Ok(())
    }

    fn branch(&mut self) -> Parsed {
        self.advance();
        self.expect(Token::OpenParen, "`(`")?;
        self.condition()?;
        self.expect(Token::CloseParen, "`)`")?;
        self.open_arm(Step::If, Open::Then);
        Ok(())
    }

    fn condition(&mut self) -> Parsed {
        self.expression()?;
        if self.token == Token::Assign {
            return Err(
                self.fail("`=` assigns, and cannot stand in a condition", "compare with `==`")
            );
        }
        Ok(())
    }

    /// The heading of a `for` or a `while`. A faulty one still opens its loop.
    fn repetition(&mut self) {
        let (is_for, at) = (self.written() == "for", self.advance());
        self.advance();
        self.emit(Step::Heading, at);
        let (start, step) = (self.source.nodes.len(), self.steps.len());
        if self.loop_heading(is_for, at).is_err() {
            self.presume(start);
            self.emit(Step::Loop(0), at);
            while !matches!(self.token, Token::OpenBrace | Token::CloseBrace | Token::End)
                && !self.has_given_up()
            {
                if self.eat(Token::CloseParen)
                    && matches!(self.token, Token::Name | Token::If | Token::Return)
                {
                    break;
                } else if !matches!(self.token, Token::OpenBrace | Token::CloseParen) {
                    self.advance();
                }
            }
        }
        self.loops += 1;
        self.open_arm(Step::Body, Open::Loop(step));
    }

    fn loop_heading(&mut self, is_for: bool, at: u32) -> Parsed {
        if !is_for {
            self.emit(Step::Loop(0), at);
            self.condition()?;
            return self.expect(Token::CloseParen, "`)`");
        }
        if self.qualifier().is_some() {
            self.declaration()?;
        } else if self.token != Token::Semicolon {
            self.assignments()?;
        }
        self.expect(Token::Semicolon, "`;`")?;
        self.emit(Step::Loop(0), at);
        if self.token == Token::Semicolon {
            self.emit(Step::Truth(true), at);
        } else {
            self.condition()?;
        }
        self.expect(Token::Semicolon, "`;`")?;
        let step = self.source.nodes.len();
        if self.token != Token::CloseParen {
            self.assignments()?;
        }
        self.expect(Token::CloseParen, "`)`")?;
        self.steps.extend(self.source.nodes.drain(step..));
        Ok(())
    }

    fn assignments(&mut self) -> Parsed {
        self.assignment()?;
        while self.eat(Token::Comma) {
            self.assignment()?;
        }
        Ok(())
    }

    fn open_arm(&mut self, step: Step, arm: Open) {
        self.emit(step, self.previous.start);
        self.nest();
        self.open.push(arm);
        if self.eat(Token::OpenBrace) {
            self.open.push(Open::Block(self.previous));
        }
    }

    fn close_block(&mut self) {
        self.open.pop();
        self.end_statement();
    }

    /// Closes every construct that the statement just parsed completes.
    fn end_statement(&mut self) {
        while let Some(arm) = self.open.pop_if(|open| !matches!(open, Open::Block(_))) {
            let at = self.previous.start;
            self.depth -= 1;
            if let Open::Loop(step) = arm {
                self.loops -= 1;
                self.emit(Step::Advance, at);
                self.source.nodes.extend(self.steps.drain(step..));
                self.emit(Step::EndLoop, at);
                continue;
            }
            if matches!(arm, Open::Then) {
                match (self.eat(Token::Else), self.token) {
                    // The `if` takes the place of this one, so a chain does not nest.
                    (true, Token::If) => return self.emit(Step::ElseIf, at),
                    (true, _) => return self.open_arm(Step::Else, Open::Else),
                    (false, _) => self.emit(Step::Else, at),
                }
            }
            self.emit(Step::EndIf, at);
        }
    }

    /// Of the faulty nodes from `start` on, keeps just the names that they seem to assign, so that
    /// their uses are not reported as well.
    #[cold]
    fn presume(&mut self, start: usize) {
        for node in &mut self.source.nodes[start..] {
            node.step = match node.step {
                Step::Assign(name) | Step::Presume(name) => Step::Presume(name),
                Step::Declare(id) => Step::Presume(self.source.declarators[id.index()].name.symbol),
                _ => Step::Nothing,
            };
        }
    }

    /// Skips the rest of a faulty statement, whose nodes begin at `start`.
    #[cold]
    fn recover(&mut self, start: usize) {
        self.presume(start);
        while !self.has_given_up() && !self.eat(Token::Semicolon) {
            match (self.token, self.ahead.0) {
                (Token::CloseBrace | Token::End, _) => break,
                // Most blocks belong to an `if`, and may have an `else`.
                (Token::OpenBrace, _) => {
                    self.emit(Step::Truth(false), self.span.start);
                    return self.open_arm(Step::If, Open::Then);
                }
                (Token::Name, Token::Assign) => {
                    if let Ok(name) = self.name("a variable") {
                        self.emit(Step::Presume(name.symbol), name.at);
                    }
                }
                _ => _ = self.advance(),
            }
        }
        self.end_statement();
    }
}
