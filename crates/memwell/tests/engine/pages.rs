//! Blocks and skills, and the profile that dreaming keeps in a block.

use std::sync::{Arc, OnceLock};

use memwell::policy::{Batch, Claim, Heuristic, Material, MemoryPolicy, Meter, Summary};
use memwell::{
    Arguments, DreamAction, ErrorKind, ForgetRequest, Model, NewOutcome, PageAction, PageEdit,
    PageKind, Space, Trust,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

const BLOCK: PageKind = PageKind::Block;
const SKILL: PageKind = PageKind::Skill;

fn text(space: &Space, label: &str) -> String {
    space.page(BLOCK, label).unwrap().text
}

fn edit(space: &Space, label: &str, edit: PageEdit) -> memwell::Result<memwell::Page> {
    space.write_page(block(label, edit, |_| ()))
}

fn dream(space: &Space) -> Vec<DreamAction> {
    space.dream(&Default::default()).unwrap().items.iter().map(|item| item.action).collect()
}

on_both_databases! {
    fn every_edit_is_a_version_that_can_be_brought_back(database) {
        let memwell = by_keyword(database);
        set_block(&memwell, "人物", "Mei\nTaipei");
        edit(&memwell, "人物", PageEdit::Append("Likes tea".into())).unwrap();
        edit(&memwell, "人物", PageEdit::Replace { old: "Taipei".into(), new: "Tokyo".into() }).unwrap();
        edit(&memwell, "人物", PageEdit::Insert { after_line: 1, text: "Architect".into() }).unwrap();
        assert_eq!(set_block(&memwell, "人物", "Mei\nArchitect\nTokyo\nLikes tea").version, 4);

        edit(&memwell, "人物", PageEdit::Delete).unwrap();
        assert_eq!(memwell.page(BLOCK, "人物").unwrap_err().kind(), ErrorKind::NotFound);
        let back = edit(&memwell, "人物", PageEdit::Revert(2)).unwrap();
        assert_eq!((back.version, &*back.text), (6, "Mei\nTaipei\nLikes tea"));
        let history = memwell.page_history(BLOCK, "人物").unwrap().pages;
        let actions: Vec<_> = history.iter().map(|page| page.action.as_str()).collect();
        assert_eq!(actions, ["set", "appended", "replaced", "inserted", "deleted", "reverted"]);
        assert!(memwell.named("other").page(BLOCK, "人物").is_err());
    }

    fn a_stale_version_is_a_conflict_and_never_an_overwrite(database) {
        let memwell = by_keyword(database);
        let set = |text: &str, version| {
            memwell.write_page(block("plan", PageEdit::Set(text.into()), |r| r.if_version = Some(version)))
        };
        assert_eq!(set("first", 1).unwrap_err().kind(), ErrorKind::Conflict);
        set("first", 0).unwrap();
        set("second", 1).unwrap();
        for stale in [0, 1, 3] {
            assert_eq!(set("lost", stale).unwrap_err().kind(), ErrorKind::Conflict);
        }
        assert_eq!(text(&memwell, "plan"), "second");
    }

    fn a_blocks_limit_holds_on_every_path_and_says_how_much_is_over(database) {
        let memwell = by_keyword(database);
        let limited = |edit, limit| memwell.write_page(block("b", edit, |r| r.limit = Some(limit)));
        set_block(&memwell, "b", "十二個字的一句話在這裡面");
        assert!(limited(PageEdit::Keep, 10).unwrap_err().to_string().contains("2 over its limit of 10"));
        limited(PageEdit::Set("一二三四五六七八".into()), 10).unwrap();
        for too_much in [
            PageEdit::Set("x".repeat(12)),
            PageEdit::Append("abc".into()),
            PageEdit::Insert { after_line: 0, text: "abc".into() },
            PageEdit::Replace { old: "一".into(), new: "abcde".into() },
            PageEdit::Revert(1),
        ] {
            let error = edit(&memwell, "b", too_much).unwrap_err().to_string();
            assert!(error.contains("12 characters, 2 over its limit of 10"), "{error}");
        }
        assert_eq!(text(&memwell, "b"), "一二三四五六七八");

        memwell.say("I live in Taipei. I work at Acme. I am allergic to peanuts.");
        dream(&memwell);
        let long = text(&memwell, "profile");
        let shorter = block("profile", PageEdit::Set(String::new()), |r| r.limit = Some(40));
        memwell.write_page(shorter).unwrap();
        memwell.say("I love jazz.");
        dream(&memwell);
        let accepted = edit(&memwell, "profile", PageEdit::Accept).unwrap();
        assert!(long.len() > 40 && (1..=40).contains(&accepted.text.len()), "{accepted:?}");
    }

    fn an_agent_edits_open_blocks_but_no_settings_and_external_text_nothing(database) {
        let memwell = by_keyword(database);
        let by = |trust, label, edit| memwell.write_page(block(label, edit, |r| r.trust = Some(trust)));
        let more = || PageEdit::Append("more".into());
        set_block(&memwell, "human", "Mei");
        memwell.write_page(block("rules", PageEdit::Set("Be brief".into()), |r| r.read_only = Some(true))).unwrap();

        assert_eq!(by(Trust::Agent, "human", more()).unwrap().trust, Trust::Agent);
        assert_eq!(by(Trust::Owner, "human", more()).unwrap().trust, Trust::Agent);
        assert!(by(Trust::External, "human", more()).is_err());
        for change in [more(), PageEdit::Set("x".into()), PageEdit::Delete, PageEdit::Revert(1)] {
            assert!(by(Trust::User, "rules", change).unwrap_err().to_string().contains("read-only"));
        }
        for label in ["human", "new"] {
            let raise = block(label, more(), |r| (r.trust, r.limit) = (Some(Trust::Agent), Some(99_999)));
            assert!(memwell.write_page(raise).is_err());
        }
        assert_eq!(by(Trust::Owner, "rules", more()).unwrap().text, "Be brief\nmore");
    }

    fn dreaming_keeps_the_profile_in_a_block_until_someone_edits_it(database) {
        let memwell = by_keyword(database);
        memwell.say("I live in Taipei.");
        dream(&memwell);
        memwell.say("I moved to Tokyo.");
        dream(&memwell);
        assert_eq!(text(&memwell, "profile"), "- The user lives in Tokyo");
        memwell.undo_dream().unwrap();
        // The first dream's profile is back, and still follows the move.
        let stored = memwell.page_history(BLOCK, "profile").unwrap().pages.pop().unwrap().text;
        assert_eq!([stored, text(&memwell, "profile")], ["- The user lives in Taipei", "- The user lives in Tokyo"]);
        dream(&memwell);

        let edited = edit(&memwell, "profile", PageEdit::Append("- Call her Mei".into())).unwrap();
        memwell.say("I work at Acme.");
        assert!(dream(&memwell).contains(&DreamAction::ProposedProfile));
        assert_eq!(memwell.page(BLOCK, "profile").unwrap(), edited);
        assert!(memwell.reject_proposal(BLOCK, "profile").unwrap().text.contains("Acme"));
        assert_eq!((dream(&memwell), memwell.proposals().unwrap().pages), (vec![], vec![]));
    }

    fn forgetting_a_source_takes_its_words_out_of_every_version_of_the_profile(database) {
        let memwell = by_keyword(database);
        let secret = memwell.say("I live in Ouagadougou.");
        dream(&memwell);
        edit(&memwell, "profile", PageEdit::Replace { old: "dougou".into(), new: "dougou (north)".into() }).unwrap();
        let edited = edit(&memwell, "profile", PageEdit::Append("Call her Mei".into())).unwrap();
        memwell.say("I work at Acme.");
        dream(&memwell);

        memwell.forget(&ForgetRequest::ids([secret])).unwrap();
        let now = memwell.page(BLOCK, "profile").unwrap();
        assert_eq!((&*now.text, now.version), ("Call her Mei", edited.version + 1));
        assert_eq!(database.count("memwell_pages WHERE text LIKE '%Ouagadougou%'"), 0);
        assert!(!is_on_disk(database, "Ouagadougou"));
    }

    fn a_skill_is_recalled_filled_in_and_keeps_its_outcomes(database) {
        let memwell = by_keyword(database);
        let text = "---\nname: release\ndescription: Publishes a version.\nmetadata:\n  parameters: tag, \
                    remote=origin\n---\nRun `git push {{remote}} {{tag}}`.";
        memwell.write_page(memwell::PageRequest::skill(text).unwrap()).unwrap();
        assert_eq!(memwell.best("git push"), text);
        let with = |name: &str| memwell.skill("release", &Arguments::from([(name.into(), "v2".into())]));
        assert_eq!(with("tag").unwrap().body, "Run `git push origin v2`.");
        assert!(with("branch").unwrap_err().hint().unwrap().contains("tag, remote"));

        let mut failure = NewOutcome::new("release", false);
        failure.note = Some("the tag existed".into());
        memwell.record_outcome(NewOutcome::new("release", true)).unwrap();
        let skill = memwell.record_outcome(failure).unwrap();
        assert_eq!((skill.successes, skill.failures), (1, 1));
        assert_eq!(skill.outcomes[0].note.as_deref(), Some("the tag existed"));

        memwell.forget_page(SKILL, "release").unwrap();
        assert_eq!(memwell.best("git push"), "");
        assert!(!is_on_disk(database, "the tag existed") && !is_on_disk(database, "Publishes"));
    }

    fn an_agents_rewrite_of_the_owners_skill_waits_for_the_owner(database) {
        let memwell = by_keyword(database);
        let write = |body, trust, edit: Option<PageEdit>| {
            let mut request = skill_file("ship", "Ships.", body);
            request.trust = Some(trust);
            request.edit = edit.unwrap_or(request.edit);
            memwell.write_page(request)
        };
        let body = || memwell.skill("ship", &Arguments::new()).unwrap().body;
        write("By sea", Trust::Owner, None).unwrap();
        assert_eq!(write("By air", Trust::Agent, None).unwrap().action, PageAction::Proposed);
        assert!(write("", Trust::Agent, Some(PageEdit::Accept)).is_err());
        assert!(write("", Trust::Agent, Some(PageEdit::Delete)).is_err());
        assert_eq!((body(), memwell.best("air")), ("By sea".into(), String::new()));

        let accepted = write("", Trust::Owner, Some(PageEdit::Accept)).unwrap();
        assert_eq!((accepted.version, accepted.trust, body()), (2, Trust::Owner, "By air".into()));
        write("By rail", Trust::Agent, None).unwrap();
        write("By road", Trust::Owner, None).unwrap();
        assert_eq!(write("", Trust::Owner, Some(PageEdit::Accept)).unwrap_err().kind(), ErrorKind::Conflict);
    }
}

/// Edits the profile while the dream is being planned.
struct Meddler(Arc<OnceLock<Space>>);

impl MemoryPolicy for Meddler {
    fn name(&self) -> &str {
        "meddler"
    }

    fn extract(&self, batch: &Batch, meter: &mut Meter) -> memwell::Result<Vec<Claim>> {
        Heuristic.extract(batch, meter)
    }

    fn summarise(
        &self,
        material: &Material,
        meter: &mut Meter,
    ) -> memwell::Result<Option<Summary>> {
        self.0.get().into_iter().for_each(|space| drop(set_block(space, "profile", "By hand")));
        Heuristic.summarise(material, meter)
    }
}

#[test]
fn an_edit_made_during_a_dream_is_not_overwritten() {
    let database = Database::sqlite();
    let other = Arc::new(OnceLock::new());
    let policy = Arc::new(Meddler(Arc::clone(&other)));
    let memwell =
        open(&database, |options| (options.model, options.policy) = (Some(Model::None), policy));
    memwell.say("I live in Taipei.");
    dream(&memwell);
    other.get_or_init(|| Space::clone(&by_keyword(&database)));
    memwell.say("I work at Acme.");
    assert!(dream(&memwell).contains(&DreamAction::ProposedProfile));
    assert_eq!(text(&memwell, "profile"), "By hand");
}
