//! The space for a folder of `~/.claude/projects`.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use memwell::{Limits, SpaceName};
use memwell_formats::claude_code::projects::{folder_name_of, working_folder_in};

use super::{space_of_former, unplaced_space};
use crate::failure::Result;

/// Finds the project's working folder by its transcripts, or else by its name.
pub(crate) fn space_of_project(project: &Path, limits: Limits) -> Result<SpaceName> {
    let folder = folder_in_transcripts(project, limits).or_else(|| folder_by_name(project));
    folder.map_or_else(unplaced_space, |folder| space_of_former(&folder))
}

pub(crate) fn transcripts_in(project: &Path) -> Vec<PathBuf> {
    let mut files = children_of(project);
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    files
}

/// The folder's entries, sorted by name. A folder that can't be read has none.
pub(crate) fn children_of(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The working folder that the project is named for, or else the first that a transcript has.
pub(crate) fn folder_in_transcripts(project: &Path, limits: Limits) -> Option<PathBuf> {
    let name = project.file_name()?.to_string_lossy();
    let mut first = None;
    for file in transcripts_in(project).into_iter().flat_map(File::open) {
        let Some(folder) = working_folder_in(BufReader::new(file), limits) else { continue };
        if folder_name_of(&folder.to_string_lossy()) == name {
            return Some(folder);
        }
        first.get_or_insert(folder);
    }
    first
}

/// A hyphen in the name may stand for anything, so the name is matched against the folders that
/// exist. If it fits several, none is taken.
fn folder_by_name(project: &Path) -> Option<PathBuf> {
    let name = project.file_name()?.to_str()?;
    let root = match name.split_at_checked(1)? {
        ("-", _) => "/".into(),
        (drive, rest) if cfg!(windows) && rest.starts_with("--") => format!("{drive}:\\"),
        _ => return None,
    };
    let mut found = Vec::new();
    let mut to_search = vec![PathBuf::from(root)];
    while let Some(folder) = to_search.pop() {
        for child in children_of(&folder) {
            match name.strip_prefix(&folder_name_of(&child.to_string_lossy())) {
                Some("") if child.is_dir() => found.push(child),
                Some(rest) if rest.starts_with('-') => to_search.push(child),
                _ => {}
            }
        }
    }
    found.pop().filter(|_| found.is_empty())
}
