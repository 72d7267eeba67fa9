//! Which model a space uses, and loading each one once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use memwell_encoder::{Encoder, Hub, Precision, Preset};

use super::{Embedder, Local, Remote};
use crate::store::{SpaceModel, SpaceRow};
use crate::sync::Unpoisoned;
use crate::{Endpoint, Error, ErrorKind, Event, Model, Options, Result};

/// So that a batch of queries doesn't wait for an unreachable server once for each.
const RETRY_AFTER: Duration = Duration::from_secs(60);
const PRESETS: [&Preset; 2] = [&Preset::ENGLISH, &Preset::MULTILINGUAL];

type Attempt = (Instant, Result<Arc<Embedder>>);

pub(crate) struct Models {
    hub: Hub,
    api: Option<Endpoint>,
    asked: Option<Model>,
    is_responsive: bool,
    described: OnceLock<Result<SpaceModel>>,
    observer: Arc<dyn Fn(&Event) + Send + Sync>,
    /// By tag. Each has a lock of its own, so that one model's download holds up no other.
    attempts: Mutex<HashMap<String, Arc<Mutex<Option<Attempt>>>>>,
}

impl Models {
    pub(crate) fn new(options: &Options) -> Self {
        Self {
            hub: Hub {
                cache: options.model_cache.clone(),
                endpoint: options.model_endpoint.clone(),
            },
            api: options.embeddings.clone(),
            asked: options.model.clone(),
            is_responsive: options.responsive,
            described: OnceLock::new(),
            observer: Arc::clone(&options.observer),
            attempts: Mutex::default(),
        }
    }

    /// Downloads nothing.
    pub(crate) fn describe(model: &Model) -> Result<SpaceModel> {
        let (tag, multilingual) = match model {
            Model::None => (String::new(), false),
            Model::English => (Preset::ENGLISH.fingerprint.into(), false),
            Model::Multilingual => (Preset::MULTILINGUAL.fingerprint.into(), true),
            Model::Api(_) => (model.to_string(), true),
            Model::Folder(folder) => (
                memwell_encoder::fingerprint(folder).map_err(bad_folder)?,
                memwell_encoder::knows_characters(folder, "記憶過敏搬家").map_err(bad_folder)?,
            ),
        };
        Ok(SpaceModel { name: model.to_string(), tag, multilingual })
    }

    pub(crate) fn asked(&self) -> Result<Option<SpaceModel>> {
        let describe = |model| self.described.get_or_init(|| Self::describe(model)).clone();
        self.asked.as_ref().map(describe).transpose()
    }

    /// The caller wants no model to run, whichever the space has.
    pub(crate) fn are_switched_off(&self) -> bool {
        self.asked == Some(Model::None)
    }

    /// Vectors of two models can't be compared, so only `reindex` changes a space's.
    pub(crate) fn agree_with(&self, space: &SpaceRow) -> Result<()> {
        match self.asked()? {
            Some(asked) if asked.has_vectors() && asked.tag != space.model.tag => {
                let (name, has, asked) = (&space.name, &space.model.name, &asked.name);
                Err(Error::invalid(format!("the space `{name}` has the model {has}, not {asked}"))
                    .with_hint(format!("name no model, or run `memwell reindex --model {asked}`")))
            }
            _ => Ok(()),
        }
    }

    /// Whether loading it needs no download.
    pub(crate) fn is_at_hand(&self, model: &SpaceModel) -> bool {
        let cell = self.attempts.lock().unpoisoned().get(&model.tag).cloned();
        if cell.is_some_and(|cell| matches!(cell.try_lock().as_deref(), Ok(Some((_, Ok(_)))))) {
            return true;
        }
        let preset = PRESETS.into_iter().find(|preset| preset.name == model.name);
        let cache = Hub { cache: self.hub.cache.clone(), endpoint: None };
        matches!(self.asked, Some(Model::Folder(_)))
            || preset.is_none_or(|preset| cache.fetch(preset, &mut |_, _| ()).is_ok())
    }

    /// `None` where a query's vectors would be of no use.
    pub(crate) fn for_queries(&self, space: &SpaceRow) -> Option<Result<Arc<Embedder>>> {
        space.token_center.as_ref().filter(|_| !self.are_switched_off())?;
        if self.is_responsive && !self.is_at_hand(&space.model) {
            let message = format!("the model {} hasn't been downloaded yet", space.model.name);
            return Some(Err(
                Error::new(ErrorKind::Model, message).with_hint("a worker fetches it")
            ));
        }
        Some(self.load(&space.model))
    }

    pub(crate) fn load(&self, model: &SpaceModel) -> Result<Arc<Embedder>> {
        let cell =
            Arc::clone(self.attempts.lock().unpoisoned().entry(model.tag.clone()).or_default());
        let mut attempt = cell.lock().unpoisoned();
        attempt.take_if(|(when, result)| result.is_err() && when.elapsed() > RETRY_AFTER);
        let load = || {
            if let Some(name) = model.tag.strip_prefix(Model::API_PREFIX) {
                let remote = Remote::new(self.api.as_ref(), name)?;
                return Ok(Arc::new(Embedder::Remote(Box::new(remote))));
            }
            let encoder =
                Encoder::load(&self.folder_of(model)?, Precision::Int8).map_err(bad_folder)?;
            Ok(Arc::new(Embedder::Local(Box::new(Local::new(encoder, model)))))
        };
        let attempt_now = || {
            let result = load();
            (Instant::now(), result)
        };
        attempt.get_or_insert_with(attempt_now).1.clone()
    }

    /// Any folder with the right weights will do, so that a model can be moved.
    fn folder_of(&self, model: &SpaceModel) -> Result<PathBuf> {
        let asked = match &self.asked {
            Some(Model::Folder(folder)) => Some(folder.as_path()),
            _ => None,
        };
        let named = Some(Path::new(&model.name)).filter(|path| path.is_absolute());
        let fits =
            |folder: &&Path| memwell_encoder::fingerprint(folder).is_ok_and(|t| t == model.tag);
        if let Some(folder) = asked.into_iter().chain(named).find(fits) {
            return Ok(folder.into());
        }
        let Some(preset) = PRESETS.into_iter().find(|preset| preset.fingerprint == model.tag)
        else {
            let message = format!("the model in {} is gone or has changed", model.name);
            return Err(Error::new(ErrorKind::Model, message).with_hint(
                "name its new place with --model, or run `memwell reindex --model` with another",
            ));
        };
        let mut progress =
            |done, total| (self.observer)(&Event::Downloading { model: preset.name, done, total });
        self.hub.fetch(preset, &mut progress).map_err(|error| {
            Error::from(error)
                .with_hint("run `memwell work` when online, or give a model's folder with --model")
        })
    }
}

fn bad_folder(error: memwell_encoder::Error) -> Error {
    Error::from(error).with_hint(
        "a model's folder holds a BERT model's config.json, tokenizer.json and model.safetensors",
    )
}
