//! Every operation of the engine, as a route.

use memwell::Access::{Admin, Read, Write};
use memwell::{
    ContextRequest, Error, ErrorKind, ForgetRequest, GuardTest, PageEdit, ReindexRequest,
};

use super::Manner::{Export, Feed, Import, Paged, Slow, Versioned};
use super::shapes::*;
use super::{Call, Problem, Result, Route};

const PAGE_NAME: &str = "label|path|name";

pub(super) fn all() -> Vec<Route> {
    [memories, facts, pages, items, sessions, checkpoints, upkeep, review, store]
        .iter()
        .flat_map(|part| part())
        .collect()
}

/// The routes, a line each: name, access, method and path, manner, summary, and what it runs.
macro_rules! routes {
    ($($name:ident: $access:ident $line:literal $(, $manner:expr)?; $summary:literal $run:expr;)+) => {
        vec![$(Route::new(stringify!($name), ($access, $line), $summary, $run)$(.served($manner))?),+]
    };
}

fn memories() -> Vec<Route> {
    routes! {
        remember: Write "POST /memories"; "Store a message or a note"
            |space, Line(memory)| space.remember(memory);
        remember_all: Write "POST /batch"; "Store several, all or none"
            |space, given: Lines| space.remember_all(given.memories.into_iter().map(|line| line.0).collect());
        import: Write "POST /import", Import; "Store a stream of message lines, each once"
            streamed::<Importing, ImportReport>;
        import_document: Write "POST /documents", Slow; "Store a document as passages"
            |space, document| space.import_document(document);
        recall: Read "POST /recall"; "Find the memories that best answer a query"
            |space, request| space.recall(&request);
        context: Read "POST /context"; "Assemble the prompt text for a turn" context;
        list: Read "GET /memories"; "List memories, the latest first"
            |space, request| space.list(&request);
        get: Read "GET /memories/{id}", Versioned; "Get a memory, with its earlier versions"
            |space, Id { id }| space.get(id);
        around: Read "GET /memories/{id}/around"; "Get a memory with its neighbours in its session or document"
            |space, request| space.around(&request);
        edit: Write "PATCH /memories/{id}", Versioned; "Make a new version of a memory"
            |space, request| space.edit(request);
        forget_one: Write "DELETE /memories/{id}"; "Erase a memory"
            |space, Id { id }| space.forget(&ForgetRequest::ids([id]));
        forget: Write "POST /forget"; "Erase by id, source, session, entity, predicate or space"
            |space, request| space.forget(&request);
        why: Read "GET /memories/{id}/why"; "Get the words and decisions behind a fact or a summary"
            |space, Id { id }| space.why(id);
        archive: Write "POST /archive"; "Keep memories out of recall"
            |space, Ids { ids }| space.archive(&ids);
        unarchive: Write "POST /unarchive"; "Bring memories back from the archive"
            |space, Ids { ids }| space.unarchive(&ids);
        feed: Read "GET /changes", Feed; "Follow the space's changes"
            |space, given: Following| space.feed(&given.request);
    }
}

