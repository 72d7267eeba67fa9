//! The server's entry in Codex's TOML.

use similar::{ChangeTag, TextDiff};
use toml_edit::{Array, DocumentMut, InlineTable, Item, TableLike, Value};

use super::entry::{ConfigEntry, SERVER_KEYS, SERVER_NAME, malformed, name_taken};
use super::launch::Launch;
use crate::failure::Result;

const SERVERS: &str = "mcp_servers";
const PLACE: &str = "mcp_servers.memwell";

pub(super) fn install(text: &str, launch: &Launch) -> Result<String> {
    let (text, mut document) = with_entry(text)?;
    let printed = document.to_string();
    if let Some(servers) = document.get_mut(SERVERS).and_then(Item::as_inline_table_mut) {
        servers.get_or_insert(SERVER_NAME, InlineTable::new());
    }
    if let Some(entry) = entry_mut(&mut document) {
        if entry.contains_key("url") {
            return Err(name_taken(PLACE));
        }
        set(entry, "command", launch.binary.as_str().into());
        set(entry, "args", Array::from_iter(&launch.server_args).into());
    }
    Ok(carry_over(&text, &printed, &document.to_string()))
}

/// A new table goes at the very end, where toml_edit would put it above the last comments.
fn with_entry(text: &str) -> Result<(String, DocumentMut)> {
    let document = parse(text)?;
    if entry_in(&document)?.is_some() || document.get(SERVERS).is_some_and(Item::is_inline_table) {
        return Ok((text.into(), document));
    }
    let gap = if text.is_empty() { 0 } else { 1 + usize::from(!text.ends_with('\n')) };
    let text = format!("{text}{}[{PLACE}]{}", line_end(text).repeat(gap), line_end(text));
    parse(&text).map(|document| (text, document))
}

pub(super) fn revert(text: &str, original: &str) -> Result<String> {
    let mut document = parse(text)?;
    let original = parse(original)?;
    let printed = document.to_string();
    if let (Some(earlier), Some(entry)) = (entry_in(&original)?, entry_mut(&mut document)) {
        for key in SERVER_KEYS {
            match earlier.get(key).and_then(Item::as_value) {
                Some(value) => set(entry, key, value.clone()),
                None => _ = entry.remove(key),
            }
        }
    } else if let Some(servers) = document.get_mut(SERVERS).and_then(Item::as_table_like_mut) {
        servers.remove(SERVER_NAME);
    }
    Ok(carry_over(text, &printed, &document.to_string()))
}

pub(super) fn entries(text: &str) -> Result<Vec<ConfigEntry>> {
    let document = parse(text)?;
    let Some(entry) = entry_in(&document)? else { return Ok(Vec::new()) };
    let value = |key| Some((key, plain(entry.get(key)?.as_value()?)));
    let values = SERVER_KEYS.into_iter().filter_map(value).collect();
    Ok(vec![ConfigEntry { place: PLACE.into(), values }])
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        malformed(format!("line {line}: {}", error.message()))
    })
}

fn entry_in(document: &DocumentMut) -> Result<Option<&dyn TableLike>> {
    fn table<'a>(item: Option<&'a Item>, place: &str) -> Result<Option<&'a dyn TableLike>> {
        let refusal = || malformed(format!("`{place}` is not a table"));
        item.map(|item| item.as_table_like().ok_or_else(refusal)).transpose()
    }
    let servers = table(document.get(SERVERS), SERVERS)?;
    table(servers.and_then(|servers| servers.get(SERVER_NAME)), PLACE)
}

fn entry_mut(document: &mut DocumentMut) -> Option<&mut dyn TableLike> {
    let servers = document.as_table_mut().get_mut(SERVERS)?.as_table_like_mut()?;
    servers.get_mut(SERVER_NAME)?.as_table_like_mut()
}

/// Leaves an equal value as it is written, and keeps the comment after one that differs.
fn set(entry: &mut dyn TableLike, key: &str, mut value: Value) {
    match entry.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) if plain(old) == plain(&value) => {}
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => _ = entry.insert(key, Item::Value(value)),
    }
}

/// Codex takes only strings here, so anything else is null.
fn plain(value: &Value) -> serde_json::Value {
    match value {
        Value::Array(items) => items.iter().map(plain).collect(),
        other => other.as_str().into(),
    }
}

fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Makes in `text` the edit that turned `printed` into `edited`. Printing alone would change line
/// ends, regroup dotted keys, and drop the comments above a table that was removed.
fn carry_over(text: &str, printed: &str, edited: &str) -> String {
    if printed == edited {
        return text.into();
    }
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let end = line_end(text);
    let is_comment = |at: usize| lines.get(at).is_some_and(|l| l.trim_start().starts_with('#'));
    let mut result = String::new();
    for change in TextDiff::from_lines(printed, edited).iter_all_changes() {
        let own = change.old_index().and_then(|at| Some((at, *lines.get(at)?)));
        let line = match (change.tag(), own) {
            (ChangeTag::Insert, _) => change.value().trim_end_matches(['\r', '\n']),
            (ChangeTag::Equal, Some((_, line))) => line,
            (_, Some((at, line))) if is_comment(at) => line,
            (_, Some((at, line))) if line.trim().is_empty() && is_comment(at + 1) => line,
            _ => continue,
        };
        result.extend([line, if line.ends_with('\n') { "" } else { end }]);
    }
    // The lines don't correspond if Memwell's own keys are among the regrouped ones.
    let meaning = |text: &str| text.parse::<toml::Table>().ok();
    match meaning(&result) {
        Some(table) if Some(&table) == meaning(edited).as_ref() => result,
        _ => edited.lines().flat_map(|line| [line, end]).collect(),
    }
}
