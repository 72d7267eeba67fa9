use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use memwell_encoder::Preset;
use serde::Deserialize;

use crate::error::quoted;
use crate::policy::{ArchiveRules, Heuristic, MemoryPolicy};
use crate::text::JsonSize;
use crate::{Dream, Endpoint, Error, Finding, GuardPolicy, MemoryId, Result, SpaceName, Zone};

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
    pub embeddings: Option<Endpoint>,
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

/// The largest input that is accepted.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// A memory's text.
    pub text_bytes: usize,
    /// A memory's tags and metadata together, as JSON.
    pub metadata_bytes: usize,
    /// A document's file, and its text.
    pub document_bytes: usize,
    /// One line of an import or a batch.
    pub request_bytes: usize,
    /// How deep JSON may nest, up to 120.
    pub json_depth: usize,
    /// How many keys and values one request or line of JSON may have. An object counts as ten.
    pub json_values: usize,
    /// How much a request to a server may read from the database at once.
    pub read_bytes: usize,
    /// How many times its own size a zip or gzip file may unpack to.
    pub expansion_ratio: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            text_bytes: 1 << 20,
            metadata_bytes: 64 << 10,
            document_bytes: 64 << 20,
            request_bytes: 32 << 20,
            json_depth: 64,
            json_values: 1_000_000,
            read_bytes: 96 << 20,
            expansion_ratio: 250,
        }
    }
}

impl Limits {
    /// Holds JSON to [`Self::json_depth`] and [`Self::json_values`] before it is parsed, since small
    /// values take up to 80 times their text. Returns about how many bytes it will take.
    pub fn check_json(&self, json: &[u8]) -> Result<usize> {
        let Self { json_depth, json_values, .. } = *self;
        let size = JsonSize::of(json);
        if size.depth > json_depth {
            let cause = format!("the JSON nests deeper than the limit of {json_depth}");
            return Err(Error::invalid(cause)
                .with_hint("flatten it, or raise limits.json_depth in the config file"));
        }
        if size.values > json_values {
            let cause = format!("the JSON has more values than the limit of {json_values}");
            return Err(Error::invalid(cause)
                .with_hint("split it, or raise limits.json_values in the config file"));
        }
        Ok(size.parsed_bytes())
    }
}

/// What turns text into vectors.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Model {
    /// all-MiniLM-L6-v2.
    English,
    /// paraphrase-multilingual-MiniLM-L12-v2.
    Multilingual,
    /// A BERT model's `config.json`, `tokenizer.json` and `model.safetensors`.
    Folder(PathBuf),
    /// The model of this name at [`Options::embeddings`], written `api:NAME`.
    Api(String),
    /// No vectors: recall goes by keyword.
    None,
}

impl Model {
    pub(crate) const API_PREFIX: &str = "api:";
}

impl FromStr for Model {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let bare = name.strip_prefix("sentence-transformers/").unwrap_or(name);
        let is = |other: &str| bare.eq_ignore_ascii_case(other);
        if is("none") {
            Ok(Self::None)
        } else if is("english") || is(Preset::ENGLISH.name) {
            Ok(Self::English)
        } else if is("multilingual") || is(Preset::MULTILINGUAL.name) {
            Ok(Self::Multilingual)
        } else if let Some(name) = name.strip_prefix(Self::API_PREFIX).filter(|n| !n.is_empty()) {
            Ok(Self::Api(name.into()))
        } else if let Some(folder) = std::fs::canonicalize(name).ok().filter(|path| path.is_dir()) {
            Ok(Self::Folder(folder))
        } else {
            Err(Error::invalid(format!("{} is neither a model nor a folder", quoted(name)))
                .with_hint(
                    "use all-MiniLM-L6-v2, multilingual, api:NAME, none, or a model's folder",
                ))
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::English => f.write_str(Preset::ENGLISH.name),
            Self::Multilingual => f.write_str(Preset::MULTILINGUAL.name),
            Self::Folder(path) => path.display().fmt(f),
            Self::Api(name) => write!(f, "{}{name}", Self::API_PREFIX),
            Self::None => f.write_str("none"),
        }
    }
}

/// Something that happened on the way to a result.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Event {
    /// `done` of a model's `total` bytes have arrived.
    #[non_exhaustive]
    Downloading { model: &'static str, done: u64, total: u64 },
    /// `done` of the `total` memories that were waiting have their vectors.
    #[non_exhaustive]
    Embedding { done: u64, total: u64 },
    /// The policy has read `done` of the `total` memories that were waiting.
    #[non_exhaustive]
    Extracting { done: u64, total: u64 },
    /// What the policy drew from `source` is not stored as a fact, for this `reason`.
    #[non_exhaustive]
    ClaimDropped { source: MemoryId, reason: String },
    /// A worker has let this space dream.
    #[non_exhaustive]
    Dreamt { space: SpaceName, dream: Box<Dream> },
    /// A worker failed at this space's jobs or dream, and will try again.
    #[non_exhaustive]
    WorkerFailed { space: Option<SpaceName>, error: Error },
    /// Recalls were answered, but couldn't be counted.
    UseNotRecorded(Error),
    /// A recall went by keyword alone, because of this error.
    KeywordOnly(Error),
    /// A recall was made at [`crate::Effort::Normal`] instead, or will take longer next time too.
    EffortUnmet(Error),
    /// The vector of each of a model's tokens is being worked out, once, for [`crate::Effort::Fast`].
    ComputingLexicon,
    /// A recall found this many memories still without vectors, and matched them by keyword.
    AwaitingVectors(u64),
    /// A write is stored, but the work that follows it failed and will be tried again.
    WorkPostponed(Error),
    /// Compaction picked sentences, because the policy's summary failed with this error.
    SummaryPicked(Error),
    /// The guard has redacted, held or blocked something whose write has no reply of its own: one
    /// of many memories, a summary that the caller gave, or a note on an outcome. `id` is the
    /// memory's, if it is stored as one.
    #[non_exhaustive]
    Guarded { id: Option<MemoryId>, findings: Vec<Finding> },
    /// A read has left out something that was stored under another guard policy.
    WithheldOnRead,
    /// The space has just taken in its first text in a script that its model can't read.
    UnreadableScript,
    /// Something in the store or in a model's files is damaged, and the operation went on.
    Damaged(Error),
}
