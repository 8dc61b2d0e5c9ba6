//! The statements of a function's body.

use super::{Parsed, Parser};
use crate::Dialect;
use crate::diagnostic::{Diagnostic, Kind, Span};
use crate::lex::Token;
use crate::syntax::{Literal, Step};

/// A construct that waits for a statement.
#[derive(Clone, Copy)]
pub(super) enum Open {
    /// Takes any number of them. The span is its opening brace.
    Block(Span),
    Then,
    Else,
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
            (Token::Name, Token::Assign | Token::Update(_)) => self.assignment()?,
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
        self.expression()?;
        if self.token == Token::Assign {
            return Err(
                self.fail("`=` assigns, and cannot stand in a condition", "compare with `==`")
            );
        }
        self.expect(Token::CloseParen, "`)`")?;
        self.open_arm(Step::If, Open::Then);
        Ok(())
    }

    fn assignment(&mut self) -> Parsed {
        let target = self.name("a variable")?;
        let operator = self.token;
        let at = self.advance();
        if let Token::Update(operator) = operator {
            self.emit(Step::Name(target.symbol), target.at);
            self.value_of(Step::Presume(target.symbol))?;
            self.emit(Step::Binary(operator), at);
        } else {
            self.value_of(Step::Presume(target.symbol))?;
        }
        self.emit(Step::Assign(target.symbol), target.at);
        Ok(())
    }

    /// `double a = 1, b`
    fn declaration(&mut self) -> Parsed {
        match self.written() {
            "double" | "int" | "float" => self.optional_type(),
            "const" => {
                return Err(
                    self.fail("`const` inside a function", "remove it, or move the line out")
                );
            }
            _ => {
                self.advance();
                return Err(self.unexpected("`=`"));
            }
        }
        loop {
            let name = self.name("a variable")?;
            let has_value = self.eat(Token::Assign);
            if has_value {
                self.value_of(Step::Presume(name.symbol))?;
            }
            self.emit(Step::Declare(name.symbol), name.at);
            if has_value {
                self.emit(Step::Assign(name.symbol), name.at);
            }
            if !self.eat(Token::Comma) {
                return Ok(());
            }
        }
    }

    /// The right side of an assignment. If it is faulty, `presumed` stands for the assignment.
    fn value_of(&mut self, presumed: Step) -> Parsed {
        self.expression().inspect_err(|_| self.emit(presumed, self.span.start))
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

    /// Skips the rest of a faulty statement, whose nodes begin at `start`. The names that it seems
    /// to assign count as assigned, so that their uses are not reported as well.
    #[cold]
    fn recover(&mut self, start: usize) {
        for node in &mut self.source.nodes[start..] {
            node.step = match node.step {
                Step::Assign(name) | Step::Declare(name) | Step::Presume(name) => {
                    Step::Presume(name)
                }
                _ => Step::Nothing,
            };
        }
        while !self.has_given_up() && !self.eat(Token::Semicolon) {
            match (self.token, self.ahead.0) {
                (Token::CloseBrace | Token::End, _) => break,
                // Most blocks belong to an `if`, and may have an `else`.
                (Token::OpenBrace, _) => {
                    self.emit(Step::Number(Literal(0.0)), self.span.start);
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
