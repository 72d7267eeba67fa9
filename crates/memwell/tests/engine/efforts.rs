use std::time::Duration;

use memwell::{ContextRequest, Effort, Event, Hit, Model, NewMemory, Options, RecallRequest};
use memwell_testkit::{Database, cross_encoder_folder, model_cache, model_folder};

use crate::support::*;

const CELLO: &str = "I have practised the cello since school.";
const QUERY: &str = "Which musical instrument?";

fn filled(database: &Database, adjust: impl FnOnce(&mut Options)) -> Fixture {
    let memwell = open(database, adjust);
    memwell.add(small_talk(40).chain([CELLO, "我對花生過敏", "我的貓叫麻糬"].map(NewMemory::new)));
    memwell
}

/// With the default model, and an empty cache.
fn from_a_folder(options: &mut Options) {
    options.model = Some(Model::Folder(model_folder()));
}

fn with_both_models(options: &mut Options) {
    cross_encoder_folder();
    options.model_cache = model_cache();
    options.deep_deadline = Duration::from_secs(3600);
}

fn hits(memwell: &Fixture, query: &str, effort: Effort) -> Vec<Hit> {
    let mut request = RecallRequest::new(query);
    request.effort = effort;
    request.explain = true;
    memwell.recall(&request).unwrap().hits
}

fn scored(memwell: &Fixture, query: &str, effort: Effort) -> Vec<(String, f32)> {
    hits(memwell, query, effort).into_iter().map(|hit| (hit.memory.text, hit.score)).collect()
}

fn unmet(memwell: &Fixture) -> usize {
    memwell.heard(|event| matches!(event, Event::EffortUnmet(_)))
}

#[test]
fn fast_goes_by_meaning_from_a_table_that_is_made_once_and_mended() {
    let database = Database::sqlite();
    let made = |memwell: &Fixture| memwell.heard(|event| matches!(event, Event::ComputingLexicon));
    let memwell = filled(&database, from_a_folder);
    let first = scored(&memwell, QUERY, Effort::Fast);
    assert_eq!((&*first[0].0, made(&memwell)), (CELLO, 1));
    assert_ne!(first, scored(&memwell, QUERY, Effort::Normal));
    assert_eq!(scored(&memwell, "過敏", Effort::Fast)[0].0, "我對花生過敏");
    for query in ["?", "the", "🙂", &"instrument ".repeat(500)] {
        assert!(scored(&memwell, query, Effort::Fast).iter().all(|(_, score)| score.is_finite()));
    }

    let again = open(&database, from_a_folder);
    assert_eq!((scored(&again, QUERY, Effort::Fast), made(&again)), (first.clone(), 0));
    drop(again);

    // A server doesn't wait for the table, and answers at `normal` meanwhile.
    let files = std::fs::read_dir(database.folder().join("models/memwell")).unwrap();
    let table = files.map(|file| file.unwrap().path()).find(|path| path.is_file()).unwrap();
    let mut bytes = std::fs::read(&table).unwrap();
    bytes[5000] ^= 1;
    std::fs::write(table, bytes).unwrap();
    let server = open(&database, |options| {
        from_a_folder(options);
        options.responsive = true;
    });
    let meanwhile = scored(&server, QUERY, Effort::Fast);
    assert_eq!((meanwhile, unmet(&server)), (scored(&server, QUERY, Effort::Normal), 1));
    let is_mended = (0..1200).any(|_| {
        std::thread::sleep(Duration::from_millis(250));
        scored(&server, QUERY, Effort::Fast) == first
    });
    assert!(is_mended);
}

#[test]
fn deep_adds_the_cross_encoders_verdict_to_the_other_signals() {
    let database = Database::sqlite();
    let memwell = filled(&database, with_both_models);
    let [normal, deep] = [Effort::Normal, Effort::Deep].map(|effort| {
        let best = hits(&memwell, "Since when do I play music?", effort).remove(0);
        assert_eq!(best.memory.text, CELLO);
        Vec::from_iter(best.explain.into_iter().map(|share| (share.signal, share.share)))
    });
    let (added, others): (Vec<_>, Vec<_>) =
        deep.into_iter().partition(|(signal, _)| signal == "cross_encoder");
    assert!(added[0].1 > 0.0 && others == normal, "{added:?}");

    // It reads only English.
    let [normal, deep] = [Effort::Normal, Effort::Deep].map(|it| scored(&memwell, "我的過敏", it));
    assert_eq!((normal.len(), normal), (2, deep));
    assert_eq!(unmet(&memwell), 0);
}

#[test]
fn deep_is_normal_after_its_deadline_or_without_its_model() {
    let database = Database::sqlite();
    let hurried = filled(&database, |options| {
        with_both_models(options);
        options.deep_deadline = Duration::ZERO;
    });
    let normal = scored(&hurried, QUERY, Effort::Normal);
    assert_eq!(scored(&hurried, QUERY, Effort::Deep), normal);

    let offline = open(&database, from_a_folder);
    assert_eq!((scored(&offline, QUERY, Effort::Deep), unmet(&offline)), (normal, 1));
    let mut request = ContextRequest::new(500);
    request.query = Some(QUERY.into());
    request.effort = Effort::Deep;
    request.min_score = 0.0;
    assert!(offline.context(&request).unwrap().text.contains(CELLO));
    assert_eq!(unmet(&offline), 1);
}

#[test]
fn without_a_model_every_effort_goes_by_keyword() {
    let database = Database::sqlite();
    let memwell = filled(&database, |options| options.model = Some(Model::None));
    let [fast, normal, deep] =
        [Effort::Fast, Effort::Normal, Effort::Deep].map(|it| scored(&memwell, "cello lunch", it));
    assert!(!normal.is_empty() && fast == normal && deep == normal);
    assert_eq!(unmet(&memwell), 0);
}
