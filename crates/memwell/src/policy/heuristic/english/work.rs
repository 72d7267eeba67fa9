//! Jobs: having, starting and losing one.

use super::employers::{company, employer, workplace};
use super::phrase::{Phrase, Word};
use super::predicate::Predicate;
use super::schools::{field_of_study, school};
use super::vocabulary::{ADVERBS, is_function_word, is_part_of_time};
use super::{names, occupations};
use crate::policy::heuristic::finding::{Finding, Polarity};

pub(super) fn read(predicate: Predicate) -> Option<Vec<Finding>> {
    [employment, tenure, occupation, new_job, lost_job]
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
    let findings = details(&mut rest, Some(title));
    let mut main = if rest.starts("i") { rest } else { sequel.after(",")? };
    // "As a doctor, what would you do?" casts the listener.
    main.eat_any(&["what|how|where? should|can|do", "what|which"]);
    let mut verb = main.after("i")?;
    verb.take_while(|word| ADVERBS.has(word.text) || word.is("often|sometimes|never|rarely"));
    let is_present = verb.starts("would like|love|appreciate")
        || verb
            .words
            .first()
            .is_some_and(|word| !is_past(word) && !word.is("would|could|will|might|once"));
    // "As an editor, I want … so that …" is a user story.
    (is_present && !main.contains("so that")).then_some(findings)
}

fn is_past(word: &Word) -> bool {
    word.text.ends_with("ed") && !word.text.ends_with("eed")
        || word.is("was|were|had|did|went|got|took|made|saw|met|spent|taught|wrote|felt|\
             found|knew|gave|ran|built|left|quit|lost|led|came|became|began|kept|\
             paid|drove|grew|thought|learnt|ate|slept|sold|won|spoke|dealt")
}

/// "In my job as a nurse, …", if it starts within the first `asserted` words.
pub(super) fn in_passing(sentence: Phrase, asserted: usize) -> Vec<Finding> {
    let found = sentence.tails().take(asserted).enumerate().find_map(|(at, tail)| {
        let mut rest = tail.after("my current|new|day|full-time? job|role|position|work")?;
        let is_job = tail.head(3).contains("job");
        let is_held = sentence.head(at).words.last().is_none_or(|word| {
            word.is_mark()
                || word
                    .is("in|with|of|about|for|at|and|but|because|since|love|like|enjoy|enjoying|\
                 loving|hate")
        });
        let title = match rest.eat("as a|an|the?") {
            true => Some(occupations::title(&mut rest)?),
            false => (is_job && rest.starts("at")).then_some(None)?,
        };
        // "My role as a judge in the contest" is no job.
        (is_held && (is_job || !rest.starts("in|on|of|for"))).then(|| details(&mut rest, title))
    });
    let is_elsewhen = |word: &Word| {
        is_past(word) && !word.is("excited|tired|stressed|interested|related|worried|based")
            || word.is("ago|back|start|starts|starting|begins|next|soon|tomorrow|will|ends|\
                 upcoming|prepare|preparing|ready|over|done|interview|rid|out|goodbye|\
                 memories|offer|apply|applying")
    };
    let stands = |_: &Vec<_>| asserted == sentence.len() || !sentence.skip(asserted).starts("in");
    found.filter(stands).filter(|_| !sentence.words.iter().any(is_elsewhen)).unwrap_or_default()
}

/// "I've been with Acme Inc for three years".
fn tenure(predicate: Predicate) -> Option<Vec<Finding>> {
    let mut rest = predicate.be("with|at").filter(|_| predicate.is_perfect && predicate.holds())?;
    // People are as long "with" the maker of their phone or car.
    let may_be_loyal = predicate.rest.starts(
        "with apple|amazon|samsung|sony|dell|hp|lenovo|xiaomi|huawei|toyota|\
         honda|bmw|tesla|volkswagen for|since",
    );
    let findings = company_and_title(&mut rest).filter(|_| !may_be_loyal)?;
    let is_a_visit = rest.unbroken().contains("hour|hours|minutes|morning|noon|am|pm");
    (rest.starts("for|since") && !is_a_visit).then_some(())?;
    Some(findings.into_iter().filter_map(|finding| predicate.state(finding, rest)).collect())
}

/// People also join gyms and Facebook, so it takes a company's name or a job's title.
fn company_and_title(rest: &mut Phrase) -> Option<Vec<Finding>> {
    let known = company(rest);
    let name = known.or_else(|| names::proper(rest))?;
    let mut after = *rest;
    after.take_while(is_part_of_time);
    let has_role = after.eat("as a|an|the|their?");
    let title = has_role.then(|| occupations::title(&mut after)).flatten();
    if rest.starts("as") && title.is_some() {
        *rest = after;
    }
    let is_customer = has_role && after.starts("customer|client|member|user|volunteer|seller");
    let relation =
        if title.is_some_and(occupations::is_student) { "studies_at" } else { "works_at" };
    let employer = Finding::new(relation, name.raw());
    (known.is_some() && !is_customer || title.is_some())
        .then(|| [employer].into_iter().chain(title.map(works_as)).collect())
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
        "have? started|got|took|landed|found a|my new? full-time? job|position|role",
        "switched|changed jobs|companies|employers",
        "got|was hired",
    ];
    let mut rest = predicate.rest;
    let findings = if rest.eat_any(&ways) {
        let is_switch = predicate.rest.starts("switched|changed") && rest.eat("to");
        let name = if is_switch { Some(company(&mut rest)?) } else { None };
        let named = name.map(|name| Finding::new("works_at", name.raw()));
        named.into_iter().chain(details(&mut rest, None)).collect()
    } else {
        rest.eat_any(&["joined", "started at"]).then(|| company_and_title(&mut rest))??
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
        if next.starts("on|in the")
            && let Some(at) = next.head(6).find("team|department|division at")
        {
            next = next.skip(at + 1);
        }
        next.eat_any(&[
            "working",
            "here|over|now",
            "remotely|full-time|part-time",
            "full|part time",
        ]);
        let preposition = next.take(1);
        let finding = match preposition.first() {
            "as" if next.eat("a|an") => any_title(&mut next).map(works_as),
            "as" => occupations::title(&mut next).map(works_as),
            "with" if title.is_some() && !has_employer && !is_student => {
                company(&mut next).map(|name| Finding::new("works_at", name.raw()))
            }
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
