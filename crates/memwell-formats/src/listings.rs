//! Memories for people to read: as CSV for a spreadsheet, and as Markdown.

use memwell::{Memory, Page};
use serde_json::json;

pub(crate) const CSV_COLUMNS: [&str; 12] = [
    "id", "kind", "at", "session", "role", "speaker", "trust", "source", "ref", "tags", "metadata",
    "text",
];

/// The header row, after a byte order mark, without which Excel garbles anything but ASCII.
pub fn csv_header() -> String {
    format!("\u{FEFF}{}\r\n", CSV_COLUMNS.join(","))
}

/// One row, with its line ending.
pub fn csv_row(memory: &Memory) -> String {
    let label = |label: &Option<String>| label.clone().unwrap_or_default();
    let unless = |is_empty: bool, json: serde_json::Value| {
        if is_empty { String::new() } else { json.to_string() }
    };
    let cells = [
        memory.id.to_string(),
        memory.kind.to_string(),
        memory.at.to_string(),
        label(&memory.session),
        memory.role.to_string(),
        label(&memory.speaker),
        memory.trust.to_string(),
        memory.source.clone(),
        label(&memory.reference),
        unless(memory.tags.is_empty(), json!(memory.tags)),
        unless(memory.metadata.is_empty(), json!(memory.metadata)),
        memory.text.clone(),
    ];
    cells.map(|cell| csv_cell(&cell)).join(",") + "\r\n"
}

/// A quoted cell. An apostrophe keeps a spreadsheet from running it as a formula.
pub(crate) fn csv_cell(text: &str) -> String {
    let guard = if could_be_a_formula(text) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

/// The text that `csv_cell` was given.
pub(crate) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|_| could_be_a_formula(cell)).unwrap_or(cell)
}

/// Apostrophes of the text's own count too, so that guarding can be undone.
fn could_be_a_formula(text: &str) -> bool {
    let start = text.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// A heading of this level.
pub fn markdown_heading(level: usize, title: &str) -> String {
    format!("\n{} {}\n\n", "#".repeat(level), plain(&title.replace(['\n', '\r'], " ")))
}

/// An item of a list: when, who and what.
pub fn markdown_item(memory: &Memory, has_time: bool) -> String {
    let at = memory.at.to_string();
    let when = if has_time { format!("{} ", &at[11..16]) } else { String::new() };
    let who = match (memory.kind, &memory.speaker) {
        (memwell::Kind::Message, None) => memory.role.to_string(),
        (memwell::Kind::Message, Some(speaker)) => speaker.replace(['\n', '\r'], " "),
        (memwell::Kind::Passage, _) => memory.source.replace(['\n', '\r'], " "),
        (kind, _) => kind.to_string(),
    };
    let mark = if memory.trust == memwell::Trust::External { " (external)" } else { "" };
    let lines: Vec<_> =
        memory.text.replace("\r\n", "\n").trim().split(['\n', '\r']).map(plain).collect();
    format!("- {when}**{}**{mark}: {} `{}`\n", plain(who.trim()), lines.join("\\\n  "), memory.id)
}

/// A page's name, and its text in a code block that the text can't end.
pub fn markdown_page(page: &Page) -> String {
    let longest = page.text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{}{fence}\n{}\n{fence}\n", markdown_heading(3, &page.name), page.text.trim_end())
}

/// One line, so that no renderer makes a link, a picture, HTML or a heading of it.
fn plain(line: &str) -> String {
    let line = line.trim_start();
    let digits = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut text = String::with_capacity(line.len());
    for (at, c) in line.char_indices() {
        let opens_a_block =
            at == 0 && "-+=".contains(c) || at == digits && at > 0 && ".)".contains(c);
        if opens_a_block || "\\`*_[]<>#|~&$".contains(c) {
            text.push('\\');
        }
        text.push(if c.is_control() && c != '\t' { '\u{FFFD}' } else { c });
    }
    text
}
