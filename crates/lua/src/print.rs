//! What a chunk prints becomes a warning, once for each place.

use crate::Listener;
use oribi_ir::Service;
use oribi_lang::Span;
use std::sync::atomic::{AtomicBool, Ordering};

const SHOWN: usize = 300;

pub enum Piece {
    Text(String),
    /// The next argument of the call.
    Number,
}

pub struct Printer {
    span: Span,
    pieces: Vec<Piece>,
    separator: &'static str,
    listener: Listener,
    has_spoken: AtomicBool,
}

impl Printer {
    pub fn new(
        span: Span,
        pieces: Vec<Piece>,
        separator: &'static str,
        listener: Listener,
    ) -> Self {
        Printer { span, pieces, separator, listener, has_spoken: AtomicBool::new(false) }
    }
}

impl Service for Printer {
    fn call(&self, points: usize, args: &[f64], _: &mut [f64]) -> Result<(), String> {
        if !self.has_spoken.load(Ordering::Relaxed)
            && !self.has_spoken.swap(true, Ordering::Relaxed)
        {
            let mut numbers = args.iter().step_by(points);
            let texts = self.pieces.iter().map(|piece| match piece {
                Piece::Text(text) => text.clone(),
                Piece::Number => numbers.next().map_or_else(String::new, |x| format!("{x:?}")),
            });
            (self.listener)(self.span, warning(&texts.collect::<Vec<_>>().join(self.separator)));
        }
        Ok(())
    }
}

pub fn warning(printed: &str) -> String {
    let line = printed.trim().replace(char::is_control, " ");
    format!("Lua printed this, which is shown only once: {line:.SHOWN$}")
}
