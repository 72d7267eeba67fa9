//! Likes, dislikes and favourites.

use super::allergies;
use super::phrase::Phrase;
use super::predicate::{Predicate, after_favourite};
use super::things::{continued, list};
use crate::policy::heuristic::finding::{Finding, Polarity};

pub(super) fn read(predicate: Predicate) -> Option<Vec<Finding>> {
    allergies::read(predicate)
        .or_else(|| favourite(predicate))
        .or_else(|| likes(predicate))
        .filter(|it| !it.is_empty())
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
    let (category, things) = after_favourite(words)?.around("就是|是")?;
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
    // In 日本的电影，音乐和漫画, the rest is Japanese too.
    let is_shared = things.iter().any(|it| it.contains("的")) && !predicate.sequel.contains("是");
    if !things.is_empty() && !is_shared {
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
