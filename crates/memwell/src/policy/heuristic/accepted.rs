//! Claims from the clauses that the reader accepts: their plain statements, and the values that it
//! has marked in them.

use std::ops::Range;

use super::finding::Finding;
use super::requests::{self, findings_in};
use super::{plain, prose};
use crate::policy::Claim;
use crate::policy::time::{Onset, onset_in};
use crate::text::{self, Folded, Shape};
use crate::types::built_in::{self, is_han};
use crate::types::clause::{About, Clause, ClauseAct, ClauseValue};
use crate::{FactType, Memory, ProfileTopic};

/// A less sure value is left to the profile's quotation.
const SURE_VALUE: f32 = 0.9;
const SURE_STATEMENT: f32 = 0.75;
const LONGEST_VALUE: usize = 60;
/// How much it raises a clause's odds that it is a plain statement on the reader's topic.
const ODDS_OF_A_PATTERN: f32 = 8.0;

/// Raises the reader's confidence in the clauses where a pattern finds the same.
pub(crate) fn vouch(memory: &Memory, clauses: &mut [Clause]) {
    let raised =
        |chance: f32| ODDS_OF_A_PATTERN * chance / (ODDS_OF_A_PATTERN * chance + 1.0 - chance);
    let own = own_spans(memory);
    for clause in clauses.iter_mut().filter(|it| !it.is_disowned && is_among(it, &own)) {
        let findings = findings_in(&memory.text[clause.span.clone()], memory.at);
        if findings.iter().any(|finding| topic_of(finding) == Some(clause.gist.topic)) {
            clause.confidence = raised(clause.confidence);
            clause.topic_confidence = raised(clause.topic_confidence);
            // There is one favourite of a sort, so it replaces whatever its thread held.
            if findings.iter().any(|finding| finding.is_a_favourite) {
                clause.gist.act = ClauseAct::Changes;
            }
        }
    }
}

/// A wrong fact costs more than a wrong quotation, so the reader and `prose` must both take its
/// words for the writer's own.
pub(super) fn claims(memory: &Memory, clauses: &[Clause]) -> Vec<Claim> {
    let own = own_spans(memory);
    let mut claims = Vec::new();
    let mut settled = Vec::new();
    for clause in clauses.iter().filter(|it| it.is_accepted() && is_among(it, &own)) {
        let words = &memory.text[clause.span.clone()];
        let mut findings = findings_in(words, memory.at);
        if findings.is_empty() && clause.gist.act == ClauseAct::States {
            findings = plain::kin_in(words, memory.at);
        }
        let shape = Shape::of(&Folded::new(words));
        let is_of_the_speaker = shape.first_person || clause.gist.about == About::Speaker;
        findings.retain(|finding| is_of_the_speaker && bears_out(clause, finding));
        // In what merely states something, the marks are often off in Chinese, and wherever nobody says "I".
        let are_marks_sound = clause.gist.act != ClauseAct::States
            || shape.first_person && clause.weight() >= SURE_STATEMENT && !words.contains(is_han);
        if clause.is_certain() && are_marks_sound && !shape.question {
            let mut marked = marked_in(memory, clause);
            marked.retain(|new| findings.iter().all(|old| !old.overlaps(new)));
            findings.extend(marked);
        }
        // A to-do is left to its thread, which ends.
        if !findings.is_empty() || clause.gist.topic == ProfileTopic::Plan {
            settled.push(&clause.span);
        }
        claims.extend(findings.into_iter().map(|finding| finding.into_claim(memory, words)));
    }

    // "Remember that…" may be followed by anything, and "I used to…" tells the reader of long ago.
    settled.extend(clauses.iter().filter(|it| it.is_disowned).map(|it| &it.span));
    for span in own.iter().filter(|span| settled.iter().all(|it| !text::overlap(span, it))) {
        let sentence = &memory.text[span.clone()];
        let mut findings = findings_in(sentence, memory.at);
        if !findings.is_empty() && !requests::asks_to_remember(sentence) {
            let is_of_long_ago = sentence.contains("used to");
            findings.retain(|finding| is_of_long_ago && finding.denies);
        }
        claims.extend(findings.into_iter().map(|finding| finding.into_claim(memory, sentence)));
    }
    claims
}

