//! Packed pieces of the index, which spare a new process from analysing every text again.

use super::Tx;
use super::driver::{Row, ToParam, params};
use crate::Result;
use crate::types::{Slot, SpaceId, segment_of};

/// Text and vectors are packed apart, so that a vector's arrival outdates no text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Text,
    Vectors,
}

impl Part {
    pub(crate) const ALL: [Self; 2] = [Self::Text, Self::Vectors];

    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Vectors => "vectors",
        }
    }
}

impl Tx<'_> {
    pub(crate) fn segment(
        &mut self,
        space: SpaceId,
        number: u32,
        part: Part,
    ) -> Result<Option<Vec<u8>>> {
        const SQL: &str =
            "SELECT data FROM memwell_segments WHERE space = $1 AND number = $2 AND part = $3";
        self.first(SQL, &params![space, number, part.name()], Row::take)
    }

    /// The numbers of the segments that are packed in this format, ascending.
    pub(crate) fn segment_numbers(
        &mut self,
        space: SpaceId,
        part: Part,
        format: u32,
    ) -> Result<Vec<u32>> {
        const SQL: &str = "SELECT number FROM memwell_segments
            WHERE space = $1 AND part = $2 AND format = $3 ORDER BY number";
        self.all(SQL, &params![space, part.name(), format], Row::take)
    }

    pub(crate) fn save_segment(
        &mut self,
        space: SpaceId,
        number: u32,
        part: Part,
        format: u32,
        data: &[u8],
    ) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_segments (space, number, part, format, data)
            VALUES ($1, $2, $3, $4, $5) ON CONFLICT (space, number, part)
            DO UPDATE SET format = excluded.format, data = excluded.data";
        self.execute(SQL, &params![space, number, part.name(), format, data]).map(drop)
    }

    pub(super) fn delete_segments_of(
        &mut self,
        space: SpaceId,
        part: Part,
        slots: &[Slot],
    ) -> Result<()> {
        const SQL: &str =
            "DELETE FROM memwell_segments WHERE space = $1 AND part = $2 AND number IN (…)";
        let mut numbers: Vec<u32> = slots.iter().copied().map(segment_of).collect();
        numbers.dedup();
        self.for_keys(SQL, &params![space, part.name()], &numbers, |_| Ok(())).map(drop)
    }

    pub(crate) fn delete_segments(&mut self, space: SpaceId) -> Result<()> {
        self.execute("DELETE FROM memwell_segments WHERE space = $1", &params![space]).map(drop)
    }
}
