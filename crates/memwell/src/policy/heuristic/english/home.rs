//! Where somebody lives, and where they are from.

use super::names::{self, Place};
use super::phrase::Phrase;
use super::predicate::Predicate;
use super::vocabulary::{is_function_word, is_part_of_time};
use crate::policy::heuristic::finding::{Finding, Polarity};
use crate::policy::heuristic::word_set::is_among;

const DWELLINGS: &str = "apartment|flat|house|condo|studio|home|place|town|village|suburb|city|\
    neighborhood|neighbourhood|farm|dorm|townhouse|loft|cabin";

pub(super) fn read(predicate: Predicate) -> Option<Vec<Finding>> {
    let finding = residence(predicate)
        .or_else(|| arrival(predicate))
        .or_else(|| departure(predicate))
        .or_else(|| origin(predicate))?;
    Some(vec![finding])
}

/// "My hometown is Tainan".
pub(super) fn my_home(words: Phrase) -> Option<Vec<Finding>> {
    let hometown = words.after("my hometown is").or_else(|| words.after("my home town|country is"));
    let (relation, mut rest) = match hometown {
        Some(rest) => ("comes_from", rest),
        None => ("lives_in", words.after("my home|house|apartment|flat is in")?),
    };
    let place = names::place(&mut rest)?;
    rest.is_at_break().then(|| vec![Finding::new(relation, place.name.raw())])
}

fn residence(predicate: Predicate) -> Option<Finding> {
    let mut rest = (predicate.verb("live|lives|reside|resides"))
        .or_else(|| predicate.be("living|based|residing|settled"))
        .or_else(|| predicate.lasting("lived"))?;
    if predicate.polarity == Polarity::Ended && rest.starts("there|here") {
        return None;
    }
    rest.eat("alone|here|together");
    if let Some(mut company) = rest.after("with") {
        company.take_while(|word| !word.is("in|who|that") && !word.is_mark());
        rest = company;
    }
    let (preposition, place) = located(&mut rest)?;
    // "I live in Taipei and Tokyo" names no one home.
    let has_second = rest.after("and|or in?").and_then(|mut it| names::place(&mut it)).is_some();
    predicate.state(lives(preposition, &place), rest).filter(|_| !has_second)
}

/// Takes "in Taipei", or "in a small flat near Taipei".
fn located<'a>(rest: &mut Phrase<'a>) -> Option<(&'static str, Place<'a>)> {
    if let Some(mut dwelling) = rest.after("in|on a|an") {
        is_among(dwelling.take_while(|word| !is_function_word(word)).last(), DWELLINGS)
            .then_some(())?;
        *rest = dwelling;
    }
    let is_near = rest.eat_any(&["near", "just? outside of?", "close to"]);
    (is_near || rest.eat_any(&["in|called", "out of"])).then_some(())?;
    let place = names::place(rest).filter(|place| place.is_sure || !is_near)?;
    Some((if is_near { "near" } else { "in" }, place))
}

fn lives(preposition: &str, place: &Place) -> Finding {
    Finding::new("lives_in", place.name.raw())
        .worded(format!(" lives {preposition} {}", place.in_full.raw()))
}

fn arrival(predicate: Predicate) -> Option<Finding> {
    let mut rest =
        predicate.verb("moved|relocated|emigrated|immigrated back|over|out|here|house|home?")?;
    let source = if rest.eat("from") { Some(names::place(&mut rest)?) } else { None };
    let names_a_dwelling = rest.starts("to|into a|an") || predicate.rest.starts("moved house|home");
    let (preposition, place) = match rest.after("to|into a|an") {
        Some(mut dwelling) => {
            is_among(dwelling.take_while(|word| !is_function_word(word)).last(), DWELLINGS)
                .then_some(())?;
            rest = dwelling;
            located(&mut rest)?
        }
        None => ("in", rest.eat("to").then(|| names::place(&mut rest))??),
    };
    let source = source.or_else(|| {
        let mut after_time = rest;
        after_time.take_while(is_part_of_time);
        names::place(&mut after_time.after("from")?)
    });
    // People also move to Postgres.
    let is_a_move = place.is_sure
        || source.is_some_and(|source| source.is_sure)
        || predicate.rest.starts("relocated|emigrated|immigrated")
        || names_a_dwelling
        || rest.contains(
            "with my|our wife|husband|family|partner|kids|children|parents|girlfriend|boyfriend",
        )
        || predicate.is_timed(rest)
            && [rest, predicate.sequel].into_iter().any(tells_of_moving_house);
    predicate.event(lives(preposition, &place), rest).filter(|_| is_a_move)
}

fn tells_of_moving_house(words: Phrase) -> bool {
    let cues = [
        "for work|university|college|school|love",
        "for a|my new? job|studies",
        "to be closer|near|nearer",
        "unpacking|movers|landlord|neighbors|neighbours|neighborhood|neighbourhood",
        "new apartment|flat|house|city|town",
    ];
    cues.iter().any(|cue| words.contains(cue))
}

fn departure(predicate: Predicate) -> Option<Finding> {
    let mut rest = predicate.verb("moved out|away of|from")?;
    let place = names::place(&mut rest).filter(|place| place.is_sure)?;
    Some(predicate.event(lives("in", &place), rest)?.with(Polarity::Ended))
}

fn origin(predicate: Predicate) -> Option<Finding> {
    let ways = [
        (predicate.be("from"), "is from"),
        (predicate.verb("come|comes originally? from"), "is from"),
        (predicate.verb("grew up in"), "grew up in"),
        (predicate.verb("was born and? raised? in"), "was born in"),
    ];
    let (mut rest, verb) = ways.into_iter().find_map(|(rest, verb)| Some((rest?, verb)))?;
    // "I'm from Acme" names an employer.
    let place = names::place(&mut rest).filter(|place| place.is_sure || verb != "is from")?;
    let finding = Finding::new("comes_from", place.name.raw());
    Some(finding.worded(format!(" {verb} {}", place.in_full.raw())).with(predicate.polarity))
}
