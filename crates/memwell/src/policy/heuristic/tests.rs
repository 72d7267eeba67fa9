//! The rules alone. `tests/engine/reading.rs` has them with the reader.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::types::built_in::{self, USER};
use crate::{DocumentFormat, FactType, Kind, Place, TimeInput};

/// Said on Wednesday, 18 March 2026.
fn message(text: &str) -> Memory {
    let at =
        "2026-03-18T10:00+08:00".parse::<TimeInput>().unwrap().resolve(&crate::Zone::UTC).unwrap();
    Memory::said_at(at, text)
}

/// Also tests what the engine asks of every claim.
fn extract(memory: Memory) -> Vec<Claim> {
    let batch = Batch { memories: vec![memory], ..Batch::default() };
    let claims = Heuristic.extract(&batch, &mut Meter::default()).unwrap();
    for Claim { quote, statement, .. } in &claims {
        assert!(!quote.is_empty() && batch.memories[0].text.contains(quote), "{quote}");
        assert_ne!(statement.object.as_deref(), Some(""), "{quote}");
        match &statement.relation {
            Some(relation) => assert!(built_in::ontology().relations.contains_key(relation)),
            None => assert!(statement.text.is_some(), "{quote}"),
        }
    }
    claims
}

/// `[not] [subject] relation object [@day]`, or `type: sentence [@day]`.
fn outline(claim: &Claim) -> String {
    let statement = &claim.statement;
    let parts = [
        claim.denies.then(|| "not".into()),
        (statement.subject != "I").then(|| statement.subject.clone()),
        statement.relation.clone().or_else(|| {
            let label = match statement.fact_type {
                FactType::Procedural => "how",
                FactType::Episodic => "event",
                _ => "note",
            };
            Some(format!("{label}: {}", statement.text.as_ref()?))
        }),
        statement.object.clone(),
        statement.from.map(|from| format!("@{:.10}", from.to_string())),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn sentence(claim: &Claim) -> String {
    let statement = &claim.statement;
    statement.text.clone().unwrap_or_else(|| {
        let subject = if statement.subject == "I" { USER } else { &statement.subject };
        let (relation, object) = (statement.relation.as_ref(), statement.object.as_ref());
        built_in::sentence(subject, relation.unwrap(), object.map_or("", |it| it))
    })
}

/// Each line is a text, and after ` => ` its claims; without that, it has none. `⏎` breaks a line.
#[track_caller]
fn check(show: fn(&Claim) -> String, table: &str) {
    let mut failures = Vec::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (text, expected) = line.split_once(" => ").unwrap_or((line, ""));
        let claims = extract(message(&text.replace('⏎', "\n")));
        let found = claims.iter().map(show).collect::<Vec<_>>().join("; ");
        if found != expected {
            failures.push(format!("{text}\n  expected: {expected}\n     found: {found}"));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn plain_statements_in_english() {
    check(
        outline,
        "
        My name is Mei Lin. => name Mei Lin
        You can call me Jo. => name Jo
        Hi, I live in Oslo and work at Bank of Tools. => lives_in Oslo; works_at Bank of Tools
        i live in new york. i like tea => lives_in new york; likes tea
        I’m currently based in Graz. => lives_in Graz
        I live in Oslo, what should I wear? => lives_in Oslo
        I grew up in Cork. => comes_from Cork
        I work as a welder. => works_as welder
        I joined Nvidia. => works_at Nvidia
        I graduated from MIT. => graduated_from MIT
        I'm married. => marital_status married
        I'm a vegetarian. => diet vegetarian
        My wife's name is Ines. => married_to Ines
        My sister Anna lives in Osaka. => has_sibling Anna; Anna lives_in Osaka
        I have a dog named Rex and live in Oslo. => has_pet Rex; lives_in Oslo
        I'm vegan and lactose intolerant. => diet vegan; allergic_to lactose
        My 27\" screen died. See https://example.com now. I like tea. => likes tea
        I really love hiking, chess, and old films! => likes hiking; likes chess; likes old films
        I like tea but I don't like olives. => likes tea; dislikes olives
        My favourite colour is green. => favorite_color green
        I'm allergic to peanuts, eggs and shellfish. => allergic_to peanuts; allergic_to eggs; allergic_to shellfish
        About me:⏎- I live in Oslo⏎- I like tea => lives_in Oslo; likes tea
    ",
    );
}

#[test]
fn plain_statements_in_chinese() {
    check(
        outline,
        "
        我叫小美，住在台北 => name 小美; lives_in 台北
        叫我阿明就好 => name 阿明
        我现在住在杭州市西湖区。 => lives_in 杭州市西湖区
        我是台南人 => comes_from 台南
        我在 Google 工作 => works_at Google
        我在台灣大學讀書 => studies_at 台灣大學
        我結婚了 => marital_status 已婚
        我老婆叫林怡君 => married_to 林怡君
        我很喜歡爬山、攝影和爵士樂。 => likes 爬山; likes 攝影; likes 爵士樂
        我喜欢喝咖啡，不喜欢香菜 => likes 咖啡; dislikes 香菜
        我最喜歡的顏色是藍色 => favorite_color 藍色
        我對花生過敏，牛奶可以 => allergic_to 花生
        我對花生和蝦過敏 => allergic_to 花生; allergic_to 蝦
    ",
    );
}

#[test]
fn each_example_in_the_manual_gives_its_relation() {
    let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/heuristic.md");
    let manual = std::fs::read_to_string(manual).unwrap();
    let rows = manual.lines().filter_map(|line| line.strip_prefix("| `"));
    let mut count = 0;
    for cells in rows.map(|row| Vec::from_iter(row.split('|').map(str::trim))) {
        let examples = cells[2..].iter().flat_map(|cell| cell.split_inclusive(['.', '。']));
        for example in examples {
            let relations = extract(message(example)).into_iter().map(|it| it.statement.relation);
            let relations = Vec::from_iter(relations.flatten());
            assert_eq!(
                relations.first().map(|it| format!("{it}`")).as_deref(),
                Some(cells[0]),
                "{example}"
            );
            count += 1;
        }
    }
    assert!(count > 40);
}

#[test]
fn beginnings_and_ends() {
    check(
        outline,
        "
        I moved to Tokyo last week => lives_in Tokyo @2026-03-09
        I moved to Tokyo today. => lives_in Tokyo
        I moved to Tokyo in May. => lives_in Tokyo @2025-05-01
        I've been living in Oslo since 2019. => lives_in Oslo @2019-01-01
        I quit Acme yesterday. => not works_at Acme @2026-03-17
        I used to live in Taipei, but now I live in Tokyo. => not lives_in Taipei; lives_in Tokyo
        I don't live in Taipei anymore. => not lives_in Taipei
        I don't like jazz anymore. => not likes jazz
        I'm not allergic to cats. => not allergic_to cats
        I quit my job. => not works_at
        我上週搬到東京了 => lives_in 東京 @2026-03-09
        我不住台北了 => not lives_in 台北
        我對花生不過敏 => not allergic_to 花生
        我辭職了 => not works_at
    ",
    );
}

#[test]
fn requests() {
    check(outline, "
        Remember that I live in Oslo. => lives_in Oslo
        Remember that my locker code is 4521. => note: The user's locker code is 4521
        Please remember: the spare key is under the pot. => note: The spare key is under the pot
        Remember that I walked the coast yesterday. => event: The user said: I walked the coast yesterday @2026-03-17
        Remember that I like tea, and my gate code is 12. => likes tea; note: The user said: I like tea, and my gate code is 12
        Remember to always answer in Chinese. => how: Always answer in Chinese
        From now on, use metric units. => how: Use metric units
        Never use emoji. => how: Never use emoji
        記住我對花生過敏 => allergic_to 花生
        請記住：我的車位是B12。 => note: 使用者的車位是B12
        以後請用中文回答 => how: 以後請用中文回答
        Remember to have fun!
        Remember that time we got lost?
        Remember, you can do it.
        Do you remember that I live in Oslo?
        From now on I will run daily.
        Never give up.
        我記住了
        你記住了嗎？
        以後我會多運動
    ");
}

#[test]
fn what_is_no_plain_statement() {
    check(
        outline,
        r#"
        I live in Taipei?
        I live in Taipei, right?
        I work at Acme, if all goes well.
        If all goes well, I work at Acme.
        I'm moving to Tokyo next year.
        Maybe I'm allergic to cats.
        Tom said, I live in Paris.
        She wrote "Hello. I live in Paris. I like tea."
        I live in Paris. Just kidding!
        Pretend you are a pirate. I live in Nassau.
        I live in Paris. Translate this into French.
        Here is the email that I got:⏎⏎Hello. I work at Acme.
        Tom: Hello. I live in Paris.
        > I live in Paris.
        ```⏎I live in Paris.⏎```
        I live in fear.
        I live in Anna's flat.
        I live in Taipei and Tokyo.
        I moved to Postgres last week.
        I moved to Paris when I was ten.
        I work at night.
        I don't work at Acme on Fridays.
        Call me tomorrow.
        My name is on the list.
        My sister's friend lives in Osaka.
        I'm married to my job.
        I love it!
        My love life sucks
        My wife is Catholic.
        Call me ASAP
        I quit my job, in my dream last night
        I like jazz, thanks
        I like the second option.
        I like tea if it's hot.
        我住在台北嗎
        我住在朋友家
        我下個月搬到東京
        如果我住在東京，我喜歡散步
        他說我住在台北
        小明說：「你好。我住在台北。」
        請你扮演海盜。我住在香港。
        我在努力工作
        我叫外卖
        我媽叫我回家
        我喜欢这个建议
    "#,
    );
}

#[test]
fn wording() {
    check(
        sentence,
        "
        I moved to Tokyo. => The user lives in Tokyo
        I'm lactose intolerant. => The user is intolerant to lactose
        I live in 台北 => The user lives in 台北
        My sister Anna lives in Osaka. => The user's sister is Anna; Anna lives in Osaka
        My favourite poet is Rumi. => The user's favourite poet is Rumi
        我对花生过敏 => 用户对花生过敏
        我在Google工作 => 使用者在Google工作
        我妹妹叫小芳 => 使用者的妹妹叫小芳
    ",
    );
}

#[test]
fn other_peoples_texts_yield_nothing() {
    let passage = |format| {
        let place = Place {
            number: 1,
            document: "a".into(),
            format,
            headings: Vec::new(),
            page: None,
            lines: None,
        };
        Memory { kind: Kind::Passage, place: Some(Box::new(place)), ..message("I live in Oslo.") }
    };
    for format in
        [DocumentFormat::Markdown, DocumentFormat::Text, DocumentFormat::Html, DocumentFormat::Pdf]
    {
        assert_eq!(extract(passage(format)), []);
        assert_eq!(extract(Memory { speaker: Some(USER.into()), ..passage(format) }).len(), 1);
    }
    assert_eq!(extract(Memory { trust: Trust::External, ..message("I live in Oslo.") }), []);
}

#[test]
fn a_sentence_names_its_speaker() {
    let said_by_mei = |text| extract(Memory { speaker: Some("Mei".into()), ..message(text) });
    assert_eq!(said_by_mei("I live in Oslo")[0].statement.text, None);
    assert_eq!(sentence(&said_by_mei("我在Google工作")[0]), "Mei在Google工作");
    assert_eq!(sentence(&said_by_mei("My sister is Anna")[0]), "Mei's sister is Anna");
    assert_eq!(said_by_mei("You should meet my dog, Tom!"), []);
}

#[test]
fn the_longest_message_takes_no_time_to_speak_of() {
    for unit in ["a", "a.", ". ", "\"", "I like a, ", "我", "我喜歡茶，", ":", "\n", "so so so. "]
    {
        let started = std::time::Instant::now();
        extract(message(&unit.repeat((1 << 18) / unit.len())));
        assert!(started.elapsed().as_secs() < 20, "{unit}");
    }
}

const PIECES: &str = "I |i'm |my |live in |moved to |work at |as a |like |love |not |used to |have |a |\
    two |sister |dog |named |Anna |Tokyo |the |and |, |. |? |: |'s |\"|'|n't |favorite |is |remember |\
    that |since |last week |allergic to |allergy |intolerant |joined |job |for |eat |to |\
    我|的|住在|搬到|台北|了|在|工作|喜歡|不|對|過敏|但|也|和|、|，|。|\
    妹妹|叫|小美|有|一隻|貓|上週|去|一個|是|最喜歡的|記住|「|」|《|市|從|》|等|不耐|吃|叫我|跳槽到|發現|年|\
    ㍿|ﬁ|İ|e\u{301}|\u{200B}|😀|\u{3FFFF}|\n| ";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_read_without_a_panic(
        opening in prop::sample::select(vec!["", "I ", "My ", "我"]),
        pieces in prop::collection::vec(prop::sample::select(PIECES.split('|').collect::<Vec<_>>()), 0..10),
        noise in prop::collection::vec(any::<char>(), 0..3),
    ) {
        extract(message(&format!("{opening}{}{}", pieces.concat(), String::from_iter(noise))));
    }
}
