//! One file of entries during a sync: what it has, and what is to change in it.

use std::path::Path;

use memwell::Result;
use memwell_formats::memory_files::{Changes, FileEntry, Layout, day_of};

use crate::catalog::CatalogItem;
use crate::disk::TextFile;
use crate::files::failure;
use crate::state::{Digest, Link};

pub(crate) struct MemoryFile {
    pub(crate) path: String,
    /// The file as it was read.
    pub(crate) original: TextFile,
    pub(crate) entries: Vec<FileEntry>,
    pub(crate) changes: Changes,
    /// The links of the file as it is, and as it will be once it is written.
    pub(crate) links: Vec<Link>,
    links_when_written: Vec<Link>,
    /// Its length once it is written, near enough, in characters.
    pub(crate) length: usize,
}

/// What a bullet or a separator adds to an entry.
pub(crate) const MARK_LENGTH: usize = 3;

impl MemoryFile {
    pub(crate) fn read(
        folder: &Path,
        path: &str,
        layout: Layout,
        limits: &memwell::Limits,
    ) -> Result<Self> {
        let original = TextFile::read(folder.join(path), limits)?;
        Ok(Self {
            path: path.into(),
            entries: layout.entries(&original.text),
            length: original.text.chars().count(),
            original,
            changes: Changes::default(),
            links: Vec::new(),
            links_when_written: Vec::new(),
        })
    }

    /// Memwell only adds to a daily file, unless something in it has to go.
    pub(crate) fn is_log(&self) -> bool {
        self.day().is_some()
    }

    fn day(&self) -> Option<jiff::civil::Date> {
        day_of(self.path.strip_prefix("memory/")?)
    }

    pub(crate) fn keep(&mut self, link: Link) {
        self.links.push(link.clone());
        self.links_when_written.push(link);
    }

    pub(crate) fn remove(&mut self, at: usize, link: Option<Link>) {
        self.length =
            self.length.saturating_sub(self.entries[at].text.chars().count() + MARK_LENGTH);
        self.changes.replaced.insert(at, None);
        self.links.extend(link);
    }

    pub(crate) fn replace(&mut self, at: usize, link: Link, item: &CatalogItem, digest: Digest) {
        self.remove(at, Some(link.clone()));
        self.length += item.text.chars().count() + MARK_LENGTH;
        self.changes.replaced.insert(at, Some(item.text.clone()));
        self.links_when_written.push(Link { entry: digest, version: item.version, ..link });
    }

    /// The entry stays, and a later one has the memory's present text.
    pub(crate) fn outdate(&mut self, link: Link) {
        self.links.push(link.clone());
        self.links_when_written.push(Link { is_outdated: true, ..link });
    }

    pub(crate) fn add(&mut self, item: &CatalogItem, digest: Digest) {
        self.length += item.text.chars().count() + MARK_LENGTH;
        self.changes.added.push(item.text.clone());
        let is_ours = !item.is_handwritten;
        self.links_when_written.push(Link {
            entry: digest,
            id: Some(item.id),
            version: item.version,
            is_ours,
            is_outdated: false,
        });
    }

    /// Adds a memory that this folder has never had, so that Memwell may take it away again.
    pub(crate) fn add_as_ours(&mut self, item: &CatalogItem, digest: Digest) {
        self.add(item, digest);
        if let Some(link) = self.links_when_written.last_mut() {
            link.is_ours = true;
        }
    }

    /// The entries that Memwell has written, and that are to stay as they are, with their places.
    pub(crate) fn ours(&self, digest: impl Fn(&str) -> Digest) -> Vec<(usize, Link)> {
        let kept = (0..self.entries.len()).filter(|at| !self.changes.replaced.contains_key(at));
        let link_of = |at: usize| {
            let entry = digest(&self.entries[at].text);
            let mut links = self.links_when_written.iter().filter(|link| link.entry == entry);
            links.next().filter(|link| link.is_ours && links.next().is_none()).cloned()
        };
        kept.filter_map(|at| Some((at, link_of(at)?))).collect()
    }

    /// Removes an entry that `ours` has returned.
    pub(crate) fn evict(&mut self, at: usize, link: &Link) {
        self.remove(at, None);
        self.links_when_written.retain(|kept| kept != link);
    }

    /// Returns whether there was anything to write.
    pub(crate) fn write(&mut self, layout: Layout) -> Result<bool> {
        let has_changes = !self.changes.replaced.is_empty() || !self.changes.added.is_empty();
        if has_changes {
            let title =
                self.day().map_or(self.path.trim_end_matches(".md").into(), |day| day.to_string());
            let is_new = layout == Layout::OpenClaw && self.original.text.trim().is_empty();
            let text = if is_new { &format!("# {title}\n") } else { &self.original.text };
            let text = layout.changed(text, &self.changes).ok_or_else(|| {
                failure(
                    format!(
                        "{} wasn't written, since its entries wouldn't read back the same",
                        self.path
                    ),
                    "close any code block or comment in it that is open, and sync again",
                )
            })?;
            self.original.write(&text, self.is_log())?;
        }
        self.links = std::mem::take(&mut self.links_when_written);
        Ok(has_changes)
    }
}
