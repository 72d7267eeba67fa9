//! Brings a file's entries and their memories into agreement.

use std::collections::{HashMap, HashSet};

use memwell::{
    CorrectRequest, EditRequest, Error, ErrorKind, Kind, MemoryId, NewMemory, Remembered, Result,
    Status,
};
use memwell_api::ops;

use crate::SyncPass;
use crate::catalog::{Catalog, CatalogItem, Erasures};
use crate::files::failure;
use crate::memory_file::MemoryFile;
use crate::pairing::{self, Pair, Sides};
use crate::state::Link;

/// How many refs to try for a new entry. Its words may have been stored before under the usual ref,
/// and since been edited into others.
const MOST_REFS: u32 = 20;

pub(crate) struct Merge<'a, 'p> {
    pub(crate) pass: &'a mut SyncPass<'p>,
    pub(crate) catalog: &'a Catalog,
    erasures: &'a Erasures,
    /// The memories that have an entry, or that are to have none.
    pub(crate) placed: HashSet<MemoryId>,
    by_text: HashMap<&'a str, Vec<&'a CatalogItem>>,
}

impl<'a, 'p> Merge<'a, 'p> {
    pub(crate) fn new(
        pass: &'a mut SyncPass<'p>,
        catalog: &'a Catalog,
        erasures: &'a Erasures,
    ) -> Self {
        let placed = pass.state.files.values().flatten().filter_map(|link| link.id).collect();
        let mut by_text = HashMap::<_, Vec<_>>::new();
        // A note goes before a fact that has its words.
        let (facts, others): (Vec<_>, Vec<_>) =
            catalog.items.iter().partition(|item| item.kind == Kind::Fact);
        for item in others.into_iter().chain(facts) {
            by_text.entry(&*item.text).or_default().push(item);
        }
        Self { pass, catalog, erasures, placed, by_text }
    }

    pub(crate) fn merge(&mut self, files: &mut [MemoryFile]) -> Result<()> {
        let state = &self.pass.state;
        let catalog = self.catalog;
        let sides_of = |file| {
            let MemoryFile { path, entries, .. } = file as &MemoryFile;
            let links = state.files.get(path).into_iter().flatten().cloned().map(Some).collect();
            Sides {
                links,
                entries: entries
                    .iter()
                    .map(|entry| (state.digest(&entry.text), &*entry.text))
                    .collect(),
            }
        };
        let mut sides: Vec<_> = files.iter().map(sides_of).collect();
        let pairs = pairing::pair(&mut sides, |link| catalog.get(link.id).map(|item| &*item.text));
        let deleted: Vec<Vec<_>> =
            sides.into_iter().map(|sides| sides.links.into_iter().flatten().collect()).collect();
        for ((file, pairs), deleted) in files.iter_mut().zip(pairs).zip(deleted) {
            if pairs.iter().any(|pair| !matches!(pair, Pair::Same(_))) {
                file.original
                    .warnings
                    .iter()
                    .for_each(|warning| self.pass.note(&file.path, warning));
            }
            let memories = self.pass.state.layout.memories(&file.path, &file.entries);
            for (at, (pair, memory)) in pairs.into_iter().zip(memories).enumerate() {
                match pair {
                    Pair::Same(link) => self.follow_the_store(file, at, link)?,
                    Pair::Edited(link) => self.take_edit(file, at, link, memory)?,
                    Pair::New => self.take_new(file, at, memory)?,
                }
            }
            self.take_deletions(file, deleted)?;
        }
        Ok(())
    }

    fn follow_the_store(&mut self, file: &mut MemoryFile, at: usize, link: Link) -> Result<()> {
        let Some(item) = self.catalog.get(link.id) else {
            self.pass.leave_or_remove(file, at, link, self.erasures);
            return Ok(());
        };
        if file.entries[at].is_superseded {
            self.archive(&file.path, item)?;
        }
        let digest = self.pass.state.digest(&item.text);
        let has_changed = (item.version != link.version || link.is_ours) && digest != link.entry;
        // Without a new version, only the guard changes a text, and the old one mustn't stay.
        let stays_in_the_log = file.is_log() && item.version != link.version;
        if !has_changed || link.is_outdated {
            file.keep(Link { version: item.version, ..link });
        } else if stays_in_the_log {
            file.outdate(link);
            file.add(item, digest);
        } else if self.pass.host_limits.allow(file, at, item) {
            file.replace(at, link, item, digest);
        } else {
            file.remove(at, Some(link));
            self.placed.remove(&item.id);
        }
        Ok(())
    }

