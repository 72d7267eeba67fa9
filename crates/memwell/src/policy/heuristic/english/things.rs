//! Lists of things and activities that make sense outside their conversation.

use super::phrase::{Phrase, QUOTED, Word};
use super::vocabulary::{
    AUXILIARIES, CONJUNCTIONS, POINTERS, PREPOSITIONS, is_function_word, is_number,
};
use crate::policy::heuristic::word_set::WordSet;

const LONGEST_THING: usize = 9;

/// What people like about an answer that they have just been given.
static REACTIONS: WordSet = WordSet::new(
    "idea ideas suggestion suggestions option options tip tips advice recommendation \
     recommendations approach answer response version number plan point example examples \
     first second third",
);

/// What "the" can stand before without pointing back at the conversation.
static ALWAYS_DEFINITE: WordSet = WordSet::new(
    "outdoors beach ocean sea mountains countryside rain snow cold heat sun piano guitar violin \
     theater theatre opera gym color colour smell taste",
);

/// Those that their endings don't show.
static ADJECTIVES: WordSet = WordSet::new(
    "simple short long small big large clean clear safe quiet calm warm cold hot cool soft dark \
     light bright bold fresh sweet sour spicy salty savory mild rich thick thin old new modern \
     classic natural organic minimal casual formal healthy easy quick fast slow cheap cozy funny \
     lightweight concise brief direct detailed upbeat strong thai french greek",
);

/// One of these after "and" is shared: "pop and rock music".
static GENRES: WordSet = WordSet::new(
    "music songs books novels stories movies films shows games food foods dishes cuisine flavors \
     flavours products podcasts",
);

/// Their "and" joins no list.
const PAIRS: &[&str] = &[
    "rock and roll",
    "mac|macaroni and cheese",
    "fish and chips",
    "salt and pepper|vinegar",
    "black and white",
    "sweet|hot and sour|spicy",
    "arts and crafts",
    "drum and bass",
    "rhythm and blues",
    "gin and tonic",
    "dungeons and dragons",
];

/// What a titled work or a group is called, before or after its name.
const WORKS: &str = "series|trilogy|saga|franchise|universe|books|novels|movies|films|games|comics|\
    band|show|book|novel|movie|film|game|podcast|album|anime|musical";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Listing {
    Tastes,
    /// Each may have a quantifier, and they seldom share a noun: "shellfish and most tree nuts".
    Allergens,
}

/// The things that the words start with: "tea, jazz and long walks".
pub(super) fn list(words: Phrase) -> Vec<Phrase> {
    list_of(words, Listing::Tastes)
}

pub(super) fn list_of(words: Phrase, listing: Listing) -> Vec<Phrase> {
    let mut rest = words.after("both?").unwrap_or(words);
    let mut items = Vec::new();
    // Things after commas count once an "and" shows that they are a list.
    let mut sure = 0;
    let mut is_joined = true;
    loop {
        let start = rest;
        if listing == Listing::Allergens {
            rest = without_quantifier(rest);
        }
        let quantifier = start.len() - rest.len();
        let item = shortened(take_item(&mut rest, listing));
        let is_short_enough = items.is_empty() || item.len() <= 4 || is_activity(item);
        // "I like tea if it's hot", "I like tea more than coffee does …".
        if !stands_alone(item)
            || item.starts("the") && rest.starts("and") && rest.unbroken().has_any(&REACTIONS)
            || !is_short_enough
            || rest.starts("if|unless|when|whenever|that|who|where|i|you|we|they")
            || rest.starts("which") && listing == Listing::Tastes
            || AUXILIARIES.has(rest.first())
        {
            break;
        }
        items.push(start.head(quantifier + item.len()));
        if is_joined || items.len() > 2 {
            sure = items.len();
        }
        if is_joined && items.len() > 1 && !rest.starts("and|or") {
            break;
        }
        is_joined = rest.eat_any(&[",? and|or|nor also?", ",? as well as"]);
        if !is_joined && !rest.eat(",") {
            break;
        }
    }
    items.truncate(sure);
    items
}

