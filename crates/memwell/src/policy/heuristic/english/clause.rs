//! The clauses of a sentence, as far as the writer asserts them.

use super::phrase::{Phrase, Word};
use super::vocabulary::{ADVERBS, AUXILIARIES, OPENERS, TIME, is_part_of_time};
use crate::policy::heuristic::word_set::WordSet;

/// What follows one of these is supposed, wished or somebody else's word.
static UNASSERTING: WordSet = WordSet::new(
    "if unless whether suppose supposing assume assuming imagine pretend pretending wish hope \
     hopefully maybe perhaps someday said says say saying told tells claims claimed thinks thought \
     believes assumes assumed wrote writes dreamt dreamed lied rumor rumour according example e.g \
     hypothetically ideally when whenever",
);

const UNASSERTING_PHRASES: &[&str] = &[
    "in the|my|this|that|our|a game|story|novel|book|dream|dreams|scenario|play|movie|film|campaign|simulation",
    "not true|like|that",
    "my character|avatar|persona",
    "next week|month|year ,? i|we",
    "in a|an|my perfect|ideal|parallel|past|previous|next",
];

const OPENING_PHRASES: &[&str] = &[
    "by the way",
    "just? so you know",
    "for context|reference|background",
    "for the record",
    "to be honest|clear",
    "in fact",
    "now that",
    "it? turns|turned out that?",
    "you know ,",
    "as i mentioned before|earlier?",
    "good|big|great news",
    "fun fact",
    "quick? update|correction",
    "of course",
    "right now",
    "at the moment",
    "these days",
    "guess what",
    "as you know",
    "given|considering that?",
    "please? note that",
    "i should|must mention|add that?",
    "i forgot to mention that?",
];

/// Verbs that can go on from the subject of the clause before: "I'm Mei and live in Taipei".
const SHARING_VERBS: &str = "am|is|live|lives|work|works|moved|have|has|love|loves|hate|hates|\
    enjoy|enjoys|dislike|dislikes|likes|study|studies|living|working|based";

pub(super) struct Clause<'a> {
    /// What stands before the subject: "but last week".
    pub(super) lead: Phrase<'a>,
    pub(super) words: Phrase<'a>,
    /// The rest of the sentence.
    pub(super) sequel: Phrase<'a>,
    pub(super) lacks_subject: bool,
    pub(super) is_asked: bool,
}

/// The sentence up to where it stops speaking for the writer.
pub(super) fn asserted_part(sentence: Phrase) -> Phrase {
    let is_taken_back = ["just kidding|joking", "jk", "in my dreams", "yeah right", ", not !|."]
        .iter()
        .any(|pattern| sentence.contains(pattern));
    let by_word = sentence.words.iter().position(|word| UNASSERTING.has(word.text));
    let by_phrase = UNASSERTING_PHRASES.iter().filter_map(|phrase| sentence.find(phrase));
    // Any order of the form "Verb that …" governs the whole sentence.
    let is_governed = sentence.skip(1).starts("that")
        && !sentence.starts("now|given|considering|note|and|but|so|oh");
    let length = by_phrase.chain(by_word).min().unwrap_or(sentence.len());
    sentence.head(if is_taken_back || is_governed { 0 } else { length })
}

pub(super) fn tells_of_long_ago(sentence: Phrase) -> bool {
    let cues = [
        "when i|we was|were|turned",
        "as a child|kid|teen|teenager|baby|boy|girl",
        "growing up",
        "back then",
        "at the? age",
        "long|decades ago",
        "many years ago",
        "in my childhood|youth|teens|twenties|thirties|20s|30s",
        "after college|university|school|graduation|graduating",
        "years later",
    ];
    cues.iter().any(|cue| sentence.contains(cue))
}

/// The clauses that start within the first `asserted` words.
pub(super) fn clauses(sentence: Phrase, asserted: usize) -> Vec<Clause> {
    // Where each clause's lead starts, and where its subject does.
    let mut starts: Vec<(usize, usize)> = Vec::new();
    let mut at = 0;
    while at < sentence.len() {
        if at == 0 || joins(&sentence.words[at]) {
            let rest = without_lead(sentence.skip(at));
            let subject = sentence.len() - rest.len();
            if at == 0 || starts_clause(rest) {
                starts.push((at, subject));
                at = subject;
            }
        }
        at += 1;
    }
    let ends = starts.iter().skip(1).map(|&(lead, _)| lead).chain([sentence.len()]);
    let opens_as_question = is_question(without_lead(sentence));
    let clause = |(&(lead, subject), end): (&(usize, usize), usize)| {
        let (lead, words) = (sentence.head(subject).skip(lead), sentence.head(end).skip(subject));
        let sequel = sentence.skip(end);
        let is_a_given = lead.contains("since|because|as|given|considering");
        Clause {
            lead,
            words: words.without_last(Word::is_mark),
            sequel,
            lacks_subject: words.starts(SHARING_VERBS),
            is_asked: !is_a_given && (opens_as_question || is_doubted(words, sequel)),
        }
    };
    starts.iter().zip(ends).filter(|((_, subject), _)| *subject < asserted).map(clause).collect()
}

fn joins(word: &Word) -> bool {
    word.is_mark()
        || word.is("and|but|so|because|since|as|though|although|cause|cuz|given|considering")
}

pub(super) fn without_lead(mut words: Phrase) -> Phrase {
    loop {
        let before = words.len();
        words.eat_any(OPENING_PHRASES);
        let mut after_time = words;
        let time = after_time.take_while(is_part_of_time);
        let is_time = time.has_any(&TIME) || time.starts("in|since");
        if is_time && (after_time.is_at_break() || after_time.starts("i|we|my")) {
            words = after_time;
        }
        // "As a nurse, I …" is a statement of its own.
        if words.starts("as a|an") {
            return words;
        }
        if words
            .words
            .first()
            .is_some_and(|it| it.is_mark() || OPENERS.has(it.text) || ADVERBS.has(it.text))
        {
            words = words.skip(1);
        }
        if words.len() == before {
            return words;
        }
    }
}

fn starts_clause(words: Phrase) -> bool {
    words.starts("i|we|my|she|he|it|they|you")
        || words.starts("his|her|its name")
        || words.starts("please? call me")
        || words.starts(SHARING_VERBS)
        || is_question(words)
}

fn is_question(words: Phrase) -> bool {
    words.starts("what|where|why|how|any")
        || AUXILIARIES.has(words.first()) && words.skip(1).starts("not? i|you|we|it|there|my")
}

/// Whether the clause ends in a question mark, or a tag such as ", don't I?" follows it.
fn is_doubted(words: Phrase, sequel: Phrase) -> bool {
    let is_tag = sequel.len() <= 5 && sequel.contains("do|am|are|did|have not? i|we");
    words.words.iter().any(|word| word.text == "?")
        && !words.contains(", which|who|can|should|recommend|suggest")
        || is_tag
}
