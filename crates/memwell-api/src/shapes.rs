//! The requests and replies that have no type of their own in the engine.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Display;

use memwell::{
    Error, ErrorKind, HeldRequest, Imported, Item, MemoryId, Metadata, NewMemory, PageEdit,
    PageKind, PageRequest, Result, Role, Space, SpaceName, Trust,
};
use memwell_formats::records::read_messages;
use memwell_formats::{Fields, message_of};
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::problem::Problem;

pub(crate) fn invalid(cause: impl Display, hint: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, cause).with_hint(hint)
}

/// Holds a label to the engine's limit, where it is about to be copied many times.
pub fn expect_short(name: &str, label: &str) -> Result<()> {
    const MOST_BYTES: usize = 1024;
    if label.len() > MOST_BYTES {
        let cause = format!("`{name:.60}` has {} bytes", label.len());
        return Err(invalid(cause, format!("give it {MOST_BYTES} at most")));
    }
    Ok(())
}

/// Reads a memory as leniently as an import does, but refuses an unknown field.
pub(crate) fn message_line<'de, D: Deserializer<'de>>(from: D) -> Result<NewMemory, D::Error> {
    let mut fields = Fields::new(Metadata::deserialize(from)?).map_err(D::Error::custom)?;
    let message = message_of(&mut fields).map_err(D::Error::custom)?;
    match fields.into_unused().next() {
        Some(key) => Err(D::Error::custom(format!(
            "there is no field `{key:.60}`; values of your own go in `metadata`"
        ))),
        None => Ok(message),
    }
}

pub(crate) fn message_lines<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Vec<NewMemory>, D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent)]
    struct Line(#[serde(deserialize_with = "message_line")] NewMemory);

    Ok(Vec::<Line>::deserialize(from)?.into_iter().map(|line| line.0).collect())
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ChatMessages {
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

impl ChatMessages {
    pub(crate) fn store_in(self, space: &Space) -> Result<Imported> {
        let mut first_fault = None;
        // What the guard blocks is no fault, and is counted.
        let counts = space.import((1..).zip(self.turns()?), |number: u32, error| {
            if error.kind() != ErrorKind::Refused {
                first_fault.get_or_insert_with(|| format!("turn {number}: {error}"));
            }
        })?;
        first_fault.map_or(Ok(counts), |cause| {
            Err(invalid(cause, "the others are stored; correct it, and send all again"))
        })
    }

    fn turns(self) -> Result<Vec<NewMemory>> {
        // Each turn is about to get a copy of these labels.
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

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AnyItem {
    pub item: Option<Item>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Located {
    pub id: MemoryId,
    pub space: SpaceName,
}

/// Names a block, a file or a skill.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PageName {
    pub(crate) kind: PageKind,
    /// A label, a path or a skill's name.
    pub(crate) name: String,
}

impl PageName {
    /// `name` is a block's label, a file's path or a skill's name.
    pub fn new(kind: PageKind, name: &str) -> Self {
        Self { kind, name: name.into() }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PageChange {
    #[serde(flatten)]
    page: PageName,
    /// A conflict unless this is its present version. 0 means that there is no such page.
    if_version: Option<u32>,
    /// At most the key's.
    trust: Option<Trust>,
}

impl PageChange {
    pub(crate) fn request(self, edit: PageEdit) -> PageRequest {
        let mut request = PageRequest::new(self.page.kind, self.page.name, edit);
        request.if_version = self.if_version;
        request.trust = self.trust;
        request
    }
}

/// The held writes to release or to drop.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct HeldChoice {
    #[serde(flatten)]
    request: HeldRequest,
    /// Needed where no ids are given: all that the filters match.
    #[serde(default)]
    all: bool,
}

impl HeldChoice {
    /// All that the request matches, even if it names no ids.
    pub fn all_of(request: HeldRequest) -> Self {
        Self { request, all: true }
    }

    /// An empty list of ids mustn't mean everything by accident.
    pub(crate) fn request(self) -> Result<HeldRequest> {
        if self.request.ids.is_empty() && !self.all {
            return Err(invalid("nothing is chosen", "give `ids`, or set `all`"));
        }
        Ok(self.request)
    }
}

/// What became of the lines.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct ImportReport {
    /// How many lines met each fate.
    #[serde(flatten)]
    pub counts: Imported,
    /// The first 1,000 lines that were skipped or blocked.
    pub problems: Vec<LineProblem>,
    /// The first keys that are unknown, and were not stored.
    pub unknown_keys: BTreeSet<String>,
}

/// A line that was skipped or blocked.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LineProblem {
    /// From 1.
    pub line: u64,
    /// Why the line wasn't stored.
    #[serde(flatten)]
    pub problem: Problem,
}
