//! What a rollback undoes that is no memory: each such change waits as a note, and is made again
//! when that is released. A note only points to the words, which stay where forgetting finds them.

use serde::{Deserialize, Serialize};

use crate::guard::Screen;
use crate::types::{Intent, Slot};
use crate::unit_of_work::{HeldWrite, UnitOfWork};
use crate::{Hold, Memory, MemoryId, PageKind, Result, Timestamp, Trust, Writer};

/// A note's metadata.
#[derive(Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub(crate) enum Change {
    /// One statement, correction or ending. `reasserted` stands for what it had corrected.
    Fact {
        withdrawn: Vec<MemoryId>,
        reasserted: Vec<MemoryId>,
    },
    /// `version` is the one that the rollback put an earlier text over.
    Edit {
        memory: MemoryId,
        version: u32,
    },
    Archiving {
        slots: Vec<Slot>,
    },
    Hiding {
        slots: Vec<Slot>,
    },
    /// `version` is the last before the rollback's.
    Page {
        page: PageKind,
        name: String,
        version: u32,
    },
    /// The outcome itself is erased, so here the note has its words.
    Outcome {
        page: PageKind,
        name: String,
        version: u32,
        recorded_in: i64,
        at: Timestamp,
        success: bool,
        note: Option<String>,
    },
    /// The passages that an import took out and put back. `rolled_back_in` is a change's number.
    Import {
        replaced: Vec<Slot>,
        reinstated: Vec<Slot>,
        rolled_back_in: i64,
    },
}

/// A change, with what a rollback's filters know it by.
pub(crate) struct Undone {
    change: Change,
    writer: Writer,
    source: Option<String>,
    session: Option<String>,
}

impl Undone {
    pub(crate) fn by(writer: &Writer, change: Change) -> Self {
        Self { change, writer: writer.clone(), source: None, session: None }
    }

    /// For a change that goes with a memory, and comes back with it.
    pub(crate) fn with(memory: &Memory, change: Change) -> Self {
        let source = Some(memory.source.clone());
        Self { change, writer: memory.writer.clone(), source, session: memory.session.clone() }
    }

    pub(super) fn written_by(self, writer: &Writer) -> Self {
        Self { writer: writer.clone(), ..self }
    }

    pub(super) fn keep(self, work: &mut UnitOfWork) -> Result<()> {
        let text = self.change.described();
        let mut waiting = HeldWrite::new(Intent::Redo, text, self.source, self.change)?;
        waiting.session = self.session;
        let screen = Screen::new(&work.options().guard, Trust::User, Vec::new());
        waiting.store(work, &screen, Hold::RolledBack, &self.writer).map(drop)
    }
}

impl Change {
    fn described(&self) -> String {
        match self {
            Self::Fact { withdrawn, .. } => match withdrawn.first() {
                Some(id) => format!("The statement {id}"),
                None => String::new(),
            },
            Self::Edit { memory, version } => format!("Version {version} of {memory}"),
            Self::Archiving { slots } => format!("The archiving of memories ({})", slots.len()),
            Self::Hiding { slots } => format!("The hiding of memories ({})", slots.len()),
            Self::Page { page, name, version } => format!("Version {version} of the {page} {name}"),
            Self::Outcome { name, .. } => format!("An outcome of the skill {name}"),
            Self::Import { .. } => "The replacement of a document's earlier version".into(),
        }
    }
}
