//! What a policy is given, and what it proposes.

use foldhash::HashMap;
use serde::Deserialize;

use crate::types::Slot;
use crate::types::clause::Clause;
use crate::types::purpose::Purpose;
use crate::{Entity, Fact, Kind, Memory, MemoryId, Ontology, Statement, Usage};

/// How much a policy reads at once. A longer memory is a batch of its own.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct BatchSize {
    /// The most memories.
    pub memories: usize,
    /// The most bytes of text.
    pub bytes: usize,
}

impl BatchSize {
    /// At most so many memories, and so many bytes.
    pub fn new(memories: usize, bytes: usize) -> Self {
        Self { memories, bytes }
    }
}

/// Memories to extract facts from. `external` ones never share a batch with others.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Batch {
    /// In order of arrival.
    pub memories: Vec<Memory>,
    /// The turns before and between them, the assistant's too. They are no source of facts.
    pub surroundings: Vec<Memory>,
    /// The types and relations that the space knows.
    pub ontology: Ontology,
    /// The order in which the memories and their surroundings have arrived.
    pub(crate) arrival: HashMap<MemoryId, Slot>,
    /// Of the memories that the reader has judged.
    pub(crate) clauses: HashMap<MemoryId, Vec<Clause>>,
}

/// A statement that a policy has found in a memory.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Claim {
    /// One of the batch's memories.
    pub source: MemoryId,
    /// The source's words that say so. Only case, width, spacing and punctuation may differ.
    pub quote: String,
    /// What they say.
    pub statement: Statement,
    /// They say that it is not so, or no longer, as of the statement's `from`. Without an object,
    /// this ends whatever value a relation with one value at a time has.
    pub denies: bool,
    /// The other memories of the batch or its surroundings that the statement takes words from, as
    /// when "she" stands for a name. The fact has no more trust than they, and is erased with them.
    pub context: Vec<MemoryId>,
}

impl Claim {
    /// A claim that the statement holds.
    pub fn new(source: MemoryId, quote: impl Into<String>, statement: Statement) -> Self {
        Self { source, quote: quote.into(), statement, denies: false, context: Vec::new() }
    }
}

/// A claim that has passed the engine's checks, with the facts that it may bear on.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Case {
    /// With "I" resolved, and with a text.
    pub claim: Claim,
    /// Current facts, nearest first. Their `sources` may be cut short.
    pub nearest: Vec<Fact>,
}

/// What to do with a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Assert it. The timeline still works out what it repeats or replaces.
    Add,
    /// Assert it, and end this fact, which must have the same subject and topic.
    Update(MemoryId),
    /// Only end this fact, on the same terms.
    Delete(MemoryId),
    /// Add a source to this fact; with `None`, drop the claim.
    Noop(Option<MemoryId>),
}

/// A verdict and its reason.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// What to do.
    pub verdict: Verdict,
    /// Shown by `why`. It may speak of the claim and the verdict's fact, and is erased with either.
    pub reason: Option<String>,
}

impl Decision {
    /// A decision without a reason.
    pub fn new(verdict: Verdict) -> Self {
        Self { verdict, reason: None }
    }
}

/// Counts what one batch, summary or survey costs. It is recorded whether or not the work succeeds.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Meter {
    /// The tokens that the space had used earlier today, in its own time zone.
    pub tokens_before: u64,
    /// What this piece of work has used so far. A policy adds to it.
    pub usage: Usage,
}

/// Memories to sum up.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Material {
    /// What they are.
    pub purpose: Purpose,
    /// The session's id, the document's source or the user's name.
    pub title: String,
    /// In order; for a profile, the most important first.
    pub memories: Vec<Memory>,
    /// For a compaction, the most tokens that the summary may have. Its `external` turns come
    /// without their text, and are no sources.
    pub tokens: Option<usize>,
    /// For a compaction, the summary that has stood for some of these memories so far.
    pub earlier: Option<Summary>,
}

impl Material {
    /// Leaves out what the guard quotes, which a summary would pass on unquoted.
    pub(crate) fn new(purpose: Purpose, title: &str, mut memories: Vec<Memory>) -> Self {
        memories.retain(|memory| !memory.is_quoted_by_guard());
        Self { purpose, title: title.into(), memories, tokens: None, earlier: None }
    }
}

