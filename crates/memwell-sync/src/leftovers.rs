//! The temporary files of a sync that was killed. They hold memories in plain text.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use memwell::Result;
use walkdir::WalkDir;

use crate::disk::{self, MIRRORED, file_error};
use crate::files::{TEMPORARY_PREFIX, TEMPORARY_SUFFIX, is_hidden};
use crate::state::STATE_FOLDER;

/// A program that is still at work has renamed its temporary file by then.
const TIME_TO_FINISH: Duration = Duration::from_secs(1);

/// Keeps other syncs out for as long as the file is open, and removes what a killed one has left.
pub(crate) fn lock_and_clean(mirror: &Path) -> Result<fs::File> {
    let lock = disk::lock(&mirror.join(STATE_FOLDER).join("lock"))?;
    remove(mirror)?;
    let ignore = mirror.join(STATE_FOLDER).join(".gitignore");
    if !ignore.exists() {
        disk::replace(&ignore, b"*\n")?;
    }
    Ok(lock)
}

fn remove(mirror: &Path) -> Result<()> {
    for folder in written_folders(mirror) {
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|it| it.is_file())
                && is_leftover(&entry)
                && let Err(error) = fs::remove_file(&path)
                && error.kind() != ErrorKind::NotFound
            {
                return Err(file_error(&path, error));
            }
        }
    }
    Ok(())
}

fn is_leftover(entry: &fs::DirEntry) -> bool {
    let name = entry.file_name();
    let name = name.to_string_lossy();
    if name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX) {
        return true;
    }
    // Earlier releases used the name that `tempfile` gives by default, as other programs do.
    let is_random = |letters: &str| {
        letters.len() == 6
            && letters.bytes().all(|it| it.is_ascii_alphanumeric())
            && !letters.bytes().all(|it| it.is_ascii_lowercase())
    };
    if !name.strip_prefix(".tmp").is_some_and(is_random) {
        return false;
    }
    let modified = || entry.metadata().and_then(|file| file.modified()).ok();
    let Some(before) = modified() else { return false };
    std::thread::sleep(TIME_TO_FINISH.saturating_sub(before.elapsed().unwrap_or_default()));
    modified() == Some(before)
}

/// A file is replaced from beside itself, which for a link is outside the mirror.
fn written_folders(mirror: &Path) -> BTreeSet<PathBuf> {
    let mut folders = BTreeSet::from([mirror.into(), mirror.join(STATE_FOLDER)]);
    for name in MIRRORED {
        let walk = WalkDir::new(mirror.join(name)).into_iter();
        for entry in walk.filter_entry(|it| !is_hidden(&it.file_name().to_string_lossy())).flatten()
        {
            if entry.path().is_dir() {
                folders.insert(entry.into_path());
            } else if entry.path_is_symlink()
                && let Ok(target) = entry.path().canonicalize()
            {
                folders.extend(target.parent().map(PathBuf::from));
            }
        }
    }
    folders
}
