use memwell::{ErrorKind, NewMemory, RecallRequest, Role};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

const UNSPACED: [&str; 6] = [
    "我對花生過敏，請避開。",
    "我們用Kubernetes部署",
    "家裡的貓叫麻糬",
    "来週、東京タワーへ行きます",
    "저는 서울에서 살아요",
    "這盆花生長得很快",
];

fn turns(session: &str, turns: &[(&str, &str)]) -> Vec<NewMemory> {
    let turn = |&(who, text): &(&str, &str)| {
        message(text, |m| {
            m.session = Some(session.into());
            match who {
                "assistant" => m.role = Role::Assistant,
                _ => m.speaker = Some(who.into()),
            }
        })
    };
    turns.iter().map(turn).collect()
}

on_both_databases! {
    fn chinese_japanese_and_korean_are_found_by_a_character_a_run_or_a_sentence(database) {
        let memwell = with_model(database);
        memwell.add(UNSPACED.map(NewMemory::new).into_iter().chain(small_talk(20)));
        for (query, place) in [
            ("貓", 2), ("猫", 2), ("過敏", 0), ("花生过敏", 0), ("我對什麼過敏？", 0), ("タワー", 3),
            ("ﾀﾜｰ", 3), ("東京", 3), ("서울", 4),
        ] {
            assert_eq!(memwell.messages(query)[0], UNSPACED[place], "{query}");
        }
        assert_eq!(UNSPACED.map(|sentence| memwell.best(sentence)), UNSPACED);
    }

    fn an_english_word_touching_chinese_is_found(database) {
        let memwell = by_keyword(database);
        memwell.add(UNSPACED.map(NewMemory::new));
        let hits = memwell.recall(&RecallRequest::new("kubernetes")).unwrap().hits;
        assert_eq!(hits.len(), 1);
        assert_eq!(&hits[0].memory.text[hits[0].matches[0].clone()], "Kubernetes");
    }

    fn an_identifier_finds_its_memory_among_100_000(database) {
        let needles = [
            ("ORD-48213", "The parcel ORD-48213 went back."),
            ("E0499", "rustc stops with E0499 here"),
            ("/etc/nginx/sites/shop.conf", "See /etc/nginx/sites/shop.conf"),
            ("Okonkwo", "Dr Okonkwo rang."),
        ];
        let decoys = ["My ORD-48231 and ORD-11111 arrived.", "I edited /etc/nginx/shop/sites.conf"];
        let no_wait = open(database, |options| options.wait_for_jobs = false);
        no_wait.add(small_talk(100_000));
        // The needles are the assistant's and have no vectors, while their rivals have.
        no_wait.add(needles.map(|(_, text)| message(text, |m| m.role = Role::Assistant)));
        database.execute("UPDATE memwell_jobs SET retry_at = 9000000000000000000");
        let memwell = with_model(database);
        decoys.iter().for_each(|text| _ = memwell.say(text));
        assert_eq!(memwell.stats().unwrap().embedded, 2);

        for (query, text) in needles {
            assert_eq!(memwell.best(query), text);
            let asked = memwell.texts(&RecallRequest::new(format!("What do we know about {query}?")));
            assert!(asked.iter().take(3).any(|found| found == text), "{query}: {asked:?}");
        }
    }
}

#[test]
fn meaning_finds_what_no_word_does() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    memwell.add(small_talk(40).chain([NewMemory::new("I have practised the cello since school.")]));
    assert!(memwell.best("Which musical instrument?").contains("cello"));
}

#[test]
fn meaning_is_found_among_more_vectors_than_are_measured_and_under_any_filter() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    let needles = [
        ("Which musical instrument?", "I have practised the cello since school."),
        ("What pet?", "My puppy chews the sofa."),
    ];
    // A repeated text is embedded once.
    let hay: Vec<_> = small_talk(50).map(|message| message.text).collect();
    let hay = |count: usize| hay.iter().cycle().take(count).map(NewMemory::new);
    let tagged = |text| message(text, |message| message.tags = vec!["rare".into()]);
    memwell.add([NewMemory::new(needles[0].1)].into_iter().chain(hay(2100)));
    memwell.add([NewMemory::new(needles[1].1), tagged("Dinner was at noon.")]);
    for memwell in [&memwell, &with_model(&database)] {
        for (query, text) in needles {
            assert_eq!(memwell.messages(query)[0], text);
        }
        let mut request = RecallRequest::new("How was the weather?");
        request.filter.tags = vec!["rare".into()];
        assert_eq!(memwell.texts(&request), ["Dinner was at noon."]);
    }
}

