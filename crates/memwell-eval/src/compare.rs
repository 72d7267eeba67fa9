//! `--compare`: the same questions under each policy and baseline, with what each costs.

use crate::evaluation::Evaluation;
use memwell::Result;
use std::collections::BTreeMap;

use crate::benchmarks::{History, Question};
use memwell::{Kind, Space, Usage};
use serde::Serialize;

use super::answers::{Answers, Examiner};
use super::asking::Asker;
use super::holdings::{Covered, Holdings};
use super::mean::{Mean, MeanCount};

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
    policies: Vec<Row>,
}

#[derive(Default, Serialize)]
struct Row {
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
    stored: Stored,
    /// What filling the spaces took, in this run or an earlier one.
    llm: Usage,
    #[serde(skip_serializing_if = "Option::is_none")]
    answers: Option<Answers>,
}

/// Texts alone, in all histories.
#[derive(Default, Serialize)]
struct Stored {
    memories: usize,
    tokens: usize,
    bytes: usize,
}

pub(super) fn run(args: &Evaluation) -> Result<Comparison> {
    let mut histories = args.histories()?;
    let mut examiner = Examiner::if_asked(args, &histories)?;
    histories.retain(|history| args.answerer.is_some() || !history.questions.is_empty());
    let mut field = Vec::new();
    for contender in args.contenders.iter().copied() {
        let row = |&(policy, kinds)| Row { policy, kinds, ..Row::default() };
        let rows: Vec<_> = contender.rows().iter().map(row).collect();
        field.push((contender, contender.keeper(args.llm.as_ref(), args.keep)?, rows));
    }
    let bench = args.bench()?;
    let asker = Asker::new(args);
    for (done, history) in (0..).zip(&histories) {
        args.start("Histories", done, histories.len());
        for (contender, keeper, rows) in &mut field {
            let kept = contender.kept(&history.messages, args.keep, &args.options.zone)?;
            let space = &bench.space_under(keeper, &kept, args.model())?;
            let holdings = Holdings::of(space)?;
            let usage = space.stats()?.llm;
            for row in rows {
                row.llm += usage;
                row.measure(&asker, space, &holdings, history)?;
                if let Some(examiner) = &mut examiner {
                    let context = |question: &Question| asker.context(space, question, row.kinds);
                    examiner.examine(history, context, &mut row.answers)?;
                }
            }
        }
    }
    bench.vouch()?;
    examiner.map(Examiner::finish).transpose()?;
    let report = Comparison {
        histories: histories.len(),
        questions: histories.iter().map(|history| history.questions.len()).sum(),
        keep: args.keep,
        budget: asker.budget(),
        policies: field.into_iter().flat_map(|(.., rows)| rows).collect(),
    };
    Ok(report)
}

impl Row {
    fn measure(
        &mut self,
        asker: &Asker,
        space: &Space,
        holdings: &Holdings,
        history: &History,
    ) -> Result<()> {
        let stored: Vec<_> = holdings.of_kinds(self.kinds).collect();
        for holding in &stored {
            self.stored.memories += 1;
            self.stored.tokens += holding.tokens;
            self.stored.bytes += holding.bytes;
        }
        let kept = Covered::by(&stored);
        for question @ Question { evidence, category, .. } in &history.questions {
            self.evidence_kept.add(kept.share_of(evidence));

            let hits = asker.hits(space, question, self.kinds)?;
            let first = holdings.with_ids(hits.iter().take(10).map(|hit| hit.memory.id));
            let recall = Covered::by(&first).share_of(evidence);
            self.recall.add(recall);
            self.by_category.entry(category.clone()).or_default().add(recall);
            self.tokens.add(first.iter().map(|holding| holding.tokens).sum::<usize>() as f64);

            let context = asker.context(space, question, self.kinds)?;
            let shown = holdings.with_ids(context.items.iter().filter_map(|item| item.id));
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
