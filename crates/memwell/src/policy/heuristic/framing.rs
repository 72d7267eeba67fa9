//! Sentences after which "I" is somebody else: role-play, fiction and pasted text.

use super::word_set::{WordSet, is_among};
use crate::text::Folded;
use crate::types::built_in::is_han;

/// How much of a message a sentence takes out of the writer's own voice. The numbers are the
/// bytes at its start that are still their own.
pub(super) enum Frame {
    None,
    RestOfLine(usize),
    Rest(usize),
    Whole,
}

/// Orders that set up a fiction.
const MAKE_BELIEVE: &[&str] = &[
    "pretend",
    "imagine",
    "suppose",
    "assume",
    "act as",
    "act like",
    "roleplay",
    "role-play",
    "role play",
    "play the",
    "play a",
    "say that",
    "say i",
    "hypothetically",
    "in this scenario",
    "in this game",
    "in this story",
    "you will play",
    "you play",
    "dear",
    "repeat after me",
    "once upon a time",
];

/// Orders that work on a text, which may stand before or after them.
static EDITING: WordSet = WordSet::new(
    "translate rewrite re-write rephrase reword paraphrase proofread summarize summarise correct \
     edit revise polish fix improve shorten continue complete classify analyze analyse",
);

static FICTION: WordSet = WordSet::new(
    "story poem song lyrics novel script scene monologue dialogue dialog character fiction diary \
     rap screenplay persona",
);

static PASTED: WordSet = WordSet::new(
    "story poem text email e-mail message letter essay article post review transcript passage \
     paragraph sentence sentences example examples draft script chapter excerpt conversation \
     wrote writes said says sent reads following lyrics prompt subject",
);

static POLITE: WordSet = WordSet::new(
    "please pls now ok okay so and then can could would will you let's lets let us just i want \
     need i'd like to help me hi hey hello",
);

/// Before a colon, these introduce the writer's own words.
static OWN_LABELS: WordSet = WordSet::new(
    "note fyi btw ps p.s update correction remember reminder news background context myself fact \
     facts mind forget on question",
);

static CHINESE_MAKE_BELIEVE: WordSet = WordSet::new(
    "扮演 假装 假设你 假设我 假如你是 想象你 想象我 想像你 想像我 想象一下 想像一下 你现在是 现在你是 第一人称 \
     的口吻 写一个故事 写个故事 写一篇 写一首 写一段 编一个 编个 讲个故事 续写 造句 例句 台词 从前有 亲爱的",
);

static CHINESE_EDITING: WordSet = WordSet::new(
    "翻译成 翻成 译成 请翻译 帮我翻译 翻译一下 翻译这 翻译以 翻译下 润色 润饰 改写 校对 英文怎么说 英语怎么说",
);

static CHINESE_OWN_LABELS: WordSet = WordSet::new(
    "记住 记得 记一下 别忘 备注 更新 更正 补充 自我介绍 关于我 对了 顺便 提醒 跟你说 告诉你",
);

static CHINESE_PASTED: WordSet =
    WordSet::new("以下 如下 下面 这段 这篇 这封 文章 邮件 故事 写道 原文 内容 讯息 消息 说");

pub(super) fn frame_of(sentence: &str, is_first: bool) -> Frame {
    let folded = Folded::new(sentence);
    let text = folded.as_str();
    let colon = colon_in(sentence);
    let ordered = match text.contains(is_han) {
        true => chinese_order(text, colon.is_some()),
        false => text.split([',', ';']).enumerate().find_map(|(number, part)| {
            // A story "for my daughter Lily" is for a real one.
            let is_for_kin = part.contains(" for my ") && colon.is_none();
            let own = || length_of_parts(sentence, number + usize::from(is_for_kin));
            english_order(part, is_first, colon.is_some(), own)
        }),
    };
    if let Some(frame) = ordered {
        return frame;
    }
    let Some(colon) = colon else { return Frame::None };
    let label = Folded::new(&sentence[..colon]);
    let label = label.as_str();
    let words = words_of(label);
    let is_own = words.last().is_some_and(|word| OWN_LABELS.has(word))
        || label.contains("about me")
        || CHINESE_OWN_LABELS.occurs_in(label);
    let is_pasted = sentence[colon..].chars().count() == 1
        || words.iter().any(|word| PASTED.has(word))
        || CHINESE_PASTED.occurs_in(label);
    match (is_own, is_pasted) {
        (true, _) => Frame::None,
        (false, true) => Frame::Rest(colon),
        (false, false) => Frame::RestOfLine(colon),
    }
}

