//! Reorder: six passes that each move candidates by a rule, after the weights have had their say.

mod own_words;
mod succession;
mod threads;
mod versions;

pub(super) use self::own_words::own_words_first;
pub(super) use self::succession::Outdated;
use super::candidate::Candidate;
use super::search::Search;
use crate::Result;
use crate::store::Tx;

/// Returns the candidates that state something which has since changed.
pub(super) fn reorder<'a>(
    search: &Search<'a>,
    tx: &mut Tx,
    candidates: &mut Vec<Candidate>,
) -> Result<Outdated<'a>> {
    own_words_first(search.snapshot.index, candidates);
    let citations = succession::citations(search, tx, candidates)?;
    succession::drop_set_aside(search.view, candidates, &citations);
    let mut outdated = succession::outdated(search.view, candidates, &citations);
    succession::successors_first(search, candidates, &outdated);
    succession::asked_time_first(search.view, candidates);
    versions::later_versions_first(search, tx, candidates)?;
    threads::follow_threads(search, tx, candidates, &mut outdated)?;
    succession::sources_first(search.gathered, candidates, &citations);
    Ok(outdated)
}
