//! The top level: constants and the headings of functions.

use super::{Parsed, Parser};
use crate::Dialect;
use crate::diagnostic::{Diagnostic, Kind, Span};
use crate::lex::Token;
use crate::syntax::{Item, ItemKind, Name};

impl Parser<'_, '_> {
    pub(super) fn items(&mut self) {
        while self.token != Token::End && !self.has_given_up() {
            let parsed = match self.qualifier() {
                Some("const") => self.constants(),
                _ if self.eat(Token::Semicolon) => Ok(()),
                _ => self.function(),
            };
            if parsed.is_err() {
                self.skip_item();
            }
        }
        let has_function = self.source.items.iter().any(|item| item.kind == ItemKind::Function);
        if !has_function && !self.report.has_errors() {
            let error = Diagnostic::new(Kind::Syntax, self.previous, "the source has no function");
            self.report.add(error.with_help("a function looks like `f(x) { return 2 * x; }`"));
        }
    }

    /// Adds an item with nothing in it, so that its name is known even if the rest is faulty.
    fn begin_item(&mut self, kind: ItemKind, name: Name) -> usize {
        let item =
            Item { kind, name, params: 0..0, outputs: 0..0, body: 0..0, end: Span::default() };
        self.source.items.push(item);
        self.source.items.len() - 1
    }

    fn constants(&mut self) -> Parsed {
        self.advance();
        self.optional_type();
        loop {
            let name = self.name("the name of a constant")?;
            let item = self.begin_item(ItemKind::Constant, name);
            self.expect(Token::Assign, "`=`")?;
            let start = self.source.nodes.len();
            self.expression()?;
            self.source.items[item].body = start..self.source.nodes.len();
            if !self.eat(Token::Comma) {
                return self.semicolon();
            }
        }
    }

    fn function(&mut self) -> Parsed {
        self.optional_type();
        if self.token == Token::Name && self.ahead.0 == Token::Assign {
            let failed = self.fail("a variable outside a function", "write `const` before it");
            let name = self.name("a name")?;
            self.begin_item(ItemKind::Constant, name);
            return Err(failed);
        }
        let name = self.name("a function or a constant")?;
        let item = self.begin_item(ItemKind::Broken, name);
        let first_param = self.source.ports.len();
        self.parameters()?;
        let first_output = self.source.ports.len();
        if self.eat(Token::Arrow) {
            self.outputs()?;
        }
        self.expect(Token::OpenBrace, "`{`")?;
        let start = self.source.nodes.len();
        self.body();
        self.source.items[item] = Item {
            kind: ItemKind::Function,
            name,
            params: first_param..first_output,
            outputs: first_output..self.source.ports.len(),
            body: start..self.source.nodes.len(),
            end: self.previous,
        };
        Ok(())
    }

    /// As in Impala, the comma before each parameter is optional, before the first one too.
    fn parameters(&mut self) -> Parsed {
        self.expect(Token::OpenParen, "`(`")?;
        while !self.eat(Token::CloseParen) {
            let expected =
                if self.eat(Token::Comma) { "a parameter" } else { "a parameter or `)`" };
            match self.qualifier() {
                Some("double" | "int") if self.dialect == Dialect::Oribi => self.optional_type(),
                Some(word @ ("double" | "int" | "float" | "const")) => {
                    let message = format!("`{word}` is read as a parameter of its own");
                    let warning = Diagnostic::new(Kind::TypeAsName, self.span, message);
                    self.report.add(warning.with_help("remove it, or put a comma after it"));
                }
                _ => {}
            }
            let name = self.name(expected)?;
            self.source.ports.push(name);
        }
        Ok(())
    }

    fn outputs(&mut self) -> Parsed {
        self.expect(Token::OpenParen, "`(`")?;
        loop {
            self.optional_type();
            let name = self.name("the name of an output")?;
            self.source.ports.push(name);
            if !self.eat(Token::Comma) {
                return self.expect(Token::CloseParen, "`,` or `)`");
            }
        }
    }

    /// Passes the next `;` or `}` that is outside all braces.
    fn skip_item(&mut self) {
        let mut braces = 0usize;
        while self.token != Token::End && !self.has_given_up() {
            let token = self.token;
            self.advance();
            match token {
                Token::OpenBrace => braces += 1,
                Token::CloseBrace if braces > 1 => braces -= 1,
                Token::CloseBrace => return,
                Token::Semicolon if braces == 0 => return,
                _ => {}
            }
        }
    }
}