    fn take_edit(
        &mut self,
        file: &mut MemoryFile,
        at: usize,
        link: Link,
        memory: NewMemory,
    ) -> Result<()> {
        let place = place_of(file, at);
        let digest = self.pass.state.digest(&memory.text);
        let Some(item) = self.catalog.get(link.id).filter(|_| !link.is_outdated) else {
            self.drop_link(&link);
            return self.take_new(file, at, memory);
        };
        let edited =
            |version| Link { entry: digest.clone(), version, is_ours: false, ..link.clone() };
        if item.text == memory.text {
            file.keep(Link { is_ours: link.is_ours, ..edited(item.version) });
            return Ok(());
        }
        if let Some(object) = new_object(item, &memory.text) {
            let mut request = CorrectRequest::new(item.id);
            request.object = Some(object.into());
            request.text = Some(memory.text.clone());
            request.trust = Some(self.pass.trust);
            let corrected =
                self.pass.tolerate(&place, self.pass.space.call(ops::CorrectFact(request)))?;
            let is_held = corrected.as_ref().is_none_or(|it| it.replaced.is_none());
            self.pass.report.edited += u64::from(!is_held);
            self.pass.report.held += u64::from(is_held && corrected.is_some());
            let id = corrected.map(|it| it.id);
            self.placed.extend(id);
            file.keep(Link { id, is_ours: !is_held, ..edited(1) });
            return Ok(());
        }
        if matches!(item.kind, Kind::Fact | Kind::Summary) {
            self.archive(&place, item)?;
            return self.take_new(file, at, memory);
        }
        let mut request = EditRequest::new(item.id);
        request.text = Some(memory.text.clone());
        request.if_version = Some(link.version);
        request.relayed = true;
        let edit = match item.trust > self.pass.trust {
            true => Err(Error::new(ErrorKind::Refused, format!("it has the trust {}", item.trust))),
            false => self.pass.space.call(ops::Edit(request)),
        };
        match edit {
            Ok(stored) => {
                self.pass.report.edited += 1;
                if stored.archived {
                    self.unarchive(&place, item)?;
                }
                file.keep(edited(stored.version));
                return Ok(());
            }
            Err(error) if error.kind() == ErrorKind::Conflict => {
                self.pass.report.conflicts += 1;
                self.pass.note(&place, "it has changed in the store too, so the file now has both versions; delete the one that is wrong");
            }
            Err(error) if error.kind() == ErrorKind::Storage => return Err(error),
            // As a memory of its own, it can wait for the owner.
            Err(error) => self.pass.note(
                &place,
                &format!("the edit was refused, so the earlier text stays beside it: {error}"),
            ),
        }
        self.take_new(file, at, memory)?;
        match self.pass.host_limits.has_room(file, item) {
            true => file.add(item, self.pass.state.digest(&item.text)),
            false => drop(self.placed.remove(&item.id)),
        }
        Ok(())
    }

    fn take_new(&mut self, file: &mut MemoryFile, at: usize, mut memory: NewMemory) -> Result<()> {
        let place = place_of(file, at);
        let entry = self.pass.state.digest(&memory.text);
        let link = |id, version, is_ours| Link {
            entry: entry.clone(),
            id,
            version,
            is_ours,
            is_outdated: false,
        };
        let mut same = self.by_text.get(&*memory.text).into_iter().flatten();
        if let Some(item) = same.find(|item| self.placed.insert(item.id)).copied() {
            if item.is_archived && !file.entries[at].is_superseded {
                self.unarchive(&place, item)?;
            }
            return self.follow_the_store(
                file,
                at,
                link(Some(item.id), item.version, !item.is_handwritten),
            );
        }
        memory.trust = Some(self.pass.trust);
        memory.at = memory.at.or(file.original.modified);
        let is_forgotten = self.pass.state.forgotten.contains(&entry);
        if file.entries[at].is_superseded && !is_forgotten {
            return Ok(());
        }
        let stored = if is_forgotten { None } else { Some(self.store(&place, memory)?) };
        match stored {
            Some(None) => file.keep(link(None, 0, false)),
            Some(Some(Remembered { id: Some(id), status: Status::Duplicate, .. })) => {
                self.follow_the_store(file, at, link(Some(id), 1, false))?
            }
            Some(Some(Remembered { id, status, findings, held, .. }))
                if status != Status::Blocked || !findings.is_empty() =>
            {
                self.pass.count_new(&place, status, held.is_some());
                file.keep(link(id, 1, false));
            }
            _ => {
                self.pass.note(&place, "this was forgotten, so it is taken out; to have it back, use `memwell remember`");
                file.remove(at, None);
            }
        }
        Ok(())
    }

