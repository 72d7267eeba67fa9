//! Every request that `eval` makes of a space is built here.

use memwell::{Context, ContextRequest, Hit, Kind, RecallRequest, Result, Space, TimeInput};

use crate::benchmarks::Question;
use crate::evaluation::Evaluation;
use crate::store::request;

pub(super) struct Asker {
    min_score: f32,
    context: ContextRequest,
}

impl Asker {
    pub(super) fn new(evaluation: &Evaluation) -> Self {
        let Evaluation { min_score, relevant_score, .. } = *evaluation;
        let mut context = evaluation.context.clone();
        // The shipped threshold is calibrated on whole histories of messages, so it would favour them.
        context.min_score =
            if evaluation.contenders.is_empty() { relevant_score } else { min_score };
        context.counts_as_use = false;
        Self { min_score, context }
    }

    pub(super) fn budget(&self) -> usize {
        self.context.budget
    }

    fn recall(
        &self,
        space: &Space,
        question: &str,
        now: Option<TimeInput>,
        adjust: impl FnOnce(&mut RecallRequest),
    ) -> Result<Vec<Hit>> {
        let mut request = request(question, now);
        request.min_score = self.min_score;
        request.effort = self.context.effort;
        adjust(&mut request);
        Ok(space.recall(&request)?.hits)
    }

    pub(super) fn messages(
        &self,
        space: &Space,
        question: &str,
        now: Option<TimeInput>,
    ) -> Result<Vec<Hit>> {
        self.recall(space, question, now, |_| {})
    }

    pub(super) fn hits(
        &self,
        space: &Space,
        question: &Question,
        kinds: &[Kind],
    ) -> Result<Vec<Hit>> {
        self.recall(space, &question.text, question.now, |request| {
            request.filter.kinds = kinds.into()
        })
    }

    /// The best hit of any kind.
    pub(super) fn first_hit(&self, space: &Space, question: &str) -> Result<Option<Hit>> {
        let hits = self.recall(space, question, None, |request| {
            request.k = 1;
            request.filter.kinds = Vec::new();
        });
        Ok(hits?.into_iter().next())
    }

    /// The best message's score, whatever the threshold.
    pub(super) fn best_score(&self, space: &Space, question: &Question) -> Result<Option<f32>> {
        let hits =
            self.recall(space, &question.text, question.now, |request| request.min_score = 0.0);
        Ok(hits?.first().map(|hit| hit.score))
    }

    /// A context with memories of these kinds; of any, if there are none.
    pub(super) fn context(
        &self,
        space: &Space,
        question: &Question,
        kinds: &[Kind],
    ) -> Result<Context> {
        let mut request = self.context.clone();
        request.query = Some(question.text.clone());
        request.now = question.now;
        request.filter.kinds = kinds.into();
        space.context(&request)
    }
}
