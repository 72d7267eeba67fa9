//! `add`: each message is a memory, word for word.

use memwell::{Kind, Metadata, NewMemory, Remembered, Role, Status};
use memwell_formats::records::read_messages;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::given::{Given, id_of};
use super::reading::replacements;
use super::users::{User, Users, joined};
use super::{EXPIRY, IDS, OWN};
use crate::api::{Problem, Result};

/// Arguments that steer Mem0's own extraction are passed over, as Mem0 passes over unknown ones.
pub(super) fn add(users: &Users, mut given: Given) -> Result<Value> {
    let mut own = ids(&mut given)?;
    let user = users.named(own.get("user_id").and_then(Value::as_str))?;
    let run = own.get("run_id").and_then(Value::as_str).map(String::from);
    own.extend(given.expiry()?.map(|date| (EXPIRY.into(), date)));
    let metadata = joined(given.optional("metadata")?.unwrap_or_default(), own)?;
    let (at, tags) = (given.time("timestamp")?, given.optional::<Vec<String>>("categories")?);
    let infers = given.optional("infer")?.unwrap_or(true);
    let mut turns = turns(given.required("messages")?)?;

    // A chat loop sends its whole history each time, so a turn is known by all that leads up to it.
    let mut history = Sha256::new_with_prefix(json!([metadata, at, tags]).to_string());
    let mut session = run;
    let is_a_conversation = infers && turns.len() > 1;
    for turn in &mut turns {
        history.update(json!([turn.role, turn.speaker, turn.text]).to_string());
        let digest: String =
            history.clone().finalize()[..12].iter().map(|byte| format!("{byte:02x}")).collect();
        session = session.or_else(|| is_a_conversation.then(|| format!("{OWN}-{digest}")));
        (turn.session, turn.source) = (session.clone(), Some(OWN.into()));
        (turn.reference, turn.relayed) = (infers.then_some(digest), infers);
        (turn.at, turn.tags) = (turn.at.or(at), tags.clone().unwrap_or_default());
        turn.kind = if infers { Kind::Message } else { Kind::Note };
        turn.metadata.clone_from(&metadata);
    }
    let mut results = user.space.remember_all(turns.clone())?.results;
    if results.iter().all(is_known) {
        say_again(users, &user, turns, &mut results)?;
    }
    let results = results.iter().map(|result| shown(users, result)).collect::<Result<Vec<_>>>()?;
    let last = results.iter().rev().find(|result| result["memory"].is_string()).map(|it| &it["id"]);
    Ok(json!({"status": "SUCCEEDED", "event_id": last, "results": results}))
}

/// Beside the other arguments, or in `filters`.
fn ids(given: &mut Given) -> Result<Metadata> {
    let filters: Metadata = given.optional("filters")?.unwrap_or_default();
    let mut ids = Metadata::new();
    for (name, value) in given.ids().into_iter().chain(filters) {
        if !IDS.contains(&&*name) || value == "*" {
            return Err(Problem::invalid(format!(
                "`{name:.60}` doesn't say whose the memories are"
            ))
            .hint("give plain ids, and anything else as metadata"));
        }
        let id = Value::from(id_of(&name, &value)?);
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
    turns.iter_mut().for_each(|turn| (turn.tool_calls, turn.tool_call_id) = (Vec::new(), None));
    Ok(turns)
}

/// Stored or deleted before.
fn is_known(result: &Remembered) -> bool {
    result.status == Status::Duplicate
        || result.status == Status::Blocked && result.findings.is_empty()
}

/// A request with nothing new says something again. What has since been deleted, edited or
/// contradicted is stored anew.
fn say_again(
    users: &Users,
    user: &User,
    turns: Vec<NewMemory>,
    results: &mut [Remembered],
) -> Result<()> {
    let replaced = replacements(user)?;
    for (mut turn, result) in turns.into_iter().zip(results).filter(|(_, it)| it.held.is_none()) {
        let stands = match result.id.filter(|id| !replaced.contains_key(id)) {
            None => false,
            Some(id) => match users.memory(&id.to_string()) {
                Ok((_, found)) => {
                    !found.memory.archived
                        && found.earlier_versions.iter().all(|old| old.text == found.memory.text)
                }
                Err(problem) if problem.code == "not_found" => false,
                Err(problem) => return Err(problem),
            },
        };
        if !stands {
            turn.reference = None;
            *result = user.space.remember(turn)?;
        }
    }
    Ok(())
}

fn shown(users: &Users, result: &Remembered) -> Result<Value> {
    let is_new = matches!(result.status, Status::Stored | Status::Redacted);
    let stored = result.id.map(|id| users.memory(&id.to_string())).transpose();
    let stored = stored
        .or_else(|problem| if problem.code == "not_found" { Ok(None) } else { Err(problem) })?;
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
