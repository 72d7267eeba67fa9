//! `add`: each message is a memory, word for word.

use std::collections::HashMap;

use memwell::{Fetched, Kind, Limits, Metadata, NewMemory, Remembered, Role, Status};
use memwell_api::{Problem, expect_short};
use memwell_formats::records::read_messages;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::parameters::{Parameters, id_of};
use super::reading::replacements;
use super::users::{User, Users, joined};
use super::{EXPIRY, IDS, OWN};
use crate::Result;

/// Arguments that steer Mem0's own extraction are passed over, as Mem0 passes over unknown ones.
pub(super) fn add(users: &Users, mut given: Parameters) -> Result<Value> {
    let mut own = ids(users, &mut given)?;
    let user = users.named(own.get("user_id").and_then(Value::as_str))?;
    let run = own.get("run_id").and_then(Value::as_str).map(String::from);
    let whose = own.clone();
    own.extend(given.expiry()?.map(|date| (EXPIRY.into(), date)));
    let metadata = joined(given.optional("metadata")?.unwrap_or_default(), own)?;
    let at = given.time("timestamp")?;
    let tags = given.optional::<Vec<String>>("categories")?;
    let infers = given.optional("infer")?.unwrap_or(true);
    let mut turns = turns(given.required("messages")?)?;
    expect_room(&json!([metadata, tags]), turns.len(), &given.limits)?;

    // A chat loop sends its history again each time, whole or in part. So a turn is known by its
    // ids, its words, and how often those have come up in the request.
    let mut session = run;
    let mut seen = HashMap::new();
    let is_a_conversation = infers && turns.len() > 1;
    for turn in &mut turns {
        let words = Sha256::digest(json!([whose, turn.role, turn.speaker, turn.text]).to_string());
        let words = hex::encode(&words[..12]);
        let count = *seen.entry(words.clone()).and_modify(|count| *count += 1).or_insert(1);
        session = session.or_else(|| is_a_conversation.then(|| format!("{OWN}-{words}")));
        turn.session = session.clone();
        turn.source = Some(OWN.into());
        turn.reference = infers.then(|| format!("{words}-{count}"));
        turn.relayed = infers;
        turn.at = turn.at.or(at);
        turn.tags = tags.clone().unwrap_or_default();
        turn.kind = if infers { Kind::Message } else { Kind::Note };
        turn.metadata.clone_from(&metadata);
    }
    let mut results = user.space.remember_all(turns.clone())?.results;
    if let Some(at) = said_again(&turns, &results) {
        results[at] = unless_it_stands(users, &user, turns.swap_remove(at), results[at].clone())?;
    }
    let results = results.iter().map(|result| shown(users, result)).collect::<Result<Vec<_>>>()?;
    let last = results.iter().rev().find(|result| result["memory"].is_string()).map(|it| &it["id"]);
    Ok(json!({"status": "SUCCEEDED", "event_id": last, "results": results}))
}

/// Each message gets a copy of the labels, so together they are held to the limits on one request.
fn expect_room(labels: &Value, messages: usize, limits: &Limits) -> Result<()> {
    let bytes = limits.check_json(labels.to_string().as_bytes())?.saturating_mul(messages);
    let limit = limits.request_bytes.max(Limits::default().request_bytes);
    if bytes > limit {
        let cause =
            format!("with the metadata on each, the messages are over the limit of {limit} bytes");
        return Err(Problem::invalid(cause).hint("add fewer at once, or give less metadata"));
    }
    Ok(())
}

/// Beside the other arguments, or in `filters`.
fn ids(users: &Users, given: &mut Parameters) -> Result<Metadata> {
    let filters: Metadata = given.optional("filters")?.unwrap_or_default();
    let mut ids = Metadata::new();
    for (name, value) in given.ids().into_iter().chain(filters) {
        if !IDS.contains(&&*name) || value == "*" {
            return Err(Problem::invalid(format!(
                "`{name:.60}` doesn't say whose the memories are"
            ))
            .hint("give plain ids, and anything else as metadata"));
        }
        let id = id_of(&name, &value)?;
        expect_short(&name, &id)?;
        let id = Value::from(users.fit_for_an_id(&name, id)?);
        if ids.insert(name.clone(), id.clone()).is_some_and(|other| other != id) {
            return Err(Problem::invalid(format!("`{name}` is given twice")).hint("give it once"));
        }
    }
    if ids.is_empty() {
        return Err(Problem::invalid("the memories are nobody's")
            .hint("give a user_id, agent_id, app_id or run_id"));
    }
    Ok(ids)
}

