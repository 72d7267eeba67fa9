//! Employers, occupations and schools.

use super::phrase::{Phrase, Word};
use super::predicate::Predicate;
use super::vocabulary::{TIME, is_function_word, is_number, is_part_of_time};
use super::{names, occupations};
use crate::policy::heuristic::finding::{Finding, Polarity};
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

static FIELDS_OF_STUDY: WordSet = WordSet::new(
    "science sciences engineering physics chemistry biology mathematics math maths medicine law \
     history philosophy psychology economics literature linguistics architecture nursing business \
     finance sociology statistics design art music accounting marketing",
);

pub(super) fn read(predicate: Predicate) -> Option<Vec<Finding>> {
    [employment, occupation, new_job, lost_job, schooling]
        .iter()
        .filter_map(|rule| rule(predicate))
        .find(|findings| !findings.is_empty())
}

/// "My employer is Acme", "As a nurse, …".
pub(super) fn my_work(words: Phrase) -> Option<Vec<Finding>> {
    let mut rest = words;
    let finding = if rest.eat("my current? employer is") {
        Finding::new("works_at", employer(&mut rest)?.raw())
    } else if rest.eat("my major is") {
        Finding::new("studies", field_of_study(&mut rest)?.raw())
    } else if rest.eat("my current? job|occupation|profession title? is a|an?") {
        works_as(occupations::title(&mut rest)?)
    } else {
        return None;
    };
    rest.is_at_break().then(|| vec![finding])
}

/// "As a nurse", before a clause about the speaker as they are now.
pub(super) fn as_a(words: Phrase, sequel: Phrase) -> Option<Vec<Finding>> {
    let mut rest = words.after("as a|an")?;
    let title = occupations::title(&mut rest)?;
    let is_present = sequel.starts(", i am|have|need|want|work|know|spend|use|love|often|do");
    is_present.then(|| details(&mut rest, Some(title)))
}

fn employment(predicate: Predicate) -> Option<Vec<Finding>> {
    let mut rest = (predicate.verb("work|works"))
        .or_else(|| predicate.be("working|employed|interning"))
        .or_else(|| predicate.lasting("worked"))
        .or_else(|| predicate.verb("teach|teaches").filter(|rest| rest.starts("at")))?;
    let findings = details(&mut rest, None);
    Some(findings.into_iter().filter_map(|finding| predicate.state(finding, rest)).collect())
}

fn occupation(predicate: Predicate) -> Option<Vec<Finding>> {
    let mut rest = predicate.be("a|an|the")?;
    let title = occupations::title(&mut rest)?;
    // "I'm the driver tonight" is no job, and "I'm not a doctor, but…" is only a disclaimer.
    let is_a_turn = predicate.rest.starts("the") && !rest.starts("at|of");
    if is_a_turn
        || predicate.polarity == Polarity::Not
        || rest.starts("at heart")
        || title.len() == 1 && title.starts("owner|student") && rest.starts("of")
    {
        return None;
    }
    let findings = details(&mut rest, Some(title));
    Some(findings.into_iter().filter_map(|finding| predicate.state(finding, rest)).collect())
}

fn new_job(predicate: Predicate) -> Option<Vec<Finding>> {
    let ways = [
        "started|began working|work",
        "started|got|took|landed a|my new? job|position|role",
        "got|was hired",
    ];
    let mut rest = predicate.rest;
    let findings = if rest.eat_any(&ways) {
        details(&mut rest, None)
    } else {
        // People also join gyms and Facebook, so it takes a job's title.
        rest.eat_any(&["joined", "started at"]).then_some(())?;
        let name = names::proper(&mut rest)?;
        let title = rest.eat("as a|an|the|their?").then(|| occupations::title(&mut rest))??;
        vec![Finding::new("works_at", name.raw()), works_as(title)]
    };
    Some(findings.into_iter().filter_map(|finding| predicate.event(finding, rest)).collect())
}

