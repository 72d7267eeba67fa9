//! What the store needs of a database. Statements number their parameters `$1`, `$2`, ….

use std::str::FromStr;

use serde::de::DeserializeOwned;

use crate::types::{NameKey, SpaceId};
use crate::{Error, Result, Timestamp, Trust, Writer};

pub(super) trait Driver: Send {
    /// Runs statements that have no parameters.
    fn script(&mut self, sql: &str) -> Result<()>;
    /// Runs a statement and returns how many rows it changed.
    fn execute(&mut self, sql: &str, params: &[Param]) -> Result<u64>;
    fn query(&mut self, sql: &str, params: &[Param]) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.stream(sql, params, &mut |cells| {
            rows.push(Row::new(cells));
            Ok(())
        })?;
        Ok(rows)
    }
    /// Hands over one row at a time, however many there are.
    fn stream(&mut self, sql: &str, params: &[Param], take: &mut RowTaker) -> Result<()>;
    fn begin(&mut self, access: Access) -> Result<()>;
    /// What follows a `SELECT` to lock its rows until the transaction ends.
    fn row_lock(&self) -> &'static str;
    /// Selects the names and types of the columns of the table `$1`, in their order.
    fn columns_query(&self) -> &'static str;
    /// Whether Memwell has tables here. An error if this is no place for them.
    fn has_store(&mut self) -> Result<bool>;
    /// Settings that alter the file, and so wait until it is known to be ours.
    fn adopt(&mut self) -> Result<()>;
    /// Empties the write-ahead log, where that is possible. Returns false if a reader is in the way.
    fn empty_log(&mut self) -> Result<bool>;
    /// What the database finds wrong with its own structures.
    fn integrity_problems(&mut self) -> Result<Vec<String>>;
}

pub(super) type RowTaker<'a> = dyn FnMut(Vec<Cell>) -> Result<()> + 'a;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// Sees one snapshot throughout.
    Read,
    Write,
    /// Excludes every other migration.
    Migrate,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Param<'a> {
    Null,
    Integer(i64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

pub(super) trait ToParam {
    fn to_param(&self) -> Param<'_>;
}

macro_rules! to_param {
    ($($type:ty => |$value:ident| $param:expr;)+) => {$(
        impl ToParam for $type {
            fn to_param(&self) -> Param<'_> {
                let $value = self;
                $param
            }
        }
    )+};
}

to_param! {
    i64 => |value| Param::Integer(*value);
    u32 => |value| Param::Integer((*value).into());
    bool => |value| Param::Integer((*value).into());
    i32 => |value| Param::Integer((*value).into());
    SpaceId => |value| Param::Integer(value.0);
    NameKey => |value| Param::Integer(value.0);
    Timestamp => |value| Param::Integer(value.unix_micros());
    Trust => |value| Param::Text(value.as_str());
    Writer => |value| Param::Text(value.as_str());
    str => |value| Param::Text(value);
    &str => |value| Param::Text(value);
    String => |value| Param::Text(value);
    [u8] => |value| Param::Bytes(value);
    Vec<u8> => |value| Param::Bytes(value);
}

impl<const N: usize> ToParam for [u8; N] {
    fn to_param(&self) -> Param<'_> {
        Param::Bytes(self)
    }
}

impl<T: ToParam> ToParam for Option<T> {
    fn to_param(&self) -> Param<'_> {
        self.as_ref().map_or(Param::Null, T::to_param)
    }
}

macro_rules! params {
    ($($value:expr),* $(,)?) => { [$($value.to_param()),*] };
}
pub(super) use params;

pub(super) enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
    /// Stored as text, but not what Memwell writes: it isn't UTF-8, or has a NUL.
    Garbled(Vec<u8>),
}

impl Cell {
    pub(super) fn text(bytes: &[u8]) -> Self {
        match std::str::from_utf8(bytes) {
            Ok(text) if memchr::memchr(0, bytes).is_none() => Self::Text(text.into()),
            _ => Self::Garbled(bytes.into()),
        }
    }

    pub(super) fn as_param(&self) -> Param<'_> {
        match self {
            Self::Null => Param::Null,
            Self::Integer(value) => Param::Integer(*value),
            Self::Text(value) => Param::Text(value),
            Self::Bytes(value) | Self::Garbled(value) => Param::Bytes(value),
        }
    }
}

/// What can be read of a damaged text, with U+FFFD in the place of the rest.
pub(super) fn legible(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\0', "\u{FFFD}")
}

/// A result's cells, taken from left to right.
///
/// One damaged value mustn't stop every read of its space, or the erasure of its own row. So a
/// garbled text is taken as far as it is legible, and the row notes that it is damaged.
pub(super) struct Row {
    cells: std::vec::IntoIter<Cell>,
    pub(super) is_damaged: bool,
}

