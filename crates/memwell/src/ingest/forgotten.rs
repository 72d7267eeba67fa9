//! Keeping forgotten words from being stored again.
//!
//! Forgetting leaves fingerprints of a text and of its phrases. Whatever arrives without anyone
//! having chosen its words, such as an import, a captured turn or a host's summary, is compared with
//! them. A copy isn't stored, and a quotation is cut out.
//!
//! People say short sentences again, so those count for less the more likely the text is new:
//!
//! | What arrives | Is compared with |
//! |---|---|
//! | A turn of a conversation | Strong phrases, and any turn of the same time or beside the same turn |
//! | A file's undated line, passage, note or page | Medium phrases too |
//! | A host's summary | Weak phrases too |

use std::hash::Hasher;
use std::ops::Range;

use foldhash::HashSet;
use serde_json::Value;
use siphasher::sip::SipHasher13;

use crate::engine::Engine;
use crate::store::{Fingerprint, NewRow, SpaceRow, Tx};
use crate::text::{Phrase, Strength, Voice, Words};
use crate::{Error, ErrorKind, Memory, Result, Role};

/// Stands in the place of words that were cut out.
pub(crate) const MARK: &str = "[forgotten]";
const MINUTE_MICROS: i64 = 60_000_000;

/// The fingerprints to keep of a memory whose text is, or once was, `text`.
pub(crate) fn fingerprints_of(space: &SpaceRow, memory: &Memory, text: &str) -> Vec<Fingerprint> {
    let voice = voice_of(memory);
    let words = Words::of(text);
    let whole = of_whole(space, memory, &words);
    let mut fingerprints = Vec::new();
    if voice == Voice::Tool {
        fingerprints.push(graded(whole, Strength::Strong));
    } else if let Some(strength) = words.strength(voice) {
        fingerprints.push(graded(whole, strength));
        if strength < Strength::Strong {
            fingerprints.push(in_place(space, whole, minute_of(memory)));
        }
    }
    // A summary's sentences are those of its sources, which may stay.
    if !memory.kind.is_summary() {
        fingerprints.extend(of_phrases(space, &words, words.phrases(voice)));
    }
    for call in &memory.tool_calls {
        for_each_string(&call.arguments, &mut |text| {
            let words = Words::of(text);
            fingerprints.extend(of_phrases(space, &words, words.phrases(Voice::Tool)));
        });
    }
    fingerprints
}

/// Whether a turn is too plain to be known by its words alone, but more than an acknowledgement.
pub(crate) fn needs_neighbours(memory: &Memory) -> bool {
    memory.kind.is_message()
        && voice_of(memory) != Voice::Tool
        && Words::of(&memory.text)
            .strength(voice_of(memory))
            .is_some_and(|it| it < Strength::Strong)
}

/// A copy of a conversation has the same turns side by side, whatever it says of their times.
pub(crate) fn fingerprint_beside(
    space: &SpaceRow,
    turn: &Memory,
    neighbour: &Memory,
) -> Fingerprint {
    let [turn, neighbour] = [turn, neighbour].map(|it| of_whole(space, it, &Words::of(&it.text)));
    in_place(space, turn, neighbour)
}

pub(crate) fn fingerprints_of_page(space: &SpaceRow, text: &str) -> Vec<Fingerprint> {
    let words = Words::of(text);
    of_phrases(space, &words, words.phrases(Voice::Other))
}

/// Words that state a fact are never an everyday sentence, however plain they are.
pub(crate) fn fingerprints_of_statement(space: &SpaceRow, text: &str) -> Vec<Fingerprint> {
    let words = Words::of(text);
    let mut phrases = words.phrases(Voice::Person);
    if !words.is_brief() && words.longest_from(0) == words.len() {
        phrases.push((0..words.len(), Strength::Strong));
    }
    of_phrases(space, &words, phrases)
}

