//! Likes, dislikes, favourites and allergies.

use super::phrase::Phrase;
use super::predicate::Predicate;
use crate::policy::heuristic::finding::{Finding, Polarity};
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

pub(super) fn read(predicate: Predicate) -> Option<Vec<Finding>> {
    allergies(predicate)
        .or_else(|| favourite(predicate))
        .or_else(|| likes(predicate))
        .filter(|it| !it.is_empty())
}

fn allergies(predicate: Predicate) -> Option<Vec<Finding>> {
    let mut words = predicate.rest.bare().without_ending("过敏")?;
    let mut polarity = predicate.polarity;
    loop {
        if let Some(rest) = words.without_ending("不再|不会|没有|不|没") {
            (words, polarity) = (rest, Polarity::Not);
        } else if let Some(rest) =
            words.without_ending("严重|有点|有些|非常|轻微|已经|都|会|也|很|有|并")
        {
            words = rest;
        } else {
            break;
        }
    }
    let allergens = match words.after("对|吃|喝") {
        Some(allergens) => allergens,
        // 我皮肤过敏 says where it shows, and 我花粉过敏 what causes it.
        None => Some(words.after("有").unwrap_or(words)).filter(|it| {
            ["花粉", "花生", "海鲜", "酒精", "尘螨", "坚果", "青霉素", "芒果", "牛奶"]
                .contains(&it.text())
        })?,
    };
    if allergens.contains("可能|好像|应该|上班|工作") {
        return None;
    }
    Some(
        list(allergens)
            .iter()
            .map(|it| Finding::new("allergic_to", it.raw()).with(polarity))
            .collect(),
    )
}

fn favourite(predicate: Predicate) -> Option<Vec<Finding>> {
    let words = predicate.rest.after("的").unwrap_or(predicate.rest);
    if let Some(hobbies) = words.after("兴趣爱好是|爱好是|兴趣是|嗜好是|爱好有") {
        return Some(
            list(hobbies)
                .iter()
                .map(|it| Finding::new("likes", it.raw()).with(predicate.polarity))
                .collect(),
        );
    }
    let (category, things) = words
        .after("最喜欢吃的|最喜欢看的|最喜欢的|最喜爱的|最爱吃的|最爱的")?
        .around("就是|是")?;
    let things = list(things);
    let relation = match if things.len() == 1 { category.text() } else { "" } {
        "颜色" => "favorite_color",
        "食物" => "favorite_food",
        "饮料" => "favorite_drink",
        "书" => "favorite_book",
        "电影" => "favorite_movie",
        "歌" | "歌曲" => "favorite_song",
        "运动" => "favorite_sport",
        "动物" => "favorite_animal",
        "季节" => "favorite_season",
        _ => "likes",
    };
    let opening = words.through(category).raw();
    let finding = |thing: &Phrase| {
        Finding::new(relation, thing.raw())
            .worded(format!("{opening}是{}", thing.raw()))
            .with(predicate.polarity)
    };
    (category.characters() <= 6 && !category.contains("不|部分|地方"))
        .then(|| things.iter().map(finding).collect())
}

fn likes(predicate: Predicate) -> Option<Vec<Finding>> {
    let words = predicate.rest;
    let liked = words
        .after("喜欢上了|喜欢|喜爱|热爱|爱上了|爱好|偏好|偏爱")
        .or_else(|| words.after("爱").filter(|it| !it.starts("人|情|心|上|死|过")));
    let liked = liked.or_else(|| interest(words));
    let disliked = words.after("讨厌|痛恨|厌恶");
    let (relation, polarity) = match (disliked.is_some(), predicate.polarity) {
        (false, Polarity::Not) => ("dislikes", Polarity::Holds),
        (false, polarity) => ("likes", polarity),
        (true, polarity) => ("dislikes", polarity),
    };
    let mut things = list(liked.or(disliked)?);
    if !things.is_empty() && !predicate.sequel.contains("?") {
        things.extend(continued(predicate.sequel));
    }
    let finding = |thing: Phrase| {
        // 喜欢喝咖啡 and 不喜欢咖啡 are about one thing.
        let object = thing
            .after("吃|喝")
            .filter(|it| it.characters() > 1 && !it.starts("东西|的"))
            .unwrap_or(thing);
        let finding = Finding::new(relation, object.raw()).with(polarity);
        let verb = liked
            .filter(|_| relation == "likes" && words.starts("喜欢"))
            .map(|it| words.before(it).raw());
        match verb {
            Some(verb) if !verb.contains('上') => finding.worded(format!("{verb}{}", thing.raw())),
            _ => finding,
        }
    };
    Some(things.into_iter().map(finding).collect())
}

/// The 历史 of 对历史很感兴趣.
fn interest(words: Phrase) -> Option<Phrase> {
    let mut thing = words.after("对")?.bare().without_ending("感兴趣|有兴趣|着迷")?;
    while let Some(rest) = thing.without_ending("很|非常|特别|比较|十分|也|都|一直|挺|蛮")
    {
        thing = rest;
    }
    (!thing.contains("不|没")).then_some(thing)
}

/// What follows 尤其是, or the rest of a list that is written with commas, if it ends the sentence.
fn continued(sequel: Phrase) -> Vec<Phrase> {
    let mut rest = sequel.without_ending("。|.|!").unwrap_or(sequel);
    if let Some(favourites) = rest.after(",").and_then(|it| it.after("尤其是|特别是")) {
        return if favourites.contains(",") { Vec::new() } else { list(favourites) };
    }
    let mut things = Vec::new();
    while rest.eat(",") {
        things.push(rest.take_while(|it| it != ','));
    }
    let is_word = |it: &Phrase| {
        it.characters() == 2 && stands_alone(*it) && !it.contains("谢|哈|真|好|对|不")
    };
    if things.len() > 1 && rest.is_empty() && things.iter().all(is_word) {
        things
    } else {
        Vec::new()
    }
}

/// The things of 茶、爵士乐和散步.
fn list(words: Phrase) -> Vec<Phrase> {
    let words = words.bare();
    let mut rest = words.without_ending("等等|之类的|等").unwrap_or(words);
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
    let is_one = is_one || shares_noun;
    let joiners = if rest.contains(NOT_AND) {
        "、|以及|还有"
    } else {
        "、|以及|还有|和|跟|与|或"
    };
    let mut things = Vec::new();
    while !is_one && let Some((thing, next)) = rest.around(joiners) {
        things.push(thing);
        rest = next;
    }
    things.push(rest);
    if things.iter().all(|it| stands_alone(*it)) { things } else { Vec::new() }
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
