//! `--compare`: the same questions under each policy and baseline, with what each costs.

use std::collections::BTreeMap;

use memwell::{Kind, Result, Space, Usage};
use serde::Serialize;

use crate::answers::{Answers, Examiner};
use crate::asking::Asker;
use crate::benchmarks::{History, Question};
use crate::evaluation::Evaluation;
use crate::mean::{Mean, MeanCount};
use crate::stored_memories::{Covered, StoredMemories};

/// The same questions under several policies and baselines.
#[derive(Serialize)]
pub struct Comparison {
    histories: usize,
    /// How many questions have evidence.
    pub questions: usize,
    /// The share of the tokens that the baselines kept.
    pub keep: f64,
    /// The most tokens of a context.
    pub budget: usize,
    policies: Vec<PolicyFigures>,
}

#[derive(Default, Serialize)]
struct PolicyFigures {
    policy: &'static str,
    #[serde(skip)]
    kinds: &'static [Kind],
    /// The most that any ranking could recall.
    evidence_kept: Mean,
    #[serde(rename = "recall@10")]
    recall: Mean,
    #[serde(rename = "tokens@10")]
    tokens: MeanCount,
    context_recall: Mean,
    context_tokens: MeanCount,
    by_category: BTreeMap<String, Mean>,
    stored: StoredSize,
    /// What filling the spaces took, in this run or an earlier one.
    llm: Usage,
    #[serde(skip_serializing_if = "Option::is_none")]
    answers: Option<Answers>,
}

/// Texts alone, in all histories.
#[derive(Default, Serialize)]
struct StoredSize {
    memories: usize,
    tokens: usize,
    bytes: usize,
}

pub(super) fn run(evaluation: &Evaluation) -> Result<Comparison> {
    let mut histories = evaluation.histories()?;
    let mut examiner = Examiner::if_asked(evaluation, &histories)?;
    histories.retain(|history| evaluation.answerer.is_some() || !history.questions.is_empty());
    let mut entrants = Vec::new();
    for contender in evaluation.contenders.iter().copied() {
        let row = |&(policy, kinds)| PolicyFigures { policy, kinds, ..PolicyFigures::default() };
        let rows: Vec<_> = contender.rows().iter().map(row).collect();
        entrants.push((
            contender,
            contender.variant(evaluation.llm.as_ref(), evaluation.keep)?,
            rows,
        ));
    }
    let store = evaluation.store()?;
    let asker = Asker::new(evaluation);
    for (done, history) in (0..).zip(&histories) {
        evaluation.start("Histories", done, histories.len());
        for (contender, variant, rows) in &mut entrants {
            let kept =
                contender.kept(&history.messages, evaluation.keep, &evaluation.options.zone)?;
            let space = &store.load_under(variant, &kept, evaluation.model())?;
            let stored_memories = StoredMemories::of(space)?;
            let usage = space.stats()?.llm;
            for row in rows {
                row.llm += usage;
                row.measure(&asker, space, &stored_memories, history)?;
                if let Some(examiner) = &mut examiner {
                    let context = |question: &Question| asker.context(space, question, row.kinds);
                    examiner.examine(history, context, &mut row.answers)?;
                }
            }
        }
    }
    store.expect_no_shortfall()?;
    examiner.map(Examiner::finish).transpose()?;
    Ok(Comparison {
        histories: histories.len(),
        questions: histories.iter().map(|history| history.questions.len()).sum(),
        keep: evaluation.keep,
        budget: asker.budget(),
        policies: entrants.into_iter().flat_map(|(.., rows)| rows).collect(),
    })
}

impl PolicyFigures {
    fn measure(
        &mut self,
        asker: &Asker,
        space: &Space,
        stored_memories: &StoredMemories,
        history: &History,
    ) -> Result<()> {
        let stored: Vec<_> = stored_memories.of_kinds(self.kinds).collect();
        for memory in &stored {
            self.stored.memories += 1;
            self.stored.tokens += memory.tokens;
            self.stored.bytes += memory.bytes;
        }
        let kept = Covered::by(&stored);
        for question @ Question { evidence, category, .. } in &history.questions {
            self.evidence_kept.add(kept.share_of(evidence));

            let hits = asker.hits(space, question, self.kinds)?;
            let first = stored_memories.with_ids(hits.iter().take(10).map(|hit| hit.memory.id));
            let recall = Covered::by(&first).share_of(evidence);
            self.recall.add(recall);
            self.by_category.entry(category.clone()).or_default().add(recall);
            self.tokens.add(first.iter().map(|memory| memory.tokens).sum::<usize>() as f64);

            let context = asker.context(space, question, self.kinds)?;
            let shown = stored_memories.with_ids(context.items.iter().filter_map(|item| item.id));
            self.context_recall.add(Covered::by(&shown).share_of(evidence));
            self.context_tokens.add(context.tokens as f64);
        }
        Ok(())
    }

    fn cells(&self) -> Vec<(&'static str, String)> {
        let mut cells = vec![
            ("", self.policy.into()),
            ("evidence_kept", self.evidence_kept.cell()),
            ("recall@10", self.recall.cell()),
            ("tokens@10", self.tokens.cell()),
            ("context_recall", self.context_recall.cell()),
            ("context_tokens", self.context_tokens.cell()),
            ("stored memories", self.stored.memories.to_string()),
            ("stored tokens", self.stored.tokens.to_string()),
            ("stored bytes", self.stored.bytes.to_string()),
            ("llm calls", self.llm.calls.to_string()),
            (
                "llm tokens",
                self.llm.input_tokens.saturating_add(self.llm.output_tokens).to_string(),
            ),
        ];
        cells.extend(self.answers.iter().flat_map(Answers::cells));
        cells
    }
}

impl Comparison {
    /// A column for each policy, since their names are shorter than the figures'.
    pub(crate) fn rows(&self) -> Vec<Vec<String>> {
        let mut lines: Vec<Vec<String>> = Vec::new();
        for row in &self.policies {
            for (place, (name, cell)) in row.cells().into_iter().enumerate() {
                match lines.get_mut(place) {
                    Some(line) => line.push(cell),
                    None => lines.push(vec![name.into(), cell]),
                }
            }
        }
        lines
    }
}
