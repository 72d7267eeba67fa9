//! At `deep`, a cross-encoder reads the best candidates beside the query. Its verdict is one more
//! signal in the sum: by itself it knows nothing of speakers, dates or neighbours.

use std::collections::HashMap;

use super::candidate::{Candidate, sort_by_signals};
use super::rank::question_before;
use super::search::Search;
use super::signals::Signal;
use super::snapshot::Snapshot;
use crate::types::Slot;
use crate::{Event, Memory, Result, text};

/// How many candidates the cross-encoder reads, if the deadline allows.
pub const CROSS_ENCODED: usize = 24;
/// How much it reads of the question that a candidate answers.
const QUESTION_BYTES: usize = 160;

/// Adds the best candidates' scores to `scores`, and sorts the shortlist with them. Without the
/// model, the recall goes on as at `normal`.
pub(super) fn rerank(
    search: &Search,
    query: &str,
    scores: &mut HashMap<Slot, f32>,
    shortlist: &mut [Candidate],
) -> Result<()> {
    let engine = search.engine;
    if engine.models.are_switched_off() || text::latin_share(query) < 0.5 || shortlist.len() < 2 {
        return Ok(());
    }
    let best = || shortlist.iter().take(CROSS_ENCODED);
    let unread = Vec::from_iter(best().filter(|it| !scores.contains_key(&it.slot)));
    if !unread.is_empty() {
        let texts = texts_of(search, &unread)?;
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        match engine.models.cross_encode(query, &texts, engine.options.deep_deadline) {
            Ok(new) => scores.extend(unread.iter().map(|candidate| candidate.slot).zip(new)),
            Err(error) => engine.notify(Event::EffortUnmet(error)),
        }
    }
    let read = Vec::from_iter(best().map_while(|candidate| scores.get(&candidate.slot).copied()));
    // From 0 for the worst that was read, so that none that wasn't overtakes it.
    let worst = read.iter().copied().fold(f32::MAX, f32::min);
    for (candidate, score) in shortlist.iter_mut().zip(read) {
        candidate.signals[Signal::CrossEncoder] = score - worst;
    }
    sort_by_signals(shortlist, &search.weights.rerank);
    Ok(())
}

/// Each one's best passage with its speaker, after the end of the question that it answers.
fn texts_of(search: &Search, candidates: &[&Candidate]) -> Result<Vec<String>> {
    let Snapshot { space, index, .. } = search.snapshot;
    let asked = |slot: Slot| question_before(index, index.entry(slot)?);
    let mut slots: Vec<_> =
        candidates.iter().flat_map(|it| [Some(it.slot), asked(it.slot)]).flatten().collect();
    slots.sort_unstable();
    slots.dedup();
    let rows = search.engine.store.read(|tx| tx.memories_at(space.id, &slots))?;
    let memories: HashMap<Slot, Memory> =
        rows.into_iter().map(|row| (row.slot, row.memory)).collect();
    let text = |candidate: &Candidate| {
        let Memory { text, speaker, kind, .. } = memories.get(&candidate.slot)?;
        let passage = text::passages(text).take(usize::from(candidate.passage) + 1).last()?;
        let question = asked(candidate.slot).and_then(|slot| memories.get(&slot));
        let question = question.map_or("", |it| last_sentence(&it.text));
        let speaker = speaker
            .as_ref()
            .filter(|_| !kind.is_derived())
            .map_or(String::new(), |name| format!("{name}: "));
        Some(format!("{question} {speaker}{}", &text[passage]))
    };
    Ok(candidates.iter().map(|candidate| text(candidate).unwrap_or_default()).collect())
}

fn last_sentence(text: &str) -> &str {
    let text = &text[..text.rfind('?').map_or(text.len(), |at| at + 1)];
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(QUESTION_BYTES))..];
    end.rfind(['.', '!', '\n']).map_or(end, |at| &end[at + 1..])
}
