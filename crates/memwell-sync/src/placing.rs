//! Finds a file for each memory that has no entry, within what the host reads.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use memwell::{Kind, Result};
use memwell_formats::memory_files::Layout;
use serde_json::Value;

use crate::catalog::CatalogItem;
use crate::disk::TextFile;
use crate::entries::Merge;
use crate::files::failure;
use crate::memory_file::{MARK_LENGTH, MemoryFile};

/// OpenClaw cuts MEMORY.md and USER.md at these lengths, and Hermes refuses to pass its own.
const OPENCLAW: [usize; 2] = [20_000, 4000];
const HERMES: [usize; 2] = [2200, 1375];
/// The rest is left for the agent's own entries.
const OUR_PERCENT: usize = 75;

/// How many characters the host reads of MEMORY.md and of USER.md.
pub(crate) struct HostLimits {
    layout: Layout,
    most: [usize; 2],
}

impl HostLimits {
    pub(crate) fn of(folder: &Path, layout: Layout, limits: &memwell::Limits) -> Result<Self> {
        if layout == Layout::OpenClaw {
            return Ok(Self { layout, most: OPENCLAW });
        }
        let path = folder.join("config.yaml");
        let config: Option<Value> = serde_saphyr::from_str(
            &TextFile::read(path.clone(), limits)?.text,
        )
        .map_err(|error| {
            failure(error.without_snippet(), "correct it; Hermes's limits are read from it")
                .with_context(path.display())
        })?;
        let config = config.unwrap_or_default();
        let limit =
            |key: &str, usual| config["memory"][key].as_u64().map_or(usual, |limit| limit as usize);
        Ok(Self {
            layout,
            most: [limit("memory_char_limit", HERMES[0]), limit("user_char_limit", HERMES[1])],
        })
    }

    fn of_file(&self, path: &str) -> usize {
        self.most[usize::from(path.ends_with("USER.md"))]
    }

    fn our_share(&self, path: &str) -> usize {
        self.of_file(path).saturating_mul(OUR_PERCENT) / 100
    }

    /// Whether the item may take the place of an entry. Only Hermes's limits are hard.
    pub(crate) fn allow(&self, file: &MemoryFile, at: usize, item: &CatalogItem) -> bool {
        let length = (file.length + item.text.chars().count())
            .saturating_sub(file.entries[at].text.chars().count());
        self.layout == Layout::OpenClaw || length <= self.of_file(&file.path).max(file.length)
    }

    pub(crate) fn has_room(&self, file: &MemoryFile, item: &CatalogItem) -> bool {
        self.layout == Layout::OpenClaw || file.length + length_of(item) <= self.of_file(&file.path)
    }
}

fn length_of(item: &CatalogItem) -> usize {
    item.text.chars().count() + MARK_LENGTH
}

/// MEMORY.md and USER.md.
pub(crate) fn curated(layout: Layout) -> [&'static str; 2] {
    match layout {
        Layout::OpenClaw => ["MEMORY.md", "USER.md"],
        Layout::Hermes => ["memories/MEMORY.md", "memories/USER.md"],
    }
}

impl Merge<'_, '_> {
    /// The latest get the room in the curated files. Files in `unreadable` get nothing.
    pub(crate) fn place(
        &mut self,
        files: &mut Vec<MemoryFile>,
        unreadable: &[String],
    ) -> Result<()> {
        let layout = self.pass.state.layout;
        if layout == Layout::Hermes {
            for file in files.iter_mut() {
                self.make_room(file);
            }
        }
        let mut room = curated(layout).map(|path| {
            let length =
                files.iter().find(|file| file.path == path).map_or(usize::MAX, |file| file.length);
            self.pass.host_limits.our_share(path).saturating_sub(length)
        });
        let mut homes = BTreeMap::<String, Vec<&CatalogItem>>::new();
        for item in self.catalog.items.iter().rev().filter(|item| self.wants_an_entry(item)) {
            let curated_index = usize::from(item.is_about_the_user);
            let has_a_log = layout == Layout::OpenClaw && item.kind != Kind::Fact;
            let home = match room[curated_index]
                .checked_sub(length_of(item))
                .filter(|_| !(has_a_log && item.is_of_a_day))
            {
                Some(left) => {
                    room[curated_index] = left;
                    curated(layout)[curated_index].into()
                }
                None if has_a_log => format!("memory/{}.md", &item.at.to_string()[..10]),
                None => String::new(),
            };
            homes.entry(home).or_default().push(item);
        }
        self.pass.report.left_out = homes.remove("").map_or(0, |items| items.len() as u64);
        for (path, items) in homes.into_iter().filter(|(path, _)| !unreadable.contains(path)) {
            let at = files.iter().position(|file| file.path == path).unwrap_or(files.len());
            if at == files.len() {
                files.push(self.pass.read(&path)?);
            }
            for item in items.into_iter().rev() {
                files[at].add_as_ours(item, self.pass.state.digest(&item.text));
            }
        }
        Ok(())
    }

    /// Hermes has no daily files to go on in, so Memwell's older entries give way to later memories.
    fn make_room(&mut self, file: &mut MemoryFile) {
        let ours = file.ours(|text| self.pass.state.digest(text));
        let ours: HashMap<_, _> =
            ours.into_iter().filter_map(|(at, link)| Some((link.id?, (at, link)))).collect();
        let items = self.catalog.items.iter().rev();
        let taken: usize =
            items.clone().filter(|it| ours.contains_key(&it.id)).map(length_of).sum();
        let share = self.pass.host_limits.our_share(&file.path);
        let mut room = (share + taken).saturating_sub(file.length);
        let is_users = file.path.ends_with("USER.md");
        let mut has_newer = false;
        for item in items {
            let entry = ours.get(&item.id);
            let waits = item.is_about_the_user == is_users && self.wants_an_entry(item);
            match (room.checked_sub(length_of(item)), entry) {
                (Some(left), _) if waits || entry.is_some() => {
                    room = left;
                    has_newer = has_newer || waits;
                }
                (None, Some((at, link))) if has_newer => {
                    file.evict(*at, link);
                    self.placed.remove(&item.id);
                }
                (None, Some(_)) => room = 0,
                _ => {}
            }
        }
    }

    /// A fact is left out where the words that it was drawn from are there.
    fn wants_an_entry(&self, item: &CatalogItem) -> bool {
        let is_shown = |source: &_| {
            *source != item.id
                && (self.placed.contains(source)
                    || self.catalog.get(Some(*source)).is_some_and(|it| it.kind != Kind::Fact))
        };
        let is_for_hermes = self.pass.state.layout == Layout::Hermes;
        !(item.is_archived
            || item.is_anothers
            || self.placed.contains(&item.id)
            || item.sources.iter().any(is_shown)
            || is_for_hermes && item.kind == Kind::Summary)
    }
}
