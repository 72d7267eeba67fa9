//! The store's side of a mirror: what it has to show, and what it has erased.

use std::collections::{HashMap, HashSet};

use memwell::{
    ChangeAction, ErrorKind, FactStatus, FactsRequest, FeedRequest, Kind, ListRequest, Memory,
    MemoryId, Result, Timestamp, Trust,
};
use memwell_api::{Space, ops};
use memwell_formats::memory_files::Layout;

const PAGE: usize = 5000;

/// A memory that may stand in a file.
pub(crate) struct CatalogItem {
    pub(crate) id: MemoryId,
    pub(crate) kind: Kind,
    /// The text as an entry in a file has it.
    pub(crate) text: String,
    pub(crate) version: u32,
    pub(crate) at: Timestamp,
    pub(crate) trust: Trust,
    pub(crate) is_archived: bool,
    pub(crate) is_about_the_user: bool,
    /// It says what happened on a day, and not what holds.
    pub(crate) is_of_a_day: bool,
    /// It was read from a host's memory file.
    pub(crate) is_handwritten: bool,
    /// It is from the profile of one of a host's other users.
    pub(crate) is_anothers: bool,
    pub(crate) sources: Vec<MemoryId>,
    /// The object, if it is a fact.
    pub(crate) object: Option<String>,
}

pub(crate) struct Catalog {
    /// The oldest first.
    pub(crate) items: Vec<CatalogItem>,
    places: HashMap<MemoryId, usize>,
}

impl Catalog {
    /// A host puts these files into its prompt, so nothing quoted or held is among them.
    pub(crate) fn of(space: &Space, layout: Layout) -> Result<Self> {
        let mut items = Vec::new();
        for (kinds, no_session) in
            [(vec![Kind::Note, Kind::Summary], false), (vec![Kind::Message], true)]
        {
            for archived in [false, true] {
                let mut request = ListRequest::default();
                request.filter.kinds = kinds.clone();
                request.filter.no_session = no_session;
                request.archived = archived;
                request.limit = PAGE;
                let listed = space.list_all(request)?.into_iter().rev();
                items.extend(listed.filter(is_shown).map(|memory| item_of(memory, layout)));
            }
        }
        let mut with_archived = FactsRequest::default();
        with_archived.viewpoint.all = true;
        let facts = space.call(ops::ListFacts(with_archived))?.facts.into_iter();
        let facts = facts.filter(|fact| fact.status == FactStatus::Current);
        items.extend(facts.filter(|fact| fact.trust > Trust::External).map(|fact| CatalogItem {
            id: fact.id,
            kind: Kind::Fact,
            text: layout.disarmed(&fact.text),
            version: 1,
            at: fact.valid_at.unwrap_or(fact.created_at),
            trust: fact.trust,
            is_archived: fact.archived,
            is_about_the_user: fact.subject == "user",
            is_of_a_day: false,
            is_handwritten: false,
            is_anothers: false,
            sources: fact.sources,
            object: fact.object,
        }));
        items.retain(|item| !item.text.is_empty());
        items.sort_by_key(|item| item.at.unix_micros());
        Ok(Self {
            places: items.iter().enumerate().map(|(at, item)| (item.id, at)).collect(),
            items,
        })
    }

    /// The item's id, and those of the facts that rest on it alone.
    pub(crate) fn with_its_facts(&self, item: &CatalogItem) -> Vec<MemoryId> {
        let drawn = self.items.iter().filter(|it| it.id != item.id && it.sources == [item.id]);
        [item].into_iter().chain(drawn).map(|item| item.id).collect()
    }

    pub(crate) fn get(&self, id: Option<MemoryId>) -> Option<&CatalogItem> {
        self.places.get(&id?).map(|&at| &self.items[at])
    }
}

fn is_shown(memory: &Memory) -> bool {
    let is_of_no_session = memory.kind == Kind::Summary && memory.session.is_none();
    !memory.is_quoted() && memory.held.is_none() && !memory.hidden && !is_of_no_session
}

fn item_of(memory: Memory, layout: Layout) -> CatalogItem {
    let is_from_a_file =
        [Layout::OpenClaw, Layout::Hermes].iter().any(|it| memory.source == it.name());
    let file = memory.reference.as_deref().filter(|_| is_from_a_file).unwrap_or_default();
    CatalogItem {
        id: memory.id,
        kind: memory.kind,
        text: layout.disarmed(&memory.text),
        version: memory.version,
        at: memory.at,
        trust: memory.trust,
        is_archived: memory.archived,
        is_about_the_user: file.contains("USER.md") || memory.tags.iter().any(|tag| tag == "user"),
        is_of_a_day: memory.kind != Kind::Note || file.starts_with("memory/"),
        is_handwritten: is_from_a_file,
        is_anothers: file.starts_with("users/"),
        sources: Vec::new(),
        object: None,
    }
}

/// The texts that a mirror has written or taken in as edits. An import can't know them by their refs.
pub fn mirrored_texts(space: &Space, layout: Layout) -> Result<HashSet<String>> {
    let items = Catalog::of(space, layout)?.items.into_iter();
    Ok(items.filter(|item| !item.is_handwritten || item.version > 1).map(|it| it.text).collect())
}

/// What has been erased since a change.
#[derive(Default)]
pub(crate) struct Erasures {
    ids: HashSet<MemoryId>,
    pub(crate) is_everything: bool,
    /// The store doesn't have that change, since it is another or has been restored.
    pub(crate) is_history_lost: bool,
    pub(crate) latest: Option<(u64, Timestamp)>,
}

impl Erasures {
    pub(crate) fn since(space: &Space, change: Option<(u64, Timestamp)>) -> Result<Self> {
        let mut request = FeedRequest::default();
        request.after = change.map_or(0, |(number, _)| number.saturating_sub(1));
        request.limit = 1;
        let mut found = Self { latest: change, ..Self::default() };
        if change.is_some() {
            let first = match space.call(ops::ReadFeed(request.clone())) {
                Err(error) if error.kind() == ErrorKind::Conflict => None,
                feed => feed?.changes.pop(),
            };
            found.is_history_lost = first.map(|first| (first.number, first.at)) != change;
            found.latest.take_if(|_| found.is_history_lost);
        }
        loop {
            request.after = found.latest.map_or(0, |(number, _)| number);
            request.limit = 1000;
            let changes = space.call(ops::ReadFeed(request.clone()))?.changes;
            let Some(last) = changes.last() else { return Ok(found) };
            found.latest = Some((last.number, last.at));
            // To a folder that starts anew, the past says nothing.
            let has_baseline = change.is_some() && !found.is_history_lost;
            for erasure in changes
                .into_iter()
                .filter(|it| has_baseline && it.action == ChangeAction::Forgotten)
            {
                found.is_everything |= erasure.emptied;
                found.ids.extend(erasure.ids);
            }
        }
    }

    pub(crate) fn cover(&self, id: Option<MemoryId>) -> bool {
        id.is_some_and(|id| self.is_everything || self.ids.contains(&id))
    }
}
