use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::{AddAssign, Range};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Asserted, Fact, Finding, GuardAction, Hold, Kind, Memory, MemoryId, Metadata, Operation,
    PageKind, PageName, SpaceName, Timestamp, Zone, named_enum,
};

named_enum! {
    /// What became of a write.
    Status as "status" {
        /// It is stored.
        Stored = "stored",
        /// It was there already.
        Duplicate = "duplicate",
        /// It is stored, with parts taken out.
        Redacted = "redacted",
        /// It is stored, but held back from every read until the owner releases it.
        Quarantined = "quarantined",
        /// It was refused: by the guard, or because a memory with its `ref` has been forgotten.
        Blocked = "blocked",
    }
}

/// The reply to [`crate::Space::remember`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Remembered {
    /// The memory's id, unless it was blocked.
    pub id: Option<MemoryId>,
    /// What became of it.
    pub status: Status,
    /// What the policy drew from it, if the call waited for that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<Asserted>,
    /// Why the guard redacted, held or blocked it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// Why it waits for the owner, if it does. A retry is told so too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held: Option<Hold>,
}

impl Remembered {
    pub(crate) fn plain(id: Option<MemoryId>, status: Status) -> Self {
        Self { id, status, facts: Vec::new(), findings: Vec::new(), held: None }
    }

    /// For a memory that has been through the guard.
    pub(crate) fn of(memory: &Memory) -> Self {
        let status = match memory.findings.iter().map(|finding| finding.action).max() {
            Some(GuardAction::Block) => Status::Blocked,
            Some(GuardAction::Quarantine) => Status::Quarantined,
            Some(GuardAction::Redact) => Status::Redacted,
            _ => Status::Stored,
        };
        let id = Some(memory.id).filter(|_| status != Status::Blocked);
        let findings = memory.findings.clone();
        Self { findings, held: id.and(memory.held), ..Self::plain(id, status) }
    }
}

/// The reply to [`crate::Space::remember_all`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RememberedAll {
    /// For each memory, in their order.
    pub results: Vec<Remembered>,
}

/// The reply to [`crate::Space::import`]: what became of how many records.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Imported {
    /// Newly stored, word for word.
    pub stored: u64,
    /// There already.
    pub duplicate: u64,
    /// Stored with parts taken out.
    pub redacted: u64,
    /// Stored, but held back from recall.
    pub quarantined: u64,
    /// Refused: by the guard, or because they were forgotten earlier.
    pub blocked: u64,
    /// Malformed, past a limit, or in conflict with what is stored.
    pub skipped: u64,
    /// Those among the stored and the redacted that only their writer sees, in a shared space.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub pending: u64,
    /// Those among the blocked that were forgotten earlier.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub forgotten: u64,
    /// Passages that their document no longer has. No read shows them.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub removed: u64,
    /// The facts that were opened, if the call waited for that.
    #[serde(skip)]
    pub facts: u64,
    /// The facts that were ended or replaced by that.
    #[serde(skip)]
    pub facts_ended: u64,
}

impl Imported {
    pub(crate) fn count(&mut self, outcome: &Remembered) {
        *match outcome.status {
            Status::Stored => &mut self.stored,
            Status::Duplicate => &mut self.duplicate,
            Status::Redacted => &mut self.redacted,
            Status::Quarantined => &mut self.quarantined,
            Status::Blocked => &mut self.blocked,
        } += 1;
        self.add_facts(outcome.facts.iter());
        self.pending +=
            u64::from(outcome.held == Some(Hold::Pending) && outcome.status != Status::Duplicate);
        self.forgotten +=
            u64::from(outcome.status == Status::Blocked && outcome.findings.is_empty());
    }

    pub(crate) fn add_facts<'a>(&mut self, outcomes: impl Iterator<Item = &'a Asserted>) {
        for outcome in outcomes {
            self.facts += u64::from(outcome.opens_a_fact());
            self.facts_ended += u64::from(outcome.ends_a_fact());
        }
    }
}

impl AddAssign for Imported {
    fn add_assign(&mut self, other: Self) {
        self.stored += other.stored;
        self.duplicate += other.duplicate;
        self.redacted += other.redacted;
        self.quarantined += other.quarantined;
        self.blocked += other.blocked;
        self.skipped += other.skipped;
        self.pending += other.pending;
        self.forgotten += other.forgotten;
        self.removed += other.removed;
        self.facts_ended += other.facts_ended;
        self.facts += other.facts;
    }
}

