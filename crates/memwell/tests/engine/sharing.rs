//! A shared space, as its writers and its owner see it.

use memwell::{
    DocumentFormat, EndRequest, ErrorKind, FileCommand, FileRequest, ForgetRequest, HeldRequest,
    Hold, NewDocument, NewMemory, NewOutcome, PageEdit, PageKind, RecallRequest, Role, Section,
    Space, Status, Trust,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

fn shared(database: &Database) -> (Fixture, [Space; 2]) {
    let memwell = by_keyword(database);
    memwell.set_shared(true).unwrap();
    let writers = ["ann", "bob"].map(|name| memwell.through(name, Trust::User));
    (memwell, writers)
}

fn from(writer: &str) -> HeldRequest {
    let mut request = HeldRequest::default();
    request.origin.writer = Some(writer.parse().unwrap());
    request
}

on_both_databases! {
    fn a_write_is_its_writers_alone_until_it_is_approved(database) {
        let (memwell, [ann, bob]) = shared(database);
        let said = ann.remember(turn(Role::User, "I work at Zorblatt.")).unwrap();
        assert_eq!((said.status, said.held), (Status::Stored, Some(Hold::Pending)));
        bob.remember(NewMemory::new("Bob's own draft.")).unwrap();
        assert!(seen(&memwell.through("ann/mcp", Trust::Agent), "Zorblatt").contains("zorblatt"));
        let id = said.id.unwrap();
        let attempts = [bob.get(id).err(), bob.why(id).err(), bob.forget(&ForgetRequest::ids([id])).err()];
        assert_eq!(attempts.map(|error| error.unwrap().kind()), [ErrorKind::NotFound; 3]);
        assert_eq!((bob.sessions().unwrap().sessions.len(), bob.stats().unwrap().sessions), (0, 0));

        assert_eq!(memwell.release(&from("ann")).unwrap().released, 1);
        assert!(seen(&bob, "Zorblatt").contains("the user works at zorblatt"));
        assert_eq!((bob.get(id).unwrap().memory.trust, memwell.waiting().len()), (Trust::User, 1));
        assert_eq!(bob.forget(&ForgetRequest::ids([id])).unwrap_err().kind(), ErrorKind::Refused);
        let fact = memwell.facts_at(all())[0].id;
        assert_eq!(ann.end_fact(&EndRequest::new(fact)).unwrap_err().kind(), ErrorKind::Refused);
    }

    fn each_writer_sees_the_pages_with_their_own_edits(database) {
        let (memwell, [ann, bob]) = shared(database);
        set_block(&memwell, "team", "Stand-up at nine.");
        let append = |space: &Space, text: &str| space.write_page(block("team", PageEdit::Append(text.into()), |_| ())).unwrap();
        append(&ann, "Ann is away.");
        append(&bob, "Bob is on call.");
        let edit = PageEdit::Replace { old: "away".into(), new: "back".into() };
        ann.write_page(block("team", edit, |request| request.if_version = Some(2))).unwrap();
        let text = |space: &Space| space.page(PageKind::Block, "team").unwrap().text;
        assert_eq!([&ann, &bob, &memwell].map(text), ["Stand-up at nine.\nAnn is back.", "Stand-up at nine.\nBob is on call.", "Stand-up at nine."]);

        let run = |space: &Space, command| space.run_file_command(FileRequest::new(command)).unwrap().text;
        assert!(run(&ann, FileCommand::Create { path: "/memories/plan.md".into(), file_text: "Hi".into() }).contains("only you"));
        let listing = |space| run(space, FileCommand::View { path: "/memories".into(), view_range: None });
        assert_eq!([&ann, &bob].map(|space| listing(space).contains("plan.md")), [true, false]);

        memwell.release_all();
        assert_eq!(text(&bob), "Stand-up at nine.\nAnn is back.\nBob is on call.");
        assert!(listing(&bob).contains("plan.md"));
    }
}

#[test]
fn an_approved_rewrite_overwrites_nobodys_later_edit() {
    let database = Database::sqlite();
    let (memwell, [ann, _]) = shared(&database);
    ann.write_page(block("team", PageEdit::Set("Ann's.".into()), |_| ())).unwrap();
    set_block(&memwell, "team", "The owner's.");
    assert_eq!(memwell.release(&from("ann")).unwrap_err().kind(), ErrorKind::Conflict);
    assert_eq!(memwell.waiting()[0].text, "Ann's.");
}

#[test]
fn a_pending_turn_lends_no_rank_to_its_neighbours() {
    let database = Database::sqlite();
    let (memwell, [ann, bob]) = shared(&database);
    ann.remember(turn(Role::User, "Koenji.")).unwrap();
    memwell.release_all();
    bob.remember(turn(Role::User, "Which account takes the refunds?")).unwrap();
    assert_eq!(ann.recall(&RecallRequest::new("refunds account")).unwrap().hits, []);
}

#[test]
fn nobody_replaces_anothers_document_or_reads_their_ref_or_their_note_on_a_skill() {
    let database = Database::sqlite();
    let (memwell, [ann, bob]) = shared(&database);
    let guide =
        |text| NewDocument::new("guide.md", DocumentFormat::Markdown, vec![Section::new(text)]);
    ann.import_document(guide("Refunds go through finance.")).unwrap();
    memwell.release_all();
    assert_eq!(bob.import_document(guide("Refunds go to Zorblatt.")).unwrap().removed, 0);
    let id = bob.remember(with_ref("m1", "Zorblatt")).unwrap().id.unwrap();
    assert!(
        !format!("{:?}", ann.remember(with_ref("m1", "Zorblatt")).unwrap_err())
            .contains(&id.to_string())
    );

    memwell.write_page(skill_file("refund", "Refunds.", "Ask finance.")).unwrap();
    let mut outcome = NewOutcome::new("refund", false);
    outcome.note = Some("Zorblatt was quicker.".into());
    assert!(bob.record_outcome(outcome).unwrap().outcomes[0].note.is_some());
    let skill = ann.skill("refund", &Default::default()).unwrap();
    assert_eq!((skill.failures, skill.outcomes), (0, vec![]));
}

#[test]
fn a_writer_without_a_name_is_refused_unless_it_is_the_owner() {
    let database = Database::sqlite();
    let (memwell, [ann, _]) = shared(&database);
    assert_eq!(memwell.remember(NewMemory::new("Hi.")).unwrap_err().kind(), ErrorKind::Refused);
    memwell.remember(message("For everybody.", |m| m.trust = Some(Trust::Owner))).unwrap();
    assert_eq!(everything(&ann).len(), 1);
}
