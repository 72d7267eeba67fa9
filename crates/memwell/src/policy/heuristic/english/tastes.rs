//! Likes, dislikes, favourites, and what somebody doesn't eat.

use super::allergies;
use super::phrase::{Phrase, QUOTED, Word};
use super::predicate::Predicate;
use super::things::{self, Listing, as_said_of_speaker};
use super::vocabulary::{PREPOSITIONS, TIME, is_function_word};
use crate::policy::heuristic::finding::{Finding, Polarity};

pub(super) fn read(predicate: Predicate) -> Option<Vec<Finding>> {
    [allergies::read, avoided, likes]
        .iter()
        .find_map(|rule| rule(predicate))
        .filter(|findings| !findings.is_empty())
}

/// "I don't eat pork".
fn avoided(predicate: Predicate) -> Option<Vec<Finding>> {
    let (negation, verb) = match predicate.is_negated {
        true => ("doesn't", predicate.rest),
        false if !predicate.holds() => return None,
        false => (predicate.verb("never").map(|verb| ("doesn't", verb)))
            .or_else(|| predicate.verb("can not").map(|verb| ("can't", verb)))?,
    };
    let rest = verb.after("eat|eats|drink|drinks any?").filter(|_| !predicate.follows_be)?;
    // "I don't eat meat on Fridays" and "… enough fruit" say when and how much.
    let is_partial = |word: &Word| {
        PREPOSITIONS.has(word.text) && !word.is("as|since")
            || TIME.has(word.text) && !word.is("now|anymore")
            || word.is("much|enough|often|lot|regularly|daily|every|always|right|out|well|\
                 properly|healthy|healthily|alone|fast|breakfast|lunch|dinner|water|\
                 meals|yet")
    };
    if rest.starts("food|foods") || rest.unbroken().words.iter().any(is_partial) {
        return None;
    }
    let action = verb.first().trim_end_matches('s');
    let finding = |food: &Phrase| {
        Finding::new("dislikes", food.raw()).worded(format!(" {negation} {action} {}", food.raw()))
    };
    Some(things::list_of(rest, Listing::Allergens).iter().map(finding).collect())
}

fn likes(predicate: Predicate) -> Option<Vec<Finding>> {
    let liked = (predicate.verb("like|likes|love|loves|enjoy|enjoys|adore|adores|prefer|prefers"))
        .or_else(|| predicate.verb("loved|liked|enjoyed").filter(|_| predicate.is_lifelong))
        .or_else(|| predicate.be("such? a|an? big|huge|massive|great|lifelong? fan of"))
        .or_else(|| predicate.be("fond of"))
        .or_else(|| predicate.be("passionate|crazy about"))
        .or_else(|| {
            predicate.be("into").filter(|rest| !rest.starts("week|day|month|year|chapter|season"))
        });
    let disliked = (predicate.verb("hate|hates|dislike|dislikes|detest|detests|loathe|despise"))
        .or_else(|| predicate.verb("can not stand"))
        .or_else(|| predicate.verb("hated").filter(|_| predicate.is_lifelong));
    let objects = match liked.or(disliked) {
        Some(rest) => things::list(rest),
        None => return fan_of(predicate).map(|finding| vec![finding]),
    };
    let prefers = predicate.rest.starts("prefer|prefers");
    let (relation, polarity) = match (disliked.is_some(), predicate.polarity) {
        (false, Polarity::Not) if prefers => return None,
        (false, Polarity::Not) => ("dislikes", Polarity::Holds),
        (false, polarity) => ("likes", polarity),
        (true, polarity) => ("dislikes", polarity),
    };
    let finding = |object: Phrase| {
        let verb = if prefers { "prefers" } else { relation };
        let wording = format!(" {verb} {}", as_said_of_speaker(object));
        Finding::new(relation, things::preferred(object, prefers).raw())
            .worded(wording)
            .with(polarity)
    };
    Some(objects.into_iter().map(finding).collect())
}

/// "I'm a huge jazz fan".
fn fan_of(predicate: Predicate) -> Option<Finding> {
    let mut rest = predicate.be("a|an big|huge|massive|lifelong|avid|real?")?;
    let object =
        rest.take_while(|word| !is_function_word(word) && !word.is("fan|lover|enthusiast"));
    let is_fan = rest.starts("fan|lover|enthusiast") && !rest.skip(1).starts("of");
    let wording =
        format!(" is {}", predicate.rest.head(predicate.rest.len() - rest.len() + 1).raw());
    let finding = Finding::new("likes", object.raw()).worded(wording).with(predicate.polarity);
    (is_fan && (1..=3).contains(&object.len())).then_some(finding)
}

