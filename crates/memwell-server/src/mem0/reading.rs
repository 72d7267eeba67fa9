//! Searching, listing and fetching, over one user's space or several.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use memwell::{
    FactStatus, FactsRequest, ListRequest, Memory, MemoryId, Predicate, RecallRequest, Timestamp,
};
use serde_json::{Value, json};

use super::IDS;
use super::filters::Filter;
use super::parameters::Parameters;
use super::users::{User, Users, engine_filter, split};
use crate::Result;

const MOST_RESULTS: usize = 1000;
const SCANNED_AT_ONCE: usize = 5000;

/// What a request reads.
struct Selection {
    filter: Filter,
    latest_only: bool,
}

impl Selection {
    fn of(given: &mut Parameters) -> Result<Self> {
        let filter = Filter::of(given)?;
        let filter = if given.flag("show_expired")? { filter } else { filter.unexpired() };
        Ok(Self { filter, latest_only: given.flag("latest_only")? })
    }

    /// The spaces to read, each with the engine's filter.
    fn spaces(
        &self,
        users: &Users,
    ) -> Result<impl Iterator<Item = Result<(User, memwell::Filter)>> + use<'_>> {
        Ok(self.filter.spread(users)?.map(|(user, mut test)| {
            if self.latest_only {
                let ids = replacements(&user)?.keys().map(MemoryId::to_string).collect();
                let replaced = Predicate::Among(vec!["id".into()], Arc::new(ids));
                test = Predicate::All(vec![test, Predicate::Not(replaced.into())]);
            }
            Ok((user, engine_filter(test)))
        }))
    }
}

/// The memories whose facts have all ended, each with one that says what holds instead.
pub(super) fn replacements(user: &User) -> Result<HashMap<MemoryId, Option<MemoryId>>> {
    let mut request = FactsRequest::default();
    request.viewpoint.all = true;
    let facts = user.space.facts(&request)?.facts;
    let (current, ended): (Vec<_>, Vec<_>) = facts
        .iter()
        .partition(|fact| matches!(fact.status, FactStatus::Current | FactStatus::Upcoming));
    let standing: HashSet<_> = current.iter().flat_map(|fact| &fact.sources).collect();
    let starts: HashMap<_, _> = (facts.iter())
        .filter_map(|it| {
            Some(((&it.subject, &it.relation, it.valid_at?.unix_micros()), *it.sources.first()?))
        })
        .collect();
    let replaced = ended.into_iter().flat_map(|fact| {
        let next = fact
            .invalid_at
            .and_then(|end| starts.get(&(&fact.subject, &fact.relation, end.unix_micros())));
        fact.sources
            .iter()
            .map(move |&source| (source, next.copied().filter(|&next| next != source)))
    });
    Ok(replaced.filter(|(source, _)| !standing.contains(source)).collect())
}

/// What a reply has of each memory: all, or the `fields` that are asked for.
fn picker(given: &mut Parameters) -> Result<impl Fn(Value) -> Value + use<>> {
    let wanted = given.optional::<HashSet<String>>("fields")?.filter(|fields| !fields.is_empty());
    Ok(move |mut shown: Value| {
        if let Some((fields, wanted)) = shown.as_object_mut().zip(wanted.as_ref()) {
            fields.retain(|name, _| wanted.contains(name));
        }
        shown
    })
}

fn top_k(given: &mut Parameters) -> Result<Option<usize>> {
    Ok(given.count("top_k", MOST_RESULTS)?.or(given.count("limit", MOST_RESULTS)?))
}

