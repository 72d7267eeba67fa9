//! The folders that are mirrors on this machine, so that `forget` can reach them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use memwell::{Error, ErrorKind, Limits, MemoryId, PageKind, Result, SpaceName};
use memwell_api::Space;
use memwell_api::ops::{self, PageName};

use crate::disk::{self, file_error};
use crate::files::{failure, name_by_digest};
use crate::state::{STATE_FOLDER, State};

/// What the user should hear of while a mirror is worked on.
pub enum Notice {
    /// Something was done that the user may not expect.
    Note(String),
    /// The guard has acted on an entry. There may be very many.
    Guarded(String),
    /// A file or an entry has failed, and the rest goes on.
    Warning(Error),
}

/// The mirrors that one store has on this machine.
pub struct Mirrors {
    /// Holds a file for each mirror, with its path. `None` on a machine without a data folder.
    pub registry: Option<PathBuf>,
    /// Bounds the size of the files that are read.
    pub limits: Limits,
    /// Is given each notice.
    pub observer: Box<dyn Fn(Notice)>,
}

impl Mirrors {
    /// Records that the folder is a mirror.
    pub fn register(&self, mirror: &Path) -> Result<()> {
        let registry = self.registry.as_ref();
        let registry = registry.ok_or_else(|| failure("there is no data folder", "set HOME"))?;
        let record = registry.join(name_by_digest(mirror.as_os_str().as_encoded_bytes()));
        if record.exists() {
            return Ok(());
        }
        disk::replace(&record, mirror.to_string_lossy().as_bytes())
    }

    pub(crate) fn warn(&self, error: Error) {
        (self.observer)(Notice::Warning(error));
    }

    /// The mirrors that are there now. A disk may come back, so the others stay on record.
    pub(crate) fn folders(&self) -> Result<Vec<PathBuf>> {
        let Some(registry) = self.registry.as_ref().filter(|folder| folder.exists()) else {
            return Ok(Vec::new());
        };
        let read = || {
            fs::read_dir(registry)?
                .map(|record| fs::read_to_string(record?.path()).map(PathBuf::from))
                .collect::<std::io::Result<Vec<_>>>()
        };
        let mut mirrors = read().map_err(|error| file_error(registry, error))?;
        mirrors.retain(|mirror| mirror.join(STATE_FOLDER).exists());
        Ok(mirrors)
    }

    /// The mirrors of one space, each with its state. One whose state is damaged links nothing.
    fn states(&self, space: &SpaceName) -> Result<Vec<(PathBuf, State)>> {
        let with_state = |folder: PathBuf| {
            let state = State::load(&folder).ok()?.filter(|state| state.space == *space)?;
            Some((folder, state))
        };
        Ok(self.folders()?.into_iter().filter_map(with_state).collect())
    }

    /// The memories that somebody has written as entries of a mirror's files.
    pub fn entries_in_files(&self, space: &SpaceName) -> Result<HashSet<MemoryId>> {
        let files =
            self.states(space)?.into_iter().flat_map(|(_, state)| state.files.into_values());
        Ok(files.flatten().filter(|link| !link.is_ours).filter_map(|link| link.id).collect())
    }

    /// The user's own file in a mirror that a sync would overwrite, if `text` from `file` became a new
    /// version of the skill.
    pub fn rival_of_skill(
        &self,
        space: &Space,
        name: &str,
        file: Option<&Path>,
        text: &str,
    ) -> Result<Option<PathBuf>> {
        let mut linked = Vec::new();
        for (folder, state) in self.states(space.name())? {
            for (path, link) in state.pages {
                if link.kind == PageKind::Skill
                    && link.name == name
                    && let Ok(path) = folder.join(path).canonicalize()
                {
                    linked.push((path, link.is_ours));
                }
            }
        }
        let file = file.and_then(|file| file.canonicalize().ok());
        if linked.iter().any(|(path, _)| Some(path) == file.as_ref()) {
            return Ok(None);
        }
        let Some((rival, _)) = linked.into_iter().find(|(_, is_ours)| !is_ours) else {
            return Ok(None);
        };
        let history = match space.call(ops::PageHistory(PageName::new(PageKind::Skill, name))) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            history => history?.pages,
        };
        Ok((!history.iter().any(|page| page.text.trim_end() == text.trim_end())).then_some(rival))
    }
}
