//! What a folder held at the last sync. It has ids and salted digests, and never a text.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use memwell::{MemoryId, PageKind, SpaceName, Timestamp};
use memwell_formats::memory_files::Layout;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::disk::{self, failure};
use super::leftovers;
use crate::failure::{Failure, Result};

pub(super) const STATE_FOLDER: &str = ".memwell";
const FORMAT: u32 = 1;

pub(super) type Digest = String;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct State {
    format: u32,
    pub(super) layout: Layout,
    pub(super) space: SpaceName,
    salt: String,
    /// The latest change that the folder has followed, and its time, which tells histories apart.
    pub(super) change: Option<(u64, Timestamp)>,
    /// By path.
    pub(super) files: BTreeMap<String, Vec<Link>>,
    pub(super) pages: BTreeMap<String, PageLink>,
    /// So that an editor's old copy of a file brings nothing back.
    pub(super) forgotten: BTreeSet<Digest>,
}

/// An entry of a file, and its memory.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Link {
    pub(super) entry: Digest,
    /// `None` for an entry that the store has refused.
    pub(super) id: Option<MemoryId>,
    pub(super) version: u32,
    /// Memwell wrote the entry, and so may take it away.
    pub(super) is_ours: bool,
    /// A later entry has the memory's present text.
    pub(super) is_outdated: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct PageLink {
    pub(super) kind: PageKind,
    pub(super) name: String,
    pub(super) file: Digest,
    /// `None` where there was no such page.
    pub(super) stored: Option<Digest>,
    /// The store has the file's text, so nothing is lost by writing over it.
    pub(super) is_taken: bool,
    /// Memwell made the file, so it is nobody's original.
    #[serde(default)]
    pub(super) is_ours: bool,
}

impl State {
    pub(super) fn new(layout: Layout, space: SpaceName) -> Self {
        let salt = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        let (files, pages, forgotten) = Default::default();
        Self { format: FORMAT, layout, space, salt, change: None, files, pages, forgotten }
    }

    pub(super) fn path(folder: &Path) -> PathBuf {
        folder.join(STATE_FOLDER).join("sync.json")
    }

    /// One sync at a time, for as long as the file is open. Removes what a killed one has left.
    pub(super) fn lock(folder: &Path) -> Result<File> {
        let lock = disk::lock(&folder.join(STATE_FOLDER).join("lock"))?;
        leftovers::remove(folder)?;
        let ignore = folder.join(STATE_FOLDER).join(".gitignore");
        if !ignore.exists() {
            disk::replace(&ignore, b"*\n")?;
        }
        Ok(lock)
    }

    pub(super) fn load(folder: &Path) -> Result<Option<Self>> {
        let path = Self::path(folder);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(|error| failure(&path, error))?,
        };
        // Its paths get written to, and the file may have come with the folder.
        let is_inside = |path: &String| {
            path.split('/').all(|part| !matches!(part, "" | "." | "..") && !part.contains('\\'))
        };
        let is_sound = |state: &Self| {
            state.format == FORMAT
                && state
                    .files
                    .keys()
                    .all(|path| is_inside(path) && state.layout.holds_memories(path))
                && state
                    .pages
                    .keys()
                    .all(|path| is_inside(path) && super::pages::kind_at(path).is_some())
        };
        let state = serde_json::from_slice(&bytes).ok().filter(is_sound);
        state.map(Some).ok_or_else(|| {
            Failure::new(
                format!("{} is damaged, or a later Memwell has written it", path.display()),
                "delete it and sync again, which matches the entries by their text",
            )
        })
    }

    pub(super) fn save(&self, folder: &Path) -> Result {
        let path = Self::path(folder);
        disk::replace(&path, &serde_json::to_vec(self).map_err(|error| failure(&path, error))?)
    }

    pub(super) fn digest(&self, text: &str) -> Digest {
        let digest = Sha256::new_with_prefix(&self.salt).chain_update(text).finalize();
        hex::encode(&digest[..12])
    }
}
