//! What a folder held at the last sync. It has ids and salted digests, and never a text.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use memwell::{MemoryId, PageKind, Result, SpaceName, Timestamp};
use memwell_formats::memory_files::Layout;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::disk::{self, file_error};
use crate::files::failure;
use crate::page_paths::page_kind_at;

pub(crate) const STATE_FOLDER: &str = ".memwell";
const FORMAT: u32 = 1;

pub(crate) type Digest = String;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    format: u32,
    pub(crate) layout: Layout,
    pub(crate) space: SpaceName,
    salt: String,
    /// The latest change that the folder has followed, and its time, which tells histories apart.
    pub(crate) change: Option<(u64, Timestamp)>,
    /// Each file's links, by its path.
    pub(crate) files: BTreeMap<String, Vec<Link>>,
    pub(crate) pages: BTreeMap<String, PageLink>,
    /// So that an editor's old copy of a file brings nothing back.
    pub(crate) forgotten: BTreeSet<Digest>,
}

/// An entry of a file, and its memory.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Link {
    pub(crate) entry: Digest,
    /// `None` for an entry that the store has refused.
    pub(crate) id: Option<MemoryId>,
    pub(crate) version: u32,
    /// Memwell wrote the entry, and so may take it away.
    pub(crate) is_ours: bool,
    /// A later entry has the memory's present text.
    pub(crate) is_outdated: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PageLink {
    pub(crate) kind: PageKind,
    pub(crate) name: String,
    pub(crate) file: Digest,
    /// `None` where there was no such page.
    pub(crate) stored: Option<Digest>,
    /// The store has the file's text, so nothing is lost by writing over it.
    pub(crate) is_taken: bool,
    /// Memwell made the file, so it is nobody's original.
    #[serde(default)]
    pub(crate) is_ours: bool,
}

impl State {
    pub(crate) fn new(layout: Layout, space: SpaceName) -> Self {
        let salt = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        Self {
            format: FORMAT,
            layout,
            space,
            salt,
            change: None,
            files: BTreeMap::new(),
            pages: BTreeMap::new(),
            forgotten: BTreeSet::new(),
        }
    }

    pub(crate) fn path(folder: &Path) -> PathBuf {
        folder.join(STATE_FOLDER).join("sync.json")
    }

    pub(crate) fn load(folder: &Path) -> Result<Option<Self>> {
        let path = Self::path(folder);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(|error| file_error(&path, error))?,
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
                && state.pages.keys().all(|path| is_inside(path) && page_kind_at(path).is_some())
        };
        let state = serde_json::from_slice(&bytes).ok().filter(is_sound);
        state.map(Some).ok_or_else(|| {
            failure(
                format!("{} is damaged, or a later Memwell has written it", path.display()),
                "delete it and sync again, which matches the entries by their text",
            )
        })
    }

    pub(crate) fn save(&self, folder: &Path) -> Result<()> {
        let path = Self::path(folder);
        disk::replace(&path, &serde_json::to_vec(self).map_err(|error| file_error(&path, error))?)
    }

    pub(crate) fn digest(&self, text: &str) -> Digest {
        let digest = Sha256::new_with_prefix(&self.salt).chain_update(text).finalize();
        hex::encode(&digest[..12])
    }
}
