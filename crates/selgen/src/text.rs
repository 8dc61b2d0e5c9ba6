//! Text to tokens: comments, `include`, and the repetition of `for` blocks.

use crate::{Error, Result};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

const MAX_NESTING: usize = 16;

#[derive(Clone, Debug)]
pub struct Location {
    file: Arc<Path>,
    line: usize,
}

impl Location {
    pub fn error(&self, message: impl fmt::Display) -> Error {
        Error(format!("{self}: {message}"))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// A name or a sign.
    Word(String),
    Number(u64),
    Quoted(String),
    End,
}

type Line = (String, Location);

/// The tokens of a description, with a cursor.
pub struct Tokens {
    tokens: Vec<(Token, Location)>,
    next: usize,
}

impl Tokens {
    pub fn read(file: &Path) -> Result<Tokens> {
        let lines = read_lines(file, 0)?;
        let line = lines.iter().filter(|line| *line.1.file == *file).count().max(1);
        let mut tokens = Vec::new();
        expand(&lines, 0, &mut tokens)?;
        tokens.push((Token::End, Location { file: file.into(), line }));
        Ok(Tokens { tokens, next: 0 })
    }

    pub fn peek(&self) -> &Token {
        &self.tokens[self.next].0
    }

    pub fn here(&self) -> Location {
        self.tokens[self.next].1.clone()
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.peek() {
            Token::Word(text) | Token::Quoted(text) => format!("`{text}`"),
            Token::Number(number) => number.to_string(),
            Token::End => "the end of the file".into(),
        };
        Err(self.here().error(format!("expected {what}, found {found}")))
    }

    /// Passes `word` if it comes next.
    pub fn eat(&mut self, word: &str) -> bool {
        let found = matches!(self.peek(), Token::Word(next) if next == word);
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    fn take<T>(&mut self, value: T) -> Result<T> {
        self.next += 1;
        Ok(value)
    }

    pub fn name(&mut self) -> Result<String> {
        match self.peek() {
            Token::Word(word) if word.starts_with(is_name_part) => self.take(word.clone()),
            _ => self.expected("a name"),
        }
    }

    pub fn quoted(&mut self) -> Result<String> {
        match self.peek() {
            Token::Quoted(text) => self.take(text.clone()),
            _ => self.expected("text in quotes"),
        }
    }

    pub fn number(&mut self) -> Result<u64> {
        match *self.peek() {
            Token::Number(number) => self.take(number),
            _ => self.expected("a number"),
        }
    }

    /// A number, perhaps negative, that lies in `range`.
    pub fn within(&mut self, range: std::ops::RangeInclusive<i64>) -> Result<i64> {
        let at = self.here();
        let number = if self.eat("-") { self.number()?.wrapping_neg() } else { self.number()? };
        Some(number as i64).filter(|number| range.contains(number)).ok_or_else(|| {
            at.error(format!("expected a number from {} to {}", range.start(), range.end()))
        })
    }

    /// Items in parentheses, with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The lines of a file without their comments, each `include` followed by what it names.
fn read_lines(path: &Path, depth: usize) -> Result<Vec<Line>> {
    let text = std::fs::read_to_string(path)
        .map_err(|error| Error(format!("cannot read {}: {error}", path.display())))?;
    let file: Arc<Path> = path.into();
    let mut lines = Vec::new();
    for (text, line) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
        let code = text.split_once("//").map_or(text, |(code, _)| code).trim();
        let at = Location { file: file.clone(), line };
        match code.strip_prefix("include ") {
            Some(_) if depth == MAX_NESTING => return Err(at.error("a file includes itself")),
            Some(name) => {
                let included =
                    read_lines(&path.with_file_name(name.trim().trim_matches('"')), depth + 1);
                lines.push((String::new(), at.clone()));
                lines.extend(included.map_err(|error| at.error(error))?);
            }
            None => lines.push((code.to_string(), at)),
        }
    }
    Ok(lines)
}

fn expand(mut lines: &[Line], depth: usize, tokens: &mut Vec<(Token, Location)>) -> Result<()> {
    while let [(text, at), rest @ ..] = lines {
        lines = rest;
        if depth > MAX_NESTING {
            return Err(at.error("`for` is nested too deeply"));
        } else if let Some(head) = text.strip_prefix("for ") {
            let mut open = 1;
            let end = rest.iter().position(|(text, _)| {
                open += i32::from(text.starts_with("for ")) - i32::from(text == "end");
                open == 0
            });
            let end = end.ok_or_else(|| at.error("this `for` has no `end`"))?;
            for body in repetitions(head, at, &rest[..end])? {
                expand(&body, depth + 1, tokens)?;
            }
            lines = &rest[end + 1..];
        } else {
            split(text, at, tokens)?;
        }
    }
    Ok(())
}

/// The body of a `for` once for each row. Rows follow `in`, or stand on lines that start with `|`.
fn repetitions(head: &str, at: &Location, block: &[Line]) -> Result<Vec<Vec<Line>>> {
    let (names, inline) = head.split_once(" in ").unwrap_or((head, ""));
    let names = cells(names);
    let (table, body) = block.split_at(block.iter().take_while(|l| l.0.starts_with('|')).count());
    let inline = inline.split(';').filter(|row| !row.is_empty()).map(|row| (row, at));
    let rows = inline.chain(table.iter().map(|(text, at)| (&text[1..], at)));
    rows.map(|(row, at)| {
        let values = cells(row);
        if values.len() != names.len() {
            return Err(at.error(format!("expected {} values in the row", names.len())));
        }
        let substitute = |text: &str| {
            let mut pieces = text.split('$');
            let mut filled = pieces.next().unwrap_or_default().to_string();
            for piece in pieces {
                let braced = piece.strip_prefix('{').and_then(|piece| piece.split_once('}'));
                let (name, rest) = braced.unwrap_or_else(|| split_name(piece));
                match names.iter().position(|known| *known == name) {
                    Some(column) => filled.extend([values[column], rest]),
                    None => filled.extend(["${", name, "}", rest]),
                }
            }
            filled
        };
        Ok(body.iter().map(|(text, at)| (substitute(text), at.clone())).collect())
    })
    .collect()
}

/// Splits at the commas outside parentheses and backquotes, and drops the backquotes around a cell.
fn cells(row: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let cells = row.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        is_quoted ^= c == '`';
        c == ',' && depth == 0 && !is_quoted
    });
    cells.map(|cell| cell.trim().trim_matches('`')).collect()
}

