//! What sort of thing a message says, and what sort of thing a query asks for.

use serde::{Deserialize, Serialize};

use super::{Folded, is_unspaced};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub(crate) first_person: bool,
    /// Its last sentence is a question.
    pub(crate) question: bool,
    pub(crate) has_number: bool,
}

impl Shape {
    pub(crate) fn of(folded: &Folded) -> Self {
        let text = folded.as_str();
        let is_first_person = |word| matches!(word, "i" | "my" | "we" | "our");
        Self {
            first_person: words(text).any(is_first_person) || text.contains(['我', '私', '僕']),
            question: ends_in_question(text),
            has_number: text.contains(|character: char| character.is_ascii_digit()),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Asks {
    /// It is a question, and not words to look up.
    pub(crate) question: bool,
    pub(crate) when: bool,
    pub(crate) how_many: bool,
    /// It is in the past tense.
    pub(crate) past: bool,
    /// It is about how things are now.
    pub(crate) present: bool,
    /// It is about something that the assistant said.
    pub(crate) assistant: bool,
}

const WHEN: &str = "when|how long|what date|what day|what time|what month|what year|which day|\
    which month|which year|什么时候|何时|哪天|哪一天|哪年|哪一年|哪个月|几月|几号|几点|多久";
const HOW_MANY: &str = "how many|how much|how old|多少|几个|几次|几天|几岁";
const OTHER_QUESTIONS: &str = "what|which|who|where|why|how|什么|哪|谁|怎么|为何";
const PAST: &str =
    "did|was|were|had|have i|have we|has|said|happened|so far|earlier|了|过什么|过哪|说过|提过|刚";
const PRESENT: &str =
    "now|currently|current|nowadays|these days|still|latest|at the moment|现在|目前|如今|最新";
/// Past forms only: "can you recommend" is a new request.
const ASSISTANT: &str = "you said|you told|you mentioned|you suggested|you recommended|you gave|\
    you wrote|you listed|you provided|you explained|you showed|you shared|you made|you created|\
    did you|you had|you were|your suggestion|your recommendation|your advice|your answer|\
    the assistant|we discussed|we talked|we spoke|our last|our earlier|our previous|our conversation|\
    our chat|你说|你提到|你提过|你之前|你上次|你当时|你那时|你曾|你给我的|你给我推荐|你向我|你跟我说|你和我说|你列的|你给的|你推荐的|你推荐过|你推荐了|\
    你建议的|你建议我|你建议过|你告诉我的|你教我|助理|助手|我们聊|我们讨论";

impl Asks {
    pub(crate) fn of(folded: &Folded) -> Self {
        let text = folded.as_str();
        let spaced = format!(" {} ", words(text).collect::<Vec<_>>().join(" "));
        let says = |phrases: &str| {
            phrases.split('|').any(|phrase| match phrase.is_ascii() {
                true => spaced.contains(&format!(" {phrase} ")),
                false => text.contains(phrase),
            })
        };
        let (when, how_many) = (says(WHEN), says(HOW_MANY));
        let question = when || how_many || says(OTHER_QUESTIONS) || ends_in_question(text);
        Self {
            question,
            when,
            how_many,
            past: says(PAST),
            present: says(PRESENT),
            assistant: says(ASSISTANT),
        }
    }
}

/// The runs of letters and digits in scripts that have spaces.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() || is_unspaced(c)).filter(|word| !word.is_empty())
}

fn ends_in_question(text: &str) -> bool {
    let last_mark = text.chars().rfind(|mark| matches!(mark, '.' | '!' | '?' | '。'));
    last_mark == Some('?') || text.trim_end().ends_with('吗')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_is_told_by_its_last_sentence() {
        for (text, expected) in [
            ("Nice. Where is it? 🙂", true),
            ("Really? I see.", false),
            ("你住哪？", true),
            ("好嗎", true),
        ] {
            assert_eq!(Shape::of(&Folded::new(text)).question, expected, "{text}");
        }
    }

    #[test]
    fn both_languages_ask_alike() {
        let asks = |text| Asks::of(&Folded::new(text));
        assert!(asks("When did I move").when && asks("我什麼時候搬家").when);
        assert!(
            asks("Which book did you suggest?").assistant && asks("你推薦的書叫什麼").assistant
        );
        assert!(!asks("Can you recommend a book?").assistant);
        assert!(!asks("somewhere, whenever").question);
    }
}
