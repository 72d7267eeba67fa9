//! Seeded random operations, against a plain list of what should be stored.

use std::collections::{BTreeSet, HashMap};

use memwell::{EditRequest, ErrorKind, ForgetRequest, MemoryId, RecallRequest, Status};
use memwell_testkit::Database;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::*;

const WORDS: [&str; 8] = ["apple", "river", "violin", "tokyo", "花生", "貓", "copper", "winter"];
const SPACES: [&str; 2] = ["a", "A"];

#[derive(Debug, Clone)]
enum Operation {
    Remember(Draft),
    Edit {
        place: usize,
        text: String,
        if_version: Option<u32>,
    },
    Forget(usize),
    /// Enough small talk for a few of them to fill a segment.
    Flood,
    Work,
    Reindex,
    Reopen,
    Recall(&'static str),
}

#[derive(Debug, Clone, PartialEq)]
struct Draft {
    text: String,
    reference: Option<u8>,
    session: Option<u8>,
    day: u8,
}

fn operation() -> impl Strategy<Value = Operation> {
    let word = || proptest::sample::select(&WORDS[..]);
    let text = move || prop::collection::vec(word(), 1..4).prop_map(|words| words.join(" "));
    let draft = (text(), prop::option::of(0..6_u8), prop::option::of(0..3_u8), 1..4_u8)
        .prop_map(|(text, reference, session, day)| Draft { text, reference, session, day });
    prop_oneof![
        12 => draft.prop_map(Operation::Remember),
        4 => (any::<usize>(), text(), prop::option::of(1..3_u32))
            .prop_map(|(place, text, if_version)| Operation::Edit { place, text, if_version }),
        3 => any::<usize>().prop_map(Operation::Forget),
        2 => Just(Operation::Flood),
        3 => Just(Operation::Work),
        1 => Just(Operation::Reindex),
        1 => Just(Operation::Reopen),
        8 => word().prop_map(Operation::Recall),
    ]
}

struct Expected {
    id: MemoryId,
    first: Draft,
    text: String,
    version: u32,
    is_forgotten: bool,
}

#[derive(Default)]
struct ExpectedSpace {
    memories: Vec<Expected>,
    flooded: usize,
}

impl ExpectedSpace {
    fn living(&self) -> impl Iterator<Item = &Expected> {
        self.memories.iter().filter(|memory| !memory.is_forgotten)
    }

    fn pick(&mut self, place: usize) -> Option<&mut Expected> {
        let place = place.checked_rem(self.memories.len())?;
        self.memories.get_mut(place)
    }

    fn remember(&mut self, space: &memwell::Space, draft: &Draft) {
        let mut new = said_on(&format!("2026-03-0{}", draft.day), &draft.text);
        new.reference = draft.reference.map(|n| n.to_string());
        new.session = draft.session.map(|n| n.to_string());
        let reply = space.remember(new).map(|r| (r.status, r.id)).map_err(|error| error.kind());
        let same_ref =
            |m: &&Expected| draft.reference.is_some() && m.first.reference == draft.reference;
        match self.memories.iter().find(same_ref) {
            Some(known) if known.is_forgotten => assert_eq!(reply, Ok((Status::Blocked, None))),
            Some(known) if known.first == *draft => {
                assert_eq!(reply, Ok((Status::Duplicate, Some(known.id))))
            }
            Some(_) => assert_eq!(reply, Err(ErrorKind::Conflict)),
            None => {
                let Ok((Status::Stored, Some(id))) = reply else { panic!("{reply:?}") };
                let first = draft.clone();
                let text = draft.text.clone();
                self.memories.push(Expected { id, first, text, version: 1, is_forgotten: false });
            }
        }
    }

    fn edit(&mut self, space: &memwell::Space, place: usize, text: &str, if_version: Option<u32>) {
        let Some(memory) = self.pick(place) else { return };
        let mut request = EditRequest::new(memory.id);
        request.text = Some(text.into());
        request.if_version = if_version;
        let expected = if memory.is_forgotten {
            Err(ErrorKind::NotFound)
        } else if if_version.is_some_and(|version| version != memory.version) {
            Err(ErrorKind::Conflict)
        } else {
            memory.version += u32::from(memory.text != text);
            memory.text = text.into();
            Ok(memory.version)
        };
        assert_eq!(space.edit(request).map(|m| m.version).map_err(|error| error.kind()), expected);
    }

