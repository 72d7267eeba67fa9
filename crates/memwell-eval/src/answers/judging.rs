//! Each benchmark's method of scoring an answer from 0 to 1.

use memwell::{Result, Usage};
use serde::Deserialize;
use serde_json::json;

use super::llm_client::{Field, LlmClient};
use super::{ordering, token_f1};
use crate::benchmarks::{Benchmark, Question};
use crate::invalid;

const STATES_IT: &str = "It is correct if it states the reference answer, says the same in other \
    words, or sets out every step that leads to it. One that gives only a part of it is not.";
const OFF_BY_ONE: &str =
    "A count of days, weeks, months or the like may be one too high or too low.";
const UPDATED: &str = "The reference is the latest value of something that changed. A response is \
    correct if it gives that as the answer, even where it also mentions earlier values.";
const PERSONAL: &str = "The reference describes a response that would suit this user. One is correct \
    if it draws on what is known of the user and gets that right. It need not cover every point.";
const UNANSWERABLE: &str = "The conversation never gave the answer, and a reference only explains \
    why. A response is correct if it says that this is unknown or that a part is missing, even \
    where it adds related things that are known.";

/// LoCoMo takes an answer with one of these for an abstention.
const ABSTENTIONS: [&str; 2] = ["not mentioned", "no information available"];

#[derive(Clone, Copy)]
pub(super) enum Method<'a> {
    F1(&'a str),
    F1OfParts(&'a str),
    Abstains,
    Verdict { reference: &'a str, rules: &'static [&'static str] },
    Rubric(&'a [String]),
    Order(&'a [String]),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Met {
    Fully,
    Partly,
    No,
}

impl<'a> Method<'a> {
    /// `None` where the set gives nothing to judge by.
    pub(super) fn of(
        benchmark: Benchmark,
        question: &'a Question,
        is_answerable: bool,
    ) -> Option<Self> {
        let answer = question.answer.as_deref().filter(|answer| !answer.trim().is_empty());
        let verdict = |rules| Some(Self::Verdict { reference: answer?, rules });
        match (benchmark, question.category.as_str()) {
            (Benchmark::Beam, _) if question.rubric.is_empty() => None,
            (Benchmark::Beam, "event_ordering") => Some(Self::Order(&question.rubric)),
            (Benchmark::Beam, _) => Some(Self::Rubric(&question.rubric)),
            (Benchmark::Locomo, _) if !is_answerable => Some(Self::Abstains),
            (Benchmark::Locomo, "multi-hop") => answer.map(Self::F1OfParts),
            // What follows a semicolon is the reason for the answer.
            (Benchmark::Locomo, "open-domain") => answer?.split(';').next().map(Self::F1),
            (Benchmark::Locomo, _) => answer.map(Self::F1),
            _ if !is_answerable => Some(Self::Verdict {
                reference: answer.unwrap_or_default(),
                rules: &[UNANSWERABLE],
            }),
            (_, "temporal-reasoning") => verdict(&[STATES_IT, OFF_BY_ONE]),
            (_, "knowledge-update") => verdict(&[UPDATED]),
            (_, "single-session-preference") => verdict(&[PERSONAL]),
            _ => verdict(&[STATES_IT]),
        }
    }

    pub(super) fn score(
        self,
        question: &str,
        response: &str,
        judge: &LlmClient,
        usage: &mut Usage,
    ) -> Result<f64> {
        Ok(match self {
            Self::F1(reference) => token_f1::whole(response, reference),
            Self::F1OfParts(reference) => token_f1::by_parts(response, reference),
            Self::Abstains => {
                let response = response.to_lowercase();
                ABSTENTIONS.iter().any(|phrase| response.contains(phrase)).into()
            }
            Self::Verdict { reference, rules } => {
                let instructions =
                    format!("{}\n{}", include_str!("prompts/verdict.txt"), rules.join(" "));
                let data =
                    json!({"question": question, "reference": reference, "response": response});
                judge.ask::<bool>(&instructions, &data, Field::Correct, usage)?.into()
            }
            Self::Rubric(points) => {
                let mut sum = 0.0;
                for point in points {
                    let data = json!({"question": question, "point": point, "response": response});
                    sum += match judge.ask(
                        include_str!("prompts/rubric.txt"),
                        &data,
                        Field::Met,
                        usage,
                    )? {
                        Met::Fully => 1.0,
                        Met::Partly => 0.5,
                        Met::No => 0.0,
                    };
                }
                sum / points.len() as f64
            }
            Self::Order(events) => {
                ordering::score(events.len(), &align(events, response, judge, usage)?)
            }
        })
    }
}

/// For each line of the response, the place of the event that it tells of.
fn align(
    events: &[String],
    response: &str,
    judge: &LlmClient,
    usage: &mut Usage,
) -> Result<Vec<Option<usize>>> {
    let lines: Vec<_> = response.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() {
        return Ok(Vec::new());
    }
    let numbered: Vec<_> =
        (1..).zip(events).map(|(n, text): (u32, _)| json!({"n": n, "text": text})).collect();
    let data = json!({"events": numbered, "lines": lines});
    let numbers: Vec<usize> =
        judge.ask(include_str!("prompts/align.txt"), &data, Field::Events, usage)?;
    if numbers.len() != lines.len() || numbers.iter().any(|&number| number > events.len()) {
        let cause = "the judge didn't give an event's number, or 0, for each line of the answer";
        return Err(invalid(cause, "have a larger model judge"));
    }
    Ok(numbers.into_iter().map(|number| number.checked_sub(1)).collect())
}
