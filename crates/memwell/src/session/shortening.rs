//! Compaction and the clearing of tool results. Both only mark turns, which stay as they were said.

use super::{History, Turn, existing};
use crate::engine::Engine;
use crate::policy::{Material, Purpose, Summary, condense};
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::text::count_tokens;
use crate::write::summary::{self, Draft, Topic};
use crate::write::{self, Scope};
use crate::{
    ChangeAction, ClearRequest, CompactRequest, Error, ErrorKind, Event, Hold, Result, Shortened,
    SpaceName, Trust,
};

pub(crate) fn clear_tool_results(
    engine: &Engine,
    name: &SpaceName,
    request: &ClearRequest,
) -> Result<Shortened> {
    let (space, _) = existing(engine, name, &request.session)?;
    let (before, slots) = engine.store.write(space.id, |tx, space| {
        let history = History::read(engine, tx, space.id, &request.session)?;
        let is_spared = |turn: &Turn| turn.tool.iter().any(|t| request.except_tools.contains(t));
        let older = history.live().filter(|turn| turn.is_result()).rev().skip(request.keep);
        let cleared = older.filter(|turn| turn.is_worth_clearing() && !is_spared(turn));
        let slots: Vec<_> = cleared.map(|turn| turn.slot).collect();
        if !slots.is_empty() {
            tx.mark_cleared(space.id, &slots)?;
            tx.log(space, ChangeAction::Shortened, &[])?;
        }
        Ok((history, slots))
    })?;
    report(engine, &space, &request.session, (before.tokens(), slots.len()))
}

pub(crate) fn compact(
    engine: &Engine,
    name: &SpaceName,
    request: &CompactRequest,
) -> Result<Shortened> {
    let given_bytes = request.summary.as_ref().map_or(0, String::len);
    write::admit::within(
        "the summary",
        given_bytes,
        engine.options.limits.text_bytes,
        "text_bytes",
    )?;
    let (space, history) = existing(engine, name, &request.session)?;
    engine.models.agree_with(&space)?;
    let before = history.tokens();
    let target = request.tokens.unwrap_or(before / 4);
    let exchanges = history.live_exchanges();
    let kept = match request.keep {
        Some(turns) => last_that_hold(&exchanges, turns),
        None => last_that_fit(&exchanges, target, Turn::tokens),
    };
    let (older, kept) = exchanges.split_at(exchanges.len() - kept);
    let stored = history.summary.as_ref().map(|row| &row.memory.text);
    let is_needless = match &request.summary {
        Some(given) => older.is_empty() && stored.is_none_or(|stored| stored == given),
        None => before <= target || older.is_empty() && stored.is_none(),
    };
    if is_needless {
        return report(engine, &space, &request.session, (before, 0));
    }
    let kept: Vec<_> = kept.iter().copied().flatten().collect();
    let room = target.saturating_sub(kept.iter().map(|turn| turn.tokens()).sum());
    let covered: Vec<_> =
        history.turns.iter().filter(|turn| kept.iter().all(|k| k.slot != turn.slot)).collect();
    let mut draft = draft(engine, &space, request, (&history, &covered), room)?;

    let after = engine.store.write(space.id, |tx, space| {
        let earlier = history.summary.as_ref().map(|row| row.slot);
        let is_current =
            History::read(engine, tx, space.id, &request.session)?.summary.map(|row| row.slot)
                == earlier;
        // Again, now that it is redacted as the turns were, and nothing can be forgotten meanwhile.
        if request.summary.is_some() {
            write::forgotten::take_out_of_summary(tx, space, &mut draft.memory.text)?;
        }
        let stored = summary::store(tx, space, std::slice::from_ref(&draft))?;
        let Some(&(slot, _)) = stored.first().filter(|_| is_current) else {
            return Err(Error::new(
                ErrorKind::Conflict,
                "the session changed while it was summed up",
            )
            .with_hint("nothing was compacted; try again"));
        };
        tx.mark_compacted(space.id, slot, &covered.iter().map(|t| t.slot).collect::<Vec<_>>())?;
        tx.log(space, ChangeAction::Shortened, &[])?;
        earlier.iter().try_for_each(|&slot| write::erase(tx, space, &[slot], &[]).map(drop))?;
        Ok(space.clone())
    })?;
    write::follow_up(engine, &after, Scope::Since(space.last_change + 1));
    report(engine, &space, &request.session, (before, older.iter().map(|e| e.len()).sum()))
}

/// How many of the last exchanges stay word for word when the whole must fit `tokens`: those that
/// fit an eighth of it, or the very last if it fits half.
pub(crate) fn last_that_fit(
    exchanges: &[&[Turn]],
    tokens: usize,
    cost: impl Fn(&Turn) -> usize,
) -> usize {
    let mut used = 0;
    let fits = |(count, exchange): &(usize, &&[Turn])| {
        used += exchange.iter().map(&cost).sum::<usize>();
        used <= tokens / if *count == 0 { 2 } else { 8 }
    };
    exchanges.iter().rev().enumerate().take_while(fits).count()
}