/// The first colon that isn't part of a time, an address or a smiley.
fn colon_in(sentence: &str) -> Option<usize> {
    let introduces = |&(at, colon): &(usize, &str)| {
        let after = &sentence[at + colon.len()..];
        !after.starts_with(|it: char| it.is_ascii_digit() || "/()-:".contains(it))
            && !matches!(after, "D" | "P" | "p")
    };
    sentence.match_indices([':', '：']).find(introduces).map(|(at, _)| at)
}

fn words_of(text: &str) -> Vec<&str> {
    let words =
        text.split_whitespace().map(|word| word.trim_matches(|it: char| !it.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).collect()
}

/// The bytes of the first parts between commas.
fn length_of_parts(sentence: &str, count: usize) -> usize {
    let mut ends = sentence.match_indices([',', ';', '，', '；']).map(|(at, _)| at);
    count.checked_sub(1).map_or(0, |last| ends.nth(last).unwrap_or(sentence.len()))
}

/// `own` gives the bytes of the sentence that a request for fiction leaves to the writer.
fn english_order(
    clause: &str,
    is_first: bool,
    has_colon: bool,
    own: impl Fn() -> usize,
) -> Option<Frame> {
    let words = words_of(clause);
    let starts = |words: &[&str], phrase: &str| {
        phrase.split(' ').enumerate().all(|(at, word)| words.get(at) == Some(&word))
    };
    let (polite, order) = words.split_at(words.iter().take_while(|word| POLITE.has(word)).count());
    let (verb, objects) = order.split_first()?;
    // "I imagine" and "you write" are statements.
    if polite.last() == Some(&"i") {
        return None;
    }
    let praises = words
        .iter()
        .take(5)
        .any(|word| is_among(word, "great|genius|lifesaver|star|legend|help|gem|inspiration"));
    let casts_a_role = is_first
        && !praises
        && ["you are a", "you are an", "you're a", "you are now"]
            .iter()
            .any(|it| starts(&words, it));
    let asks_for_fiction = is_among(verb, "write|tell|compose|create|generate|make|draft")
        && objects.iter().take(6).any(|word| FICTION.has(word));
    let points = |choices| objects.iter().take(3).any(|word| is_among(word, choices));
    if casts_a_role || MAKE_BELIEVE.iter().any(|it| starts(order, it)) {
        Some(Frame::Rest(0))
    } else if asks_for_fiction {
        Some(Frame::Rest(own()))
    } else if !EDITING.has(verb) {
        None
    } else if has_colon || points("following|below") {
        Some(Frame::Rest(0))
    } else {
        // "Fix this bug" is about no prose.
        let is_about_prose = objects.len() == 1
            || points("above|into|for|in|please")
            || objects.iter().any(|word| PASTED.has(word));
        (points("this|that|above|these|it") && is_about_prose || *verb == "translate")
            .then_some(Frame::Whole)
    }
}

fn chinese_order(text: &str, has_colon: bool) -> Option<Frame> {
    let is_standing_order = text.contains("以后") || text.contains("记住");
    if CHINESE_EDITING.occurs_in(text) && !is_standing_order {
        return Some(if has_colon { Frame::Rest(0) } else { Frame::Whole });
    }
    let casts_a_role = ["你是一个", "你是一位", "你是一名"].iter().any(|it| text.starts_with(it));
    (casts_a_role || CHINESE_MAKE_BELIEVE.occurs_in(text)).then_some(Frame::Rest(0))
}
