//! At `deep`, a cross-encoder reads the best candidates beside the query. Its verdict is one more
//! signal in the sum: by itself it knows nothing of speakers, dates or neighbours.

use foldhash::HashMap;

use super::rank::{Candidate, question_before};
use super::signals::Signal;
use super::snapshot::Snapshot;
use crate::engine::Engine;
use crate::types::Slot;
use crate::{Event, Memory, Result, text};

/// How many are read, if the deadline allows.
pub(crate) const READ: usize = 24;
/// Of the question that a candidate answers.
const QUESTION_BYTES: usize = 160;

/// Sets the signal of the first candidates. Without the model, the recall goes on as at `normal`.
pub(super) fn measure(
    engine: &Engine,
    snapshot: &Snapshot,
    query: &str,
    ordered: &mut [Candidate],
) -> Result<()> {
    if engine.models.are_switched_off() || text::latin_share(query) < 0.5 || ordered.len() < 2 {
        return Ok(());
    }
    let texts = texts_of(engine, snapshot, &ordered[..ordered.len().min(READ)])?;
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    match engine.models.cross_encode(query, &texts, engine.options.deep_deadline) {
        Ok(scores) => set(ordered, &scores),
        Err(error) => engine.notify(Event::EffortUnmet(error)),
    }
    Ok(())
}

/// From 0 for the worst that was read, so that none that wasn't overtakes it.
pub(crate) fn set(ordered: &mut [Candidate], scores: &[f32]) {
    let worst = scores.iter().copied().fold(f32::MAX, f32::min);
    for (candidate, score) in ordered.iter_mut().zip(scores) {
        candidate.signals[Signal::CrossEncoder] = score - worst;
    }
}

/// Each one's best passage with its speaker, after the end of the question that it answers.
pub(crate) fn texts_of(
    engine: &Engine,
    Snapshot { space, index, .. }: &Snapshot,
    candidates: &[Candidate],
) -> Result<Vec<String>> {
    let asked = |slot: Slot| question_before(index, index.entry(slot)?);
    let mut slots: Vec<_> =
        candidates.iter().flat_map(|it| [Some(it.slot), asked(it.slot)]).flatten().collect();
    slots.sort_unstable();
    slots.dedup();
    let rows = engine.store.read(|tx| tx.memories_at(space.id, &slots))?;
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
