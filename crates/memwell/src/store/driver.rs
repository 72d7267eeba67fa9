//! What the store needs of a database. Statements number their parameters `$1`, `$2`, ….

use std::str::FromStr;

use crate::model::SpaceId;
use crate::{Error, Result, Writer};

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
    SpaceId => |value| Param::Integer(value.0);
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
    ($($value:expr),* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::store::driver::ToParam;
        [$($value.to_param()),*]
    }};
}
pub(super) use params;

pub(super) enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

impl Cell {
    pub(super) fn as_param(&self) -> Param<'_> {
        match self {
            Self::Null => Param::Null,
            Self::Integer(value) => Param::Integer(*value),
            Self::Text(value) => Param::Text(value),
            Self::Bytes(value) => Param::Bytes(value),
        }
    }
}

/// A result's cells, taken from left to right.
pub(super) struct Row(std::vec::IntoIter<Cell>);

impl Row {
    pub(super) fn new(cells: Vec<Cell>) -> Self {
        Self(cells.into_iter())
    }

    pub(super) fn take<T: FromCell>(&mut self) -> Result<T> {
        let value = self.0.next().and_then(T::from_cell);
        value.ok_or_else(|| Error::damaged("a column holds a value of the wrong type or size"))
    }

    pub(super) fn parse_optional<T: FromStr<Err = Error>>(&mut self) -> Result<Option<T>> {
        self.take::<Option<String>>()?.map(|text| text.parse().map_err(Error::damaged)).transpose()
    }

    pub(super) fn parse<T: FromStr<Err = Error>>(&mut self) -> Result<T> {
        self.take::<String>()?.parse().map_err(Error::damaged)
    }
}

pub(super) trait FromCell: Sized {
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
    String => Text(value) Some(value);
    Writer => Text(value) Some(Writer::stored(value));
    Vec<u8> => Bytes(value) Some(value);
}

impl<const N: usize> FromCell for [u8; N] {
    fn from_cell(cell: Cell) -> Option<Self> {
        Vec::from_cell(cell)?.try_into().ok()
    }
}

impl<T: FromCell> FromCell for Option<T> {
    fn from_cell(cell: Cell) -> Option<Self> {
        match cell {
            Cell::Null => Some(None),
            cell => T::from_cell(cell).map(Some),
        }
    }
}
