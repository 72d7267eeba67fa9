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
//! # Ok(())
//! # }
//! ```

mod browse;
mod check;
mod embed;
mod engine;
mod error;
mod facts;
mod index;
mod index_cache;
mod llm;
mod model;
mod options;
pub mod policy;
mod recall;
mod store;
mod sync;
mod text;
#[doc(hidden)]
pub mod tuning;
mod write;

use std::sync::Arc;

use crate::engine::Engine;
pub use crate::error::{Error, ErrorKind, Result};
pub use crate::llm::Endpoint;
pub use crate::model::*;
pub use crate::options::{Event, Limits, Model, Options};

/// An open store. Clones share it, and any number of threads and processes may use it at once.
#[derive(Clone)]
pub struct Memwell {
    engine: Arc<Engine>,
}

impl Memwell {
    /// Opens or creates the store at a file's path or a `postgres://` URL.
    pub fn open(location: &str, options: Options) -> Result<Self> {
        Ok(Self { engine: Arc::new(Engine::open(location, options)?) })
    }

    /// The space of this name. It exists from its first write, and reads as empty until then.
    pub fn space(&self, name: SpaceName) -> Space {
        Space { engine: Arc::clone(&self.engine), name }
    }

    /// The space that an id belongs to.
    pub fn space_of(&self, id: MemoryId) -> Result<Space> {
        let space = self.engine.store.read(|tx| tx.space(id.space))?;
        Ok(self.space(space.ok_or_else(|| Error::no_memory(id))?.name))
    }

    /// Every space, by name.
    pub fn spaces(&self) -> Result<Vec<SpaceSummary>> {
        browse::spaces(&self.engine)
    }

    /// Tests that the whole store is consistent. It changes nothing.
    pub fn check(&self) -> Result<Checked> {
        check::check(&self.engine.store)
    }
}

/// One person's, team's or project's memories. Nothing done here reaches another space.
#[derive(Clone)]
pub struct Space {
    engine: Arc<Engine>,
    name: SpaceName,
}

impl Space {
    /// Its name.
    pub fn name(&self) -> &SpaceName {
        &self.name
    }

    /// Stores a memory. Once this returns, it is durable and every later read sees it.
    pub fn remember(&self, memory: NewMemory) -> Result<Remembered> {
        write::remember(&self.engine, &self.name, memory)
    }

    /// Stores a stream of memories, in batches. Importing the same stream again adds nothing.
    ///
    /// Each memory comes with a place of the caller's choosing, such as a line number. One that
    /// can't be stored goes to `on_skip` with its place, and the import goes on.
    pub fn import<P>(
        &self,
        memories: impl IntoIterator<Item = (P, NewMemory)>,
        on_skip: impl FnMut(P, Error),
    ) -> Result<Imported> {
        write::import(&self.engine, &self.name, memories, on_skip)
    }

    /// The memories that best answer a query.
    pub fn recall(&self, request: &RecallRequest) -> Result<Recalled> {
        recall::recall(&self.engine, &self.name, request)
    }

    /// One memory, with its earlier versions.
    pub fn get(&self, id: MemoryId) -> Result<Fetched> {
        browse::get(&self.engine, &self.name, id)
    }

    /// A page of memories, latest first.
    pub fn list(&self, request: &ListRequest) -> Result<Listed> {
        browse::list(&self.engine, &self.name, request)
    }

    /// Makes a new version of a memory, under the same id.
    pub fn edit(&self, request: EditRequest) -> Result<Memory> {
        write::edit(&self.engine, &self.name, request)
    }

    /// Erases memories with their versions and vectors. If one doesn't exist, none is erased.
    pub fn forget(&self, request: &ForgetRequest) -> Result<Forgotten> {
        write::forget(&self.engine, &self.name, request)
    }

    /// What the space holds, and what work is waiting.
    pub fn stats(&self) -> Result<Stats> {
        browse::stats(&self.engine, &self.name)
    }

    /// Finishes the jobs that are waiting, those that failed before included.
    pub fn work(&self) -> Result<Worked> {
        write::work(&self.engine, &self.name)
    }

    /// Rebuilds the index and any missing or damaged vectors, or changes the model.
    pub fn reindex(&self, request: &ReindexRequest) -> Result<Worked> {
        write::reindex(&self.engine, &self.name, request)
    }

    /// Sets the zone of times that come without an offset. Stored times stay as they are.
    pub fn set_zone(&self, zone: Zone) -> Result<()> {
        write::set_zone(&self.engine, &self.name, zone)
    }
}
