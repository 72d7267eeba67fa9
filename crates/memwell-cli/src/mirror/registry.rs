//! The folders that are mirrors on this machine, so that `forget` can reach them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use memwell::{ErrorKind, MemoryId, PageKind, SpaceName};

use super::disk::{self, failure};
use super::state::{STATE_FOLDER, State};
use crate::app::App;
use crate::backend::Space;
use crate::failure::Result;
use crate::paths::name_by_digest;
use crate::settings;

/// A file for each mirror, in a folder for each store. A URL may hold a password, so its name is a digest.
fn folder_of(app: &App) -> Result<PathBuf> {
    let location = app.settings.url.clone().map_or_else(|| app.location(), Ok)?;
    let location = fs::canonicalize(&location).unwrap_or(location.into());
    Ok(Path::new(&settings::default_db()?).with_file_name("mirrors").join(name_of(&location)))
}

fn name_of(path: &Path) -> String {
    name_by_digest(path.as_os_str().as_encoded_bytes())
}

pub(super) fn add(app: &App, mirror: &Path) -> Result {
    let record = folder_of(app)?.join(name_of(mirror));
    if record.exists() {
        Ok(())
    } else {
        disk::replace(&record, mirror.to_string_lossy().as_bytes())
    }
}

/// Those that are there now. A disk may come back, so the others stay on record.
pub(super) fn mirrors(app: &App) -> Result<Vec<PathBuf>> {
    let Some(folder) = folder_of(app).ok().filter(|folder| folder.exists()) else {
        return Ok(Vec::new());
    };
    let read = || {
        fs::read_dir(&folder)?
            .map(|record| fs::read_to_string(record?.path()).map(PathBuf::from))
            .collect::<std::io::Result<Vec<_>>>()
    };
    let mut mirrors = read().map_err(|error| failure(&folder, error))?;
    mirrors.retain(|mirror| mirror.join(STATE_FOLDER).exists());
    Ok(mirrors)
}

/// The mirrors of one space, each with its state. One whose state is damaged links nothing.
fn states(app: &App, space: &SpaceName) -> Result<Vec<(PathBuf, State)>> {
    let with_state = |folder: PathBuf| {
        let state = State::load(&folder).ok()?.filter(|state| state.space == *space)?;
        Some((folder, state))
    };
    Ok(mirrors(app)?.into_iter().filter_map(with_state).collect())
}

/// The memories that somebody has written as entries of a mirror's files.
pub(crate) fn entries_in_files(app: &App, space: &SpaceName) -> Result<HashSet<MemoryId>> {
    let files = states(app, space)?.into_iter().flat_map(|(_, state)| state.files.into_values());
    Ok(files.flatten().filter(|link| !link.is_ours).filter_map(|link| link.id).collect())
}

/// The user's own file in a mirror that a sync would overwrite, if `text` from `file` became a new
/// version of the skill.
pub(crate) fn rival_of_skill(
    app: &App,
    space: &Space,
    name: &str,
    file: Option<&Path>,
    text: &str,
) -> Result<Option<PathBuf>> {
    let mut linked = Vec::new();
    for (folder, state) in states(app, space.name())? {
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
    let history = match space.page_history(PageKind::Skill, name) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        history => history?.pages,
    };
    Ok((!history.iter().any(|page| page.text.trim_end() == text.trim_end())).then_some(rival))
}
