//! Seeded random assertions, in many orders of arrival, against a plain model of the timeline.

use memwell::{
    CorrectRequest, EndRequest, Fact, FactsRequest, Kind, NewFact, RecallRequest, Space, Statement,
    UndoRequest, Viewpoint,
};
use memwell_testkit::{Database, on_both_databases};
use proptest::prelude::*;

use crate::support::*;

const CITIES: [&str; 3] = ["Taipei", "Tokyo", "Paris"];

/// Days are those of one month, and few, so that equal dates are common.
#[derive(Debug, Clone, Copy)]
struct Told {
    city: usize,
    from: Option<u8>,
    lasts: Option<u8>,
    /// No two of a case are said on the same day, which would be a full tie.
    said: u8,
}

fn day(number: u8) -> memwell::TimeInput {
    format!("2020-01-{number:02}").parse().unwrap()
}

impl Told {
    fn start(self) -> u8 {
        self.from.unwrap_or(self.said)
    }

    fn until(self) -> Option<u8> {
        self.lasts.map(|days| self.start() + days)
    }

    fn fact(self) -> NewFact {
        let mut statement = Statement::new("Mei", "lives_in", CITIES[self.city]);
        statement.from = self.from.map(day);
        statement.until = self.until().map(day);
        let mut fact = NewFact::new(statement);
        fact.at = Some(day(self.said));
        fact
    }
}

fn told(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Told>> {
    let one = (
        0..CITIES.len(),
        prop::option::weighted(0.7, 1..7_u8),
        prop::option::weighted(0.2, 1..5_u8),
    );
    let days = Just((1..=8).collect::<Vec<u8>>()).prop_shuffle();
    (prop::collection::vec(one, count), days).prop_map(|(all, days)| {
        all.into_iter()
            .zip(days)
            .map(|((city, from, lasts), said)| Told { city, from, lasts, said })
            .collect()
    })
}

/// Where she lives on each day, found by walking through the days.
fn by_day(told: &[Told]) -> Vec<Option<&'static str>> {
    let mut home: Option<(usize, Option<u8>)> = None;
    let on = |day| {
        home.take_if(|(_, until)| *until == Some(day));
        let mut today: Vec<_> = told.iter().filter(|told| told.start() == day).collect();
        today.sort_by_key(|told| told.said);
        for told in today {
            let planned = home.filter(|(city, _)| *city == told.city).and_then(|(_, until)| until);
            home = Some((told.city, planned.max(told.until())));
        }
        home.map(|(city, _)| CITIES[city])
    };
    (1..=13).map(on).collect()
}

fn facts(space: &Space, viewpoint: Viewpoint) -> Vec<Fact> {
    let mut request = FactsRequest::default();
    request.viewpoint = viewpoint;
    space.facts(&request).unwrap().facts
}

/// Without ids and times of recording, which differ from store to store.
fn timeline(space: &Space) -> Vec<String> {
    let line = |fact: Fact| {
        format!("{:?}", (fact.object, fact.valid_at, fact.invalid_at, fact.sources.len()))
    };
    facts(space, all()).into_iter().map(line).collect()
}

fn orders<T: Copy>(items: &[T]) -> Vec<Vec<T>> {
    if items.is_empty() {
        return vec![Vec::new()];
    }
    let starting_with = |first: usize| {
        let rest = [&items[..first], &items[first + 1..]].concat();
        orders(&rest).into_iter().map(move |order| [&[items[first]], &order[..]].concat())
    };
    (0..items.len()).flat_map(starting_with).collect()
}

fn assert_orders_agree(fresh: &impl Fn() -> Space, orders: &[Vec<Told>]) {
    let stored = orders.iter().map(|order| {
        let space = fresh();
        order.iter().for_each(|told| _ = space.add_fact(told.fact()).unwrap());
        space
    });
    let stored: Vec<_> = stored.collect();
    stored.iter().for_each(|space| assert_eq!(timeline(space), timeline(&stored[0])));
    for (number, expected) in (1..).zip(by_day(&orders[0])) {
        let held = facts(&stored[0], as_of(&day(number).to_string()));
        assert_eq!(
            held.iter().map(|fact| fact.object.as_deref().unwrap()).collect::<Vec<_>>(),
            Vec::from_iter(expected)
        );
    }
}