/// Marks the automatic rows that are copies of something forgotten, and cuts what the others quote.
pub(crate) fn take_out(tx: &mut Tx, space: &SpaceRow, rows: &mut [NewRow]) -> Result<()> {
    let mut rows: Vec<_> = rows.iter_mut().filter(|row| row.is_automatic).collect();
    if rows.is_empty() || tx.fingerprints_up_to(space.id, 0)?.is_some() {
        return Ok(());
    }
    let wholes = whole_text_fingerprints(space, &rows);
    let bytes = rows.iter().flat_map(|row| texts_of(&row.memory)).map(String::len).sum();
    let known = ForgottenFingerprints::read(tx, space, bytes, || {
        let phrases = rows.iter().flat_map(|row| candidates_of(space, row));
        phrases.chain(wholes.iter().flatten().copied()).collect()
    })?;
    for (row, wholes) in rows.iter_mut().zip(&wholes) {
        if wholes.iter().any(|whole| known.fingerprints.contains(whole)) {
            row.is_forgotten = true;
        } else {
            known.cut_row(row);
        }
    }
    Ok(())
}

/// Cuts what a summary quotes.
pub(crate) fn take_out_of_summary(tx: &mut Tx, space: &SpaceRow, text: &mut String) -> Result<()> {
    ForgottenFingerprints::read_for(tx, space, text, Strength::Weak)?.cut(text, Strength::Weak);
    Ok(())
}

/// Runs `take_out` for the other space whose forgotten words this handle keeps out, if it has one.
pub(crate) fn in_other_space(
    engine: &Engine,
    take_out: impl FnOnce(&mut Tx, &SpaceRow) -> Result<()>,
) -> Result<()> {
    let Some(name) = &engine.also_forgotten_in else { return Ok(()) };
    engine.store.read(|tx| tx.space_named(name)?.map_or(Ok(()), |other| take_out(tx, &other)))
}

/// For an edit, and for a page, which could mislead with a part missing. Lines that `old` has
/// already don't count.
pub(crate) fn refuse_in(tx: &mut Tx, space: &SpaceRow, new: &str, old: &str) -> Result<()> {
    let known = ForgottenFingerprints::read_for(tx, space, new, Strength::Medium)?;
    let found_in = |text| -> HashSet<Fingerprint> {
        let words = Words::of(text);
        known.phrases_in(&words, Strength::Medium).map(|(_, fingerprint)| fingerprint).collect()
    };
    if known.fingerprints.is_empty() || found_in(new).is_subset(&found_in(old)) {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Forgotten, "it has words that were forgotten")
        .with_hint("take them out, or store it with a command of its own"))
}

/// A space's fingerprints: at least those that some texts could match.
struct ForgottenFingerprints<'a> {
    space: &'a SpaceRow,
    fingerprints: HashSet<Fingerprint>,
}

impl<'a> ForgottenFingerprints<'a> {
    /// Reads all of them if they are few, or else looks up the candidates. Either way the cost
    /// follows the size of the texts, and not the amount that has been forgotten.
    fn read(
        tx: &mut Tx,
        space: &'a SpaceRow,
        bytes: usize,
        candidates: impl FnOnce() -> Vec<Fingerprint>,
    ) -> Result<Self> {
        let fingerprints = match tx.fingerprints_up_to(space.id, 2 * bytes)? {
            Some(all) => all,
            None => tx.fingerprints_among(space.id, &candidates())?,
        };
        Ok(Self { space, fingerprints })
    }

    fn read_for(tx: &mut Tx, space: &'a SpaceRow, text: &str, least: Strength) -> Result<Self> {
        Self::read(tx, space, text.len(), || candidates_in(space, text, least))
    }

