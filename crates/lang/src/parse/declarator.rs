//! Declared names, with their sizes and their values.

use super::{Parsed, Parser};
use crate::Scalar;
use crate::lex::Token;
use crate::syntax::{Declarator, DeclaratorId, Initial, MAX_RANK, Name};

impl Parser<'_, '_> {
    /// Parses what follows the name in `a[2][] = {{1}, {2}}`. The sizes and then the values become nodes.
    pub(super) fn declarator(
        &mut self,
        name: Name,
        ty: Option<Scalar>,
        is_constant: bool,
    ) -> Parsed<DeclaratorId> {
        let mut declarator = Declarator {
            name,
            ty,
            is_constant,
            is_assigned: false,
            rank: 0,
            is_sized: [false; MAX_RANK],
            initial: Initial::None,
        };
        while self.open_dimension(declarator.rank)? {
            if !self.eat(Token::CloseBracket) {
                self.expression()?;
                self.expect(Token::CloseBracket, "`]`")?;
                declarator.is_sized[declarator.rank] = true;
            }
            declarator.rank += 1;
        }
        if is_constant && self.token != Token::Assign {
            return Err(self.unexpected("`=`"));
        }
        if self.eat(Token::Assign) {
            declarator.initial = self.initial(&declarator)?;
        }
        self.source.declarators.push(declarator);
        Ok(DeclaratorId(self.source.declarators.len() as u32 - 1))
    }

    /// Passes the `[` of a further dimension, if there is one.
    pub(super) fn open_dimension(&mut self, rank: usize) -> Parsed<bool> {
        if self.token == Token::OpenBracket && rank == MAX_RANK {
            return Err(self.fail("too many dimensions", "an array has one, two or three"));
        }
        Ok(self.eat(Token::OpenBracket))
    }

    fn initial(&mut self, declarator: &Declarator) -> Parsed<Initial> {
        let rank = declarator.rank;
        if rank == 0 {
            if self.token == Token::OpenBrace {
                return Err(
                    self.fail("a list for a single value", "write `[]` after an array's name")
                );
            }
            return self.expression().map(|()| Initial::Value);
        }
        if declarator.is_sized[..rank].iter().all(|&is_sized| is_sized)
            && (self.token, self.ahead.0) == (Token::OpenBrace, Token::Integer(0))
            && self.beyond().next() == Some(Token::CloseBrace)
        {
            (0..3).for_each(|_| _ = self.advance());
            return Ok(Initial::Zeros);
        }
        let mut counts = [0; MAX_RANK];
        let mut open = 0;
        self.list(&mut counts[..rank], &mut open).inspect_err(|_| self.skip_lists(open))?;
        Ok(Initial::List(counts))
    }

    /// A list in braces, nested as deep as `counts` is long. The first row sets each count.
    fn list(&mut self, counts: &mut [u32], open: &mut usize) -> Parsed {
        let Some((count, inner)) = counts.split_first_mut() else { return self.expression() };
        self.expect(Token::OpenBrace, "`{`")?;
        *open += 1;
        let mut length = 0;
        while length == 0 || self.eat(Token::Comma) && self.token != Token::CloseBrace {
            self.list(inner, open)?;
            length += 1;
        }
        if self.token == Token::CloseBrace && ![0, length].contains(count) {
            let message = format!("this row has length {length}, but the first has {count}");
            return Err(self.fail(message, "all rows of an array are equally long"));
        }
        self.expect(Token::CloseBrace, "`,` or `}`")?;
        (*count, *open) = (length, *open - 1);
        Ok(())
    }

    /// Passes the ends of the `open` faulty lists, which must not be taken for the ends of blocks.
    #[cold]
    fn skip_lists(&mut self, mut open: usize) {
        while open > 0
            && !matches!(self.token, Token::Semicolon | Token::End)
            && !self.has_given_up()
        {
            open = open + usize::from(self.token == Token::OpenBrace)
                - usize::from(self.token == Token::CloseBrace);
            self.advance();
        }
    }
}
