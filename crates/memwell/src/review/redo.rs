//! What a rollback undoes that is no memory: each such change waits as a note, and is made again
//! when that is released. A note only points to the words, which stay where forgetting finds them.

use serde::{Deserialize, Serialize};

use super::documents;
use crate::guard::Screen;
use crate::model::{Intent, Slot};
use crate::store::{SpaceRow, Subjects, Tx};
use crate::write::Revision;
use crate::write::waiting::Waiting;
use crate::{
    ChangeAction, Error, ErrorKind, Grounds, Hold, Memory, MemoryId, Options, Outcome, PageKind,
    Result, Timestamp, Trust, Writer, pages,
};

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

    pub(super) fn keep(self, tx: &mut Tx, space: &mut SpaceRow, options: &Options) -> Result<()> {
        let text = self.change.described();
        let mut waiting = Waiting::new(Intent::Redo, text, self.source, self.change)?;
        waiting.session = self.session;
        let screen = Screen::new(&options.guard, Trust::User, Vec::new());
        waiting.store(tx, space, options, (&screen, Hold::RolledBack), &self.writer).map(drop)
    }
}

impl Change {
    fn described(&self) -> String {
        match self {
            Self::Fact { withdrawn, .. } => match withdrawn.first() {
                Some(id) => format!("The statement {id}, which `memwell why` shows"),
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

/// Makes the change that a note stands for again. If its object has been forgotten, nothing happens.
pub(super) fn redo(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    note: &Memory,
) -> Result<()> {
    let is_made = match Waiting::parts_of(note)? {
        Change::Fact { withdrawn, reasserted } => {
            let mut revision = Revision::open(tx, space.id, Subjects::All)?;
            revision.reinstate(&withdrawn);
            if withdrawn.iter().any(|&id| revision.ledger.assertion(id).is_some()) {
                revision.withdraw(&reasserted, Grounds::Corrected, None);
            }
            revision.commit(tx, space)?;
            true
        }
        Change::Edit { memory, version } => edit(tx, space, options, memory, version)?,
        Change::Archiving { slots } => {
            let archived = tx.archive(space.id, &slots)?;
            tx.log(space, ChangeAction::Archived, &archived)?;
            true
        }
        Change::Hiding { slots } => {
            // A memory comes before what is derived from it.
            if let Some(&named) = slots.first() {
                tx.hide(space.id, named, &slots)?;
                tx.log(space, ChangeAction::Hidden, &slots)?;
            }
            true
        }
        Change::Page { page, name, version } => {
            pages::undoing::redo(tx, space, page, &name, version, &note.writer)?
        }
        Change::Outcome { page, name, version, recorded_in, at, success, note: remark } => {
            if let Some(skill) = pages::Found::named(tx, space.id, page, &name)?.latest {
                let writer = note.writer.clone();
                let outcome = Outcome { success, note: remark, version, at, writer };
                tx.insert_outcome(space.id, (skill.id, recorded_in), &outcome)?;
            }
            true
        }
        Change::Import { replaced, reinstated, rolled_back_in } => {
            documents::redo(tx, space, &*options.policy, &replaced, &reinstated, rolled_back_in)?
        }
    };
    if is_made {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Conflict,
        "it would overwrite what has been written since the rollback",
    )
    .with_hint(format!(
        "write what you want of it yourself, then `memwell quarantine drop {}`",
        note.id
    )))
}

/// Says whether the memory was still as the rollback had left it.
fn edit(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    id: MemoryId,
    version: u32,
) -> Result<bool> {
    let Some(row) = tx.memories_by_id(space.id, &[id])?.pop() else { return Ok(true) };
    let last = tx.earlier_versions(space.id, row.slot)?.pop();
    let Some(old) = last.filter(|old| old.version == version) else { return Ok(false) };
    super::revert(tx, space, options, row, old).map(|_| true)
}
