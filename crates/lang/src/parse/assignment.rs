//! The statements that give a variable or an element its value.

use super::{Parsed, Parser};
use crate::lex::Token;
use crate::syntax::{Binary, Packed, Step};

impl Parser<'_, '_> {
    /// `x++` is an assignment only where it cannot be the start of `x + +y`.
    pub(super) fn is_at_assignment(&self) -> bool {
        match (self.token, self.ahead.0) {
            (Token::Name, Token::Assign | Token::Update(_) | Token::OpenBracket) => true,
            (Token::Name, _) if self.doubled_sign(self.ahead.1).is_some() => {
                matches!(
                    self.beyond().nth(1),
                    Some(Token::Semicolon | Token::Comma | Token::CloseParen)
                )
            }
            _ => {
                self.doubled_sign(self.span).is_some() && self.beyond().next() == Some(Token::Name)
            }
        }
    }

    /// `a = 1`, `a[i][j] *= 2`, `a++` or `--a`.
    pub(super) fn assignment(&mut self) -> Parsed {
        let prefix = self.increment();
        let target = self.name("a variable")?;
        let mut indices = 0;
        if self.token == Token::OpenBracket {
            self.emit(Step::Name(target.symbol), target.at);
        }
        while self.eat(Token::OpenBracket) {
            self.expression()?;
            self.close_index()?;
            indices += 1;
        }
        let at = self.span.start;
        let increment = prefix.or_else(|| self.increment());
        let operator = match (increment, self.token) {
            (Some(operator), _) | (_, Token::Update(operator)) => Some(operator),
            (_, Token::Assign) => None,
            _ => return Err(self.unexpected("`=`")),
        };
        if operator.is_some() {
            self.emit(
                if indices == 0 { Step::Name(target.symbol) } else { Step::Peek { indices } },
                target.at,
            );
        }
        if increment.is_some() {
            self.emit(Step::Integer(Packed(1)), at);
        } else {
            self.advance();
            self.expression().inspect_err(|_| self.emit(Step::Presume(target.symbol), at))?;
        }
        if let Some(operator) = operator {
            self.emit(Step::Binary(operator), at);
        }
        let symbol = target.symbol;
        self.emit(
            if indices == 0 {
                Step::Assign(symbol)
            } else {
                Step::AssignElement { symbol, indices }
            },
            target.at,
        );
        Ok(())
    }

    /// Passes `++` or `--`, if it is there.
    fn increment(&mut self) -> Option<Binary> {
        let operator = self.doubled_sign(self.span)?;
        self.advance();
        self.advance();
        Some(operator)
    }

    /// `double a = 1, b[3]` or `const int n = 2`.
    pub(super) fn declaration(&mut self) -> Parsed {
        let is_constant = self.written() == "const";
        if is_constant {
            self.advance();
        }
        let ty = self.optional_type();
        if ty.is_none() && !is_constant {
            if matches!(self.written(), "param" | "extern" | "grid") {
                return Err(
                    self.fail("a declaration for the host inside a function", "move the line out")
                );
            }
            self.advance();
            return Err(self.unexpected("`=`"));
        }
        loop {
            let name = self.name("a variable")?;
            let declarator = self.declarator(name, ty, is_constant);
            let declarator =
                declarator.inspect_err(|_| self.emit(Step::Presume(name.symbol), name.at))?;
            self.emit(Step::Declare(declarator), name.at);
            if !self.eat(Token::Comma) {
                return Ok(());
            }
        }
    }
}
