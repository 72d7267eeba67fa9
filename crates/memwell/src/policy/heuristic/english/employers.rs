//! The names of employers, and kinds of workplace.

use super::names;
use super::phrase::{Phrase, Word};
use super::vocabulary::{TIME, is_function_word, is_number};
use crate::policy::heuristic::companies::COMPANIES;
use crate::policy::heuristic::finding::Finding;
use crate::policy::heuristic::word_set::WordSet;

/// What people work at or for, or quit, that is no employer.
static NOT_EMPLOYERS: WordSet = WordSet::new(
    "home night nights times weekends scale speed pace free fun money peanuts myself hours ages \
     work school college desk dawn dusk noon midnight lunch nothing tips cash food pay minimum full \
     half max high low peak top peace change people clients others family friends living life \
     christmas easter dinner breakfast random least best once first long short good real coffee \
     sugar caffeine alcohol cigarettes meat god hire commission cafes",
);

static WORKPLACES: WordSet = WordSet::new(
    "company firm startup start-up agency bank hospital clinic school university college \
     restaurant cafe bar shop store factory warehouse lab library museum hotel nonprofit \
     non-profit charity bakery pharmacy studio newspaper publisher consultancy airline government \
     industry sector field finance tech marketing sales healthcare education retail construction \
     advertising insurance banking law publishing consulting hr manufacturing logistics \
     engineering design research accounting hospitality media security software science estate",
);

/// How the names of companies end, and those of clubs don't.
static COMPANY_ENDINGS: WordSet = WordSet::new(
    "inc corp corporation ltd llc llp plc gmbh co company labs technologies systems solutions \
     industries software consulting holdings robotics pharmaceuticals logistics enterprises \
     semiconductor electronics motors analytics associates",
);

/// Takes a name that is plainly a company's, for after a verb that suits a club or a lover too.
pub(super) fn company<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    let mut after = *rest;
    let is_said = after.head(5).contains("company|startup|start-up|firm called|named")
        || after.eat("my current? company|employer|firm ,?");
    let name = employer(&mut after)?;
    let is_company = is_said
        || name.len() == 1 && COMPANIES.has(name.first())
        || name.len() > 1 && COMPANY_ENDINGS.has(name.last());
    is_company.then(|| {
        *rest = after.skip(usize::from(after.starts(", for|since")));
        name
    })
}

pub(super) fn employer<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    let mut after = *rest;
    if let Some(mut described) = after.after("a|an") {
        described.take_while(|word| !is_function_word(word) && !word.is("called|named"));
        after = described.after("called|named")?;
    }
    let name = names::proper(&mut after).or_else(|| lower_case_name(&mut after))?;
    let is_employer = !name.words.iter().all(|word| NOT_EMPLOYERS.has(word.text))
        && !name.words.iter().any(|word| word.is("am|pm"));
    is_employer.then(|| {
        *rest = after;
        name
    })
}

/// Only somebody who types no capitals writes a name without one.
fn lower_case_name<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    let is_common = |word: &Word| {
        NOT_EMPLOYERS.has(word.text)
            || TIME.has(word.text)
            || is_number(word)
            || word.text.ends_with("ing")
            || word.text.ends_with("ly")
    };
    let name = rest.take_while(|word| !is_function_word(word));
    let is_name = rest.is_in_lower_case_sentence()
        && (1..=2).contains(&name.len())
        && !name.words.iter().any(is_common);
    is_name.then_some(name)
}

/// A field, a town or a kind of employer. None of them ends a named employer.
pub(super) fn workplace(preposition: Phrase, rest: &mut Phrase) -> Option<Finding> {
    let start = *rest;
    let object = match names::place(rest).filter(|place| place.is_sure) {
        Some(place) => place.name,
        None => {
            *rest = start.after("a|an|the?")?;
            let noun = rest.take_while(|word| !is_function_word(word) || word.raw == "IT");
            let is_workplace = WORKPLACES.has(noun.last())
                && !noun.starts("industry|sector|field|company")
                || noun.raw() == "IT";
            (is_workplace && noun.len() <= 4 && !rest.starts("of")).then_some(noun)?
        }
    };
    let in_full = start.head(start.len() - rest.len()).raw();
    Some(
        Finding::new("works_in", object.raw())
            .worded(format!(" works {} {in_full}", preposition.first())),
    )
}
