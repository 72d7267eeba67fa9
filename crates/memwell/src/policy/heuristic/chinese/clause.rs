//! The clauses of a Chinese sentence, as far as the writer asserts them.

use super::phrase::Phrase;
use crate::policy::heuristic::prose::Quotation;
use crate::policy::heuristic::word_set::WordSet;
use crate::types::built_in::is_han;

/// What follows one of these is supposed, wished or somebody else's word.
static UNASSERTING: WordSet = WordSet::new(
    "如果 假如 假设 假使 要是 万一 倘若 就算 即使 除非 希望 但愿 以为 梦到 梦见 梦里 梦中 也许 或许 比如 例如 告诉我 \
     写道 声称 问我 游戏里 游戏中 故事里 故事中 小说里 剧里 下辈子 理想中",
);

/// Words with 说 that report nobody's speech.
const NOT_REPORTING: [&str; 13] = [
    "小说",
    "说实话",
    "说真的",
    "老实说",
    "来说",
    "话说",
    "跟你说",
    "和你说",
    "说到",
    "说起",
    "再说",
    "说一下",
    "你说得",
];

static QUESTION_WORDS: WordSet =
    WordSet::new("什么 哪 谁 啥 是不是 有没有 喜不喜欢 是否 怎么 怎样 多少 难道");

static LONG_AGO: WordSet = WordSet::new(
    "小时候 岁时 岁的时候 岁那年 那时 当时 那年 当年 年轻时 很久以前 多年前 毕业后 童年 小学时 大学时",
);

#[derive(Clone, Copy)]
pub(super) struct Clause<'a> {
    pub(super) words: Phrase<'a>,
    /// The rest of the sentence, from the mark that ends the clause.
    pub(super) sequel: Phrase<'a>,
}

pub(super) fn tells_of_long_ago(sentence: Phrase) -> bool {
    LONG_AGO.occurs_in(sentence.text())
}

pub(super) fn clauses(sentence: Phrase) -> Vec<Clause> {
    let mut clauses = Vec::new();
    if sentence.contains("开玩笑|才怪|骗你的") {
        return clauses;
    }
    let mut rest = sentence;
    while !rest.is_empty() {
        let words = rest.take(clause_length(rest.text())).trimmed();
        let is_courtesy = words.contains("不介意|愿意|方便|喜欢的话") && rest.contains("叫我");
        let is_supposed = unasserts(words);
        if is_supposed && !is_courtesy {
            break;
        }
        if !words.is_empty() && !is_supposed {
            clauses.push(Clause { words: without_discovery(words), sequel: rest });
        }
        let mark = rest.text().chars().next().filter(|it| !it.is_alphanumeric());
        rest.take(mark.map_or(0, char::len_utf8));
    }
    clauses
}

/// The allergy of 我最近才发现我对虾过敏. Before one, 原来 means "it turns out" and not "formerly".
fn without_discovery(words: Phrase) -> Phrase {
    if !words.contains("过敏|不耐") {
        return words;
    }
    let is_own = |(before, _): &(Phrase, Phrase)| {
        let mut rest = *before;
        while rest.eat("我|最近|后来|今天|昨天|上周|上个月|去年|前几天|结果|检查|刚|才")
        {
        }
        rest.is_empty()
    };
    let Some((_, found)) = words.around("发现|得知|查出|原来").filter(is_own) else {
        return words;
    };
    Some(found.after("原来").unwrap_or(found)).filter(|it| it.starts("我")).unwrap_or(words)
}

/// A clause ends at a mark or an emoji, or at a space between two characters.
fn clause_length(text: &str) -> usize {
    let mut quotation = Quotation::default();
    let mut previous = ' ';
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let next = characters.peek().map(|&(_, next)| next);
        let ends = match character {
            _ if quotation.covers(character, next) => false,
            '但' | '也' | '而' if at > 0 && joins_clauses(&text[..at], &text[at..]) => true,
            ' ' => is_han(previous) && next.is_some_and(is_han) || next == Some('我'),
            '.' | '-' | '\'' => !next.is_some_and(|it| it.is_ascii_alphanumeric()),
            _ => !character.is_alphanumeric() && !"、&+#/·".contains(character),
        };
        if ends {
            return at;
        }
        previous = character;
    }
    text.len()
}

/// People also join two clauses without a comma: 我喜欢猫但不喜欢狗.
fn joins_clauses(before: &str, after: &str) -> bool {
    let conjunctions = ["但", "而且", "也喜欢", "也很喜欢", "也不喜欢"];
    (before.contains("喜欢") || before.contains('住'))
        && !before.ends_with(['我', '不'])
        && conjunctions.iter().any(|it| after.starts_with(it))
}

fn unasserts(words: Phrase) -> bool {
    let text = words.text();
    let reports = text.contains('说')
        && NOT_REPORTING
            .iter()
            .fold(text.to_string(), |text, it| text.replace(it, ""))
            .contains('说');
    // 主要是 holds 要是.
    reports || words.ends("的话") || UNASSERTING.occurs_in(&text.replace("主要是", ""))
}

impl Clause<'_> {
    pub(super) fn is_asked(self) -> bool {
        let is_tagged = self
            .sequel
            .after(",")
            .is_some_and(|it| it.starts("对吗|对吧|是吗|是吧|对不对|是不是?|没错吧"));
        let guesses =
            self.words.ends("吧") && !self.words.ends("酒吧|网吧") && !self.words.contains("叫我");
        self.sequel.starts("?|!?")
            || is_tagged
            || guesses
            || self.words.bare().ends("吗|么")
            || QUESTION_WORDS.occurs_in(self.words.text())
    }
}
