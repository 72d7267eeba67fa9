//! The clauses of a sentence, as far as the writer asserts them.

use super::allergies;
use super::phrase::{Phrase, Word};
use super::vocabulary::{ADVERBS, AUXILIARIES, OPENERS, TIME, is_part_of_time};
use crate::policy::heuristic::word_set::WordSet;

/// What follows one of these is supposed, wished or somebody else's word.
static UNASSERTING: WordSet = WordSet::new(
    "suppose supposing assume assuming imagine pretend pretending wish someday said says say saying \
     told tells claims claimed thinks believes assumes assumed wrote writes dreamt dreamed lied \
     rumor rumour according example e.g hypothetically ideally",
);

/// These assert nothing either, but take a "my" for granted: "if my dog Max barks".
static HEDGING: WordSet =
    WordSet::new("if unless whether hope hopefully maybe perhaps thought when whenever");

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
    "seeing as|that",
    "on top of that",
    "the thing|problem is ,? that?",
];

/// Verbs that can go on from the subject of the clause before: "I'm Mei and live in Taipei".
const SHARING_VERBS: &str = "am|is|live|lives|work|works|moved|have|has|love|loves|hate|hates|\
    enjoy|enjoys|dislike|dislikes|likes|study|studies|living|working|based";

/// After a comma, they start a request: "I'm vegan, suggest a dinner".
const REQUESTS: &[&str] = &[
    "please|recommend|suggest|explain",
    "help|tell|give|show|find|teach|let me|us",
    "can|could|would|will|should|do|does|did|are anyone|someone|the|a|an|this|that|these|they",
    "got|know any|of",
    "need|want some|a|an|to|help|advice|ideas",
    "thoughts|ideas|suggestions|tips|advice",
];

pub(super) struct Clause<'a> {
    /// What stands before the subject: "but last week".
    pub(super) lead: Phrase<'a>,
    pub(super) words: Phrase<'a>,
    /// The rest of the sentence.
    pub(super) sequel: Phrase<'a>,
    pub(super) lacks_subject: bool,
    /// "… and allergic to cats".
    pub(super) lacks_be: bool,
    pub(super) is_asked: bool,
}

/// The sentence up to where it stops speaking for the writer.
pub(super) fn asserted_part(sentence: Phrase) -> Phrase {
    own_part(sentence).take_while(|word| !HEDGING.has(word.text))
}

/// The sentence up to where "my dog" may no longer be a real one of the writer's.
pub(super) fn presupposing_part(sentence: Phrase) -> Phrase {
    let own = own_part(sentence);
    let invents = [
        "if|when|whenever|hope|maybe|perhaps i|we ever|will|could? had|have|\
             were|was|get|got|adopt|name|call|develop",
        "name|naming|call|calling my|our",
    ];
    own.head(invents.iter().filter_map(|it| own.find(it)).min().unwrap_or(own.len()))
}

