//! Admit: check a new memory against the limits, and stamp it with its id, time, trust and keys.

use foldhash::{HashMap, HashSet};

use super::relayed;
use crate::engine::Engine;
use crate::ledger::sourced_facts;
use crate::store::{Digest, NewRow, SpaceRow};
use crate::types::{
    DEFAULT_SOURCE, check_size, validate_content, validate_label, validate_labels, without_nul,
};
use crate::{
    Error, ErrorDetail, Lifetime, Limits, Memory, MemoryId, NewMemory, Result, Role, Timestamp,
    Trust, Writer,
};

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
    relayed::sanitise(&mut new, &engine.options.limits);
    admit_sanitised(engine, new)
}

/// As `admit`, but `None` for a relayed memory of which nothing is left.
pub(crate) fn admit_if_any(engine: &Engine, mut new: NewMemory) -> Result<Option<NewMemory>> {
    relayed::sanitise(&mut new, &engine.options.limits);
    let is_empty = new.relayed && new.text.is_empty() && !new.is_tool_use();
    (!is_empty).then(|| admit_sanitised(engine, new)).transpose()
}

fn admit_sanitised(engine: &Engine, mut new: NewMemory) -> Result<NewMemory> {
    if new.tool_call_id.is_some() && new.kind.is_message() && new.tool_calls.is_empty() {
        new.role = Role::Tool;
    }
    new.trust =
        Some(if new.attachment { Trust::External } else { engine.trust(new.trust, Trust::User) });
    validate(&new, &engine.options.limits).map(|()| new)
}

fn validate(new: &NewMemory, limits: &Limits) -> Result<()> {
    if !new.kind.is_said() {
        return Err(Error::invalid(format!("a {} can't be written directly", new.kind))
            .with_hint("store a message or a note, add a fact, or import a document")
            .with_detail(ErrorDetail::NotAMemory));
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
    let is_message_of = |role| new.kind.is_message() && new.role == role;
    let is_sessions_note = new.kind.is_note() && new.session.is_some();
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
    check_size("the text of the tool calls", bytes, limits.text_bytes, "text_bytes")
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
            (Some(space.digest(&parts.map(str::as_bytes))), None)
        }
        (None, Some(occurrences)) if new.relayed => {
            let words = relayed::words_of(space, &new);
            (Some(relayed::key_of(space, &words, occurrences.count(&words))), None)
        }
        (Some(reference), _) => {
            let labels = serde_json::to_vec(&(new.kind, trust, &new.tags, &new.metadata));
            let content = [&said(&new, space), &labels.map_err(Error::invalid)?[..]];
            let reference = [b"given", source.as_bytes(), reference.as_bytes()];
            (Some(space.digest(&reference)), Some(space.digest(&content)))
        }
        (None, Some(occurrences)) => {
            let message = space.digest(&[source.as_bytes(), &said(&new, space)]);
            let count = occurrences.count(&message);
            (Some(space.digest(&[b"derived", &message, &count.to_le_bytes()])), None)
        }
        (None, None) => (None, None),
    };
    let stored_at = Timestamp::from_parts(now.unix_micros(), 0)?;
    let end_of =
        |lifetime: Lifetime| Timestamp::from_parts(now.unix_micros() + lifetime.micros(), 0);
    let id = MemoryId::random(space.id)?;
    let at = new.at.map_or(Ok(now), |at| at.resolve(&space.zone))?;
    let memory = Memory {
        reference: new.reference,
        role: new.role,
        speaker: new.speaker,
        session: new.session,
        source,
        writer: writer.clone(),
        tags: new.tags,
        metadata: new.metadata,
        created_at: stored_at,
        updated_at: stored_at,
        tool_calls: new.tool_calls,
        tool_call_id: new.tool_call_id,
        session_only: new.session_only,
        expires_at: new.lifetime.map(end_of).transpose()?,
        ..Memory::plain(id, new.kind, new.text, at, trust)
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
    space.digest(&parts.map(str::as_bytes).collect::<Vec<_>>())
}
