//! The part of a session that a prompt may show, after what has been archived or corrected since.

use crate::engine::Engine;
use crate::ledger::{self, Beliefs, Extent, LATEST};
use crate::sessions::{History, Turn};
use crate::store::{SpaceRow, Tx};
use crate::types::Slot;
use crate::{Result, Role, Trust};

/// However small the budget, sentences are picked from this many of the last turns.
const LEAST_TURNS: u32 = 200;
/// About what a turn costs beside its text.
pub(super) const TURN_TOKENS: usize = 4;
/// The turn keeps its place, so that a tool's call keeps its result.
const ARCHIVED: &str = "[Archived.]";
const SUPERSEDED: &str = "(Some of this is since superseded.)";

/// Reads back from the session's end until it has the user's last words, and twice the turns that
/// fit `budget`. Earlier turns are left to recall.
pub(super) fn read(
    engine: &Engine,
    tx: &mut Tx,
    space: &SpaceRow,
    session: &str,
    budget: usize,
) -> Result<History> {
    let mut count = LEAST_TURNS;
    loop {
        let mut history = History::read_last(engine, tx, space.id, session, count)?;
        bring_up_to_date(tx, space, &mut history)?;
        let has_last_words = history.turns.iter().any(is_the_users)
            || !history.unread.iter().any(|turn| turn.is_the_users);
        let has_enough =
            history.live_unread().next().is_none() || fills(&history, budget.saturating_mul(2));
        if has_last_words && has_enough {
            return Ok(history);
        }
        count = count.saturating_mul(2);
    }
}

pub(super) fn is_the_users(turn: &Turn) -> bool {
    let memory = &turn.memory;
    memory.role == Role::User && memory.trust > Trust::External && memory.text != ARCHIVED
}

/// Whether the live turns take this many tokens, even without their tool results.
fn fills(history: &History, tokens: usize) -> bool {
    let mut used = 0;
    history.live().any(|turn| {
        used += TURN_TOKENS + if turn.is_result() { 0 } else { turn.tokens() };
        used >= tokens
    })
}

fn bring_up_to_date(tx: &mut Tx, row: &SpaceRow, history: &mut History) -> Result<()> {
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
