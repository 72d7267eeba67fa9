//! Facts and edits of pages that wait for the owner. Each is kept as a note, so that it can be listed,
//! recalled by its writer, rolled back and forgotten like any memory.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::UnitOfWork;
use crate::guard::Screen;
use crate::store::NewRow;
use crate::types::{DEFAULT_SOURCE, Intent};
use crate::{Error, Hold, Kind, Memory, MemoryId, Metadata, Result, Writer};

pub(crate) struct HeldWrite {
    intent: Intent,
    text: String,
    source: Option<String>,
    pub(crate) session: Option<String>,
    parts: Metadata,
}

impl HeldWrite {
    pub(crate) fn new(
        intent: Intent,
        text: String,
        source: Option<String>,
        parts: impl Serialize,
    ) -> Result<Self> {
        let parts = serde_json::to_value(parts).and_then(serde_json::from_value);
        let mut parts: Metadata = parts.map_err(Error::invalid)?;
        parts.retain(|_, value| !value.is_null());
        Ok(Self { intent, text, source, session: None, parts })
    }

    pub(crate) fn parts_of<T: DeserializeOwned>(note: &Memory) -> Result<T> {
        serde_json::from_value(note.metadata.clone().into()).map_err(Error::damaged)
    }

    pub(crate) fn store(
        self,
        work: &mut UnitOfWork,
        screen: &Screen,
        hold: Hold,
        writer: &Writer,
    ) -> Result<Memory> {
        let id = MemoryId::random(work.space.id)?;
        let now = work.space.now();
        let row = NewRow::from(Memory {
            source: self.source.unwrap_or_else(|| DEFAULT_SOURCE.into()),
            session: self.session,
            metadata: self.parts,
            writer: writer.clone(),
            intent: Some(self.intent),
            held: Some(hold),
            clearance: screen.clearance(),
            findings: screen.findings().to_vec(),
            created_at: now.in_utc(),
            updated_at: now.in_utc(),
            ..Memory::plain(id, Kind::Note, self.text, now, screen.trust())
        });
        work.insert(&[&row])?;
        Ok(row.memory)
    }
}
