//! What the owner reviews and undoes: the quarantine, the log, rollbacks and scans.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Detector, Finding, Hold, Memory, MemoryId, PageKind, Step, TimeInput, Timestamp, Writer,
    defaults, named_enum,
};

/// Where and when something was written. It must meet everything that is set.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Origin {
    /// It came from this source.
    pub source: Option<String>,
    /// It was written by this writer, or through one of its channels.
    pub writer: Option<Writer>,
    /// It belongs to this session.
    pub session: Option<String>,
    /// It was stored at this time or later, whenever it was said.
    pub since: Option<TimeInput>,
}

/// A request for [`crate::Space::held`]. By default, everything that waits.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct HeldRequest {
    /// Only these. One that isn't held is an error.
    #[serde(default)]
    pub ids: Vec<MemoryId>,
    /// Only what waits for this reason.
    pub hold: Option<Hold>,
    /// Only what came from here.
    #[serde(flatten)]
    pub origin: Origin,
}

/// The reply to [`crate::Space::held`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Held {
    /// In order of arrival. A held fact or page edit is a note, with its parts as metadata.
    pub memories: Vec<Memory>,
    /// The next page's cursor, if there is one.
    pub next: Option<String>,
}

/// The reply to [`crate::Space::release`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Released {
    /// How many no longer wait.
    pub released: u64,
    /// How many still do, because undoing a rollback leaves them as they were before it.
    #[serde(default)]
    pub still_held: u64,
}

/// A request for [`crate::Space::rollback`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RollbackRequest {
    /// What to undo. It needs a source, a writer or a session.
    #[serde(flatten)]
    pub origin: Origin,
    /// Only say what would happen.
    #[serde(default)]
    pub dry_run: bool,
}

/// The reply to [`crate::Space::rollback`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RolledBack {
    /// How many memories went into the quarantine.
    pub memories: u64,
    /// The first few of them.
    pub examples: Vec<Memory>,
    /// The facts that held, and no longer do.
    pub facts_undone: Vec<String>,
    /// The facts that hold again.
    pub facts_reopened: Vec<String>,
    /// How many memories have an earlier text again.
    pub edits_undone: u64,
    /// How many memories that the writer had hidden or archived are back.
    pub restored: u64,
    /// The pages that have a new version without the writer's, or lost outcomes of theirs.
    pub pages: Vec<PageName>,
    /// The memories that somebody else has edited after the writer. They stay as they are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memories_to_check: Vec<MemoryId>,
    /// The pages in which somebody else may have reworded a line of the writer's, which then stays.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages_to_check: Vec<PageName>,
}

/// Which page is meant.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PageName {
    /// What it serves as.
    pub kind: PageKind,
    /// Its label, path or name.
    pub name: String,
}

/// A request for [`crate::Space::scan`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ScanRequest {
    /// Only say what would happen.
    #[serde(default)]
    pub dry_run: bool,
}

/// The reply to [`crate::Space::scan`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Scanned {
    /// How many memories, stated facts and pages were looked at.
    pub scanned: u64,
    /// How many had parts taken out, and are otherwise as they were.
    pub redacted: u64,
    /// How many models are now shown as quotations, and are otherwise as they were.
    #[serde(default)]
    pub quoted: u64,
    /// How many went into the quarantine.
    pub quarantined: u64,
    /// Each of those.
    pub items: Vec<ScannedItem>,
}

/// Something that a scan has changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ScannedItem {
    /// The memory, unless it is a page that was only redacted.
    pub id: Option<MemoryId>,
    /// The page, if it is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<PageName>,
    /// The start of its text, with the redactions.
    pub text: String,
    /// Why.
    pub findings: Vec<Finding>,
}

