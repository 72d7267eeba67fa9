//! By the reader's threads: the newer state of a circumstance goes above the older, and repeats of
//! a note collapse into the best of them.

use foldhash::HashMap;

use super::succession::Outdated;
use crate::ledger::still_said;
use crate::recall::candidate::{Candidate, STEP, sort_by_score};
use crate::recall::search::Search;
use crate::recall::signals::Signal;
use crate::recall::understand::Query;
use crate::store::{ClauseRow, Tx};
use crate::types::Slot;
use crate::types::clause::{ClauseAct, says_the_same};
use crate::{Memory, Result};

/// How many of the best messages are looked up. All notes are.
const LEADING: usize = 8;
/// In thousandths. A less sure change moves the older state down, but doesn't mark it.
const SURE_TO_MARK: u32 = 750;

struct Threads {
    /// In the order in which they were said.
    rows: Vec<ClauseRow>,
    /// The candidates that share a thread with another memory.
    memories: HashMap<Slot, Memory>,
}

pub(super) fn follow_threads(
    search: &Search,
    tx: &mut Tx,
    ordered: &mut Vec<Candidate>,
    outdated: &mut Outdated,
) -> Result<()> {
    let Some(threads) = Threads::read(search, tx, ordered)? else { return Ok(()) };
    for place in 0..ordered.len() {
        let Candidate { slot, score, .. } = ordered[place];
        let Some(memory) = threads.memories.get(&slot) else { continue };
        for old in threads.rows.iter().filter(|row| row.slot == slot) {
            let replaces = |new: &&ClauseRow| {
                new.replaces(old)
                    && search.allowed.has(new.slot)
                    && !is_named_apart(search, old, new)
            };
            let Some(new) = threads.rows.iter().rfind(replaces) else { continue };
            if memory.kind.is_note() && is_most_of(old, memory) && new.confidence >= SURE_TO_MARK {
                outdated.entry(slot).or_default();
            }
            if asks_how_it_stands(search, &ordered[place], old, memory) {
                Candidate::lift(ordered, new.slot, score + STEP);
            }
        }
    }
    sort_by_score(ordered);
    if !search.view.moment.all {
        threads.drop_repeats(ordered);
    }
    Ok(())
}

impl Threads {
    /// `None` if no candidate shares a thread.
    fn read(search: &Search, tx: &mut Tx, ordered: &[Candidate]) -> Result<Option<Self>> {
        let space = search.snapshot.space;
        if space.read_with.is_none() {
            return Ok(None);
        }
        let is_note =
            |slot| search.snapshot.index.entry(slot).is_some_and(|it| it.traits.kind.is_note());
        let slots = ordered.iter().map(|candidate| candidate.slot).zip(0..);
        let messages = if is_of_the_present(search.query) { LEADING } else { 0 };
        let slots = slots.filter(|&(slot, place)| place < messages || is_note(slot));
        let mut slots: Vec<_> = slots.map(|(slot, _)| slot).collect();
        if slots.is_empty() {
            return Ok(None);
        }
        let rows = tx.threads_through(space.id, &slots)?;
        let is_shared = |row: &ClauseRow| {
            rows.iter().any(|other| other.thread == row.thread && other.slot != row.slot)
        };
        slots.retain(|&slot| rows.iter().any(|row| row.slot == slot && is_shared(row)));
        if slots.is_empty() {
            return Ok(None);
        }
        let rows = still_said(&rows, &search.view.beliefs).into_iter().cloned().collect();
        let memories = tx.memories_at(space.id, &slots)?.into_iter();
        Ok(Some(Self { rows, memories: memories.map(|row| (row.slot, row.memory)).collect() }))
    }

    fn drop_repeats(&self, ordered: &mut Vec<Candidate>) {
        let mut kept = Vec::<(&ClauseRow, &Memory)>::new();
        ordered.retain(|Candidate { slot, .. }| {
            let note = self.memories.get(slot).filter(|memory| memory.kind.is_note());
            let is_its_statement =
                |row: &&ClauseRow| row.slot == *slot && row.gist.act == ClauseAct::States;
            let Some((row, note)) = self.rows.iter().find(is_its_statement).zip(note) else {
                return true;
            };
            let repeats = |(other, said): &(&ClauseRow, &Memory)| {
                other.thread == row.thread
                    && said.trust >= note.trust
                    && says_the_same(&note.text, &said.text)
                    && !self.rows.iter().any(|new| new.replaces(other) != new.replaces(row))
            };
            let is_new = !kept.iter().any(repeats);
            kept.extend(is_new.then_some((row, note)));
            is_new
        });
    }
}

/// The reader may join like statements on different subjects, such as the capitals of two
/// countries. A name in the query tells them apart.
fn is_named_apart(search: &Search, old: &ClauseRow, new: &ClauseRow) -> bool {
    let held = |clause: &ClauseRow| search.gathered.keywords.held(clause.slot);
    search.query.names & held(old) & !held(new) != 0
}

fn is_of_the_present(query: &Query) -> bool {
    query.asks.present || query.tense.is_present() && query.said_in.is_empty()
}

fn is_most_of(clause: &ClauseRow, memory: &Memory) -> bool {
    2 * clause.bytes.len() >= memory.text.len()
}

/// Whether the query is about the present, and didn't find the memory for something else in it.
fn asks_how_it_stands(
    search: &Search,
    found: &Candidate,
    clause: &ClauseRow,
    memory: &Memory,
) -> bool {
    let Search { query, gathered, .. } = search;
    let is_lookup = found.signals[Signal::Verbatim] > 0.0;
    let words = memory.text.get(clause.bytes.start as usize..clause.bytes.end as usize);
    let stated = query.terms_in(words.unwrap_or_default());
    let held = gathered.keywords.held(found.slot);
    let is_found_for_it = is_most_of(clause, memory)
        || stated != 0 && query.share_of(stated) >= query.share_of(held) / 2.0;
    is_of_the_present(query) && (query.asks.present || !is_lookup) && is_found_for_it
}
