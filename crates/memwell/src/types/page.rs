//! Pages: the named, versioned texts behind blocks, files and skills.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::page_json::PageJson;
use super::{Clearance, Finding, Hold, MemoryId, PageName, Timestamp, Trust, Writer, named_enum};

named_enum! {
    /// What a page serves as.
    PageKind as "kind of page" {
        /// Text that stands in every context. Its name is its label.
        Block = "block",
        /// An agent's notes. Its name is a path under `/memories`.
        File = "file",
        /// A `SKILL.md`.
        Skill = "skill",
    }
}

named_enum! {
    /// What made a version.
    PageAction as "action on a page" {
        /// The whole text was given.
        Set = "set",
        /// Text was added at the end.
        Appended = "appended",
        /// A part was replaced.
        Replaced = "replaced",
        /// Lines were put in.
        Inserted = "inserted",
        /// Only the settings changed.
        Configured = "configured",
        /// The file got another path.
        Renamed = "renamed",
        /// The page was deleted. Its history stays.
        Deleted = "deleted",
        /// An earlier version's text came back.
        Reverted = "reverted",
        /// It waits for the owner to accept it.
        Proposed = "proposed",
        /// The owner accepted a proposal.
        Accepted = "accepted",
        /// Generated lines went, because a memory behind them was erased.
        Scrubbed = "scrubbed",
        /// A rollback or a scan took out what a writer had put in.
        RolledBack = "rolled_back",
    }
}

/// One version of a page. In JSON, a block has a `label` and a `value`, a file a `path` and a
/// `text`, and a skill a `name` and a `text`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "PageJson", into = "PageJson")]
#[non_exhaustive]
pub struct Page {
    /// What it serves as.
    pub kind: PageKind,
    /// Its label, path or name.
    pub name: String,
    /// Word for word.
    pub text: String,
    /// From 1. A proposal has 0.
    pub version: u32,
    /// A block's settings, or a skill's description.
    pub settings: PageSettings,
    /// What made this version.
    pub action: PageAction,
    /// The lowest trust of those whose words are in it.
    pub trust: Trust,
    /// Dreaming wrote the text, and nobody has changed it.
    pub generated: bool,
    /// When this version was stored.
    pub updated_at: Timestamp,
    /// Who made this version.
    pub writer: Writer,
    /// The edit waits for the owner, under this id. A pending one is in `text`, which only its
    /// writer sees. With a quarantined one, the page is as it was.
    pub held: Option<(Hold, MemoryId)>,
    /// In the reply to an edit, why the guard redacted or held it.
    pub findings: Vec<Finding>,
    pub(crate) clearance: Clearance,
}

/// What a page has beside its text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct PageSettings {
    /// What it is for, as the model is told.
    pub description: Option<String>,
    /// The most characters that a block may have.
    pub limit: Option<usize>,
    /// Only the owner may change the block.
    pub read_only: bool,
    /// The agents whose context has the block; all, if there are none.
    pub agents: Vec<String>,
}

impl Page {
    /// A new block's limit, in characters.
    pub const DEFAULT_LIMIT: usize = 8000;

    pub(crate) fn named(&self) -> PageName {
        PageName { kind: self.kind, name: self.name.clone() }
    }

    pub(crate) fn is_deleted(&self) -> bool {
        self.action == PageAction::Deleted
    }

    /// Whether it is attached to this agent, or to all.
    #[doc(hidden)]
    pub fn is_for(&self, agent: Option<&str>) -> bool {
        let agents = &self.settings.agents;
        agents.is_empty() || agents.iter().any(|attached| Some(attached.as_str()) == agent)
    }
}

