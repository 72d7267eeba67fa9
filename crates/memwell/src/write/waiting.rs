//! Facts and edits of pages that wait for the owner. Each is kept as a note, so that it can be listed,
//! recalled by its writer, rolled back and forgotten like any memory.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{admit, record};
use crate::guard::Screen;
use crate::model::Intent;
use crate::store::{SpaceRow, Tx};
use crate::{Error, Hold, Kind, Memory, Metadata, NewMemory, Options, Result, Role, Writer};

pub(crate) struct Waiting {
    intent: Intent,
    text: String,
    source: Option<String>,
    pub(crate) session: Option<String>,
    parts: Metadata,
}

impl Waiting {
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
        tx: &mut Tx,
        space: &mut SpaceRow,
        options: &Options,
        (screen, hold): (&Screen, Hold),
        writer: &Writer,
    ) -> Result<Memory> {
        let new = NewMemory {
            kind: Kind::Note,
            role: Role::System,
            trust: Some(screen.trust()),
            source: self.source,
            session: self.session,
            metadata: self.parts,
            ..NewMemory::new(self.text)
        };
        let mut row = admit::stamp(new, space, writer, None)?;
        let memory = &mut row.memory;
        memory.intent = Some(self.intent);
        memory.held = Some(hold);
        memory.clearance = screen.clearance();
        memory.findings = screen.findings().to_vec();
        record::insert(tx, space, &*options.policy, &[&row]).map(|_| row.memory)
    }
}
