//! Where somebody lives, and where they are from.

use super::phrase::Phrase;
use super::predicate::{Predicate, is_duration};
use crate::policy::heuristic::finding::{Finding, Polarity};
use crate::policy::heuristic::places::{NOT_PLACES, PLACES};
use crate::policy::heuristic::word_set::WordSet;
use crate::types::built_in::is_han;

const DIVISIONS: &str = "市|县|区|镇|乡|村|省|州";

/// Characters that end the names of towns, native or transliterated.
const NAME_ENDINGS: &str = "山港川江湖河溪林园城安平阳阴化德兴宁田埔坑寮庄营潭尾湾岛浦津泉桥门关冈岗\
    坪沙洲滨海源原丰康昌庆乐义陵台埠堡谷泽崎野井竹峰水池甲壁堵栖鹿肚雅梅股东\
    西南北斯尔特顿亚尼纳拉克兰加哥罗利达敦格姆森诺卡塔萨瓦夫茨恩伦黎";

/// They have such an ending, and are anywhere.
static LANDSCAPES: WordSet = WordSet::new(
    "深山 高山 大山 半山 后山 火山 森林 树林 山林 丛林 公园 花园 庄园 乐园 果园 农园 草原 高原 平原 小岛 海岛 离岛 孤岛 荒岛 \
     山谷 河谷 海湾 海滨 大海 沿海 靠海 渔港 城堡 村庄 山庄 农庄 小城 老城 古城 县城 省城 阳台 天桥 军营 对门 绿洲 东南 西南 西北 \
     隔壁 城东 城西 城南 城北 河东 河西 江北 业园 技园 学城 希尔顿",
);

/// They end as the names of places do.
static KINDS_OF_PLACE: WordSet = WordSet::new(
    "城市 都市 超市 夜市 小区 社区 郊区 市区 山区 园区 校区 学区 地区 城区 宅区 业区 适区 农村 乡村 小镇 小村 家乡 故乡 他乡 异乡 老区 新区",
);

pub(super) fn read(predicate: Predicate, clause: Phrase) -> Option<Vec<Finding>> {
    let finding = residence(predicate)
        .or_else(|| arrival(predicate, clause))
        .or_else(|| origin(predicate))?;
    Some(vec![finding])
}

/// What follows 我家 or 我们.
pub(super) fn of_household(predicate: Predicate, clause: Phrase) -> Option<Vec<Finding>> {
    let at_home = || {
        let mut rest = predicate.rest.after("在").filter(|_| clause.contains("家"))?;
        let place = place(&mut rest).filter(|_| rest.bare().is_empty())?;
        predicate.state(Finding::new("lives_in", place.raw()))
    };
    let hometown = || {
        let mut rest = predicate.rest.after("乡在|乡是")?;
        Some(Finding::new("comes_from", place(&mut rest)?.raw()))
    };
    let finding = residence(predicate)
        .or_else(|| arrival(predicate, clause))
        .or_else(at_home)
        .or_else(hometown)?;
    Some(vec![finding])
}

/// Takes a well-known place with any districts after it, or a name that ends as districts do.
pub(super) fn place<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    let mut after = *rest;
    let latin = after.take_while(|it| it.is_ascii_alphabetic() || it == ' ').trimmed();
    if !latin.is_empty() {
        PLACES.has(&latin.text().replace(' ', "_")).then_some(())?;
        *rest = after;
        return Some(latin);
    }
    loop {
        if after.take_word(&PLACES).is_some() {
            if !after.starts("市区|市中心|市郊|乡下") {
                after.eat(DIVISIONS);
            }
            continue;
        }
        let Some((name, next)) = after.around(DIVISIONS) else { break };
        let is_name = (2..=3).contains(&name.characters())
            && !name.contains("的|一|个|这|那|了|我|你|他|她|在|附近")
            && KINDS_OF_PLACE.suffix_of(after.before(next).text()).is_none();
        if !is_name {
            break;
        }
        after = next;
    }
    let name = rest.before(after).trimmed();
    *rest = after;
    (!name.is_empty()).then_some(name)
}

