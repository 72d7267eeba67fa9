//! What the engine tells its observer.

use super::{Dream, Error, Finding, MemoryId, SpaceName};

/// Something that happened on the way to a result.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Event {
    /// `done` of a model's `total` bytes have arrived.
    #[non_exhaustive]
    Downloading { model: &'static str, done: u64, total: u64 },
    /// `done` of the `total` memories that were waiting have their vectors.
    #[non_exhaustive]
    Embedding { done: u64, total: u64 },
    /// The policy has read `done` of the `total` memories that were waiting.
    #[non_exhaustive]
    Extracting { done: u64, total: u64 },
    /// What the policy drew from `source` is not stored as a fact, for this `reason`.
    #[non_exhaustive]
    ClaimDropped { source: MemoryId, reason: String },
    /// A worker has let this space dream.
    #[non_exhaustive]
    Dreamt { space: SpaceName, dream: Box<Dream> },
    /// A worker failed at this space's jobs or dream, and will try again.
    #[non_exhaustive]
    WorkerFailed { space: Option<SpaceName>, error: Error },
    /// Recalls were answered, but couldn't be counted.
    UseNotRecorded(Error),
    /// A recall went by keyword alone, because of this error.
    KeywordOnly(Error),
    /// A recall was made at [`crate::Effort::Normal`] instead, or will take longer next time too.
    EffortUnmet(Error),
    /// The vector of each of a model's tokens is being worked out, once, for [`crate::Effort::Fast`].
    ComputingLexicon,
    /// A recall found this many memories still without vectors, and matched them by keyword.
    AwaitingVectors(u64),
    /// A write is stored, but the work that follows it failed and will be tried again.
    WorkPostponed(Error),
    /// Compaction picked sentences, because the policy's summary failed with this error.
    SummaryPicked(Error),
    /// The guard has redacted, held or blocked something whose write has no reply of its own: one
    /// of many memories, a summary that the caller gave, or a note on an outcome. `id` is the
    /// memory's, if it is stored as one.
    #[non_exhaustive]
    Guarded { id: Option<MemoryId>, findings: Vec<Finding> },
    /// A read has left out something that was stored under another guard policy.
    WithheldOnRead,
    /// The space has just taken in its first text in a script that the model named for it can't read.
    UnreadableScript,
    /// A tenth of what is said in this space isn't English, so it now has the multilingual model.
    #[non_exhaustive]
    MovedToMultilingual { space: SpaceName },
    /// Something in the store or in a model's files is damaged, and the operation went on.
    Damaged(Error),
}
