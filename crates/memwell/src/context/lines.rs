//! What a template is given. Every text in here has been escaped.

use serde::Serialize;

use crate::policy::Purpose;
use crate::store::SpaceRow;
use crate::text::{Escaper, count_tokens};
use crate::types::Body;
use crate::{ContextForm, ContextItem, Kind, Layer, Memory, Page, Role, Trust};

const NAME_CHARS: usize = 80;

#[derive(Clone, Serialize)]
pub(super) struct TemplateInput {
    pub(super) form: ContextForm,
    pub(super) blocks: Vec<PageLine>,
    pub(super) blocks_left_out: Vec<String>,
    pub(super) skills: Vec<PageLine>,
    /// With its weekday. Only a query that memory bears on gets it.
    pub(super) today: Option<String>,
    /// In order of time.
    pub(super) memories: Vec<MemoryLine>,
    /// How many more may belong to a set that doesn't fit.
    pub(super) memories_left_out: usize,
    pub(super) notes: Vec<MemoryLine>,
    pub(super) summary: Option<String>,
    pub(super) turns: Vec<MemoryLine>,
    pub(super) nudge: bool,
}

impl TemplateInput {
    pub(super) fn empty(form: ContextForm) -> Self {
        Self {
            form,
            blocks: Vec::new(),
            blocks_left_out: Vec::new(),
            skills: Vec::new(),
            today: None,
            memories: Vec::new(),
            memories_left_out: 0,
            notes: Vec::new(),
            summary: None,
            turns: Vec::new(),
            nudge: false,
        }
    }

    /// A copy with nothing of the layers after this one.
    pub(super) fn up_to(&self, last: Layer) -> Self {
        let mut input = self.clone();
        if last < Layer::Skills {
            input.skills.clear();
        }
        if last < Layer::Recall {
            input.today = None;
            input.memories.clear();
            input.memories_left_out = 0;
        }
        if last < Layer::Session {
            input.notes.clear();
            input.summary = None;
            input.turns.clear();
        }
        input.nudge &= last == Layer::Nudge;
        input
    }
}

/// Something that a layer may show.
pub(super) trait Line: Clone {
    fn item(&self) -> &ContextItem;
}

#[derive(Clone, Serialize)]
pub(super) struct PageLine {
    pub(super) label: String,
    name: String,
    /// Empty for a skill, whose body is fetched on demand.
    pub(super) value: String,
    description: Option<String>,
    version: u32,
    chars: usize,
    limit: Option<usize>,
    read_only: bool,
    by_agent: bool,
    space: Option<String>,
    #[serde(skip)]
    item: ContextItem,
}

#[derive(Clone, Serialize)]
pub(super) struct MemoryLine {
    id: String,
    date: String,
    time: String,
    pub(super) who: String,
    text: String,
    kind: Kind,
    role: Role,
    trust: Trust,
    /// It must be shown as quoted data.
    pub(super) external: bool,
    pub(super) source: String,
    pub(super) status: Option<String>,
    calls: Vec<CallLine>,
    space: Option<String>,
    /// When it was said, and then when it arrived.
    #[serde(skip)]
    pub(super) order: (i64, i64),
    #[serde(skip)]
    pub(super) item: ContextItem,
}

#[derive(Clone, Serialize)]
struct CallLine {
    name: String,
    arguments: String,
}

impl Line for PageLine {
    fn item(&self) -> &ContextItem {
        &self.item
    }
}

impl Line for MemoryLine {
    fn item(&self) -> &ContextItem {
        &self.item
    }
}

/// Makes the lines of one space.
pub(super) struct LineRenderer<'a> {
    pub(super) escaper: &'a Escaper,
    pub(super) space: &'a SpaceRow,
    /// It is not the space that was asked, so its lines name it.
    pub(super) is_further: bool,
}

impl LineRenderer<'_> {
    pub(super) fn page(&self, layer: Layer, page: &Page) -> PageLine {
        let value =
            if layer == Layer::Blocks { self.escaper.text(&page.text) } else { String::new() };
        let description = page.settings.description.as_ref().map(|text| self.escaper.label(text));
        let tokens = count_tokens(&value) + description.as_deref().map_or(0, count_tokens);
        let name = self.escaper.label(&page.name);
        PageLine {
            label: name.clone(),
            name,
            value,
            description,
            version: page.version,
            chars: page.text.chars().count(),
            limit: page.settings.limit,
            by_agent: page.trust == Trust::Agent,
            read_only: page.settings.read_only,
            space: self.space_name(),
            item: ContextItem { name: Some(page.name.clone()), ..self.item(layer, tokens) },
        }
    }

    /// `text` is the memory's own, a part of it, or a stub.
    pub(super) fn memory(&self, layer: Layer, memory: &Memory, text: &str) -> MemoryLine {
        let external = memory.is_quoted();
        // Quoted text has no say in what stands before its quotation.
        let speaker = memory.speaker.as_deref().filter(|_| !external);
        let documents_summary = format!("summary of {}", memory.source);
        let who = match memory.body() {
            Body::Message { role } => speaker.unwrap_or(role.as_str()),
            // A document's summary has its author's sentences, whose "I" isn't the user.
            Body::Summary(Some(Purpose::Document)) if !external => &documents_summary,
            Body::Passage(_) | Body::Page { .. } if !external => &memory.source,
            Body::Note { heading: Some(heading) } if !external => heading,
            Body::Note { .. }
            | Body::Waiting(_)
            | Body::Passage(_)
            | Body::Page { .. }
            | Body::Fact
            | Body::Summary(_)
            | Body::Item => memory.kind.as_str(),
        };
        let call = |call: &crate::ToolCall| CallLine {
            name: self.name(&call.name),
            arguments: self.escaper.text(&call.arguments),
        };
        let calls = memory.tool_calls.iter().filter(|_| layer == Layer::Session && !external);
        let calls: Vec<_> = calls.map(call).collect();
        let text = self.escaper.text(text);
        let texts = calls.iter().map(|call| &call.arguments).chain([&text]);
        let tokens = texts.map(|text| count_tokens(text)).sum();
        let at = memory.at.to_string();
        let (date, time) = at.split_once('T').unwrap_or_default();
        let is_by_agent = memory.trust == Trust::Agent && (!memory.is_reply() || speaker.is_some());
        MemoryLine {
            id: memory.id.shortened(self.space.next_slot),
            date: date.into(),
            time: time.chars().take("09:30".len()).collect(),
            who: self.name(who),
            text,
            kind: memory.kind,
            role: memory.role,
            trust: memory.trust,
            external,
            source: self.name(&memory.source),
            status: is_by_agent.then(|| "by an agent".into()),
            calls,
            space: self.space_name(),
            order: (memory.at.unix_micros(), memory.created_at.unix_micros()),
            item: ContextItem {
                id: Some(memory.id),
                reference: memory.reference.clone(),
                kind: Some(memory.kind),
                ..self.item(layer, tokens)
            },
        }
    }

    pub(super) fn name(&self, name: &str) -> String {
        self.escaper.label(&name.chars().take(NAME_CHARS).collect::<String>())
    }

    fn space_name(&self) -> Option<String> {
        self.is_further.then(|| self.name(self.space.name.as_str()))
    }

    fn item(&self, layer: Layer, tokens: usize) -> ContextItem {
        let space = self.space.name.clone();
        ContextItem {
            layer,
            space,
            name: None,
            id: None,
            reference: None,
            kind: None,
            score: None,
            tokens,
        }
    }
}
