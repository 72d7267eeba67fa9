//! One space's search index, in memory. It knows no SQL.
//!
//! What it answers depends on the memories that it holds, never on how it was loaded.

mod analysis;
mod calendar;
mod coding;
mod filter;
mod kernels;
mod keywords;
mod labels;
mod outline;
mod posting_list;
mod postings;
mod segment;
mod top_k;
mod vectors;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};

use self::analysis::Document;
pub(crate) use self::analysis::{AnalysedBatch, Traits};
use self::calendar::Calendar;
pub(crate) use self::coding::{Axis, Probe};
pub(crate) use self::filter::{Allowed, INDEXED_FIELDS};
pub(crate) use self::keywords::{KeywordScores, MAX_TERMS, TermSet};
pub(crate) use self::labels::{Label, Labels};
use self::outline::Outline;
use self::postings::Postings;
pub(crate) use self::segment::{FORMAT, pack, unpack};
pub(crate) use self::top_k::TopK;
use self::vectors::Vectors;
pub(crate) use self::vectors::{NearestPassage, SegmentVectors};
use crate::Metadata;
use crate::text::JsonSize;
use crate::types::Slot;

#[derive(Default)]
pub(crate) struct Index {
    /// By slot.
    entries: Vec<Option<IndexEntry>>,
    outlines: Vec<Outline>,
    postings: Postings,
    pub(crate) calendar: Calendar,
    pub(crate) vectors: Vectors,
    /// By label: the slots by time, then by slot.
    sessions: Vec<Vec<Slot>>,
    session_lengths: Vec<u64>,
    session_names: Labels,
    pub(crate) speakers: Labels,
    tags: Labels,
    audiences: Labels,
    /// Sessions whose order `settle` has yet to work out.
    unsettled: BTreeSet<Label>,
    totals: Totals,
}

pub(crate) struct IndexEntry {
    pub(crate) traits: Traits,
    pub(crate) speaker: Option<Label>,
    /// The session in which it is a turn.
    pub(crate) session: Option<Label>,
    /// Its place in its session.
    pub(crate) position: u32,
    /// Its length together with its neighbours'.
    window_length: u32,
    extras: Option<Box<Extras>>,
}

/// What most turns of a conversation don't have.
#[derive(Default)]
struct Extras {
    /// The session that it belongs to, if it is no turn of it: a fact, a summary or a session's
    /// own note isn't.
    filed_under: Option<Label>,
    /// For a pending memory, the person who sees it.
    audience: Option<Label>,
    /// For a note that belongs to its session alone, when it ends.
    in_session_until: Option<i64>,
    tags: Box<[Label]>,
    /// Parsed when a filter first asks.
    metadata: Option<Box<LazyMetadata>>,
}

struct LazyMetadata {
    json: String,
    parsed: OnceLock<Option<Metadata>>,
}

#[derive(Default)]
struct Totals {
    memories: u32,
    length: u64,
    passages: u64,
    /// Those that have turns.
    sessions: usize,
    session_length: u64,

    /// What the entries point to. Metadata adds to it when it is parsed.
    heap_bytes: AtomicUsize,
}

/// How many neighbours on each side make a memory's window.
const WINDOW: usize = 2;

/// What an allocation takes beside its content.
const ALLOCATION_BYTES: usize = 16;
/// Metadata that takes more once it is parsed is parsed anew for each filter, and not kept.
const MOST_PARSED_BYTES: usize = 16 << 10;

impl LazyMetadata {
    fn parsed_bytes(&self) -> usize {
        JsonSize::of(self.json.as_bytes()).parsed_bytes()
    }
}

impl IndexEntry {
    #[inline]
    fn extras(&self) -> &Extras {
        static NONE: LazyLock<Extras> = LazyLock::new(Extras::default);
        self.extras.as_deref().unwrap_or(&NONE)
    }

    /// The session that it belongs to, as a turn or otherwise.
    fn filed_under(&self) -> Option<Label> {
        self.extras().filed_under.or(self.session)
    }

    fn heap_bytes(&self) -> usize {
        let extras = self.extras.as_deref().map_or(0, |Extras { tags, metadata, .. }| {
            let metadata = metadata.as_deref().map_or(0, |metadata| {
                let parsed = metadata.parsed.get().map_or(0, |_| metadata.parsed_bytes());
                heap_bytes(size_of::<LazyMetadata>())
                    + heap_bytes(metadata.json.capacity())
                    + parsed
            });
            heap_bytes(size_of::<Extras>()) + heap_bytes(size_of_val(&**tags)) + metadata
        });
        extras + heap_bytes(size_of_val(&*self.traits.periods))
    }
}