fn lost_job(predicate: Predicate) -> Option<Vec<Finding>> {
    if let Some(rest) = predicate.be("unemployed|retired|jobless").filter(|_| predicate.holds()) {
        return (rest.is_at_break() || rest.starts("now|and"))
            .then(|| vec![Finding::end_of("works_at")]);
    }
    let mut rest = predicate.rest;
    let names_no_job =
        !rest.eat_any(&["quit|left|lost my job", "got|was laid off", "got|was fired", "resigned"]);
    let is_named = if names_no_job {
        rest.eat_any(&["quit|stopped working at|for", "quit|left"]).then_some(true)?
    } else {
        rest.eat("at|from|by")
    };
    let finding = match is_named {
        true => {
            let name = if predicate.rest.starts("left") {
                names::proper(&mut rest)
            } else {
                employer(&mut rest)
            };
            Finding::new("works_at", name.filter(|name| !names::is_known_place(*name))?.raw())
        }
        false if rest.starts("up|as|myself|to") => return None,
        false => Finding::end_of("works_at"),
    };
    let mut after_time = rest;
    after_time.take_while(is_part_of_time);
    let is_plain = !names_no_job || after_time.is_at_break() || after_time.starts("and|to|for");
    Some(vec![predicate.event(finding, rest).filter(|_| is_plain)?.with(Polarity::Ended)])
}

/// Takes any of "as a nurse", "at Acme" and "in Taipei", in any order.
fn details(rest: &mut Phrase, title: Option<Phrase>) -> Vec<Finding> {
    let mut findings: Vec<_> = title.map(works_as).into_iter().collect();
    let is_student = title.is_some_and(occupations::is_student);
    let mut has_employer = false;
    loop {
        let mut next = *rest;
        next.eat_any(&["working", "remotely|full-time|part-time", "full|part time"]);
        let preposition = next.take(1);
        let finding = match preposition.first() {
            "as" if next.eat("a|an") => any_title(&mut next).map(works_as),
            "at" if is_student => school(&mut next).map(|it| Finding::new("studies_at", it.raw())),
            "at" | "for" | "by" if !has_employer && !is_student => {
                has_employer = true;
                let named = employer(&mut next).map(|name| Finding::new("works_at", name.raw()));
                named.or_else(|| workplace(preposition, &mut next))
            }
            "in" | "studying" if is_student => {
                field_of_study(&mut next).map(|it| Finding::new("studies", it.raw()))
            }
            "from" if title.is_some() => names::place(&mut next)
                .filter(|place| place.is_sure)
                .map(|place| Finding::new("comes_from", place.name.raw())),
            "in" if findings.is_empty() => workplace(preposition, &mut next),
            "living" | "based" if title.is_some() && next.eat("in") => {
                names::place(&mut next).map(|place| Finding::new("lives_in", place.name.raw()))
            }
            _ => None,
        };
        let Some(finding) = finding else { return findings };
        findings.push(finding);
        *rest = next;
    }
}

fn works_as(title: Phrase) -> Finding {
    let title = title.skip(usize::from(title.len() > 1 && title.first().ends_with("-old")));
    let finding = Finding::new("works_as", title.raw());
    match occupations::is_student(title) || title.starts("retired") {
        true => {
            let article = if title.first().starts_with(['a', 'e', 'i', 'o'])
                || title.starts("undergraduate")
            {
                "an"
            } else {
                "a"
            };
            finding.worded(format!(" is {article} {}", title.raw()))
        }
        false => finding,
    }
}

/// After "I work as", any noun is a job.
fn any_title<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    occupations::title(rest).or_else(|| {
        let title = rest.take_while(|word| !is_function_word(word));
        ((1..=4).contains(&title.len())
            && !title.contains("team|group|unit|pair|volunteer|way|result|rule"))
        .then_some(title)
    })
}

fn employer<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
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
fn workplace(preposition: Phrase, rest: &mut Phrase) -> Option<Finding> {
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

fn schooling(predicate: Predicate) -> Option<Vec<Finding>> {
    if let Some(mut rest) = predicate.verb("graduated from") {
        return Some(vec![Finding::new("graduated_from", school(&mut rest)?.raw())]);
    }
    let mut findings = Vec::new();
    let mut rest = predicate.rest;
    if !predicate.follows_be && rest.eat_any(&["go|goes to", "attend|attends"]) {
        let is_school = |name: &Phrase| {
            name.contains("university|college|school|academy|institute|high|mit|ucla|nyu|harvard|stanford|yale")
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
    Some(findings.into_iter().filter_map(|finding| predicate.state(finding, rest)).collect())
}

fn school<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    employer(rest).filter(|name| {
        !name.contains("starbucks|library|cafe|university")
            || name.len() > 1 && !name.contains("library|cafe")
    })
}

fn field_of_study<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    let mut after = *rest;
    let field = after.take_while(|word| !is_function_word(word));
    (field.len() <= 3 && FIELDS_OF_STUDY.has(field.last())).then(|| rest.take(field.len()))
}
