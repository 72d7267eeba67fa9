//! Every request that `eval` makes of a space is built here.

use memwell::{Context, ContextRequest, Hit, Kind, RecallRequest, Space, TimeInput};
use memwell_formats::benchmarks::Question;

use super::Args;
use crate::app::App;
use crate::benchmark::request;
use crate::failure::Result;

pub(super) struct Asker {
    min_score: f32,
    context: ContextRequest,
}

impl Asker {
    pub(super) fn new(app: &App, args: &Args) -> Result<Self> {
        let min_score = args.threshold.min_score();
        let mut context = match args.compare || args.answer {
            true => app.context_request(None)?,
            false => ContextRequest::new(0),
        };
        context.budget = args.budget.map_or(context.budget, usize::from);
        // The shipped threshold is calibrated on whole histories of messages, so it would favour them.
        context.min_score = if args.compare { min_score } else { args.threshold.or_relevant() };
        context.effort = args.effort.into();
        context.counts_as_use = false;
        Ok(Self { min_score, context })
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

    /// Of any kind.
    pub(super) fn first_hit(&self, space: &Space, question: &str) -> Result<Option<Hit>> {
        let hits = self.recall(space, question, None, |request| {
            request.k = 1;
            request.filter.kinds = Vec::new();
        });
        Ok(hits?.into_iter().next())
    }

    /// The best message's, whatever the threshold.
    pub(super) fn best_score(&self, space: &Space, question: &Question) -> Result<Option<f32>> {
        let hits =
            self.recall(space, &question.text, question.now, |request| request.min_score = 0.0);
        Ok(hits?.first().map(|hit| hit.score))
    }

    /// Without `kinds`, of any kind.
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
        Ok(space.context(&request)?)
    }
}
