//! The speaker's name, marital status and diet.

use super::names;
use super::phrase::Phrase;
use super::predicate::Predicate;
use crate::policy::heuristic::finding::Finding;

/// "My name is Mei", "Call me Mei".
pub(super) fn my_name(words: Phrase) -> Option<Vec<Finding>> {
    let mut rest = words;
    let name = if rest.eat("my full|first|real? name is|'s actually?") {
        names::announced(&mut rest)?
    } else if rest.eat_any(&["please? call me", "you can just? call me", "i go by"]) {
        names::person(&mut rest).filter(|name| !name.starts("tomorrow|tonight"))?
    } else {
        return None;
    };
    (rest.is_at_break() || rest.starts("and|from|btw|by|please|now"))
        .then(|| vec![Finding::new("name", name.raw())])
}

pub(super) fn read(predicate: Predicate) -> Option<Vec<Finding>> {
    predicate.follows_be.then_some(())?;
    status(predicate).map(|finding| vec![finding]).or_else(|| introduction(predicate))
}

fn status(predicate: Predicate) -> Option<Finding> {
    let mut rest = predicate.rest.after("a?")?;
    let word = rest.take(1);
    let relation = match word.first() {
        "married" | "single" | "divorced" | "widowed" | "engaged" => "marital_status",
        "vegetarian" | "vegan" | "pescatarian" => "diet",
        _ => return None,
    };
    let ends = rest.is_at_break()
        || rest.starts("and|now|anymore|for|since|so|but")
        || rest.starts("with two|three|a|kids|children") && word.starts("married");
    predicate.state(Finding::new(relation, word.raw()), rest).filter(|_| ends)
}

/// "I'm Mei", "I'm Mei, a nurse from Tainan".
fn introduction(predicate: Predicate) -> Option<Vec<Finding>> {
    let mut rest = predicate.rest;
    let name = if rest.eat("called|named") {
        names::announced(&mut rest)
    } else {
        names::person(&mut rest)
    }?;
    // Capitals also shout, and abbreviate: "I'm DONE", "I'm INTJ".
    let is_name = name.raw().contains(char::is_lowercase)
        && !["ian", "ing", "ed"]
            .iter()
            .any(|it| name.len() == 1 && name.first().len() > 6 && name.first().ends_with(it))
        && (rest.is_at_break() || rest.starts("and|from|btw|by"));
    if !is_name || !predicate.holds() || predicate.is_perfect {
        return None;
    }
    let mut findings = vec![Finding::new("name", name.raw())];
    rest.eat(",");
    let apposition = predicate.with_rest(rest);
    findings.extend(super::of_anyone(apposition).into_iter().flatten());
    Some(findings)
}
