//! The names of people, places and organisations.

use super::phrase::{Phrase, Word};
use super::vocabulary::{TIME, is_function_word};
use crate::policy::heuristic::places::{NOT_PLACES, PLACES};
use crate::policy::heuristic::word_set::WordSet;

/// Capitalised, or said of a name, and yet nobody's name.
static NOT_NAMES: WordSet = WordSet::new(
    "american mexican african german french dutch greek thai czech swiss arab filipino filipina \
     latino latina hispanic korean european moroccan pakistani israeli iraqi saudi kiwi aussie \
     english british irish scottish welsh spanish polish swedish danish finnish turkish jewish \
     asian indian canadian australian italian russian brazilian christian catholic muslim hindu \
     buddhist mormon black white ok okay fine good great sorry sure back home done ready happy sad \
     tired new late busy hungry sick well confused lost stuck glad excited bored free single \
     married pregnant gay trans vegan vegetarian wrong spelled spelt misspelled pronounced long \
     short hard difficult common unusual rare weird missing listed written different important \
     irrelevant secret unknown private crazy later maybe soon asap dead cute beautiful mom dad \
     monday tuesday wednesday thursday friday saturday sunday christmas type level team",
);

fn is_name_part(word: &Word) -> bool {
    word.is_capitalised() && !is_function_word(word)
}

/// Takes a capitalised name of a person or pet.
pub(super) fn person<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    let mut after = *rest;

    let given = after.take_while(|word| is_name_part(word) || word.raw == "Will");
    let is_adjective =
        |word: &Word| NOT_NAMES.has(word.text) || word.text.len() > 6 && word.text.ends_with("ese");
    let is_name = (1..=3).contains(&given.len())
        && !given.words.iter().any(is_adjective)
        && !given.raw().contains(|it: char| it.is_ascii_digit())
        && !given.last().ends_with('\'');
    is_name.then(|| rest.take(rest.len() - after.len()))
}

/// Takes a name where the words before it say that one follows, so it may be in lower case.
pub(super) fn announced<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    person(rest).or_else(|| {
        let mut after = *rest;
        let name = after.take_while(|word| !is_function_word(word));
        let is_plain = |word: &Word| {
            !NOT_NAMES.has(word.text)
                && !word.text.ends_with("ing")
                && word.text.chars().all(char::is_alphabetic)
        };
        let ends = after.is_at_break() || after.starts("and|btw|lol");
        (ends && (1..=2).contains(&name.len()) && name.words.iter().all(is_plain))
            .then(|| rest.take(name.len()))
    })
}

/// Takes a capitalised name that may have small words in it: "Bank of America".
pub(super) fn proper<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    let start = rest.after("the?")?;
    let mut after = start;
    let is_part = |word: &Word| is_name_part(word) && !TIME.has(word.text);
    // "Winter Park" only starts as a time does.
    let opens_with_season = start.starts("spring|summer|fall|winter")
        && start.words.iter().take(2).all(is_name_part)
        && start.words.get(1).is_some_and(is_part);
    after = after.skip(usize::from(opens_with_season));
    loop {
        if after.take_while(is_part).is_empty() {
            return None;
        }
        let joined = after
            .after("of|&|de|del|da|di|es|en|sur|upon|'s the|la?")
            .filter(|next| next.words.first().is_some_and(is_part));
        match joined {
            Some(next) => after = next,
            None => break,
        }
    }
    if after.after("'s").is_some_and(ends_a_name) {
        after = after.skip(1);
    }
    let name = start.head(start.len() - after.len());
    (name.len() <= 7 && ends_a_name(after)).then(|| {
        *rest = after;
        name
    })
}

/// In "the Tokyo office" and "Anna's flat", the name only describes the noun after it.
pub(super) fn ends_a_name(after: Phrase) -> bool {
    after.words.first().is_none_or(|word| {
        word.text != "'s" && (is_function_word(word) || super::vocabulary::is_part_of_time(word))
            || word.is("full-time|part-time|remotely|together|alone|area|permanently|working|\
                 doing|studying|specializing|specialising|focusing|leading|managing|\
                 making")
    })
}

pub(super) fn is_known_place(name: Phrase) -> bool {
    let words: Vec<_> =
        name.words.iter().filter(|word| !word.is_mark()).map(|word| word.text).collect();
    PLACES.has(&words.join("_").replace("._", "_"))
}

pub(super) struct Place<'a> {
    pub(super) name: Phrase<'a>,
    /// With its article and region: "the Bronx, New York".
    pub(super) in_full: Phrase<'a>,
    /// More than its capital letter says that it is a place.
    pub(super) is_sure: bool,
}

pub(super) fn place<'a>(rest: &mut Phrase<'a>) -> Option<Place<'a>> {
    let start = *rest;
    let mut after = start;
    after.eat_any(&[
        "the city|town|state|heart|suburbs|outskirts of",
        "downtown|central|rural|suburban|sunny|rainy|beautiful|lovely|upstate|\
             northern|southern|eastern|western",
    ]);
    let name = proper(&mut after).or_else(|| known_place(&mut after))?;
    // "St. Cloud", "Signal Hill".
    let is_a_town = name.len() > 1
        && (name.starts("st.|saint|fort|port") || name.skip(1).starts("hill|city|valley|island"));
    if name.has_any(&NOT_PLACES) && !is_a_town {
        return None;
    }
    let mut is_sure = is_known_place(name)
        || name.len() > 1 && name.words.iter().any(|word| {
            word.is("city|county|beach|island|valley|springs|heights|village|district|lake|san|santa|los|fort|port|saint") || PLACES.has(word.text)
        }) && !name.contains("university|college|hotel|airport|bank|office|school")
        || ["ville", "burg", "borough", "shire", "chester", "ford", "mouth", "field", "ton", "wood", "dale", "bury", "polis"].iter().any(|it| name.last().ends_with(it));
    if let Some(mut region) = after.after(",") {
        let is_state_code = region.words.first().is_some_and(|it| {
            it.raw.len() == 2 && it.raw.chars().all(|it| it.is_ascii_uppercase())
        });
        let is_region = known_place(&mut region).is_some()
            || is_state_code && !region.take(1).is_empty() && region.is_at_break();
        if is_region {
            (after, is_sure) = (region, true);
        }
    }
    after.eat("area");
    *rest = after;
    Some(Place { name, in_full: start.head(start.len() - after.len()), is_sure })
}

/// Takes a well-known place in any case.
fn known_place<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    let start = rest.after("the?")?;
    let lacks_article = start.len() == rest.len() && start.starts("us|states");
    let is_place = |&length: &usize| {
        length <= start.len()
            && !start.words[length - 1].is_mark()
            && is_known_place(start.head(length))
            && ends_a_name(start.skip(length))
    };
    let length = (1..=4).rev().find(is_place).filter(|_| !lacks_article)?;
    *rest = start.skip(length);
    Some(start.head(length))
}
