//! What `eval` and `fit` share: a benchmark's histories, each in a space of its own.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use clap::ValueEnum;
use memwell::policy::{Heuristic, Llm, LlmSettings, MemoryPolicy};
use memwell::{Event, Kind, Memwell, Model, NewMemory, Options, RecallRequest, Space, TimeInput};
use memwell_formats::benchmarks::{self, History};
use serde_json::json;
use tempfile::TempDir;

use crate::app::App;
use crate::failure::{Failure, Result};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Benchmark {
    /// locomo10.json
    Locomo,
    /// longmemeval_s.json, plain or gzipped
    Longmemeval,
    /// A folder of chats, such as chats/100K
    Beam,
    /// MemoryAgentBench's conflict resolution rows, as a JSON array
    Factconsolidation,
    /// NAME.jsonl with message lines, beside NAME.questions.jsonl
    Lines,
}

impl Benchmark {
    pub(crate) fn read(self, path: &Path) -> Result<Vec<History>> {
        let mut histories = self.read_whole(path)?;
        histories.retain(|history| !self.is_extra(history));
        Ok(histories)
    }

    /// Whether a history is there only for one question without evidence.
    pub(crate) fn is_extra(self, history: &History) -> bool {
        self == Self::Longmemeval && history.questions.is_empty()
    }

    /// With the extra histories.
    pub(crate) fn read_whole(self, path: &Path) -> Result<Vec<History>> {
        let histories = match self {
            Self::Locomo => benchmarks::locomo(path),
            Self::Longmemeval => benchmarks::whole_longmemeval(path),
            Self::Beam => benchmarks::beam(path),
            // It cites no evidence, so `eval` reads and judges it apart.
            Self::Factconsolidation => Ok(Vec::new()),
            Self::Lines => benchmarks::lines(path),
        }?;
        if histories.iter().all(|history| history.questions.is_empty()) {
            let failure =
                Failure::new("no question with evidence", "check the benchmark's name and path");
            return Err(failure.within(path.display()));
        }
        Ok(histories)
    }
}

/// A policy, and what sets its spaces apart from those of others in a store that is kept.
pub(crate) struct Keeper {
    policy: Arc<dyn MemoryPolicy>,
    identity: String,
}

impl Keeper {
    pub(crate) fn new(policy: Arc<dyn MemoryPolicy>, identity: impl Into<String>) -> Self {
        Self { policy, identity: identity.into() }
    }

    /// Another model, batch size or prompt draws other facts, so it gets other spaces.
    pub(crate) fn llm(settings: LlmSettings) -> Result<Self> {
        let edited = |(name, _): &(&str, _)| {
            std::fs::read_to_string(settings.prompts.as_ref()?.join(name)).ok()
        };
        let prompts: String = Llm::PROMPTS.iter().filter_map(edited).collect();
        let model = &settings.model;
        let batch = settings.batch_size;
        let identity = format!("llm {model} {} {} {prompts}", batch.memories, batch.bytes);
        Ok(Self::new(Arc::new(Llm::new(settings)?), identity))
    }

    fn chosen(app: &App) -> Result<Self> {
        let policy = &app.settings.options.policy;
        match policy.name() {
            "llm" => Self::llm(app.settings.llm.clone().settings("the llm policy")?),
            name => Ok(Self::new(Arc::clone(policy), name)),
        }
    }
}

/// A temporary store, so that no benchmark ends up among the user's memories. One named with
/// `--db` is kept, and a rerun on it embeds nothing.
pub(crate) struct Bench {
    location: String,
    options: Options,
    chosen: Keeper,
    /// One for each model and policy's name.
    stores: RefCell<Vec<((Model, String), Memwell)>>,
    /// Why a recall first did without its model, or with less effort than was asked for.
    shortfall: Arc<OnceLock<memwell::Error>>,
    _folder: Option<TempDir>,
}

impl Bench {
    pub(crate) fn new(app: &App) -> Result<Self> {
        let (location, folder) = match app.settings.db.clone().filter(|_| app.has_db_flag) {
            Some(location) => (crate::postgres::with_environment(location)?, None),
            None => {
                let folder = TempDir::new().map_err(|error| {
                    Failure::new(
                        format!("can't make a temporary store: {error}"),
                        "name one with --db",
                    )
                })?;
                (folder.path().join("bench.db").display().to_string(), Some(folder))
            }
        };
        let mut options = app.settings.options.clone();
        options.wait_for_jobs = false;
        let shortfall = Arc::new(OnceLock::new());
        let first = Arc::clone(&shortfall);
        let others = options.observer;
        options.observer = Arc::new(move |event| match event {
            Event::EffortUnmet(error) | Event::KeywordOnly(error) => {
                first.get_or_init(|| error.clone());
            }
            _ => others(event),
        });
        let chosen = Keeper::chosen(app)?;
        let stores = RefCell::default();
        Ok(Self { location, options, chosen, stores, shortfall, _folder: folder })
    }

    /// Fails if any recall so far fell short, since its figures would pass for the real ones.
    pub(crate) fn vouch(&self) -> Result {
        self.shortfall.get().map_or(Ok(()), |error| Err(error.clone().into()))
    }

    fn store(&self, model: &Model, Keeper { policy, .. }: &Keeper) -> Result<Memwell> {
        let mut stores = self.stores.borrow_mut();
        let key = (model.clone(), policy.name().into());
        if let Some((_, store)) = stores.iter().find(|(known, _)| *known == key) {
            return Ok(store.clone());
        }
        let mut options = self.options.clone();
        options.model = Some(model.clone());
        options.policy = Arc::clone(policy);
        let store = Memwell::open(&self.location, options)?;
        stores.push((key, store.clone()));
        Ok(store)
    }

    pub(crate) fn load(&self, history: &History, model: &Model) -> Result<Space> {
        self.space_with(&history.messages, model)
    }

    pub(crate) fn space_with(&self, memories: &[NewMemory], model: &Model) -> Result<Space> {
        self.space_under(&self.chosen, memories, model)
    }

    /// Fails where the model or the policy does, so that no figure comes from a run without it.
    pub(crate) fn space_under(
        &self,
        keeper: &Keeper,
        memories: &[NewMemory],
        model: &Model,
    ) -> Result<Space> {
        self.vouch()?;
        let mut hasher = DefaultHasher::new();
        memories.iter().for_each(|memory| json!(memory).to_string().hash(&mut hasher));
        model.to_string().hash(&mut hasher);
        if keeper.identity != Heuristic.name() {
            keeper.identity.hash(&mut hasher);
        }
        let space =
            self.store(model, keeper)?.space(format!("bench-{:016x}", hasher.finish()).parse()?);
        let mut first_error = None;
        space.import((1..).zip(memories.iter().cloned()), |number: u64, error| {
            first_error.get_or_insert(Failure::from(error).within(format!("message {number}")));
        })?;
        first_error.map_or(Ok(()), Err)?;
        space.work()?;
        Ok(space)
    }
}

pub(crate) fn request(question: &str, now: Option<TimeInput>) -> RecallRequest {
    let mut request = RecallRequest::new(question);
    request.k = 50;
    request.now = now;
    request.filter.kinds = vec![Kind::Message];
    request
}
