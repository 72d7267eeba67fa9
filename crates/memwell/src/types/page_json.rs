//! A page's JSON, whose keys go by its kind.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Finding, Hold, MemoryId, Page, PageAction, PageKind, PageSettings, Timestamp, Trust, Writer,
};

/// One version of a block, a file or a skill.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct PageJson {
    #[serde(flatten)]
    content: Content,
    /// From 1. A proposal has 0.
    version: u32,
    /// What made this version.
    action: PageAction,
    /// The lowest trust of those whose words are in it.
    trust: Trust,
    /// Dreaming wrote the text, and nobody has changed it.
    generated: bool,
    updated_at: Timestamp,
    writer: Writer,
    /// Why the edit waits for the owner, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    held: Option<Hold>,
    /// The id that it waits under.
    #[serde(skip_serializing_if = "Option::is_none")]
    held_as: Option<MemoryId>,
    /// Why the guard redacted or held the edit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Finding>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Content {
    Block {
        label: String,
        value: String,
        #[serde(flatten)]
        settings: PageSettings,
    },
    File {
        path: String,
        text: String,
    },
    Skill {
        name: String,
        text: String,
        description: Option<String>,
    },
}

impl From<Page> for PageJson {
    fn from(page: Page) -> Self {
        let Page { name, text, settings, version, action, trust, generated, .. } = page;
        let content = match page.kind {
            PageKind::Block => Content::Block { label: name, value: text, settings },
            PageKind::File => Content::File { path: name, text },
            PageKind::Skill => Content::Skill { name, text, description: settings.description },
        };
        let (held, held_as) = page.held.unzip();
        let Page { updated_at, writer, findings, .. } = page;
        Self {
            content,
            version,
            action,
            trust,
            generated,
            updated_at,
            writer,
            held,
            held_as,
            findings,
        }
    }
}

impl From<PageJson> for Page {
    fn from(json: PageJson) -> Self {
        let described = |description| PageSettings { description, ..PageSettings::default() };
        let (kind, name, text, settings) = match json.content {
            Content::Block { label, value, settings } => (PageKind::Block, label, value, settings),
            Content::File { path, text } => (PageKind::File, path, text, described(None)),
            Content::Skill { name, text, description } => {
                (PageKind::Skill, name, text, described(description))
            }
        };
        Self {
            kind,
            name,
            text,
            settings,
            version: json.version,
            action: json.action,
            trust: json.trust,
            generated: json.generated,
            updated_at: json.updated_at,
            writer: json.writer,
            held: json.held.zip(json.held_as),
            findings: json.findings,
            clearance: Default::default(),
        }
    }
}
