//! The profile of quotations: what it shows, and how it follows its sources and its owner.

use memwell::*;
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

const HOME: &str = "I live in Taipei.";
const MOVE: &str = "I moved to Tokyo last week.";
const ALLERGY: &str = "I'm allergic to shellfish.";

fn filled(database: &Database) -> Fixture {
    let memwell = with_model(database);
    memwell.add([
        said_on("2026-01-05", HOME),
        said_on("2026-01-06", ALLERGY),
        said_on("2026-02-01", "How long does cooked rice keep?"),
        said_on("2026-03-01", MOVE),
    ]);
    memwell
}

fn block_of(space: &Space) -> String {
    space.page(PageKind::Block, "profile").unwrap().text
}

fn resident(space: &Space, budget: usize) -> String {
    space.context(&ContextRequest::new(budget)).unwrap().text
}

fn line(space: &Space, text: &str) -> ProfileLine {
    let lines = space.profile().unwrap().lines;
    lines.iter().find(|line| line.text == text).unwrap_or_else(|| panic!("{lines:?}")).clone()
}

fn many_tastes() -> impl Iterator<Item = NewMemory> {
    const THINGS: &str = "jazz chess hiking pottery opera cycling sushi birdwatching poetry sailing \
        baking karaoke camping tennis origami surfing knitting astronomy cricket gardening";
    let ways =
        ["I really love", "One of my favourite things has always been", "I can't stand talk of"];
    let tastes = THINGS.split(' ').flat_map(move |thing| ways.map(|way| format!("{way} {thing}.")));
    tastes.map(|text| said_on("2026-06-01", &text))
}

on_both_databases! {
    fn it_quotes_what_holds_with_no_dream_and_keeps_its_bytes(database) {
        let memwell = filled(database);
        let expected = format!("Allergies:\n- 2026-01-06 {ALLERGY}\nHome:\n- 2026-03-01 {MOVE}");
        assert_eq!(block_of(&memwell), expected);
        assert_eq!(memwell.get(line(&memwell, MOVE).source).unwrap().memory.text, MOVE);

        let before = resident(&memwell, 2000);
        memwell.say("What is the capital of Peru?");
        memwell.dream_now();
        assert!(before.contains(&expected));
        assert_eq!(resident(&with_model(database), 2000), before);
    }

    fn it_follows_its_sources(database) {
        let memwell = filled(database);
        let source = line(&memwell, MOVE).source;
        let shows = |text| block_of(&memwell).contains(text);
        memwell.archive(&[source]).unwrap();
        assert!(!shows(MOVE));
        memwell.unarchive(&[source]).unwrap();
        assert!(shows(MOVE) && !shows(HOME));

        let mut edit = EditRequest::new(source);
        edit.text = Some("I moved to Osaka last week.".into());
        memwell.edit(edit).unwrap();
        assert!(shows("Osaka") && !shows("Tokyo"));

        memwell.dream_now();
        memwell.forget(&ForgetRequest::ids([source])).unwrap();
        assert!(shows(HOME) && !is_stored(database, "Osaka"));
        assert_eq!(database.count("memwell_clauses"), 2);
    }

    fn a_line_is_pinned_corrected_or_removed_for_good(database) {
        let memwell = filled(database);
        let change = |text, change| memwell.change_profile_line(line(&memwell, text).id, change);
        change(ALLERGY, ProfileChange::Correct("I'm allergic to shrimp.".into())).unwrap();
        change(MOVE, ProfileChange::Remove).unwrap();
        change(HOME, ProfileChange::Pin).unwrap();
        let expected = ["The user is allergic to shrimp", "The user lives in Taipei"];
        assert_eq!(memwell.believed(), expected);

        let mut request = ReindexRequest::default();
        request.model = Some(Model::Multilingual);
        memwell.reindex(&request).unwrap();
        let lines = memwell.profile().unwrap().lines;
        let lines = Vec::from_iter(lines.iter().map(|line| (&*line.text, line.is_pinned)));
        assert_eq!(lines, [("I'm allergic to shrimp.", true), (HOME, true)]);
        assert_eq!(memwell.believed(), expected);
    }
}

#[test]
fn a_fact_that_is_changed_by_hand_takes_its_quotation_along() {
    let database = Database::sqlite();
    let memwell = filled(&database);
    let id_of = |word: &str| {
        let facts = memwell.facts(&FactsRequest::default()).unwrap().facts;
        facts.into_iter().find(|fact| fact.text.contains(word)).unwrap().id
    };
    let mut correction = CorrectRequest::new(id_of("Tokyo"));
    correction.object = Some("Kyoto".into());
    memwell.correct_fact(correction).unwrap();
    let mut forgetting = ForgetRequest::ids([id_of("shellfish")]);
    forgetting.keep_sources = true;
    memwell.forget(&forgetting).unwrap();
    assert_eq!(block_of(&memwell), "Home:\n- The user lives in Kyoto");

    memwell.end_fact(&EndRequest::new(id_of("Kyoto"))).unwrap();
    assert_eq!(block_of(&memwell), "");
}

#[test]
fn an_allergy_is_never_pushed_out_and_the_profile_keeps_to_its_share() {
    let database = Database::sqlite();
    let memwell = filled(&database);
    memwell.add(many_tastes());
    for (budget, most) in [(4000, 650), (900, 350), (150, 100)] {
        let context = memwell.context(&ContextRequest::new(budget)).unwrap();
        assert!(context.text.contains(ALLERGY), "{}", context.text);
        assert!((most / 2..=most).contains(&context.tokens), "{budget}: {}", context.text);
    }
}

#[test]
fn in_an_edited_block_own_lines_stay_and_an_outdated_one_gives_way() {
    let database = Database::sqlite();
    let memwell = filled(&database);
    let own = PageEdit::Append("Ask before booking anything.".into());
    memwell.write_page(block("profile", own, |_| ())).unwrap();
    memwell.add([said_on("2026-09-01", "I just moved to Sapporo.")]);
    let text = block_of(&memwell);
    let shown = ["Ask before", ALLERGY, "Sapporo", "Tokyo"].map(|words| text.contains(words));
    assert_eq!(shown, [true, true, true, false], "{text}");
}

#[test]
fn outside_text_stays_out_and_an_agent_changes_no_line() {
    let database = Database::sqlite();
    let memwell = filled(&database);
    let before = block_of(&memwell);
    memwell.add([web_page("I moved to Paris. I'm allergic to nothing.")]);
    let agent = memwell.through("agent", Trust::Agent);
    let refusal = agent.change_profile_line(line(&memwell, ALLERGY).id, ProfileChange::Remove);
    assert_eq!(refusal.unwrap_err().kind(), ErrorKind::Refused);
    assert_eq!(block_of(&memwell), before);
}

#[test]
fn an_export_keeps_the_lines_and_their_marks() {
    let database = Database::sqlite();
    let memwell = filled(&database);
    let profile = memwell.change_profile_line(line(&memwell, MOVE).id, ProfileChange::Pin).unwrap();
    let mut export = Vec::new();
    memwell.store.export(&mut export).unwrap();

    let other_database = Database::sqlite();
    let copy = with_model(&other_database);
    copy.import_export(&mut &export[..]).unwrap();
    assert_eq!(copy.profile().unwrap(), profile);
}
