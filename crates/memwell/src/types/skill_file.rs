//! `SKILL.md`, as agentskills.io defines it. It is read loosely, and written strictly.

use std::collections::HashMap;

use serde_json::Value;

use super::error::quoted;
use super::page_names;
use crate::{Arguments, Error, PageKind, Parameter, Result};

const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_FRONT_MATTER_BYTES: usize = 32 << 10;

pub(crate) struct SkillFile {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) body: String,
}

impl SkillFile {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let (front, body) = split(text).ok_or_else(|| fault("has no front matter"))?;
        if front.len() > MAX_FRONT_MATTER_BYTES {
            return Err(fault(format!("has over {MAX_FRONT_MATTER_BYTES} bytes of front matter")));
        }
        let fields: Value = serde_saphyr::from_str(front).map_err(|error| {
            let cause = error.without_snippet();
            Error::invalid(format!("the skill's front matter isn't valid YAML: {cause}"))
                .with_hint("correct it; a value with a colon needs quotes around it")
        })?;
        let field = |key| scalar(&fields[key]).ok_or_else(|| fault(format!("has no `{key}`")));
        let name = field("name")?;
        let description = field("description")?;
        let length = description.chars().count();
        if length > MAX_DESCRIPTION_CHARS {
            return Err(Error::invalid(format!(
                "the skill's description has {length} characters, over the limit of \
                 {MAX_DESCRIPTION_CHARS}"
            ))
            .with_hint("move the details into its body"));
        }
        let declared = [&fields["metadata"]["parameters"], &fields["parameters"]];
        let parameters = declared.into_iter().flat_map(parameters).map(checked);
        Ok(Self {
            name: page_names::checked(PageKind::Skill, &name)?,
            description,
            parameters: parameters.collect::<Result<_>>()?,
            body: body.trim_matches(['\r', '\n']).into(),
        })
    }

    /// JSON's strings are YAML's too.
    pub(crate) fn render(&self) -> String {
        let [name, description] = [&self.name, &self.description].map(|text| Value::from(&**text));
        let mut text = format!("---\nname: {name}\ndescription: {description}\n");
        if !self.parameters.is_empty() {
            let declare = |Parameter { name, default }: &Parameter| match default {
                Some(default) => format!("{name}={default}"),
                None => name.clone(),
            };
            let list = self.parameters.iter().map(declare).collect::<Vec<_>>().join(", ");
            text += &format!("metadata:\n  parameters: {}\n", Value::from(list));
        }
        format!("{text}---\n\n{}\n", self.body.trim())
    }

    /// The body with each `{{name}}` filled in, and the parameters that have no value.
    pub(crate) fn fill(
        &self,
        arguments: &Arguments,
        most_bytes: usize,
    ) -> Result<(String, Vec<String>)> {
        // In reverse, so that the first declaration of a name counts.
        let by_name: HashMap<_, _> =
            self.parameters.iter().rev().map(|it| (it.name.as_str(), it)).collect();
        let declared = |name: &str| by_name.get(name).copied();
        if let Some(unknown) = arguments.keys().find(|name| declared(name).is_none()) {
            let known: Vec<_> = self.parameters.iter().map(|known| known.name.as_str()).collect();
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            return Err(Error::invalid(format!("the skill has no parameter {}", quoted(unknown)))
                .with_hint(format!("it takes {known}")));
        }
        let value = |name: &str| arguments.get(name).or(declared(name)?.default.as_ref());
        // One pass, so that a value is never read as a placeholder.
        let mut pieces = self.body.split("{{");
        let mut body = String::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let filled =
                piece.split_once("}}").and_then(|(name, rest)| Some((value(name.trim())?, rest)));
            body.extend(filled.map_or(["{{", piece], |(value, rest)| [value, rest]));
            if body.len() > most_bytes {
                let cause = format!(
                    "with its arguments, the skill is over the limit of {most_bytes} bytes"
                );
                return Err(Error::invalid(cause)
                    .with_hint("give shorter ones, or use each in fewer places"));
            }
        }
        let names = self.parameters.iter().map(|parameter| parameter.name.clone());
        Ok((body, names.filter(|name| value(name).is_none()).collect()))
    }
}

