use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use memwell::{Error, Role};
use serde::Deserialize;
use serde_json::Value;

use super::{History, Question, read_json, time, unreadable};

#[derive(Deserialize)]
struct Batch {
    batch_number: u32,
    turns: Vec<Vec<Message>>,
}

#[derive(Deserialize)]
struct Message {
    id: i64,
    role: Role,
    content: String,
    time_anchor: Option<String>,
}

#[derive(Deserialize)]
struct Asked {
    question: String,
    #[serde(default)]
    source_chat_ids: Value,
    #[serde(default)]
    rubric: Value,
}

/// Reads one of BEAM's sizes, such as `chats/100K`: a folder with a numbered folder for each chat.
pub fn beam(path: &Path) -> Result<Vec<History>, Error> {
    let mut chats = BTreeMap::new();
    for entry in std::fs::read_dir(path).map_err(|error| unreadable(path, error))? {
        let entry = entry.map_err(|error| unreadable(path, error))?;
        let number = entry.file_name().to_str().and_then(|name| name.parse::<u32>().ok());
        chats.extend(number.map(|number| (number, entry.path())));
    }
    chats.values().map(|chat| history(chat)).collect()
}

fn history(chat: &Path) -> Result<History, Error> {
    // BEAM's own spelling.
    let shortened = Some(chat.join("chat_trunecated.json")).filter(|path| path.exists());
    let path = shortened.unwrap_or_else(|| chat.join("chat.json"));
    let mut history = History::default();
    let mut refs = HashMap::new();
    let mut at = "2024-01-01T00:00:00Z".parse()?;
    for Batch { batch_number, turns } in read_json::<Vec<Batch>>(&path)? {
        for message in turns.into_iter().flatten() {
            if let Some(anchor) = message.time_anchor.filter(|anchor| !anchor.is_empty()) {
                at = time(&path, "%B-%d-%Y", &anchor)?;
            }
            let text = without_markers(&message.content);
            if !text.is_empty() {
                refs.insert(message.id, history.say(batch_number, at, message.role, &text));
            }
        }
    }
    let path = chat.join("probing_questions/probing_questions.json");
    for (ability, questions) in read_json::<BTreeMap<String, Vec<Asked>>>(&path)? {
        for Asked { question, source_chat_ids, rubric } in questions {
            let mut question = Question::new(question, &ability, Value::Null);
            let points = rubric.as_array().into_iter().flatten().filter_map(Value::as_str);
            question.rubric = points.map(String::from).collect();
            let evidence =
                ids(&source_chat_ids).into_iter().filter_map(|id| refs.get(&id).cloned());
            match evidence.collect::<Vec<_>>() {
                none if none.is_empty() && ability == "abstention" => {
                    history.unanswerable.push(question)
                }
                evidence => history.ask(question, evidence),
            }
        }
    }
    Ok(history)
}

/// `->->` starts the generator's note to itself, which runs to the end of the line.
fn without_markers(mut content: &str) -> String {
    let mut text = String::new();
    while let Some((before, note)) = content.split_once("->->") {
        text.push_str(before.trim_end());
        content = note.find('\n').map_or("", |end| &note[end..]);
    }
    (text + content).trim().into()
}

fn ids(cited: &Value) -> Vec<i64> {
    match cited {
        Value::Array(parts) => parts.iter().flat_map(ids).collect(),
        Value::Object(parts) => parts.values().flat_map(ids).collect(),
        id => id.as_i64().into_iter().collect(),
    }
}
