//! The space that belongs to a repository.

use std::fs;
use std::path::{Path, PathBuf};

use memwell::SpaceName;
use sha2::{Digest, Sha256};

use crate::failure::{Failure, Result};
use crate::settings::variable;

const PREFIX: &str = "repo:";
const MOST_PATH_BYTES: usize = 200;

/// For the project that the host names, or else for `folder` or the working folder. Outside any
/// repository, the folder has a space of its own too.
pub(crate) fn space(folder: Option<&Path>) -> Result<SpaceName> {
    let named = variable("CLAUDE_PROJECT_DIR")?.map(PathBuf::from).or(folder.map(Path::to_owned));
    let folder = named.map_or_else(std::env::current_dir, Ok).map_err(|error| {
        Failure::new(format!("there is no working folder: {error}"), "start it in the project")
    })?;
    space_of(&folder)
}

pub(crate) fn is_its_space(name: &SpaceName) -> bool {
    name.as_str().starts_with(PREFIX)
}

pub(crate) fn space_of(folder: &Path) -> Result<SpaceName> {
    let folder = fs::canonicalize(folder).unwrap_or(folder.into());
    let root = folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&folder);
    let path = main_checkout(root).unwrap_or(root.into());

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
