//! The names of people and pets, and what else speakers say that they are.

use super::phrase::Phrase;
use super::predicate::Predicate;
use crate::policy::heuristic::finding::Finding;
use crate::policy::heuristic::word_set::WordSet;
use crate::types::built_in::is_han;

/// Surnames that start few other words.
const PLAIN_SURNAMES: &str =
    "王李张刘陈杨赵吴郑孙徐朱郭何罗梁宋谢韩唐冯邓曹彭曾萧蔡潘董袁蒋魏吕苏卢姚沈廖邱赖许林黄周叶洪";

const OTHER_SURNAMES: &str = "高马胡田于余杜程丁任姜崔钟谭陆汪范金石贾夏韦傅方白邹孟熊秦江尹薛段雷侯龙史陶黎贺顾毛郝龚邵万钱严武戴莫孔向汤庄游简施柯翁欧司肖";

/// Characters that end given names, and few other words.
const GIVEN: &str = "娜莉婷芳玲娟雯慧怡萱妮琳珊伟杰豪翰轩涵蓉芬姆婕颖瑜宏";

/// Characters of grammar, which no name has.
const GRAMMAR: &str =
    "了的你妳他她它我们不过来去是在很也都就要会吗呢个这那把被给和跟与醒起着得到没有说最还又再叫";

/// What people call for, or call themselves, that is no name.
static NOT_NAMES: WordSet = WordSet::new(
    "外卖 外送 车 救护 警察 快递 服务 医生 老师 老板 妈 爸 同事 朋友 孩 学生 小偷 小丑 小三 小组 小狗 小猫 小时 小声 \
     阿姨 阿宅 大声 一声 周末 周一 苏州 郑州 黄牛 王八 披萨 咖啡 便当 经常 总 今天 昨天 明天 喜欢 生病 怀孕 滴滴 王者 uber taxi ok",
);

/// Whether the words can be a name, where the words before them say that one follows.
pub(super) fn can_be_name(words: Phrase) -> bool {
    let is_short = match words.is_latin() {
        true => words.text().split(' ').count() <= 3,
        false => (1..=4).contains(&words.characters()) && words.text().chars().all(is_han),
    };
    let is_common = if words.is_latin() {
        NOT_NAMES.has(words.text())
    } else {
        NOT_NAMES.occurs_in(words.text())
    };
    is_short && !is_common && !words.text().contains(|it| GRAMMAR.contains(it))
}

/// Whether the words have the shape of a name: 王小明, 小美, 婷婷, Anna.
pub(super) fn looks_like_name(words: Phrase) -> bool {
    let has_shape = match words.text().chars().collect::<Vec<_>>()[..] {
        _ if words.is_latin() => {
            words.raw().starts_with(char::is_uppercase) && words.raw().contains(char::is_lowercase)
        }
        [first, second] => {
            "小阿".contains(first)
                || GIVEN.contains(second)
                || first == second && !"天常偷刚渐慢每".contains(first)
                || PLAIN_SURNAMES.contains(first)
        }
        [first, _, last] => PLAIN_SURNAMES.contains(first) && !"人生师员家者".contains(last),
        _ => false,
    };
    has_shape && can_be_name(words)
}

/// Without quotation marks and particles.
pub(super) fn unquoted(words: Phrase) -> Phrase {
    let words = words.bare();
    words.after("「|“|\"|『").and_then(|it| it.without_ending("」|”|\"|』")).unwrap_or(words)
}

pub(super) fn of_speaker(predicate: Predicate, is_borrowed: bool) -> Option<Vec<Finding>> {
    let rest = predicate.rest.bare();
    let finding = if let Some(diet) = rest
        .after("是个|是|吃")
        .filter(|it| ["素", "素食", "全素", "素食者", "素食主义者"].contains(&it.text()))
    {
        predicate.state(Finding::new("diet", diet.raw()).worded(rest.raw().into()))?
    } else if ["结婚", "单身", "离婚", "未婚", "订婚", "婚"].contains(&rest.text())
        && predicate.holds()
    {
        let is_change = rest.starts("结|离|订");
        let finding = match rest.text() {
            "婚" | "结婚" => Finding::new("marital_status", "已婚"),
            _ => Finding::new("marital_status", rest.raw()),
        };
        if is_change {
            predicate.event(finding).filter(|_| predicate.rest.ends("了"))?
        } else {
            finding
        }
    } else {
        Finding::new("name", own_name(rest, is_borrowed).filter(|_| predicate.holds())?.raw())
    };
    Some(vec![finding])
}

/// 叫我小美就好, 你可以叫我阿明.
pub(super) fn call_me(words: Phrase) -> Option<Finding> {
    let (opening, name) = words.bare().around("叫我|称呼我")?;
    let mut rest = opening;
    while rest.eat("那么|那|你们|你|您|大家|朋友们|朋友|也|就|都|直接|可以|请")
    {
    }
    let softened = name.without_ending("就好|就行|就可以|即可|好|吧");
    // 你叫我小美 alone may be a complaint.
    let invites = opening.contains("可以|请|都") || softened.is_some();
    let name = unquoted(softened.unwrap_or(name));
    let is_errand = name
        .contains("起床|一下|帮|做|吃|喝|走|睡|买|看|停|等|滚|加班|休息|减肥|努力|放弃|小心|回家");
    (rest.is_empty() && invites && name.characters() > 1 && can_be_name(name) && !is_errand)
        .then(|| Finding::new("name", name.raw()))
}

fn own_name(rest: Phrase, is_borrowed: bool) -> Option<Phrase> {
    if let Some(name) = rest.after("的名字叫做|的名字叫|的名字是|名字叫|名字是|名叫|叫做")
    {
        return Some(unquoted(name)).filter(|name| can_be_name(*name));
    }
    if let Some(name) = rest.after("叫").map(unquoted) {
        // 叫 also means "to order" and "to call for".
        let has_surname = name
            .text()
            .starts_with(|it| PLAIN_SURNAMES.contains(it) || OTHER_SURNAMES.contains(it));
        let fits = name.is_latin()
            || (2..=3).contains(&name.characters())
            || has_surname && name.characters() == 4;
        return (fits && can_be_name(name)).then_some(name);
    }
    rest.after("是").filter(|name| !is_borrowed && looks_like_name(*name) && name.text() != "小白")
}
