//! The plain ways of stating a relation. All are folded, and `|` parts alternatives.

use super::values::Value::{self, *};

pub(super) struct Pattern {
    pub(super) relation: &'static str,
    pub(super) value: Value,
    /// What follows the subject. `{}` is the value, and `be` any form of that verb.
    pub(super) forms: &'static str,
    pub(super) denies: bool,
}

/// The first that fits is taken.
#[rustfmt::skip]
pub(super) const PATTERNS: &[Pattern] = &[
    holds("name", Person, "name is {}|叫{}|名字是{}|名字叫{}"),
    holds("lives_in", Place, "live in {}|lives in {}|be living in {}|be based in {}|住在{}|住{}"),
    holds("lives_in", KnownPlace, "moved to {}|relocated to {}|搬到了{}|搬到{}"),
    holds("comes_from", KnownPlace, "be from {}|come from {}|grew up in {}|来自{}|是{}人"),
    holds("works_at", Organization, "work at {}|works at {}|work for {}|works for {}|be working at {}|started at {}|在{}工作|在{}上班"),
    holds("works_at", KnownOrganization, "joined {}|跳槽到{}"),
    holds("works_as", Thing, "work as a {}|work as an {}|works as a {}|works as an {}|工作是{}"),
    holds("studies_at", Organization, "study at {}|studies at {}|be a student at {}|在{}读书"),
    holds("studies", Thing, "study {}|studies {}|主修{}"),
    holds("graduated_from", Organization, "graduated from {}|毕业于{}"),
    holds("married_to", Person, "be married to {}"),
    holds("marital_status", Fixed("married"), "be married"),
    holds("marital_status", Fixed("single"), "be single"),
    holds("marital_status", Fixed("已婚"), "结婚"),
    holds("marital_status", Fixed("單身"), "单身"),
    holds("diet", Fixed("vegetarian"), "be vegetarian|be a vegetarian"),
    holds("diet", Fixed("vegan"), "be vegan|be a vegan"),
    holds("diet", Fixed("素食者"), "吃素"),
    ends("allergic_to", Things, "be not allergic to {}|对{}不过敏"),
    holds("allergic_to", Things, "be allergic to {}|be {} intolerant|对{}过敏"),
    holds("likes", Things, "like {}|likes {}|love {}|loves {}|enjoy {}|enjoys {}|prefer {}|喜欢喝{}|喜欢吃{}|喜欢{}"),
    holds("dislikes", Things, "don't like {}|do not like {}|dislike {}|hate {}|hates {}|不喜欢{}|讨厌{}"),
    ends("works_at", Fixed(""), "quit my job|left my job|辞职|离职"),
    ends("works_at", Organization, "quit {}"),
    ends("works_at", KnownOrganization, "left {}|离开{}"),
];

/// The things of which there is a `favorite_` relation, each with its other names.
pub(super) const FAVOURITES: [&str; 9] = [
    "color|colour|颜色",
    "food|食物",
    "drink|饮料",
    "book|书",
    "movie|film|电影",
    "song|歌",
    "sport|运动",
    "animal|动物",
    "season|季节",
];

/// What people call those who are near them.
pub(super) const KIN: [(&str, &str); 8] = [
    ("married_to", "wife|husband|老婆|老公|太太|先生"),
    ("has_partner", "girlfriend|boyfriend|partner|女朋友|男朋友|女友|男友"),
    ("has_child", "son|daughter|儿子|女儿"),
    ("has_sibling", "sister|brother|哥哥|姐姐|姊姊|弟弟|妹妹"),
    ("has_parent", "mother|father|mum|mom|dad|妈妈|爸爸"),
    ("has_relative", "cousin|aunt|uncle|表哥|表姐|表弟|表妹"),
    ("knows", "friend|colleague|朋友|同事"),
    ("has_pet", "dog|cat|狗|猫"),
];

const fn holds(relation: &'static str, value: Value, forms: &'static str) -> Pattern {
    Pattern { relation, value, forms, denies: false }
}

const fn ends(relation: &'static str, value: Value, forms: &'static str) -> Pattern {
    Pattern { relation, value, forms, denies: true }
}
