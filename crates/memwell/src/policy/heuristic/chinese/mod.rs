//! Reads a Chinese sentence: into clauses, then each clause's subject, then its predicate.
//!
//! Rules and word lists are in Simplified characters, since they match folded text.

mod allergies;
mod clause;
mod family;
mod home;
mod names;
mod phrase;
mod predicate;
mod requests;
mod tastes;
mod things;
mod work;

use self::clause::Clause;
use self::phrase::Phrase;
use self::predicate::Predicate;
use super::finding::{Context, Finding, Polarity, Subject};
use crate::text::Folded;

pub(super) fn read(sentence: &str, context: &mut Context) -> Vec<Finding> {
    let folded = Folded::new(sentence);
    let sentence = Phrase::new(sentence, &folded);
    match requests::request_in(sentence) {
        Some(request) => {
            let findings = statements(request.content, context);
            if findings.is_empty() { vec![request.finding()] } else { findings }
        }
        None => statements(sentence, context),
    }
}

/// What a clause hands on to a next one that has no subject.
#[derive(Clone)]
struct Topic {
    subject: Subject,
    /// 我以前住台北，在银行上班: both are over.
    is_past: bool,
}

fn statements(sentence: Phrase, context: &mut Context) -> Vec<Finding> {
    context.is_in_the_past |= clause::tells_of_long_ago(sentence);
    let mut findings = Vec::new();
    let mut topic = None;
    let mut fronted: Option<Clause> = None;
    for clause in clause::clauses(sentence) {
        let mut predicate = Predicate::new(clause.words, clause.sequel, context.is_in_the_past);
        // A time or an adverb before a comma belongs to the clause after it.
        if let Some(fronted) = fronted.take() {
            predicate.rest = fronted.words;
            predicate.eat_adverbs();
            predicate.rest = clause.words;
        }
        predicate.eat_adverbs();
        if predicate.rest.is_empty() {
            fronted = Some(clause);
        } else if clause.is_asked() {
            topic = None;
        } else {
            findings.extend(read_clause(clause, predicate, &mut topic, context));
        }
    }
    findings
}

fn read_clause(
    clause: Clause,
    mut predicate: Predicate,
    topic: &mut Option<Topic>,
    context: &mut Context,
) -> Vec<Finding> {
    let before = topic.take();
    if let Some((finding, kin)) = family::naming(predicate.rest, before.is_some(), context) {
        *topic = Some(Topic { subject: Subject::Kin(kin), is_past: false });
        return vec![finding];
    }
    if let Some(finding) = names::call_me(predicate.rest) {
        return vec![finding];
    }
    let mut findings = Vec::new();
    let mut is_borrowed = false;
    let is_household = predicate.rest.starts("我们|我家");
    let subject = if let Some(kin) = family::subject(&mut predicate.rest, context) {
        findings.extend(family::link(&kin).filter(|_| predicate.holds()));
        Subject::Kin(kin)
    } else if predicate.rest.eat("我们全家|我们一家|我们家|我们|我家里|我家|我|本人")
    {
        Subject::Speaker
    } else if let Some(before) =
        before.filter(|it| !it.is_past || clause.words.contains("现在|目前|如今"))
    {
        is_borrowed = true;
        before.subject
    } else {
        return findings;
    };
    predicate.eat_adverbs();
    let is_past = predicate.polarity == Polarity::Ended;
    predicate.eat_negation();
    let found = match &subject {
        Subject::Speaker if is_household => {
            home::of_household(predicate, clause.words).or_else(|| family::read(predicate, context))
        }
        Subject::Speaker => of_anyone(predicate, clause.words)
            .or_else(|| family::read(predicate, context))
            .or_else(|| names::of_speaker(predicate, is_borrowed)),
        Subject::Kin(kin) if kin.is_pet() => tastes::read(predicate),
        Subject::Kin(_) => of_anyone(predicate, clause.words),
    };
    // After 我想搬家 or 我有个朋友, a clause without a subject is a wish too, or about the friend.
    let introduces_somebody = predicate.rest.starts("有|养");
    if found.is_some() && !introduces_somebody
        || predicate
            .rest
            .bare()
            .ends("岁|搬家|搬了家|换工作|换了工作|换了新工作|换了份工作|换了一份工作|跳槽|换公司")
    {
        *topic = Some(Topic { subject: subject.clone(), is_past });
    } else if introduces_somebody && let Some(kin) = context.referent.clone() {
        *topic = Some(Topic { subject: Subject::Kin(kin), is_past });
    }
    findings.extend(found.into_iter().flatten().map(|finding| finding.of(&subject)));
    findings
}

fn of_anyone(predicate: Predicate, clause: Phrase) -> Option<Vec<Finding>> {
    home::read(predicate, clause)
        .or_else(|| work::read(predicate, clause))
        .or_else(|| tastes::read(predicate))
}
