//! Where somebody lives, and where they are from.

use super::phrase::Phrase;
use super::predicate::{Predicate, is_duration};
use crate::policy::heuristic::finding::{Finding, Polarity};
use crate::policy::heuristic::places::PLACES;
use crate::policy::heuristic::word_set::WordSet;

const DIVISIONS: &str = "市|县|区|镇|乡|村|省|州";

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
        place(&mut rest)?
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
