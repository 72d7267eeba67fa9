//! The plain mode: how much of each question's evidence one policy recalls.

use crate::evaluation::Evaluation;
use memwell::Result;
use std::collections::BTreeMap;

use crate::benchmarks::{History, Question};
use memwell::tuning::{Example, ablate};
use memwell::{Hit, Space, SpaceName};
use serde::Serialize;

use super::abstention::{Abstention, BestScores};
use super::answers::{Answers, Examiner};
use super::asking::Asker;
use super::mean::Mean;
use crate::bench::request;

/// Percentages, averaged over the questions that have evidence.
#[derive(Default, Serialize)]
pub(crate) struct EvidenceFound {
    questions: u64,
    #[serde(flatten)]
    figures: BTreeMap<&'static str, Mean>,
    by_category: BTreeMap<String, Mean>,
    /// recall@10 without each group of signals.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    without: BTreeMap<&'static str, Mean>,
    #[serde(skip_serializing_if = "Option::is_none")]
    abstention: Option<Abstention>,
    #[serde(skip_serializing_if = "Option::is_none")]
    answers: Option<Answers>,
    /// In a store that is kept: those of the histories that have questions with evidence, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    spaces: Vec<SpaceName>,
}

pub(super) fn run(args: &Evaluation) -> Result<EvidenceFound> {
    let mut histories = args.histories()?;
    let mut examiner = Examiner::if_asked(args, &histories)?;
    histories.retain(|history| {
        args.answerer.is_some()
            || !args.benchmark.is_extra(history)
            || !history.unanswerable.is_empty()
    });
    let off_topic = args.off_topic()?;
    let asker = Asker::new(args);
    let bench = args.bench()?;
    let mut report = EvidenceFound::default();
    let mut best = BestScores::default();
    for (done, history) in (0..).zip(&histories) {
        args.start("Histories", done, histories.len());
        let space = &bench.load(history, args.model())?;
        if args.kept_store.is_some() && !history.questions.is_empty() {
            report.spaces.push(space.name().clone());
        }
        for question in &history.questions {
            let hits = asker.messages(space, &question.text, question.now)?;
            report.judge(history, question, &hits);
            if args.ablate {
                report.ablate(space, question)?;
            }
            best.answerable.push(match hits.first() {
                Some(hit) => Some(hit.score),
                None => asker.best_score(space, question)?,
            });
        }
        for question in &history.unanswerable {
            best.unanswerable.push(asker.best_score(space, question)?);
        }
        for question in off_topic.iter().filter(|_| !args.benchmark.is_extra(history)) {
            report.add("off_topic_silent", asker.messages(space, question, None)?.is_empty());
        }
        if let Some(examiner) = &mut examiner {
            let context = |question: &Question| asker.context(space, question, &[]);
            examiner.examine(history, context, &mut report.answers)?;
        }
    }
    bench.vouch()?;
    report.abstention = best.at(args.relevant_score);
    examiner.map(Examiner::finish).transpose()?;
    Ok(report)
}

impl EvidenceFound {
    fn judge(&mut self, history: &History, question: &Question, hits: &[Hit]) {
        let is_cited = |reference: &Option<String>| {
            reference.as_ref().is_some_and(|reference| question.evidence.contains(reference))
        };
        let found = hits.iter().take(10).filter(|hit| is_cited(&hit.memory.reference)).count();
        let recall = found as f64 / question.evidence.len() as f64;
        let mut sessions = Vec::new();
        for hit in hits {
            if sessions.len() < 5 && !sessions.contains(&&hit.memory.session) {
                sessions.push(&hit.memory.session);
            }
        }
        let mut cited = history.messages.iter().filter(|message| is_cited(&message.reference));
        self.add("session_all@5", cited.all(|message| sessions.contains(&&message.session)));
        self.add("recall@10", recall);
        self.add("any@10", found > 0);
        self.add("all@10", found == question.evidence.len());
        self.by_category.entry(question.category.clone()).or_default().add(recall);
        self.questions += 1;
    }

    fn ablate(&mut self, space: &Space, question: &Question) -> Result<()> {
        let request = request(&question.text, question.now);
        for (group, recall) in ablate(&Example::measure(space, &request, &question.evidence)?) {
            self.without.entry(group).or_default().add(recall);
        }
        Ok(())
    }

    fn add(&mut self, figure: &'static str, share: impl Into<f64>) {
        self.figures.entry(figure).or_default().add(share);
    }

    pub(crate) fn rows(&self) -> Vec<Vec<String>> {
        let figures = self.figures.iter().map(|(name, mean)| mean.row(*name));
        let categories =
            (self.by_category.iter()).map(|(name, mean)| mean.row(format!("recall@10, {name}")));
        let ablations =
            self.without.iter().map(|(group, mean)| mean.row(format!("recall@10 without {group}")));
        let abstention = self.abstention.iter().flat_map(Abstention::rows);
        let answers = self.answers.iter().flat_map(Answers::rows);
        let rows = figures.chain(categories).chain(ablations).chain(abstention).chain(answers);
        rows.collect()
    }
}
