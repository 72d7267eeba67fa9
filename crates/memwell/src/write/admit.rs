//! Admit: check a new memory against the limits, and stamp it with its id, time, trust and keys.

use foldhash::{HashMap, HashSet};
use serde_json::Value;
use sha2::{Digest as _, Sha256};

use super::{relayed, sourced_facts};
use crate::engine::Engine;
use crate::store::{Digest, NewRow, SpaceRow};
use crate::{
    Error, Kind, Lifetime, Limits, Memory, MemoryId, Metadata, NewMemory, Result, Role, Timestamp,
    Trust, Writer,
};

pub(crate) const DEFAULT_SOURCE: &str = "direct";
const MAX_LABEL_BYTES: usize = 1024;
/// The JSON parser stops at 128, and what is stored must be readable inside a reply.
const MAX_JSON_DEPTH: usize = 120;

/// How often each message without a `ref` has come up in one import. There may be millions, so it
/// keeps half of each digest, and counts only for repeats. A collision only shifts a count.
#[derive(Default)]
pub(crate) struct Occurrences {
    seen: HashSet<u64>,
    repeats: HashMap<u64, u32>,
}

impl Occurrences {
    /// From 1.
    pub(crate) fn count(&mut self, digest: &Digest) -> u32 {
        let short = u64::from_le_bytes(std::array::from_fn(|i| digest[i]));
        if self.seen.insert(short) {
            return 1;
        }
        *self.repeats.entry(short).and_modify(|count| *count += 1).or_insert(2)
    }
}

/// Holds the memory to the limits, and its trust to the channel's ceiling.
pub(crate) fn admit(engine: &Engine, mut new: NewMemory) -> Result<NewMemory> {
    relayed::mend(&mut new, &engine.options.limits);
    admit_mended(engine, new)
}

/// As `admit`, but `None` for a relayed memory of which nothing is left.
pub(crate) fn admit_if_any(engine: &Engine, mut new: NewMemory) -> Result<Option<NewMemory>> {
    relayed::mend(&mut new, &engine.options.limits);
    let is_empty = new.relayed && new.text.is_empty() && !new.is_tool_use();
    (!is_empty).then(|| admit_mended(engine, new)).transpose()
}

fn admit_mended(engine: &Engine, mut new: NewMemory) -> Result<NewMemory> {
    if new.tool_call_id.is_some() && new.kind == Kind::Message && new.tool_calls.is_empty() {
        new.role = Role::Tool;
    }
    new.trust =
        Some(if new.attachment { Trust::External } else { engine.trust(new.trust, Trust::User) });
    validate(&new, &engine.options.limits).map(|()| new)
}

fn validate(new: &NewMemory, limits: &Limits) -> Result<()> {
    if !matches!(new.kind, Kind::Message | Kind::Note) {
        return Err(Error::invalid(format!("a {} can't be written directly", new.kind)).with_hint(
            "store a message or a note, add a fact with `memwell fact add`, or import a document",
        ));
    }
    let labels = [
        ("ref", &new.reference),
        ("session", &new.session),
        ("speaker", &new.speaker),
        ("source", &new.source),
        ("tool_call_id", &new.tool_call_id),
    ];
    for (field, label) in labels {
        label.as_deref().map_or(Ok(()), |label| validate_label(field, label))?;
    }
    validate_place_in_session(new, limits)?;
    sourced_facts::validate(new, limits)?;
    if new.is_tool_use() && new.text.trim().is_empty() {
        return validate_labels(&new.tags, &new.metadata, limits);
    }
    validate_content(&new.text, &new.tags, &new.metadata, limits)
}