/// A change to a page's text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum PageEdit {
    /// The whole text. It creates the page if there is none.
    Set(String),
    /// Adds lines at the end. It creates the page if there is none.
    Append(String),
    /// Replaces text that stands in the page exactly once.
    Replace {
        /// What is there.
        old: String,
        /// What takes its place.
        new: String,
    },
    /// Puts lines in.
    Insert {
        /// The line that they follow; 0 for the top.
        after_line: usize,
        /// The lines.
        text: String,
    },
    /// Leaves the text as it is, to change only a block's settings.
    Keep,
    /// Deletes the page, and keeps its history.
    Delete,
    /// Brings back the text of this version, as a new one.
    Revert(u32),
    /// Takes the page's proposal. A conflict if the page has changed since that was made, unless
    /// `if_version` names its present version.
    Accept,
}

/// A request for [`crate::Space::write_page`]. A setting that is `None` stays as it is.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PageRequest {
    /// What the page serves as.
    pub kind: PageKind,
    /// Its label, path or name.
    pub name: String,
    /// What to do to its text.
    pub edit: PageEdit,
    /// A conflict unless this is its present version. 0 means that there is no such page.
    pub if_version: Option<u32>,
    /// Who writes. By default `Owner`, and for a file `User`.
    pub trust: Option<Trust>,
    /// A block's description; an empty one removes it.
    pub description: Option<String>,
    /// The most characters that a block may have.
    pub limit: Option<usize>,
    /// Whether only the owner may change a block.
    pub read_only: Option<bool>,
    /// The agents that a block is attached to; none for all.
    pub agents: Option<Vec<String>>,
    /// The text comes out of a file or another system, so it is refused if it would bring back
    /// words that were forgotten.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub relayed: bool,
}

impl PageRequest {
    /// An edit of whichever version is there.
    pub fn new(kind: PageKind, name: impl Into<String>, edit: PageEdit) -> Self {
        Self {
            kind,
            name: name.into(),
            edit,
            if_version: None,
            trust: None,
            description: None,
            limit: None,
            read_only: None,
            agents: None,
            relayed: false,
        }
    }

    /// Sets the skill that a `SKILL.md` names.
    pub fn skill(text: &str) -> crate::Result<Self> {
        let text = text.replace("\r\n", "\n");
        let name = super::SkillFile::parse(&text)?.name;
        Ok(Self::new(PageKind::Skill, name, PageEdit::Set(text)))
    }
}

/// Several pages, or several versions of one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Pages {
    /// Pages by name, or versions from the oldest.
    pub pages: Vec<Page>,
    /// The next page's cursor, if there is one.
    pub next: Option<String>,
}

/// A command of Anthropic's memory tool, which reads from the tool's own JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "command", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the tool's definition names the fields")]
pub enum FileCommand {
    /// Lists a folder, or shows a file's lines from the first to the last; -1 is its end.
    View { path: String, view_range: Option<[i64; 2]> },
    /// Makes a file. One that exists is refused, unless the request names its version.
    Create { path: String, file_text: String },
    /// Replaces text that stands in the file exactly once.
    StrReplace { path: String, old_str: String, new_str: Option<String> },
    /// Puts text after a line.
    Insert { path: String, insert_line: usize, insert_text: String },
    /// Deletes a file or a folder. The history stays.
    Delete { path: String },
    /// Moves a file or a folder, with its history.
    Rename { old_path: String, new_path: String },
}

/// A request for [`crate::Space::run_file_command`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FileRequest {
    /// What to do.
    pub command: FileCommand,
    /// A conflict unless this is the file's present version.
    pub if_version: Option<u32>,
    /// Who writes. By default `User`.
    pub trust: Option<Trust>,
}

impl FileRequest {
    /// The command, on whichever version is there.
    pub fn new(command: FileCommand) -> Self {
        Self { command, if_version: None, trust: None }
    }
}

/// The reply to [`crate::Space::run_file_command`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FileReply {
    /// For the model, in the form that the memory tool's replies have.
    pub text: String,
    /// The file's version afterwards. A folder has none.
    pub version: Option<u32>,
    /// Why the edit waits for the owner, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held: Option<Hold>,
    /// Why the guard redacted or held the edit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
}

impl FileReply {
    pub(crate) fn plain(text: String, version: Option<u32>) -> Self {
        Self { text, version, held: None, findings: Vec::new() }
    }
}
