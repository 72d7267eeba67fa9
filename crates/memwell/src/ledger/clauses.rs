//! How the reader's clauses stand to the facts that were drawn from them.

use foldhash::HashSet;

use super::{Beliefs, Span};
use crate::Grounds;
use crate::store::ClauseRow;
use crate::types::clause::{Mark, key_of_words};
use crate::types::{Assertion, Slot};

/// Without the clauses that somebody has removed or set aside, or whose facts they have taken back.
pub(crate) fn still_said<'a>(rows: &'a [ClauseRow], beliefs: &Beliefs) -> Vec<&'a ClauseRow> {
    let is_removed = |row: &&ClauseRow| row.mark == Some(Mark::Removed);
    let removed: HashSet<_> = rows.iter().filter(is_removed).map(|row| row.words_key).collect();
    let is_wrong = |assertion: &&std::sync::Arc<Assertion>| {
        assertion.is_withdrawn_for(Grounds::Corrected)
            || assertion.is_withdrawn_for(Grounds::Undone)
    };
    let wrong = beliefs.ledger.assertions.iter().filter(is_wrong);
    let wrong: HashSet<_> = wrong.filter_map(|assertion| quoted_words(assertion)).collect();
    let stands = |row: &&ClauseRow| {
        let is_set_aside = |span: &Span| {
            span.opener().slot.is_some_and(|slot| beliefs.is_set_aside_at(slot))
                && is_drawn_from(span, row)
        };
        !row.is_held
            && !beliefs.is_set_aside_at(row.slot)
            && !beliefs.drawn_from(row.slot).any(is_set_aside)
            && !wrong.contains(&(row.slot, row.words_key))
            && (row.mark == Some(Mark::Pinned) || !removed.contains(&row.words_key))
    };
    rows.iter().filter(stands).collect()
}

pub(crate) fn quoted_words(assertion: &Assertion) -> Option<(Slot, i64)> {
    assertion.evidence.as_ref().map(|evidence| (evidence.slot, key_of_words(&evidence.quote)))
}

pub(crate) fn is_drawn_from(fact: &Span, row: &ClauseRow) -> bool {
    let from_its_source = fact.members.iter().filter(|it| it.source_slot() == Some(row.slot));
    from_its_source.filter_map(|it| quoted_words(it)).any(|(_, words)| words == row.words_key)
}
