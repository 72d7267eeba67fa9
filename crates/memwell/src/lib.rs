//! Long-term memory for AI agents, on SQLite or PostgreSQL, with no LLM.
//!
//! ```
//! use memwell::{Memwell, Model, NewMemory, Options, RecallRequest};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("memwell.db").display().to_string();
//! let mut options = Options::new("models");
//! options.model = Some(Model::None); // Keywords only: nothing to download.
//! let space = Memwell::open(&path, options)?.space("mei".parse()?);
//!
//! space.remember(NewMemory::new("I moved to Tokyo last week."))?;
//! let recalled = space.recall(&RecallRequest::new("Where did I move?"))?;
//! assert_eq!(recalled.hits[0].memory.text, "I moved to Tokyo last week.");
//! assert_eq!(space.facts(&Default::default())?.facts[0].text, "The user lives in Tokyo");
//! # Ok(())
//! # }
//! ```

mod authors;
mod browse;
mod check;
mod checkpoints;
mod context;
mod copy;
mod dream;
mod embed;
mod engine;
mod error;
mod facts;
mod forget;
mod guard;
mod index;
mod index_cache;
mod items;
mod keys;
mod llm;
mod model;
mod moving;
mod options;
mod pages;
pub mod policy;
mod recall;
mod review;
mod session;
mod store;
mod sync;
mod text;
#[doc(hidden)]
pub mod tuning;
mod uses;
mod worker;
mod write;

