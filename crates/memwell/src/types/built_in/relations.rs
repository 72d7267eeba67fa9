//! The table of built-in relations.

const PERSON: &str = "person";
const PLACE: &str = "place";
const ORGANIZATION: &str = "organization";
const ANIMAL: &str = "animal";

pub(super) struct BuiltIn {
    pub(super) name: &'static str,
    /// What follows the subject. `{}` is the object, and `{a}` its article.
    pub(super) english: &'static str,
    /// The same, in Traditional characters.
    pub(super) chinese: &'static str,
    pub(super) single: bool,
    pub(super) domain: Option<&'static str>,
    pub(super) range: Option<&'static str>,
    pub(super) opposite: Option<&'static str>,
    /// Parted by spaces.
    pub(super) aliases: &'static str,
}

pub(super) const RELATIONS: &[BuiltIn] = &[
    relation("name", "'s name is {}", "的名字是{}").single().or("named is_named called is_called has_name 名字 名叫 叫"),
    relation("lives_in", " lives in {}", "住在{}").single().to(PLACE).or("live_in living_in resides_in moved_to 住 住在 居住 居住在 搬到"),
    relation("comes_from", " is from {}", "來自{}").to(PLACE).or("from is_from hometown 來自 来自 家鄉 家乡 老家"),
    relation("works_at", " works at {}", "在{}工作").single().of(PERSON).to(ORGANIZATION).or("work_at works_for work_for employed_by employed_at employer 任職於 任职于 就職於 就职于 工作於 工作于 雇主"),
    relation("works_as", " works as {a}{}", "的工作是{}").single().of(PERSON).or("work_as occupation job profession 職業 职业"),
    relation("works_in", " works in {}", "在{}工作").of(PERSON).or("work_in industry 從事 从事"),
    relation("studies_at", " studies at {}", "在{}讀書").single().of(PERSON).to(ORGANIZATION).or("study_at student_at school 就讀 就读 就讀於 就读于"),
    relation("studies", " studies {}", "主修{}").of(PERSON).or("majors_in major 主修"),
    relation("graduated_from", " graduated from {}", "畢業於{}").of(PERSON).to(ORGANIZATION).or("alma_mater 畢業於 毕业于"),
    relation("marital_status", " is {}", "{}").single().of(PERSON).or("婚姻狀況 婚姻状况"),
    relation("married_to", " is married to {}", "的配偶是{}").single().of(PERSON).to(PERSON).or("spouse has_spouse wife husband 配偶 妻子 丈夫 老婆 老公"),
    relation("has_partner", "'s partner is {}", "的伴侶是{}").single().of(PERSON).to(PERSON).or("partner girlfriend boyfriend 伴侶 伴侣 女朋友 男朋友"),
    relation("has_child", "'s child is {}", "的孩子是{}").to(PERSON).or("child has_son has_daughter 孩子"),
    relation("has_sibling", "'s sibling is {}", "的兄弟姊妹是{}").to(PERSON).or("sibling has_sister has_brother 兄弟姊妹 兄弟姐妹"),
    relation("has_parent", "'s parent is {}", "的家長是{}").to(PERSON).or("parent has_mother has_father 父母"),
    relation("has_relative", "'s relative is {}", "的親戚是{}").to(PERSON).or("relative 親戚 亲戚"),
    relation("knows", " knows {}", "認識{}").or("認識 认识"),
    relation("has_pet", " has a pet, {}", "的寵物是{}").to(ANIMAL).or("pet owns_pet 寵物 宠物"),
    relation("likes", " likes {}", "喜歡{}").against("dislikes").or("like loves enjoys 喜歡 喜欢 喜愛 喜爱"),
    relation("dislikes", " dislikes {}", "不喜歡{}").against("likes").or("dislike hates does_not_like 不喜歡 不喜欢 討厭 讨厌"),
    relation("allergic_to", " is allergic to {}", "對{}過敏").or("is_allergic_to allergy has_allergy 過敏 过敏"),
    relation("diet", " is {}", "是{}").single().or("飲食 饮食"),
    relation("favorite_color", "'s favorite color is {}", "最喜歡的顏色是{}").single().or("favourite_color favourite_colour favorite_colour"),
    relation("favorite_food", "'s favorite food is {}", "最喜歡的食物是{}").single().or("favourite_food"),
    relation("favorite_drink", "'s favorite drink is {}", "最喜歡的飲料是{}").single().or("favourite_drink"),
    relation("favorite_book", "'s favorite book is {}", "最喜歡的書是{}").single().or("favourite_book"),
    relation("favorite_movie", "'s favorite movie is {}", "最喜歡的電影是{}").single().or("favourite_movie favourite_film favorite_film"),
    relation("favorite_song", "'s favorite song is {}", "最喜歡的歌是{}").single().or("favourite_song"),
    relation("favorite_sport", "'s favorite sport is {}", "最喜歡的運動是{}").single().or("favourite_sport"),
    relation("favorite_animal", "'s favorite animal is {}", "最喜歡的動物是{}").single().or("favourite_animal"),
    relation("favorite_season", "'s favorite season is {}", "最喜歡的季節是{}").single().or("favourite_season"),
];

const fn relation(name: &'static str, english: &'static str, chinese: &'static str) -> BuiltIn {
    BuiltIn {
        name,
        english,
        chinese,
        single: false,
        domain: None,
        range: None,
        opposite: None,
        aliases: "",
    }
}

impl BuiltIn {
    const fn single(self) -> Self {
        Self { single: true, ..self }
    }

    const fn of(self, domain: &'static str) -> Self {
        Self { domain: Some(domain), ..self }
    }

    const fn to(self, range: &'static str) -> Self {
        Self { range: Some(range), ..self }
    }

    const fn against(self, opposite: &'static str) -> Self {
        Self { opposite: Some(opposite), ..self }
    }

    const fn or(self, aliases: &'static str) -> Self {
        Self { aliases, ..self }
    }
}
