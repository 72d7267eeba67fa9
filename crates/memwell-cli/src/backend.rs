//! The engine's operations, in this process or on a server, so that a command needn't know which.

use std::io::Write;

use memwell::*;
use memwell_server::client::{Client, RemoteSpace};
use serde::de::IgnoredAny;
use serde_json::json;

#[derive(Clone)]
pub(crate) enum Store {
    Local(Memwell),
    Remote(Client),
}

#[derive(Clone)]
pub(crate) enum Space {
    Local(memwell::Space),
    Remote(RemoteSpace),
}

/// Each method calls the engine's of its name, or the route of its name with this JSON.
macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*) -> $reply:ty = $json:tt;)+) => {$(
        pub(crate) fn $name(&self, $($argument: $type),*) -> Result<$reply> {
            match self {
                Self::Local(local) => local.$name($($argument),*),
                Self::Remote(remote) => remote.call(stringify!($name), json!($json)),
            }
        }
    )+};
}

impl Store {
    forward! {
        check() -> Checked = {};
        keys() -> Keys = {};
        create_key(key: NewKey) -> CreatedKey = key;
        revoke_key(id: &str) -> Key = {"id": id};
    }

    pub(crate) fn space(&self, name: SpaceName) -> Space {
        match self {
            Self::Local(store) => Space::Local(store.space(name)),
            Self::Remote(client) => Space::Remote(client.space(name)),
        }
    }

    pub(crate) fn spaces(&self) -> Result<Vec<SpaceSummary>> {
        match self {
            Self::Local(store) => store.spaces(),
            Self::Remote(client) => client.spaces(),
        }
    }

    pub(crate) fn space_of(&self, id: MemoryId) -> Result<Space> {
        match self {
            Self::Local(store) => store.space_of(id).map(Space::Local),
            Self::Remote(client) => Ok(self.space(client.locate(&id.to_string(), &[])?.1)),
        }
    }

    pub(crate) fn find_id(&self, text: &str, spaces: &[SpaceName]) -> Result<MemoryId> {
        match self {
            Self::Local(store) => store.find_id(text, spaces),
            Self::Remote(client) => Ok(client.locate(text, spaces)?.0),
        }
    }
}

impl Space {
    forward! {
        remember(memory: NewMemory) -> Remembered = memory;
        import_document(document: NewDocument) -> Imported = document;
        recall(request: &RecallRequest) -> Recalled = request;
        context(request: &ContextRequest) -> Context = request;
        get(id: MemoryId) -> Fetched = {"id": id};
        list(request: &ListRequest) -> Listed = request;
        edit(request: EditRequest) -> Memory = request;
        forget(request: &ForgetRequest) -> Forgotten = request;
        feed(request: &FeedRequest) -> Feed = request;
        stats() -> Stats = {};
        jobs() -> JobStats = {};
        work() -> Worked = {};

        add_fact(fact: NewFact) -> Asserted = fact;
        correct_fact(request: CorrectRequest) -> Asserted = request;
        end_fact(request: &EndRequest) -> Asserted = request;
        undo_fact(request: &UndoRequest) -> Step = request;
        facts(request: &FactsRequest) -> Facts = request;
        fact_history(id: MemoryId) -> Facts = {"id": id};
        why(id: MemoryId) -> Why = {"id": id};
        entities() -> Entities = {};
        graph(request: &GraphRequest) -> Graph = request;
        merge_entities(alias: &str, entity: &str) -> Entity = {"alias": alias, "entity": entity};
        split_entity(alias: &str) -> Entity = {"alias": alias};
        set_entity_type(entity: &str, to: &str) -> Entity = {"entity": entity, "type": to};
        ontology() -> Ontology = {};
        set_ontology(ontology: Ontology) -> Ontology = ontology;

        write_page(request: PageRequest) -> Page = request;
        page(kind: PageKind, name: &str) -> Page = {"kind": kind, "name": name};
        pages(kind: PageKind) -> Pages = {"kind": kind};
        page_history(kind: PageKind, name: &str) -> Pages = {"kind": kind, "name": name};
        forget_page(kind: PageKind, name: &str) -> Forgotten = {"kind": kind, "name": name};
        proposals() -> Pages = {};
        reject_proposal(kind: PageKind, name: &str) -> Page = {"kind": kind, "name": name};
        run_file_command(request: FileRequest) -> FileReply = request;
        skill(name: &str, arguments: &Arguments) -> Skill = {"skill": name, "arguments": arguments};
        record_outcome(outcome: NewOutcome) -> Skill = outcome;

        sessions() -> Sessions = {};
        session(request: &SessionRequest) -> Session = request;
        capture(turns: Capture) -> Imported = {"turns": turns};
        compact(request: &CompactRequest) -> Shortened = request;
        clear_tool_results(request: &ClearRequest) -> Shortened = request;
        promote(id: MemoryId) -> Memory = {"id": id};

        dream(request: &DreamRequest) -> Dream = request;
        dreams(limit: u32) -> Dreams = {"limit": limit};
        undo_dream() -> Dream = {};
        archive(ids: &[MemoryId]) -> Moved = {"ids": ids};
        unarchive(ids: &[MemoryId]) -> Moved = {"ids": ids};

        held(request: &HeldRequest) -> Held = request;
        release(request: &HeldRequest) -> Released = (all_of(request));
        drop_held(request: &HeldRequest) -> Forgotten = (all_of(request));
        log(request: &LogRequest) -> Log = request;
        rollback(request: &RollbackRequest) -> RolledBack = request;
        scan(request: &ScanRequest) -> Scanned = request;
    }