named_enum! {
    /// What a change did.
    ChangeAction as "action" {
        /// Memories were stored.
        Stored = "stored",
        /// Memories got their vectors.
        Embedded = "embedded",
        /// A memory got another text, tags or metadata.
        Edited = "edited",
        /// Memories were erased.
        Forgotten = "forgotten",
        /// The index was rebuilt.
        Reindexed = "reindexed",
        /// The space's time zone was set.
        ZoneSet = "zone_set",
        /// The space was marked as shared.
        Shared = "shared",
        /// The space stopped being shared.
        Unshared = "unshared",
        /// Facts, entities or the ontology changed.
        Asserted = "asserted",
        /// Memories went into the archive.
        Archived = "archived",
        /// Memories were hidden, because an agent asked to forget one.
        Hidden = "hidden",
        /// Memories came out of the archive.
        Restored = "restored",
        /// Passages stand elsewhere in their document.
        Moved = "moved",
        /// A newer version of their document took the place of passages.
        Replaced = "replaced",
        /// Passages that had been replaced are in their document again.
        Reinstated = "reinstated",
        /// A page changed.
        Paged = "paged",
        /// A session was compacted, or its tool results cleared.
        Shortened = "shortened",
        /// A session's note became a long-term memory.
        Promoted = "promoted",
        /// Memories had parts taken out.
        Redacted = "redacted",
        /// Memories went into the quarantine.
        Held = "held",
        /// The owner released memories.
        Released = "released",
        /// The guard refused a write.
        Blocked = "blocked",
    }
}

named_enum! {
    /// The operation that a change was made for.
    Cause as "cause" {
        /// One memory was written.
        Remember = "remember",
        /// Messages or a document were imported.
        Import = "import",
        /// A host reported turns.
        Capture = "capture",
        /// A memory was edited.
        Edit = "edit",
        /// A fact was stated, corrected, ended or undone.
        Fact = "fact",
        /// An entity was merged, split or typed.
        Entity = "entity",
        /// A block, a file or a skill was written.
        Page = "page",
        /// An item was written or deleted.
        Item = "item",
        /// A session was shortened, or a note promoted.
        Session = "session",
        /// Memories were archived or brought back by hand.
        Archive = "archive",
        /// The zone, the model, the ontology or the sharing was set.
        Settings = "settings",
        /// The work that follows a write: embedding, extraction and summaries.
        Job = "job",
        /// A dream ran, or was undone.
        Dream = "dream",
        /// A note's lifetime ended.
        Expiry = "expiry",
        /// Somebody asked to forget.
        Forget = "forget",
        /// The owner rolled back.
        Rollback = "rollback",
        /// The owner released or dropped what was held.
        Review = "review",
        /// The owner applied the guard to what was stored.
        Scan = "scan",
    }
}

/// A request for [`crate::Space::log`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LogRequest {
    /// The most changes to return.
    #[serde(default = "defaults::changes")]
    pub limit: usize,
    /// Only those before this number: an earlier reply's `next`.
    pub before: Option<u64>,
    /// Only those that this writer made, or that bear on memories of this source or session.
    #[serde(flatten)]
    pub origin: Origin,
    /// Only those that bear on this memory.
    pub memory: Option<MemoryId>,
    /// Also the routine ones, such as the arrival of vectors.
    #[serde(default)]
    pub all: bool,
}

impl Default for LogRequest {
    fn default() -> Self {
        Self { limit: 20, before: None, origin: Origin::default(), memory: None, all: false }
    }
}

/// The reply to [`crate::Space::log`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Log {
    /// The latest first.
    pub changes: Vec<Change>,
    /// The `before` of the next page, if there is one.
    pub next: Option<u64>,
}

/// One change. The log itself holds no text: these are looked up, and gone once forgotten.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// Its place in the space's history, from 1.
    pub number: u64,
    /// When it was committed.
    pub at: Timestamp,
    /// Who made it. Jobs and dreams are `memwell`.
    pub writer: Writer,
    /// What it did.
    pub action: ChangeAction,
    /// Why.
    pub cause: Cause,
    /// For a step of the guard's, what called for it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub detectors: Vec<Detector>,
    /// How many memories it bore on.
    pub count: u64,
    /// The first few of those that still exist, as they are now.
    pub memories: Vec<Memory>,
    /// The first few decisions on facts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// The page that got a version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<PageName>,
}
