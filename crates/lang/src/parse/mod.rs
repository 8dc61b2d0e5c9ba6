//! Tokens to postfix nodes. Whatever is open waits on one of two stacks: statements in `open`, and
//! operators and brackets in `pending`.

mod assignment;
mod declarator;
mod expression;
mod grid;
mod item;
mod statement;

use crate::diagnostic::{Diagnostic, Kind, Quoted, Report, Span};
use crate::lex::{Lexer, Token};
use crate::syntax::{Binary, Name, Node, Source, Step, Symbol};
use crate::{Dialect, MAX_NESTING, Scalar};
use rustc_hash::FxHashMap;

/// Gives well-formed nodes even for a text with errors, unless it had to give up.
pub fn parse<'a>(text: &'a str, dialect: Dialect, report: &mut Report) -> Option<Source<'a>> {
    // Enough for a small source never to grow its arrays.
    let (nodes, names) = ((text.len() / 2).min(4096), (text.len() / 8).min(56));
    let mut lexer = Lexer::new(text);
    let ((token, span), ahead) = (lexer.next(report), lexer.next(report));
    let mut parser = Parser {
        text,
        dialect,
        lexer,
        token,
        span,
        ahead,
        previous: Span::default(),
        source: Source {
            text,
            nodes: Vec::with_capacity(nodes),
            spellings: Vec::with_capacity(names),
            ..Source::default()
        },
        symbols: FxHashMap::with_capacity_and_hasher(names, Default::default()),
        open: Vec::new(),
        pending: Vec::new(),
        steps: Vec::new(),
        loops: 0,
        depth: 0,
        past_limit: false,
        report,
    };
    parser.items();
    (!parser.has_given_up()).then_some(parser.source)
}

/// The error is already reported.
struct Failed;

type Parsed<T = ()> = Result<T, Failed>;

struct Parser<'a, 'r> {
    text: &'a str,
    dialect: Dialect,
    lexer: Lexer<'a>,
    token: Token,
    span: Span,
    ahead: (Token, Span),
    previous: Span,
    source: Source<'a>,
    symbols: FxHashMap<&'a str, Symbol>,
    open: Vec<statement::Open>,
    pending: Vec<expression::Pending>,
    /// The steps of the open loops, which wait to be put after their bodies.
    steps: Vec<Node>,
    loops: usize,
    depth: usize,
    past_limit: bool,
    report: &'r mut Report,
}

impl<'a> Parser<'a, '_> {
    /// Passes the token, and gives its first byte.
    fn advance(&mut self) -> u32 {
        self.previous = self.span;
        (self.token, self.span) = self.ahead;
        self.ahead = self.lexer.next(self.report);
        self.previous.start
    }

    fn eat(&mut self, token: Token) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, token: Token, expected: &str) -> Parsed {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(expected)) }
    }

    fn name(&mut self, expected: &str) -> Parsed<Name> {
        if self.token != Token::Name {
            return Err(self.unexpected(expected));
        }
        let spelling = self.written();
        let spellings = &mut self.source.spellings;
        let symbol = *self.symbols.entry(spelling).or_insert_with(|| {
            spellings.push(spelling);
            Symbol(spellings.len() as u32 - 1)
        });
        Ok(Name { symbol, at: self.advance() })
    }

    fn written(&self) -> &'a str {
        &self.text[self.span.range()]
    }

    /// The tokens after the next one.
    fn beyond(&self) -> impl Iterator<Item = Token> {
        let mut lexer = self.lexer.clone();
        std::iter::repeat_with(move || lexer.next(&mut Report::default()).0)
    }

    /// The operator of the `++` or `--` that begins with this token.
    fn doubled_sign(&self, token: Span) -> Option<Binary> {
        match self.text.as_bytes()[token.start as usize..] {
            [_, _, b'=' | b'>', ..] => None,
            [b'+', b'+', ..] => Some(Binary::Add),
            [b'-', b'-', ..] => Some(Binary::Subtract),
            _ => None,
        }
    }

    /// A word directly before a name. Outside a parameter list Impala has no such thing, so this is
    /// where a word can be a keyword and yet remain a valid name.
    fn qualifier(&self) -> Option<&'a str> {
        (self.token == Token::Name && self.ahead.0 == Token::Name).then(|| self.written())
    }

    /// Passes the type before a name, if there is one.
    fn optional_type(&mut self) -> Option<Scalar> {
        let ty = match self.qualifier()? {
            "double" => Scalar::Real,
            "int" => Scalar::Int,
            "bool" => Scalar::Bool,
            "float" => {
                self.fail(
                    "there is no type `float`",
                    "write `double`; the option `precision=f32` narrows a whole kernel",
                );
                Scalar::Real
            }
            _ => return None,
        };
        self.advance();
        Some(ty)
    }

    /// A missing `;` at the end of a line is reported there, and spoils nothing that follows.
    fn semicolon(&mut self) -> Parsed {
        if self.eat(Token::Semicolon) {
            return Ok(());
        }
        let gap = Span { start: self.previous.end, end: self.span.start };
        let ends_line = self.text[gap.range()].contains(['\n', '\r']);
        match self.token {
            Token::Name | Token::If | Token::Else | Token::Return if ends_line => {}
            Token::CloseBrace | Token::End => {}
            _ => return Err(self.unexpected("`;`")),
        }
        self.report.add(Diagnostic::new(
            Kind::Syntax,
            Span { end: gap.start, ..gap },
            "expected `;`",
        ));
        Ok(())
    }

    fn emit(&mut self, step: Step, at: u32) {
        self.source.nodes.push(Node { step, at });
    }

    /// Enters the bracket or the arm that the previous token opened.
    fn nest(&mut self) {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            self.refuse(format!("brackets, branches and loops nest more than {MAX_NESTING} deep"));
        }
    }

    /// Gives up at the previous token, which has passed a limit.
    #[cold]
    fn refuse(&mut self, message: String) {
        if !std::mem::replace(&mut self.past_limit, true) {
            self.report.add(Diagnostic::new(Kind::Limit, self.previous, message));
        }
    }

    fn has_given_up(&self) -> bool {
        self.past_limit || self.report.is_full()
    }

    #[cold]
    fn unexpected(&mut self, expected: &str) -> Failed {
        let (span, found) = match self.token {
            Token::Invalid => return Failed,
            Token::End => (self.previous, "the end of the text".into()),
            _ => (self.span, Quoted(self.written()).to_string()),
        };
        let message = format!("expected {expected}, found {found}");
        self.report.add(Diagnostic::new(Kind::Syntax, span, message));
        Failed
    }

    /// Reports an error at the token.
    #[cold]
    fn fail(&mut self, message: impl Into<String>, help: &str) -> Failed {
        self.report.add(Diagnostic::new(Kind::Syntax, self.span, message).with_help(help));
        Failed
    }
}