pub(super) fn search(users: &Users, mut given: Parameters) -> Result<Value> {
    let mut request = RecallRequest::new(given.required::<String>("query")?);
    request.k = top_k(&mut given)?.unwrap_or(request.k);
    request.min_score = given.optional("threshold")?.unwrap_or(0.0);
    request.now = given.time("reference_date")?;
    let selection = Selection::of(&mut given)?;
    let pick = picker(&mut given)?;
    given.finish()?;
    let mut found = Vec::new();
    for space in selection.spaces(users)? {
        let (user, filter) = space?;
        request.filter = filter;
        let hits = user.space.recall(&request)?.hits;
        let has_outdated = hits.iter().any(|hit| hit.superseded);
        let replaced = if has_outdated { replacements(&user)? } else { HashMap::new() };
        for hit in hits {
            let mut shown = user.shown(&hit.memory);
            shown["score"] = json!(hit.score);
            shown["replaced_by"] = json!(replaced.get(&hit.memory.id));
            found.push((hit.score, shown));
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.truncate(request.k);
    }
    Ok(json!({"results": Vec::from_iter(found.into_iter().map(|(_, shown)| pick(shown)))}))
}

/// How many there are, and the latest ones after the first `skipped`.
fn latest(
    users: &Users,
    mut given: Parameters,
    skipped: usize,
    count: usize,
) -> Result<(u64, Vec<Value>)> {
    let selection = Selection::of(&mut given)?;
    let pick = picker(&mut given)?;
    given.finish()?;
    let mut request = ListRequest::default();
    let mut found = Vec::new();
    let mut total = 0;
    request.limit = skipped.saturating_add(count);
    for space in selection.spaces(users)? {
        let (user, filter) = space?;
        let user = Rc::new(user);
        request.filter = filter;
        let listed = user.space.list(&request)?;
        total += listed.total;
        found.extend(listed.memories.into_iter().map(|memory| (Rc::clone(&user), memory)));
        found.sort_by_key(|(_, memory)| Reverse(memory.at.unix_micros()));
        found.truncate(request.limit);
    }
    Ok((total, found.iter().skip(skipped).map(|(user, memory)| pick(user.shown(memory))).collect()))
}

pub(super) fn page(users: &Users, mut given: Parameters) -> Result<Value> {
    let page = given.count("page", u32::MAX as usize)?.unwrap_or(1);
    let size = given.count("page_size", MOST_RESULTS)?.or(top_k(&mut given)?).unwrap_or(100);
    let (count, results) = latest(users, given, (page - 1).saturating_mul(size), size)?;
    let link = |page| format!("/mem0/v3/memories/?page={page}&page_size={size}");
    let next = ((page as u64).saturating_mul(size as u64) < count).then(|| link(page + 1));
    Ok(
        json!({"count": count, "next": next, "previous": (page > 1).then(|| link(page - 1)), "results": results}),
    )
}

pub(super) fn first(users: &Users, mut given: Parameters) -> Result<Value> {
    let count = top_k(&mut given)?.unwrap_or(MOST_RESULTS);
    Ok(json!({"results": latest(users, given, 0, count)?.1}))
}

pub(super) fn get(users: &Users, mut given: Parameters) -> Result<Value> {
    let (user, found) = users.memory(&given.required::<String>("id")?)?;
    Ok(user.shown(&found.memory))
}

/// An `add` is done when it returns, so its event is only its last memory.
pub(super) fn event(users: &Users, given: Parameters) -> Result<Value> {
    let memory = get(users, given)?;
    let result = json!({"id": memory["id"], "event": "ADD", "data": {"memory": memory["memory"]}});
    Ok(
        json!({"id": memory["id"], "event_type": "ADD", "status": "SUCCEEDED", "results": [result], "error": null}),
    )
}

pub(super) fn history(users: &Users, mut given: Parameters) -> Result<Value> {
    let (user, found) = users.memory(&given.required::<String>("id")?)?;
    let earlier = found.earlier_versions.into_iter().map(|old| {
        let mut memory = found.memory.clone();
        memory.text = old.text;
        memory.metadata = old.metadata;
        memory.version = old.version;
        memory.updated_at = old.updated_at;
        memory
    });
    let mut versions: Vec<Memory> = earlier.chain([found.memory.clone()]).collect();
    // Feedback makes a version too.
    versions.dedup_by(|new, old| {
        new.text == old.text && split(&new.metadata).0 == split(&old.metadata).0
    });
    let mut entries = Vec::new();
    let mut old = Value::Null;
    for version in &versions {
        let shown = user.shown(version);
        entries.push(json!({
            "id": format!("{}-{}", version.id, version.version),
            "memory_id": version.id,
            "event": if old.is_null() { "ADD" } else { "UPDATE" },
            "input": [{"role": version.role, "content": shown["memory"]}],
            "old_memory": std::mem::replace(&mut old, shown["memory"].clone()),
            "new_memory": shown["memory"],
            "user_id": user.id,
            "metadata": shown["metadata"],
            "created_at": version.at,
            "updated_at": version.updated_at,
        }));
    }
    Ok(entries.into())
}

/// A page at a time, so that they are never all in memory.
fn memories_of(user: &User, filter: memwell::Filter) -> impl Iterator<Item = Result<Memory>> {
    let mut request = ListRequest::default();
    request.filter = filter;
    request.limit = SCANNED_AT_ONCE;
    let mut next = Some(request);
    let pages = std::iter::from_fn(move || {
        let mut request = next.take()?;
        Some(match user.space.list(&request) {
            Ok(listed) => {
                request.cursor = listed.next;
                next = request.cursor.is_some().then_some(request);
                listed.memories.into_iter().map(Ok).collect()
            }
            Err(error) => vec![Err(error.into())],
        })
    });
    pages.flatten()
}

/// All on one page, since the client's `reset` deletes only those of the first.
pub(super) fn entities(users: &Users, _: Parameters) -> Result<Value> {
    let mut found = BTreeMap::<_, (u64, [Timestamp; 2])>::new();
    for (user, test) in Filter::everything().spread(users)? {
        if let (Some(id), Some(since)) = (&user.id, user.known_since()?) {
            found.insert((0, id.clone()), (0, [since; 2]));
        }
        for memory in memories_of(&user, engine_filter(test)) {
            let memory = memory?;
            let own = split(&memory.metadata).1;
            for (order, field) in IDS.iter().enumerate() {
                let Some(name) = own.get(*field).and_then(Value::as_str) else { continue };
                let times = [memory.created_at, memory.updated_at];
                let (count, [first, last]) =
                    found.entry((order, name.to_owned())).or_insert((0, times));
                *count += 1;
                *first = std::cmp::min_by_key(*first, times[0], |at| at.unix_micros());
                *last = std::cmp::max_by_key(*last, times[1], |at| at.unix_micros());
            }
        }
    }
    let shown = |((order, name), (count, [first, last])): (
        &(usize, String),
        &(u64, [Timestamp; 2]),
    )| {
        let kind = IDS[*order].trim_end_matches("_id");
        json!({
            "id": format!("{kind}/{name}"), "name": name, "type": kind, "owner": null, "metadata": null,
            "total_memories": count, "created_at": first, "updated_at": last,
        })
    };
    Ok(
        json!({"count": found.len(), "next": null, "previous": null, "results": Vec::from_iter(found.iter().map(shown))}),
    )
}