    fn forget(&mut self, space: &memwell::Space, place: usize) {
        let Some(memory) = self.pick(place) else { return };
        assert_eq!(space.forget(&ForgetRequest::ids([memory.id])).is_err(), memory.is_forgotten);
        memory.is_forgotten = true;
    }

    fn assert_is_listed_by(&self, space: &memwell::Space) {
        let mut expected: Vec<_> = self.living().collect();
        expected.sort_by_key(|memory| memory.first.day);
        let listed = everything(space);
        assert_eq!(listed.len(), expected.len() + self.flooded);
        for (listed, expected) in listed.iter().zip(expected.iter().rev()) {
            assert_eq!(
                (listed.id, &listed.text, listed.version),
                (expected.id, &expected.text, expected.version)
            );
        }
    }
}

/// Returns what each recall gave, without the ids, which differ from store to store.
fn run(
    database: &Database,
    has_model: bool,
    steps: &[(usize, Operation)],
) -> Vec<Vec<(String, f32)>> {
    let open = || match has_model {
        false => by_keyword(database),
        true => open(database, |options| {
            options.model_cache = memwell_testkit::model_cache();
            options.wait_for_jobs = false;
            // The test's own model of a store has no facts, and the reader may find one in random words.
            options.policy = std::sync::Arc::new(memwell::policy::KeepAll);
        }),
    };
    // The reader's index follows the log from the start, while the writer's is loaded anew.
    let mut writer = open();
    let reader = open();
    let mut spaces = HashMap::<&str, ExpectedSpace>::new();
    let mut recalls = Vec::new();
    for (which, operation) in steps {
        let name = SPACES[*which];
        let space = writer.named(name);
        let expected = spaces.entry(name).or_default();
        match operation {
            Operation::Remember(draft) => expected.remember(&space, draft),
            Operation::Edit { place, text, if_version } => {
                expected.edit(&space, *place, text, *if_version)
            }
            Operation::Forget(place) => expected.forget(&space, *place),
            Operation::Flood => {
                expected.flooded += 600;
                let talk = std::iter::repeat_n(
                    ((), said_on("2020-01-01", "Hello there")),
                    expected.flooded,
                );
                assert_eq!(space.import(talk, |(), error| panic!("{error}")).unwrap().stored, 600);
            }
            Operation::Work => _ = space.work().unwrap(),
            Operation::Reindex => _ = space.reindex(&Default::default()).unwrap(),
            Operation::Reopen => writer = open(),
            Operation::Recall(word) => {
                let mut request = RecallRequest::new(*word);
                request.k = 100;
                let hits = reader.named(name).recall(&request).unwrap().hits;
                assert_eq!(space.recall(&request).unwrap().hits, hits);
                let holding: BTreeSet<_> =
                    expected.living().filter(|m| m.text.contains(word)).map(|m| m.id).collect();
                let matched =
                    hits.iter().filter(|hit| !hit.matches.is_empty()).map(|hit| hit.memory.id);
                assert_eq!(matched.collect::<BTreeSet<_>>(), holding);
                recalls.push(hits.into_iter().map(|hit| (hit.memory.text, hit.score)).collect());
            }
        }
        expected.assert_is_listed_by(&reader.named(name));
    }
    recalls
}

fn check(cases: u32, has_model: bool, with_postgres: bool) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        max_shrink_iters: 60,
        failure_persistence: None,
        ..Config::default()
    };
    let steps =
        prop::collection::vec((prop_oneof![3 => Just(0), 1 => Just(1)], operation()), 40..80);
    let outcome = TestRunner::new(config).run(&steps, |steps| {
        let on_sqlite = run(&Database::sqlite(), has_model, &steps);
        if with_postgres {
            assert_eq!(run(&Database::postgres(), has_model, &steps), on_sqlite);
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn sqlite_matches_the_model() {
    check(3, false, false);
}

#[test]
#[ignore = "needs PostgreSQL, which scripts/test starts"]
fn both_databases_match_the_model_and_each_other_by_keyword() {
    check(12, false, true);
}

#[test]
#[ignore = "needs PostgreSQL, which scripts/test starts"]
fn both_databases_match_the_model_and_each_other_with_vectors() {
    check(5, true, true);
}
