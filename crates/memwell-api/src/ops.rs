//! The table of operations. Each row reads:
//!
//! ```text
//! /// The summary in the OpenAPI file
//! operation_id: Access METHOD "/path", Manner if check_for_remote_callers;
//! Request(request: EnginesRequest) -> Reply = |space| space.method(&request);
//! ```
//!
//! The manner and the check may be left out. Where the engine's method takes plain parameters, the
//! request has fields instead, as in `Get { id: MemoryId }`. A `{name}` in the path is one of the
//! request's fields.

use memwell::*;

use crate::problem::out_of_reach;
use crate::route::{Call, operations};
use crate::shapes::*;
pub use crate::shapes::{HeldChoice, PageName};

operations! {
    on Space {
        // Memories

        /// Store a message or a note
        remember: Write POST "/memories";
        Remember(#[serde(deserialize_with = "message_line")] memory: NewMemory) -> Remembered =
            |space| space.remember(memory);
        /// Store several, all or none
        remember_all: Write POST "/batch";
        RememberAll {
            /// Up to 1,000.
            #[serde(deserialize_with = "message_lines")]
            memories: Vec<NewMemory>,
        } -> RememberedAll = |space| space.remember_all(memories);
        /// Store a stream of message lines, each once
        import: Write POST "/import", Import;
        Import {
            /// The source of the lines that name none.
            source: Option<String>,
            /// Only count what would be stored.
            #[serde(default)]
            dry_run: bool,
        } -> ImportReport = |_| streamed((source, dry_run));
        /// Store a document as passages
        import_document: Write POST "/documents", Slow;
        ImportDocument(document: NewDocument) -> Imported = |space| space.import_document(document);
        /// Find the memories that best answer a query
        recall: Read POST "/recall";
        Recall(request: RecallRequest) -> Recalled = |space| space.recall(&request);
        /// Assemble the prompt text for a turn
        context: Read POST "/context" if key_allows_context;
        GetContext(request: ContextRequest) -> Context = |space| space.context(&request);
        /// List memories, the latest first
        list: Read GET "/memories";
        List(request: ListRequest) -> Listed = |space| space.list(&request);
        /// Get a memory, with its earlier versions
        get: Read GET "/memories/{id}", Versioned;
        Get { id: MemoryId } -> Fetched = |space| space.get(id);
        /// Get a memory with its neighbours in its session or document
        around: Read GET "/memories/{id}/around";
        GetAround(request: AroundRequest) -> Around = |space| space.around(&request);
        /// Make a new version of a memory
        edit: Write PATCH "/memories/{id}", Versioned;
        Edit(request: EditRequest) -> Memory = |space| space.edit(request);
        /// Erase a memory
        forget_one: Write DELETE "/memories/{id}";
        ForgetOne { id: MemoryId } -> Forgotten = |space| space.forget(&ForgetRequest::ids([id]));
        /// Erase by id, source, session, entity, predicate or space
        forget: Write POST "/forget";
        Forget(request: ForgetRequest) -> Forgotten = |space| space.forget(&request);
        /// Get the words and decisions behind a fact or a summary
        why: Read GET "/memories/{id}/why";
        GetWhy { id: MemoryId } -> Why = |space| space.why(id);
        /// Keep memories out of recall
        archive: Write POST "/archive";
        Archive { ids: Vec<MemoryId> } -> Moved = |space| space.archive(&ids);
        /// Bring memories back from the archive
        unarchive: Write POST "/unarchive";
        Unarchive { ids: Vec<MemoryId> } -> Moved = |space| space.unarchive(&ids);
        /// Follow the space's changes
        feed: Read GET "/changes", Feed;
        ReadFeed(request: FeedRequest) -> Feed = |space| space.feed(&request);

        // The profile

        /// List the profile's lines, each with its source
        profile: Read GET "/profile";
        GetProfile {} -> Profile = |space| space.profile();
        /// Pin, correct or remove a line of the profile
        change_profile_line: Write POST "/profile/{id}";
        ChangeProfileLine { id: MemoryId, change: ProfileChange } -> Profile =
            |space| space.change_profile_line(id, change);

        // Facts

        /// List facts
        facts: Read GET "/facts", Paged;
        ListFacts(request: FactsRequest) -> Facts = |space| space.facts(&request);
        /// State a fact
        add_fact: Write POST "/facts";
        AddFact(fact: NewFact) -> Asserted = |space| space.add_fact(fact);
        /// Replace a fact that was wrong all along
        correct_fact: Write PATCH "/facts/{id}";
        CorrectFact(request: CorrectRequest) -> Asserted = |space| space.correct_fact(request);
        /// End a fact that was true once
        end_fact: Write POST "/facts/{id}/end";
        EndFact(request: EndRequest) -> Asserted = |space| space.end_fact(&request);
        /// Take back a fact, an ending or a correction
        undo_fact: Write POST "/facts/{id}/undo";
        UndoFact(request: UndoRequest) -> Step = |space| space.undo_fact(&request);
        /// List what came before and after a fact
        fact_history: Read GET "/facts/{id}/history", Paged;
        FactHistory { id: MemoryId } -> Facts = |space| space.fact_history(id);
        /// Get the facts around an entity
        graph: Read GET "/graph";
        GetGraph(request: GraphRequest) -> Graph = |space| space.graph(&request);
        /// List entities
        entities: Read GET "/entities", Paged;
        ListEntities {} -> Entities = |space| space.entities();
        /// Make one name an alias of another
        merge_entities: Admin POST "/entities/merge";
        MergeEntities { alias: String, entity: String } -> Entity =
            |space| space.merge_entities(&alias, &entity);
        /// Undo a merge
        split_entity: Admin POST "/entities/split";
        SplitEntity { alias: String } -> Entity = |space| space.split_entity(&alias);
        /// Set an entity's type
        set_entity_type: Admin POST "/entities/type";
        SetEntityType { entity: String, #[serde(rename = "type")] entity_type: String } -> Entity =
            |space| space.set_entity_type(&entity, &entity_type);
        /// Get the ontology in force
        ontology: Read GET "/ontology";
        GetOntology {} -> Ontology = |space| space.ontology();
        /// Replace the space's own ontology
        set_ontology: Admin PUT "/ontology";
        SetOntology(ontology: Ontology) -> Ontology = |space| space.set_ontology(ontology);

        // Blocks, files and skills

        /// List blocks, files or skills
        pages: Read GET "/pages/{kind}", Paged;
        ListPages { kind: PageKind } -> Pages = |space| space.pages(kind);
        /// Get a page
        page: Read GET "/pages/{kind}/{name}", Versioned;
        GetPage(page: PageName) -> Page = |space| space.page(page.kind, &page.name);
        /// Set a page's whole text
        set_page: Write PUT "/pages/{kind}/{name}", Versioned;
        SetPage { #[serde(flatten)] change: PageChange, text: String } -> Page =
            |space| space.write_page(change.request(PageEdit::Set(text)));
        /// Edit a page, or its settings
        write_page: Write PATCH "/pages/{kind}/{name}", Versioned;
        WritePage(request: PageRequest) -> Page = |space| space.write_page(request);
        /// Delete a page, and keep its history
        delete_page: Write DELETE "/pages/{kind}/{name}", Versioned;
        DeletePage(change: PageChange) -> Page =
            |space| space.write_page(change.request(PageEdit::Delete));
        /// List a page's versions
        page_history: Read GET "/pages/{kind}/{name}/history", Paged;
        PageHistory(page: PageName) -> Pages = |space| space.page_history(page.kind, &page.name);
        /// Erase a page with its history
        forget_page: Admin DELETE "/pages/{kind}/{name}/history";
        ForgetPage(page: PageName) -> Forgotten = |space| space.forget_page(page.kind, &page.name);
        /// List the versions that wait for the owner
        proposals: Admin GET "/proposals";
        ListProposals {} -> Pages = |space| space.proposals();
        /// Drop a proposal
        reject_proposal: Admin DELETE "/proposals/{kind}/{name}";
        RejectProposal(page: PageName) -> Page =
            |space| space.reject_proposal(page.kind, &page.name);
        /// Run a command of Anthropic's memory tool; all but `view` write
        run_file_command: Read POST "/files";
        RunFileCommand(request: FileRequest) -> FileReply = |space| space.run_file_command(request);
        /// Get a skill, with the arguments filled in
        skill: Read POST "/skills/{skill}/fetch";
        GetSkill { skill: String, #[serde(default)] arguments: Arguments } -> Skill =
            |space| space.skill(&skill, &arguments);
        /// Record how a use of a skill went
        record_outcome: Write POST "/skills/{skill}/outcomes";
        RecordOutcome(outcome: NewOutcome) -> Skill = |space| space.record_outcome(outcome);

        // Items

        /// Put a JSON value under a key
        put_item: Write PUT "/item";
        PutItem(item: NewItem) -> Remembered = |space| space.put_item(item);
        /// Get the item under a key, or null
        item: Read GET "/item";
        GetItem(request: ItemRequest) -> AnyItem =
            |space| space.item(&request).map(|item| AnyItem { item });
        /// Erase the item under a key
        forget_item: Write DELETE "/item";
        ForgetItem(request: ItemRequest) -> Forgotten = |space| space.forget_item(&request);
        /// Find items by namespace, value and meaning
        items: Read POST "/items/search";
        SearchItems(request: ItemsRequest) -> Items = |space| space.items(&request);
        /// List the namespaces that hold items
        namespaces: Read POST "/items/namespaces";
        ListNamespaces(request: NamespacesRequest) -> Namespaces = |space| space.namespaces(&request);

        // Checkpoints

        /// Store an agent's state
        put_checkpoint: Write POST "/checkpoints";
        PutCheckpoint(checkpoint: Checkpoint) -> Nothing =
            |space| space.put_checkpoint(&checkpoint).map(|()| Nothing {});
        /// Store what a task has written after a checkpoint
        put_checkpoint_writes: Write POST "/checkpoints/writes";
        PutCheckpointWrites(writes: CheckpointWrites) -> Nothing =
            |space| space.put_checkpoint_writes(&writes).map(|()| Nothing {});
        /// List checkpoints, the latest first
        checkpoints: Read POST "/checkpoints/search";
        ListCheckpoints(request: CheckpointsRequest) -> Checkpoints =
            |space| space.checkpoints(&request);
        /// Give a session the checkpoints of another
        copy_checkpoints: Write POST "/checkpoints/copy";
        CopyCheckpoints { from: String, to: String } -> Nothing =
            |space| space.copy_checkpoints(&from, &to).map(|()| Nothing {});
        /// Erase checkpoints by session, run or age
        forget_checkpoints: Write POST "/checkpoints/forget";
        ForgetCheckpoints { scope: CheckpointScope } -> Forgotten =
            |space| space.forget_checkpoints(&scope);

        // Sessions

        /// List sessions, the latest first
        sessions: Read GET "/sessions", Paged;
        ListSessions {} -> Sessions = |space| space.sessions();
        /// Get a session's summary, turns and notes
        session: Read GET "/sessions/{session}";
        GetSession(request: SessionRequest) -> Session = |space| space.session(&request);
        /// Put a summary in the place of older turns
        compact: Write POST "/sessions/{session}/compact", Slow;
        Compact(request: CompactRequest) -> Shortened = |space| space.compact(&request);
        /// Put stubs in the place of older tool results
        clear_tool_results: Write POST "/sessions/{session}/clear";
        ClearToolResults(request: ClearRequest) -> Shortened =
            |space| space.clear_tool_results(&request);
        /// Store OpenAI's or Anthropic's messages, each once
        remember_messages: Write POST "/sessions/{session}/messages";
        RememberMessages(messages: ChatMessages) -> Imported = |space| messages.store_in(space);
        /// Store turns that have no ids, each once
        capture: Write POST "/capture";
        CaptureTurns { turns: Capture } -> Imported = |space| space.capture(turns);
        /// Make a session's note a long-term memory
        promote: Write POST "/memories/{id}/promote";
        Promote { id: MemoryId } -> Memory = |space| space.promote(id);

        // Upkeep

        /// Count what the space holds
        stats: Read GET "/stats";
        GetStats {} -> Stats = |space| space.stats();
        /// Count the memories of each day
        growth: Read GET "/growth";
        GetGrowth {} -> Growth = |space| space.growth();
        /// Count the jobs that wait
        jobs: Read GET "/jobs";
        CountJobs {} -> JobStats = |space| space.jobs();
        /// Finish the jobs that wait
        work: Write POST "/jobs/finish", Slow;
        FinishJobs {} -> Worked = |space| space.work();
        /// Give the server's policy the jobs that wait for another
        take_over_jobs: Admin POST "/jobs/take-over";
        TakeOverJobs {} -> Nothing = |space| space.take_over_jobs().map(|()| Nothing {});
        /// List the latest dreams
        dreams: Read GET "/dreams";
        ListDreams {
            /// The most to return; by default, 20.
            limit: Option<u32>,
        } -> Dreams = |space| space.dreams(limit.unwrap_or(20));
        /// Dream now
        dream: Admin POST "/dreams", Slow;
        RunDream(request: DreamRequest) -> Dream = |space| space.dream(&request);
        /// Undo the latest dream
        undo_dream: Admin POST "/dreams/undo", Slow;
        UndoDream {} -> Dream = |space| space.undo_dream();
        /// Rebuild the index, or change the model
        reindex: Admin POST "/reindex", Slow if names_no_folder;
        Reindex {
            /// `english`, `multilingual`, `none` or `api:NAME`; by default, the space's own.
            model: Option<String>,
        } -> Worked = |space| {
            let mut request = ReindexRequest::default();
            request.model = model.map(|name| name.parse()).transpose()?;
            space.reindex(&request)
        };
        /// Set the time zone, or share the space
        configure: Admin PATCH "/settings";
        Configure {
            /// The zone of times that come without an offset.
            zone: Option<Zone>,
            /// Whether what is written below `owner` waits for approval.
            shared: Option<bool>,
        } -> Nothing = |space| {
            zone.map(|zone| space.set_zone(zone)).transpose()?;
            shared.map(|is_shared| space.set_shared(is_shared)).transpose()?;
            Ok(Nothing {})
        };
        /// Stream the space as JSON Lines, without loss
        export: Admin GET "/export", Export;
        Export {} -> Nothing = |_| streamed(());

        // Review

        /// List what waits for the owner
        held: Admin GET "/held", Paged;
        ListHeld(request: HeldRequest) -> Held = |space| space.held(&request);
        /// Let held writes in
        release: Admin POST "/held/release", Slow;
        Release(choice: HeldChoice) -> Released = |space| space.release(&choice.request()?);
        /// Forget held writes
        drop_held: Admin POST "/held/drop", Slow;
        DropHeld(choice: HeldChoice) -> Forgotten = |space| space.drop_held(&choice.request()?);
        /// List who changed what, and why
        log: Admin GET "/log";
        ReadLog(request: LogRequest) -> Log = |space| space.log(&request);
        /// Undo what came from a source, a writer or a session
        rollback: Admin POST "/rollback", Slow;
        Rollback(request: RollbackRequest) -> RolledBack = |space| space.rollback(&request);
        /// Apply the guard's policy to what is stored
        scan: Admin POST "/scan", Slow;
        Scan(request: ScanRequest) -> Scanned = |space| space.scan(&request);
    }

    on Memwell {
        /// List the spaces that the key reaches
        spaces: Read GET "/spaces", Paged;
        ListSpaces {} -> Spaces = |store| store.list_spaces();
        /// Find an id's space
        locate: Read GET "/ids/{id}";
        Locate {
            /// A whole id, or a short one from a context.
            id: String,
            /// Where to look for a short one.
            #[serde(default)]
            spaces: Vec<SpaceName>,
        } -> Located = |store| {
            let id = store.find_id(&id, &spaces)?;
            Ok(Located { id, space: store.space_of(id)?.name().clone() })
        };
        /// Explain what the guard would do with a text
        test_guard: Read POST "/guard/test" if could_be_stored;
        TestGuard(test: GuardTest) -> Screening = |store| Ok(store.options().guard.test(&test));
        /// Test that the whole store is consistent
        check: Admin GET "/check", Slow;
        Check {} -> Checked = |store| store.check();
        /// List the keys
        keys: Admin GET "/keys", Paged;
        ListKeys {} -> Keys = |store| store.keys();
        /// Create a key
        create_key: Admin POST "/keys";
        CreateKey(key: NewKey) -> CreatedKey = |store| store.create_key(key);
        /// Revoke a key
        revoke_key: Admin DELETE "/keys/{id}";
        RevokeKey { id: String } -> Key = |store| store.revoke_key(&id);
    }
}

/// Stands in for an operation whose body is a stream, which the server and [`crate::Space`] handle.
fn streamed<T>(_arguments: impl Sized) -> Result<T> {
    Err(invalid("this operation streams", "call the space's `import` or `export`"))
}

fn key_allows_context(GetContext(request): &GetContext, call: &Call) -> Result<()> {
    let Some(key) = &call.key else { return Ok(()) };
    if let Some(space) = request.also.iter().find(|space| !key.reaches(space)) {
        return Err(out_of_reach(space));
    }
    if request.template.is_some() && key.access < Access::Admin {
        let cause = "a template is a program, so only an admin's key may send one";
        return Err(Error::new(ErrorKind::Refused, cause)
            .with_hint("leave it out, and lay out the reply's items yourself"));
    }
    Ok(())
}

/// A text that is too long to store would only keep the guard busy.
fn could_be_stored(TestGuard(test): &TestGuard, call: &Call) -> Result<()> {
    expect_short("key", test.key.as_deref().unwrap_or_default())?;
    let limit = call.store.options().limits.text_bytes;
    if test.text.len() > limit {
        return Err(invalid(
            format!("the text is over the limit of {limit} bytes"),
            "split it, or raise limits.text_bytes in the server's config file",
        ));
    }
    Ok(())
}

/// An unknown model's name would be looked up among the server's folders.
fn names_no_folder(Reindex { model }: &Reindex, _: &Call) -> Result<()> {
    let Some(name) = model else { return Ok(()) };
    let is_preset = ["english", "multilingual", "none"].contains(&name.as_str())
        || [Model::English, Model::Multilingual].iter().any(|preset| preset.to_string() == *name);
    if !is_preset && name.strip_prefix("api:").is_none_or(str::is_empty) {
        return Err(invalid(
            "`model` is none of english, multilingual, none and api:NAME",
            "for a model's folder, run `memwell reindex` on the server's machine",
        ));
    }
    Ok(())
}