    fn cut_row(&self, row: &mut NewRow) {
        let least = least_strength_for(row);
        let memory = &mut row.memory;
        let cut = self.cut(&mut memory.text, least);
        if cut != Cut::Nothing {
            // It would state the words again.
            row.fact = None;
        }
        // A tool's call and its result stay a pair.
        row.is_forgotten |= cut == Cut::All && voice_of(memory) != Voice::Tool;
        for call in &mut memory.tool_calls {
            let changed = for_each_string(&call.arguments, &mut |text| _ = self.cut(text, least));
            if let Some(arguments) = changed {
                call.arguments = arguments;
            }
        }
    }

    fn cut(&self, text: &mut String, least: Strength) -> Cut {
        if self.fingerprints.is_empty() {
            return Cut::Nothing;
        }
        let words = Words::of(text);
        let phrases: Vec<_> = self.phrases_in(&words, least).map(|(phrase, _)| phrase).collect();
        if phrases.is_empty() {
            return Cut::Nothing;
        }
        let left = words.without(&phrases, MARK);
        let cut = if left.is_some() { Cut::Part } else { Cut::All };
        *text = left.unwrap_or_else(|| MARK.into());
        cut
    }

    fn phrases_in(
        &self,
        words: &Words,
        least: Strength,
    ) -> impl Iterator<Item = (Range<usize>, Fingerprint)> {
        every_phrase(self.space, words).filter(move |(_, each)| {
            grades_from(*each, least).any(|graded| self.fingerprints.contains(&graded))
        })
    }
}

#[derive(PartialEq)]
enum Cut {
    Nothing,
    Part,
    All,
}

/// A turn that is dated, or comes from a host, may well have been said anew.
fn least_strength_for(row: &NewRow) -> Strength {
    let is_a_turn = row.memory.kind.is_message() && (row.is_relayed || is_dated(&row.memory));
    if is_a_turn { Strength::Strong } else { Strength::Medium }
}

fn is_dated(memory: &Memory) -> bool {
    memory.at.unix_micros() != memory.created_at.unix_micros()
}

fn candidates_of(space: &SpaceRow, row: &NewRow) -> Vec<Fingerprint> {
    let least = least_strength_for(row);
    let mut candidates = candidates_in(space, &row.memory.text, least);
    for call in &row.memory.tool_calls {
        let mut add = |text: &mut String| candidates.extend(candidates_in(space, text, least));
        for_each_string(&call.arguments, &mut add);
    }
    candidates
}

fn candidates_in(space: &SpaceRow, text: &str, least: Strength) -> Vec<Fingerprint> {
    every_phrase(space, &Words::of(text)).flat_map(|(_, each)| grades_from(each, least)).collect()
}

/// For each row, the fingerprints that would make all of it a copy.
fn whole_text_fingerprints(space: &SpaceRow, rows: &[&mut NewRow]) -> Vec<Vec<Fingerprint>> {
    let of_row = |row: &&mut NewRow| of_whole(space, &row.memory, &Words::of(&row.memory.text));
    let own: Vec<_> = rows.iter().map(of_row).collect();
    let candidates = |(at, row): (usize, &&mut NewRow)| {
        let mut wholes: Vec<_> = grades_from(own[at], least_strength_for(row)).collect();
        let neighbours = [at.wrapping_sub(1), at + 1].into_iter().filter_map(|at| own.get(at));
        wholes.extend(neighbours.map(|&neighbour| in_place(space, own[at], neighbour)));
        if is_dated(&row.memory) {
            // A hook and a transcript date the same turn some seconds apart.
            let minute = minute_of(&row.memory);
            wholes.extend((minute - 1..=minute + 1).map(|minute| in_place(space, own[at], minute)));
        }
        wholes
    };
    rows.iter().enumerate().map(candidates).collect()
}

/// The fingerprint as it is stored for a phrase of this strength.
fn graded(fingerprint: Fingerprint, strength: Strength) -> Fingerprint {
    fingerprint.wrapping_add(strength as i64)
}

