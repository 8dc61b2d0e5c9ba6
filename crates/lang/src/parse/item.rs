//! The top level: constants, what the host binds, and the headings of functions.

use super::{Parsed, Parser};
use crate::diagnostic::{Diagnostic, Kind, Span};
use crate::lex::Token;
use crate::syntax::{Item, ItemKind, Name, Port};
use crate::{Dialect, Scalar};

impl Parser<'_, '_> {
    pub(super) fn items(&mut self) {
        while self.token != Token::End && !self.has_given_up() {
            let parsed = match self.qualifier() {
                Some("const") => self.values(ItemKind::Constant),
                Some("param") => self.values(ItemKind::Param),
                Some("extern") => self.host_function(),
                Some("grid") => self.grid(),
                _ if self.eat(Token::Semicolon) => Ok(()),
                _ => self.function(),
            };
            if parsed.is_err() {
                self.skip_item();
            }
        }
        let has_function = self
            .source
            .items
            .iter()
            .any(|item| item.kind == ItemKind::Function && !self.source.takes_arrays(item));
        if !has_function && !self.report.has_errors() {
            let error = Diagnostic::new(Kind::Syntax, self.previous, "the source has no function");
            self.report.add(error.with_help("a function looks like `f(x) { return 2 * x; }`"));
        }
    }

    /// Adds an item with nothing in it, so that its name is known even if the rest is faulty.
    fn begin_item(&mut self, kind: ItemKind, name: Name) -> usize {
        let item = Item {
            kind,
            name,
            params: 0..0,
            outputs: 0..0,
            body: 0..0,
            end: Span::default(),
            result: Scalar::Real,
            declarator: None,
        };
        self.source.items.push(item);
        self.source.items.len() - 1
    }

    /// `const a = 1, b[] = {2, 3};` or the like with `param`.
    fn values(&mut self, kind: ItemKind) -> Parsed {
        self.advance();
        let ty = self.optional_type();
        loop {
            let name = self.name("a name")?;
            let (item, start) = (self.begin_item(kind, name), self.source.nodes.len());
            let declarator = self.declarator(name, ty, kind == ItemKind::Constant)?;
            let item = &mut self.source.items[item];
            (item.body, item.declarator) = (start..self.source.nodes.len(), Some(declarator));
            if !self.eat(Token::Comma) {
                return self.semicolon();
            }
        }
    }

    fn host_function(&mut self) -> Parsed {
        self.advance();
        let result = self.optional_type().unwrap_or_default();
        let item = self.prototype()?;
        if self.source.takes_arrays(&self.source.items[item]) {
            return Err(self.fail(
                "a host function cannot take an array",
                "it takes and gives single numbers",
            ));
        }
        self.semicolon()?;
        let item = &mut self.source.items[item];
        (item.kind, item.result) = (ItemKind::Extern, result);
        Ok(())
    }

    fn grid(&mut self) -> Parsed {
        self.advance();
        let item = self.prototype()?;
        let axes = &self.source.ports[self.source.items[item].params.clone()];
        if !(1..=4).contains(&axes.len())
            || axes.iter().any(|axis| (axis.ty, axis.rank) != (Scalar::Real, 0))
        {
            let span = self.source.span(self.source.items[item].name);
            self.report.add(Diagnostic::new(
                Kind::Syntax,
                span,
                "a grid has one to four axes, each a `double`",
            ));
        }
        let grid = self.grid_settings()?;
        self.source.items[item].kind = ItemKind::Grid(self.source.grids.len() as u32);
        self.source.grids.push(grid);
        Ok(())
    }

    /// A name and its parameters, as a broken item.
    fn prototype(&mut self) -> Parsed<usize> {
        let name = self.name("a name")?;
        let (item, first) = (self.begin_item(ItemKind::Broken, name), self.source.ports.len());
        self.parameters()?;
        self.source.items[item].params = first..self.source.ports.len();
        Ok(item)
    }

    fn function(&mut self) -> Parsed {
        let result = self.optional_type().unwrap_or_default();
        if self.token == Token::Name && matches!(self.ahead.0, Token::Assign | Token::OpenBracket) {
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
        if self.token == Token::Arrow && result != Scalar::Real {
            return Err(self.fail(
                "the function has a type and named outputs",
                "put the type before the output",
            ));
        }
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
            result,
            declarator: None,
        };
        Ok(())
    }

    /// As in Impala, the comma before each parameter is optional, before the first one too.
    fn parameters(&mut self) -> Parsed {
        self.expect(Token::OpenParen, "`(`")?;
        while !self.eat(Token::CloseParen) {
            let expected =
                if self.eat(Token::Comma) { "a parameter" } else { "a parameter or `)`" };
            let mut ty = Scalar::Real;
            match self.qualifier() {
                Some("double" | "int" | "bool") if self.dialect == Dialect::Oribi => {
                    ty = self.optional_type().unwrap_or_default()
                }
                Some(word @ ("double" | "int" | "bool" | "float" | "const")) => {
                    let message = format!("`{word}` is read as a parameter of its own");
                    let warning = Diagnostic::new(Kind::TypeAsName, self.span, message);
                    self.report.add(warning.with_help("remove it, or put a comma after it"));
                }
                _ => {}
            }
            let (name, mut rank) = (self.name(expected)?, 0);
            while self.open_dimension(rank)? {
                self.expect(Token::CloseBracket, "`]`")?;
                rank += 1;
            }
            self.source.ports.push(Port { name, ty, rank });
        }
        Ok(())
    }

    fn outputs(&mut self) -> Parsed {
        self.expect(Token::OpenParen, "`(`")?;
        loop {
            let ty = self.optional_type().unwrap_or_default();
            let name = self.name("the name of an output")?;
            self.source.ports.push(Port { name, ty, rank: 0 });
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