impl Index {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.totals.memories as usize
    }

    #[inline]
    pub(crate) fn entry(&self, slot: Slot) -> Option<&IndexEntry> {
        self.entries.get(slot as usize)?.as_ref()
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (Slot, &IndexEntry)> {
        (0..).zip(&self.entries).filter_map(|(slot, entry)| Some((slot, entry.as_ref()?)))
    }

    /// The memory that many places later in the same session, or earlier if negative.
    #[inline]
    pub(crate) fn neighbour(&self, entry: &IndexEntry, places: isize) -> Option<Slot> {
        let position = (entry.position as usize).checked_add_signed(places)?;
        self.sessions[entry.session? as usize].get(position).copied()
    }

    pub(crate) fn turns_in(&self, session: Label) -> usize {
        self.sessions[session as usize].len()
    }

    /// The memory and those beside it, in order.
    #[inline]
    pub(crate) fn window_of<'a>(&'a self, slot: &'a Slot, entry: &IndexEntry) -> &'a [Slot] {
        entry.session.map_or(std::slice::from_ref(slot), |session| {
            window(&self.sessions[session as usize], entry.position as usize)
        })
    }

    /// One past the last slot that holds a memory.
    pub(crate) fn end(&self) -> Slot {
        self.entries.iter().rposition(Option::is_some).map_or(0, |last| last as Slot + 1)
    }

    /// How many of a memory's terms haven't come up for a long while before it.
    #[inline]
    pub(crate) fn new_terms(&self, slot: Slot) -> u32 {
        self.postings.new_terms(slot)
    }

    /// An estimate of the memory that it takes. It is quick, whatever the index's size.
    pub(crate) fn bytes(&self) -> usize {
        let labels = [&self.session_names, &self.speakers, &self.tags, &self.audiences];
        // A list of slots starts with room for four, and doubles.
        let turns = self.sessions.len() * heap_bytes(4 * size_of::<Slot>())
            + self.len() * size_of::<Slot>();
        list_bytes(&self.entries)
            + list_bytes(&self.outlines)
            + list_bytes(&self.sessions)
            + list_bytes(&self.session_lengths)
            + turns
            + labels.into_iter().map(Labels::bytes).sum::<usize>()
            + self.totals.heap_bytes.load(Ordering::Relaxed)
            + self.calendar.bytes(self.len())
            + self.postings.bytes()
            + self.vectors.bytes()
    }

    fn metadata_of<'a>(&self, entry: &'a IndexEntry) -> Option<Cow<'a, Metadata>> {
        let metadata = entry.extras().metadata.as_deref()?;
        if let Some(parsed) = metadata.parsed.get() {
            return parsed.as_ref().map(Cow::Borrowed);
        }
        let parse = || serde_json::from_str(&metadata.json).ok();
        let bytes = metadata.parsed_bytes();
        if bytes > MOST_PARSED_BYTES {
            return parse().map(Cow::Owned);
        }
        let parsed = metadata.parsed.get_or_init(|| {
            self.totals.heap_bytes.fetch_add(bytes, Ordering::Relaxed);
            parse()
        });
        parsed.as_ref().map(Cow::Borrowed)
    }

    /// Adds memories to empty slots. Call `settle` before searching.
    pub(crate) fn add(&mut self, batch: AnalysedBatch) {
        for document in batch.documents {
            let slot = document.slot;
            let entry = self.entry_for(document);
            if let Some(session) = entry.session {
                let slots = grow_to_hold(&mut self.sessions, session);
                self.totals.sessions += usize::from(slots.is_empty());
                slots.push(slot);
                self.unsettled.insert(session);
            }
            self.totals.memories += 1;
            self.totals.length += u64::from(entry.traits.length);
            self.totals.passages += u64::from(entry.traits.passages);
            *self.totals.heap_bytes.get_mut() += entry.heap_bytes();
            *grow_to_hold(&mut self.outlines, slot) = Outline::of(&entry);
            self.calendar.add(slot, &entry.traits);
            *grow_to_hold(&mut self.entries, slot) = Some(entry);
        }
        let mut rest = &batch.postings[..];
        for (term, count) in batch.terms {
            self.postings.add(term, rest.split_off(..count as usize).unwrap_or_default());
        }
    }

    fn entry_for(&mut self, document: Document) -> IndexEntry {
        let Document {
            speaker, session, audience, in_session_until, tags, metadata, traits, ..
        } = document;
        let is_turn = !traits.kind.is_derived() && in_session_until.is_none();
        // Pending turns are neighbours only of their own writer's, so they move no other's rank.
        let thread_of = |session: &String| match &audience {
            Some(person) => format!("{session}\0{person}"),
            None => session.clone(),
        };
        let thread = session.as_ref().filter(|_| is_turn).map(thread_of);
        let filed_under = session.filter(|session| Some(session) != thread.as_ref());
        let has_extras = filed_under.is_some()
            || audience.is_some()
            || in_session_until.is_some()
            || !tags.is_empty()
            || metadata.is_some();
        let extras = Extras {
            filed_under: filed_under.map(|name| self.session_names.acquire(&name)),
            audience: audience.map(|name| self.audiences.acquire(&name)),
            in_session_until,
            tags: tags.iter().map(|tag| self.tags.acquire(tag)).collect(),
            metadata: metadata.map(|json| Box::new(LazyMetadata { json, parsed: OnceLock::new() })),
        };
        IndexEntry {
            speaker: speaker.map(|name| self.speakers.acquire(&name)),
            session: thread.map(|name| self.session_names.acquire(&name)),
            position: 0,
            window_length: traits.length,
            extras: has_extras.then(|| Box::new(extras)),
            traits,
        }
    }

    /// Removes whatever the slots hold, which ascend. Call `settle` before searching.
    pub(crate) fn remove(&mut self, slots: &[Slot]) {
        self.vectors.remove(slots);
        let held = Vec::from_iter(slots.iter().copied().filter(|&slot| self.entry(slot).is_some()));
        self.postings.remove(&held);
        for slot in held {
            let Some(entry) = self.entries[slot as usize].take() else { continue };
            self.outlines[slot as usize] = Outline::default();
            self.calendar.remove(slot, &entry.traits);
            self.totals.memories -= 1;
            self.totals.length -= u64::from(entry.traits.length);
            self.totals.passages -= u64::from(entry.traits.passages);
            *self.totals.heap_bytes.get_mut() -= entry.heap_bytes();
            self.unsettled.extend(entry.session);
            self.speakers.release(entry.speaker);
            let Extras { filed_under, audience, tags, .. } = entry.extras();
            self.session_names.release(filed_under.iter().copied().chain(entry.session));
            self.audiences.release(*audience);
            self.tags.release(tags.iter().copied());
        }
        for &session in &self.unsettled {
            let turns = &mut self.sessions[session as usize];
            let had_any = !turns.is_empty();
            turns.retain(|&slot| self.entries[slot as usize].is_some());
            self.totals.sessions -= usize::from(had_any && turns.is_empty());
        }
    }

    /// Puts the sessions that have changed in order.
    pub(crate) fn settle(&mut self) {
        for label in std::mem::take(&mut self.unsettled) {
            let session = &mut self.sessions[label as usize];
            let traits = |slot: Slot| self.entries[slot as usize].as_ref().map(|e| &e.traits);
            session.sort_by_key(|&slot| (traits(slot).map(|traits| traits.at), slot));
            let lengths: Vec<u32> =
                session.iter().map(|&slot| traits(slot).map_or(0, |t| t.length)).collect();
            let length = lengths.iter().copied().map(u64::from).sum();
            self.totals.session_length += length;
            self.totals.session_length -=
                std::mem::replace(grow_to_hold(&mut self.session_lengths, label), length);
            for (position, &slot) in session.iter().enumerate() {
                if let Some(entry) = &mut self.entries[slot as usize] {
                    entry.position = position as u32;
                    entry.window_length = window(&lengths, position).iter().sum();
                }
            }
        }
    }
}

/// What an allocation of this size takes. An empty one takes nothing.
fn heap_bytes(bytes: usize) -> usize {
    if bytes == 0 { 0 } else { bytes + ALLOCATION_BYTES }
}

fn list_bytes<T>(items: &Vec<T>) -> usize {
    heap_bytes(items.capacity() * size_of::<T>())
}

/// A hash table has a byte of its own for each place, and keeps an eighth of its places free.
fn table_bytes<K, V>(table: &foldhash::HashMap<K, V>) -> usize {
    heap_bytes(table.capacity() * (size_of::<(K, V)>() + 1) * 8 / 7)
}

#[inline]
fn window<T>(items: &[T], position: usize) -> &[T] {
    &items[position.saturating_sub(WINDOW)..items.len().min(position + WINDOW + 1)]
}

fn grow_to_hold<T: Default>(items: &mut Vec<T>, place: u32) -> &mut T {
    let place = place as usize;
    if items.len() <= place {
        items.resize_with(place + 1, T::default);
    }
    &mut items[place]
}
