//! Single values at their places in a file of JSON5: OpenClaw's configuration, and a plug-in's settings.

use serde_json::{Value, json};

use super::entry::{ConfigEntry, SERVER_NAME, malformed};
use super::json::{self, Object};
use super::launch::Launch;
use crate::failure::Result;

/// The objects that lead to a key, and the key.
pub(super) type Places = &'static [(&'static [&'static str], &'static str)];

const ENTRY: &[&str] = &["plugins", "entries", SERVER_NAME];
const CORE: &[&str] = &["plugins", "entries", "memory-core"];
const CONFIG: &[&str] = &["plugins", "entries", SERVER_NAME, "config"];

pub(super) const OPENCLAW: Places = &[
    (&["plugins", "slots"], "memory"),
    (&["plugins"], "allow"),
    // OpenClaw's own memory would stay loaded for its dreams, and its tools would hide ours.
    (CORE, "enabled"),
    (ENTRY, "enabled"),
    // Without it, the host calls no hook that sees the conversation.
    (&["plugins", "entries", SERVER_NAME, "hooks"], "allowConversationAccess"),
    (CONFIG, "command"),
    (CONFIG, "args"),
    (CONFIG, "url"),
    (CONFIG, "space"),
];
pub(super) const PLUGIN: Places = &[(&[], "command"), (&[], "args"), (&[], "url"), (&[], "space")];

/// The value that the key is to have. `None` takes the key out.
fn wanted(path: &[&str], key: &str, old: Option<Value>, launch: &Launch) -> Option<Value> {
    let is_private = launch.url.is_none();
    match key {
        "memory" => Some(SERVER_NAME.into()),
        // A list that is there, and not empty, shuts out all other plug-ins.
        "allow" => old.map(|mut list| {
            if let Some(ids) = list.as_array_mut()
                && !ids.is_empty()
                && !ids.contains(&SERVER_NAME.into())
            {
                ids.push(SERVER_NAME.into());
            }
            list
        }),
        "command" => is_private.then(|| json!(launch.binary)),
        "args" => is_private.then(|| json!(launch.flags)),
        "url" => launch.url.clone().map(Value::from),
        "space" => launch.space.clone().map(Value::from).or(old),
        _ => Some((path != CORE).into()),
    }
}

pub(super) fn install(places: Places, text: &str, launch: &Launch) -> Result<String> {
    let (root, top) = json::parse_json5(text)?;
    let denied = value_at(&top, &["plugins"], "deny")?.unwrap_or_default();
    let is_denied = denied.as_array().is_some_and(|ids| ids.contains(&SERVER_NAME.into()));
    if is_denied || value_at(&top, &["plugins"], "enabled")? == Some(false.into()) {
        return Err(malformed(
            "`plugins.enabled` or `plugins.deny` would keep the plug-in from loading".into(),
        ));
    }
    for (path, key) in places {
        let mut holder = top.clone();
        for step in *path {
            if holder.get("$include")?.is_some()
                && (!holder.place.is_empty() || holder.get(step)?.is_none())
            {
                let place = holder.place_of(step);
                return Err(malformed(format!(
                    "`{place}` may come from an included file; write it out here"
                )));
            }
            holder = holder.object_or_new(step)?;
        }
        put(&holder, key, wanted(path, key, holder.value(key)?, launch))?;
    }
    Ok(json::print(&root))
}

pub(super) fn revert(places: Places, text: &str, original: &str) -> Result<String> {
    let (root, top) = json::parse_json5(text)?;
    let (_original_root, original) = json::parse_json5(original)?;
    for (path, key) in places {
        let Some(holder) = find(&top, path)? else { continue };
        let now = holder.value(key)?;
        let mut earlier = value_at(&original, path, key)?;
        match (*key, now) {
            ("memory", now) if now != Some(SERVER_NAME.into()) => continue,
            ("allow", Some(Value::Array(mut ids))) => {
                let was_there = earlier
                    .as_ref()
                    .and_then(Value::as_array)
                    .is_some_and(|old| old.contains(&SERVER_NAME.into()));
                // An empty list would let every plug-in in.
                let is_alone = ids.len() == 1;
                ids.retain(|id| was_there || is_alone || id != SERVER_NAME);
                earlier = Some(ids.into());
            }
            ("allow", _) => continue,
            _ => {}
        }
        put(&holder, key, earlier)?;
    }
    // The host warns of an entry whose plug-in is gone.
    if let (Some(entries), None) = (find(&top, &ENTRY[..2])?, find(&original, ENTRY)?) {
        entries.remove(SERVER_NAME)?;
    }
    for path in [&["plugins", "slots"][..], CORE, &ENTRY[..2], &ENTRY[..1]] {
        let last = path[path.len() - 1];
        let parent = find(&top, &path[..path.len() - 1])?;
        if let (Some(parent), None) = (parent, find(&original, path)?) {
            parent.prune(last)?;
        }
    }
    Ok(json::print(&root))
}

pub(super) fn entries(places: Places, text: &str) -> Result<Vec<ConfigEntry>> {
    let (_root, top) = json::parse_json5(text)?;
    let mut entries = Vec::<ConfigEntry>::new();
    for (path, key) in places {
        let Some(value) = value_at(&top, path, key)? else { continue };
        let is_shared = ["memory", "allow"].contains(key);
        if is_shared && !value.to_string().contains(SERVER_NAME) {
            continue;
        }
        let place = if path.is_empty() { "settings".into() } else { path.join(".") };
        match entries.last_mut().filter(|last| last.place == place) {
            Some(entry) => entry.values.push((key, value)),
            None => entries.push(ConfigEntry { place, values: vec![(key, value)] }),
        }
    }
    Ok(entries)
}

fn put(holder: &Object, key: &str, value: Option<Value>) -> Result {
    value.map_or_else(|| holder.remove(key), |value| holder.set(key, &value))
}

fn find(top: &Object, path: &[&str]) -> Result<Option<Object>> {
    path.iter()
        .try_fold(Some(top.clone()), |holder, step| holder.map_or(Ok(None), |it| it.object(step)))
}

fn value_at(top: &Object, path: &[&str], key: &str) -> Result<Option<Value>> {
    find(top, path)?.map_or(Ok(None), |holder| holder.value(key))
}
