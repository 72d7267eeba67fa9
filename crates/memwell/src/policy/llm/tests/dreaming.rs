use super::*;
use crate::Entity;
use crate::policy::Purpose;

fn material(purpose: Purpose, count: usize) -> Material {
    let memory = |n| said(0, &format!("Entry {n}. {}", "More words. ".repeat(40)));
    Material::new(purpose, "Title", (0..count).map(memory).collect())
}

#[test]
fn a_summary_cites_exactly_what_the_model_read() {
    for (purpose, noun, reads_the_end) in [
        (Purpose::Session, "conversation", true),
        (Purpose::Document, "document", true),
        (Purpose::Profile, "profile", false),
    ] {
        let mut material = material(purpose, 500);
        material.memories[0].role = Role::Tool;
        let (llm, server) = llm(|_| ());
        server.push(Reply::openai(r#"{"summ"#)).push(Reply::openai(r#"{"summary":"Words."}"#));
        let summary = llm.summarise(&material, &mut Meter::default()).unwrap().unwrap();
        let request = server.requests().remove(0);
        assert!(request.instructions().contains(noun) && request.body.len() < 40 << 10);
        let was_read = |(n, _): &(usize, &Memory)| request.body.contains(&format!("Entry {n}."));
        let read = material.memories.iter().enumerate().filter(was_read);
        assert_eq!(summary, Summary::new("Words.", read.map(|(_, memory)| memory.id).collect()));
        assert_eq!(summary.sources[0], material.memories[1].id);
        assert_eq!(summary.sources.contains(&material.memories[499].id), reads_the_end);
    }
}

#[test]
fn too_little_to_say_is_no_summary() {
    let (llm, server) = llm(|_| ());
    let short = Material { memories: vec![said(0, "Hi")], ..material(Purpose::Session, 0) };
    server.push(Reply::openai(r#"{"summary":""}"#));
    let mut meter = Meter::default();
    for material in [short, material(Purpose::Profile, 0), material(Purpose::Session, 3)] {
        assert_eq!(llm.summarise(&material, &mut meter).unwrap(), None);
    }
    assert_eq!(meter.usage.calls, 1);
}

fn entity(name: &str, entity_type: &str) -> Entity {
    let entity_type = Some(entity_type.into());
    Entity { name: name.into(), entity_type, aliases: Vec::new(), facts: 1 }
}

#[test]
fn only_plausible_duplicates_are_passed_on() {
    let entities =
        [("New York", "place"), ("NYC", "place"), ("Mei", "person"), ("Gotham", "place")];
    let facts = [
        ("Ann", "Is a nurse"),
        ("Ann", "Works in nursing"),
        ("Bob", "Is a nurse"),
        ("Bob", "Placed order 17"),
        ("Bob", "Placed order 71"),
    ];
    let survey = Survey {
        entities: entities.map(|(name, sort)| entity(name, sort)).into(),
        facts: facts.map(|(subject, text)| fact(subject, text)).into(),
    };
    let pairs = [(1, 2), (2, 1), (2, 4), (1, 3), (3, 3), (5, 7), (5, 6), (8, 9), (4, 5), (0, 99)];
    let pairs = pairs.map(|(keep, same)| json!({"keep": keep, "same": same}));
    let (llm, server) = llm(|_| ());
    server.push(Reply::openai(json!({"duplicates": pairs})));
    let expected = [
        Duplicate::Entities { alias: "NYC".into(), entity: "New York".into() },
        Duplicate::Facts(survey.facts[0].id, survey.facts[1].id),
    ];
    assert_eq!(llm.consolidate(&survey, &mut Meter::default()).unwrap(), expected);
}

#[test]
fn a_survey_takes_at_most_one_bounded_call() {
    let (llm, server) = llm(|_| ());
    let mut meter = Meter::default();
    assert_eq!(llm.consolidate(&Survey::default(), &mut meter).unwrap(), []);
    let survey = Survey {
        entities: (0..2000).map(|n| entity(&format!("Town {n}"), "place")).collect(),
        facts: (0..2000).map(|n| fact("Mei", &format!("Went to Town {n}"))).collect(),
    };
    server.answer_with(|_| Reply::openai("None that I can see."));
    llm.consolidate(&survey, &mut meter).unwrap_err();
    assert_eq!(meter.usage.calls, 1);
    assert!(server.requests()[0].data().to_string().len() < 20 << 10);
}
