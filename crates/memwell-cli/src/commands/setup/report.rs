//! What setup says that it did.

use console::style;
use serde::Serialize;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::Args;
use super::change::Change;
use super::entry::ConfigEntry;
use super::host::Host;
use super::launch::holds_password;
use crate::render::harmless;

#[derive(Serialize)]
pub(super) struct SetupReport {
    host: Host,
    undo: bool,
    dry_run: bool,
    changed: bool,
    files: Vec<FileReport>,
    next_step: String,
}

#[derive(Serialize)]
struct FileReport {
    path: String,
    action: Action,
    backup: Option<String>,
    diff: String,
    #[serde(skip)]
    is_own: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Create,
    Update,
    Remove,
    None,
}

impl SetupReport {
    pub(super) fn new(&Args { host, dry_run, undo }: &Args, changes: &[Change]) -> Self {
        let name = host.name();
        let changed = changes.iter().any(Change::is_needed);
        let remains =
            changes.iter().any(|change| !change.entries[1].is_empty()) && !host.takes_a_plugin();
        let next_step = match (changed, undo) {
            (true, _) if dry_run => {
                "Nothing was written. Run it without --dry-run to do so.".into()
            }
            (true, false) => format!("Restart {name} to start using Memwell."),
            (true, true) => format!("Restart {name} to finish. Your memories stay in the store."),
            (false, false) => format!("Already set up. Restart {name} if it doesn't show Memwell."),
            (false, true) if remains => {
                "Nothing to undo. Setup has no record of the entries there; remove them by hand."
                    .into()
            }
            (false, true) => "Nothing to undo.".into(),
        };
        let files = changes.iter().map(FileReport::new).collect();
        Self { host, undo, dry_run, changed, files, next_step }
    }

    pub(super) fn text(&self) -> String {
        let mut lines = Vec::new();
        for file in &self.files {
            let (done, planned) = match file.action {
                Action::Create => ("Created", "Would create"),
                Action::Update => ("Updated", "Would update"),
                Action::Remove => ("Removed", "Would remove"),
                Action::None => continue,
            };
            lines.extend(file.diff.lines().map(|line| match harmless(line) {
                line if line.starts_with('+') => style(line).green().to_string(),
                line if line.starts_with('-') => style(line).red().to_string(),
                line => line,
            }));
            let verb = if self.dry_run { planned } else { done };
            lines.push(format!("{verb} {}", harmless(&file.path)));
            lines.extend(file.backup.iter().map(|path| format!("Backup: {}", harmless(path))));
            lines.extend((!file.is_own).then(String::new));
        }
        lines.push(self.next_step.clone());
        lines.join("\n")
    }
}

impl FileReport {
    fn new(change: &Change) -> Self {
        let path = change.path.display().to_string();
        let action = match (&change.before, &change.after) {
            _ if !change.is_needed() => Action::None,
            (None, _) => Action::Create,
            (_, None) => Action::Remove,
            _ => Action::Update,
        };
        let backup = change.backup.as_ref().map(|path| path.display().to_string());
        Self { diff: diff(&path, &change.entries), path, action, backup, is_own: change.is_own() }
    }
}

/// Compares Memwell's values, not the file's lines. Even without context those could show secrets:
/// a neighbour gains a comma, or the whole file is one line.
fn diff(path: &str, [before, after]: &[Vec<ConfigEntry>; 2]) -> String {
    let is_new = |entry: &&ConfigEntry| before.iter().all(|old| old.place != entry.place);
    let mut hunks = String::new();
    for ConfigEntry { place, .. } in before.iter().chain(after.iter().filter(is_new)) {
        let [old, new] = [before, after].map(|entries| {
            let here = entries.iter().filter(|entry| entry.place == *place);
            here.flat_map(|entry| &entry.values).collect::<Vec<_>>()
        });
        let [old_text, new_text] = [&old, &new].map(|values| {
            values
                .iter()
                .map(|(key, value)| format!("{key}: {}\n", shown(value)))
                .collect::<String>()
        });
        if old != new {
            hunks += &format!("@@ {place} @@\n");
        }
        let lines = TextDiff::from_lines(&old_text, &new_text);
        for line in lines.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal) {
            hunks += &format!("{}{}", line.tag(), line.value());
        }
    }
    let path = harmless(path);
    if hunks.is_empty() { hunks } else { format!("--- {path}\n+++ {path}\n{hunks}") }
}

/// An entry written by hand may hold a password.
fn shown(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(shown).collect(),
        other if holds_password(&other.to_string()) => "(hidden: it holds a password)".into(),
        other => other.clone(),
    }
}
