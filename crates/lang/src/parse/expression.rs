//! Expressions, by operator precedence.

use super::{Failed, Parsed, Parser};
use crate::MAX_INSTRUCTIONS;
use crate::diagnostic::{Diagnostic, Kind, Span};
use crate::lex::Token;
use crate::syntax::{Binary, Name, Node, Packed, Step};

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Choice,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
}

/// What waits for the operand that is being parsed.
#[derive(Clone, Copy)]
pub(super) enum Pending {
    Operator(Level, Node),
    Group,
    Call {
        name: Name,
        args: u32,
    },
    Index {
        at: u32,
        indices: u32,
    },
    /// A `?` before its `:`.
    Question,
}

impl Parser<'_, '_> {
    /// Parses up to the first token that cannot continue the expression.
    pub(super) fn expression(&mut self) -> Parsed {
        let depth = self.depth;
        let parsed = self.operands_and_operators();
        self.pending.clear();
        self.depth = depth;
        parsed
    }

    fn operands_and_operators(&mut self) -> Parsed {
        loop {
            self.operand()?;
            if !self.operator()? {
                return Ok(());
            }
        }
    }

    /// Passes signs and opening brackets, and then a number, a name or a call without arguments.
    fn operand(&mut self) -> Parsed {
        while !self.past_limit {
            match self.token {
                Token::Number(value) => {
                    let at = self.advance();
                    self.emit(Step::Number(Packed(value)), at);
                    return Ok(());
                }
                Token::Integer(value) => {
                    let at = self.advance();
                    self.emit(Step::Integer(Packed(value)), at);
                    return Ok(());
                }
                Token::Name => {
                    let name = self.name("a name")?;
                    let step = if self.eat(Token::OpenBracket) {
                        self.emit(Step::Name(name.symbol), name.at);
                        self.open_bracket(Pending::Index { at: name.at, indices: 1 });
                        continue;
                    } else if !self.eat(Token::OpenParen) {
                        Step::Name(name.symbol)
                    } else if self.eat(Token::CloseParen) {
                        Step::Call { name: name.symbol, args: 0 }
                    } else {
                        self.open_bracket(Pending::Call { name, args: 1 });
                        continue;
                    };
                    self.emit(step, name.at);
                    return Ok(());
                }
                Token::OpenParen => {
                    self.advance();
                    self.open_bracket(Pending::Group);
                }
                Token::Operator(sign @ (Binary::Add | Binary::Subtract)) => self.sign(sign),
                Token::Not => self.defer(Level::Sign, Step::Not),
                _ => return Err(self.unexpected("a value")),
            }
        }
        Err(Failed)
    }

    fn sign(&mut self, sign: Binary) {
        if self.doubled_sign(self.span).is_some()
            && self.doubled_sign(self.previous).is_none()
            && self.beyond().next() == Some(Token::Name)
        {
            let span = Span { end: self.ahead.1.end, ..self.span };
            let warning = Diagnostic::new(
                Kind::DoubledSign,
                span,
                "these are two signs, and change no variable",
            );
            self.report
                .add(warning.with_help("`++` and `--` count only as a statement of their own"));
        }
        if sign == Binary::Subtract {
            self.defer(Level::Sign, Step::Negate);
        } else {
            self.advance();
        }
    }

    pub(super) fn close_index(&mut self) -> Parsed {
        if self.token == Token::Comma {
            return Err(self.fail("each index has its own brackets", "write `a[i][j]`"));
        }
        self.expect(Token::CloseBracket, "`]`")
    }

    /// Passes closing brackets and then an operator. Tells whether an operand must follow.
    fn operator(&mut self) -> Parsed<bool> {
        loop {
            match self.token {
                Token::Operator(operator) => self.binary(operator)?,
                Token::And => self.logical(Level::And, Step::And),
                Token::Or => self.logical(Level::Or, Step::Or),
                Token::Question => {
                    self.reduce(Level::Or);
                    let at = self.advance();
                    self.emit(Step::Test, at);
                    self.open_bracket(Pending::Question);
                }
                token => {
                    self.reduce(Level::Choice);
                    let Some(bracket) = self.pending.pop() else { return Ok(false) };
                    self.depth -= 1;
                    match (bracket, token) {
                        (Pending::Question, Token::Colon) => {
                            self.emit(Step::Otherwise, self.span.start);
                            self.defer(Level::Choice, Step::Choose);
                        }
                        (Pending::Question, _) => return Err(self.unexpected("`:`")),
                        (Pending::Call { name, args }, Token::Comma) => {
                            self.advance();
                            self.open_bracket(Pending::Call { name, args: args + 1 });
                        }
                        (Pending::Call { name, args }, _) => {
                            self.expect(Token::CloseParen, "`,` or `)`")?;
                            self.emit(Step::Call { name: name.symbol, args }, name.at);
                            continue;
                        }
                        (Pending::Index { at, indices }, _) => {
                            self.close_index()?;
                            if !self.eat(Token::OpenBracket) {
                                self.emit(Step::Index { indices }, at);
                                continue;
                            }
                            self.open_bracket(Pending::Index { at, indices: indices + 1 });
                        }
                        _ => {
                            self.expect(Token::CloseParen, "`)`")?;
                            continue;
                        }
                    }
                }
            }
            return Ok(true);
        }
    }

    fn binary(&mut self, operator: Binary) -> Parsed {
        let level = match operator {
            Binary::Add | Binary::Subtract => Level::Sum,
            Binary::Multiply | Binary::Divide | Binary::Remainder => Level::Product,
            Binary::Power => Level::Power,
            _ => Level::Comparison,
        };
        match level {
            // Nothing binds tighter, and powers associate to the right.
            Level::Power => {}
            Level::Comparison => {
                self.reduce(Level::Sum);
                if let Some(Pending::Operator(Level::Comparison, _)) = self.pending.last() {
                    let help = "write `a < b < c` as `a < b && b < c`";
                    return Err(self.fail("comparisons cannot be chained", help));
                }
            }
            _ => self.reduce(level),
        }
        self.defer(level, Step::Binary(operator));
        Ok(())
    }

    fn logical(&mut self, level: Level, step: Step) {
        self.reduce(level);
        self.emit(Step::Test, self.span.start);
        self.defer(level, step);
    }

    /// Passes an operator, whose step follows once its last operand is complete.
    fn defer(&mut self, level: Level, step: Step) {
        let at = self.advance();
        self.pending.push(Pending::Operator(level, Node { step, at }));
        if self.pending.len() > MAX_INSTRUCTIONS {
            self.refuse(format!("the expression has more than {MAX_INSTRUCTIONS} operations"));
        }
    }

    /// Completes the operators, inside the innermost bracket, that bind at least as tightly as `least`.
    fn reduce(&mut self, least: Level) {
        while let Some(&Pending::Operator(level, node)) = self.pending.last()
            && level >= least
        {
            self.pending.pop();
            self.source.nodes.push(node);
        }
    }

    fn open_bracket(&mut self, bracket: Pending) {
        self.nest();
        self.pending.push(bracket);
    }
}
