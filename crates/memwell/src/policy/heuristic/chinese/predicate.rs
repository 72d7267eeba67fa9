//! What a clause says of its subject, with its adverbs, negation and time taken out.

use super::phrase::Phrase;
use crate::policy::heuristic::finding::{Finding, Polarity};
use crate::policy::heuristic::word_set::WordSet;

/// They may stand before a subject or a verb without changing what is claimed.
static ADVERBS: WordSet = WordSet::new(
    "其实 实际上 事实上 而且 并且 但是 但 可是 不过 因为 由于 既然 从来 天生 所以 另外 还有 然后 对了 虽然 毕竟 嗯 哦 你好 您好 大家好 嗨 哈哈 \
     现在 目前 如今 一直 一直都 一向 向来 从小 从小就 平时 平常 已经 已 也 还 还是 都 就 又 真的 真 很 非常 特别 超 超级 好 挺 蛮 满 \
     比较 相当 十分 尤其 主要 个人 本身 确实 实在 刚 刚刚 最近 终于 正 正式 仍然 依然 更 最 太 完全 根本 并 有点 一个人 自己 \
     发现自己 才发现自己 查出 被诊断出 \
     你知道 顺便说一下 说实话 话说 跟你说 我跟你说",
);

static PAST: WordSet = WordSet::new("以前 之前 曾经 曾 从前 过去 原本 原来 本来 小时候");

/// The characters of times such as 上个月, 三年前 and 从2019年起.
const TIME_CHARACTERS: &str = "0123456789〇零一二两三四五六七八九十几半多个上这本去今昨前年月日号天周星期礼拜初底中末春夏秋冬季 ";

#[derive(Clone, Copy)]
pub(super) struct Predicate<'a> {
    /// From the verb on.
    pub(super) rest: Phrase<'a>,
    pub(super) polarity: Polarity,
    /// The 不 or 没 before the verb.
    pub(super) negation: Option<Phrase<'a>>,
    /// The rest of the sentence.
    pub(super) sequel: Phrase<'a>,
    pub(super) is_in_the_past: bool,
    time: Option<Phrase<'a>>,
    /// The time is marked as a beginning: 从去年开始.
    is_since: bool,
}

impl<'a> Predicate<'a> {
    pub(super) fn new(rest: Phrase<'a>, sequel: Phrase<'a>, is_in_the_past: bool) -> Self {
        Self {
            rest,
            polarity: Polarity::Holds,
            negation: None,
            sequel,
            is_in_the_past,
            time: None,
            is_since: false,
        }
    }

    /// Eats adverbs and times, which stand on either side of the subject.
    pub(super) fn eat_adverbs(&mut self) {
        loop {
            self.rest = self.rest.trimmed();
            if after_favourite(self.rest).is_some() {
                return;
            } else if self.rest.take_word(&PAST).is_some() {
                self.polarity = Polarity::Ended;
            } else if !self.eat_time() && self.rest.take_word(&ADVERBS).is_none() {
                return;
            }
        }
    }

    fn eat_time(&mut self) -> bool {
        let mut rest = self.rest;
        let is_since = rest.eat("自从|从|自");
        rest.eat("是在|是|在|于");
        let mut time = rest.take_while(|it| TIME_CHARACTERS.contains(it)).trimmed();
        // 去年一个人 and 上周去 run on into the next word.
        while let Some(shorter) = time
            .without_ending("一个|去|上|本|多")
            .or_else(|| time.without_ending("一").filter(|_| rest.starts("直")))
        {
            (time, rest) = (shorter, shorter.through(rest).skip(shorter.text().len()));
        }
        if time.characters() < 2 || !time.contains("年|月|天|周|星期|礼拜") || time.contains("天天")
        {
            return false;
        }
        self.is_since = rest.eat("开始|以来|起") || is_since || rest.starts("就");
        (self.rest, self.time) = (rest, Some(time));
        true
    }

    pub(super) fn eat_negation(&mut self) {
        let is_ended = self.rest.starts("不再|没再") || self.rest.ends("了|啦");
        let start = self.rest;
        if self.polarity == Polarity::Holds
            && self.rest.eat("不再|没再|不是很|不太|不大|不怎么|没有|没|不")
        {
            self.negation = Some(start.before(self.rest).trimmed());
            self.polarity = if is_ended { Polarity::Ended } else { Polarity::Not };
        }
    }

    pub(super) fn holds(self) -> bool {
        self.polarity == Polarity::Holds
    }

    /// A state, unless it is only for a day or two: 我今天住台中.
    pub(super) fn state(self, finding: Finding) -> Option<Finding> {
        let time = self.time.filter(|_| self.is_since && self.holds());
        let is_passing = !self.is_since && self.time.is_some_and(|time| time.text() != "今年");
        (!is_passing).then(|| finding.with(self.polarity).dated(time.map(|it| it.raw().into())))
    }

    /// A change such as a move, unless it belongs to a story that has gone on since.
    pub(super) fn event(self, finding: Finding) -> Option<Finding> {
        let is_recent = self.time.is_some_and(|time| time.starts("上|昨|这|今|去年"));
        let is_over = self.is_in_the_past && !is_recent || self.sequel.contains("后来|又搬|再搬");
        (self.holds() && !is_over).then(|| finding.dated(self.time.map(|it| it.raw().into())))
    }

    /// Whether the words say that a change has happened, and isn't only planned.
    pub(super) fn is_accomplished(self, clause: Phrase) -> bool {
        let is_past =
            self.time.is_some_and(|time| time.starts("上|昨|去|前") || time.ends("前|年"));
        is_past || clause.contains("了|刚|已|啦") || clause.ends("的")
    }
}

/// What follows 最喜欢的, or the same with a verb: 最喜欢听的.
pub(super) fn after_favourite(words: Phrase) -> Option<Phrase> {
    let rest = words.after("最喜欢|最喜爱|最爱")?;
    rest.after("吃|喝|看|听|读|玩|做|唱|去|逛").unwrap_or(rest).after("的")
}

/// Whether the words are only a length of time, such as 已经三年.
pub(super) fn is_duration(words: Phrase) -> bool {
    let mut rest = words.bare();
    while rest.eat("了|已经|有|快|将近|差不多|好|很") {}
    let length = rest.take_while(|it| TIME_CHARACTERS.contains(it) || it == '久');
    rest.is_empty() && length.contains("年|月|久") && words.ends("了")
}
