use std::path::Path;

use memwell::{Error, Role};
use serde::Deserialize;
use serde_json::Value;

use super::{History, Question, read_json, time};

const TIME: &str = "%Y/%m/%d (%a) %H:%M";

#[derive(Deserialize)]
struct Item {
    question_id: String,
    question_type: String,
    question: String,
    question_date: String,
    #[serde(default)]
    answer: Value,
    haystack_dates: Vec<String>,
    haystack_sessions: Vec<Vec<Turn>>,
}

#[derive(Deserialize)]
struct Turn {
    role: Role,
    content: String,
    has_answer: Option<bool>,
}

/// Reads LongMemEval's `longmemeval_s.json`, or another of its files, plain or gzipped. Each
/// question has a history of its own.
pub fn longmemeval(path: &Path) -> Result<Vec<History>, Error> {
    let mut histories = Vec::new();
    for item in read_json::<Vec<Item>>(path)? {
        let mut history = History::default();
        let mut evidence = Vec::new();
        for (number, (turns, date)) in
            item.haystack_sessions.iter().zip(&item.haystack_dates).enumerate()
        {
            let at = time(path, TIME, date)?;
            for turn in turns.iter().filter(|turn| !turn.content.trim().is_empty()) {
                let reference = history.say(number, at, turn.role, &turn.content);
                evidence.extend((turn.has_answer == Some(true)).then_some(reference));
            }
        }
        let mut question = Question::new(item.question, &item.question_type, item.answer);
        question.now = Some(time(path, TIME, &item.question_date)?);
        match item.question_id.ends_with("_abs") {
            true => history.unanswerable.push(question),
            false => history.ask(question, evidence),
        }
        histories.push(history);
    }
    Ok(histories)
}
