//! The settings of a grid.

use super::{Failed, Parsed, Parser};
use crate::diagnostic::{Diagnostic, Kind, Quoted, Span};
use crate::lex::Token;
use crate::syntax::Binary;
use crate::{Grid, Interpolation, Outside, Text};

impl Parser<'_, '_> {
    /// Parses `;`, or `{ key = value; ... }`.
    pub(super) fn grid_settings(&mut self) -> Parsed<Grid> {
        let mut grid = Grid::default();
        if !self.eat(Token::OpenBrace) {
            return self.expect(Token::Semicolon, "`{` or `;`").map(|()| grid);
        }
        let mut keys = Vec::new();
        while !self.eat(Token::CloseBrace) {
            if self.setting(&mut grid, &mut keys).is_err() {
                while !matches!(self.token, Token::CloseBrace | Token::End) && !self.has_given_up()
                {
                    self.advance();
                }
                return Err(Failed);
            }
        }
        if let (None, Some(part)) = (&grid.file, grid.variable.as_ref().or(grid.field.as_ref())) {
            let error =
                Diagnostic::new(Kind::Syntax, part.span, "the grid has no file to find this in");
            self.report.add(error.with_help("name one, as in `file = \"model.nc\";`"));
        }
        Ok(grid)
    }

    fn setting(&mut self, grid: &mut Grid, keys: &mut Vec<usize>) -> Parsed {
        const KEYS: [&str; 5] = ["file", "variable", "field", "interpolation", "outside"];
        let Some(key) = KEYS.iter().position(|&key| key == self.written()) else {
            return Err(
                self.unexpected("`file`, `variable`, `field`, `interpolation`, `outside` or `}`")
            );
        };
        if keys.contains(&key) {
            return Err(self.fail(format!("{} is set twice", Quoted(KEYS[key])), "remove one"));
        }
        keys.push(key);
        self.advance();
        self.expect(Token::Assign, "`=`")?;
        match KEYS[key] {
            "file" => grid.file = Some(self.quoted()?),
            "variable" => grid.variable = Some(self.quoted()?),
            "field" => grid.field = Some(self.quoted()?),
            "interpolation" => grid.interpolation = self.interpolation()?,
            _ => grid.outside = self.outside()?,
        }
        self.advance();
        self.semicolon()
    }

    fn quoted(&mut self) -> Parsed<Text> {
        if self.token != Token::Text {
            return Err(self.unexpected("a name in double quotes"));
        }
        let inside = Span { start: self.span.start + 1, end: self.span.end - 1 };
        Ok(Text { value: self.text[inside.range()].to_owned(), span: self.span })
    }

    fn interpolation(&mut self) -> Parsed<Interpolation> {
        match self.written() {
            "nearest" => Ok(Interpolation::Nearest),
            "linear" => Ok(Interpolation::Linear),
            "cubic" => Ok(Interpolation::Cubic),
            _ => Err(self.unexpected("`nearest`, `linear` or `cubic`")),
        }
    }

    fn outside(&mut self) -> Parsed<Outside> {
        let sign = if self.eat(Token::Operator(Binary::Subtract)) { -1.0 } else { 1.0 };
        match (self.token, self.written()) {
            (Token::Number(number), _) => Ok(Outside::Value(sign * number)),
            (Token::Integer(number), _) => Ok(Outside::Value(sign * number as f64)),
            _ if sign < 0.0 => Err(self.unexpected("a number")),
            (_, "nan") => Ok(Outside::Value(f64::NAN)),
            (_, "error") => Ok(Outside::Error),
            (_, "clamp") => Ok(Outside::Clamp),
            _ => Err(self.unexpected("`error`, `nan`, `clamp` or a number")),
        }
    }
}
