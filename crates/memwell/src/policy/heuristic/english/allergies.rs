//! Allergies and intolerances.

use super::phrase::Phrase;
use super::predicate::Predicate;
use super::things::{self, Listing};
use super::vocabulary::{is_function_word, is_number};
use crate::policy::heuristic::finding::{Finding, Polarity};
use crate::policy::heuristic::word_set::WordSet;

const CONDITION: &str = "allergy|allergies|intolerance|intolerances";

/// People are also intolerant of rudeness, so an intolerance needs one of these.
static INGREDIENTS: WordSet = WordSet::new(
    "lactose gluten dairy fructose histamine wheat caffeine alcohol soy soya egg eggs milk yeast \
     sulfite sulfites sulphite sulphites fodmap fodmaps casein corn nut nuts peanuts onion onions \
     garlic msg sorbitol sucrose cheese shellfish fish aspirin statin statins",
);

/// Other usual causes, as they stand before "allergy".
static CAUSES: WordSet = WordSet::new(
    "peanut sesame seafood shrimp pollen dust mite mold mould latex penicillin grass ragweed pet cat \
     dog dander bee nickel fruit",
);

static DEGREES: WordSet = WordSet::new(
    "severe mild bad serious slight terrible awful horrible nasty strong minor major extreme deadly \
     life-threatening lifelong known new pretty fairly very really quite annoying chronic usual \
     huge big massive stupid damn silly weird strange rare crazy little real pesky recent",
);

/// Figures of speech, doubts, and words that name no one cause.
static NOT_ALLERGENS: WordSet = WordSet::new(
    "mornings mondays work meetings drama nonsense bullshit stupidity people exercise commitment \
     things stuff seasonal skin eye nasal spring summer fall autumn winter childhood old former \
     possible potential suspected supposed fake multiple several few various different many \
     worst only own current specific certain environmental",
);

pub(super) fn read(predicate: Predicate) -> Option<Vec<Finding>> {
    let described = (predicate.be("a bit|little"))
        .or_else(|| predicate.follows_be.then_some(predicate.rest))
        .or_else(|| predicate.verb("have|has? became|become"));
    let had = (predicate.verb("have|has? been? was? diagnosed with"))
        .or_else(|| predicate.be("diagnosed with").filter(|_| predicate.is_perfect))
        .or_else(|| predicate.verb("have|has? developed"))
        .or_else(|| predicate.verb("suffer|suffers from"))
        .or_else(|| predicate.verb("have|has had").filter(|rest| rest.contains("since")))
        .or_else(|| predicate.verb("have|has got?"));
    let by_adjective = described.and_then(|rest| adjective(rest, predicate.polarity));
    by_adjective.or_else(|| noun(had?.after("a|an?")?, predicate.polarity))
}

/// "Being allergic to nuts", "As someone with a nut allergy", before a clause about the speaker.
pub(super) fn as_someone(words: Phrase, sequel: Phrase) -> Option<Vec<Finding>> {
    sequel.starts(", i").then_some(())?;
    let mut rest = words;
    rest.eat_any(&["as someone|somebody who? is?", "being"]).then_some(())?;
    match rest.after("with|has a|an?") {
        Some(rest) => noun(rest, Polarity::Holds),
        None => adjective(rest, Polarity::Holds),
    }
}

/// "A cake that suits my egg allergy" tells of the allergy, even in a question.
pub(super) fn in_passing(sentence: Phrase) -> Vec<Finding> {
    const GONE: &str = "outgrew|outgrown|grew|grown|gone|cured|disappeared|vanished|went|cleared|\
        lost|rid|anymore|longer|misdiagnosed|wrong|false|turned|fake|faked";
    let mentioned = sentence.tails().filter_map(|tail| noun(tail.after("my")?, Polarity::Holds));
    let findings: Vec<_> = mentioned.flatten().collect();
    if findings.is_empty() || sentence.contains(GONE) { Vec::new() } else { findings }
}

/// Whether the words can go on from "I'm vegan and". After "I'm lactose and", they end a list.
pub(super) fn is_described(words: Phrase, before: Phrase) -> bool {
    words.starts("allergic|intolerant to")
        || words.skip(1).starts("intolerant")
            && (!INGREDIENTS.has(before.last()) || before.contains("allergic to"))
}

