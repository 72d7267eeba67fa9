//! Memories analysed for the index: the form in which they are added, and packed.

use std::borrow::Borrow;

use foldhash::HashMap;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::posting_list::Posting;
use crate::text::{self, Day, Folded, Period, Shape, TermId};
use crate::types::Slot;
use crate::{Kind, Memory, Role, Trust};

const MAX_PERIODS: usize = 8;
/// Each of a memory's labels is looked for in its text, so that its words count once. Past this
/// much searching, the rest are taken not to be there.
const MOST_SEARCHED_BYTES: usize = 64 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct AnalysedBatch {
    pub(super) documents: Vec<Document>,
    /// Each with the number of its postings. In order, so that equal memories give equal bytes.
    pub(super) terms: Vec<(TermId, u32)>,
    pub(super) postings: Vec<Posting>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Document {
    pub(super) slot: Slot,
    pub(super) speaker: Option<String>,
    pub(super) session: Option<String>,
    /// For a pending memory, the person who sees it.
    pub(super) audience: Option<String>,
    /// For a note that belongs to its session alone, when it ends.
    pub(super) in_session_until: Option<i64>,
    pub(super) tags: Vec<String>,
    /// JSON, if there is any.
    pub(super) metadata: Option<String>,
    pub(super) traits: Traits,
}

/// What ranking knows of one memory by itself.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Traits {
    pub(crate) kind: Kind,
    pub(crate) role: Role,
    pub(crate) trust: Trust,
    pub(crate) at: i64,
    pub(crate) created_at: i64,
    pub(crate) archived: bool,
    pub(crate) hidden: bool,
    pub(crate) day: Day,
    /// The number of its terms, without stop words.
    pub(crate) length: u32,
    pub(crate) passages: u16,
    pub(crate) shape: Shape,
    pub(crate) names: u8,
    pub(crate) says_when: bool,
    /// The times that it speaks of.
    pub(crate) periods: Box<[Period]>,
    /// One bit for each of its terms, for telling near-duplicates.
    pub(crate) sketch: [u64; 2],
}

impl AnalysedBatch {
    /// What is quarantined is left out whole, so that it bears on no score.
    pub(crate) fn analyse(memories: impl IntoIterator<Item = (Slot, impl Borrow<Memory>)>) -> Self {
        let mut postings = HashMap::default();
        let mut document = |slot: Slot, memory: &Memory| Document {
            slot,
            speaker: memory.speaker.clone(),
            session: memory.session.clone(),
            audience: memory.held.map(|_| memory.writer.person().into()),
            in_session_until: (memory.session_only)
                .then(|| memory.expires_at.map_or(i64::MAX, |at| at.unix_micros())),
            tags: memory.tags.clone(),
            metadata: (!memory.metadata.is_empty())
                .then(|| serde_json::Value::Object(memory.metadata.clone()).to_string()),
            traits: analyse(slot, memory, &mut postings),
        };
        let documents = memories
            .into_iter()
            .filter(|(_, memory)| !memory.borrow().is_quarantined())
            .map(|(slot, memory)| document(slot, memory.borrow()))
            .collect();
        let mut postings: Vec<_> = postings.into_iter().collect();
        postings.sort_unstable_by_key(|(term, _)| *term);
        let terms = postings.iter().map(|(term, list)| (*term, list.len() as u32)).collect();
        Self {
            documents,
            terms,
            postings: postings.into_iter().flat_map(|(_, list)| list).collect(),
        }
    }
}

fn analyse(slot: Slot, memory: &Memory, postings: &mut HashMap<TermId, Vec<Posting>>) -> Traits {
    let folded = Folded::new(&memory.text);
    let ends: Vec<_> = text::passages(&memory.text).map(|passage| passage.end).collect();
    let passages = u16::try_from(ends.len()).unwrap_or(u16::MAX).max(1);
    let mut length = 0;
    let mut sketch = [0; 2];
    // A text is also found by the headings that it stands under, and a turn by its tool calls.
    let headings = memory.place.iter().flat_map(|place| &place.headings);
    let calls = memory.tool_calls.iter().flat_map(|call| [&call.name, &call.arguments]);
    let labels = headings.chain(calls).map(String::as_str).chain(memory.heading());
    let mut searches = 0..MOST_SEARCHED_BYTES / memory.text.len().max(1);
    let mut is_in_text = |words: &str| {
        searches.next().is_some()
            && memmem::find(memory.text.as_bytes(), words.as_bytes()).is_some()
    };
    for words in labels.filter(|words| !is_in_text(words)) {
        for term in text::terms(&Folded::new(words)) {
            post(postings, term.id, slot, 0, 0);
        }
    }
    let sentences = text::persons_by_sentence(&folded);
    for term in text::terms(&folded) {
        let last_byte = folded.origin(&term.span).end - 1;
        let passage = ends.partition_point(|&end| end <= last_byte).min(usize::from(passages) - 1);
        let sentence = sentences.partition_point(|&(end, _)| end <= term.span.start);
        post(postings, term.id, slot, passage as u16, sentences.get(sentence).map_or(0, |it| it.1));
        if term.kind.is_content() {
            length += 1;
            sketch[(term.id >> 6) as usize % 2] |= 1 << (term.id % 64);
        }
    }
    let mentions = text::mentions(&folded, memory.at.date());
    Traits {
        kind: memory.kind,
        role: memory.role,
        trust: memory.trust,
        at: memory.at.unix_micros(),
        created_at: memory.created_at.unix_micros(),
        archived: memory.archived,
        hidden: memory.hidden,
        day: text::day_of(memory.at.date()),
        length,
        passages,
        shape: Shape::of(&folded),
        names: text::count_names(&memory.text),
        says_when: !mentions.is_empty(),
        periods: mentions.iter().filter_map(|m| m.when.nearest()).take(MAX_PERIODS).collect(),
        sketch,
    }
}

fn post(
    postings: &mut HashMap<TermId, Vec<Posting>>,
    term: TermId,
    slot: Slot,
    passage: u16,
    persons: u8,
) {
    let list = postings.entry(term).or_default();
    match list.last_mut() {
        Some(last) if (last.slot, last.passage) == (slot, passage) => {
            last.count = last.count.saturating_add(1);
            last.persons |= persons;
        }
        _ => list.push(Posting { slot, passage, count: 1, persons }),
    }
}
