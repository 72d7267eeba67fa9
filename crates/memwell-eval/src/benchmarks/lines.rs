use std::path::Path;

use memwell::{Error, Limits, RecallRequest};
use memwell_formats::decoding::{UTF_8, decode};
use memwell_formats::{Fields, JsonLines, message_of, query_of};
use serde_json::Value;

use super::{History, Question, open, unreadable};
use crate::invalid;

/// Reads a set of one's own: `NAME.jsonl` with message lines, and beside it `NAME.questions.jsonl`
/// with lines of `{query, evidence, now?, category?, answer?, unanswerable?}`, where the evidence is
/// a list of refs.
pub fn lines(path: &Path) -> Result<Vec<History>, Error> {
    let mut history = History::default();
    for_each_line(path, |fields| {
        history.messages.push(message_of(fields)?);
        Ok(())
    })?;
    for_each_line(&path.with_extension("questions.jsonl"), |fields| {
        let request = query_of(fields, &RecallRequest::new(""))?;
        let evidence = fields.labels("evidence")?;
        let is_known =
            |cited: &&String| history.messages.iter().any(|m| m.reference.as_ref() == Some(cited));
        if let Some(unknown) = evidence.iter().find(|cited| !is_known(cited)) {
            return Err(invalid(format!("no message has the ref {unknown:?}"), "cite a `ref`"));
        }
        let category = fields.label("category")?.unwrap_or_else(|| "all".into());
        let mut question = Question::new(request.query, &category, fields.take("answer"));
        question.now = request.now;
        match fields.take("unanswerable") {
            Value::Null | Value::Bool(false) => history.ask(question, evidence),
            Value::Bool(true) if evidence.is_empty() => history.unanswerable.push(question),
            Value::Bool(true) => {
                return Err(invalid(
                    "an unanswerable question has evidence",
                    "remove one of the two",
                ));
            }
            _ => {
                return Err(invalid(
                    "`unanswerable` is neither true nor false",
                    "write it without quotes",
                ));
            }
        }
        Ok(())
    })?;
    Ok(vec![history])
}

/// Reads a text file with one question a line.
pub fn off_topic_questions(path: &Path) -> Result<Vec<String>, Error> {
    let text = std::io::read_to_string(decode(open(path)?, Some(UTF_8)))
        .map_err(|error| unreadable(path, error))?;
    let lines = text.lines().map(str::trim);
    Ok(lines.filter(|line| !line.is_empty()).map(String::from).collect())
}

fn for_each_line(
    path: &Path,
    mut take: impl FnMut(&mut Fields) -> Result<(), Error>,
) -> Result<(), Error> {
    JsonLines::new(open(path)?, Limits::default()).try_for_each(|(number, line)| {
        line.map_err(Error::from)
            .and_then(|mut fields| take(&mut fields))
            .map_err(|error| error.with_context(format!("{}, line {number}", path.display())))
    })
}
