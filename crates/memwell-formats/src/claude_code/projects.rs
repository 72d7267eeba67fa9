//! `~/.claude/projects`, which has a folder for each project, with its transcripts and notes.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use memwell::Limits;

use crate::JsonLines;

/// The folder of a project's notes, within the project's own.
pub const NOTES: &str = "memory";

/// Claude Code names a project's folder for its path, with a hyphen for all but letters and digits.
pub fn folder_name_of(path: &str) -> String {
    let spelled = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '-',
    };
    path.encode_utf16().map(spelled).collect()
}

/// The project's folder that a file lies in, as far as its path tells.
pub fn folder_of(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).find(|folder| {
        let Some(parent) = folder.parent().filter(|it| it.ends_with("projects")) else {
            return false;
        };
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        // It starts with the root, or with a drive's letter.
        let is_a_path = name.starts_with('-') || name.get(1..3) == Some("--");
        is_a_path || parent.ends_with(".claude/projects")
    })
}

/// Whether a file lies beside `projects` in Claude Code's own folder. Plans, pastes and copies of
/// edited files are there, which belong to some project without saying which.
pub fn is_of_an_unknown_project(file: &Path) -> bool {
    const FOR_ALL_PROJECTS: [&str; 5] = ["CLAUDE.md", "agents", "commands", "rules", "skills"];
    let is_claudes =
        |folder: &&Path| folder.ends_with(".claude") && folder.join("projects").is_dir();
    let within = file.ancestors().find(is_claudes).and_then(|root| file.strip_prefix(root).ok());
    within.is_some_and(|within| !FOR_ALL_PROJECTS.iter().any(|name| within.starts_with(name)))
}

/// The folder that a transcript's session started in.
pub fn working_folder_in(transcript: impl BufRead, limits: Limits) -> Option<PathBuf> {
    const MOST_LINES: usize = 100;
    let mut rows = JsonLines::new(transcript, limits).take(MOST_LINES).flat_map(|(_, row)| row);
    rows.find_map(|row| row.get("cwd").as_str().filter(|_| row.has("type")).map(PathBuf::from))
}

/// Each session with its project, from `history.jsonl`, which outlives the transcripts.
pub fn sessions_in_history(
    history: impl BufRead,
    limits: Limits,
) -> impl Iterator<Item = (String, PathBuf)> {
    JsonLines::new(history, limits).flat_map(|(_, row)| row).filter_map(|row| {
        Some((row.get("sessionid").as_str()?.into(), row.get("project").as_str()?.into()))
    })
}
