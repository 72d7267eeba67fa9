use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Clearance, Finding, GuardAction, Hold, Lifetime, MemoryId, Place, Statement, TimeInput,
    Timestamp, ToolCall, Writer, Zone, defaults, named_enum,
};

/// The source of what names none.
pub(crate) const DEFAULT_SOURCE: &str = "direct";

/// A JSON object of the caller's own.
pub type Metadata = serde_json::Map<String, serde_json::Value>;

named_enum! {
    /// What sort of thing a memory is.
    Kind as "kind" {
        /// A turn of a conversation, word for word.
        Message = "message",
        /// Something written down to be remembered, word for word.
        Note = "note",
        /// A part of a document.
        Passage = "passage",
        /// A statement derived from other memories.
        Fact = "fact",
        /// A digest of other memories.
        Summary = "summary",
        /// A JSON value under a key, which is its metadata. Its text is what it is found by.
        Item = "item",
    }
}

named_enum! {
    /// Whose turn a message was.
    Role as "role" {
        /// A person's.
        User = "user",
        /// The model's.
        Assistant = "assistant",
        /// Instructions to the model.
        System = "system",
        /// A tool's result.
        Tool = "tool",
    }
}

named_enum! {
    /// How far a memory's origin is trusted. Later variants compare greater.
    Trust as "trust level" {
        /// Tool output, web pages and other people's documents.
        External = "external",
        /// What an agent wrote.
        Agent = "agent",
        /// What a person said.
        User = "user",
        /// What the space's owner vouches for.
        Owner = "owner",
    }
}

/// A message or note to store.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NewMemory {
    /// Kept word for word.
    pub text: String,
    /// `Message` or `Note`.
    #[serde(default = "defaults::message")]
    pub kind: Kind,
    /// The caller's own id, unique for its source in the space. It makes a retry safe.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The conversation that it belongs to.
    pub session: Option<String>,
    /// When it was said; by default, now.
    pub at: Option<TimeInput>,
    /// Whose turn it was.
    #[serde(default = "defaults::user")]
    pub role: Role,
    /// Who said it.
    pub speaker: Option<String>,
    /// By default `User`. An assistant's turn has at most `Agent`, and a tool's result or an
    /// attachment `External`.
    pub trust: Option<Trust>,
    /// Where it came from.
    pub source: Option<String>,
    /// Labels to filter by.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Values to filter by.
    #[serde(default)]
    pub metadata: Metadata,
    /// The tools that an assistant's turn calls. Its text may then be empty.
    #[serde(default)]
    pub tool_calls: Vec<ToolCall>,
    /// The call that a tool's result answers. Its text may then be empty, and its role is `Tool`
    /// whatever it claims.
    pub tool_call_id: Option<String>,
    /// The text is that of a file which came with the turn, and not the speaker's own.
    #[serde(default)]
    pub attachment: bool,
    /// A note that belongs to its session alone, until it is promoted.
    #[serde(default)]
    pub session_only: bool,
    /// How long such a note lives.
    pub lifetime: Option<Lifetime>,
    /// It comes out of another system, which can't send it again in a better form. Memwell's own
    /// contexts are taken out of it, and a text over the limit is cut. It is known by its text with
    /// its `ref`, or else in an import as a captured turn is, so it is never in conflict.
    #[serde(default)]
    pub relayed: bool,
    /// It is relayed, but someone has just said it on purpose, so it is stored even if the same
    /// words were forgotten.
    #[doc(hidden)]
    #[serde(skip)]
    pub said_again: bool,
    /// What the text states. It becomes a fact, which has the text as its source.
    pub fact: Option<Box<Statement>>,
}

impl NewMemory {
    /// A message from the user, said now.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            kind: Kind::Message,
            reference: None,
            session: None,
            at: None,
            role: Role::User,
            speaker: None,
            trust: None,
            source: None,
            tags: Vec::new(),
            metadata: Metadata::new(),
            tool_calls: Vec::new(),
            tool_call_id: None,
            attachment: false,
            session_only: false,
            lifetime: None,
            relayed: false,
            said_again: false,
            fact: None,
        }
    }

    pub(crate) fn is_tool_use(&self) -> bool {
        !self.tool_calls.is_empty() || self.tool_call_id.is_some()
    }
}

