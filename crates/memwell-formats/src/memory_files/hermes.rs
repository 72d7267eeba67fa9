//! Hermes's entries. Only a `§` that is a line by itself parts two.

use super::Entry;

pub(super) const SEPARATOR: &str = "\n§\n";

pub(super) fn entries(text: &str) -> Vec<Entry> {
    let mut line = 1;
    let entry_of = |part: &str| {
        let entry = Entry { text: part.trim().into(), line, ..Entry::default() };
        line += part.matches('\n').count() as u64 + 2;
        entry
    };
    text.split(SEPARATOR).map(entry_of).filter(|entry| !entry.text.is_empty()).collect()
}

pub(super) fn disarmed(text: &str) -> String {
    text.split('\n')
        .map(|line| if line == "§" { "\\§" } else { line })
        .collect::<Vec<_>>()
        .join("\n")
}
