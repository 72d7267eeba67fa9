//! Lists of things and activities that make sense outside their conversation.

use super::phrase::Phrase;
use crate::policy::heuristic::word_set::WordSet;

/// They point outside the sentence, or show that it goes on to say something else.
static NOT_IN_A_THING: WordSet = WordSet::new(
    "这 那 你 您 他们 她 它 我 此 是 了 因为 所以 但 就 却 才 而 一些 一下 的时候 的话 的人 建议 主意 想法 回答 很 都 也 可以 怎",
);

/// Words that only happen to have one of those in them.
const HARMLESS: &str = "成都|京都|都市|首都|那不勒斯|刹那|自我|成就|人才|天才";

/// Words in which 和 means no "and".
const NOT_AND: &str =
    "和平|和牛|和服|和风|和食|和菓子|和果子|温和|暖和|柔和|共和|和谐|和声|高跟|参与";

/// After a comma, they say why something is liked.
static COMMENTS: WordSet = WordSet::new(
    "舒服 舒适 凉快 温暖 安静 热闹 方便 便宜 简单 干净 漂亮 美丽 开心 快乐 自由 轻松 放松 刺激 健康 浪漫 温柔 聪明 提神 \
     解压 减压 疗愈 治愈 实用 耐用 新鲜 自在",
);

/// What follows 尤其是, or the rest of a list that is written with commas.
pub(super) fn continued(sequel: Phrase) -> Vec<Phrase> {
    let mut rest = sequel.without_ending("。|.|!").unwrap_or(sequel);
    if let Some(favourites) = rest.after(",").and_then(|it| it.after("尤其是|特别是")) {
        return if favourites.contains(",|?") { Vec::new() } else { list(favourites) };
    }
    let mut things = Vec::new();
    while rest.eat(",") {
        let mut part = rest.take_while(|it| it != ',');
        let is_last = part.eat("还有|以及") || part.contains("和|等");
        // Longer parts are more often comments: 我喜欢跑步，锻炼身体.
        let is_word = |it: &Phrase| {
            let is_pastime = it.starts("看|听|打|玩|吃|喝|弹|踢|逛|拍");
            (2..=if is_last || is_pastime { 4 } else { 3 }).contains(&it.characters())
                && !it.contains("谢|哈|真|好|对|不|没|太|想|要|会|能|有|吗|呢|?|喜欢|讨厌|觉得|可|特别|非常|每|常|住")
                && !COMMENTS.has(it.text())
        };
        let found = list(part);
        if found.is_empty() || !found.iter().all(is_word) {
            break;
        }
        things.extend(found);
        if is_last {
            return things;
        }
    }
    if things.len() > 1 { things } else { Vec::new() }
}

/// The things of 茶、爵士乐和散步.
pub(super) fn list(words: Phrase) -> Vec<Phrase> {
    parted(without_duration(words), true)
}

/// The same for foods, which have no 与 in their names.
pub(super) fn foods(mut words: Phrase) -> Vec<Phrase> {
    words.eat("大部分的|大部分|大多数|所有的|所有|某些|很多|任何|部分");
    let is_vague = |it: &Phrase| matches!(it.text(), "东西" | "食物" | "药" | "药物");
    parted(words, false).into_iter().filter(|it| !is_vague(it)).collect()
}

fn parted(words: Phrase, may_be_titles: bool) -> Vec<Phrase> {
    let mut rest = without_et_cetera(words.bare());
    if rest.contains("、") {
        rest.eat("比如说|比如|例如|像是|像");
    }
    rest.eat("一些|各种");
    // In 和朋友聊天 and 在海边和山上拍照, the parts are no things of their own.
    let is_one = rest.starts("和|跟|与|在|用|把|给")
        || rest.contains("一起|的") && !rest.contains("、")
        || rest.contains("《") && !rest.contains("》和|》、");
    // In 安静、干净的地方, both words describe the place.
    let shares_noun = rest.around("、").is_some_and(|(first, last)| {
        first.characters() == 2
            && !last.contains("、|和")
            && last.around("的").is_some_and(|(it, _)| it.characters() == 2)
    });
    if is_one || shares_noun {
        return Vec::from_iter(stands_alone(rest).then_some(rest));
    }
    let has_names = may_be_titles && rest.contains("、");
    let mut things = Vec::new();
    loop {
        // Where 、 parts a list, only its last 和 is a joint: 红楼梦、战争与和平、茶和咖啡.
        let joiners = match rest {
            _ if rest.starts("《") => "》",
            _ if rest.contains(NOT_AND) || has_names && rest.contains("、") => "、|以及|还有",
            _ if has_names => "以及|还有|和|跟|或",
            _ => "、|以及|还有|和|跟|与|或",
        };
        let Some((mut thing, mut next)) = rest.around(joiners) else { break };
        if joiners == "》" {
            thing = rest.before(next).trimmed();
            if !next.eat("、|以及|还有|和|跟|与") {
                break;
            }
        }
        things.push(thing);
        rest = next;
    }
    things.push(rest);
    if things.iter().all(|it| stands_alone(*it)) { things } else { Vec::new() }
}

/// The 篮球、足球 of 篮球、足球等运动.
fn without_et_cetera(words: Phrase) -> Phrase {
    let is_marker = |(before, after): &(Phrase, Phrase)| {
        let is_word = before.ends("平|高|初|同") || after.starts("待|级|候");
        !is_word && (before.contains("、|和") || after.is_empty() || after.starts("等"))
    };
    let words = words.without_ending("之类的|之类").unwrap_or(words);
    words.around("等").filter(is_marker).map_or(words, |(before, _)| before)
}

/// The 摄影 of 摄影三年了.
fn without_duration(words: Phrase) -> Phrase {
    const AMOUNT: &str = "一|两|二|三|四|五|六|七|八|九|十|几|半|多|个|好|很|0|1|2|3|4|5|6|7|8|9";
    let unit = words.without_ending("了").and_then(|it| it.without_ending("年多|年|月|星期|周|久"));
    let Some(mut rest) = unit.filter(|it| it.ends(AMOUNT)) else { return words };
    while let Some(shorter) =
        rest.without_ending(AMOUNT).or_else(|| rest.without_ending("已经|有|快"))
    {
        rest = shorter;
    }
    rest
}

fn stands_alone(thing: Phrase) -> bool {
    if thing.starts("《") && thing.ends("》") {
        return true;
    }
    let innocent = HARMLESS.split('|').chain(thing.starts("在").then_some("的时候"));
    let is_adjective = thing.ends("的") && thing.characters() <= 3;
    (1..=48).contains(&thing.text().len())
        && !is_adjective
        && !thing.starts("的|得|过|着|不|他|第|「|“|\"")
        && !NOT_IN_A_THING
            .occurs_in(&innocent.fold(thing.text().into(), |text: String, it| text.replace(it, "")))
        && !["吃", "喝", "看", "听", "玩", "做", "去"].contains(&thing.text())
}
