//! How a store is opened.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use crate::policy::{ArchiveRules, Heuristic, MemoryPolicy};
use crate::{Event, GuardPolicy, Limits, Model, Zone};

/// How a store is opened. The engine reads no environment, so everything comes through here.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The model to use. `None` means each space's own, and for a new space the store's.
    pub model: Option<Model>,
    /// Where downloaded models are kept, in the layout of the Hugging Face cache.
    pub model_cache: PathBuf,
    /// Where models are downloaded from. `None` forbids downloads.
    pub model_endpoint: Option<String>,
    /// The OpenAI-compatible server that runs a [`Model::Api`].
    #[cfg(feature = "llm")]
    pub embeddings: Option<crate::Endpoint>,
    /// What is derived from the memories that are written.
    pub policy: Arc<dyn MemoryPolicy>,
    /// What is redacted, quarantined and blocked.
    pub guard: GuardPolicy,
    /// The time zone that a new space starts with.
    pub zone: Zone,
    /// When a worker dreams, and what a dream archives.
    pub dreaming: Dreaming,
    /// Whether a write embeds and extracts before it returns. If not, call `Space::work`, or start
    /// a worker.
    pub wait_for_jobs: bool,
    /// No recall or write waits for a download or a policy. Recall goes by keyword until the model
    /// is there, and a write at most embeds itself. The rest is left to a worker.
    pub responsive: bool,
    /// How long the cross-encoder of a [`crate::Effort::Deep`] recall may read.
    pub deep_deadline: Duration,
    /// The largest input that is accepted.
    pub limits: Limits,
    /// How many bytes of indexes stay in memory. The index in use stays even if it is larger.
    pub index_cache_bytes: usize,
    /// A program and its argument, which must call [`crate::ContextRequest::serve_template`] with
    /// bounded memory. Any template but the default is rendered there. With `None` it is rendered
    /// in this process, which a hostile template can abort, so pass only templates that you trust.
    pub template_process: Option<(PathBuf, String)>,
    /// Told of progress and of things that the user should know, from any thread.
    pub observer: Arc<dyn Fn(&Event) + Send + Sync>,
}

impl Options {
    /// The defaults, with models kept in `model_cache`.
    pub fn new(model_cache: impl Into<PathBuf>) -> Self {
        Self {
            model: None,
            model_cache: model_cache.into(),
            model_endpoint: Some("https://huggingface.co".into()),
            #[cfg(feature = "llm")]
            embeddings: None,
            policy: Arc::new(Heuristic),
            guard: GuardPolicy::default(),
            zone: Zone::UTC,
            dreaming: Dreaming::default(),
            wait_for_jobs: true,
            responsive: false,
            deep_deadline: Duration::from_millis(500),
            limits: Limits::default(),
            index_cache_bytes: 1 << 30,
            template_process: None,
            observer: Arc::new(|_| ()),
        }
    }
}

/// When a worker dreams, and what a dream archives. 0 switches a trigger off.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Dreaming {
    /// After this many new messages and notes.
    pub after_turns: u32,
    /// When there are any, and none has come for this many seconds.
    pub idle_seconds: u32,
    /// What is archived.
    pub archive: ArchiveRules,
}

impl Default for Dreaming {
    fn default() -> Self {
        Self { after_turns: 50, idle_seconds: 30 * 60, archive: ArchiveRules::default() }
    }
}
