//! Whether a query asks for what a statement said before it changed.

use crate::text::{is_unspaced, words};

const EARLIER: &str = "previous|previously|former|formerly|originally|initially|i used to|\
    we used to|at first|in the past|back then|my old|our old|his old|her old|their old|the old|\
    以前|之前|从前|先前|原来|原本|原先|本来|曾经|当初|起初|最初|最早|一开始|旧的";
/// These look back only in the past tense: "what do I take before bed?" doesn't.
const EARLIER_IF_PAST: &str = "before|use to|first|original|initial|earlier";
const PRESENT: &str = "now|currently|nowadays|these days|still|latest|last time|most recent|\
    most recently|现在|目前|如今|最新|最近";
/// The telling is past, and what was told may well be present.
const TELLING: &str = "did i say|did i tell|did i mention|did we say|did you say";
/// The same, after a word for an earlier time: 我之前说过.
const TELLING_CHARACTERS: [char; 6] = ['说', '讲', '提', '告', '跟', '和'];
const PAST_VERBS: &str = "did|was|were|had";
const PRESENT_VERBS: &str = "am|is|are|do|does|has|have";

pub(super) struct Tense {
    is_past: bool,
    /// Its words for an earlier time.
    earlier: Vec<&'static str>,
}

impl Tense {
    /// `text` is the folded query.
    pub(super) fn of(text: &str) -> Self {
        if says(text, PRESENT) {
            return Self { is_past: false, earlier: Vec::new() };
        }
        // The first verb decides: "what is the code that I was given?" is about the present.
        let verb = words(text).find(|word| says(word, PAST_VERBS) || says(word, PRESENT_VERBS));
        let is_past = verb.is_some_and(|verb| says(verb, PAST_VERBS));
        let markers = EARLIER.split('|').chain(EARLIER_IF_PAST.split('|').filter(|_| is_past));
        let is_of_telling =
            |marker| text.split(marker).skip(1).all(|after| after.starts_with(TELLING_CHARACTERS));
        Self {
            is_past: is_past && !says(text, TELLING),
            earlier: markers
                .filter(|&marker| holds(text, marker) && !is_of_telling(marker))
                .collect(),
        }
    }

    pub(super) fn is_present(&self) -> bool {
        !self.is_past && self.earlier.is_empty()
    }

    pub(super) fn names_an_earlier_time(&self) -> bool {
        !self.earlier.is_empty()
    }

    /// "Where did I live?" looks behind "I live in Taipei". "Where was she born?" doesn't look
    /// behind "She was born in Taipei", nor does a title such as "Before Sunrise" that both hold.
    pub(super) fn looks_behind(&self, folded_statement: &str) -> bool {
        self.earlier.iter().any(|marker| !holds(folded_statement, marker))
            || (self.is_past && !is_in_past_tense(folded_statement))
    }
}

fn is_in_past_tense(text: &str) -> bool {
    says(text, PAST_VERBS) || words(text).any(|word| word.len() > 3 && word.ends_with("ed"))
}

fn says(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| holds(text, phrase))
}

fn holds(text: &str, phrase: &str) -> bool {
    let stands_alone = |start: usize| {
        !text[..start].ends_with(is_of_word)
            && !text[start + phrase.len()..].starts_with(is_of_word)
    };
    // The first test is much the cheaper, and most phrases fail it.
    text.contains(phrase)
        && (!phrase.is_ascii() || text.match_indices(phrase).any(|(start, _)| stands_alone(start)))
}

fn is_of_word(character: char) -> bool {
    character.is_alphanumeric() && !is_unspaced(character)
}