fn recalled_facts(space: &Space, viewpoint: Viewpoint) -> Vec<Fact> {
    let mut request = RecallRequest::new("Mei");
    request.k = 99;
    request.viewpoint = viewpoint;
    request.filter.kinds = vec![Kind::Fact];
    let mut facts: Vec<_> =
        space.recall(&request).unwrap().hits.into_iter().filter_map(|hit| hit.fact).collect();
    facts.sort_by_key(|fact| fact.id);
    facts
}

/// Some of these are refused, which must change nothing either.
fn change(space: &Space, kind: u8, told: Told) {
    let known = facts(space, all());
    let Some(id) = usize::from(told.said).checked_rem(known.len()).map(|place| known[place].id)
    else {
        space.add_fact(told.fact()).unwrap();
        return;
    };
    let mut end = EndRequest::new(id);
    let mut correction = CorrectRequest::new(id);
    end.at = Some(day(told.start()));
    correction.object = Some(CITIES[told.city].into());
    let mut many_valued = memwell::Ontology::default();
    many_valued.relations.extend((told.city > 0).then(|| ("lives_in".into(), Default::default())));
    match kind {
        0 => _ = space.end_fact(&end),
        1 => _ = space.correct_fact(correction),
        2 => _ = space.undo_fact(&UndoRequest::new(id)),
        3 => _ = space.merge_entities("Paris", CITIES[told.city]),
        4 => _ = space.split_entity("Paris"),
        5 => _ = space.set_ontology(many_valued).unwrap(),
        _ => _ = space.add_fact(told.fact()).unwrap(),
    }
}

on_both_databases! {
    fn every_order_of_arrival_gives_the_same_timeline(database) {
        let memwell = by_keyword(database);
        let fresh = spaces(&memwell);
        let there_and_back = [0, 1, 0].into_iter().zip(1..).map(|(city, n)| Told { city, from: Some(n), lasts: None, said: 9 - n });
        assert_orders_agree(&fresh, &orders(&there_and_back.collect::<Vec<_>>()));
        for_any(8, told(3..5), |told| assert_orders_agree(&fresh, &orders(&told)));
        let shuffled = told(6..9).prop_flat_map(|told| prop::collection::vec(Just(told).prop_shuffle(), 3));
        for_any(20, shuffled, |orders| assert_orders_agree(&fresh, &orders));
    }

    fn known_at_reproduces_what_was_believed_at_each_moment(database) {
        let memwell = by_keyword(database);
        let reader = by_keyword(database);
        let fresh = spaces(&memwell);
        for_any(20, (told(8..9), prop::collection::vec(0..12_u8, 16)), |(told, kinds)| {
            let space = fresh();
            let mut moments = Vec::new();
            let follower = reader.named(space.name().as_str());
            for (&told, kind) in told.iter().cycle().zip(kinds) {
                change(&space, kind, told);
                let believed = facts(&space, all());
                assert_eq!(recalled_facts(&follower, all()).len(), believed.len());
                moments.push((instant(), believed, recalled_facts(&follower, Viewpoint::default())));
            }
            for (moment, believed, recalled) in moments {
                let mut then = known_at(moment);
                assert_eq!(recalled_facts(&space, then), recalled);
                then.all = true;
                assert_eq!(facts(&space, then), believed);
            }
        });
    }
}

#[test]
fn messages_give_the_same_timeline_in_any_order_and_batch() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let fresh = spaces(&memwell);
    let said = [
        ("2026-01-05", "I live in Taipei."),
        ("2026-03-09", "I live in Paris."),
        ("2026-03-10", "I moved to Tokyo last week."),
        ("2026-06-01", "I no longer live in Tokyo."),
    ];
    let at_once = |order: &[(&str, &str)]| {
        let space = fresh();
        space
            .import(order.iter().map(|(at, text)| ((), said_on(at, text))), |(), error| {
                panic!("{error}")
            })
            .unwrap();
        timeline(&space)
    };
    let expected = at_once(&said);
    assert_eq!(expected.len(), 3);
    for order in orders(&said) {
        let space = fresh();
        order.iter().for_each(|(at, text)| _ = space.remember(said_on(at, text)).unwrap());
        assert_eq!(
            (timeline(&space), at_once(&order)),
            (expected.clone(), expected.clone()),
            "{order:?}"
        );
    }
}
