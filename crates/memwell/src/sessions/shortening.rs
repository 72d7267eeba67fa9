//! Compaction and the clearing of tool results. Both only mark turns, which stay as they were said.

use super::{History, Turn, existing};
use crate::engine::Engine;
use crate::ingest::forgotten;
use crate::ingest::summary::{self, Draft, IfHeld, Topic};
use crate::policy::{Material, Purpose, Summary, condense};
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::text::count_tokens;
use crate::types::check_size;
use crate::unit_of_work::screening;
use crate::{
    Cause, ChangeAction, ClearRequest, CompactRequest, Error, ErrorKind, Event, Hold, Result,
    Shortened, Space, Trust,
};

impl Space {
    /// Puts stubs in the place of a session's older tool results. Each names its result's id.
    pub fn clear_tool_results(&self, request: &ClearRequest) -> Result<Shortened> {
        let engine = &self.engine.with_cause(Cause::Session);
        let (space, _) = existing(engine, &self.name, &request.session)?;
        let (before, slots) = engine.write(space.id, |work| {
            let history = History::read(engine, work.tx, work.space.id, &request.session)?;
            let is_spared =
                |turn: &Turn| turn.tool.iter().any(|t| request.except_tools.contains(t));
            let older = history.live().filter(|turn| turn.is_result()).rev().skip(request.keep);
            let cleared = older.filter(|turn| turn.is_worth_clearing() && !is_spared(turn));
            let slots: Vec<_> = cleared.map(|turn| turn.slot).collect();
            if !slots.is_empty() {
                work.tx.mark_cleared(work.space.id, &slots)?;
                work.log(ChangeAction::Shortened, &[])?;
            }
            Ok((history, slots))
        })?;
        report(engine, &space, &request.session, before.tokens(), slots.len())
    }

    /// Puts a summary in the place of a session's older turns, which stay recallable.
    pub fn compact(&self, request: &CompactRequest) -> Result<Shortened> {
        let engine = &self.engine.with_cause(Cause::Session);
        let given_bytes = request.summary.as_ref().map_or(0, String::len);
        check_size("the summary", given_bytes, engine.options.limits.text_bytes, "text_bytes")?;
        let (space, history) = existing(engine, &self.name, &request.session)?;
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
            return report(engine, &space, &request.session, before, 0);
        }
        let kept: Vec<_> = kept.iter().copied().flatten().collect();
        let room = target.saturating_sub(kept.iter().map(|turn| turn.tokens()).sum());
        let covered: Vec<_> =
            history.turns.iter().filter(|turn| kept.iter().all(|k| k.slot != turn.slot)).collect();
        let mut draft = draft(engine, &space, request, &history, &covered, room)
            .map_err(|error| engine.log_if_refused(space.id, error))?;

        engine.write(space.id, |work| {
            let earlier = history.summary.as_ref().map(|row| row.slot);
            let is_current = History::read(engine, work.tx, work.space.id, &request.session)?
                .summary
                .map(|row| row.slot)
                == earlier;
            // Again, now that it is redacted as the turns were, and nothing can be forgotten meanwhile.
            if request.summary.is_some() {
                forgotten::take_out_of_summary(work.tx, work.space, &mut draft.memory.text)?;
            }
            let stored = summary::store(work, std::slice::from_ref(&draft))?;
            let Some(&(slot, _)) = stored.first().filter(|_| is_current) else {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "the session changed while it was summed up",
                )
                .with_hint("nothing was compacted; try again"));
            };
            work.tx.mark_compacted(
                work.space.id,
                slot,
                &covered.iter().map(|t| t.slot).collect::<Vec<_>>(),
            )?;
            work.log(ChangeAction::Shortened, &[])?;
            // Nothing is derived from a compaction's summary.
            let earlier = work.tx.memories_at(work.space.id, earlier.as_slice())?;
            if earlier.is_empty() { Ok(()) } else { work.erase_rows(&earlier) }
        })?;
        report(engine, &space, &request.session, before, older.iter().map(|e| e.len()).sum())
    }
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
    history: &History,
    covered: &[&Turn],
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
    let topic = Topic::new(space, Purpose::Compaction, &request.session, versions);
    let title = &request.session;
    let ids = |is_wanted: fn(&Turn) -> bool| {
        let read = covered.iter().filter(|t| is_wanted(t) && !t.memory.is_quoted());
        read.map(|turn| turn.memory.id).collect()
    };
    if let Some(text) = &request.summary {
        // Its author may remember turns that have been forgotten here.
        let mut text = text.clone();
        let mut cut =
            |tx: &mut Tx, space: &SpaceRow| forgotten::take_out_of_summary(tx, space, &mut text);
        engine.store.read(|tx| cut(tx, space))?;
        forgotten::in_other_space(engine, cut)?;
        return given(engine, space, topic, title, covered.iter().map(row).collect(), &text);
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
    let admit = |it| summary::admit(engine, topic, title, &rows, it, IfHeld::LeaveSentencesOut);
    let written =
        engine.metered(space, policy, 0..0, |meter| match policy.summarise(&material, meter)? {
            Some(summary) if count_tokens(&summary.text) > tokens => {
                Err(Error::policy(format!("its summary was over {tokens} tokens")))
            }
            summary => summary.map(admit).transpose(),
        });
    if let Ok(Some(draft)) = written.map_err(|error| engine.notify(Event::SummaryPicked(error))) {
        return Ok(draft);
    }
    let picked = condense(&material.memories, tokens).ok_or_else(|| {
        Error::invalid(format!("no summary fits the {tokens} tokens that the last turns leave"))
            .with_hint("allow more tokens, keep fewer turns, or clear the tool results")
    })?;
    admit(picked)
}

/// Whoever wrote the summary has read every turn, so it is trusted no more than the least of them.
fn given(
    engine: &Engine,
    space: &SpaceRow,
    topic: Topic,
    title: &str,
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
    let summary = Summary::new(text, sources);
    let mut draft = summary::admit(engine, topic, title, &rows, summary, IfHeld::Refuse)?;
    let memory = &mut draft.memory;
    if screening::is_pending(space, engine.writer(), memory.trust)? {
        memory.held = Some(Hold::Pending);
    }
    if !memory.findings.is_empty() {
        engine.notify(Event::Guarded { id: Some(memory.id), findings: memory.findings.clone() });
    }
    Ok(draft)
}

fn report(
    engine: &Engine,
    space: &SpaceRow,
    session: &str,
    tokens_before: usize,
    turns: usize,
) -> Result<Shortened> {
    let now = engine.store.read(|tx| History::read(engine, tx, space.id, session))?;
    let tokens = now.tokens();
    let summary = now.summary.map(|row| row.memory.id);
    Ok(Shortened { turns: turns as u64, tokens_before, tokens, summary })
}
