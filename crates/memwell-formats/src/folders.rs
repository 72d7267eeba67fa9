//! Which of a folder's or a zip's files are memories.
//!
//! An export and an agent's home also hold settings, keys, uploads and copies, so of those only the
//! known files are read.

use std::collections::{HashMap, HashSet};

use crate::memory_files::{Layout, day_of};

/// Beside `conversations.json`, one of these makes a folder an export.
const EXPORT_MARKS: [&str; 6] = [
    "chat.html",
    "user.json",
    "users.json",
    "projects.json",
    "export_manifest.json",
    "message_feedback.json",
];

/// What to do with a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Purpose {
    /// Read it if its format is known.
    IfKnown,
    /// Read it: it is an export's own.
    Export,
    /// Read it as an agent's memory file, which has this path in the agent's home.
    MemoryFile(Layout, String),
    /// Read it as a skill.
    Skill,
    /// Pass over it.
    Skip,
}

#[derive(Clone, Copy)]
enum Folder {
    Export,
    Home(Layout),
}

/// What to do with each of these files, whose paths have slashes and start with the folder's own name.
pub fn purposes(paths: &[&str]) -> Vec<Purpose> {
    let all: HashSet<_> = paths.iter().copied().collect();
    let mut folders = HashMap::new();
    for path in paths {
        let (folder, name) = split(path);
        let (above, parent) = split(folder.trim_end_matches('/'));
        let has = |folder: &str, names: &[&str]| {
            names.iter().filter(|name| all.contains(&*format!("{folder}{name}"))).count()
        };
        let marks = |folder| has(folder, &["MEMORY.md", "USER.md", "SOUL.md", "IDENTITY.md"]);
        if is_conversations(name) && has(folder, &EXPORT_MARKS) > 0 {
            folders.insert(folder, Folder::Export);
        } else if is_curated(name) && parent == "memories" {
            folders.insert(above, Folder::Home(Layout::Hermes));
        } else if is_curated(name) && marks(folder) > 1 {
            folders.insert(folder, Folder::Home(Layout::OpenClaw));
        } else if parent == "memory" && day_of(name).is_some() && name.ends_with(".md") {
            folders.insert(above, Folder::Home(Layout::OpenClaw));
        }
    }
    let purpose_of = |path: &&str| {
        let ends = path.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]);
        let known = ends
            .map(|end| path.split_at(end))
            .find_map(|(folder, inner)| Some((*folders.get(folder)?, inner)));
        match known {
            Some((Folder::Export, inner))
                if is_conversations(inner) || inner == "memories.json" =>
            {
                Purpose::Export
            }
            Some((Folder::Home(layout), inner)) if layout.holds_memories(inner) => {
                Purpose::MemoryFile(layout, inner.into())
            }
            Some((Folder::Home(_), inner)) if is_skill(inner) => Purpose::Skill,
            Some(_) => Purpose::Skip,
            None => purpose_of_one(path),
        }
    };
    paths.iter().map(purpose_of).collect()
}

/// What to do with a file that stands by itself.
pub fn purpose_of_one(path: &str) -> Purpose {
    let (folder, name) = split(path);
    match (split(folder.trim_end_matches('/')).1, name) {
        ("memories", _) if is_curated(name) => {
            Purpose::MemoryFile(Layout::Hermes, format!("memories/{name}"))
        }
        ("memory", _) if day_of(name).is_some() && name.ends_with(".md") => {
            Purpose::MemoryFile(Layout::OpenClaw, format!("memory/{name}"))
        }
        _ if is_curated(name) => Purpose::MemoryFile(Layout::OpenClaw, name.into()),
        (_, "MEMORY.MD" | "USER.MD") => {
            Purpose::MemoryFile(Layout::OpenClaw, name.replace(".MD", ".md"))
        }
        (_, "SKILL.md") => Purpose::Skill,
        _ if is_conversations(name) => Purpose::Export,
        _ => Purpose::IfKnown,
    }
}

/// Whether a path in an agent's home is a skill's.
pub fn is_skill(path: &str) -> bool {
    path.starts_with("skills/") && path.ends_with("/SKILL.md")
}

/// A path's folder, with its slash, and its file's name.
fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |at| at + 1))
}

fn is_curated(name: &str) -> bool {
    matches!(name, "MEMORY.md" | "USER.md")
}

/// A large export has `conversations-000.json` and so on.
fn is_conversations(name: &str) -> bool {
    let number = name.strip_prefix("conversations").and_then(|rest| rest.strip_suffix(".json"));
    number.is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_an_export_or_a_home_only_the_known_files_are_read() {
        let file = |layout, path: &str| Purpose::MemoryFile(layout, path.into());
        let cases = [
            ("conversations-001.json", Purpose::Export),
            ("chat.html", Purpose::Skip),
            ("file-abc/upload.pdf", Purpose::Skip),
        ];
        let homes = [
            ("all/notes.md", Purpose::IfKnown),
            ("all/hermes/memories/USER.md", file(Layout::Hermes, "memories/USER.md")),
            ("all/hermes/skills/ops/deploy/SKILL.md", Purpose::Skill),
            ("all/hermes/logs/agent.log", Purpose::Skip),
            ("all/claw/MEMORY.md", file(Layout::OpenClaw, "MEMORY.md")),
            ("all/claw/users/mei/USER.md", file(Layout::OpenClaw, "users/mei/USER.md")),
            (
                "all/claw/memory/2026-03-01-trip.md",
                file(Layout::OpenClaw, "memory/2026-03-01-trip.md"),
            ),
            ("all/claw/memory/dreaming/light/2026-03-01.md", Purpose::Skip),
            ("all/claw/DREAMS.md", Purpose::Skip),
            ("all/repo/MEMORY.md", file(Layout::OpenClaw, "MEMORY.md")),
            ("all/repo/README.md", Purpose::IfKnown),
        ];
        for cases in [&cases[..], &homes] {
            let (paths, expected): (Vec<_>, Vec<_>) = cases.iter().cloned().unzip();
            assert_eq!(purposes(&paths), expected);
        }
    }
}
