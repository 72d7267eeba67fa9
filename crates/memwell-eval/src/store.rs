//! A store for benchmarks, with each history in a space of its own.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use memwell::policy::{Heuristic, Llm, LlmSettings, MemoryPolicy};
use memwell::{
    Event, Kind, Memwell, Model, NewMemory, Options, RecallRequest, Result, Space, TimeInput,
};
use serde_json::json;
use tempfile::TempDir;

use crate::invalid;

/// A policy, and what sets its spaces apart from those of others in a store that is kept.
pub(crate) struct PolicyVariant {
    policy: Arc<dyn MemoryPolicy>,
    identity: String,
}

impl PolicyVariant {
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
}

/// A temporary store, so that no benchmark ends up among the user's memories. A named one
/// is kept, and a rerun on it embeds nothing.
pub struct BenchStore {
    location: String,
    options: Options,
    /// The policy of `options`.
    chosen: PolicyVariant,
    /// One for each model and policy's name.
    stores: RefCell<Vec<((Model, String), Memwell)>>,
    /// Why a recall first did without its model, or with less effort than was asked for.
    shortfall: Arc<OnceLock<memwell::Error>>,
    _folder: Option<TempDir>,
}

impl BenchStore {
    /// `llm` has the settings of the policy of `options`, if that is `llm`.
    pub fn new(
        mut options: Options,
        llm: Option<LlmSettings>,
        kept_store: Option<String>,
    ) -> Result<Self> {
        let (location, folder) = match kept_store {
            Some(location) => (location, None),
            None => {
                let folder = TempDir::new().map_err(|error| {
                    invalid(
                        format!("can't make a temporary store: {error}"),
                        "name a store to keep",
                    )
                })?;
                (folder.path().join("bench.db").display().to_string(), Some(folder))
            }
        };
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
        let chosen = match llm.filter(|_| options.policy.name() == "llm") {
            Some(settings) => PolicyVariant::llm(settings)?,
            None => PolicyVariant::new(Arc::clone(&options.policy), options.policy.name()),
        };
        let stores = RefCell::default();
        Ok(Self { location, options, chosen, stores, shortfall, _folder: folder })
    }

    /// Fails if any recall so far fell short, since its figures would pass for the real ones.
    pub fn expect_no_shortfall(&self) -> Result<()> {
        self.shortfall.get().map_or(Ok(()), |error| Err(error.clone()))
    }

    fn open(&self, model: &Model, policy: &Arc<dyn MemoryPolicy>) -> Result<Memwell> {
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

    /// The space with these memories, embedded and read by the policy of the options.
    pub fn load(&self, memories: &[NewMemory], model: &Model) -> Result<Space> {
        self.load_under(&self.chosen, memories, model)
    }

    /// As `load`, under another policy. It fails where the model or the policy does, so that no
    /// figure comes from a run without it.
    pub(crate) fn load_under(
        &self,
        variant: &PolicyVariant,
        memories: &[NewMemory],
        model: &Model,
    ) -> Result<Space> {
        self.expect_no_shortfall()?;
        let mut hasher = DefaultHasher::new();
        memories.iter().for_each(|memory| json!(memory).to_string().hash(&mut hasher));
        model.to_string().hash(&mut hasher);
        if variant.identity != Heuristic.name() {
            variant.identity.hash(&mut hasher);
        }
        let space = self
            .open(model, &variant.policy)?
            .space(format!("bench-{:016x}", hasher.finish()).parse()?);
        let mut first_error = None;
        space.import((1..).zip(memories.iter().cloned()), |number: u64, error| {
            first_error.get_or_insert(error.with_context(format!("message {number}")));
        })?;
        first_error.map_or(Ok(()), Err)?;
        space.work()?;
        Ok(space)
    }
}

/// The recall by which a question is judged.
pub fn request(question: &str, now: Option<TimeInput>) -> RecallRequest {
    let mut request = RecallRequest::new(question);
    request.k = 50;
    request.now = now;
    request.filter.kinds = vec![Kind::Message];
    request
}
