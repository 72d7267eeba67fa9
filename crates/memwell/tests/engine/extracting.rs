//! What the engine holds every policy to.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use memwell::policy::{
    Batch, BatchSize, Case, Claim, Decision, KeepAll, MemoryPolicy, Meter, Verdict,
};
use memwell::{
    EditRequest, Error, ForgetRequest, Grounds, Memory, MemoryId, Model, NewMemory, Operation,
    Role, Statement, Trust,
};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

type Extract = dyn Fn(&Memory) -> memwell::Result<Vec<Claim>> + Send + Sync;

/// Reads everything, two memories a batch, and does as the test says.
struct Scripted {
    extract: Box<Extract>,
    verdict: Mutex<Verdict>,
    batches: Mutex<Vec<Vec<String>>>,
}

impl MemoryPolicy for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn reads(&self, _: &Memory) -> bool {
        true
    }

    fn batch_size(&self) -> BatchSize {
        BatchSize::new(2, 1000)
    }

    fn extract(&self, batch: &Batch, _: &mut Meter) -> memwell::Result<Vec<Claim>> {
        self.batches.lock().unwrap().push(batch.memories.iter().map(|m| m.text.clone()).collect());
        Ok(batch.memories.iter().map(&self.extract).collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn reconcile(&self, cases: &[Case], _: &mut Meter) -> memwell::Result<Vec<Decision>> {
        Ok(vec![Decision::new(*self.verdict.lock().unwrap()); cases.len()])
    }
}

fn scripted(
    database: &Database,
    waits: bool,
    extract: impl Fn(&Memory) -> memwell::Result<Vec<Claim>> + Send + Sync + 'static,
) -> (Fixture, Arc<Scripted>) {
    let policy = Arc::new(Scripted {
        extract: Box::new(extract),
        verdict: Mutex::new(Verdict::Add),
        batches: Mutex::default(),
    });
    let memwell = open(database, |options| {
        options.model = Some(Model::None);
        options.policy = policy.clone();
        options.wait_for_jobs = waits;
    });
    (memwell, policy)
}

/// Takes a message's first three words for a statement.
fn literally(memory: &Memory) -> memwell::Result<Vec<Claim>> {
    Ok(vec![Claim::new(memory.id, &memory.text, fact(&memory.text).statement)])
}

fn reword(memwell: &Fixture, id: MemoryId, text: &str) {
    let mut edit = EditRequest::new(id);
    edit.text = Some(text.into());
    memwell.edit(edit).unwrap();
}

on_both_databases! {
    fn a_fact_needs_a_quotation_that_is_found_in_its_source(database) {
        let (memwell, _) = scripted(database, true, |memory| {
            let claim = |quote, object| Claim::new(memory.id, quote, Statement::new("I", "likes", object));
            Ok(vec![claim("I LIKE  tea", "tea"), claim("I like golf", "golf"), claim("", "chess")])
        });
        let id = memwell.say("Well, I like tea.");
        assert_eq!(memwell.believed(), ["The user likes tea"]);
        let steps = memwell.why(id).unwrap().steps;
        let seen: Vec<_> = steps.iter().map(|step| (step.reason, step.quote.as_deref())).collect();
        assert_eq!(seen, [(Grounds::New, Some("I like tea")), (Grounds::NoEvidence, None), (Grounds::NoEvidence, None)]);
        assert_eq!(memwell.stats().unwrap().dropped_claims, 2);
    }

    fn recalled_text_is_never_extracted_again(database) {
        let memwell = by_keyword(database);
        for role in [Role::Assistant, Role::Tool, Role::System] {
            memwell.remember(message("I live in Atlantis.", |m| m.role = role)).unwrap();
        }
        assert_eq!(memwell.believed(), [""; 0]);

        let (greedy, policy) = scripted(database, true, literally);
        greedy.say("I likes tea");
        assert_eq!(greedy.dream(&Default::default()).unwrap().items.len(), 1);
        greedy.work().unwrap();
        assert_eq!(policy.batches.lock().unwrap().concat(), ["I likes tea"]);
    }

    fn a_policy_cant_retire_an_unrelated_or_a_more_trusted_fact(database) {
        let (memwell, policy) = scripted(database, true, literally);
        let [tea, home, others] = ["Mei likes green_tea", "Mei lives_in Taipei", "Ken likes coffee"].map(|w| memwell.state(w).id);
        let say = |verdict, text: &str, trust| {
            *policy.verdict.lock().unwrap() = verdict;
            let said = memwell.remember(message(text, |m| m.trust = Some(trust))).unwrap();
            (said.facts[0].op, said.facts[0].reason)
        };
        let left_alone = (Operation::Add, Grounds::Unrelated);
        assert_eq!(say(Verdict::Update(home), "Mei works_at Acme", Trust::User), left_alone);
        assert_eq!(say(Verdict::Delete(tea), "Mei likes jazz", Trust::User), left_alone);
        assert_eq!(say(Verdict::Noop(Some(others)), "Mei likes coffee", Trust::User), left_alone);
        assert_eq!(say(Verdict::Delete(home), "Mei left Taipei", Trust::External), (Operation::Noop, Grounds::Outranked));
        assert_eq!(memwell.believed().len(), 6);

        assert_eq!(say(Verdict::Noop(Some(tea)), "Mei drinks tea", Trust::User), (Operation::Noop, Grounds::Restated));
        assert_eq!(say(Verdict::Update(tea), "Mei avoids tea", Trust::User), (Operation::Update, Grounds::Corrected));
        assert_eq!(say(Verdict::Delete(home), "Mei left Taipei", Trust::User), (Operation::Delete, Grounds::Ended));
        let history = memwell.fact_history(tea).unwrap().facts;
        assert_eq!((history[0].sources.len(), history[0].superseded_by), (2, Some(history[1].id)));
    }

    fn a_failed_job_stays_in_view_holds_up_no_other_and_is_retried(database) {
        let is_broken = Arc::new(AtomicBool::new(true));
        let switch = Arc::clone(&is_broken);
        let (memwell, _) = scripted(database, true, move |memory| match memory.text.contains("jazz") {
            true if is_broken.load(Ordering::SeqCst) => Err(Error::policy("out of order")),
            _ => literally(memory),
        });
        memwell.add(["I likes jazz", "I likes tea", "I likes rain"].map(NewMemory::new));
        let jobs = memwell.jobs().unwrap();
        assert_eq!((jobs.pending, jobs.failed, jobs.last_error.as_deref()), (1, 1, Some("out of order")));
        assert_eq!((memwell.believed().len(), memwell.best("jazz")), (1, "I likes jazz".into()));
        assert!(memwell.work().is_err());

        switch.store(false, Ordering::SeqCst);
        assert_eq!((memwell.work().unwrap().facts, memwell.jobs().unwrap().pending), (2, 0));
    }

    fn nothing_is_drawn_from_a_source_that_changed_while_the_policy_read_it(database) {
        let meddler = open(database, |options| (options.model, options.policy) = (Some(Model::None), Arc::new(KeepAll)));
        let space = meddler.named("default");
        let (memwell, _) = scripted(database, false, move |memory| {
            let mut edit = EditRequest::new(memory.id);
            edit.text = Some("Never mind".into());
            match memory.text.contains("tea") {
                true => _ = space.edit(edit)?,
                false => _ = space.forget(&ForgetRequest::ids([memory.id]))?,
            }
            literally(memory)
        });
        memwell.add(["I likes tea", "I likes jazz"].map(NewMemory::new));
        memwell.work().unwrap();
        assert_eq!(database.count("memwell_assertions"), 0);
    }

    fn workers_at_once_draw_each_fact_once(database) {
        let (writer, policy) = scripted(database, false, literally);
        writer.add((0..20).map(|n| NewMemory::new(format!("I likes thing{n}"))));
        let lazy = open(database, |options| (options.model, options.wait_for_jobs) = (Some(Model::None), false));
        lazy.add((0..20).map(|n| NewMemory::new(format!("I live in Taipei. Take {n}."))));
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| writer.work().unwrap())));
        assert_eq!((policy.batches.lock().unwrap().len(), database.count("memwell_assertions")), (10, 40));
    }

    fn an_edit_withdraws_the_old_words_facts_and_draws_the_new(database) {
        let memwell = by_keyword(database);
        let id = memwell.remember(said_on("2026-01-01", "I live in Taipei.")).unwrap().id.unwrap();
        reword(&memwell, id, "I live in Tainan.");
        assert_eq!(memwell.timeline(), ["Taipei 2026-01-01.. withdrawn", "Tainan 2026-01-01.."]);
        assert_eq!(memwell.why(id).unwrap().steps[0].withdrawn_reason, Some(Grounds::SourceEdited));
    }
}

