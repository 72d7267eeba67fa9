//! Plain statements. A sentence counts only as far as its parts fit the patterns from its start,
//! which leaves out questions, conditions and reported speech.

use super::finding::Finding;
use super::patterns::{FAVOURITES, KIN, PATTERNS, Pattern};
use super::phrase::Phrase;
use super::values::Value;
use crate::Timestamp;
use crate::policy::time::{Onset, onset_in};
use crate::text::{self, Folded};
use crate::types::built_in::{self, is_han};

const SEPARATORS: &str = ",|;|:|、| and | but |但";
const OPENINGS: &str = "hi|hello|hey|and|but|also|actually|now|btw|by the way|fyi|note|update|\
    你好|大家好|对了|其实|现在";
const ADVERBS: &str = "also|just|now|currently|really|still|recently|actually|'ve|have|\
    现在|目前|刚|已经|也|很|非常|最近";
const CONDITIONS: &str = "if|unless|except|如果|除非";
const COPULAS: &str = "'m|am|'re|are|is|'ve been|have been";

/// What the parts so far leave for the next.
struct Parser {
    said: Timestamp,
    findings: Vec<Finding>,
    /// `Some(None)` is the speaker.
    subject: Option<Option<String>>,
    /// The last finding, if more things may follow it.
    list: Option<Finding>,
}

/// What the sentence states, and whether that is all of it.
pub(super) fn findings_in(sentence: &str, said: Timestamp) -> (Vec<Finding>, bool) {
    let folded = Folded::new(sentence);
    // Chinese leaves out a subject that is the speaker.
    let subject = sentence.trim_start().starts_with(is_han).then_some(None);
    let mut parser = Parser { said, findings: Vec::new(), subject, list: None };
    let parts = Phrase::new(sentence, &folded).split(SEPARATORS);
    let Some(unread) = parts.into_iter().find(|part| parser.read(*part).is_none()) else {
        return (parser.findings, true);
    };
    parser.findings.retain(|finding| !finding.denies && stands_apart(unread));
    (parser.findings, false)
}

/// Whom a sentence opens by naming, whatever it goes on to say: "My cat Mochi wakes me at five".
pub(super) fn kin_in(sentence: &str, said: Timestamp) -> Vec<Finding> {
    let folded = Folded::new(sentence);
    let mut rest = Phrase::new(sentence, &folded);
    let mut parser = Parser { said, findings: Vec::new(), subject: None, list: None };
    if rest.eat("my|our") {
        parser.kin(rest, true);
    }
    parser.findings
}

pub(crate) fn is_plain(sentence: &str, said: Timestamp) -> bool {
    findings_in(sentence, said).1
}

/// Not "cats but dogs fine", or "penicillin, sadly".
fn goes_on_with_a_list(part: Phrase) -> bool {
    let (before, after) = part.surroundings();
    before.ends_with('、')
        || before.ends_with(" and")
        || before.ends_with(',') && after.contains(" and ")
}

/// Whether a part leaves what came before it true. "Right?", a condition and the rest of a name don't.
fn stands_apart(mut part: Phrase) -> bool {
    let characters = part.text().chars().filter(|&it| is_han(it)).count();
    let is_long = part.text().split(' ').count() + characters / 2 >= 3;
    let is_a_name = part.spelling().starts_with(char::is_uppercase) && !part.eat("i");
    is_long && !is_a_name && !part.eat(CONDITIONS)
}

impl Parser {
    /// `None` if the part isn't understood.
    fn read(&mut self, mut part: Phrase) -> Option<()> {
        part.eat_all(OPENINGS);
        if part.is_empty() {
            return Some(());
        }
        if part.eat("call me|you can call me|叫我") {
            part.eat_end("就好");
            let is_a_name =
                Value::Person.accepts(part) && !without_time(part, self.said).is_empty();
            return is_a_name.then(|| self.findings.push(found("name", part)));
        }
        let is_possessive = part.eat("my|our|我的|我家的");
        let has_subject = is_possessive || part.eat("i|we|我");
        if has_subject {
            self.subject = Some(None);
            self.list = None;
            if let Some(finding) = favourite(part) {
                self.findings.push(Finding { is_a_favourite: true, ..finding });
                return Some(());
            }
            if let Some(rest) = self.kin(part, is_possessive) {
                if rest.is_empty() {
                    return Some(());
                }
                part = rest;
            } else if is_possessive {
                // "My love life" loves nothing.
                { part }.eat("name|名字|工作").then_some(())?;
            }
        }
        self.predicate(part, has_subject).or_else(|| {
            let last = self.list.clone().filter(|_| goes_on_with_a_list(part))?;
            for thing in values_of(part, Value::Things)? {
                let object = Some(thing.spelling().into());
                self.findings.push(Finding { object, ..last.clone() });
            }
            Some(())
        })
    }

