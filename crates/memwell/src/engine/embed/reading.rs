//! The reader as the engine uses it: a learned model that judges what people say of themselves.

use super::Urgency;
use crate::Result;
use crate::types::clause::{Clause, Gist};

pub(crate) trait Reader: Send + Sync {
    /// Each turn's clauses, in order.
    fn read(&self, turns: &[Turn], urgency: Urgency) -> Result<Vec<Vec<Clause>>>;

    /// Each pair's logit. Above 0, it is likelier to be one circumstance than two.
    fn link(&self, pairs: &[ClausePair]) -> Result<Vec<f32>>;
}

/// A message or a note, with what came before it.
pub(crate) struct Turn<'a> {
    pub(crate) text: &'a str,
    /// The turn just before it, if that is somebody else's.
    pub(crate) answers: Option<&'a str>,
    /// The same person's turns before it, the latest first.
    pub(crate) earlier: Vec<&'a str>,
}

/// Two clauses of one person.
pub(crate) struct ClausePair<'a> {
    pub(crate) earlier: &'a Gist,
    pub(crate) later: &'a Gist,
    pub(crate) in_one_message: bool,
    pub(crate) in_one_session: bool,
    /// How many clauses with the earlier one's topic were said between the two.
    pub(crate) between: usize,
}