    /// `None` if it isn't fit to be stored.
    fn store(&mut self, place: &str, mut memory: NewMemory) -> Result<Option<Remembered>> {
        for _ in 0..MOST_REFS {
            let stored =
                self.pass.tolerate(place, self.pass.space.call(ops::Remember(memory.clone())))?;
            if stored.as_ref().and_then(|stored| stored.id).is_none_or(|id| self.placed.insert(id))
            {
                return Ok(stored);
            }
            if let Some(reference) = &mut memory.reference {
                reference.push('+');
            }
        }
        self.pass.fail(
            failure("the same words have been stored too often", "put them in others")
                .with_context(place),
        );
        Ok(None)
    }

    fn take_deletions(&mut self, file: &mut MemoryFile, deleted: Vec<Link>) -> Result<()> {
        let is_emptied =
            file.original.text.trim().is_empty() || file.entries.is_empty() && deleted.len() > 1;
        for link in &deleted {
            match self.catalog.get(link.id).filter(|_| !link.is_outdated) {
                Some(item) if is_emptied => file.add(item, self.pass.state.digest(&item.text)),
                Some(item) if item.version != link.version && !item.is_archived => {
                    self.pass.report.conflicts += 1;
                    self.pass.note(&file.path, "an entry that was deleted has changed in the store, so the new version is written; delete it again if it is wrong");
                    self.placed.remove(&item.id);
                }
                Some(item) => self.archive(&file.path, item)?,
                None => self.drop_link(link),
            }
        }
        if is_emptied && !file.changes.added.is_empty() {
            self.pass.note(&file.path, "it was missing or empty, so it is written again; to erase what it holds, use `memwell forget`");
        }
        Ok(())
    }

    fn drop_link(&mut self, link: &Link) {
        if self.catalog.get(link.id).is_none() && self.erasures.cover(link.id) {
            self.pass.state.forgotten.insert(link.entry.clone());
        }
    }

    fn unarchive(&mut self, place: &str, item: &CatalogItem) -> Result<()> {
        let moved = self.pass.space.call(ops::Unarchive { ids: self.catalog.with_its_facts(item) });
        self.pass.tolerate(place, moved).map(drop)
    }

    fn archive(&mut self, place: &str, item: &CatalogItem) -> Result<()> {
        if !item.is_archived {
            let moved = self.pass.tolerate(
                place,
                self.pass.space.call(ops::Archive { ids: self.catalog.with_its_facts(item) }),
            )?;
            self.pass.report.archived += u64::from(moved.is_some());
        }
        Ok(())
    }
}

/// Where an edit of a fact's sentence has only put a few other words in its object's place.
fn new_object<'t>(fact: &CatalogItem, edited: &'t str) -> Option<&'t str> {
    let old = fact.object.as_deref()?;
    let (before, after) = fact.text.rsplit_once(old)?;
    let new = edited.strip_prefix(before)?.strip_suffix(after)?.trim_end_matches(['.', '。']);
    let is_a_name = new.split_whitespace().count() <= old.split_whitespace().count() + 2
        && !new.contains(['\n', ',', ';', '(', '，', '；', '（']);
    (is_a_name && !new.is_empty() && new != old).then_some(new)
}

fn place_of(file: &MemoryFile, at: usize) -> String {
    format!("{}, line {}", file.path, file.entries[at].line)
}
