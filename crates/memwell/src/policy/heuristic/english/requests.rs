//! "Remember that …", and standing instructions.

use super::clause;
use super::phrase::{Phrase, Word};
use super::vocabulary::{AUXILIARIES, TIME, is_number};
use crate::policy::heuristic::finding::Finding;
use crate::policy::heuristic::word_set::WordSet;

/// What an assistant can be told to do every time.
static SERVICES: WordSet = WordSet::new(
    "answer reply respond speak write use include provide give show format explain cite add \
     address refer mention suggest recommend ask list translate summarize summarise call avoid \
     keep send run put",
);

pub(super) struct Request<'a> {
    pub(super) content: Phrase<'a>,
    is_instruction: bool,
}

pub(super) fn request_in(sentence: Phrase) -> Option<Request> {
    let mut rest = sentence;
    rest.take_while(|word| {
        word.is_mark() || word.is("ok|okay|oh|and|also|so|hey|just|please|btw|now|but")
    });
    let is_polite_question = rest.eat("can|could|will|would you please?");
    if !is_polite_question && sentence.words.iter().any(|word| word.text == "?") {
        return None;
    }
    rest.eat("i want|need you to");
    rest = rest.without_last(|word| word.is(".|!|?|,|please|thanks"));
    let instruction = |content| Some(Request { content, is_instruction: true });
    if rest.eat_any(&["from now on ,|:?", "going forward ,?", "in the? future ,"]) {
        rest.eat("please");
        let is_order = rest.starts("always|never|only|do|stop|you|when|whenever|be")
            || SERVICES.has(rest.first());
        return instruction(rest).filter(|_| is_order);
    }
    if !rest.eat_any(&["always? remember", "do not forget", "keep|bear in mind", "make a note"]) {
        let service = rest
            .after("always|never")
            .filter(|it| SERVICES.has(it.first()) && !it.starts("give|keep up|going|in"));
        let is_about_requests = rest.starts("always|never") && rest.contains("when|whenever i ask");
        let is_for_assistant = service.is_some_and(|it| {
            !it.starts("keep|give|put|run") || it.contains("me|answers|replies|responses")
        });
        let ends_standing = SERVICES.has(rest.first()) && rest.contains("from now on");
        return instruction(rest)
            .filter(|_| is_about_requests || is_for_assistant || ends_standing);
    }
    if rest.eat("to") {
        // Without "always", it is a reminder or a kind wish: "remember to have fun".
        return instruction(rest)
            .filter(|_| rest.starts("always|never|answer|reply|respond|address|cite"));
    }
    let is_marked = rest.eat_any(&["this? :", "that"]);
    rest.eat(",");
    if rest.starts("always|never") || rest.starts("you should|must") {
        return instruction(rest).filter(|it| it.content.has_any(&SERVICES));
    }
    // "Remember that time we …" reminisces, and "remember, you can do it" encourages.
    let is_own = rest.starts("i|my|our");
    let reminisces = rest.starts("time|day|night|one|when|how|what")
        || !is_own && rest.skip(1).starts("we|i|you|when");
    let is_clause = is_own
        || rest.has_any(&AUXILIARIES)
        || rest.skip(1).words.iter().any(|it| it.text.ends_with('s') || it.text.ends_with("ed"));
    let is_fact = (is_own || is_marked)
        && is_clause
        && !reminisces
        && !rest.starts("it|this|these|they|sometimes")
        && !rest.contains("you|your|yourself");
    (is_fact && rest.len() > 1).then_some(Request { content: rest, is_instruction: false })
}

impl Request<'_> {
    /// The request as a sentence, for when it states nothing that has a relation.
    pub(super) fn finding(&self) -> Option<Finding> {
        let content = self.content;
        let mut letters = content.raw().chars();
        let capitalised: String = letters.next()?.to_uppercase().chain(letters).collect();
        if self.is_instruction {
            return (content.len() > 1).then(|| Finding::instruction(capitalised));
        }
        let speaks_of_self = |words: Phrase| words.contains("i|me|my|mine|we|our");
        let finding = match content.after("my") {
            Some(rest) if !speaks_of_self(rest) => {
                Finding::about_speaker(format!("{{}}'s {}", rest.raw()))
            }
            _ if speaks_of_self(content) => {
                Finding::about_speaker(format!("{{}} said: {}", content.raw()))
            }
            _ => Finding::verbatim(capitalised),
        };
        Some(finding.dated(event_time(clause::asserted_part(content))))
    }
}

/// The words of an event that has a day. A birthday or a weekly meeting is none.
fn event_time(content: Phrase) -> Option<String> {
    let recurs = content.contains("every|each|birthday|anniversary|always|usually");
    let is_relative = content.contains("yesterday|ago|tomorrow|today|tonight")
        || content
            .tails()
            .any(|tail| tail.after("last|next").is_some_and(|it| TIME.has(it.first())));
    let is_past = |word: &Word| {
        word.text.ends_with("ed")
            || word.is("was|were|had|went|met|got|ran|saw|took|bought|won|left|made|gave")
    };
    let has_date = content.tails().any(|tail| {
        tail.after("on|in the?")
            .and_then(|it| it.words.first())
            .is_some_and(|it| TIME.has(it.text) || is_number(it) && it.text.len() >= 4)
    });
    let has_happened = content.words.iter().any(is_past);
    // A date that is to come, or has no tense to place it, mustn't be taken for last year's.
    let words = if has_happened { content.raw() } else { "" };
    (!recurs && (is_relative || has_date && has_happened)).then(|| words.into())
}
