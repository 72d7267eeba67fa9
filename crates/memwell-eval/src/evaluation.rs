//! What is to be measured, and how.

use std::path::PathBuf;

use memwell::policy::LlmSettings;
use memwell::{ContextRequest, Error, Model, Options, Result};

use crate::benchmarks::{Benchmark, History, off_topic_questions};
use crate::contenders::Contender;
use crate::store::BenchStore;

/// A request for [`evaluate`](crate::evaluate).
pub struct Evaluation<'a> {
    /// The format of the files.
    pub benchmark: Benchmark,
    /// The benchmark's file or folder.
    pub path: PathBuf,
    /// How many of its histories or sets are used.
    pub limit: usize,
    /// A file of questions on other subjects, one a line.
    pub off_topic: Option<PathBuf>,
    /// The threshold of each recall.
    pub min_score: f32,
    /// The threshold of a context, and of judging whether a question is left unanswered.
    pub relevant_score: f32,
    /// Also measure recall without each group of signals.
    pub ablate: bool,
    /// The policies and baselines to compare. With none, the policy of `options` is measured.
    pub contenders: Vec<Contender>,
    /// The share of a history's tokens that the baselines keep.
    pub keep: f64,
    /// The LLM that answers each question from a context.
    pub answerer: Option<LlmSettings>,
    /// The model that judges those answers, at the same endpoint. By default, the one that answers.
    pub judge: Option<String>,
    /// The budget, template and effort of each request.
    pub context: ContextRequest,
    /// How the store is opened.
    pub options: Options,
    /// The settings of the `llm` policy, if it takes part.
    pub llm: Option<LlmSettings>,
    /// A store in which the histories stay for the next run. By default, a temporary one.
    pub kept_store: Option<String>,
    /// Told how the run goes.
    pub observer: &'a dyn Fn(Progress),
}

/// Something that happens during a run.
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Progress {
    /// Work starts on the next of `total` histories or sets.
    Started { what: &'static str, done: u64, total: u64 },
    /// A question is left without a score, because of this error.
    Unscored(Error),
}

impl Evaluation<'_> {
    /// The first `limit` histories. Those without evidence don't count, as fitting skips them.
    pub(crate) fn histories(&self) -> Result<Vec<History>> {
        let mut histories = self.benchmark.read_whole(&self.path)?;
        let mut counted =
            (0..).zip(&histories).filter(|(_, history)| !self.benchmark.is_extra(history));
        let end = counted.nth(self.limit).map_or(usize::MAX, |(place, _)| place);
        histories.truncate(end);
        Ok(histories)
    }

    pub(crate) fn off_topic(&self) -> Result<Vec<String>> {
        Ok(self.off_topic.as_deref().map(off_topic_questions).transpose()?.unwrap_or_default())
    }

    pub(crate) fn store(&self) -> Result<BenchStore> {
        BenchStore::new(self.options.clone(), self.llm.clone(), self.kept_store.clone())
    }

    pub(crate) fn model(&self) -> &Model {
        self.options.model.as_ref().unwrap_or(&Model::English)
    }

    pub(crate) fn start(&self, what: &'static str, done: u64, total: usize) {
        (self.observer)(Progress::Started { what, done, total: total as u64 });
    }
}