/// The front matter keeps its opening line, so that YAML's errors name the file's own lines.
fn split(text: &str) -> Option<(&str, &str)> {
    // A client may have sent the file with its byte order mark, and it is stored so.
    let text = text.trim_start_matches(['\u{FEFF}', '\r', '\n']);
    let mut lines = text.split_inclusive('\n');
    let mut end = lines.next().filter(|line| line.trim_end() == "---")?.len();
    for line in lines {
        if line.trim_end() == "---" {
            return Some((&text[..end], &text[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// From `a, b=1`, from a list of such or of `{name, default}`, or from a map of defaults.
fn parameters(declared: &Value) -> Vec<Parameter> {
    let with = |name: &str, default| Parameter { name: name.trim().into(), default };
    match declared {
        Value::String(list) => (list.split(',').filter(|entry| !entry.trim().is_empty()))
            .map(|entry| match entry.split_once('=') {
                Some((name, default)) => with(name, Some(default.trim().into())),
                None => with(entry, None),
            })
            .collect(),
        Value::Array(entries) => (entries.iter())
            .flat_map(|entry| match scalar(&entry["name"]) {
                Some(name) => vec![with(&name, scalar(&entry["default"]))],
                None => parameters(entry),
            })
            .collect(),
        Value::Object(entries) => (entries.iter())
            .map(|(name, value)| with(name, scalar(value).or_else(|| scalar(&value["default"]))))
            .collect(),
        _ => Vec::new(),
    }
}

fn checked(parameter: Parameter) -> Result<Parameter> {
    let name = &parameter.name;
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-')) {
        return Err(Error::invalid(format!("{} can't name a parameter", quoted(name)))
            .with_hint("declare them as `parameters: \"service, region=eu\"` under `metadata`"));
    }
    Ok(parameter)
}

fn fault(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the skill {cause}"))
        .with_hint("start it with a `name:` and a `description:` line between two lines of ---")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_front(fields: &str) -> Result<SkillFile> {
        SkillFile::parse(&format!(
            "---\nname: ship\n{fields}\n---\nShip {{{{ app }}}} to {{{{env}}}}."
        ))
    }

    #[test]
    fn parameters_read_alike_in_every_spelling() {
        for declared in [
            "metadata:\n  parameters: app, env=staging",
            "parameters: [app, env=staging]",
            "parameters:\n- name: app\n- name: env\n  default: staging",
            "parameters: {app: , env: staging}",
        ] {
            let skill = with_front(&format!("description: >\n  Ships it.\n{declared}")).unwrap();
            let again = SkillFile::parse(&skill.render()).unwrap();
            assert_eq!((&*again.description, &again.parameters), ("Ships it.", &skill.parameters));
            let filled = again.fill(&Arguments::new(), usize::MAX).unwrap();
            assert_eq!(filled, ("Ship {{ app }} to staging.".into(), vec!["app".into()]));
            let filled =
                again.fill(&[("app".into(), "{{env}}".into())].into(), usize::MAX).unwrap();
            assert_eq!(filled, ("Ship {{env}} to staging.".into(), vec![]));
        }
    }

    #[test]
    fn a_malformed_skill_names_its_fault() {
        let cause = |result: Result<SkillFile>| result.err().unwrap().to_string();
        assert!(cause(SkillFile::parse("# Ship")).contains("no front matter"));
        assert!(cause(SkillFile::parse("---\n- a\n---\n")).contains("no `name`"));
        assert!(cause(with_front("description:")).contains("no `description`"));
        assert!(cause(with_front("description: Use when: asked")).contains("line 3"));
        assert!(cause(with_front(&format!("description: {}", "字".repeat(1025)))).contains("1025"));
        assert!(cause(with_front(&format!("description: {}", "[".repeat(9000)))).contains("YAML"));
    }
}
