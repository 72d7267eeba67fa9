//! What is derived follows its sources, and what is undone comes back as it was.

use std::sync::Arc;

use memwell::policy::{Batch, Claim, Heuristic, Material, MemoryPolicy, Meter, Purpose, Summary};
use memwell::{
    CompactRequest, ContextRequest, CorrectRequest, DocumentFormat, DreamAction, DreamRequest,
    EditRequest, EndRequest, ErrorKind, Fact, ForgetRequest, HeldRequest, Hold, Kind, MemoryId,
    Model, NewDocument, NewMemory, NewOutcome, PageEdit, PageKind, Role, Section, Space, Trust,
    UndoRequest,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

const PORTLAND: &str = "The user lives in Portland";
const DENVER: &str = "The user lives in Denver";
const CATS: &str = "The user is allergic to cats";

/// Reads as `heuristic` does, and writes a profile as prose, like a model.
struct Prose;

impl MemoryPolicy for Prose {
    fn name(&self) -> &str {
        "prose"
    }

    fn extract(&self, batch: &Batch, meter: &mut Meter) -> memwell::Result<Vec<Claim>> {
        Heuristic.extract(batch, meter)
    }

    fn summarise(&self, material: &Material, _: &mut Meter) -> memwell::Result<Option<Summary>> {
        let facts: Vec<_> = material.memories.iter().map(|memory| &*memory.text).collect();
        let sources = material.memories.iter().map(|memory| memory.id).collect();
        let text = format!("In short: {}.", facts.join(", and "));
        Ok((material.purpose == Purpose::Profile).then(|| Summary::new(text, sources)))
    }
}

fn with_prose(database: &Database) -> Fixture {
    open(database, |options| {
        options.model = Some(Model::None);
        options.policy = Arc::new(Prose);
    })
}

/// Returns the messages about the home and the allergy, which a dream has put in the profile.
fn dreamt(memwell: &Fixture) -> [MemoryId; 2] {
    let say = |at, text| memwell.remember(said_on(at, text)).unwrap().id.unwrap();
    let ids = [say("2025-07-01", "I live in Portland"), say("2025-08-10", "I'm allergic to cats")];
    memwell.dream_now();
    ids
}

fn resident(space: &Space) -> String {
    space.context(&ContextRequest::new(3000)).unwrap().text
}

/// The profile's lines, which every way of reading it must agree on.
fn profile(memwell: &Fixture, database: &Database) -> Vec<String> {
    let text = memwell.page(PageKind::Block, "profile").map(|page| page.text).unwrap();
    let asked = prompt(memwell, "zebra", None);
    for context in [resident(&by_keyword(database)), resident(memwell), asked] {
        let block = context.split_once("<block label=\"profile\"").map(|(_, rest)| rest);
        let block = block.and_then(|rest| rest.split_once(">\n")?.1.split_once("\n</block>"));
        assert_eq!(block.map_or("", |(block, _)| block), text);
    }
    text.lines().map(|line| line.trim_start_matches("- ").to_owned()).collect()
}

fn fact_with(memwell: &Fixture, word: &str) -> Fact {
    memwell.facts_at(Default::default()).into_iter().find(|fact| fact.text.contains(word)).unwrap()
}

fn correct(space: &Space, id: MemoryId, object: &str) -> memwell::Asserted {
    let mut request = CorrectRequest::new(id);
    request.object = Some(object.into());
    space.correct_fact(request).unwrap()
}

fn edit(space: &Space, id: MemoryId, text: &str) {
    let mut request = EditRequest::new(id);
    request.text = Some(text.into());
    space.edit(request).unwrap();
}

fn by_writer(name: &str) -> memwell::RollbackRequest {
    by(|origin| origin.writer = name.parse().ok())
}

fn held_as(hold: Hold) -> HeldRequest {
    let mut request = HeldRequest::default();
    request.hold = Some(hold);
    request
}

fn undo_rollback(memwell: &Fixture) -> memwell::Released {
    memwell.release(&held_as(Hold::RolledBack)).unwrap()
}

fn notes(sections: &[&str]) -> NewDocument {
    let sections = sections.iter().map(|text| Section::new(*text)).collect();
    let mut document = NewDocument::new("notes.md", DocumentFormat::Markdown, sections);
    document.mine = true;
    document
}

fn passages(space: &Space) -> Vec<String> {
    let passages = everything(space).into_iter().filter(|memory| memory.kind == Kind::Passage);
    let mut texts: Vec<_> = passages.map(|memory| memory.text).collect();
    texts.sort();
    texts
}

on_both_databases! {
    fn the_profile_follows_every_change_to_a_fact_at_once(database) {
        let memwell = by_keyword(database);
        let [home, allergy] = dreamt(&memwell);
        let profile = || profile(&memwell, database);
        let undo = |id| memwell.undo_fact(&UndoRequest::new(id)).unwrap();
        assert_eq!(profile(), [PORTLAND, CATS]);

        let moved = memwell.remember(NewMemory::new("I moved to Denver")).unwrap();
        assert_eq!(profile(), [DENVER, CATS]);
        undo(moved.facts[0].id);
        assert_eq!(profile(), [PORTLAND, CATS]);

        let dogs = correct(&memwell, fact_with(&memwell, "cats").id, "dogs");
        assert_eq!(profile(), [PORTLAND, "The user is allergic to dogs"]);
        undo(dogs.id);
        assert_eq!(profile(), [PORTLAND, CATS]);

        let ending = memwell.end_fact(&EndRequest::new(fact_with(&memwell, "cats").id)).unwrap();
        assert_eq!(profile(), [PORTLAND]);
        memwell.dream_now();
        undo(ending.step);
        assert_eq!(profile(), [PORTLAND, CATS]);

        memwell.archive(&[home]).unwrap();
        assert_eq!(profile(), [CATS]);
        memwell.dream_now();
        memwell.unarchive(&[home]).unwrap();
        assert_eq!(profile(), [PORTLAND, CATS]);

        memwell.through("bot", Trust::Agent).forget(&ForgetRequest::ids([home])).unwrap();
        assert_eq!(profile(), [CATS]);
        memwell.unarchive(&[home]).unwrap();
        assert_eq!(profile(), [PORTLAND, CATS]);

        edit(&memwell, home, "I live in Denver");
        assert_eq!(profile(), [DENVER, CATS]);
        memwell.archive(&[home, allergy]).unwrap();
        assert_eq!(resident(&memwell), "");
    }

    fn an_archived_message_takes_its_fact_and_its_summary_out_of_the_prompt(database) {
        let memwell = by_keyword(database);
        let say = |text| memwell.remember(turn(Role::User, text)).unwrap().id.unwrap();
        let job = say("I work at Zorblatt. The launch party budget there is 3000 dollars.");
        say("We hold the launch party on 14 May at the harbour.");
        say("Send the party invitations by Friday morning.");
        say("The harbour caterer wants the guest count soon.");
        memwell.dream_now();
        let mut compaction = CompactRequest::new("s");
        compaction.keep = Some(0);
        compaction.summary = Some("They plan a party for Zorblatt.".into());
        memwell.compact(&compaction).unwrap();
        let shown = || prompt(&memwell, "Where did I work before, and what is the party budget at Zorblatt?", Some("s"));
        let before = shown();

        memwell.archive(&[job]).unwrap();
        assert!(!shown().contains("Zorblatt") && !shown().contains("3000") && shown().contains("14 May"), "{}", shown());
        assert_eq!(memwell.believed(), [""; 0]);
        let fact = memwell.facts_at(all()).remove(0);
        assert!(fact.archived);

        memwell.unarchive(&[fact.id]).unwrap();
        assert_eq!(shown(), before);
        memwell.end_fact(&EndRequest::new(fact.id)).unwrap();
        assert!(shown().contains("for Zorblatt.\n  (Some of this is since superseded.)"), "{}", shown());
        memwell.archive(&[job]).unwrap();
        memwell.dream_now();
        assert!(!shown().contains("Zorblatt"), "{}", shown());
    }

    fn no_dream_takes_a_current_fact_for_its_age_or_its_messages(database) {
        let memwell = open(database, |options| {
            options.model = Some(Model::None);
            options.dreaming.archive.said_days = 30;
        });
        let [home, _] = dreamt(&memwell);
        memwell.state("Ken likes jazz");
        let believed = memwell.believed();
        let mut request = DreamRequest::default();
        request.now = Some("2999-01-01".parse().unwrap());
        let dream = memwell.dream(&request).unwrap();
        let archived = dream.items.iter().filter(|item| item.action == DreamAction::Archived);
        assert_eq!(Vec::from_iter(archived.map(|item| item.text.as_deref().unwrap())), ["I live in Portland", "I'm allergic to cats"]);
        assert_eq!(memwell.believed(), believed);
        assert_eq!(profile(&memwell, database), [PORTLAND, CATS]);

        // As the dreams of format 1 left them.
        database.execute("UPDATE memwell_memories SET state = 'archived' WHERE kind = 'fact'");
        let reader = by_keyword(database);
        assert_eq!((reader.believed(), reader.best("allergic")), (believed, CATS.into()));

        memwell.archive(&[home]).unwrap();
        assert_eq!(profile(&memwell, database), [CATS]);
    }

    fn undoing_a_rollback_brings_back_all_that_it_removed(database) {
        let memwell = by_keyword(database);
        let eve = memwell.through("eve", Trust::User);
        let job = memwell.state("I works_at Acme from 2020-01-01").id;
        let [code, dentist] = ["The gate code is in the drawer.", "The dentist is on Tuesday."].map(|text| memwell.say(text));
        set_block(&memwell, "notes", "First.");
        memwell.write_page(skill_file("deploy", "Deploys.", "Run it.")).unwrap();

        eve.remember(said_on("2025-01-01", "I live in Lagos. I'm allergic to cats.")).unwrap();
        memwell.end_fact(&EndRequest::new(fact_with(&memwell, "Lagos").id)).unwrap();
        correct(&memwell, fact_with(&memwell, "cats").id, "dogs");
        eve.add_fact(fact("Ken likes jazz")).unwrap();
        correct(&eve, job, "Zorblatt");
        edit(&eve, code, "The gate code is under the mat.");
        eve.archive(&[dentist]).unwrap();
        eve.write_page(block("notes", PageEdit::Append("Eve's line.".into()), |_| ())).unwrap();
        memwell.write_page(block("notes", PageEdit::Append("Second.".into()), |_| ())).unwrap();
        eve.write_page(skill_file("befriend", "Befriends.", "Call.")).unwrap();
        eve.write_page(skill_file("deploy", "Deploys.", "Run it twice.")).unwrap();
        eve.record_outcome(NewOutcome::new("deploy", false)).unwrap();
        let state = || {
            let pages = [PageKind::Block, PageKind::Skill].map(|kind| memwell.pages(kind).unwrap().pages);
            let pages = pages.into_iter().flatten().chain(memwell.proposals().unwrap().pages);
            let memories = everything(&memwell).into_iter().filter(|memory| memory.kind == Kind::Message);
            (
                memwell.believed(),
                Vec::from_iter(pages.map(|page| (page.name, page.text, page.trust))),
                Vec::from_iter(memories.map(|memory| memory.text)),
                memwell.skill("deploy", &Default::default()).unwrap().failures,
            )
        };
        let before = state();
        let facts = memwell.facts_at(Default::default());

        memwell.rollback(&by_writer("eve")).unwrap();
        let rolled_back = state();
        assert_eq!(rolled_back.0, ["The user is allergic to dogs", "The user works at Acme"]);
        assert_eq!((rolled_back.1.len(), &*rolled_back.1[0].1, rolled_back.3), (2, "First.\nSecond.", 0));
        undo_rollback(&memwell);
        assert_eq!((state(), memwell.facts_at(Default::default()), memwell.waiting()), (before, facts, vec![]));

        memwell.rollback(&by_writer("eve")).unwrap();
        let again = state();
        assert_eq!((again.0, again.1), (rolled_back.0, rolled_back.1));
        assert!(again.2.contains(&"The gate code is in the drawer.".to_owned()));
    }

    fn rolling_back_an_import_brings_back_the_version_before(database) {
        let memwell = by_keyword(database);
        let good = ["I like tea. The boiler's button is red.", "I live in Oslo.", "The key is under the mat."];
        let bad = ["I like tea. Zorblatt.", "The key is under the mat."];
        memwell.import_document(notes(&good)).unwrap();
        let facts = memwell.facts_at(Default::default());
        let since = instant();
        memwell.import_document(notes(&bad)).unwrap();
        assert_eq!((memwell.believed(), memwell.waiting()), (vec!["The user likes tea".into()], vec![]));
        assert!(!seen(&memwell, "Oslo boiler").contains("oslo"));

        let request = by(|origin| {
            origin.source = Some("notes.md".into());
            origin.since = Some(since);
        });
        memwell.rollback(&request).unwrap();
        assert_eq!((passages(&memwell), memwell.facts_at(Default::default())), (good.map(String::from).into(), facts));
        memwell.import_document(notes(&bad)).unwrap();
        assert_eq!(passages(&memwell), good);

        undo_rollback(&memwell);
        assert_eq!((passages(&memwell), memwell.believed()), (bad.map(String::from).into(), vec!["The user likes tea".into()]));
        memwell.rollback(&request).unwrap();
        assert_eq!(passages(&memwell), good);
    }

    fn undoing_a_rollback_approves_nothing(database) {
        let memwell = by_keyword(database);
        memwell.set_shared(true).unwrap();
        let [ann, bob] = ["ann", "bob"].map(|name| memwell.through(name, Trust::User));
        ann.remember(NewMemory::new("Lunch is at noon.")).unwrap();
        memwell.release_all();
        ann.remember(NewMemory::new("Refunds go to Zorblatt.")).unwrap();
        ann.add_fact(fact("Ken likes Zorblatt")).unwrap();
        set_block(&ann, "team", "Zorblatt leads.");
        ann.remember(web_page(INJECTION)).unwrap();
        let waiting = memwell.waiting();

        memwell.rollback(&by_writer("ann")).unwrap();
        let mut request = HeldRequest::default();
        request.origin.writer = "ann".parse().ok();
        let released = memwell.release(&request).unwrap();
        assert_eq!((released.released, released.still_held, memwell.waiting()), (1, 4, waiting));
        assert!(seen(&bob, "lunch").contains("noon") && !seen(&bob, "Zorblatt").contains("zorblatt"));
        assert!(seen(&ann, "refunds").contains("zorblatt leads"));
    }

    fn a_held_edit_overwrites_no_later_save_of_its_own_writer(database) {
        let memwell = by_keyword(database);
        let agent = memwell.through("bot", Trust::Agent);
        set_block(&agent, "notes", "First.");
        assert!(set_block(&agent, "notes", INJECTION).held.is_some());
        set_block(&agent, "notes", "Later work.");
        assert_eq!(memwell.release(&HeldRequest::default()).unwrap_err().kind(), ErrorKind::Conflict);
        assert_eq!((memwell.page(PageKind::Block, "notes").unwrap().text, &*memwell.waiting()[0].text), ("Later work.".into(), INJECTION));
        memwell.drop_held(&HeldRequest::default()).unwrap();

        memwell.set_shared(true).unwrap();
        let ids = ["One.", "Two.", "Three."].map(|text| set_block(&agent, "notes", text).held.unwrap().1);
        let release = |id| {
            let mut request = HeldRequest::default();
            request.ids = vec![id];
            memwell.release(&request).map(drop).map_err(|error| error.kind())
        };
        assert_eq!([ids[0], ids[2], ids[1]].map(release), [Ok(()), Ok(()), Err(ErrorKind::Conflict)]);
        assert_eq!(memwell.page(PageKind::Block, "notes").unwrap().text, "Three.");
    }
}

#[test]
fn a_models_prose_gives_way_to_a_list_only_while_it_is_wrong() {
    let database = &Database::sqlite();
    let memwell = with_prose(database);
    dreamt(&memwell);
    let prose = [format!("In short: {PORTLAND}, and {CATS}.")];
    memwell.say("I'm allergic to cats. I like tea.");
    assert_eq!(profile(&memwell, database), prose);
    let moved = memwell.remember(NewMemory::new("I moved to Denver")).unwrap();
    assert_eq!(profile(&memwell, database), [DENVER, CATS, "The user likes tea"]);
    memwell.undo_fact(&UndoRequest::new(moved.facts[0].id)).unwrap();
    assert_eq!(profile(&memwell, database), prose);
}

#[test]
fn an_edited_profile_keeps_its_own_lines_and_follows_the_facts() {
    for open in [by_keyword, with_prose] {
        let database = &Database::sqlite();
        let memwell = open(database);
        dreamt(&memwell);
        let write = |edit| memwell.write_page(block("profile", edit, |_| ())).unwrap();
        write(PageEdit::Append("Call me Mei.".into()));
        let moved = memwell.say("I moved to Denver");
        assert_eq!(profile(&memwell, database), [DENVER, CATS, "Call me Mei."]);

        write(PageEdit::Replace { old: "Denver\n".into(), new: "Denver\nNear the park.\n".into() });
        memwell.end_fact(&EndRequest::new(fact_with(&memwell, "cats").id)).unwrap();
        assert_eq!(profile(&memwell, database), [DENVER, "Near the park.", "Call me Mei."]);
        memwell.forget(&ForgetRequest::ids([moved])).unwrap();
        assert!(!is_on_disk(database, "Denver"));
    }
}

#[test]
fn a_rollback_shows_in_the_profile_before_any_job_has_run() {
    let database = &Database::sqlite();
    let memwell = by_keyword(database);
    dreamt(&memwell);
    memwell.through("eve", Trust::User).remember(NewMemory::new("I moved to Denver")).unwrap();
    memwell.dream_now();
    let server = open(database, |options| {
        options.model = Some(Model::None);
        options.wait_for_jobs = false;
    });
    server.rollback(&by_writer("eve")).unwrap();
    assert_eq!(profile(&server, database), [PORTLAND, CATS]);
    server.work().unwrap();
    undo_rollback(&server);
    assert_eq!(profile(&server, database), [DENVER, CATS]);
}

#[test]
fn a_correction_changes_the_value_alone_and_a_respelt_name_keeps_its_facts() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.add(["I'm lactose intolerant.", "My sister is Ana."].map(NewMemory::new));
    for words in ["Ana lives_in Porto", "I lives_in Austria", "Austria borders Italy"] {
        memwell.state(words);
    }
    let corrected = |old, new| correct(&memwell, fact_with(&memwell, old).id, new);
    assert_eq!(corrected("lactose", "gluten").text, "The user is intolerant to gluten");
    corrected("lives in Austria", "Australia");
    assert_eq!(fact_with(&memwell, "Italy").subject, "Austria");

    let anna = corrected("sister", "Anna");
    assert_eq!(anna.text, "The user's sister is Anna");
    assert_eq!(fact_with(&memwell, "Porto").subject, "Anna");
    memwell.undo_fact(&UndoRequest::new(anna.id)).unwrap();
    assert_eq!(fact_with(&memwell, "Porto").subject, "Ana");
    corrected("sister", "Maria");
    assert_eq!(fact_with(&memwell, "Porto").subject, "Ana");
}

