//! "Remember that …", and standing instructions.

use super::finding::Finding;
use super::phrase::Phrase;
use super::plain;
use crate::policy::time::{Onset, onset_in};
use crate::text::{Folded, Shape};
use crate::types::built_in::is_han;
use crate::{FactType, Timestamp};

const OPENINGS: &str = "please|also|and|ok|,|请|帮我|对了";
const REMEMBER: &str =
    "remember that|remember:|remember,|don't forget that|keep in mind that|记住|记一下";
const STANDING: &str = "from now on|going forward|以后|今后|从现在开始|从现在起";
/// What an assistant can be told to do every time.
const SERVICES: &str = "answer|reply|respond|speak|write|use|include|show|format|explain|cite|add|\
    call|suggest|recommend|ask|run|send|mention";
const SERVICES_IN_CHINESE: [&str; 6] = ["回答", "回复", "回覆", "叫我", "推荐", "解释"];
/// After "remember that", these reminisce, encourage, or point at something else.
const NO_FACT: &str = "time|day|night|one|you|your|it|this|了|的|这|那|你|要";

/// Whether the sentence asks for something to be remembered.
pub(super) fn asks_to_remember(sentence: &str) -> bool {
    let folded = Folded::new(sentence);
    let mut rest = Phrase::new(sentence, &folded);
    rest.eat_all(OPENINGS);
    rest.eat(REMEMBER)
}

/// What a sentence asks to have kept or, if it is no request, what it plainly states.
pub(super) fn findings_in(sentence: &str, said: Timestamp) -> Vec<Finding> {
    requested_in(sentence, said).unwrap_or_else(|| plain::findings_in(sentence, said).0)
}

fn requested_in(sentence: &str, said: Timestamp) -> Option<Vec<Finding>> {
    let folded = Folded::new(sentence);
    let mut rest = Phrase::new(sentence, &folded);
    (!Shape::of(&folded).question).then_some(())?;
    rest.eat_all(OPENINGS);
    let is_to_remember = rest.eat(REMEMBER);
    rest.eat(",|:|remember to");
    if let Some(order) = instruction(rest) {
        return Some(vec![Finding::sentence(capitalised(order), FactType::Procedural)]);
    }
    let is_a_sentence =
        rest.text().contains(' ') || rest.text().chars().filter(|&it| is_han(it)).count() > 3;
    (is_to_remember && is_a_sentence && !{ rest }.eat(NO_FACT)).then_some(())?;
    let (mut findings, is_whole) = plain::findings_in(rest.spelling(), said);
    findings.extend((!is_whole).then(|| note(rest, said)));
    Some(findings)
}

fn instruction(whole: Phrase) -> Option<Phrase> {
    let mut order = whole;
    let is_standing = order.eat(STANDING);
    order.eat_all(OPENINGS);
    if whole.text().starts_with(is_han) {
        let is_service = SERVICES_IN_CHINESE.iter().any(|it| order.text().contains(it));
        return (is_standing && is_service && !order.eat("我")).then_some(whole);
    }
    let mut verb = order;
    let is_general = verb.eat("always|never");
    verb.eat("don't|do not|only");
    ((is_standing || is_general) && verb.eat(SERVICES) && !verb.is_empty()).then_some(order)
}

/// Something to remember that fits no relation.
fn note(content: Phrase, said: Timestamp) -> Finding {
    let speaks_of_self = |words: Phrase| Shape::of(&Folded::new(words.text())).first_person;
    let mut rest = content;
    let predicate = if rest.eat("my") && !speaks_of_self(rest) {
        Some(format!("'s {}", rest.spelling()))
    } else if !content.text().starts_with("我们") && rest.eat("我") {
        Some(rest.spelling().into())
    } else {
        speaks_of_self(content).then(|| format!(" said: {}", content.spelling()))
    };
    let is_deed = Shape::of(&Folded::new(content.text())).tells_a_deed;
    let (fact_type, from) = match onset_in(content.text(), said) {
        Onset::At(time) if is_deed => (FactType::Episodic, Some(time)),
        _ => (FactType::Semantic, None),
    };
    Finding { predicate, from, ..Finding::sentence(capitalised(content), fact_type) }
}

fn capitalised(words: Phrase) -> String {
    let mut letters = words.spelling().chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