/// The "nuts" of "most nuts" and of "all kinds of nuts".
pub(super) fn without_quantifier(mut words: Phrase) -> Phrase {
    words.eat_any(&[
        "a lot|number|couple of",
        "lots of",
        "a few",
        "almost|nearly? all|most|some|many|certain|several|various|any",
    ]);
    words.eat("kind|kinds|type|types|sort|sorts|form|forms of");
    words
}

/// The length of "history and science museums", in which "history" is no thing of its own.
fn modifiers_with_noun(words: Phrase) -> Option<usize> {
    let is_modifier = |word: &Word| {
        !is_function_word(word) && !word.text.ends_with('s') && !word.text.ends_with("ing")
    };
    let mut rest = words;
    let mut count = 0;
    loop {
        is_modifier(rest.take(1).words.first()?).then_some(())?;
        count += 1;
        if rest.eat(",? and|or") {
            break;
        }
        rest.eat(",").then_some(())?;
    }
    let last = rest.take_while(|word| !is_function_word(word));
    let [.., modifier, noun] = last.words else { return None };
    let is_shared =
        GENRES.has(noun.text) || count == 1 && noun.text.ends_with('s') && !noun.is_capitalised();
    let is_alike = !is_adjective(last.first()) || is_adjective(words.first());
    (is_shared && is_alike && last.len() <= 3 && is_modifier(modifier) && !is_activity(last))
        .then(|| words.len() - rest.len())
}

/// Whether the words start with "for two weeks", "for a while" or "all my life".
fn starts_duration(words: Phrase) -> bool {
    let Some(mut rest) = words.after("for") else { return words.starts("all|my my|whole life") };
    rest.take_while(|word| {
        is_number(word)
            || word.is("the|past|last|about|around|almost|nearly|over|more|than|a|an|few|\
                 couple|of|several|many|some|quite|long|half|and")
    });
    rest.starts("day|days|week|weeks|month|months|year|years|decade|decades|ages|while|time")
}

fn take_item<'a>(rest: &mut Phrase<'a>, listing: Listing) -> Phrase<'a> {
    let whole = *rest;
    let bound = modifiers_with_noun(whole).filter(|_| listing == Listing::Tastes).unwrap_or(0);
    let ends_at = |at: usize| {
        let (item, tail) = (whole.head(at), whole.skip(at));
        let word = &tail.words[0];
        // "Short, clear answers".
        if word.is(",") && ADJECTIVES.has(item.last()) && !item.starts("the") {
            return tail.words.get(1).is_none_or(is_function_word);
        }
        if word.is("and|or|nor") && listing == Listing::Allergens {
            // "Cat and dog hair".
            let mut next = tail.skip(1);
            let is_modifier = item.len() == 1
                && (item.starts("cat|dog|horse|bee|wasp|tree|birch|cow|goat|sheep")
                    || ADJECTIVES.has(item.first()));
            return !is_modifier || next.take_while(|word| !is_function_word(word)).len() < 2;
        }
        if word.is("and|or") {
            return !binds(item, tail.skip(1));
        }
        word.is_mark()
            || CONJUNCTIONS.has(word.text)
            || AUXILIARIES.has(word.text) && !(word.is("do|have") && item.last() == "to")
            || word.is("too|anymore|now|nowadays|lately|lol|haha|btw|tho|especially|which|who|where|i|either|myself|very|really|actually|though")
            || at > 0 && (word.is("that") || starts_duration(tail))
            || ["a lot|ton|bit", "any more|longer", "the most|best", "at all", "by the way", "these days", "in general|particular", "right now", "most of all"]
                .iter()
                .any(|pattern| tail.starts(pattern))
    };
    rest.take((bound..whole.len()).find(|&at| ends_at(at)).unwrap_or(whole.len()))
}

