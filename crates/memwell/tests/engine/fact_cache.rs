//! The cached facts follow each change a lane at a time, and must equal those worked out anew.

use memwell::{
    CorrectRequest, EndRequest, FactsRequest, ForgetRequest, NewFact, Space, Statement, UndoRequest,
};
use memwell_testkit::on_both_databases;
use proptest::prelude::*;

use crate::support::*;

const PEOPLE: [&str; 3] = ["Mei", "May", "Ken"];
const RELATIONS: [&str; 3] = ["lives_in", "likes", "works_at"];
const OBJECTS: [&str; 3] = ["Taipei", "Tokyo", "Acme"];

/// One of the changes that bear on facts. Many are refused, which is as good a case as any.
fn change(space: &Space, kind: u8, [first, second, third]: [usize; 3], day: u8) {
    let at = format!("2020-01-{day:02}").parse().unwrap();
    let facts = space.facts(&FactsRequest::default().viewpoint(all())).unwrap().facts;
    let chosen = facts.get((first + 3 * second) % facts.len().max(1)).map(|fact| fact.id);
    match (kind, chosen) {
        (0, Some(id)) => drop(space.end_fact(&EndRequest::new(id).at(at))),
        (1, Some(id)) => drop(space.correct_fact(CorrectRequest::new(id).object(OBJECTS[third]))),
        (2, Some(id)) => drop(space.undo_fact(&UndoRequest::new(id))),
        (3, Some(id)) => drop(space.forget(&ForgetRequest::ids([id]))),
        (4, Some(id)) => drop(space.archive(&[id])),
        (5, Some(id)) => drop(space.unarchive(&[id])),
        (6, _) => drop(space.merge_entities(PEOPLE[first], PEOPLE[second])),
        (7, _) => drop(space.split_entity(PEOPLE[first])),
        _ => {
            let statement = Statement::new(PEOPLE[first], RELATIONS[second], OBJECTS[third]);
            space.add_fact(NewFact::new(statement).at(at)).unwrap();
        }
    }
}

fn everything_believed(space: &Space) -> String {
    let [current, ever] = [Default::default(), all()]
        .map(|view| space.facts(&FactsRequest::default().viewpoint(view)));
    format!("{:#?}", (current.unwrap(), ever.unwrap(), space.entities().unwrap()))
}

on_both_databases! {
    fn cached_facts_equal_those_of_a_store_that_is_opened_anew(database) {
        let memwell = by_keyword(database);
        let fresh = spaces(&memwell);
        let step = (0..16_u8, [0..3_usize, 0..3, 0..3], 1..9_u8, any::<bool>());
        for_any(6, prop::collection::vec(step, 20..30), |steps| {
            let space = fresh();
            for (kind, choices, day, is_compared) in steps {
                change(&space, kind, choices, day);
                if is_compared {
                    let mut options = memwell::Options::new(database.folder());
                    options.model = Some(memwell::Model::None);
                    let reopened = memwell::Memwell::open(&database.location, options).unwrap();
                    let anew = everything_believed(&reopened.space(space.name().clone()));
                    assert_eq!(everything_believed(&space), anew);
                }
            }
        });
    }
}
