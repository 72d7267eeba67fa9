//! A sentence that an edit of the file leaves alone keeps its facts, with their times. Said anew,
//! an old home would end the one that has come since.

use foldhash::HashMap;

use super::LATEST;
use super::reading::Extent;
use super::revision::Revision;
use crate::store::MemoryRow;
use crate::text::sentence_ends;
use crate::types::Slot;
use crate::unit_of_work::UnitOfWork;
use crate::{Memory, Result, Trust};

/// Moves the evidence in `outdated` passages to the `fresh` ones that have the same sentences.
pub(crate) fn carry_over(
    work: &mut UnitOfWork,
    outdated: &[&MemoryRow],
    fresh: &[(Slot, &Memory)],
) -> Result<()> {
    let outdated: HashMap<_, _> = outdated.iter().map(|row| (row.slot, &row.memory.text)).collect();
    let mut revision = Revision::open(work, Extent::All)?;
    let mut moves = Vec::new();
    for assertion in revision.ledger.assertions.iter().filter(|a| a.stands_at(LATEST)) {
        let Some(mut evidence) = assertion.evidence.clone() else { continue };
        let cited = evidence.context.len();
        evidence.context.retain(|(slot, _)| !outdated.contains_key(slot));
        if let Some(old) = outdated.get(&evidence.slot) {
            let said = sentences_around(old, &evidence.quote);
            let says_it = |new: &Memory| {
                said.is_some() && sentences_around(&new.text, &evidence.quote) == said
            };
            let Some((slot, new)) = fresh.iter().find(|(_, new)| says_it(new)) else { continue };
            evidence.slot = *slot;
            evidence.source = new.id;
        } else if evidence.context.len() == cited {
            continue;
        }
        moves.push((assertion.id, evidence));
    }
    if moves.is_empty() {
        return Ok(());
    }
    for (id, evidence) in moves {
        revision.amend(id, |assertion| assertion.evidence = Some(evidence));
    }
    revision.commit(work)
}

/// Facts carry over only between passages of the same trust and author.
pub(crate) fn origin_of(passage: &Memory) -> (Trust, Option<&str>) {
    (passage.trust, passage.speaker.as_deref())
}

/// Whole sentences, since "It isn't true that I live in Oslo" has the same quotation.
fn sentences_around<'a>(text: &'a str, quote: &str) -> Option<&'a str> {
    let start = text.find(quote)?;
    let bounds = || [0].into_iter().chain(sentence_ends(text));
    let first = bounds().take_while(|&at| at <= start).last()?;
    Some(text[first..bounds().find(|&at| at >= start + quote.len())?].trim())
}
