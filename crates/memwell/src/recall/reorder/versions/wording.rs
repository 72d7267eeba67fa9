//! How two short statements differ, and whether the query cares.

use super::words::{Class, Word, words};
use crate::text::{Folded, TermId};

/// The most words of a value: a full name with a title, or an address.
pub(super) const LONGEST_VALUE: usize = 10;
/// How many words only one of the two may hold: "Taipei" for "Tokyo", in English or in Chinese.
const FEW_DIFFERENCES: usize = 4;

/// From an older statement to a newer one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    /// One name, number or noun phrase stands for another, and all else is the same.
    Value,
    /// Few words differ, but in several places or in the grammar.
    Wording,
    /// The newer is about something narrower than the query names: Mei's sister, and not Mei.
    Narrower,
    /// The older is.
    Wider,
}

pub(super) struct Wording {
    folded: Folded,
    words: Vec<Word>,
    list_number: Option<TermId>,
    /// Its content words that the query has too, each as often as both have it.
    asked: Vec<TermId>,
}

impl Wording {
    pub(super) fn of(text: &str, query: &[TermId]) -> Self {
        let folded = Folded::new(text);
        let (list_number, words) = words(text, &folded);
        let mut unmatched = query.to_vec();
        let content = words.iter().filter(|word| word.is_content()).map(|word| word.id);
        let asked = content.chain(list_number).filter_map(|id| {
            let place = unmatched.iter().position(|&asked| asked == id)?;
            Some(unmatched.swap_remove(place))
        });
        Self { asked: asked.collect(), folded, words, list_number }
    }

    pub(super) fn text(&self) -> &str {
        self.folded.as_str()
    }

    /// The query has a word of this one that the other lacks, and so asks for it by name.
    pub(super) fn is_named_beside(&self, other: &Self) -> bool {
        self.asked.iter().any(|&id| {
            let in_other = other.words.iter().map(|word| word.id).chain(other.list_number);
            self.asked.iter().filter(|&&asked| asked == id).count()
                > in_other.filter(|&held| held == id).count()
        })
    }

    /// `None` where the newer one says something else.
    pub(super) fn change_to(&self, newer: &Self) -> Option<Change> {
        let old = &self.words[..];
        let new = &newer.words[..];
        let (start, was, is) = differing_stretches(old, new);
        let mut frame = old[..start].iter().chain(&old[start + was.len()..]);
        if was.is_empty() && is.is_empty() {
            Some(Change::Wording)
        } else if frame.any(Word::is_content) && are_values(was, is) {
            Some(Change::Value)
        } else if let Some(rest) = newer.after_qualifier(self, start) {
            go_on_alike(rest, &old[start..]).then_some(Change::Narrower)
        } else if let Some(rest) = self.after_qualifier(newer, start) {
            go_on_alike(rest, &new[start..]).then_some(Change::Wider)
        } else {
            differ_little(old, new).then_some(Change::Wording)
        }
    }

    /// What follows, if at `start` this one adds to a noun phrase of the query's: "Mei['s sister]
    /// lives in Oslo".
    fn after_qualifier(&self, plain: &Self, start: usize) -> Option<&[Word]> {
        let next = plain.words.get(start)?;
        let length = self.words[start..].iter().position(|word| word.id == next.id)?;
        let (added, rest) = self.words[start..].split_at(length);
        let is_asked = |word: &Word| self.asked.contains(&word.id);
        let touches_query = is_asked(next) || plain.words[..start].last().is_some_and(is_asked);
        (touches_query && is_qualifier(added) && !rest[0].follows_pause).then_some(rest)
    }
}

/// What is left of each without their common start and end, and where it begins.
fn differing_stretches<'a>(a: &'a [Word], b: &'a [Word]) -> (usize, &'a [Word], &'a [Word]) {
    let are_same = |(a, b): &(&Word, &Word)| a.id == b.id;
    let start = a.iter().zip(b).take_while(are_same).count();
    let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(are_same).count();
    (start, &a[start..a.len() - end], &b[start..b.len() - end])
}

/// Whether the two differ in one value at most.
fn go_on_alike(a: &[Word], b: &[Word]) -> bool {
    let (_, a, b) = differing_stretches(a, b);
    a.is_empty() || b.is_empty() || are_values(a, b)
}

fn are_values(a: &[Word], b: &[Word]) -> bool {
    // Then each is two stretches, with a part of the frame between them.
    let share_a_phrase = (a.windows(2))
        .filter(|pair| pair.iter().all(|word| word.class != Class::Link))
        .any(|x| b.windows(2).any(|y| (x[0].id, x[1].id) == (y[0].id, y[1].id)));
    is_value(a) && is_value(b) && !share_a_phrase
}

/// A noun phrase or a title, and no clause: "the red one", "Gone with the Wind".
fn is_value(stretch: &[Word]) -> bool {
    stretch.len() <= LONGEST_VALUE
        && stretch.first().is_some_and(|word| !matches!(word.class, Class::Link | Class::Function))
        && !(holds(stretch, Class::Function) && holds(stretch, Class::Content))
}

/// Without spaces, only 的 tells a part of a noun phrase from an adverb.
fn is_qualifier(added: &[Word]) -> bool {
    added.iter().any(Word::is_content)
        && !holds(added, Class::Function)
        && (holds(added, Class::Link) || !added.iter().any(|word| word.is_character))
}

fn holds(stretch: &[Word], class: Class) -> bool {
    stretch.iter().any(|word| word.class == class)
}

fn differ_little(a: &[Word], b: &[Word]) -> bool {
    let missing_from = |these: &[Word], other: &[Word]| {
        these.iter().filter(|w| w.is_content() && other.iter().all(|o| o.id != w.id)).count()
    };
    let shared = a.iter().filter(|word| word.is_content()).count() - missing_from(a, b);
    missing_from(a, b) + missing_from(b, a) <= shared.max(FEW_DIFFERENCES)
}