fn last_that_hold(exchanges: &[&[Turn]], turns: usize) -> usize {
    let mut held = 0;
    let is_needed = |exchange: &&&[Turn]| {
        held += exchange.len();
        held - exchange.len() < turns
    };
    exchanges.iter().rev().take_while(is_needed).count()
}

/// Compaction can't wait for a policy that fails or runs long, so sentences are picked instead.
fn draft(
    engine: &Engine,
    space: &SpaceRow,
    request: &CompactRequest,
    (history, covered): (&History, &[&Turn]),
    tokens: usize,
) -> Result<Draft> {
    let row = |turn: &&Turn| MemoryRow {
        slot: turn.slot,
        vector_key: None,
        document_key: None,
        memory: turn.memory.clone(),
    };
    let rows: Vec<_> = covered.iter().filter(|t| !t.memory.is_quoted()).map(row).collect();
    let versions = rows.iter().map(|row| (row.slot, row.memory.version));
    let topic =
        (Topic::new(space, Purpose::Compaction, &request.session, versions), &*request.session);
    let ids = |is_wanted: fn(&Turn) -> bool| {
        let read = covered.iter().filter(|t| is_wanted(t) && !t.memory.is_quoted());
        read.map(|turn| turn.memory.id).collect()
    };
    if let Some(text) = &request.summary {
        // Its author may remember turns that have been forgotten here.
        let mut text = text.clone();
        let mut cut = |tx: &mut Tx, space: &SpaceRow| {
            write::forgotten::take_out_of_summary(tx, space, &mut text)
        };
        engine.store.read(|tx| cut(tx, space))?;
        write::forgotten::in_other_space(engine, cut)?;
        return given(engine, space, topic, covered.iter().map(row).collect(), &text);
    }
    let unread = |turn: &&Turn| turn.without_outside_text();
    let earlier = |row: &MemoryRow| Summary::new(&row.memory.text, ids(|turn| turn.is_compacted));
    let material = Material {
        tokens: Some(tokens),
        earlier: history
            .summary
            .as_ref()
            .filter(|row| row.memory.trust > Trust::External)
            .map(earlier),
        ..Material::new(Purpose::Compaction, &request.session, covered.iter().map(unread).collect())
    };
    let policy = &*engine.options.policy;
    let written = write::metered(engine, space, policy, 0..0, |meter| {
        match policy.summarise(&material, meter)? {
            Some(summary) if count_tokens(&summary.text) > tokens => {
                Err(Error::policy(format!("its summary was over {tokens} tokens")))
            }
            summary => summary.map(|s| summary::admit_own(engine, topic, &rows, s)).transpose(),
        }
    });
    if let Ok(Some(draft)) = written.map_err(|error| engine.tell(Event::SummaryPicked(error))) {
        return Ok(draft);
    }
    let picked = condense(&material.memories, tokens).ok_or_else(|| {
        Error::invalid(format!("no summary fits the {tokens} tokens that the last turns leave"))
            .with_hint("allow more tokens, keep fewer turns, or clear the tool results")
    })?;
    summary::admit_own(engine, topic, &rows, picked)
}

/// Whoever wrote the summary has read every turn, so it is trusted no more than the least of them.
fn given(
    engine: &Engine,
    space: &SpaceRow,
    topic: (Topic, &str),
    mut rows: Vec<MemoryRow>,
    text: &str,
) -> Result<Draft> {
    let has_read_held = rows.extract_if(.., |row| row.memory.is_quarantined()).count() > 0;
    let is_suspect = has_read_held || rows.iter().any(|row| row.memory.is_quoted_by_guard());
    let ceiling = if is_suspect { Trust::External } else { engine.trust(None, Trust::Agent) };
    for MemoryRow { memory, .. } in &mut rows {
        // So that the guard reads the summary as what it is.
        memory.trust = memory.trust.min(ceiling);
        // The summary is shown as a quotation, so it may repeat a turn that is.
        memory.clearance.is_released |= memory.is_quoted_by_guard();
    }
    let sources = rows.iter().map(|row| row.memory.id).collect();
    let mut draft = summary::admit(engine, topic, &rows, Summary::new(text, sources))?;
    let memory = &mut draft.memory;
    if write::screen::is_pending(space, engine.writer(), memory.trust)? {
        memory.held = Some(Hold::Pending);
    }
    if !memory.findings.is_empty() {
        engine.tell(Event::Guarded { id: Some(memory.id), findings: memory.findings.clone() });
    }
    Ok(draft)
}

fn report(
    engine: &Engine,
    space: &SpaceRow,
    session: &str,
    (tokens_before, turns): (usize, usize),
) -> Result<Shortened> {
    let now = engine.store.read(|tx| History::read(engine, tx, space.id, session))?;
    let tokens = now.tokens();
    let summary = now.summary.map(|row| row.memory.id);
    Ok(Shortened { turns: turns as u64, tokens_before, tokens, summary })
}
