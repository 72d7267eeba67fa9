//! The words that people mark a decision, a task or a name with, in folded form.

use std::sync::OnceLock;

use regex_automata::meta::Regex;
use regex_automata::{Anchored, Input};

pub(super) struct Cue {
    /// Matches whole words.
    english: &'static str,
    chinese: &'static str,
    regex: OnceLock<Regex>,
}

impl Cue {
    const fn new(english: &'static str, chinese: &'static str) -> Self {
        Self { english, chinese, regex: OnceLock::new() }
    }

    pub(super) fn is_in(&self, folded: &str) -> bool {
        self.regex().is_match(folded)
    }

    pub(super) fn opens(&self, folded: &str) -> bool {
        self.regex().is_match(Input::new(folded).anchored(Anchored::Yes))
    }

    pub(super) fn matches<'a>(&'a self, folded: &'a str) -> impl Iterator<Item = &'a str> {
        self.regex().find_iter(folded).map(|found| &folded[found.range()])
    }

    fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            let pattern = format!(r"(?-u:\b)(?:{})(?-u:\b)|{}", self.english, self.chinese);
            Regex::new(&pattern.replace('\'', "['’]")).expect("the cues are constants")
        })
    }
}

pub(super) static DECIDED: Cue = Cue::new(
    "decid(e|ed|ing)|decision|agreed|settled?|chose|chosen|picked|opt(ed|ing)|approved|confirmed|\
     signed off|ruled out|final(ised|ized)?|locked in|it is(, then|[.!]|$)|that settles|\
     (go|going|went|stick|sticking) with|let's (go|use|do|keep|drop|skip|make|stick|call|move|take)|\
     from now on|going forward|the plan is|the rule is|(made|making|make) (the|a|that) call|\
     (landed|settled) on|carries the day|wins|my call|off the table|no point|instead of|rather than|we('re| are) not",
    "决定|确定|定案|定了|定下|就定|拍板|敲定|说好|说定|说死|商量好|定稿|讲好|谈好|同意|选定|就选|就用|就照|就按|就这么|就这样|\
     采用|改用|改成|改为|一律|统一|从今|以后都|不[做要用办买搞请去上]了|取消|砍掉|放弃|结论",
);

/// Weaker: it says how things will be.
pub(super) static INTENDED: Cue = Cue::new(
    "(we|i)('ll|'re going to|'m going to| will| are going to| won't| shall)|\
     (we're|we are|i'm|i am) (not )?[a-z]+ing|(so|then) we [a-z]+|we (keep|use|go|stay|drop|skip|ship|do|don't)|\
     let's|instead|only|stays?|goes|go through|gets? the|moves?|done|no [a-z]+ing|keep|drop|skip",
    "就(交给|由|让|放|走|买|订|做|先|不|.{1,6}[的了吧好][，。])|交给|全部|全都|通通|统统|都(用|换|改|走)|\
     只(用|做|留|保留|卖|送|打|收|接)|直接|保留|维持|换成|不再|先不|先做|拿来|用来|打算|准备|安排",
);

pub(super) static TASK: Cue = Cue::new(
    "to-?dos?|action items?|follow(ing)?[- ]up|(i|we|you|someone|somebody)('ll| still| also)? (need|must)|\
     needs (to|an?|[a-z]+ing)|(i|we|you)('ll| still| also|'ve)? (have|got) to|has to|have to be|\
     must be|(someone|somebody|you|we|i) should|be wise to|is (wanted|needed|required)|yet to|gotta|still (have|has|need|needs|to|owe|open|waiting|missing|not|isn't|hasn't|haven't)|\
     outstanding|pending|overdue|owes?|remind(er)?|remember to|(don't|not|mustn't) forget|deadline|due|\
     (haven't|hasn't|not) .{0,40}yet|(nobody|no one) has [a-z]+ed|never got (a)?round|next step|\
     (first|next|last) ([a-z]+ )?(job|task)|make sure|on (my|your|the|our) (list|plate)|\
     promised|waiting (on|for)|left to do|blocked",
    "待办|待确认|记得|别忘|不要忘|提醒|必须|务必|还(得|要|需|欠|差|缺)|还没|尚未|没来得及|没有?人去|\
     (我|们|前|后|也|总|先|天|周|头|再)得|得(去|先|把|找|跟|再|给|请|赶)|要(去|先|把|找|跟|补|记|再|给|请|交|赶)|\
     下一步|回头|抽空|截止|跟进|欠",
);

/// Weaker: something ought to be done.
pub(super) static WANTED: Cue = Cue::new(
    "needs?|needed|must|should|ought to|have to|supposed to|ha(ve|s)n't|before",
    "需要|应该|之前|负责",
);

/// It brings in a name, or is a part of one.
pub(super) static NAMING: Cue = Cue::new(
    "called|named|name|known as|contact",
    "叫做?|名字|名叫|姓|联系人|联络人|的是|窗口|对接人?|介绍的|推荐|指名|先生|小姐|女士|老师|教授|医师|医生|律师|会计师|\
     经理|主任|总监|师傅|设计师|公司|集团|科技|银行|医院|诊所|大学|学院|工作室|事务所|工程行|商行|饭店|酒店|餐厅|\
     中心|大厦|工厂|《",
);

/// A number in words. "One" and 一 mostly stand for "a", so they count only in a longer number.
pub(super) static NUMBER_WORD: Cue = Cue::new(
    "(two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|forty|fifty|\
     sixty|seventy|eighty|ninety|hundred|thousand|million|dozen)([- ][a-z]+)?",
    "[二两三四五六七八九十][个位人次天周月年号日期点元块万台间份张成折]",
);

pub(super) static LONG_NUMBER_WORD: Cue = Cue::new(
    "[a-z]+(ty-[a-z]+| hundred| thousand| million)",
    "[零一二两三四五六七八九十百千万亿][零一二两三四五六七八九十百千万亿点月]+[^，。、]?|百分之.",
);

/// Something that may be, or that is so in general.
pub(super) static LOOSE: Cue = Cue::new(
    "maybe|perhaps|might|could|would|'d|probably|usually|typically|often|generally|tends?|\
     sometimes|occasionally|roughly|for (example|instance)|such as|say|options?|alternatively|\
     some (people|teams)|most|many|common(ly)?|anywhere from|depends|either|wonder(ing)?|part of me",
    "也许|或许|可能|大概|大约|通常|一般|多半|往往|常常|有时|有些|有人|很多|比如|例如|譬如|像是|或者|或是|\
     要看|左右|好像|不知道|动辄|顶多",
);

/// A story of another time.
pub(super) static ANECDOTE: Cue = Cue::new(
    "once|used to|years? ago|last (year|time|place|job)|back (in|when|then)|when (i|we) w(as|ere)|\
     was|were|had|did|told|asked|said|came|went|looked|tried|i remember|ha+|haha|lol",
    "以前|从前|当年|那时|上次|上回|去年|前年|小时候|曾经|记得有|有一次|哈哈|结果|当场|当天|一度|以为|同事|新闻",
);

/// After a comma, it starts a clause of its own.
pub(super) static JOINS: Cue = Cue::new(
    "and|but|so|because|since|which|who|whose|though|although|where|then|with|i|we|it|they|she|he|that",
    "$^",
);

pub(super) static CONDITION: Cue =
    Cue::new("if|unless|until|provided|in case", "如果|要是|假如|除非|只要|万一|若|的话");

/// It narrows what came before.
pub(super) static EXCEPTION: Cue = Cue::new("but (only|not|never)", "除非|除了|但只|前提");
