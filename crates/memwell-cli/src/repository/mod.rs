//! The space that belongs to a repository.

pub(crate) mod forgotten;
pub(crate) mod projects;

use std::fs;
use std::path::{Path, PathBuf};

use memwell::SpaceName;
use sha2::{Digest, Sha256};

use crate::environment::variable;
use crate::failure::{Failure, Result};

const PREFIX: &str = "repo:";
/// The space for what Claude Code has left without saying in which project. No hook reads it.
const UNPLACED: &str = "claude-code";
const MOST_PATH_BYTES: usize = 200;

/// The space of the project that the host names, else of `folder` or the working folder. Outside any
/// repository, the folder has a space of its own too.
pub(crate) fn space(folder: Option<&Path>) -> Result<SpaceName> {
    let named = variable("CLAUDE_PROJECT_DIR")?.map(PathBuf::from).or(folder.map(Path::to_owned));
    let folder = named.map_or_else(std::env::current_dir, Ok).map_err(|error| {
        Failure::new(format!("there is no working folder: {error}"), "start it in the project")
    })?;
    space_of(&folder)
}

/// Whether the space is a repository's, or the one for sessions whose repository isn't known.
pub(crate) fn is_its_space(name: &SpaceName) -> bool {
    name.as_str().starts_with(PREFIX) || name.as_str() == UNPLACED
}

pub(crate) fn unplaced_space() -> Result<SpaceName> {
    Ok(UNPLACED.parse()?)
}

/// The space of a folder that a session once worked in, which may be gone or on another machine.
pub(crate) fn space_of_former(folder: &Path) -> Result<SpaceName> {
    // Another system's path would be taken for one below the working folder.
    if !folder.is_absolute() {
        return space_named_for(folder);
    }
    let existing = folder.ancestors().find_map(|it| Some((it, fs::canonicalize(it).ok()?)));
    let Some((parent, real_parent)) = existing else { return space_named_for(folder) };
    if parent == folder {
        return space_of(folder);
    }
    let folder = real_parent.join(folder.strip_prefix(parent).unwrap_or(folder));
    if let Some(checkout) = checkout_of_deleted_worktree(&folder, &real_parent) {
        return space_of(&checkout);
    }
    // A home folder under git holds dotfiles. A deleted project below it was no part of those.
    let home = std::env::home_dir().and_then(|home| fs::canonicalize(home).ok());
    let is_above_projects = |root: &Path| home.as_ref().is_some_and(|home| home.starts_with(root));
    match root_of(&real_parent).filter(|root| !is_above_projects(root)) {
        Some(root) => space_of(root),
        None => space_named_for(&folder),
    }
}

/// Git keeps a worktree's record until it is pruned. The checkout usually lies beside the worktree.
fn checkout_of_deleted_worktree(folder: &Path, existing_parent: &Path) -> Option<PathBuf> {
    let is_its_record = |record: &PathBuf| {
        let link = fs::read_to_string(record.join("gitdir")).unwrap_or_default();
        let worktree = Path::new(link.trim()).parent().filter(|it| it.is_absolute());
        worktree.is_some_and(|worktree| folder.starts_with(worktree))
    };
    projects::children_of(existing_parent).into_iter().find(|checkout| {
        projects::children_of(&checkout.join(".git/worktrees")).iter().any(is_its_record)
    })
}

fn space_of(folder: &Path) -> Result<SpaceName> {
    let folder = fs::canonicalize(folder).unwrap_or(folder.into());
    let root = root_of(&folder).unwrap_or(&folder);
    space_named_for(&main_checkout(root).unwrap_or(root.into()))
}

fn root_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

fn space_named_for(path: &Path) -> Result<SpaceName> {
    let mut name = path.to_string_lossy().replace(char::is_control, "\u{FFFD}");
    if name.len() > MOST_PATH_BYTES || name.contains('\u{FFFD}') {
        let digest = Sha256::digest(path.as_os_str().as_encoded_bytes());
        let end = &name[name.ceil_char_boundary(name.len().saturating_sub(MOST_PATH_BYTES))..];
        name = format!("{}…{end}", hex::encode(&digest[..8]));
    }
    Ok(format!("{PREFIX}{name}").parse()?)
}

/// A worktree shares the space of the checkout that it was made from.
fn main_checkout(root: &Path) -> Option<PathBuf> {
    let link = fs::read_to_string(root.join(".git")).ok()?;
    let private = root.join(link.strip_prefix("gitdir:")?.trim());
    let common =
        fs::canonicalize(private.join(fs::read_to_string(private.join("commondir")).ok()?.trim()))
            .ok()?;
    if common.ends_with(".git") { common.parent().map(Path::to_owned) } else { Some(common) }
}