#[test]
fn of_two_named_speakers_the_first_is_asked_about() {
    either_way(|memwell| {
        memwell.add(turns("a", &[("Ann", "I recommended the bakery.")]));
        memwell.add(turns("b", &[("Bo", "I recommended the museum.")]));
        assert!(memwell.best("What did Ann recommend to Bo?").contains("bakery"));
        assert!(memwell.best("What did Bo recommend to Ann?").contains("museum"));
        let mut request = RecallRequest::new("What did Ann and Bo recommend?");
        request.explain = true;
        let mut shares = memwell.recall(&request).unwrap().hits.into_iter().flat_map(|h| h.explain);
        assert!(shares.all(|share| share.signal != "speaker"));
    });
}

#[test]
fn an_ordinary_word_isnt_taken_for_the_speaker_of_that_name() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    memwell.add(small_talk(40));
    for (who, text) in [
        ("Bill", "I like long walks."),
        ("Garden Centre", "We open at nine."),
        ("Ann", "The invoice came to 240 dollars."),
        ("Bo", "I planted tulips in the garden."),
    ] {
        memwell.add(turns(who, &[(who, text)]));
    }
    assert!(memwell.messages("how much was the bill?")[0].contains("invoice"));
    assert!(memwell.best("what is in the garden?").contains("tulips"));
    assert!(memwell.best("what does bill like?").contains("walks"));
}

#[test]
fn an_answer_is_found_through_the_question_before_it() {
    either_way(|memwell| {
        memwell.add(turns(
            "s",
            &[("assistant", "Which neighbourhood do you live in?"), ("Mei", "Koenji.")],
        ));
        assert_eq!(memwell.best("What neighbourhood does Mei live in?"), "Koenji.");
    });
}

#[test]
fn a_named_speaker_comes_first_and_hides_no_other() {
    either_way(|memwell| {
        for (who, text) in [
            ("Anna Lee", "My hobby is chess."),
            ("Will", "My hobby is rowing."),
            ("王小明", "我的興趣是釣魚"),
            ("陳美", "我的興趣是畫畫"),
        ] {
            memwell.add(turns(who, &[(who, text)]));
        }
        let hits = memwell.texts(&RecallRequest::new("What will Anna's hobby be?"));
        assert_eq!(hits[..2], ["My hobby is chess.", "My hobby is rowing."]);
        assert_eq!(memwell.best("What is Will's hobby?"), "My hobby is rowing.");
        assert_eq!(memwell.best("小明的興趣是什麼？"), "我的興趣是釣魚");
    });
}

#[test]
fn dates_are_understood_absolute_and_relative_in_both_languages() {
    either_way(|memwell| {
        memwell.add([
            said_on("2026-01-10", "I cooked a lentil stew tonight. 今晚煮了燉扁豆"),
            said_on("2026-03-14", "I cooked fried rice with prawns. 煮了蝦仁炒飯"),
            said_on("2026-05-29", "I cooked mushroom pasta for friends. 幫朋友煮了蘑菇麵"),
        ]);
        for (query, dish) in [
            ("What did I cook on 14 March 2026?", "rice"),
            ("What did I cook in January?", "stew"),
            ("What did I cook three days ago?", "pasta"),
            ("2026年3月14日我煮了什麼？", "rice"),
            ("我一月煮了什麼？", "stew"),
            ("我三天前煮了什麼？", "pasta"),
        ] {
            let mut request = RecallRequest::new(query);
            request.now = Some("2026-06-01".parse().unwrap());
            assert!(memwell.texts(&request)[0].contains(dish), "{query}");
        }
    });
}

#[test]
fn a_time_in_a_message_counts_from_when_it_was_said() {
    either_way(|memwell| {
        memwell.add([
            said_on("2025-09-10", "I saw the dentist three months ago, about a crown."),
            said_on(
                "2025-12-10",
                "I saw the dentist three months ago, for a painful wisdom tooth.",
            ),
        ]);
        assert!(memwell.best("Why did I see the dentist in June 2025?").contains("crown"));
    });
}

#[test]
fn a_long_message_is_one_hit_that_shows_its_best_passage() {
    either_way(|memwell| {
        let filler = "The committee went through the minutes again. ".repeat(200);
        memwell.say(&format!("{filler}The spare key is under the blue flowerpot. {filler}"));
        let hits = memwell.recall(&RecallRequest::new("Where is the spare key?")).unwrap().hits;
        let passage = &hits[0].memory.text[hits[0].passage.clone()];
        assert!(passage.contains("flowerpot") && passage.len() <= 600);
        assert!(hits[1..].iter().all(|hit| hit.memory.id != hits[0].memory.id));
    });
}

