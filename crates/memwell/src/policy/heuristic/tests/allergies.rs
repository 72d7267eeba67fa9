use super::{check, outline};

#[test]
fn allergies() {
    check(outline, "
        I'm lactose intolerant. => allergic_to lactose
        I'm gluten-intolerant, sadly. => allergic_to gluten
        I'm lactose and gluten intolerant. => allergic_to lactose; allergic_to gluten
        I'm vegan and lactose intolerant. => diet vegan; allergic_to lactose
        I'm a vegetarian and allergic to kiwi. => diet vegetarian; allergic_to kiwi
        I am intolerant to fructose. => allergic_to fructose
        I've got a pretty bad tree nut allergy. => allergic_to tree nut
        I have peanut and egg allergies. => allergic_to peanut; allergic_to egg
        I have asthma and dust allergies. => allergic_to dust
        I was diagnosed with a wheat intolerance. => allergic_to wheat
        I've developed an allergy to latex. => allergic_to latex
        Which cake suits my egg allergy? => allergic_to egg
        I'm allergic to shellfish and most tree nuts. => allergic_to shellfish; allergic_to tree nuts
        I'm allergic to all kinds of berries as well. => allergic_to berries
        I'm allergic to wool as well as nickel. => allergic_to wool; allergic_to nickel
        I'm allergic to cat and dog hair too. => allergic_to cat and dog hair
        I found out last week that I'm allergic to celery. => allergic_to celery
        Turns out I have a soy allergy. => allergic_to soy
        Since I'm allergic to bees, which flowers are safe? => allergic_to bees
        As I'm lactose intolerant, what can I bake? => allergic_to lactose
        Because I have a fish allergy, I cook at home. => allergic_to fish
        As someone with a nut allergy, I read labels. => allergic_to nut
        I'm no longer lactose intolerant. => not allergic_to lactose
        My son Ben has a milk allergy. => has_child Ben; Ben allergic_to milk
        I'm allergic to nuts and lactose intolerant. => allergic_to nuts; allergic_to lactose
        I'm allergic to iodine by the way. => allergic_to iodine
        I'm allergic to mustard which is a pain. => allergic_to mustard
        I have a lupin allergy. => allergic_to lupin
        I wonder if it's safe, since I'm allergic to nuts. => allergic_to nuts
        My wretched allergies are back.
        I have 3 allergies.
        I'm intolerant of rudeness.
        I'm not allergic to all nuts.
        I'm allergic to some foods.
        I have seasonal allergies.
        I have a nut allergy test on Friday.
        I outgrew my egg allergy.
        What suits my son's egg allergy?
        I think I'm lactose intolerant.
        I wonder if I have a nut allergy.
        Am I lactose intolerant?
        I never found out that I'm allergic to figs.
        I'm cooking for a guest, allergic to figs.
    ");
}

#[test]
fn foods_that_are_avoided() {
    check(
        outline,
        "
        I don't eat pork or beef. => dislikes pork; dislikes beef
        I no longer drink coffee. => dislikes coffee
        I can't eat gluten. => dislikes gluten
        I never eat spicy food. => dislikes spicy food
        I used to eat pork.
        I don't eat meat on Fridays.
        I don't eat enough fruit.
        I don't eat out.
        I didn't eat the soup.
    ",
    );
}

#[test]
fn in_chinese() {
    check(
        outline,
        "
        我有乳糖不耐症 => allergic_to 乳糖
        我乳糖不耐，可以喝豆漿嗎？ => allergic_to 乳糖
        我有花生過敏 => allergic_to 花生
        我有嚴重的芝麻過敏 => allergic_to 芝麻
        我吃蝦會過敏 => allergic_to 蝦
        我一吃芒果就过敏 => allergic_to 芒果
        我對大部分的堅果都過敏 => allergic_to 堅果
        我對花生、蝦與蟹過敏 => allergic_to 花生; allergic_to 蝦; allergic_to 蟹
        我最近才發現我對貓毛過敏 => allergic_to 貓毛
        我发现自己对花粉过敏 => allergic_to 花粉
        原來我對奇異果過敏 => allergic_to 奇異果
        我不吃牛肉和香菜 => dislikes 牛肉; dislikes 香菜
        我不喝酒了 => dislikes 酒
        我有鼻子過敏
        我對他很不耐煩
        我沒吃牛肉
        我今天不吃肉
        我不吃早餐
        我不吃肉會餓
        我以前不吃辣
        我不吃了
    ",
    );
}