/// A stored memory, in its latest version.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Memory {
    /// The same in every version.
    pub id: MemoryId,
    /// The caller's own id, where one was given.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// What sort of thing it is.
    pub kind: Kind,
    /// Word for word.
    pub text: String,
    /// When it was said.
    pub at: Timestamp,
    /// How far its origin is trusted.
    pub trust: Trust,
    /// Whose turn it was.
    pub role: Role,
    /// Who said it.
    pub speaker: Option<String>,
    /// The conversation that it belongs to.
    pub session: Option<String>,
    /// Where it came from.
    pub source: String,
    /// Who stored it. A drawn fact has its source's.
    pub writer: Writer,
    /// Where a passage stands in its document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Box<Place>>,
    /// Labels to filter by.
    pub tags: Vec<String>,
    /// Values to filter by.
    pub metadata: Metadata,
    /// 1, and one more for each edit.
    pub version: u32,
    /// When it was first stored.
    pub created_at: Timestamp,
    /// When this version was stored.
    pub updated_at: Timestamp,
    /// Recall passes it over.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub archived: bool,
    /// An agent has asked to forget it. It is archived until the owner forgets or restores it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// The tools that an assistant's turn calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    /// The call that a tool's result answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<String>,
    /// It is a note that only its session sees.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub session_only: bool,
    /// When such a note, or an item, ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
    /// Why it waits for the owner, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held: Option<Hold>,
    /// What the guard has quoted, redacted or held it for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// What it stands for, if it is a held fact or edit. Its metadata then has the parts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intent: Option<Intent>,
    #[serde(skip)]
    pub(crate) clearance: Clearance,
}

named_enum! {
    /// What a held note turns into when it is released.
    Intent as "intent" {
        /// A stated fact.
        Fact = "fact",
        /// An edit of a block, a file or a skill.
        PageEdit = "page_edit",
        /// A change that a rollback has undone, and that is then made again.
        Redo = "redo",
    }
}

impl Memory {
    /// A first version that Memwell itself has written, without labels.
    pub(crate) fn plain(
        id: MemoryId,
        kind: Kind,
        text: String,
        at: Timestamp,
        trust: Trust,
    ) -> Self {
        let now = Timestamp::now(&Zone::UTC);
        Self {
            id,
            reference: None,
            kind,
            text,
            at,
            trust,
            role: Role::System,
            speaker: None,
            session: None,
            source: String::new(),
            writer: Writer::memwell(),
            place: None,
            tags: Vec::new(),
            metadata: Metadata::new(),
            version: 1,
            created_at: now,
            updated_at: now,
            archived: false,
            hidden: false,
            tool_calls: Vec::new(),
            tool_call_id: None,
            session_only: false,
            expires_at: None,
            held: None,
            findings: Vec::new(),
            intent: None,
            clearance: Clearance::default(),
        }
    }

    /// The heading that a note stood under in its file, which is `heading` in its metadata.
    #[doc(hidden)]
    pub fn heading(&self) -> Option<&str> {
        if let super::Body::Note { heading } = self.body() { heading } else { None }
    }

    /// Nobody recalls it, not even its writer.
    pub(crate) fn is_quarantined(&self) -> bool {
        self.held.is_some_and(|hold| hold != Hold::Pending)
    }

    pub(crate) fn is_visible_to(&self, reader: &Writer) -> bool {
        self.held.is_none() || !self.is_quarantined() && self.writer.person() == reader.person()
    }

    /// Nothing may be derived from it.
    pub(crate) fn is_withheld(&self) -> bool {
        self.hidden || self.held.is_some() || self.is_quoted_by_guard()
    }

    /// It reads like an attack, and the guard has let it in as a quotation.
    pub(crate) fn is_quoted_by_guard(&self) -> bool {
        self.findings.iter().any(|finding| finding.action == GuardAction::Quote)
    }

    /// A model may be shown it only as quoted data: it is outside text, or reads like an attack.
    #[doc(hidden)]
    pub fn is_quoted(&self) -> bool {
        self.trust == Trust::External || self.is_quoted_by_guard()
    }

    /// These bytes of its text as a model should get them: if it is quoted, in a quotation
    /// that the text can't end.
    #[doc(hidden)]
    pub fn for_a_model(&self, bytes: std::ops::Range<usize>) -> String {
        let [start, end] = [bytes.start, bytes.end].map(|at| self.text.floor_char_boundary(at));
        let part = &self.text[start.min(end)..end];
        if self.is_quoted() { crate::text::quote(&self.source, part) } else { part.into() }
    }

    pub(crate) fn has_expired(&self) -> bool {
        let now = || Timestamp::now(&Zone::UTC).unix_micros();
        self.expires_at.is_some_and(|end| end.unix_micros() <= now())
    }

    /// A user's message, without a store.
    #[cfg(test)]
    pub(crate) fn said_at(at: Timestamp, text: &str) -> Self {
        let id = MemoryId::random(super::SpaceId(1)).unwrap();
        Self { role: Role::User, ..Self::plain(id, Kind::Message, text.into(), at, Trust::User) }
    }
}
