//! Hermes's entries. Only a `§` that is a line by itself parts two.

use super::FileEntry;

pub(super) const SEPARATOR: &str = "\n§\n";

pub(super) fn entries(text: &str) -> Vec<FileEntry> {
    let mut line = 1;
    let entry_of = |part: &str| {
        let entry = FileEntry { text: part.trim().into(), line, ..FileEntry::default() };
        line += part.matches('\n').count() as u64 + 2;
        entry
    };
    text.split(SEPARATOR).map(entry_of).filter(|entry| !entry.text.is_empty()).collect()
}

pub(super) fn disarmed(text: &str) -> String {
    let lines = text.split('\n').map(|line| if line == "§" { "\\§" } else { line });
    lines.collect::<Vec<_>>().join("\n")
}
