//! Claude Code's hooks. Each event has a list of groups, and each group a list of hooks.

use std::path::Path;

use jsonc_parser::json;
use serde_json::Value;

use super::entry::ConfigEntry;
use super::json::{Object, parse, print};
use super::launch::{CARRIED_FLAGS, Launch};
use crate::failure::Result;

const HOOKS: &str = "hooks";
const EVENTS: [&str; 5] = ["SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "PostCompact"];

struct InstalledHook {
    group: Object,
    hook: Object,
    command: Value,
}

pub(super) fn install(text: &str, launch: &Launch, binaries: &[&str]) -> Result<String> {
    let (root, top) = parse(text)?;
    let events = top.object_or_new(HOOKS)?;
    let command = launch.hook_command.as_str();
    for event in EVENTS {
        let found = find(&top, event, binaries)?;
        found.iter().try_for_each(|found| found.hook.set("command", &command.into()))?;
        if found.is_empty() {
            let group = json!({ "hooks": [{ "type": "command", "command": command }] });
            events.node.array_value_or_set(event).append(group);
        }
    }
    Ok(print(&root))
}

pub(super) fn revert(text: &str, original: &str, binaries: &[&str]) -> Result<String> {
    let (root, top) = parse(text)?;
    let (_original_root, original) = parse(original)?;
    let Some(events) = top.object(HOOKS)? else { return Ok(text.into()) };
    let earlier_events = original.object(HOOKS)?;
    for event in EVENTS {
        let mut earlier = find(&original, event, binaries)?.into_iter();
        for InstalledHook { group, hook, .. } in find(&top, event, binaries)? {
            match earlier.next() {
                Some(earlier) => hook.set("command", &earlier.command)?,
                None if group.objects(HOOKS)?.len() == 1 => group.node.remove(),
                None => hook.node.remove(),
            }
        }
        if earlier_events.as_ref().is_none_or(|events| events.node.get(event).is_none()) {
            events.prune(event)?;
        }
    }
    if earlier_events.is_none() {
        top.prune(HOOKS)?;
    }
    Ok(print(&root))
}

pub(super) fn entries(text: &str, binaries: &[&str]) -> Result<Vec<ConfigEntry>> {
    let (_root, top) = parse(text)?;
    let mut entries = Vec::new();
    for event in EVENTS {
        let found = find(&top, event, binaries)?;
        let values: Vec<_> = found.into_iter().map(|found| ("command", found.command)).collect();
        if !values.is_empty() {
            entries.push(ConfigEntry { place: format!("{HOOKS}.{event}"), values });
        }
    }
    Ok(entries)
}

fn find(top: &Object, event: &str, binaries: &[&str]) -> Result<Vec<InstalledHook>> {
    let Some(events) = top.object(HOOKS)? else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for group in events.objects(event)? {
        for hook in group.objects(HOOKS)? {
            let is_ours = |command: &Value| command.as_str().is_some_and(|c| is_ours(c, binaries));
            if let Some(command) = hook.value("command")?.filter(is_ours) {
                found.push(InstalledHook { group: group.clone(), hook, command });
            }
        }
    }
    Ok(found)
}

/// `memwell hook` with settings, and nothing else: a pipeline around it is the user's own.
fn is_ours(command: &str, binaries: &[&str]) -> bool {
    let Some(words) = shlex::split(command) else { return false };
    let mut words = words.iter().map(String::as_str);
    let is_memwell = words.next().map(Path::new).is_some_and(|program| {
        program.file_name().is_some_and(|name| name == "memwell" || name == "memwell.exe")
            || binaries.iter().any(|binary| Path::new(binary) == program)
    });
    let mut others = Vec::new();
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((flag, _)) if CARRIED_FLAGS.contains(&flag) => {}
            None if CARRIED_FLAGS.contains(&word) => _ = words.next(),
            _ => others.push(word),
        }
    }
    is_memwell && others == ["hook"]
}