    /// "… sister Anna", "… have a dog named Rex", 妹妹叫小芳. Returns what is then said of them.
    fn kin<'a>(&mut self, mut part: Phrase<'a>, is_possessive: bool) -> Option<Phrase<'a>> {
        let is_had = part.eat("have a|have an|有一个|有一只|养了一只");
        let before = part;
        let (relation, _) = KIN.iter().find(|(_, words)| part.eat(words))?;
        let word = before.part(0, before.text().len() - part.text().len()).spelling();
        let is_named = part.eat("is called|is named|'s name is|named|called|叫");
        // "My wife is Catholic" mustn't take the place of her name.
        let is_named = is_named || !built_in::is_single(relation) && part.eat("is");
        let (name, rest) = match part.split_once(" ") {
            Some(name_and_rest) if is_possessive && !is_named => name_and_rest,
            _ => (part, part.part(0, 0)),
        };
        (Value::Person.accepts(name) && (is_named || !is_had && !rest.is_empty())).then_some(())?;
        let predicate = match word.contains(is_han) {
            true => format!("的{word}叫{}", name.spelling()),
            false => format!("'s {word} is {}", name.spelling()),
        };
        self.findings.push(Finding { predicate: Some(predicate), ..found(relation, name) });
        if !rest.is_empty() {
            self.subject = Some(Some(name.spelling().into()));
        }
        Some(rest)
    }

    fn predicate(&mut self, part: Phrase, has_subject: bool) -> Option<()> {
        let subject = self.subject.clone()?;
        let from = match onset_in(part.spelling(), self.said) {
            Onset::Ahead => return None,
            Onset::At(time) => Some(time),
            Onset::Unknown => None,
        };
        let mut part = without_time(part, self.said);
        // In "I'm vegan and allergic to nuts", the verb is shared too.
        let is_copular = Some(part.eat(COPULAS)).filter(|&it| it || has_subject);
        part.eat_all(ADVERBS);
        let is_over = part.eat_end("anymore|any more|了") && part.eat("don't|do not|not|不");
        let has_ended = is_over || part.eat("no longer|used to|不再");
        part.eat_end("now|too");

        let fitting = |pattern| Some((pattern, values_in(part, is_copular, pattern)?));
        let (pattern, values) = PATTERNS.iter().find_map(fitting)?;
        for value in values {
            let object = match pattern.value {
                Value::Fixed(object) => Some(object).filter(|it| !it.is_empty()),
                _ => Some(value.spelling()),
            };
            self.findings.push(Finding {
                subject: subject.clone(),
                object: object.map(String::from),
                denies: pattern.denies || has_ended,
                is_chinese: part.text().starts_with(is_han),
                from,
                ..Finding::new(pattern.relation, "")
            });
        }
        self.list = self.findings.last().filter(|_| pattern.value == Value::Things).cloned();
        Some(())
    }
}

fn found(relation: &str, object: Phrase) -> Finding {
    Finding::new(relation, object.spelling())
}

fn values_in<'a>(
    part: Phrase<'a>,
    is_copular: Option<bool>,
    pattern: &Pattern,
) -> Option<Vec<Phrase<'a>>> {
    pattern.forms.split('|').find_map(|form| {
        is_copular.is_none_or(|it| it == form.starts_with("be ")).then_some(())?;
        let form = form.trim_start_matches("be ");
        let (before, after) = form.split_once("{}").unwrap_or((form, ""));
        let mut gap = part;
        (gap.eat(before.trim()) && gap.eat_end(after)).then_some(())?;
        values_of(gap, pattern.value)
    })
}

fn values_of(words: Phrase, sort: Value) -> Option<Vec<Phrase>> {
    let is_list = sort == Value::Things && !words.text().starts_with('和');
    let values = if is_list { words.split("和") } else { vec![words] };
    (!values.is_empty() && values.iter().all(|it| sort.accepts(*it))).then_some(values)
}

/// "… favourite colour is green". A favourite that has no relation of its own is a liking.
fn favourite(mut part: Phrase) -> Option<Finding> {
    part.eat("current|new|现在");
    let whole = part;
    part.eat("favorite|favourite|最喜欢的").then_some(())?;
    let (sort, value) = part.split_once(" is |是")?;
    (Value::Thing.accepts(sort) && Value::Thing.accepts(value)).then_some(())?;
    let is_chinese = whole.text().starts_with(is_han);
    let known = FAVOURITES.iter().find(|names| names.split('|').any(|it| it == sort.text()));
    Some(match known.and_then(|names| names.split('|').next()) {
        Some(name) => Finding { is_chinese, ..found(&format!("favorite_{name}"), value) },
        // Not "my favourite cafe is closed".
        None if !is_chinese && !Value::Person.accepts(value) => return None,
        None => {
            let predicate = format!("{}{}", if is_chinese { "" } else { "'s " }, whole.spelling());
            Finding { predicate: Some(predicate), is_chinese, ..found("likes", value) }
        }
    })
}

/// Without a time at its start or its end.
fn without_time(part: Phrase, said: Timestamp) -> Phrase {
    let mentions = text::mentions(&Folded::new(part.text()), said.date());
    let length = part.text().len();
    match mentions.first().map(|mention| &mention.span) {
        Some(span) if span.end == length && part.text().is_char_boundary(span.start) => {
            let mut rest = part.part(0, span.start);
            rest.eat_end("in|on|since");
            rest
        }
        Some(span) if span.start == 0 && part.text().is_char_boundary(span.end) => {
            part.from(span.end)
        }
        _ => part,
    }
}