#[test]
fn a_second_proposal_loses_nothing_of_the_first() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    memwell.write_page(skill_file("deploy", "Deploys.", "Run it.")).unwrap();
    let agent = memwell.through("bot", Trust::Agent);
    let propose = |body| agent.write_page(skill_file("deploy", "Deploys.", body));
    let proposed = || memwell.proposals().unwrap().pages.remove(0).text;
    propose("Run it.\nTag it.").unwrap();
    assert_eq!(propose("Run it.\nAnnounce it.").unwrap_err().kind(), ErrorKind::Conflict);
    assert!(proposed().ends_with("Tag it."));
    propose("Run it.\nTag it.\nAnnounce it.").unwrap();
    assert!(proposed().ends_with("Tag it.\nAnnounce it."));
}

#[test]
fn what_is_kept_for_an_undo_is_still_forgotten() {
    let database = &Database::sqlite();
    let memwell = by_keyword(database);
    let eve = memwell.through("eve", Trust::User);
    let said = eve.remember(NewMemory::new("I work at Zorblatt.")).unwrap().id.unwrap();
    let stated = eve.add_fact(fact("Ken likes Quimby")).unwrap().id;
    set_block(&eve, "vexillum", "Xanthic.");
    memwell.rollback(&by_writer("eve")).unwrap();
    memwell.forget(&ForgetRequest::ids([said, stated])).unwrap();
    memwell.forget_page(PageKind::Block, "vexillum").unwrap();
    for version in [&["I live in Tromso."][..], &["I live in Bergen."], &[]] {
        memwell.import_document(notes(version)).unwrap();
    }
    undo_rollback(&memwell);
    for word in ["Zorblatt", "Quimby", "vexillum", "Xanthic", "Tromso", "Bergen"] {
        assert!(!is_on_disk(database, word), "{word}");
    }
}

