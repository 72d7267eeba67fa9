//! JSON for the operations whose arguments or result have no type of their own in the engine.

use std::borrow::Cow;
use std::collections::HashSet;

use memwell::{
    Arguments, Capture, CheckpointScope, FeedRequest, HeldRequest, Imported, Item, MemoryId,
    Metadata, Model, NewMemory, PageEdit, PageKind, PageRequest, Role, SpaceName, SpaceSummary,
    Trust, Zone,
};
use memwell_formats::records::read_messages;
use memwell_formats::{Fields, message_of};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Problem, Result};

/// A message line, read as an import reads it.
pub(super) struct Line(pub(super) NewMemory);

impl<'de> Deserialize<'de> for Line {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut fields =
            Fields::new(serde_json::Map::deserialize(from)?).map_err(D::Error::custom)?;
        let message = message_of(&mut fields).map_err(D::Error::custom)?;
        match fields.into_unused().next() {
            Some(key) => Err(D::Error::custom(format!(
                "there is no field `{key:.60}`; values of your own go in `metadata`"
            ))),
            None => Ok(Self(message)),
        }
    }
}

impl JsonSchema for Line {
    fn schema_name() -> Cow<'static, str> {
        NewMemory::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        NewMemory::schema_id()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        NewMemory::json_schema(generator)
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Nothing {}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Lines {
    /// Up to 1,000.
    pub(super) memories: Vec<Line>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Turns {
    pub(super) turns: Capture,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Messages {
    session: String,
    /// The whole conversation so far, or with a `ref`, its next turns.
    messages: Vec<Metadata>,
    /// The caller's own id for these messages together.
    #[serde(rename = "ref")]
    reference: Option<String>,
    source: Option<String>,
    /// Who the user is.
    speaker: Option<String>,
    /// Tools whose calls and results are left out, such as those that read Memwell.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    except_tools: HashSet<String>,
    /// The ids of earlier calls whose results are left out.
    #[serde(default)]
    except_calls: Vec<String>,
}

impl Messages {
    pub(super) fn turns(self) -> Result<Vec<NewMemory>> {
        // Before each turn gets a copy of them.
        for (name, label) in
            [("ref", &self.reference), ("source", &self.source), ("speaker", &self.speaker)]
        {
            expect_short(name, label.as_deref().unwrap_or_default())?;
        }
        expect_short("session", &self.session)?;
        let mut turns = read_messages(&self.messages.into(), &self.session)?;
        let mut left_out = HashSet::<_>::from_iter(self.except_calls);
        for (number, turn) in (1..).zip(&mut turns) {
            let calls =
                turn.tool_calls.extract_if(.., |call| self.except_tools.contains(&call.name));
            left_out.extend(calls.map(|call| call.id));
            turn.reference = self.reference.as_ref().map(|all| format!("{all}/{number}"));
            turn.source = turn.source.take().or(self.source.clone());
            turn.speaker =
                turn.speaker.take().or(self.speaker.clone().filter(|_| turn.role == Role::User));
        }
        turns.retain(|turn| turn.tool_call_id.as_ref().is_none_or(|id| !left_out.contains(id)));
        Ok(turns)
    }
}

/// Holds a label to the engine's limit, where it is about to be copied many times.
pub(crate) fn expect_short(name: &str, label: &str) -> Result<()> {
    const MOST_BYTES: usize = 1024;
    if label.len() > MOST_BYTES {
        return Err(Problem::invalid(format!("`{name:.60}` has {} bytes", label.len()))
            .hint(format!("give it {MOST_BYTES} at most")));
    }
    Ok(())
}

#[derive(Serialize, JsonSchema)]
pub(super) struct AnyItem {
    pub(super) item: Option<Item>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Copying {
    pub(super) from: String,
    pub(super) to: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct OfCheckpoints {
    pub(super) scope: CheckpointScope,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Id {
    pub(super) id: MemoryId,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Ids {
    pub(super) ids: Vec<MemoryId>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct AnyId {
    /// A whole id, or a short one from a context.
    pub(super) id: String,
    /// Where to look for a short one.
    #[serde(default)]
    pub(super) spaces: Vec<SpaceName>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Located {
    pub(crate) id: MemoryId,
    pub(crate) space: SpaceName,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct KeyId {
    pub(super) id: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Spaces {
    pub(crate) spaces: Vec<SpaceSummary>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Settings {
    /// The zone of times that come without an offset.
    pub(super) zone: Option<Zone>,
    /// Whether what is written below `owner` waits for approval.
    pub(super) shared: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Reindex {
    /// `english`, `multilingual`, `none` or `api:NAME`; by default, the space's own.
    model: Option<String>,
}

impl Reindex {
    /// Any other name would be looked up among the server's folders.
    pub(super) fn model(&self) -> Result<Option<Model>> {
        let Some(name) = &self.model else { return Ok(None) };
        let presets = [Model::English, Model::Multilingual].map(|model| model.to_string());
        let is_known =
            ["english", "multilingual", "none", &presets[0], &presets[1]].contains(&&**name);
        if !is_known && name.strip_prefix("api:").is_none_or(str::is_empty) {
            return Err(Problem::invalid(
                "`model` is none of english, multilingual, none and api:NAME",
            )
            .hint("for a model's folder, run `memwell reindex` on the server's machine"));
        }
        Ok(Some(name.parse()?))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Merge {
    pub(super) alias: String,
    pub(super) entity: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Alias {
    pub(super) alias: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Typing {
    pub(super) entity: String,
    pub(super) r#type: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct OfKind {
    pub(super) kind: PageKind,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Named {
    pub(super) kind: PageKind,
    /// A label, a path or a skill's name.
    pub(super) name: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Change {
    #[serde(flatten)]
    page: Named,
    /// A conflict unless this is its present version. 0 means that there is no such page.
    if_version: Option<u32>,
    /// At most the key's.
    trust: Option<Trust>,
}

impl Change {
    pub(super) fn request(self, edit: PageEdit) -> PageRequest {
        let mut request = PageRequest::new(self.page.kind, self.page.name, edit);
        request.if_version = self.if_version;
        request.trust = self.trust;
        request
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct WholeText {
    #[serde(flatten)]
    pub(super) change: Change,
    pub(super) text: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SkillCall {
    pub(super) skill: String,
    #[serde(default)]
    pub(super) arguments: Arguments,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Latest {
    /// The most to return; by default, 20.
    pub(super) limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Chosen {
    #[serde(flatten)]
    request: HeldRequest,
    /// Needed where no ids are given: all that the filters match.
    #[serde(default)]
    all: bool,
}

impl Chosen {
    /// An empty list mustn't mean everything.
    pub(super) fn request(self) -> Result<HeldRequest> {
        if self.request.ids.is_empty() && !self.all {
            return Err(Problem::invalid("nothing is chosen").hint("give `ids`, or set `all`"));
        }
        Ok(self.request)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Following {
    #[serde(flatten)]
    pub(super) request: FeedRequest,
    /// While there is no change, wait up to so many seconds for one, 25 at most.
    #[expect(dead_code, reason = "the server waits, between runs of the route")]
    timeout: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Importing {
    /// The source of the lines that name none.
    pub(crate) source: Option<String>,
    /// Only count what would be stored.
    #[serde(default)]
    pub(crate) dry_run: bool,
}

/// What became of the lines.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ImportReport {
    #[serde(flatten)]
    pub(crate) counts: Imported,
    /// The first 1,000 lines that were skipped or blocked.
    pub(crate) problems: Vec<LineProblem>,
    /// The first keys that are unknown, and were not stored.
    pub(crate) unknown_keys: std::collections::BTreeSet<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct LineProblem {
    /// From 1.
    pub(crate) line: u64,
    #[serde(flatten)]
    pub(crate) problem: Problem,
}
