//! Employers, occupations and schools.

use super::home;
use super::phrase::Phrase;
use super::predicate::{Predicate, is_duration};
use crate::policy::heuristic::companies::COMPANIES;
use crate::policy::heuristic::finding::{Finding, Polarity};
use crate::policy::heuristic::word_set::WordSet;

/// How the titles of jobs end.
static OCCUPATIONS: WordSet = WordSet::new(
    "工程师 设计师 老师 教师 律师 医师 医生 护士 护理师 药师 药剂师 会计 会计师 建筑师 厨师 摄影师 分析师 治疗师 咨询师 心理师 \
     理发师 美容师 咖啡师 讲师 教授 程序员 公务员 研究员 销售员 业务员 服务员 店员 职员 消防员 飞行员 快递员 外送员 演员 专员 \
     经理 主管 总监 助理 秘书 顾问 编辑 记者 作家 画家 翻译 司机 警察 军人 教练 导游 销售 客服 运营 社工 兽医 牙医 科学家 \
     农民 工人 主妇 店长 自由职业者 自由工作者 开发者 学生 研究生 博士生 硕士生 高中生 实习生",
);

/// Kinds of workplace. Alone they name no employer.
static WORKPLACES: WordSet = WordSet::new(
    "公司 银行 医院 诊所 学校 大学 中学 小学 高中 幼儿园 餐厅 饭店 酒店 咖啡厅 咖啡店 书店 超市 工厂 政府 出版社 事务所 \
     图书馆 研究所 实验室 行业 业 企业 外企 国企 新创 机构 补习班 便利店",
);

static DESCRIPTIONS: WordSet = WordSet::new(
    "科技 互联网 软件 软体 游戏 广告 贸易 保险 金融 外商 创业 新创 设计 律师 会计师 教育 建筑 医疗 制造 服务 小 大",
);

/// Where, when and how people work, as opposed to for whom.
static NOT_EMPLOYERS: WordSet = WordSet::new(
    "这 那 家里 家中 当前 现在 目前 晚上 白天 周末 夜 假日 早上 努力 认真 忙 找 想 考虑 准备 等 做 办公室 外面 外地 国外 \
     线上 网上 远程 远端 一起 的 我 你 他 她 里 楼 附近 为 加班 继续 寻 换 谈 聊 处理 正常 辛苦 拼命 路上 床上 时 \
     用 看 写 学 帮 给 跟 和 等 边 整理 安排 负责 完成 开始 进行 适应 享受 一 上面 下面 旁 车上 桌 房 室",
);

const WORKING: &str = "工作|上班|任职|就职|实习|教书";

pub(super) fn read(predicate: Predicate, clause: Phrase) -> Option<Vec<Finding>> {
    let states = || {
        let findings = schooling(predicate.rest)
            .or_else(|| employment(predicate.rest))
            .or_else(|| occupation(predicate))?;
        findings.into_iter().map(|finding| predicate.state(finding)).collect()
    };
    let changed = || {
        let findings = departure(predicate).map(|it| vec![it]).or_else(|| new_job(predicate));
        findings.filter(|_| predicate.is_accomplished(clause))
    };
    graduation(predicate).or_else(changed).or_else(states)
}

fn employment(words: Phrase) -> Option<Vec<Finding>> {
    if let Some(name) = words.after("任职于|就职于|任职在|的公司是") {
        return Some(vec![workplace(name.bare())?]);
    }
    if let Some(field) =
        words.after("从事").and_then(|it| it.bare().without_ending("相关工作|的工作|工作|行业"))
    {
        let finding = Finding::new("works_in", field.raw()).worded(words.bare().raw().into());
        return (2..=8).contains(&field.characters()).then(|| vec![finding]);
    }
    let rest = words.after("是在|在")?;
    if let Some((place, tail)) = rest.around(WORKING) {
        let ends = tail.bare().is_empty() || tail.text() == "的" || is_duration(tail);
        return ends.then(|| Some(vec![workplace(place)?]))?;
    }
    let (place, job) = rest.around("担任|当|做")?;
    let job = title(job)?;
    Some(workplace(place).into_iter().chain([job]).collect())
}

fn workplace(words: Phrase) -> Option<Finding> {
    let mut name = words;
    let mut after_place = words;
    let place = home::place(&mut after_place);
    if place.is_some() && (after_place.eat("的") || after_place.starts("一家|一间|一所")) {
        name = after_place;
    }
    let is_counted = name.eat("一家|一间|一所|一个|某");
    let mut kind = name;
    kind.take_word(&DESCRIPTIONS);
    let is_kind = WORKPLACES.has(kind.text())
        || is_counted && WORKPLACES.suffix_of(name.text()).is_some()
        || name.ends("行业");
    let longest = if name.is_latin() { 40 } else { 12 };
    if !(2..=longest).contains(&name.characters())
        || NOT_EMPLOYERS.occurs_in(name.text()) && !is_organisation(name)
        || matches!(name.text(), "公司" | "新公司" | "别家" | "别家公司")
    {
        None
    } else if is_kind || place.is_some() && after_place.is_empty() {
        Some(Finding::new("works_in", name.raw()))
    } else {
        (!is_counted).then(|| Finding::new("works_at", name.raw()))
    }
}

/// Names that have a character of grammar in them, and are names all the same.
fn is_organisation(name: Phrase) -> bool {
    let has_ending = name.ends("大学|学院|中学|小学|学校|医院|银行|集团|科技|实验室|工作室|时报");
    (has_ending || COMPANIES.has(name.text()) || name.starts("华为|阿里|宁德时代|用友|统一"))
        && !name.contains("的|这|那|找|想|考虑")
}

