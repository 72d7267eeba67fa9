//! A session as it is stored, and the exchanges that no shortening may part.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use crate::engine::Engine;
use crate::store::{MemoryRow, TurnOutline, Tx};
use crate::text::count_tokens;
use crate::types::{Slot, SpaceId};
use crate::{Hold, Memory, Result, Role, Trust};

const WITHHELD: &str = "[The guard has withheld this result.]";

#[derive(Default)]
pub(crate) struct History {
    /// What stands for the compacted turns.
    pub(crate) summary: Option<MemoryRow>,
    /// In order.
    pub(crate) turns: Vec<Turn>,
    /// The turns before those, where only the last ones were asked for.
    pub(crate) unread: Vec<TurnOutline>,
    /// Those that belong to the session alone, oldest first.
    pub(crate) notes: Vec<Memory>,
}

#[derive(Clone)]
pub(crate) struct Turn {
    pub(crate) slot: Slot,
    pub(crate) memory: Memory,
    /// For a tool's result, the place of the turn that called for it.
    pub(crate) caller: Option<usize>,
    /// For a tool's result, the tool.
    pub(crate) tool: Option<String>,
    pub(crate) is_compacted: bool,
    pub(crate) is_cleared: bool,
}

impl History {
    /// The whole session, as the caller may see it.
    pub(crate) fn read(
        engine: &Engine,
        tx: &mut Tx,
        space: SpaceId,
        session: &str,
    ) -> Result<Self> {
        Self::read_last(engine, tx, space, session, u32::MAX)
    }

    /// As `read`, with the texts of only the last `count` turns.
    pub(crate) fn read_last(
        engine: &Engine,
        tx: &mut Tx,
        space: SpaceId,
        session: &str,
        count: u32,
    ) -> Result<Self> {
        let rows = tx.last_turns(space, session, count)?;
        let unread = match rows.last().filter(|_| rows.len() == count as usize) {
            Some(first) => tx.turns_before(space, session, first)?,
            None => Vec::new(),
        };
        let since = rows.last().map_or(i64::MAX, |first| first.memory.at.unix_micros());
        let marks = tx.turn_marks(space, session, since)?;
        let marks: HashMap<_, _> = marks.into_iter().map(|mark| (mark.slot, mark)).collect();
        let notes = visible(engine, tx.session_notes(space, session)?);
        let notes = notes.into_iter().map(|row| row.memory).collect();
        // Once the summary has been erased with one of its sources, its turns are back.
        let summary_slot = tx.last_compaction(space, session)?;
        let summary = visible(engine, tx.memories_at(space, summary_slot.as_slice())?).pop();

        let mut turns = Vec::new();
        for MemoryRow { slot, memory, .. } in visible(engine, rows) {
            let mark = marks.get(&slot);
            let is_compacted =
                summary.is_some() && mark.is_some_and(|mark| mark.compacted_by == summary_slot);
            let is_cleared = mark.is_some_and(|mark| mark.is_cleared);
            turns.push(Turn { slot, memory, caller: None, tool: None, is_compacted, is_cleared });
        }
        pair_results_with_calls(&mut turns);
        // A result that came after the compaction brings its call back.
        for exchange in exchanges(&turns) {
            if turns[exchange.clone()].iter().any(|turn| !turn.is_compacted) {
                turns[exchange].iter_mut().for_each(|turn| turn.is_compacted = false);
            }
        }
        Ok(Self { summary, turns, unread, notes })
    }

    pub(crate) fn live(&self) -> impl DoubleEndedIterator<Item = &Turn> {
        self.turns.iter().filter(|turn| !turn.is_compacted)
    }

    /// The unread turns that the summary doesn't stand for.
    pub(crate) fn live_unread(&self) -> impl Iterator<Item = &TurnOutline> {
        let summary = self.summary.as_ref().map(|row| row.slot);
        self.unread.iter().filter(move |turn| summary.is_none() || turn.compacted_by != summary)
    }

    /// The exchanges that aren't compacted, in order.
    pub(crate) fn live_exchanges(&self) -> Vec<&[Turn]> {
        let all = exchanges(&self.turns).into_iter().map(|range| &self.turns[range]);
        all.filter(|exchange| !exchange[0].is_compacted).collect()
    }

