//! Relatives, friends and pets.

use super::names::{self, can_be_name, looks_like_name};
use super::phrase::Phrase;
use super::predicate::Predicate;
use crate::policy::heuristic::finding::{Context, Finding, Kin};
use crate::policy::heuristic::word_set::WordSet;

static KINDS: [(&str, WordSet); 8] = [
    ("married_to", WordSet::new("老婆 老公 太太 先生 妻子 丈夫 爱人")),
    ("has_partner", WordSet::new("女朋友 男朋友 女友 男友 伴侣 未婚妻 未婚夫 另一半")),
    ("has_child", WordSet::new("儿子 女儿 孩子 小孩 大儿子 小儿子 大女儿 小女儿 宝宝")),
    ("has_sibling", WordSet::new("哥哥 姐姐 姊姊 弟弟 妹妹 哥 姐 姊 弟 妹 大哥 大姐 二哥 二姐")),
    ("has_parent", WordSet::new("妈妈 爸爸 母亲 父亲 妈 爸 爸妈 父母 老妈 老爸")),
    (
        "has_relative",
        WordSet::new(
            "爷爷 奶奶 外公 外婆 阿公 阿嬷 叔叔 阿姨 舅舅 姑姑 表哥 表姐 表弟 表妹 堂哥 堂姐 堂弟 堂妹 侄子 侄女 外甥 孙子 孙女 \
             姐夫 妹夫 嫂子 婆婆 公公 岳父 岳母",
        ),
    ),
    ("knows", WordSet::new("朋友 好朋友 好友 闺蜜 同事 同学 室友 老板 邻居")),
    (
        "has_pet",
        WordSet::new(
            "猫 狗 猫咪 狗狗 小猫 小狗 兔子 仓鼠 鹦鹉 乌龟 金鱼 鸟 宠物 宠物狗 宠物猫 橘猫 黑猫 白猫 花猫 布偶猫 柴犬 柯基 金毛 \
             黄金猎犬 贵宾狗 泰迪 哈士奇 拉布拉多 边牧 刺猬 天竺鼠",
        ),
    ),
];

const IS_NAMED: &str = "的名字叫做|的名字叫|的名字是|名字叫做|名字叫|名字是|名叫|叫做|叫";

/// What can follow the name in 我妹妹小芳住在大阪.
const AFTER_NAME: &str = "住|在|是|喜欢|很|最|不|对|搬|今年|现在|目前|也|讨厌|爱|上周|上个|去年|已经|刚|来自|从|特别|非常";

fn kin(rest: &mut Phrase) -> Option<Kin> {
    let matches = KINDS
        .iter()
        .filter_map(|(relation, words)| Some((words.prefix_of(rest.text())?.len(), *relation)));
    let (length, relation) = matches.max()?;
    Some(Kin { word: rest.take(length).raw().into(), relation, name: None })
}

/// The fact that ties somebody with a name to the speaker.
pub(super) fn link(kin: &Kin) -> Option<Finding> {
    let name = kin.name.as_ref()?;
    Some(Finding::new(kin.relation, name).worded(format!("的{}叫{name}", kin.word)))
}

fn my_kin(rest: &mut Phrase) -> Option<Kin> {
    let mut after = rest.after("我们家的|我们家|我们的|我家的|我家|我的|我")?;
    let kin = kin(&mut after)?;
    *rest = after.trimmed();
    Some(kin)
}

/// Takes a subject such as 我妹妹小芳, or a 她 that can only be her.
pub(super) fn subject(rest: &mut Phrase, context: &mut Context) -> Option<Kin> {
    if !rest.starts("他们|她们|它们")
        && let Some(after) = rest.after("他|她|它")
    {
        let kin = context.referent.clone()?;
        context.mentions = context.mentions.max(1);
        *rest = after;
        return Some(kin);
    }
    let mut kin = my_kin(rest)?;
    if let Some((name, _)) = rest.around(AFTER_NAME).filter(|(name, _)| looks_like_name(*name)) {
        kin.name = Some(rest.take(name.text().len()).raw().into());
    }
    context.mention(kin.clone());
    Some(kin)
}

/// 我妹妹叫小芳, or 名字叫咪咪 once a cat has been mentioned.
pub(super) fn naming(
    words: Phrase,
    follows_topic: bool,
    context: &mut Context,
) -> Option<(Finding, Kin)> {
    let mut rest = words;
    let kin = match my_kin(&mut rest) {
        Some(kin) => kin,
        None if rest.eat("他|她|它") || follows_topic => {
            context.referent.clone().filter(|kin| kin.name.is_none())?
        }
        None => return None,
    };
    let name = match rest.after(IS_NAMED) {
        Some(name) => Some(names::unquoted(name))
            .filter(|name| name.characters() > 1 && can_be_name(*name))?,
        None => Some(rest.after("是")?.bare()).filter(|name| looks_like_name(*name))?,
    };
    let kin = Kin { name: Some(name.raw().into()), ..kin };
    context.mentions = 0;
    context.mention(kin.clone());
    Some((link(&kin)?, kin))
}

/// 我有两个孩子, 我养了一只猫叫咪咪.
pub(super) fn read(predicate: Predicate, context: &mut Context) -> Option<Vec<Finding>> {
    let mut rest = predicate.rest.after("领养了|收养了|养了|养着|有养|养|有")?;
    let verb = predicate.rest.before(rest).raw();
    let mut findings = Vec::new();
    loop {
        let start = rest;
        rest.take_while(|it| it.is_ascii_digit() || "一二两三四五六七八九".contains(it));
        rest.eat("个|只|条|位|对");
        if let Some((_, noun)) = rest.around("岁的|可爱的").filter(|(age, _)| age.characters() <= 2)
        {
            rest = noun;
        }
        let mut kin = kin(&mut rest)?;
        let described = start.before(rest).raw();
        let (own, next) =
            rest.around("和|跟|、|还有").map_or((rest, None), |(own, next)| (own, Some(next)));
        kin.name = own
            .after(IS_NAMED)
            .map(names::unquoted)
            .filter(|it| can_be_name(*it))
            .map(|it| it.raw().into());
        (kin.name.is_some() || own.bare().is_empty()).then_some(())?;
        let is_listed = !matches!(kin.relation, "knows" | "married_to" | "has_partner");
        let unnamed = is_listed
            .then(|| Finding::new(kin.relation, &kin.word).worded(format!("{verb}{described}")));
        findings.extend(link(&kin).or(unnamed).map(|finding| finding.with(predicate.polarity)));
        context.mention(kin);
        match next {
            Some(next) => rest = next,
            None => return Some(findings),
        }
    }
}
