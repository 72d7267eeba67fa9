//! The rows of CSV and TSV.
//!
//! The `csv` crate never fails: after a stray quote it takes the rest of the file for one cell.
//! Here that is one row's fault, and the rows after it are read.

use std::collections::VecDeque;
use std::io::BufRead;

use crate::Error;
use crate::lines::{read_line_within, text_in, too_long};

pub(super) struct Rows<R> {
    /// `None` after a failure to read.
    reader: Option<R>,
    /// None where there is only one column.
    pub(super) delimiter: Option<char>,
    /// The header's number of cells. A quote that is still open after so many is a stray one.
    pub(super) width: usize,
    limit: usize,
    lines_read: u64,
    /// Lines that a broken row had swallowed.
    given_back: VecDeque<Line>,
}

type Line = (u64, Result<String, Error>);

/// The cells of a row so far.
#[derive(Default)]
struct Row {
    cells: Vec<String>,
    /// A quoted cell that goes on in the next line.
    open: Option<String>,
}

/// One line's cells, if it is a whole row.
pub(super) fn cells_of(line: &str, delimiter: Option<char>) -> Option<Vec<String>> {
    let mut row = Row::default();
    (row.take(line, delimiter) && row.open.is_none()).then_some(row.cells)
}

impl Row {
    /// Adds a line's cells, and says whether its quotes make sense.
    fn take(&mut self, mut rest: &str, delimiter: Option<char>) -> bool {
        let split = |text| delimiter.and_then(|mark| str::split_once(text, mark));
        loop {
            if self.open.is_none()
                && let Some(inside) = rest.trim_start_matches(' ').strip_prefix('"')
            {
                self.open = Some(String::new());
                rest = inside;
            }
            if let Some(cell) = &mut self.open {
                let Some((text, after)) = rest.split_once('"') else {
                    cell.extend([rest, "\n"]);
                    return true;
                };
                cell.push_str(text);
                if let Some(after) = after.strip_prefix('"') {
                    cell.push('"');
                    rest = after;
                    continue;
                }
                rest = after;
            }
            let (text, next) = split(rest).map_or((rest, None), |(text, next)| (text, Some(next)));
            match self.open.take() {
                Some(_) if !text.trim().is_empty() => return false,
                quoted => self.cells.push(quoted.unwrap_or_else(|| text.trim().into())),
            }
            let Some(next) = next else { return true };
            rest = next;
        }
    }
}

impl<R: BufRead> Rows<R> {
    pub(super) fn new(reader: R, limit: usize) -> Self {
        Self {
            reader: Some(reader),
            delimiter: None,
            width: 0,
            limit,
            lines_read: 0,
            given_back: VecDeque::new(),
        }
    }

    pub(super) fn next_line(&mut self) -> Option<Line> {
        if let Some(line) = self.given_back.pop_front() {
            return Some(line);
        }
        let mut reader = self.reader.take()?;
        let mut bytes = Vec::new();
        self.lines_read += 1;
        let line = match read_line_within(&mut reader, &mut bytes, self.limit) {
            Ok(_) if bytes.is_empty() => return None,
            Ok(false) => Err(too_long("row", self.limit)),
            Ok(true) => text_in(bytes.strip_suffix(b"\n").unwrap_or(&bytes)).map(String::from),
            Err(error) => return Some((self.lines_read, Err(error))),
        };
        self.reader = Some(reader);
        Some((self.lines_read, line))
    }

    fn row_from(&mut self, first: &str) -> Result<Vec<String>, Error> {
        let mut row = Row::default();
        let mut swallowed = Vec::new();
        let mut bytes = first.len();
        let mut is_sound = row.take(first, self.delimiter);
        while is_sound && row.open.is_some() {
            let next = self.next_line();
            let text = next.as_ref().and_then(|(_, text)| text.as_deref().ok());
            // Each line costs memory, however short it is.
            bytes += text.map_or(0, str::len) + size_of::<Line>();
            let fits = bytes <= self.limit && row.cells.len() < self.width;
            is_sound = text.is_some_and(|text| fits && row.take(text, self.delimiter));
            swallowed.extend(next);
        }
        if is_sound {
            return Ok(row.cells);
        }
        swallowed.into_iter().rev().for_each(|line| self.given_back.push_front(line));
        // Many programs write tabs without quoting anything.
        match self.delimiter {
            None => Ok(vec![first.trim().into()]),
            Some('\t') => Ok(first.split('\t').map(|cell| cell.trim().into()).collect()),
            Some(_) => Err(Error::new(
                "a quote is never closed, or stands alone inside a quoted cell",
                "put the cell in quotes, and double each quote inside it",
            )),
        }
    }
}

impl<R: BufRead> Iterator for Rows<R> {
    /// A row's cells, after the number of the line that it starts on.
    type Item = (u64, Result<Vec<String>, Error>);

    fn next(&mut self) -> Option<Self::Item> {
        let (number, line) = self.next_line()?;
        Some((number, line.and_then(|line| self.row_from(&line))))
    }
}