/// The reply to [`crate::Space::recall`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Recalled {
    /// Best first.
    pub hits: Vec<Hit>,
}

/// A recalled memory.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Hit {
    /// The memory.
    #[serde(flatten)]
    pub memory: Memory,
    /// From 0 to 1, and comparable between queries. It never rises down the list.
    pub score: f32,
    /// For a fact, its parts and times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fact: Option<Fact>,
    /// It states something that has since ended or been corrected.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub superseded: bool,
    /// The fact that holds instead, if one does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<MemoryId>,
    /// The bytes of the text that best answer the query: all of a short one.
    pub passage: Range<usize>,
    /// The bytes within `passage` that match the query's terms, in order and apart.
    pub matches: Vec<Range<usize>>,
    /// How it was ranked, largest share first, where the request asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explain: Vec<Share>,
    #[serde(skip)]
    pub(crate) slot: super::Slot,
}

/// One signal's part in a hit's rank. The names and their number may change between releases.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Share {
    /// The signal's name.
    pub signal: Cow<'static, str>,
    /// What it measured.
    pub value: f32,
    /// The value times the signal's weight.
    pub share: f32,
}

/// The reply to [`crate::Space::get`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fetched {
    /// The memory as it is now.
    #[serde(flatten)]
    pub memory: Memory,
    /// For a fact, its parts and times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fact: Option<Fact>,
    /// What edits have replaced, oldest first.
    pub earlier_versions: Vec<Version>,
    /// How often it has been recalled.
    #[serde(flatten)]
    pub used: Use,
}

/// How often a memory, or all of a space's, has been among a recall's hits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Use {
    /// How many times.
    pub recall_count: u64,
    /// The latest time.
    pub last_recalled_at: Option<Timestamp>,
}

/// A memory as it was before an edit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Version {
    /// Its number, from 1.
    pub version: u32,
    /// Its text.
    pub text: String,
    /// Its tags.
    pub tags: Vec<String>,
    /// Its metadata.
    pub metadata: Metadata,
    /// When it was stored.
    pub updated_at: Timestamp,
}

/// The reply to [`crate::Space::list`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Listed {
    /// Latest first, by when they were said.
    pub memories: Vec<Memory>,
    /// The cursor for the next page, if there is one.
    pub next: Option<String>,
    /// How many there are on all pages.
    pub total: u64,
}

/// The reply to [`crate::Space::forget`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Forgotten {
    /// How many of the named memories were erased.
    pub erased: u64,
    /// How many facts and summaries went with them.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub derived: u64,
    /// How many other memories lose the words that state the named facts. One that says nothing
    /// else is erased.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub statements: u64,
    /// How many of the named memories are hidden instead, for the owner to decide on.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub hidden: u64,
    /// How many checkpoints were erased.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub checkpoints: u64,
    /// The pages that were erased, or lost generated lines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<PageName>,
    /// In a dry run, the first few of the named memories and of the derived ones. Then come
    /// those that state the named facts, each with only the words that it loses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Memory>,
    /// The pages in which somebody has written down some of the same words. Those stay.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub still_in: Vec<PageName>,
    /// The memories of the same sessions that repeat some of the words. Those stay.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repeated_in: Vec<MemoryId>,
    /// Where copies may be left, each in a phrase.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub out_of_reach: Vec<String>,
    /// No read shows it any more, but its bytes are still in SQLite's files, because another process
    /// is reading them. Once that has finished, a worker or the next process wipes them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub wipe_due: bool,
}

impl AddAssign for Forgotten {
    fn add_assign(&mut self, mut other: Self) {
        self.erased += other.erased;
        self.derived += other.derived;
        self.statements += other.statements;
        self.hidden += other.hidden;
        self.checkpoints += other.checkpoints;
        self.wipe_due |= other.wipe_due;
        self.pages.append(&mut other.pages);
        self.examples.append(&mut other.examples);
        self.still_in.append(&mut other.still_in);
        self.repeated_in.append(&mut other.repeated_in);
        other.out_of_reach.retain(|place| !self.out_of_reach.contains(place));
        self.out_of_reach.append(&mut other.out_of_reach);
    }
}

/// The reply to [`crate::Space::archive`] and [`crate::Space::unarchive`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Moved {
    /// How many memories weren't there already.
    pub moved: u64,
}

