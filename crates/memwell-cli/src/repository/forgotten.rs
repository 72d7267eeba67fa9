//! What was forgotten in the personal space doesn't come back through a repository's.
//!
//! Tombstones are salted for one space and can't be copied. So the personal space is asked, by dry
//! runs, what it would leave out. Unlike `Memwell::also_forgetting`, this works through a server too,
//! and finds what is known only by its ref.

use std::collections::{BTreeMap, HashSet};

use memwell::{ErrorKind, FeedRequest, NewDocument, NewMemory, Result};
use memwell_api::{Space, ops};

/// Whether the space has ever been written to. One that the key doesn't reach hasn't.
pub(crate) fn is_in_use(space: &Space) -> Result<bool> {
    let mut request = FeedRequest::default();
    request.limit = 1;
    Ok(unless_out_of_reach(space.call(ops::ReadFeed(request)))?
        .is_some_and(|feed| !feed.changes.is_empty()))
}

/// The indices of those memories that `personal` has forgotten.
pub(crate) fn among_memories(personal: &Space, memories: &[&NewMemory]) -> Result<HashSet<usize>> {
    if !is_in_use(personal)? {
        return Ok(HashSet::new());
    }
    // A turn is known by how often its words have come up, so its repeats stay together.
    let mut repeats = BTreeMap::<_, Vec<usize>>::new();
    for (index, memory) in memories.iter().enumerate() {
        let call = memory.tool_calls.first().map(|call| &call.id).or(memory.tool_call_id.as_ref());
        let words = (&memory.session, memory.role.as_str(), &memory.text, call);
        repeats.entry(words).or_default().push(index);
    }
    let mut groups = Vec::from_iter(repeats.into_values());
    groups.sort_unstable();
    let count = |groups: &[Vec<usize>]| {
        let some = groups.iter().flatten().map(|&index| ((), memories[index].clone()));
        let counts = unless_out_of_reach(personal.import(some, true, |_, _| {}))?;
        Ok(counts.map_or(0, |counts| counts.forgotten as usize))
    };
    let mut found = HashSet::new();
    for (group, forgotten) in bisect(&groups, &count)? {
        found.extend(group.iter().take(forgotten));
    }
    Ok(found)
}

/// Takes out the sections in which `personal` has forgotten a passage, and returns how many passages.
pub(crate) fn drop_sections(personal: &Space, document: &mut NewDocument) -> Result<u64> {
    if !is_in_use(personal)? {
        return Ok(0);
    }
    let count = |indices: &[usize]| {
        let mut part = document.clone();
        part.sections = indices.iter().map(|&index| document.sections[index].clone()).collect();
        part.dry_run = true;
        part.force = true;
        let counts = unless_out_of_reach(personal.call(ops::ImportDocument(part)))?;
        Ok(counts.map_or(0, |counts| counts.forgotten as usize))
    };
    let indices = Vec::from_iter(0..document.sections.len());
    let found = bisect(&indices, &count)?;
    for &(&index, _) in found.iter().rev() {
        document.sections.remove(index);
    }
    Ok(found.iter().map(|(_, forgotten)| *forgotten as u64).sum())
}

/// Each item for which `count` isn't zero, with that count, in order.
fn bisect<'a, T>(
    items: &'a [T],
    count: &dyn Fn(&[T]) -> Result<usize>,
) -> Result<Vec<(&'a T, usize)>> {
    match (items, count(items)?) {
        ([], _) | (_, 0) => Ok(Vec::new()),
        ([only], number) => Ok(vec![(only, number)]),
        _ => {
            let (first, second) = items.split_at(items.len() / 2);
            Ok([bisect(first, count)?, bisect(second, count)?].concat())
        }
    }
}

fn unless_out_of_reach<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Refused) => Ok(None),
        result => result.map(Some),
    }
}
