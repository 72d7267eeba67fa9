//! Allergies, intolerances, and what somebody doesn't eat.

use super::phrase::Phrase;
use super::predicate::Predicate;
use super::things;
use crate::policy::heuristic::finding::{Finding, Polarity};
use crate::policy::heuristic::word_set::WordSet;

/// Without 对 or 吃, the word before 过敏 may say where it shows (皮肤), so it takes a known cause.
static CAUSES: WordSet = WordSet::new(
    "花粉 花生 海鲜 酒精 尘螨 灰尘 粉尘 坚果 青霉素 盘尼西林 头孢 阿司匹林 阿斯匹灵 抗生素 芒果 牛奶 乳糖 乳制品 奶制品 麸质 \
     小麦 鸡蛋 蛋 蛋白 大豆 黄豆 芝麻 虾 虾子 蟹 螃蟹 虾蟹 鱼 贝类 甲壳类 奇异果 猕猴桃 桃子 草莓 猫毛 狗毛 猫 狗 霉菌 乳胶 \
     金属 紫外线 果糖 咖啡因 组胺 荞麦 核桃 腰果 杏仁 柳絮",
);

/// After 吃 or 喝, these are meals, amounts and figures of speech.
static NOT_FOODS: WordSet = WordSet::new(
    "饭 早餐 早饭 午餐 午饭 晚餐 晚饭 宵夜 夜宵 东西 药 亏 醋 苦 硬 软 软饭 水 素 回头草 眼前亏",
);

pub(super) fn read(predicate: Predicate) -> Option<Vec<Finding>> {
    allergies(predicate).or_else(|| avoided(predicate))
}

fn allergies(predicate: Predicate) -> Option<Vec<Finding>> {
    let whole = predicate.rest.bare();
    let (mut words, tail) = whole.around("过敏|不耐")?;
    let condition = whole.skip(words.text().len()).trimmed();
    let is_intolerance = condition.starts("不耐");
    let tail = tail.after("受症|受|症").unwrap_or(tail);
    ["", "的", "体质", "的体质", "患者", "的人", "很严重", "的问题", "反应"]
        .contains(&tail.text())
        .then_some(())?;
    let mut polarity = predicate.polarity;
    loop {
        if let Some(rest) = words.without_ending("不再|不会|没有|不|没") {
            (words, polarity) = (rest, Polarity::Not);
        } else if let Some(rest) = words
            .without_ending("严重的|严重|有点|有些|非常|轻微|已经|容易|特别|都|会|也|很|有|并|就")
        {
            words = rest;
        } else {
            break;
        }
    }
    words.eat("是|患有|有");
    words.eat("很严重的|严重的|严重|轻微的|轻微|点");
    let named = words.after("对于|对|只要吃|一吃|一喝|吃到|吃|喝|碰到");
    if words.contains("可能|好像|应该|上班|工作") {
        return None;
    }
    let causes = things::foods(named.unwrap_or(words));
    let needs_known = named.is_none() || is_intolerance;
    let finding = |cause: &Phrase| {
        let finding = Finding::new("allergic_to", cause.raw()).with(polarity);
        match condition.after("不耐").filter(|_| is_intolerance) {
            Some(rest) => {
                finding.worded(format!("有{}{}", cause.raw(), condition.before(rest).raw()))
            }
            None => finding,
        }
    };
    Some(causes.iter().filter(|it| !needs_known || CAUSES.has(it.text())).map(finding).collect())
}

/// 我不吃牛肉.
fn avoided(predicate: Predicate) -> Option<Vec<Finding>> {
    let negation = predicate.negation.filter(|it| matches!(it.text(), "不" | "不再"))?;
    let rest = predicate.rest.after("吃|喝|能吃|能喝|敢吃")?;
    // 我不吃肉会饿 and 我不喝咖啡，就会头痛 are conditions.
    if rest.contains("会|没|不|太|多|完|下|饱|光|行|能") || predicate.sequel.starts(",就|,会")
    {
        return None;
    }
    let verb = negation.before(rest).raw();
    let finding = |food: Phrase| {
        let finding = Finding::new("dislikes", food.raw()).worded(format!("{verb}{}", food.raw()));
        predicate.state(finding).map(|it| it.with(Polarity::Holds))
    };
    let is_food = |it: &Phrase| it.characters() <= 6 && !NOT_FOODS.has(it.text());
    Some(things::foods(rest).into_iter().filter(is_food).filter_map(finding).collect())
}