/// The reply to [`crate::Space::work`] and [`crate::Space::reindex`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Worked {
    /// How many memories got their vectors.
    pub embedded: u64,
    /// How many of those took them from the cache.
    pub cached: u64,
    /// How many memories the policy read.
    pub extracted: u64,
    /// How many facts that opened.
    pub facts: u64,
    /// How many earlier facts it ended or replaced.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub facts_ended: u64,
}

impl AddAssign for Worked {
    fn add_assign(&mut self, other: Self) {
        self.embedded += other.embedded;
        self.cached += other.cached;
        self.extracted += other.extracted;
        self.facts_ended += other.facts_ended;
        self.facts += other.facts;
    }
}

/// The reply to [`crate::Memwell::list_spaces`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Spaces {
    /// By name.
    pub spaces: Vec<SpaceSummary>,
    /// The next page's cursor, if there is one.
    pub next: Option<String>,
}

/// A space, as [`crate::Memwell::spaces`] lists it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SpaceSummary {
    /// Its name.
    pub name: SpaceName,
    /// How many memories it holds.
    pub memories: u64,
    /// Its time zone.
    pub zone: Zone,
    /// Its model's name or folder.
    pub model: String,
    /// What is written below `Owner` waits for approval.
    pub shared: bool,
}

/// The reply to [`crate::Space::stats`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Stats {
    /// How many memories there are of each kind.
    pub memories: BTreeMap<Kind, u64>,
    /// How many sessions they belong to.
    pub sessions: u64,
    /// How many checkpoints there are.
    pub checkpoints: u64,
    /// How many of them have vectors.
    pub embedded: u64,
    /// The number of the latest change.
    pub changes: u64,
    /// The model's name or folder.
    pub model: String,
    /// The space's time zone.
    pub zone: Zone,
    /// The work that is still to do.
    pub jobs: JobStats,
    /// How many of the facts hold now.
    pub current_facts: u64,
    /// How many memories are archived.
    pub archived: u64,
    /// How many of those an agent has asked to forget.
    pub hidden: u64,
    /// How many writes wait for the owner, by why. The other counts have only the caller's pending
    /// ones.
    pub held: BTreeMap<Hold, u64>,
    /// How many blocks, files and skills there are.
    pub pages: BTreeMap<PageKind, u64>,
    /// How many proposed pages wait for the owner.
    pub proposals: u64,
    /// What statements have done. A low share of `NOOP` is a sign of bloat.
    pub operations: BTreeMap<Operation, Portion>,
    /// How many claims had no evidence, didn't fit the ontology or were passed over.
    pub dropped_claims: u64,
    /// How often memories have been recalled.
    #[serde(flatten)]
    pub used: Use,
    /// What the LLM has used in all.
    pub llm: Usage,
    /// What it has used since midnight in the space's zone.
    pub llm_today: Usage,
    /// When the latest dream ran.
    pub last_dream_at: Option<Timestamp>,
}

/// A count among others.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Portion {
    /// How many.
    pub count: u64,
    /// Their share of all, from 0 to 1.
    pub share: f64,
}

/// The jobs of a space.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct JobStats {
    /// All that are not finished.
    pub pending: u64,
    /// Those among them whose latest attempt failed.
    pub failed: u64,
    /// Why the latest of those failed.
    pub last_error: Option<String>,
    /// How many wait for each policy. The others are to embed.
    pub by_policy: BTreeMap<String, u64>,
}

/// The reply to [`crate::Memwell::health`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Health {
    /// The jobs of all spaces that are not finished.
    pub pending_jobs: u64,
    /// Those among them whose latest attempt failed.
    pub failed_jobs: u64,
    /// The bytes of the indexes that this process holds.
    pub index_bytes: u64,
}

/// What an export, a backup or a restore has copied.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Copied {
    /// How many spaces.
    pub spaces: u64,
    /// How many memories they hold, facts and held ones included.
    pub memories: u64,
    /// How many keys.
    pub keys: u64,
    /// How many rows were damaged, and copied as far as they are legible. `check` names them.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub damaged: u64,
}

/// The reply to [`crate::Memwell::check`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Checked {
    /// Whether there are no problems.
    pub ok: bool,
    /// Each problem, in a sentence.
    pub problems: Vec<String>,
}

/// What calls to an LLM have used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Usage {
    /// How many calls were answered.
    pub calls: u64,
    /// The tokens that were sent.
    pub input_tokens: u64,
    /// The tokens that came back.
    pub output_tokens: u64,
    /// Their cost, in the currency of the configured prices; 0 without any.
    pub cost: f64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cost += other.cost;
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