impl Row {
    pub(super) fn new(cells: Vec<Cell>) -> Self {
        Self { cells: cells.into_iter(), is_damaged: false }
    }

    pub(super) fn take<T: FromCell>(&mut self) -> Result<T> {
        let unfit = || Error::damaged("a column holds a value of the wrong type or size");
        let cell = match self.cells.next().ok_or_else(unfit)? {
            // In SQLite, one bit tells a text from bytes.
            Cell::Garbled(bytes) | Cell::Bytes(bytes) if T::IS_TEXT => {
                self.is_damaged = true;
                Cell::Text(legible(&bytes))
            }
            Cell::Garbled(bytes) => Cell::Bytes(bytes),
            Cell::Text(text) if !T::IS_TEXT => Cell::Bytes(text.into()),
            cell => cell,
        };
        T::from_cell(cell).ok_or_else(unfit)
    }

    pub(super) fn pair<A: FromCell, B: FromCell>(&mut self) -> Result<(A, B)> {
        Ok((self.take()?, self.take()?))
    }

    /// Microseconds, as a time in UTC.
    pub(super) fn time(&mut self) -> Result<Timestamp> {
        Timestamp::from_parts(self.take()?, 0)
    }

    pub(super) fn optional_time(&mut self) -> Result<Option<Timestamp>> {
        self.take::<Option<_>>()?.map(|micros| Timestamp::from_parts(micros, 0)).transpose()
    }

    /// Reads the next cells, or if they are damaged gives `fallback`.
    pub(super) fn read_or<T>(
        &mut self,
        fallback: T,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> T {
        read(self).inspect_err(|_| self.is_damaged = true).unwrap_or(fallback)
    }

    /// The default stands for null, and for JSON that is damaged.
    pub(super) fn json<T: DeserializeOwned + Default>(&mut self) -> T {
        self.read_or(T::default(), |row| match row.take::<Option<String>>()? {
            Some(json) => serde_json::from_str(&json).map_err(Error::damaged),
            None => Ok(T::default()),
        })
    }

    /// As `json`, for a value that no default could stand for.
    pub(super) fn required_json<T: DeserializeOwned>(&mut self) -> Result<T> {
        serde_json::from_str(&self.take::<String>()?).map_err(Error::damaged)
    }

    pub(super) fn parse_optional<T: FromStr<Err = Error>>(&mut self) -> Result<Option<T>> {
        self.take::<Option<String>>()?.map(|text| text.parse().map_err(Error::damaged)).transpose()
    }

    pub(super) fn parse<T: FromStr<Err = Error>>(&mut self) -> Result<T> {
        self.take::<String>()?.parse().map_err(Error::damaged)
    }
}

pub(super) trait FromCell: Sized {
    const IS_TEXT: bool = false;

    fn from_cell(cell: Cell) -> Option<Self>;
}

macro_rules! from_cell {
    ($($type:ty => $variant:ident($value:ident) $result:expr;)+) => {$(
        impl FromCell for $type {
            fn from_cell(cell: Cell) -> Option<Self> {
                if let Cell::$variant($value) = cell { $result } else { None }
            }
        }
    )+};
}

from_cell! {
    i64 => Integer(value) Some(value);
    u64 => Integer(value) value.try_into().ok();
    i32 => Integer(value) value.try_into().ok();
    u32 => Integer(value) value.try_into().ok();
    bool => Integer(value) Some(value != 0);
    SpaceId => Integer(value) Some(SpaceId(value));
    NameKey => Integer(value) Some(NameKey(value));
    Vec<u8> => Bytes(value) Some(value);
}

impl FromCell for String {
    const IS_TEXT: bool = true;

    fn from_cell(cell: Cell) -> Option<Self> {
        if let Cell::Text(text) = cell { Some(text) } else { None }
    }
}

impl FromCell for Writer {
    const IS_TEXT: bool = true;

    fn from_cell(cell: Cell) -> Option<Self> {
        String::from_cell(cell).map(Self::stored)
    }
}

impl<const N: usize> FromCell for [u8; N] {
    fn from_cell(cell: Cell) -> Option<Self> {
        Vec::from_cell(cell)?.try_into().ok()
    }
}

impl<T: FromCell> FromCell for Option<T> {
    const IS_TEXT: bool = T::IS_TEXT;

    fn from_cell(cell: Cell) -> Option<Self> {
        match cell {
            Cell::Null => Some(None),
            cell => T::from_cell(cell).map(Some),
        }
    }
}
