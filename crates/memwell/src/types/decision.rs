//! Changes to the facts, and why they were made.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Fact, Finding, Memory, MemoryId, Operation, Statement, TimeInput, Timestamp, Trust, Usage,
    Writer, named_enum,
};

named_enum! {
    /// Why a statement had the effect that it had.
    Grounds as "reason" {
        /// Nothing like it was known.
        New = "new",
        /// It is earlier than a value that was known already.
        Backdated = "backdated",
        /// The relation holds one value at a time.
        OneValue = "one_value",
        /// It says the opposite of a fact.
        Opposite = "opposite",
        /// It says the same as a less trusted fact.
        MoreTrusted = "more_trusted",
        /// It was known already.
        Restated = "restated",
        /// It was known already, but not when it ends.
        EndGiven = "end_given",
        /// A more trusted fact says otherwise.
        Outranked = "outranked",
        /// It says that a fact has ended.
        Ended = "ended",
        /// What it denies was not believed.
        NothingToEnd = "nothing_to_end",
        /// It corrects a fact.
        Corrected = "corrected",
        /// A dream found that its source says the same as this fact.
        Merged = "merged",
        /// It was taken back.
        Undone = "undone",
        /// Its source was edited.
        SourceEdited = "source_edited",
        /// The policy wanted it to act on an unrelated fact, so it was added by itself.
        Unrelated = "unrelated",
        /// The policy found it not worth keeping.
        PassedOver = "passed_over",
        /// It has no quotation that is in its source.
        NoEvidence = "no_evidence",
        /// It is malformed, or doesn't fit a strict ontology.
        Rejected = "rejected",
        /// The guard holds it, so it is no fact until the owner releases it.
        Quarantined = "quarantined",
        /// The space is shared, so it is no fact until the owner approves it.
        Pending = "pending",
        /// The owner has rolled back its writer or its source.
        RolledBack = "rolled_back",
        /// It takes somebody else's "I" for the user.
        NotTheUsers = "not_the_users",
        /// A later reading found that its source doesn't say so of the speaker.
        Misread = "misread",
    }
}

impl Grounds {
    /// In words, for a person.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::New => "nothing like it was known",
            Self::Backdated => "it comes before a value that was known already",
            Self::OneValue => "the relation holds one value at a time",
            Self::Opposite => "it says the opposite of what was believed",
            Self::MoreTrusted => "a more trusted source now says the same",
            Self::Restated => "it was known already",
            Self::EndGiven => "it was known already, but not when it ends",
            Self::Outranked => "a more trusted fact says otherwise",
            Self::Ended => "it was said to have ended",
            Self::NothingToEnd => "what it denies was not believed",
            Self::Corrected => "it was corrected",
            Self::Merged => "a dream found that it says the same",
            Self::Undone => "it was taken back",
            Self::SourceEdited => "its source was edited",
            Self::Unrelated => "the fact that the policy named is unrelated, and was left alone",
            Self::PassedOver => "the policy found it not worth keeping",
            Self::NoEvidence => "its source doesn't bear it out",
            Self::Rejected => "it was rejected",
            Self::Quarantined => "the guard holds it until the owner releases it",
            Self::Pending => "only its writer sees it until the owner approves it",
            Self::RolledBack => "it was rolled back",
            Self::NotTheUsers => "its source is somebody else's words, and not the user's",
            Self::Misread => "its source doesn't seriously say so of the speaker",
        }
    }
}

/// A request for [`crate::Space::add_fact`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NewFact {
    /// What is so.
    #[serde(flatten)]
    pub statement: Statement,
    /// When it was said; by default, now. Of two values from the same time, the later said holds.
    pub at: Option<TimeInput>,
    /// By default `User`.
    pub trust: Option<Trust>,
    /// A fact that this one takes the place of. It ends where this one starts.
    pub replaces: Option<MemoryId>,
}

impl NewFact {
    /// Said by the user, now.
    pub fn new(statement: Statement) -> Self {
        Self { statement, at: None, trust: None, replaces: None }
    }
}