use std::io::{BufRead, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use crate::copy::PartialFile;
use crate::engine::Engine;
pub use crate::error::{Error, ErrorKind, Result};
pub use crate::guard::GuardPolicy;
pub use crate::llm::Endpoint;
pub use crate::model::*;
pub use crate::options::{Dreaming, Event, Limits, Model, Options};
pub use crate::worker::Worker;
use crate::write::{ImportPurpose, Scope};

/// An open store. Clones share it, and any number of threads and processes may use it at once.
#[derive(Clone)]
pub struct Memwell {
    engine: Engine,
}

impl Memwell {
    /// Opens or creates the store at a file's path or a `postgres://` URL.
    pub fn open(location: &str, options: Options) -> Result<Self> {
        Ok(Self { engine: Engine::open(location, options)? })
    }

    /// The same store in another's hands: its writes bear this name, and no request through it gets
    /// more trust than `ceiling`. A store starts as the writer `local`, with the ceiling `Owner`.
    pub fn as_writer(&self, writer: Writer, ceiling: Trust) -> Self {
        Self { engine: self.engine.as_writer(writer, ceiling) }
    }

    /// The same store, whose writes wait for all their jobs or for none, whatever the options say.
    pub fn waiting_for_jobs(&self, waits: bool) -> Self {
        let mut engine = self.engine.clone();
        engine.waits = Some(waits);
        Self { engine }
    }

    /// The same store for one request to a server. Once `is_cancelled` is set, its work soon fails
    /// and changes nothing, and no read loads more than [`Limits::read_bytes`] at once.
    /// Neither applies after the request has committed a write.
    pub fn for_request(&self, is_cancelled: Arc<AtomicBool>) -> Self {
        Self { engine: self.engine.for_request(is_cancelled) }
    }

    /// The same store, whose imports and captures also keep out what `other` has forgotten. It is
    /// for a space whose contexts draw on that one.
    pub fn also_forgetting(&self, other: SpaceName) -> Self {
        let mut engine = self.engine.clone();
        engine.also_forgotten_in = Some(other);
        Self { engine }
    }

    /// The space of this name. It exists from its first write, and reads as empty until then.
    pub fn space(&self, name: SpaceName) -> Space {
        Space { engine: self.engine.clone(), name }
    }

    /// The space that an id belongs to.
    pub fn space_of(&self, id: MemoryId) -> Result<Space> {
        let space = self.engine.store.read(|tx| tx.space(id.space))?;
        Ok(self.space(space.ok_or_else(|| Error::no_memory(id))?.name))
    }

    /// The id that `text` stands for: a whole one, or a short one from a context of these spaces.
    pub fn find_id(&self, text: &str, spaces: &[SpaceName]) -> Result<MemoryId> {
        browse::find_id(&self.engine, text, spaces)
    }

    /// Every space, by name.
    pub fn spaces(&self) -> Result<Vec<SpaceSummary>> {
        browse::spaces(&self.engine)
    }

    /// Starts working off jobs and dreaming in the background, for every space.
    pub fn start_worker(&self) -> Worker {
        Worker::start(self.engine.clone(), None)
    }

    /// Writes the counts of recalls now. Dropping the last handle and worker does so too.
    pub fn flush(&self) {
        self.engine.write_uses();
    }

    /// Tests that the whole store is consistent. It changes nothing.
    pub fn check(&self) -> Result<Checked> {
        check::check(self.engine.stores_owner_only("check the store")?)
    }

    /// Whether the database answers, and whether jobs fail. It is quick.
    pub fn health(&self) -> Result<Health> {
        let engine = self.engine.stores_owner_only("see the store's health")?;
        let (pending_jobs, failed_jobs) = engine.store.read(|tx| tx.count_all_jobs())?;
        Ok(Health { pending_jobs, failed_jobs, index_bytes: engine.indexes.bytes() as u64 })
    }
}

/// Keys, for a server.
impl Memwell {
    /// Makes a key. From the first one on, a server asks for one.
    pub fn create_key(&self, key: NewKey) -> Result<CreatedKey> {
        keys::create(self.engine.stores_owner_only("create a key")?, key)
    }

    /// Every key.
    pub fn keys(&self) -> Result<Keys> {
        keys::list(self.engine.stores_owner_only("list the keys")?)
    }

    /// Ends a key, at once and on every server.
    pub fn revoke_key(&self, id: &str) -> Result<Key> {
        keys::revoke(self.engine.stores_owner_only("revoke a key")?, id)
    }

    /// Whose secret this is.
    pub fn authenticate(&self, secret: Option<&str>) -> Result<Authenticated> {
        keys::authenticate(&self.engine, secret)
    }

    /// The same store within a key's limits. Other spaces read as empty, and can't be written.
    pub fn with_key(&self, key: &Key) -> Self {
        Self { engine: self.engine.with_key(key) }
    }
}

/// Copies. Each is of one moment, and writers go on meanwhile.
impl Memwell {
    /// Writes the store to a new SQLite file, whichever database it is in.
    pub fn backup(&self, path: &Path) -> Result<Copied> {
        copy::backup::backup(self.engine.stores_owner_only("make a backup")?, path)
    }

    /// Brings a backup's spaces and keys into this store. Its other spaces stay.
    pub fn restore(&self, request: &RestoreRequest) -> Result<Copied> {
        copy::backup::restore(self.engine.stores_owner_only("restore")?, request)
    }

    /// Writes every space and key as JSON Lines, without loss.
    pub fn export(&self, out: &mut dyn Write) -> Result<Copied> {
        copy::export::export(self.engine.stores_owner_only("export the store")?, None, out)
    }

    /// Whether a file that starts with these bytes is for [`Space::import_export`].
    #[doc(hidden)]
    pub fn is_export(start: &[u8]) -> bool {
        copy::import::is_export(start)
    }
}

/// One person's, team's or project's memories. Nothing done here reaches another space.
#[derive(Clone)]
pub struct Space {
    engine: Engine,
    name: SpaceName,
}

impl Space {
    /// Its name.
    pub fn name(&self) -> &SpaceName {
        &self.name
    }

    fn guarded<T>(&self, cause: Cause, write: impl FnOnce(&Engine) -> Result<T>) -> Result<T> {
        write::guarded(&self.engine.doing(cause), &self.name, write)
    }

    fn as_owner(&self, cause: Cause, action: &str) -> Result<Engine> {
        Ok(self.engine.owner_only(action)?.doing(cause))
    }

    /// Stores a memory. Once this returns, it is durable and every later read sees it.
    pub fn remember(&self, memory: NewMemory) -> Result<Remembered> {
        write::remember(&self.engine.doing(Cause::Remember), &self.name, memory)
    }

    /// Stores up to 1,000 memories in one transaction. If one is invalid or in conflict, none is stored.
    pub fn remember_all(&self, memories: Vec<NewMemory>) -> Result<RememberedAll> {
        let results =
            write::remember_all(&self.engine.doing(Cause::Remember), &self.name, memories)?;
        Ok(RememberedAll { results })
    }

    /// Stores a stream of memories, in batches. Importing the same stream again adds nothing.
    ///
    /// Each memory comes with a place of the caller's choosing, such as a line number. One that
    /// can't be stored, or that the guard blocks, goes to `on_skip` with its place, and the import goes on.
    pub fn import<P>(
        &self,
        memories: impl IntoIterator<Item = (P, NewMemory)>,
        on_skip: impl FnMut(P, Error),
    ) -> Result<Imported> {
        let task = (&self.name, ImportPurpose::Store);
        write::import(&self.engine.doing(Cause::Import), task, memories, on_skip)
    }

    /// Counts what [`Self::import`] would do, and changes nothing.
    pub fn preview_import<P>(
        &self,
        memories: impl IntoIterator<Item = (P, NewMemory)>,
        on_skip: impl FnMut(P, Error),
    ) -> Result<Imported> {
        write::import(&self.engine, (&self.name, ImportPurpose::Preview), memories, on_skip)
    }

    /// Stores a document as passages, in the place of those that its location had.
    pub fn import_document(&self, document: NewDocument) -> Result<Imported> {
        write::document::import(&self.engine.doing(Cause::Import), &self.name, document)
    }

    /// Writes the space as JSON Lines, without loss: ids, versions, facts, pages, the log and what is held.
    pub fn export(&self, out: &mut dyn Write) -> Result<Copied> {
        copy::export::export(self.engine.owner_only("export")?, Some(&self.name), out)
    }

    /// Reads an export back as it was, trust included. One of a space goes into this space, which
    /// must be new or have all of it already. One of a store keeps its spaces' names.
    pub fn import_export(&self, export: &mut dyn BufRead) -> Result<Imported> {
        copy::import::import(self.engine.stores_owner_only("import an export")?, &self.name, export)
    }

    /// The changes after a given one, oldest first.
    pub fn feed(&self, request: &FeedRequest) -> Result<Feed> {
        browse::feed(&self.engine, &self.name, request)
    }

    /// The memories that best answer a query.
    pub fn recall(&self, request: &RecallRequest) -> Result<Recalled> {
        self.write_uses_if_due(request.counts_as_use);
        recall::recall(&self.engine, &self.name, request)
    }

    /// The prompt text for one turn, within a budget of tokens.
    pub fn context(&self, request: &ContextRequest) -> Result<Context> {
        self.write_uses_if_due(request.counts_as_use);
        context::assemble(&self.engine, &self.name, request)
    }

    fn write_uses_if_due(&self, counts_as_use: bool) {
        if counts_as_use && self.engine.uses.are_due() {
            let engine = self.engine.clone();
            std::thread::spawn(move || engine.write_uses());
        }
    }

    /// One memory, with its earlier versions.
    pub fn get(&self, id: MemoryId) -> Result<Fetched> {
        browse::get(&self.engine, &self.name, id)
    }

    /// A memory with those just before and after it in its session or document.
    pub fn around(&self, request: &AroundRequest) -> Result<Around> {
        browse::around(&self.engine, &self.name, request)
    }

    /// A page of memories, latest first.
    pub fn list(&self, request: &ListRequest) -> Result<Listed> {
        browse::list(&self.engine, &self.name, request)
    }

    /// Makes a new version of a memory, under the same id. Its facts are extracted anew.
    pub fn edit(&self, request: EditRequest) -> Result<Memory> {
        self.guarded(Cause::Edit, |engine| write::edit(engine, &self.name, request))
    }

    /// Erases memories with their versions and vectors, and all that rests on them alone. If an id
    /// doesn't exist, nothing is erased.
    pub fn forget(&self, request: &ForgetRequest) -> Result<Forgotten> {
        forget::forget(&self.engine.doing(Cause::Forget), &self.name, request)
    }

    /// Erases the space with its name, log and tombstones, so that the name starts afresh. Below
    /// the owner, it is refused if the space is shared or holds anything that the caller can't forget.
    pub fn delete(&self) -> Result<Forgotten> {
        forget::delete_space(&self.engine.doing(Cause::Forget), &self.name)
    }

    /// When a memory was first stored through this channel, be it forgotten since.
    #[doc(hidden)]
    pub fn first_stored_through(&self, channel: &str) -> Result<Option<Timestamp>> {
        let Some(space) = self.engine.find_space(&self.name)? else { return Ok(None) };
        self.engine.store.read(|tx| tx.first_stored_through(space.id, channel))
    }

    /// What the space holds, and what work is waiting.
    pub fn stats(&self) -> Result<Stats> {
        browse::stats(&self.engine, &self.name)
    }

    /// How many memories date from each day. Archived ones count, and forgotten ones don't.
    pub fn growth(&self) -> Result<Growth> {
        browse::growth(&self.engine, &self.name)
    }

    /// The work that is waiting. It is a part of the stats, and much quicker.
    pub fn jobs(&self) -> Result<JobStats> {
        browse::jobs(&self.engine, &self.name)
    }

    /// Finishes the jobs that are waiting, those that failed before included.
    pub fn work(&self) -> Result<Worked> {
        write::work(&self.engine, &self.name, Scope::All)
    }

    /// Gives this store's policy the jobs that wait for another.
    pub fn take_over_jobs(&self) -> Result<()> {
        write::take_over_jobs(&self.as_owner(Cause::Settings, "hand over jobs")?, &self.name)
    }

    /// Starts working off jobs and dreaming in the background, for this space alone.
    pub fn start_worker(&self) -> Worker {
        Worker::start(self.engine.clone(), Some(self.name.clone()))
    }

    /// Rebuilds the index and any missing or damaged vectors, or changes the model.
    pub fn reindex(&self, request: &ReindexRequest) -> Result<Worked> {
        write::reindex(&self.as_owner(Cause::Settings, "reindex")?, &self.name, request)
    }

    /// Sets the zone of times that come without an offset. Stored times stay as they are.
    pub fn set_zone(&self, zone: Zone) -> Result<()> {
        write::set_zone(&self.as_owner(Cause::Settings, "set the zone")?, &self.name, zone)
    }
}

/// Facts and the graph.
impl Space {
    /// States a fact. The timeline works out what it repeats or replaces.
    pub fn add_fact(&self, fact: NewFact) -> Result<Asserted> {
        self.guarded(Cause::Fact, |engine| write::stating::add(engine, &self.name, fact))
    }

    /// Replaces a fact that was wrong all along. What was believed before stays on record.
    pub fn correct_fact(&self, request: CorrectRequest) -> Result<Asserted> {
        self.guarded(Cause::Fact, |engine| write::facts::correct(engine, &self.name, request))
    }

    /// Ends a fact that was true once.
    pub fn end_fact(&self, request: &EndRequest) -> Result<Asserted> {
        self.guarded(Cause::Fact, |engine| write::facts::end(engine, &self.name, request))
    }

    /// Takes back a fact, an ending or a correction, which restores what it had replaced.
    pub fn undo_fact(&self, request: &UndoRequest) -> Result<Step> {
        self.guarded(Cause::Fact, |engine| write::facts::undo(engine, &self.name, request))
    }

    /// The facts of one viewpoint.
    pub fn facts(&self, request: &FactsRequest) -> Result<Facts> {
        browse::facts(&self.engine, &self.name, request)
    }

    /// A fact with those that came before and after it, in order of time.
    pub fn fact_history(&self, id: MemoryId) -> Result<Facts> {
        browse::history(&self.engine, &self.name, id)
    }

    /// The words and decisions behind a fact, or what was made of another memory.
    pub fn why(&self, id: MemoryId) -> Result<Why> {
        browse::why(&self.engine, &self.name, id)
    }

    /// Everything that facts speak of.
    pub fn entities(&self) -> Result<Entities> {
        browse::entities(&self.engine, &self.name)
    }

    /// The facts around an entity.
    pub fn graph(&self, request: &GraphRequest) -> Result<Graph> {
        browse::graph(&self.engine, &self.name, request)
    }

    /// Makes `alias` another name of `entity`, with any facts that it has.
    pub fn merge_entities(&self, alias: &str, entity: &str) -> Result<Entity> {
        write::entities::merge(
            &self.as_owner(Cause::Entity, "merge entities")?,
            &self.name,
            alias,
            entity,
        )
    }

    /// Undoes the merge of `alias`, and returns the entity that it has left. Dreams won't redo it.
    pub fn split_entity(&self, alias: &str) -> Result<Entity> {
        write::entities::split(&self.as_owner(Cause::Entity, "split an entity")?, &self.name, alias)
    }

    /// Sets an entity's type, whatever its facts imply.
    pub fn set_entity_type(&self, entity: &str, entity_type: &str) -> Result<Entity> {
        write::entities::set_type(
            &self.as_owner(Cause::Entity, "set an entity's type")?,
            &self.name,
            entity,
            entity_type,
        )
    }

    /// The ontology in force: the space's own, over the built-in one unless it is strict.
    pub fn ontology(&self) -> Result<Ontology> {
        browse::ontology(&self.engine, &self.name)
    }

    /// Replaces the space's own ontology, and returns the one in force. Stored facts all stay, and
    /// follow its rules on which relations hold one value at a time.
    pub fn set_ontology(&self, ontology: Ontology) -> Result<Ontology> {
        write::entities::set_ontology(
            &self.as_owner(Cause::Settings, "set the ontology")?,
            &self.name,
            ontology,
        )
    }
}

/// Pages: blocks, files and skills.
impl Space {
    /// Makes a page's next version. An edit that changes nothing makes none, and an agent's rewrite
    /// of the owner's skill makes a proposal.
    pub fn write_page(&self, request: PageRequest) -> Result<Page> {
        self.guarded(Cause::Page, |engine| pages::write(engine, &self.name, request))
    }

    /// A page as it is now.
    pub fn page(&self, kind: PageKind, name: &str) -> Result<Page> {
        pages::get(&self.engine, &self.name, kind, name)
    }

    /// The pages of a kind, by name.
    pub fn pages(&self, kind: PageKind) -> Result<Pages> {
        pages::list(&self.engine, &self.name, Some(kind))
    }

    /// Every version of a page, which may have been deleted.
    pub fn page_history(&self, kind: PageKind, name: &str) -> Result<Pages> {
        pages::history(&self.engine, &self.name, kind, name)
    }

    /// Erases a page with its history. The file `/memories` stands for all files, deleted ones too.
    pub fn forget_page(&self, kind: PageKind, name: &str) -> Result<Forgotten> {
        pages::forget(&self.as_owner(Cause::Forget, "erase a page")?, &self.name, kind, name)
    }

    /// The versions that wait for the owner. [`PageEdit::Accept`] takes one.
    pub fn proposals(&self) -> Result<Pages> {
        pages::list(self.engine.owner_only("see the proposals")?, &self.name, None)
    }

    /// Drops a page's proposal, and returns it.
    pub fn reject_proposal(&self, kind: PageKind, name: &str) -> Result<Page> {
        pages::reject(&self.as_owner(Cause::Review, "reject a proposal")?, &self.name, kind, name)
    }

    /// Runs a command of Anthropic's memory tool on the files under `/memories`.
    pub fn run_file_command(&self, request: FileRequest) -> Result<FileReply> {
        self.guarded(Cause::Page, |engine| pages::files::run(engine, &self.name, request))
    }

    /// A skill, with the arguments filled in.
    pub fn skill(&self, name: &str, arguments: &Arguments) -> Result<Skill> {
        pages::skills::fetch(&self.engine, &self.name, name, arguments)
    }

    /// Records how a use of a skill went.
    pub fn record_outcome(&self, outcome: NewOutcome) -> Result<Skill> {
        self.guarded(Cause::Page, |engine| pages::skills::record(engine, &self.name, outcome))
    }
}

/// Sessions.
impl Space {
    /// Every session, the latest first.
    pub fn sessions(&self) -> Result<Sessions> {
        session::list(&self.engine, &self.name)
    }

    /// A session's summary, turns and notes.
    pub fn session(&self, request: &SessionRequest) -> Result<Session> {
        session::get(&self.engine, &self.name, request)
    }

    /// Stores turns from a host that has no ids for them, each once however often it is reported.
    /// Memwell's own contexts are taken out of them, and a text over the limit is cut.
    pub fn capture(&self, turns: Capture) -> Result<Imported> {
        session::capture(&self.engine.doing(Cause::Capture), &self.name, turns)
    }

    /// Puts a summary in the place of a session's older turns, which stay recallable.
    pub fn compact(&self, request: &CompactRequest) -> Result<Shortened> {
        self.guarded(Cause::Session, |engine| session::compact(engine, &self.name, request))
    }

    /// Puts stubs in the place of a session's older tool results. Each names its result's id.
    pub fn clear_tool_results(&self, request: &ClearRequest) -> Result<Shortened> {
        session::clear_tool_results(&self.engine.doing(Cause::Session), &self.name, request)
    }

    /// Makes a session's note a long-term memory, without a lifetime.
    pub fn promote(&self, id: MemoryId) -> Result<Memory> {
        session::promote(&self.engine.doing(Cause::Session), &self.name, id)
    }
}

/// Items: JSON values under keys.
impl Space {
    /// Puts a value under a key, and erases the one that was there. What the guard would hold is refused.
    pub fn put_item(&self, item: NewItem) -> Result<Remembered> {
        self.guarded(Cause::Item, |engine| items::put(engine, &self.name, item))
    }

    /// The item under a key, if there is one.
    pub fn item(&self, request: &ItemRequest) -> Result<Option<Item>> {
        items::get(&self.engine, &self.name, request)
    }

    /// Erases the item under a key, if there is one.
    pub fn forget_item(&self, request: &ItemRequest) -> Result<Forgotten> {
        self.guarded(Cause::Item, |engine| items::forget(engine, &self.name, request))
    }

    /// A page of the items under a namespace.
    pub fn items(&self, request: &ItemsRequest) -> Result<Items> {
        items::search(&self.engine, &self.name, request)
    }

    /// The namespaces that hold items.
    pub fn namespaces(&self, request: &NamespacesRequest) -> Result<Namespaces> {
        items::namespaces(&self.engine, &self.name, request)
    }
}

/// Checkpoints: an agent's saved state.
impl Space {
    /// Stores a checkpoint, in the place of any with its id.
    pub fn put_checkpoint(&self, checkpoint: &Checkpoint) -> Result<()> {
        checkpoints::put(&self.engine, &self.name, checkpoint)
    }

    /// Stores what a task has written after a checkpoint.
    pub fn put_checkpoint_writes(&self, writes: &CheckpointWrites) -> Result<()> {
        checkpoints::put_writes(&self.engine, &self.name, writes)
    }

    /// A page of checkpoints, with their parts and writes.
    pub fn checkpoints(&self, request: &CheckpointsRequest) -> Result<Checkpoints> {
        checkpoints::find(&self.engine, &self.name, request)
    }

    /// Gives the session `to` all the checkpoints of `from`.
    pub fn copy_checkpoints(&self, from: &str, to: &str) -> Result<()> {
        checkpoints::copy(&self.engine, &self.name, from, to)
    }

    /// Erases checkpoints with their writes, and the parts that no other has.
    pub fn forget_checkpoints(&self, scope: &CheckpointScope) -> Result<Forgotten> {
        checkpoints::forget(&self.engine, &self.name, scope)
    }
}

/// Dreaming and the archive.
impl Space {
    /// Merges duplicates, summarises sessions, keeps the profile, and archives.
    pub fn dream(&self, request: &DreamRequest) -> Result<Dream> {
        dream::dream(&self.engine, &self.name, request)
    }

    /// The reports of the latest dreams.
    pub fn dreams(&self, limit: u32) -> Result<Dreams> {
        dream::dreams(&self.engine, &self.name, limit)
    }

    /// Undoes the latest dream that changed something and isn't undone yet.
    pub fn undo_dream(&self) -> Result<Dream> {
        dream::undo(&self.as_owner(Cause::Dream, "undo a dream")?, &self.name)
    }

    /// Keeps memories out of recall, without erasing them.
    pub fn archive(&self, ids: &[MemoryId]) -> Result<Moved> {
        write::archive::archive(&self.engine.doing(Cause::Archive), &self.name, ids)
    }

    /// Brings memories back from the archive.
    pub fn unarchive(&self, ids: &[MemoryId]) -> Result<Moved> {
        write::archive::restore(&self.engine.doing(Cause::Archive), &self.name, ids)
    }
}

/// Putting right where memories are, and whose words they are. These leave their jobs to [`Self::work`].
#[doc(hidden)]
impl Space {
    /// Moves memories to another space, with their versions, their state and their facts.
    pub fn move_memories(&self, ids: &[MemoryId], to: &SpaceName) -> Result<Moved> {
        self.move_selection(moving::Selection::Ids(ids), to)
    }

    /// Moves a session. With its `transcript`, a later import knows even the redacted turns again.
    pub fn move_session(
        &self,
        session: &str,
        transcript: Vec<NewMemory>,
        to: &SpaceName,
    ) -> Result<Moved> {
        self.move_selection(moving::Selection::Session { session, transcript }, to)
    }

    fn move_selection(&self, selection: moving::Selection, to: &SpaceName) -> Result<Moved> {
        let engine = self.engine.stores_owner_only("move memories")?.doing(Cause::Import);
        moving::move_to(&engine, &self.name, to, selection)
    }

    /// Gives turns that weren't the user's a lower trust and their true speaker, and erases what was
    /// derived from them. Returns how many had more trust.
    pub fn reassign_turns(
        &self,
        ids: &[MemoryId],
        trust: Trust,
        speaker: Option<&str>,
    ) -> Result<u64> {
        let engine = self.as_owner(Cause::Scan, "reassign turns")?;
        authors::correcting::reassign_turns(&engine, &self.name, ids, trust, speaker)
    }

    /// Withdraws the facts that took another author's "I" for the user, and returns their sentences.
    pub fn withdraw_misattributed_facts(&self) -> Result<Vec<String>> {
        let engine = self.as_owner(Cause::Scan, "withdraw facts")?;
        authors::correcting::withdraw_misattributed(&engine, &self.name)
    }
}

/// What only the owner does: reviewing, undoing and sharing.
impl Space {
    /// The writes that wait: quarantined, pending or rolled back.
    pub fn held(&self, request: &HeldRequest) -> Result<Held> {
        review::held(self.engine.owner_only("see what is held")?, &self.name, request)
    }

    /// Lets held writes in, with the trust that they have. All of them, or none.
    pub fn release(&self, request: &HeldRequest) -> Result<Released> {
        review::release(&self.as_owner(Cause::Review, "release what is held")?, &self.name, request)
    }

    /// Forgets held writes.
    pub fn drop_held(&self, request: &HeldRequest) -> Result<Forgotten> {
        review::drop_held(&self.as_owner(Cause::Review, "drop what is held")?, &self.name, request)
    }

    /// Who changed what, and why.
    pub fn log(&self, request: &LogRequest) -> Result<Log> {
        review::log(self.engine.owner_only("read the log")?, &self.name, request)
    }

    /// Undoes what came from a source, a writer or a session, with the facts drawn from it.
    pub fn rollback(&self, request: &RollbackRequest) -> Result<RolledBack> {
        review::rollback(&self.as_owner(Cause::Rollback, "roll back")?, &self.name, request)
    }

    /// Applies [`Options::guard`] to what is stored. It redacts for good, and quarantines what the
    /// policy would block.
    pub fn scan(&self, request: &ScanRequest) -> Result<Scanned> {
        review::scan(&self.as_owner(Cause::Scan, "scan")?, &self.name, request)
    }

    /// In a shared space, what is written below `Owner` is seen only by its writer until it is
    /// released. What is stored already stays as it is.
    pub fn set_shared(&self, is_shared: bool) -> Result<()> {
        write::set_shared(&self.as_owner(Cause::Settings, "share a space")?, &self.name, is_shared)
    }
}
