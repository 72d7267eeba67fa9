//! The shipped weights on a small English conversation, which was written for this test.

use memwell::tuning::{Ranker, Tuning};
use memwell::{Kind, RecallRequest, Space};
use memwell_testkit::Database;

use crate::support::*;

/// A date starts a session.
const CONVERSATION: &str = "\
2025-03-02
Nora: Morning, Theo! I finally adopted a greyhound from the shelter on Saturday.
Theo: Wow, a dog! That is wonderful. What did you call him?
Nora: Biscuit, because of his colour.
Theo: I would love a pet, but fur makes me sneeze, so I keep two goldfish.
Nora: Do you still play an instrument? You used to practise so much.
Theo: I took up the cello again in January, after ten years without it.
Nora: Great, an instrument is such a good way to relax.
Theo: My landlord put the rent up to 1,400 a month, so I am looking at other flats.
2025-04-13
Theo: I ran a half marathon this morning, and my knees are ruined.
Nora: Amazing! How long did the race take you?
Theo: Two hours and six minutes.
Nora: I spent the day repainting the kitchen a dark green.
Theo: Nice! Painting a kitchen sounds harder than any race.
Nora: My mother turns seventy in June, so I am sewing a quilt for her.
Theo: What a lovely gift! Mothers deserve a good birthday present.
Nora: I can't eat prawns any more. They gave me a rash and I ended up in hospital.
2025-05-25
Nora: I handed in my notice at the bank. From July I will teach maths at a secondary school.
Theo: Congratulations on the new job! Why did you want to leave?
Nora: The night shifts were wearing me out, and I missed working with children.
Theo: I am still at the brewery, and they made me head of the bottling line last week.
Nora: Well done! Are you going anywhere on holiday this summer?
Theo: Two weeks in Slovenia, mostly camping by the lakes.
Nora: I went to Lisbon with my cousin last autumn and ate far too many custard tarts.
Theo: Holidays are the best. I always eat too much on a trip.
2025-07-06
Theo: Somebody stole my bicycle outside the library yesterday.
Nora: Oh no, that is awful! How do you get to work now?
Theo: On the number 14 tram, which takes twice as long.
Nora: I spent the day at the allotment, picking tomatoes and runner beans.
Theo: Do you grow vegetables every year? I know nothing about gardens.
Nora: Only since last spring. I am reading a biography of Marie Curie in the evenings.
Theo: I like a good book. I just finished a thriller about a submarine.
Nora: My brother Felix is getting married in a castle in Wales.
2025-09-14
Nora: I spent the day at the dentist, who pulled one of my wisdom teeth.
Theo: Ouch! I broke my wrist in August when I fell off a ladder.
Nora: That sounds painful. Did you ever find a new flat?
Theo: Yes, a small one above a bakery in Leith.
Nora: I have started evening classes in Japanese, on Tuesdays.
Theo: Good for you! Learning a language is hard. I gave up on French twice.
Nora: I am terrified of flying, so I doubt that I will ever see Tokyo.
Theo: My daughter lost her first tooth and wants five pounds for it.";

/// Each with words from the one message that answers it.
const QUESTIONS: [(&str, &str); 28] = [
    ("What breed of dog does Nora have?", "greyhound"),
    ("What is Nora's dog called?", "Biscuit"),
    ("What pets does Theo have?", "goldfish"),
    ("Which instrument does Theo play?", "cello"),
    ("How much did Theo pay for housing?", "1,400"),
    ("How long did Theo's race take?", "Two hours"),
    ("What colour is Nora's kitchen?", "dark green"),
    ("What birthday present is Nora making for her mum?", "quilt"),
    ("Which seafood is Nora allergic to?", "prawns"),
    ("What is Nora's new job?", "teach maths"),
    ("Why did Nora leave the bank?", "night shifts"),
    ("What promotion did Theo get?", "bottling"),
    ("Where is Theo going on holiday?", "Slovenia"),
    ("Which city did Nora visit on her trip?", "Lisbon"),
    ("What happened to Theo's bike?", "stole"),
    ("How does Theo get to work?", "tram"),
    ("What vegetables does Nora grow?", "tomatoes"),
    ("Which book is Nora reading?", "Marie Curie"),
    ("Which book did Theo read?", "submarine"),
    ("Where is the wedding of Nora's sibling?", "castle"),
    ("How did Theo injure himself?", "wrist"),
    ("Where is Theo's new flat?", "Leith"),
    ("Which language is Nora learning?", "Japanese"),
    ("What is Nora afraid of?", "terrified"),
    ("Does Theo have children?", "daughter"),
    ("How did Nora spend the day on 13 April 2025?", "repainting"),
    ("How did Nora spend the day on 6 July 2025?", "allotment"),
    ("How did Nora spend the day on 14 September 2025?", "dentist"),
];

