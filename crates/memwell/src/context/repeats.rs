//! Keeps a context from saying anything twice.

use foldhash::{HashMap, HashSet};

use crate::pages::profile::quotation_in;
use crate::text::{Folded, sentences_in};
use crate::types::Slot;
use crate::{FactStatus, Hit, Memory, MemoryId, Trust};

/// In bytes. Shorter words may stand in two texts by chance.
const SHORTEST_QUOTATION: usize = 12;
/// In bytes. A shorter text, such as "Yes, please", means something else after each question.
const SHORTEST_COPY: usize = 20;
/// In bytes. A longer source may not fit where its fact does.
const LONGEST_SOURCE: usize = 320;

/// What the model sees without recall.
pub(super) struct Shown<'a> {
    /// The blocks' text.
    pub(super) blocks: Vec<&'a str>,
    /// The session's turns.
    pub(super) turns: &'a [(Slot, MemoryId)],
}

/// Drops the hits that add nothing. With `counts_instances`, the same words said again are news.
pub(super) fn drop_repeats(hits: &mut Vec<Hit>, shown: &Shown, counts_instances: bool) {
    drop_drawn_facts(hits, shown);
    let lines: Vec<_> = shown.blocks.iter().flat_map(|block| block.lines()).collect();
    hits.retain(|Hit { memory, .. }| {
        !memory.text.trim().is_empty() && !is_in_lines(memory, &lines)
    });
    if !counts_instances {
        drop_copies(hits);
    }
    if hits.iter().any(|hit| hit.memory.kind.is_summary()) {
        let others = hits.iter().filter(|hit| !hit.memory.kind.is_summary());
        let others = others.map(|hit| plain(&hit.memory.text));
        let known = others.chain(lines.into_iter().map(plain)).collect::<Vec<_>>().join("\n");
        hits.retain(|Hit { memory, .. }| {
            !(memory.kind.is_summary() && quotes_any_of(&memory.text, &known))
        });
    }
}

/// The text folded, with single spaces for whatever is no letter or digit.
pub(super) fn plain(text: &str) -> String {
    let folded = Folded::new(text);
    let words = folded.as_str().split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A current fact gives way to the words that it was drawn from, which take its score.
fn drop_drawn_facts(hits: &mut Vec<Hit>, shown: &Shown) {
    let mut dropped = HashSet::default();
    for place in 0..hits.len() {
        let Hit { fact: Some(fact), memory, score, .. } = &hits[place] else { continue };
        if fact.status != FactStatus::Current {
            continue;
        }
        let id = memory.id;
        let score = *score;
        // One that was stated directly is its own source.
        let is_source = |other: &MemoryId| *other != id && fact.sources.contains(other);
        if shown.turns.iter().any(|(_, turn)| is_source(turn)) {
            dropped.insert(id);
        } else if let Some(source) = hits.iter().position(|Hit { memory, .. }| {
            is_source(&memory.id) && memory.text.len() <= LONGEST_SOURCE
        }) {
            hits[source].score = hits[source].score.max(score);
            dropped.insert(id);
        }
    }
    hits.retain(|hit| !dropped.contains(&hit.memory.id));
}

/// Of the same words from the same author, it keeps the best hit, the first said and the last. What
/// was said again may have changed in between.
fn drop_copies(hits: &mut Vec<Hit>) {
    let mut copies = HashMap::<_, Vec<&Memory>>::default();
    for Hit { memory, .. } in hits.iter().filter(|hit| hit.memory.text.len() >= SHORTEST_COPY) {
        let key = (memory.text.trim(), &memory.speaker, memory.role, memory.trust);
        copies.entry(key).or_default().push(memory);
    }
    let mut dropped = HashSet::default();
    for copies in copies.into_values() {
        let days = copies.iter().map(|memory| memory.at.date());
        let mut wanted = Vec::from_iter(days.clone().min().into_iter().chain(days.max()));
        for (place, memory) in copies.iter().enumerate() {
            if place > 0 && !wanted.contains(&memory.at.date()) {
                dropped.insert(memory.id);
            }
            wanted.retain(|day| *day != memory.at.date());
        }
    }
    hits.retain(|hit| !dropped.contains(&hit.memory.id));
}

/// Whether the blocks have all of it: as a line, or as the profile's quotations of its day. One of
/// which they have only a part stays whole, since the rest may make no sense without it.
fn is_in_lines(memory: &Memory, lines: &[&str]) -> bool {
    if memory.kind.is_fact() {
        let mut items = lines.iter().filter_map(|line| line.strip_prefix("- "));
        // Its line doesn't say that an agent stated it.
        return memory.trust >= Trust::User && items.any(|item| item == memory.text);
    }
    let day = memory.at.date().to_string();
    let mut rest = None;
    for words in lines.iter().filter_map(|line| quotation_in(line, &day)) {
        let text = rest.as_ref().unwrap_or(&memory.text);
        if text.contains(words) {
            rest = Some(text.replacen(words, "", 1));
        }
    }
    rest.is_some_and(|rest| !rest.contains(char::is_alphanumeric))
}

/// A summary of picked sentences was found by one that is shown anyway, and the rest is filler. Each
/// of its lines starts with a speaker.
fn quotes_any_of(summary: &str, known: &str) -> bool {
    let lines = summary.lines().map(|line| line.split_once(": ").map_or(line, |(_, words)| words));
    let pieces = lines.flat_map(sentences_in).flat_map(|sentence| sentence.split('…')).map(plain);
    pieces.filter(|piece| piece.len() >= SHORTEST_QUOTATION).any(|piece| known.contains(&piece))
}
