//! What an agent's `forget` and its replacement of a fact may do.

use memwell::{
    ContextRequest, ForgetRequest, Forgotten, ListRequest, MemoryId, NewFact, Operation, Role,
    Space, Statement, Trust,
};
use memwell_testkit::on_both_databases;

use crate::support::*;

fn forget_as_agent(space: &Space, id: MemoryId) -> memwell::Result<Forgotten> {
    let mut request = ForgetRequest::ids([id]);
    request.trust = Some(Trust::Agent);
    space.forget(&request)
}

on_both_databases! {
    fn an_agent_erases_its_own_and_only_hides_the_users(database) {
        let memwell = by_keyword(database);
        let store = |memory| memwell.remember(memory).unwrap().id.unwrap();
        let own = store(turn(Role::Assistant, "A scratch about zebras."));
        let users = store(turn(Role::User, "I live in Taipei."));
        let owners = store(message("Never deploy on Fridays.", |m| m.trust = Some(Trust::Owner)));
        memwell.dream(&Default::default()).unwrap();

        assert_eq!(forget_as_agent(&memwell, own).unwrap().erased, 1);
        assert!(!is_on_disk(database, "zebras"));
        assert!(forget_as_agent(&memwell, owners).is_err());
        let hidden = forget_as_agent(&memwell, users).unwrap();
        assert_eq!((hidden.erased, hidden.hidden), (0, 1));

        memwell.dream(&Default::default()).unwrap();
        let mut request = ContextRequest::new(1000);
        request.query = Some("Taipei".into());
        request.session = Some("s".into());
        assert_eq!((memwell.context(&request).unwrap().text, memwell.believed()), (String::new(), vec![]));
        let mut waiting = ListRequest::default();
        waiting.hidden = true;
        assert_eq!(memwell.list(&waiting).unwrap().memories.len(), 2);

        memwell.unarchive(&[users]).unwrap();
        assert_eq!(memwell.believed(), ["The user lives in Taipei"]);
        assert_eq!(memwell.stats().unwrap().hidden, 0);
    }

    fn an_agents_fact_that_the_user_has_confirmed_is_not_the_agents_to_erase(database) {
        let memwell = by_keyword(database);
        let id = memwell.state("user likes tea trust agent").id;
        memwell.state("user likes tea");
        let current = memwell.facts_at(Default::default())[0].id;
        forget_as_agent(&memwell, id).unwrap();
        assert!(memwell.get(current).is_ok());
    }

    fn a_fact_can_take_the_place_of_another_reversibly(database) {
        let memwell = by_keyword(database);
        let replace = |id| {
            let mut fact = NewFact::new(Statement::sentence("user", "The user drinks only coffee"));
            fact.replaces = Some(id);
            fact.trust = Some(Trust::Agent);
            memwell.add_fact(fact)
        };
        assert!(replace(memwell.state("user likes cocoa trust owner").id).is_err());
        let old = memwell.state("user likes tea from 2020-01-01").id;
        let new = replace(old).unwrap();
        assert_eq!((new.op, new.replaced), (Operation::Update, Some(old)));
        assert!(!memwell.believed().contains(&"The user likes tea".into()));
        memwell.undo_fact(&memwell::UndoRequest::new(new.step)).unwrap();
        assert!(memwell.believed().contains(&"The user likes tea".into()));
    }
}

#[test]
fn hiding_destroys_nothing_before_the_owner_decides() {
    let database = memwell_testkit::Database::sqlite();
    let memwell = by_keyword(&database);
    let said = memwell.remember(turn(Role::User, "I live in Taipei.")).unwrap().id.unwrap();
    memwell.dream(&Default::default()).unwrap();
    let lock = block("profile", memwell::PageEdit::Keep, |request| request.read_only = Some(true));
    let profile = memwell.write_page(lock).unwrap();
    let mut compaction = memwell::CompactRequest::new("s");
    compaction.keep = Some(0);
    compaction.summary = Some("The host's own words.".into());
    let summary = memwell.compact(&compaction).unwrap().summary;

    forget_as_agent(&memwell, said).unwrap();
    assert_eq!(memwell.best("host's own words"), "");
    memwell.unarchive(&[said]).unwrap();
    let session = memwell.session(&memwell::SessionRequest::new("s")).unwrap();
    assert_eq!(session.summary.map(|summary| summary.id), summary);
    assert_eq!(memwell.page(profile.kind, "profile").unwrap(), profile);
}
