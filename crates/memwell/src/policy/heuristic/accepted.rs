//! Claims from the clauses that the reader accepts, by the rules and by the values that it has marked.

use super::finding::{Finding, Kin, Polarity, Subject};
use crate::policy::Claim;
use crate::types::built_in::{self, Language};
use crate::types::clause::{About, Clause, ClauseAct, ClauseValue};
use crate::{FactType, Memory, ProfileTopic, text};

/// Where no rule agrees, the reader must be this sure of a value. The rest is
/// left to the profile's quotation.
const SURE_VALUE: f32 = 0.9;
const LONGEST_VALUE: usize = 60;

/// How much it raises a clause's odds that a rule agrees. The reader has learnt to doubt bare
/// statements, since so many are lines of a role-play, and the rules are seldom wrong about those.
const ODDS_OF_A_RULE: f32 = 8.0;

/// As in "Hi there!".
const BYTES_OF_A_GREETING: usize = 12;

pub(super) fn vouch(memory: &Memory, clauses: &mut [Clause], by_rule: &[Claim]) {
    // Somebody who introduces themselves sounds just like a pasted post. But a paste is announced,
    // in the message or before it.
    let is_greeting =
        |first: &Clause| first.if_own.is_none() && first.span.len() <= BYTES_OF_A_GREETING;
    let start = usize::from(clauses.first().is_some_and(is_greeting));
    let length = clauses[start..].iter().take_while(|clause| clause.if_own.is_some()).count();
    let opening = &mut clauses[start..start + length];
    let has_a_claim = |clause: &Clause| by_rule.iter().any(|claim| is_in(claim, clause, memory));
    if opening.iter().any(has_a_claim) {
        for clause in opening {
            clause.is_disowned = false;
            clause.confidence = clause.if_own.unwrap_or(clause.confidence);
        }
    }
    for clause in clauses.iter_mut().filter(|clause| !clause.is_disowned) {
        let agrees = |claim: &Claim| {
            topic_of(claim) == Some(clause.gist.topic) && is_in(claim, clause, memory)
        };
        if by_rule.iter().any(agrees) {
            let raised = ODDS_OF_A_RULE * clause.confidence;
            clause.confidence = raised / (raised + 1.0 - clause.confidence);
        }
    }
}

fn topic_of(claim: &Claim) -> Option<ProfileTopic> {
    built_in::topic_of(claim.statement.relation.as_deref()?)
}

/// Whether the clause is a part of the claim's sentence.
fn overlaps(claim: &Claim, clause: &Clause, memory: &Memory) -> bool {
    let start = memory.text.find(&claim.quote);
    start.is_some_and(|start| text::overlap(&clause.span, &(start..start + claim.quote.len())))
}

/// Whether it is the part that has the claim's object, if the sentence spells that out.
fn is_in(claim: &Claim, clause: &Clause, memory: &Memory) -> bool {
    let object = claim.statement.object.as_ref().filter(|object| claim.quote.contains(*object));
    overlaps(claim, clause, memory)
        && object.is_none_or(|object| memory.text[clause.span.clone()].contains(object))
}

fn bears_out(clause: &Clause, claim: &Claim) -> bool {
    match topic_of(claim) {
        // People like and dislike many things for a moment, such as a commit or an answer.
        Some(ProfileTopic::Taste) if clause.gist.topic != ProfileTopic::Diet => {
            let is_marked = |value: &ClauseValue| matches!(value.relation, "likes" | "dislikes");
            clause.is_accepted() && clause.values.iter().any(is_marked)
        }
        Some(topic)
            if claim.denies
                || claim.statement.relation.as_deref().is_some_and(built_in::is_single) =>
        {
            let is_marked = |value: &ClauseValue| built_in::topic_of(value.relation) == Some(topic);
            clause.is_sure() && (topic == clause.gist.topic || clause.values.iter().any(is_marked))
        }
        _ => clause.is_accepted(),
    }
}

/// `by_rule` are the claims that the rules find in the memory.
pub(super) fn claims(memory: &Memory, clauses: &[Clause], by_rule: Vec<Claim>) -> Vec<Claim> {
    let words_of = |clause: &Clause| &memory.text[clause.span.clone()];
    let mut claims = Vec::new();
    for claim in by_rule {
        let statement = &claim.statement;
        // "Remember that…" may be followed by anything.
        let was_asked_for = statement.relation.is_none()
            && statement.fact_type != FactType::Procedural
            && !clauses.iter().any(|it| it.is_disowned && overlaps(&claim, it, memory));
        match clauses.iter().find(|it| is_in(&claim, it, memory) && bears_out(it, &claim)) {
            Some(clause) => claims.push(Claim { quote: words_of(clause).into(), ..claim }),
            None if was_asked_for => claims.push(claim),
            None => {}
        }
    }
    for clause in clauses.iter().filter(|it| it.is_a_sure_change(words_of(it))) {
        let words = words_of(clause);
        let by_rule: Vec<_> = claims.iter().filter(|claim| claim.quote == words).collect();
        let is_known = |value: &ClauseValue| {
            by_rule.iter().any(|claim| claim.statement.relation.as_deref() == Some(value.relation))
        };
        let findings = findings_in(&memory.text, clause, is_known);
        let language = Language::of(words);
        claims.extend(findings.into_iter().filter_map(|it| it.into_claim(memory, words, language)));
    }
    claims
}

fn findings_in(
    text: &str,
    clause: &Clause,
    is_known: impl Fn(&ClauseValue) -> bool,
) -> Vec<Finding> {
    let words_of = |value: &ClauseValue| {
        text[value.span.clone()].trim_matches(|it: char| !it.is_alphanumeric())
    };
    let is_sound = |value: &&ClauseValue| {
        value.confidence >= SURE_VALUE && (1..=LONGEST_VALUE).contains(&words_of(value).len())
    };
    let (kin, others): (Vec<_>, Vec<_>) =
        clause.values.iter().filter(is_sound).partition(|value| is_kin(value.relation));
    // The word for somebody, such as "boyfriend", mustn't take the place of their name.
    let is_name = |value: &&ClauseValue| {
        value.span.start > clause.span.start && words_of(value).starts_with(char::is_uppercase)
    };
    let named: Vec<_> = kin.into_iter().filter(is_name).collect();
    let subject = match (clause.gist.about, &named[..]) {
        (About::Speaker, _) => Some(Subject::Speaker),
        (_, [only]) => {
            let name = words_of(only).to_owned();
            Some(Subject::Kin(Kin {
                word: name.clone(),
                relation: only.relation,
                name: Some(name),
            }))
        }
        _ => None,
    };

    let finding = |value: &ClauseValue| {
        // What is over can't be told from what is left, unless the reader marks it.
        (value.has_ended || clause.gist.act != ClauseAct::Ends).then_some(())?;
        let polarity = if value.has_ended { Polarity::Ended } else { Polarity::Holds };
        let time = Some(text[clause.span.clone()].into());
        (!is_known(value))
            .then(|| Finding::new(value.relation, words_of(value)).with(polarity).dated(time))
    };
    let fits = |value: &&ClauseValue| built_in::topic_of(value.relation) == Some(clause.gist.topic);
    let of_subject =
        others.into_iter().filter(fits).filter_map(|it| Some(finding(it)?.of(subject.as_ref()?)));
    named.into_iter().filter_map(finding).chain(of_subject).collect()
}

fn is_kin(relation: &str) -> bool {
    relation == "married_to" || relation.starts_with("has_")
}
