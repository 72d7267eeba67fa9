//! How two short statements differ, and whether the query cares.

use super::words::{ClassifiedWord, WordClass, words};
use crate::text::{Folded, TermId};

/// The most words of a value: a full name with a title, or an address.
pub(super) const LONGEST_VALUE: usize = 10;
/// How many words only one of the two may hold: "Taipei" for "Tokyo", in English or in Chinese.
const FEW_DIFFERENCES: usize = 4;

/// From an older statement to a newer one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Difference {
    /// One name, number or noun phrase stands for another, and all else is the same.
    Value,
    /// Few words differ, but in several places or in the grammar.
    Wording,
    /// The newer is about something narrower than the query names: Mei's sister, and not Mei.
    Narrower,
    /// The older is.
    Wider,
}

pub(super) struct Phrasing {
    folded: Folded,
    words: Vec<ClassifiedWord>,
    list_number: Option<TermId>,
    /// Its content words that the query has too, each as often as both have it.
    asked: Vec<TermId>,
}

impl Phrasing {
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
    pub(super) fn difference_to(&self, newer: &Self) -> Option<Difference> {
        let old = &self.words[..];
        let new = &newer.words[..];
        let (start, was, is) = differing_stretches(old, new);
        let mut frame = old[..start].iter().chain(&old[start + was.len()..]);
        if was.is_empty() && is.is_empty() {
            Some(Difference::Wording)
        } else if frame.any(ClassifiedWord::is_content) && are_values(was, is) {
            Some(Difference::Value)
        } else if let Some(rest) = newer.after_qualifier(self, start) {
            go_on_alike(rest, &old[start..]).then_some(Difference::Narrower)
        } else if let Some(rest) = self.after_qualifier(newer, start) {
            go_on_alike(rest, &new[start..]).then_some(Difference::Wider)
        } else {
            differ_little(old, new).then_some(Difference::Wording)
        }
    }

    /// What follows, if at `start` this one adds to a noun phrase of the query's: "Mei['s sister]
    /// lives in Oslo".
    fn after_qualifier(&self, plain: &Self, start: usize) -> Option<&[ClassifiedWord]> {
        let next = plain.words.get(start)?;
        let length = self.words[start..].iter().position(|word| word.id == next.id)?;
        let (added, rest) = self.words[start..].split_at(length);
        let is_asked = |word: &ClassifiedWord| self.asked.contains(&word.id);
        let touches_query = is_asked(next) || plain.words[..start].last().is_some_and(is_asked);
        (touches_query && is_qualifier(added) && !rest[0].follows_pause).then_some(rest)
    }
}

/// What is left of each without their common start and end, and where it begins.
fn differing_stretches<'a>(
    a: &'a [ClassifiedWord],
    b: &'a [ClassifiedWord],
) -> (usize, &'a [ClassifiedWord], &'a [ClassifiedWord]) {
    let are_same = |(a, b): &(&ClassifiedWord, &ClassifiedWord)| a.id == b.id;
    let start = a.iter().zip(b).take_while(are_same).count();
    let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(are_same).count();
    (start, &a[start..a.len() - end], &b[start..b.len() - end])
}

/// Whether the two differ in one value at most.
fn go_on_alike(a: &[ClassifiedWord], b: &[ClassifiedWord]) -> bool {
    let (_, a, b) = differing_stretches(a, b);
    a.is_empty() || b.is_empty() || are_values(a, b)
}

fn are_values(a: &[ClassifiedWord], b: &[ClassifiedWord]) -> bool {
    // Then each is two stretches, with a part of the frame between them.
    let share_a_phrase = (a.windows(2))
        .filter(|pair| pair.iter().all(|word| word.class != WordClass::Link))
        .any(|x| b.windows(2).any(|y| (x[0].id, x[1].id) == (y[0].id, y[1].id)));
    is_value(a) && is_value(b) && !share_a_phrase
}

/// A noun phrase or a title, and no clause: "the red one", "Gone with the Wind".
fn is_value(stretch: &[ClassifiedWord]) -> bool {
    stretch.len() <= LONGEST_VALUE
        && stretch
            .first()
            .is_some_and(|word| !matches!(word.class, WordClass::Link | WordClass::Function))
        && !(holds(stretch, WordClass::Function) && holds(stretch, WordClass::Content))
}

/// Without spaces, only 的 tells a part of a noun phrase from an adverb.
fn is_qualifier(added: &[ClassifiedWord]) -> bool {
    added.iter().any(ClassifiedWord::is_content)
        && !holds(added, WordClass::Function)
        && (holds(added, WordClass::Link) || !added.iter().any(|word| word.is_character))
}

fn holds(stretch: &[ClassifiedWord], class: WordClass) -> bool {
    stretch.iter().any(|word| word.class == class)
}

fn differ_little(a: &[ClassifiedWord], b: &[ClassifiedWord]) -> bool {
    let missing_from = |these: &[ClassifiedWord], other: &[ClassifiedWord]| {
        these.iter().filter(|w| w.is_content() && other.iter().all(|o| o.id != w.id)).count()
    };
    let shared = a.iter().filter(|word| word.is_content()).count() - missing_from(a, b);
    missing_from(a, b) + missing_from(b, a) <= shared.max(FEW_DIFFERENCES)
}
