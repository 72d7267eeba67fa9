//! Schools and fields of study.

use super::employers::employer;
use super::phrase::Phrase;
use super::predicate::Predicate;
use super::vocabulary::is_function_word;
use crate::policy::heuristic::finding::Finding;
use crate::policy::heuristic::word_set::WordSet;

static FIELDS_OF_STUDY: WordSet = WordSet::new(
    "science sciences engineering physics chemistry biology mathematics math maths medicine law \
     history philosophy psychology economics literature linguistics architecture nursing business \
     finance sociology statistics design art music accounting marketing",
);

pub(super) fn read(predicate: Predicate) -> Option<Vec<Finding>> {
    if let Some(mut rest) = predicate.verb("graduated from") {
        return Some(vec![Finding::new("graduated_from", school(&mut rest)?.raw())]);
    }
    let mut findings = Vec::new();
    let mut rest = predicate.rest;
    if !predicate.follows_be && rest.eat_any(&["go|goes to", "attend|attends"]) {
        let is_school = |name: &Phrase| {
            name.contains(
                "university|college|school|academy|institute|high|mit|ucla|nyu|harvard|\
                 stanford|yale",
            )
        };
        findings.push(Finding::new("studies_at", school(&mut rest).filter(is_school)?.raw()));
    } else {
        rest = (predicate.verb("study|studies|major|majors in?"))
            .or_else(|| predicate.be("studying|majoring in?"))?;
        findings
            .extend(field_of_study(&mut rest).map(|field| Finding::new("studies", field.raw())));
        if rest.eat("at") {
            findings.extend(school(&mut rest).map(|name| Finding::new("studies_at", name.raw())));
        }
    }
    let stated = findings.into_iter().filter_map(|finding| predicate.state(finding, rest));
    Some(stated.collect()).filter(|findings: &Vec<_>| !findings.is_empty())
}

pub(super) fn school<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    employer(rest).filter(|name| {
        !name.contains("starbucks|library|cafe|university")
            || name.len() > 1 && !name.contains("library|cafe")
    })
}

pub(super) fn field_of_study<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    let mut after = *rest;
    let field = after.take_while(|word| !is_function_word(word));
    (field.len() <= 3 && FIELDS_OF_STUDY.has(field.last())).then(|| rest.take(field.len()))
}
