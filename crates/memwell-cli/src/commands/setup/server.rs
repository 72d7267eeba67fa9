//! The server's entry under `mcpServers`, which Claude Code, Claude Desktop and Cursor share.

use serde_json::json;

use super::entry::{ConfigEntry, SERVER_KEYS, SERVER_NAME, name_taken};
use super::json::{self, Object};
use super::launch::Launch;
use crate::failure::Result;

const SERVERS: &str = "mcpServers";

pub(super) fn install(text: &str, launch: &Launch) -> Result<String> {
    let (root, top) = json::parse(text)?;
    let entry = top.object_or_new(SERVERS)?.object_or_new(SERVER_NAME)?;
    if entry.get("url")?.is_some() || entry.value("type")?.is_some_and(|kind| kind != "stdio") {
        return Err(name_taken(&entry.place));
    }
    entry.set("command", &json!(launch.binary))?;
    entry.set("args", &json!(launch.server_args))?;
    Ok(json::print(&root))
}

pub(super) fn revert(text: &str, original: &str) -> Result<String> {
    let (root, top) = json::parse(text)?;
    let (_original_root, original) = json::parse(original)?;
    let (Some(servers), Some(entry)) = (top.object(SERVERS)?, entry_in(&top)?) else {
        return Ok(text.into());
    };
    if let Some(earlier) = entry_in(&original)? {
        for key in SERVER_KEYS {
            earlier
                .value(key)?
                .map_or_else(|| entry.remove(key), |value| entry.set(key, &value))?;
        }
    } else {
        servers.remove(SERVER_NAME)?;
    }
    if original.get(SERVERS)?.is_none() {
        top.prune(SERVERS)?;
    }
    Ok(json::print(&root))
}

pub(super) fn entries(text: &str) -> Result<Vec<ConfigEntry>> {
    let (_root, top) = json::parse(text)?;
    let Some(entry) = entry_in(&top)? else { return Ok(Vec::new()) };
    let mut values = Vec::new();
    for key in SERVER_KEYS {
        values.extend(entry.value(key)?.map(|value| (key, value)));
    }
    Ok(vec![ConfigEntry { place: entry.place, values }])
}

fn entry_in(top: &Object) -> Result<Option<Object>> {
    top.object(SERVERS)?.map_or(Ok(None), |servers| servers.object(SERVER_NAME))
}
