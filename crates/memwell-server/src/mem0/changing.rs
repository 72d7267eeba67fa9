//! Updating makes a new version, and deleting erases.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use memwell::{EditRequest, ForgetRequest, ForgetScope, Memory, Metadata, Predicate};
use memwell_api::Problem;
use serde_json::{Value, json};

use super::filters::Filter;
use super::parameters::Parameters;
use super::users::{KINDS, User, Users, joined, split};
use super::{EXPIRY, IDS};
use crate::Result;

const MOST_IN_A_BATCH: usize = 1000;
const FEEDBACK: [&str; 3] = ["POSITIVE", "NEGATIVE", "VERY_NEGATIVE"];

pub(super) fn update(users: &Users, mut given: Parameters) -> Result<Value> {
    let id: String = given.required("id")?;
    let (user, request) = edit_of(users, &id, given)?;
    let mut shown = user.shown(&user.space.edit(request)?);
    shown["text"] = shown["memory"].clone();
    shown["message"] = "Memory updated successfully!".into();
    Ok(shown)
}

/// Every entry is checked before any is changed.
pub(super) fn update_batch(users: &Users, given: Parameters) -> Result<Value> {
    let entries = batch(given)?;
    // The edits aren't kept, since each holds its memory's whole metadata.
    let mut seen = std::collections::HashSet::new();
    for (id, entry) in &entries {
        let (_, request) = edit_of(users, id, entry.clone())?;
        if !seen.insert(request.id) {
            return Err(Problem::invalid(format!("the batch has {} twice", request.id))
                .hint("give each memory once"));
        }
    }
    let count = entries.len();
    for (done, (id, entry)) in entries.into_iter().enumerate() {
        let (user, request) = edit_of(users, &id, entry)?;
        user.space.edit(request).map_err(|error| {
            let mut problem = Problem::from(error);
            problem.detail = format!("only the first {done} were updated: {}", problem.detail);
            problem
        })?;
    }
    Ok(json!({"message": format!("Successfully updated {count} memories")}))
}

fn edit_of(users: &Users, id: &str, mut given: Parameters) -> Result<(User, EditRequest)> {
    let (user, found) = users.memory(id)?;
    if given.time("timestamp")?.is_some() {
        return Err(Problem::invalid(
            "Memwell doesn't change a memory's `timestamp`, since facts are dated by it",
        )
        .hint("delete the memory, and add it with the right one"));
    }
    let text = given.optional("text")?;
    let metadata = given.optional("metadata")?;
    let expiry = given.expiry()?;
    given.finish()?;
    if text.is_none() && metadata.is_none() && expiry.is_none() {
        return Err(Problem::invalid("there is nothing to update")
            .hint("give text, metadata or expiration_date"));
    }
    let mut request =
        relabelling(&found.memory, metadata, expiry.map(|date| (EXPIRY.into(), date)))?;
    request.text = text;
    Ok((user, request))
}

/// As in Mem0, new metadata is laid over the old.
fn relabelling(
    memory: &Memory,
    new: Option<Metadata>,
    new_own: impl IntoIterator<Item = (String, Value)>,
) -> Result<EditRequest> {
    let old = split(&memory.metadata);
    let mut request = EditRequest::new(memory.id);
    let (mut theirs, mut own) = old.clone();
    theirs.extend(new.unwrap_or_default());
    own.extend(new_own);
    if (&theirs, &own) != (&old.0, &old.1) {
        request.metadata = Some(joined(theirs, own)?);
        request.if_version = Some(memory.version);
    }
    Ok(request)
}

pub(super) fn feedback(users: &Users, mut given: Parameters) -> Result<Value> {
    let (user, found) = users.memory(&given.required::<String>("memory_id")?)?;
    let verdict = given.optional::<String>("feedback")?;
    if verdict.as_deref().is_some_and(|verdict| !FEEDBACK.contains(&verdict)) {
        return Err(Problem::invalid("`feedback` is unknown")
            .hint(format!("give {} or null", FEEDBACK.join(", "))));
    }
    let reason = given.optional::<String>("feedback_reason")?;
    let fields = [("feedback".into(), verdict.into()), ("feedback_reason".into(), reason.into())];
    let shown = user.shown(&user.space.edit(relabelling(&found.memory, None, fields)?)?);
    Ok(
        json!({"id": shown["id"], "feedback": shown["feedback"], "feedback_reason": shown["feedback_reason"]}),
    )
}