/// A request for [`crate::Space::correct_fact`]. What is `None` stays as it is.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CorrectRequest {
    /// The fact that is wrong.
    pub id: MemoryId,
    /// The right object.
    pub object: Option<String>,
    /// The right sentence.
    pub text: Option<String>,
    /// When it really began.
    pub from: Option<TimeInput>,
    /// When it really ended.
    pub until: Option<TimeInput>,
    /// By default `User`.
    pub trust: Option<Trust>,
}

impl CorrectRequest {
    /// A correction that changes nothing yet.
    pub fn new(id: MemoryId) -> Self {
        Self { id, object: None, text: None, from: None, until: None, trust: None }
    }
}

/// A request for [`crate::Space::end_fact`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EndRequest {
    /// The fact that has ended.
    pub id: MemoryId,
    /// When it ended; by default, now.
    pub at: Option<TimeInput>,
    /// By default `User`.
    pub trust: Option<Trust>,
}

impl EndRequest {
    /// Ends the fact now.
    pub fn new(id: MemoryId) -> Self {
        Self { id, at: None, trust: None }
    }
}

/// A request for [`crate::Space::undo_fact`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct UndoRequest {
    /// A fact, or one of the steps that [`crate::Space::why`] lists.
    pub id: MemoryId,
    /// By default `User`.
    pub trust: Option<Trust>,
}

impl UndoRequest {
    /// Takes back this fact or step.
    pub fn new(id: MemoryId) -> Self {
        Self { id, trust: None }
    }
}

/// What a statement did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Asserted {
    /// The fact that it opened, repeated or ended, or the note that stands for it while it is held.
    pub id: MemoryId,
    /// What it did.
    pub op: Operation,
    /// Why.
    pub reason: Grounds,
    /// The fact, as a sentence.
    pub text: String,
    /// The fact whose place it took.
    pub replaced: Option<MemoryId>,
    /// The id of the step itself, which [`crate::Space::undo_fact`] takes.
    pub step: MemoryId,
    /// Why the guard redacted or held it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
}

impl Asserted {
    pub(crate) fn opens_a_fact(&self) -> bool {
        self.op == Operation::Add || self.replaced.is_some()
    }

    pub(crate) fn ends_a_fact(&self) -> bool {
        self.op == Operation::Delete || self.replaced.is_some()
    }
}

/// The reply to [`crate::Space::why`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Why {
    /// The memory that was asked about, unless it is a fact.
    pub memory: Option<Memory>,
    /// The fact that was asked about, or those that the memory bears on.
    pub facts: Vec<Fact>,
    /// Each decision, in the order in which they were made.
    pub steps: Vec<Step>,
    /// What a summary was made from.
    pub sources: Vec<Memory>,
    /// What the LLM used on the batches that held the memory, or the fact's sources.
    pub usage: Usage,
}

/// One assertion, and what was decided about it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Step {
    /// Its id.
    pub id: MemoryId,
    /// What it did when it was recorded.
    pub op: Operation,
    /// Why.
    pub reason: Grounds,
    /// The reason in words, with the policy's own where it gave any.
    pub explanation: String,
    /// What it states. Empty for a claim that had no evidence.
    pub text: String,
    /// It says that this is not so, or no longer.
    pub denies: bool,
    /// The memory that it was drawn from.
    pub source: Option<MemoryId>,
    /// The source's supporting words.
    pub quote: Option<String>,
    /// The policy that drew it. `None` where it was stated directly.
    pub policy: Option<String>,
    /// How far its origin is trusted.
    pub trust: Trust,
    /// Who stated it, or stored its source.
    pub writer: Writer,
    /// When it was said.
    pub said_at: Timestamp,
    /// When it was recorded.
    pub recorded_at: Timestamp,
    /// When it stopped counting.
    pub withdrawn_at: Option<Timestamp>,
    /// Why it stopped counting.
    pub withdrawn_reason: Option<Grounds>,
}