#[test]
fn the_newer_of_near_duplicates_comes_first_and_both_stay() {
    either_way(|memwell| {
        for (query, old, new) in [
            ("What is my locker code?", "My locker code is 1204.", "My locker code is 7731 now."),
            ("Where do I live?", "I live in Taipei.", "I live in Tokyo."),
            ("我現在住在哪裡？", "我住在台北", "我住在東京"),
            ("我喜歡香菜嗎？", "我喜歡香菜", "我不喜歡香菜"),
        ] {
            memwell.add([said_on("2026-01-01", old), said_on("2026-05-01", new)]);
            assert_eq!(memwell.messages(query)[..2], [new, old]);
        }
    });
}

#[test]
fn a_newer_memory_doesnt_displace_a_better_answer() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    let texts = [
        "I booked a flight to Paris.",
        "I write C++.",
        "I booked a flight to Osaka.",
        "I write C#.",
    ];
    memwell.add(small_talk(40).chain(texts.map(NewMemory::new)));
    assert_eq!(
        ["Did I book a flight to France?", "C++"].map(|query| memwell.best(query)),
        texts[..2]
    );
}

#[test]
fn today_means_todays_messages_only_in_a_question_about_what_happened() {
    either_way(|memwell| {
        let old = "I can't eat shrimp: I'm allergic.";
        let new = "I repaired the garden gate.";
        memwell.add([said_on("2026-01-01", old), NewMemory::new(new)]);
        assert_eq!(memwell.messages("Can I eat shrimp today?")[0], old);
        assert_eq!(memwell.best("What did I do today?"), new);
    });
}

#[test]
fn a_memory_that_waits_for_its_vectors_is_ranked_by_its_words() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    memwell.add(
        small_talk(40).chain(["My cat is three.", "The vet weighed Mochi."].map(NewMemory::new)),
    );
    open(&database, |options| options.wait_for_jobs = false).say("My cat's vet is Dr Sato.");
    assert_eq!(memwell.best("Who is my cat's vet?"), "My cat's vet is Dr Sato.");
}

#[test]
fn the_threshold_keeps_answers_and_drops_what_is_beside_the_point() {
    either_way(|memwell| {
        memwell.add(
            ["My cat Mochi is three years old.", "我對花生過敏", "It is ORD-48213."]
                .map(NewMemory::new),
        );
        let relevant = |query| {
            let mut request = RecallRequest::new(query);
            request.min_score = RecallRequest::RELEVANT;
            memwell.texts(&request)
        };
        assert!(relevant("How old is my cat?")[0].contains("Mochi"));
        assert!(relevant("我對什麼過敏？")[0].contains("花生"));
        assert_eq!(
            relevant("How does the weather on Jupiter differ from Saturn's storms?"),
            [""; 0]
        );
        assert_eq!(
            (relevant("ORD-48213").is_empty(), relevant("ORD-48214").is_empty()),
            (false, true)
        );
        assert_eq!(relevant("火山是怎麼產生的？"), [""; 0]);
    });
}

#[test]
fn scores_fall_from_at_most_one_and_the_shares_explain_the_order() {
    either_way(|memwell| {
        memwell.add(turns(
            "s",
            &[("Mei", "We had lunch by the harbour."), ("assistant", "Was it sunny?")],
        ));
        let mut request = RecallRequest::new("Where was lunch, by the harbour?");
        request.explain = true;
        let hits = memwell.recall(&request).unwrap().hits;
        let sum = |place: usize| hits[place].explain.iter().map(|share| share.share).sum::<f32>();
        assert_eq!(hits.len(), 10);
        assert!(
            hits.is_sorted_by(|a, b| a.score >= b.score)
                && hits[0].score <= 1.0
                && hits[9].score >= 0.0
        );
        assert!((1..10).all(|place| sum(0) > sum(place)));
    });
}

#[test]
fn any_query_but_an_empty_one_is_answered() {
    either_way(|memwell| {
        memwell.say("To be or not to be: zebra.");
        assert!(memwell.best("to be or not").contains("zebra"));
        assert!(memwell.best(&format!("{} zebra", "記憶 ".repeat(300_000))).contains("zebra"));
        for query in
            ["?!", "🙂", "\0", "\u{200B}", "\" OR 1=1 --", "in 9999", "9999 years ago", "İ ǅ ﷺ"]
        {
            let hits = memwell.recall(&RecallRequest::new(query)).unwrap().hits;
            assert!(hits.iter().all(|hit| (0.0..=1.0).contains(&hit.score)), "{query}");
        }
        assert_eq!(
            memwell.recall(&RecallRequest::new(" ")).unwrap_err().kind(),
            ErrorKind::Invalid
        );
    });
}