fn facts() -> Vec<Route> {
    routes! {
        facts: Read "GET /facts", Paged("facts", "id"); "List facts"
            |space, request| space.facts(&request);
        add_fact: Write "POST /facts"; "State a fact"
            |space, fact| space.add_fact(fact);
        correct_fact: Write "PATCH /facts/{id}"; "Replace a fact that was wrong all along"
            |space, request| space.correct_fact(request);
        end_fact: Write "POST /facts/{id}/end"; "End a fact that was true once"
            |space, request| space.end_fact(&request);
        undo_fact: Write "POST /facts/{id}/undo"; "Take back a fact, an ending or a correction"
            |space, request| space.undo_fact(&request);
        fact_history: Read "GET /facts/{id}/history", Paged("facts", "id"); "List what came before and after a fact"
            |space, Id { id }| space.fact_history(id);
        graph: Read "GET /graph"; "Get the facts around an entity"
            |space, request| space.graph(&request);
        entities: Read "GET /entities", Paged("entities", "name"); "List entities"
            |space, Nothing {}| space.entities();
        merge_entities: Admin "POST /entities/merge"; "Make one name an alias of another"
            |space, Merge { alias, entity }| space.merge_entities(&alias, &entity);
        split_entity: Admin "POST /entities/split"; "Undo a merge"
            |space, Alias { alias }| space.split_entity(&alias);
        set_entity_type: Admin "POST /entities/type"; "Set an entity's type"
            |space, given: Typing| space.set_entity_type(&given.entity, &given.r#type);
        ontology: Read "GET /ontology"; "Get the ontology in force"
            |space, Nothing {}| space.ontology();
        set_ontology: Admin "PUT /ontology"; "Replace the space's own ontology"
            |space, ontology| space.set_ontology(ontology);
    }
}

fn pages() -> Vec<Route> {
    routes! {
        pages: Read "GET /pages/{kind}", Paged("pages", PAGE_NAME); "List blocks, files or skills"
            |space, OfKind { kind }| space.pages(kind);
        page: Read "GET /pages/{kind}/{name}", Versioned; "Get a page"
            |space, Named { kind, name }| space.page(kind, &name);
        set_page: Write "PUT /pages/{kind}/{name}", Versioned; "Set a page's whole text"
            |space, WholeText { change, text }| space.write_page(change.request(PageEdit::Set(text)));
        write_page: Write "PATCH /pages/{kind}/{name}", Versioned; "Edit a page, or its settings"
            |space, request| space.write_page(request);
        delete_page: Write "DELETE /pages/{kind}/{name}", Versioned; "Delete a page, and keep its history"
            |space, change: Change| space.write_page(change.request(PageEdit::Delete));
        page_history: Read "GET /pages/{kind}/{name}/history", Paged("pages", "version"); "List a page's versions"
            |space, Named { kind, name }| space.page_history(kind, &name);
        forget_page: Admin "DELETE /pages/{kind}/{name}/history"; "Erase a page with its history"
            |space, Named { kind, name }| space.forget_page(kind, &name);
        proposals: Admin "GET /proposals"; "List the versions that wait for the owner"
            |space, Nothing {}| space.proposals();
        reject_proposal: Admin "DELETE /proposals/{kind}/{name}"; "Drop a proposal"
            |space, Named { kind, name }| space.reject_proposal(kind, &name);
        run_file_command: Read "POST /files"; "Run a command of Anthropic's memory tool; all but `view` write"
            |space, request| space.run_file_command(request);
        skill: Read "POST /skills/{skill}/fetch"; "Get a skill, with the arguments filled in"
            |space, SkillCall { skill, arguments }| space.skill(&skill, &arguments);
        record_outcome: Write "POST /skills/{skill}/outcomes"; "Record how a use of a skill went"
            |space, outcome| space.record_outcome(outcome);
    }
}

fn items() -> Vec<Route> {
    routes! {
        put_item: Write "PUT /item"; "Put a JSON value under a key"
            |space, item| space.put_item(item);
        item: Read "GET /item"; "Get the item under a key, or null"
            |space, request| space.item(&request).map(|item| AnyItem { item });
        forget_item: Write "DELETE /item"; "Erase the item under a key"
            |space, request| space.forget_item(&request);
        items: Read "POST /items/search"; "Find items by namespace, value and meaning"
            |space, request| space.items(&request);
        namespaces: Read "POST /items/namespaces"; "List the namespaces that hold items"
            |space, request| space.namespaces(&request);
    }
}

fn checkpoints() -> Vec<Route> {
    routes! {
        put_checkpoint: Write "POST /checkpoints"; "Store an agent's state"
            |space, checkpoint| space.put_checkpoint(&checkpoint).map(|()| Nothing {});
        put_checkpoint_writes: Write "POST /checkpoints/writes"; "Store what a task has written after a checkpoint"
            |space, writes| space.put_checkpoint_writes(&writes).map(|()| Nothing {});
        checkpoints: Read "POST /checkpoints/search"; "List checkpoints, the latest first"
            |space, request| space.checkpoints(&request);
        copy_checkpoints: Write "POST /checkpoints/copy"; "Give a session the checkpoints of another"
            |space, Copying { from, to }| space.copy_checkpoints(&from, &to).map(|()| Nothing {});
        forget_checkpoints: Write "POST /checkpoints/forget"; "Erase checkpoints by session, run or age"
            |space, OfCheckpoints { scope }| space.forget_checkpoints(&scope);
    }
}

fn sessions() -> Vec<Route> {
    routes! {
        sessions: Read "GET /sessions", Paged("sessions", "session"); "List sessions, the latest first"
            |space, Nothing {}| space.sessions();
        session: Read "GET /sessions/{session}"; "Get a session's summary, turns and notes"
            |space, request| space.session(&request);
        compact: Write "POST /sessions/{session}/compact", Slow; "Put a summary in the place of older turns"
            |space, request| space.compact(&request);
        clear_tool_results: Write "POST /sessions/{session}/clear"; "Put stubs in the place of older tool results"
            |space, request| space.clear_tool_results(&request);
        remember_messages: Write "POST /sessions/{session}/messages"; "Store OpenAI's or Anthropic's messages, each once"
            remember_messages;
        capture: Write "POST /capture"; "Store turns that have no ids, each once"
            |space, Turns { turns }| space.capture(turns);
        promote: Write "POST /memories/{id}/promote"; "Make a session's note a long-term memory"
            |space, Id { id }| space.promote(id);
    }
}

fn upkeep() -> Vec<Route> {
    routes! {
        stats: Read "GET /stats"; "Count what the space holds"
            |space, Nothing {}| space.stats();
        growth: Read "GET /growth"; "Count the memories of each day"
            |space, Nothing {}| space.growth();
        jobs: Read "GET /jobs"; "Count the jobs that wait"
            |space, Nothing {}| space.jobs();
        work: Write "POST /jobs/finish", Slow; "Finish the jobs that wait"
            |space, Nothing {}| space.work();
        take_over_jobs: Admin "POST /jobs/take-over"; "Give the server's policy the jobs that wait for another"
            |space, Nothing {}| space.take_over_jobs().map(|()| Nothing {});
        dreams: Read "GET /dreams"; "List the latest dreams"
            |space, Latest { limit }| space.dreams(limit.unwrap_or(20));
        dream: Admin "POST /dreams", Slow; "Dream now"
            |space, request| space.dream(&request);
        undo_dream: Admin "POST /dreams/undo", Slow; "Undo the latest dream"
            |space, Nothing {}| space.undo_dream();
        reindex: Admin "POST /reindex", Slow; "Rebuild the index, or change the model" reindex;
        configure: Admin "PATCH /settings"; "Set the time zone, or share the space" configure;
        export: Admin "GET /export", Export; "Stream the space as JSON Lines, without loss"
            streamed::<Nothing, Nothing>;
    }
}

fn review() -> Vec<Route> {
    routes! {
        held: Admin "GET /held", Paged("memories", "id"); "List what waits for the owner"
            |space, request| space.held(&request);
        release: Admin "POST /held/release", Slow; "Let held writes in"
            |space, chosen: Chosen| Ok::<_, Problem>(space.release(&chosen.request()?)?);
        drop_held: Admin "POST /held/drop", Slow; "Forget held writes"
            |space, chosen: Chosen| Ok::<_, Problem>(space.drop_held(&chosen.request()?)?);
        log: Admin "GET /log"; "List who changed what, and why"
            |space, request| space.log(&request);
        rollback: Admin "POST /rollback", Slow; "Undo what came from a source, a writer or a session"
            |space, request| space.rollback(&request);
        scan: Admin "POST /scan", Slow; "Apply the guard's policy to what is stored"
            |space, request| space.scan(&request);
    }
}

fn store() -> Vec<Route> {
    routes! {
        spaces: Read "GET /v1/spaces", Paged("spaces", "name"); "List the spaces that the key reaches"
            |call, Nothing {}| call.store.spaces().map(|spaces| Spaces { spaces });
        locate: Read "GET /v1/ids/{id}"; "Find an id's space" locate;
        test_guard: Read "POST /v1/guard/test"; "Explain what the guard would do with a text" test_guard;
        check: Admin "GET /v1/check", Slow; "Test that the whole store is consistent"
            |call, Nothing {}| call.store.check();
        keys: Admin "GET /v1/keys", Paged("keys", "id"); "List the keys"
            |call, Nothing {}| call.store.keys();
        create_key: Admin "POST /v1/keys"; "Create a key"
            |call, key| call.store.create_key(key);
        revoke_key: Admin "DELETE /v1/keys/{id}"; "Revoke a key"
            |call, KeyId { id }| call.store.revoke_key(&id);
    }
}

/// Only gives a route its shapes. The server does the rest, since a body streams.
fn streamed<I, O>(_: &Call, _: I) -> Result<O> {
    Err(Problem::internal("this route streams"))
}

fn context(call: &Call, request: ContextRequest) -> Result<memwell::Context> {
    let key = call.key.as_ref();
    if let Some(space) =
        request.also.iter().find(|space| key.is_some_and(|key| !key.reaches(space)))
    {
        return Err(Problem::out_of_reach(space));
    }
    if request.template.is_some() && key.is_some_and(|key| key.access < Admin) {
        return Err(Problem::refused(
            "a template is a program, so only an admin's key may send one",
        )
        .hint("leave it out, and lay out the reply's items yourself"));
    }
    Ok(call.context(&request)?)
}

/// No longer text could be stored, so there is nothing to learn of one.
fn test_guard(call: &Call, test: GuardTest) -> Result<memwell::Screening> {
    expect_short("key", test.key.as_deref().unwrap_or_default())?;
    let limit = call.limits.text_bytes;
    if test.text.len() > limit {
        return Err(Problem::invalid(format!("the text is over the limit of {limit} bytes"))
            .hint("split it, or raise limits.text_bytes in the server's config file"));
    }
    Ok(call.guard.test(&test))
}

fn remember_messages(space: &Call, given: Messages) -> Result<memwell::Imported> {
    let mut fault = None;
    // What the guard blocks is no fault, and is counted.
    let counts = space.import((1..).zip(given.turns()?), |number: u32, error| {
        if error.kind() != ErrorKind::Refused {
            fault.get_or_insert((number, error));
        }
    })?;
    fault.map_or(Ok(counts), |(number, error)| {
        Err(Problem::invalid(format!("turn {number}: {error}"))
            .hint("the others are stored; correct it, and send all again"))
    })
}

fn reindex(space: &Call, given: Reindex) -> Result<memwell::Worked> {
    let mut request = ReindexRequest::default();
    request.model = given.model()?;
    Ok(space.reindex(&request)?)
}

fn configure(space: &Call, Settings { zone, shared }: Settings) -> Result<Nothing, Error> {
    zone.map_or(Ok(()), |zone| space.set_zone(zone))?;
    shared.map_or(Ok(()), |is_shared| space.set_shared(is_shared)).map(|()| Nothing {})
}

fn locate(Call { store, .. }: &Call, given: AnyId) -> Result<Located, Error> {
    let id = store.find_id(&given.id, &given.spaces)?;
    Ok(Located { id, space: store.space_of(id)?.name().clone() })
}
