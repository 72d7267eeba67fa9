//! What a server needs of the engine: keys, the feed, batches and health.

use memwell::{
    Access, Authenticated, ChangeAction, ContextRequest, ErrorKind, FeedRequest, ForgetRequest,
    ForgetScope, LogRequest, NewKey, NewMemory, Status, Trust,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

fn key_for(prefix: &str, access: Access) -> NewKey {
    let mut key = NewKey::new("ann".parse().unwrap(), access);
    key.prefixes.push(prefix.into());
    key
}

on_both_databases! {
    fn a_key_is_stored_hashed_and_the_last_ones_end_leaves_the_store_closed(database) {
        let memwell = by_keyword(database);
        assert_eq!(memwell.store.authenticate(Some("anything")).unwrap(), Authenticated::Keyless);
        let created = memwell.store.create_key(key_for("acme/", Access::Write)).unwrap();
        let who = |secret| memwell.store.authenticate(secret).unwrap();
        assert_eq!(who(Some(&created.secret)), Authenticated::Key(created.key.clone().into()));
        assert_eq!([who(None), who(Some("mwk_x"))], [Authenticated::Unknown, Authenticated::Unknown]);
        assert_eq!(memwell.remember(NewMemory::new(&created.secret)).unwrap().status, Status::Redacted);
        assert!(!is_stored(database, &created.secret[20..]));

        assert!(memwell.store.revoke_key(&created.key.id).unwrap().revoked_at.is_some());
        assert_eq!([who(None), who(Some(&created.secret))], [Authenticated::Unknown, Authenticated::Unknown]);
    }

    fn the_engine_itself_holds_a_key_to_its_spaces_and_its_access(database) {
        let memwell = by_keyword(database);
        let id = memwell.say("Zorblatt is the password's hint.");
        let with = |access| memwell.store.with_key(&memwell.store.create_key(key_for("acme/", access)).unwrap().key);
        let admin = with(Access::Admin);
        let own = "acme/ann".parse::<memwell::SpaceName>().unwrap();
        admin.space(own.clone()).remember(NewMemory::new("Hello.")).unwrap();

        let theirs = admin.space(Default::default());
        let mut context = ContextRequest::new(500);
        context.query = Some("Zorblatt".into());
        context.also = vec![Default::default()];
        assert!(!admin.space(own.clone()).context(&context).unwrap().text.contains("hint"));
        assert!(!seen(&theirs, "Zorblatt").contains("hint") && admin.spaces().unwrap().len() == 1);
        assert_eq!(admin.space_of(id).map(drop).unwrap_err().kind(), ErrorKind::NotFound);
        let refusals = [
            theirs.remember(NewMemory::new("Planted.")).map(drop),
            admin.keys().map(drop),
            admin.check().map(drop),
            with(Access::Read).space(own.clone()).remember(NewMemory::new("No.")).map(drop),
            with(Access::Write).space(own.clone()).log(&LogRequest::default()).map(drop),
        ];
        assert_eq!(refusals.map(|refusal| refusal.unwrap_err().kind()), [ErrorKind::Refused; 5]);

        let space = with(Access::Write).space(own);
        let id = space.remember(message("Sworn to.", |m| m.trust = Some(Trust::Owner))).unwrap().id;
        let memory = space.get(id.unwrap()).unwrap().memory;
        assert_eq!((memory.trust, memory.writer.as_str()), (Trust::User, "ann"));
    }

    fn the_feed_has_every_change_in_order_and_names_what_was_erased(database) {
        let memwell = by_keyword(database);
        let [kept, gone] = ["Kept.", "Gone."].map(|text| memwell.say(text));
        memwell.forget(&ForgetRequest::ids([gone])).unwrap();
        let mut request = FeedRequest::default();
        let mut changes = Vec::new();
        request.limit = 2;
        while let feed = memwell.feed(&request).unwrap() && !feed.changes.is_empty() {
            changes.extend(feed.changes);
            request.after = feed.next;
        }
        assert!(changes.iter().map(|change| change.number).eq(1..=memwell.stats().unwrap().changes));
        let ids = |action| Vec::from_iter(changes.iter().filter(|c| c.action == action).flat_map(|c| c.ids.clone()));
        assert_eq!([ids(ChangeAction::Stored), ids(ChangeAction::Forgotten)], [[kept], [gone]]);

        memwell.forget(&ForgetRequest::new(ForgetScope::All)).unwrap();
        assert!(memwell.feed(&request).unwrap().changes[0].emptied);
        request.after += 9;
        assert_eq!(memwell.feed(&request).unwrap_err().kind(), ErrorKind::Conflict);
    }

    fn a_batch_is_stored_whole_or_not_at_all(database) {
        let memwell = by_keyword(database);
        let results = memwell.remember_all(vec![with_ref("a", "One."), with_ref("a", "One."), web_page(INJECTION)]);
        let statuses = Vec::from_iter(results.unwrap().results.iter().map(|result| result.status));
        assert_eq!(statuses, [Status::Stored, Status::Duplicate, Status::Quarantined]);
        for faulty in [with_ref("a", "Other words."), NewMemory::new(" ")] {
            let error = memwell.remember_all(vec![NewMemory::new("Two."), faulty]).unwrap_err();
            assert!(error.to_string().starts_with("memory 2: ") && !is_stored(database, "Two."), "{error}");
        }
    }
}

#[test]
fn health_tells_of_failing_jobs() {
    let database = Database::sqlite();
    // Offline, and without the model.
    let memwell = open(&database, |_| ());
    assert_eq!(memwell.store.health().unwrap().failed_jobs, 0);
    memwell.say("Waiting for vectors.");
    assert_eq!(memwell.store.health().unwrap().failed_jobs, 1);
}
