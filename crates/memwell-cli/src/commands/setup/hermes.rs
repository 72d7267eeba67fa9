//! `memory.provider` in Hermes's YAML. No library keeps its comments, so one line is edited, and
//! the result is read back.

use serde_json::{Value, json};

use super::entry::{ConfigEntry, SERVER_NAME, malformed};
use crate::failure::Result;

pub(super) fn install(text: &str) -> Result<String> {
    with_provider(text, &SERVER_NAME.into())
}

pub(super) fn revert(text: &str, original: &str) -> Result<String> {
    if parse(text)?["memory"]["provider"] != SERVER_NAME {
        return Ok(text.into());
    }
    let earlier = parse(original)?["memory"]["provider"].as_str().unwrap_or_default().into();
    with_provider(text, &earlier)
}

pub(super) fn entries(text: &str) -> Result<Vec<ConfigEntry>> {
    let provider = parse(text)?["memory"]["provider"].clone();
    let is_set = provider.as_str().is_some_and(|name| !name.is_empty());
    Ok(Vec::from_iter(
        is_set
            .then(|| ConfigEntry { place: "memory".into(), values: vec![("provider", provider)] }),
    ))
}

fn parse(text: &str) -> Result<Value> {
    let config: Option<Value> = serde_saphyr::from_str(text).map_err(|error| {
        let line = error.location().map_or(0, |place| place.line());
        malformed(format!("line {line} isn't valid YAML"))
    })?;
    Ok(config.filter(|it| !it.is_null()).unwrap_or(json!({})))
}

fn with_provider(text: &str, provider: &Value) -> Result<String> {
    let mut wanted = parse(text)?;
    if wanted["memory"]["provider"] == *provider {
        return Ok(text.into());
    }
    let unfit = || {
        malformed(format!(
            "`memory` can't be edited; write it as a block, with the line `provider: {provider}`"
        ))
    };
    if !wanted.is_object() || !(wanted["memory"].is_object() || wanted["memory"].is_null()) {
        return Err(unfit());
    }
    wanted["memory"]["provider"] = provider.clone();
    let edited = edited(text, &provider.to_string());
    if parse(&edited).ok() == Some(wanted) { Ok(edited) } else { Err(unfit()) }
}

fn edited(text: &str, provider: &str) -> String {
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<_> = text.lines().map(String::from).collect();
    let start = lines.iter().position(|line| line.starts_with("memory:")).unwrap_or(lines.len());
    match lines.get_mut(start) {
        Some(line) => {
            let empty = [" {}", " null", " ~"]
                .into_iter()
                .find(|it| line["memory:".len()..].starts_with(it));
            *line = line.replacen(empty.unwrap_or_default(), "", 1);
        }
        None => lines.push("memory:".into()),
    }
    let is_filler = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let block = (start + 1..lines.len()).filter(|&at| !is_filler(&lines[at]));
    let block: Vec<_> = block.take_while(|&at| lines[at].starts_with(' ')).collect();
    let indent = block.first().map_or(2, |&at| lines[at].len() - lines[at].trim_start().len());
    let key = format!("{:indent$}provider:", "");
    match block.into_iter().find(|&at| lines[at].starts_with(&key)) {
        Some(at) => {
            let comment = lines[at].find(" #").map_or("", |start| &lines[at][start..]);
            lines[at] = format!("{key} {provider}{comment}");
        }
        None => lines.insert(start + 1, format!("{key} {provider}")),
    }
    lines.join(ending) + ending
}