    pub(crate) fn name(&self) -> &SpaceName {
        match self {
            Self::Local(space) => space.name(),
            Self::Remote(space) => &space.name,
        }
    }

    pub(crate) fn import<P>(
        &self,
        memories: impl IntoIterator<Item = (P, NewMemory)>,
        is_dry_run: bool,
        on_skip: impl FnMut(P, Error),
    ) -> Result<Imported> {
        match self {
            Self::Local(space) if is_dry_run => space.preview_import(memories, on_skip),
            Self::Local(space) => space.import(memories, on_skip),
            Self::Remote(space) => space.import(memories, is_dry_run, on_skip),
        }
    }

    /// Every page of a list.
    pub(crate) fn list_all(&self, mut request: ListRequest) -> Result<Vec<Memory>> {
        let mut memories = Vec::new();
        loop {
            let mut listed = self.list(&request)?;
            memories.append(&mut listed.memories);
            request.cursor = listed.next;
            if request.cursor.is_none() {
                return Ok(memories);
            }
        }
    }

    pub(crate) fn export(&self, out: &mut dyn Write) -> Result<Copied> {
        match self {
            Self::Local(space) => space.export(out),
            Self::Remote(space) => space.export(out),
        }
    }

    pub(crate) fn reindex(&self, request: &ReindexRequest) -> Result<Worked> {
        match self {
            Self::Local(space) => space.reindex(request),
            Self::Remote(space) => space
                .call("reindex", json!({"model": request.model.as_ref().map(Model::to_string)})),
        }
    }

    pub(crate) fn take_over_jobs(&self) -> Result<()> {
        match self {
            Self::Local(space) => space.take_over_jobs(),
            Self::Remote(space) => space.call("take_over_jobs", json!({})).map(|IgnoredAny| ()),
        }
    }

    pub(crate) fn set_zone(&self, zone: Zone) -> Result<()> {
        match self {
            Self::Local(space) => space.set_zone(zone),
            Self::Remote(space) => {
                space.call("configure", json!({"zone": zone})).map(|IgnoredAny| ())
            }
        }
    }

    pub(crate) fn set_shared(&self, is_shared: bool) -> Result<()> {
        match self {
            Self::Local(space) => space.set_shared(is_shared),
            Self::Remote(space) => {
                space.call("configure", json!({"shared": is_shared})).map(|IgnoredAny| ())
            }
        }
    }
}

/// The command line has made sure that the user means all that match.
fn all_of(request: &HeldRequest) -> serde_json::Value {
    let mut json = json!(request);
    json["all"] = true.into();
    json
}
