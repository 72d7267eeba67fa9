use std::path::Path;

use memwell::Role;
use serde::Deserialize;

use super::{History, read_json, time};
use crate::Error;

const TIME: &str = "%Y/%m/%d (%a) %H:%M";

#[derive(Deserialize)]
struct Item {
    question_id: String,
    question_type: String,
    question: String,
    question_date: String,
    haystack_dates: Vec<String>,
    haystack_sessions: Vec<Vec<Turn>>,
}

#[derive(Deserialize)]
struct Turn {
    role: Role,
    content: String,
    has_answer: Option<bool>,
}

/// Reads LongMemEval's `longmemeval_s.json`, or another of its files, plain or gzipped.
pub fn longmemeval(path: &Path) -> Result<Vec<History>, Error> {
    let mut histories = Vec::new();
    // An id that ends so marks a question without an answer.
    for item in
        read_json::<Vec<Item>>(path)?.into_iter().filter(|i| !i.question_id.ends_with("_abs"))
    {
        let (mut history, mut evidence) = (History::default(), Vec::new());
        for (number, (turns, date)) in
            item.haystack_sessions.iter().zip(&item.haystack_dates).enumerate()
        {
            let at = time(path, TIME, date)?;
            for turn in turns.iter().filter(|turn| !turn.content.trim().is_empty()) {
                let reference = history.say(number, at, turn.role, &turn.content);
                evidence.extend((turn.has_answer == Some(true)).then_some(reference));
            }
        }
        let now = time(path, TIME, &item.question_date)?;
        history.ask(item.question, &item.question_type, evidence, Some(now));
        if !history.questions.is_empty() {
            histories.push(history);
        }
    }
    Ok(histories)
}
