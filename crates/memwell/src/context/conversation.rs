//! The session layer. A session that doesn't fit is shortened for this context alone: first its
//! older tool results give way to stubs, then its older turns to picked sentences.

use std::cell::OnceCell;

use super::history::TURN_TOKENS;
use super::layout::Layout;
use super::lines::{LineRenderer, MemoryLine};
use crate::policy::Condenser;
use crate::sessions::{History, Turn, last_that_fit};
use crate::types::Slot;
use crate::{ContextForm, Layer, Memory, MemoryId, Result, Trust};

/// How many of the last tool results stay whole, in each attempt at fitting.
const RESULTS_KEPT: [usize; 4] = [usize::MAX, 3, 1, 0];
const SUMMARY_ATTEMPTS: usize = 4;

pub(super) struct Conversation<'a> {
    renderer: &'a LineRenderer<'a>,
    history: &'a History,
    /// Of the stored summary and the live turns. It is made once, however often they are fitted.
    condenser: OnceCell<Condenser<'a>>,
}

/// A layout with the session in it.
pub(super) struct Fitted<'a> {
    pub(super) layout: Layout<'a>,
    /// The turns that stand in it word for word.
    pub(super) shown: Vec<(Slot, MemoryId)>,
    pub(super) notes_left_out: Vec<MemoryLine>,
    /// Nothing had to be shortened.
    pub(super) is_whole: bool,
}

impl<'c> Conversation<'c> {
    pub(super) fn new(renderer: &'c LineRenderer<'c>, history: &'c History) -> Self {
        Self { renderer, history, condenser: OnceCell::new() }
    }

    pub(super) fn fit<'a>(&self, mut layout: Layout<'a>, ceiling: usize) -> Result<Fitted<'a>> {
        let note = |note| self.renderer.memory(Layer::Session, note, &note.text);
        let notes = self.history.notes.iter().rev().map(note).collect();
        let share = if self.history.turns.is_empty() { 1 } else { 2 };
        let for_notes = layout.tokens + ceiling.saturating_sub(layout.tokens) / share;
        let notes_left_out = layout.fill(for_notes, notes, |input, mut notes| {
            notes.reverse();
            input.notes = notes;
        })?;
        let is_whole = notes_left_out.is_empty();
        let mut fitted = Fitted { layout, shown: Vec::new(), notes_left_out, is_whole };

        let has_turns = fitted.layout.input.form != ContextForm::Brief;
        let live: Vec<_> = self.history.live().collect();
        let stored = self.history.summary.as_ref().map(|row| &row.memory);
        let results = live.iter().filter(|turn| turn.is_result()).count();
        for kept in RESULTS_KEPT.into_iter().filter(|&kept| kept == usize::MAX || kept < results) {
            if has_turns && self.try_turns(&mut fitted, ceiling, stored, &live, kept)? {
                return Ok(fitted);
            }
            fitted.is_whole = false;
        }

        let room = ceiling.saturating_sub(fitted.layout.tokens);
        let exchanges = self.history.live_exchanges();
        let cost = |turn: &Turn| self.line(turn, true).item.tokens + TURN_TOKENS;
        let kept = if has_turns { last_that_fit(&exchanges, room, cost) } else { 0 };
        let mut last: Vec<_> =
            exchanges[exchanges.len() - kept..].iter().copied().flatten().collect();
        let half = fitted.layout.tokens + room / 2;
        if !self.try_turns(&mut fitted, half, None, &last, 1)?
            && !self.try_turns(&mut fitted, ceiling, None, &last, 0)?
        {
            last.clear();
        }
        self.add_summary(&mut fitted.layout, ceiling, last.len())?;
        Ok(fitted)
    }

    fn try_turns(
        &self,
        fitted: &mut Fitted,
        ceiling: usize,
        summary: Option<&Memory>,
        turns: &[&Turn],
        mut results_kept: usize,
    ) -> Result<bool> {
        let mut lines = Vec::new();
        let mut shown = Vec::new();
        let mut tokens = fitted.layout.tokens;
        for turn in turns.iter().rev() {
            let line = self.line(turn, results_kept == 0);
            results_kept = results_kept.saturating_sub(usize::from(turn.is_result()));
            tokens += line.item.tokens;
            if tokens > ceiling {
                return Ok(false);
            }
            shown.extend(
                (line.external || !turn.is_result()).then_some((turn.slot, turn.memory.id)),
            );
            lines.push(line);
        }
        lines.reverse();
        let summary = summary.map(|summary| match summary.trust {
            Trust::External => crate::text::quote(&summary.source, &summary.text),
            _ => self.renderer.escaper.text(&summary.text),
        });
        let fits = fitted.layout.try_to(ceiling, |input| {
            input.summary = summary;
            input.turns = lines;
        })?;
        if fits {
            fitted.shown = shown;
        }
        Ok(fits)
    }

    fn line(&self, turn: &Turn, clears: bool) -> MemoryLine {
        let is_stub = turn.is_cleared || clears && turn.is_worth_clearing();
        let text = if is_stub { &turn.stub() } else { &turn.memory.text };
        let mut line = self.renderer.memory(Layer::Session, &turn.memory, text);
        // A stub is Memwell's own words.
        line.external &= !is_stub;
        line.source = turn.tool.as_deref().map_or(line.source, |tool| self.renderer.name(tool));
        line
    }

    /// Sums up all but the last `shown` turns.
    fn add_summary(&self, layout: &mut Layout, ceiling: usize, shown: usize) -> Result<()> {
        let condenser = self.condenser.get_or_init(|| {
            let stored = self.history.summary.iter().map(|row| &row.memory);
            Condenser::new(stored.chain(self.history.live().map(|turn| &turn.memory)))
        });
        let mut room = ceiling.saturating_sub(layout.tokens);
        for _ in 0..SUMMARY_ATTEMPTS {
            let Some(summary) = condenser.summary(shown, room) else { break };
            let text = self.renderer.escaper.text(&summary.text);
            let with = layout.with(|input| input.summary = Some(text))?;
            if with.tokens <= ceiling {
                *layout = with;
                break;
            }
            room = room.saturating_sub(with.tokens - ceiling + TURN_TOKENS);
        }
        Ok(())
    }
}
