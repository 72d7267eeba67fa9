//! What sort of thing a message says, and what sort of thing a query asks for.

use serde::{Deserialize, Serialize};

use super::sentences::SENTENCE_ENDS;
use super::{Folded, is_unspaced};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub first_person: bool,
    /// Its last sentence is a question.
    pub question: bool,
    pub has_number: bool,
    /// It tells of something that its speaker did.
    pub tells_a_deed: bool,
    /// It opens with a reaction to what was just said.
    pub reacts: bool,
    /// It says how to act from now on.
    pub instructs: bool,
    pub states_a_preference: bool,
}

const REACTIONS: &str = "wow|thanks|thank|yeah|yes|ok|okay|hmm|sure|cool|awesome|great|nice|that|\
    sounds|congrats|哇|谢谢|嗯|好的|好啊|对啊|是啊|太好了|恭喜";
const STANDING: &str = "always|never|from now on|whenever|every time|in future|going forward|\
    以后|今后|从现在|每次|永远|一律|务必|千万";
const PREFERRING: &str = "prefer|rather|hate|dislike|avoid";
const PREFERRING_IN_CHINESE: &str = "偏好|比较喜欢|更喜欢|宁愿|宁可|讨厌|不喜欢|不想要";
/// What may stand between "I" and its verb.
const BEFORE_A_VERB: &str = "ve|d|just|recently|also|finally|even|really|usually|much|would";
const PAST_VERBS: &str =
    "went|got|had|made|took|saw|met|won|bought|was|were|did|lost|found|read|wrote|gave|been|began";

impl Shape {
    pub fn of(folded: &Folded) -> Self {
        let text = folded.as_str();
        let is_first_person = |word| matches!(word, "i" | "my" | "we" | "our");
        let opens_with = |sentence: &str, phrases: &str| {
            let sentence =
                sentence.trim_start().trim_start_matches("please ").trim_start_matches('请');
            phrases.split('|').any(|phrase| {
                sentence.strip_prefix(phrase).is_some_and(|rest| {
                    !phrase.is_ascii() || !rest.starts_with(char::is_alphanumeric)
                })
            })
        };
        let is_past =
            |verb: &&str| verb.len() > 4 && verb.ends_with("ed") || is_among(verb, PAST_VERBS);
        let verbs = own_verbs(text);
        let in_chinese = text.contains('我');
        Self {
            tells_a_deed: verbs.iter().any(is_past) || in_chinese && text.contains(['了', '过']),
            reacts: opens_with(text, REACTIONS),
            instructs: text.split(SENTENCE_ENDS).take(8).any(|it| opens_with(it, STANDING)),
            states_a_preference: verbs.iter().any(|verb| is_among(verb, PREFERRING))
                || in_chinese && PREFERRING_IN_CHINESE.split('|').any(|it| text.contains(it)),
            first_person: words(text).any(is_first_person) || text.contains(['我', '私', '僕']),
            question: ends_in_question(text),
            has_number: text.contains(|character: char| character.is_ascii_digit()),
        }
    }
}

/// Whether the text adds something to what was so before, as in "I also teach".
pub fn says_also(folded: &Folded) -> bool {
    let text = folded.as_str();
    words(text).any(|word| word == "also") || text.contains(['也', '兼'])
}

pub const FIRST_PERSON: u8 = 1;
pub const SECOND_PERSON: u8 = 2;

/// Where each sentence ends, and which of the two persons it speaks of.
pub fn persons_by_sentence(folded: &Folded) -> Vec<(usize, u8)> {
    let mut end = 0;
    let persons = |sentence: &str| {
        end += sentence.len();
        let person = |word| match word {
            "i" | "my" | "me" | "we" | "our" => FIRST_PERSON,
            "you" | "your" => SECOND_PERSON,
            _ => 0,
        };
        let in_chinese = (u8::from(sentence.contains('我')) * FIRST_PERSON)
            | (u8::from(sentence.contains('你')) * SECOND_PERSON);
        (end, words(sentence).fold(in_chinese, |all, word| all | person(word)))
    };
    let sentences = folded.as_str().split_inclusive(|c| c == '\n' || SENTENCE_ENDS.contains(&c));
    sentences.map(persons).collect()
}

fn has_words(words: &[&str], phrase: &str) -> bool {
    let starts_here = |place: usize| {
        phrase.starts_with(words[place])
            && phrase.split(' ').zip(place..).all(|(word, at)| words.get(at) == Some(&word))
    };
    (0..words.len()).any(starts_here)
}

fn is_among(word: &str, list: &str) -> bool {
    list.split('|').any(|known| known == word)
}

/// What follows each "I" and "we".
fn own_verbs(text: &str) -> Vec<&str> {
    let mut verbs = Vec::new();
    let mut words = words(text);
    while words.any(|word| matches!(word, "i" | "we")) {
        verbs.extend(words.find(|word| !is_among(word, BEFORE_A_VERB)));
    }
    verbs
}

