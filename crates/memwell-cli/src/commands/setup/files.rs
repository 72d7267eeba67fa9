//! Reading and replacing files that belong to other programs.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use memwell_sync::files::{Permissions, stage};
use tempfile::NamedTempFile;

use super::entry::malformed;
use crate::failure::{Failure, Result};

/// The longest chain of symbolic links that Linux follows.
const MOST_LINKS: usize = 40;

pub(super) fn unusable(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| {
        Failure::new(
            error,
            "check that you can read and write it and its folder, then run this again",
        )
        .within(path.display())
    }
}

pub(super) fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path)
        .map_err(|error| Failure::new(error, "give an absolute path").within(path.display()))
}

pub(super) fn read(path: &Path) -> Result<Option<String>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.map_err(unusable(path))?,
    };
    String::from_utf8(bytes).map(Some).map_err(|error| {
        let at = error.utf8_error().valid_up_to() + 1;
        malformed(format!("invalid UTF-8 at byte {at}")).within(path.display())
    })
}

/// A file's next content, on disk and one rename away.
pub(super) struct Staged {
    file: NamedTempFile,
    target: PathBuf,
}

impl Staged {
    pub(super) fn new(path: &Path, text: &str) -> Result<Self> {
        let target = behind_links(path)?;
        let old = metadata(&target)?;
        // A rename would get past this, but the file is locked on purpose.
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            let hint = "make it writable, or add what --dry-run shows by hand; no file was changed";
            return Err(Failure::new("it is read-only", hint).within(path.display()));
        }
        let file = temporary_beside(&target, text, old).map_err(unusable(path))?;
        Ok(Self { file, target })
    }

    pub(super) fn commit(self) -> Result {
        self.file.persist(&self.target).map(drop).map_err(|e| unusable(&self.target)(e.error))
    }
}

/// Saves the text under the first free backup number. For a link, the backup goes beside the link,
/// since its target is often in a repository.
pub(super) fn back_up(path: &Path, text: &str) -> Result<PathBuf> {
    let mut file = temporary_beside(path, text, metadata(path)?).map_err(unusable(path))?;
    let mut number = 1_u64;
    loop {
        let backup = path.with_added_extension(format!("memwell-backup-{number}"));
        match file.persist_noclobber(&backup) {
            Ok(_) => return Ok(backup),
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => file = taken.file,
            Err(failed) => return Err(unusable(&backup)(failed.error)),
        }
        number += 1;
    }
}

/// A link stays, since setup didn't make it.
pub(super) fn remove(path: &Path) -> Result {
    fs::remove_file(behind_links(path)?).map_err(unusable(path))
}

/// Python leaves it beside a plug-in.
pub(super) fn remove_bytecode_beside(file: &Path) -> Result {
    let cache = file.with_file_name("__pycache__");
    if cache.is_dir() { fs::remove_dir_all(&cache).map_err(unusable(&cache)) } else { Ok(()) }
}

pub(super) fn remove_empty_folders(file: &Path, count: usize) -> Result {
    for folder in file.ancestors().skip(1).take(count) {
        if folder.is_symlink() || folder.read_dir().map_err(unusable(folder))?.next().is_some() {
            break;
        }
        fs::remove_dir(folder).map_err(unusable(folder))?;
    }
    Ok(())
}

/// Unlike `canonicalize`, it also finds a target that doesn't exist yet.
fn behind_links(path: &Path) -> Result<PathBuf> {
    let mut target = path.to_owned();
    for _ in 0..MOST_LINKS {
        if !target.is_symlink() {
            return Ok(target);
        }
        target = target.with_file_name("").join(target.read_link().map_err(unusable(path))?);
    }
    Err(Failure::new("its links go round in a loop", "correct them").within(path.display()))
}

fn metadata(path: &Path) -> Result<Option<fs::Metadata>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some).map_err(unusable(path)),
    }
}

/// Stages the text, in a folder that is made if need be. It is private, unless it is to be `like`
/// another file.
fn temporary_beside(
    path: &Path,
    text: &str,
    like: Option<fs::Metadata>,
) -> io::Result<NamedTempFile> {
    let folder = path.with_file_name("");
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder)?;
    let permissions = like.as_ref().map_or(Permissions::Private, Permissions::ModeAndOwnerOf);
    stage(path, text.as_bytes(), permissions)
}
