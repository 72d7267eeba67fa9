//! The plain mode: how much of each question's evidence one policy recalls.

use std::collections::BTreeMap;

use memwell::{Hit, Result, Space, SpaceName};
use serde::Serialize;

use crate::ablation::hits_without_each_group;
use crate::abstention::{Abstention, BestScores};
use crate::answers::{Answers, Examiner};
use crate::asking::Asker;
use crate::benchmarks::{History, Question};
use crate::evaluation::Evaluation;
use crate::mean::Mean;
use crate::store::request;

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

pub(super) fn run(evaluation: &Evaluation) -> Result<EvidenceFound> {
    let mut histories = evaluation.histories()?;
    let mut examiner = Examiner::if_asked(evaluation, &histories)?;
    histories.retain(|history| {
        evaluation.answerer.is_some()
            || !evaluation.benchmark.is_extra(history)
            || !history.unanswerable.is_empty()
    });
    let off_topic = evaluation.off_topic()?;
    let asker = Asker::new(evaluation);
    let store = evaluation.store()?;
    let mut report = EvidenceFound::default();
    let mut best = BestScores::default();
    for (done, history) in (0..).zip(&histories) {
        evaluation.start("Histories", done, histories.len());
        let space = &store.load(&history.messages, evaluation.model())?;
        if evaluation.kept_store.is_some() && !history.questions.is_empty() {
            report.spaces.push(space.name().clone());
        }
        for question in &history.questions {
            let hits = asker.messages(space, &question.text, question.now)?;
            report.judge(history, question, &hits);
            if evaluation.ablate {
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
        for question in off_topic.iter().filter(|_| !evaluation.benchmark.is_extra(history)) {
            report.add("off_topic_silent", asker.messages(space, question, None)?.is_empty());
        }
        if let Some(examiner) = &mut examiner {
            let context = |question: &Question| asker.context(space, question, &[]);
            examiner.examine(history, context, &mut report.answers)?;
        }
    }
    store.expect_no_shortfall()?;
    report.abstention = best.at(evaluation.relevant_score);
    examiner.map(Examiner::finish).transpose()?;
    Ok(report)
}

fn cited_in_first_ten(question: &Question, hits: &[Hit]) -> usize {
    let refs = hits.iter().take(10).filter_map(|hit| hit.memory.reference.as_ref());
    refs.filter(|reference| question.evidence.contains(reference)).count()
}

impl EvidenceFound {
    fn judge(&mut self, history: &History, question: &Question, hits: &[Hit]) {
        let is_cited = |reference: &Option<String>| {
            reference.as_ref().is_some_and(|reference| question.evidence.contains(reference))
        };
        let found = cited_in_first_ten(question, hits);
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
        let mut request = request(&question.text, question.now);
        request.counts_as_use = false;
        for (group, hits) in hits_without_each_group(space, &request)? {
            let recall =
                cited_in_first_ten(question, &hits) as f64 / question.evidence.len() as f64;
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