/// What was said. As in Mem0, instructions to the model are left out.
fn turns(messages: Value) -> Result<Vec<NewMemory>> {
    let messages = match messages {
        Value::String(text) => json!([{"role": "user", "content": text}]),
        Value::Array(list) if !list.is_empty() => list.into(),
        Value::Object(one) => json!([one]),
        _ => {
            return Err(
                Problem::invalid("`messages` holds none").hint("give a list of {role, content}")
            );
        }
    };
    let mut turns = read_messages(&messages, OWN)?;
    turns.retain(|turn| turn.role != Role::System && !turn.text.trim().is_empty());
    for turn in &mut turns {
        turn.tool_calls.clear();
        turn.tool_call_id = None;
    }
    Ok(turns)
}

/// Whether the turn was stored, or deleted, before this request.
fn is_known(result: &Remembered) -> bool {
    result.status == Status::Duplicate
        || result.status == Status::Blocked && result.findings.is_empty()
}

/// The user's last turn, if its words are known and yet the request is no mere replay: it is the
/// user's only turn, or has a new answer.
fn said_again(turns: &[NewMemory], results: &[Remembered]) -> Option<usize> {
    let is_users = |turn: &NewMemory| turn.role == Role::User;
    let last = turns.iter().rposition(is_users).or((turns.len() == 1).then_some(0))?;
    let is_meant = !turns[..last].iter().any(is_users) || !results[last..].iter().all(is_known);
    (is_meant && is_known(&results[last])).then_some(last)
}

/// Stores the turn anew if it has since been deleted, edited or contradicted, or now has other
/// labels. Each life has a ref, so a retry finds the one that stands.
fn unless_it_stands(
    users: &Users,
    user: &User,
    mut turn: NewMemory,
    mut result: Remembered,
) -> Result<Remembered> {
    let replaced = replacements(user)?;
    let first = turn.reference.clone().unwrap_or_default();
    let labels = Sha256::digest(json!([turn.at, turn.tags, turn.metadata]).to_string());
    let labels = u32::from_le_bytes(std::array::from_fn(|i| labels[i]));
    turn.said_again = true;
    for life in 1.. {
        let id = result.id.filter(|id| !replaced.contains_key(id));
        let found = id.map(|id| users.memory_if_any(&id.to_string())).transpose()?.flatten();
        let stands = found.is_some_and(|(_, Fetched { memory, earlier_versions, .. })| {
            let original = earlier_versions.first().map_or(&memory.metadata, |old| &old.metadata);
            let has_the_labels =
                life > 1 || (*original == turn.metadata && memory.tags == turn.tags);
            let is_unedited = earlier_versions.iter().all(|old| old.text == memory.text);
            has_the_labels && is_unedited && !memory.archived
        });
        if stands || !is_known(&result) || result.held.is_some() {
            break;
        }
        turn.reference = Some(format!("{first}-{labels:08x}-{life}"));
        result = user.space.remember(turn.clone())?;
    }
    Ok(result)
}

fn shown(users: &Users, result: &Remembered) -> Result<Value> {
    let is_new = matches!(result.status, Status::Stored | Status::Redacted);
    let stored = result.id.map(|id| users.memory_if_any(&id.to_string())).transpose()?.flatten();
    let text = stored.map(|(user, found)| user.shown(&found.memory)["memory"].take());
    Ok(json!({
        "id": result.id,
        "memory": text,
        "data": {"memory": text},
        "event": if is_new { "ADD" } else { "NOOP" },
        "status": result.status,
        "note": memwell::explanation(result.held, &result.findings),
    }))
}