/// How many words of its start have a capital without opening a sentence or addressing someone,
/// and how many titles it has in Chinese marks.
pub fn count_names(text: &str) -> u8 {
    let text = &text[..text.floor_char_boundary(600)];
    let is_name = |&(before, word): &(&str, &str)| {
        let is_greeted = is_among(&before.to_ascii_lowercase(), "hey|hi|hello|thanks|dear");
        let is_set_apart = before.ends_with(',') && word.ends_with(['.', '!', '?', ',']);
        let mut letters = word.trim_start_matches(|c: char| !c.is_alphanumeric()).chars();
        letters.next().is_some_and(char::is_uppercase)
            && letters.next().is_some_and(char::is_alphanumeric)
            && !(before.ends_with(['.', '!', '?']) || is_greeted || is_set_apart)
    };
    let pairs = text.split_whitespace().zip(text.split_whitespace().skip(1));
    (pairs.filter(is_name).count() + text.matches(['《', '「']).count()).min(3) as u8
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Asks {
    /// It is a question, and not words to look up.
    pub question: bool,
    pub when: bool,
    pub how_many: bool,
    /// It asks for the name of someone or something.
    pub name: bool,
    /// It asks for help or advice, and not for something that was said.
    pub help: bool,
    /// It is in the past tense.
    pub past: bool,
    /// It is about how things are now.
    pub present: bool,
    /// It is about something that the assistant said.
    pub assistant: bool,
}

const WHEN: &str = "when|how long|what date|what day|what time|what month|what year|which day|\
    which month|which year|什么时候|何时|哪天|哪一天|哪年|哪一年|哪个月|几月|几号|几点|多久";
const HOW_MANY: &str = "how many|how much|how old|多少|几个|几次|几天|几岁";
const NAME: &str = "which|who|where|name|names|called|谁|哪里|哪儿|哪家|哪本|哪部|叫什么|名字";
const HELP: &str = "can you|could you|would you|will you|can i|could i|should i|how to|how would|\
    how do i|help me|show me|give me|suggest|recommend|advice|tips|ideas|explain|write|\
    帮我|教我|推荐|建议|该怎么|要怎么|如何|怎么办";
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
    pub fn of(folded: &Folded) -> Self {
        let text = folded.as_str();
        let words: Vec<_> = words(text).collect();
        let says = |phrases: &str| {
            phrases.split('|').any(|phrase| match phrase.is_ascii() {
                true => has_words(&words, phrase),
                false => !text.is_ascii() && text.contains(phrase),
            })
        };
        let when = says(WHEN);
        let how_many = says(HOW_MANY);
        let question = when || how_many || says(OTHER_QUESTIONS) || ends_in_question(text);
        let past = says(PAST);
        let assistant = says(ASSISTANT);
        Self {
            question,
            name: says(NAME),
            help: says(HELP) && !past && !assistant,
            when,
            how_many,
            past,
            present: says(PRESENT),
            assistant,
        }
    }
}

/// The runs of letters and digits in scripts that have spaces.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() || is_unspaced(c)).filter(|word| !word.is_empty())
}

fn ends_in_question(text: &str) -> bool {
    let last_mark = text.chars().rfind(|mark| SENTENCE_ENDS.contains(mark));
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
    fn what_a_message_does_is_told_in_both_languages() {
        let does = |text| {
            let Shape { tells_a_deed, reacts, instructs, states_a_preference, .. } =
                Shape::of(&Folded::new(text));
            [tells_a_deed, reacts, instructs, states_a_preference].iter().position(|it| *it)
        };
        let cases = [
            ["I've just painted the shed.", "我昨天去了台南。"],
            ["Wow, nice!", "謝謝，很有用。"],
            ["Good. Please never use tabs.", "以後請用中文回答。"],
            ["I'd rather walk.", "我比較喜歡靠窗的位子。"],
        ];
        for (kind, texts) in cases.into_iter().enumerate() {
            assert_eq!(texts.map(does), [Some(kind); 2], "{texts:?}");
        }
        assert_eq!(["I need tea.", "Nevertheless, yes.", "Okinawa is warm."].map(does), [None; 3]);
        let names = ["Hey Ann! Thanks, Bo. I'm in.", "We saw Dune in Oslo.", "我在讀《三體》"];
        assert_eq!(names.map(count_names), [0, 2, 1]);
    }

    #[test]
    fn both_languages_ask_alike() {
        let asks = |text| Asks::of(&Folded::new(text));
        assert!(asks("When did I move").when && asks("我什麼時候搬家").when);
        assert!(
            asks("Which book did you suggest?").assistant && asks("你推薦的書叫什麼").assistant
        );
        assert!(!asks("Can you recommend a book?").assistant);
        assert!(asks("Can you recommend a book?").help && asks("幫我找一家餐廳").help);
        assert!(!asks("Which book did you suggest?").help && !asks("Where do I live?").help);
        assert!(!asks("somewhere, whenever").question);
    }
}
