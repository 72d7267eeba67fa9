use memwell::{
    DocumentFormat, ForgetRequest, Kind, Memory, NewDocument, RecallRequest, Section, Trust,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

/// Each section has its first line for a heading, and starts ten lines after the last.
fn handbook(texts: &[&str]) -> NewDocument {
    let section = |(text, line): (&&str, u32)| {
        let mut section = Section::new(*text);
        section.headings = text.lines().take(1).map(String::from).collect();
        section.line = Some(line);
        section
    };
    let sections = texts.iter().zip((1..).step_by(10)).map(section).collect();
    let mut document = NewDocument::new("/notes/handbook.md", DocumentFormat::Markdown, sections);
    document.source = Some("handbook.md".into());
    document.mine = true;
    document
}

fn of_kind(memwell: &Fixture, kind: Kind) -> Vec<Memory> {
    everything(memwell).into_iter().filter(|memory| memory.kind == kind).collect()
}

const LEAVE: &str = "Leave\nStaff get twenty days of paid leave. Unused leave expires in March. Ask your manager two weeks ahead.";
const TRAVEL: &str = "Travel\nBook trains for short trips. Flights need written approval. Keep every travel receipt.";
const HOME: &str = "About me\nI live in Taipei.";

on_both_databases! {
    fn a_changed_file_replaces_its_passages_with_their_facts_and_summary(database) {
        let memwell = with_model(database);
        let reader = with_model(database);
        let first = memwell.import_document(handbook(&[HOME, LEAVE, TRAVEL])).unwrap();
        assert_eq!((first.stored, first.facts), (3, 1));
        let find = || reader.recall(&RecallRequest::new("approval for flying")).unwrap().hits.remove(0).memory;
        let travel = find();
        assert_eq!((&travel.source[..], &travel.place.unwrap().to_string()[..]), ("handbook.md", "Travel, lines 21–22"));
        let changes = memwell.stats().unwrap().changes;
        assert_eq!(memwell.import_document(handbook(&[HOME, LEAVE, TRAVEL])).unwrap().duplicate, 3);
        assert_eq!(memwell.stats().unwrap().changes, changes);

        let second = memwell.import_document(handbook(&[TRAVEL, &LEAVE.replace("twenty", "thirty")])).unwrap();
        assert_eq!((second.stored, second.duplicate, second.removed), (1, 1, 2));
        assert_eq!((find().id, find().place.unwrap().lines), (travel.id, Some((1, 2))));
        let all = everything(&reader);
        assert!(all.iter().all(|memory| !memory.text.contains("twenty") && !memory.text.contains("Taipei")));
        assert_eq!((all.len(), of_kind(&reader, Kind::Summary).len()), (3, 1));

        assert_eq!(memwell.import_document(handbook(&[HOME])).unwrap().stored, 1);
    }

    fn a_less_trusted_import_cant_replace_a_document(database) {
        let memwell = by_keyword(database);
        memwell.import_document(handbook(&[LEAVE])).unwrap();
        let mut planted = handbook(&[HOME, LEAVE, TRAVEL]);
        planted.trust = Some(Trust::External);
        let error = memwell.import_document(planted.clone()).unwrap_err();
        assert!(error.to_string().contains("which external can't replace"), "{error}");

        planted.location = "/downloads/handbook.md".into();
        assert_eq!(memwell.import_document(planted).unwrap().facts, 0);
        assert_eq!((of_kind(&memwell, Kind::Passage).len(), of_kind(&memwell, Kind::Summary)[0].trust), (4, Trust::External));
    }

    fn a_forgotten_passage_stays_forgotten(database) {
        let memwell = by_keyword(database);
        memwell.import_document(handbook(&[LEAVE])).unwrap();
        memwell.forget(&ForgetRequest::ids([everything(&memwell)[0].id])).unwrap();
        let again = memwell.import_document(handbook(&[LEAVE, HOME])).unwrap();
        assert_eq!((again.blocked, again.stored), (1, 1));
    }
}

#[test]
fn a_long_section_is_split_between_paragraphs_and_found_by_its_heading() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let paragraphs = (0..12).map(|n| format!("Step {n}. {}", "轉動把手，再等一下。".repeat(12)));
    let text = format!("Espresso machine\n\n{}\n", paragraphs.collect::<Vec<_>>().join("\n\n"));
    memwell.import_document(handbook(&[&text, " \n\n"])).unwrap();

    let mut passages = of_kind(&memwell, Kind::Passage);
    passages.sort_by_key(|passage| passage.place.as_ref().unwrap().number);
    assert!(passages.len() > 2);
    assert_eq!(
        passages.iter().map(|p| &p.text[..]).collect::<Vec<_>>().join("\n\n"),
        text.trim_end()
    );
    for passage in &passages {
        let (first, last) = passage.place.as_ref().unwrap().lines.unwrap();
        assert_eq!(
            text.lines()
                .take(last as usize)
                .skip(first as usize - 1)
                .collect::<Vec<_>>()
                .join("\n"),
            passage.text
        );
    }
    let mut request = RecallRequest::new("espresso");
    request.filter.kinds = vec![Kind::Passage];
    assert_eq!(memwell.texts(&request).len(), passages.len());
}

#[test]
fn a_document_over_the_limit_is_refused_whole() {
    let database = Database::sqlite();
    let memwell = open(&database, |options| options.limits.document_bytes = 150);
    let error = memwell.import_document(handbook(&[LEAVE, TRAVEL])).unwrap_err();
    assert!(error.hint().unwrap().contains("limits.document_bytes"), "{error}");
    assert_eq!(everything(&memwell), []);
}

#[test]
fn a_sentence_that_an_edit_leaves_alone_keeps_its_fact_and_its_time() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let import = |at: &str, text: &str| {
        let mut document = handbook(&[text]);
        document.at = Some(at.parse().unwrap());
        memwell.import_document(document).unwrap();
    };
    import("2026-01-01", "Me\n\nI live in Taipei. The boiler is nwe.");
    memwell.remember(said_on("2026-06-01", "I live in Tokyo.")).unwrap();
    let before = memwell.facts_at(all());
    import("2026-09-01", "Me\n\nI live in Taipei. The boiler is new.");
    let after = memwell.facts_at(all());
    assert_eq!(memwell.timeline(), ["Taipei 2026-01-01..2026-06-01", "Tokyo 2026-06-01.."]);
    assert_eq!(
        (after[0].id, &after[0].sources),
        (before[0].id, &vec![of_kind(&memwell, Kind::Passage)[0].id])
    );

    import("2026-10-01", "Me\n\nTom thinks I live in Taipei. The boiler is new.");
    assert_eq!(memwell.timeline(), ["Tokyo 2026-06-01.."]);
}

#[test]
fn a_document_that_was_trusted_by_mistake_is_lowered_by_force() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.state("I lives_in Oslo");
    let mut document = handbook(&[HOME]);
    assert_eq!(memwell.import_document(document.clone()).unwrap().facts_ended, 1);
    document.trust = Some(Trust::External);
    document.force = true;
    memwell.import_document(document).unwrap();
    assert_eq!(memwell.believed(), ["The user lives in Oslo"]);
}

#[test]
fn a_passage_comes_before_the_summary_that_repeats_it() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    memwell.import_document(handbook(&[LEAVE, TRAVEL])).unwrap();
    let summary = of_kind(&memwell, Kind::Summary).remove(0).text;
    for line in summary.lines() {
        assert_ne!(memwell.best(line), summary, "{line}");
    }
}