/// What is derived from it goes too, whatever `delete_linked` says.
pub(super) fn delete(users: &Users, mut given: Parameters) -> Result<Value> {
    let (user, found) = users.memory(&given.required::<String>("id")?)?;
    let forgotten = user.space.forget(&ForgetRequest::ids([found.memory.id]))?;
    Ok(json!({"message": "Memory deleted successfully!", "cascade_count": forgotten.derived}))
}

pub(super) fn delete_batch(users: &Users, given: Parameters) -> Result<Value> {
    let mut by_user = BTreeMap::new();
    for (id, _) in batch(given)? {
        let (user, found) = users.memory(&id)?;
        by_user.entry(user.id.clone()).or_insert((user, Vec::new())).1.push(found.memory.id);
    }
    let mut count = 0;
    for (user, ids) in by_user.into_values() {
        let forgotten = user.space.forget(&ForgetRequest::ids(ids))?;
        count += forgotten.erased + forgotten.hidden;
    }
    Ok(json!({"message": format!("Successfully deleted {count} memories")}))
}

/// Each entry's id, and the rest of it.
fn batch(mut given: Parameters) -> Result<Vec<(String, Parameters)>> {
    let entries: Vec<Metadata> = given.required("memories")?;
    if entries.len() > MOST_IN_A_BATCH {
        return Err(Problem::invalid(format!("the batch has over {MOST_IN_A_BATCH} memories"))
            .hint("split it"));
    }
    let with_id = |entry| {
        let mut entry = given.with(entry);
        Ok((entry.required("memory_id")?, entry))
    };
    entries.into_iter().map(with_id).collect()
}

pub(super) fn delete_all(users: &Users, mut given: Parameters) -> Result<Value> {
    let filter = Filter::of(&mut given)?;
    given.finish()?;
    erase(users, &filter, "Memories deleted successfully!")
}

pub(super) fn delete_entity(users: &Users, mut given: Parameters) -> Result<Value> {
    let field = given.required::<String>("type")? + "_id";
    if !IDS.contains(&&*field) {
        return Err(Problem::invalid("there is no such type of entity")
            .hint("give user, agent, app or run"));
    }
    const DONE: &str = "Entity deleted successfully!";
    let name: String = given.required("name")?;
    match field.as_str() {
        "user_id" => delete_users(&[users.named(Some(&name))?], DONE),
        _ => erase(users, &Filter::of_entity(&field, name), DONE),
    }
}

/// A key's other spaces may be no users, and stay.
pub(super) fn reset(users: &Users, given: Parameters) -> Result<Value> {
    given.finish()?;
    let mut known = Vec::new();
    for (user, test) in Filter::everything().spread(users)? {
        if user.known_since()?.is_some() || user.has_a_memory(test)? {
            known.push(user);
        }
    }
    delete_users(&known, "All memories reset")
}

/// Each goes whole or not at all. One that the key can't delete doesn't keep the others.
fn delete_users(users: &[User], message: &str) -> Result<Value> {
    let mut count = 0;
    let mut first_failure = None;
    let mut is_wipe_due = false;
    for user in users {
        match user.space.delete() {
            Ok(forgotten) => {
                count += forgotten.erased;
                is_wipe_due = forgotten.wipe_due;
            }
            Err(error) => {
                let mut problem = Problem::from(error);
                problem.detail = format!("`{}`: {}", user.space.name(), problem.detail);
                first_failure.get_or_insert(problem);
            }
        }
    }
    if let Some(problem) = first_failure {
        return Err(problem);
    }
    // Mem0's clients read nothing of a success, so a field of the reply wouldn't tell them.
    if is_wipe_due {
        let detail = "deleted, but the bytes stay in the store's files while an export or a backup reads them";
        return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "storage", detail)
            .hint("they are wiped once it ends; repeat the call to make sure"));
    }
    Ok(json!({"message": message, "event_id": null, "count": count}))
}

/// Erases without tombstones, so that the same messages may be added again.
fn erase(users: &Users, filter: &Filter, message: &str) -> Result<Value> {
    let kinds = KINDS.map(|kind| Predicate::Eq(vec!["kind".into()], json!(kind)));
    let mut count = 0;
    for (user, test) in filter.spread(users)? {
        let test = Predicate::All(vec![Predicate::Any(kinds.to_vec()), test]);
        let mut request = ForgetRequest::new(ForgetScope::Match(test));
        request.no_tombstones = true;
        let forgotten = user.space.forget(&request)?;
        count += forgotten.erased + forgotten.hidden;
    }
    Ok(json!({"message": message, "event_id": null, "count": count}))
}