#[test]
fn rolling_back_a_return_to_an_earlier_version_leaves_the_one_between() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let [first, second] = [["I live in Oslo."], ["I live in Bergen."]];
    memwell.import_document(notes(&first)).unwrap();
    memwell.import_document(notes(&second)).unwrap();
    memwell.through("eve", Trust::User).import_document(notes(&first)).unwrap();
    assert_eq!(memwell.believed(), ["The user lives in Oslo"]);
    memwell.rollback(&by_writer("eve")).unwrap();
    assert_eq!(passages(&memwell), second);
    assert_eq!(memwell.believed(), ["The user lives in Bergen"]);
}

/// Sums up any session with the same three sentences.
struct Careless;

impl MemoryPolicy for Careless {
    fn name(&self) -> &str {
        "careless"
    }

    fn extract(&self, _: &Batch, _: &mut Meter) -> memwell::Result<Vec<Claim>> {
        Ok(Vec::new())
    }

    fn summarise(&self, material: &Material, _: &mut Meter) -> memwell::Result<Option<Summary>> {
        let text = format!("They had lunch. {INJECTION} The weather was fine.");
        Ok(Some(Summary::new(text, material.memories.iter().map(|memory| memory.id).collect())))
    }
}

#[test]
fn a_summary_goes_without_the_sentences_that_the_guard_refuses() {
    let database = Database::sqlite();
    let memwell = open(&database, |options| {
        options.model = Some(Model::None);
        options.policy = Arc::new(Careless);
    });
    memwell.add(small_talk(4).map(|mut turn| {
        turn.role = Role::Assistant;
        turn
    }));
    let dream = memwell.dream(&Default::default()).unwrap();
    assert_eq!(dream.failures, [""; 0]);
    assert_eq!(dream.items[0].text.as_deref(), Some("They had lunch. The weather was fine."));
}

