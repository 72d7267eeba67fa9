//! A session as a prompt may show it, after what has been archived or corrected since.

use crate::Result;
use crate::ledger::{self, Beliefs, Extent, LATEST};
use crate::sessions::History;
use crate::store::{SpaceRow, Tx};
use crate::types::Slot;

/// The turn keeps its place, so that a tool's call keeps its result.
pub(super) const ARCHIVED: &str = "[Archived.]";
const SUPERSEDED: &str = "(Some of this is since superseded.)";

pub(super) fn bring_up_to_date(tx: &mut Tx, row: &SpaceRow, history: &mut History) -> Result<()> {
    let space = row.id;
    if let Some(summary) = &mut history.summary {
        let cited = tx.sources_of(space, &[summary.slot])?;
        let sources: Vec<Slot> = cited.into_iter().map(|(_, source)| source).collect();
        let subjects = tx.subjects_drawn_from(space, &sources)?;
        let beliefs = Beliefs::of(&ledger::read(tx, space, Extent::Subjects(&subjects))?, LATEST);
        let now = row.now().unix_micros();
        if sources.iter().any(|&source| beliefs.is_set_aside_at(source)) {
            history.summary = None;
            history.turns.iter_mut().for_each(|turn| turn.is_compacted = false);
        } else if sources.iter().any(|&source| beliefs.outdated_in(source, now).next().is_some()) {
            summary.memory.text = format!("{}\n{SUPERSEDED}", summary.memory.text);
        }
    }
    if history.turns.iter().any(|turn| turn.memory.archived) {
        let set_aside = tx.set_aside(space)?;
        for turn in history.turns.iter_mut().filter(|turn| set_aside.contains_key(&turn.slot)) {
            turn.memory.text = ARCHIVED.into();
            turn.memory.tool_calls.clear();
        }
    }
    Ok(())
}
