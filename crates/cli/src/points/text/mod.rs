//! Points from a text table: CSV, and its kin with semicolons, tabs or spaces.

mod cells;
mod header;
mod lines;

use super::number::{Mark, Numbers, lookalike_in};
use super::{Columns, Points, names};
use crate::failure::{Result, quoted};
use cells::{Cells, Separator};
use header::{Header, Row};
use lines::{Lines, comment, is_blank};
use std::io::Read;

/// How many line breaks a row may have inside quotes.
const MAX_QUOTED_LINES: u64 = 1000;

pub struct Table {
    lines: Lines,
    header: Header,
    /// The column of each input.
    columns: Vec<usize>,
    numbers: Numbers,
    /// The first row, which the search for the header has read.
    held: Option<Row>,
    row: Vec<u8>,
    cells: Cells,
}

impl Table {
    pub fn open(
        file: &str,
        bytes: Box<dyn Read>,
        inputs: &[String],
        decimal: Option<Mark>,
    ) -> Result<Table> {
        let mut lines = Lines::new(file, bytes);
        let (header, held) = header::find(&mut lines, inputs)?;
        let columns =
            names::columns(inputs, &header.names).map_err(|why| lines.fault(header.line, why))?;
        let usual =
            if header.separator == Separator::SEMICOLON { Mark::Comma } else { Mark::Point };
        let numbers = Numbers::new(decimal, usual);
        Ok(Table {
            lines,
            header,
            columns,
            numbers,
            held,
            row: Vec::new(),
            cells: Cells::default(),
        })
    }

    /// Reads and splits the next row, and gives the line on which it starts.
    fn next_row(&mut self) -> Result<Option<u64>> {
        let line = match self.held.take() {
            Some((line, row)) => {
                self.row = row;
                line
            }
            None => loop {
                self.row.clear();
                if !self.lines.append(&mut self.row)? {
                    return Ok(None);
                }
                if !is_blank(&self.row) && comment(&self.row).is_none() {
                    break self.lines.number;
                }
            },
        };
        while !self.cells.split(&self.row, self.header.separator) {
            self.row.push(b'\n');
            if self.lines.number - line >= MAX_QUOTED_LINES || !self.lines.append(&mut self.row)? {
                return Err(self.lines.fault(line, "a quote is never closed"));
            }
        }
        if !self.header.fits(&self.cells) {
            return Err(self.lines.fault(line, self.misfit()));
        }
        Ok(Some(line))
    }

    fn misfit(&self) -> String {
        let (found, Header { named, line, .. }) = (self.cells.len(), &self.header);
        let cells = if found == 1 { "cell" } else { "cells" };
        let misfit =
            format!("the row has {found} {cells}, but the header on line {line} has {named}");
        match lookalike_in(&String::from_utf8_lossy(&self.row)) {
            Some(odd) => format!("{misfit}; the row has {odd}"),
            None if found > *named && self.header.separator == Separator::Byte(b',') => {
                format!("{misfit}; with decimal commas, separate the cells by semicolons")
            }
            None => misfit,
        }
    }
}

impl Points for Table {
    fn read(&mut self, block: &mut Columns) -> Result<usize> {
        let mut rows = 0;
        while rows < block.capacity() {
            let Some(line) = self.next_row()? else { break };
            for (input, &column) in self.columns.iter().enumerate() {
                let cell = String::from_utf8_lossy(self.cells.get(&self.row, column));
                let value = self.numbers.read(&cell, line).map_err(|why| {
                    let name = quoted(&self.header.names[column]);
                    self.lines.fault(line, format_args!("in column {name}, {why}"))
                })?;
                block.set(input, rows, value);
            }
            rows += 1;
        }
        match self.numbers.doubt() {
            Some((line, why)) => Err(self.lines.fault(line, why)),
            None => Ok(rows),
        }
    }
}
