//! Which model a space uses, and loading each one once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use memwell_encoder::{CrossEncoder, Encoder, Hub, Lexicon, Precision, Preset};

use super::Embedder;
use super::local::Local;
use super::on_demand::OnDemand;
use super::remote::Remote;
use crate::panics::Unpoisoned;
use crate::store::{SpaceModel, SpaceRow};
use crate::{Endpoint, Error, ErrorDetail, ErrorKind, Event, Model, Options, Result};

const PRESETS: [&Preset; 2] = [&Preset::ENGLISH, &Preset::MULTILINGUAL];

pub(crate) struct Models {
    hub: Hub,
    api: Option<Endpoint>,
    asked: Option<Model>,
    is_responsive: bool,
    described: OnceLock<Result<SpaceModel>>,
    observer: Arc<dyn Fn(&Event) + Send + Sync>,
    /// By tag. Each has a lock of its own, so that one model's download holds up no other.
    embedders: Mutex<HashMap<String, OnDemand<Embedder>>>,
    lexicons: Mutex<HashMap<String, OnDemand<Lexicon>>>,
    cross_encoder: OnDemand<CrossEncoder>,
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
            embedders: Mutex::default(),
            lexicons: Mutex::default(),
            cross_encoder: OnDemand::default(),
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
                let name = &space.name;
                let has = &space.model.name;
                let asked = &asked.name;
                Err(Error::invalid(format!("the space `{name}` has the model {has}, not {asked}"))
                    .with_hint("name no model, or reindex with this one")
                    .with_detail(ErrorDetail::OtherModel { asked: asked.to_string() }))
            }
            _ => Ok(()),
        }
    }

    /// Whether loading it needs no download.
    pub(crate) fn is_at_hand(&self, model: &SpaceModel) -> bool {
        let preset = PRESETS.into_iter().find(|preset| preset.name == model.name);
        self.embedders.lock().unpoisoned().get(&model.tag).is_some_and(OnDemand::is_ready)
            || matches!(self.asked, Some(Model::Folder(_)))
            || preset.is_none_or(|preset| self.is_downloaded(preset))
    }

    fn is_downloaded(&self, preset: &Preset) -> bool {
        Hub { cache: self.hub.cache.clone(), endpoint: None }.fetch(preset, &mut |_, _| ()).is_ok()
    }

    /// `None` where a query's vectors would be of no use.
    pub(crate) fn for_queries(&self, space: &SpaceRow) -> Option<Result<Arc<Embedder>>> {
        space.token_center.as_ref().filter(|_| !self.are_switched_off())?;
        if self.is_responsive && !self.is_at_hand(&space.model) {
            let message = format!("the model {} hasn't been downloaded yet", space.model.name);
            let damage = preset_of(&space.model).and_then(|preset| self.hub.damage_to(preset));
            let error = damage.map_or(Error::new(ErrorKind::Model, message), Error::from);
            return Some(Err(error.with_hint("a worker fetches it")));
        }
        Some(self.load(&space.model))
    }

    pub(crate) fn load(&self, model: &SpaceModel) -> Result<Arc<Embedder>> {
        let cell = self.embedders.lock().unpoisoned().entry(model.tag.clone()).or_default().clone();
        cell.get(|| {
            if let Some(name) = model.tag.strip_prefix(Model::API_PREFIX) {
                return Ok(Embedder::Remote(Box::new(Remote::new(self.api.as_ref(), name)?)));
            }
            let encoder =
                Encoder::load(&self.folder_of(model)?, Precision::Int8).map_err(bad_folder)?;
            Ok(Embedder::Local(Arc::new(Local::new(encoder, model))))
        })
    }

    /// It is kept beside the models. Without room there, each process works it out anew.
    pub(crate) fn lexicon(&self, model: &SpaceModel, local: &Arc<Local>) -> Result<Arc<Lexicon>> {
        let cell = self.lexicons.lock().unpoisoned().entry(model.tag.clone()).or_default().clone();
        let path = self.hub.cache.join(format!("memwell/lexicon-1-{}.bin", model.tag));
        let is_slow = self.is_responsive
            && !cell.is_ready()
            && Lexicon::open(&local.encoder, &path).is_none();
        let local = Arc::clone(local);
        let observer = Arc::clone(&self.observer);
        let make = move || {
            if let Some(stored) = Lexicon::open(&local.encoder, &path) {
                return Ok(stored);
            }
            observer(&Event::ComputingLexicon);
            let lexicon = Lexicon::compute(&local.encoder)?;
            if let Err(error) = lexicon.save(&path) {
                let error = Error::from(error).with_context("the tokens' vectors can't be kept");
                observer(&Event::EffortUnmet(error.with_hint("make the models' folder writable")));
            }
            Ok(lexicon)
        };
        if is_slow { cell.get_later("the table of tokens", make) } else { cell.get(make) }
    }

    pub(crate) fn cross_encoder(&self) -> Result<Arc<CrossEncoder>> {
        let cell = &self.cross_encoder;
        let preset = &Preset::CROSS_ENCODER;
        let hub = self.hub.clone();
        let observer = Arc::clone(&self.observer);
        let make = move || {
            let folder = fetch(&hub, preset, &*observer)
                .map_err(|error| error.with_hint("try again when online"))?;
            Ok(CrossEncoder::load(&folder, Precision::Int8)?)
        };
        match self.is_responsive && !cell.is_ready() && !self.is_downloaded(preset) {
            true => cell.get_later("the cross-encoder", make),
            false => cell.get(make),
        }
    }

    /// For `check`, which reads the files whatever is remembered of them. Downloads nothing.
    pub(crate) fn damaged_files(&self, model: &SpaceModel) -> Option<String> {
        let damage = match self.own_folder_of(model) {
            Some(folder) => {
                self.hub.forget_checksums(folder);
                self.hub.damage_to_folder(folder, &model.tag)
            }
            None => {
                let preset = preset_of(model)?;
                self.hub.forget_checksums(&self.hub.folder_of(preset));
                self.hub.damage_to(preset)
            }
        };
        damage.map(|error| error.to_string())
    }

    /// Any folder with the right weights will do, so that a model can be moved.
    fn own_folder_of<'a>(&'a self, model: &'a SpaceModel) -> Option<&'a Path> {
        let asked = match &self.asked {
            Some(Model::Folder(folder)) => Some(folder.as_path()),
            _ => None,
        };
        let named = Some(Path::new(&model.name)).filter(|path| path.is_absolute());
        let fits =
            |folder: &&Path| memwell_encoder::fingerprint(folder).is_ok_and(|t| t == model.tag);
        asked.into_iter().chain(named).find(fits)
    }

    fn folder_of(&self, model: &SpaceModel) -> Result<PathBuf> {
        if let Some(folder) = self.own_folder_of(model) {
            return match self.hub.damage_to_folder(folder, &model.tag) {
                Some(damage) => Err(Error::from(damage).with_hint("put a whole copy in its place")),
                None => Ok(folder.into()),
            };
        }
        let Some(preset) = preset_of(model) else {
            let message = format!("the model in {} is gone or has changed", model.name);
            return Err(Error::new(ErrorKind::Model, message)
                .with_hint("name its new place, or reindex with another model")
                .with_detail(ErrorDetail::ModelUnavailable));
        };
        fetch(&self.hub, preset, &*self.observer).map_err(|error| {
            error
                .with_hint("work off the jobs when online, or give a model's folder")
                .with_detail(ErrorDetail::ModelUnavailable)
        })
    }
}

fn preset_of(model: &SpaceModel) -> Option<&'static Preset> {
    PRESETS.into_iter().find(|preset| preset.fingerprint == model.tag)
}

/// Damage that a download is about to repair is still told of, since the disk may be failing.
fn fetch(hub: &Hub, preset: &Preset, observer: &dyn Fn(&Event)) -> Result<PathBuf> {
    if hub.endpoint.is_some()
        && let Some(damage) = hub.damage_to(preset)
    {
        observer(&Event::Damaged(Error::from(damage).with_hint("it is being downloaded again")));
    }
    let mut progress =
        |done, total| observer(&Event::Downloading { model: preset.name, done, total });
    Ok(hub.fetch(preset, &mut progress)?)
}

fn bad_folder(error: memwell_encoder::Error) -> Error {
    Error::from(error).with_hint(
        "a model's folder holds a BERT model's config.json, tokenizer.json and model.safetensors",
    )
}