fn validate_place_in_session(new: &NewMemory, limits: &Limits) -> Result<()> {
    let is_message_of = |role| new.kind == Kind::Message && new.role == role;
    let is_sessions_note = new.kind == Kind::Note && new.session.is_some();
    let misfits = [
        (
            !new.tool_calls.is_empty() && !is_message_of(Role::Assistant),
            "only an assistant's message has tool calls",
            "give it the role assistant",
        ),
        (
            new.tool_call_id.is_some() && !is_message_of(Role::Tool),
            "only a tool's result has a tool_call_id",
            "store the result as a message of its own",
        ),
        (
            new.session_only && !is_sessions_note,
            "only a note with a session can belong to that session alone",
            "give it the kind note, and a session",
        ),
        (
            new.lifetime.is_some() && !new.session_only,
            "only a note that belongs to its session alone has a lifetime",
            "give it a session, and keep it to that",
        ),
    ];
    if let Some((_, cause, hint)) = misfits.into_iter().find(|(holds, ..)| *holds) {
        return Err(Error::invalid(cause).with_hint(hint));
    }
    for call in &new.tool_calls {
        validate_label("tool call's id", &call.id)?;
        validate_label("tool's name", &call.name)?;
        without_nul("tool call", &call.arguments)?;
    }
    let bytes = new.tool_calls.iter().map(|call| call.arguments.len()).sum();
    within("the text of the tool calls", bytes, limits.text_bytes, "text_bytes")
}

pub(super) fn validate_content(
    text: &str,
    tags: &[String],
    metadata: &Metadata,
    limits: &Limits,
) -> Result<()> {
    within("the text", text.len(), limits.text_bytes, "text_bytes")?;
    without_nul("text", text)?;
    if text.trim().is_empty() {
        return Err(Error::invalid("the text is empty").with_hint("give something to remember"));
    }
    validate_labels(tags, metadata, limits)
}

pub(super) fn validate_labels(tags: &[String], metadata: &Metadata, limits: &Limits) -> Result<()> {
    tags.iter().try_for_each(|tag| validate_label("tag", tag))?;
    validate_depth(metadata, limits)?;
    if tags.is_empty() && metadata.is_empty() {
        return Ok(());
    }
    let bytes = serde_json::to_vec(&(tags, metadata)).map_err(Error::invalid)?.len();
    within("the metadata with the tags", bytes, limits.metadata_bytes, "metadata_bytes")
}

pub(crate) fn validate_depth(metadata: &Metadata, limits: &Limits) -> Result<()> {
    let depth = limits.json_depth.min(MAX_JSON_DEPTH);
    if metadata.values().any(|value| nests_deeper(value, depth.saturating_sub(1))) {
        return Err(Error::invalid(format!("the metadata nests deeper than the limit of {depth}"))
            .with_hint("flatten it, or raise limits.json_depth in the config file"));
    }
    Ok(())
}

pub(crate) fn validate_label(field: &str, label: &str) -> Result<()> {
    without_nul(field, label)?;
    if label.is_empty() || label.len() > MAX_LABEL_BYTES {
        return Err(Error::invalid(format!("the {field} has {} bytes", label.len()))
            .with_hint(format!("give it 1 to {MAX_LABEL_BYTES}")));
    }
    Ok(())
}

pub(crate) fn within(what: &str, bytes: usize, limit: usize, setting: &str) -> Result<()> {
    if bytes > limit {
        return Err(Error::invalid(format!("{what} has {bytes} bytes, over the limit of {limit}"))
            .with_hint(format!("split it, or raise limits.{setting} in the config file")));
    }
    Ok(())
}

/// PostgreSQL can't store one, and both databases must take the same input.
pub(crate) fn without_nul(field: &str, text: &str) -> Result<()> {
    text.find('\0').map_or(Ok(()), |place| {
        Err(Error::invalid(format!("the {field} has a NUL character at byte {}", place + 1))
            .with_hint("remove it; only text can be stored"))
    })
}

fn nests_deeper(value: &Value, allowed: usize) -> bool {
    let deeper = |inner| nests_deeper(inner, allowed - 1);
    match value {
        Value::Array(items) => allowed == 0 || items.iter().any(deeper),
        Value::Object(fields) => allowed == 0 || fields.values().any(deeper),
        _ => false,
    }
}

