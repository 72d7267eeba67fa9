//! What exactly has gone wrong, as data.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, MemoryId, PageKind, named_enum};

/// The particulars of an [`Error`](super::Error), for a program to act on, or for a front end to
/// name its own command, flag or setting.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum ErrorDetail {
    /// The request names something that isn't there.
    NotFound { what: Missing },
    /// The text isn't a memory's id.
    InvalidId,
    /// The query has no words.
    EmptyQuery,
    /// The name isn't an alias of any entity.
    NotAnAlias,
    /// The request is past the limit that this field of [`Limits`](super::Limits) sets.
    OverLimit { setting: String, limit: usize },
    /// The guard refuses a write for these findings.
    Blocked { findings: Vec<Finding> },
    /// The guard keeps back what was stored under another policy.
    Withheld,
    /// The memory has been edited since it was read, and is at the version `current`.
    StaleVersion { id: MemoryId, current: u32 },
    /// A proposal was made from an earlier version of its page than `current`.
    StaleProposal { current: u32 },
    /// The `ref` stands for this memory, which has other content.
    RefTaken { id: MemoryId },
    /// The memory waits in the quarantine.
    Quarantined { id: MemoryId },
    /// Releasing this held write would overwrite a later one.
    WouldOverwrite { id: MemoryId },
    /// Only the owner can forget this memory.
    OwnerMustForget { id: MemoryId },
    /// A memory of this kind can't be written directly.
    NotAMemory,
    /// The memory is derived from others, so it can't be edited.
    NotEditable,
    /// The memory stands for a page of this kind.
    IsAPage { kind: PageKind },
    /// The text is longer than its page allows.
    PageTooLong,
    /// A proposal waits for the owner.
    ProposalWaits,
    /// A more trusted fact holds at the time that this one was to be corrected to.
    MoreTrustedFact { id: MemoryId },
    /// The fact's dates stand in the way of ending it.
    FactUnchanged { id: MemoryId },
    /// The fact has been corrected, undone or overruled.
    FactWithdrawn { id: MemoryId },
    /// The space's strict ontology rejects a statement.
    OntologyMisfit,
    /// A shared space has been written to without a name.
    UnnamedWriter,
    /// The document is stored with more trust than its new version has.
    DocumentMoreTrusted,
    /// A space that the backup has is there already.
    SpaceExists,
    /// The space has a history of its own, which an export can't join.
    SpaceHasHistory,
    /// Another process has just dreamt in the space.
    AlreadyDreamt,
    /// A job has failed or has to wait, and will be tried again.
    JobPostponed,
    /// The store's file can't be used.
    UnusableStore,
    /// The store holds something that Memwell can't have written.
    Damaged,
    /// The export holds something that Memwell can't have written.
    DamagedExport,
    /// The file isn't a backup.
    NotABackup,
    /// The space's vectors come from another model than this one.
    OtherModel { asked: String },
    /// The endpoint's vectors for this model have another length than the space's.
    DimensionsChanged { model: String },
    /// The folder of the space's model is gone or has changed.
    ModelMoved,
    /// The space's model can't be downloaded.
    ModelUnavailable,
    /// The model needs an endpoint for embeddings, and none is set.
    NoEmbeddingsEndpoint,
    /// A value in the LLM's settings is wrong.
    InvalidSetting,
    /// The folder of prompts can't be used.
    InvalidPrompts,
    /// The guard's policy can't be read.
    InvalidGuardPolicy,
    /// A context's template can't be rendered.
    InvalidTemplate,
}

named_enum! {
    /// What a request has named in vain.
    Missing as "thing" {
        /// A memory.
        Memory = "memory",
        /// A fact.
        Fact = "fact",
        /// An entity, or an alias of one.
        Entity = "entity",
        /// A session.
        Session = "session",
        /// A write that waits for the owner.
        HeldWrite = "held_write",
        /// A page's proposal.
        Proposal = "proposal",
        /// A dream.
        Dream = "dream",
        /// A space.
        Space = "space",
        /// An API key.
        Key = "key",
    }
}

impl From<Missing> for ErrorDetail {
    fn from(what: Missing) -> Self {
        Self::NotFound { what }
    }
}