const OFF_TOPIC: [&str; 3] = [
    "What is the boiling point of mercury?",
    "How do I undo a git rebase?",
    "Who won the battle of Hastings?",
];

/// How many answers must be the first hit. The shipped weights have 23, and a new fit may lose two.
const LEAST_RIGHT: usize = 21;

fn converse(memwell: &Fixture) {
    let mut date = "";
    let mut turns = Vec::new();
    for line in CONVERSATION.lines() {
        let Some((speaker, text)) = line.split_once(": ") else {
            date = line;
            continue;
        };
        let mut turn = said_on(date, text);
        turn.speaker = Some(speaker.into());
        turn.session = Some(date.into());
        turns.push(turn);
    }
    memwell.add(turns);
}

/// The first hit, if it is relevant.
fn answer(space: &Space, ranker: &Ranker, question: &str) -> Option<String> {
    let mut request = RecallRequest::new(question);
    request.filter.kinds = vec![Kind::Message];
    request.min_score = RecallRequest::RELEVANT;
    request.now = Some("2025-10-01".parse().unwrap());
    let hits =
        space.recall_tuned(&request, &mut Tuning { ranker, ..Tuning::shipped() }).unwrap().hits;
    hits.into_iter().next().map(|hit| hit.memory.text)
}

fn missed(space: &Space, ranker: &Ranker) -> Vec<&'static str> {
    let is_missed = |(question, words): &(&str, &str)| {
        !answer(space, ranker, question).is_some_and(|text| text.contains(words))
    };
    QUESTIONS.into_iter().filter(is_missed).map(|(question, _)| question).collect()
}

#[test]
fn the_shipped_weights_put_the_answer_first_and_spoilt_ones_do_not() {
    let database = Database::sqlite();
    let memwell = with_model(&database);
    converse(&memwell);

    let shipped = Ranker::shipped();
    let missed_as_shipped = missed(&memwell, shipped);
    println!(
        "shipped: {} right, missed {missed_as_shipped:#?}",
        QUESTIONS.len() - missed_as_shipped.len()
    );
    assert!(QUESTIONS.len() - missed_as_shipped.len() >= LEAST_RIGHT);
    assert_eq!(OFF_TOPIC.map(|question| answer(&memwell, shipped, question)), [None, None, None]);

    type Spoil = fn(&mut [f32]);
    let spoilers: [(&str, Spoil); 6] = [
        ("zeroed", |weights| weights.fill(0.0)),
        ("negated", |weights| weights.iter_mut().for_each(|weight| *weight = -*weight)),
        ("reversed", |weights| weights.reverse()),
        ("moved by 1", |weights| weights.rotate_left(1)),
        ("moved by 7", |weights| weights.rotate_left(7)),
        ("moved by 19", |weights| weights.rotate_left(19)),
    ];
    for (name, spoil) in spoilers {
        let mut ranker = shipped.clone();
        spoil(&mut ranker.normal.rank.always.0);
        spoil(&mut ranker.normal.rerank.always.0);
        let right = QUESTIONS.len() - missed(&memwell, &ranker).len();
        println!("{name}: {right} right");
        assert!(right < LEAST_RIGHT, "{name}");
    }
}