/// With `occurrences`, a memory without a `ref` gets one that the same import would give it again.
pub(crate) fn stamp(
    new: NewMemory,
    space: &SpaceRow,
    writer: &Writer,
    occurrences: Option<&mut Occurrences>,
) -> Result<NewRow> {
    let now = space.now();
    let source = new.source.clone().unwrap_or_else(|| DEFAULT_SOURCE.into());
    let ceiling = match new.role {
        Role::User | Role::System => Trust::Owner,
        Role::Assistant => Trust::Agent,
        Role::Tool => Trust::External,
    };
    let trust = new.trust.unwrap_or(Trust::User).min(ceiling);
    let is_automatic = occurrences.is_some() || new.relayed && !new.said_again;
    let (ref_key, content_key) = match (&new.reference, occurrences) {
        (Some(reference), _) if new.relayed => {
            let parts = ["relayed", &source, reference, &new.text];
            (Some(digest(space, &parts.map(str::as_bytes))), None)
        }
        (None, Some(occurrences)) if new.relayed => {
            let words = relayed::words_of(space, &new);
            (Some(relayed::key_of(space, &words, occurrences.count(&words))), None)
        }
        (Some(reference), _) => {
            let labels = serde_json::to_vec(&(new.kind, trust, &new.tags, &new.metadata));
            let content = [&said(&new, space), &labels.map_err(Error::invalid)?[..]];
            let reference = [b"given", source.as_bytes(), reference.as_bytes()];
            (Some(digest(space, &reference)), Some(digest(space, &content)))
        }
        (None, Some(occurrences)) => {
            let message = digest(space, &[source.as_bytes(), &said(&new, space)]);
            let count = occurrences.count(&message);
            (Some(digest(space, &[b"derived", &message, &count.to_le_bytes()])), None)
        }
        (None, None) => (None, None),
    };
    let stored_at = Timestamp::from_parts(now.unix_micros(), 0)?;
    let end_of =
        |lifetime: Lifetime| Timestamp::from_parts(now.unix_micros() + lifetime.micros(), 0);
    let memory = Memory {
        id: MemoryId::random(space.id)?,
        at: new.at.map_or(Ok(now), |at| at.resolve(&space.zone))?,
        reference: new.reference,
        kind: new.kind,
        text: new.text,
        trust,
        role: new.role,
        speaker: new.speaker,
        session: new.session,
        source,
        writer: writer.clone(),
        place: None,
        tags: new.tags,
        metadata: new.metadata,
        version: 1,
        created_at: stored_at,
        updated_at: stored_at,
        archived: false,
        hidden: false,
        tool_calls: new.tool_calls,
        tool_call_id: new.tool_call_id,
        session_only: new.session_only,
        expires_at: new.lifetime.map(end_of).transpose()?,
        held: None,
        findings: Vec::new(),
        intent: None,
        clearance: Default::default(),
    };
    Ok(NewRow {
        memory,
        ref_key,
        content_key,
        document_key: None,
        is_relayed: new.relayed,
        is_automatic,
        is_forgotten: false,
        fact: new.fact,
    })
}

/// Who said what, where and when. The time counts as it was supplied, so that a retry without one
/// is still the same message.
fn said(new: &NewMemory, space: &SpaceRow) -> Digest {
    let at = new.at.map(|at| at.to_string());
    let [session, at, speaker] =
        [&new.session, &at, &new.speaker].map(|s| s.as_deref().unwrap_or(""));
    let calls = new.tool_calls.iter().flat_map(|call| [&call.id, &call.name, &call.arguments]);
    let tool_use = calls.chain(&new.tool_call_id).map(String::as_str);
    let parts = [session, at, new.role.as_str(), speaker, &new.text].into_iter().chain(tool_use);
    digest(space, &parts.map(str::as_bytes).collect::<Vec<_>>())
}

/// Stored keys and tombstones depend on this.
pub(crate) fn digest(space: &SpaceRow, parts: &[&[u8]]) -> Digest {
    let mut hasher = Sha256::new_with_prefix(space.salt);
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let whole = hasher.finalize();
    std::array::from_fn(|i| whole[i])
}