fn grades_from(fingerprint: Fingerprint, least: Strength) -> impl Iterator<Item = Fingerprint> {
    let all = [Strength::Weak, Strength::Medium, Strength::Strong].into_iter();
    all.filter(move |strength| *strength >= least).map(move |it| graded(fingerprint, it))
}

/// Every run of words that is short enough to be a phrase.
fn every_phrase(
    space: &SpaceRow,
    words: &Words,
) -> impl Iterator<Item = (Range<usize>, Fingerprint)> {
    (0..words.len()).flat_map(move |start| {
        let mut hasher = hasher(space, b"phrase");
        words.ids(start..words.longest_from(start)).zip(start + 1..).map(move |(id, end)| {
            hasher.write(&id.to_le_bytes());
            (start..end, hasher.finish() as Fingerprint)
        })
    })
}

fn of_phrases(space: &SpaceRow, words: &Words, phrases: Vec<Phrase>) -> Vec<Fingerprint> {
    let of_phrase = |(phrase, strength)| {
        let mut hasher = hasher(space, b"phrase");
        words.ids(phrase).for_each(|id| hasher.write(&id.to_le_bytes()));
        graded(hasher.finish() as Fingerprint, strength)
    };
    phrases.into_iter().map(of_phrase).collect()
}

/// A tool's call or result is a copy only under the same id, which a fork keeps.
fn of_whole(space: &SpaceRow, memory: &Memory, words: &Words) -> Fingerprint {
    let mut hasher = hasher(space, b"whole");
    words.ids(0..words.len()).for_each(|id| hasher.write(&id.to_le_bytes()));
    let calls = memory.tool_calls.iter().flat_map(|call| [&call.id, &call.arguments]);
    calls.chain(&memory.tool_call_id).for_each(|part| hasher.write(part.as_bytes()));
    hasher.finish() as Fingerprint
}

/// `place` is a minute, or a neighbour's fingerprint.
fn in_place(space: &SpaceRow, whole: Fingerprint, place: i64) -> Fingerprint {
    let mut hasher = hasher(space, b"turn");
    hasher.write(&whole.to_le_bytes());
    hasher.write(&place.to_le_bytes());
    hasher.finish() as Fingerprint
}

/// Stored fingerprints depend on this, and on what each of its callers feeds it.
fn hasher(space: &SpaceRow, purpose: &[u8]) -> SipHasher13 {
    let mut hasher = SipHasher13::new_with_key(&space.salt);
    hasher.write(purpose);
    hasher
}

fn minute_of(memory: &Memory) -> i64 {
    memory.at.unix_micros().div_euclid(MINUTE_MICROS)
}

fn voice_of(memory: &Memory) -> Voice {
    if memory.tool_call_id.is_some() || !memory.tool_calls.is_empty() && memory.text.is_empty() {
        Voice::Tool
    } else if memory.role == Role::User && !memory.kind.is_passage() {
        Voice::Person
    } else {
        Voice::Other
    }
}

fn texts_of(memory: &Memory) -> impl Iterator<Item = &String> {
    memory.tool_calls.iter().map(|call| &call.arguments).chain([&memory.text])
}

/// Visits each string of a tool's arguments, so that JSON stays JSON. Returns the new arguments if
/// `visit` has changed any.
fn for_each_string(arguments: &str, visit: &mut dyn FnMut(&mut String)) -> Option<String> {
    fn walk(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
        match value {
            Value::String(text) => visit(text),
            Value::Array(items) => items.iter_mut().for_each(|item| walk(item, visit)),
            Value::Object(fields) => fields.values_mut().for_each(|field| walk(field, visit)),
            _ => {}
        }
    }
    let Ok(before) = serde_json::from_str::<Value>(arguments) else {
        let mut text = arguments.to_owned();
        visit(&mut text);
        return (text != arguments).then_some(text);
    };
    let mut after = before.clone();
    walk(&mut after, visit);
    (after != before).then(|| after.to_string())
}