#[test]
fn single_writes_share_a_batch_in_the_background_but_outside_text_stays_apart() {
    let database = Database::sqlite();
    let (memwell, policy) = scripted(&database, false, literally);
    for (object, trust) in
        [("a", Trust::User), ("b", Trust::Agent), ("c", Trust::User), ("d", Trust::External)]
    {
        let said = memwell.remember(message(format!("I likes {object}"), |message| {
            message.trust = Some(trust);
            message.speaker = Some("Ana".into());
        }));
        assert_eq!(said.unwrap().facts, []);
    }
    memwell.work().unwrap();
    assert_eq!(policy.batches.lock().unwrap().iter().map(Vec::len).collect::<Vec<_>>(), [2, 1, 1]);
    let trusts: Vec<_> = memwell.facts_at(all()).iter().map(|fact| fact.trust).collect();
    assert_eq!(trusts, [Trust::User, Trust::Agent, Trust::User, Trust::External]);
}

#[test]
fn a_job_waits_for_its_own_policy_unless_it_is_taken_over() {
    let database = Database::sqlite();
    scripted(&database, false, literally).0.say("I live in Taipei.");
    let memwell = by_keyword(&database);
    assert_eq!(
        (memwell.work().unwrap().extracted, memwell.jobs().unwrap().by_policy["scripted"]),
        (0, 1)
    );
    memwell.take_over_jobs().unwrap();
    memwell.work().unwrap();
    assert_eq!(memwell.believed(), ["The user lives in Taipei"]);
}

#[test]
fn keep_all_extracts_nothing() {
    let database = Database::sqlite();
    let memwell = open(&database, |options| {
        options.model = Some(Model::None);
        options.policy = Arc::new(KeepAll);
    });
    memwell.say("I live in Taipei.");
    assert_eq!((memwell.believed().len(), database.count("memwell_jobs")), (0, 0));
}

#[test]
fn facts_are_drawn_even_when_the_encoder_is_missing() {
    let database = Database::sqlite();
    let memwell = open(&database, |_| ());
    memwell.say("I live in Taipei.");
    assert_eq!(memwell.believed(), ["The user lives in Taipei"]);
}