fn own_part(sentence: Phrase) -> Phrase {
    let is_taken_back = ["just kidding|joking", "jk", "in my dreams", "yeah right", ", not !|."]
        .iter()
        .any(|pattern| sentence.contains(pattern));
    let by_word = sentence.words.iter().position(|word| UNASSERTING.has(word.text));
    let by_phrase = UNASSERTING_PHRASES.iter().filter_map(|phrase| sentence.find(phrase));
    // Any order of the form "Verb that …" governs the whole sentence.
    let is_governed = sentence.skip(1).starts("that")
        && !sentence.starts("now|given|considering|seeing|note|and|but|so|oh");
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

/// The clauses that start within the first `asserted` words, and the reasons that are given within
/// the first `presupposed`: "I wonder if it's safe, since I'm allergic to nuts".
pub(super) fn clauses(sentence: Phrase, asserted: usize, presupposed: usize) -> Vec<Clause> {
    // Where each clause's lead starts, and where its subject does.
    let mut starts: Vec<(usize, usize)> = Vec::new();
    let mut at = 0;
    while at < sentence.len() {
        if at == 0 || joins(&sentence.words[at]) {
            let rest = without_lead(sentence.skip(at));
            let subject = sentence.len() - rest.len();
            let lead = sentence.head(subject).skip(at);
            if at == 0 || starts_clause(rest) || goes_on(sentence.head(at), lead, rest) {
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
        let lacks_be = lead.contains("and") && allergies::is_described(words, lead);
        let is_a_given = lead.contains("since|because|as|given|considering|seeing");
        Clause {
            lead,
            words: words.without_last(Word::is_mark),
            sequel,
            lacks_subject: words.starts(SHARING_VERBS) || lacks_be,
            lacks_be: lacks_be || words.starts("living|working|based"),
            is_asked: !is_a_given && (opens_as_question || is_doubted(words, sequel)),
        }
    };
    let stands = |&(lead, subject): &(usize, usize)| {
        subject < asserted
            || subject < presupposed
                && sentence.skip(lead).starts(", since|because")
                && sentence.head(lead).contains("wonder|wondering|know|hoping|ask")
    };
    starts.iter().zip(ends).filter(|(start, _)| stands(start)).map(clause).collect()
}

fn joins(word: &Word) -> bool {
    word.is_mark()
        || word.is("and|but|so|because|since|as|though|although|cause|cuz|given|considering")
}

pub(super) fn without_lead(mut words: Phrase) -> Phrase {
    loop {
        let before = words.len();
        words.eat_any(OPENING_PHRASES);
        words = after_discovery(words).unwrap_or(words);
        let mut after_time = words;
        let time = after_time.take_while(is_part_of_time);
        let is_time = time.has_any(&TIME) || time.starts("in|since");
        if is_time && (after_time.is_at_break() || after_time.starts("i|we|my")) {
            words = after_time;
        }
        // "As a nurse, I …" is a statement of its own.
        if words.starts("as a|an|someone|somebody") {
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

/// What follows "I found out last week that", which vouches for it.
fn after_discovery(words: Phrase) -> Option<Phrase> {
    let mut rest = words.after("i? have? only?")?;
    rest.take_while(|word| ADVERBS.has(word.text));
    let verbs = ["found|figured out", "discovered|learned|learnt|realized|realised|confirmed"];
    rest.eat_any(&verbs).then_some(())?;
    rest.take_while(|word| is_part_of_time(word) || word.is("that"));
    rest.starts("i|my").then_some(rest)
}

/// Whether words with no subject start a clause all the same, given what joins them on.
fn goes_on(before: Phrase, lead: Phrase, words: Phrase) -> bool {
    lead.starts(",") && REQUESTS.iter().any(|it| words.starts(it))
        || lead.contains("and") && allergies::is_described(words, before)
        || !lead.is_empty() && words.starts("as a|an|someone|somebody")
}

fn starts_clause(words: Phrase) -> bool {
    words.starts("i|we|my|she|he|it|they|you")
        || words.starts("his|her|its name")
        || words.starts("please? call me")
        || words.starts(SHARING_VERBS)
        || is_question(words)
}

pub(super) fn is_question(words: Phrase) -> bool {
    words.starts("what|where|why|how|any")
        || AUXILIARIES.has(words.first()) && words.skip(1).starts("not? i|you|we|it|there|my")
}

/// Whether the clause ends in a question mark, or a tag such as ", don't I?" follows it.
fn is_doubted(words: Phrase, sequel: Phrase) -> bool {
    let tags =
        ["do|am|are|did|have not? i|we", "is not? that|it right|correct|so|true", "is not it"];
    let is_tag = sequel.len() <= 6
        && !sequel.contains("what|where|how|why")
        && tags.iter().any(|tag| sequel.contains(tag));
    words.words.iter().any(|word| word.text == "?")
        && !words.contains(", so|and|but? which|who|when|can|should|recommend|suggest")
        || is_tag
}
