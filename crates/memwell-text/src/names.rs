//! Where a text uses a name as a name.

use std::ops::Range;

use super::english::follows_a_subject;
use super::tokens::is_ordinary_word;
use super::{Folded, is_unspaced, mentions};

/// A name to look for, whatever its width and accents.
pub struct Name {
    folded: Folded,
    /// It is an ordinary word too, such as Will or Rose, so its capital letter matters.
    is_also_a_word: bool,
}

impl Name {
    pub fn new(spelling: &str) -> Self {
        let spelling = spelling.trim();
        let folded = Folded::new(spelling);
        let is_also_a_word =
            spelling.starts_with(char::is_uppercase) && is_ordinary_word(folded.as_str());
        Self { folded, is_also_a_word }
    }

    pub fn as_str(&self) -> &str {
        self.folded.as_str()
    }

    /// Whether a label, such as a speaker or a tag, is this name in any letter case.
    pub fn is(&self, label: &str) -> bool {
        Folded::new(label.trim()).as_str() == self.as_str()
    }

    /// `folded` is the folded `text`.
    pub fn is_in(&self, text: &str, folded: &Folded) -> bool {
        self.spans(folded)
            .any(|span| !self.is_also_a_word || is_used_as_a_name(text, folded, &span))
    }

    /// Whether the text has the word at all, as a name or not.
    pub fn is_spelt_in(&self, folded: &Folded) -> bool {
        self.spans(folded).next().is_some()
    }

    /// Where it stands, and not inside a longer word.
    pub fn spans<'a>(&'a self, folded: &'a Folded) -> impl Iterator<Item = Range<usize>> {
        let text = folded.as_str();
        let name = self.as_str();
        let joins = |pair: [Option<char>; 2]| {
            pair.iter().all(|c| c.is_some_and(|c| c.is_alphanumeric() && !is_unspaced(c)))
        };
        let found = text.match_indices(name).map(move |(at, _)| at..at + name.len());
        found.filter(move |span| {
            !span.is_empty()
                && !joins([text[..span.start].chars().next_back(), name.chars().next()])
                && !joins([name.chars().next_back(), text[span.end..].chars().next()])
        })
    }
}

fn is_used_as_a_name(text: &str, folded: &Folded, span: &Range<usize>) -> bool {
    let own = folded.origin(span);
    let word = &text[own.clone()];
    let before = text[..own.start].trim_end_matches(' ');
    let after = &text[own.end..];
    let is_among_chinese =
        before.ends_with(is_unspaced) || after.trim_start_matches(' ').starts_with(is_unspaced);
    if is_among_chinese || before.ends_with('@') {
        return true;
    }
    let mut letters = word.chars();
    if !letters.next().is_some_and(char::is_uppercase) || letters.any(char::is_uppercase) {
        return false;
    }
    // Any day will do, since only the places matter.
    let dates = mentions(folded, jiff::civil::date(2000, 1, 1));
    if dates.iter().any(|date| super::overlap(&date.span, span)) {
        return false;
    }
    // Any word has a capital at the start of a sentence. "Will it rain?" and "Mark the date" go on
    // in a way that a name doesn't.
    let starts_sentence = !before.ends_with(|c: char| c.is_alphanumeric() || c == ',');
    let next =
        after.strip_prefix(' ').and_then(|rest| rest.split(|c: char| !c.is_alphabetic()).next());
    let is_a_surname = |next: &str| next.len() > 1 && next.starts_with(char::is_uppercase);
    !starts_sentence || next.is_none_or(|next| is_a_surname(next) || follows_a_subject(next))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_a_whole_word_and_one_that_is_also_a_word_needs_its_capital() {
        for (text, name, is_there) in [
            ("Ask ANN's mother", "Ann", true),
            ("The annual plan", "Ann", false),
            ("我跟Ann去了臺北", "ann", true),
            ("我跟Ann去了臺北", "台北", true),
            ("flew to osaka", "Osaka", true),
            ("It will expire.", "Will", false),
            ("IT WILL EXPIRE", "Will", false),
            ("Will it expire? Will the card work?", "Will", false),
            ("Will called, and it will expire.", "Will", true),
            ("Give Will the key.", "Will", true),
            ("Will's car broke down.", "Will", true),
            ("昨天跟will吃飯", "Will", true),
            ("thanks @will", "Will", true),
            ("We moved in May. May I ask why?", "May", false),
            ("May is my aunt.", "May", true),
            ("Mark the date. Prices rose.", "Mark", false),
            ("Mark the date. Prices rose.", "Rose", false),
            ("Will do, thanks. Will try again later.", "Will", false),
            ("Mark as done. May be broken.", "Mark", false),
            ("Mark as done. May be broken.", "May", false),
            ("Grace period is 5 days.", "Grace", false),
            ("Grace told me. Will Smith too.", "Grace", true),
            ("Grace told me. Will Smith too.", "Will", true),
            ("a grace period", "Grace", false),
            ("a rose garden", "rose", true),
        ] {
            assert_eq!(Name::new(name).is_in(text, &Folded::new(text)), is_there, "{text}");
        }
    }
}