/// Whether an "and" is inside one thing: "Thai and Indian food", "playing with cats and dogs".
fn binds(before: Phrase, after: Phrase) -> bool {
    let mut next = after;
    let next = next.take_while(|word| !is_function_word(word));
    if next.is_empty() || before.is_empty() {
        return false;
    }
    let is_pair = PAIRS.iter().any(|pair| {
        let mut parts = pair.split(' ');
        let mut is_next = |word| parts.next().is_some_and(|it| it.split('|').any(|it| it == word));
        is_next(before.last()) && is_next("and") && is_next(next.first())
    });
    let is_genre = before.len() == 1
        && !before.last().ends_with('s')
        && GENRES.has(next.last())
        && !is_adjective(next.first());
    let shares_noun =
        next.len() > 1 && (is_adjective(before.last()) || is_genre && !is_activity(before));
    let is_inside =
        before.skip(1).has_any(&PREPOSITIONS) || is_activity(before) && before.len() > 1;
    is_pair || (shares_noun || is_inside) && !is_activity(next)
}

fn is_adjective(word: &str) -> bool {
    let endings = ["ian", "can", "ean", "ese", "ish", "ful", "ous", "ive", "ical", "less", "able"];
    ADJECTIVES.has(word)
        || word.len() > 6 && endings.iter().any(|ending| word.ends_with(ending))
        || word.contains('-')
            && (word.ends_with("ed") || word.starts_with("high-") || word.starts_with("low-"))
}

/// A long thing without its last details: "short answers with examples | to learn from".
fn shortened(item: Phrase) -> Phrase {
    let is_detail =
        |&at: &usize| item.skip(at).starts("to|like|over|with|for|during|after|rather|instead");
    let cut = (2..=LONGEST_THING).rev().find(is_detail).filter(|_| item.len() > LONGEST_THING);
    cut.map_or(item, |at| item.head(at))
}

/// The "tea" of "tea more than coffee", and of "prefer tea to coffee".
pub(super) fn preferred(item: Phrase, follows_prefer: bool) -> Phrase {
    let rival = item.find("more|better|rather than").or_else(|| {
        item.find(if is_activity(item) { "over" } else { "to|over" }).filter(|_| follows_prefer)
    });
    rival.filter(|&at| at > 0).map_or(item, |at| item.head(at))
}

fn is_activity(item: Phrase) -> bool {
    item.first().ends_with("ing") || item.starts("to")
}

/// After "the": "Grateful Dead", "Lord of the Rings trilogy", "band Queen".
fn is_title(words: Phrase) -> bool {
    let name = (words.after("tv?").and_then(|it| it.after(WORKS)))
        .unwrap_or_else(|| words.without_last(|word| word.is(WORKS) && !word.is_capitalised()));
    let ends = name.words.first().zip(name.words.last());
    ends.is_some_and(|(first, last)| first.is_capitalised() && last.is_capitalised())
        && name.words.iter().all(|word| word.is_capitalised() || word.is("of|the|and|in|&|'s"))
        // "I like the UI" is about something at hand.
        && name.raw().contains(char::is_lowercase)
}

fn stands_alone(item: Phrase) -> bool {
    let Some(first) = item.words.first() else { return false };
    let starts_well = if let Some(noun) = item.after("the") {
        first.raw == "The"
            || is_title(noun)
            || ALWAYS_DEFINITE.has(noun.first())
                && (noun.len() == 1) != noun.starts("color|colour|smell|taste")
    } else if let Some(verb) = item.after("to") {
        !verb.is_empty() && !verb.starts("think|say|ask|admit|bother|know|tell|break|be|have|get|see|hear|add|request|order|believe|interrupt|keep|use|start|stay|stick|avoid|focus")
    } else {
        !is_function_word(first) || item.starts("a good")
    };
    let points = |word: &Word| {
        POINTERS.has(word.text) && word.raw != "US" && word.raw != "IT" || word.text == QUOTED
    };
    let dangles = item.words.last().is_some_and(is_function_word)
        || item.last() == "together"
        || item.len() == 1 && ADJECTIVES.has(item.first()) && !first.is_capitalised();
    starts_well
        && item.len() <= LONGEST_THING
        && !dangles
        && !item.words.iter().any(points)
        && !item.has_any(&REACTIONS)
}

/// "Walking my dog" as "walking their dog".
pub(super) fn as_said_of_speaker(item: Phrase) -> String {
    item.raw().replace(" my ", " their ").replace(" our ", " their ")
}