    /// The tokens of the summary and the turns that it doesn't stand for.
    pub(crate) fn tokens(&self) -> usize {
        let summary = self.summary.as_ref().map_or(0, |row| count_tokens(&row.memory.text));
        summary + self.live().map(Turn::tokens).sum::<usize>()
    }
}

impl Turn {
    pub(crate) fn is_result(&self) -> bool {
        self.memory.role == Role::Tool
    }

    pub(crate) fn text(&self) -> Cow<'_, str> {
        if self.is_cleared { self.stub().into() } else { (&self.memory.text).into() }
    }

    /// A policy learns that a tool answered, and the result's id, but not its words. Nor does it
    /// get those of a turn that the guard quotes.
    pub(crate) fn without_outside_text(&self) -> Memory {
        let mut memory = self.memory.clone();
        if memory.is_quoted() {
            memory.text.clear();
            memory.tool_calls.clear();
            memory.speaker = None;
        }
        memory
    }

    pub(crate) fn stub(&self) -> String {
        format!("[Result cleared. To read it, get the memory {}.]", self.memory.id)
    }

    /// Whether it is a result that a stub would be shorter than.
    pub(crate) fn is_worth_clearing(&self) -> bool {
        self.is_result() && !self.is_cleared && self.tokens() > count_tokens(&self.stub())
    }

    pub(crate) fn tokens(&self) -> usize {
        let calls = self.memory.tool_calls.iter().flat_map(|call| [&call.name, &call.arguments]);
        count_tokens(&self.text()) + calls.map(|text| count_tokens(text)).sum::<usize>()
    }
}

/// Those that the caller may see, by time and then by arrival.
fn visible(engine: &Engine, mut rows: Vec<MemoryRow>) -> Vec<MemoryRow> {
    rows.retain_mut(|MemoryRow { memory, .. }| {
        !memory.hidden
            && !memory.has_expired()
            && (engine.shows(memory) || stand_in(engine, memory))
    });
    rows.sort_by_key(|row| (row.memory.at.unix_micros(), row.slot));
    rows
}

/// Turns a withheld memory into a stub, and says whether to show it: only for a tool's result, since
/// no model takes a call without its result.
fn stand_in(engine: &Engine, memory: &mut Memory) -> bool {
    let is_due = memory.tool_call_id.is_some()
        && matches!(memory.held, None | Some(Hold::Quarantined))
        && memory.writer.person() == engine.writer().person();
    let stub = Memory::plain(memory.id, memory.kind, WITHHELD.into(), memory.at, Trust::External);
    let tool_call_id = memory.tool_call_id.take();
    let session = memory.session.take();
    *memory = Memory {
        role: Role::Tool,
        tool_call_id,
        session,
        source: "guard".into(),
        held: Some(Hold::Quarantined),
        ..stub
    };
    is_due
}

/// Some models number their calls afresh in each turn, so an id means its latest use. A result
/// that names no call goes with the turn before it.
fn pair_results_with_calls(turns: &mut [Turn]) {
    let mut calls = HashMap::<String, (usize, String)>::default();
    for (place, turn) in turns.iter_mut().enumerate() {
        let made = turn.memory.tool_calls.iter();
        calls.extend(made.map(|call| (call.id.clone(), (place, call.name.clone()))));
        if turn.is_result() {
            let call = turn.memory.tool_call_id.as_ref().and_then(|id| calls.get(id));
            turn.caller = call.map(|(caller, _)| *caller).or(place.checked_sub(1));
            turn.tool = call.map(|(_, name)| name).or(turn.memory.speaker.as_ref()).cloned();
        }
    }
}

/// Consecutive runs of turns, such that each call is in one run with its results.
fn exchanges(turns: &[Turn]) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (place, turn) in turns.iter().enumerate() {
        let mut start = turn.caller.unwrap_or(place);
        while let Some(joined) = runs.pop_if(|run| run.end > start) {
            start = start.min(joined.start);
        }
        runs.push(start..place + 1);
    }
    runs
}