/// "My favourite colour is blue", "Blue is my favourite colour", "My hobbies are …".
pub(super) fn my_favourite(words: Phrase) -> Option<Vec<Finding>> {
    if let Some(rest) = words.after("my main|favorite|favourite? hobby|hobbies is|are|include") {
        return Some(things::list(rest).iter().map(|it| Finding::new("likes", it.raw())).collect());
    }
    const FAVOURITE: &str =
        "my all-time|absolute|current|new|personal? favorite|favourite|fav|fave";
    let is_noun = |word: &Word| !is_function_word(word) || word.is("of");
    let (category, objects, is_one) = match words.after(FAVOURITE) {
        Some(mut rest) => {
            let category = rest.take_while(is_noun);
            rest.eat_any(&["all time", "right? now"]);
            let is_one = rest.starts("is");
            let rest = rest.after("is|are definitely|probably|still|now|actually?")?;
            (category.without_last(|word| word.is("of")), favourites(rest, category), is_one)
        }
        None => {
            let at = words.find("is my")?;
            let mut rest = words.skip(at + 1).after(FAVOURITE)?;
            let category = rest.take_while(is_noun);
            rest.is_at_break().then_some(())?;
            if category.is_empty() {
                return Some(
                    things::list(words.head(at))
                        .iter()
                        .map(|it| Finding::new("likes", it.raw()))
                        .collect(),
                );
            }
            (category, things::list(words.head(at)), true)
        }
    };
    if !(1..=3).contains(&category.len())
        || category.contains("part|parts|thing|things|bit|moment|memory|way|option|feature")
    {
        return None;
    }
    let relation =
        if is_one && objects.len() == 1 { favourite_relation(category) } else { "likes" };
    let spelling =
        words.words.iter().find(|word| word.is("favourite")).map_or("favorite", |it| it.text);
    let verb = if is_one { "is" } else { "include" };
    let finding = |object: &Phrase| {
        let name = if object.first() == QUOTED {
            object.raw().trim_matches(|it: char| "\"'“”‘’.,".contains(it))
        } else {
            object.raw()
        };
        Finding::new(relation, name)
            .worded(format!("'s {spelling} {} {verb} {name}", category.raw()))
    };
    Some(
        objects.iter().filter(|it| it.raw().contains(char::is_alphanumeric)).map(finding).collect(),
    )
}

/// A title may be quoted, or hold any word: "Gone with the Wind".
fn favourites<'a>(rest: Phrase<'a>, category: Phrase) -> Vec<Phrase<'a>> {
    if rest.first() == QUOTED {
        return vec![rest.head(1)];
    }
    let title = rest.unbroken().without_last(|word| !word.is_capitalised());
    let is_title = category.contains("book|novel|movie|film|song|album|show|series|game|band")
        && title.words.first().is_some_and(Word::is_capitalised)
        && title
            .words
            .iter()
            .all(|word| word.is_capitalised() || word.is("of|the|and|a|in|to|with|on|for|by|'s"));
    // "My favourite cafe is closed" names no cafe.
    let describes = |it: &Phrase| {
        let word = it.first();
        !it.words[0].is_capitalised()
            && (word.len() > 4 && word.ends_with("ed") && it.len() == 1
                || it.starts("gone|broken|out|down|open|back|coming|playing|going|getting|having|closing|sold|dirty|missing|expensive"))
    };
    if is_title {
        vec![title]
    } else {
        things::list(rest).into_iter().filter(|it| !describes(it)).collect()
    }
}

fn favourite_relation(category: Phrase) -> &'static str {
    match if category.len() == 1 { category.first() } else { "" } {
        "color" | "colour" => "favorite_color",
        "food" => "favorite_food",
        "drink" => "favorite_drink",
        "book" => "favorite_book",
        "movie" | "film" => "favorite_movie",
        "song" => "favorite_song",
        "sport" => "favorite_sport",
        "animal" => "favorite_animal",
        "season" => "favorite_season",
        _ => "likes",
    }
}
