//! From the reader's clauses to pieces that can be quoted by themselves.

use crate::ProfileTopic;
use crate::text::sentence_ends;
use crate::types::built_in;
use crate::types::clause::{Clause, ClauseAct};

/// A longer quotation isn't joined to its neighbour.
const MOST_BYTES: usize = 160;
/// A neighbour that is at least this likely to be a statement often holds its point, as in "Finally
/// moved in. Officially an Austinite."
const LEAST_TO_JOIN: f32 = 0.1;
const SURE_VALUE: f32 = 0.8;
const ACCENTS: std::ops::RangeInclusive<char> = '\u{300}'..='\u{36f}';

pub(super) fn quotations(text: &str, mut clauses: Vec<Clause>) -> Vec<Clause> {
    if text.contains('\n') {
        clauses.retain(|clause| !is_a_heading(&text[clause.span.clone()]));
    }
    for clause in &mut clauses {
        let words = &text[clause.span.clone()];
        let item = ["- ", "* ", "• "].iter().find_map(|bullet| words.strip_prefix(bullet));
        clause.span.start = clause.span.end - item.unwrap_or(words).len();
        // The tokenizer drops an accent that is stored apart from its letter.
        let after = text[clause.span.end..].trim_start_matches(|it| ACCENTS.contains(&it));
        clause.span.end = text.len() - after.len();
        heed_values(clause);
    }
    // One sentence in the middle of a paste may look like the speaker's own.
    for place in 2..clauses.len() {
        if clauses[place - 2].is_disowned && clauses[place].is_disowned {
            clauses[place - 1].is_disowned = true;
            clauses[place - 1].confidence = 0.0;
        }
    }
    let mut joined = Vec::<Clause>::new();
    for clause in clauses {
        match joined.pop_if(|last| belong_together(text, last, &clause)) {
            Some(last) => joined.push(join(last, clause)),
            None => joined.push(clause),
        }
    }
    joined
}

/// As in Markdown. Some agents' users start a whole note with `#`.
fn is_a_heading(words: &str) -> bool {
    let title = words.trim_start_matches('#');
    title.len() < words.len() && title.starts_with(' ') && title.split_whitespace().count() <= 2
}

/// The values are marked by a part of the model of their own, so a sure one is a second opinion on
/// the clause's topic, and on whether it says anything.
fn heed_values(clause: &mut Clause) {
    let sure = clause.values.iter().filter(|value| value.confidence >= SURE_VALUE);
    let topics = sure.filter_map(|value| built_in::topic_of(value.relation));
    let is_own_topic = |topic: &ProfileTopic| *topic == clause.gist.topic;
    // A relative's name tells nothing of the topic, since it stands beside whatever is said of them.
    let is_telling = |topic: &ProfileTopic| {
        matches!(topic, ProfileTopic::Home | ProfileTopic::Work | ProfileTopic::Allergy)
    };
    let Some(topic) = topics.clone().find(is_own_topic).or(topics.clone().find(is_telling)) else {
        return;
    };
    if topic == clause.gist.topic {
        clause.confidence = clause.confidence.sqrt();
    } else if clause.gist.topic != ProfileTopic::Plan {
        clause.gist.topic = topic;
    }
}

fn belong_together(text: &str, first: &Clause, second: &Clause) -> bool {
    use ProfileTopic::*;
    // Each item of a list has a fate of its own.
    let may_be_a_list =
        matches!(first.gist.topic, Plan | Medicine | Allergy | Instruction | Rule | Taste);
    let may_join = |clause: &Clause| clause.confidence >= LEAST_TO_JOIN && !clause.is_disowned;
    // A sentence that names a value stands by itself, and its fact should quote nothing else.
    let names_a_value =
        first.values.iter().chain(&second.values).any(|it| it.confidence >= SURE_VALUE);
    let is_one_sentence = || sentence_ends(&text[first.span.start..second.span.end]).count() == 1;
    second.span.end - first.span.start <= MOST_BYTES
        && (!names_a_value || is_one_sentence())
        && match (first.is_accepted(), second.is_accepted()) {
            (true, true) => {
                (first.gist.topic, first.gist.about) == (second.gist.topic, second.gist.about)
                    && !may_be_a_list
            }
            (true, false) => may_join(second),
            (false, true) => may_join(first),
            (false, false) => false,
        }
}

fn join(first: Clause, second: Clause) -> Clause {
    let span = first.span.start..second.span.end;
    let (mut surer, other) =
        if first.weight() >= second.weight() { (first, second) } else { (second, first) };
    if other.is_accepted() {
        surer.values.extend(other.values);
        // An end together with a new state is a change.
        if surer.gist.act != other.gist.act {
            surer.gist.act = ClauseAct::Changes;
        }
    }
    Clause { span, ..surer }
}
