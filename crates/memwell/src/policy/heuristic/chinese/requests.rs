//! 记住…, and standing instructions.

use super::phrase::Phrase;
use crate::policy::heuristic::finding::Finding;

/// What an assistant can be told to do every time.
const SERVICES: &str =
    "回答|回复|回覆|称呼|叫我|解释|翻译|附上|提醒我|推荐|跟我说|跟我讲|和我说|对话|输出|注明|列出";

pub(super) struct Request<'a> {
    pub(super) content: Phrase<'a>,
    is_instruction: bool,
}

pub(super) fn request_in(sentence: Phrase) -> Option<Request> {
    let mut rest = sentence;
    while let Some(shorter) = rest.without_ending("。|.|!|,|谢谢") {
        rest = shorter;
    }
    if rest.ends("?|吗|没|呢") {
        return None;
    }
    while rest.eat("对了|还有|另外|好的|,|请你|请|麻烦你|麻烦|帮我|你要|一定要|务必")
    {
    }
    let is_remembering = rest.eat("记住|记一下|记下来|记下|别忘了|不要忘记|不要忘了|别忘记");
    let is_reminding = !is_remembering && rest.eat("记得");
    if is_remembering && rest.starts("了|的|这|那|它|你") && !rest.contains(":") {
        return None;
    }
    if is_remembering || is_reminding {
        rest.eat("这件事|这个|这点|一件事|喔|哦");
        rest.eat(",|:");
    }
    let content = rest.bare();
    let is_standing =
        content.starts("从现在开始|从现在起|从今以后|从今天起|以后|今后|往后|每次|永远|一律|总是");
    let is_own_plan = content.contains("我会|我要|我想|我就|我再|我也|我不");
    let is_instruction = content.contains(SERVICES)
        && !is_own_plan
        && (is_standing
            || is_remembering && !content.starts("我")
            || is_reminding && content.starts("用|要"));
    // 别忘了带伞 is a reminder, and no fact.
    let is_fact = is_remembering
        && (!sentence.contains("忘") || content.starts("我"))
        && !content.starts("要|不要|别");
    ((is_instruction || is_fact) && content.characters() >= 4)
        .then_some(Request { content, is_instruction })
}

impl Request<'_> {
    /// The request as a sentence, for when it states nothing that has a relation.
    pub(super) fn finding(&self) -> Finding {
        let content = self.content;
        if self.is_instruction {
            return Finding::instruction(content.raw().into());
        }
        let finding = match content.after("我").filter(|rest| !rest.starts("们")) {
            Some(rest) => Finding::about_speaker(format!("{{}}{}", rest.raw())),
            None => Finding::verbatim(content.raw().into()),
        };
        let recurs = content.contains("每|生日|纪念日");
        let has_happened =
            content.contains("昨天|前天|上周|上星期|上礼拜|上个|去年|天前|周前|月前|年前");
        let is_to_come = content.contains("明天|后天|下周|下星期|下礼拜|下个|明年");
        // A date that is to come mustn't be taken for the day from which the fact holds.
        let words = if has_happened { content.raw() } else { "" };
        finding.dated((!recurs && (has_happened || is_to_come)).then(|| words.into()))
    }
}