fn own_spans(memory: &Memory) -> Vec<Range<usize>> {
    let start = |sentence: &str| sentence.as_ptr().addr() - memory.text.as_ptr().addr();
    let sentences = prose::own_sentences(&memory.text).filter(|sentence| !sentence.is_empty());
    sentences.map(|sentence| start(sentence)..start(sentence) + sentence.len()).collect()
}

fn is_among(clause: &Clause, spans: &[Range<usize>]) -> bool {
    spans.iter().any(|span| text::overlap(span, &clause.span))
}

fn topic_of(finding: &Finding) -> Option<ProfileTopic> {
    match finding.fact_type {
        FactType::Procedural => Some(ProfileTopic::Instruction),
        _ => built_in::topic_of(finding.relation.as_deref()?),
    }
}

fn bears_out(clause: &Clause, finding: &Finding) -> bool {
    let Some(relation) = &finding.relation else {
        return finding.fact_type == FactType::Procedural;
    };
    let Some(topic) = topic_of(finding) else { return true };
    // One may start at a school as well as at a firm.
    if relation == "works_at" && clause.values.iter().any(|it| it.relation == "studies_at") {
        return false;
    }
    let is_marked = clause.values.iter().any(|it| built_in::topic_of(it.relation) == Some(topic));
    let is_on_topic = topic == clause.gist.topic || is_marked;
    match finding.denies || built_in::is_single(relation) {
        true => is_on_topic && clause.is_sure(),
        // People like and dislike many things for a moment, such as a commit or an answer.
        false => is_on_topic || topic != ProfileTopic::Taste,
    }
}

fn marked_in(memory: &Memory, clause: &Clause) -> Vec<Finding> {
    let words = &memory.text[clause.span.clone()];
    let from = match onset_in(words, memory.at) {
        Onset::Ahead => return Vec::new(),
        Onset::At(time) if clause.gist.act != ClauseAct::States => Some(time),
        _ => None,
    };
    let words_of = |value: &ClauseValue| {
        memory.text[value.span.clone()].trim_matches(|it: char| !it.is_alphanumeric())
    };
    // As in "from Kyoto to Uji", where it hasn't marked the first as over.
    let has_a_rival = |value: &ClauseValue| {
        let is_rival = |other: &&ClauseValue| other.relation == value.relation && !other.has_ended;
        built_in::is_single(value.relation) && clause.values.iter().filter(is_rival).count() > 1
    };
    let is_sound = |value: &&ClauseValue| {
        value.confidence >= SURE_VALUE
            && !has_a_rival(value)
            && (1..=LONGEST_VALUE).contains(&words_of(value).len())
            // What is over can't be told from what is left, unless the reader marks it.
            && (value.has_ended || clause.gist.act != ClauseAct::Ends)
    };
    let (kin, others): (Vec<_>, Vec<_>) =
        clause.values.iter().filter(is_sound).partition(|value| is_kin(value.relation));
    // The word for somebody, such as "boyfriend", mustn't take the place of their name.
    let is_name = |value: &&ClauseValue| {
        let before = &memory.text[clause.span.start.min(value.span.start)..value.span.start];
        !before.is_empty() && words_of(value).starts_with(char::is_uppercase)
            || before.ends_with('叫')
    };
    let named: Vec<_> = kin.into_iter().filter(is_name).collect();
    let subject = match (clause.gist.about, &named[..]) {
        (About::Other, _) => return Vec::new(),
        (About::Speaker, _) => Some(None),
        (_, [only]) => Some(Some(words_of(only).to_owned())),
        _ => None,
    };

    let finding = |value: &ClauseValue| Finding {
        denies: value.has_ended,
        is_chinese: words.starts_with(is_han) || words.ends_with(is_han),
        ..Finding::new(value.relation, words_of(value))
    };
    let fits = |value: &&ClauseValue| built_in::topic_of(value.relation) == Some(clause.gist.topic);
    let of_subject = (others.into_iter().filter(fits))
        .filter_map(|value| Some(Finding { subject: subject.clone()?, from, ..finding(value) }));
    named.into_iter().map(finding).chain(of_subject).collect()
}

fn is_kin(relation: &str) -> bool {
    relation == "married_to" || relation.starts_with("has_")
}