/// "Allergic to cats", "lactose and gluten intolerant".
fn adjective(words: Phrase, polarity: Polarity) -> Option<Vec<Finding>> {
    if let Some(rest) = words.after("allergic|intolerant to|of") {
        return listed(rest, words.starts("intolerant"), polarity);
    }
    if let Some(cause) = words.first().strip_suffix("-intolerant") {
        return INGREDIENTS.has(cause).then(|| vec![finding(cause, cause, true).with(polarity)]);
    }
    let mut rest = words;
    let causes = rest.take_while(|word| INGREDIENTS.has(word.text) || word.is("and|,"));
    rest.starts("intolerant").then(|| modifiers(causes, rest.first(), polarity))?
}

/// "Allergy to cats", "severe nut and egg allergies".
fn noun(mut rest: Phrase, polarity: Polarity) -> Option<Vec<Finding>> {
    rest.take_while(|word| DEGREES.has(word.text));
    let causes = rest
        .head(8)
        .take_while(|word| word.is("and|,") || !is_function_word(word) && !word.is(CONDITION));
    let condition = rest.skip(causes.len());
    let after = condition.after(CONDITION)?;
    if let Some(rest) = after.after("to") {
        let found = listed(rest, condition.first().starts_with("intol"), polarity);
        if causes.is_empty() || causes.starts("food") {
            return found;
        }
    }
    // In "a nut allergy test", it is still to be found out.
    if after.starts("test|tests|testing|question|scare|app|project|blog|research|study|policy") {
        return None;
    }
    modifiers(causes, condition.first(), polarity)
}

fn listed(words: Phrase, is_intolerance: bool, polarity: Polarity) -> Option<Vec<Finding>> {
    let found = |in_full: Phrase| {
        let cause = things::without_quantifier(in_full);
        // "I'm not allergic to all nuts" ends nothing.
        let is_whole = polarity == Polarity::Holds || cause.len() == in_full.len();
        (is_whole && is_cause(cause, is_intolerance))
            .then(|| finding(cause.raw(), in_full.raw(), is_intolerance).with(polarity))
    };
    let causes = things::list_of(words, Listing::Allergens);
    Some(causes.into_iter().filter_map(found).collect()).filter(|it: &Vec<_>| !it.is_empty())
}

/// The causes that stand before "allergy" or "intolerant".
fn modifiers(mut rest: Phrase, condition: &str, polarity: Polarity) -> Option<Vec<Finding>> {
    let (is_intolerance, is_one) = (condition.starts_with("intol"), condition == "allergy");
    let mut findings = Vec::new();
    loop {
        let cause = rest.take_while(|word| !word.is("and|,"));
        (1..=2).contains(&cause.len()).then_some(())?;
        let is_known = INGREDIENTS.has(cause.last()) || CAUSES.has(cause.last());
        // Unknown words may be another complaint or a description: "asthma and worsening allergies".
        let is_plausible = is_one
            && rest.is_empty()
            && !cause.words.iter().any(is_number)
            && !["s", "'", "ing", "ed", "ful", "al", "ent", "ble", "ive"]
                .iter()
                .any(|it| cause.last().ends_with(it));
        if (is_known || is_plausible) && is_cause(cause, is_intolerance) {
            findings.push(finding(cause.raw(), cause.raw(), is_intolerance).with(polarity));
        }
        if !rest.eat_any(&[", and?", "and"]) {
            return Some(findings).filter(|it| !it.is_empty());
        }
    }
}

fn is_cause(words: Phrase, is_intolerance: bool) -> bool {
    let is_vague = words.len() == 1
        && words
            .starts("food|foods|drug|drugs|medication|medications|medicine|medicines|ingredients");
    !is_vague && !words.has_any(&NOT_ALLERGENS) && (!is_intolerance || words.has_any(&INGREDIENTS))
}

fn finding(cause: &str, in_full: &str, is_intolerance: bool) -> Finding {
    let adjective = if is_intolerance { "intolerant" } else { "allergic" };
    Finding::new("allergic_to", cause).worded(format!(" is {adjective} to {in_full}"))
}