/// A proposed summary.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// In the material's language.
    pub text: String,
    /// Every memory of the material that it may draw on. Forgetting one erases the summary.
    pub sources: Vec<MemoryId>,
}

impl Summary {
    /// A summary of these sources.
    pub fn new(text: impl Into<String>, sources: Vec<MemoryId>) -> Self {
        Self { text: text.into(), sources }
    }
}

/// A session's turns in which tools were used for several steps.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Episode {
    /// In order. `external` ones come without their text, and are no sources.
    pub turns: Vec<Memory>,
    /// The name and description of each skill that there is, or that is proposed.
    pub skills: Vec<(String, String)>,
}

/// A skill for the owner to accept.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SkillDraft {
    /// Lower-case words, joined by hyphens.
    pub name: String,
    /// What it does, and when to use it.
    pub description: String,
    /// The steps, in Markdown.
    pub body: String,
    /// The names that stand in the body as `{{name}}`.
    pub parameters: Vec<String>,
    /// Every turn that it may draw on.
    pub sources: Vec<MemoryId>,
}

impl SkillDraft {
    /// A draft without parameters or sources yet.
    pub fn new(
        name: impl Into<String>,
        description: impl Into<String>,
        body: impl Into<String>,
    ) -> Self {
        let name = name.into();
        let description = description.into();
        let body = body.into();
        Self { name, description, body, parameters: Vec::new(), sources: Vec::new() }
    }
}

/// The agent's instructions, and what the user has lately said to its answers.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Feedback {
    /// The block `instructions`, or the revision of it that is waiting.
    pub instructions: String,
    /// The most characters that they may have.
    pub limit: usize,
    /// Each is an answer of the assistant's and the user's next turn. Nothing `external` is here.
    pub exchanges: Vec<[Memory; 2]>,
}

/// Instructions for the owner to accept.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RevisedInstructions {
    /// All of them.
    pub text: String,
    /// The turns that call for the change.
    pub sources: Vec<MemoryId>,
}

impl RevisedInstructions {
    /// A revision that these turns call for.
    pub fn new(text: impl Into<String>, sources: Vec<MemoryId>) -> Self {
        Self { text: text.into(), sources }
    }
}

/// What a space believes, for finding duplicates. Nothing `external` is in it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Survey {
    /// The current facts, the most recently learnt first.
    pub facts: Vec<Fact>,
    /// The entities that they speak of.
    pub entities: Vec<Entity>,
}

/// Two things that are one.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Duplicate {
    /// Two names of one entity.
    Entities {
        /// The name that becomes an alias.
        alias: String,
        /// The name that stays.
        entity: String,
    },
    /// Two facts of one subject that say the same. The earlier takes over the later's sources.
    Facts(MemoryId, MemoryId),
}

/// What is known of a memory's use.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Dormant {
    /// Its id.
    pub id: MemoryId,
    /// Its kind.
    pub kind: Kind,
    /// It was made from other memories.
    pub is_derived: bool,
    /// For a fact that has ended, the days since.
    pub days_ended: Option<u32>,
    /// The days since it was last stored, restated, restored or recalled.
    pub days_unused: u32,
    /// How often it has been recalled.
    pub recall_count: u64,
}

/// When dreaming archives. 0 switches a rule off.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ArchiveRules {
    /// Facts that ended more than this many days ago.
    pub ended_days: u32,
    /// Derived memories that have gone unused for more than this many days.
    pub unused_days: u32,
    /// What people said or wrote, once it has gone unused for more than this many days.
    pub said_days: u32,
}

impl Default for ArchiveRules {
    fn default() -> Self {
        Self { ended_days: 90, unused_days: 180, said_days: 0 }
    }
}

impl ArchiveRules {
    pub(super) fn are_met_by(&self, memory: &Dormant) -> bool {
        let is_past = |days: u32, limit: u32| limit > 0 && days > limit;
        let unused_limit = if memory.is_derived { self.unused_days } else { self.said_days };
        memory.days_ended.is_some_and(|days| is_past(days, self.ended_days))
            || is_past(memory.days_unused, unused_limit)
    }
}
