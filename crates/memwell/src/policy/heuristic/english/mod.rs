//! Reads an English sentence: into clauses, then each clause's subject, then its predicate.

mod allergies;
mod clause;
mod employers;
mod family;
mod home;
mod identity;
mod names;
mod occupations;
mod phrase;
mod predicate;
mod requests;
mod schools;
mod tastes;
mod things;
mod vocabulary;
mod work;

use self::clause::Clause;
use self::phrase::Phrase;
use self::predicate::Predicate;
use super::finding::{Context, Finding, Subject};
use crate::text::Folded;

pub(super) fn read(sentence: &str, context: &mut Context) -> Vec<Finding> {
    let folded = Folded::new(sentence);
    let words = phrase::words(sentence, &folded);
    let sentence = Phrase::new(sentence, &words);
    match requests::request_in(sentence) {
        Some(request) => {
            let findings = statements(request.content, context);
            if findings.is_empty() { request.finding().into_iter().collect() } else { findings }
        }
        None => statements(sentence, context),
    }
}

fn statements(sentence: Phrase, context: &mut Context) -> Vec<Finding> {
    context.is_in_the_past |= clause::tells_of_long_ago(sentence);
    // Most sentences speak of nobody, and needn't be taken apart.
    if context.referent.is_none() && !sentence.contains("i|we|me|my|our") {
        return Vec::new();
    }
    let asserted = clause::asserted_part(sentence);
    let presupposed = clause::presupposing_part(sentence);
    let mut findings = family::named_in_passing(presupposed, context);
    findings.extend(allergies::in_passing(presupposed));
    let mut shared_subject = None;
    for clause in clause::clauses(sentence, asserted.len(), presupposed.len()) {
        let found = read_clause(&clause, &mut shared_subject, context);
        if !clause.is_asked {
            findings.extend(found);
        }
    }
    let tells_of_work = findings.iter().any(|it| it.is_of("works_as") || it.is_of("works_at"));
    if !tells_of_work && !context.is_in_the_past {
        findings.extend(work::in_passing(sentence, asserted.len()));
    }
    // Nobody wants to be asked how their late dog is.
    if sentence.contains("died") || sentence.contains("passed away") {
        findings.retain(|finding| !finding.is_of("has_pet"));
    }
    findings
}

/// `shared_subject` is that of the clause before, if this one may borrow it.
fn read_clause(
    clause: &Clause,
    shared_subject: &mut Option<Subject>,
    context: &mut Context,
) -> Vec<Finding> {
    let borrowed = shared_subject.take();
    let mut rest = clause.words;
    let about_speaker = [
        identity::my_name,
        home::my_home,
        work::my_work,
        tastes::my_favourite,
        family::naming_several,
    ];
    let fronted =
        || [work::as_a, allergies::as_someone].iter().find_map(|it| it(rest, clause.sequel));
    if let Some(findings) = about_speaker.iter().find_map(|rule| rule(rest)).or_else(fronted) {
        *shared_subject = Some(Subject::Speaker);
        return findings;
    }
    if let Some(finding) = family::naming(rest, context) {
        return vec![finding];
    }
    let mut findings = Vec::new();
    let is_plural = rest.starts("we");
    let subject = if rest.eat("i|we") {
        Subject::Speaker
    } else if let Some(kin) = family::subject(&mut rest, context) {
        findings.extend(family::link(&kin));
        Subject::Kin(kin)
    } else if let Some(subject) = borrowed.filter(|_| clause.lacks_subject) {
        subject
    } else {
        return findings;
    };
    let predicate = Predicate::new(rest, clause, context.is_in_the_past);
    let found = match &subject {
        Subject::Speaker if is_plural => {
            home::read(predicate).or_else(|| family::read(predicate, context))
        }
        Subject::Speaker => of_anyone(predicate)
            .or_else(|| family::read(predicate, context))
            .or_else(|| identity::read(predicate)),
        Subject::Kin(kin) if kin.is_pet() => tastes::read(predicate),
        Subject::Kin(_) => of_anyone(predicate),
    };
    findings.extend(found.into_iter().flatten().map(|finding| finding.of(&subject)));
    *shared_subject = predicate.lends_its_subject().then_some(subject);
    findings
}

fn of_anyone(predicate: Predicate) -> Option<Vec<Finding>> {
    [home::read, work::read, schools::read, tastes::read].iter().find_map(|rule| rule(predicate))
}