fn split(mut text: &str, at: &Location, tokens: &mut Vec<(Token, Location)>) -> Result<()> {
    while let Some(first) = text.chars().next() {
        let len = match first {
            '"' => text[1..].find('"').ok_or_else(|| at.error("the quotes are not closed"))? + 2,
            _ if is_name_part(first) => text.find(|c| !is_name_part(c)).unwrap_or(text.len()),
            _ if ["->", "<<", ">>", "==", "!="].iter().any(|sign| text.starts_with(sign)) => 2,
            _ => first.len_utf8(),
        };
        let word = &text[..len];
        let token = match first {
            '"' => Token::Quoted(word[1..len - 1].into()),
            '0'..='9' => {
                let digits = word.replace('_', "");
                let (digits, radix) = digits.strip_prefix("0x").map_or((&*digits, 10), |d| (d, 16));
                let number = u64::from_str_radix(digits, radix);
                Token::Number(number.map_err(|_| at.error(format!("`{word}` is not a number")))?)
            }
            _ => Token::Word(word.into()),
        };
        tokens.push((token, at.clone()));
        text = text[len..].trim_start();
    }
    Ok(())
}

/// Replaces each `%name` in `template` that `values` has.
pub fn fill(template: &str, values: &[(&str, String)]) -> String {
    let mut pieces = template.split('%');
    let mut filled = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let (name, rest) = split_name(piece);
        match values.iter().find(|value| value.0 == name) {
            Some((_, value)) => filled.extend([value, rest]),
            None => filled.extend(["%", piece]),
        }
    }
    filled
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_name_part(c)).unwrap_or(text.len()))
}
