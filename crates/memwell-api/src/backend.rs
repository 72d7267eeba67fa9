//! A store in this process or on a server, so that a caller needn't know which.

use std::io::Write;

use memwell::{
    Copied, Error, Imported, ListRequest, Memory, Memwell, NewMemory, Result, SpaceName,
};

use crate::client::Client;
use crate::ops;
use crate::route::Operation;

/// A store, wherever it is.
#[derive(Clone)]
pub enum Store {
    /// Opened by this process.
    Local(Memwell),
    /// Reached through a server.
    Remote(Client),
}

impl Store {
    /// Runs an operation on the whole store. A list that comes in pages is returned whole.
    pub fn call<O: Operation<Target = Memwell>>(&self, request: O) -> Result<O::Reply> {
        match self {
            Self::Local(store) => request.run(store),
            Self::Remote(client) => client.call(None, &request),
        }
    }

    /// The space of this name.
    pub fn space(&self, name: SpaceName) -> Space {
        match self {
            Self::Local(store) => Space::Local(store.space(name)),
            Self::Remote(client) => Space::Remote(client.clone(), name),
        }
    }
}

/// A space, wherever it is.
#[derive(Clone)]
pub enum Space {
    /// Of a store that this process has opened.
    Local(memwell::Space),
    /// On a server.
    Remote(Client, SpaceName),
}

impl Space {
    /// Runs an operation in the space. A list that the table marks as paged is returned whole.
    pub fn call<O: Operation<Target = memwell::Space>>(&self, request: O) -> Result<O::Reply> {
        match self {
            Self::Local(space) => request.run(space),
            Self::Remote(client, name) => client.call(Some(name), &request),
        }
    }

    /// Its name.
    pub fn name(&self) -> &SpaceName {
        match self {
            Self::Local(space) => space.name(),
            Self::Remote(_, name) => name,
        }
    }

    /// The memories of every page of a list.
    pub fn list_all(&self, mut request: ListRequest) -> Result<Vec<Memory>> {
        let mut memories = Vec::new();
        loop {
            let mut listed = self.call(ops::List(request.clone()))?;
            memories.append(&mut listed.memories);
            request.cursor = listed.next;
            if request.cursor.is_none() {
                return Ok(memories);
            }
        }
    }

    /// As [`memwell::Space::import`], or for a dry run [`memwell::Space::preview_import`].
    pub fn import<P>(
        &self,
        memories: impl IntoIterator<Item = (P, NewMemory)>,
        is_dry_run: bool,
        on_skip: impl FnMut(P, Error),
    ) -> Result<Imported> {
        match self {
            Self::Local(space) if is_dry_run => space.preview_import(memories, on_skip),
            Self::Local(space) => space.import(memories, on_skip),
            Self::Remote(client, name) => client.import(name, memories, is_dry_run, on_skip),
        }
    }

    /// As [`memwell::Space::export`].
    pub fn export(&self, out: &mut dyn Write) -> Result<Copied> {
        match self {
            Self::Local(space) => space.export(out),
            Self::Remote(client, name) => client.export(name, out),
        }
    }
}
