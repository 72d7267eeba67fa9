//! `--answer`: an LLM answers each question from a context, and the answer is judged.

mod judging;
mod llm_client;
mod ordering;
mod token_f1;

use std::collections::BTreeMap;

use memwell::{Context, Result, Usage};
use serde::Serialize;
use serde_json::json;

use self::judging::Method;
use self::llm_client::{Field, LlmClient};
use crate::benchmarks::{Benchmark, History, Question};
use crate::evaluation::{Evaluation, Progress};
use crate::invalid;
use crate::mean::{Mean, MeanCount};

/// So many failures in a row are the endpoint's fault, and not the questions'.
const MOST_FAILURES: u32 = 5;

/// The scores are percentages, averaged over the judged questions.
#[derive(Default, Serialize)]
pub(super) struct Answers {
    judged: u64,
    /// A call failed, so they have no score.
    failed: u64,
    /// The set gives nothing to judge them by, so they weren't asked.
    skipped: u64,
    score: Mean,
    answerable: Mean,
    unanswerable: Mean,
    by_category: BTreeMap<String, Mean>,
    context_tokens: MeanCount,
    answering: Usage,
    judging: Usage,
}

pub(super) struct Examiner<'a> {
    observer: &'a dyn Fn(Progress),
    benchmark: Benchmark,
    answerer: LlmClient,
    judge: LlmClient,
    /// The same for every question, since a hint at its category would give abstention away.
    instructions: String,
    failures_in_a_row: u32,
    has_judged: bool,
}

impl<'a> Examiner<'a> {
    /// Fails before anything is imported or sent, where the run could come to nothing.
    pub(super) fn if_asked(
        evaluation: &Evaluation<'a>,
        histories: &[History],
    ) -> Result<Option<Self>> {
        let Some(settings) = evaluation.answerer.clone() else { return Ok(None) };
        let benchmark = evaluation.benchmark;
        if histories
            .iter()
            .flat_map(|history| asked(benchmark, history))
            .all(|(.., method)| method.is_none())
        {
            let hint = "give each question its `answer`, or in BEAM its `rubric`";
            return Err(invalid("no question has an answer to judge by", hint)
                .with_context(evaluation.path.display()));
        }
        let mut judges = settings.clone();
        judges.model = evaluation.judge.clone().unwrap_or(judges.model);
        let form = match benchmark {
            Benchmark::Locomo => include_str!("prompts/answer-briefly.txt"),
            _ => include_str!("prompts/answer-fully.txt"),
        };
        Ok(Some(Self {
            observer: evaluation.observer,
            benchmark,
            answerer: LlmClient::new(settings)?,
            judge: LlmClient::new(judges)?,
            instructions: format!("{}\n{form}", include_str!("prompts/answer.txt")),
            failures_in_a_row: 0,
            has_judged: false,
        }))
    }

    pub(super) fn examine(
        &mut self,
        history: &History,
        context: impl Fn(&Question) -> Result<Context>,
        answers: &mut Option<Answers>,
    ) -> Result<()> {
        let answers = answers.get_or_insert_default();
        for (question, is_answerable, method) in asked(self.benchmark, history) {
            let Some(method) = method else {
                answers.skipped += 1;
                continue;
            };
            let context = context(question)?;
            match self.score(question, &context, method, answers) {
                Ok(score) => {
                    answers.add(question, is_answerable, score);
                    answers.context_tokens.add(context.tokens as f64);
                    self.failures_in_a_row = 0;
                    self.has_judged = true;
                }
                Err(failure) => {
                    answers.failed += 1;
                    self.failures_in_a_row += 1;
                    if self.failures_in_a_row == MOST_FAILURES {
                        return Err(failure
                            .with_context(format!("{MOST_FAILURES} questions failed in a row")));
                    }
                    (self.observer)(Progress::Unscored(
                        failure.with_context("a question is left without a score"),
                    ));
                }
            }
        }
        Ok(())
    }

    fn score(
        &self,
        question: &Question,
        context: &Context,
        method: Method,
        answers: &mut Answers,
    ) -> Result<f64> {
        let mut data = json!({"memories": context.text, "question": question.text});
        if let Some(now) = question.now {
            data["today"] = now.to_string().into();
        }
        let response: String =
            self.answerer.ask(&self.instructions, &data, Field::Answer, &mut answers.answering)?;
        method.score(&question.text, &response, &self.judge, &mut answers.judging)
    }

    pub(super) fn finish(self) -> Result<()> {
        let hint = "see the warnings above, and check the [llm] settings";
        self.has_judged.then_some(()).ok_or_else(|| invalid("no answer could be judged", hint))
    }
}

/// Every question, with whether it has an answer and how it is judged.
fn asked(
    benchmark: Benchmark,
    history: &History,
) -> impl Iterator<Item = (&Question, bool, Option<Method<'_>>)> {
    let answerable =
        history.questions.iter().chain(&history.uncited).map(|question| (question, true));
    let all = answerable.chain(history.unanswerable.iter().map(|question| (question, false)));
    all.map(move |(question, is_answerable)| {
        (question, is_answerable, Method::of(benchmark, question, is_answerable))
    })
}

impl Answers {
    fn add(&mut self, question: &Question, is_answerable: bool, score: f64) {
        self.judged += 1;
        self.score.add(score);
        let side = if is_answerable { &mut self.answerable } else { &mut self.unanswerable };
        side.add(score);
        self.by_category.entry(question.category.clone()).or_default().add(score);
    }

    pub(super) fn rows(&self) -> Vec<Vec<String>> {
        let mut rows = vec![self.score.row("answers")];
        let sides = [("answerable", &self.answerable), ("unanswerable", &self.unanswerable)];
        let parts = self.by_category.iter().map(|(name, mean)| (name.as_str(), mean));
        let parts = sides.into_iter().chain(parts).filter(|(_, mean)| !mean.is_empty());
        rows.extend(parts.map(|(name, mean)| mean.row(format!("answers, {name}"))));
        let counts = [
            ("failed", self.failed, "questions without a score"),
            ("skipped", self.skipped, "questions with nothing to judge by"),
            ("llm calls", self.answering.calls + self.judging.calls, "to answer and to judge"),
        ];
        rows.extend(counts.map(|(name, count, what)| {
            vec![format!("answers, {name}"), format!("{count:5}"), what.into()]
        }));
        rows
    }

    pub(super) fn cells(&self) -> [(&'static str, String); 5] {
        [
            ("answers", self.score.cell()),
            ("answers, answerable", self.answerable.cell()),
            ("answers, unanswerable", self.unanswerable.cell()),
            ("answers, failed", self.failed.to_string()),
            ("answers, skipped", self.skipped.to_string()),
        ]
    }
}