fn occupation(predicate: Predicate) -> Option<Vec<Finding>> {
    // 我不是医生 is only a disclaimer.
    let rest = predicate
        .rest
        .after("的工作是|的职业是|职业是|是|担任|当")
        .filter(|_| predicate.polarity != Polarity::Not)?;
    let Some((place, job)) = rest.around("的") else { return Some(vec![title(rest)?]) };
    let (job, place) = (title(job)?, place.after("一名|一位|个").unwrap_or(place));
    let is_named = place.is_latin()
        || WORKPLACES.suffix_of(place.text()).is_some()
        || place.ends("电|科技|集团");
    let employer = match rest.bare().ends("生") && !rest.bare().ends("医生|实习生") {
        true => school(place).map(|name| Finding::new("studies_at", name.raw())),
        false => workplace(place).filter(|_| is_named),
    };
    // 我是你的老师 is a part in a play.
    (!place.contains("你|他|她|自己|未来")).then(|| employer.into_iter().chain([job]).collect())
}

fn title(words: Phrase) -> Option<Finding> {
    let mut title = words.bare();
    title.eat("一名|一位|一个|个|名");
    let ending = OCCUPATIONS.suffix_of(title.text())?;
    let is_plain = title.text().len() <= 30
        && !title.contains("的|不|好|想|了|你|他|她|找|问|在|来|去|被|给|跟|和|说|假|业余|看");
    let finding = Finding::new("works_as", title.raw());
    let is_student = ending.ends_with('生') && ending != "医生";
    is_plain
        .then(|| if is_student { finding.worded(format!("是{}", title.raw())) } else { finding })
}

fn departure(predicate: Predicate) -> Option<Finding> {
    const LEAVING: &str = "辞职|离职|退休";
    let rest = predicate.rest.bare();
    let ended = |finding| Some(predicate.event(finding)?.with(Polarity::Ended));
    if ["辞职", "离职", "退休", "失业", "被裁员", "被裁", "被开除", "辞掉工作", "辞了工作"]
        .contains(&rest.text())
    {
        return ended(Finding::end_of("works_at"));
    }
    if let Some(name) = rest.after("从").and_then(|it| it.without_ending(LEAVING)) {
        return ended(workplace(name)?);
    }
    if let Some(name) = rest.after("离开了|离开").filter(|it| it.is_latin()) {
        return ended(workplace(name).filter(|it| it.is_of("works_at"))?);
    }
    ended(workplace(rest.after("辞掉了|辞去了|辞掉|辞去")?.without_ending("的工作")?)?)
}

fn new_job(predicate: Predicate) -> Option<Vec<Finding>> {
    let mut rest = predicate.rest.bare();
    if rest.starts("从") {
        rest = rest.skip(rest.text().find("跳槽")?);
    }
    let joined = rest.after("加入了|加入|进入了|进了");
    let hired = rest.after("跳槽到了|跳槽到|跳槽去了|跳槽去|跳槽至|入职了|入职|换工作到");
    let started = || rest.after("开始在|换到|转到").filter(|it| it.ends(WORKING));
    let words = joined.or(hired).or_else(started)?;
    let words = words.without_ending(WORKING).unwrap_or(words);
    let role = words.around("担任|当|做").filter(|(name, _)| !name.is_empty() && !name.ends("麦"));
    let (name, job) = role.map_or((words, None), |(name, job)| (name, title(job)));
    // People also join clubs and groups.
    let is_company = name.ends("公司|集团|科技") || COMPANIES.has(name.text());
    if joined.is_some() && (!is_company) {
        return None;
    }
    [workplace(name)?].into_iter().chain(job).map(|finding| predicate.event(finding)).collect()
}

fn schooling(words: Phrase) -> Option<Vec<Finding>> {
    let words = words.bare();
    let field = |name: Phrase| {
        let name = name.without_ending("专业|系").unwrap_or(name);
        ((2..=8).contains(&name.characters()) && !name.contains("的|了|书|不|很"))
            .then(|| Finding::new("studies", name.raw()))
    };
    if let Some(name) = words.after("的专业是|主修的是|主修") {
        return Some(vec![field(name)?]);
    }
    let name = match words.after("就读于|就读") {
        Some(name) => name,
        None => words.after("在")?.around("读|念|上学|就读")?.0,
    };
    Some(vec![Finding::new("studies_at", school(name)?.raw())])
}

fn graduation(predicate: Predicate) -> Option<Vec<Finding>> {
    let words = predicate.rest.bare();
    let name = words
        .after("毕业于")
        .or_else(|| words.after("是从|从|是")?.without_ending("毕业的|毕业"))?;
    predicate.holds().then_some(vec![Finding::new("graduated_from", school(name)?.raw())])
}

fn school(name: Phrase) -> Option<Phrase> {
    let is_school = name.ends("大学|学院|中学|高中|小学|国中|国小") && name.characters() > 3
        || name.ends("大") && (2..=3).contains(&name.characters()) && name.text() != "加拿大"
        || ["清华", "复旦", "哈佛"].contains(&name.text())
        || name.is_latin() && name.raw().chars().all(|it| it.is_ascii_uppercase());
    (is_school && name.text().len() <= 36 && !name.contains("一所|一间|这|那|的")).then_some(name)
}
