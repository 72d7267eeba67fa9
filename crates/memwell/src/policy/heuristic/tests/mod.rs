mod allergies;
mod chinese;
mod english;
mod jobs;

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
    assert_eq!(said_by_mei("My mother lives in Oslo")[0].statement.subject, "Mei's mother");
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
