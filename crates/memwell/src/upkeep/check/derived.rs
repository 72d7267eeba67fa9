//! Nothing is derived without evidence, or trusted more than its evidence.

use foldhash::{HashMap, HashSet};

use super::Problems;
use crate::ledger::{self, Beliefs, Extent, LATEST};
use crate::store::{PageRow, Tx};
use crate::types::SpaceId;
use crate::{PageKind, Result, Trust};

pub(super) fn check(tx: &mut Tx, space: SpaceId, found: &mut Problems) -> Result<()> {
    let Problems { damage, faults: problems } = found;
    let outlines: HashMap<_, _> = tx.outlines(space)?.into_iter().map(|o| (o.slot, o)).collect();
    let ledger = ledger::read(tx, space, Extent::All)?;
    let mut accounted = HashSet::default();
    for assertion in &ledger.assertions {
        let mut report =
            |problem: &str| problems.push(format!("the assertion {} {problem}", assertion.id));
        accounted.extend(assertion.slot);
        let is_lost = |slot| outlines.get(&slot).is_none_or(|o| o.id != assertion.id);
        if assertion.slot.is_some_and(is_lost) {
            report("has lost its memory");
        }
        let Some(evidence) = &assertion.evidence else { continue };
        match tx.memories_at(space, &[evidence.slot])?.pop().map(|row| row.memory) {
            None => report("has lost its source"),
            Some(source) if source.held.is_some() && !assertion.is_held => {
                report("rests on a memory that is held")
            }
            Some(source) if source.trust < assertion.trust => {
                report("is trusted more than its source")
            }
            Some(source)
                if assertion.stands_at(LATEST) && !source.text.contains(&evidence.quote) =>
            {
                damage.push(format!(
                    "the assertion {} quotes words that its source {} doesn't have",
                    assertion.id, source.id
                ));
            }
            Some(_) => {}
        }
    }
    for span in Beliefs::of(&ledger, LATEST).spans().filter(|span| span.void.is_none()) {
        if span.opener().slot.is_none() {
            problems.push(format!("the fact {} has no memory to be recalled by", span.opener().id));
        }
    }

    let summaries: Vec<_> = tx.summaries(space)?.iter().map(|summary| summary.slot).collect();
    for (slot, source) in tx.sources_of(space, &summaries)? {
        accounted.insert(slot);
        match (outlines.get(&slot), outlines.get(&source)) {
            (None, _) => problems.push("a summary that is gone still has sources".into()),
            (Some(summary), source) if source.is_none_or(|source| source.trust < summary.trust) => {
                problems
                    .push(format!("{} has lost a source, or is trusted more than one", summary.id));
            }
            _ => {}
        }
    }
    let held = tx.held_memories(space)?.into_iter().filter(|row| row.memory.is_quarantined());
    for slot in tx.summaries_citing(space, &held.map(|row| row.slot).collect::<Vec<_>>())? {
        let summary = outlines.get(&slot);
        problems.extend(summary.map(|o| format!("{} rests on a memory that is held", o.id)));
    }
    for PageRow { page, .. } in tx.latest_pages(space)? {
        if page.trust == Trust::External && page.kind != PageKind::File {
            problems.push(format!("the {} {} holds external text", page.kind, page.name));
        }
    }
    let mut baseless: Vec<_> = (outlines.values())
        .filter(|o| o.kind.is_derived() && !accounted.contains(&o.slot))
        .map(|outline| format!("{} is derived from nothing", outline.id))
        .collect();
    baseless.sort();
    problems.extend(baseless);
    Ok(())
}
