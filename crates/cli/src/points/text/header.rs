//! Finds the header among the titles and comments at the top of a table.
//!
//! The header is the last line before the numbers that names every input. It may be a comment, as
//! `numpy.savetxt` writes it, if no other line does. It also decides the separator.

use super::cells::{Cells, Separator};
use super::lines::{Lines, comment, is_blank};
use crate::failure::Result;
use crate::points::{names, number};

/// How many lines that are neither blank nor comments may precede the first row.
const MAX_TITLE_LINES: usize = 1000;

pub struct Header {
    pub line: u64,
    pub separator: Separator,
    pub names: Vec<String>,
    /// The number of names up to the last that is not empty.
    pub named: usize,
    /// For each input that it names, one column.
    found: Vec<usize>,
    is_comment: bool,
}

/// A row, and the line on which it starts.
pub type Row = (u64, Vec<u8>);

impl Header {
    /// The reading of a line that names the most inputs.
    fn read(text: &[u8], line: u64, is_comment: bool, inputs: &[String]) -> Option<Header> {
        let mut cells = Cells::default();
        let readings = Separator::ALL.into_iter().filter_map(|separator| {
            let is_closed = cells.split(text, separator);
            let (names, named) = (cells.to_strings(text), cells.filled());
            let is_absent = matches!(separator, Separator::Byte(_)) && names.len() < 2;
            let found: Vec<usize> = names::candidates(inputs, &names)
                .iter()
                .filter_map(|all| all.first().copied())
                .collect();
            (is_closed && !is_absent).then_some(Header {
                line,
                separator,
                names,
                named,
                found,
                is_comment,
            })
        });
        readings.min_by_key(|header| inputs.len() - header.found.len())
    }

    /// Whether a row has a cell for each name, and nothing beyond the header's last cell.
    pub fn fits(&self, cells: &Cells) -> bool {
        cells.len() >= self.named && cells.filled() <= self.names.len()
    }

    /// Takes a row as the first of the table if it has a number under an input's name.
    fn adopt(&mut self, row: &[u8]) -> bool {
        // Tabs may only be there to align, and a comment need not be separated as the rows are.
        let others: &[Separator] = match self.separator {
            Separator::None => &[],
            _ if self.is_comment => &Separator::ALL,
            Separator::TAB => &[Separator::Blanks],
            _ => &[],
        };
        let mut cells = Cells::default();
        let separator = [self.separator].iter().chain(others).copied().find(|&separator| {
            cells.split(row, separator)
                && self.fits(&cells)
                && self.found.iter().any(|&column| is_numeric(cells.get(row, column)))
        });
        self.separator = separator.unwrap_or(self.separator);
        separator.is_some()
    }

    /// `x<tab><tab>y` is two names pushed apart, not three.
    fn close_gaps(self, text: &[u8], inputs: &[String]) -> Header {
        let mut inner = self.names[..self.named].iter().skip_while(|name| name.is_empty());
        if self.separator != Separator::TAB || !inner.any(String::is_empty) {
            return self;
        }
        let spaced: Vec<u8> =
            text.iter().map(|&byte| if byte == b'\t' { b' ' } else { byte }).collect();
        Header::read(&spaced, self.line, self.is_comment, inputs).unwrap_or(self)
    }
}

fn is_numeric(cell: &[u8]) -> bool {
    number::parse(&String::from_utf8_lossy(cell).replace(',', ".")).is_some()
}

/// Reads up to the first row, and gives that too.
pub fn find(lines: &mut Lines, inputs: &[String]) -> Result<(Header, Option<Row>)> {
    let mut header: Option<Header> = None;
    // Of the lines that name too few inputs, the likeliest header.
    let mut nearest: Option<Header> = None;
    // The first line under `header` that is no row: a title, if another header follows, or else a fault.
    let mut stray: Option<Row> = None;

    let mut titles = 0;
    while titles < MAX_TITLE_LINES {
        let mut line = Vec::new();
        if !lines.append(&mut line)? {
            break;
        }
        let (text, is_comment) = comment(&line).map_or((&line[..], false), |text| (text, true));
        let is_outranked = is_comment && header.as_ref().is_some_and(|header| !header.is_comment);
        if is_blank(text) || is_outranked {
            continue;
        }
        if !is_comment
            && header.as_mut().is_some_and(|header| inputs.is_empty() || header.adopt(text))
        {
            stray.get_or_insert((lines.number, line));
            break;
        }
        titles += usize::from(!is_comment);
        match Header::read(text, lines.number, is_comment, inputs) {
            Some(reading) if reading.found.len() == inputs.len() => {
                if !(is_comment && inputs.is_empty()) {
                    (header, stray) = (Some(reading.close_gaps(text, inputs)), None);
                }
                continue;
            }
            Some(reading) if is_nearer(&reading, nearest.as_ref()) => nearest = Some(reading),
            _ => {}
        }
        if !is_comment && header.is_some() {
            stray.get_or_insert((lines.number, line));
        }
    }

    // A title that mentions every input must not hide that the real header lacks one.
    let is_stray = |near: &Header| stray.as_ref().is_some_and(|(line, _)| *line == near.line);
    match (header, nearest) {
        (Some(_), Some(near)) if is_stray(&near) && !near.found.is_empty() => Ok((near, None)),
        (Some(header), _) => Ok((header, stray)),
        (None, Some(near)) => Ok((near, None)),
        (None, None) => {
            let message = format!("there is no header; start with the line `{}`", inputs.join(","));
            Err(lines.fault(1, message))
        }
    }
}

fn is_nearer(reading: &Header, best: Option<&Header>) -> bool {
    let has_numbers = || {
        let mut words = reading.names.iter().flat_map(|name| name.split([' ', '\t', ';']));
        words.any(|word| is_numeric(word.as_bytes()))
    };
    let could_be_header = !reading.found.is_empty() || !reading.is_comment && !has_numbers();
    could_be_header && best.is_none_or(|best| reading.found.len() >= best.found.len())
}