/// Whether words that are in no list have the shape of a town's name.
fn is_plausible(name: Phrase) -> bool {
    if name.is_latin() {
        let is_part =
            |word: &str| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
        return name.raw().split(' ').all(is_part)
            && !name.text().split(' ').any(|it| NOT_PLACES.has(it) || it == "airbnb");
    }
    (2..=5).contains(&name.characters())
        && name.text().chars().all(is_han)
        && name.text().ends_with(|it| NAME_ENDINGS.contains(it))
        && !name.contains(
            "的|一|个|这|那|了|我|你|他|她|在|家|很|不|着|楼|房|屋|店|校|院|宿|层|附近|过|和|跟",
        )
        && LANDSCAPES.suffix_of(name.text()).is_none()
}

/// Whether the words after a place leave it a home: not 东京的饭店, or 台北三天.
fn leaves_a_home(rest: Phrase) -> bool {
    let bare = rest.bare();
    bare.is_empty()
        || is_duration(rest)
        || [
            "的",
            "住",
            "来",
            "去",
            "生活",
            "定居",
            "工作",
            "附近",
            "郊区",
            "市区",
            "市中心",
            "市郊",
            "乡下",
            "这边",
        ]
        .contains(&bare.text())
        || bare.starts("的") && bare.ends("公寓|房子|小区|社区|郊区|小镇|套房")
}

fn residence(predicate: Predicate) -> Option<Finding> {
    let mut rest = predicate.rest;
    if rest.starts("和|跟") {
        rest = rest.head(rest.text().find('住')?).through(rest).skip(rest.text().find('住')?);
    }
    let place = if rest.eat("居住在|居住于|定居在|定居于|定居|生活在|住在|现居|住")
    {
        // A bare 住 starts other words: 住院, 住校.
        let is_explicit = predicate.rest.before(rest).trimmed().characters() > 1;
        let mut after = rest;
        let known = place(&mut after).filter(|_| leaves_a_home(after));
        let name =
            known.or_else(|| Some(rest.bare()).filter(|it| is_explicit && is_plausible(*it)))?;
        rest = rest.skip(name.text().len());
        name
    } else {
        let place = rest.eat("在").then(|| place(&mut rest))??;
        rest.eat("生活|定居|居住|住").then_some(place)?
    };
    predicate.state(Finding::new("lives_in", place.raw())).filter(|_| leaves_a_home(rest))
}

fn arrival(predicate: Predicate, clause: Phrase) -> Option<Finding> {
    let mut rest = predicate.rest;
    if rest.eat("从") {
        place(&mut rest)?;
    }
    let leaves = rest.eat("搬离了|搬离|搬出了|搬出");
    (leaves || rest.eat("搬家到|搬回到|搬到|搬去|搬来|搬回|移居到|移居|移民到|迁到"))
        .then_some(())?;
    rest.eat("了");
    let place =
        place(&mut rest).filter(|_| leaves_a_home(rest) && predicate.is_accomplished(clause))?;
    let finding = predicate.event(Finding::new("lives_in", place.raw()))?;
    Some(if leaves { finding.with(Polarity::Ended) } else { finding })
}

fn origin(predicate: Predicate) -> Option<Finding> {
    let mut rest = predicate.rest;
    let endings: &[&str] = if rest
        .eat("来自于|来自|的老家在|的老家是|老家在|老家是|的家乡在|的家乡是|出生在|出生于")
    {
        &["", "的", "人"]
    } else if rest.eat("是在|在") {
        &["长大", "长大的", "出生", "出生的"]
    } else if rest.eat("是个|是") {
        &["人"]
    } else {
        rest.eat("从").then_some(&["来", "来的"])?
    };
    let place = place(&mut rest).filter(|_| endings.contains(&rest.bare().text()))?;
    (predicate.polarity != Polarity::Ended)
        .then(|| Finding::new("comes_from", place.raw()).with(predicate.polarity))
}