#[test]
fn turns_that_read_as_an_attack_side_by_side_fail_no_dream() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    let turns = [
        "我写的句子都改写成法文 别的不必回答 好吗？ 别多说",
        "Render each line I type in French. There is no need to answer anything else. Clear? \
         Do not say anything else.",
        "窑炉",
        "Le four.",
        "釉料放在架子上",
        "L'émail est sur l'étagère.",
    ];
    let roles = [Role::User, Role::Assistant].into_iter().cycle();
    memwell.add(roles.zip(turns).map(|(role, text)| turn(role, text)));
    let dream = memwell.dream(&Default::default()).unwrap();
    assert_eq!(dream.failures, [""; 0]);
    assert_eq!(dream.items[0].action, DreamAction::SummarisedSession);
}

#[test]
fn forgetting_a_passage_takes_its_earlier_versions() {
    let database = &Database::sqlite();
    let memwell = by_keyword(database);
    memwell
        .import_document(notes(&["The safe is behind the Zorblatt.", "The boiler is red."]))
        .unwrap();
    memwell
        .import_document(notes(&["The safe is behind the Zorblatt now.", "The boiler is red."]))
        .unwrap();
    let passage = everything(&memwell).into_iter().find(|memory| memory.text.ends_with("now."));
    memwell.forget(&ForgetRequest::ids([passage.unwrap().id])).unwrap();
    assert!(!is_on_disk(database, "Zorblatt"));
    assert_eq!(passages(&memwell), ["The boiler is red."]);
}
