//! CSV and TSV: a message a row.

mod header;
mod rows;

use std::io::BufRead;

use memwell::{Kind, Metadata, NewMemory};
use serde_json::{Map, Number, Value};

use self::header::{FIELDS, Header, MOST_LINES_ABOVE};
use self::rows::Rows;
use super::{Assumption, ImportItem, ImportItems, Place, ReadOptions};
use crate::json_parsing::parse;
use crate::listings::{self, CSV_COLUMNS};
use crate::message_lines::role_of;
use crate::{DateOrder, Error, ErrorDetail, Fields, message_of, times};

pub(crate) fn has_header(start: &str) -> bool {
    !start.starts_with(['{', '['])
        && Header::find(start, &[])
            .is_some_and(|header| header.known() > 1 || header.lines_above == 0)
}

pub(crate) fn opens_with_tabbed_header(start: &str) -> bool {
    let header = Header::find(start.lines().next().unwrap_or_default(), &[]);
    header.is_some_and(|header| header.delimiter == Some('\t') && header.known() > 1)
}

pub(super) struct Table<'a> {
    header: Header,
    options: &'a ReadOptions,
    /// Memwell has written it.
    is_listing: bool,
    has_noted_derived_rows: bool,
}

impl<'a> Table<'a> {
    pub(super) fn read(
        mut text: impl BufRead + 'a,
        options: &'a ReadOptions,
    ) -> Result<ImportItems<'a>, Error> {
        let start =
            String::from_utf8_lossy(text.fill_buf().map_err(Error::unreadable)?).into_owned();
        let header = match Header::find(&start, &options.columns) {
            Some(header) if header.known() > 1 || !options.must_be_recognised => header,
            _ if options.must_be_recognised => {
                return Ok(Box::new([(Place::line(1), Ok(ImportItem::Unrecognised))].into_iter()));
            }
            _ if start.trim().is_empty() => return Ok(Box::new(std::iter::empty())),
            _ => {
                let cause = format!(
                    "none of the first {MOST_LINES_ABOVE} lines is a header with a column of text"
                );
                let error = Error::new(cause, "head that column `text`");
                return Err(error.with_detail(ErrorDetail::NoTextColumn));
            }
        };
        if let Some((field, heading)) =
            options.columns.iter().find(|(field, _)| !header.fields.contains(&Some(field)))
        {
            let fields = FIELDS.map(|(field, _)| field).join(", ");
            return Err(Error::new(
                format!("{field}={heading} fits no column"),
                format!("give one of {fields}, and a heading that the table has"),
            )
            .with_detail(ErrorDetail::UnknownColumn));
        }
        let mut rows = Rows::new(text, options.limits.request_bytes);
        (0..=header.lines_above).for_each(|_| drop(rows.next_line()));
        rows.delimiter = header.delimiter;
        rows.width = header.headings.len();
        let is_listing = header.headings == CSV_COLUMNS;
        let mut table = Self { header, options, is_listing, has_noted_derived_rows: false };
        let mut rows = rows.peekable();
        let first = rows.peek().and_then(|(_, cells)| cells.as_deref().ok());
        let notice = first.and_then(|cells| table.unread_date_column(cells)).map(|heading| {
            (Place::line(1), Ok(ImportItem::Assumption(Assumption::PresentTime { heading })))
        });
        Ok(Box::new(notice.into_iter().chain(rows.filter_map(move |(line, cells)| {
            Some((Place::line(line), cells.and_then(|cells| table.item_of(cells)).transpose()?))
        }))))
    }

    /// If the rows have no time, the heading of a column that seems to hold dates.
    fn unread_date_column(&self, cells: &[String]) -> Option<String> {
        let Header { fields, headings, .. } = &self.header;
        if fields.contains(&Some("at")) || fields.contains(&Some("time")) {
            return None;
        }
        let is_date = |cell: &str| {
            let orders = [DateOrder::DayFirst, DateOrder::MonthFirst];
            cell.len() > 5 && orders.iter().any(|&order| times::parse(cell, Some(order)).is_ok())
        };
        let mut columns = fields.iter().zip(headings).zip(cells);
        let ((_, heading), _) =
            columns.find(|((field, _), cell)| field.is_none() && is_date(cell))?;
        Some(heading.clone())
    }

    fn item_of(&mut self, cells: Vec<String>) -> Result<Option<ImportItem>, Error> {
        let width = self.header.headings.len();
        let filled = cells.iter().rposition(|cell| !cell.is_empty());
        let Some(last) = filled else { return Ok(None) };
        let is_comment = width > 1 && last == 0 && cells[0].starts_with('#') && cells.len() < width;
        // It ends the code block that the table was copied from.
        let is_fence = cells == ["```"];
        if is_comment || is_fence || cells == self.header.headings {
            return Ok(None);
        }
        if last >= width {
            return Err(Error::new(
                format!("the row has {} cells, and the header {width}", last + 1),
                "put quotes around a cell that holds the delimiter",
            ));
        }
        let mut message = self.message_of(cells)?;
        if self.is_listing && matches!(message.kind, Kind::Fact | Kind::Summary) {
            let notice = "its facts and summaries are left out; those that had sources are drawn anew, and only a jsonl export keeps the others";
            return Ok((!std::mem::replace(&mut self.has_noted_derived_rows, true))
                .then(|| ImportItem::Notice(notice.into())));
        }
        if self.is_listing && matches!(message.kind, Kind::Passage | Kind::Item) {
            message.kind = Kind::Note;
        }
        Ok(Some(ImportItem::Memory(message.into())))
    }

    fn message_of(&self, cells: Vec<String>) -> Result<NewMemory, Error> {
        let mut record = Map::new();
        let mut others = Metadata::new();
        let columns = self.header.fields.iter().zip(&self.header.headings);
        for (number, ((field, heading), cell)) in
            (1..).zip(columns.zip(cells)).filter(|(_, (_, cell))| !cell.is_empty())
        {
            let cell = if self.is_listing { listings::unguarded(&cell).into() } else { cell };
            let json = || {
                parse(cell.as_bytes(), self.options.limits.json_depth)
                    .map_err(|error| error.within(format!("`{heading}`")))
            };
            match *field {
                Some("tags") if !cell.starts_with('[') => {
                    let tags = cell.split([',', ';', '|', '、']).map(str::trim);
                    record.insert("tags".into(), tags.filter(|tag| !tag.is_empty()).collect())
                }
                Some(field @ ("tags" | "metadata")) => record.insert(field.into(), json()?),
                Some(field) => record.insert(field.into(), cell.into()),
                None if self.is_listing => None,
                None if heading.is_empty() || others.contains_key(heading) => {
                    others.insert(format!("column {number}"), typed(cell))
                }
                None => others.insert(heading.clone(), typed(cell)),
            };
        }
        if let (Some(Value::String(time)), Some(Value::String(date))) =
            (record.get("time"), record.get("at"))
        {
            let both = if date.contains(':') { date.clone() } else { format!("{date} {time}") };
            record.insert("at".into(), both.into());
        }
        if !record.contains_key("text") {
            return Err(Error::new("the row has no text", "fill it in, or remove the row"));
        }
        // A column such as "sender" often holds roles.
        let is_role = |speaker: &Value| speaker.as_str().is_some_and(|name| role_of(name).is_ok());
        if !self.header.fields.contains(&Some("role")) && record.get("speaker").is_some_and(is_role)
        {
            let role = record.remove("speaker");
            record.insert("role".into(), role.into());
        }
        let mut message =
            message_of(&mut Fields::new(record)?.with_date_order(self.options.date_order))?;
        message.metadata.extend(others);
        Ok(message)
    }
}

/// A number only where nothing is lost, as the zeros of 007 would be.
fn typed(cell: String) -> Value {
    let number = cell.parse::<Number>().ok().filter(|number| number.to_string() == cell);
    number.map_or(Value::String(cell), Value::Number)
}
