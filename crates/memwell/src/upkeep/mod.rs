//! Work on what is stored already, which has to reach all that was derived from it.

mod archive;
mod check;
mod copy;
mod documents;
mod dream;
mod edit;
mod erasure;
mod forget;
mod holding;
mod jobs;
mod moving;
mod reassigning;
mod reindex;
mod resummarising;
mod review;
mod settings;
mod vectors;
mod worker;

pub use self::copy::PartialFile;
pub use self::worker::Worker;
use crate::engine::Engine;
use crate::{Memwell, Options, Result};

impl Memwell {
    /// Opens or creates the store at a file's path or a `postgres://` URL.
    pub fn open(location: &str, options: Options) -> Result<Self> {
        Ok(Self { engine: Engine::open(location, options, jobs::follow_up)? })
    }
}
